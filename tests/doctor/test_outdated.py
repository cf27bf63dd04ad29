"""What earlier releases built has faults that are cured now."""

from pathlib import Path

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


PATCHED = {"fast_sentencepiece_tokenizer", "fast_wordpiece_tokenizer", "whitespace_tokenizer_v2"}
TABLES = {"normalize_ops", "regex_split_ops", "unicode_script_tokenizer", "sentence_breaking_ops"}
TABLES |= {"state_based_sentence_breaker_op"}


@pytest.mark.parametrize(
    ("host", "suffix", "listed"),
    [("core-2.22.0", "zip", {"wordpiece_tokenizer"}), ("python-2.22", "whl", set())],
)
def test_an_old_build_is_to_be_built_again(host, suffix, listed, tmp_path):
    old = built(lambda *args: released_oplink("c344fa4", *args), host, suffix, tmp_path / "old")
    named = {Path(one["files"][0]).stem.lstrip("_") for one in old}
    assert named == PATCHED | TABLES | listed
    for finding in old:
        assert finding["fix"].startswith("Build it again")
        assert finding["command"][:5] == ["oplink", "build", "tensorflow-text", "--host", host]
    assert built(oplink, host, suffix, tmp_path / "new") == []
