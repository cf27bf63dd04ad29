"""Every command at 80 columns, and in a log."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fake_pe import fake_dll
from support.pages import MODEL, ROOT
from support.reports import printed

from oplink.cli import main
from oplink.cli.display import print_sections
from oplink.cli.text import say, width_of, words, wrapped

COMMANDS = main.oplink.list_commands(None)
QUICK = [
    "list",
    "list --all",
    "list --host tfjava-1.1.0",
    "list --tensorflow 2.1",
    "list --host nowhere",
    "needs MODEL --host tfjava-1.1.0",
    "needs MODEL --host tfjava-0.3.3",
    "needs MODEL",
    "doctor _mine.so --core tensorflow.dll",
    "doctor --error MESSAGE",
    "relink _mine.so --core tensorflow.dll --out out",
    "new my-op",
    "build --offline --no-verify",
    "core 2.1",
    "compare MODEL --host tfjava-1.1.0 --inputs _mine.so --offline",
    "verify _mine.so",
    "--help",
    *(f"{name} --help" for name in COMMANDS),
]
REAL = [
    "build --host tfjava-0.3.3 --no-verify",
    "build --host tfjava-0.3.3 --no-verify --for MODEL",
    "build tensorflow-contrib --host core-1.12.0 --no-verify",
    "core 1.12 --no-verify",
    "fetch --host tfjava-0.3.3 --no-verify",
]
LONG = {"MODEL": ROOT / MODEL, "MESSAGE": "Op type not registered 'SentencepieceOp' in binary"}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("COLUMNS", raising=False)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    (tmp_path / "tensorflow.dll").write_bytes(fake_dll(exports=["f"], version="2.10.1"))
    (tmp_path / "_mine.so").write_bytes(fake_dll({"_pywrap_tensorflow_internal.pyd": ["f"]}))

    def command(line, columns=None):
        with monkeypatch.context() as patch:
            if columns:
                patch.setenv("COLUMNS", str(columns))
            return printed(*(LONG.get(word, word) for word in line.split()))[1]

    return command


def too_wide(output):
    """A line may pass the edge only with one piece that must stay whole, after a few words."""
    wide = (line for line in output.splitlines() if width_of(line) > 80)
    return [line for line in wide if width_of(line) - max(map(width_of, words(line))) > 40]


@pytest.mark.parametrize("line", [*QUICK, *(pytest.param(x, marks=pytest.mark.real) for x in REAL)])
def test_it_fits_80_columns(run, line):
    output = run(line, 80)
    assert output.strip() and too_wide(output) == []


@pytest.mark.real
def test_a_verdict_and_the_end_of_a_build_fit_in_a_log_too(run, tmp_path, monkeypatch):
    monkeypatch.setenv("OPLINK_WINE", "none")  # which gives the longest advice
    output = run("build --host tfjava-1.1.0 --no-verify --for MODEL")
    assert too_wide(output) == []
    (bundle,) = tmp_path.glob("dist/*.zip")
    assert bundle.name in output.splitlines()
    verdict = run(f"verify dist/{bundle.name} --no-verify", 80)
    assert "Unchecked: `name`" in verdict and too_wide(verdict) == []


def test_the_help_cuts_no_sentence_short(run):
    assert "..." not in run("--help").partition("Commands:")[2]


@pytest.mark.parametrize("line", ["list", "list --all"])
def test_a_table_fits_in_a_log(run, line):
    assert max(map(width_of, run(line).splitlines())) <= 80


@pytest.mark.parametrize("line", ["needs MODEL --host tfjava-1.1.0", "doctor --error MESSAGE"])
def test_a_command_to_copy_is_the_same_at_any_width(run, line):
    def commands(output):
        return [one.strip() for one in output.splitlines() if one.strip().startswith("oplink ")]

    whole = commands(run(line))
    assert whole and set(whole) <= set(commands(run(line, 30)))


@pytest.mark.parametrize(
    "piece",
    [
        "`oplink verify BUNDLE.zip --core tensorflow.dll`",
        'oplink pin "my recipe" --host tfjava-1.1.0',
        r"C:\Program Files (x86)\My Company\app\tensorflow.dll",
        "/home/ann/my models/saved_model.pb",
        "tensorflow-text-2.18.1-tfjava-1.1.0-windows-x86_64.zip",
    ],
)
def test_what_is_copied_stays_whole_in_prose(piece):
    assert wrapped(f"To go on, use this one: {piece}", 20) == ["To go on, use this", "one:", piece]


def test_a_log_has_a_message_on_one_line_and_a_terminal_wraps_it(capsys, monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)
    text = "  " + " ".join(["word"] * 40)
    say(text, hanging=2)
    assert capsys.readouterr().out == text + "\n"
    monkeypatch.setenv("COLUMNS", "12")
    say(text, hanging=2)
    assert capsys.readouterr().out.splitlines()[:2] == ["  word word", "    word"]


@given(st.text('ab田 `"/\\:.', max_size=200), st.integers(1, 80))
def test_wrapping_loses_nothing_and_passes_the_edge_only_with_one_piece(text, width):
    lines = wrapped(text, width)
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert all(width_of(x) <= width or x.strip() in ("", *words(text)) for x in lines)


def test_cells_wrap_and_are_never_cut(capsys, monkeypatch):
    def table(columns):
        monkeypatch.setenv("COLUMNS", str(columns))
        print_sections(("Name", "Why"), {"Left out": [("田中.dll", "it is [red]\x1b")]})
        return capsys.readouterr().out.splitlines()

    assert table(20) == ["Name      Why", "-- Left out", "田中.dll  it is", "          [red]\\x1b"]
    assert table(12) == table(20)
