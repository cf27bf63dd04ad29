"""Cases for TensorFlow I/O's audio and images, on files that are made here."""

import io
import tempfile
import wave
from pathlib import Path
from typing import Any

import numpy as np
import OpenEXR
import pillow_avif  # noqa: F401 (it registers the format)
import pydicom
import tensorflow as tf
from guest_recording import InOrder, as_numbers, on_disk
from numeric_samples import uniform
from PIL import Image
from recording import Cases, v1

LIBRARY = "tensorflow_io"
RATE = 8000
ANY_SHAPE = [-1, -1]
PIXELS = (uniform(3, 4, 3) * 255).astype(np.uint8)
SILENT_FRAME = bytes.fromhex("fffb10c4") + bytes(100)
"""One frame of MP3: mono, 44.1 kHz and 32 kbit/s."""

cases = Cases()


def tones(samples: int = 32) -> np.ndarray:
    """Return stereo sound."""
    seconds = np.arange(samples)[:, None] / RATE
    return (12_000 * np.sin(2 * np.pi * seconds * [440, 660])).astype(np.int16)


def wav() -> bytes:
    """Return `tones` as a file."""
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((2, 2, RATE, 0, "NONE", ""))
        sound.writeframes(tones().tobytes())
    return file.getvalue()


def picture(image_format: str, **options: Any) -> bytes:
    """Return a file of 3 by 4 coloured pixels."""
    file = io.BytesIO()
    Image.fromarray(PIXELS).save(file, image_format, **options)
    return file.getvalue()


def now(build: Any) -> Any:
    """Return what Linux gives, so that the case holds it as a constant."""
    with tf.Graph().as_default(), v1.Session() as session:
        return session.run(build())


def flac_model(folder: Path, ops: Any) -> list:
    """Save a model that gives the loudness of each channel of a FLAC file, and return an input."""
    with tf.Graph().as_default(), v1.Session() as session:
        text = v1.placeholder(tf.string, [1], name="base64")
        sound = ops.io_audio_decode_flac(tf.io.decode_base64(text[0]), ANY_SHAPE, dtype=tf.int16)
        loudness = tf.sqrt(tf.reduce_mean(tf.square(tf.cast(sound, tf.float32) / 32768), axis=0))
        v1.saved_model.simple_save(session, str(folder), {"flac": text}, {"loudness": loudness})
    (folder / "variables").rmdir()
    flac = now(lambda: tf.io.encode_base64(ops.io_audio_encode_flac(tones(200), RATE)))
    return [flac.decode()]


@cases.of(LIBRARY)
def wav_both_ways(ops: Any) -> Any:
    sound = ops.io_audio_decode_wav(wav(), ANY_SHAPE, dtype=tf.int16)
    return sound, as_numbers(ops.io_audio_encode_wav(sound, RATE))


@cases.of(LIBRARY)
def flac_both_ways(ops: Any) -> Any:
    files = (
        now(lambda: ops.io_audio_encode_flac(tones(), RATE)),
        ops.io_audio_encode_flac(tones(), RATE),
    )
    return [ops.io_audio_decode_flac(file, ANY_SHAPE, dtype=tf.int16) for file in files]


@cases.of(LIBRARY, error="unable to read metadata")
def flac_error(ops: Any) -> Any:
    return ops.io_audio_decode_flac(wav(), ANY_SHAPE, dtype=tf.int16)


@cases.of(LIBRARY, tolerance=1e-3)
def vorbis_both_ways(ops: Any) -> Any:
    sound = tones(2048).astype(np.float32) / 32768
    from_linux = ops.io_audio_decode_vorbis(
        now(lambda: ops.io_audio_encode_vorbis(sound, 44100)), ANY_SHAPE
    )
    again = ops.io_audio_decode_vorbis(ops.io_audio_encode_vorbis(sound, 44100), ANY_SHAPE)
    return from_linux[1000:1016], tf.reduce_max(tf.abs(again - sound)[256:-256]) < 0.1


@cases.of(LIBRARY)
def decode_mp3(ops: Any) -> Any:
    sound = ops.io_audio_decode_mp3(SILENT_FRAME * 12, ANY_SHAPE)
    return tf.shape(sound), tf.reduce_max(tf.abs(sound))


@cases.of(LIBRARY, tolerance=1e-4)
def resample(ops: Any) -> Any:
    return ops.io_audio_resample(tones(200).astype(np.float32) / 32768, RATE, 2000)


