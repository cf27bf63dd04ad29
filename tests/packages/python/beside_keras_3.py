"""Addons and I/O beside Keras 3.

usage: beside_keras_3.py RECIPES RESULT.json

It gives what each use and each misuse says.
"""

import json
import os
import runpy
import sys
from pathlib import Path

import keras
import tensorflow as tf
import tensorflow_addons as tfa
import tensorflow_io as tfio
import tf_keras

recipes, result = map(Path, sys.argv[1:])
addons = runpy.run_path(str(recipes / "tensorflow-addons/python_calls.py"))
ROWS = addons["ROWS"]


class Holder(keras.Model):
    def __init__(self):
        super().__init__()
        self.inner = tfa.layers.TLU()


def fit(library=keras, layers=(), callbacks=(), **settings):
    model = library.Sequential([library.layers.Dense(4), *layers])
    model.compile(**{"optimizer": "sgd", "loss": "mse", **settings})
    model.fit(ROWS, ROWS, callbacks=list(callbacks), verbose=0)
    return model


def said(call):
    try:
        call()
    except Exception as error:
        return str(error)
    return None


def saved_and_loaded():
    model = fit(tf_keras, [tfa.layers.TLU()], optimizer=tfa.optimizers.LAMB())
    model.save("model.h5")
    assert (tf_keras.models.load_model("model.h5")(ROWS) == model(ROWS)).numpy().all()


def decoded_tags(scores):
    return tfa.text.crf_decode(scores, ROWS, addons["LENGTHS"])[1]


found = {
    "tf.keras is Keras 3": tf.keras.layers.Layer is keras.layers.Layer,
    "works": {
        "tf_keras": said(saved_and_loaded),
        "a loss function": said(lambda: fit(loss=tfa.losses.pinball_loss)),
        "tfa.text": said(lambda: keras.layers.Lambda(decoded_tags)(addons["STEPS"])),
    },
    "with Keras 3": {
        "in a Sequential": said(lambda: fit(layers=[tfa.layers.GELU()])),
        "on an Input": said(lambda: tfa.layers.GELU()(keras.Input([4]))),
        "as an attribute": said(Holder),
        "a cell": said(lambda: keras.layers.RNN(tfa.rnn.NASCell(2))),
        "a loss": said(lambda: fit(loss=tfa.losses.PinballLoss())),
        "a metric": said(lambda: fit(metrics=[tfa.metrics.RSquare()])),
        "an optimizer": said(lambda: fit(optimizer=tfa.optimizers.LAMB())),
        "a callback": said(lambda: fit(callbacks=[tfa.callbacks.TimeStopping()])),
    },
    "cannot cross": {
        "a dataset": said(lambda: tfio.experimental.columnar.AvroRecordDataset(["none.avro"])),
        "a file system": said(lambda: tfio.experimental.filesystem.set_configuration("x", "", "")),
    },
}
result.write_text(json.dumps(found), "utf-8")
os._exit(0)
