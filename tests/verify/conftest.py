import functools

import pytest

from oplink.bundles import checks


@pytest.fixture
def no_link_check(monkeypatch):
    """So that the paperwork alone must give a forgery away, and many can be tried."""
    monkeypatch.setattr(checks, "link_check", lambda *_: None)
    monkeypatch.setattr(checks, "host_info", functools.partial(_once, checks.host_info, {}))


def _once(host_info, seen, host, core, platform):
    key = (host.name, host.kind, core.name, core.sha256, platform)
    if key not in seen:
        seen[key] = host_info(host, core, platform)
    return seen[key]
