"""Staging a bundle that is the Windows DLLs of a TF Java."""

from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog.hosts import WINDOWS, Host, Natives
from oplink.catalog.provenance import Input, Omission
from oplink.hosts.cores import Core
from oplink.hosts.java_natives import FOLDER, PURPOSES
from oplink.linking.jni import check_methods
from oplink.linking.linkcheck import check_files
from oplink.routes.job import Staged


def stage(host: Host, natives: Natives, core: Core, cache: Cache) -> Staged:
    support = {core.path.with_name(name): purpose for name, purpose in PURPOSES.items()}
    check_files([core.path, *support], core)  # unlike other cores, against VC runtime 14.29
    check_methods(map(cache.fetch, host.jars), support, natives.absent)
    with archives.open_zip(cache.fetch(host.archives[WINDOWS])) as wheel:
        licences = archives.licences(wheel)
    with archives.open_zip(cache.fetch(natives.binding)) as jar:
        licences["tf-java-LICENSE"] = jar.read(f"{FOLDER}/LICENSE")
    return Staged(
        support=support,
        licences=licences,
        left_out=[Omission(method, loss) for method, loss in natives.absent.items()],
        inputs=[Input.of(host.archives[WINDOWS]), Input.of(natives.binding)],
    )
