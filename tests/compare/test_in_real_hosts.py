"""`oplink compare` with upstream's Linux wheels, and each kind of host."""

import gzip
import json
import shutil
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path

import pytest
from support import pasting
from support.linux_tensorflow import REFERENCE, linux_python, run_linux
from support.models import echo_model
from support.reports import printed, report
from support.tools import edit, oplink, require, require_windows_programs

from oplink import api, process
from oplink.compare import job, reference
from oplink.compare.answers import Live
from oplink.hosts.python_runner import SCRIPTS
from oplink.resources import RECIPES
from oplink.toolchains.machine import why_not

pytestmark = pytest.mark.real
EXHAUSTIVE = pytest.mark.exhaustive
HERE = Path(__file__).parent
ORDINARY = ["the weather is fine", "", "Grüße aus dem Café", "東京の天気 🙂", "a\ttab, and a \0"]
LATER = ["the\U00011b00weather", "is \U0001f972 fine"]  # the first is split at a mark of Unicode 15
DIGIT = "\U0001fbf1"  # NFKC makes "1" of it from TensorFlow 2.20 on
PARSES = '"StringToNumber" input: "in_a" attr { key: "out_type" value { type: DT_FLOAT }'
POM = """<project>
  <groupId>example</groupId> <artifactId>app</artifactId> <version>1</version>
  <repositories>
  </repositories>
  <dependencies>
    <dependency>
      <groupId>org.tensorflow</groupId> <artifactId>tensorflow-core-native</artifactId>
      <version>1.1.0</version> <classifier>windows-x86_64</classifier>
    </dependency>
  </dependencies>
</project>
"""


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


def test_bert_agrees_on_characters_that_are_later_than_unicode_12(models, tmp_path):
    lines = saved(tmp_path / "lines.txt", [*ORDINARY * 100, *LATER, *ORDINARY * 100])
    output = oplink("compare", models / "bert", "--inputs", lines, "--host", "tfjava-1.1.0").stdout
    assert "(tensorflow-cpu==2.18.0, tensorflow-text==2.18.1) on all 1,002 lines." in output


@pytest.fixture(scope="module")
def pair():
    """The reference and the host, which the first comparison starts and the later ones share."""
    with ExitStack() as stack:
        yield stack, {}


@pytest.fixture
def probe(exported, pair, tmp_path, monkeypatch):
    """The exit code and the output of the command, for TF Java 1.1.0 against Linux's 2.22."""
    stack, started = pair

    def shared(start, place):
        def side(*args):
            if start not in started:
                lasting = [*args[:place], replace(args[place], work=exported), *args[place + 1 :]]
                if not place:  # a restart loads the libraries again
                    copy = shutil.copytree(args[2][0].parent, exported / "lib")
                    lasting[2] = [copy / path.name for path in args[2]]
                started[start] = stack.enter_context(start(*lasting))
            found = started[start]
            return nullcontext(Live(found._server, api.Progress()) if place else found)

        return side

    monkeypatch.setattr(job, "_running", shared(job._running, 1))
    monkeypatch.setattr(job, "_windows", shared(job._windows, 0))

    def run(lines, *args, name="lines.txt"):
        sides = "--host", "tfjava-1.1.0", "--reference", "2.22"
        inputs = saved(tmp_path / name, lines)
        return printed("compare", exported / "probe", "--inputs", inputs, *sides, *args)

    return run


def test_another_class_of_50000_differs_and_the_versions_are_named(probe):
    code, output = probe([*ORDINARY * 10, f"page {DIGIT}", *ORDINARY * 10])
    assert (code, "1 of 101 lines differs" in output) == (1, True)
    assert 'Output "classes": 2 values differ, by up to 1.3e-05, first at [0, 6]' in output
    assert 'Output "length": 1 value differs, by up to 3, first at [0]\n    Reference: 6' in output
    assert "The versions differ" in output and "match the reference: core-2.22.0" in output


def test_most_lines_must_be_answered(probe):
    code, output = probe(["good", *["bad"] * 300])
    assert (code, "Only 1 of 301 lines could be compared" in output) == (6, True)
    code, output = probe(["good", "bad", "good"])
    assert (code, "on the 2 of 3 lines that got an answer" in output) == (0, True)


