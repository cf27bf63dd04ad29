"""What a bundle for legacy TF Java holds besides its op libraries: a core, and the redirect."""

from oplink import files
from oplink.hosts import provide
from oplink.hosts.cut_core import companions
from oplink.hosts.redirect import build_redirect
from oplink.routes.job import Job, Staged, StagedLibrary


def add_redirect(job: Job, staged: Staged) -> None:
    redirect = build_redirect(provide.own_core(job.target.host, job.cache), job.core, job.cache)
    support = {job.core.path: "it is the core that runs the ops"} | companions(job.core)
    for path in (redirect, *support):
        files.link_or_copy(path, job.lib / path.name)
    staged.libraries.insert(0, StagedLibrary(redirect.stem, job.lib / redirect.name, "oplink"))
    staged.support |= {job.lib / path.name: purpose for path, purpose in support.items()}
