"""Answering a message of unknown wording from the names in it.

Only an entry of the log that tells of a failure counts, and each kind of name needs its own kind
of failure: a name that is merely near an error gives no answer.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from msgspec import convert

from oplink.catalog import lookup, records
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.known_ops import family_of
from oplink.catalog.messages import VERSIONS, Message, spellings, table
from oplink.catalog.rules import rules
from oplink.doctor.findings import Code, Finding, inferred
from oplink.doctor.logs import link_answers, load_answers, model_answers, package_answers
from oplink.doctor.logs.origin import Origin
from oplink.doctor.logs.text import Hit
from oplink.models.offers import known_libraries

Guesses = Iterator[tuple[Finding, str]]
"""Findings, each with the name that it rests on."""
_MOST = 5


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_OP = re.compile(r"(?<![\w/])(?:[A-Z]\w{1,20}>)?[A-Z]\w{3,80}(?![\w/(])", re.ASCII)
_ABOUT_OPS = _words(r"\bops?\b|_op\b|op_?(?:def|dict|type|kernel)|graph_?def|meta_?graph|operation")
_OP_TABLE = ("_op_def", "op_dict", "import_(?:scoped_)?meta_graph", "import_graph_def")
# An op that got as far as running, or as checking its inputs, is registered.
_OP_RAN = _words(
    r"\{\{(?:function_)?node|\[\[|\[Op:|op_requires|at node|input shapes|shape must|gradient"
    r"|\binputs? [\d'\"]|check failed|out of (?:memory|range)|oom when|twice"
    r"|already.?(?:exists|registered)"
)
_FILE = re.compile(r"(?<![\w.-])[\w-]{1,80}\.(?:dll|so|pyd|dylib)(?![A-Za-z])", re.IGNORECASE)
_ABSENT = (
    "f[io]u?nd|missing|gefunden|fehlt|introuvable|encuentra|encontr|trovar|trovat|найден"
    "|找不到|无法|見つか|찾을"
)
_NO_LOAD = _words(rf"load|open|locate|link|import|resolve|{_ABSENT}")
_NOT_THE_LOADER = _words(r"\.dll\+0x|denied|being used|copy|delet|download|extract|disk|unload")
_NO_SYMBOL = _words(
    rf"symbol|entry|procedure|export|getproc|dlsym|attribute|resolve|符号|{_ABSENT}"
)
_NO_FILE = _words(rf"no such file|open|exist|geöffnet|{_ABSENT}")
# Not the file that includes it, which has a line number.
_C_HEADER = re.compile(
    r"(?:(?:tensorflow|tsl)/c/[\w/]{1,60}|\b(?:tf_(?:buffer|tstring|attrtype)|ctstring))"
    r"\.h(?!\w|[(:]\d)"
)
_NO_INSTALL = _words(
    r"install|wheel|distribution|resol[uv]|candidate|requirement|dependenc|\block|solv(?:e|ing)"
)
_NO_IMPORT = ("(?:import|modulenotfound|attribute|notfound)error",)
_GAVE_UP = (
    "subprocess-exited-with-error",
    "metadata-generation-failed",
    "failed (?:building|to build)",
    "resolution(?:impossible|-?too-?deep)",
    "conflicting",
    "errored out with exit status",
    "no matching distribution",
)
_NO_CORE = {
    "java": "java-no-core",
    "djl": "java-no-core",
    "dotnet": "dotnet-no-core",
    "node": "node-no-core",
    "python": "python-no-core",
}
_FRAME = re.compile(r"-packages[\\/]+(\w{1,60})[\\/][\w\\/-]{1,200}\.py(?:'?,line|(?::\d+,?)?in)")


def infer(origin: Origin) -> list[Finding]:
    """From the most telling kind of name that the log has. Empty if it has none."""
    kinds: Sequence[Callable[[Origin], Guesses]] = (_symbols, _headers, _ops, _libraries, _packages)
    for kind in kinds:
        if guesses := dict(kind(origin)):
            return [inferred(one, f"the name {name}") for one, name in guesses.items()][:_MOST]
    return []


def _entries(origin: Origin, words: re.Pattern[str]) -> list[str]:
    """The complaints that have one of these words, or are one name alone."""
    return [one for one in origin.log.complaints if words.search(one) or " " not in one]


def _from_table(name: str, origin: Origin) -> Finding:
    message = table().message(name)
    return Finding(convert(message.code, Code), *origin.answer(message))


def _symbols(origin: Origin) -> Guesses:
    entries = _entries(origin, _NO_SYMBOL)
    for entry in entries:
        if found := re.search(r"_Z\w{0,12}?(?:10tensorflow|3tsl)\w{0,60}", entry):
            yield _from_table("unix-symbol", origin), found[0]
            return
    if entries:
        yield from link_answers.symbols(origin)


def _headers(origin: Origin) -> Guesses:
    for entry in _entries(origin, _NO_FILE) if origin.asker.platform == WINDOWS else ():
        if found := _C_HEADER.search(entry):
            yield link_answers.c_header(found[0], origin), found[0]
            return


@cache
def _library_ops() -> dict[str, str]:
    """The recipe of each op."""
    return {op: target.recipe.name for target, _, ops in known_libraries() for op in ops}


def _named_ops(origin: Origin, entries: Sequence[str]) -> list[str]:
    """A name such as Resampler or Quantiles is an op only where the log speaks of ops."""
    in_table = bool(origin.log.says(_OP_TABLE))
    oldest = lookup.wheel_cores()[0].name
    found = []
    for entry in entries:
        looked_up = in_table and "KeyError" in entry
        about_ops = looked_up or _ABOUT_OPS.search(entry)
        for name in dict.fromkeys(one.removeprefix("Flex") for one in _OP.findall(entry)):
            recipe = _library_ops().get(name)
            unmistakable = recipe == lookup.DEFAULT_RECIPE or ">" in name or "Block" in name
            later = oldest not in records.core_ops().get(name, (oldest,))
            foreign = family_of(name) and name not in records.core_ops()
            if foreign or (recipe and (unmistakable or about_ops)) or (looked_up and later):
                found.append(name)
    # Where a line broke `Addons>GatherTree`, its second half is another op.
    whole = [op for op in found if not any(one != op and op in one for one in found[:100])]
    return list(dict.fromkeys(whole))[:_MOST]


def _ops(origin: Origin) -> Guesses:
    if any(map(_OP_RAN.search, origin.log.complaints)):
        entries = [entry for entry in origin.log.complaints if "KeyError" in entry]
    else:
        entries = origin.log.complaints
    for op in _named_ops(origin, entries):
        yield from ((finding, op) for finding in model_answers.absent([op], origin.asker))


def other_runtime(message: Message, hits: Sequence[Hit], origin: Origin) -> Iterator[Finding]:
    """A converter or another runtime refuses ops. oplink speaks only of its libraries' ops."""
    ops = [op for op in _named_ops(origin, origin.log.complaints) if op in _library_ops()]
    if ops:
        answer = origin.answer(message, op=ops[0], recipe=_library_ops()[ops[0]])
        yield Finding("other-runtime", *answer)


