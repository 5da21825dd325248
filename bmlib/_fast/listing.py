"""Eq. 2.6 over a list of states, in pieces, with some units summed out in closed form."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from .._support.checks import Array, Bits, Units
from ..pairs import Mixture
from .products import Weights
from .thirds import binary_rows

_CHUNK = 2**18  # numbers handled at a time


def unconnected(weights: Weights) -> Bits:
    """Pick units with no weights among themselves, the least connected first."""
    linked = weights.matrix != 0
    degree = linked.sum(axis=1)
    chosen, barred = degree == 0, degree == 0
    for unit in np.argsort(degree, kind="stable")[chosen.sum() :].tolist():
        if not barred[unit]:
            chosen[unit] = True
            if weights.wiring.sparse:
                barred[linked.indices[linked.indptr[unit] : linked.indptr[unit + 1]]] = True
            else:
                barred |= linked[unit]
    return np.asarray(chosen)


class Listing:
    """Eq. 2.6 term by term, for all cases at once. Weights and drive are in units of T."""

    def __init__(self, weights: Weights, drive: Array, summed: Bits) -> None:
        self.drive, self.summed, rows = drive, summed, weights.matrix[~summed]
        self.from_listed = rows.toarray() if weights.wiring.sparse else rows
        self.peak = np.full(len(drive), -np.inf)  # Z = exp(peak) * total, so nothing overflows
        self.total = np.zeros(len(drive))

    def terms(self) -> Iterator[tuple[slice, Array, Array]]:
        """Yield some cases, the log weights of some states, and the units' means in each."""
        listed, n = np.flatnonzero(~self.summed), max(1, len(self.summed))
        states_at_once = min(2 ** len(listed), max(1, _CHUNK // n))
        cases_at_once = max(1, _CHUNK // (n * states_at_once))
        for first in range(0, 2 ** len(listed), states_at_once):
            s = binary_rows(len(listed), first, first + states_at_once)
            field = s @ self.from_listed
            among_listed = (field[:, listed] * s).sum(axis=1) / 2
            for case in range(0, len(self.drive), cases_at_once):
                rows = slice(case, case + cases_at_once)
                drive = self.drive[rows]
                x = field[:, self.summed] + drive[:, None, self.summed]
                log_weight = among_listed + drive[:, listed] @ s.T + np.logaddexp(0, x).sum(axis=2)
                means = np.empty((*log_weight.shape, len(self.summed)))
                means[..., listed], means[..., self.summed] = s, expit(x)
                yield rows, log_weight, means

    def first_moments(self) -> tuple[Array, Array]:
        sums = np.zeros(self.drive.shape)
        for rows, log_weight, means in self.terms():
            peak = np.maximum(self.peak[rows], log_weight.max(axis=1))
            shrink, mass = np.exp(self.peak[rows] - peak), np.exp(log_weight - peak[:, None])
            self.peak[rows], self.total[rows] = peak, shrink * self.total[rows] + mass.sum(axis=1)
            sums[rows] = shrink[:, None] * sums[rows] + (mass[:, None] @ means)[:, 0]
        return self.peak + np.log(self.total), sums / self.total[:, None]

    def pairs(self, copy_of: Units) -> Mixture:
        return Mixture(self._parts, copy_of)

    def _parts(self) -> Iterator[tuple[slice, Array, Array]]:
        for rows, log_weight, means in self.terms():
            yield rows, np.exp(log_weight - self.peak[rows, None]) / self.total[rows, None], means
