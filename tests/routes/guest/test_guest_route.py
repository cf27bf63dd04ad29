"""Which ops a guest gets, and the bundles that hold one."""

import shutil
import zipfile

import guest_tables
import pytest
from support.tools import manifest_of, oplink

from oplink.bundles.finished import unpack_libraries
from oplink.catalog import lookup, records
from oplink.catalog.answers import Answers
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.strict import load
from oplink.errors import InputError
from oplink.hosts import provide
from oplink.hosts.plan import follow, load_step
from oplink.routes.guest import definitions
from oplink.routes.guest.route import DEFINITIONS
from oplink.runcheck.cases import as_step, fault, ops_of

HOST = "tfjava-1.1.0"
GUESTS = [target for target in lookup.all_targets() if target.guest]
each_recipe = pytest.mark.parametrize(
    "target", [t for t in GUESTS if t.host.name == HOST], ids=lambda target: target.recipe.name
)


def shipped(target):
    return [op for ops in target.answers.ops.values() for op in ops]


@each_recipe
def test_every_op_of_the_wheel_is_shipped_or_in_the_core_or_left_out_by_name(target):
    of_wheel = records.library_ops()[target.recipe.name][target.release.version]
    left_out = [op for item in target.guest.left_out for op in item.ops]
    assert all(set(item.ops) <= set(of_wheel[item.library]) for item in target.guest.left_out)
    assert len({*shipped(target), *left_out}) == len(shipped(target)) + len(left_out)
    rest = {op for ops in of_wheel.values() for op in ops} - {*shipped(target), *left_out}
    assert all(HOST in records.core_ops()[op] for op in rest)


@each_recipe
def test_every_shipped_op_is_run_by_a_recorded_case(target):
    recorded = {target.answers_folder: target.answers}
    for path in target.answers_folder.glob("outside/answers.json"):
        recorded[path.parent] = load(path, Answers)
    run = {
        op
        for folder, answers in recorded.items()
        for case in answers.cases
        if case.graph and case.error is None
        for op in ops_of(case, folder)
    }
    assert set(shipped(target)) <= run


def test_no_host_has_an_op_twice():
    for host in {target.host.name for target in GUESTS}:
        ops = [op for target in GUESTS if target.host.name == host for op in shipped(target)]
        assert len(ops) == len(set(ops))
        assert not [op for op in ops if host in records.core_ops().get(op, ())]


def test_a_host_that_cannot_take_a_guest_gets_the_adapter():
    hosts = map(lookup.host, ("core-1.15.5", "tfjava-0.5.0", HOST))
    chosen = lookup.select("tensorflow-contrib", list(hosts))
    assert [target.route for target in chosen] == ["wheel", "adapter", "guest"]


@pytest.mark.parametrize("page", guest_tables.PAGES, ids=lambda page: page.name)
def test_the_manual_has_today_s_counts(page):
    assert page.read_text("utf-8") == guest_tables.updated(page)


@pytest.fixture(scope="module")
def contrib(windows, built):
    return built("build", "tensorflow-contrib", "--host", HOST)


@pytest.mark.real
def test_a_guest_s_bundle_has_the_very_files_of_the_adapter_s(contrib, built):
    args = ("build", "tensorflow-contrib", "--host", HOST, "--from", "adapter", "--no-verify")
    ours, theirs = manifest_of(contrib), manifest_of(built(*args))
    for key in ("libraries", "support"):
        hashes = {item["file"]: item["sha256"] for item in ours[key]}
        assert all(hashes[item["file"]] == item["sha256"] for item in theirs[key])
    assert (ours["guest"]["tensorflow"], ours["guest"]["needs_avx"]) == ("1.15.5", True)
    assert {library["check"] for library in ours["libraries"]} == {"run"}
    assert theirs["guest"] is None


@pytest.mark.real
@pytest.mark.parametrize(
    ("graph", "libraries"),
    [
        ("adapter/1.15.5/gather-tree.pb", ["contrib_beam_search_ops"]),
        pytest.param(
            "guest/1.15.5/forest",
            ["tf1_model_ops", "tf1_stats_ops"],
            marks=pytest.mark.exhaustive,
        ),
    ],
)
def test_a_model_brings_a_guest_only_if_it_needs_one(windows, built, graph, libraries):
    model = lookup.recipe_folder("tensorflow-contrib") / "answers" / graph
    bundle = built("build", "--for", model, "--host", HOST)
    manifest = manifest_of(bundle)
    assert [library["name"] for library in manifest["libraries"]] == libraries
    assert bool(manifest["guest"]) == (bundle.stat().st_size > 10**7) == ("guest" in graph)


@pytest.mark.real
@pytest.mark.exhaustive
def test_verify_checks_a_guest(contrib, tmp_path):
    oplink("verify", contrib)
    forged = tmp_path / contrib.name
    with zipfile.ZipFile(contrib) as old, zipfile.ZipFile(forged, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            if name == "manifest.json":
                head, _, tail = data.rpartition(b'"needs_avx": true')
                data = head + b'"needs_avx": false' + tail
            new.writestr(name, data)
    assert "`guest` is" in oplink("verify", forged, code=InputError.exit_code).stderr


@pytest.mark.real
@pytest.mark.exhaustive
@pytest.mark.parametrize("name", [HOST, "core-2.22.0"])
def test_guests_and_text_in_one_process(windows, built, cache, tmp_path, name):
    """The fronts must also register the very definitions that Linux has."""
    host, steps, checks = lookup.host(name), [], []
    runner = provide.start_host(host, WINDOWS, provide.own_core(host, cache), cache)
    recipes = {"tensorflow-text", *(target.recipe.name for target in GUESTS)}
    targets = [lookup.select(recipe, [host])[0] for recipe in sorted(recipes, reverse=True)]
    wanted = {}
    for target in targets:
        bundle = built("build", target.recipe.name, "--host", name, "--no-verify")
        libraries = unpack_libraries(bundle, tmp_path / target.recipe.name)
        steps += [load_step(path, runner) for path in libraries.values()]
        cases = [case for case in target.answers.cases if target.guest or case.model]
        checks += [(case, target.answers_folder) for case in cases]
        if target.guest:
            wanted |= definitions.read_ops((target.answers_folder / DEFINITIONS).read_bytes())
    loads = len(steps)
    steps += [as_step(*check, tmp_path / f"case{n}") for n, check in enumerate(checks)]
    outcomes = follow(runner, steps, tmp_path)
    assert [outcome.error for outcome in outcomes[:loads]] == [None] * loads
    registered = definitions.read_ops(b"".join(one.outputs[0] for one in outcomes[:loads]))
    assert {op: registered[op] for op in wanted} == wanted
    results = zip(checks, outcomes[loads:], strict=True)
    assert {case.name: why for (case, _), one in results if (why := fault(case, one))} == {}
    assert {"forest", "boosted-trees"} <= {case.name for case, _ in checks}
    shutil.rmtree(tmp_path)
