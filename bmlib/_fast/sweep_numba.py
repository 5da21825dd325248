"""The two compiled samplers.

One takes a chain at a time, keeps every unit's field, and corrects them only after a flip. The
other takes a unit at a time, and finds its field afresh in all the chains at once, which has no
branch and fills the processor's vector lanes.

Their signatures are listed, so they are compiled or read from the cache on import. If that
succeeds, no call needs the compiler or the disk.
"""

from typing import Any

import numba
import numpy as np

from .._support.checks import Array, Bits, Noise, Units
from .products import Weights


class FlipSweeper:
    """Chains that stand at `states` (chains, free); each call sweeps them onward."""

    def __init__(self, weights: Weights, drive: Array, states: Bits) -> None:
        self.states, self.in_turn = np.ascontiguousarray(states), _in_turn(states)
        if weights.wiring.sparse:
            self.matrix = np.empty((0, 0)), *_rows(weights)
        else:
            self.matrix = weights.dense, np.empty(0), np.empty(0, np.uintp), np.empty(0, np.uint32)
        self.fields = _aligned(states.shape, np.float64)
        np.add(drive, weights.into()(states.astype(np.float64)), out=self.fields)

    def __call__(
        self, thresholds: Noise, signed: Bits, picks: Units | None, energies: bool
    ) -> tuple[Bits, Array]:
        found = np.empty(thresholds.shape, np.bool_), np.empty(thresholds.shape[:2])
        order = self.in_turn if picks is None else picks
        _flips(*self.matrix, self.fields, self.states, thresholds, signed, order, *found)
        return found


class LaneSweeper:
    """The same, for chains that share their order of updates."""

    def __init__(self, weights: Weights, drive: Array, states: Bits) -> None:
        self.rows, self.in_turn = _rows(weights), _in_turn(states)
        self.drive, self.s = drive.T.copy(), _aligned(states.T.shape, drive.dtype)
        self.s[...] = states.T

    def __call__(
        self, thresholds: Noise, signed: Bits, picks: Units | None, energies: bool
    ) -> tuple[Bits, Array]:
        samples = np.empty((len(thresholds), *self.s.shape), np.bool_)
        changes, order = np.zeros(thresholds.shape[:2]), self.in_turn if picks is None else picks
        _lanes(*self.rows, self.drive, self.s, thresholds, signed, order, samples, changes)
        return samples.swapaxes(1, 2), changes


def _in_turn(states: Bits) -> Units:
    return np.arange(states.shape[1])[None, None]


def _rows(weights: Weights) -> tuple[Any, Any, Any]:
    """The sparse matrix, with unsigned indices, which are not tested for wrapping round."""
    matrix = weights.sparse
    return matrix.data, matrix.indptr.astype(np.uintp), matrix.indices.astype(np.uint32)


def _aligned(shape: tuple[int, ...], dtype: Any) -> Any:
    """An empty array that starts on a cache line: writes that straddle two are slower."""
    room = np.empty(shape[0] * shape[1] + 16, dtype)
    return room[-room.ctypes.data % 64 // room.itemsize :][: shape[0] * shape[1]].reshape(shape)


_F8, _BOOL = numba.float64, numba.bool_
_INDICES = numba.uintp[::1], numba.uint32[::1]
_BATCH = numba.float32[:, :, ::1], _BOOL[::1], numba.intp[:, :, ::1], _BOOL[:, :, ::1], _F8[:, ::1]
_DENSE = _F8[:, ::1].copy(readonly=True)


@numba.njit(
    numba.void(_DENSE, _F8[::1], *_INDICES, _F8[:, ::1], _BOOL[:, ::1], *_BATCH),
    cache=True,
    nogil=True,
    fastmath={"contract"},
)
def _flips(
    dense: Array,
    values: Array,
    first: Units,
    columns: Units,
    fields: Array,
    states: Bits,
    thresholds: Noise,
    signed: Bits,
    order: Units,
    samples: Bits,
    changes: Array,
) -> None:
    sweeps, chains, n = thresholds.shape
    one, end = np.uintp(1), np.uintp(n)
    for chain in range(chains):
        s, field = states[chain], fields[chain]
        for sweep in range(sweeps):
            at = min(sweep, order.shape[0] - 1), min(chain, order.shape[1] - 1)
            turn, change, visit = signed[sweep], 0.0, np.uintp(0)
            while True:
                while visit < end:  # most visits change nothing, and this loop only reads
                    i = np.uintp(order[at[0], at[1], visit])
                    bar = np.float64(thresholds[sweep, chain, visit])
                    if turn:
                        bar *= 1.0 - 2.0 * s[i]
                    if (field[i] > bar) != s[i]:  # eq. 2.1
                        break
                    visit += one
                if visit == end:
                    break
                sign, visit = 1.0 - 2.0 * s[i], visit + one
                change -= sign * field[i]
                s[i] = not s[i]
                if len(dense):
                    for j in range(n):
                        field[j] += sign * dense[i, j]
                else:
                    for k in range(first[i], first[i + one]):
                        field[columns[k]] += sign * values[k]
            changes[sweep, chain] = change
            for j in range(n):
                samples[sweep, chain, j] = s[j]


@numba.njit(
    [numba.void(f[::1], *_INDICES, f[:, ::1], f[:, ::1], *_BATCH) for f in (numba.float32, _F8)],
    cache=True,
    nogil=True,
    fastmath={"contract"},
)
def _lanes(
    values: Array,
    first: Units,
    columns: Units,
    drive: Array,
    s: Array,
    thresholds: Noise,
    signed: Bits,
    order: Units,
    samples: Bits,
    changes: Array,
) -> None:
    sweeps, chains, n = thresholds.shape
    field, bars = np.empty(chains, s.dtype), np.empty((16, chains), s.dtype)
    zero, one = np.float32(0), np.float32(1)
    for sweep in range(sweeps):
        turn = np.float32(2 * signed[sweep])
        for visit in range(n):
            if visit % 16 == 0:  # turn a cache line of each chain's thresholds into rows
                for c in range(chains):
                    for v in range(min(16, n - visit)):
                        bars[v, c] = thresholds[sweep, c, np.uintp(visit + v)]
            i, line = np.uintp(order[min(sweep, order.shape[0] - 1), 0, visit]), visit & 15
            if drive.shape[1] == 1:
                field[:] = drive[i, 0]
            else:
                for c in range(chains):
                    field[c] = drive[i, c]
            k, stop = np.intp(first[i]), np.intp(first[i + np.uintp(1)])
            while k + 4 <= stop:  # four neighbours to each pass over the fields
                j0, j1, j2, j3 = columns[k], columns[k + 1], columns[k + 2], columns[k + 3]
                w0, w1, w2, w3 = values[k], values[k + 1], values[k + 2], values[k + 3]
                for c in range(chains):
                    field[c] += w0 * s[j0, c] + w1 * s[j1, c] + w2 * s[j2, c] + w3 * s[j3, c]
                k += 4
            for rest in range(k, stop):
                j0, w0 = columns[rest], values[rest]
                for c in range(chains):
                    field[c] += w0 * s[j0, c]
            for c in range(chains):
                new = one if field[c] > bars[line, c] * (one - turn * s[i, c]) else zero
                changes[sweep, c] -= (new - s[i, c]) * field[c]
                s[i, c] = new
        for j in range(n):
            for c in range(chains):
                samples[sweep, j, c] = s[j, c] > 0
