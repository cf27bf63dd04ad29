"""Explaining a pasted error message, stack trace or log."""

import codecs
import re
from collections.abc import Iterator
from pathlib import PureWindowsPath

from oplink.binary import cuda
from oplink.catalog import records
from oplink.catalog.hosts import Host
from oplink.steps.doctor import advice
from oplink.steps.doctor.dependencies import MUTEX_FIX, cuda_fix, cuda_wanted
from oplink.steps.doctor.findings import Finding
from oplink.steps.doctor.surroundings import JAVA_FIX, non_ascii_path, relative_path
from oplink.steps.supply import best_supply, catalog_targets, supply

_EXAMINE = "Run `oplink doctor` on the library, with --host or --core, and --java if there is one."
_MOST = 20
_QUOTE = r"""(?:[\\'"`‘’“”]|&#39;|&quot;|&apos;){0,3}"""
_UNREGISTERED = re.compile(
    rf"(?:Op type not registered|No op named) {_QUOTE}([A-Za-z_][\w>]*)", re.IGNORECASE
)
_ENTRY_POINT = re.compile(r"(?:entry point|EntryPointNotFound).{0,80}?\b(TFE?_\w+)", re.IGNORECASE)
_NOT_FOUND = re.compile(r"\.(?:dll|so|pyd|dylib)\W{0,2} ?not found", re.IGNORECASE)
_DLL = re.compile(r"\b\w{1,40}\.dll", re.IGNORECASE)

# Each finding, with the Windows codes and the words that mean it.
_KNOWN: tuple[tuple[tuple[int, ...], str, Finding], ...] = (
    (
        (0xC000001D,),
        r"illegal[ _]instruction|compiled to use AVX instructions, but these aren",
        Finding(
            "no-avx",
            "0xC000001D is an illegal instruction: the core is compiled for AVX, and the "
            "processor has none.",
            "Run `oplink doctor` on the program's folder, on that machine or with --cpu no-avx. "
            "It names the nearest core that needs no AVX and fits the binding.",
        ),
    ),
    (
        (126, 0xC0000135, 0x8007007E),
        r"Can.t find dependent libraries|specified module could not be found",
        Finding(
            "missing-dll",
            "Error 126 (0xC0000135): the DLL is missing, or one that it needs is, at any depth.",
            _EXAMINE,
        ),
    ),
    (
        (127, 0xC0000139, 0x8007007F),
        r"specified procedure could not be found",
        Finding(
            "missing-symbols",
            "Error 127 (0xC0000139): a DLL imports a symbol that the core or the VC runtime "
            "lacks. Mostly it was built for another version of TensorFlow.",
            _EXAMINE,
        ),
    ),
    (
        (193, 0xC000007B, 0x800700C1, 0x8007000B),
        r"not a valid Win32 application|BadImageFormatException",
        Finding(
            "wrong-format",
            "Error 193 (0xC000007B): a file is for Linux, macOS or another processor, or the "
            "program runs as 32-bit.",
            f"Build and run the program as x64. {_EXAMINE}",
        ),
    ),
    (
        (1114, 0xC0000142, 0x8007045A),
        r"initialization routine failed",
        Finding(
            "crash",
            "Error 1114 (0xC0000142): a DLL crashed while it loaded. Mostly it was built with "
            "Visual Studio 17.10 or later and met an older msvcp140.dll, or needs AVX.",
            _EXAMINE,
        ),
    ),
    (
        (0xC0000005,),
        r"EXCEPTION_ACCESS_VIOLATION",
        Finding(
            "crash",
            "0xC0000005 is an access violation. An op library causes one if it was built for "
            "another version of TensorFlow, or meets a msvcp140.dll older than its compiler.",
            _EXAMINE,
        ),
    ),
    (
        (),
        r"msvcp140\.dll ?\+ ?0x|Faulting module name: msvcp140",
        Finding(
            "old-runtime",
            "A crash inside msvcp140.dll: a DLL built with Visual Studio 17.10 or later met an "
            "older copy, such as a JDK's.",
            MUTEX_FIX,
        ),
    ),
    (
        (),
        r"on a IA 32-bit platform|OS: windows, architecture: x86\b",
        Finding("java-not-64-bit", "The JVM is 32-bit, and TensorFlow needs 64 bits.", JAVA_FIX),
    ),
    (
        (),
        r"Cannot parse OpList",
        Finding(
            "empty-op-list",
            "The library loaded, and registered no op in TF Java's core. Its ops went to a second "
            "core (it imports Python's), or it holds only kernels, or it was loaded before under "
            "another path.",
            _EXAMINE,
        ),
    ),
    (
        (),
        r"no (jnitensorflow|tensorflow_jni)\b",
        Finding(
            "no-native-jar",
            "TF Java could not load its own core. The jar with the windows-x86_64 classifier is "
            "not on the class path, or the JVM is 32-bit, or a DLL that the core needs is missing.",
            "Add that jar (TF Java 1.1.0 is the last to have one). If it is there, run "
            "`oplink doctor` on it, with --java.",
        ),
    ),
    (
        (),
        r"Multiple OpKernel",
        Finding(
            "two-copies",
            "One op library was loaded twice, from two paths, or the core has its kernels too.",
            "Load each library once. `oplink doctor` on the program's folder names the copies.",
        ),
    ),
)


