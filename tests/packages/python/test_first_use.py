"""Addons and I/O import some parts late. Whichever way a program begins, it finds them whole."""

import json
import re
from pathlib import Path

import pytest
from support.tools import oplink
from support.wine_python import run_to_success

from oplink.catalog import lookup
from oplink.hosts.python_packages import install
from oplink.hosts.python_runner import interpreter

pytestmark = pytest.mark.real
PROGRAM = Path(__file__).with_name("first_use.py")
KERAS = {"activations", "callbacks", "layers", "losses", "metrics", "optimizers", "rnn", "seq2seq"}
LATE = sorted({*KERAS, "text", "utils.types"})
OPS_WITH_GRADIENTS = {"Addons>CorrelationCost", "Addons>EmbeddingBag", "Addons>Resampler"}


@pytest.fixture(scope="module")
def site(windows, cache):
    with cache.scratch() as work:
        for recipe in ("tensorflow-addons", "tensorflow-io"):
            oplink("build", recipe, "--host", "python-2.22", "--no-verify", "--out", work / "dist")
        install(list(work.glob("dist/*.whl")), work / "site")
        yield work / "site"


@pytest.fixture(scope="module")
def after(site, windows, cache):
    python, machine = interpreter(lookup.host("python-2.22"), windows, cache, [site])

    def run(way):
        result = site.with_name(f"{way}.json")
        run_to_success(python, [PROGRAM, result, way], machine, site.parent, 1800)
        return json.loads(result.read_bytes())

    return run


def test_a_program_on_images_never_imports_tf_keras(after):
    found = after("images_only")
    assert "registered" not in found
    assert "Addons>Resampler" in found["gradients"]
    assert {*KERAS, "image", "options", "register_all", "text", "types"} <= set(found["returned"])


def rare(way, returned):
    return pytest.param(way, returned, marks=pytest.mark.exhaustive)


@pytest.mark.parametrize(
    ("way", "returned"),
    [
        ("keras_after", "tensorflow_addons.layers.gelu"),
        ("tensorflow_addons.utils.keras_utils", "tensorflow_addons"),
        ("threads", True),
        rare("keras_before", None),
        rare("register_all", None),
        rare("in_a_function", ["Const", "Identity"]),
        rare("odd_filter_shapes", [[4, 4], "ValueError", "TypeError"]),
        *(rare(f"tensorflow_addons.{name}", "tensorflow_addons") for name in LATE),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_with_tf_keras_come_all_of_addons_classes(way, returned, after, site):
    # Upstream's package leaves this one out too.
    paths = (path for path in site.glob("tensorflow_addons/**/*.py") if path.stem != "netvlad")
    code = "".join(path.read_text("utf-8") for path in paths)
    found = after(way)
    assert found["returned"] == returned
    assert found["registered"] == len(re.findall(r"(?m)^@\S+register_keras_serializable", code))
    assert found["unguarded"] == []
    assert set(found["gradients"]) >= OPS_WITH_GRADIENTS


def test_i_o_imports_only_the_part_in_use_and_keeps_its_names(after):
    found = after("audio_only")["returned"]
    names = {"IODataset", "IOTensor", "audio", "bigtable", "experimental", "genome", "image"}
    assert found["imported"] < 12
    assert found["whole"]
    assert set(found["star"]) == {*names, "version", "__builtins__"}
    assert {*names, "__version__"} <= set(found["dir"])
