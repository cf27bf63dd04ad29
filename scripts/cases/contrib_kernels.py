"""Cases for tf.contrib's libraries, apart from rnn and tensor_forest."""

from typing import Any

import numpy as np
import tensorflow as tf
from numeric_samples import BEAM_PARENTS, BEAM_STEPS, ISLANDS, SHEAR, WORDS, signed, uniform
from recording import INIT, Cases

cases = Cases()


@cases.of("beam_search_ops")
def gather_tree(ops: Any) -> Any:
    return ops.gather_tree(BEAM_STEPS, BEAM_PARENTS, [4], end_token=9)


@cases.of("boosted_trees_ops")
def bucketize(ops: Any) -> Any:
    return ops.bucketize_with_input_boundaries(signed(8), [-0.5, 0.0, 0.5])


@cases.of("clustering_ops")
def nearest_neighbors(ops: Any) -> Any:
    return ops.nearest_neighbors(signed(4, 3), signed(5, 3), k=2)


@cases.of("coder_ops")
def range_coder(ops: Any) -> Any:
    data, cdf = [0, 2, 1, 1, 2, 0, 1, 1], [[0, 4, 12, 16]]
    encoded = ops.range_encode(data, cdf, precision=4)
    return tf.decode_raw(encoded, tf.uint8), ops.range_decode(
        encoded, [len(data)], cdf, precision=4
    )


@cases.of("distort_image_ops")
def adjust_hsv_in_yiq(ops: Any) -> Any:
    return ops.adjust_hsv_in_yiq(uniform(2, 2, 3), 0.4, 0.8, 1.1)


@cases.of("factorization_ops")
def masked_matmul(ops: Any) -> Any:
    return ops.masked_matmul(signed(3, 4), signed(4, 2), [[0, 1], [1, 0], [2, 1]], False, False)


@cases.of("image_ops")
def projective_transform(ops: Any) -> Any:
    return ops.image_projective_transform_v2(uniform(1, 4, 4, 1), SHEAR, [4, 4], "BILINEAR")


@cases.of("image_ops")
def connected_components(ops: Any) -> Any:
    return ops.image_connected_components(ISLANDS)


@cases.of("input_pipeline_ops")
def obtain_next(ops: Any) -> Any:
    counter = tf.Variable(1, dtype=tf.int64, name="counter")
    tf.add_to_collection(INIT, counter.initializer)
    return ops.obtain_next(WORDS, counter)


@cases.of("libsvm_ops")
def decode_libsvm(ops: Any) -> Any:
    return ops.decode_libsvm(["1 1:3.5 4:-0.25", "2 0:7"], num_features=5)


# nearest_neighbor_ops has no case: its op has no shape function, so the C API cannot import it.
@cases.of("periodic_resample_op")
def periodic_resample(ops: Any) -> Any:
    return ops.periodic_resample(np.arange(16, dtype=np.int32).reshape(2, 2, 4), [4, 4, None])


@cases.of("reduce_slice_ops")
def reduce_slice_sum(ops: Any) -> Any:
    return ops.reduce_slice_sum(signed(4, 3), [[0, 2], [1, 4]], axis=0)


@cases.of("resampler_ops")
def resampler(ops: Any) -> Any:
    return ops.resampler(signed(1, 4, 4, 2), uniform(1, 5, 2) * 3)


@cases.of("skip_gram_ops")
def skip_gram(ops: Any) -> Any:
    # Equal limits leave nothing to chance.
    return ops.skip_gram_generate_candidates(
        WORDS, min_skips=2, max_skips=2, start=0, limit=-1, emit_self_as_target=False
    )


@cases.of("sparse_feature_cross_op")
def sparse_feature_cross(ops: Any) -> Any:
    return ops.sparse_feature_cross_v2(
        indices=[],
        values=[],
        shapes=[],
        dense=[tf.constant([WORDS[:2]]), tf.constant([WORDS[2:]])],
        hashed_output=False,
        num_buckets=0,
        hash_key=0,
        out_type=tf.string,
        internal_type=tf.string,
    )


@cases.of("variable_ops")
def zero_initializer(ops: Any) -> Any:
    # The variable's own initializer never runs, so reading it fails unless the op has.
    variable = tf.Variable(signed(2, 3), name="variable")
    tf.add_to_collection(INIT, ops.zero_initializer(variable, name="zero").op)
    return variable + uniform(2, 3)
