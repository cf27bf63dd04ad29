"""Binary patches: a recipe's own, and the catalog's."""

import zipfile

import msgspec
import pytest
from support.fake_pe import fake_dll
from support.reports import report
from support.tools import oplink

from oplink.cache.archives import read_members
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.faults import faults
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.recipes import BinaryPatch
from oplink.errors import InputError
from oplink.hosts import provide
from oplink.linking.binary_patches import code_hash, faults_in, patched

LIBRARY = fake_dll() + b"\x01\x02\x03 \xaa\xbb \xaa\xbb"
TEXT = [target for target in lookup.all_targets() if target.recipe.name == "tensorflow-text"]
RELEASES = {release.version: release for release in TEXT[0].recipe.releases}


def test_a_recipes_patch_changes_its_bytes_alone():
    changed, reasons = patched(LIBRARY, "x.so", [BinaryPatch("x", {"01 02 03": "040506"}, "why")])
    assert (changed, reasons) == (LIBRARY.replace(b"\1\2\3", b"\4\5\6"), ("why",))
    assert patched(LIBRARY, "x.so") == (LIBRARY, ())


@pytest.mark.parametrize(("old", "count"), [("aa bb", 2), ("aa cc", 0)])
def test_bytes_that_are_not_there_exactly_once_are_refused(old, count):
    with pytest.raises(InputError, match=f"{old} {count} times"):
        patched(LIBRARY, "x.so", [BinaryPatch("x", {old: "00 00"}, "why")])


def test_a_patch_cannot_move_code():
    written = {"library": "x", "replace": {"00": "00 00"}, "reason": "why"}
    with pytest.raises(msgspec.ValidationError, match="as many"):
        msgspec.convert(written, BinaryPatch)


def test_another_library_with_the_same_instructions_is_left_alone():
    old = [old for fault in faults() for patch in fault.patches for old in patch.replace]
    alike = fake_dll() + b"".join(map(bytes.fromhex, old))
    assert patched(alike, "_fast_sentencepiece_tokenizer.so") == (alike, ())


def test_no_windows_or_linux_target_is_known_to_fail():
    runnable = [t for t in lookup.all_targets() if t.platform in (WINDOWS, "linux-x86_64")]
    assert [target.name for target in runnable if target.broken or target.unpatched] == []


def test_a_target_that_keeps_a_fault_lacks_only_that_faults_cases():
    names = {
        target.platform: {case.name for case in target.answers.cases}
        for target in TEXT
        if target.host.name == "tfjava-1.1.0" and target.route == "wheel"
    }
    shown = {name for fault in faults() for name in fault.cases}
    assert names["linux-x86_64"] - names["macosx-arm64"] == shown


@pytest.mark.real
@pytest.mark.sample
def test_each_patch_fits_a_pinned_library_and_cures_it_once():
    wheels = [(version, WINDOWS) for version in ("2.4.1", "2.7.3", "2.8.1", "2.8.2", "2.9.0")]
    wheels += [("2.10.0", WINDOWS), *((v, "linux-x86_64") for v in ("2.7.3", "2.16.1", "2.18.1"))]
    found = set()
    for version, platform in wheels:
        members, _ = read_members(
            Cache().fetch(RELEASES[version].wheels[platform]), ["*_tokenizer*.so"]
        )
        for name, data in members.items():
            cured, reasons = patched(data, name)
            assert (len(cured), faults_in(cured, name)) == (len(data), [])
            found |= {code_hash(data, name)} if reasons else set()
    assert found == {code for fault in faults() for one in fault.patches for code in one.code}


@pytest.mark.real
def test_relink_patches_a_library_and_the_doctor_names_one_that_is_not(tmp_path):
    core = provide.own_core(lookup.host("core-2.10.1"), Cache()).path
    with zipfile.ZipFile(Cache().fetch(RELEASES["2.10.0"].wheels[WINDOWS])) as wheel:
        (name,) = (n for n in wheel.namelist() if n.endswith("_fast_sentencepiece_tokenizer.so"))
        (tmp_path / "renamed.so").write_bytes(wheel.read(name))
    said = oplink("relink", tmp_path / "renamed.so", "--core", core, "--out", tmp_path).stdout
    assert "a binary patch keeps its counts" in said
    dll = tmp_path / "renamed.dll"
    assert report("doctor", dll, "--core", core)["findings"] == []

    data = dll.read_bytes()
    ((_, patch),) = faults_in((tmp_path / "renamed.so").read_bytes(), name)
    for old, new in patch.replace.items():
        data = data.replace(bytes.fromhex(new), bytes.fromhex(old))
    dll.write_bytes(data)
    (finding,) = report("doctor", dll, "--core", core)["findings"]
    assert (finding["code"], "32,768 ids" in finding["cause"]) == ("known-broken", True)
