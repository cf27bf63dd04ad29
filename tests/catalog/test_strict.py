import pytest
from hypothesis import given
from hypothesis import strategies as st

from oplink.catalog.recipes import Recipe
from oplink.catalog.strict import load
from oplink.errors import InputError
from oplink.resources import RECIPES

REAL = RECIPES / "tensorflow-io" / "recipe.toml"
TEXT = REAL.read_text("utf-8")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("recipe") / "recipe.toml"

    def read(data):
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return load(path, Recipe)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_reads_the_same_however_it_was_saved(read, encoding, newline):
    assert read(TEXT.replace("\n", newline).encode(encoding)) == load(REAL, Recipe)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("licence =", "license =", "Did you mean 'licence'"),
        ("sha256 =", "sha265 =", "Did you mean 'sha256'"),
        ('sha256 = "', 'sha256 = "x', r"release\[0\].*sha256"),
        ('version = "0.27.0"', "version = 0.27", "Expected `str`"),
        ('version = "0.27.0"', 'version = "0.23.1"', "same `version`"),
        ('name = "tensorflow-io"', 'name = "../evil"', r"\$\.name"),
        ("format = 1", "format = 2", "Upgrade oplink"),
        ("[[release]]", "[[release]", "not valid TOML.*line"),
    ],
)
def test_a_mistake_is_named(read, old, new, words):
    with pytest.raises(InputError, match=words):
        read(TEXT.replace(old, new, 1))


def test_a_legacy_encoding_is_named(read):
    with pytest.raises(InputError, match="line 1 is not UTF-8"):
        read(("# Jürgen\n" + TEXT).encode("cp1252"))


@given(st.integers(0, len(TEXT)), st.integers(0, 20), st.binary(max_size=8))
def test_any_edit_is_read_or_refused_with_the_file_s_name(read, start, length, inserted):
    data = TEXT.encode()
    try:
        assert read(data[:start] + inserted + data[start + length :]).releases
    except InputError as error:
        assert "recipe.toml" in error.cause
