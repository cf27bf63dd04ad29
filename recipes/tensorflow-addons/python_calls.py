"""Calls each public function and class of tensorflow_addons, and runs its docstrings' examples.

usage: python_calls.py ANSWERS FOLDER

FOLDER gets calls.json. It runs with upstream's wheel on Linux, and with oplink's on Windows.
"""

import doctest
import importlib
import inspect
import json
import random
import sys
from functools import partial
from pathlib import Path

import numpy as np
import tensorflow as tf
import tensorflow_addons as tfa

keras = importlib.import_module(tfa.layers.GELU.add_weight.__module__.partition(".")[0])
"""The Keras 2 that Addons uses."""
seq2seq = tfa.seq2seq


def numbers(*shape, start=0):
    """Between 0 and 1, and the same in every NumPy."""
    places = np.arange(start, start + np.prod(shape, dtype=int))
    return tf.constant(((places * 37 + 11) % 101 / 101).reshape(shape), tf.float32)


def plain(value):
    if isinstance(value, dict):
        return [[str(key), plain(one)] for key, one in value.items()]
    if isinstance(value, (list, tuple, tf.TensorShape)):
        return [plain(one) for one in value]
    if isinstance(value, (tf.Tensor, tf.Variable)):
        return plain(value.numpy())
    if isinstance(value, (np.ndarray, np.generic)):
        return plain(value.tolist())
    if isinstance(value, float):
        return float(f"{value:.6g}") if np.isfinite(value) else str(value)
    if isinstance(value, bytes):
        return value.decode()
    return value if isinstance(value, (int, str, type(None))) else type(value).__name__


def fixed(layer, *inputs, **more):
    """Its result and gradients, with weights that no generator chose."""
    layer(*inputs, **more)
    for start, weight in enumerate(layer.weights):
        if weight.dtype.is_floating:
            weight.assign(numbers(*weight.shape, start=start) - 0.4)
    watched = [
        one for one in tf.nest.flatten(inputs) if tf.is_tensor(one) and one.dtype.is_floating
    ]
    with tf.GradientTape() as tape:
        tape.watch(watched)
        result = layer(*inputs, **more)
        parts = (tf.cast(one, tf.float32) for one in tf.nest.flatten(result))
        total = sum(tf.reduce_sum(one**2) for one in parts)
    gradients = tape.gradient(total, [*watched, *layer.trainable_weights])
    return result, [tf.norm(tf.convert_to_tensor(one)) for one in gradients if one is not None]


def trained(optimizer, **more):
    """A small model's weights after a few steps. `optimizer` may be made from the model."""
    model = keras.Sequential([keras.layers.Dense(2)])
    fixed(model, ROWS)
    model.compile(optimizer(model) if inspect.isfunction(optimizer) else optimizer, "mse")
    model.fit(ROWS, ROWS[:, :2], batch_size=2, epochs=3, shuffle=False, verbose=0, **more)
    return model.get_weights()


def stepped(optimizer):
    weight = tf.Variable(ROWS)
    for _ in range(3):
        optimizer.minimize(lambda: tf.reduce_sum(weight**3), [weight])
    return weight


def decoded(make, inputs, **more):
    """`make` gives a decoder from a cell."""
    return fixed(make(keras.layers.GRUCell(4)), inputs, **more)[0]


def sampled(sampler, inputs, **more):
    make = partial(seq2seq.BasicDecoder, sampler=sampler, maximum_iterations=3)
    return decoded(make, inputs, initial_state=ROWS[:2], **more)


def attended(kind):
    attention = kind(4, memory=STEPS)
    layer = keras.layers.RNN(seq2seq.AttentionWrapper(keras.layers.GRUCell(4), attention))
    fixed(layer, STEPS, initial_state=layer.cell.get_initial_state(None, 2, tf.float32))
    attention.setup_memory(STEPS)
    return layer(STEPS, initial_state=layer.cell.get_initial_state(None, 2, tf.float32))


def with_vocabulary(function):
    Path("vocabulary.txt").write_text("a,4\nb,2\nc,1\n", "utf-8")
    return function(tf.constant(list("abcd")), "vocabulary.txt", max_skips=1, seed=1)


def sgd():
    return keras.optimizers.legacy.SGD(0.1)


def given(*args, **more):
    return lambda function: function(*args, **more)


def layer(*args, on, **more):
    return lambda kind: fixed(kind(*args, **more), on)


def scored(*args, on, **more):
    return lambda kind: kind(*args, **more)(*on)


def each(names, call):
    return dict.fromkeys(names.split(), call)


