"""Each field of a manifest and each file of a bundle, falsified in turn."""

import copy
import random
import re
import typing
import zipfile
from functools import reduce
from operator import getitem

import msgspec
import pytest
from support.bundles import forged, sha256
from support.fake_pe import fake_dll
from support.tools import manifest_of

from oplink.bundles.manifest import Check, Manifest, Status
from oplink.cache.store import Cache
from oplink.catalog.hosts import Kind, Platform
from oplink.catalog.targets import Route
from oplink.errors import InputError, OplinkError
from oplink.verify.verdict import verify

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("no_link_check")]
SEED = 20
ADAPTER = ("build", "--host", "tfjava-1.1.0", "--no-verify")
CHOICES = [typing.get_args(one) for one in (Check, Status, Kind, Platform, Route)]
CHOICES += [("ops", "core"), ("native", "wine")]
FOREIGN = fake_dll({"tensorflow.dll": ["TF_Version"]})
INVENTED = {
    "cases": "normalize",
    "ops": "Invented",
    "rules": "it was audited",
    "left_out": {"library": "invented", "reason": "it is not needed"},
    "known_broken": {"library": "mst_ops", "reason": "it fails", "works_on": "tfjava-0.5.0"},
    "inputs": {"address": "pkg:pypi/invented@1.0", "sha256": "1" * 64, "size": 1},
    "support": {"file": "lib/foreign.dll", "purpose": "the wheel ships it"},
    "libraries": {
        "file": "lib/foreign.dll",
        "name": "foreign",
        "ops": [],
        "check": "link-checked",
        "origin": "oplink",
    },
    "ran_on": "native",
    "needs_avx": True,
    "kernels": {"version": "2.18.1", "note": "The kernels are the latest."},
    "commit": "1" * 40,
    "sha512": "1" * 128,
    "name": "invented",
    "licence": "MIT",
    "package": "invented",
    "note": "Nothing limits a run.",
    "files": "lib/foreign.dll",
    "guest": {
        "tensorflow": "1.15.5",
        "needs_avx": False,
        "files": ["lib/oplink_adapter.dll"],
        "left_out": [{"library": "invented", "ops": ["Invented"], "reason": "it is not needed"}],
    },
}
OMITTED = {
    "inputs": ("commit", "sha512", "name", "licence"),
    "kernels": ("package",),
    "host": ("note",),
}
"""Keys that a manifest leaves out if they have no value."""


def another(value, rng):
    """A value that a reader would accept in its place."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + 1
    for choices in CHOICES:
        if value in choices:
            return rng.choice([one for one in choices if one != value])
    if digits := [found.start() for found in re.finditer(r"[0-9]", value)]:
        at = rng.choice(digits)
        return value[:at] + str((int(value[at]) + 1) % 10) + value[at + 1 :]
    return value + "s"


def falsifications(value, rng, path=()):
    """(path, false value) for each field. Of a list, one item that has much to alter is taken."""
    if isinstance(value, dict):
        optional = OMITTED.get(path[0], ()) if path else ()
        for key, inner in (dict.fromkeys(optional) | value).items():
            yield from falsifications(inner, rng, (*path, key))
        if path == ("kernels",):
            yield path, None
    elif isinstance(value, list):
        yield path, [*value, INVENTED[path[-1]]]
        if value:
            full = [n for n, one in enumerate(value) if isinstance(one, dict) and one.get("rules")]
            at = rng.choice(full or range(len(value)))
            yield path, value[:at] + value[at + 1 :]
            yield from [(path, [])] if value[1:] else []
            yield from falsifications(value[at], rng, (*path, at))
    else:
        yield path, INVENTED[path[-1]] if value is None else another(value, rng)


def setting(path, value):
    """The files follow the manifest's lists, so that no bare mismatch gives it away."""

    def change(members, manifest):
        before = [item["file"] for item in (*manifest["libraries"], *manifest["support"])]
        reduce(getitem, path[:-1], manifest)[path[-1]] = copy.deepcopy(value)
        after = [item["file"] for item in (*manifest["libraries"], *manifest["support"])]
        gone = [members.pop(file) for file in before if file not in after]
        members.update({file: [*gone, FOREIGN][0] for file in after if file not in before})

    return change


def key_of(path):
    return ".".join(part for part in path if isinstance(part, str))


def shown_unchecked(bundle, cache):
    """What the verdict does not vouch for, or None if the bundle is refused."""
    try:
        verdict = verify(bundle, cache, run=False)
    except OplinkError:
        return None
    return {claim for item in verdict.unchecked for claim in item.claims}


HISTORY = {"status", "ran_on", "cases", "libraries.check"}


@pytest.fixture(params=["wheel", "adapter", "borrowed", "linux"])
def honest(request, built):
    """A bundle, and all that may stay unchecked in it."""
    if request.param == "wheel":
        request.getfixturevalue("windows")
        return built("build", "--host", "tfjava-0.3.3"), HISTORY
    if request.param == "adapter":
        return built(*ADAPTER), set()
    if request.param == "borrowed":
        return built(*ADAPTER, "tensorflow-contrib", "--from", "adapter"), set()
    return built(*ADAPTER, "--platform", "linux-x86_64"), set()


