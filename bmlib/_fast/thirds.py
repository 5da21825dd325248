"""Eq. 2.6 for many densely connected units, as three matrix products.

Split the units into three groups, with states a, b and c. No term of the energy involves
more than two units, so the Boltzmann weight is a product of three tables,

    exp(-E / T) = AB[a, b] BC[b, c] AC[a, c],

and summing over one group is a matrix product. That needs 2^(2n/3) exponentials and
numbers in memory, where a listing needs 2^n.
"""

import numpy as np

from .._support.checks import Array, Units
from ..pairs import Tables

_Tables = tuple[Array, Array, Array]


def binary_rows(width: int, first: int = 0, stop: int | None = None) -> Array:
    """Return the numbers from `first` to before `stop` in binary, one row of bits each."""
    numbers = np.arange(first, 2**width if stop is None else min(stop, 2**width))
    return (numbers[:, None] >> np.arange(width)[::-1] & 1).astype(np.float64)


class Thirds:
    """Log Z and the moments, one case at a time. Weights and drive are in units of T."""

    def __init__(self, weights: Array, drive: Array) -> None:
        self.weights, self.drive = weights, drive
        self._last: tuple[int, float, Array] | None = None

    def first_moments(self) -> tuple[Array, Array]:
        log_z, means = np.empty(len(self.drive)), np.empty(self.drive.shape)
        for case in range(len(self.drive)):
            log_z[case], pairs = self._case(case)
            means[case] = pairs.diagonal()
        return log_z, means

    def pairs(self, copy_of: Units) -> Tables:
        return Tables(self._table, copy_of)

    def _table(self, case: int) -> Array:
        return self._case(case)[1]

    def _case(self, case: int) -> tuple[float, Array]:
        if self._last is None or self._last[0] != case:
            self._last = (case, *_moments(self.weights, self.drive[case]))
        return self._last[1:]


def _moments(w: Array, drive: Array) -> tuple[float, Array]:
    n = len(drive)
    groups = a, b, c = [slice(n * k // 3, n * (k + 1) // 3) for k in range(3)]
    bits = sa, sb, sc = [binary_rows(g.stop - g.start) for g in groups]
    # Counting each state from 1/2 spreads the tables least, which keeps underflow rare.
    ta, tb, tc = centred = [s - 0.5 for s in bits]
    bias = drive + w.sum(axis=1) / 2
    own_a, own_b, own_c = [
        ((t @ w[g, g] / 2 + bias[g]) * t).sum(axis=1) for g, t in zip(groups, centred, strict=True)
    ]
    logs = (
        ta @ w[a, b] @ tb.T + own_a[:, None],
        tb @ w[b, c] @ tc.T + own_b[:, None],
        ta @ w[a, c] @ tc.T + own_c,
    )
    log_z, (ab, bc, ac) = _by_products(*logs) or _by_slices(*logs)
    pairs = np.empty((n, n))
    for g, s, p in zip(groups, bits, (ab.sum(axis=1), bc.sum(axis=1), bc.sum(axis=0)), strict=True):
        pairs[g, g] = (s.T * p) @ s
    for g, h, cross in ((a, b, sa.T @ ab @ sb), (b, c, sb.T @ bc @ sc), (a, c, sa.T @ ac @ sc)):
        pairs[g, h], pairs[h, g] = cross, cross.T
    return log_z + drive.sum() / 2 + w.sum() / 8, pairs


def _by_products(*logs: Array) -> tuple[float, _Tables] | None:
    """Return log Z and each pair of groups' distribution, or None if too much underflows."""
    peaks = [table.max() for table in logs]
    # The floor keeps products clear of subnormal numbers, which are slow. It adds under
    # 1e-100 to each of at most 2^32 terms, which a sum above 1e-70 does not feel.
    ab, bc, ac = (np.exp(np.maximum(t - peak, -231)) for t, peak in zip(logs, peaks, strict=True))
    joint_ac = ac * (ab @ bc)
    z = joint_ac.sum()
    if z < 1e-70:
        return None
    return np.log(z) + sum(peaks), (ab * (ac @ bc.T) / z, bc * (ab.T @ ac) / z, joint_ac / z)


def _by_slices(ab: Array, bc: Array, ac: Array) -> tuple[float, _Tables]:
    """Return the same at any size of weight, staying in logs for one state a at a time."""

    def log_weights(a: int) -> Array:
        table: Array = bc + ab[a, :, None]
        table += ac[a]
        return table

    peaks = np.array([log_weights(a).max() for a in range(len(ab))])
    peak = peaks.max()
    joint_ab, joint_bc, joint_ac = np.zeros(ab.shape), np.zeros(bc.shape), np.zeros(ac.shape)
    for a in np.flatnonzero(peaks > peak - 70):  # the rest add under 1e-20 in all
        mass = np.exp(np.maximum(log_weights(int(a)) - peak, -231))
        joint_ab[a], joint_ac[a] = mass.sum(axis=1), mass.sum(axis=0)
        joint_bc += mass
    z = joint_bc.sum()
    return np.log(z) + peak, (joint_ab / z, joint_bc / z, joint_ac / z)
