"""Small projects, written from tables of their files."""

import codecs
import contextlib

from hypothesis import strategies as st

from oplink.errors import OplinkError
from oplink.projects.read import read_project

PLATFORM, API = "tensorflow-core-platform", "tensorflow-core-api"
ENGINE = "ai.djl.tensorflow:tensorflow-engine"
IMPORT = "<type>pom</type><scope>import</scope>"


def dependency(name, version="", more=""):
    group, _, artifact = name.rpartition(":")
    version = f"<version>{version}</version>" if version else ""
    names = f"<groupId>{group or 'org.tensorflow'}</groupId><artifactId>{artifact}</artifactId>"
    return f"<dependency>{names}{version}{more}</dependency>"


def uses(*args):
    return f"<dependencies>{dependency(*args)}</dependencies>"


def manages(*args):
    return f"<dependencyManagement>{uses(*args)}</dependencyManagement>"


def pom(*lines, name="app"):
    """The first of `lines` is line 2."""
    start = '<project xmlns="http://maven.apache.org/POM/4.0.0"><groupId>x</groupId>'
    return "\n".join([f"{start}<artifactId>{name}</artifactId>", *lines, "</project>"])


def parent(more=""):
    return f"<parent><groupId>x</groupId><artifactId>top</artifactId>{more}</parent>"


def tf(version):
    return f"<properties><tf.version>{version}</tf.version></properties>"


def profile(name, body):
    return f"<profiles><profile><id>{name}</id>{body}</profile></profiles>"


def csproj(*lines):
    return "\n".join(['<Project Sdk="Microsoft.NET.Sdk">', *lines, "</Project>"])


def reference(name, more=""):
    return f'<ItemGroup><PackageReference Include="{name}" {more} /></ItemGroup>'


def as_windows_saves(text):
    return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()


def as_powershell_saves(text):
    return text.replace("\n", "\r\n").encode("utf-16")


ENCODINGS = [str.encode, as_windows_saves, as_powershell_saves]


def written(files, folder, encode=str.encode):
    """Returns the first of the files."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(encode(text) if isinstance(text, str) else text)
    return folder / next(iter(files))


def found_in(path):
    return read_project(path).found


_PIECES = [*"\"'${}[]()<>/\\*.:;=,#%&@\n\0 a1é", '"""', "'''", "${", "/*", "9" * 5000, "../", "-r "]


def survives_damage(files, folder, data):
    """One file is cut, or gets noise that may be long or deeply nested."""
    name = data.draw(st.sampled_from(sorted(files)))
    start = data.draw(st.integers(0, len(files[name])))
    end = start + data.draw(st.integers(0, 12))
    noise = "".join(data.draw(st.lists(st.sampled_from(_PIECES), max_size=3)))
    noise *= data.draw(st.sampled_from([1, 1, 1, 1500])) if len(noise) < 10 else 1
    path = written(files | {name: files[name][:start] + noise + files[name][end:]}, folder)
    for given in (path, path.parent):
        with contextlib.suppress(OplinkError):
            assert found_in(given).host
