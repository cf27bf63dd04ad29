import pytest
from support.fake_pe import fake_dll
from support.models import graph_def, synthetic_model
from support.reports import printed, report

from oplink.resources import RECIPES


@pytest.fixture
def model_of(tmp_path):
    def write(*ops):
        (tmp_path / "graph.pb").write_bytes(graph_def(ops))
        return tmp_path / "graph.pb"

    return write


def test_an_op_deep_in_functions_gets_its_library_bundle_and_command(tmp_path):
    found = report("needs", synthetic_model(tmp_path, 1000), "--host", "tfjava-0.4.2")
    (item,) = found["missing"]
    assert (item["op"], item["library"]) == ("SentencepieceOp", "sentencepiece_tokenizer")
    assert item["bundle"] == "tensorflow-text-2.7.3-tfjava-0.4.2-windows-x86_64"
    assert found["command"] == ["oplink", "build", "--for", str(tmp_path), "--host", "tfjava-0.4.2"]


def test_a_model_of_core_ops_is_well(model_of):
    found = report("needs", model_of("Const", "MatMul"))
    assert (found["ok"], found["host"], found["command"]) == (True, "tfjava-1.1.0", None)


@pytest.mark.parametrize(
    ("op", "words"),
    [
        ("SimpleMLInferenceOpWithHandle", "Decision Forests, which has no Windows build"),
        ("SentencepieceEncodeSparse", "tf_sentencepiece package, which has no Windows build"),
        ("PyFunc", "needs Python"),
        ("EagerPyFunc", "needs Python"),
        ("TFLite_Detection_PostProcess", "TF Lite"),
        ("Addons>Unheard", "of tensorflow-addons, in a release"),
        ("IO>Unheard", "of tensorflow-io, in a release"),
        ("ZeroOut", "custom op"),
        ("Mine>ZeroOut", "custom op"),
        ("FastWordpieceTokenizeWithOffsets", "in no release for tfjava-0.3.3"),
        ("StatelessShuffle", "built into other cores"),
    ],
)
def test_what_is_known_of_an_op_that_nothing_supplies(model_of, op, words):
    found = report("needs", model_of(op, "RegexSplitWithOffsets"), "--host", "tfjava-0.3.3")
    assert [item["op"] for item in found["unsupplied"]] == [op]
    assert words in found["unsupplied"][0]["reason"]
    assert found["command"] is None


@pytest.mark.parametrize(
    ("host", "libraries"),
    [
        ("tfjava-legacy-1.12.0", ["lstm_ops"]),
        ("core-1.12.0", ["lstm_ops"]),  # it defines the op, and has no kernel for it
        ("tfjava-legacy-1.15.0", []),
    ],
)
def test_lstm_needs_a_library_before_1_15(host, libraries):
    model = RECIPES / "tensorflow-contrib/answers/1.12.0/block-lstm.pb"
    assert [
        item["library"] for item in report("needs", model, "--host", host)["missing"]
    ] == libraries


def test_with_no_host_one_that_has_every_op_is_chosen(model_of):
    for op, host in (("Resampler", "tfjava-1.1.0"), ("ZeroInitializer", "tfjava-legacy-1.15.0")):
        found = report("needs", model_of(op, "BlockLSTM"))
        assert (found["host"], found["unsupplied"]) == (host, [])


@pytest.mark.parametrize("host", ["tfjava-0.3.3", "core-2.22.0"])
def test_wordpiece_needs_no_other_host(model_of, host):
    found = report("needs", model_of("WordpieceTokenizeWithOffsets"), "--host", host)
    assert found["missing"][0]["broken"] is None
    assert found["command"][-1] == host


def test_the_adapter_supplies_text_on_a_current_host(model_of):
    found = report("needs", model_of("SentencepieceOp", "TFText>RoundRobinTrim"))
    assert {item["route"] for item in found["missing"]} == {"adapter"}
    assert found["command"][-1] == "tfjava-1.1.0"
    found = report("needs", model_of("PhraseTokenize"), "--host", "tfjava-1.1.0")
    assert (found["missing"][0]["library"], found["unsupplied"]) == ("phrase_tokenizer", [])


