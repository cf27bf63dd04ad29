"""`--format wheel`."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from oplink import files
from oplink.bundles.finished import Bundle
from oplink.bundles.manifest import Manifest
from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.targets import Target
from oplink.packages.packing import Packing, Reader, Written, repack, write_files
from oplink.packages.paste import Paste
from oplink.packages.python.installing import install_lines
from oplink.resources import PATCHES
from oplink.routes.adapter.adapting import upstream_pins as upstream_pins
from oplink.routes.source.trees import apply_patches


def _target(manifest: Manifest) -> Target:
    requirement = f"{manifest.recipe}=={manifest.version}"
    (target,) = lookup.select(requirement, [lookup.host(manifest.host.name)])
    return target


def _write(target: Target, cache: Cache, path: Path, manifest: Manifest, bundle: ZipFile) -> None:
    # Slow to import, and only this format needs them.
    from oplink.packages.python.check import check_wheel
    from oplink.packages.python.repack import library_places, write_wheel

    (pin,), adapter = upstream_pins(target), target.recipe.adapter
    patch = partial(apply_patches, target, adapter.python_patches if adapter else (), cache=cache)
    with cache.scratch() as work, archives.open_zip(cache.fetch(pin)) as upstream:
        wheel = write_wheel(work, manifest, bundle, upstream, pin, patch)
        if manifest.ran_on:
            places = library_places(upstream)
            built = {library.name for library in manifest.libraries}
            libraries = {name: place for name, place in places.items() if name in built}
            with cache.progress.step(f"Install it, and run it in {target.host.name}"):
                check_wheel(wheel, libraries, target, cache)
        with files.replacing(path) as temporary:
            shutil.copyfile(wheel, temporary)


def write_wheels(bundles: Sequence[Bundle], packing: Packing) -> list[Written]:
    def write(bundle: Bundle) -> Written:
        from oplink.packages.python.repack import wheel_name

        target, cache = _target(bundle.manifest), packing.cache
        if bundle.manifest.name != target.name:
            why = "Importing one loads every library, so build it without --for."
            cache.progress.warn(f"{bundle.manifest.name} gets no wheel. {why}")
            return Written((bundle.path,))
        how = partial(repack, partial(_write, target, cache), bundle, cache)
        inputs = (files.sha256(bundle.path), files.tree_key(target.folder), files.tree_key(PATCHES))
        return write_files([(wheel_name(bundle.manifest), inputs, how)], packing.out, cache)

    return list(map(write, bundles))


def lines_to_paste(bundles: Sequence[Bundle], packing: Packing, _reader: Reader) -> list[Paste]:
    from oplink.packages.python.repack import wheel_name

    whole = (one.manifest for one in bundles if one.manifest.name == _target(one.manifest).name)
    wheels = (packing.out / wheel_name(manifest) for manifest in whole)
    return [lines for wheel in wheels for lines in install_lines(wheel, _reader)]
