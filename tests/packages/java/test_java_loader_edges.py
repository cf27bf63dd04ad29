"""The Java loader's choices, cache and messages: made-up jars in a real JVM."""

import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import bundles, programs, releases
from support.programs import LINUX, succeeded
from support.tools import oplink, unzip

from oplink import process
from oplink.bundles.pack import write_zip
from oplink.catalog.hosts import WINDOWS
from oplink.packages.java import packager
from oplink.toolchains import jdk

pytestmark = pytest.mark.real
PROBES = Path(__file__).with_name("probes")


@pytest.fixture(scope="module")
def start(cache, tmp_path_factory):
    programs.require_linux()
    folder, loader = tmp_path_factory.mktemp("probe"), packager.compile_loader(cache)
    probe = programs.javac([PROBES / "Probe.java"], [loader], folder / "probe", cache)
    host = programs.javac([PROBES / "stand_in/TensorFlow.java"], [loader], folder / "host", cache)
    java = jdk.program(jdk.pinned(LINUX, cache), "java", LINUX)

    def run(jars, home, *options, tensorflow=True, loader=loader):
        class_path = ":".join(map(str, [probe, loader, *jars, *([host] if tensorflow else [])]))
        return process.run([java, f"-Duser.home={home}", *options, "-cp", class_path, "Probe"])

    return run


def make_jar(folder, platform=LINUX, **changes):
    bundle = bundles.made_up(folder, platform=platform, **changes)
    bundles.jar_of(bundle)
    return bundle.path.with_suffix(".jar")


def members(*jars):
    """As a fat jar merges them: of two files with one name, only one stays."""
    merged = {}
    for path in jars:
        with zipfile.ZipFile(path) as archive:
            merged |= {name: archive.read(name) for name in archive.namelist()}
    return merged


def loaded(finished):
    """What the host was given, in order: each file's text and its path."""
    rows = [line.split("\t") for line in succeeded(finished).splitlines()]
    return [(row[1], Path(row[2])) for row in rows if row[0] == "load"]


def texts(finished):
    return [text for text, _ in loaded(finished)]


def test_each_library_loads_once_in_order_beside_its_supporting_files(start, tmp_path):
    found = loaded(start([make_jar(tmp_path)], tmp_path))
    assert [text for text, _ in found] == ["ops z", "ops a"]
    assert found[0][1].with_name("helper.dll").is_file()
    assert found[0][1].parents[1] == tmp_path / ".oplink"


def test_the_cache_is_kept_while_sound_and_mended_when_not(start, tmp_path):
    jars = [make_jar(tmp_path)]
    (_, first), (_, second) = loaded(start(jars, tmp_path))
    before = first.stat()
    second.write_bytes(b"ops b")
    second.with_name("helper.dll").unlink()
    assert texts(start(jars, tmp_path)) == ["ops z", "ops a"]
    assert second.with_name("helper.dll").is_file()
    assert (first.stat().st_ino, first.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_windows_waits_for_a_file_that_is_held(start, tmp_path):
    jars, windows = [make_jar(tmp_path, WINDOWS)], "-Dos.name=Windows 11"
    (_, first), _ = loaded(start(jars, tmp_path, windows))
    first.unlink()
    first.mkdir()  # no file can take a folder's place
    with ThreadPoolExecutor() as pool:
        running = pool.submit(start, jars, tmp_path, windows)
        while not (first.with_name(".part").exists() or running.done()):
            time.sleep(0.01)
        time.sleep(0.5)
        first.rmdir()
    assert texts(running.result()) == ["ops z", "ops a"]


def test_processes_share_an_empty_cache(start, tmp_path):
    jars = [make_jar(tmp_path, libraries={f"lib/{n}.so": b"%d" % n * 50_000 for n in range(40)})]
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: loaded(start(jars, tmp_path)), range(4)))
    assert len(results[0]) == 40
    assert results == [results[0]] * 4
    assert len(list((tmp_path / ".oplink").iterdir())) == 1


@pytest.mark.parametrize("exploded", [False, True])
def test_a_fat_jar_keeps_every_bundle(start, tmp_path, exploded):
    fat = tmp_path / "a fat.jar"
    write_zip(fat, members(make_jar(tmp_path), make_jar(tmp_path, recipe="more")))
    path = unzip(fat, tmp_path / "all classes") if exploded else fat
    assert texts(start([path], tmp_path)) == ["more z", "more a", "ops z", "ops a"]


def test_the_jars_of_two_platforms_share_a_module_path(cache, tmp_path):
    programs.require_linux()
    recipe = "a-recipe-whose-name-is-long-enough-to-need-a-second-line"
    made = [bundles.made_up(tmp_path, platform=one, recipe=recipe) for one in (WINDOWS, LINUX)]
    bundles.packed(made, ["maven"], tmp_path, cache)
    jars = sorted(tmp_path.rglob("*.jar"))
    sources = [PROBES / "Probe.java", PROBES / "stand_in/TensorFlow.java"]
    classes = programs.javac(sources, jars, tmp_path / "classes", cache)
    java = jdk.program(jdk.pinned(LINUX, cache), "java", LINUX)
    path = ["-p", ":".join(map(str, jars))]
    listed = succeeded(process.run([java, *path, "--list-modules"])).split()
    name = f"oplink.{recipe.replace('-', '_')}_tfjava_0_5_0"
    ends = (".linux_x86_64", ".windows_x86_64", ".platform")
    modules = {word.partition("@")[0] for word in listed if word.startswith("oplink")}
    assert modules == {"oplink", *(name + end for end in ends)}
    args = [f"-Duser.home={tmp_path}", "--add-modules=oplink", "-cp", classes, "Probe"]
    assert texts(process.run([java, *path, *args])) == [f"{recipe} z", f"{recipe} a"]


