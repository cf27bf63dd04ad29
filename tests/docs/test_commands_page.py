"""docs/commands.md has a section for each command, with its options and its real output."""

import re
import shlex
import shutil

import click
import pytest
from support.pages import MODEL, ROOT, blocks, page
from support.reports import printed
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
def test_the_examples_print_what_the_page_shows(windows, wheel_of, core_of, tmp_path, monkeypatch):
    if windows.name != "wine":
        pytest.skip("the examples ran under Wine")
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / MODEL, "model")
    (tmp_path / "lines.txt").write_text("Hello world\nGrüße aus Köln\n", "utf-8")
    wheel = unzip(wheel_of("tensorflow-text==2.4.3"), tmp_path / "wheel")
    shutil.copy(next(wheel.rglob("_sentencepiece_tokenizer.so")), tmp_path)
    (tmp_path / "tensorflow_cc.dll").symlink_to(core_of("tfjava-0.3.3").path)
    for example in blocks(page("commands.md"), "console"):
        line, _, shown = example.removeprefix("$ oplink ").partition("\n")
        words = shlex.split(line)
        args = [str(next(tmp_path.glob(word))) if "*" in word else word for word in words]
        code, output = printed(*args)
        assert code == int(args[0] in ("doctor", "needs")), output
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
        assert re.search(pattern, " ".join(output.split())), f"oplink {line}\n{output}"
