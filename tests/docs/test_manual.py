"""The README and the reference pages agree with the product."""

import re
import shlex

import click
import pytest
import targets_table

from oplink.catalog import lookup, records
from oplink.catalog.hosts import version_key
from oplink.cli.main import oplink as cli
from oplink.resources import PACKAGE, RECIPES

ROOT = RECIPES.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
COMMANDS = {name: cli.get_command(None, name) for name in cli.list_commands(None)}


def options_of(command):
    return {n for p in command.params if isinstance(p, click.Option) for n in p.opts} | {"--help"}


def test_the_table_of_targets_is_current():
    assert targets_table.PAGE.read_text("utf-8") == targets_table.updated()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_commands_and_hosts_exist(page):
    text = page.read_text("utf-8")
    for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for line in re.findall(r"(?m)(?:^|`)oplink ([a-z]+(?: [^`\n]*)?)(?=`|$)", text):
        name = line.split()[0]
        if name in COMMANDS:
            assert set(re.findall(r"(?<!\S)--[a-z-]+", line)) <= options_of(COMMANDS[name]), line
    for host in re.findall(r"--host ([a-z][\w.-]*\d)", text):
        lookup.host(host)


def test_every_option_and_setting_is_documented():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    wanted = {option for command in COMMANDS.values() for option in options_of(command)}
    for source in PACKAGE.rglob("*.py"):
        wanted |= set(re.findall(r'environ\.get\("(OPLINK_\w+)', source.read_text("utf-8")))
    assert {word for word in wanted - {"--help"} if word not in manual} == set()


def test_the_table_of_avx_is_the_measured_one():
    cores = [host for host in lookup.hosts().values() if host.kind == "core"]
    rows = re.findall(
        r"(?m)^\| (\d.*) \| (yes|no) \|$", (ROOT / "docs/cores.md").read_text("utf-8")
    )
    stated = {
        host.name: answer == "yes"
        for spans, answer in rows
        for ends in (span.split(" to ") for span in spans.split(", "))
        for host in cores
        if version_key(ends[0]) <= version_key(host.minor) <= version_key(ends[-1])
    }
    assert stated == {host.name: records.cores()[host.name].needs_avx for host in cores}


@pytest.mark.real
def test_the_readme_leads_from_symptom_to_bundle(windows, wheel_of, core_of, tmp_path):
    from support.tools import oplink, unzip

    (target,) = lookup.select(chosen=[lookup.host("tfjava-0.5.0")])
    wheel = unzip(wheel_of("tensorflow-text==2.10.0"), tmp_path / "wheel")
    values = {
        "FILE": next(wheel.rglob("_sentencepiece_tokenizer.so")),
        "MODEL": target.answers_folder / "sentencepiece_model",
        "CORE": core_of("tfjava-0.5.0").path,
    }
    jobs = (ROOT / "README.md").read_text("utf-8").split("| You want to | Run |\n|---|---|\n")[1]
    rows = jobs.split("\n\n")[0].splitlines()
    table = [re.fullmatch(r"\| .* \| `oplink (.*)` \|", row)[1] for row in rows]
    native = "org.tensorflow:tensorflow-core-api:0.3.3:windows-x86_64"
    (tmp_path / "build.gradle").write_text(f"dependencies {{ implementation '{native}' }}")
    run_elsewhere = ("core 2.10", "build --host python-2.22 --format wheel")
    for number, line in enumerate(line for line in table if line not in run_elsewhere):
        values["DIR"] = tmp_path / f"folder{number}"
        args = [values.get(word, word) for word in shlex.split(line)]
        finds_a_problem = args[0] in ("doctor", "needs")
        result = oplink(*args, code=int(finds_a_problem), cwd=tmp_path)
        assert not finds_a_problem or re.search("oplink (build|relink)", result.stdout)
    assert {path.suffix for path in (tmp_path / "dist").rglob("*")} >= {".zip", ".jar", ".pom"}
