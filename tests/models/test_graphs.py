import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.models import field, graph_def, saved_model, synthetic_model

from oplink.binary.protos import message
from oplink.models import graphs
from oplink.models.reach import reached_ops
from oplink.models.read import read_model
from oplink.models.signatures import Port, Signature
from oplink.resources import RECIPES

NAMES = st.from_regex(r"[A-Z][A-Za-z0-9>]{0,12}", fullmatch=True)


def test_ops_in_nested_functions_count_and_calls_do_not():
    data = graph_def(["Const", "outer"], {"outer": ["inner", "Const"], "inner": ["Deep"]})
    assert graphs.from_binary(data) == graphs.Graph("GraphDef", {"Const": 2, "Deep": 1})


def test_the_serving_graph_is_chosen():
    serving = graph_def(["Relu"])
    data = saved_model(
        (["train"], graph_def(["Adam"])),
        (["serve", "tpu"], graph_def(["Tpu"])),
        (["serve"], serving),
    )
    assert graphs.from_binary(data) == graphs.Graph("SavedModel", {"Relu": 1}, ("serve",))
    (node,) = graphs.parsed_graph("SavedModel", data).node
    assert (node.name, node.op) == ("n0", "Relu")


def test_a_meta_graph_is_not_mistaken_for_a_graph():
    stripped_ops = field(2, field(1, field(1, "Relu")))
    data = field(1, stripped_ops) + field(2, graph_def(["Relu"]))
    assert graphs.from_binary(data) == graphs.Graph("MetaGraphDef", {"Relu": 1})


def test_a_model_that_tensorflow_saved():
    path = RECIPES / "tensorflow-text/answers/2.10.0/sentencepiece_model/saved_model.pb"
    graph = graphs.from_binary(path.read_bytes())
    assert graph.tensorflow.startswith("2.10.")
    assert {"SentencepieceOp", "SentencepieceTokenizeOp"} <= graph.ops.keys()


@pytest.mark.parametrize("nodes", [1, 100, 101, 5000])
def test_the_synthetic_model_has_its_size(tmp_path, nodes):
    graph = graphs.from_binary((synthetic_model(tmp_path, nodes) / "saved_model.pb").read_bytes())
    calls = (nodes - 1) // 100
    assert (sum(graph.ops.values()) + calls, graph.ops["SentencepieceOp"]) == (nodes, 1)


def test_text_ignores_op_in_strings_comments_and_op_lists():
    text = """
    meta_graphs {
      meta_info_def { tags: "serve" stripped_op_list { op { name: "Unused" } } }
      graph_def {
        # node { op: "Comment" }
        node { name: "a" op: "Const" attr { key: "v" value { s: "node { op: \\"Text\\" }" } } }
        library { function { signature { name: "f" } node_def { op: 'Inner' } } }
      }
    }"""
    assert graphs.from_text(text).ops == {"Const": 1, "Inner": 1}


def test_both_forms_give_the_attributes_that_an_op_defines():
    graph = message("GraphDef")
    for _ in range(2):
        node = graph.node.add(op="Op")
        node.attr.add(key="T").value.list.type.extend([1, 9])
        node.attr.add(key="value").value.tensor.dtype = 3
        node.attr.add(key="_class").value.s = b"x"
    text = """node { op: "Op" attr { key: "value" value { tensor { dtype: DT_NOT_YET } } }
        attr { key: "T" value { list { type: [DT_FLOAT, DT_INT64] } } } }"""
    expected = {"Op": {(("T", ("float", "int64")), ("value", ())): 2}}
    assert graphs.from_binary(graph.SerializeToString()).attrs == expected
    assert graphs.from_text(text * 2).attrs == expected


@given(st.lists(NAMES, min_size=1), st.lists(NAMES))
def test_both_forms_agree(ops, inner):
    text = "".join(f'node {{ op: "{op}" }}\n' for op in ops)
    body = "".join(f'node_def {{ op: "{op}" }}' for op in inner)
    text += f'library {{ function {{ signature {{ name: "f" }} {body} }} }}'
    graph = graphs.from_binary(graph_def(ops, {"f": inner}))
    assert graph == graphs.from_text(text)
    assert sum(graph.ops.values()) == len(ops) + len(inner)


@given(st.binary(), st.text('node{}<>[]op:"\\ \n1', max_size=40))
def test_noise_is_never_a_crash(data, text):
    graph = graphs.from_binary(data)
    assert graph is None or graph.ops
    with contextlib.suppress(ValueError):
        graph = graphs.from_text(text)
        assert graph is None or graph.ops


REACH = """
node { name: "x" op: "BeforeTheFeed" }  node { name: "idle" op: "Idle" input: "x" }
node { name: "first" op: "Control" }
node { name: "out" op: "Call" input: "x" input: "^first"
  attr { key: "f" value { func { name: "outer" } } } }
library {
  function { signature { name: "outer" } node_def { op: "inner" }
    node_def { op: "Case" attr { key: "branches" value { list { func { name: "branch" } } } } } }
  function { signature { name: "inner" } node_def { op: "Deep" } node_def { op: "outer" } }
  function { signature { name: "branch" } node_def { op: "Chosen" } }
  function { signature { name: "unused" } node_def { op: "Unused" } }
}
"""


def test_a_signature_reaches_the_ops_between_its_inputs_and_its_outputs(tmp_path):
    (tmp_path / "graph").write_text(REACH)
    model = read_model(tmp_path / "graph")
    signature = Signature("", (Port("x", "x:0", 1),), (Port("y", "out:1", 1),))
    unreached = model.graph.ops.keys() - reached_ops(model, signature)
    assert unreached == {"BeforeTheFeed", "Idle", "Unused"}
