"""Each release has the Unicode tables of its Linux wheel. `nox -s unicode` tries them all."""

import zipfile

import pefile
import pytest
from support.reports import report
from support.tools import require_windows_programs
from trials.every_character import (
    CHANGED,
    characters,
    differing,
    mixtures,
    on_linux,
    on_windows,
    patterns,
)

from oplink.binary.pe import Image
from oplink.catalog import lookup
from oplink.routes.adapter.adapting import upstream_libraries
from oplink.routes.adapter.unicode_tables import with_tables

pytestmark = pytest.mark.real


def target_of(host):
    every = lookup.all_targets()
    return next(t for t in every if t.host.name == host and t.adapter and t.release.unicode)


def test_the_characters_that_differed_get_the_answers_of_linux(cache, tmp_path):
    require_windows_programs()
    sides = on_linux("2.22", cache), on_windows("2.22", tmp_path, cache)
    nodes = characters(CHANGED, patterns(sides[1])) | mixtures(1, 5000, maps_decomposed=True)
    assert differing(*sides, nodes) == []


@pytest.mark.parametrize(("host", "count"), [("core-2.7.4", 1), ("core-2.22.0", 6)])
@pytest.mark.sample
def test_the_changed_dlls_keep_the_rules_that_only_real_windows_checks(cache, host, count):
    target, changed = target_of(host), 0
    for binary in upstream_libraries(target.recipe, cache)[0].values():
        before = bytes(binary.image.data)
        data, titles = with_tables(target, before, binary.origin)
        if not titles:
            continue
        changed += 1
        old, new = pefile.PE(data=before), pefile.PE(data=data)
        warnings = set(new.get_warnings()) - set(old.get_warnings())
        assert [text for text in warnings if "Byte 0x00 makes up" not in text] == []
        address, offset = new.sections[0].VirtualAddress, new.OPTIONAL_HEADER.SizeOfHeaders
        for section in new.sections:  # with no gap, in memory or in the file
            assert (section.VirtualAddress, section.PointerToRawData) == (address, offset)
            assert not (section.IMAGE_SCN_MEM_EXECUTE and section.IMAGE_SCN_MEM_WRITE)
            address += section.Misc_VirtualSize + -section.Misc_VirtualSize % 4096
            offset += section.SizeOfRawData
        assert (new.OPTIONAL_HEADER.SizeOfImage, len(data)) == (address, offset)

        pages = [block.struct.VirtualAddress for block in new.DIRECTORY_ENTRY_BASERELOC]
        assert pages == sorted(set(pages))
        moved = {e.rva for block in new.DIRECTORY_ENTRY_BASERELOC for e in block.entries if e.type}
        base, image = new.OPTIONAL_HEADER.ImageBase, Image(data, binary.origin)
        assert all(0 <= image.unpack("<Q", at)[0] - base < address for at in moved)
        added = range(old.OPTIONAL_HEADER.SizeOfImage, address - 8, 8)
        pointers = (at for at in added if 0 <= (new.get_qword_at_rva(at) or 0) - base < address)
        assert moved.issuperset(pointers)
        unwinding = old.OPTIONAL_HEADER.DATA_DIRECTORY[3]
        table = unwinding.VirtualAddress, unwinding.Size
        assert new.get_data(*table) == old.get_data(*table)
    assert changed == count


def test_the_licence_of_the_tables_is_shipped_and_the_doctor_is_content(built):
    bundle = built("build", "--host", "core-2.22.0")
    with zipfile.ZipFile(bundle) as archive:
        assert archive.read("licences/unicode-LICENSE").startswith(b"UNICODE LICENSE")
    assert report("doctor", bundle, "--cpu", "avx")["findings"] == []
