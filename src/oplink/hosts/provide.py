"""From a host to its core, and to a process that runs it."""

from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Host, Platform
from oplink.catalog.pin import Pin
from oplink.hosts.cores import Core, core_from_pin, unix_core
from oplink.hosts.cut_core import cut_core
from oplink.hosts.java_natives import made_core
from oplink.hosts.plan import Runner
from oplink.hosts.python_packages import python_core
from oplink.hosts.python_runner import python_runner
from oplink.hosts.runners import c_runner, is_java, java_runner
from oplink.toolchains.machine import machine_for


def file_host(core: Core) -> Host:
    """A host for a core that the catalog lacks, named for its contents."""
    return Host(f"file-{core.sha256[:8]}", "file", core.tensorflow, {})


def own_core(host: Host, cache: Cache) -> Core:
    """The Windows core that the host itself loads."""
    pin = host.archives[WINDOWS]
    if host.traits.is_python:
        return python_core(pin, cache)
    if host.natives:
        return made_core(host, host.natives, cache)
    return cut_core(pin, cache) if host.traits.cut_from_wheel else core_from_pin(pin, cache)


def link_host(host: Host) -> Host:
    """The host whose core op libraries link to. Legacy TF Java's own has no C++ op API."""
    return lookup.wheel_core(host.minor) if host.traits.borrows_core else host


def link_core(host: Host, platform: Platform, cache: Cache) -> Core:
    if platform == WINDOWS:
        return own_core(link_host(host), cache)
    return unix_core(host, platform, cache)


def core_pins(host: Host, platform: Platform) -> list[Pin]:
    hosts = (host, link_host(host)) if host.traits.in_catalog else ()
    binding = [host.natives.binding] if host.natives and platform == WINDOWS else []
    return [*dict.fromkeys(one.archives[platform] for one in hosts), *binding]


def start_host(host: Host, platform: Platform, core: Core, cache: Cache) -> Runner:
    machine = machine_for(platform, cache)
    if is_java(host):
        return java_runner(host, machine, cache)
    if host.traits.is_python:
        return python_runner(host, machine, cache)
    return c_runner(host.name, core.path, machine, cache)
