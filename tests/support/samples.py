"""Real files that no recipe needs, for the cases that `oplink doctor` tells apart."""

from oplink.catalog.pin import Pin


def _wheel(file_name, sha256, size):
    name, version = file_name.lower().replace("_", "-").split("-cp")[0].rsplit("-", 1)
    return Pin(f"pkg:pypi/{name}@{version}?file_name={file_name}", sha256=sha256, size=size)


GPU_WHEEL = _wheel(
    "tensorflow_gpu-1.5.0-cp36-cp36m-win_amd64.whl",
    "bc0b8b5f357ac3806e016a7d798e7684359d0804cee89ffc0ae626e1c4802ed8",
    82090331,
)
# Microsoft's Python front end to ML.NET. It holds TensorFlow.NET and the core that it calls.
ML_NET_WHEEL = _wheel(
    "nimbusml-1.8.0-cp37-none-win_amd64.whl",
    "84eeaa347ee1bc29f00589cfb7950319935e54fbd2109e63b589db9b31994daa",
    59118615,
)
X86_WHEEL = _wheel(
    "MarkupSafe-3.0.2-cp312-cp312-win32.whl",
    "0f4ca02bea9a23221c0182836703cbf8930c5e9454bacce27e767509fa286a30",
    15097,
)
ARM_WHEEL = _wheel(
    "msgspec-0.20.0-cp312-cp312-win_arm64.whl",
    "00648b1e19cf01b2be45444ba9dc961bd4c056ffb15706651e64e5d6ec6197b7",
    175390,
)
