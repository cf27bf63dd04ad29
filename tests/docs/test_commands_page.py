"""docs/commands.md has a section for each command, with its options and its real output."""

import re
import shutil

import click
import pytest
from support.pages import MODEL, ROOT, blocks, page, run_as_shown
from support.tools import unzip

from oplink.cli.main import oplink as cli

SECTIONS = dict(re.findall(r"(?ms)^## ([a-z]+)\n(.*?)(?=^## )", page("commands.md")))


@pytest.mark.parametrize("name", cli.list_commands(None))
def test_a_commands_own_section_describes_each_option_and_has_an_example(name):
    prose, _, example = SECTIONS[name].partition("```console\n")
    options = (p for p in cli.get_command(None, name).params if isinstance(p, click.Option))
    described = set(re.findall(r"`(--[a-z-]+)", prose)) - {"--help"}
    assert described == {spelling for option in options for spelling in option.opts}
    assert example.startswith(f"$ oplink {name} ")


@pytest.mark.real
def test_the_examples_print_what_the_page_shows(windows, wheel_of, core_of, tmp_path):
    if windows.name != "wine":
        pytest.skip("the examples ran under Wine")
    shutil.copytree(ROOT / MODEL, tmp_path / "model")
    (tmp_path / "lines.txt").write_text("Hello world\nGrüße aus Köln\n", "utf-8")
    wheel = unzip(wheel_of("tensorflow-text==2.4.3"), tmp_path / "wheel")
    shutil.copy(next(wheel.rglob("_sentencepiece_tokenizer.so")), tmp_path)
    (tmp_path / "tensorflow_cc.dll").symlink_to(core_of("tfjava-0.3.3").path)
    for example in blocks(page("commands.md"), "console"):
        run_as_shown(example, tmp_path)
