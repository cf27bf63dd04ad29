"""Train a TensorForest and boosted trees on Linux, and save them."""

from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from contrib_boosted_trees import LEARNER, TREE_PER_CLASS
from numeric_samples import signed
from tensorflow.contrib.boosted_trees.python.ops.model_ops import tree_ensemble_variable
from tensorflow.contrib.tensor_forest.python import tensor_forest
from tensorflow.python.ops import resources

FEATURES = signed(200, 3)
LABELS = (FEATURES[:, 0] * FEATURES[:, 1] + FEATURES[:, 2] > 0).astype(np.int32)
LINES = [",".join(f"{value:.3f}" for value in row) for row in signed(12, 3, seed=1)]
"""What the models are asked. Each takes lines of three numbers."""


def _parsed(lines: Any) -> Any:
    return tf.stack(tf.io.decode_csv(lines, [[0.0]] * 3), axis=1)


def _save(session: Any, folder: Path, lines: Any, scores: Any) -> None:
    tf.saved_model.simple_save(session, str(folder), {"lines": lines}, {"scores": scores})


def forest(folder: Path, _: Any) -> None:
    """Save a forest, with its training graph."""
    options = {"num_trees": 3, "max_nodes": 31, "split_after_samples": 20, "base_random_seed": 1}
    parameters = tensor_forest.ForestHParams(num_classes=2, num_features=3, **options).fill()
    with tf.Graph().as_default(), tf.Session() as session:
        graphs = tensor_forest.RandomForestGraphs(parameters)
        train = graphs.training_graph(tf.constant(FEATURES), tf.constant(LABELS))
        lines = tf.placeholder(tf.string, [None], name="lines")
        scores = graphs.inference_graph(_parsed(lines))[0]
        session.run(resources.initialize_resources(resources.shared_resources()))
        for _step in range(12):
            session.run(train)
        _save(session, folder, lines, scores)


def _next_layer(ops: Any, trees: Any, stamp: Any) -> Any:
    """Return the op that fits one more layer to the logistic loss."""
    columns = [FEATURES[:, [index]] for index in range(3)]
    chance = tf.sigmoid(_logits(ops, trees, columns))
    places = ops.gradient_trees_partition_examples(trees, columns, *[[]] * 6)
    boundaries, splits = np.linspace(-1, 1, 17, dtype=np.float32), []
    for index, column in enumerate(columns):
        buckets = np.int64([[bucket, 0] for bucket in np.searchsorted(boundaries, column[:, 0])])
        sums = ops.stats_accumulator_scalar_make_summary(
            places, buckets, chance - LABELS, chance * (1 - chance)
        )
        rules = (-1, index, 0.0, 1.0, 0.0, 0.0, TREE_PER_CLASS, 0)
        splits.append(ops.build_dense_inequality_splits(1, *sums, boundaries, *rules))
    found = map(list, zip(*splits))
    return ops.grow_tree_ensemble(trees, stamp, stamp + 1, 0.5, 1, 3, 0, *found, LEARNER, False)


def _logits(ops: Any, trees: Any, columns: Any) -> Any:
    modes = (False, False, False, True)
    return ops.gradient_trees_prediction(trees, 1, columns, *[[]] * 6, LEARNER, *modes)[0][:, 0]


def boosted_trees(folder: Path, ops: Any) -> None:
    """Save three trees. The wheel of 1.15 lacks the estimator, so the ops train them."""
    with tf.Graph().as_default(), tf.Session() as session:
        trees = tree_ensemble_variable(0, b"", "trees")
        train = _next_layer(ops, trees, ops.tree_ensemble_stamp_token(trees))
        lines = tf.placeholder(tf.string, [None], name="lines")
        scores = tf.sigmoid(_logits(ops, trees, tf.split(_parsed(lines), 3, axis=1)))
        session.run(resources.initialize_resources(resources.shared_resources()))
        for _ in range(9):
            session.run(train)
        _save(session, folder, lines, scores)
