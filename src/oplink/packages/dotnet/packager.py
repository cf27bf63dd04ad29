"""`--format nupkg`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from oplink import files
from oplink.bundles.finished import Bundle
from oplink.packages import kept, paste
from oplink.packages.dotnet import nupkg, project
from oplink.packages.packing import Packing, Reader, Written, repack, write_files


def write_packages(bundles: Sequence[Bundle], packing: Packing) -> list[Written]:
    def write(bundle: Bundle) -> Written:
        how = partial(_write, bundle, packing)
        file = (nupkg.nupkg_name(bundle.manifest), files.sha256(bundle.path), how)
        return write_files([file], packing.out, packing.cache)

    return list(map(write, bundles))


def _write(bundle: Bundle, packing: Packing, path: Path) -> None:
    before = files.sha256(path) if path.is_file() else None
    repack(nupkg.write_nupkg, bundle, packing.cache, path)
    if before and before != files.sha256(path):
        name, version = _identity(bundle)
        packing.cache.progress.warn(
            f"Replaced {path}. NuGet keeps what it has restored, so wherever it did, delete "
            f"{name}/{version} in the folder that `dotnet nuget locals global-packages --list` "
            "names."
        )


def _identity(bundle: Bundle) -> tuple[str, str]:
    return nupkg.package_id(bundle.manifest), nupkg.package_version(bundle.manifest.version)


def lines_to_paste(
    bundles: Sequence[Bundle], packing: Packing, reader: Reader
) -> list[paste.Paste]:
    packages = list(map(_identity, bundles))
    folder = reader.folder.resolve() if reader.folder else None
    if folder:
        lines = project.lines(packing.out, packages, folder)
    else:
        lines = paste.dotnet(packing.out.resolve(), packages)
    if any(bundle.manifest.kind == "ops" for bundle in bundles):
        lines.append(paste.Paste("Before the first model", "Oplink.OpLibraries.Load();\n"))
    copies = (
        (packing.out / nupkg.nupkg_name(bundle.manifest), copy)
        for bundle in bundles
        for copy in project.kept_copies(*_identity(bundle), folder)
    )
    return lines + kept.removal("NuGet", kept.outdated(copies), project.restore_step(folder))
