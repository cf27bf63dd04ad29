"""Cases for tf.contrib's tensor_forest libraries."""

from typing import Any

import numpy as np
import tensorflow as tf
from google.protobuf import text_format
from numeric_samples import signed
from recording import INIT, Cases
from tensorflow.contrib.decision_trees.proto.generic_tree_model_pb2 import Model
from tensorflow.contrib.tensor_forest.proto.tensor_forest_params_pb2 import TensorForestParams

PARAMETERS = "num_outputs: 2 num_features: 2 max_nodes: 3 num_trees: 1"
FEATURES = "dense_features_size: 2 dense: [{name: 'x' original_type: 0 size: 2}] sparse: []"
STUMP = """
decision_tree {
  nodes {
    node_id { value: 0 }
    binary_node {
      left_child_id { value: 1 }
      right_child_id { value: 2 }
      inequality_left_child_test {
        feature_id { id { value: "1" } }
        threshold { float_value: 0.5 }
      }
    }
  }
  nodes {
    node_id { value: 1 }
    leaf { vector { value { float_value: 3 } value { float_value: 1 } } }
  }
  nodes {
    node_id { value: 2 }
    leaf { vector { value { float_value: 1 } value { float_value: 4 } } }
  }
}
"""

cases = Cases()


def _message(kind: Any, text: str) -> bytes:
    return text_format.Parse(text, kind()).SerializeToString()


@cases.of("tensor_forest_ops")
def scatter_add_ndim(ops: Any) -> Any:
    # ReinterpretStringToFloat, the other op, uses std::hash, which differs between compilers.
    totals = tf.Variable(signed(2, 3), name="totals")
    tf.add_to_collection(INIT, totals.initializer)
    with tf.control_dependencies([ops.scatter_add_ndim(totals, [[0, 2], [1, 0]], [10.0, 20.0])]):
        return totals.read_value()


@cases.of("model_ops")
def tree_predictions(ops: Any) -> Any:
    parameters = _message(TensorForestParams, PARAMETERS)
    tree = ops.decision_tree_resource_handle_op(shared_name="tree")
    create = ops.create_tree_variable(tree, _message(Model, STUMP), parameters, name="create_tree")
    tf.add_to_collection(INIT, create)
    predictions, _ = ops.tree_predictions_v4(
        tree,
        input_data=[[0.9, 0.1], [0.2, 0.8]],
        sparse_input_indices=np.zeros(0, np.int64),
        sparse_input_values=np.zeros(0, np.float32),
        sparse_input_shape=np.zeros(0, np.int64),
        input_spec=FEATURES,
        params=parameters,
    )
    return predictions, ops.tree_size(tree)


@cases.of("training_ops")
def routing_function(ops: Any) -> Any:
    return ops.routing_function(signed(2, 4), signed(7, 4), signed(7), max_nodes=7)
