import io
import os
import re
import shutil
import tarfile
import uuid
import zipfile
from pathlib import Path, PureWindowsPath

import psutil
import pytest
from support.compiler import build, imported_dlls, require_compiler
from support.server import serving
from support.tools import edit, manifest_of, oplink

from oplink import files
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.errors import ToolError
from oplink.routes.job import Options
from oplink.routes.source import route as source_route
from oplink.toolchains import jdk
from oplink.toolchains.bazel import Bazel
from oplink.toolchains.msvc import Msvc, find_msvc

DATA = Path(__file__).parents[2] / "data"


@pytest.fixture(scope="module")
def compiler():
    require_compiler()


@pytest.fixture
def op(tmp_path):
    oplink("new", tmp_path / "my-op")
    return tmp_path / "my-op"


def without_english(folder):
    """A copy of MSVC whose only language pack is filed as German."""
    copy = shutil.copytree(find_msvc().bin, folder / "msvc", ignore=shutil.ignore_patterns("1031"))
    (copy / "1033").rename(copy / "1031")
    return copy


def test_a_cache_that_bazel_cannot_take_is_refused_before_the_build(op):
    cache = Cache()
    cache.root = PureWindowsPath("C:/Users/Jürgen/.oplink")
    with pytest.raises(ToolError, match="outside ASCII"):
        source_route.prepare(lookup.select(str(op))[0], Options(), cache)


def test_a_command_looks_for_its_tools_once(op, monkeypatch):
    found = []
    tools = (Msvc(op, {}, "id"), Bazel(op, "7.7.1", ()))
    monkeypatch.setattr(source_route, "_find_tools", lambda *_: found.append(1) or tools)
    cache = Cache()
    for target in lookup.select(str(op), [*map(lookup.host, ("tfjava-0.5.0", "tfjava-1.1.0"))]):
        source_route.prepare(target, Options(), cache)
    assert found == [1]
    source_route.prepare(target, Options(), Cache())
    assert found == [1, 1]


def test_missing_tools_are_all_reported_before_any_download(tmp_path):
    env = {"OPLINK_MSVC": "none", "OPLINK_BAZEL": "no-such-bazel", "OPLINK_CACHE": tmp_path}
    error = oplink("build", "banded-matrices", "--out", tmp_path, code=7, env=env).stderr
    for words in ("MSVC is missing", "Visual Studio", "no-such-bazel", "Bazelisk"):
        assert words in error
    assert not list(tmp_path.rglob("downloads"))


def test_an_unpinned_archive_is_refused_with_the_pin_command(tmp_path):
    error = oplink("build", DATA / "foreign-recipe", "--out", tmp_path, code=3).stderr
    assert "is not pinned" in error
    assert "oplink pin" in error


def test_a_missing_patch_is_named(op, tmp_path):
    edit(op / "recipe.toml", "targets =", 'patches = ["absent.patch"]\ntargets =')
    assert "absent.patch does not exist" in oplink("build", op, "--out", tmp_path, code=3).stderr


def test_upstream_sources_warn_that_they_were_never_built(tmp_path):
    args = ("tensorflow-text", "--from", "source", "--host", "tfjava-1.1.0", "--out", tmp_path)
    log = oplink("build", *args, code=7, env={"OPLINK_MSVC": "none"}).stderr
    assert "never been built" in log.partition("error:")[0]


@pytest.mark.real
@pytest.mark.exhaustive
def test_banded_matrices_gives_linuxs_answers(compiler, built):
    bundle = built("build", "banded-matrices", "--host", "tfjava-1.1.0")
    manifest = manifest_of(bundle)
    (library,) = manifest["libraries"]
    assert (manifest["route"], manifest["status"]) == ("source", "run-checked")
    assert len(library["ops"]) == 21
    assert "CholeskyBand" in library["ops"]
    assert "tensorflow.dll" in imported_dlls(bundle, library["file"])
    assert "licences/LICENCE" in zipfile.ZipFile(bundle).namelist()


@pytest.mark.real
def test_a_users_op_is_built_and_rebuilt_only_where_it_changed(compiler, op, tmp_path):
    out = tmp_path / "dist"
    # Temporary paths recur, and the cache may hold what an earlier run compiled from this one.
    (op / "offset.h").write_text(f'#define OFFSET 0.0f\nconst char* run = "{uuid.uuid4()}";\n')
    edit(op / "scale_by.cc", "using namespace", '#include "offset.h"\nusing namespace')
    edit(op / "scale_by.cc", "* factor_;", "* factor_ + OFFSET;")
    before = sorted(op.rglob("*")), files.tree_key(op)

    bundle, ran = build(op, "tfjava-0.5.0", out)
    assert manifest_of(bundle)["status"] == "run-checked"
    assert ran == 2  # one compiler, one linker
    assert "tensorflow_cc.dll" in imported_dlls(bundle, "lib/my_op.dll")

    first = bundle.read_bytes()
    bundle.unlink()
    another_shell = {"PATH": os.pathsep.join([os.environ["PATH"], str(tmp_path)])}
    assert build(op, "tfjava-0.5.0", out, env=another_shell) == (bundle, 0)
    assert bundle.read_bytes() == first

    other, ran = build(op, "core-2.10.1", out)
    assert manifest_of(other)["status"] == "run-checked"
    assert ran == 1  # the same headers, so only the linker
    assert (sorted(op.rglob("*")), files.tree_key(op)) == before

    (op / "offset.h").write_text("#define OFFSET 1.0f\n")
    error = oplink("build", op, "--host", "core-2.10.1", "--out", out, code=6).stderr
    assert "scales a matrix" in error


