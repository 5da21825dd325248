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

from .._support.checks import Array, Bits, Units
from .noise import Noise, numbered, threshold
from .products import Weights


class FlipSweeper:
    """Chains that stand at `states` (chains, free); each call sweeps them onward."""

    def __init__(self, weights: Weights, drive: Array, states: Bits) -> None:
        self.states, self.places = np.ascontiguousarray(states), numbered(*states.shape)
        if weights.wiring.sparse:
            self.matrix = np.empty((0, 0)), *_rows(weights)
        else:
            self.matrix = weights.dense, np.empty(0), np.empty(0, np.uintp), np.empty(0, np.uint32)
        self.fields = _aligned(states.shape)
        np.add(drive, weights.into()(states.astype(np.float64)), out=self.fields)

    def __call__(self, noise: Noise, energies: bool) -> tuple[Bits, Array]:
        shape = len(noise.heat), *self.states.shape
        found = np.empty(shape, np.bool_), np.empty(shape[:2])
        order = np.arange(shape[2])[None, None] if noise.picks is None else noise.picks
        given = *self.matrix, self.fields, self.states, self.places, *noise[:5], order
        _flips(*given, *found)
        return found


class LaneSweeper:
    """The same, for chains that visit the units in turn."""

    def __init__(self, weights: Weights, drive: Array, states: Bits) -> None:
        self.rows, self.places = _rows(weights), numbered(*states.shape).T.copy()
        self.drive, self.s = drive.T.copy(), _aligned(states.T.shape)
        self.s[...] = states.T

    def __call__(self, noise: Noise, energies: bool) -> tuple[Bits, Array]:
        samples = np.empty((len(noise.heat), *self.s.shape), np.bool_)
        changes = np.zeros((len(noise.heat), self.s.shape[1]))
        given = *self.rows, self.drive, self.s, self.places, *noise[:5]
        _lanes(*given, samples, changes)
        return samples.swapaxes(1, 2), changes


def _rows(weights: Weights) -> tuple[Any, Any, Any]:
    """The sparse matrix, with unsigned indices, which are not tested for wrapping round."""
    matrix = weights.sparse
    return matrix.data, matrix.indptr.astype(np.uintp), matrix.indices.astype(np.uint32)


def _aligned(shape: tuple[int, ...]) -> Any:
    """An empty array that starts on a cache line: writes that straddle two are slower."""
    room = np.empty(shape[0] * shape[1] + 8)
    return room[-room.ctypes.data % 64 // room.itemsize :][: shape[0] * shape[1]].reshape(shape)


_F8, _U4, _BOOL = numba.float64, numba.uint32, numba.bool_
_ROWS = _F8[::1], numba.uintp[::1], _U4[::1]
_NOISE = _U4[:, ::1], numba.float32[::1], numba.float32[::1], _BOOL[::1], _BOOL
_FOUND = _BOOL[:, :, ::1], _F8[:, ::1]
_DENSE, _ORDER = _F8[:, ::1].copy(readonly=True), numba.intp[:, :, ::1]

_threshold = numba.njit(error_model="numpy", inline="always")(threshold)


@numba.njit(error_model="numpy")
def _draw(bars: Any, places: Any, keys: Any, heat: Any, tie: Any, metropolis: bool) -> None:
    """Fill `bars` with the thresholds of one sweep at the `places`."""
    key, salt = keys[0], keys[1]
    for k in range(len(places)):
        bars[k] = _threshold(places[k], key, salt, heat, metropolis) + tie


@numba.njit(numba.void(numba.float32[:, ::1], _U4[::1], *_NOISE[:3], _BOOL), cache=True, nogil=True)
def fill(drawn: Any, places: Any, keys: Any, heat: Any, ties: Any, metropolis: bool) -> None:
    """As `noise.fill`, for the NumPy sampler."""
    for sweep in range(len(drawn)):
        _draw(drawn[sweep], places, keys[sweep], heat[sweep], ties[sweep], metropolis)


@numba.njit(
    numba.void(_DENSE, *_ROWS, _F8[:, ::1], _BOOL[:, ::1], _U4[:, ::1], *_NOISE, _ORDER, *_FOUND),
    cache=True,
    nogil=True,
)
def _flips(
    dense: Array,
    values: Array,
    first: Units,
    columns: Units,
    fields: Array,
    states: Bits,
    places: Any,
    keys: Any,
    heat: Any,
    ties: Any,
    signed: Bits,
    metropolis: bool,
    order: Units,
    samples: Bits,
    changes: Array,
) -> None:
    sweeps, chains, n = samples.shape
    one, end, bars = np.uintp(1), np.uintp(n), np.empty(n, np.float32)
    for chain in range(chains):
        s, field = states[chain], fields[chain]
        for sweep in range(sweeps):
            at = min(sweep, order.shape[0] - 1), min(chain, order.shape[1] - 1)
            _draw(bars, places[chain], keys[sweep], heat[sweep], ties[sweep], metropolis)
            turn, change, visit = signed[sweep], 0.0, np.uintp(0)
            while True:
                while visit < end:  # most visits change nothing, and this loop only reads
                    i = np.uintp(order[at[0], at[1], visit])
                    bar = np.float64(bars[visit])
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
    numba.void(*_ROWS, _F8[:, ::1], _F8[:, ::1], _U4[:, ::1], *_NOISE, *_FOUND),
    cache=True,
    nogil=True,
)
def _lanes(
    values: Array,
    first: Units,
    columns: Units,
    drive: Array,
    s: Array,
    places: Any,
    keys: Any,
    heat: Any,
    ties: Any,
    signed: Bits,
    metropolis: bool,
    samples: Bits,
    changes: Array,
) -> None:
    sweeps, n, chains = samples.shape
    field, room = np.empty(chains), np.empty(16 * chains, np.float32)
    bars = room.reshape(16, chains)
    for sweep in range(sweeps):
        turn = 2.0 * signed[sweep]
        for visit in range(n):
            i, line = np.uintp(visit), visit % 16
            if line == 0:
                ahead = places[visit : visit + 16].ravel()
                _draw(room, ahead, keys[sweep], heat[sweep], ties[sweep], metropolis)
            if drive.shape[1] == 1:
                field[:] = drive[i, 0]
            else:
                for c in range(chains):
                    field[c] = drive[i, c]
            for k in range(first[i], first[i + np.uintp(1)]):
                j, w = columns[k], values[k]
                for c in range(chains):
                    field[c] += w * s[j, c]
            for c in range(chains):
                new = 1.0 if field[c] > bars[line, c] * (1 - turn * s[i, c]) else 0.0  # eq. 2.1
                changes[sweep, c] -= (new - s[i, c]) * field[c]
                s[i, c] = new
        for j in range(n):
            for c in range(chains):
                samples[sweep, j, c] = s[j, c] > 0
