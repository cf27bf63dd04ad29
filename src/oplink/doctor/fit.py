"""Whether op libraries and bindings fit the core that they will meet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from oplink.catalog import lookup, records
from oplink.catalog.hosts import minor, span
from oplink.catalog.rules import rules
from oplink.doctor import advice
from oplink.doctor.examine import File, is_c_api
from oplink.doctor.findings import Code, Command, Finding, readable, some
from oplink.doctor.setting import CoreInUse
from oplink.models.offers import catalog_targets, library_ops, some_hosts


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


def _unmendable(use: Use) -> list[str]:
    """The missing symbols that neither a rebind nor the bridge makes up for."""
    rebound = {rule.symbol for rule in rules().rebinds}
    return [name for name in use.missing if name not in rebound and not _in_gap(name)]


def _faults(use: Use) -> Iterator[Code]:
    core = use.core
    if core and core.is_legacy_java:
        yield "no-cpp-api"
        return
    if core and use.versions and core.minor not in use.versions:
        yield "other-version"
    elif _unmendable(use) or (core and use.dll == core.name and use.missing):
        yield "missing-symbols"
    if use.dll in rules().python_cores:
        # The libraries of oplink's own wheels are meant for Python, and use only its C API.
        if not is_c_api(use.symbols) or (core and core.name != use.dll):
            yield "python-core"
    elif core and use.dll != core.name:
        yield "other-core"


def library_findings(uses: Sequence[Use]) -> Iterator[Finding]:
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
        yield _finding(code, core, recipe, group)


def _finding(code: Code, core: CoreInUse | None, recipe: str | None, uses: list[Use]) -> Finding:
    labels = tuple(dict.fromkeys(use.file.label for use in uses))
    who = labels[0] + (f" (with {len(labels) - 1} more like it)" if labels[1:] else "")
    versions = _shared_versions(uses)
    missing = readable(name for use in uses for name in use.missing)
    fix, command = _fix(core, recipe, versions, uses)
    details: tuple[str, ...] = ()
    if code == "no-cpp-api":
        cause = f"{core} has no C++ op API, so it can load no op library, such as {who}."
        details, missing = _built_in(uses), ()
    elif code == "python-core":
        cause = f"{who} imports Python's core, {uses[0].dll}, which no other language has."
        missing = ()
    elif code == "other-core":
        cause = f"{who} imports {uses[0].dll}, and the core of {core} is {core and core.name}."
        missing = ()
    else:
        lack = f"lacks {len(missing)} of the symbols that it imports"
        details = some(missing)
        if code == "missing-symbols":
            cause = f"{who} cannot load: {core} {lack}."
        else:
            cause = f"{who} is built for TensorFlow {span(versions)}, not for {core}"
            cause += f", which {lack}." if missing else "."
            if command and (hosts := advice.hosts_of(versions)):
                details += (f"It fits: {some_hosts(hosts)}.",)
    return Finding(code, cause, fix, command, details, labels, missing)


def _shared_versions(uses: Sequence[Use]) -> set[str]:
    each = [set(use.versions) for use in uses]
    return set.intersection(*each) or set.union(*each)


def _fix(
    core: CoreInUse | None, recipe: str | None, versions: set[str], uses: list[Use]
) -> tuple[str, Command | None]:
    fits = core is None or not versions or core.minor in versions
    whole = not any(map(_unmendable, uses))
    plain = fits and whole and not any(_in_gap(name) for use in uses for name in use.missing)
    relinkable = core and core.argument and plain
    # Relinking to a core that the user has needs no download.
    named_host = core and core.is_named_host
    build = _build(recipe, core, versions, uses) if recipe else None
    if build and (named_host or not relinkable):
        return build
    if core and core.argument and relinkable:
        sources = list(dict.fromkeys(use.file.place.source for use in uses))
        out = str(Path("relinked").absolute())
        command = ("oplink", "relink", *sources, "--core", core.argument, "--out", out)
        keep_going = ("--keep-going",) if uses[0].file.place.archive else ()
        return "Relink to the core, and load the new DLLs.", command + keep_going
    if core is None:
        return "Add --host or --core, to get the command that relinks it.", None
    if core.is_legacy_java:
        return "Move to TF Java 0.3 or later, or to a core from `oplink core`.", None
    if not fits:
        return advice.use_other_host(versions), None
    symbols = [name for use in uses for name in use.symbols]
    fuller = advice.nearest_core(core.tensorflow, symbols)
    if fuller and fuller.minor == core.minor and fuller != core.host:
        return "This build of the core exports too little; use one that has more.", (
            advice.core_command(fuller)
        )
    return "Build the library from its source for this core, starting with `oplink new`.", None


def _build(
    recipe: str, core: CoreInUse | None, versions: set[str], uses: list[Use]
) -> tuple[str, Command] | None:
    """A bundle that holds the libraries. A whole wheel is also served by one that holds some."""
    fix = "Build a bundle for the host, and load the DLLs in its lib folder."
    wanted = {use.file.catalog[1] for use in uses if use.file.catalog}
    if command := advice.build_command(recipe, core, versions, wanted):
        return fix, command
    held = {one for one in wanted if advice.build_command(recipe, core, versions, [one])}
    if held and (command := advice.build_command(recipe, core, versions, held)):
        return f"{fix} None for this host has {', '.join(sorted(wanted - held))}.", command
    return None


def _built_in(uses: Sequence[Use]) -> tuple[str, ...]:
    """The ops of these libraries that a later legacy TF Java has in its core."""
    legacy = [host for host in lookup.hosts().values() if host.traits.borrows_core]
    libraries = {use.file.catalog for use in uses}
    ops = {
        op
        for target in catalog_targets()
        for library, defined in library_ops(target).items()
        if (target.recipe.name, library) in libraries
        for op in defined
    }
    lines = []
    for host in legacy:
        built_in = sorted(op for op in ops if host.name in records.core_ops().get(op, ()))
        if built_in:
            shown = sorted(built_in, key=lambda op: ("LSTM" not in op, op))
            lines.append(
                f"TensorFlow {host.minor} ({host.name}) has these built in, and needs no library "
                f"for them: {', '.join(some(shown))}."
            )
    return tuple(lines)


def binding_findings(use: Use) -> Iterator[Finding]:
    file, core = use.file, use.core
    if core is None:
        return
    if use.dll != core.name and not file.managed:
        cause = f"{file.label} imports {use.dll}, and the core of {core} is {core.name}."
        fix = "Use the binding and the core of one release."
        yield Finding("other-core", cause, fix, files=(file.label,))
    if not (missing := sorted(set(use.missing))):
        return
    effect = (
        "A call to one throws EntryPointNotFoundException." if file.managed else "It cannot load."
    )
    # A .NET binding finds an entry point at its first call, so one that no core has may be unused.
    wanted = [name for name in use.symbols if name in records.symbols() or not file.managed]
    other = advice.nearest_core(core.tensorflow, wanted) if set(missing) & set(wanted) else None
    named = readable(missing)
    yield Finding(
        "missing-entry-point",
        f"{core} lacks {len(missing)} of the entry points that {file.label} imports. {effect}",
        f"Use the core of TensorFlow {other.tensorflow}, which has them."
        if other
        else "Use the binding and the core of one release.",
        advice.core_command(other),
        some([f"{readable([name])[0]}: {advice.exporters(name)}" for name in missing]),
        (file.label,),
        named,
    )
