"""Whether a binary was compiled for AVX."""

from iced_x86 import Decoder, Mnemonic

from oplink.binary.pe import Image

_WINDOWS, _WINDOW_SIZE = 256, 8192
_SSE = {Mnemonic.MOVUPS, Mnemonic.MOVDQU, Mnemonic.XORPS, Mnemonic.PXOR}
_AVX = {Mnemonic.VMOVUPS, Mnemonic.VMOVDQU, Mnemonic.VXORPS, Mnemonic.VPXOR}


def needs_avx(image: Image) -> bool:
    """Compare everyday moves with their AVX forms, in windows spread over the code.

    One AVX instruction proves nothing, since some code picks it at run time. A compiler that
    may use AVX writes nearly all of these in the AVX form, and any other nearly none.
    """
    sections = [section for section in image.sections if section.executable]
    if not sections:
        return False
    code = max(sections, key=lambda section: section.size)
    end = code.offset + code.size
    balance = 0
    for start in range(code.offset, end, max(_WINDOW_SIZE, code.size // _WINDOWS)):
        for instruction in Decoder(64, bytes(image.data[start : min(end, start + _WINDOW_SIZE)])):
            mnemonic = instruction.mnemonic
            balance += (mnemonic in _AVX) - (mnemonic in _SSE)
        image.release()
    return balance > 0
