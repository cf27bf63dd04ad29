"""The op libraries that a project ships for Windows: those that its loader would load."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from oplink.bundles import manifest as manifests
from oplink.bundles.manifest import Manifest
from oplink.bundles.sbom import lib_hashes
from oplink.cache import archives
from oplink.catalog.hosts import WINDOWS, Host, minor
from oplink.catalog.packages import JAVA_HOST
from oplink.errors import LinkError
from oplink.packages.dotnet.nupkg import NATIVE
from oplink.packages.java.jar import ROOT
from oplink.projects.read import Project

BUILD_AGAIN = "Run `oplink build --project` with a --for for each model, and paste its lines."
FETCH = "Run your build once, and name an exact version; or give --project the jar that it makes."


@dataclass(frozen=True)
class ShippedLibrary:
    package: str
    name: str
    ops: tuple[str, ...]
    path: Path


@dataclass
class Shipped:
    libraries: list[ShippedLibrary] = field(default_factory=list)
    """In load order."""
    absent: list[str] = field(default_factory=list)
    """A sentence on each package that the project names, and whose contents are unknown."""

    def holder(self, op: str, library: str | None) -> str | None:
        """The package that has the op. A library of kernels registers none, so its name counts."""
        having = (s for s in self.libraries if (op in s.ops if s.ops else s.name == library))
        return next((one.package for one in having), None)


def shipped_by(project: Project, host: Host, work: Path) -> Shipped:
    """Unpacks them into `work`, and refuses the packages that the loader would refuse."""
    shipped, unfit, fitting = Shipped(), {}, set()
    seen: dict[tuple[str, str], tuple[str, str]] = {}
    for one in project.packages:
        if not (one.files or one.name.startswith("oplink.core")):  # a core holds no op library
            shipped.absent.append(f"{one.name} ({one.place}) is not on this machine.")
    for number, (name, file) in enumerate((p.name, f) for p in project.packages for f in p.files):
        for manifest, folder in unpack(file, work / str(number)):
            recipe = manifest.recipe
            if (manifest.platform, minor(manifest.host.tensorflow)) != (WINDOWS, host.minor):
                unfit[recipe] = f"{name} is for {manifest.host.name} on {manifest.platform}"
                continue
            fitting.add(recipe)
            new = (one for one in manifest.libraries if (recipe, one.file) not in seen)
            shipped.libraries += [ShippedLibrary(name, n.name, n.ops, folder / n.file) for n in new]
            for member, digest in lib_hashes(manifest).items():
                first, other = seen.setdefault((recipe, member), (digest, name))
                if first != digest:
                    cause = f"{other} and {name} differ in {member}, and a process holds only one."
                    raise LinkError(cause, BUILD_AGAIN)
    if wrong := sorted(unfit.keys() - fitting):
        cause = f"The project has no {wrong[0]} for {host.name} on Windows: {unfit[wrong[0]]}."
        raise LinkError(cause, BUILD_AGAIN)
    return shipped


def unpack(package: Path, work: Path) -> list[tuple[Manifest, Path]]:
    """Each bundle of op libraries, and a folder that has its files as its zip does.

    The jar or NuGet package may be an earlier release's. A fat jar may hold many, also in its jars.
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
                if manifest.kind == "ops":
                    for file in lib_hashes(manifest):
                        inside = match[1] + file if match[1] else quote(NATIVE + file[3:])
                        archives.extract(archive, inside, folder / file)
                    found.append((manifest, folder))
    return found
