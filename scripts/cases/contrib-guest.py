"""Record the ops of tf.contrib that run in a guest, and those that TensorFlow 2's core dropped."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import contrib_boosted_trees
import contrib_forest
import contrib_kernels
import contrib_models
import numpy as np
import op_libraries
import tensorflow as tf
from google.protobuf import text_format
from guest_recording import GuestRecorder, InOrder
from numeric_samples import SHEAR, WORDS, signed, uniform
from recording import INIT, Cases, unshaped
from tensorflow.contrib.tensor_forest.python import tensor_forest
from tensorflow.core.kernels.boosted_trees.boosted_trees_pb2 import Tree
from tensorflow.python.framework import op_def_registry
from tensorflow.python.ops import gen_math_ops, gen_tensor_forest_ops

PREFIX = "tf1_"
ON_REFERENCES = ("obtain-next", "scatter-add-ndim")
SHARED = ("bucketize", "masked-matmul", "decode-libsvm", "periodic-resample", "reduce-slice-sum")
SHARED += ("sparse-feature-cross", "tree-predictions", *ON_REFERENCES)
DROPPED = ("CompareAndBitpack", "TensorForest")
"""How the names begin of the ops that 1.15's core has, and later cores lack."""
NO_SPARSE = (np.zeros(0, np.int64), np.zeros(0, np.float32), np.zeros(0, np.int64))
STUMP = """
nodes { dense_split { feature_id: 1 threshold: 0.5 left_id: 1 right_id: 2 } }
nodes { leaf { vector { value: [3, 1] } } }
nodes { leaf { vector { value: [1, 4] } } }
"""

cases = Cases()


@cases.of("stats_ops")
def train_a_tree(ops: Any) -> Any:
    # With one feature and one example a call, no draw and no thread decides anything.
    trees = tensor_forest.model_ops.gen_model_ops
    options = {"num_trees": 1, "max_nodes": 7, "split_after_samples": 4}
    filled = tensor_forest.ForestHParams(num_classes=2, num_features=1, **options).fill()
    filled.num_splits_to_consider = 2
    params = tensor_forest.build_params_proto(filled).SerializeToString()
    spec = {"input_spec": contrib_forest.FEATURES.replace("2", "1")}
    tree, copy = (trees.decision_tree_resource_handle_op(shared_name=name) for name in "ab")
    stats = ops.fertile_stats_resource_handle_op(shared_name="stats")
    create = trees.create_tree_variable(tree, b"", params)
    with tf.control_dependencies([create]):
        tf.add_to_collection(INIT, ops.create_fertile_stats_variable(stats, b"", params))
    run, finished = InOrder(), []
    run(ops.fertile_stats_is_initialized_op, stats)
    for value in (2.0, 5.0, 1.0, 6.0, 1.5, 7.0):
        data, labels = ([[value]], *NO_SPARSE), ([float(value > 3)], [1.0])
        leaves = run(trees.traverse_tree_v4, tree, *data, params=params, **spec)
        run(trees.update_model_v4, tree, leaves, *labels, params)
        done = run(
            ops.process_input_v4, tree, stats, *data, *labels, leaves, 1, params=params, **spec
        )
        finished.append(run.results.pop())
        run(ops.grow_tree_v4, tree, stats, done, params)
    run(ops.fertile_stats_serialize, stats, params)  # in a hash map's order, so not compared
    run(ops.fertile_stats_deserialize, stats, run.results.pop(), params)
    run(trees.tree_is_initialized_op, copy)
    run(trees.create_tree_variable, copy, b"", params)
    run(trees.tree_deserialize, copy, run(trees.tree_serialize, tree), params)
    run(trees.tree_size, copy)
    run(trees.feature_usage_counts, copy, params)
    run(trees.tree_predictions_v4, copy, [[1.0], [9.0]], *NO_SPARSE, params=params, **spec)
    run.results.pop()  # no paths were asked for
    return [*run.outputs(), tf.concat(finished, 0)]


@cases.of("tensor_forest_ops", tolerance=1e-7)
def strings_as_features(ops: Any) -> Any:
    return ops.reinterpret_string_to_float([WORDS, ["", "12345678", "123456789", "x" * 100]])


@cases.of("factorization_ops")
def wals(ops: Any) -> Any:
    indices = np.int64([[0, 0], [0, 2], [1, 1], [1, 2]])
    weights = (uniform(3), 0.1, uniform(2))
    return ops.wals_compute_partial_lhs_and_rhs(
        signed(3, 2), *weights, indices, signed(4), np.zeros(0, np.float32), 2, False
    )


@cases.of("image_ops")
def projective_transform_v1(ops: Any) -> Any:
    images = uniform(1, 4, 4, 1)
    return (
        ops.image_projective_transform(images, SHEAR, "BILINEAR"),
        ops.image_projective_transform((images * 255).astype(np.uint8), SHEAR, "NEAREST"),
    )


