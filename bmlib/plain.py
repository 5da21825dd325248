"""The book's three central equations, as plainly as they can be written.

`gibbs.sweep`, `mean_field.settle` and `learning.slope` are these for many cases at once, and are
tested against them. They take arrays and check nothing: `w` is the weights,
shape (n, n), and `b` the biases.
"""

from collections.abc import Iterable

import numpy as np
from scipy.special import expit

from ._support.checks import Array

__all__ = ["sample", "settle", "weight_gradient"]


def sample(w: Array, b: Array, s: Array, free: Iterable[int], noise: Array, T: float = 1) -> Array:
    """Eq. 2.1: visit each of the `free` units, and turn it on with probability sigma(field / T).

    `s` is the state before the sweep, and `noise` has a uniform random number for each visit.

    Returns
    -------
    ndarray, shape (n,)
        The state after the sweep, in a new array.
    """
    s = s.astype(float)
    for i, u in zip(free, noise, strict=True):
        s[i] = u < expit((b[i] + w[i] @ s) / T)
    return s


def settle(w: Array, b: Array, p: Array, free: Iterable[int], sweeps: int, T: float = 1) -> Array:
    """Eq. 3.1: starting from the means `p`, set each free one to sigma(field / T), in turn.

    Returns
    -------
    ndarray, shape (n,)
        The means after the last sweep, in a new array.
    """
    p = p.astype(float)
    for i in list(free) * sweeps:
        p[i] = expit((b[i] + w[i] @ p) / T)
    return p


def weight_gradient(clamped: Array, free: Array, T: float = 1) -> Array:
    """Eq. 4.1: dG/dw_ij for one case, from the means at which its two phases settled.

    Returns
    -------
    ndarray, shape (n, n)
        The derivative for every pair of units, connected or not.
    """
    return -(np.outer(clamped, clamped) - np.outer(free, free)) / T
