"""`oplink compare` with upstream's Linux wheels, and each kind of host."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
from support.linux_tensorflow import REFERENCE, linux_python, run_linux
from support.models import echo_model
from support.reports import report
from support.tools import edit, oplink, require, require_windows_programs

from oplink import api, process
from oplink.compare import reference
from oplink.hosts.python_runner import SCRIPTS
from oplink.toolchains.machine import why_not

pytestmark = pytest.mark.real
HERE = Path(__file__).parent
ORDINARY = ["the weather is fine", "", "Grüße aus dem Café", "東京の天気 🙂", "a\ttab, and a \0"]
LATER = "the\U00011b00weather \U0001f972"  # both are later than Unicode 12, and the first matters
PARSES = '"StringToNumber" input: "in_a" attr { key: "out_type" value { type: DT_FLOAT }'


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    require_windows_programs()
    require(why_not(reference.LINUX) is None, "needs x86-64 Linux")
    folder = tmp_path_factory.mktemp("models") / "Jürgen's"
    for packed in shutil.copytree(HERE.parent / "data/text-models/2.18.1", folder).glob("*/*.gz"):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    return folder


@pytest.fixture(scope="module")
def exported(models):
    sources = models / "sentencepiece", models / "bert/assets/vocabulary.txt"
    run_linux(linux_python(*REFERENCE), HERE / "export_models.py", *sources, models)
    return models


def saved(path, lines):
    """As Notepad does."""
    path.write_bytes("".join(f"{line}\r\n" for line in lines).encode("utf-8-sig"))
    return path


def test_bert_differs_on_one_line_of_many(models, tmp_path):
    lines = saved(tmp_path / "lines.txt", [*ORDINARY * 100, LATER, *ORDINARY * 100])
    args = ("compare", models / "bert", "--inputs", lines, "--host", "tfjava-1.1.0")
    output = oplink(*args, code=1).stdout
    assert "1 of 1,001 lines differs" in output
    assert "tensorflow-cpu==2.18.0, tensorflow-text==2.18.1" in output
    assert f'Line 501: "{LATER}"\n  Output "ids": ' in output


def test_sentencepiece_agrees_on_two_machines(models, tmp_path):
    model, answers = models / "sentencepiece", tmp_path / "answers"
    (tmp_path / "unix.txt").write_bytes("\n".join(ORDINARY).encode())
    api.compare(model, tmp_path / "unix.txt", reference="2.18", record=answers)
    archive = shutil.make_archive(tmp_path / "copy", "zip", model)
    lines = saved(tmp_path / "windows.txt", ORDINARY)
    found = report("compare", archive, "--inputs", lines, "--against", answers)
    assert (found["ok"], found["compared"], found["host"]) == (True, 5, "tfjava-1.1.0")


@pytest.mark.parametrize("host", ["tfjava-1.1.0", "core-2.18.0", "python-2.22"])
def test_bert_sentencepiece_floats_and_ragged_outputs_agree(exported, tmp_path, host):
    rows = [{"text": text, "features": [n, 0.5, -1e-3]} for n, text in enumerate(ORDINARY * 3)]
    lines = saved(tmp_path / "rows.jsonl", map(json.dumps, rows))
    found = api.compare(exported / "mixed", lines, host=host, reference="2.18", batch=4)
    assert (found.ok, found.compared, found.refused, found.signature) == (True, 15, 0, "both")


@pytest.mark.parametrize("host", ["tfjava-legacy-1.15.0", "djl-0.27.0", "core-1.15.5"])
def test_the_other_clients_pass_tensors_unchanged(models, tmp_path, host):
    model = echo_model(tmp_path / "echo", {"a": ("STRING", [-1]), "b": ("INT64", [-1, -1])})
    rows = [{"a": text, "b": [1 << 40] * (n // 2)} for n, text in enumerate(ORDINARY)]
    lines = saved(tmp_path / "rows.jsonl", map(json.dumps, rows))
    found = api.compare(model, lines, host=host, reference="2.18")
    assert (found.ok, found.compared, found.refused) == (True, 5, 0)


@pytest.mark.parametrize("host", ["tfjava-0.3.3", "core-2.18.0"])
def test_a_real_client_goes_on_after_an_error(models, tmp_path, host):
    model = echo_model(tmp_path / "numbers", {"a": ("STRING", [-1])})
    graph = model / "saved_model.pbtxt"
    edit(graph, '"Identity" input: "in_a" attr { key: "T" value { type: DT_STRING }', PARSES)
    edit(graph, '"out_a:0" dtype: DT_STRING', '"out_a:0" dtype: DT_FLOAT')
    lines = saved(tmp_path / "lines.txt", ["1", "two", "3"])
    found = api.compare(model, lines, host=host, reference="2.18")
    assert (found.ok, found.compared, found.refused) == (True, 3, 1)
    assert "first at line 2: INVALID_ARGUMENT: StringToNumberOp could not" in found.notes[0]


def test_the_abort_of_linux_2_18_is_the_references_failure(exported, tmp_path):
    lines = saved(tmp_path / "lines.txt", ["is fine", "is " * 40_000, "the weather"])
    args = ("compare", exported / "fast", "--inputs", lines, "--host", "core-2.18.0", "--json")
    found = json.loads(oplink(*args, code=6).stdout)
    assert (found["compared"], found["differing"], found["unanswered"]) == (3, 0, 1)
    (failure,) = found["reference_failures"]
    assert (failure["line"], failure["windows"]["error"]) == (2, None)
    assert "It crashed (SIGABRT)" in failure["reference"]["error"]


@pytest.mark.parametrize("version", reference.pinned().pythons)
def test_the_client_starts_in_each_pinned_python(models, cache, tmp_path, version):
    (tmp_path / "plan.txt").write_text("load\tnothing.so\n")
    argv = [reference.linux_interpreter(version, cache), "-ESB", SCRIPTS / "c_api_client.py"]
    assert process.run([*argv, "libstdc++.so.6"], cwd=tmp_path, timeout=60).code == 0
    assert "undefined symbol: TF_NewStatus" in (tmp_path / "0.error").read_text()
