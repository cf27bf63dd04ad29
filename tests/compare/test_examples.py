import csv
import gzip
import io
import json
import re
import struct
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.models import tf_records

from oplink.compare import example_files
from oplink.compare.examples import Examples
from oplink.compare.tensors import shape_of
from oplink.errors import InputError, OplinkError
from oplink.models.signatures import Port, Signature
from oplink.runcheck.serving import unpacked

STRING, FLOAT, INT32 = 7, 1, 3
TEXT = (Port("text", "a:0", STRING, (-1,)),)
TWO = (Port("ids", "a:0", INT32, (-1, -1)), Port("x", "b:0", FLOAT, (-1, 1)))
LINES = ["Grüße", "", " a\u2028b\x0c\x85\x1a ", '{"text": 1}']


@pytest.fixture
def read(tmp_path):
    def read(data, ports=TEXT, name="lines.txt", **options):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return Examples(tmp_path / name, Signature("s", ports, ()), **options)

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
    monkeypatch.setattr(example_files, "LONGEST_LINE", 5)
    for data, words in (
        ("a\ncafé".encode("cp1252"), "line 2 is not UTF-8"),
        (b"12345\r\n123456", "line 2 has more than 5"),
        (b"\xef\xbb\xbf", "holds no example"),
    ):
        with pytest.raises(InputError, match=words):
            read(data).survey()


TEXTS = ['Grüße, "du"; na', "two\nlines", "tab\there"]
IDS = Port("x", "a:0", INT32, (-1,))
SPLITS = [Port(f"x_{n}", f"a:{n}", 9, (-1,)) for n in (1, 2)]


def table(rows, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


def integers(tensor):
    values = memoryview(tensor.tensor_content).cast("i" if tensor.dtype == INT32 else "q")
    return shape_of(tensor), list(values)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("above", [[], [["text"], ["", "", ""]], [["sep=;"]]])
@pytest.mark.parametrize(("delimiter", "name"), [(",", "a.csv"), (";", "a.CSV"), ("\t", "a.txt")])
def test_a_table_is_the_same_however_it_was_saved(read, encoding, above, delimiter, name):
    rows = [*above, ["id", " Text", ""], *([n, text, ""] for n, text in enumerate(TEXTS)), [""] * 3]
    found = read(table(rows, delimiter).encode(encoding), name=name, columns=["text"])
    assert [(one.line - len(above), one.text) for one in found] == [
        *zip((2, 3, 5), TEXTS, strict=True)
    ]
    assert found.survey() == read(json.dumps(TEXTS), name="a.json").survey()


def test_columns_are_named_for_the_inputs_or_by_the_user(read):
    clean = read('{"ids": [1, 2], "x": 0.5}', TWO).survey()
    assert read('x,label,ids\n0.5,a,"[1, 2]"', TWO).survey() == clean
    assert read("p;ids\n5E-01;[1,2]", TWO, "a.csv", columns=["x=p"]).survey() == clean
    assert read('{"ids": [1, 2], "p": 0.5}', TWO, columns=["x=p"]).survey() == clean
    assert read('x, ids\n  \n0.5, "[1, 2]"', TWO).survey() == clean
    plain = read('n\ttext\n1\t"a" b\n2\t"c', read_as="plain-tsv")
    assert [one.text for one in plain] == ['"a" b', '"c']


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jsonl.txt", '{"text": "a"}\n{"text": {"b64": "/wA="}}'),
        ("a.json", json.dumps([{"text": "a"}, {"b64": "/wA="}], indent=2)),
        ("a.json.gz", gzip.compress(b'["a", {"b64": "/wA="}]')),
        ("train-00000-of-00001", tf_records([b"a", b"\xff\0"])),
        ("a.tfrecord.gz", gzip.compress(tf_records([b"a", b"\xff\0"]))),
    ],
    ids=range(5),
)
def test_bytes_come_from_json_and_from_records(read, monkeypatch, name, data):
    monkeypatch.setattr(example_files, "LONGEST_LINE", 32)  # so that an array is read in parts
    assert calls(read(data, name=name))[0][0].string_val == [b"a", b"\xff\0"]


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.txt", '{"text": "a"}\n{"text": "b"}', "--read-as jsonl, or"),
        ("a.txt", '[\n  "a",\n  "b"\n]', "--read-as json, or"),
        ("a.txt", "Title\nid\ttext\n1\ta\n2\tb", "looks like a table.\nGive --column"),
        ("a.csv", "id,review\n1,good", "'id', 'review' with --column"),
        ("a.csv", "text\nyes, or no", "line 2 has 2 cells"),
        ("a.csv", "text,text\na,b", "two columns"),
        ("a.tsv", 'text\n"a" b', "line 2 has a quote"),
        ("a.csv", "text\ncafé".encode("cp1252"), "line 2 is not UTF-8"),
        ("a.json", '["a", "b"', "example 3 is outside the array"),
        ("a.json", '["a", {"b64": "%"}]', "example 2 gives 'text' an object other than"),
        ("a.json", "[ ]", "holds no example"),
        ("a", tf_records([b"a", b"b"])[:-1], "example 2 is cut short"),
        ("a.gz", gzip.compress(b"a\nb")[:-9], "cut short"),
    ],
    ids=range(13),
)
def test_no_file_is_taken_for_what_it_is_not(read, name, data, words):
    with pytest.raises(InputError, match=re.escape(words)):
        read(data, name=name).survey()


