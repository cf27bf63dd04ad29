import shutil

import pytest
from support.models import graph_def
from support.reports import paste, printed, report
from support.tools import manifest_of, oplink, require_windows_programs

from oplink import files
from oplink.binary.protos import message
from oplink.resources import RECIPES
from oplink.runcheck.check import UserModel
from oplink.runcheck.loadable import contents_hash

TEXT = RECIPES / "tensorflow-text/answers/2.10.0"
HOST = ("--host", "tfjava-0.5.0")
FROZEN_TEXT = """
node { name: "in" op: "Placeholder" attr { key: "dtype" value { type: DT_STRING } } }
node { name: "out" op: "CaseFoldUTF8" input: "%s" }
"""
IGNORED = """
node { name: "g" op: "GatherNd" input: "x" input: "i"
  attr { key: "Tparams" value { type: DT_FLOAT } } attr { key: "Tindices" value { type: DT_INT32 } }
  attr { key: "bad_indices_policy" value { s: "IGNORE" } } }
"""


def libraries_in(folder):
    manifests = map(manifest_of, sorted(folder.glob("*.zip")))
    return [[library["name"] for library in one["libraries"]] for one in manifests]


def test_a_model_that_nothing_can_supply_is_refused_before_any_download(tmp_path):
    (tmp_path / "m.pb").write_bytes(graph_def(["PyFunc", "RegexSplitWithOffsets"]))
    code, output = printed("build", "--for", tmp_path / "m.pb", "--offline", *HOST)
    assert code == 5
    assert "PyFunc: It calls a Python function" in output


def test_a_model_of_core_ops_builds_nothing(tmp_path):
    (tmp_path / "m.pb").write_bytes(graph_def(["Const"]))
    code, output = printed("build", "--for", tmp_path / "m.pb", "--out", tmp_path / "out", *HOST)
    assert (code, "nothing to build" in output, (tmp_path / "out").exists()) == (0, True, False)


def test_an_ignored_attribute_gets_one_verdict_from_needs_and_build(tmp_path):
    (model := tmp_path / "m.pbtxt").write_text(IGNORED)
    for command in (["needs"], ["build", "--for"]):
        code, output = printed(*command, model, "--host", "tfjava-1.0.0")
        assert code != 0 and "may be wrong" in output and "bad_indices_policy" in output
        assert printed(*command, model, "--host", "tfjava-1.1.0")[0] == 0
    model.write_text(IGNORED + FROZEN_TEXT % "in")
    advised = report("needs", model, "--host", "tfjava-1.0.0")["command"]
    assert advised == ["oplink", "build", "tensorflow-text", "--host", "tfjava-1.0.0"]


def test_the_ops_that_cannot_cross_to_a_guest_are_explained_once(tmp_path):
    (tmp_path / "m.pb").write_bytes(graph_def(["ZeroInitializer", "ZeroVarInitializer"]))
    for command in (["needs"], ["build", "--for"]):
        code, output = printed(*command, tmp_path / "m.pb", "--host", "tfjava-1.1.0")
        assert code != 0 and "ZeroInitializer, ZeroVarInitializer" in output
        assert output.count("lacks a part of") == 1 and "host of TensorFlow 1.15" in output


def test_every_model_of_several_counts(tmp_path):
    (tmp_path / "a.pb").write_bytes(graph_def(["PyFunc"]))
    (tmp_path / "b.pb").write_bytes(graph_def(["Const"]))
    code, output = printed("build", "--for", tmp_path / "a.pb", "--for", tmp_path / "b.pb", *HOST)
    assert (code, "PyFunc" in output) == (5, True)


@pytest.mark.real
def test_two_models_share_one_bundle_and_both_are_loaded(tmp_path):
    require_windows_programs()
    model, out = tmp_path / "fold.pbtxt", tmp_path / "dist"
    both = ("--for", TEXT / "sentencepiece_model", "--for", model, "--out", out, *HOST)
    model.write_text(FROZEN_TEXT % "nowhere")
    assert "fold.pbtxt: the model did not load" in oplink("build", *both, code=6).stderr
    assert libraries_in(out) == []
    model.write_text(FROZEN_TEXT % "in")
    assert "Load 2 models" in oplink("build", *both).stderr
    assert libraries_in(out) == [["normalize_ops", "sentencepiece_tokenizer"]]


@pytest.mark.real
def test_the_command_that_needs_prints_builds_only_what_a_hub_archive_needs(tmp_path):
    require_windows_programs()
    archive = shutil.make_archive(tmp_path / "my model (1)", "gztar", TEXT / "sentencepiece_model")
    paste(printed("needs", archive, *HOST)[1], tmp_path)
    assert libraries_in(tmp_path / "dist") == [["sentencepiece_tokenizer"]]
    (bundle,) = tmp_path.glob("dist/*-for-??????.zip")
    assert manifest_of(bundle)["status"] == "run-checked"


@pytest.mark.real
def test_the_host_really_loads_a_graph_in_text_form(tmp_path):
    require_windows_programs()
    model, out = tmp_path / "graph.pbtxt", tmp_path / "dist"
    model.write_text(FROZEN_TEXT % "nowhere")
    result = oplink("build", "--for", model, "--out", out, *HOST, code=6)
    assert "the model did not load" in result.stderr
    assert "nowhere" in result.stderr
    assert libraries_in(out) == []
    model.write_text(FROZEN_TEXT % "in")
    oplink("build", "--for", model, "--out", out, *HOST)
    assert libraries_in(out) == [["normalize_ops"]]


@pytest.mark.real
def test_a_model_of_two_recipes_is_loaded_with_both_bundles(tmp_path):
    require_windows_programs()
    addons = RECIPES / "tensorflow-addons/answers/0.18.0/connected-components.pb"
    graph = message("GraphDef", addons.read_bytes())
    text = graph.node.add(name="text", op="Placeholder")
    text.attr.add(key="dtype").value.type = 7
    graph.node.add(name="folded", op="CaseFoldUTF8", input=["text"])
    model, out = tmp_path / "both.pb", tmp_path / "dist"
    model.write_bytes(graph.SerializeToString())
    result = oplink("build", "--for", model, "--out", out, *HOST)
    assert "Load the model with 2 bundles" in result.stderr
    assert libraries_in(out) == [["image_ops"], ["normalize_ops"]]

    graph.node[-1].input[0] = "nowhere"
    model.write_bytes(graph.SerializeToString())
    assert "nowhere" in oplink("build", "--for", model, "--out", out, *HOST, code=6).stderr
    assert len(libraries_in(out)) == len((out / "SHA256SUMS").read_text().splitlines()) == 2


def test_the_key_of_a_model_is_all_that_a_host_reads_and_no_more(tmp_path):
    def key(changes):
        for name, data in changes.items():
            files.write_whole(tmp_path / name, data) if data else (tmp_path / name).unlink()
        return contents_hash(UserModel(tmp_path))

    first = key({"saved_model.pb": b"graph", "assets/.vocab": b"a", "variables/index": b"v"})
    assert key({"dist/bundle.zip": b"zip", "README.md": b"text"}) == first
    edits = [{"assets/.vocab": b"b"}, {"assets/.vocab": None}, {"variables/index": b"w"}]
    assert len({first, *map(key, edits)}) == 4
