import pytest
from support.tools import oplink

from oplink.catalog import lookup
from oplink.pipeline.scaffold import write_op


@pytest.mark.parametrize(
    ("folder", "recipe"),
    [("Edge Detect", "edge-detect"), ("日本", "my-op"), ("tensorflow", "my-tensorflow")],
)
def test_the_recipe_and_its_check_are_named_after_the_folder(tmp_path, folder, recipe):
    write_op(tmp_path / folder)
    (target,) = lookup.select(str(tmp_path / folder), [lookup.host("tfjava-1.1.0")])
    library = recipe.replace("-", "_")
    assert (target.recipe.name, target.route) == (recipe, "source")
    assert target.release.source.targets == (f"//:{library}.dll",)
    assert f'"{library}.dll"' in (tmp_path / folder / "BUILD.bazel").read_text()
    assert [case.library for case in target.answers.cases] == [library]


def test_a_fresh_repository_counts_as_empty(tmp_path):
    (tmp_path / ".git").mkdir()
    assert "oplink build ." in oplink("new", ".", cwd=tmp_path).stdout


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "recipe.toml").write_text("mine")
    assert "not empty" in oplink("new", tmp_path, code=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
