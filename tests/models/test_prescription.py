"""Every build that `doctor` and `needs` print resolves to a target that holds the library."""

from dataclasses import replace

import pytest
from support.messages import explain
from support.models import graph_def

from oplink.catalog import index, lookup, records
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.records import TargetRecord
from oplink.catalog.targets import ROUTES
from oplink.cli.main import oplink as cli
from oplink.models.needs import needs
from oplink.models.offers import library_ops
from oplink.models.prescription import Asker
from oplink.models.supply import supply

# One op of each library that any Windows target has, built or not.
OPS = sorted({min(ops) for t in index.windows_targets() for ops in library_ops(t).values() if ops})
# A library registers it, and no Windows core has its kernel, which only the doctor knows.
OPS.remove("NcclAllReduce")


@pytest.fixture(autouse=True)
def no_compiler(monkeypatch):
    monkeypatch.setenv("OPLINK_MSVC", "none")


def parsed(command):
    """The parameters that the real `build` command takes from these words."""
    assert command[:2] == ("oplink", "build")
    return cli.get_command(None, "build").make_context("build", list(command[2:])).params


def assert_buildable(target, op):
    holders = [name for name, ops in library_ops(target).items() if op in ops]
    assert holders, (target.name, op)
    assert not {item.library for item in target.broken} >= set(holders), (target.name, op)
    hosts = [target.host]
    if target.route == "adapter":  # the same for every host of a version
        hosts = [host for host in lookup.hosts().values() if host.minor == target.host.minor]
    statuses = {replace(target, host=host).status for host in hosts}
    assert statuses - {"never built", "does not fit"}, target.name
    assert not ROUTES[target.route].compiles, target.name
    release = target.recipe.adapted if target.route == "adapter" else target.release
    assert release.wheels[target.platform].digest, target.name


def doctors_targets(asker):
    """Each op for which the doctor prints a build, with the target that the build selects."""
    resolved = {}
    for op in OPS:
        (finding,) = explain(f"Op type not registered '{op}' {HINTS[asker.platform]}", None, asker)
        command = finding.command
        if command and command[1] == "build":
            if command not in resolved:
                given = parsed(command)
                hosts, (platform,) = (
                    map(lookup.host, given["hosts"]),
                    given["platforms"] or [WINDOWS],
                )
                (resolved[command],) = lookup.select(
                    given["recipe"], list(hosts), platform, given["route"]
                )
            yield op, resolved[command]


HINTS = {WINDOWS: "", "linux-x86_64": "/home/ann", "macosx-arm64": "darwin aarch64"}


@pytest.mark.parametrize("host", lookup.hosts().values(), ids=lambda host: host.name)
def test_the_commands_for_a_host(host, tmp_path):
    printed = dict(doctors_targets(Asker(host)))
    for op, target in printed.items():
        assert target.host == host
        assert_buildable(target, op)
    model = tmp_path / "graph.pb"
    for op in OPS:
        model.write_bytes(graph_def([op]))
        report = needs(model, host)
        if report.command:
            (name,) = parsed(report.command)["hosts"]
            (item,) = supply([op], lookup.host(name)).supplied
            assert_buildable(item.target, op)
        assert (op in printed) == (host.name in (report.command or ())), op


@pytest.mark.parametrize("platform", HINTS)
@pytest.mark.parametrize("language", [None, "java", "djl", "dotnet", "c"])
def test_the_commands_for_a_language_and_a_platform(language, platform):
    asker = Asker(platform=platform, language=language)
    printed = dict(doctors_targets(asker))
    for op, target in printed.items():
        assert (target.host in asker.candidates(), target.platform) == (True, platform)
        assert_buildable(target, op)
    assert ("RougeL" in printed) == (platform == WINDOWS or language in (None, "java"))


def test_a_build_that_needs_a_compiler_is_printed_only_where_there_is_one(monkeypatch):
    def answer():
        return explain("Op type not registered 'CholeskyBand'", lookup.host("tfjava-1.1.0"))[0]

    assert (answer().command, "no MSVC" in answer().fix) == (None, True)
    monkeypatch.setattr("oplink.models.prescription.find_msvc", object)
    monkeypatch.setattr("shutil.which", lambda name: name)
    assert answer().command == ("oplink", "build", "banded-matrices", "--host", "tfjava-1.1.0")


@pytest.mark.parametrize("better", ["tensorflow-addons", "tensorflow-text"])
def test_of_two_recipes_with_an_op_the_better_proven_is_advised(monkeypatch, tmp_path, better):
    host = lookup.host("tfjava-0.3.3")
    statuses = dict(records.targets())
    for target in index.offered(host):
        status = "run-checked" if target.recipe.name == better else "loaded, not run"
        statuses[target.name] = TargetRecord(status)
    op = "SharedBy" + better.rpartition("-")[2]
    shared = {"tensorflow-addons": "image_ops", "tensorflow-text": "mst_ops"}
    for target in index.offered(host):
        if library := shared.get(target.recipe.name):
            monkeypatch.setitem(library_ops(target), library, frozenset([op]))
    monkeypatch.setattr(records, "targets", lambda: statuses)
    (tmp_path / "graph.pb").write_bytes(graph_def([op]))
    assert needs(tmp_path / "graph.pb", host).missing[0].recipe == better
    (finding,) = explain(f"Op type not registered '{op}'", host)
    assert (finding.command[2], better in finding.cause) == (better, True)