def test_outputs_of_nothing_but_nan_are_named(probe):
    code, output = probe(["nan", "a nan"])
    assert (code, 'Every value of "classes" is NaN' in output) == (0, True)
    output = probe(["nan", "a number"])[1]
    assert "NaN" not in output and "no op of an op library" not in output


@pytest.mark.parametrize(
    ("name", "lines", "args", "where"),
    [
        (
            "a.csv",
            ["Export;;", "id;Review", '1;"one;', 'two"', f"2;{DIGIT}"],
            ["--column", "review"],
            5,
        ),
        ("a.tsv", ["label\ttext", f"{DIGIT}\tfine", f"0\t{DIGIT}"], [], 3),
        ("a.jsonl.txt", [json.dumps({"text": one}) for one in ("fine", DIGIT)], [], 2),
        ("a.json", ['[{"b64": "b2s="},', '{"b64": "8J+vsQ=="}]'], [], 2),
    ],
)
def test_the_model_gets_the_values_in_a_file_and_not_its_lines(probe, name, lines, args, where):
    code, output = probe(lines, *args, name=name)
    assert (code, "1 of 2 lines differs" in output, f"Line {where}: " in output) == (1, True, True)


def test_a_crash_of_the_host_is_never_agreement(probe):
    """On a batch that also has a bad line, and after the reference has crashed."""
    code, output = probe(["a", "b", f"earlier{DIGIT}", "bad", "c", "d"], "--batch", 2, "--show", 9)
    assert code == 1 and "Lines 3 to 4 differ as a batch" in output
    assert "Host:      It crashed" in output
    code, output = probe([f"later{DIGIT}", "a", "b", f"earlier{DIGIT}"], "--batch", 2)
    assert code == 1 and "Lines 3 to 4 differ as a batch" in output
    assert "The reference failed on lines 1 to 2 as one batch" in output


def test_a_project_is_judged_by_the_packages_that_it_names(models, tmp_path):
    app = pasting.write(tmp_path / "app", {"pom.xml": POM})
    one, other = models / "sentencepiece", models / "bert"
    args = "--inputs", saved(tmp_path / "lines.txt", ORDINARY), "--project", app
    assert not report("needs", one, "--project", app)["ok"]

    output = oplink("compare", one, *args).stdout
    assert "on all 5 lines.\nNo package of oplink's was found in the project" in output
    pasting.paste(pasting.printed(output), app)

    found = report("compare", one, *args)
    (package,) = found["packages"]
    assert (found["ok"], found["lines_to_add"]) == (True, [])
    assert package.startswith("oplink:tensorflow-text-tfjava-1.1.0-for-")
    needs = report("needs", one, "--project", app)
    assert (needs["ok"], needs["command"], needs["shipped"][0]["package"]) == (True, None, package)

    cause = report("compare", other, *args)["error"]["cause"]
    assert (
        "Op type not registered" in cause and "RegexSplitWithOffsets" in cause and package in cause
    )
    assert report("needs", other, "--project", app)["command"]

    edit(app / "pom.xml", "<version>1.1.0<", "<version>1.0.0<")
    assert "is for tfjava-1.1.0" in report("compare", one, *args)["error"]["cause"]
    shutil.rmtree(app / "dist")
    assert "is not on this machine" in report("compare", one, *args)["error"]["cause"]


def test_sentencepiece_agrees_on_two_machines(models, tmp_path):
    model, answers = models / "sentencepiece", tmp_path / "answers"
    (tmp_path / "unix.txt").write_bytes("\n".join(ORDINARY).encode())
    api.compare(model, tmp_path / "unix.txt", reference="2.18", record=answers)
    archive = shutil.make_archive(tmp_path / "copy", "zip", model)
    lines = saved(tmp_path / "windows.txt", ORDINARY)
    found = report("compare", archive, "--inputs", lines, "--against", answers)
    assert (found["ok"], found["compared"], found["host"]) == (True, 5, "tfjava-1.1.0")


@pytest.mark.parametrize("host", ["tfjava-1.1.0", "core-2.18.0", "python-2.22"])
def test_bert_sentencepiece_floats_and_ragged_values_agree(exported, tmp_path, host):
    rows = [
        {"text": text, "features": [n, 0.5, -1e-3], "clicks": [[n] * n, []][: n % 3], "tags": tags}
        for n, (text, tags) in enumerate(
            zip(ORDINARY * 3, [[], ["a"], [None, "b"]] * 5, strict=True)
        )
    ]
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


