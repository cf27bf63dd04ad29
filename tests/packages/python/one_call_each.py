"""One program that tokenizes, warps an image and decodes FLAC, if it is given all three packages.

usage: one_call_each.py RECIPES RESULT.json PACKAGE...

The inputs are those of each recipe's recorded calls. It also runs in Python 3.8, and frozen.
"""

import importlib
import json
import os
import runpy
import sys
from pathlib import Path

import tensorflow as tf


def tokenize(recorded):
    import tensorflow_text as text

    tokens = text.WhitespaceTokenizer().tokenize_with_offsets(recorded["SENTENCES"])
    return "whitespace", recorded["plain"](tokens)


def warp(recorded):
    import tensorflow_addons as tfa

    call = recorded["CALLS"]["image"]["resampler"]
    return "image.resampler", recorded["plain"](call(tfa.image.resampler))


def decode(recorded):
    import tensorflow_io as tfio

    assert all(getattr(tfio, name) for name in tfio.__all__)  # which are imported late
    flac = tfio.audio.encode_flac(recorded["SAMPLES"], recorded["RATE"])
    return "flac", tfio.audio.decode_flac(flac, dtype=tf.int16).numpy().tolist()


CALLS = {"tensorflow-text": tokenize, "tensorflow-addons": warp, "tensorflow-io": decode}
recipes, result, *packages = sys.argv[1:]
if "tensorflow-addons" in packages:
    importlib.import_module("tensorflow_addons")
    keras = tf.keras if tf.__version__.startswith("2.15.") else importlib.import_module("tf_keras")
    assert keras.utils.get_registered_object("Addons>GELU")  # with no use of tfa.layers
found = {
    name: CALLS[name](runpy.run_path(str(Path(recipes, name, "python_calls.py"))))
    for name in packages
}
versions = {"python": "{}.{}".format(*sys.version_info), "tensorflow": tf.__version__}
Path(result).write_text(json.dumps({**found, **versions}), "utf-8")
os._exit(0)
