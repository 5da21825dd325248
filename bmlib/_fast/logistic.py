"""The logistic function of eq. 2.2: quickly for large arrays, and for a unit on a spring."""

import numpy as np
from scipy.special import expit

from .._support.checks import Array


def sigma(x: Array) -> Array:
    """Return 1 / (1 + exp(-x)), in `x` itself. NumPy's exp beats `expit` on large arrays."""
    if x.size < 1000:
        return expit(x, out=x)
    with np.errstate(over="ignore", under="ignore"):  # 1 / infinity is the right answer, 0
        np.exp(np.negative(x, out=x), out=x)
        x += 1
        return np.reciprocal(x, out=x)


def logistic_on_spring(x: Array, stiffness: Array) -> Array:
    """Solve p = sigma(x - stiffness * p), which has one root if the stiffness is above -4.

    Newton's method on the field starts from 0, where sigma's curvature changes sign. It
    then stays on the root's side, where the curvature has one sign, and so converges.
    """
    field = (x - stiffness / 2) / (1 + stiffness / 4)
    for _ in range(100):
        p: Array = expit(field)
        pull = stiffness * p
        step = (x - field - pull) / (1 + pull * (1 - p))
        field += step
        if np.abs(step).max() < 1e-7:  # the error left is about its square
            break
    p = expit(field)
    return p