ROWS, STEPS, IMAGES = numbers(4, 4), numbers(2, 3, 4), numbers(1, 4, 4, 3)
PIXELS = tf.cast(IMAGES[0] * 255, tf.uint8)
MASK = tf.cast(IMAGES[..., :1] > 0.3, tf.uint8)
POINTS, FLOW = numbers(1, 5, 2) * 3, numbers(1, 4, 4, 2)
CLASSES, TAGS, LENGTHS = tf.constant([0, 1, 1, 0]), tf.constant([[0, 1, 2], [3, 1, 0]]), [3, 2]
HOT, ALLOWED = tf.one_hot([0, 2, 1, 2], 4), STEPS > 0.2
SERIES = ROWS[0], ROWS[1]
BOXES = tf.constant([[1.0, 1, 3, 4]]), tf.constant([[2.0, 0, 4, 3]])
SKEW = [1.0, 0.2, 0, 0.1, 1, 0, 0, 0]
BEAMS = tf.constant([[[1, 2]], [[3, 4]]]), tf.constant([[[0, 0]], [[1, 0]]])
TOKENS = {"start_tokens": [0, 1], "end_token": 3}
POOLED = tf.nn.max_pool_with_argmax(IMAGES, 2, 2, "SAME")
FINISHED = tf.constant([False, False])

