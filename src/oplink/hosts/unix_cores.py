"""Finding the core in a host's Linux or macOS jar."""

import posixpath
from pathlib import Path

from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog.hosts import Host, Platform
from oplink.catalog.unix_rules import unix_rules
from oplink.errors import InputError
from oplink.hosts.cores import Core


def unix_core(host: Host, platform: Platform, cache: Cache) -> Core:
    """The host's libtensorflow_framework. No op library links to the far larger rest."""
    pin = host.archives[platform]
    key = cache.path_of(pin).parent.name
    folder = cache.folder("unix-cores", key, lambda to: _unpack(cache.fetch(pin), to))
    path = next(path for path in folder.iterdir() if unix_rules().is_core(path.name))
    return Core(path, host.tensorflow, cache.known_sha256(path))


def _unpack(path: Path, folder: Path) -> None:
    with archives.open_zip(path) as archive:
        member = next(filter(unix_rules().is_core, archives.member_names(archive)), None)
        if member is None:
            raise InputError(f"{path} holds no libtensorflow_framework.", "Check the host's pin.")
        archives.unpack(archive, [member], folder, posixpath.basename)
