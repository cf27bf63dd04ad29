"""Reading back the op libraries of a jar or a NuGet package, of this release or an earlier one."""

import re
from pathlib import Path
from urllib.parse import quote

from oplink.bundles import manifest as manifests
from oplink.bundles.manifest import Manifest
from oplink.bundles.sbom import lib_hashes
from oplink.cache import archives
from oplink.catalog.packages import JAVA_HOST
from oplink.packages.dotnet.nupkg import NATIVE
from oplink.packages.java.jar import ROOT


def unpack(package: Path, work: Path) -> list[tuple[Manifest, Path]]:
    """Each bundle of op libraries, and a folder that has its files as its zip does.

    A fat jar may hold many, also in the jars that it holds.
    """
    found: list[tuple[Manifest, Path]] = []
    with archives.open_zip(package) as archive:
        for number, member in enumerate(archives.member_names(archive)):
            folder = work / str(number)
            if re.search(rf"{JAVA_HOST}[^/]*\.jar$", member):
                found += unpack(archives.extract(archive, member, folder / "inner.jar"), folder)
            elif match := re.fullmatch(rf"((?:.*/)?{ROOT}/[^/]+/)?{manifests.FILE}", member):
                if not (match[1] or package.suffix.lower() == ".nupkg"):
                    continue  # a fat jar's own
                manifest = manifests.decode(archive.read(member), str(package))
                for file in lib_hashes(manifest) if manifest.kind == "ops" else ():
                    inside = match[1] + file if match[1] else quote(NATIVE + file[3:])
                    archives.extract(archive, inside, folder / file)
                found += [(manifest, folder)] if manifest.kind == "ops" else []
    return found
