"""The answers to a compiler, a linker or a loader that lacks a header or a symbol."""

import re
from collections.abc import Iterator, Sequence

from oplink.catalog import records
from oplink.catalog.hosts import WINDOWS, Host
from oplink.catalog.messages import Message, table
from oplink.doctor import advice
from oplink.doctor.findings import Finding, some
from oplink.doctor.logs import cpp_answers
from oplink.doctor.logs.origin import Origin
from oplink.doctor.logs.text import Hit
from oplink.models.prescription import Asker

# The function that wanted the symbol comes after these words.
_CALLER = re.compile(r"referenced in|referenced by|in function|函数.{0,3}\"|in Funktion")
_LINKER = (
    "lnk20[01]",
    "lnk1120",
    "unresolved external",
    "undefined (?:reference|symbols for)",
    "link: error",
)
_FUNCTION = re.compile(r"(?<![A-Za-z0-9])TFE?_(?=\w{0,80}[a-z])[A-Z]\w{1,80}", re.ASCII)
# The file that includes it is neither in quotes nor after these words.
_MISSING_FILE = re.compile(r"(?:['\"`‘“<]|fatal error: )([\w.\\/-]{1,200}+)(?![(]|:\d)")
_C_HEADER = re.compile(r"(?:tensorflow|tsl)/c/|ctstring|^(?:c_api|tf_)\w*\.h")
_CPP_HEADER = re.compile(
    r"^(?:tensorflow(?!/lite)|tsl|xla|ml_dtypes|absl|google|Eigen|unsupported|third_party/eigen3)/"
    r"|^nsync"
)
_ZIP = (r"windows-x86_64-(?P<version>\d\.\d{1,3})",)


def header(message: Message, hits: Sequence[Hit], origin: Origin) -> Iterator[Finding]:
    named = (name for entry in origin.log.complaints for name in _MISSING_FILE.findall(entry))
    for name in (name.replace("\\", "/") for name in named):
        if _C_HEADER.search(name):
            yield c_header(name, origin)
            return
        # Other projects use Abseil, Eigen and protobuf too.
        if _CPP_HEADER.search(name) and origin.log.says(["tensorflow", "ml_dtypes"]):
            yield Finding("missing-header", *origin.answer(message, header=name))
            return


def c_header(name: str, origin: Origin) -> Finding:
    cause = (
        f"The compiler finds no {name}. Upstream's C zip for Windows lacks some of the C API's "
        "headers in several releases; or its include folder is not on the compiler's path."
    )
    fix = "Make a core with all the headers, and compile with its include folder."
    return Finding("missing-header", cause, fix, advice.core_command(_core(origin, ())))


def _core(origin: Origin, symbols: Sequence[str]) -> Host | None:
    """The nearest to the user's own that has the symbols."""
    host = origin.asker.host
    named = next((hit.names["version"] for hit in origin.log.hits(_ZIP)), None)
    return advice.nearest_core(host.tensorflow if host else named, symbols)


def symbol(message: Message, hits: Sequence[Hit], origin: Origin) -> Iterator[Finding]:
    return (finding for finding, _ in symbols(origin))


def symbols(origin: Origin) -> Iterator[tuple[Finding, str]]:
    """A finding for C++, or else for the C API, with the first name that it rests on."""
    wanted = [_CALLER.split(entry)[0] for entry in origin.log.complaints]
    linking = bool(origin.log.says(_LINKER))
    found = [name for entry in wanted for name in _FUNCTION.findall(entry)]
    # A line's end may have run a name into the next word, or cut it short.
    known = [name for name in found if name in records.symbols() or name.startswith("TFE_Py")]
    if decorated := cpp_answers.names_in(wanted):
        # The records are of Windows' cores.
        if origin.asker.platform == WINDOWS:
            yield cpp_answers.finding(decorated, linking=linking), next(iter(decorated))
    elif linking and found:
        yield _unlinked(list(dict.fromkeys(known or found)), origin), (known or found)[0]
    elif known:
        fix = table().message("entry-point").fix
        yield missing_function(known[0], fix, origin.asker), known[0]


def missing_function(name: str, fix: str, asker: Asker) -> Finding:
    """A function of the C API that a running program does not find."""
    cause = f"The binding calls {name}, which its core lacks. It is {advice.exporters(name)}."
    if name.startswith("TFE_Py"):
        cause += " It is a part of TensorFlow's Python wrappers, and works only inside Python."
        fix = "Call the eager C API (TFE_Execute and its kin) in its place, or use Python."
    elif name not in records.symbols():
        fix = "Use the core that the binding's own release names."
    elif name.startswith("TFE_"):
        cause += " That is so of the cores that `oplink core` makes; other builds may lack it."
    replaceable = asker.language in ("dotnet", "c", None) and asker.platform == WINDOWS
    core = advice.nearest_core(None, [name]) if replaceable else None
    command = advice.core_command(core, asker.language)
    return Finding("missing-entry-point", cause, fix, command, symbols=(name,))


def _unlinked(names: Sequence[str], origin: Origin) -> Finding:
    known = [name for name in names if name in records.symbols()]
    cause = f"The linker finds no {names[0]}, which is {advice.exporters(names[0])}."
    fix = "Link as x64 to the import library of a core that has it: lib/tensorflow.lib of this one."
    command = advice.core_command(_core(origin, known)) if known else None
    if not known:
        fix = "Use the headers of the core that you link to, and call only what they declare."
    elif origin.asker.platform != WINDOWS:
        fix, command = "Put -ltensorflow after your own files on the linker's command line.", None
    details = some([f"{name}: {advice.exporters(name)}" for name in names[1:]])
    return Finding("missing-symbols", cause, fix, command, details, symbols=tuple(names))