def test_the_last_releases_jars_and_loader_mix_with_new_ones(start, tmp_path):
    """Maven takes the loader of whichever jar is named first."""
    old, new = tmp_path / "old", tmp_path / "new"
    args = ("build", "--host=tfjava-0.3.3", f"--platform={LINUX}", "--format=jar", "--no-verify")
    releases.released_oplink("c344fa4", *args, "--out", old)
    oplink(*args, "--out", new)
    (old_loader, old_text), (new_loader, new_text) = (sorted(f.glob("*.jar")) for f in (old, new))
    other = make_jar(tmp_path, host="tfjava-0.3.3")
    contents = {n: data.replace(b"2.10.1", b"2.4.1") for n, data in members(other).items()}
    write_zip(other, contents)
    libraries = [name for name in members(old_text) if name.endswith(".so")]
    for loader in (old_loader, new_loader):
        options = ("-Dtensorflow=2.4.1", "-Dquiet=true")
        found = loaded(start([old_text, new_text, other], tmp_path, *options, loader=loader))
        names = sorted(path.name for _, path in found)
        assert names == sorted(["a.dll", "z.dll", *(Path(name).name for name in libraries)])


def test_a_library_that_two_jars_hold_loads_once(start, tmp_path):
    part = make_jar(tmp_path, name="part", libraries={"lib/a.dll": b"ops a"})
    assert texts(start([part, make_jar(tmp_path)], tmp_path)) == ["ops z", "ops a"]


@pytest.mark.parametrize(
    ("system", "processor", "platform"),
    [
        ("Windows 11", "amd64", "windows-x86_64"),
        ("Linux", "aarch64", "linux-arm64"),
        ("Mac OS X", "x86_64", "macosx-x86_64"),
        ("Mac OS X", "aarch64", "macosx-arm64"),
    ],
)
def test_the_platform_is_picked(start, tmp_path, system, processor, platform):
    jars = [make_jar(tmp_path), make_jar(tmp_path, platform, libraries={"lib/a.dll": b"right"})]
    options = f"-Dos.name={system}", f"-Dos.arch={processor}"
    assert texts(start(jars, tmp_path, *options)) == ["right"]


def test_a_home_that_cannot_be_written_is_passed_over(start, tmp_path):
    home = tmp_path / "a file"
    home.touch()
    (tmp_path / "tmp").mkdir()
    found = loaded(start([make_jar(tmp_path)], home, f"-Djava.io.tmpdir={tmp_path / 'tmp'}"))
    assert found[0][1].parents[1] == tmp_path / "tmp"
    assert list((tmp_path / "tmp").iterdir()) == []


def test_the_cache_can_be_moved(start, tmp_path):
    found = loaded(start([make_jar(tmp_path)], tmp_path, f"-Doplink.cache={tmp_path / 'mine'}"))
    assert found[0][1].parents[1] == tmp_path / "mine"


def refusal(finished):
    assert finished.code != 0
    assert "\nload\t" not in finished.output
    return finished.output.partition("IllegalStateException: ")[2].partition("\n")[0]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (
            "-Dtensorflow=2.1.0",
            "runs TensorFlow 2.1.0, but its jar of ops is for TensorFlow 2.10.1",
        ),
        ("-Dos.arch=x86", "runs on linux-x86, and the class path has ops only for linux-x86_64"),
        ("-Drefuse=true", "z.dll, which was made for tfjava-0.5.0"),
        ("-Doplink.cache=/dev/null", "Cannot unpack the op libraries"),
    ],
)
def test_a_process_that_does_not_fit_is_told_why(start, tmp_path, option, message):
    assert message in refusal(start([make_jar(tmp_path)], tmp_path, option))


def test_a_missing_jar_is_named(start, tmp_path):
    assert "No jar of op libraries" in refusal(start([], tmp_path))
    alone = start([make_jar(tmp_path)], tmp_path, tensorflow=False)
    assert "TensorFlow is not on the class path" in refusal(alone)


def test_two_builds_of_one_recipe_are_refused(start, tmp_path):
    other = make_jar(tmp_path, version="1.2.4", libraries={"lib/a.dll": b"newer"})
    assert "Two builds of ops differ" in refusal(start([make_jar(tmp_path), other], tmp_path))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(b"ops a", b"ops b", "does not match its hash"), (b"format\t1", b"format\t2", "newer")],
)
def test_a_changed_jar_is_refused(start, tmp_path, old, new, message):
    contents = members(make_jar(tmp_path))
    write_zip(tmp_path / "new.jar", {name: contents[name].replace(old, new) for name in contents})
    assert message in refusal(start([tmp_path / "new.jar"], tmp_path))
