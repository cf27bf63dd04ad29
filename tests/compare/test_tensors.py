import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.models import tensor

from oplink.compare.tensors import difference, gap, is_nan


def agree(one, other, tolerance):
    return gap(one, other) <= tolerance


def first_difference(one, other, tolerance):
    found = difference("out", one, other, tolerance)
    return found.index and (found.index, found.reference.value, found.windows.value)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (0, 9e-5, True),
        (0, 2e-4, False),
        (1e6, 1e6 + 50, True),
        (1e6, 1e6 + 200, False),
        (math.nan, math.nan, True),
        (math.nan, 0, False),
        (math.inf, math.inf, True),
        (math.inf, -math.inf, False),
    ],
)
def test_floats_agree_within_the_tolerance(one, other, same):
    pair = tensor([1] * 1000 + [one]), tensor([1] * 1000 + [other])
    assert agree(*pair, 1e-4) == same
    assert (first_difference(*pair, 1e-4) or [None])[0] == (None if same else (1000,))


def test_small_values_are_measured_against_their_own_example():
    flat, peaked = [2e-5] * 4, [1, 0, 0, 0]
    one, other = (tensor([*peaked, *flat, *row], [3, 4]) for row in (flat, [*flat[1:], 2.2e-5]))
    found = difference("out", one, other, 1e-4)
    assert (found.index, found.values, found.gap) == ((2, 3), 1, gap(one, other))
    assert (found.largest, found.gap) == pytest.approx((2e-6, 1 / 11), rel=1e-4)


@pytest.mark.parametrize("mask", [-1e9, -math.inf, math.nan])
def test_a_mask_hides_nothing(mask):
    assert not agree(tensor([mask, 0.5]), tensor([mask, 0.501]), 1e-4)
    assert agree(tensor([mask, 0.5, 0]), tensor([mask, 0.5, 1e-5]), 1e-4)


@given(st.lists(st.tuples(*[st.floats(width=32)] * 2), min_size=1), st.sampled_from([0, 1e-4, 1]))
def test_the_description_finds_a_place_whenever_the_verdict_does(pairs, tolerance):
    one, other = map(tensor, zip(*pairs, strict=True))
    assert agree(one, other, tolerance) == (first_difference(one, other, tolerance) is None)
    assert gap(one, other) == gap(other, one) and gap(one, one) == 0
    assert is_nan(one) == all(math.isnan(a) for a, _ in pairs)


def test_integers_have_no_tolerance():
    assert not agree(*(tensor([(1 << 60) + n], dtype=9, letter="q") for n in (0, 1)), 1)


def test_narrow_and_complex_floats_are_read():
    bfloats = (tensor([bits], dtype=14, letter="H") for bits in (0x3F80, 0x4000))
    assert first_difference(*bfloats, 0) == ((0,), 1.0, 2.0)
    numbers = (tensor([1, imaginary], [1], dtype=8) for imaginary in (2, 3))
    assert first_difference(*numbers, 0) == ((0, 1), 2.0, 3.0)


def test_shapes_count():
    wide, tall = tensor([1, 2, 3, 4, 5, 6], [2, 3]), tensor([1, 2, 3, 4, 5, 6], [3, 2])
    assert not agree(wide, tall, 0)
    assert first_difference(wide, tall, 0) == ((0, 2), 3.0, None)
    assert not agree(tensor([], [0, 1]), tensor([], [0, 2]), 0)
    assert first_difference(tensor([1], []), tensor([1]), 0) is None
