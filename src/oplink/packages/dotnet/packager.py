"""`--format nupkg`."""

from collections.abc import Sequence

from oplink.packages import paste
from oplink.packages.dotnet import project
from oplink.packages.packing import Packed, Packing, Reader


def lines_to_paste(packed: Sequence[Packed], packing: Packing, reader: Reader) -> list[paste.Paste]:
    packages = [(one.artifact.name, one.artifact.version) for one in packed if one.artifact]
    if reader.folder:
        lines = project.lines(packing.out, packages, reader.folder.resolve())
    else:
        lines = paste.dotnet(packing.out.resolve(), packages)
    if any(one.manifest.kind == "ops" for one in packed):
        lines.append(paste.Paste("Before the first model", "Oplink.OpLibraries.Load();\n"))
    return lines
