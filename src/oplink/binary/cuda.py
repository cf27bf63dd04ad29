"""The CUDA that a GPU core asks for."""

import re

from oplink.binary.pe import Image

_NAME = re.compile(r"(nvcuda|(cu[a-z]+|nvrtc|nvjitlink)(64)?_[\d_]+)\.dll", re.IGNORECASE)
# The number in these names is the toolkit's version, with the minor version as its last digit.
_TOOLKIT = re.compile(r"(?:cudart64_(\d+)(\d)|cublas64_([7-9]|10)(\d))\.dll", re.IGNORECASE)
_SUFFIX = re.compile(rb"\0(64_1\d\d)\0")


def is_cuda(dll: str) -> bool:
    return _NAME.fullmatch(dll) is not None


def toolkit(dll: str) -> str | None:
    """cudart64_101.dll -> 10.1. Every 11.x toolkit names its runtime cudart64_110.dll."""
    match = _TOOLKIT.fullmatch(dll)
    version = ".".join(filter(None, match.groups())) if match else None
    return "11.x" if version == "11.0" else version


def late_runtime(image: Image) -> str | None:
    """The CUDA runtime that a core with GPU code opens by name, when it imports none."""
    sections = {section.name: section for section in image.sections}
    if ".nv_fatb" not in sections or any(is_cuda(i.dll) for i in image.imports):
        return None
    data = sections.get(".rdata", image.sections[0])
    match = _SUFFIX.search(image.data, data.offset, data.offset + data.size)
    if match is None:
        return None
    return "cudart64_110.dll" if match[1].startswith(b"64_11") else f"cudart{match[1].decode()}.dll"
