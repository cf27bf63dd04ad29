"""One op with one set of inputs, made from its name alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, get_args

from trials import model_ops, own_ops, plain_ops
from trials.dice import Dice
from trials.graphs import Definitions, Graph, Input, Node, Output, StaticShape, Tensor

GENERATORS = dict(
    sorted((plain_ops.GENERATORS | model_ops.GENERATORS | own_ops.GENERATORS).items())
)

Mode = Literal["constants", "unknown shapes", "shape inference", "unknown sizes"]
"""With constants, the shape function sees a bad shape first. With unknown shapes, the kernel does.
Shape inference runs no kernel, and gives the outputs' static shapes."""
_MODES: tuple[Mode, ...] = get_args(Mode)

DAMAGED = "damaged input"

# It has no shape function, so the C API imports it only inside a branch.
_IN_BRANCH = "ConstrainedSequence"


@dataclass(frozen=True)
class Trial:
    name: str
    node: Node
    mode: Mode = "unknown shapes"
    oddities: tuple[str, ...] = ()
    """What is wrong with the inputs, on purpose."""
    shapes: tuple[StaticShape, ...] = ()

    def __str__(self) -> str:
        shapes = f" with shapes {list(self.shapes)}" if self.shapes else ""
        return f"{self.name} ({', '.join((self.mode, *self.oddities))}){shapes}\n  {self.node}"

    @property
    def is_damaged(self) -> bool:
        return any(oddity.startswith(DAMAGED) for oddity in self.oddities)

    def graph(self, definitions: Definitions) -> tuple[bytes, list[str]]:
        """The GraphDef, and what to fetch from it."""
        graph, node = Graph(definitions), self.node
        if self.mode == "shape inference":
            graph.show_shapes(replace(node, after=None), self.shapes)
            return graph.serialized(), []
        if node.op == "SentencepieceOp":  # a handle cannot be compared
            node = Node("SentencepieceVocabSizeOp", [Output(node, 0, "resource")])
        shapes = [self._shown(item) for item in node.flat_inputs]
        fetches = graph.run(node, shapes, in_branch=node.op == _IN_BRANCH)
        return graph.serialized(), fetches

    def _shown(self, item: Input) -> StaticShape:
        if isinstance(item, Output) or self.mode == "unknown shapes":
            return None
        return item.shape if self.mode == "constants" else (-1,) * len(item.shape)


def generate(op: str, seed: int, number: int) -> Trial:
    name = f"{op}/{seed}/{number}"
    dice, mode = Dice(name), _MODES[number % len(_MODES)]
    node = GENERATORS[op](op, dice)
    shapes = [_static_shape(item, dice) for item in node.flat_inputs if mode == "shape inference"]
    return Trial(name, node, mode, tuple(dice.oddities), tuple(shapes))


def sample(ops: list[str], seed: int, each: int) -> Iterator[Trial]:
    return (generate(op, seed, number) for op in ops for number in range(each))


def _static_shape(item: Input, dice: Dice) -> StaticShape:
    if dice.chance(0.2):
        return None
    shape = item.shape if isinstance(item, Tensor) else (3,) * (item.dtype == "variant")
    if dice.odd("a wrong rank", 0.1):
        shape = dice.choice(((), (*shape, 2)))
    return [-1 if dice.chance(0.3) else size for size in shape]
