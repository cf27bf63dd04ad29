"""The whole command, with a made-up host on each side."""

import json
import random
import sys
from contextlib import nullcontext
from pathlib import Path

import jsonschema
import psutil
import pytest
from support.models import echo_model, graph_def
from support.reports import SCHEMAS, printed
from support.tools import edit

from oplink import process
from oplink.catalog.hosts import WINDOWS
from oplink.cli.display import TerminalProgress
from oplink.compare import job, judge, record
from oplink.hosts.plan import Runner
from oplink.hosts.python_runner import SCRIPTS
from oplink.runcheck.serving import Server
from oplink.toolchains.machine import Machine

TEXT = {"text": ("STRING", [-1])}


def made_up(name, faults):
    script = Path(__file__).with_name("made_up_host.py")
    argv = [sys.executable, script, SCRIPTS, *(f"{word}={how}" for word, how in faults.items())]
    env = {"PYTHONUTF8": "1"}
    return Runner(name, Machine(WINDOWS), lambda cwd, _: process.run(argv, cwd=cwd, env=env))


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """Gives the exit code and the output. `linux` and `windows` are each side's faults."""
    monkeypatch.setattr(job, "why_not", lambda _: None)
    monkeypatch.setattr(job, "machine_for", lambda *_: Machine(WINDOWS))
    monkeypatch.setattr(job.provide, "link_core", lambda *_: None)
    monkeypatch.chdir(tmp_path)
    echo_model(tmp_path / "model", TEXT)

    def run(lines, *args, linux=None, windows=None):
        reference = made_up("The reference", linux or {})
        monkeypatch.setattr(job.references, "installed", lambda *_: (reference, []))
        monkeypatch.setattr(job.provide, "start_host", lambda *_: made_up("host", windows or {}))
        Path("lines.txt").write_bytes("".join(f"{line}\n" for line in lines).encode())
        return printed("compare", "model", "--inputs", "lines.txt", "--host", "tfjava-1.1.0", *args)

    return run


def parsed(result):
    found = json.loads(result[1][result[1].index("{\n") :])
    jsonschema.validate(found, json.loads((SCHEMAS / "compare-1.json").read_text()))
    return result[0], found


def test_sides_that_agree(compare):
    code, output = compare(["a", "", "ccc"] * 5, "--batch", 2)
    assert (code, "on all 15 lines" in output) == (0, True)


def test_a_longer_row_pads_its_whole_batch_and_only_its_line_is_blamed(compare):
    faults = {"long": "longer", "X": "wrong"}
    code, found = parsed(compare(["a", "the longest", "", "b X"], "--json", windows=faults))
    assert (code, found["differing"], found["compared"]) == (1, 2, 4)
    longer, wrong = found["differences"]
    assert (longer["line"], longer["text"], longer["index"]) == (2, "the longest", [0, 11])
    assert longer["reference"] == {"shape": [1, 11], "value": None, "error": None}
    assert longer["windows"] == {"shape": [1, 12], "value": 7, "error": None}
    assert (wrong["line"], wrong["reference"]["value"], wrong["windows"]["value"]) == (4, 88, 89)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("error", "no ::error::X"),
        ("crash", "It crashed (exit code 3): last words"),
        ("hang", "It hung"),
    ],
)
def test_a_failure_of_windows_alone_is_traced_to_its_line(compare, monkeypatch, fault, words):
    if fault == "hang":
        waits = Server._next_answer

        def impatient(server):  # but not while the host starts
            server._timeout = 600
            if server._open[0].request.endswith(b"X") and server._runner.name == "host":
                server._timeout = 1 if server._process and server._process.ended else 600
            return waits(server)

        monkeypatch.setattr(Server, "_next_answer", impatient)
    code, output = compare(["a", "b", "c", "X", "d"], "--batch", 2, windows={"X": fault})
    assert (code, "1 of 5 lines differs" in output) == (1, True)
    assert f'Line 4: "X"\n  Reference: an answer\n  Host:      {words}' in output
    assert not [child for child in psutil.Process().children() if "made_up" in str(child.cmdline())]


def test_a_fault_of_large_calls_is_blamed_on_the_batch(compare):
    code, output = compare("abcXe", "--batch", 2, windows={"X": "batch-wrong"})
    assert (code, "2 of 5 lines differ" in output) == (1, True)
    assert "Lines 3 to 4 differ as a batch, though not one by one." in output
    assert 'Output "text": 1 value differs, by up to 1, first at [1, 0]' in output


