"""The Windows DLLs of TF Java 1.2.0, which oplink makes."""

from pathlib import Path

import pytest
from support import programs
from support.programs import LINUX, succeeded
from support.tools import oplink

from oplink import files
from oplink.binary.java_class import NativeMethod
from oplink.binary.pe import open_image
from oplink.bundles.core_bundle import core_answers
from oplink.cache import conda
from oplink.catalog import lookup
from oplink.catalog.fingerprints import JAVA_BINDING
from oplink.catalog.rules import tools
from oplink.errors import LinkError, RunError, UsageError
from oplink.hosts.java_natives import HELPER_FILE
from oplink.hosts.runners import c_runner
from oplink.linking import jni
from oplink.projects.read import read_project
from oplink.runcheck.check import run_check
from oplink.toolchains.machine import machine_for, runtime_dlls

HOST = "tfjava-1.2.0"
HERE = Path(__file__).with_name("tfjava")


def test_a_method_has_the_symbols_of_the_jni_specification():
    method = NativeMethod("p/c_api/A$B", "f_g", "[ILjava/lang/String;")
    short = "Java_p_c_1api_A_00024B_f_1g"
    assert method.symbols == (short, f"{short}___3ILjava_lang_String_2")


@pytest.mark.real
def test_the_link_check_misses_no_method(cache, core_of):
    host, core = lookup.host(HOST), core_of(HOST).path
    jars, absent = list(map(cache.fetch, host.jars)), host.natives.absent
    ours = [core.with_name(JAVA_BINDING), core.with_name(HELPER_FILE)]
    upstream = core_of("tfjava-1.1.0").path.with_name(JAVA_BINDING)
    jni.check_methods(jars, ours, absent)
    for dlls, listed, problem, count in (
        ([upstream], absent, ": 0 DLLs", 16),
        ([upstream, ours[1]], absent, ": 2 DLLs", 19),
        (ours, [*absent, "*.TF_Version(*"], ": 1 DLLs", 1),
    ):
        with pytest.raises(LinkError) as refused:
            jni.check_methods(jars, dlls, listed)
        assert refused.value.cause.count(problem) == count


@pytest.mark.real
def test_the_core_takes_no_lock_from_the_runtime(core_of):
    with core_of(HOST).open() as core, open_image(core_of(HOST).path.with_name(HELPER_FILE)) as own:
        assert "msvcp140.dll" not in map(str.lower, core.wants(delayed=True))
        assert "_Mtx_lock" in own.exports
        assert not [name for name in own.forwarders if name.startswith(("_Mtx", "_Cnd"))]


@pytest.mark.real
@pytest.mark.exhaustive
def test_the_old_runtime_crashes_the_wheels_core_and_not_ours(windows, core_of, cache, tmp_path):
    """The C client looks for a DLL beside the core before it looks in the system's folder."""
    old = runtime_dlls(conda.unpacked(tools().old_vc_runtime, cache))

    def check(host):
        core = core_of(host).path
        (tmp_path / host).mkdir()
        for dll in (*old, *core.parent.iterdir()):
            files.link_or_copy(dll, tmp_path / host / dll.name)
        runner = c_runner(host, tmp_path / host / core.name, windows, cache)
        answers, folder = core_answers()
        try:
            return run_check(runner, {}, answers.cases, folder, cache).passed
        finally:
            files.remove_tree(tmp_path / host)

    assert {"matmul", "conv2d"} <= {case.name for case in check(HOST)}
    with pytest.raises(RunError, match="The core did not load"):
        check("core-2.21.0")


@pytest.mark.real
def test_our_methods_do_what_upstreams_do_on_linux(windows, cache, tmp_path):
    """The pinned JDK has VC runtime 14.29 beside java.exe."""
    jars = list(map(cache.fetch, lookup.host(HOST).jars))
    classes = programs.javac([HERE / "Strings.java"], jars, tmp_path / "classes", cache)

    def printed(machine, *options):
        args = (HOST, [classes], ["Strings"], machine, cache)
        output = succeeded(programs.java(*args, cwd=tmp_path, options=options))
        return [line for line in output.splitlines() if line.startswith(("> ", "FATAL"))]

    expected = printed(machine_for(LINUX, cache))
    assert "> called [false, true, 0]" in expected
    assert expected[-1].startswith("> threads [80, [8000000.0 a text")
    assert printed(windows, "-Xcheck:jni") == expected


@pytest.mark.parametrize("selector", ["--project", "--host"])
def test_a_later_release_is_told_the_last_that_works(selector, tmp_path):
    (tmp_path / "pom.xml").write_text((HERE / "pom.xml").read_text().replace("1.2.0", "9.0.0"))
    given = tmp_path if selector == "--project" else "tfjava-9.0.0"
    said = " ".join(oplink("build", selector, given, code=UsageError.exit_code).stderr.split())
    assert "The last TF Java that this oplink can run on Windows is 1.2.0" in said
    assert "--core" not in said


def test_a_project_for_linux_gets_windows_too(tmp_path):
    (tmp_path / "pom.xml").write_text((HERE / "pom.xml").read_text().replace("windows-", "linux-"))
    found = read_project(tmp_path).found
    assert (found.platforms, found.unreleased) == (("windows-x86_64", LINUX), ())