def node(tmp_path, op, **attrs):
    """A graph of one node, in text form. `attrs` are AttrValues."""
    listed = "".join(f'attr {{ key: "{key}" value {{ {value} }} }}' for key, value in attrs.items())
    (tmp_path / "graph.pbtxt").write_text(f'node {{ name: "n" op: "{op}" {listed} }}')
    return tmp_path / "graph.pbtxt"


@pytest.mark.parametrize(
    ("host", "op", "attrs", "effect", "first"),
    [
        ("tfjava-legacy-1.12.0", "GatherV2", {"batch_dims": "i: 0"}, "refused", "1.15"),
        ("tfjava-0.4.2", "GatherV2", {"Tindices": "type: DT_INT16"}, "refused", "2.9"),
        ("tfjava-0.3.3", "VarHandleOp", {"debug_name": 's: "v"'}, "refused", "2.15"),
        ("tfjava-0.5.0", "VarHandleOp", {"debug_name": 's: "v"'}, "harmless", "2.15"),
        ("tfjava-0.5.0", "MatMul", {"grad_a": "b: false"}, "harmless", "2.16"),
        ("tfjava-0.5.0", "MatMul", {"grad_a": "b: true"}, "ignored", "2.16"),
        ("core-2.22.0", "MatMul", {"from_the_future": "i: 1"}, "ignored", None),
    ],
)
def test_attributes_are_compared_with_the_hosts(tmp_path, host, op, attrs, effect, first):
    model = node(tmp_path, op, _class='list { s: "loc:@n" }', **attrs)
    found = report("needs", model, "--host", host)
    (item,) = found["attributes"]
    assert (item["attribute"], item["effect"]) == (*attrs, effect)
    assert next(iter(item["tensorflow"]), None) == first
    assert (found["ok"], bool(found["unsupplied"])) == (effect == "harmless", effect == "refused")
    assert next(iter(attrs)) in printed("needs", model, "--host", host)[1]


def test_a_refused_attribute_gets_no_build_and_moves_the_best_host(tmp_path):
    model = node(tmp_path, "GatherV2", batch_dims="i: 1")
    model.write_text(model.read_text() + 'node { op: "BlockLSTM" } node { op: "GatherTree" }')
    found = report("needs", model, "--host", "tfjava-legacy-1.12.0")
    assert found["command"] is None
    assert "TensorFlow 1.15 or later" in found["unsupplied"][0]["reason"]
    assert report("needs", model)["command"][-1] == "tfjava-1.1.0"


def test_a_core_of_ones_own(model_of, tmp_path):
    core, model = tmp_path / "tensorflow.dll", model_of("RougeL")
    core.write_bytes(fake_dll(version="2.8.0"))
    found = report("needs", model, "--core", core)
    assert found["command"][-2:] == ["--core", str(core)]
    assert "taken to have the ops of core-2.8.4" in found["notes"][0]
    core.write_bytes(fake_dll(version="1.14.0"))
    assert "cannot tell" in report("needs", model, "--core", core)["error"]["cause"]


def test_a_project_names_the_host(model_of, tmp_path):
    build = tmp_path / "build.gradle"
    build.write_text("implementation 'org.tensorflow:tensorflow-core-platform:0.4.2'")
    assert report("needs", model_of("RougeL"), "--project", build)["host"] == "tfjava-0.4.2"


def test_errors_are_json_too(tmp_path, model_of):
    assert report("needs", tmp_path)["error"]["kind"] == "input"
    assert (
        "tfjava-0.5.0"
        in report("needs", model_of("Const"), "--host", "tfjava-0.5.1")["error"]["fix"]
    )


@pytest.mark.parametrize("mode", [[], ["--json"]])
def test_an_op_name_cannot_drive_the_terminal(model_of, mode):
    code, output = printed("needs", model_of("A\x1b]0;x\x07\x9b2J"), *mode)
    assert code == 1
    assert "2J" in output
    assert not set(output) & set("\x1b\x07\x9b")


def test_a_guest_s_ops_on_variables_are_offered_only_where_they_are_built(model_of):
    """The first answer must not be kept for a host of the same release and route."""
    model = model_of("ObtainNext")
    for host, built in (("core-2.19.1", True), ("core-2.20.0", False), ("core-2.22.0", True)):
        found = report("needs", model, "--host", host)
        assert (bool(found["missing"]), bool(found["command"])) == (built, built), host
        assert all("Use a host that has it" in item["advice"] for item in found["unsupplied"])
