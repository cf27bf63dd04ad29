"""The static link check: would Windows resolve every import?

Wine loads a DLL whose imports are missing, and Windows does not. So no run replaces this.
"""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from oplink import process
from oplink.binary.demangle import demangle
from oplink.binary.pe import Image, open_image
from oplink.catalog import lookup, records
from oplink.catalog.hosts import Host, minor, span
from oplink.catalog.rules import rules
from oplink.errors import LinkError
from oplink.hosts.cores import Core
from oplink.linking.libraries import core_imports

_SHOWN = 8
_JAVA_ONLY = ("tensorflow_cc.dll", "jnitensorflow.dll")
_END = "|end|"  # no DLL can have this name
# `delvewheel needed` takes one file, and starting it takes longer than reading one.
_PROGRAM = f"""
import runpy, sys
for path in sys.argv[1:]:
    sys.argv = ["delvewheel", "needed", path]
    runpy.run_module("delvewheel", run_name="__main__")
    print({_END!r}, flush=True)
"""
_AT_ONCE = 64
"""So many paths of 260 characters fit in one command line on Windows."""


@dataclass(frozen=True)
class Unresolved:
    dll: str
    symbols: tuple[str, ...]
    """Empty if the DLL itself is absent."""


def unresolved(
    image: Image, providers: Mapping[str, Image], *, old_runtime: bool = True
) -> list[Unresolved]:
    """What `image` imports that neither Windows nor `providers` (by lower-case name) supply."""
    found = []
    for dll, names in image.wants(delayed=True).items():
        has: Callable[[str], object]
        if dll.lower() in providers:
            has = providers[dll.lower()].export
        elif old_runtime and dll.lower() in records.old_runtime():
            has = records.old_runtime()[dll.lower()].__contains__
        elif rules().is_system(dll) and not (old_runtime and dll.lower() in rules().vc_runtime):
            continue
        else:
            found.append(Unresolved(dll, ()))
            continue
        if missing := tuple(name for name in names if not has(name)):
            found.append(Unresolved(dll, missing))
    return found


def refusal(failures: Sequence[tuple[Image, list[Unresolved]]], core: Core) -> LinkError:
    """Say why Windows would refuse these libraries, and which TensorFlow they want."""
    lines = []
    fixes: dict[str, None] = {}
    for image, problems in failures:
        for problem in problems:
            in_runtime = problem.dll.lower() in rules().vc_runtime
            where = f"{problem.dll} of VC runtime 14.29" if in_runtime else problem.dll
            if problem.symbols:
                count = len(problem.symbols)
                lines.append(f"{image.label}: {where} lacks {count} of its imports:")
                lines += [f"    {demangle(name)}" for name in problem.symbols[:_SHOWN]]
                lines += [f"    and {count - _SHOWN} more"] if count > _SHOWN else []
            else:
                lines.append(f"{image.label}: needs {where}, which is not there.")
            fixes[_fix(image, problem, core)] = None
    heading = f"Windows would refuse to load this with {core.name} {core.tensorflow}:"
    return LinkError("\n  ".join([heading, *lines]), "\n".join(fixes))


def _fix(image: Image, problem: Unresolved, core: Core) -> str:
    if problem.dll.lower() in rules().vc_runtime:
        return "TF Java and many JDKs carry runtime 14.29: rebuild without the newer functions."
    if rules().is_core(problem.dll) and not problem.symbols:
        return "It is linked to another core: use `oplink relink`."
    if problem.dll.lower() != core.name.lower():
        return f"Supply a {problem.dll} that fits, as one more input."
    versions = records.versions_exporting(core_imports(image, core.name))
    if versions and minor(core.tensorflow) not in versions:
        return f"The library wants TensorFlow {span(versions)}, and the core is {core.tensorflow}."
    gaps = [g.reason for g in rules().gaps if any(g.contains in s for s in problem.symbols)]
    return (
        f"The library {gaps[0]}; `oplink build` runs it through the adapter."
        if gaps
        else "This build of the core exports too little; `oplink core` makes one that has more."
    )


def check_files(paths: Sequence[Path], core: Core, *, any_runtime: Sequence[Path] = ()) -> None:
    """Check finished DLLs against the core and each other, and ask delvewheel as well.

    Those in `any_runtime` may need a newer VC runtime than 14.29.
    """
    with ExitStack() as stack:
        images = {path: stack.enter_context(open_image(path, path.name)) for path in paths}
        providers = {core.name.lower(): stack.enter_context(core.open())}
        providers |= {path.name.lower(): image for path, image in images.items()}
        failures = [
            (image, problems)
            for path, image in images.items()
            if (problems := unresolved(image, providers, old_runtime=path not in any_runtime))
        ]
        if failures:
            raise refusal(failures, core)
        ours = {path: {i.dll.lower() for i in image.imports} for path, image in images.items()}
    for path, theirs in zip(ours, needed_by_delvewheel(list(ours)), strict=True):
        # pefile stops early in a long import table, so delvewheel may see fewer.
        if unseen := theirs - ours[path]:
            raise LinkError(
                f"delvewheel finds that {path.name} needs {', '.join(sorted(unseen))}, "
                "which the link check did not see.",
                "The file is damaged or oplink misreads it; please report this.",
            )


def needed_by_delvewheel(paths: Sequence[Path]) -> Iterator[set[str]]:
    """For each file in turn, the lower-case names of the DLLs that it imports."""
    for start in range(0, len(paths), _AT_ONCE):
        batch = paths[start : start + _AT_ONCE]
        finished = process.run([sys.executable, "-P", "-c", _PROGRAM, *batch], timeout=600)
        *answers, _ = finished.output.lower().split(f"{_END}\n")
        if len(answers) < len(batch):
            raise LinkError(
                f"delvewheel cannot read {batch[len(answers)].name}:\n{finished.tail(3)}"
            )
        for answer in answers:
            lines = map(str.strip, answer.splitlines())
            yield {line for line in lines if line.endswith((".dll", ".pyd", ".so", ".drv"))}


def meets_old_runtime(core: Core, host: Host | None = None) -> bool:
    """Whether libraries for this core must run on 14.29, which TF Java and many JDKs carry.

    A core is a Java host's if it lies among that host's DLLs, or has the name and size of one.
    """
    if host and host.traits.java_main:
        return True
    if any(path.name.lower() in _JAVA_ONLY for path in core.path.parent.iterdir()):
        return True
    found = (core.name.lower(), core.path.stat().st_size)
    return any(
        (record.file, record.size) == found and lookup.host(name).traits.java_main
        for name, record in records.cores().items()
    )
