"""Libraries with a fault that this oplink cures."""

import re
from collections.abc import Iterator, Sequence

from oplink import __version__
from oplink.catalog import index, lookup
from oplink.catalog.hosts import Host
from oplink.catalog.rules import rules
from oplink.doctor.advice import Lack
from oplink.doctor.examine import is_c_api
from oplink.doctor.facts import Facts
from oplink.doctor.findings import Finding
from oplink.doctor.fit import Use
from oplink.linking.binary_patches import faults_in
from oplink.linking.libraries import library_name
from oplink.routes.adapter.unicode_tables import with_tables

_OWN_WHEEL = re.compile(r"-(\d+\.\d+)\.\d+\+oplink\.")


def findings(uses: Sequence[Use]) -> Iterator[Finding]:
    for use in filter(_can_run, uses):
        file, host = use.file, _host(use)
        # By library, so that a fault that both the manifest and the code show is named once.
        causes = {(recipe, library): cause for recipe, library, cause in _faults(use, host)}
        for (recipe, library), cause in causes.items():
            yield Finding(
                "known-broken",
                f"{file.label} {cause}.",
                "Build it again with this oplink, which cures that, and replace every DLL.",
                Lack([recipe], [library]).command(Facts(host)) if host else None,
                files=(file.label,),
            )


def _can_run(use: Use) -> bool:
    """Upstream's library outside Python must be relinked first, and that patches it."""
    as_upstream = use.dll in rules().python_cores and not is_c_api(use.symbols)
    in_python = use.core is not None and use.core.name == use.dll
    return use.file.kind == "op-library" and (in_python or not as_upstream)


def _host(use: Use) -> Host | None:
    """The one that it was built for. A wheel has no manifest, and says so in its name."""
    if bundle := use.file.place.bundle:
        return lookup.hosts().get(bundle.host.name)
    if wheel := _OWN_WHEEL.search(use.file.label):
        return lookup.hosts().get(f"python-{wheel[1]}")
    return use.core.host if use.core else None


def _faults(use: Use, host: Host | None) -> Iterator[tuple[str, str, str]]:
    """Each with its recipe and library."""
    file, bundle, name = use.file, use.file.place.bundle, library_name(use.file.name)
    # What an older manifest calls broken. No bundle for a listed host has that today.
    if bundle and host and bundle.built_before(__version__):
        cause = f"was built by oplink {bundle.oplink}, and loads and then fails"
        for item in bundle.known_broken if bundle.recipe in lookup.recipe_names() else ():
            if item.library == name:
                yield bundle.recipe, name, f"{cause}: {item.reason}"
    data = file.place.path.read_bytes()
    # Only a library on the adapter can have another release's tables.
    targets = index.proven(host) if host and is_c_api(use.symbols) else []
    if target := next((one for one in targets if one.adapter and one.release.unicode), None):
        for title in with_tables(target, data, file.label)[1]:
            cause = f"lacks {title}, so some characters get other answers than on Linux"
            yield target.recipe.name, name, cause
    # Its code shows these, whatever it is called and whatever it was packed in.
    for fault, _ in faults_in(data, file.label):
        yield fault.recipe, fault.library, f"lacks a binary patch, so {fault.symptom}"
