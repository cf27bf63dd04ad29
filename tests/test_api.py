"""oplink.api, and the one pipeline function behind it and the command line."""

import re
import shutil
import uuid

import pytest
from support import pages
from support.models import graph_def
from support.tools import require_windows_programs

from oplink import api
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.errors import UsageError
from oplink.packages import produce
from oplink.projects.choice import Choice


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"formats": "zip,mavn"}, "Did you mean 'maven'?"),
        ({"platforms": ["linux-x86"]}, "Did you mean 'linux-x86_64'?"),
        ({"route": "wheels"}, "Did you mean 'wheel'?"),
        ({"model": "nowhere"}, "nowhere does not exist"),
        ({"group": "com.acme"}, "Add --format maven"),
        ({"hosts": "core-2.10.1", "formats": "maven"}, "not a Java host"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(arguments, message, tmp_path):
    with pytest.raises(UsageError, match=re.escape(message)):
        api.build(**arguments, out=tmp_path / "out", cache=api.Cache(offline=True))
    assert not (tmp_path / "out").exists()


def test_the_format_is_checked_against_the_host_that_a_model_leads_to(tmp_path):
    (tmp_path / "m.pb").write_bytes(graph_def(["CaseFoldUTF8"]))
    wanted = {"model": tmp_path / "m.pb", "platforms": "linux-x86_64", "formats": "nupkg"}
    with pytest.raises(UsageError, match="windows-x86_64 only"):
        api.build("tensorflow-text==2.18.1", **wanted, cache=api.Cache(offline=True))


def test_a_model_of_core_ops_gives_an_empty_outcome_and_prints_nothing(tmp_path, capsys):
    (tmp_path / "m.pb").write_bytes(graph_def(["Const"]))
    outcome = api.build(model=tmp_path / "m.pb", hosts="tfjava-0.5.0", out=tmp_path / "out")
    assert outcome == api.Outcome(sufficient=("tfjava-0.5.0",))
    assert capsys.readouterr() == ("", "")


def test_a_projects_platform_that_nothing_fits_is_passed_over_unless_it_is_asked_for():
    cache, warnings = api.Cache(), []
    cache.progress.warn = warnings.append
    every = ("linux-x86_64", "linux-arm64", WINDOWS)
    choice = Choice((lookup.host("tfjava-0.5.0"),), platforms=every)
    targets = produce.targets_of(produce.Wanted(), choice, cache)
    assert [target.platform for target in targets] == [WINDOWS]
    assert [text.split()[7] for text in warnings] == ["linux-x86_64.", "linux-arm64."]
    with pytest.raises(UsageError, match="does not fit tfjava"):
        produce.targets_of(produce.Wanted(platforms=["linux-arm64"]), choice, cache)


def test_the_page_names_everything():
    assert [name for name in api.__all__ if f"`{name}" not in pages.page("api.md")] == []


@pytest.mark.real
def test_the_pages_script_works(tmp_path, monkeypatch, capsys):
    require_windows_programs()
    shutil.copytree(pages.ROOT / pages.MODEL, tmp_path / "model")
    monkeypatch.chdir(tmp_path)
    (script,) = pages.blocks(pages.page("api.md"), "python")
    exec(script, {})
    assert capsys.readouterr().out.split()[1:] == ["run-checked"]
    assert (
        api.verify(next(tmp_path.glob("dist/*.zip")), run=False).status == "link-checked, not run"
    )
    assert list(tmp_path.glob("dist/maven/com/example/*-for-*/*/*.jar"))


@pytest.mark.real
def test_a_model_that_lost_its_variables_is_not_up_to_date(tmp_path):
    require_windows_programs()
    model = shutil.copytree(pages.ROOT / pages.MODEL, tmp_path / "model")
    # The cache outlives the test, and knows each model that an earlier run has checked.
    (model / "assets").mkdir(exist_ok=True)
    (model / "assets/unique.txt").write_text(uuid.uuid4().hex)

    def reused():
        return api.build(model=model, hosts="tfjava-0.5.0", out=model / "dist").bundles[0].reused

    assert [reused(), reused()] == [False, True]
    next(model.glob("variables/*.data*")).unlink()
    assert not reused()
