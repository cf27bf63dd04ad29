"""Shared fixtures. Tests marked `real` use the ordinary cache, which OPLINK_CACHE moves.

That cache holds what earlier runs left. A test that expects work to be done needs inputs that no
run has had, or a cache of its own.
"""

import functools
import tempfile

import pytest
from hypothesis import settings
from support.tools import oplink, require_windows_programs

from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.hosts import provide
from oplink.toolchains.machine import machine_for

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SLOWEST = (
    "tests/routes/source/test_source_route.py",
    "tests/test_windows_python.py",
    "tests/packages/python/test_wheel.py",
    "tests/packages/python/test_keras_2_wheels.py",
    "tests/routes/source_adapter/test_compiled_once.py",
    "tests/routes/source/test_source_trees.py",
    "tests/compare/test_in_real_hosts.py",
    "tests/verify/test_every_claim.py",
    "tests/packages/java/test_java_projects.py",
    "tests/packages/dotnet/test_dotnet_projects.py",
    "tests/docs/test_java_page.py",
    "tests/packages/test_paste.py",
    "tests/native/test_linux_answers.py",
    "tests/test_workflows.py",
)


def pytest_collection_modifyitems(config, items):
    # In a parallel run the slowest files start first, so that no worker ends alone.
    if hasattr(config, "workerinput"):
        places = {config.rootpath / name: place for place, name in enumerate(SLOWEST)}
        items.sort(key=lambda item: places.get(item.path, len(places)))


@pytest.fixture(scope="session")
def _caches(tmp_path_factory):
    """Apart from pytest's folders, which it lists each time that it makes one: slow under Wine."""
    return tmp_path_factory.mktemp("caches")


@pytest.fixture(autouse=True)
def _own_cache(request, _caches, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)  # a test of GitHub's log sets it itself
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    monkeypatch.delenv("COLUMNS", raising=False)
    if not request.node.get_closest_marker("real"):
        monkeypatch.setenv("OPLINK_CACHE", tempfile.mkdtemp(dir=_caches))


@pytest.fixture(scope="session")
def cache():
    return Cache()


@pytest.fixture(scope="session")
def windows(cache):
    """Runs Windows programs, natively or under Wine."""
    require_windows_programs()
    return machine_for(WINDOWS, cache)


@pytest.fixture(scope="session")
def core_of(cache):
    """A host's name -> its real Windows core."""
    return lambda host: provide.own_core(lookup.host(host), cache)


@pytest.fixture(scope="session")
def wheel_of(cache):
    """`RECIPE==VERSION` -> the real wheel."""

    def fetch(requirement, platform=WINDOWS):
        target = lookup.select(requirement, platform=platform)[0]
        return cache.fetch(target.release.wheels[platform])

    return fetch


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The arguments of `oplink` -> the one zip that they build, once in a session. Read only."""

    @functools.cache
    def build(*args):
        out = tmp_path_factory.mktemp("dist")
        oplink(*args, "--out", out)
        (bundle,) = out.glob("*.zip")
        return bundle

    return build
