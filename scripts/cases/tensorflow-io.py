"""Record TensorFlow I/O's audio and image decoders, on files that are made here."""

import io
import wave
from typing import Any

import numpy as np
import op_libraries
import tensorflow as tf
from numeric_samples import uniform
from PIL import Image
from recording import Cases, Recorder

LIBRARY = "tensorflow_io"
RATE = 8000
ANY_SHAPE = [-1, -1]

cases = Cases()


def tones() -> np.ndarray:
    """Return 32 samples of stereo sound."""
    seconds = np.arange(32)[:, None] / RATE
    return (12_000 * np.sin(2 * np.pi * seconds * [440, 660])).astype(np.int16)


def picture(image_format: str, **options: Any) -> bytes:
    """Return a file of 3 by 4 coloured pixels."""
    file = io.BytesIO()
    Image.fromarray((uniform(3, 4, 3) * 255).astype(np.uint8)).save(file, image_format, **options)
    return file.getvalue()


@cases.of(LIBRARY)
def decode_wav(ops: Any) -> Any:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setnchannels(2)
        sound.setsampwidth(2)
        sound.setframerate(RATE)
        sound.writeframes(tones().tobytes())
    return ops.io_audio_decode_wav(file.getvalue(), ANY_SHAPE, dtype=tf.int16)


@cases.of(LIBRARY)
def decode_flac(ops: Any) -> Any:
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        flac = session.run(ops.io_audio_encode_flac(tones(), RATE))
    return ops.io_audio_decode_flac(flac, ANY_SHAPE, dtype=tf.int16)


@cases.of(LIBRARY)
def decode_tiff(ops: Any) -> Any:
    return ops.io_decode_tiff(picture("TIFF", compression="tiff_lzw"), 0)


@cases.of(LIBRARY)
def decode_webp(ops: Any) -> Any:
    return ops.io_decode_web_p(picture("WEBP", lossless=True))


def main() -> None:
    """Record the installed version."""
    # The wheel's other libraries wrap the system's FFmpeg or Go code, and do not exist for Windows.
    folder = op_libraries.package_folder("tensorflow_io") / "python" / "ops"
    files = [folder / "libtensorflow_io.so", folder / "libtensorflow_io_plugins.so"]
    recorder = Recorder(op_libraries.load(files))
    recorder.graphs(cases)
    recorder.finish()


if __name__ == "__main__":
    main()
