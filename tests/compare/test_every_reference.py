"""Each pinned reference, in a cache that is removed afterwards: together they take over 30 GB."""

import json
import re
from itertools import islice

import pytest
from support.models import echo_model
from support.tools import oplink, require

from oplink import files
from oplink.binary.protos import DTYPES, message
from oplink.bundles.core_bundle import core_answers
from oplink.cache.store import Cache
from oplink.catalog.answers import TypeAttr
from oplink.compare import reference
from oplink.hosts.plan import StepResult
from oplink.models.signatures import Port, Signature
from oplink.runcheck.cases import _graph, add_node, fault, ops_of
from oplink.runcheck.check import UserModel
from oplink.runcheck.serving import Server, packed
from oplink.toolchains.machine import why_not

pytestmark = [pytest.mark.real, pytest.mark.exhaustive]


@pytest.fixture(scope="module", params=reference.pinned().references)
def version(request):
    require(why_not(reference.LINUX) is None, "needs x86-64 Linux")
    return request.param


@pytest.fixture(scope="module")
def own(version, tmp_path_factory):
    folder = tmp_path_factory.mktemp(f"cache-{version}-")
    yield Cache(folder)
    files.remove_tree(folder)


def as_one_model(cases, source, folder):
    """A SavedModel that holds each case's graph under the case's name, and its signature."""
    saved = message("SavedModel")
    meta = saved.meta_graphs.add()
    meta.meta_info_def.tags.append(b"serve")
    add_node(meta.graph_def, "unused", "Placeholder", [], {"dtype": TypeAttr("string")})
    outputs = []
    for case in cases:
        graph = _graph(case, source)
        for node in graph.node:
            node.name = f"{case.name}/{node.name}"
            node.input[:] = [re.sub(r"^\^?", rf"\g<0>{case.name}/", one) for one in node.input]
        meta.graph_def.MergeFrom(graph)
        outputs += [Port("", f"{case.name}/{o.tensor}", DTYPES[o.dtype][0]) for o in case.outputs]
    (folder / "saved_model.pb").write_bytes(saved.SerializeToString())
    return Signature("", (Port("", "unused:0", DTYPES["string"][0]),), tuple(outputs))


def test_its_packages_give_the_answers_that_python_recorded(version, own, tmp_path):
    pinned = reference.pinned().references[version]
    for recipe, wheel in pinned.packages.items() or [("core", None)]:
        if wheel:
            target = reference._release(recipe, reference._version(wheel))
            answers, source = target.answers, target.answers_folder
        else:
            answers, source = core_answers()
        # Those with `since` are of faults that upstream cured later.
        cases = [c for c in answers.cases if c.graph and not (c.init or c.error or c.since)]
        cases = [case for case in cases if ops_of(case, source).isdisjoint(pinned.lacks)]
        signature = as_one_model(cases, source, tmp_path)
        ops = {op for case in cases for op in ops_of(case, source)}
        runner, libraries = reference.installed(pinned, ops, own)
        with Server(runner, libraries, UserModel(tmp_path), signature, tmp_path / recipe) as server:
            answer = server.ask(packed([packed([])]))()
        assert cases and answer.error is None, recipe
        tensors = iter(message("TensorProto", answer.outputs).string_val)
        for case in cases:
            outcome = StepResult(tuple(islice(tensors, len(case.outputs))), None)
            assert fault(case, outcome) is None, case.name


def test_it_passes_tensors_unchanged(version, own, tmp_path):
    model = echo_model(tmp_path / "echo", {"a": ("STRING", [-1]), "b": ("INT64", [-1, -1])})
    rows = [{"a": text, "b": [1 << 40, 0]} for text in ("", "Grüße 🙂", "a\0" * 200)]
    (lines := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    args = ("compare", model, "--inputs", lines)
    record = ("--reference", version, "--record", tmp_path / "answers")
    oplink(*args, *record, env={"OPLINK_CACHE": own.root.parent})
    oplink(*args, "--against", tmp_path / "answers", "--host", "core-1.15.5")
