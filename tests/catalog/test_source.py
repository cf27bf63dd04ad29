import msgspec
import pytest

from oplink.catalog import lookup
from oplink.catalog.python_wheels import changes_for
from oplink.catalog.source import Source
from oplink.resources import PATCHES
from oplink.routes.source import route as source_route
from oplink.routes.source import trees as source_trees

RELEASES = {
    f"{target.recipe.name}-{target.release.version}": target
    for target in lookup.all_targets()
    if target.route == "source"
}


@pytest.mark.parametrize(
    "keys",
    [
        {"targets": []},
        {"targets": ["--run_under=x"]},
        {"patches": ["../x.patch"]},
        {"licences": ["/x"]},
        {"licences": ["C:x"]},
        {"flags": ["//:x"]},
        {"bazel": "latest"},
        {"keep": ["a/*"]},
    ],
)
def test_bad_keys_are_refused(keys):
    msgspec.convert({"targets": ["//:x"]}, Source)
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert({"targets": ["//:x"], **keys}, Source)


def test_the_recipes_use_exactly_the_patches_that_exist():
    used = {path for target in RELEASES.values() for path in source_trees.recipe_files(target)}
    adapters = [target.recipe.adapter for target in RELEASES.values() if target.recipe.adapter]
    used |= {PATCHES / name for adapter in adapters for name in adapter.python_patches}
    wheels = (target for target in lookup.all_targets() if target.host.traits.is_python)
    used |= {PATCHES / n for target in wheels for one in changes_for(target) for n in one.patches}
    assert used == set(PATCHES.rglob("*.*"))


@pytest.mark.parametrize("target", RELEASES.values(), ids=RELEASES)
def test_every_library_has_answers_waiting_for_its_first_build(target):
    checked = {case.library for case in target.answers.cases}
    for label in target.release.source.targets:
        file = label.replace(":", "/").rpartition("/")[2]
        assert file.lstrip("_").rpartition(".")[0] in checked


@pytest.mark.parametrize("target", RELEASES.values(), ids=RELEASES)
def test_every_input_is_pinned_by_a_download_or_by_a_named_file(target):
    for pin in source_route.pins(target):
        assert pin.digest
        assert pin.stated_by or (pin.purl and pin.size)
