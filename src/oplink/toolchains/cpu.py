"""Whether a processor has AVX."""

import sys
from pathlib import Path

from oplink import process
from oplink.toolchains.machine import native_platform

_WITHOUT = "no-avx x86-64 x86-64-v2 core2 nehalem westmere silvermont goldmont tremont k10 qemu64"
_WITH = "avx x86-64-v3 x86-64-v4 sandybridge ivybridge haswell skylake bulldozer zen"
PROCESSORS = dict.fromkeys(_WITHOUT.split(), False) | dict.fromkeys(_WITH.split(), True)
_XSTATE_AVX = 4


def has_avx() -> bool | None:
    """This machine's answer, or None if its processor says nothing of an x86-64 Windows one."""
    if sys.platform == "win32":
        import ctypes

        features = ctypes.windll.kernel32.GetEnabledXStateFeatures
        features.restype = ctypes.c_uint64
        return bool(features() & _XSTATE_AVX)
    if native_platform() == "macosx-x86_64":
        return process.run(["/usr/sbin/sysctl", "-n", "hw.optional.avx1_0"]).output.strip() == "1"
    described = Path("/proc/cpuinfo")
    if native_platform() == "linux-x86_64" and described.exists():
        return "avx" in described.read_text().split()
    return None
