"""`oplink needs`: what a model needs besides a host's core."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from msgspec import Struct

from oplink.catalog import lookup
from oplink.catalog.hosts import Host, version_key
from oplink.catalog.index import proven
from oplink.catalog.targets import Route
from oplink.models.graphs import Graph
from oplink.models.op_attrs import Effect
from oplink.models.prescription import Asker, Command, build, build_for, obstacle
from oplink.models.read import read_model
from oplink.models.supply import Supply, best_supply, recorded_as, supply


class ModelInfo(Struct, frozen=True):
    path: str
    form: str
    tags: tuple[str, ...]
    tensorflow: str | None
    nodes: int
    ops: int


class MissingOp(Struct, frozen=True):
    """An op that a bundle supplies."""

    op: str
    nodes: int
    library: str
    recipe: str
    version: str
    route: Route
    bundle: str
    broken: str | None


class UnsuppliedOp(Struct, frozen=True):
    op: str
    nodes: int
    reason: str
    advice: str
    attribute: str | None = None


class ShippedOp(Struct, frozen=True):
    """An op that one of the project's packages has."""

    op: str
    nodes: int
    package: str


class AttributeMismatch(Struct, frozen=True):
    """An attribute that the host's definition of an op does not take, and the versions that do."""

    op: str
    attribute: str
    nodes: int
    effect: Effect
    reason: str
    tensorflow: tuple[str, ...]


class NeedsReport(Struct, frozen=True):
    """What `oplink needs --json` prints. Readers must ignore keys that they do not know."""

    format: Literal[1]
    ok: bool
    model: ModelInfo
    host: str
    tensorflow: str
    missing: tuple[MissingOp, ...]
    unsupplied: tuple[UnsuppliedOp, ...]
    command: tuple[str, ...] | None
    attributes: tuple[AttributeMismatch, ...] = ()
    notes: tuple[str, ...] = ()
    shipped: tuple[ShippedOp, ...] = ()


def needs(
    path: Path,
    host: Host | None,
    core_file: Path | None = None,
    holder: Callable[[str, str | None], str | None] = lambda *_: None,
) -> NeedsReport:
    """With no host, the report is for the one that suits the model best.

    `core_file` is where a host of the user's own came from. `holder` takes an op and its
    library, and gives the package of the user's project that has the op.
    """
    graph = read_model(path).graph
    found = (
        supply(graph.ops, host, proven(host), graph.attrs)
        if host
        else best_supply(graph.ops, graph.attrs)
    )
    # A library that is known to fail is no help, even if it is shipped.
    wanted: dict[str, str | None] = {s.op: s.library for s in found.supplied if not s.broken}
    wanted |= {item.op: None for item in found.unsupplied if not item.attribute}
    held = {op: package for op in sorted(wanted) if (package := holder(op, wanted[op]))}
    whole = replace(found, unsupplied=tuple(u for u in found.unsupplied if u.op not in held))
    found = replace(whole, supplied=tuple(s for s in found.supplied if s.op not in held))
    asker = Asker(host, str(core_file.absolute()) if core_file else None)
    doubts = [item for item in found.mismatches if item.effect != "harmless"]
    refused = {(item.op, item.reason): item.nodes for item in doubts}
    nodes = sum(graph.ops.values())
    return NeedsReport(
        format=1,
        ok=not (found.supplied or found.unsupplied or doubts),
        model=ModelInfo(str(path), graph.form, graph.tags, graph.tensorflow, nodes, len(graph.ops)),
        host=found.host.name,
        tensorflow=found.host.tensorflow,
        missing=tuple(
            MissingOp(
                item.op,
                graph.ops[item.op],
                item.library,
                item.target.recipe.name,
                item.target.release.version,
                item.target.route,
                item.target.name,
                f"{item.broken.reason}; it works on {item.broken.works_on}"
                if item.broken
                else None,
            )
            for item in found.supplied
        ),
        unsupplied=tuple(
            UnsuppliedOp(
                item.op,
                refused.get((item.op, item.reason), graph.ops[item.op]),
                item.reason,
                item.advice,
                item.attribute,
            )
            for item in found.unsupplied
        ),
        command=_command(path, graph, whole, asker) if found.supplied else None,
        attributes=tuple(
            AttributeMismatch(m.op, m.attribute, m.nodes, m.effect, m.reason, m.versions)
            for m in found.mismatches
        ),
        notes=tuple(_notes(graph, found)),
        shipped=tuple(ShippedOp(op, graph.ops[op], package) for op, package in held.items()),
    )


def _command(path: Path, graph: Graph, found: Supply, asker: Asker) -> Command | None:
    """What builds the libraries, on a host where they work. None if no build would help."""
    if broken := next((item.broken for item in found.supplied if item.broken), None):
        other = lookup.host(broken.works_on)
        alike = [host for host in lookup.hosts().values() if host.kind == found.host.kind]
        found = best_supply(graph.ops, graph.attrs, [other] if other in alike else alike or [other])
    if found.unsupplied or any(item.broken for item in found.supplied):
        return None
    targets = [target for target, _ in found.bundles()]
    if found.ignored:  # `build --for` refuses such a model
        return build(targets[0], asker) if len(targets) == 1 else None
    return build_for(str(path.absolute()), targets, asker)


def _notes(graph: Graph, found: Supply) -> Iterator[str]:
    """What stands in the way of a build, and what the records cannot show."""
    host = found.host
    if lacking := obstacle([item.target for item in found.supplied]):
        yield lacking
    if (core := recorded_as(host)) != host.name:
        yield f"This core is taken to have the ops of {core}; its own were not measured."
    if graph.tensorflow and version_key(graph.tensorflow)[:2] > version_key(host.minor):
        yield f"TensorFlow {graph.tensorflow} saved the model, and is newer than the host."
    if found.supplied:
        yield "The attributes of op libraries' ops were not compared; the build loads the model."
    elif not found.unsupplied:
        yield "Whether each op has a kernel for its types shows only when the model runs."
