"""A marker stands in every place where a user may put a credential, and must be written nowhere."""

import hashlib
import io
import os
import time
import zipfile
from pathlib import Path
from stat import S_ISREG

import pytest
from support.compiler import require_compiler
from support.fake_pe import fake_dll
from support.server import serving
from support.tools import edit, manifest_of, oplink
from wheel.wheelfile import WheelFile

from oplink.catalog import lookup
from oplink.catalog.pin import Pin
from oplink.resources import RECIPES

MARKER = f"s3cret{os.urandom(6).hex()}"
WHEEL = "mine-1.0-py3-none-win_amd64.whl"
RECIPE = """
format = 1
name = "mine"
summary = "Made up"
licence = "MIT"
[[release]]
version = "1.0"
tensorflow = ["2.10"]
wheels.windows-x86_64 = {{ {address} }}
"""


def holds_marker(data):
    if data.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if any(holds_marker(archive.read(name)) for name in archive.namelist()):
                return True
    return any(MARKER.encode(encoding) in data for encoding in ("utf-8", "utf-16-le"))


def leaks(folder, since=0, largest=1 << 40):
    """The files that hold the marker in their name, their bytes, or a member at any depth."""
    found = []
    for inner, _, names in os.walk(folder):
        for path in (Path(inner, name) for name in names):
            try:
                status = path.lstat()
                if (
                    S_ISREG(status.st_mode)
                    and status.st_mtime >= since
                    and status.st_size < largest
                ):
                    found += [path] * (MARKER in str(path) or holds_marker(path.read_bytes()))
            except (FileNotFoundError, zipfile.BadZipFile):  # of another build that is running
                continue
    return found


def mirrors(server):
    mirror = f"{server.url.replace('//', f'//me:{MARKER}@')}/{MARKER}"
    return mirror, {"OPLINK_PYTHON_INDEX": mirror, "NO_PROXY": "127.0.0.1"}


@pytest.mark.parametrize(
    "address",
    ['url = "{mirror}/{wheel}?t={marker}"', 'purl = "pkg:pypi/mine@1.0?repository_url={mirror}"'],
)
def test_pinning_and_building_a_wheel_recipe(tmp_path, address):
    with WheelFile(tmp_path / WHEEL, "w") as wheel:
        wheel.writestr("mine/_a.so", fake_dll({"_pywrap_tensorflow_internal.pyd": ["f"]}))
    (tmp_path / "tensorflow.dll").write_bytes(fake_dll(exports=["f"], version="2.10.1"))
    (recipe := tmp_path / "recipe/recipe.toml").parent.mkdir()
    served = {f"/{MARKER}/{WHEEL}?t={MARKER}": (tmp_path / WHEEL).read_bytes()}
    served[f"/{MARKER}/mine/"] = f'<a href="{next(iter(served))}">{WHEEL}</a>'.encode()
    with serving(served) as server:
        mirror, env = mirrors(server)
        address = address.format(mirror=mirror, wheel=WHEEL, marker=MARKER)
        recipe.write_text(RECIPE.format(address=address))
        env["OPLINK_CACHE"] = tmp_path / "cache"
        build = ("build", "recipe", "--core", "tensorflow.dll", "--no-verify")
        results = [oplink(*args, env=env, cwd=tmp_path) for args in (("pin", "recipe"), build)]
    assert not any(MARKER in result.stdout + result.stderr for result in results)
    assert leaks(tmp_path) == [recipe]
    (bundle,) = tmp_path.glob("dist/*.zip")
    (used,) = manifest_of(bundle)["inputs"]
    digest = hashlib.sha256((tmp_path / WHEEL).read_bytes()).hexdigest()
    assert (used["address"], used["sha256"]) == (WHEEL, digest)


def test_a_last_part_that_is_no_file_name_may_be_a_token():
    assert Pin(url=f"https://localhost/get/{MARKER}").public_name == "download"


def test_the_catalogs_downloads_keep_their_addresses():
    pins = {pin for host in lookup.hosts().values() for pin in host.archives.values()}
    for target in (
        t for name in lookup.recipe_names() for t in lookup.recipe_targets(RECIPES / name)
    ):
        pins |= {*target.release.wheels.values(), *(d.archive for d in target.recipe.dependencies)}
    assert len(pins) > 50
    assert [pin.address for pin in pins if pin.public_name != pin.address] == []


@pytest.mark.real
def test_a_source_build_with_jars(tmp_path, cache):
    require_compiler()
    op, start = tmp_path / "Łukasz Nowak/op", time.time()
    oplink("new", op)
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("z/BUILD", f"# {start}")
    digest = hashlib.sha256(data.getvalue()).hexdigest()
    with serving({f"/{MARKER}/a/z/1/z-1.jar": data.getvalue()}) as server:
        mirror, env = mirrors(server)
        purl = f"pkg:maven/a/z@1?repository_url={mirror}"
        with (op / "recipe.toml").open("a") as recipe:
            recipe.write('[[dependency]]\nname = "z"\nlicence = "Zlib"\n')
            recipe.write(f'archive = {{ purl = "{purl}", sha256 = "{digest}" }}\n')
        homepage = f"https://me:{MARKER}@localhost/op"
        edit(op / "recipe.toml", "summary =", f'homepage = "{homepage}"\nsummary =')
        oplink("fetch", op, "--host", "tfjava-1.1.0")  # the made-up index has no headers
        args = ("--host", "tfjava-1.1.0", "--format", "zip,maven", "--homepage", homepage)
        built = oplink("build", op, *args, env=env, cwd=tmp_path)
    assert MARKER not in built.stdout + built.stderr
    assert list(tmp_path.glob("dist/maven/**/*.pom"))
    assert leaks(tmp_path) == [op / "recipe.toml"]
    # The cache is shared, and its large new files are the cores and downloads of other tests.
    assert leaks(cache.root, since=start - 1, largest=2 << 20) == []
