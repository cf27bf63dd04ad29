import pytest
from support import tiny_unix

from oplink.errors import InputError, LinkError
from oplink.hosts.cores import Core
from oplink.linking.unix_linkcheck import check_unix_files

LINUX, MAC = "linux-x86_64", "macosx-arm64"
both = pytest.mark.parametrize("platform", [LINUX, MAC])


@pytest.fixture
def check(tmp_path):
    def run(platform, data, core=None):
        (tmp_path / "core").write_bytes(core or tiny_unix.core(platform))
        (tmp_path / "op").write_bytes(data)
        check_unix_files([tmp_path / "op"], Core(tmp_path / "core", "2.10.1"), platform)

    return run


@both
def test_a_library_passes_only_with_a_core_that_has_its_imports(check, platform):
    check(platform, tiny_unix.op_library(platform))
    older = tiny_unix.library(platform, tiny_unix.core_name(platform), exports=("TF_Old",))
    with pytest.raises(LinkError, match=r"op: the core lacks 1 of its imports:\s+TF_New") as error:
        check(platform, tiny_unix.op_library(platform), older)
    assert "another version" in error.value.fix


@both
def test_a_second_core_is_refused(check, platform):
    with pytest.raises(LinkError, match="is a second core"):
        check(platform, tiny_unix.core(platform))


@pytest.mark.parametrize(
    ("platform", "name"),
    [
        (LINUX, "libcudart.so.11"),
        (LINUX, "libtensorflow_framework.so.1"),
        (MAC, "@loader_path/libtensorflow_framework.2.dylib"),
    ],
)
def test_a_need_that_the_host_does_not_meet_is_refused(check, platform, name):
    other = tiny_unix.library(platform, name, exports=("TF_New",))
    with pytest.raises(LinkError, match=f"needs {name}, which is not there"):
        check(platform, tiny_unix.library(platform, "op", imports=("TF_New",), needs=(other,)))


def test_the_core_serves_only_a_library_that_names_it(check):
    with pytest.raises(LinkError, match="TF_New"):
        check(LINUX, tiny_unix.library(LINUX, "op", imports=("TF_New",)))


def test_system_symbols_without_a_version_pass_and_lookalikes_do_not(check):
    names = ("sqrtf", "_ZdlPvm", "_ZNSt13runtime_errorC1EPKc", "log_to_cloud")
    data = tiny_unix.library(LINUX, "op", imports=names, needs=(tiny_unix.core(LINUX),))
    with pytest.raises(LinkError, match=r"lacks 1 of its imports:\s+log_to_cloud"):
        check(LINUX, data)


@pytest.mark.parametrize(("other", "words"), [("linux-arm64", "ARM64"), (MAC, "macOS")])
def test_a_file_for_another_platform_is_named_for_what_it_is(check, other, words):
    with pytest.raises(InputError, match=f"op is .*{words}.*, not a Linux"):
        check(LINUX, tiny_unix.op_library(other))
