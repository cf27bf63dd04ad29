"""`oplink needs`."""

from pathlib import Path

import click

from oplink.cache.store import Cache
from oplink.catalog.targets import ROUTES
from oplink.cli import options
from oplink.cli.display import TerminalProgress, print_sections
from oplink.cli.reports import NOT_WELL, counted, print_command, print_json
from oplink.cli.text import echo, say
from oplink.models.needs import NeedsReport, needs
from oplink.projects.choice import choose_hosts


@click.command("needs")
@click.argument("model", type=options.EXISTING)
@click.option("--host", help="Such as tfjava-1.1.0.  [default: the one that suits the model best]")
@options.core
@options.project
@options.as_json
def command(
    model: Path,
    host: str | None,
    as_json: bool,
    core_file: Path | None = None,
    project: Path | None = None,
) -> int:
    """List the ops and attributes of a model that a host's core lacks, and what supplies them.

    MODEL is a SavedModel folder, a saved_model.pb or .pbtxt, a frozen graph, or a TF Hub .tar.gz
    or zip. The exit code is 0 only if the core, or a package that --project names, has every op,
    with the attributes that are used.
    """
    cache = Cache(progress=TerminalProgress())
    choice = choose_hosts(cache, [host] if host else [], core_file, project)
    if choice.project:
        from oplink.packages.shipped import FETCH, shipped_by  # slow to import

        with cache.scratch() as work:
            shipped = shipped_by(choice.project, choice.hosts[0], work)
        for sentence in shipped.absent:
            cache.progress.warn(f"{sentence} Its ops are not counted. {FETCH}")
        report = needs(model, choice.hosts[0], choice.core_file, shipped.holder)
    else:
        report = needs(model, next(iter(choice.hosts), None), choice.core_file)
    if as_json:
        print_json(report)
    else:
        _print(report, str(choice.core_file or report.host))
        if not choice.hosts:
            say(f"\n{report.host} suits this model best; --host or --project names another.")
    return 0 if report.ok else NOT_WELL


def _print(report: NeedsReport, name: str) -> None:
    core = f"The core of {name} (TensorFlow {report.tensorflow})"
    if packages := ", ".join(dict.fromkeys(item.package for item in report.shipped)):
        core += f", with the project's {packages},"
    ops = counted(report.model.ops, "op")
    if lacking := len({*(i.op for i in report.missing), *(i.op for i in report.unsupplied)}):
        say(f"{core} cannot run {lacking} of the {ops} of this model.")
    elif report.ok:
        other = "other " * bool(packages)
        say(f"{core} has all that this model uses ({ops}). It needs no {other}op library.")
    else:
        say(f"{core} has the {ops} of this model, and may not compute what the model means.")
    alike: dict[tuple[str, str], list[str]] = {}
    for item in report.unsupplied:
        alike.setdefault((item.reason, item.advice), []).extend([] if item.attribute else [item.op])
    for (reason, advice), names in alike.items():
        nothing = f"Nothing supplies {', '.join(names)}. " if names else ""
        say(f"\n{nothing}{reason}\n  {advice}")
    for mismatch in report.attributes:
        if mismatch.effect == "ignored":
            say(f"\n{mismatch.reason}\n  The answers may be wrong: `oplink compare` checks them.")
    if report.missing:
        echo()
        bundles: dict[str, list[tuple[str, int, str]]] = {}
        for need in report.missing:
            bundles.setdefault(need.bundle, []).append((need.op, need.nodes, need.library))
        print_sections(("Op", "Nodes", "Library"), bundles)
    for library, why in {item.library: item.broken for item in report.missing}.items():
        if why:
            say(f"\n{library} loads on {name} and then fails: {why}.")
    if report.command:
        compiled = any(ROUTES[item.route].compiles for item in report.missing)
        say(f"\nBuild the libraries{' (with MSVC and Bazel)' if compiled else ''}:")
        print_command(report.command)
        if packages:
            say("The new package replaces the project's, so add a --for for each other model.")
    harmless = {f"{m.attribute} of {m.op}" for m in report.attributes if m.effect == "harmless"}
    if harmless:
        say(f"note: The core logs and ignores, with no effect: {', '.join(sorted(harmless))}.")
    for note in report.notes:
        say(f"note: {note}")
