import re
import zipfile
from itertools import product
from pathlib import Path

import pytest
from msgspec.structs import replace
from support import bundles
from support.tools import oplink

from oplink import files
from oplink.bundles.finished import Bundle
from oplink.bundles.listing import entries
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.errors import UsageError
from oplink.packages import formats as packages
from oplink.packages.java import jar, maven, packager
from oplink.projects.found import Dependency


def hashes(folder):
    """Each file's hash, which SHA256SUMS must state."""
    found = {p.name: files.sha256(p) for p in folder.iterdir() if p.name != "SHA256SUMS"}
    lines = (folder / "SHA256SUMS").read_text().splitlines()
    assert sorted(lines) == sorted(f"{digest}  {name}" for name, digest in found.items())
    return found


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["build", "--format", "zip,jars"], "Did you mean 'jar'?"),
        (["build", "--format", ""], "Choose from: zip, jar, nupkg, maven, wheel."),
        (["core", "2.10", "--format", "jar"], "core-2.10.1 is not a Java host"),
        (["build", "--host", "core-2.10.1", "--format", "jar", "--for", "."], "not a Java host"),
        (["build", "--platform", "linux-x86_64", "--format", "nupkg"], "windows-x86_64 only"),
        (
            ["build", "tensorflow-contrib", "--host=tfjava-legacy-1.12.0", "--format=jar,nupkg"],
            "never carries one. For .NET, the host is core-1.12.0.",
        ),
    ],
)
def test_a_format_that_cannot_be_had_is_refused_before_any_work(args, message, tmp_path):
    assert message in oplink(*args, "--offline", code=2, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == []


def test_every_format_needs_a_bundle_and_every_bundle_a_format():
    uses = [(lookup.host(name), WINDOWS) for name in ("tfjava-legacy-1.12.0", "core-1.12.0")]
    packages.check_formats(["jar", "nupkg"], uses)
    with pytest.raises(UsageError, match="not a Java host"):
        packages.check_formats(["jar"], uses)


def test_a_bundle_that_cannot_take_a_format_gets_the_others(tmp_path):
    cache, warnings = Cache(), []
    cache.progress.warn = warnings.append
    made = [bundles.made_up(tmp_path, platform=name) for name in (WINDOWS, "linux-arm64")]
    windows, linux = bundles.packed(made, ["zip", "nupkg"], tmp_path, cache)[0]
    assert [path.suffix for path in windows.packages + linux.packages] == [".zip", ".nupkg", ".zip"]
    # On Windows, pytest's own folder can be deep enough to earn a warning.
    others = [text for text in warnings if not text.startswith("Paths in the cache ")]
    assert [text.partition(". ")[0] for text in others] == [f"{linux.manifest.name} gets no nupkg"]


def test_a_package_is_written_again_only_if_it_or_its_bundle_changed(tmp_path):
    def up_to_date(**changes):
        made = bundles.made_up(tmp_path, **changes)
        bundle = Bundle(made.path, made.manifest, reused=True)
        return bundles.packed([bundle], ["nupkg"], tmp_path / "out", Cache())[0][0].reused

    assert [up_to_date(), up_to_date()] == [False, True]
    before = hashes(tmp_path / "out")
    next((tmp_path / "out").glob("*.nupkg")).write_bytes(b"damaged")
    assert not up_to_date()
    assert hashes(tmp_path / "out") == before
    assert not up_to_date(libraries={"lib/a.dll": b"new"})
    assert hashes(tmp_path / "out").items() > before.items()


@pytest.mark.real
def test_real_packages_are_valid_and_reproduce(tmp_path):
    args = ["build", "--host", "tfjava-0.5.0", "--no-verify", "--out"]
    everything, alone = tmp_path / "everything", tmp_path / "alone"
    oplink(*args, everything, "--format", "zip,jar,nupkg")
    for path in everything.iterdir():
        if path.suffix in (".zip", ".jar", ".nupkg"):
            with zipfile.ZipFile(path) as package:
                bundles.check_sbom(package)

    elsewhere = {"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "1"}
    oplink(*args, alone, "--format", "jar,nupkg", env=elsewhere)
    assert len(hashes(alone)) == 5
    assert hashes(alone) == {n: h for n, h in hashes(everything).items() if not n.endswith(".zip")}
    again = oplink(*args, alone, "--format", "nupkg,jar", "--offline").stdout
    assert "1 of 1 up to date already" in again
    assert f"are in {alone}" in again


@pytest.fixture
def no_jdk(tmp_path, monkeypatch):
    monkeypatch.setattr(packager, "compile_loader", lambda *_: tmp_path)


@pytest.mark.parametrize("kind", ["jar", "maven", "nupkg"])
def test_a_version_names_its_bytes_whatever_machine_ran_the_check(kind, no_jdk, tmp_path):
    def written(out, homepage=None, **changes):
        made = bundles.made_up(tmp_path, **changes)
        bundles.packed([made], [kind], tmp_path / out, homepage=homepage)
        found = (tmp_path / out).rglob("*ops*1.2.3*")
        return {p.name: p.read_bytes() for p in found if p.suffix in (".jar", ".pom", ".nupkg")}

    first = written("first")
    assert first
    assert all(re.search(r"1\.2\.3[-.][1-9]\d{8}\.", name) for name in first)
    assert written("checked", status="run-checked", ran_on="wine", cases=("a",)) == first
    others = [
        written("code", libraries={"lib/a.dll": b"edited"}),
        written("licence", licence="MIT"),
        written("release", oplink="9.0.0"),
        *([written("homepage", "https://example.com")] if kind != "nupkg" else []),
    ]
    assert [name for other in others for name in other if name in first] == []


def test_every_path_of_every_target_and_format_has_at_most_150_characters(no_jdk, tmp_path):
    """The longest paths are in the Maven repository. The longest names are also packed."""
    manifest, longest = bundles.made_up(tmp_path).manifest, {}
    for entry in (one for one in entries() if lookup.host(one.host).traits.takes_jars):
        for subset in ("", "-for-1a2b3c"):
            about = {name: getattr(entry, name) for name in ("recipe", "version", "platform")}
            about["name"] = entry.name + subset
            one = replace(manifest, **about, host=replace(manifest.host, name=entry.host))
            for group, alone in product(("oplink", "com.example.ml"), (True, False)):
                artifact = jar.artifact_of(one, group, "1" * 9, platform=alone)
                assert len(f"{maven.path_of(Path('dist/maven'), artifact, 'jar.sha512')}") <= 150
                assert Dependency(str(artifact), None, None).is_oplinks
            longest[len(entry.name)] = entry, about
    for entry, about in (longest[size] for size in sorted(longest)[-8:]):
        made = bundles.made_up(tmp_path / "dist", entry.host, **about)
        kinds = ["zip", "jar", "maven", *["nupkg"] * (entry.platform == WINDOWS)]
        bundles.packed([made], kinds, tmp_path / "dist")
    assert max(len(str(path.relative_to(tmp_path))) for path in tmp_path.rglob("*")) <= 150
