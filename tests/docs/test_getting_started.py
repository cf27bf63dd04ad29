"""The page "Getting started" and the README print what they show."""

import re
import shutil

import pytest
from support.pages import MODEL, ROOT, blocks, page, run_as_shown
from support.tools import require

pytestmark = pytest.mark.real
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>example</groupId><artifactId>app</artifactId><version>1</version>
<repositories></repositories>
<dependencies><dependency><groupId>org.tensorflow</groupId>
<artifactId>tensorflow-core-native</artifactId><version>1.1.0</version>
<classifier>windows-x86_64</classifier></dependency></dependencies></project>
"""


def test_from_an_error_to_a_model_that_agrees_with_linux(windows, tmp_path):
    require(windows.name == "wine", "the page shows a run under Wine")
    shutil.copytree(ROOT / MODEL, tmp_path / "model")
    (tmp_path / "lines.txt").write_text("Hello, world\nGrüße aus dem Café\n", "utf-8")
    (tmp_path / "pom.xml").write_text(pom := POM)
    for block in blocks(page("getting-started.md"), "console"):
        printed = run_as_shown(block, tmp_path)
        for element, end in (("repository", "</repositories>"), ("dependency", "</dependencies>")):
            for lines in re.findall(rf"(?s)<{element}>.*?</{element}>", printed):
                (tmp_path / "pom.xml").write_text(pom := pom.replace(end, lines + end))
    assert "<groupId>oplink</groupId>" in pom


@pytest.mark.sample
def test_the_example_of_the_readme(windows, tmp_path):
    require(windows.name == "wine", "the README shows a run under Wine")
    (block,) = blocks((ROOT / "README.md").read_text("utf-8"), "console")
    assert "run-checked" in run_as_shown(block, tmp_path)
