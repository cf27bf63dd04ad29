import gzip
import io
import random
import tarfile
import tracemalloc

import pytest

from oplink.cache import tars
from oplink.errors import InputError


@pytest.mark.parametrize(("members", "megabytes"), [(1, 100), (20, 5)])
def test_long_headers_are_refused_before_they_fill_the_memory(tmp_path, members, megabytes):
    header = tarfile.TarInfo("name")
    header.size, header.type = megabytes << 20, tarfile.GNUTYPE_LONGNAME
    name = gzip.compress(b"n" * (1 << 20)) * megabytes
    member = gzip.compress(header.tobuf(tarfile.GNU_FORMAT)) + name
    member += gzip.compress(tarfile.TarInfo("a").tobuf())
    # The noise makes the whole size plausible.
    (tmp_path / "a.tgz").write_bytes(member * members + random.Random(0).randbytes(1 << 20))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="absurdly long"), tars.open_tar(tmp_path / "a.tgz"):
            pass
        assert tracemalloc.get_traced_memory()[1] < 64 << 20
    finally:
        tracemalloc.stop()


def test_a_large_member_does_not_count_as_a_header(tmp_path):
    entry = tarfile.TarInfo("long name " * 30)
    entry.size = 20 << 20
    with tarfile.open(tmp_path / "a.tar", "w") as tar:
        tar.addfile(entry, io.BytesIO(bytes(entry.size)))
    with tars.open_tar(tmp_path / "a.tar") as tar:
        assert [len(tar.extractfile(member).read()) for member in tar] == [entry.size]
