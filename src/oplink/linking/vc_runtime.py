"""Which VC runtime an op library will meet."""

from oplink.catalog import lookup, records
from oplink.catalog.hosts import Host
from oplink.hosts.cores import Core

_JAVA_ONLY = ("tensorflow_cc.dll", "jnitensorflow.dll")


def meets_old_runtime(core: Core, host: Host | None = None) -> bool:
    """Whether libraries for this core must run on 14.29, which TF Java and many JDKs carry.

    A core is a Java host's if it lies among that host's DLLs, or has the name and size of one.
    """
    if host and host.traits.java_main:
        return True
    if any(path.name.lower() in _JAVA_ONLY for path in core.path.parent.iterdir()):
        return True
    found = (core.name.lower(), core.path.stat().st_size)
    return any(
        (record.file, record.size) == found and lookup.host(name).traits.java_main
        for name, record in records.cores().items()
    )