CALLS = {
    "activations": {
        **each("gelu hardshrink lisht mish softshrink snake sparsemax", given(ROWS * 4 - 2)),
        "tanhshrink": given(ROWS * 4 - 2),
        "rrelu": given(ROWS * 4 - 2, training=False),
    },
    "callbacks": {
        "AverageModelCheckpoint": lambda kind: trained(
            tfa.optimizers.MovingAverage(sgd(), 0.5),
            callbacks=[kind(True, "weights.h5", save_weights_only=True)],
        ),
        "TimeStopping": lambda kind: trained(sgd(), callbacks=[kind(seconds=0)]),
        "TQDMProgressBar": lambda kind: trained(sgd(), callbacks=[kind()]),
    },
    "image": {
        **each("equalize mean_filter2d median_filter2d gaussian_filter2d", given(PIXELS)),
        **each("shear_x shear_y", given(PIXELS, 0.4, 0)),
        "adjust_hsv_in_yiq": given(IMAGES, 0.3, 1.2, 0.9),
        "angles_to_projective_transforms": given([0.5], 4.0, 4.0),
        "blend": given(IMAGES[0], IMAGES[0, ::-1], 0.3),
        "compose_transforms": given([SKEW, SKEW]),
        "connected_components": given(MASK[..., 0]),
        "cutout": given(IMAGES, 2, (1, 1)),
        "dense_image_warp": given(IMAGES, FLOW),
        "euclidean_dist_transform": given(MASK),
        "interpolate_bilinear": given(IMAGES, POINTS),
        "interpolate_spline": given(POINTS, POINTS**2, FLOW[:, 0], 2, 0.1),
        "random_cutout": given(IMAGES, 2, seed=1),
        "random_hsv_in_yiq": given(IMAGES, 0.3, 0.5, 1.5, seed=1),
        "resampler": lambda function: fixed(
            keras.layers.Lambda(lambda pair: function(*pair)), [IMAGES, POINTS]
        ),
        "rotate": given(IMAGES, 0.5, "bilinear"),
        "sharpness": given(IMAGES, 1.5),
        "sparse_image_warp": given(IMAGES, POINTS, POINTS + 0.3, regularization_weight=0.1),
        "transform": given(IMAGES, SKEW, "bilinear"),
        "translate": given(IMAGES, [1, 0]),
        "translate_xy": given(PIXELS, [1, 1], 0),
        "translations_to_projective_transforms": given([[1.0, 2.0]]),
    },
    "layers": {
        **each("AdaptiveAveragePooling1D AdaptiveMaxPooling1D", layer(2, on=IMAGES[0])),
        **each("AdaptiveAveragePooling2D AdaptiveMaxPooling2D", layer(2, on=IMAGES)),
        **each("AdaptiveAveragePooling3D AdaptiveMaxPooling3D", layer(1, on=IMAGES[None])),
        **each("GELU PoincareNormalize Snake Sparsemax TLU", layer(on=ROWS)),
        **each("FilterResponseNormalization InstanceNormalization", layer(on=IMAGES)),
        **each("CRF ESN Maxout", layer(2, on=STEPS)),
        **each("PolynomialCrossing StochasticDepth", layer(on=[ROWS, ROWS**2])),
        "CorrelationCost": lambda kind: kind(1, 1, 1, 1, 1, "channels_last")([IMAGES, IMAGES**2]),
        "EmbeddingBag": lambda kind: fixed(kind(4, 2), TAGS, STEPS[..., 0]),
        "GroupNormalization": layer(2, on=STEPS),
        "MaxUnpooling2D": scored(on=POOLED),
        "MaxUnpooling2DV2": scored((1, 4, 4, 3), on=POOLED),
        "MultiHeadAttention": layer(2, 2, on=[STEPS, STEPS]),
        "NoisyDense": layer(2, on=ROWS),
        "SpatialPyramidPooling2D": layer([1, 2], on=IMAGES),
        **each(
            "SpectralNormalization WeightNormalization",
            lambda kind: fixed(kind(keras.layers.Dense(2)), ROWS),
        ),
    },
    "losses": {
        **each("contrastive_loss pinball_loss sigmoid_focal_crossentropy", given(HOT, ROWS)),
        **each("ContrastiveLoss PinballLoss SigmoidFocalCrossEntropy", scored(on=(HOT, ROWS))),
        **each("NpairsMultilabelLoss SparsemaxLoss", scored(on=(HOT, ROWS))),
        **each("lifted_struct_loss npairs_loss triplet_hard_loss", given(CLASSES, ROWS)),
        **each("LiftedStructLoss NpairsLoss TripletHardLoss", scored(on=(CLASSES, ROWS))),
        "triplet_semihard_loss": given(CLASSES, ROWS),
        "TripletSemiHardLoss": scored(on=(CLASSES, ROWS)),
        "giou_loss": given(*BOXES),
        "GIoULoss": scored(on=BOXES),
        "npairs_multilabel_loss": given(HOT, ROWS),
        "sparsemax_loss": given(ROWS, tf.nn.softmax(ROWS), HOT),
        "WeightedKappaLoss": scored(4, on=(HOT, ROWS)),
    },
    "metrics": {
        **each("CohenKappa F1Score FBetaScore", scored(4, on=(HOT, ROWS))),
        **each("KendallsTauB KendallsTauC PearsonsCorrelation SpearmansRank", scored(on=SERIES)),
        **each("GeometricMean HarmonicMean", scored(on=[ROWS[0]])),
        "hamming_distance": given(CLASSES, CLASSES[::-1] * 2),
        "hamming_loss_fn": given(HOT, ROWS, 0.5, "multilabel"),
        "HammingLoss": scored("multilabel", threshold=0.5, on=(HOT, ROWS)),
        "MatthewsCorrelationCoefficient": scored(4, on=(HOT, ROWS)),
        "MeanMetricWrapper": scored(tf.subtract, on=SERIES),
        "MultiLabelConfusionMatrix": scored(4, on=(HOT, tf.round(ROWS))),
        "RSquare": scored(on=SERIES),
    },
    "optimizers": {
        **each(
            "AdaBelief COCOB LAMB LazyAdam NovoGrad ProximalAdagrad RectifiedAdam Yogi",
            lambda kind: stepped(kind()),
        ),
        **each("AdamW ConditionalGradient SGDW", lambda kind: stepped(kind(0.1))),
        **each("Lookahead MovingAverage SWA", lambda kind: stepped(kind(sgd()))),
        **each(
            "ExponentialCyclicalLearningRate TriangularCyclicalLearningRate "
            "Triangular2CyclicalLearningRate",
            scored(0.1, 0.5, 2, on=[5]),
        ),
        "CyclicalLearningRate": scored(0.1, 0.5, 2, tf.sqrt, on=[5]),
        "extend_with_decoupled_weight_decay": lambda extend: trained(extend(type(sgd()))(0.1)),
        "MultiOptimizer": lambda kind: trained(lambda model: kind([(sgd(), model.layers[0])])),
    },
    "rnn": each(
        "ESNCell LayerNormLSTMCell LayerNormSimpleRNNCell NASCell PeepholeLSTMCell",
        lambda kind: fixed(keras.layers.RNN(kind(3)), STEPS),
    ),
    "seq2seq": {
        **each("BahdanauAttention BahdanauMonotonicAttention", attended),
        **each("LuongAttention LuongMonotonicAttention", attended),
        **each(
            "AttentionWrapperState BasicDecoderOutput BeamSearchDecoderOutput "
            "BeamSearchDecoderState FinalBeamSearchDecoderOutput",
            lambda kind: kind(*range(len(kind._fields)))._asdict(),
        ),
        **each("hardmax safe_cumprod", given(ROWS)),
        "AttentionWrapper": lambda _: attended(seq2seq.LuongAttention),
        "BasicDecoder": lambda _: sampled(seq2seq.TrainingSampler(), STEPS),
        "BeamSearchDecoder": lambda kind: decoded(
            partial(kind, beam_width=2, maximum_iterations=3), ROWS, initial_state=ROWS, **TOKENS
        )[0],
        "CustomSampler": lambda kind: sampled(
            kind(
                lambda inputs: (FINISHED, inputs),
                lambda time, outputs, state: tf.argmax(outputs, 1, tf.int32),
                lambda time, outputs, state, sample_ids: (FINISHED, outputs, state),
            ),
            ROWS[2:],
        ),
        "dynamic_decode": lambda function: function(
            seq2seq.BasicDecoder(
                keras.layers.SimpleRNNCell(4, "tanh", False, "ones", "identity"),
                seq2seq.TrainingSampler(),
            ),
            decoder_init_input=STEPS,
            decoder_init_kwargs={"initial_state": ROWS[:2]},
        ),
        "gather_tree": given(*BEAMS, [2], 9),
        "gather_tree_from_array": given(*BEAMS, tf.constant([[2, 2]])),
        "GreedyEmbeddingSampler": lambda kind: sampled(kind(), ROWS, **TOKENS),
        "InferenceSampler": lambda kind: sampled(
            kind(tf.sin, [4], tf.float32, lambda _: FINISHED), ROWS[2:]
        ),
        "monotonic_attention": given(ROWS, HOT, "parallel"),
        "SampleEmbeddingSampler": lambda kind: sampled(kind(seed=1), ROWS, **TOKENS),
        "ScheduledEmbeddingTrainingSampler": lambda kind: sampled(
            kind(0.5, seed=1), STEPS, embedding=ROWS
        ),
        "ScheduledOutputTrainingSampler": lambda kind: sampled(kind(0.5, seed=1), STEPS),
        "sequence_loss": given(STEPS, TAGS, STEPS[..., 0]),
        "SequenceLoss": scored(on=(TAGS, STEPS, STEPS[..., 0])),
        "tile_batch": given(ROWS, 2),
        "TrainingSampler": lambda kind: sampled(kind(), STEPS, sequence_length=LENGTHS),
    },
    "text": {
        "CrfDecodeForwardRnnCell": lambda kind: kind(ROWS)(ROWS, [ROWS]),
        "CRFModelWrapper": lambda kind: fixed(kind(keras.Sequential(tfa.layers.GELU()), 2), STEPS),
        "crf_binary_score": given(TAGS, LENGTHS, ROWS),
        "crf_constrained_decode": given(STEPS, ALLOWED, ROWS, LENGTHS),
        "crf_decode": given(STEPS, ROWS, LENGTHS),
        "crf_decode_backward": given(tf.cast(STEPS * 4, tf.int32), TAGS[:, :1]),
        "crf_decode_forward": given(STEPS, ROWS[:2], ROWS, LENGTHS),
        "crf_filtered_inputs": given(STEPS, ALLOWED),
        "crf_forward": given(STEPS, ROWS[:2], ROWS, LENGTHS),
        "crf_log_likelihood": given(STEPS, TAGS, LENGTHS, ROWS),
        "crf_log_norm": given(STEPS, LENGTHS, ROWS),
        "crf_multitag_sequence_score": given(STEPS, ALLOWED, LENGTHS, ROWS),
        "crf_sequence_score": given(STEPS, TAGS, LENGTHS, ROWS),
        "crf_unary_score": given(TAGS, LENGTHS, STEPS),
        "skip_gram_sample": given(tf.constant(list("abcd")), max_skips=2, seed=1),
        "skip_gram_sample_with_text_vocab": with_vocabulary,
        "viterbi_decode": given(ROWS, ROWS),
    },
}
NOT_CALLED = {
    # Base classes, which run in the calls of their subclasses.
    *("AveragedOptimizerWrapper", "DecoupledWeightDecayExtension", "KerasLegacyOptimizer"),
    *("AttentionMechanism", "BaseDecoder", "Decoder", "Sampler"),
    # Upstream has none for Windows.
    "parse_time",
}


