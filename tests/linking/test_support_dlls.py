import re

import pytest
from support.fake_pe import fake_dll

from oplink.binary.pe import Image
from oplink.errors import InputError
from oplink.linking.libraries import Binary, unique_names


def dll(origin, *imports, code=b"\xc3"):
    data = fake_dll(imports={name: ["f"] for name in imports}, code=code)
    return Binary(origin, Image(data, origin))


def names(*offered):
    user = dll("op.dll", "A.DLL", "tensorflow.dll", "msvcp140.dll")
    return {binary.origin: name for binary, name in unique_names([user.image], offered).items()}


def test_only_what_is_imported_is_shipped_and_never_a_core_or_the_runtime():
    unwanted = map(dll, ("x/unused.dll", "x/tensorflow.dll", "x/msvcp140.dll"))
    found = names(dll("x/a.dll", "b.dll"), dll("y/b.dll", "a.dll"), *unwanted)
    assert found.keys() == {"x/a.dll", "y/b.dll"}
    assert re.fullmatch(r"a-[0-9a-f]{8}\.dll", found["x/a.dll"])


def test_a_name_changes_with_the_file_and_with_what_it_imports():
    def name(a_code, b_code):
        return names(dll("a.dll", "b.dll", code=a_code), dll("b.dll", code=b_code))["a.dll"]

    assert name(b"1", b"1") == name(b"1", b"1")
    assert len({name(b"1", b"1"), name(b"2", b"1"), name(b"1", b"2")}) == 3


def test_namesakes_must_be_the_same_file():
    assert len(names(dll("x/a.dll"), dll("y/a.dll"))) == 1
    with pytest.raises(InputError, match=r"two DLLs of one name: x/a\.dll and y/A\.dll"):
        names(dll("x/a.dll"), dll("y/A.dll", code=b"2"))
