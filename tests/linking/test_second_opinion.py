import pytest
from support.fake_pe import fake_dll

from oplink.errors import LinkError
from oplink.linking.linkcheck import needed_by_delvewheel


def written(folder, imports):
    paths = [folder / f"é {number}.dll" for number in range(len(imports))]
    for path, dlls in zip(paths, imports, strict=True):
        path.write_bytes(fake_dll({dll: ["f"] for dll in dlls}))
    return paths


def test_each_file_gets_its_own_answer_however_many_there_are(tmp_path):
    imports = [[f"Dep{number}.dll", "core.pyd"][: number % 3] for number in range(70)]
    answers = list(needed_by_delvewheel(written(tmp_path, imports)))
    assert answers == [{dll.lower() for dll in dlls} for dlls in imports]


def test_the_file_that_delvewheel_cannot_read_is_named(tmp_path):
    paths = written(tmp_path, [["a.dll"]] * 3)
    paths[1].write_bytes(b"MZ and no more")
    with pytest.raises(LinkError, match=r"cannot read é 1\.dll"):
        list(needed_by_delvewheel(paths))
