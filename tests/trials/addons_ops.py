"""Inputs for the ops of Addons."""

from collections.abc import Callable

from trials.dice import Dice
from trials.graphs import Node, Tensor, Type, scalar, vector
from trials.plain_ops import filled_with

COST = {"kernel_size": 1, "max_displacement": 1, "stride_1": 1, "stride_2": 1, "pad": 1}


def _reals(dice: Dice, *shape: int) -> Tensor:
    return filled_with("float32", shape, dice.random)


def _ids(dice: Dice, limit: int, *shape: int) -> Tensor:
    return filled_with("int32", shape, lambda: dice.id_below(limit))


def adjust_hsv(op: str, dice: Dice) -> Node:
    return Node(op, [_reals(dice, dice.batch(), 2, 3), *(_reals(dice) for _ in "hsv")])


def correlation_cost(op: str, dice: Dice) -> Node:
    batch = dice.batch()
    top = [_reals(dice, batch, 9, 3, 4)] if op.endswith("Grad") else []
    return Node(op, [*(_reals(dice, batch, 3, 4, 2) for _ in "ab"), *top], COST)


def embedding_bag(op: str, dice: Dice) -> Node:
    bags = dice.batch()
    grads = [_reals(dice, bags, 3)] if op.endswith("Grad") else []
    return Node(op, [_ids(dice, 5, bags, 2), _reals(dice, 5, 3), _reals(dice, bags, 2), *grads])


def distance_transform(op: str, dice: Dice) -> Node:
    images = filled_with("uint8", (dice.batch(), 3, 4, 2), lambda: dice.randrange(2))
    return Node(op, [images], {"dtype": Type("float32")})


def gather_tree(op: str, dice: Dice) -> Node:
    batch = dice.batch()
    steps = [_ids(dice, limit, 4, batch, 3) for limit in (9, 3)]
    return Node(op, [*steps, vector("int32", [4] * batch), scalar("int32", 9)])


def connected_components(op: str, dice: Dice) -> Node:
    return Node(op, [_ids(dice, 2, dice.batch(), 3, 4)])


def resampler(op: str, dice: Dice) -> Node:
    batch = dice.batch()
    grads = [_reals(dice, batch, 5, 3)] if op.endswith("Grad") else []
    return Node(op, [_reals(dice, batch, 4, 4, 3), _reals(dice, batch, 5, 2), *grads])


def skip_gram(op: str, dice: Dice) -> Node:
    words = vector("string", [dice.word() for _ in range(dice.batch())])
    return Node(op, [words, *(scalar("int32", n) for n in (2, 2, 0, -1)), scalar("bool", False)])


GENERATORS: dict[str, Callable[[str, Dice], Node]] = {
    "Addons>AdjustHsvInYiq": adjust_hsv,
    "Addons>CorrelationCost": correlation_cost,
    "Addons>CorrelationCostGrad": correlation_cost,
    "Addons>EmbeddingBag": embedding_bag,
    "Addons>EmbeddingBagGrad": embedding_bag,
    "Addons>EuclideanDistanceTransform": distance_transform,
    "Addons>GatherTree": gather_tree,
    "Addons>ImageConnectedComponents": connected_components,
    "Addons>Resampler": resampler,
    "Addons>ResamplerGrad": resampler,
    "Addons>SkipGramGenerateCandidates": skip_gram,
}