@cases.of("image_ops", error="Input images must have rank 4")
def projective_transform_error(ops: Any) -> Any:
    return ops.image_projective_transform(unshaped(uniform(4, 4)), SHEAR, "BILINEAR")


@cases.of("image_ops")
def bipartite_match(ops: Any) -> Any:
    return ops.bipartite_match(uniform(3, 4), -1.0)


@cases.of("nearest_neighbor_ops")
def hyperplane_probes(ops: Any) -> Any:
    return ops.hyperplane_lsh_probes(signed(2, 6), 2, 3, 5)


@cases.of("periodic_resample_op")
def periodic_resample_grad(ops: Any) -> Any:
    return ops.periodic_resample_op_grad(signed(4, 4, 1), [2, 2, 4], [4, 4, None])


@cases.of("reduce_slice_ops")
def reduce_slices(ops: Any) -> Any:
    kinds = (ops.reduce_slice_prod, ops.reduce_slice_max, ops.reduce_slice_min)
    return [reduce(signed(4, 3), [[0, 2], [1, 4]], axis=0) for reduce in kinds]


@cases.of("single_image_random_dot_stereograms")
def stereogram(ops: Any) -> Any:
    # Its dots come from the C library's rand(). Only the size and the marks above them are fixed.
    size = {"output_image_shape": [256, 64, 1], "output_data_window": [254, 62]}
    image = ops.single_image_random_dot_stereograms(uniform(4, 4), number_colors=2, **size)
    return tf.shape(image), tf.sort(tf.unique(tf.cast(tf.reshape(image, [-1]), tf.int32))[0])


@cases.of("sparse_feature_cross_op")
def hashed_crosses(ops: Any) -> Any:
    columns = {
        "indices": [np.int64([[0, 0], [1, 0], [1, 1]])],
        "values": [np.int64([7, 8, 9])],
        "shapes": [np.int64([2, 2])],
        "dense": [tf.constant([WORDS[:2], WORDS[2:]])],
    }
    hashed = {"hashed_output": True, "num_buckets": 1000, "out_type": tf.int64}
    hashed["internal_type"] = tf.int64
    return (
        *ops.sparse_feature_cross(**columns, **hashed),
        *ops.sparse_feature_cross_v2(**columns, **hashed, hash_key=0xDECAFCAFFE),
    )


@cases.of("core_ops")
def compare_and_bitpack(_: Any) -> Any:
    return gen_math_ops.compare_and_bitpack(signed(2, 16), 0.0)


@cases.of("core_ops")
def core_forest(ops: Any) -> Any:
    run, config = InOrder(), text_format.Parse(STUMP, Tree()).SerializeToString()
    tree = ops.tensor_forest_tree_resource_handle_op(shared_name="tree")
    run(ops.tensor_forest_tree_is_initialized_op, tree)
    run(ops.tensor_forest_create_tree_variable, tree, config)
    run(ops.tensor_forest_tree_deserialize, tree, run(ops.tensor_forest_tree_serialize, tree))
    run(ops.tensor_forest_tree_size, tree)
    run(ops.tensor_forest_tree_predict, tree, [[0.9, 0.1], [0.2, 0.8]], logits_dimension=2)
    return run.outputs()


def main() -> None:
    """Record the installed version."""
    shared = [case for case in contrib_kernels.cases + contrib_forest.cases if case.name in SHARED]
    every = shared + contrib_boosted_trees.cases + cases
    wanted = {case.library for case in every}
    files = Path(tf.sysconfig.get_lib(), "contrib").rglob("_*.so")
    found = op_libraries.load(file for file in files if op_libraries.library_name(file) in wanted)
    definitions = [op for library in found.values() for op in library.definitions]
    known = op_def_registry.get_registered_ops()
    dropped = [known[name] for name in known if name.startswith(DROPPED)]
    names = [op.name for op in dropped]
    found["core_ops"] = op_libraries.OpLibrary(names, gen_tensor_forest_ops)

    # Some cores cannot run these two, so they are a library of their own.
    pipeline, forest = found.pop("input_pipeline_ops"), found["tensor_forest_ops"]
    found["tensor_forest_ops"] = forest._replace(ops=["ReinterpretStringToFloat"])
    both = SimpleNamespace(**{**vars(pipeline.functions), **vars(forest.functions)})
    found["reference_ops"] = op_libraries.OpLibrary(["ObtainNext", "ScatterAddNdim"], both)
    every = [c._replace(library="reference_ops") if c.name in ON_REFERENCES else c for c in every]

    recorder = GuestRecorder({PREFIX + name: library for name, library in found.items()})
    recorder.graphs([case._replace(library=PREFIX + case.library) for case in every])
    for name, library, save in (
        ("forest", "stats_ops", contrib_models.forest),
        ("boosted-trees", "boosted_trees_ops", contrib_models.boosted_trees),
    ):
        save(recorder.folder / name, found[library].functions)
        recorder.model(name, PREFIX + library, recorder.folder / name, contrib_models.LINES)
    recorder.finish_with(definitions + dropped)


if __name__ == "__main__":
    main()