def test_a_host_that_keeps_crashing_is_given_up(compare, monkeypatch):
    monkeypatch.setattr(judge, "MOST_CRASHES", 2)
    code, found = parsed(compare("X" * 50, "--json", windows={"X": "crash"}))
    assert (code, found["compared"], found["differing"]) == (1, 1, 1)
    assert "49 lines left" in found["notes"][0]


def test_the_references_failures_are_its_own(compare):
    code, output = compare("aXb", linux={"X": "error"})
    assert (code, "The reference itself failed on 1 line" in output) == (6, True)
    code, output = compare("aXbcde", "--batch", 2, linux={"X": "batch-crash"})
    assert (code, "The reference failed on lines 1 to 2 as one batch" in output) == (0, True)
    code, output = compare("a", linux={"": ""})
    assert (code, "The reference failed at loading the model: Op type" in output) == (6, True)


def test_an_error_on_both_sides_agrees_if_most_lines_are_answered(compare):
    both = {"linux": {"X": "error"}, "windows": {"X": "error"}}
    code, output = compare("abX", **both)
    assert (code, "on the 2 of 3 lines that got an answer" in output) == (0, True)
    code, output = compare("aX", **both)
    assert (code, "Only 1 of 2 lines could be compared" in output) == (6, True)
    code, output = compare("XX", **both)
    assert (code, "No line got an answer" in output) == (6, True)


def test_recorded_answers_give_the_report_of_a_running_reference(compare):
    lines, faults = ["a", "b X", "long"], {"X": "wrong", "long": "longer"}
    live = parsed(compare(lines, "--json", windows=faults))[1]
    assert [one["line"] for one in live["differences"]] == [2, 3]
    assert compare(lines, "--record", "answers")[0] == 0
    against = compare(lines, "--json", "--against", "answers", linux={"": ""}, windows=faults)
    assert parsed(against) == (1, live)


def test_large_outputs_make_small_batches_on_one_machine_or_two(compare, monkeypatch):
    heard, lines = [], ["a", "b" * 100, "c", "d", "e"]
    monkeypatch.setattr(job, "_BATCH_OUTPUT", 1000)
    monkeypatch.setattr(TerminalProgress, "count", lambda *_: nullcontext(heard.append))
    for args in ((), ("--record", "answers"), ("--against", "answers")):
        assert compare(lines, *args)[0] == 0
    assert heard == [2, 4, 5] * 3


def test_a_reference_of_another_version_is_not_windows_fault(compare):
    edit(Path("model/saved_model.pbtxt"), '"serve"', '"serve" tensorflow_version: "2.10.1"')
    code, found = parsed(compare("X", "--json", "--reference", "2.16", windows={"X": "wrong"}))
    versions, saver = found["next_steps"]
    assert "the reference is TensorFlow 2.16, and the host is 2.18" in versions
    assert "match the reference: tfjava-1.0.0" in versions
    assert (code, "saved the model. --reference 2.10 " in saver) == (1, True)


def test_no_text_drives_the_terminal(compare):
    output = compare(["\x1b[2J\x9b[red]X[/red]\u202e"], windows={"X": "error"})[1]
    assert "[red]X[/red]" in output
    assert not set(output) & set("\x1b\x9b\u202e") and "\n::" not in output


def test_answers_are_refused_for_anything_else(compare):
    def refusal(lines, *args):
        code, output = compare(lines, "--against", "answers", *args)
        assert code == 3
        return output

    compare("ab", "--record", "answers")
    whole = Path("answers").read_bytes()
    assert "other examples" in refusal("ac")
    assert "It has 2, not 3" in refusal("abc")
    assert "another signature" in refusal("ab", "--signature", "other")
    dice, start = random.Random(0), whole.index(b"\n") + 11
    place = dice.randrange(start, len(whole))
    for damaged in (whole[:-4], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]):
        Path("answers").write_bytes(damaged)
        assert "cut short or damaged" in refusal("ab")
    Path("answers").write_bytes(whole.replace(b'"format":1', b'"format":2'))
    assert "Upgrade oplink" in refusal("ab")
    Path("answers").write_bytes(b"\xff\n")
    assert "not a file of answers" in refusal("ab")
    Path("answers").write_bytes(whole)
    Path("model/assets").mkdir()
    Path("model/assets/vocabulary.txt").write_text("new")
    assert "another model" in refusal("ab")


