from types import SimpleNamespace

from oplink.catalog.hosts import WINDOWS
from oplink.toolchains import machine


def on_windows_for_arm(monkeypatch, python):
    monkeypatch.setattr(machine, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(machine, "this", SimpleNamespace(machine=lambda: "ARM64"))
    monkeypatch.setattr(machine, "sysconfig", SimpleNamespace(get_platform=lambda: python))


def test_x64_python_on_windows_for_arm_runs_the_check(monkeypatch):
    on_windows_for_arm(monkeypatch, "win-amd64")
    assert machine.why_not(WINDOWS) is None
    assert machine.machine_for(WINDOWS, None).name == "native"


def test_arm_python_is_told_the_way(monkeypatch):
    on_windows_for_arm(monkeypatch, "win-arm64")
    assert "Python for x64" in machine.why_not(WINDOWS)
