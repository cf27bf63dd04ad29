"""Inputs that several recipes share. They are the same on every run."""

import numpy as np

BEAM_STEPS = [[[1, 2, 3]], [[4, 5, 6]], [[7, 9, 8]], [[3, 2, 1]]]
BEAM_PARENTS = [[[0, 0, 0]], [[0, 1, 1]], [[2, 1, 0]], [[2, 1, 0]]]
SHEAR = [[0.9, 0.2, 0.1, -0.1, 1.1, 0.3, 0.0, 0.0]]
ISLANDS = [[[1, 1, 0, 1], [0, 0, 0, 1], [1, 0, 1, 1]]]
WORDS = ["Grüße", "東京", "café", "🙂"]


def uniform(*shape: int, seed: int = 0) -> np.ndarray:
    """Return float32 values from 0 to 1."""
    return np.random.RandomState([seed, *shape]).rand(*shape).astype(np.float32)


def signed(*shape: int, seed: int = 0) -> np.ndarray:
    """Return float32 values from -1 to 1."""
    return uniform(*shape, seed=seed) * 2 - 1