@cases.of(LIBRARY)
def read_audio(ops: Any) -> Any:
    # Two equal nodes with no shared name: each must have a reader of its own.
    run = InOrder()
    flac = now(lambda: ops.io_audio_encode_flac(tones(20) // 2, 16000))
    files = on_disk("sound.wav", wav()), on_disk("sound.flac", flac)
    for reader in [run(ops.io_audio_readable_init, file) for file in files]:
        run(ops.io_audio_readable_spec, reader)
        run(ops.io_audio_readable_read, reader, 2, 6, dtype=tf.int16)
    return run.outputs()


@cases.of(LIBRARY)
def order_indices(ops: Any) -> Any:
    return ops.io_order_indices(np.int64([[0, 1], [0, 3], [2, 2]]), [3, 4], 1)


@cases.of(LIBRARY)
def lossless_images(ops: Any) -> Any:
    tiff = picture("TIFF", compression="tiff_lzw")
    return (
        ops.io_decode_tiff(tiff, 0),
        *ops.io_decode_tiff_info(tiff),
        ops.io_decode_web_p(picture("WEBP", lossless=True)),
        ops.io_decode_pnm(picture("PPM")),
        ops.io_decode_jpeg2k(picture("JPEG2000"), dtype=tf.uint8),
    )


@cases.of(LIBRARY)
def decode_avif(ops: Any) -> Any:
    return ops.io_decode_avif(picture("AVIF", quality=100))


@cases.of(LIBRARY)
def encode_images(ops: Any) -> Any:
    return as_numbers(ops.io_encode_bmp(PIXELS)), as_numbers(ops.io_encode_gif(PIXELS[None]))


@cases.of(LIBRARY)
def jpeg_orientation(ops: Any) -> Any:
    exif = Image.Exif()
    exif[0x0112] = 6
    return ops.io_decode_jpeg_exif(picture("JPEG", exif=exif))


@cases.of(LIBRARY)
def camera_frames(ops: Any) -> Any:
    data = (uniform(32) * 255).astype(np.uint8).tobytes()
    return ops.io_decode_nv12(data[:24], [4, 4]), ops.io_decode_yuy2(data, [4, 4])


@cases.of(LIBRARY)
def decode_hdr(ops: Any) -> Any:
    header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n"
    return ops.io_decode_hdr(header + bytes([128, 64, 32, 129, 10, 200, 30, 127]))


@cases.of(LIBRARY)
def decode_exr(ops: Any) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "image.exr")
        OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, {"Y": uniform(3, 4)}).write(
            str(path)
        )
        data = path.read_bytes()
    return (*ops.io_decode_exr_info(data), ops.io_decode_exr(data, 0, "Y", dtype=tf.float32))


@cases.of(LIBRARY)
def decode_dicom(ops: Any) -> Any:
    scan, file = pydicom.Dataset(), io.BytesIO()
    scan.file_meta = pydicom.dataset.FileMetaDataset()
    scan.file_meta.TransferSyntaxUID = pydicom.uid.ExplicitVRLittleEndian
    scan.SOPClassUID, scan.SOPInstanceUID = pydicom.uid.CTImageStorage, "1.2.3"
    scan.PatientName, scan.Rows, scan.Columns, scan.SamplesPerPixel = "Nobody", 3, 4, 1
    scan.PhotometricInterpretation, scan.PixelRepresentation = "MONOCHROME2", 0
    scan.BitsAllocated, scan.BitsStored, scan.HighBit = 16, 16, 15
    scan.PixelData = (uniform(3, 4) * 4000).astype(np.uint16).tobytes()
    scan.is_little_endian, scan.is_implicit_VR = True, False
    scan.save_as(file, write_like_original=False)
    image = ops.io_decode_dicom_image(file.getvalue(), dtype=tf.uint16, on_error="strict")
    name = ops.io_decode_dicom_data(file.getvalue(), tf.constant([0x00100010], tf.uint32))
    return tf.cast(image, tf.int32), name


@cases.of(LIBRARY)
def draw_boxes(ops: Any) -> Any:
    boxes, colours = [[[0.0, 0.0, 0.8, 0.8]]], [[1.0, 0.5, 0.25]]
    return ops.io_draw_bounding_boxes_v3(
        np.zeros((1, 5, 5, 3), np.float32), boxes, colours, tf.constant([], tf.string)
    )


@cases.of(LIBRARY)
def decode_obj(ops: Any) -> Any:
    return ops.io_decode_obj("v 0 0.5 1\nv 1 0 0\nv 0 1 0.25\nf 1 2 3\n")
