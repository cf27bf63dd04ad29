import contextlib
from io import BytesIO

import pytest
from elftools.elf.elffile import ELFFile
from hypothesis import given
from hypothesis import strategies as st
from support import tiny_unix

from oplink.binary.elf import read_elf
from oplink.binary.shared_library import ImportedSymbol
from oplink.catalog import lookup
from oplink.errors import InputError
from oplink.hosts.cores import unix_core

LINUX = "linux-x86_64"


@pytest.mark.parametrize("platform", [LINUX, "linux-arm64"])
def test_reads_names_and_symbols_but_not_weak_imports_or_hidden_functions(platform):
    library = read_elf(tiny_unix.op_library(platform), "op.so")
    assert (library.name, library.needs) == ("op", ("libtensorflow_framework.so.2",))
    assert library.imports == (ImportedSymbol("TF_New", None),)
    assert library.exports == {"own"}


@given(st.floats(0, 0.95))
def test_a_truncated_file_is_refused(kept):
    data = tiny_unix.op_library(LINUX)
    with pytest.raises(InputError, match=r"op\.so is truncated or damaged"):
        read_elf(data[: int(len(data) * kept)], "op.so")


@given(st.lists(st.tuples(st.integers(0, 4000), st.integers(0, 255)), max_size=30))
def test_damage_gives_no_other_error(changes):
    with contextlib.suppress(InputError):
        read_elf(tiny_unix.damaged(tiny_unix.op_library(LINUX), changes), "op.so")


@pytest.mark.real
def test_a_real_core_reads_as_it_does_with_pyelftools_alone(cache):
    data = unix_core(lookup.host("tfjava-0.3.3"), LINUX, cache).path.read_bytes()
    symbols = list(ELFFile(BytesIO(data)).get_section_by_name(".dynsym").iter_symbols())
    public = [s for s in symbols if s["st_info"]["bind"] != "STB_LOCAL"]
    core = read_elf(data, "core")
    assert core.exports == {s.name for s in public if s["st_shndx"] != "SHN_UNDEF"}
    assert len(core.exports) > 40_000
    assert ImportedSymbol("malloc", "libc.so.6") in core.imports
