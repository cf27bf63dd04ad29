"""Calls tensorflow_io's audio and image functions eagerly, in a function and in a dataset.

usage: python_calls.py ANSWERS FOLDER

The graphs in ANSWERS hold the image files. FOLDER gets calls.json. It runs with upstream's wheel on
Linux, and with oplink's on Windows.
"""

import importlib
import json
import sys
from functools import partial
from pathlib import Path

import numpy as np
import tensorflow as tf

# Upstream's import would register its file systems, which may reach for the network.
tf.experimental.register_filesystem_plugin = lambda _: None
tfio = importlib.import_module("tensorflow_io")
audio, image, more = tfio.audio, tfio.image, tfio.experimental.image

RATE = 8000
WAVES = np.sin(np.arange(2048)[:, None] * [0.35, 0.52])
SAMPLES, SOUND = (WAVES[:24] * 12_000).astype(np.int16), WAVES.astype(np.float32) / 2
MONO, POWERS = SOUND[:32, 0], SOUND[:27, 0].reshape(3, 9) ** 2
PIXELS = (np.arange(36).reshape(3, 4, 3) * 7).astype(np.uint8)
FRAME = bytes(range(0, 256, 8))


def files_in(answers):
    """The constant that each op is given first."""
    found = {}
    for path in sorted(answers.glob("*.pb")):
        if "error" not in path.name and path.name != "definitions.pb":
            nodes = {n.name: n for n in tf.compat.v1.GraphDef.FromString(path.read_bytes()).node}
            given = ((n.op, nodes.get(n.input[0])) for n in nodes.values() if n.input)
            for op, source in given:
                if source and source.op == "Const" and source.attr["value"].tensor.string_val:
                    found.setdefault(op, source.attr["value"].tensor.string_val[0])
    return found


def both_ways(encode, decode, rate=RATE, **options):
    return lambda sound: decode(encode(sound, rate), **options)


def as_numbers(encode):
    return lambda pixels: tf.io.decode_raw(encode(pixels), tf.uint8)


def calls(files):
    """Each function, with its input."""
    vorbis = both_ways(audio.encode_vorbis, audio.decode_vorbis, 44100)
    return {
        "wav": (both_ways(audio.encode_wav, audio.decode_wav, dtype=tf.int16), SAMPLES),
        "flac": (both_ways(audio.encode_flac, audio.decode_flac, dtype=tf.int16), SAMPLES),
        "flac of Linux": (partial(audio.decode_flac, dtype=tf.int16), files["IO>AudioDecodeFlac"]),
        "vorbis": (lambda s: tf.reduce_max(abs(vorbis(s) - s)[256:-256]) < 0.1, SOUND),
        "mp3": (lambda file: tf.shape(audio.decode_mp3(file)), files["IO>AudioDecodeMP3"]),
        "resample": (lambda sound: audio.resample(sound, RATE, 2000), SOUND[:96]),
        "spectrogram": (lambda sound: audio.spectrogram(sound, 16, 16, 16), MONO),
        "melscale": (lambda powers: audio.melscale(powers, RATE, 3, 0, 4000), POWERS),
        "dbscale": (lambda powers: audio.dbscale(powers, 80), POWERS),
        "trim": (lambda sound: audio.trim(sound, 0, 0.4), MONO),
        "fade": (lambda sound: audio.fade(sound, 4, 4, "linear"), MONO),
        "AudioIOTensor": (lambda name: audio.AudioIOTensor(name, tf.int16)[2:6], "sound.flac"),
        "AudioIODataset": (
            lambda name: audio.AudioIODataset(name, tf.int16).reduce(
                np.int16([0, 0]), lambda peak, one: tf.maximum(peak, tf.reshape(one, [2]))
            ),
            "sound.flac",
        ),
        "webp": (image.decode_webp, files["IO>DecodeWebP"]),
        "dicom": (image.decode_dicom_image, files["IO>DecodeDICOMImage"]),
        "bmp": (as_numbers(image.encode_bmp), PIXELS),
        "gif": (lambda pixels: tf.io.decode_gif(image.encode_gif(pixels)), PIXELS[None]),
        "avif": (more.decode_avif, files["IO>DecodeAVIF"]),
        "exr": (lambda file: more.decode_exr(file, 0, "Y", tf.float32), files["IO>DecodeExr"]),
        "hdr": (more.decode_hdr, files["IO>DecodeHdr"]),
        "jpeg 2000": (more.decode_jp2, files["IO>DecodeJPEG2K"]),
        "jpeg exif": (more.decode_jpeg_exif, files["IO>DecodeJpegExif"]),
        "nv12": (partial(more.decode_nv12, size=[4, 4]), FRAME[:24]),
        "pnm": (more.decode_pnm, files["IO>DecodePnm"]),
        "tiff": (more.decode_tiff, files["IO>DecodeTiff"]),
        "yuy2": (partial(more.decode_yuy2, size=[4, 4]), FRAME),
    }


def record(answers, folder):
    Path("sound.flac").write_bytes(audio.encode_flac(SAMPLES, RATE).numpy())
    found = {}
    for name, (call, value) in calls(files_in(answers)).items():
        given = tf.constant(value)
        traced = tf.function(call, autograph=False)
        # Flat, as a dataset checks static shapes, and upstream has some wrong.
        mapped = tf.data.Dataset.from_tensors(given).map(traced).map(lambda x: tf.reshape(x, [-1]))
        ways = {
            "eager": call(given),
            "in a function": traced(given),
            "in a dataset": mapped.get_single_element(),
        }
        found[name] = {way: result.numpy().tolist() for way, result in ways.items()}
    (folder / "calls.json").write_text(json.dumps(found), "utf-8")


if __name__ == "__main__":
    record(*map(Path, sys.argv[1:]))
