"""Addons and tf.contrib through the adapter."""

import random

import pytest
from google.protobuf.text_format import MessageToString
from msgspec.structs import replace
from support.long_running import Server
from support.releases import released_oplink
from support.tools import manifest_of
from trials.compare import SAME_ERROR, SAME_SHAPES, compare
from trials.graphs import Node, Type, read_definitions, scalar
from trials.sides import HEAP_CHECKS, Side
from trials.trial import Trial

from oplink.bundles.finished import unpack_libraries
from oplink.catalog import lookup, records
from oplink.catalog.hosts import WINDOWS, version_key
from oplink.hosts.plan import Step, follow
from oplink.hosts.provide import start_host
from oplink.resources import RECIPES
from oplink.runcheck.cases import ops_of
from oplink.runcheck.check import run_check

ADDONS, CONTRIB = "tensorflow-addons", "tensorflow-contrib"
ADAPTER = ("--from", "adapter")
HOSTS = ("tfjava-1.1.0", "core-2.22.0")


def target_of(recipe, host="tfjava-1.1.0"):
    return lookup.select(recipe, [lookup.host(host)], route="adapter")[0]


@pytest.mark.parametrize("recipe", [ADDONS, CONTRIB])
def test_every_host_from_2_5_on_is_reached_outside_python(recipe):
    targets = (t for t in lookup.recipe_targets(RECIPES / recipe) if t.route == "adapter")
    reached = {t.host.name for t in targets if not t.host.traits.is_python}
    later = (host for host in lookup.hosts().values() if version_key(host.minor) >= (2, 5))
    assert reached == {host.name for host in later if not host.traits.is_python}


def test_a_host_keeps_the_bundle_that_it_had():
    def names(recipe, *hosts):
        return [
            t.name.removesuffix(f"-{WINDOWS}")
            for t in lookup.select(recipe, [*map(lookup.host, hosts)])
        ]

    assert names(ADDONS, "core-2.14.1") == [f"{ADDONS}-0.22.0-core-2.14.1"]
    assert names("banded-matrices", "tfjava-1.1.0") == ["banded-matrices-0.2.1-tfjava-1.1.0"]
    assert {f"{CONTRIB}-1.15.5-tfjava-{v}" for v in ("legacy-1.15.0", "1.1.0")} <= {*names(CONTRIB)}


@pytest.mark.parametrize("recipe", [ADDONS, CONTRIB])
def test_each_op_has_a_right_input_and_a_wrong_one(recipe):
    target = target_of(recipe)
    every = {op for ops in records.library_ops()[recipe]["adapter"].values() for op in ops}
    for fails in (False, True):
        cases = (case for case in target.answers.cases if bool(case.error) == fails)
        assert {op for case in cases for op in ops_of(case, target.answers_folder)} >= every


@pytest.mark.real
@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize(("recipe", "count"), [(ADDONS, 7), (CONTRIB, 5)])
def test_it_gives_linuxs_answers_with_no_compiler(built, windows, recipe, count, host):
    manifest = manifest_of(built("build", recipe, "--host", host, *ADAPTER))
    assert [library["check"] for library in manifest["libraries"]] == ["run"] * count
    cases = [case.name for case in target_of(recipe, host).answers.cases]
    assert manifest["cases"] == [name for name in cases if name != "parse-time"]
    assert f"{ADDONS} 0.18.0" in manifest["kernels"]["note"]


@pytest.mark.real
def test_contribs_ops_are_defined_as_in_1_15(built, windows, core_of, cache, tmp_path):
    host, target = lookup.host(HOSTS[1]), target_of(CONTRIB, HOSTS[1])
    libraries = unpack_libraries(built("build", CONTRIB, "--host", host.name, *ADAPTER), tmp_path)
    steps = [Step(name, ("load", windows.path(path))) for name, path in libraries.items()]
    runner = start_host(host, WINDOWS, core_of(host.name), cache)
    now = read_definitions(follow(runner, [*steps, Step("all", ("ops",))], tmp_path)[-1].outputs[0])
    then = read_definitions((target.answers_folder / "definitions.pb").read_bytes())
    assert not [op for op in now if op.startswith("Addons>")]
    differences = {}
    for op, definition in then.items():
        # Neither more types nor a new attribute with a default keeps an old graph from loading.
        known = {attr.name: attr.allowed_values for attr in definition.attr}
        for attr in list(now[op].attr):
            if attr.name not in known and attr.HasField("default_value"):
                now[op].attr.remove(attr)
            elif set() < set(known[attr.name].list.type) <= set(attr.allowed_values.list.type):
                attr.allowed_values.CopyFrom(known[attr.name])
        if now[op] != definition:
            differences[op] = [
                MessageToString(one, as_one_line=True) for one in (definition, now[op])
            ]
    assert len(then) == 16 and differences == {}