def test_each_false_field_is_refused_or_shown_as_unchecked(honest, cache, tmp_path):
    bundle, unchecked = honest
    assert shown_unchecked(forged(bundle, tmp_path, lambda *_: None), cache) <= unchecked
    passed = []
    for path, value in falsifications(manifest_of(bundle), random.Random(SEED)):
        shown = shown_unchecked(forged(bundle, tmp_path, setting(path, value)), cache)
        if shown is not None and key_of(path) not in shown & (unchecked | {"oplink"}):
            passed.append((path, value))
    assert passed == []


def fields(kind, prefix=""):
    for inner in (kind, *getattr(kind, "types", ()), getattr(kind, "item_type", None)):
        for field in getattr(inner, "fields", ()):
            yield from list(fields(field.type, f"{prefix}{field.name}.")) or [prefix + field.name]


def test_those_bundles_have_every_field_of_the_format(built):
    bundles = (built(*ADAPTER), built("build", "--host", "tfjava-0.3.3", "--no-verify"))
    manifests = [manifest_of(bundle) for bundle in bundles]
    manifests[0]["known_broken"].append(INVENTED["known_broken"])
    manifests[0]["left_out"].append(INVENTED["left_out"])
    manifests[0]["guest"] = INVENTED["guest"]
    tried = {
        key_of(path) for one in manifests for path, _ in falsifications(one, random.Random(SEED))
    }
    assert set(fields(msgspec.inspect.type_info(Manifest))) <= tried


def dropping(name):
    def change(members, manifest):
        del members[name]
        for key in ("libraries", "support"):
            manifest[key] = [item for item in manifest[key] if item["file"] != name]

    return change


def flipping(name, rng):
    def change(members, _):
        data = bytearray(members[name])
        data[rng.randrange(len(data) // 2, len(data))] ^= 1
        members[name] = bytes(data)

    return change


def members_of(bundle):
    with zipfile.ZipFile(bundle) as archive:
        return [name for name in archive.namelist() if name != "manifest.json"]


def test_each_file_is_missed_and_a_changed_bit_is_noticed(built, cache, tmp_path):
    bundle, rng = built(*ADAPTER), random.Random(SEED)
    for name in members_of(bundle):
        for change in (dropping(name), flipping(name, rng)):
            assert shown_unchecked(forged(bundle, tmp_path, change), cache) is None, name


@pytest.mark.parametrize(
    "start", ["include/", "cmake/", "licences/", "lib/tf_nopy.dll", "lib/tensorflow.lib"]
)
def test_each_kind_of_file_of_a_core_is_held_against_its_wheel(built, cache, tmp_path, start):
    bundle, rng = built("core", "1.12", "--no-verify"), random.Random(SEED)
    name = rng.choice([name for name in members_of(bundle) if name.startswith(start)])
    change = flipping(name, rng) if start.startswith("lib/") else dropping(name)
    with pytest.raises(InputError, match=re.escape(name)):
        verify(forged(bundle, tmp_path, change), cache, run=False)


def test_a_changed_core_with_its_own_hash_in_the_manifest(built, cache, tmp_path):
    def change(members, manifest):
        flipping("lib/tensorflow.dll", random.Random(SEED))(members, manifest)
        manifest["host"]["core_sha256"] = sha256(members["lib/tensorflow.dll"])

    with pytest.raises(InputError, match=r"lib/tensorflow\.dll is not the file"):
        verify(forged(built("core", "1.12", "--no-verify"), tmp_path, change), cache, run=False)


def swap(members, _):
    one, other = "lib/mst_ops.dll", "lib/ngrams_op.dll"
    members[one], members[other] = members[other], members[one]


def no_ops(_, manifest):
    for library in manifest["libraries"]:
        library["ops"] = []


def twice(members, manifest):
    members["manifest.json"] = b'{"licence": "MIT", ' + msgspec.json.encode(manifest)[1:]


FORGERIES = {
    "lib/mst_ops.dll is not the file": swap,
    "registers other ops": no_ops,
    "the order of loading": lambda _, m: m["libraries"].reverse(),
    "licences/EULA is no part": lambda m, _: m.update({"licences/EULA": b"Pay."}),
    "`inputs` has an entry twice": lambda _, m: m["inputs"].append(m["inputs"][0]),
    "its target is": lambda _, m: m.update(name=m["name"] + "-adapter"),
    "a key twice": twice,
}


@pytest.mark.parametrize("words", FORGERIES)
def test_the_refusal_names_what_is_false(built, cache, tmp_path, words):
    with pytest.raises(InputError, match=words):
        verify(forged(built(*ADAPTER), tmp_path, FORGERIES[words]), cache, run=False)


def test_a_key_of_a_later_release_is_shown(built, cache, tmp_path):
    later = forged(built(*ADAPTER), tmp_path, lambda _, m: m["libraries"][3].update(audited=True))
    assert shown_unchecked(later, cache) == {"libraries.audited"}


def test_with_no_wheel_at_hand_the_verdict_says_what_it_lacks(built, core_of, tmp_path):
    empty = Cache(tmp_path / "cache", offline=True)
    options = {"core": core_of("tfjava-1.1.0"), "run": False}
    (item,) = verify(built(*ADAPTER), empty, **options).unchecked
    assert {"lib/", "licences/", "inputs"} < set(item.claims) and "--offline" in item.reason
    with pytest.raises(InputError, match=r"README\.md is missing"):
        verify(forged(built(*ADAPTER), tmp_path, dropping("README.md")), empty, **options)
