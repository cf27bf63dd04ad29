"""The paperwork of the routes that compile. A made-up DLL spares the compiler its minutes."""

import pytest
from support.bundles import forged
from support.fake_pe import fake_dll

from oplink.bundles.build import build
from oplink.catalog import lookup, records
from oplink.catalog.records import TargetRecord
from oplink.errors import InputError
from oplink.routes.job import Options
from oplink.routes.source import route as source
from oplink.verify.verdict import verify

pytestmark = pytest.mark.real


def add_foreign(members, manifest):
    members["lib/foreign.dll"] = fake_dll()
    manifest["support"].append({"file": "lib/foreign.dll", "purpose": "an op library needs it"})


def add_library(members, manifest):
    first = manifest["libraries"][0]
    members["lib/foreign.dll"] = members[first["file"]]
    manifest["libraries"].append(first | {"file": "lib/foreign.dll", "name": "foreign", "ops": []})


def rename_an_op(members, manifest):
    file = manifest["libraries"][0]["file"]
    members[file] = members[file].replace(b"CholeskyBand", b"SomethingNew")


FORGERIES = {
    "lib/foreign.dll is no part": add_library,
    "No library needs lib/foreign.dll": add_foreign,
    "registers other ops": rename_an_op,
    "which is another library": lambda _, m: m["libraries"][0].update(origin="_other.so"),
    "`inputs` lacks": lambda _, m: m["inputs"].pop(1),
    "`left_out` has an entry": lambda _, m: m["left_out"].append({"library": "x", "reason": "-"}),
    "licences/tensorflow-LICENSE is missing": lambda m, _: m.pop("licences/tensorflow-LICENSE"),
}


@pytest.mark.parametrize("route", ["source", "source-adapter"])
def test_all_but_the_code_is_checked(route, cache, tmp_path, monkeypatch, no_link_check):
    (target,) = lookup.select("banded-matrices", [lookup.host("tfjava-0.5.0")], route=route)
    ((name, ops),) = target.known_ops().items()
    compiled = tmp_path / "bazel-out/opt/bin" / f"_{name}.so"
    compiled.parent.mkdir(parents=True)
    compiled.write_bytes(fake_dll({"tensorflow.dll": ["TF_Version"]}, code=" ".join(ops).encode()))
    monkeypatch.setattr(source, "prepare", lambda *_: "made up")
    monkeypatch.setattr(source, "_compile", lambda *_: {"default": [compiled]})
    monkeypatch.setattr("oplink.routes.source_adapter.route.require_supplied", lambda *_: None)
    monkeypatch.setattr(records, "targets", lambda: {target.name: TargetRecord("run-checked")})
    bundle = build(target, Options(tmp_path / "dist", verify=False), cache).path
    (item,) = verify(bundle, cache, run=False).unchecked
    assert "lib/" in item.claims and "compiled from source" in item.reason
    for words, change in FORGERIES.items():
        with pytest.raises(InputError, match=words):
            verify(forged(bundle, tmp_path, change), cache, run=False)