def seeded(call, *args):
    random.seed(0)
    np.random.seed(0)
    tf.random.set_seed(0)
    return plain(call(*args))


def public_calls():
    for family, calls in CALLS.items():
        for name, subject in vars(getattr(tfa, family)).items():
            if callable(subject) and not name.startswith("_") and name not in NOT_CALLED:
                yield f"{family}.{name}", {"eager": seeded(calls[name], subject)}


def shown(test):
    """The value of each of its expressions. NumPy's way of printing them has changed."""
    values = []
    sys.displayhook = lambda value: values.append(plain(value))
    for example in test.examples:
        exec(compile(example.source, test.name, "single"), test.globs)
    return [value for value in values if value is not None]


def docstring_examples():
    names = {"tf": tf, "tfa": tfa, "np": np}
    for name, module in sorted(sys.modules.items()):
        if name.startswith("tensorflow_addons."):
            for test in doctest.DocTestFinder().find(module, extraglobs=names):
                if test.examples:
                    where = test.name.removeprefix("tensorflow_addons.")
                    yield where, {"in its docstring": seeded(shown, test)}


if __name__ == "__main__":
    found = dict([*public_calls(), *docstring_examples()])
    Path(sys.argv[2], "calls.json").write_text(json.dumps(found), "utf-8")
