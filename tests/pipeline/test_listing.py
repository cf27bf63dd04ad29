import json
from pathlib import Path

import jsonschema
import pytest
from support.tools import oplink

from oplink.catalog import lookup, records
from oplink.cli.commands.build import command as build
from oplink.pipeline.listing import entries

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
            assert lookup.wheel_core(*args).name == entry.host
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
    command.main([], standalone_mode=False)
    rows = capsys.readouterr().out.splitlines()[2:]
    assert "run-checked under Wine" in rows[0]
    assert "does not fit" in rows[1]
    assert all("never built" in row for row in rows[2:])
