"""The answers to a compiler, a linker or a loader that lacks a header or a symbol."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from oplink.binary.demangle import qualified
from oplink.catalog import packages, records
from oplink.catalog.hosts import Host
from oplink.catalog.messages import table
from oplink.doctor import advice
from oplink.doctor.advice import Advice, stated
from oplink.doctor.facts import Facts
from oplink.doctor.findings import Finding, some
from oplink.doctor.logs.sighting import Sighting
from oplink.doctor.logs.text import Log

# The function that wanted the symbol comes after these words.
_CALLER = re.compile(r"referenced in|referenced by|in function|函数.{0,3}\"|in Funktion")
_FUNCTION = re.compile(r"(?<![A-Za-z0-9])TFE?_(?=\w{0,80}[a-z])[A-Z]\w{1,80}", re.ASCII)
_DECORATED = re.compile(r"(?<![\w?@$])(?:__imp_)?(\?[\w?@$]{1,2000})", re.ASCII)
# A bracket after the type that a function pointer returns makes no name of that type.
_WRITTEN = re.compile(r"((?:tensorflow|tsl)(?:::~?\w{1,80}){1,6}) ?\((?!__cdecl|\*)", re.ASCII)
_OF_AN_OP = re.compile("OpKernel|KernelDef|OpDefBuilder|register_op|shape_inference")
_OF_PYTHON = re.compile("^TFE_Py|::swig::|::Py[A-Z]|Ndarray")
_CORE_VERSION = (r"(?:windows-x86_64-|source-v|lib-v)(?P<version>\d\.\d{1,3})",)


def is_function(name: str) -> bool:
    return name in records.symbols() or name.startswith("TFE_Py")


def is_rare_function(name: str) -> bool:
    """Whether some cores of TensorFlow 2 lack it, and others have it."""
    later = {one for one in advice.core_versions() if not one.startswith("1.")}
    return not later <= records.symbols().get(name, later)


def _core(seen: Sighting, symbols: Sequence[str] = (), version: str | None = None) -> Advice:
    """The core that has the symbols, and is nearest to the user's own."""
    named = (hit.names["version"] for hit in seen.log.hits(_CORE_VERSION))
    own = seen.user.host.tensorflow if seen.user.host else next(named, version)
    core = advice.nearest(advice.cores(seen.user, symbols), own)
    assumed = f" This assumes that TensorFlow {core.minor} will do." if core and not own else ""
    return Advice(assumed, advice.core_command(core, seen.user))


def c_header(seen: Sighting) -> Iterator[Finding]:
    yield seen.answer(_core(seen))


def rust(seen: Sighting) -> Iterator[Finding]:
    """The releases before the first that the catalog knows have the old layout of strings."""
    crate = seen.each("crate")[0]
    version = (packages.PACKAGES["crate:tensorflow-sys"].tensorflow or {}).get(crate)
    old = re.fullmatch(r"0\.1?\d", crate)
    yield seen.answer(_core(seen, ["TF_StringEncode"] if old else [], version))


def entry_point(seen: Sighting) -> Iterator[Finding]:
    for name in dict.fromkeys(_whole(run, seen.log) for run in seen.each("symbol")):
        yield _uncalled(name, seen.message.name, seen)


def _whole(run: str, log: Log) -> str:
    """A squeezed log runs a name into the words after it, so find where it ends."""
    word = re.split(r"\s", log.spelt(run[:80]) or run[:80])[0].replace("\\", "")
    known = sorted(filter(word.startswith, records.symbols()), key=len, reverse=True)
    return next((name for name in known if log.spelt(name, after=r"(?!\\?\w)")), word)


def _uncalled(name: str, answer: str, seen: Sighting) -> Finding:
    """A function of the C API that a running program does not find."""
    if name not in records.symbols():
        answer = "python-wrapper" if _OF_PYTHON.search(name) else "unknown-function"
    found = stated(answer, seen.user, symbol=name, exported=advice.exporters(name))
    return replace(found, command=_core(seen, [name]).command, symbols=(name,))


class Exported(NamedTuple):
    versions: frozenset[str]
    exact: bool = False
    """False if only its name is on record, which other overloads may have too."""

    def __str__(self) -> str:
        if not self.versions:
            return "exported by no core of the catalog"
        form = "" if self.exact else " in some form"
        return f"exported{form} by TensorFlow {advice.runs(self.versions)}"


def _cpp_names(entries: Sequence[str]) -> dict[str, Exported]:
    found = {}
    for decorated in (one for entry in entries for one in _DECORATED.findall(entry)):
        name = qualified(decorated)
        if decorated in records.symbols() and re.search("@(tensorflow|tsl)@@", decorated):
            found[name or decorated] = Exported(records.symbols()[decorated], exact=True)
        elif name.startswith(records.CPP_SPACES):
            found.setdefault(name, Exported(records.cpp_names().get(name, frozenset())))
    for name in (name for entry in entries for name in _WRITTEN.findall(entry)):
        found.setdefault(name, Exported(records.cpp_names().get(name, frozenset())))
    return found


def symbol(seen: Sighting) -> Iterator[Finding]:
    """One finding for the names of C++, or else for those of the C API."""
    wanted = [_CALLER.split(entry)[0] for entry in seen.log.complaints]
    linking = seen.log.says([table().words["linker"]])
    found = list(dict.fromkeys(name for entry in wanted for name in _FUNCTION.findall(entry)))
    # A line's end may have run a name into the next word, or cut it short.
    known = list(filter(is_function, found))
    if names := _cpp_names(wanted):
        if seen.user.on_windows:  # the records are of Windows' cores
            yield _cpp(names, seen.user, linking=bool(linking))
    elif linking and found:
        first, *rest = known or found
        answer = "unlinked" if first in records.symbols() else "unlinked-unknown"
        yield replace(
            stated(answer, seen.user, symbol=first, exported=advice.exporters(first)),
            command=_core(seen, known or found).command,
            details=some([f"{name}: {advice.exporters(name)}" for name in rest]),
            symbols=(first, *rest),
        )
    elif known:
        yield _uncalled(known[0], "entry-point", seen)


def _cpp(names: dict[str, Exported], user: Facts, *, linking: bool) -> Finding:
    """The name that the fewest cores export comes first, as it decides what can be done."""
    (first, rarest), *rest = sorted(names.items(), key=lambda item: len(item[1].versions))
    core: Host | None = None
    if _OF_PYTHON.search(first):
        answer = "python-wrapper"
    elif not linking:
        answer = "cpp-unloaded"
    elif any(map(_OF_AN_OP.search, names)) or names.keys() <= {*map(qualified, records.symbols())}:
        answer = "cpp-of-an-op"
    else:
        common = frozenset.intersection(*(one.versions for one in names.values()))
        # TensorFlow 1 is no help to a program of today.
        core = advice.nearest(c for c in advice.cores(user) if c.minor in common and c.minor > "2")
        answer = "cpp-of-a-core" if core else "cpp-of-no-core"
    version = core.minor if core else ""
    found = stated(answer, user, symbol=first, exported=str(rarest), version=version)
    return replace(
        found,
        code="missing-symbols",
        command=found.command or advice.core_command(core, user),
        details=some([f"{name}: {exported}" for name, exported in rest]),
        symbols=tuple(names),
    )
