import pytest


@pytest.fixture
def isolated(tmp_path, monkeypatch):
    """Keep the user's own repositories, settings and environment out."""
    for name in ("NUGET_PACKAGES", "VIRTUAL_ENV", "CONDA_PREFIX", "GRADLE_USER_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
