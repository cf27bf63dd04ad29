import re
import struct
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from oplink.compare import examples
from oplink.compare.examples import Examples
from oplink.compare.tensors import shape_of
from oplink.errors import InputError
from oplink.models.signatures import Port, Signature
from oplink.runcheck.serving import unpacked

STRING, FLOAT, INT32 = 7, 1, 3
TEXT = (Port("text", "a:0", STRING, (-1,)),)
TWO = (Port("ids", "a:0", INT32, (-1, -1)), Port("x", "b:0", FLOAT, (-1, 1)))
LINES = ["Grüße", "", " a\u2028b\x0c\x85\x1a ", '{"text": 1}']


@pytest.fixture
def read(tmp_path):
    def read(data, ports=TEXT, name="lines.txt"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return Examples(tmp_path / name, Signature("s", ports, ()))

    return read


def calls(found, size=10):
    return [unpacked(found.request(batch)) for batch in found.batches(size)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("end", "last"), [("\n", ""), ("\n", "\n"), ("\r\n", "\r\n")])
def test_text_is_the_same_however_it_was_saved(read, encoding, end, last):
    clean = read("\n".join(LINES)).survey()
    found = read((end.join(LINES) + last).encode(encoding))
    assert [text.decode() for text in calls(found)[0][0].string_val] == LINES
    assert found.survey() == clean


def test_the_hash_is_of_the_values_and_their_borders(read):
    assert (
        read('"a"\n\n{"text": "b", "label": 1}', name="a.JSONL").survey() == read("a\n\nb").survey()
    )
    assert len({read(text).survey() for text in ("ab\nc", "a\nbc", "a\nbc\n\n")}) == 3


@pytest.mark.parametrize(
    ("shape", "shapes"),
    [
        ((-1,), [(2,), (1,)]),
        (None, [(2,), (1,)]),
        ((-1, 1), [(2, 1), (1, 1)]),
        ((1,), [(1,)] * 3),
        ((), [()] * 3),
    ],
)
def test_text_takes_the_shape_of_the_signature(read, shape, shapes):
    found = read("a\nb\nc", (Port("text", "a:0", STRING, shape),))
    assert [shape_of(tensor) for (tensor,) in calls(found, 2)] == shapes


def test_a_batch_ends_where_the_shapes_change(read):
    rows = '{"ids": [1, 2], "x": 1}\n\n{"x": [0.5], "ids": [3, 4.0]}\n{"ids": [], "x": NaN}'
    found = read(rows, TWO)
    (ids, x), (empty, _) = calls(found)
    assert (shape_of(ids), ids.tensor_content) == ((2, 2), struct.pack("<4i", 1, 2, 3, 4))
    assert (shape_of(x), x.tensor_content) == ((2, 1), struct.pack("<2f", 1, 0.5))
    assert shape_of(empty) == (1, 0)
    assert [example.line for example in found] == [1, 3, 4]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("some text", 'is not JSON, at column 1.\nWrite each example as one line of JSON: {"ids"'),
        ("[1]", "is not an object"),
        ('{"ids": [1]}', "lacks the input 'x'"),
        ('{"ids": [1.5], "x": 1}', "gives 'ids' 1.5, where the model takes int32"),
        ('{"ids": [true], "x": 1}', "gives 'ids' true"),
        ('{"ids": [1], "x": null}', "gives 'x' null"),
        ('{"ids": [4294967296], "x": 1}', "gives 'ids' a number that int32 cannot hold"),
        ('{"ids": [[1], [2, 3]], "x": 1}', "gives 'ids' rows of different lengths"),
        ('{"ids": [1], "x": [1, 2]}', "gives 'x' the shape [2], where the model takes [1]"),
        pytest.param("[" * 100_000, "is nested too deeply", id="deep"),
    ],
)
def test_a_bad_line_is_named(read, line, words):
    with pytest.raises(InputError, match=re.escape(f"line 2 {words}")):
        read(f'{{"ids": [1], "x": 1}}\n{line}', TWO).survey()


def test_what_is_no_file_of_lines(read, monkeypatch):
    monkeypatch.setattr(examples, "LONGEST_LINE", 5)
    for data, words in (
        ("a\ncafé".encode("cp1252"), "line 2 is not UTF-8"),
        (b"12345\r\n123456", "line 2 has more than 5"),
        (b"\xef\xbb\xbf", "holds no example"),
    ):
        with pytest.raises(InputError, match=words):
            read(data).survey()


PIECES = st.sampled_from(
    [b'{"ids":', b'"x":', b'"\\ud800"', b"1e999", b"\xff\xfe", *(bytes([c]) for c in b"[]{},1\n\0")]
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(PIECES | st.binary(max_size=3)), st.sampled_from([TEXT, TWO, TWO[:1]]))
def test_any_file_gives_calls_or_a_clear_error(read, pieces, ports):
    found = read(b"".join(pieces), ports, "a.jsonl")
    with suppress(InputError):
        assert found.survey().count == sum(shape_of(call[0])[0] for call in calls(found))
