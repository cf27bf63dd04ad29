"""Cases for tf.contrib's boosted trees. Their numbers are exact in binary, so messages compare."""

import struct
from typing import Any

import numpy as np
import tensorflow as tf
from guest_recording import InOrder
from recording import INIT, Cases

# The wheel of 1.15 lacks the Python classes of these messages.
LEARNER = bytes.fromhex("0802 1a020803 4001 4802")
"""A LearnerConfig: two classes, a depth of 3, pruned at once, and grown layer by layer."""
QUANTILES = b"\x09" + struct.pack("<d", 0.25) + b"\x10\x03"
"""A QuantileConfig: an error of 0.25, and three quantiles."""
TREE_PER_CLASS = 1
LIBRARY = "boosted_trees_ops"
VALUES = [[1.0], [2.0], [3.0], [4.0], [4.0], [7.0]]
WEIGHTS = [[2.0], [1.0], [1.0], [1.0], [1.0], [2.0]]
SPARSE = ([np.int64([[1, 0], [2, 0], [4, 0]])], [[2.0, 3.0, 5.0]], [np.int64([6, 1])])
STATS = {
    "num_minibatches": 1,
    "partition_ids": [0, 0],
    "gradients": [2.0, -4.0],
    "hessians": [1.0, 1.0],
    "class_id": -1,
    "feature_column_group_id": 0,
    "l1_regularization": 0.0,
    "l2_regularization": 0.0,
    "tree_complexity_regularization": 0.0,
    "min_node_weight": 0.0,
    "multiclass_strategy": TREE_PER_CLASS,
}
WITH_BIAS = {**STATS, "partition_ids": [0] * 3, "gradients": [1.0, 2.0, -4.0]}
WITH_BIAS["hessians"] = [4.0, 2.0, 1.0]

cases = Cases()


@cases.of(LIBRARY)
def grow_an_ensemble(ops: Any) -> Any:
    trees = ops.decision_tree_ensemble_resource_handle_op(shared_name="trees")
    tf.add_to_collection(INIT, ops.create_tree_ensemble_variable(trees, 0, b"", name="create"))
    run = InOrder()
    run(ops.center_tree_ensemble_bias, trees, 0, 1, [0.5], LEARNER)
    run(ops.center_tree_ensemble_bias, trees, 1, 2, [0.0], LEARNER)
    split = run(
        ops.build_dense_inequality_splits,
        bucket_ids=[[0, 0], [1, 0]],
        bucket_boundaries=[2.5, 7.0],
        weak_learner_type=0,
        **STATS,
    )
    found = ([part] for part in split)
    run(ops.grow_tree_ensemble, trees, 2, 3, 0.5, 1, 3, 0, *found, LEARNER, True)
    run(ops.tree_ensemble_stats, trees, 3)
    run(ops.tree_ensemble_used_handlers, trees, 3, num_all_handlers=2)
    stamp, saved = run(ops.tree_ensemble_serialize, trees)

    copy = ops.decision_tree_ensemble_resource_handle_op(shared_name="copy")
    run(ops.tree_ensemble_is_initialized_op, copy)
    run(ops.create_tree_ensemble_variable, copy, 0, b"")
    run(ops.tree_ensemble_deserialize, copy, stamp, saved)
    run(ops.tree_ensemble_is_initialized_op, copy)
    run(ops.tree_ensemble_stamp_token, copy)
    features = ([VALUES], *[[]] * 6)
    run(ops.gradient_trees_partition_examples, copy, *features)
    for predict in (ops.gradient_trees_prediction, ops.gradient_trees_prediction_verbose):
        run(predict, copy, 1, *features, LEARNER, False, False, True, True)
    no_dropout = "drop_out_tree_indices_weights"
    run.results = [one for one in run.results if not _is_output(one, no_dropout)]
    return run.outputs()


def _is_output(tensor: Any, name: str) -> bool:
    return tensor.op.op_def.output_arg[tensor.value_index].name == name


@cases.of(LIBRARY)
def sparse_splits(ops: Any) -> Any:
    run, ids = InOrder(), [[-1, 0], [0, 0], [1, 0]]
    both = {"bias_feature_id": -1, **WITH_BIAS}
    run(ops.build_sparse_inequality_splits, bucket_ids=ids, bucket_boundaries=[2.5, 7.0], **both)
    run(ops.build_categorical_equality_splits, feature_ids=ids, weak_learner_type=0, **both)
    return run.outputs()


@cases.of(LIBRARY)
def quantiles(ops: Any) -> Any:
    run, config = InOrder(), [QUANTILES]
    dense, sparse = run(ops.quantile_buckets, [VALUES], *SPARSE, WEIGHTS, config, config)
    run(ops.quantiles, [VALUES], SPARSE[1], dense, sparse, SPARSE[0])
    return run.outputs()


@cases.of(LIBRARY)
def quantile_accumulators(ops: Any) -> Any:
    run = InOrder()
    first, second = (ops.quantile_stream_resource_handle_op(shared_name=name) for name in "ab")
    run(ops.quantile_accumulator_is_initialized, first)
    for handle in (first, second):
        run(ops.create_quantile_accumulator, handle, 0, epsilon=0.125, num_quantiles=3)
    dense, sparse = run(ops.make_quantile_summaries, [VALUES], *SPARSE, WEIGHTS, 0.125)
    run(ops.quantile_accumulator_add_summaries, [first, second], 0, dense + sparse)
    run(ops.quantile_accumulator_flush, first, 0, 1)
    run(ops.quantile_accumulator_flush_summary, second, 0, 1)
    run(
        ops.quantile_accumulator_deserialize,
        second,
        *run(ops.quantile_accumulator_serialize, first),
    )
    run(ops.quantile_accumulator_get_buckets, [first, second], 1)
    return run.outputs()


def _accumulate(ops: Any, kind: str, shapes: Any, gradients: Any, hessians: Any) -> Any:
    def op(name: str) -> Any:
        return getattr(ops, f"stats_accumulator_{kind}_{name}")

    run, keys = InOrder(), ([1, 2, 1], np.int64([[2, 0], [3, 0], [2, 0]]))
    first, second = (op("resource_handle_op")(shared_name=name) for name in "ab")
    for handle in (first, second):
        run(getattr(ops, f"create_stats_accumulator_{kind}"), handle, 0, *shapes)
    run(op("is_initialized"), first)
    summary = run(op("make_summary"), *keys, gradients, hessians)
    run(op("add"), [first], 0, *([part] for part in summary))
    run(op("deserialize"), second, *run(op("serialize"), first))
    run(op("flush"), second, 0, 1)
    return run.outputs()


@cases.of(LIBRARY)
def scalar_statistics(ops: Any) -> Any:
    return _accumulate(ops, "scalar", (), [0.5, 0.25, 1.0], [2.0, 3.0, 4.0])


@cases.of(LIBRARY)
def tensor_statistics(ops: Any) -> Any:
    hessians = np.arange(12, dtype=np.float32).reshape(3, 2, 2)
    return _accumulate(ops, "tensor", ([2], [2, 2]), hessians[:, 0] / 4, hessians)


@cases.of(LIBRARY, error="does not exist")
def ensemble_never_made(ops: Any) -> Any:
    # The name is that of an earlier case, whose session had the resource.
    return ops.tree_ensemble_stamp_token(
        ops.decision_tree_ensemble_resource_handle_op(shared_name="trees")
    )
