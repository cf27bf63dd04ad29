"""The TensorFlow version that a Windows core reports, read without running it."""

from oplink.binary.pe import Image

_JUMP = 0xE9
_LOAD_ADDRESS = (0x48, 0x8D, 0x05)  # lea rax, [rip + displacement]


def core_version(image: Image) -> str | None:
    """What `TF_Version` returns, or None if the image is no core."""
    address = image.export("TF_Version")
    start, size = image.table(0)
    if address is None or start <= address < start + size:  # absent, or forwarded to a core
        return None
    opcode, distance = image.unpack("<Bi", address)
    if opcode == _JUMP:  # an incremental link's thunk
        address += 5 + distance
    *code, distance = image.unpack("<3Bi", address)
    return image.string(address + 7 + distance) if tuple(code) == _LOAD_ADDRESS else None
