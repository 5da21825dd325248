"""The checks of chapter 19. Each has the name of the function that it tries."""

import numpy as np

from .._support.checks import Array
from ._attempt import Attempt, Named


def _bells(v: Array, memories: Array, T: float) -> Array:
    """Return the normal density at `v` around each memory, as a product over the units."""
    each = np.exp(-((v - memories) ** 2) / (2 * T)) / np.sqrt(2 * np.pi * T)
    return np.asarray(each.prod(axis=1))


def complete(attempt: Attempt) -> None:
    hint = "find the chances from the known units alone, and leave those units as they are"
    rng = np.random.default_rng(0)
    for mask, T in [([1, 1, 0, 0], 1.0), ([0, 1, 0, 1, 1], 0.5)]:
        known = np.array(mask, dtype=bool)
        v, memories = rng.normal(size=len(known)), rng.normal(size=(6, len(known)))
        weights = _bells(v[known], memories[:, known], T)
        means = np.where(known, v, np.average(memories, axis=0, weights=weights))
        attempt(Named("v", v), known, Named("six memories", memories), T).equals(means, hint)


def flow(attempt: Attempt) -> None:
    hint = "denoise at the old T, and shrink the distance by the square root of the ratio"
    start = np.array([[4.0, -2.0], [1.0, 7.0]])
    lone = Named("lambda V, T: 0 * V + 1", lambda V, T: 0 * V + 1)
    attempt(lone, np.array([16.0, 9.0, 1.0]), start).equals(1 + (start - 1) / 4, hint)

    # The ideal denoiser of standard normal data makes each step a multiplication.
    normal = Named("lambda V, T: V / (1 + T)", lambda V, T: V / (1 + T))
    factor = (1 + np.sqrt(9 * 4)) / (1 + 9) * (1 + np.sqrt(4 * 1)) / (1 + 4)
    attempt(normal, np.array([9.0, 4.0, 1.0]), start).equals(factor * start, hint)


def log_likelihood(attempt: Attempt) -> None:
    hint = "log P is -F*/T - log Z, where Z is D times (2 pi T) to the power n/2"
    rng = np.random.default_rng(0)
    for D, n, T in [(4, 2, 1.0), (7, 3, 0.3)]:
        V, memories = rng.normal(size=(5, n)), rng.normal(size=(D, n))
        expected = np.mean([np.log(_bells(v, memories, T).mean()) for v in V])
        stored = Named(f"{D} memories of {n} units", memories)
        attempt(Named("five points", V), stored, T).equals(expected, hint)


CHECKS = {"19.5": complete, "19.6": flow, "19.7": log_likelihood}
