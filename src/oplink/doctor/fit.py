"""Whether op libraries and bindings fit the core that they will meet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oplink.binary.demangle import demangle
from oplink.catalog import lookup, records
from oplink.catalog.hosts import minor, span
from oplink.catalog.rules import rules
from oplink.doctor import advice
from oplink.doctor.advice import Advice, Lack
from oplink.doctor.examine import File, is_c_api, named_first
from oplink.doctor.facts import Facts
from oplink.doctor.findings import Code, Finding, distinct, readable, some
from oplink.doctor.setting import CoreInUse, Setting
from oplink.models.offers import known_libraries


@dataclass(frozen=True)
class Use:
    """What one file wants of a core."""

    file: File
    dll: str
    """The name under which it imports the core, in lower case."""
    symbols: tuple[str, ...]
    core: CoreInUse | None

    @property
    def missing(self) -> list[str]:
        return self.core.lacks(self.symbols) if self.core else []

    @property
    def versions(self) -> tuple[str, ...]:
        bundle = self.file.place.bundle
        if bundle:
            return (minor(bundle.host.tensorflow),)
        # Through an adapter, a library of any version meets only the core's C API.
        return () if is_c_api(self.symbols) else self.file.tensorflow


def _in_gap(symbol: str) -> bool:
    return any(gap.contains in symbol for gap in rules().gaps)


def _lacking(use: Use) -> list[str]:
    """The missing symbols that neither a rebind nor the adapter makes up for."""
    rebound = {rule.symbol for rule in rules().rebinds}
    return [name for name in use.missing if name not in rebound and not _in_gap(name)]


def _faults(use: Use) -> Iterator[Code]:
    core = use.core
    if core and core.is_legacy_java:
        yield "no-cpp-api"
        return
    if core and use.versions and core.minor not in use.versions:
        yield "other-version"
    elif _lacking(use) or (core and use.dll == core.name and use.missing):
        yield "missing-symbols"
    if use.dll in rules().python_cores:
        # The libraries of oplink's own wheels are meant for Python, and use only its C API.
        if not (core.is_python if core else is_c_api(use.symbols)):
            yield "python-core"
    elif core and use.dll != core.name:
        yield "other-core"


def library_findings(uses: Sequence[Use], setting: Setting) -> Iterator[Finding]:
    """The libraries of one package mostly share their fault, and so share a finding."""
    groups: dict[tuple[Code, CoreInUse | None, str | None, Path | None], list[Use]] = {}
    # A wheel is one recipe's, though the catalog may not know each of its libraries.
    wheels = {use.file.place.archive: use.file.catalog[0] for use in uses if use.file.catalog}
    for use in uses:
        place = use.file.place
        in_wheel = place.archive is not None and place.archive.suffix == ".whl"
        of_wheel = wheels.get(place.archive) if in_wheel else None
        recipe = use.file.catalog[0] if use.file.catalog else of_wheel
        for code in _faults(use):
            groups.setdefault((code, use.core, recipe, place.archive), []).append(use)
    for (code, core, recipe, _), group in groups.items():
        yield _finding(code, recipe, group, setting.user(core))


def _finding(code: Code, recipe: str | None, uses: list[Use], user: Facts) -> Finding:
    labels = distinct(use.file.label for use in uses)
    who, core, each = named_first(labels), uses[0].core, [set(use.versions) for use in uses]
    versions = set.intersection(*each) or set.union(*each)
    missing = readable(name for use in uses for name in use.missing)
    lack = f"lacks {len(missing)} of the symbols that it imports"
    fix, command, details = _advice(recipe, versions, uses, user)
    if code == "no-cpp-api":
        cause = f"{core} has no C++ op API, so it can load no op library, such as {who}."
        details, missing = (*_built_in(uses), *details), ()
    elif code == "python-core":
        cause = f"{who} imports Python's core, {uses[0].dll}, which no other language has."
        missing = ()
    elif code == "other-core":
        cause = f"{who} imports {uses[0].dll}, and the core of {core} is {core and core.name}."
        missing = ()
    elif code == "missing-symbols":
        cause = f"{who} cannot load: {core} {lack}."
    else:
        cause = f"{who} is built for TensorFlow {span(versions)}, not for {core}"
        cause += f", which {lack}." if missing else "."
        if command and (hosts := advice.hosts_of(versions, user)):
            details += (f"The library fits: {hosts}.",)
    return Finding(code, cause, fix, command, (*some(missing), *details), labels, missing)


def _advice(recipe: str | None, versions: set[str], uses: list[Use], user: Facts) -> Advice:
    core = uses[0].core
    fits = core is None or not versions or core.minor in versions
    plain = fits and not any(_lacking(use) or any(map(_in_gap, use.missing)) for use in uses)
    lack = Lack([recipe or ""], {use.file.catalog[1] for use in uses if use.file.catalog})
    owner = user if core else replace(user, versions=frozenset(versions) or None)
    built = advice.obtain(lack, owner) if recipe else None
    # Relinking to a core that the user has needs no download.
    if core and core.argument and plain and not (built and built.command and core.is_named_host):
        sources = dict.fromkeys(use.file.place.source for use in uses)
        options = ("--core", core.argument, "--out", str(Path("relinked").absolute()))
        keep_going = ("--keep-going",) if uses[0].file.place.archive else ()
        fix = "Relink the libraries to the core, and load the new DLLs."
        return Advice(fix, ("oplink", "relink", *sources, *options, *keep_going))
    if built and (built.command or user.language == "python"):
        return built
    if core is None:
        return Advice("Add --host or --core, to get the command that relinks the library.")
    if core.is_legacy_java:
        return Advice("Move to TF Java 0.3 or later, or to a core from `oplink core`.")
    if not fits and (hosts := advice.hosts_of(versions, user)):
        return Advice(f"Use a host of TensorFlow {span(versions)}: {hosts}.")
    cores = advice.cores(user, [name for use in uses for name in use.symbols]) if fits else ()
    if fuller := next((one for one in cores if one.minor == core.minor and one != core.host), None):
        fix = "Use a core that exports more than this build does."
        return Advice(fix, advice.core_command(fuller, user))
    return Advice("Build the library from its source for this core, starting with `oplink new`.")


def _built_in(uses: Sequence[Use]) -> Iterator[str]:
    """The ops of these libraries that a later legacy TF Java has in its core."""
    libraries = {use.file.catalog for use in uses}
    held = (ops for t, name, ops in known_libraries() if (t.recipe.name, name) in libraries)
    ops = sorted(frozenset[str]().union(*held), key=lambda op: ("LSTM" not in op, op))
    for host in (host for host in lookup.hosts().values() if host.traits.borrows_core):
        if built_in := [op for op in ops if host.name in records.core_ops().get(op, ())]:
            yield (
                f"TensorFlow {host.minor} ({host.name}) has these ops built in, and needs no "
                f"library for them: {', '.join(some(built_in))}."
            )


def binding_findings(use: Use, setting: Setting) -> Iterator[Finding]:
    file, core, user = use.file, use.core, setting.user(use.core)
    fix = "Use the binding and the core of one release."
    # A .NET binding finds an entry point at its first call, so one that no core has may be unused.
    managed = file.language == "dotnet"
    wanted = [name for name in use.symbols if name in records.symbols() or (core and not managed)]
    other = advice.nearest(advice.cores(user, wanted), core.tensorflow if core else None)
    if core is None:
        # A program's folder must hold its binding's core. A package need not.
        if file.place.group and not file.place.archive:
            cause = f"{file.label} calls {use.dll}, and {file.place.group} holds no usable core."
            fix = "Add the core that the binding came with" + (", or make one." if other else ".")
            command = advice.core_command(other, user)
            yield Finding("missing-dll", cause, fix, command, files=(file.label,))
        return
    if use.dll != core.name and not managed:
        cause = f"{file.label} imports {use.dll}, and the core of {core} is {core.name}."
        yield Finding("other-core", cause, fix, files=(file.label,))
    if missing := sorted(set(use.missing)):
        other = other if set(missing) & set(wanted) else None
        cause = f"{core} lacks {len(missing)} of the entry points that {file.label} imports, so "
        cause += "a call throws EntryPointNotFoundException." if managed else "it cannot load."
        fix = f"Use the core of TensorFlow {other.tensorflow}." if other else fix
        command, names = advice.core_command(other, user), readable(missing)
        details = some([f"{demangle(name)}: {advice.exporters(name)}" for name in missing])
        yield Finding("missing-entry-point", cause, fix, command, details, (file.label,), names)
