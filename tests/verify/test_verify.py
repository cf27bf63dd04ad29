"""Real bundles, sound and forged. test_made_up_build.py has the forgeries that need no core."""

from dataclasses import replace

import msgspec
import pytest
from support.bundles import altered, sha256
from support.tools import oplink

from oplink.catalog import lookup, records
from oplink.catalog.provenance import Input
from oplink.errors import InputError, RunError
from oplink.runcheck.check import run_check
from oplink.verify import verdict
from oplink.verify.verdict import verify

pytestmark = pytest.mark.real
DLL = "lib/mst_ops.dll"
LIBRARIES = sorted(records.library_ops()["tensorflow-text"]["2.4.3"])


@pytest.fixture
def bundle(built, windows):
    return built("build", "--host", "tfjava-0.3.3")


def test_a_sound_bundle(bundle):
    assert "run-checked (" in oplink("verify", bundle, "--require-run").stdout
    assert "link-checked, not run" in oplink("verify", bundle, "--no-verify").stdout
    oplink("verify", bundle, "--no-verify", "--require-run", code=6)


def test_keys_of_a_later_release_are_ignored(bundle, tmp_path):
    later = altered(bundle, tmp_path, lambda _, manifest: manifest.update(novel=1))
    assert "link-checked" in oplink("verify", later, "--no-verify").stdout


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        (lambda m, _: m.update({DLL: m[DLL] + b"\0"}), 3, "does not match the manifest"),
        (lambda m, _: m.pop(DLL), 3, f"disagree on {DLL}"),
        (lambda m, _: m.update({"lib/extra.dll": m[DLL]}), 3, "disagree on lib/extra.dll"),
        (lambda _, m: m.update(format=2), 3, "Upgrade oplink"),
        (lambda _, m: m["libraries"][0].update(file="../x.dll"), 3, "cannot be read"),
        (lambda _, m: m["libraries"][0].update(ops=["Invented"]), 6, "other ops"),
    ],
    ids=["changed", "missing", "extra", "newer", "escaping", "wrong-ops"],
)
def test_a_bundle_that_is_not_what_it_says(bundle, tmp_path, change, code, words):
    assert words in oplink("verify", altered(bundle, tmp_path, change), code=code).stderr


def test_a_missing_import_that_wine_would_forgive(bundle, tmp_path):
    def misspell(members, _):
        members[DLL] = members[DLL].replace(b"CtxFailureWithWarning@", b"CtxFailureWithWarninX@")

    result = oplink("verify", altered(bundle, tmp_path, misspell, rehash=True), code=5)
    assert "CtxFailureWithWarninX" in result.stderr


def test_another_core(bundle, core_of):
    result = oplink("verify", bundle, "--core", core_of("tfjava-0.5.0").path, code=5)
    assert "wants TensorFlow 2.4" in result.stderr


def keep_two(members, manifest, *, cases=False):
    for library in manifest["libraries"][2:]:
        del members[library["file"]]
    del manifest["libraries"][2:]
    if cases:
        manifest["left_out"] = [{"library": name, "reason": "-"} for name in LIBRARIES[2:]]


def relabel(manifest, old, new):
    for part in (manifest, manifest["host"]):
        part.update({k: v.replace(old, new) for k, v in part.items() if isinstance(v, str)})


FORGERIES = {
    "host.tensorflow": lambda _, m: m["host"].update(tensorflow="2.10.1"),
    "host.core_sha256": lambda _, m: m["host"].update(core_sha256=sha256(b"")),
    "host.kind": lambda _, m: m["host"].update(kind="djl"),
    "host.core`": lambda _, m: m["host"].update(core="tensorflow.dll"),
    "host.needs_avx": lambda _, m: m["host"].update(needs_avx=False),
    "neither in `libraries` nor in `left_out`": keep_two,
    "`cases` are none of its libraries": lambda *both: keep_two(*both, cases=True),
    "none of the `cases` runs it": lambda _, m: m.update(cases=m["cases"][:1]),
    "has no tensorflow-text 9.9.9": lambda _, m: relabel(m, "2.4.3", "9.9.9"),
    "`inputs` lacks pkg:pypi": lambda _, m: relabel(m, "2.4.3", "2.4.1"),
    "by the source route": lambda _, m: m.update(route="source"),
    "another hash or size": lambda _, m: m["inputs"][0].update(size=1),
    "known_broken": lambda _, m: m.update(
        known_broken=[{"library": "mst_ops", "reason": "it fails", "works_on": "tfjava-0.5.0"}]
    ),
    "kernels.version": lambda _, m: m.update(kernels={"version": "2.18.1", "note": ""}),
    "licence": lambda _, m: m.update(licence="MIT"),
    "other ops": lambda _, m: m["libraries"][0]["ops"].append("Invented"),
}


@pytest.mark.parametrize("words", FORGERIES)
def test_a_false_claim_fails_even_with_no_run(bundle, cache, tmp_path, words):
    with pytest.raises(InputError, match=words):
        verify(altered(bundle, tmp_path, FORGERIES[words]), cache, run=False)


def test_the_host_s_own_core_as_a_file_does_not_excuse_a_false_hash(
    bundle, cache, core_of, tmp_path
):
    forged = altered(bundle, tmp_path, FORGERIES["host.core_sha256"])
    with pytest.raises(InputError, match="core_sha256"):
        verify(forged, cache, core=core_of("tfjava-0.3.3"), run=False)


def test_a_listed_case_must_pass_and_a_later_one_need_not_be_listed(
    bundle, cache, tmp_path, monkeypatch
):
    def without_wordpiece(*args, **options):
        report = run_check(*args, **options)
        return replace(report, passed=tuple(c for c in report.passed if c.name != "wordpiece"))

    monkeypatch.setattr(verdict, "run_check", without_wordpiece)
    older = altered(bundle, tmp_path, lambda _, m: m["cases"].remove("sentencepiece-model"))
    with pytest.raises(RunError, match=r"These `cases` did not pass: wordpiece\.\n"):
        verify(older, cache)


def test_a_core_under_another_s_name(built, cache, tmp_path):
    def forge(_, manifest):
        relabel(manifest, "1.12.0", "2.10.1")
        manifest["host"]["needs_avx"] = False
        manifest["inputs"] = [msgspec.to_builtins(Input.of(pin)) for pin in pins]

    pins = lookup.host("core-2.10.1").archives.values()
    with pytest.raises(InputError, match=r"is TensorFlow 1\.12\.0, not 2\.10\.1"):
        verify(altered(built("core", "1.12"), tmp_path, forge), cache, run=False)