def _libraries(origin: Origin) -> Guesses:
    entries = [one for one in _entries(origin, _NO_LOAD) if not _NOT_THE_LOADER.search(one)]
    named = {file: entry for entry in entries for file in _FILE.findall(entry)}
    # What a library needs is a likelier cause than the library.
    for file in sorted(named, key=lambda file: file.lower() not in rules().vc_runtime):
        if finding := _library(file, named[file], origin):
            yield finding, file
            return


def _library(file: str, entry: str, origin: Origin) -> Finding | None:
    asker, name = origin.asker, file.lower()
    stem, _, suffix = name.rpartition(".")
    library = stem.removeprefix("_").removeprefix("lib")
    if name in rules().vc_runtime:
        return _from_table("no-runtime", origin)
    if rules().is_core(name) or name in rules().python_cores or name == "jnitensorflow.dll":
        if name == "tensorflow_jni.dll":
            return _from_table("legacy-java", origin)
        if asker.language in _NO_CORE:
            return _from_table(_NO_CORE[asker.language], origin)
        cause = f"{file} is TensorFlow's core. It is absent, or lacks the VC runtime, CUDA or AVX."
        fix = "Put it beside the program, and run `oplink doctor` on that folder."
        return Finding("missing-dll", cause, fix)
    held = sorted({t.recipe.name for t, one, _ in known_libraries() if one == library})
    recipes = [one for one in held if one.rpartition("-")[2] in entry] or held
    if suffix == "dll" and (recipes or stem.startswith("oplink_") or stem == "tf_nopy"):
        cause = (
            f"{file} is a part of a bundle, and probably did not load: it is absent, or the DLLs "
            "of its lib folder are not beside it, or the bundle is for another host."
        )
        fix = f"Keep the lib folder whole, and load by absolute path. {table().examine}"
        return Finding("not-found", cause, fix)
    if not recipes or library == "tensorflow":
        return None
    if asker.language == "python":
        return package_answers.mismatched(recipes[0], origin) if _is_package(recipes[0]) else None
    if asker.platform == WINDOWS:
        return load_answers.straight_from_wheel(recipes, library, asker)
    return _from_table("unix-symbol", origin)


def _is_package(recipe: str) -> bool:
    return any(package.recipe and package.name == recipe for package in table().packages)


def _naming(package: str) -> re.Pattern[str]:
    """The name of a package, where it is not a folder or the start of another name."""
    return _words(rf"(?<![\w\\/-]){spellings(package)}(?![\w\\/]|[-.][a-z])")


def _packages(origin: Origin) -> Guesses:
    log, windows = origin.log, origin.asker.platform == WINDOWS
    entries = " \n".join(_entries(origin, _NO_INSTALL))
    for package in table().packages:
        if _naming(package.name).search(entries):
            asked = [rf"(?P<asks>{spellings(package.name)}){VERSIONS}"]
            hits = list(log.hits(asked))
            yield package_answers.uninstallable(package, hits, origin), package.name
            return
    for dependent in table().dependents if windows and log.says(_GAVE_UP) else ():
        if log.says([spellings(dependent.name)]):
            yield package_answers.went_back(dependent, origin), dependent.name
            return
    recipe = log.last(_FRAME).replace("_", "-") if log.says(_NO_IMPORT) else ""
    if _is_package(recipe):
        yield package_answers.mismatched(recipe, origin), recipe
