"""What earlier releases built has faults that are cured now."""

import pytest
from support.releases import released_oplink
from support.reports import report
from support.tools import oplink

pytestmark = pytest.mark.real


def built(run, host, suffix, out):
    options = ("--format", "wheel") if suffix == "whl" else ()
    run("build", "--host", host, *options, "--no-verify", "--out", out)
    (path,) = out.glob(f"*.{suffix}")
    return report("doctor", path, "--cpu", "avx")["findings"]


@pytest.mark.parametrize(
    ("host", "suffix", "libraries"),
    [
        (
            "core-2.22.0",
            "zip",
            [
                "fast_sentencepiece_tokenizer.dll",
                "fast_wordpiece_tokenizer.dll",
                "wordpiece_tokenizer.dll",
            ],
        ),
        (
            "python-2.22",
            "whl",
            ["_fast_sentencepiece_tokenizer.so", "_fast_wordpiece_tokenizer.so"],
        ),
    ],
)
def test_an_old_build_is_to_be_built_again(host, suffix, libraries, tmp_path):
    old = built(lambda *args: released_oplink("c344fa4", *args), host, suffix, tmp_path / "old")
    assert sorted(one["files"][0].rpartition("/")[2] for one in old) == libraries
    for finding in old:
        assert finding["fix"].startswith("Build it again")
        assert finding["command"][:5] == ["oplink", "build", "tensorflow-text", "--host", host]
    assert built(oplink, host, suffix, tmp_path / "new") == []