@pytest.mark.real
@pytest.mark.parametrize("order", [1, -1])
def test_three_bundles_and_an_earlier_release_s_share_one_jvm(
    built, windows, core_of, cache, tmp_path, order
):
    host = lookup.host(HOSTS[0])
    bundles = {
        recipe: built("build", recipe, "--host", host.name, *ADAPTER)
        for recipe in (ADDONS, CONTRIB)
    }
    bundles["tensorflow-text"] = built("build", "--host", host.name)
    if order < 0:
        released_oplink("c344fa4", "build", "--host", host.name, "--no-verify", "--out", tmp_path)
        (bundles["tensorflow-text"],) = tmp_path.glob("*.zip")
    libraries, cases = {}, []
    for recipe in list(bundles)[::order]:
        target = target_of(recipe)
        libraries |= unpack_libraries(bundles[recipe], tmp_path / recipe)
        plain = (case for case in target.answers.cases if case.graph and not case.since)
        cases += [replace(case, graph=str(target.answers_folder / case.graph)) for case in plain]
    assert (tmp_path / "tensorflow-text/lib/oplink_adapter.dll").exists()
    runner = start_host(host, WINDOWS, core_of(host.name), cache)
    report = run_check(runner, libraries, cases, tmp_path, cache)
    ops = [op for registered in report.ops.values() for op in registered]
    assert len(ops) == len(set(ops)) == 11 + 6 + (38 if order > 0 else 36)
    assert all(map(report.ran, libraries))


def shape_trials():
    """Seeded static shapes, of which about half have the right ranks."""
    rng, real, whole = random.Random(0), scalar("float32", 0), scalar("int32", 0)
    cost = {"kernel_size": 1, "max_displacement": 2, "stride_1": 1, "stride_2": 2, "pad": 2}
    for op, inputs, ranks, attrs in [
        ("AdjustHsvInYiq", [real] * 4, [3, 0, 0, 0], {}),
        ("CorrelationCost", [real] * 2, [4, 4], cost),
        ("CorrelationCostGrad", [real] * 3, [4, 4, 4], cost),
        ("EmbeddingBag", [whole, real, real], [2, 2, 2], {}),
        ("EmbeddingBagGrad", [whole, real, real, real], [2, 2, 2, 2], {}),
        ("EuclideanDistanceTransform", [scalar("uint8", 0)], [4], {"dtype": Type("float32")}),
        ("GatherTree", [whole] * 4, [3, 3, 1, 0], {}),
        ("ImageConnectedComponents", [real], [3], {}),
        ("Resampler", [real] * 2, [4, 3], {}),
        ("ResamplerGrad", [real] * 3, [4, 3, 3], {}),
        ("SkipGramGenerateCandidates", [whole] * 5 + [scalar("bool", 0)], [1] + [0] * 5, {}),
    ]:
        for number in range(30):
            sizes = [3, 3, 3, -1] + [2] * (number % 2)
            given = [rng.randrange(5) if rng.random() < 0.15 else rank for rank in ranks]
            shapes = [None if rng.random() < 0.15 else rng.choices(sizes, k=n) for n in given]
            node = Node(f"Addons>{op}", inputs, attrs)
            yield Trial(f"{op}/{number}", node, "shape inference", shapes=tuple(shapes))


@pytest.mark.real
def test_shape_functions_give_what_they_give_in_their_own_core(
    built, windows, core_of, cache, tmp_path
):
    def side(route):
        bundle = built("build", ADDONS, "--host", "core-2.10.1", "--from", route, "--no-verify")
        libraries = [*unpack_libraries(bundle, tmp_path / route).values()]
        return Side(None, libraries, cache).in_c(core_of("core-2.10.1").path)

    report = compare(side("wheel"), side("adapter"), list(shape_trials()))
    assert not report.differences, "\n\n".join(report.differences)
    assert len({op for op, verdict in report.verdicts if verdict == SAME_SHAPES}) == 11
    assert any(verdict == SAME_ERROR for _, verdict in report.verdicts)


@pytest.mark.real
@pytest.mark.exhaustive
def test_memory_is_flat_over_10_000_calls(built, windows, core_of, tmp_path):
    target = target_of(ADDONS, HOSTS[1])
    server = Server(
        built("build", ADDONS, "--host", HOSTS[1]), core_of(HOSTS[1]), tmp_path, windows
    )
    for case in target.answers.cases:
        if case.name not in ("embedding-bag-grad-error", "parse-time"):  # neither imports
            few = case.error or "large" in case.name or "distance" in case.name
            server.add_case(case, target.answers_folder, 2000 if few else 10_000)
    grown, cases = server.run("many_calls")[0]["many_calls"], server.setup["cases"]
    assert {name: size for name, size in grown.items() if size >= 8 * cases[name]["calls"]} == {}
    assert server.run("each_case", env=HEAP_CHECKS)[1].count(":heap:") == 0