@pytest.mark.real
def test_a_users_op_is_built_with_headers_that_lie_one_level_down(compiler, op, tmp_path):
    bundle, _ = build(op, "core-2.15.1", tmp_path / "dist")
    assert manifest_of(bundle)["cases"] == ["scales a matrix"]


@pytest.mark.real
def test_a_users_op_locks_a_mutex_on_the_old_runtime(compiler, op, tmp_path, cache):
    """It also builds sources that have no BUILD file, with an MSVC that has no English."""
    (op / "BUILD.bazel").unlink()
    shutil.copy(DATA / "mutex/locked.cc", op)
    with (op / "check.toml").open("a") as check:
        check.write((DATA / "mutex/case.toml").read_text())
    env = {"OPLINK_JAVA_HOME": jdk.pinned(WINDOWS, cache), "OPLINK_MSVC": without_english(tmp_path)}
    bundle, _ = build(op, "tfjava-1.1.0", tmp_path / "dist", env=env)
    cases = ["scales a matrix", "locks a std::mutex on VC runtime 14.29"]
    assert manifest_of(bundle)["cases"] == cases
    with zipfile.ZipFile(bundle) as archive:
        assert b"_Mtx_lock" in archive.read("lib/my_op.dll")


@pytest.mark.real
def test_a_failure_shows_the_first_error_and_leaves_no_bazel(compiler, op, tmp_path):
    (op / "scale_by.cc").write_text("\nint first = one;\nint second = two;\n")
    result = oplink("build", op, "--host", "tfjava-0.5.0", "--out", tmp_path / "dist", code=8)
    message = result.stderr[result.stderr.index("error: The build failed") :]
    assert "scale_by.cc(2): error C2065: 'one'" in message
    assert "'two'" not in message
    log = Path(message.partition("The whole log is in ")[2].strip()).read_text("utf-8")
    assert "'two'" in log
    work = re.search(r"bazel[/\\](\w{8})[/\\]src", log)[1]
    commands = (" ".join(p.info["cmdline"] or ()) for p in psutil.process_iter(["cmdline"]))
    assert not [command for command in commands if work in command]
    assert not list(tmp_path.glob("dist/*.zip"))


@pytest.fixture
def foreign(tmp_path):
    """The recipe of a workspace that a server here offers, with CRLF line ends, once pinned."""
    served = tmp_path / "served"
    served.mkdir()
    with tarfile.open(served / "foreign-1.0.tar.gz", "w:gz") as archive:
        for path in filter(Path.is_file, sorted((DATA / "foreign").rglob("*"))):
            data = path.read_text("utf-8").replace("\n", "\r\n").encode()
            entry = tarfile.TarInfo(path.relative_to(DATA).as_posix())
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    with serving({f"/{path.name}": path.read_bytes() for path in served.iterdir()}) as server:
        recipe = shutil.copytree(DATA / "foreign-recipe", tmp_path / "recipe")
        edit(recipe / "recipe.toml", "PORT", str(server.server_port))
        # Pinned into another cache, so that the build itself must download.
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("OPLINK_CACHE", str(tmp_path / "cache"))
            oplink("pin", recipe)
        yield recipe


@pytest.mark.real
def test_a_foreign_workspace_is_patched_from_pywrap_to_the_core(compiler, foreign, tmp_path):
    out = tmp_path / "dist"
    edit(foreign / "recipe.toml", "patches =", "# patches =")
    error = oplink("build", foreign, "--host", "tfjava-0.5.0", "--out", out, code=8).stderr
    assert "_pywrap_tensorflow_internal.lib" in error

    edit(foreign / "recipe.toml", "# patches =", "patches =")
    bundle, _ = build(foreign, "tfjava-0.5.0", out)
    manifest = manifest_of(bundle)
    (library,) = manifest["libraries"]
    assert (library["file"], library["check"]) == ("lib/answer_ops.dll", "run")
    assert library["origin"] == "ops/python/_answer_ops.so"
    assert "tensorflow_cc.dll" in imported_dlls(bundle, library["file"])
    assert manifest["inputs"][0]["sha256"] == files.sha256(tmp_path / "served/foreign-1.0.tar.gz")
    assert "licences/LICENSE" in zipfile.ZipFile(bundle).namelist()

    # The workspace copies its import library once, and another host must not get that one.
    other, ran = build(foreign, "core-2.10.1", out)
    assert (manifest_of(other)["status"], ran) == ("run-checked", 1)
    assert "tensorflow.dll" in imported_dlls(other, library["file"])
