import json
import sys
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oplink import process
from oplink.errors import ToolError
from oplink.toolchains import bazel


@pytest.fixture
def says(monkeypatch):
    """Make `bazel --version` print a text."""
    monkeypatch.setenv("OPLINK_BAZEL", sys.executable)
    return lambda text: monkeypatch.setattr(
        process, "run", lambda *_, **__: process.Finished(0, text)
    )


def test_the_major_version_must_be_the_recipes(says):
    says("Downloading...\nbazel 6.4.0- (@non-git)\n")
    assert bazel.find_bazel("6.5.0").version == "6.4.0"
    with pytest.raises(ToolError, match=r"is Bazel 6\.4\.0, and the recipe needs 7"):
        bazel.find_bazel()


def test_bazel_is_kept_out_of_a_profile_that_it_cannot_spell(says, tmp_path, monkeypatch):
    says("bazel 7.7.1\n")
    monkeypatch.setattr(bazel.place, "ON_WINDOWS", True)
    monkeypatch.delenv("BAZELISK_HOME", raising=False)
    monkeypatch.setattr(Path, "home", lambda: Path("C:/Users/Łukasz Nowak"))
    env = bazel.find_bazel(home=tmp_path).env
    assert all(Path(env[key]).is_relative_to(tmp_path) for key in ("TMP", "TEMP", "BAZELISK_HOME"))
    monkeypatch.setattr(Path, "home", lambda: Path("C:/Users/jo"))
    assert list(bazel.find_bazel(home=tmp_path).env) == ["USE_BAZEL_VERSION"]


def test_another_program_is_not_taken_for_bazel(says):
    says("Python 3.11\n")
    with pytest.raises(ToolError, match="does not say which Bazel"):
        bazel.find_bazel()


@given(st.lists(st.text("a \\#=:é", min_size=1)))
def test_quoted_flags_stay_as_they_are(flags):
    assert bazel.split_flags(" ".join(f'"{flag}"' for flag in flags)) == tuple(flags)


def test_backslashes_are_kept_and_quotes_must_close():
    assert bazel.split_flags(r"--a=C:\b  -c") == (r"--a=C:\b", "-c")
    with pytest.raises(ToolError, match="unclosed quote"):
        bazel.split_flags('--a="b')


UNDECLARED = """ERROR: Compiling stubdata.cpp failed: undeclared inclusion(s) in rule ':icu':
this rule is missing dependency declarations for the following files included by 'stubdata.cpp':
  'stubdata/stubdata.h'
last"""


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("ERROR: x\na.h(1): warning C4624: w\na.cc(3): fatal error C1083: first\nlast", "first"),
        ("ERROR: x\na.obj : error LNK2019: unresolved f\nlast", "does not export it"),
        ("a.lib(b.obj) : error LNK2005: f already defined\nlast", "list it in `deps`"),
        ("a.h(1): fatal error C1083: Cannot open include file: 'hash_map'\nlast", "MSVC 14.51"),
        ("a.h(1): error C2653: 'stdext': is not a class or namespace name\nlast", "MSVC 14.51"),
        ("a.h(9): fatal error C1189: define TF_LIB_GTL_ALIGNED_CHAR_ARRAY\nlast", "core-1.12.0"),
        ('a.cc(2): error C2065: "x": nichtdeklarierter Bezeichner\nlast', "Bezeichner"),
        ("ERROR: Error downloading [rules]\nlast", "fetches rules of its own"),
        (UNDECLARED, "'stubdata/stubdata.h'"),
        (UNDECLARED, "`srcs` or `hdrs`"),
        ("Loading\nERROR: no such target '//:x'\nlast", "no such target"),
    ],
)
def test_a_failure_shows_its_first_error_and_the_log(output, shown):
    message = str(bazel.failure(process.Finished(1, output), Path("x.log")))
    assert shown in message
    assert "x.log" in message
    assert "last" not in message


def test_outputs_are_read_from_the_build_events(tmp_path):
    path = tmp_path / "a b/é.dll"
    named = {"files": [{"uri": path.as_uri()}] * 2}
    events = [
        {"id": {"namedSet": {"id": "0"}}, "namedSetOfFiles": named},
        {"completed": {"outputGroup": [{"name": "default", "fileSets": [{"id": "0"}]}]}},
    ]
    assert bazel.output_groups("\n".join(map(json.dumps, events))) == {"default": [path]}


@pytest.mark.parametrize(
    ("root", "problem"),
    [
        (PureWindowsPath(r"C:\Users\Jürgen\.oplink"), "outside ASCII"),
        (PureWindowsPath(r"C:\Users\Jo Doe\.oplink"), "has a space"),
        (PureWindowsPath(r"\\server\share\oplink"), "network share"),
        (PureWindowsPath("C:/" + "a" * 90), "longer than 80"),
    ],
)
def test_a_root_that_bazel_cannot_take_is_refused_with_the_way_out(root, problem):
    bazel.require_usable(PureWindowsPath("C:/Users/jo/.oplink"))
    with pytest.raises(ToolError, match=f"(?s){problem}.*Set OPLINK_CACHE"):
        bazel.require_usable(root)


def test_bazel_installs_itself_where_it_is_told(tmp_path, monkeypatch):
    started = []
    (tmp_path / "events.json").touch()
    monkeypatch.setattr(process, "run", lambda a, **_: started.extend(a) or process.Finished(0, ""))
    call = bazel.Invocation(tmp_path, tmp_path / "out", tmp_path, ["//:x"], user_root=tmp_path)
    bazel.build_groups(bazel.Bazel(Path("bazel"), "7.7.1", ()), call, tmp_path / "log", print)
    assert started.index(f"--output_user_root={tmp_path.as_posix()}") < started.index("build")
