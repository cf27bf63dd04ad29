"""Comparing the attributes of a model's nodes with the op definitions of a TensorFlow version."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

from oplink.catalog import lookup, records
from oplink.catalog.hosts import span, version_key
from oplink.catalog.known_ops import is_harmless
from oplink.catalog.records import AttrForm
from oplink.models.graphs import Attrs

Usage = Mapping[str, Mapping[Attrs, int]]
Effect = Literal["refused", "ignored", "harmless"]
"""The core refuses the node; or ignores the attribute, which may change the answer, or cannot."""


@dataclass(frozen=True)
class Mismatch:
    op: str
    attribute: str
    nodes: int
    effect: Effect
    reason: str
    versions: tuple[str, ...]
    """The minor versions that take the node as it is."""


@cache
def definitions(op: str) -> dict[str, dict[str, AttrForm]]:
    """The op's attributes, in each measured minor version that has the op."""
    record, owners = records.op_attrs(), records.core_ops().get(op, frozenset())
    having = {core.minor for core in lookup.wheel_cores() if core.name in owners}
    return {one: record.defined(op, one) for one in record.versions if one in having}


def since(versions: Collection[str]) -> str:
    """Some of the measured minor versions in words, with the gap before the first of them."""
    measured = sorted({core.minor for core in lookup.wheel_cores()}, key=version_key)
    first = min(versions, key=version_key)
    if measured[-1] not in versions:
        return f"TensorFlow {span(versions)}"
    before = measured[max(measured.index(first) - 1, 0)]
    major, minor = version_key(before)
    if version_key(first) in ((major, minor), (major, minor + 1)):
        return f"TensorFlow {first} or later"
    return f"TensorFlow {first} or later ({before} lacks it, and none between was measured)"


def mismatches(usage: Usage, version: str) -> tuple[Mismatch, ...]:
    """Ops that the version's core does not define are skipped."""
    counts: Counter[tuple[str, str, Effect, str, tuple[str, ...]]] = Counter()
    for op, uses in usage.items():
        for attrs, nodes in uses.items() if version in definitions(op) else ():
            for fault in _faults(op, dict(attrs), version):
                counts[op, *fault] += nodes
    return tuple(
        Mismatch(op, name, nodes, effect, reason, versions)
        for (op, name, effect, reason, versions), nodes in sorted(counts.items())
    )


def _faults(
    op: str, given: Mapping[str, tuple[str, ...]], version: str
) -> Iterator[tuple[str, Effect, str, tuple[str, ...]]]:
    defined, core = definitions(op)[version], f"TensorFlow {version}"
    for name in sorted({*given, *defined}):
        words, form = given.get(name), defined.get(name)
        if _takes(form, words):
            continue
        versions = tuple(
            v for v, attrs in definitions(op).items() if _takes(attrs.get(name), words)
        )
        effect: Effect = "refused"
        if words is None:
            if not versions:  # no TensorFlow wrote such a node, so no other host is the answer
                continue
            reason = f"{core} requires the attribute {name} of {op}, which the model leaves out."
        elif form:
            refused = ", ".join(sorted(set(words) - set(form.allowed or ())))
            reason = f"{core} does not allow {refused} for the attribute {name} of {op}."
        else:
            reason = f"{core} does not know the attribute {name} of {op}"
            if version in records.op_attrs().lenient:
                defaults = {definitions(op)[one][name].default for one in versions}
                idle = is_harmless(name) or (bool(words) and defaults == {words})
                effect = "harmless" if idle else "ignored"
                reason += ", and ignores it"
            reason += "."
        needs = f"That needs {since(versions)}." if versions else "No measured version takes that."
        yield name, effect, f"{reason} {needs}", versions


def _takes(form: AttrForm | None, words: tuple[str, ...] | None) -> bool:
    """`words` is None if the node leaves the attribute out, and `form` if the op has no such."""
    if words is None:
        return form is None or form.default is not None
    return form is not None and (form.allowed is None or set(words) <= set(form.allowed))