def decode(data: bytes) -> str:
    """A log as a Windows shell or editor may have saved it."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig").replace("\0", "")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace").replace("\0", "")


def explain(message: str, host: Host | None) -> list[Finding]:
    plain = re.sub(r"\x1b\[[\d;]*m", "", message)
    text = " ".join(plain.split())  # consoles wrap long lines
    codes = _codes(text)
    found = [
        finding
        for numbers, words, finding in _KNOWN
        if codes.intersection(numbers) or re.search(words, text, re.IGNORECASE)
    ]
    found += _not_found(plain, text)
    found += _unregistered(list(dict.fromkeys(_UNREGISTERED.findall(text)))[:_MOST], host)
    found += map(_entry_point, list(dict.fromkeys(_ENTRY_POINT.findall(text)))[:_MOST])
    found += _wrong_type(text)
    failures = re.findall(r"(?i)could not (?:load|find).{0,80}", text)
    if dlls := [dll for part in failures for dll in _DLL.findall(part) if cuda.is_cuda(dll)]:
        wanted = cuda_wanted(dlls)
        cause = f"The core is built for a GPU, and asks for {wanted}."
        found.append(Finding("missing-cuda", cause, cuda_fix(wanted)))
    unknown = Finding("unknown-message", "This is no message that oplink knows.", _EXAMINE)
    return found or [unknown]


def _codes(text: str) -> set[int]:
    """A small number counts only alone or after a word like `error`; it may be a line number."""
    codes = {int(n, 16) for n in re.findall(r"(?i)\b(?:0x0*)?((?:c000|8007)[0-9a-f]{4})\b", text)}
    codes |= {int(n) % (1 << 32) for n in re.findall(r"(?<![\w.])-?\d{10}\b", text)}
    small = r"(?i)(?:^(?=\w+\W*$)|(?:error|err|code)\W{0,4})(0x[0-9a-f]{1,8}|[1-9]\d{2,3})\b"
    return codes | {int(n, 0) for n in re.findall(small, text)}


def _not_found(lines: str, text: str) -> Iterator[Finding]:
    in_java = "UnsatisfiedLinkError" in text
    match = _NOT_FOUND.search(text)
    if not match and not re.fullmatch(r"(?i)\W*(\S+ )?not found\W*", text):
        return
    if on_line := _NOT_FOUND.search(lines):
        line = lines[max(0, on_line.start() - 1000) : on_line.end()].splitlines()[-1]
        path = re.split(r": |^\s+", line)[-1][: -len("not found")].strip(" \t'\"")
        if cuda.is_cuda(path):
            return
        if in_java and not path.isascii():
            yield non_ascii_path(path)
        if not PureWindowsPath(path).root and not re.search(r"[A-Za-z]:[\\/]", path):
            yield relative_path(path)
    yield Finding(
        "not-found",
        'TensorFlow says "not found" of every library that Windows refuses to load, even if the '
        "file is there. Mostly it comes straight from a wheel, and so imports Python's core; or it "
        "is for another version or system, or needs a DLL that is missing.",
        _EXAMINE,
    )


def _unregistered(ops: list[str], host: Host | None) -> Iterator[Finding]:
    for op in ops:
        found = supply([op], host) if host else best_supply([op])
        for item in found.supplied:
            recipe = item.target.recipe.name
            yield Finding(
                "op-not-registered",
                f"{op} is defined by {item.library} of {recipe}, which was not loaded before "
                "the model.",
                f"Build it{'' if host else ' (for your own --host)'}, and load "
                f"{item.library}.dll first. `oplink needs` lists all that a model lacks.",
                ("oplink", "build", recipe, "--host", found.host.name),
            )
        for other in found.unsupplied:
            yield Finding(
                "op-not-registered", f"Nothing supplies {op}. {other.reason}", other.advice
            )
        if not found.supplied and not found.unsupplied:
            yield Finding(
                "op-not-registered",
                f"{op} is built into the core of {found.host.name}, so the program has another, "
                "probably older, core.",
                "Use a host as new as the model; `oplink needs MODEL` names one.",
            )


def _entry_point(symbol: str) -> Finding:
    other = advice.nearest_core(None, [symbol])
    return Finding(
        "missing-entry-point",
        f"The binding calls {symbol}, which its core lacks. It is {advice.exporters(symbol)}.",
        "Use a core that has it. `oplink doctor` on the program's folder finds one that has all "
        "the binding's entry points."
        if symbol in records.symbols()
        else "Use the core that the binding's own release names.",
        advice.core_command(other),
        symbols=(symbol,),
    )


def _wrong_type(text: str) -> Iterator[Finding]:
    if "wrong type" not in text.lower():
        return
    known = {
        broken: target.recipe.name
        for target in catalog_targets()
        for broken in target.release.broken
        if "wrong type" in broken.error
    }
    for broken, recipe in known.items():
        yield Finding(
            "known-broken",
            f"{broken.library} loads and then fails: {broken.reason}.",
            f"Move to {broken.works_on}, where it works.",
            ("oplink", "build", recipe, "--host", broken.works_on),
        )