def test_records_of_tf_example_agree_and_reach_no_library(exported):
    args = ("--inputs", exported / "train-00000-of-00001", "--signature", "parse")
    output = oplink("compare", exported / "probe", *args, "--host", "core-2.18.0").stdout
    assert "on all 300 lines.\nThe outputs depend on no op of an op library" in output


def test_a_frozen_graph_of_contrib_agrees_on_two_machines(models, tmp_path):
    graph = RECIPES / "tensorflow-contrib/answers/1.15.5/adjust-hsv-in-yiq.pb"
    lines, answers = saved(tmp_path / "a.csv", ["id;x", "1;0.1", "2;-0.4"]), tmp_path / "answers"
    args = ("compare", graph, "--inputs", lines, "--column", "x", "--host", "tfjava-legacy-1.15.0")
    oplink(*args, "--feed", "AdjustHsvInYiq/delta_h", "--fetch", "out0:0", "--record", answers)
    found = report(*args, "--against", answers)
    assert (found["ok"], found["answered"], found["reaches_library"]) == (True, 2, True)


@pytest.mark.parametrize(
    ("name", "host"),
    [("frozen.pbtxt", "core-2.18.0"), pytest.param("frozen.pb", "python-2.22", marks=EXHAUSTIVE)],
)
def test_a_frozen_graphs_tables_are_filled(exported, tmp_path, name, host):
    lines, options = (
        saved(tmp_path / "lines.txt", ["is", "fine"]),
        {"host": host, "reference": "2.18"},
    )
    found = api.compare(exported / name, lines, feeds="words:0", fetches="ids", **options)
    assert (found.ok, found.answered) == (True, 2)
    with pytest.raises(api.OplinkError, match="The graph has no ids:1"):
        api.compare(exported / name, lines, feeds="words", fetches="ids:1", **options)


@pytest.mark.parametrize("host", ["core-2.18.0", pytest.param("python-2.22", marks=EXHAUSTIVE)])
def test_the_ragged_and_sparse_inputs_of_tensorflow_1_agree(exported, tmp_path, host):
    rows = [{"ragged": [1, 2], "sparse": [None, 0.5]}, {"ragged": [], "sparse": []}]
    lines = saved(tmp_path / "rows.json", json.dumps(rows, indent=2).splitlines())
    found = api.compare(exported / "v1", lines, host=host, reference="2.18")
    assert (found.ok, found.answered) == (True, 2)


def guest_model(recipe, version, name, lines):
    """A model whose op runs in a guest. `lines` gets its recorded inputs, and then a bad line."""
    folder = RECIPES / recipe / "answers/guest" / version
    cases = json.loads((folder / "answers.json").read_bytes())["cases"]
    (texts,) = (case["inputs"][0]["values"] for case in cases if case["name"] == name)
    return folder / name, saved(lines, [*texts, *texts, "bm90aGluZw"])


@EXHAUSTIVE
def test_a_project_that_ships_a_guest_decodes_flac_as_linux_does(models, tmp_path):
    model, lines = guest_model("tensorflow-io", "0.31.0", "flac-loudness", tmp_path / "a.txt")
    app = pasting.write(tmp_path / "app", {"pom.xml": POM})
    args = "compare", model, "--inputs", lines, "--project", app
    output = oplink(*args).stdout
    assert "(tensorflow==2.11.1, tensorflow-io==0.31.0) on the 2 of 3 lines that got an" in output
    pasting.paste(pasting.printed(output), app)

    found = report(*args)
    assert (found["ok"], found["answered"], found["reaches_library"]) == (True, 2, True)
    assert found["packages"][0].startswith("oplink:tensorflow-io-tfjava-1.1.0-for-")
    assert "first at line 3: INVALID_ARGUMENT: unable to read metadata" in found["notes"][0]


@EXHAUSTIVE
def test_a_forest_in_a_guest_predicts_as_in_tensorflow_1(models, tmp_path):
    model, lines = guest_model("tensorflow-contrib", "1.15.5", "forest", tmp_path / "a.txt")
    found = api.compare(model, lines, host="core-2.22.0", read_as="text", batch=5)
    assert (found.ok, found.answered, found.refused, found.reaches_library) == (True, 24, 1, True)
    assert found.reference == ("tensorflow==1.15.5",)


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
