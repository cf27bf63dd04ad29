"""Measure the attributes of every op in each wheel's core, into recipes/records/op-attrs.json.

    python scripts/survey_attrs.py

It needs Windows or Wine. The cache keeps each core's answer, so a new core costs one run.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
import msgspec

from oplink import files
from oplink.binary.protos import attr_words, message
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Host, version_key
from oplink.catalog.records import RECORDS, AttrForm, AttrRecord
from oplink.cli.display import TerminalProgress
from oplink.cli.main import run
from oplink.errors import RunError
from oplink.hosts.plan import Step, follow
from oplink.hosts.provide import own_core
from oplink.hosts.runners import c_runner
from oplink.toolchains.machine import machine_for

Definitions = dict[str, dict[str, AttrForm]]


def measure(host: Host, cache: Cache) -> tuple[Definitions, bool]:
    """The core's op definitions, and whether it imports a node with an unknown attribute."""

    def ask(folder: Path) -> None:
        graph = message("GraphDef")
        graph.node.add(name="node", op="NoOp").attr.add(key="unknown").value.i = 1
        (folder / "graph").write_bytes(graph.SerializeToString())
        core = own_core(host, cache).path
        runner = c_runner(host.name, core, machine_for(WINDOWS, cache), cache)
        steps = [Step("listing its ops", ("ops",)), Step("a graph", ("graph", "graph", "", ""))]
        listed, imported = follow(runner, steps, folder)
        if listed.error or "unknown" not in (imported.error or "unknown"):
            raise RunError(f"{host.name} failed: {listed.error or imported.error}")
        (folder / "ops").write_bytes(listed.outputs[0])
        (folder / "refusal").write_bytes((imported.error or "").encode())

    folder = cache.folder("op-lists", files.key(host.archives[WINDOWS].digest), ask)
    ops = message("OpList", (folder / "ops").read_bytes()).op
    definitions = {op.name: {attr.name: _form(attr) for attr in op.attr} for op in ops}
    return definitions, not (folder / "refusal").read_bytes()


def _form(attr: Any) -> AttrForm:
    return AttrForm(
        attr_words(attr.default_value) if attr.HasField("default_value") else None,
        tuple(sorted(set(attr_words(attr.allowed_values)))) or None,
    )


def recorded(measured: Mapping[str, tuple[Definitions, bool]]) -> AttrRecord:
    """Only what each version changed. `measured` is by minor version, oldest first."""
    forms: dict[AttrForm, int] = {}
    ops: dict[str, dict[str, dict[str, int | None]]] = {}
    for version, (definitions, _) in measured.items():
        for op, attrs in definitions.items():
            history = ops.setdefault(op, {})
            for name in sorted({*history, *attrs}):
                form = forms.setdefault(attrs[name], len(forms)) if name in attrs else None
                changes = history.setdefault(name, {})
                if form != next(reversed(changes.values()), None):
                    changes[version] = form
    lenient = tuple(version for version, (_, ignores) in measured.items() if ignores)
    with_attrs = {op: ops[op] for op in sorted(ops) if ops[op]}
    return AttrRecord(tuple(measured), lenient, tuple(forms), with_attrs)


def encoded(record: AttrRecord) -> bytes:
    """One op or form to a line, which keeps the file small and its changes readable."""

    def text(value: object) -> str:
        return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))

    forms = ",\n".join(map(text, record.forms))
    ops = ",\n".join(f"{text(op)}:{text(attrs)}" for op, attrs in record.ops.items())
    head = f'"versions":{text(record.versions)},\n"lenient":{text(record.lenient)}'
    return f'{{{head},\n"forms":[\n{forms}],\n"ops":{{\n{ops}}}}}\n'.encode()


@click.command(help=__doc__)
def command() -> None:
    cache = Cache(progress=TerminalProgress())
    measured = {}
    for host in sorted(lookup.wheel_cores(), key=lambda host: version_key(host.tensorflow)):
        with cache.progress.step(host.name):
            measured[host.minor] = measure(host, cache)
    files.write_whole(RECORDS / "op-attrs.json", encoded(recorded(measured)))


if __name__ == "__main__":
    run(command)
