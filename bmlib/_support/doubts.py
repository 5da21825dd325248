"""Warnings, given once and pointing at the line that called the library."""

import sys
import warnings
from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from typing import ParamSpec, TypeVar

import numpy as np

from .checks import Bits

_P = ParamSpec("_P")
_R = TypeVar("_R")
_quiet = ContextVar("quiet", default=False)


class ConvergenceWarning(UserWarning):
    """A method stopped short of its answer: a settling ran out of sweeps, or chains disagree."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn from the first frame outside the library."""
    frame, stacklevel = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("bmlib."):
        frame, stacklevel = frame.f_back, stacklevel + 1
    warnings.warn(message, category, stacklevel=stacklevel)


def quietly(function: Callable[_P, _R], *args: _P.args, **options: _P.kwargs) -> _R:
    """Call `function` with no `ConvergenceWarning`: the caller will look at `converged` itself."""
    context = copy_context()  # so that not even an interruption can leave the library quiet
    context.run(_quiet.set, True)
    return context.run(function, *args, **options)


class Doubts:
    """Counts the runs that did not converge, so that many give one warning."""

    def __init__(self) -> None:
        self.total, self.good = Counter[str](), Counter[str]()

    def add(self, message: str, converged: Bits) -> None:
        """Count some runs; `message` has places for how many `failed` of the `total`."""
        self.total[message] += converged.size
        self.good[message] += int(np.count_nonzero(converged))

    def warn(self) -> None:
        for message, failed in () if _quiet.get() else (self.total - self.good).items():
            warn(message.format(failed=failed, total=self.total[message]), ConvergenceWarning)