def test_the_first_format_of_answers_stays_readable(compare):
    Path("model/saved_model.pbtxt").write_bytes(
        (Path(__file__).parent / "format-1.pbtxt").read_bytes()
    )
    answers = Path(__file__).with_name("format-1.answers")
    code, found = parsed(
        compare(["a", "", "é X"], "--against", answers, "--json", windows={"X": "wrong"})
    )
    assert (code, [one["line"] for one in found["differences"]]) == (1, [3])


def test_recording_replaces_nothing_else_and_leaves_nothing_when_it_fails(compare):
    assert compare("ab", "--record", "lines.txt")[0] == 2
    assert Path("lines.txt").read_bytes() == b"a\nb\n"
    assert compare("ab", "--record", "answers", linux={"": ""})[0] == 6
    assert sorted(path.name for path in Path().iterdir()) == ["lines.txt", "model"]


def test_a_reference_that_keeps_crashing_records_nothing(compare, monkeypatch):
    monkeypatch.setattr(record, "MOST_CRASHES", 1)
    code, output = compare("aXb", "--record", "answers", "--batch", 1, linux={"X": "crash"})
    assert (code, "by line 2. It crashed" in output, Path("answers").exists()) == (6, True, False)


def test_progress_is_counted_in_lines(compare, monkeypatch):
    heard = []
    monkeypatch.setattr(TerminalProgress, "count", lambda *_: nullcontext(heard.append))
    compare("abcde", "--batch", 2)
    assert heard == [2, 4, 5]


def test_windows_is_told_what_to_run_on_linux(compare, monkeypatch):
    monkeypatch.setattr(job, "why_not", lambda platform: None if platform == WINDOWS else "there")
    code, output = compare("a", "--reference", "2.22")
    same = "oplink compare model --inputs lines.txt --host tfjava-1.1.0"
    assert (code, "WSL" in output) == (7, True)
    assert f"{same} --reference 2.22 --record answers.oplink\n" in output
    assert f"{same} --against answers.oplink\n" in output


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (("--signature", "serving_defalt"), "Did you mean 'serving_default'?"),
        (("--reference", "2.18.7"), "Give 2.18"),
        (("--reference", "3"), "Choose from: 1.5"),
        (("--tolerance", "nan"), "--tolerance"),
        (("--batch", "0"), "--batch"),
        (("--against", "lines.txt", "--record", "x"), "does not go with --against"),
        (("--feed", "a"), "go together"),
        (("--feed", "a", "--fetch", "b"), "are for a frozen graph"),
        (("--project", "."), "both name the core"),
    ],
)
def test_bad_usage(compare, args, words):
    code, output = compare("a", *args)
    assert (code, words in output) == (2, True)


def test_which_signature_is_called(compare):
    for names, chosen in ((["only"], "only"), (["a", "serving_default"], "serving_default")):
        echo_model(Path("model"), TEXT, [*names, "__saved_model_init_op"])
        assert parsed(compare("a", "--json"))[1]["signature"] == chosen
    echo_model(Path("model"), TEXT, ["a", "b"])
    assert "--signature: 'a', 'b'" in compare("a")[1]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"out_text:0"', r'"x\nload\tevil.dll"', "no tensor's name"),
        ('tags: "serve"', r'tags: "x\nload\tevil.dll"', "has a control character"),
        ('"out_text:0" dtype: DT_STRING', '"out_text:0" dtype: DT_VARIANT', "the type variant"),
    ],
)
def test_a_models_words_never_become_steps(compare, old, new, words):
    edit(Path("model/saved_model.pbtxt"), old, new)
    code, output = compare("a")
    assert (code, words in output) == (3, True)


def test_a_frozen_graph_has_no_signature(compare):
    Path("model/saved_model.pb").write_bytes(graph_def(["Const"]))
    code, output = compare("a")
    assert (code, "Name its inputs with --feed" in output) == (2, True)
    code, output = compare("a", "--feed", "a,b", "--fetch", "c")
    assert (code, "no tensor's name" in output) == (2, True)
