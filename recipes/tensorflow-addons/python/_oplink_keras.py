"""Imports Addons' classes, which are for Keras 2, and makes them refuse Keras 3.

Keras 3 would misuse some in silence. It would average a metric's running results, and leave a
layer's weights untrained.
"""

import sys

import tensorflow_addons.activations
import tensorflow_addons.callbacks
import tensorflow_addons.layers
import tensorflow_addons.losses
import tensorflow_addons.metrics
import tensorflow_addons.optimizers
import tensorflow_addons.rnn
import tensorflow_addons.seq2seq
import tensorflow_addons.text  # noqa: F401
import tf_keras

_KINDS = (
    tf_keras.callbacks.Callback,
    tf_keras.layers.Layer,  # metrics too
    tf_keras.losses.Loss,
    tf_keras.optimizers.legacy.Optimizer,
    tf_keras.optimizers.schedules.LearningRateSchedule,
)


def _caller():
    """The module that has asked for an attribute. Optimizers get each through a method."""
    frame = sys._getframe(1).f_back
    while frame and frame.f_code.co_name == "__getattribute__":
        frame = frame.f_back
    return str(frame and frame.f_globals.get("__name__"))


def _refuse_keras_3(module, subject):
    if module.startswith("keras."):
        raise TypeError(
            f"{type(subject).__name__} of TensorFlow Addons works only with Keras 2, and it was "
            "used with Keras 3, which `keras` and `tf.keras` are since TensorFlow 2.16. "
            "Build the model with `import tf_keras as keras`. "
            "Addons' functions, such as those of tfa.image and tfa.text, work with either."
        )


class _ForKeras2:
    @property
    def __class__(self):
        """`isinstance` reads it, and Keras 3 asks that of all that it is given."""
        _refuse_keras_3(_caller(), self)
        return type(self)

    def _get_input_masks(self, inputs, input_list, args, kwargs):
        """The first method to which a layer hands its inputs, which may be `keras.Input`."""
        for tensor in input_list:
            _refuse_keras_3(type(tensor).__module__, self)
        return super()._get_input_masks(inputs, input_list, args, kwargs)

    def set_model(self, model):
        """Keras 3 takes any object for a callback."""
        _refuse_keras_3(_caller(), self)
        return super().set_model(model)


def _guard_classes():
    kinds = list(_KINDS)
    for kind in kinds:  # which grows
        if not kind.__module__.startswith("tensorflow_addons."):
            kinds += kind.__subclasses__()
        elif not issubclass(kind, _ForKeras2):
            kind.__bases__ = (_ForKeras2, *kind.__bases__)


_guard_classes()
