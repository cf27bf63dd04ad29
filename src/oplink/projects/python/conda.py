"""A conda environment.yml, with its list for pip."""

import re
from dataclasses import replace
from pathlib import Path

from ruamel import yaml
from ruamel.yaml.error import YAMLError

from oplink.projects.found import Place
from oplink.projects.python import requirements_file
from oplink.projects.python.wants import PYTHONS, Install, Known, conda_ranges, pythons_in
from oplink.projects.text_file import parsing, read_text


def _listed(node: yaml.Node | None, key: str) -> list[yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    lists = (value for name, value in pairs if name.value == key)
    return next((list(one.value) for one in lists if isinstance(one, yaml.SequenceNode)), [])


def read(path: Path, known: Known) -> list[Install]:
    with parsing(path, "YAML", YAMLError):
        entries = _listed(yaml.YAML(typ="safe", pure=True).compose(read_text(path)), "dependencies")

    def lines(nodes: list[yaml.Node]) -> list[tuple[str, Place]]:
        plain = (one for one in nodes if isinstance(one, yaml.ScalarNode))
        return [(one.value, Place(path, one.start_mark.line + 1)) for one in plain]

    own = [one for line in lines(entries) for one in requirements_file.of_conda(*line, known)]
    for_pip = next(filter(None, (_listed(entry, "pip") for entry in entries)), [])
    by_pip = requirements_file.follow(lines(for_pip), path, known)
    pythons = frozenset(PYTHONS)
    for line, place in (one for one in lines(entries) if re.match(r"python[ =<>~]", one[0])):
        pythons = pythons_in(conda_ranges(line, place)[1]) or pythons
    # pip runs last, and replaces what conda has installed.
    found = [*own, *by_pip] if not any(one.is_tensorflow for one in by_pip) else by_pip
    return [[replace(one, pythons=one.pythons & pythons) for one in found]]
