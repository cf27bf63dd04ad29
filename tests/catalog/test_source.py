import msgspec
import pytest

from oplink.catalog import lookup
from oplink.catalog.source import Source
from oplink.resources import PATCHES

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
    used = {name for target in RELEASES.values() for name in target.release.source.patches}
    assert used == {path.relative_to(PATCHES).as_posix() for path in PATCHES.rglob("*.patch")}


@pytest.mark.parametrize("target", RELEASES.values(), ids=RELEASES)
def test_every_library_has_answers_waiting_for_its_first_build(target):
    checked = {case.library for case in target.answers.cases}
    for label in target.release.source.targets:
        file = label.replace(":", "/").rpartition("/")[2]
        assert file.lstrip("_").rpartition(".")[0] in checked


@pytest.mark.parametrize("target", RELEASES.values(), ids=RELEASES)
def test_a_hash_that_no_download_gave_says_where_it_is_from(target):
    archive = target.release.source.archive
    assert archive.size or archive.stated_by or not archive.digest
