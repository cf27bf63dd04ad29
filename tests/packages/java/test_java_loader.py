"""The Java loader in real hosts."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import pytest
from msgspec.structs import replace
from support import bundles, pages, programs
from support.programs import LINUX, succeeded
from support.tools import oplink

from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.hosts import runners
from oplink.hosts.plan import Runner
from oplink.packages.java import jar, packager
from oplink.packages.java.pom import Publisher
from oplink.runcheck.check import CORE, run_check
from oplink.toolchains.machine import Machine

pytestmark = pytest.mark.real
PROBE = Path(__file__).with_name("probes") / "Probe.java"
HOSTS = Path(runners.__file__).with_name("java")


def jars_of(out, host, *args):
    oplink("build", *args, "--host", host, "--format", "jar", "--no-verify", "--out", out)
    return sorted(out.glob("*.jar"))


def host_with_loader(host, main, jars, home, windows, cache):
    """A host in which only the loader loads libraries."""
    host_jars = runners.class_path(lookup.host(host), WINDOWS, cache)
    sources = [HOSTS / "Runner.java", HOSTS / f"{main}.java"]
    class_path = [runners.compile_java(sources, host_jars, windows, cache), *jars]
    class_path.append(programs.javac([PROBE], jars, home.with_name("probe"), cache))
    options = [f"-Descaped.home={quote(windows.path(home))}"]
    home.mkdir()

    def start(folder, _timeout):
        args = ["Probe", main]
        finished = programs.java(
            host, class_path, args, windows, cache, cwd=folder, options=options
        )
        assert "java 17.0.18 windows-125" in finished.output  # not UTF-8, which would hide the bug
        return finished

    return Runner(host, windows, start)


def run_cases(runner, recipe, libraries, cache):
    (target,) = lookup.select(recipe, [lookup.host(runner.name)])
    cases = [replace(c, library=CORE) for c in target.answers.cases if c.library in libraries]
    assert len(run_check(runner, {}, cases, target.answers_folder, cache).passed) >= len(libraries)


@pytest.mark.parametrize("user", ["Jürgen", "田中"])
def test_two_bundles_load_from_two_processes_at_once(
    user, built, core_of, windows, cache, tmp_path
):
    host = "tfjava-0.5.0"
    built("build", "--host", host)  # TF Java cannot unpack its own core from two processes at once
    # To TF Java, a library with no ops at all looks like one that holds only kernels.
    no_ops = core_of("core-2.10.1").path.with_name("tf_nopy.dll").read_bytes()
    made_up = bundles.made_up(tmp_path, libraries={"lib/kernels.dll": no_ops})
    bundles.packed([made_up], ["jar"], tmp_path, cache)
    jars_of(tmp_path, host, "tensorflow-addons")
    jars = jars_of(tmp_path, host, "tensorflow-text")
    runner = host_with_loader(host, "TfJavaHost", jars, tmp_path / user, windows, cache)
    work = {"tensorflow-text": ["sentencepiece_tokenizer"], "tensorflow-addons": ["image_ops"]}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda recipe: run_cases(runner, recipe, work[recipe], cache), work))
    assert len(list((tmp_path / user / ".oplink").iterdir())) == 3


def test_legacy_tf_java_runs_kernel_only_libraries(windows, cache, tmp_path):
    host = "tfjava-legacy-1.12.0"
    jars = jars_of(tmp_path, host, "tensorflow-contrib")
    runner = host_with_loader(host, "LegacyHost", jars, tmp_path / "Jürgen 田中", windows, cache)
    run_cases(runner, "tensorflow-contrib", ["lstm_ops", "gru_ops", "beam_search_ops"], cache)


@pytest.mark.parametrize(("host", "java"), [("tfjava-0.3.3", "1.8."), ("tfjava-1.1.0", "17.")])
def test_linux_runs_the_example_beside_a_windows_jar(host, java, cache, tmp_path):
    programs.require_linux()
    windows_only = bundles.made_up(tmp_path, host, recipe="tensorflow-text")
    bundles.packed([windows_only], ["jar"], tmp_path, cache)
    jars = jars_of(tmp_path, host, "tensorflow-text", "--platform", LINUX)
    (target,) = lookup.select("tensorflow-text", [lookup.host(host)], LINUX)
    sources = [PROBE, pages.ROOT / "examples/java/src/main/java/Tokenize.java"]
    needed = [*jars, *runners.class_path(target.host, LINUX, cache)]
    classes = programs.javac(sources, needed, tmp_path / "classes", cache)
    home = programs.fetched("java8", cache) if java == "1.8." else None
    args = ["Probe", "Tokenize", str(target.answers_folder / pages.MODEL.name)]
    output = succeeded(
        programs.java(host, [classes, *jars], args, Machine(LINUX), cache, cwd=tmp_path, home=home)
    )
    assert f"java {java}" in output
    assert pages.expected_ids() in output.splitlines()


def test_the_jdks_for_linux_and_windows_make_the_same_loader(windows, cache, tmp_path):
    programs.require_linux()
    for machine in (Machine(LINUX), windows):
        classes = packager.compile_loader(cache, machine)
        jar.of_loader(classes, Publisher()).write(tmp_path / machine.platform)
    assert (tmp_path / LINUX).read_bytes() == (tmp_path / WINDOWS).read_bytes()


@pytest.mark.exhaustive
def test_a_guest_starts_from_the_loader_s_folder(windows, cache, tmp_path):
    host, recipe = "tfjava-1.1.0", "tensorflow-contrib"
    jars = jars_of(tmp_path, host, recipe)
    runner = host_with_loader(host, "TfJavaHost", jars, tmp_path / "田中", windows, cache)
    run_cases(runner, recipe, ["tf1_stats_ops", "contrib_image_ops"], cache)
