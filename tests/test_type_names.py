"""A type's name means one thing in the whole package."""

import ast
from collections import Counter

from oplink.resources import PACKAGE

# These run in other processes, and import nothing of oplink.
PAYLOADS = ("hosts/python", "packages/python/pybinds")


def test_no_public_class_is_defined_twice():
    sources = [p for p in PACKAGE.rglob("*.py") if not p.parent.as_posix().endswith(PAYLOADS)]
    nodes = (node for path in sources for node in ast.parse(path.read_bytes()).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []
