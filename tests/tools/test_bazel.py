import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oplink import process
from oplink.errors import ToolError
from oplink.tools import bazel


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


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ("ERROR: x\na.h(1): warning C4624: w\na.cc(3): fatal error C1083: first\nlast", "first"),
        ("ERROR: x\na.obj : error LNK2019: unresolved f\nlast", "does not export it"),
        ("ERROR: Error downloading [rules]\nlast", "fetches rules of its own"),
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
    events = [{"started": {}}, {"namedSetOfFiles": {"files": [{"uri": path.as_uri()}] * 2}}]
    assert bazel.outputs("\n".join(map(json.dumps, events))) == [path]
