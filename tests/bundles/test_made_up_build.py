"""A whole build and verify in seconds: a made-up wheel from a local server, for a made-up core."""

import os
import shutil
import zipfile
from types import SimpleNamespace

import pytest
from support.bundles import altered, sha256
from support.fake_pe import fake_dll
from support.server import serving
from support.tools import edit, manifest_of, oplink
from wheel.wheelfile import WheelFile

from oplink.binary.pe import Image
from oplink.bundles.build import build
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.errors import InputError
from oplink.hosts.cores import file_core
from oplink.hosts.provide import file_host
from oplink.routes.job import Options, Subset
from oplink.verify.verdict import verify

CORE = fake_dll(exports=["present"], version="2.10.1")
LIBRARY = fake_dll({"_pywrap_tensorflow_internal.pyd": ["present"]})
WHEEL = "mine-1.0-py3-none-win_amd64.whl"
RECIPE = """
format = 1
name = "mine"
summary = "Made up"
licence = "MIT"
[[release]]
version = "1.0"
tensorflow = ["2.10"]
wheels.windows-x86_64 = {{ url = "{url}", sha256 = "{sha256}" }}
"""
CHECK = """
format = 1
[[cases]]
name = "first"
library = "a"
graph = "first.pb"
outputs = [{ dtype = "int32", values = [1], tensor = "out:0" }]
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """The files, and the bundle that the command made of them. Read only."""
    top = tmp_path_factory.mktemp("made-up")
    with WheelFile(top / WHEEL, "w") as wheel:
        for name in "ab":
            wheel.writestr(f"mine/_{name}.so", LIBRARY)
    data = (top / WHEEL).read_bytes()
    for folder in ("recipe", "host"):
        (top / folder).mkdir()
    (top / "host/tensorflow.dll").write_bytes(CORE)
    (top / "recipe/check.toml").write_text(CHECK)
    with serving({f"/{WHEEL}": data}) as server:
        url = f"{server.url.replace('//', '//me:s3cret@')}/{WHEEL}"
        (top / "recipe/recipe.toml").write_text(RECIPE.format(url=url, sha256=sha256(data)))
        env = {"OPLINK_CACHE": top / "cache", "NO_PROXY": "127.0.0.1"}
        oplink("build", "recipe", "--core", "host/tensorflow.dll", "--no-verify", env=env, cwd=top)
    return top


@pytest.fixture
def made(original, tmp_path):
    top = shutil.copytree(original, tmp_path / "copy")
    cache = Cache(top / "cache", offline=True)
    (bundle,) = top.glob("dist/*.zip")

    def rebuild(core="host/tensorflow.dll", **options):
        core = file_core(top / core, cache)
        (target,) = lookup.select(str(top / "recipe"), [file_host(core)])
        return build(target, Options(top / "dist", verify=False, core=core, **options), cache)

    def check(path, **options):
        return verify(
            path, cache, core=file_core(top / "host/tensorflow.dll"), run=False, **options
        )

    return SimpleNamespace(top=top, bundle=bundle, rebuild=rebuild, verify=check)


def test_a_build_and_a_verify(made):
    assert [item["name"] for item in manifest_of(made.bundle)["libraries"]] == ["a", "b"]
    with zipfile.ZipFile(made.bundle) as bundle:
        assert [item.dll for item in Image(bundle.read("lib/a.dll"), "a").imports] == [
            "tensorflow.dll"
        ]
        assert not any(b"s3cret" in bundle.read(name) for name in bundle.namelist())
    args = ("verify", made.bundle, "--core", made.top / "host/tensorflow.dll", "--no-verify")
    verdict = oplink(*args).stdout
    assert "link-checked, not run" in verdict and "The catalog lacks mine" in verdict
    assert "Its manifest says: mine 1.0 for file-" in verdict
    assert (
        "link-checked"
        in oplink(*args, "--recipe", "recipe", "--require-run", cwd=made.top, code=6).stderr
    )


def imported_core(bundle):
    with zipfile.ZipFile(bundle.path) as archive:
        return Image(archive.read("lib/a.dll"), "a").imports[0].dll


def test_a_renamed_core_is_not_up_to_date(made):
    assert made.rebuild().reused
    (made.top / "host/tensorflow.dll").rename(made.top / "host/tf.dll")
    again = made.rebuild("host/tf.dll")
    assert (again.path, again.reused, imported_core(again)) == (made.bundle, False, "tf.dll")


def test_a_dll_beside_the_core_and_a_model_s_contents_count_too(made):
    (made.top / "host/jnitensorflow.dll").write_bytes(fake_dll())
    assert not made.rebuild().reused
    subsets = [Subset(frozenset("a"), None, "m", key) for key in ("whole", "whole", "no assets")]
    assert [made.rebuild(subset=subset).reused for subset in subsets] == [False, True, False]


def test_a_graph_case_with_a_misspelt_library(made):
    edit(made.top / "recipe/check.toml", 'library = "a"', 'library = "aa"')
    with pytest.raises(InputError, match=r"names the library 'aa'(?s:.*)Did you mean 'a'"):
        made.rebuild()


def test_a_damaged_core_in_the_cache_never_reaches_a_bundle(made):
    with zipfile.ZipFile(made.top / "host.jar", "w") as jar:
        jar.writestr("native/tensorflow.dll", CORE)
    made.rebuild("host.jar")
    (cached,) = made.top.glob("cache/*/cores/*/tensorflow.dll")
    before = cached.stat()
    cached.write_bytes(CORE[:-1] + b"!")
    os.utime(cached, ns=(before.st_atime_ns, before.st_mtime_ns))
    core = file_core(made.top / "host.jar", Cache(made.top / "cache"))
    assert (core.sha256, core.path.read_bytes()) == (sha256(CORE), CORE)


def only_a_lib(members, manifest, key):
    for library in manifest["libraries"]:
        del members[library["file"]]
    members["lib/a.lib"] = b"junk"
    item = manifest["libraries"][0] | {"file": "lib/a.lib", "purpose": "-"}
    manifest.update({"libraries": [], key: [item]})


def a_support_file(members, manifest, name, data):
    members[name] = data
    manifest["support"].append({"file": name, "purpose": "-"})


def adding(name):
    return lambda members, _: members.update({name: LIBRARY})


FORGERIES = [
    ("disagree on Lib/msvcp140.dll", adding("Lib/msvcp140.dll")),
    ("disagree on ./lib/x.dll", adding("./lib/x.dll")),
    ("disagree on lib/x.dll", adding("lib\\x.dll")),
    ("disagree on lib./x.dll", adding("lib./x.dll")),
    ("disagree on x.dll", adding("x.dll")),
    ("is a Windows binary", adding("licences/x.dll")),
    ("escape", adding("licences/.. /lib/x.dll")),
    ("the library a is", lambda *both: only_a_lib(*both, "libraries")),
    ("no `libraries`", lambda *both: only_a_lib(*both, "support")),
    ("not the import library", lambda *both: a_support_file(*both, "lib/a.lib", b"junk")),
    ("second core", lambda *both: a_support_file(*both, "lib/TensorFlow.dll", CORE)),
    ("none is an op library", lambda m, _: m.update({f"lib/{x}.dll": fake_dll() for x in "ab"})),
    ("listed twice", lambda _, m: m["libraries"].append(m["libraries"][0])),
    ("`name` is", lambda _, m: m.update(version="2.0")),
    ("disagree on lib/tensorflow.dll", lambda _, m: m.update(kind="core")),
    ("host.kind", lambda _, m: m["host"].update(kind="tfjava")),
    ("not 2.10.9", lambda _, m: m["host"].update(tensorflow="2.10.9")),
    ("host.needs_avx", lambda _, m: m["host"].update(needs_avx=True)),
    ("host.core`", lambda _, m: m["host"].update(core="tensorflow_cc.dll")),
    ("host.name", lambda _, m: m["host"].update(core_sha256=sha256(b""))),
    ("core_sha256", lambda _, m: m["host"].update(core_sha256=sha256(CORE)[:8] + "0" * 56)),
    ("`status` is run-checked", lambda _, m: m.update(status="run-checked")),
    ("`check` is run", lambda _, m: m["libraries"][0].update(check="run")),
    ("`ran_on` is native", lambda _, m: m.update(ran_on="native")),
    ("1 `cases` are listed", lambda _, m: m.update(cases=["first"])),
    ("and in `left_out`", lambda _, m: m.update(left_out=[{"library": "a", "reason": "-"}])),
    ("cannot be read", lambda m, _: m.update({"manifest.json": b'{"x":' + b"[" * 200_000})),
    ("absurdly large", lambda m, _: m.update({"manifest.json": b" " * (17 << 20)})),
]


@pytest.mark.parametrize(("words", "change"), FORGERIES, ids=[words for words, _ in FORGERIES])
def test_a_forged_bundle(made, tmp_path, words, change):
    with pytest.raises(InputError) as raised:
        made.verify(altered(made.bundle, tmp_path, change, rehash=True))
    assert words in raised.value.cause


def test_one_s_own_recipe_shows_a_dropped_library(made, tmp_path):
    def drop(members, manifest):
        del members[manifest["libraries"].pop(0)["file"]]

    with pytest.raises(InputError, match="nor in `left_out`: a"):
        made.verify(altered(made.bundle, tmp_path, drop), recipe=made.top / "recipe")


@pytest.mark.parametrize(
    ("name", "honest"),
    [
        ("signed", True),
        ("{} (1)", True),
        ("old-{}-signed", True),
        ("ops for windows-x86_64", True),
        ("{}-for-bert", False),
        ("mine-2.0-file-12345678-windows-x86_64", False),
        ("tensorflow-text", False),
        ("mine_TFJava-1.1.0", False),
        ("mine-linux-x86_64", False),
    ],
)
def test_a_file_name_may_not_claim_another_bundle(made, name, honest):
    renamed = made.bundle.rename(made.bundle.with_name(f"{name.format(made.bundle.stem)}.zip"))
    if honest:
        assert made.verify(renamed).manifest.recipe == "mine"
    else:
        with pytest.raises(InputError, match="file name is that of another bundle"):
            made.verify(renamed)
