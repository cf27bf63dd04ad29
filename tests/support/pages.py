"""Following a page of the manual as its reader would."""

import json
import re
import shlex
import shutil
from pathlib import Path

from support.tools import oplink

ROOT = Path(__file__).parents[2]
MODEL = Path("recipes/tensorflow-text/answers/2.10.0/sentencepiece_model")


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def run_as_shown(block, folder):
    """Run a console block. `...` stands for any lines, or for any text within a line.

    A version's nine digits change with oplink's code.
    """
    command, _, shown = block.removeprefix("$ oplink ").partition("\n")
    args = [next(folder.glob(word)) if "*" in word else word for word in shlex.split(command)]
    printed = oplink(*args, code=int(args[0] in ("doctor", "needs")), cwd=folder).stdout
    lines = (
        "(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in shown.splitlines()
    )
    assert re.fullmatch(re.sub(r"\d{9}", r"\\d{9}", "".join(lines)), printed), printed
    return printed


def expected_ids():
    """The line that the examples print, from the answer that Linux TensorFlow gave."""
    cases = json.loads((ROOT / MODEL).with_name("answers.json").read_text("utf-8"))["cases"]
    (case,) = (case for case in cases if case.get("model") == MODEL.name)
    return "ids: " + " ".join(map(str, case["outputs"][0]["values"]))


def checkout(folder, *bundles):
    """The parts of a checkout that the pages use. `bundles` spare their builds some time."""
    leftovers = shutil.ignore_patterns("target", "build", "bin", "obj", ".gradle")
    for part in ("examples", MODEL):
        shutil.copytree(ROOT / part, folder / part, ignore=leftovers)
    (folder / "dist").mkdir()
    for bundle in bundles:
        shutil.copyfile(bundle, folder / "dist" / bundle.name)
    return folder


def follow(name, programs):
    """Run every command of a page; `programs` maps each first word to a function of the rest.

    What the page shows as output must have been printed.
    """
    printed = []
    for line in "".join(blocks(page(name), "sh")).splitlines():
        program, *args = shlex.split(line)
        printed += programs[program](args).splitlines()
    assert blocks(page(name), "text") == [expected_ids() + "\n"]
    assert expected_ids() in printed
