import contextlib
import hashlib
import struct
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import tiny_unix

from oplink.binary.macho import read_macho, rename_needed
from oplink.binary.shared_library import ImportedSymbol
from oplink.errors import InputError, LinkError

MAC = "macosx-arm64"
CORE = tiny_unix.core_name(MAC)
CODE_DIRECTORY = b"\xfa\xde\x0c\x02"


@pytest.mark.parametrize("platform", [MAC, "macosx-x86_64"])
def test_reads_names_and_symbols_but_not_weak_imports_or_hidden_functions(platform):
    library = read_macho(tiny_unix.op_library(platform), "op.dylib")
    assert (library.name, set(library.needs)) == ("op", {CORE, "/usr/lib/libSystem.B.dylib"})
    assert ImportedSymbol("TF_New", CORE) in library.imports
    assert "optional" not in {symbol.name for symbol in library.imports}
    assert {"own", "use"} & library.exports == {"own"}


@given(st.floats(0, 0.9))
def test_a_truncated_file_is_refused(kept):
    data = tiny_unix.op_library(MAC)
    with pytest.raises(InputError, match=r"op\.dylib is truncated or damaged"):
        read_macho(data[: int(len(data) * kept)], "op.dylib")


@given(st.lists(st.tuples(st.integers(-900, 1500), st.integers(0, 255)), max_size=10))
def test_damage_gives_no_other_error(changes):
    data = tiny_unix.damaged(tiny_unix.op_library(MAC), changes)
    with contextlib.suppress(InputError):
        read_macho(data, "op.dylib")
    with contextlib.suppress(InputError, LinkError):
        rename_needed(data, "op.dylib", CORE, "short")


def test_renaming_moves_the_imports_and_signs_the_changed_page():
    data = tiny_unix.op_library(MAC)
    renamed = rename_needed(data, "op.dylib", CORE, "short")
    assert ImportedSymbol("TF_New", "short") in read_macho(renamed, "op.dylib").imports
    page = 1 << data[data.rindex(CODE_DIRECTORY) + 39]
    assert hashlib.sha256(data[:page]).digest() in data
    assert hashlib.sha256(renamed[:page]).digest() in renamed
    assert rename_needed(renamed, "op.dylib", "short", CORE) == data


def test_a_name_that_does_not_fit_is_refused():
    with pytest.raises(LinkError, match="no room"):
        rename_needed(tiny_unix.op_library(MAC), "op.dylib", CORE, CORE * 2)


def test_a_file_signed_with_a_certificate_is_refused():
    data = bytearray(tiny_unix.op_library(MAC))
    struct.pack_into(">I", data, data.rindex(CODE_DIRECTORY) + 12, 0)
    with pytest.raises(LinkError, match="certificate"):
        rename_needed(bytes(data), "op.dylib", CORE, "short")


@pytest.mark.real
def test_signing_again_gives_the_hashes_that_apples_tools_gave(wheel_of):
    with zipfile.ZipFile(wheel_of("tensorflow-addons==0.18.0", "macosx-x86_64")) as wheel:
        data = wheel.read(next(n for n in wheel.namelist() if n.endswith("/_image_ops.so")))
    (old,) = (name for name in read_macho(data, "op").needs if "tensorflow" in name)
    renamed = rename_needed(data, "op", old, CORE)
    signature = data.index(CODE_DIRECTORY)
    assert renamed[signature:] != data[signature:]
    assert rename_needed(renamed, "op", CORE, old) == data
