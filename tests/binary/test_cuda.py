import pytest
from support.fake_pe import fake_dll

from oplink.binary import cuda
from oplink.binary.pe import Image


@pytest.mark.parametrize(
    ("dll", "version"),
    [
        ("cublas64_90.dll", "9.0"),
        ("cudart64_101.dll", "10.1"),
        ("cudart64_110.dll", "11.x"),
        ("cublas64_10.dll", None),
        ("cudnn64_8.dll", None),
    ],
)
def test_the_toolkit_of_a_dll(dll, version):
    assert cuda.is_cuda(dll)
    assert cuda.toolkit(dll) == version


def test_only_a_core_with_gpu_code_opens_cuda_late():
    data = fake_dll(code=b"\x0064_112\0")
    assert cuda.late_runtime(Image(data, "cpu")) is None
    assert cuda.late_runtime(Image(data.replace(b".text\0\0\0", b".nv_fatb"), "gpu")) == (
        "cudart64_110.dll"
    )
