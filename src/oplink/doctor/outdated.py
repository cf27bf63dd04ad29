"""Libraries that still have a fault which oplink has mended since it built them."""

import re
from collections.abc import Iterator, Sequence

from oplink import __version__
from oplink.catalog import lookup
from oplink.catalog.hosts import Host
from oplink.doctor.examine import File, is_c_api
from oplink.doctor.findings import Finding
from oplink.doctor.fit import Use
from oplink.linking.libraries import library_name
from oplink.models.offers import catalog_targets
from oplink.models.prescription import Asker, build_recipe

_OWN_WHEEL = re.compile(r"-(\d+\.\d+)\.\d+\+oplink\.\d")


def findings(uses: Sequence[Use]) -> Iterator[Finding]:
    for use in (use for use in uses if use.file.kind == "op-library"):
        file, host = use.file, _host(use)
        # A library that oplink has not touched has its own findings, which come first.
        ours = file.place.bundle or is_c_api(use.symbols)
        for recipe, cause in (*_listed(file, host), *_unmended(file)) if ours else ():
            yield Finding(
                "known-broken",
                f"{file.label} {cause}.",
                "Build it again with this oplink, which has mended that, and replace every DLL.",
                build_recipe(recipe, Asker(host), [library_name(file.name)]) if host else None,
                files=(file.label,),
            )


def _host(use: Use) -> Host | None:
    """The one that it was built for. A wheel has no manifest, and says so in its name."""
    if bundle := use.file.place.bundle:
        return lookup.hosts().get(bundle.host.name)
    if wheel := _OWN_WHEEL.search(use.file.label):
        return lookup.hosts().get(f"python-{wheel[1]}")
    return use.core.host if use.core else None


def _listed(file: File, host: Host | None) -> Iterator[tuple[str, str]]:
    """What an older manifest calls broken, and no bundle for its TensorFlow has broken today."""
    bundle = file.place.bundle
    if bundle is None or not bundle.built_before(__version__):
        return
    peers = [
        target
        for target in catalog_targets()
        if (target.recipe.name, target.route) == (bundle.recipe, bundle.route)
        and (target.host == host or target.host.tensorflow == bundle.host.tensorflow)
    ]
    still = {item.library for target in peers for item in target.broken}
    for item in bundle.known_broken if peers else ():
        if item.library == library_name(file.name) and item.library not in still:
            cause = f"was built by oplink {bundle.oplink}, and loads and then fails: {item.reason}"
            yield bundle.recipe, cause


def _unmended(file: File) -> Iterator[tuple[str, str]]:
    """The faulty instructions show it, whatever the library was packed in."""
    mends = {
        (target.recipe.name, mend.reason): mend
        for target in catalog_targets()
        for mend in target.release.mends
        if mend.library == library_name(file.name)
    }
    for (recipe, reason), mend in mends.items():
        code = file.place.path.read_bytes()
        if all(bytes.fromhex(faulty) in code for faulty in mend.replace):
            yield recipe, f"lacks a mend that later builds have ({reason})"
