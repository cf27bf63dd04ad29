import json
from pathlib import Path

import jsonschema
import pytest
from support.tools import oplink

from oplink.bundles.listing import entries
from oplink.catalog import lookup, records
from oplink.cli.commands.build import command as build

SCHEMA = json.loads((Path(__file__).parents[2] / "schemas/list-1.json").read_text("utf-8"))


def test_the_json_follows_the_schema():
    listing = json.loads(oplink("list", "--json").stdout)
    jsonschema.validate(listing, SCHEMA)
    assert [target["name"] for target in listing["targets"]] == [e.name for e in entries()]
    listing["targets"][0]["status"] = "fine"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(listing, SCHEMA)


def test_each_command_selects_its_own_target_and_no_other():
    found = entries()
    assert len({entry.name for entry in found}) == len(found)
    for entry in found:
        name, *args = entry.command
        if name == "core":
            assert lookup.made_cores()[args[0]].name == entry.host
            continue
        given = build.make_context(name, args).params
        hosts = [lookup.host(host) for host in given["hosts"]]
        (target,) = lookup.select(given["recipe"], hosts, *given["platforms"], given["route"])
        assert target.name == entry.name


def test_the_status_is_the_recorded_one(monkeypatch, capsys):
    from oplink.cli.commands.list import command

    first, second = entries()[:2]
    recorded = {
        first.name: records.TargetRecord("run-checked", "wine"),
        second.name: records.TargetRecord("does not fit"),
    }
    monkeypatch.setattr(records, "targets", lambda: recorded)
    command.main(["--all"], standalone_mode=False)
    found = sections(capsys.readouterr().out)
    for entry, status in ((first, "run-checked under Wine"), (second, "does not fit")):
        (row,) = found.pop(f"{entry.platform}: {status}")
        assert row.startswith(f"{entry.recipe} {entry.version} {entry.host} {entry.route}")
    assert all(title.endswith("never built") for title in found)
    assert sum(map(len, found.values())) == len(entries()) - 2


def sections(table):
    parts = (part.splitlines() for part in table.split("\n-- ")[1:])
    return {title: [" ".join(row.split()) for row in rows] for title, *rows in parts}


def listed(*args):
    return json.loads(oplink("list", "--json", *args).stdout)["targets"]


def test_filters_narrow_the_list():
    found = listed("TensorFlow_Text==2.7", "--host", "tfjava-0.4", "--platform", "Linux-x86_64")
    assert [one["name"] for one in found] == ["tensorflow-text-2.7.3-tfjava-0.4.2-linux-x86_64"]
    found = listed("--tensorflow", "v2.11.0", "--from", "source")
    assert {(one["tensorflow"], one["route"]) for one in found} == {("2.11.1", "source")}
    assert "No target passes" in oplink("list", "--tensorflow", "2.1").stdout
    assert "Did you mean 'tensorflow-text'?" in oplink("list", "tensorflow-txt", code=2).stderr


def test_the_table_has_a_row_for_each_family_and_minor_and_only_what_was_built(monkeypatch, capsys):
    from oplink.cli.commands.list import command

    recorded = {
        "tensorflow-text-2.7.3-tfjava-0.4.2-windows-x86_64": "run-checked",
        "tensorflow-text-2.7.3-tfjava-0.4.2-macosx-x86_64": "link-checked, not run",
        "tensorflow-text-2.7.3-tfjava-0.4.2-linux-x86_64": "does not fit",
        "banded-matrices-0.0.6-tfjava-1.2.0-windows-x86_64": "run-checked",
    }
    statuses = {name: records.TargetRecord(status) for name, status in recorded.items()}
    monkeypatch.setattr(records, "targets", lambda: statuses)
    command.main([], standalone_mode=False)
    found = sections(capsys.readouterr().out.split("\n\n")[0])
    families = {(host.kind, host.minor) for host in lookup.hosts().values()}
    assert sum(map(len, found.values())) == len(families)
    assert next(iter(found.items())) == (
        "On Windows: banded-matrices*",
        ["tfjava-1.2.0 2.21 not needed"],
    )
    assert found["On Windows: tensorflow-text"] == ["tfjava-0.4.2 0.4.0, 0.4.1 2.7 macosx needed"]
    assert "djl-0.36.0 0.29.0 to 0.35.1 2.16 needed" in found["On Windows: no recipe"]
