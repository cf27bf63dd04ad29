import pytest
from support.fake_pe import fake_dll

from oplink.binary.avx import needs_avx
from oplink.binary.pe import Image
from oplink.catalog import records

MOVUPS, VMOVUPS = b"\x0f\x10\xc1", b"\xc5\xf8\x10\xc1"


def test_a_little_avx_is_not_a_need_for_it():
    assert not needs_avx(Image(fake_dll(code=MOVUPS * 300 + VMOVUPS * 5), "x"))
    assert needs_avx(Image(fake_dll(code=MOVUPS * 5 + VMOVUPS * 300), "x"))


@pytest.mark.real
@pytest.mark.parametrize(("host", "needs"), [("tfjava-0.5.0", True), ("core-2.10.1", False)])
def test_real_cores(core_of, host, needs):
    with core_of(host).open() as image:
        assert needs_avx(image) is records.cores()[host].needs_avx is needs
