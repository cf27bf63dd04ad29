import pytest

from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.compare.reference import choose, packages_of, pinned
from oplink.errors import UsageError

TEXT, ADDONS = "SentencepieceOp", "Addons>Resampler"


def chosen(ops, host, asked=None):
    cache, warnings = Cache(), []
    cache.progress.warn = warnings.append
    return packages_of(choose(["Const", *ops], host, asked, cache), ops), warnings


def test_every_host_has_a_pinned_reference_of_its_own_version():
    for host in lookup.hosts().values():
        reference = pinned().references[host.minor]
        pins = [reference.tensorflow, *reference.packages.values()]
        assert all(pin.sha256 and pin.size for pin in (*pins, *pinned().pythons[reference.python]))
        assert chosen([], host.minor)[1] == []


def test_only_the_packages_that_a_model_needs_are_named():
    both = ("tensorflow==2.10.1", "tensorflow-text==2.10.0", "tensorflow-addons==0.18.0")
    assert chosen([TEXT, ADDONS], "2.10") == (both, [])
    assert chosen([TEXT], "2.10", "2.22")[0] == ("tensorflow==2.22.0", "tensorflow-text==2.22.0")
    assert chosen(["GatherTree"], "1.15") == (("tensorflow==1.15.5",), [])


def test_the_nearest_stands_in_where_upstream_has_no_package():
    packages, (warning,) = chosen([ADDONS], "2.18")
    assert packages == ("tensorflow==2.14.1", "tensorflow-addons==0.22.0")
    assert f"TensorFlow 2.18.0 lack {ADDONS}. The reference is 2.14" in warning
    assert "no reference for TensorFlow 2.99" in chosen([TEXT], "2.99")[1][0]


def test_an_op_that_came_after_the_hosts_release_takes_a_later_reference():
    for op, host, text in (
        ("PhraseTokenize", "2.11", "2.12.1"),
        ("TFText>Utf8Binarize", "2.12", "2.13.0"),
    ):
        packages, (warning,) = chosen([TEXT, op], host)
        assert packages[1] == f"tensorflow-text=={text}" and f"lack {op}." in warning


def test_ops_that_the_reference_lacks_are_named():
    with pytest.raises(UsageError, match=f"lack {ADDONS}.\nThese have all: 2.3, "):
        chosen([ADDONS], "2.10", "2.22")
    for ops in (["MyOwnOp"], [TEXT, "GatherTree"]):
        with pytest.raises(UsageError, match="No one reference has all the ops"):
            chosen(ops, "2.18")
