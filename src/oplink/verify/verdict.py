"""Checking a finished bundle on its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from oplink.bundles import checks
from oplink.bundles.core_bundle import core_answers
from oplink.bundles.finished import read_manifest
from oplink.bundles.manifest import Manifest, Status
from oplink.bundles.sbom import lib_hashes
from oplink.cache.store import Cache
from oplink.catalog import lookup, records
from oplink.catalog.answers import Case
from oplink.catalog.hosts import WINDOWS, Host
from oplink.catalog.targets import Target
from oplink.errors import InputError, RunError, UsageError
from oplink.hosts import provide
from oplink.hosts.cores import Core, read_core
from oplink.hosts.python_packages import in_each_python
from oplink.routes.adapter.dlls import known_broken
from oplink.runcheck.check import RunReport, run_check
from oplink.toolchains.machine import why_not
from oplink.verify.claims import binaries, coherence, members, provenance
from oplink.verify.rebuild import check_files
from oplink.verify.unpacked import DLLS, Unchecked, Unpacked

_OWN_RECIPE = "If it was built from a recipe of your own, give that folder with --recipe."
_NOT_RUN = (
    "Its DLLs were not run, because they could not be checked against pinned inputs. "
    "If you trust them, add --require-run."
)


@dataclass(frozen=True)
class Verdict:
    manifest: Manifest
    status: Status
    """What was established now, whatever the manifest says."""
    cases: int
    notes: tuple[str, ...] = ()
    """What limits the verdict."""
    unchecked: tuple[Unchecked, ...] = ()
    """Every claim and file that was neither confirmed nor found false."""
    signed: tuple[str, ...] = ()
    """The files that differ from the manifest by an Authenticode signature, and by no more."""


def verify(
    path: Path,
    cache: Cache,
    *,
    core: Core | None = None,
    run: bool = True,
    recipe: Path | None = None,
    require_run: bool = False,
) -> Verdict:
    """Check the manifest's claims and the links and, where it can run, run the bundle's cases.

    `recipe` is the folder of a recipe that the catalog lacks. DLLs that do not match pinned inputs
    could hold any code, so they run only with `recipe` or `require_run`.
    """
    manifest = read_manifest(path)
    with cache.scratch() as folder:
        with cache.progress.step(f"Unpack {path.name}"):
            signed = members.unpack_signed(path, manifest, folder)
        bundle = Unpacked(path, manifest, folder, tuple(signed))
        bundle.require(coherence.incoherent(manifest))
        bundle.require(coherence.against_file_name(manifest, path.name))
        host = _claimed_host(bundle, core)
        target = _target(bundle, host, recipe)
        cases, cases_folder, notes = _cases(bundle, target)

        own = _claimed_core(bundle, host, core, cache)
        if own:
            bundle.require(binaries.against_core(manifest, host, own, signed))
        runs_in = host
        if core and not (own and own.sha256 == core.sha256):
            if manifest.kind == "core":
                raise UsageError(f"{path} is a core itself.", "Check it without --core.")
            runs_in = provide.file_host(core)
            notes.append(f"It was checked against {core.path}, not the core that it was built for.")
        else:
            core = own
        assert core, "only a core that was given can take the place of the bundle's"
        paths = [folder / file for file in lib_hashes(manifest)]
        with cache.progress.step(f"Link check of {len(paths)} files"):
            checks.link_check(paths, core, manifest.platform, runs_in)
        bundle.require(binaries.against_files(manifest, folder))
        with cache.progress.step("Compare with what a build gives"):
            unchecked = check_files(bundle, host, target, own, cache)

        report, repeated = None, False
        if place := why_not(manifest.platform):
            notes.append(f"For the run check, run this {place}.")
        elif run and not (recipe or require_run) and any(DLLS in u.claims for u in unchecked):
            notes.append(_NOT_RUN)
        elif run:
            with cache.progress.step(f"Run check in {runs_in.name}"):
                report = run_check(
                    provide.start_host(runs_in, manifest.platform, core, cache),
                    {library.name: folder / library.file for library in manifest.libraries},
                    cases or (),
                    cases_folder,
                    cache,
                    broken=known_broken(target, core) if target else (),
                )
            bundle.require(binaries.against_ops(manifest, report.ops), RunError)
            if repeated := cases is not None and bundle.is_of_this_version:
                bundle.require(binaries.against_run(manifest, report), RunError)
    unchecked += [*_check_ops(bundle, target, report), *_history(manifest, repeated=repeated)]
    notes += [f"{item.library} is known to be broken." for item in manifest.known_broken]
    passed = len(report.passed) if report else 0
    status = checks.status(report)
    if require_run and status != "run-checked":
        raise RunError(f"{path.name} is {status}.", " ".join(notes))
    return Verdict(manifest, status, passed, tuple(notes), tuple(unchecked), bundle.signed)


def _check_ops(
    bundle: Unpacked, target: Target | None, report: RunReport | None
) -> Iterator[Unchecked]:
    manifest = bundle.manifest
    target = target if bundle.is_of_this_version else None  # the records are this version's
    recorded = provenance.recorded_ops(manifest, target) if target else {}
    bundle.require(provenance.against_records(manifest, recorded))
    others = [library for library in manifest.libraries if library.name not in recorded]
    if report:
        others = [one for one in others if set(one.ops) != set(report.ops[one.name])]
    elif target and target.rule.as_released and target.answers.ops:
        bundle.require(binaries.against_ops(manifest, target.known_ops() | recorded))
    if names := ", ".join(library.name for library in others):
        reason = "more are registered than listed by" if report else "only a run can tell those of"
        yield Unchecked(("libraries.ops",), f"{reason} {names}")


def _history(manifest: Manifest, *, repeated: bool) -> Iterator[Unchecked]:
    """What the manifest says of its build, which leaves no trace in the files."""
    if manifest.ran_on and repeated:
        yield Unchecked(("ran_on",), "where the build ran its cases leaves no trace")
    elif manifest.ran_on:
        claims = ("status", "ran_on", "cases", "libraries.check")
        yield Unchecked(claims, "the build's cases were not run again")
    if coherence.is_subset(manifest):
        yield Unchecked(("name",), "only its model can tell which libraries it needs")


def _claimed_host(bundle: Unpacked, given: Core | None) -> Host:
    claimed = bundle.manifest.host
    if known := lookup.hosts().get(claimed.name):
        stated = {item.address for item in bundle.manifest.inputs}
        alike = in_each_python(known).values()
        known = next((one for one in alike if one.archives[WINDOWS].address in stated), known)
        bundle.require(provenance.against_host(bundle.manifest, known))
        return known
    if given is None:
        raise UsageError(
            f"The bundle is for {claimed.name}, which the catalog lacks.",
            f"Give its {claimed.core} with --core.",
        )
    # A host that a later oplink knows is checked from C, like any core that is given as a file.
    return Host(claimed.name, "file", claimed.tensorflow, {})


def _target(bundle: Unpacked, host: Host, recipe: Path | None) -> Target | None:
    """None for a core, and for a recipe that is neither given nor in the catalog."""
    path, manifest = bundle.path, bundle.manifest
    if manifest.kind == "core" or not (recipe or manifest.recipe in lookup.recipe_names()):
        return None
    folder = lookup.recipe_folder(str(recipe.absolute()) if recipe else manifest.recipe)
    fix = "" if recipe else _OWN_RECIPE
    wanted = (manifest.recipe, manifest.version, manifest.platform, manifest.route)
    for target in lookup.recipe_targets(folder, [host]):
        if (target.recipe.name, target.release.version, target.platform, target.route) == wanted:
            if bundle.is_of_this_version:
                bundle.require(provenance.against_target(manifest, target), fix=fix)
            return target
    if not recipe and not bundle.is_of_this_version:
        return None
    raise InputError(
        f"{recipe or 'The catalog'} has no {manifest.recipe} {manifest.version} for {host.name} "
        f"on {manifest.platform} by the {manifest.route} route, so {path} cannot be checked.",
        fix or "Give the recipe that it was built from.",
    )


def _cases(
    bundle: Unpacked, target: Target | None
) -> tuple[Sequence[Case] | None, Path, list[str]]:
    """Those that the bundle must pass, their folder, and notes on the others."""
    manifest = bundle.manifest
    if manifest.kind == "core":
        answers, folder = core_answers()
    elif target:
        answers, folder = target.answers, target.answers_folder
    else:
        lacks = f"The catalog lacks {manifest.recipe} {manifest.version}."
        return None, Path(), [f"{lacks} To run its cases, add --recipe DIR."]
    later = [case for case in answers.cases if case.since and manifest.built_before(case.since)]
    cases = [case for case in answers.cases if case not in later]
    if bundle.is_of_this_version:
        bundle.require(provenance.against_cases(manifest, cases))
    else:
        broken = {item.library for item in manifest.known_broken}
        cases = [case for case in cases if case.library not in broken]
    present = {library.name for library in manifest.libraries}
    unfixed = ", ".join(case.name for case in later if case.library in present)
    note = f"oplink {manifest.oplink} built it, before the fixes that these cases show: {unfixed}."
    return cases, folder, [f"{note} Build it again to get them."] if unfixed else []


def _claimed_core(bundle: Unpacked, host: Host, given: Core | None, cache: Cache) -> Core | None:
    """The core that the manifest describes. None if another is given, and it is not at hand."""
    manifest = bundle.manifest
    if (file := f"lib/{manifest.host.core}") in (hashes := lib_hashes(manifest)):
        return replace(read_core(bundle.folder / file), known_sha256=hashes[file])
    if given and (
        given.sha256 == manifest.host.core_sha256 or provide.file_host(given).name == host.name
    ):
        return given
    # What has the size of the host's core is that core, unless the manifest's hash is false.
    record = records.cores().get(host.name)
    if given and not (record and record.size == given.path.stat().st_size):
        return None
    return provide.link_core(host, manifest.platform, cache)
