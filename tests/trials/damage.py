"""Requests as a careless client sends them: with bad ids, splits and shapes."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

from trials.dice import Dice
from trials.graphs import Node, Tensor
from trials.trial import DAMAGED, GENERATORS, Trial

_FILLERS = {"string": b"a", "bool": False}
_EXTREMES = {
    "int32": (-1, 1000, 10**8, -(2**31), 1000 - 2**16, 2**31 - 1),
    "int64": (-1, 1000, 10**8, -(2**63), 2**32 + 1, 2**63 - 1),
    "float32": (math.nan, math.inf, -1e30),
}
# A split says how many masks there are, whatever the values, so a large one gets its gigabytes.
# The kernel of skip-gram takes seconds for a large window.
_TAKEN_AT_THEIR_WORD = ("TFText>RoundRobinGenerateMasks", "Addons>SkipGramGenerateCandidates")


def _reshaped(tensor: Tensor, shape: tuple[int, ...]) -> Tensor:
    values = itertools.cycle(tensor.values or [_FILLERS.get(tensor.dtype, 0)])
    return Tensor(tensor.dtype, [*itertools.islice(values, math.prod(shape))], shape)


def _shapes(shape: tuple[int, ...]) -> set[tuple[int, ...]]:
    others = {(), (0,), (*shape, 0), (*shape, 1), (*shape, 2), (1, *shape), (math.prod(shape),)}
    for axis, size in enumerate(shape):
        others |= {(*shape[:axis], n, *shape[axis + 1 :]) for n in (0, 1, size // 2, size + 3)}
    return others - {shape}


def _variants(op: str, tensor: Tensor, dice: Dice) -> Iterator[Tensor]:
    if tensor.dtype == "uint8" and len(tensor.shape) == 1:
        # A model is a part of the graph, and is trusted as the graph is.
        yield _reshaped(tensor, (0,))
        return
    yield from (_reshaped(tensor, shape) for shape in sorted(_shapes(tensor.shape)))
    if not tensor.values or tensor.dtype not in _EXTREMES:
        return
    yield replace(tensor, values=tensor.values[::-1])
    for extreme in _EXTREMES[tensor.dtype]:
        if op not in _TAKEN_AT_THEIR_WORD or not 1000 < extreme < 2**62:
            values = list(tensor.values)
            values[dice.choice((0, -1, dice.randrange(len(values))))] = extreme
            yield replace(tensor, values=values)


def _one_input_damaged(node: Node, dice: Dice) -> Iterator[tuple[int, Node]]:
    for index, item in enumerate(node.inputs):
        if isinstance(item, Tensor):
            others = list(_variants(node.op, item, dice))
        elif isinstance(item, list) and item:
            at = dice.randrange(len(item))
            others = [[*item[:at], x, *item[at + 1 :]] for x in _variants(node.op, item[at], dice)]
        else:
            continue
        for other in others:
            inputs = [*node.inputs[:index], other, *node.inputs[index + 1 :]]
            yield index, replace(node, inputs=inputs)


def _emptied(node: Node) -> Node:
    """An empty batch, as far as that can be told from the inputs' shapes."""
    inputs = [
        _reshaped(item, (0, *item.shape[1:]))
        if isinstance(item, Tensor) and item.shape and item.dtype != "uint8"
        else item
        for item in node.inputs
    ]
    return replace(node, inputs=inputs)


class _TidyDice(Dice):
    """Small requests with something in every row, and with no fault of their own."""

    def odd(self, oddity: str, probability: float = 0) -> bool:
        return False

    def count(self, most: int = 5) -> int:
        return self.randint(min(2, most), most)


def damaged(op: str, seed: int, generators=GENERATORS) -> list[Trial]:
    """One good request, damaged in every way in each of its inputs in turn."""
    dice = _TidyDice(f"{op}/{seed}")
    node = generators[op](op, dice)
    changes = [*_one_input_damaged(node, dice), ("all", _emptied(node))]
    return [
        Trial(f"{op}/{seed}/damage {number}", other, oddities=(f"{DAMAGED} {index}",))
        for number, (index, other) in enumerate(changes)
    ]
