"""Which wheels a project gets, and in which Python."""

import json
import re

import pytest
from support.tools import oplink

from oplink.catalog import lookup, records
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.rules import tools
from oplink.hosts.python_packages import in_each_python, python_of
from oplink.projects.choice import choose_hosts

HOSTS = [host for host in lookup.hosts().values() if host.traits.is_python]
TEXT, ADDONS = "tensorflow-text", "tensorflow-addons"
LISTED = {"requirements.txt": "tensorflow==2.22.0\n"}


@pytest.mark.parametrize("host", HOSTS, ids=lambda host: host.name)
def test_a_host_runs_in_each_of_its_pythons_and_by_default_in_the_newest(host):
    hosts = in_each_python(host)
    assert tuple(hosts) == records.releases()["tensorflow"][host.tensorflow].pythons[WINDOWS]
    assert [*hosts.values()][-1] == host
    for python, one in hosts.items():
        assert python_of(one) == python
        assert f"/python@{python}." in tools().python_of(python)[0].address


def chosen(folder, cache, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return choose_hosts(cache, project=folder)


@pytest.mark.parametrize(
    ("texts", "python"),
    [
        ({}, "3.14"),
        ({".python-version": "3.12.4\n"}, "3.12"),
        ({".python-version": "# ours\ncpython@3.10\n"}, "3.10"),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.10,<3.14"'}, "3.13"),
        ({"Pipfile": '[requires]\npython_version = "3.11"'}, "3.11"),
        ({".venv/pyvenv.cfg": "version_info = 3.13.1", ".python-version": "3.12"}, "3.13"),
        ({"env/conda-meta/python-3.12.4-h1_0.json": "{}"}, "3.12"),
    ],
)
def test_the_run_check_has_the_project_s_python(texts, python, tmp_path, cache):
    (host,) = chosen(tmp_path, cache, LISTED | texts).hosts
    assert (host.name, python_of(host)) == ("python-2.22", python)


def test_a_python_that_its_tensorflow_lacks_is_named(tmp_path, cache, monkeypatch):
    warnings = []
    monkeypatch.setattr(cache.progress, "warn", warnings.append)
    chosen(tmp_path, cache, LISTED | {".python-version": "3.9"})
    assert re.search(r"Python is 3\.9, .* is for Python 3\.10 to 3\.14", warnings[0])


@pytest.mark.parametrize(
    ("texts", "recipes"),
    [
        (LISTED, ()),
        ({"requirements.txt": "tensorflow==2.22.0\nTensorFlow_Addons[tensorflow]"}, (ADDONS,)),
        (
            {"requirements.txt": f"tensorflow==2.22.0\n{TEXT}; os_name != 'nt'\n{ADDONS}==0.22.0"},
            (TEXT, ADDONS),
        ),
        (
            LISTED | {"poetry.lock": f'[[package]]\nname = "{ADDONS}"\nversion = "0.23.0"'},
            (ADDONS,),
        ),
        (LISTED | {"Pipfile.lock": json.dumps({"default": {ADDONS: {}}})}, (ADDONS,)),
        (LISTED | {"env/Lib/site-packages/tensorflow_addons-0.2.dist-info/RECORD": ""}, (ADDONS,)),
        # Upstream has a wheel of Addons for this TensorFlow.
        ({"requirements.txt": f"tensorflow==2.14.1\n{TEXT}\n{ADDONS}"}, (TEXT,)),
    ],
)
def test_a_project_gets_the_wheels_that_it_needs(texts, recipes, tmp_path, cache):
    assert chosen(tmp_path, cache, texts).recipes == recipes


@pytest.mark.real
def test_addons_gives_linux_s_answers_in_the_newest_python(windows, tmp_path):
    """A wheel is written only if every recorded call agrees."""
    printed = oplink("build", ADDONS, "--host", "python-2.22", "--out", tmp_path)
    assert "run it in Python 3.14" in printed.stdout + printed.stderr
    assert list(tmp_path.glob("tensorflow_addons-0.23.0+oplink.tf2.22.*.whl"))