def test_prose_is_no_table_and_any_file_can_be_read_as_lines(read):
    assert read("Yes, it is; or not\nNo, it is not; or is it\n[1] a note").survey().count == 3
    assert next(iter(read("a,b\n1,2", name="a.csv", read_as="text"))).text == "a,b"


def test_a_decimal_comma_is_refused(read):
    with pytest.raises(InputError, match="line 2 gives 'x' \"0,5\""):
        read("ids;x\n[1];0,5", TWO, "a.csv").survey()


def test_ragged_values_share_a_batch(read):
    (call,) = calls(read("[[1, 2], []]\n[]\n[[3]]", (IDS, *SPLITS)))
    parts = [((3,), [1, 2, 3]), ((4,), [0, 2, 2, 3]), ((4,), [0, 2, 2, 3])]
    assert list(map(integers, call)) == parts
    assert (
        read("[[1], [2]]\n[]", (IDS, *SPLITS)).survey()
        != read("[[1]]\n[[2]]", (IDS, *SPLITS)).survey()
    )
    (call,) = calls(read('{"x": 1, "x_1": 5}', (IDS, SPLITS[0])))  # two plain inputs
    assert list(map(integers, call)) == [((1,), [1]), ((1,), [5])]


def test_a_sparse_value_has_null_where_it_has_nothing(read):
    ports = (
        Port("x", "a:0", 9, (-1, 2)),
        Port("x_1", "a:1", INT32, (-1,)),
        Port("x_2", "a:2", 9, (2,)),
    )
    (call,) = calls(read("[null, 7, null]\n[]\n[8]", ports))
    assert list(map(integers, call)) == [((2, 2), [0, 1, 2, 0]), ((2,), [7, 8]), ((2,), [3, 3])]


WORDS = [b'{"ids":', b'"x":', b'"\\ud800"', b"1e999", b"\xff\xfe", b"text\n", b"ids,x\n", b"null"]
WORDS += [b'{"b64":', b"\x1f\x8b", tf_records([b"a"]), *(bytes([c]) for c in b'[]{},1\n\0"\r')]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=500)
@given(
    st.lists(st.sampled_from(WORDS) | st.binary(max_size=3)),
    st.sampled_from([TEXT, TWO, TWO[:1], (IDS, SPLITS[0])]),
    st.sampled_from(["a.jsonl", "a.json", "a.csv", "a"]),
)
def test_any_file_gives_calls_or_a_clear_error(read, pieces, ports, name):
    found = read(b"".join(pieces), ports, name)
    with suppress(OplinkError):
        assert found.survey().count == len(calls(found, 1))
