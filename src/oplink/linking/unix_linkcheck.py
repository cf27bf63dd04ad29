"""The static link check for Linux and macOS: would the loader resolve every import?"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from oplink.binary.demangle import demangle
from oplink.binary.identify import HEAD, Identity, identify
from oplink.binary.shared_library import SharedLibrary
from oplink.catalog.hosts import Platform
from oplink.catalog.rules import unix_rules
from oplink.errors import InputError, LinkError
from oplink.hosts.cores import Core

_IDENTITIES: dict[Platform, Identity] = {
    "linux-x86_64": Identity("elf", "x86-64"),
    "linux-arm64": Identity("elf", "ARM64"),
    "macosx-x86_64": Identity("macho", "x86-64"),
    "macosx-arm64": Identity("macho", "ARM64"),
}
_SHOWN_LIBRARIES, _SHOWN_SYMBOLS = 3, 4


def read_library(data: bytes, label: str, platform: Platform) -> SharedLibrary:
    # Slow to import, and a build for Windows needs neither.
    from oplink.binary.elf import read_elf
    from oplink.binary.macho import read_macho

    identity, wanted = identify(data[:HEAD]), _IDENTITIES[platform]
    if identity != wanted:
        raise InputError(f"{label} is {identity}, not {wanted}.", f"Use the file for {platform}.")
    return (read_elf if wanted.format == "elf" else read_macho)(data, label)


def read_file(path: Path, platform: Platform) -> SharedLibrary:
    return read_library(path.read_bytes(), path.name, platform)


def absent_libraries(library: SharedLibrary, core: SharedLibrary) -> list[str]:
    """What `library` needs that is neither the system's nor the core, by the core's own name."""
    return [n for n in library.needs if n != core.name and not unix_rules().is_system_library(n)]


def missing_symbols(library: SharedLibrary, core: SharedLibrary) -> list[str]:
    """The imports that only the core could supply, and that it does not."""
    exported = core.exports if core.name in library.needs else frozenset()
    return sorted(
        symbol.name
        for symbol in library.imports
        if symbol.name not in exported
        and (
            unix_rules().is_core(symbol.library)
            if symbol.library
            else not unix_rules().is_system_symbol(symbol.name)
        )
    )


def check_unix_files(paths: Sequence[Path], core: Core, platform: Platform) -> None:
    provider = read_file(core.path, platform)
    problems: dict[str, list[str]] = {}
    fixes: dict[str, None] = {}
    for library in (read_file(path, platform) for path in paths):
        if unix_rules().is_core(library.name or library.label):
            problems[library.label] = ["is a second core"]
            fixes["A process can hold only one core: leave that file out."] = None
        elif absent := absent_libraries(library, provider):
            problems[library.label] = [f"needs {', '.join(absent)}, which is not there"]
            fixes[f"Link it to {provider.name} and the system's libraries alone."] = None
        elif missing := missing_symbols(library, provider):
            shown = [f"    {demangle(name)}" for name in missing[:_SHOWN_SYMBOLS]]
            problems[library.label] = [f"the core lacks {len(missing)} of its imports:", *shown]
            fixes[_why_missing(library, provider)] = None
    if problems:
        heading = f"{platform} would refuse to load this with {core.name} {core.tensorflow}:"
        raise LinkError("\n  ".join([heading, *_describe(problems)]), "\n".join(fixes))


def _describe(problems: Mapping[str, list[str]]) -> list[str]:
    labels = list(problems)
    lines = []
    for label in labels[:_SHOWN_LIBRARIES]:
        first, *rest = problems[label]
        lines += [f"{label}: {first}", *rest]
    if others := labels[_SHOWN_LIBRARIES:]:
        lines.append(f"These do not resolve either: {', '.join(others)}")
    return lines


def _why_missing(library: SharedLibrary, core: SharedLibrary) -> str:
    ours = _string_abi([symbol.name for symbol in library.imports])
    theirs = _string_abi(list(core.exports))
    if ours == theirs:
        return "It was built for another version or build of TensorFlow: choose another host."
    return (
        f"The core has the {theirs} libstdc++ ABI, and the library the {ours} one "
        "(_GLIBCXX_USE_CXX11_ABI), so they disagree on std::string. No relinking cures that: "
        "choose another host."
    )


def _string_abi(symbols: Sequence[str]) -> str:
    return "new" if any("tensorflow" in name and "cxx11" in name for name in symbols) else "old"
