"""One way of first using Addons or I/O, which needs a process of its own.

usage: first_use.py RESULT.json WAY

A way is a function here, or a module to import. It gives what is there afterwards.
"""

import importlib
import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import tensorflow as tf
from tensorflow.python.framework.ops import gradient_registry

FAMILIES = "activations callbacks layers losses metrics optimizers rnn seq2seq text"
PARTS = "IODataset IOTensor audio bigtable experimental genome image"


def at_once(package, names):
    barrier = threading.Barrier(len(names))

    def take(name):
        barrier.wait()
        return dir(getattr(package, name))

    with ThreadPoolExecutor(len(names)) as pool:
        seen = list(pool.map(take, names))
    return seen == [dir(getattr(package, name)) for name in names]


def images_only():
    import tensorflow_addons as tfa

    image = tf.ones([1, 4, 4, 3])
    tfa.image.dense_image_warp(image, tf.zeros([1, 4, 4, 2]))
    tfa.image.resampler(image, tf.zeros([1, 4, 2]))
    tf.function(lambda: tfa.image.gaussian_filter2d(tfa.image.mean_filter2d(image, 3)))()
    return dir(tfa)


def odd_filter_shapes():
    import tensorflow_addons as tfa

    def outcome(shape):
        try:
            return tfa.image.mean_filter2d(tf.ones([4, 4]), shape).shape.as_list()
        except (TypeError, ValueError) as error:
            return type(error).__name__

    return [outcome(shape) for shape in (range(2, 4), [3, 3, 3], None)]


def keras_before():
    import tf_keras  # noqa: F401

    importlib.import_module("tensorflow_addons")


def keras_after():
    import tensorflow_addons  # noqa: F401
    import tf_keras

    layer = tf_keras.layers.deserialize({"class_name": "Addons>GELU", "config": {}})
    return type(layer).__module__


def register_all():
    importlib.import_module("tensorflow_addons").register_all(keras_objects=False)


def threads():
    return at_once(importlib.import_module("tensorflow_addons"), FAMILIES.split())


def in_a_function():
    import tensorflow_addons as tfa
    import tensorflow_io as tfio

    @tf.function
    def touch():
        return len([tfa.layers, *(getattr(tfio, name) for name in PARTS.split())])

    return [op.type for op in touch.get_concrete_function().graph.get_operations()]


def audio_only():
    import tensorflow_io as tfio

    tfio.audio.fade(tf.ones([8]), 2, 2, "linear")
    imported = sum(name.startswith("tensorflow_io") for name in sys.modules)
    whole, star = at_once(tfio, PARTS.split()), {}
    exec("from tensorflow_io import *", star)
    return {"imported": imported, "whole": whole, "star": sorted(star), "dir": dir(tfio)}


result, way = sys.argv[1:]
found = {"returned": globals()[way]() if way in globals() else __import__(way).__name__}
found["gradients"] = sorted(name for name in gradient_registry.list() if "Addons>" in name)
if keras := sys.modules.get("tf_keras"):
    objects = {n: one for n, one in keras.utils.get_custom_objects().items() if "Addons>" in n}
    classes = (one for one in objects.values() if isinstance(one, type))
    found["registered"] = len(objects)
    found["unguarded"] = [one.__name__ for one in classes if "_ForKeras2" not in str(one.__mro__)]
Path(result).write_text(json.dumps(found), "utf-8")
os._exit(0)
