"""The random numbers of a sweep, as a function of its key and of which visit is meant.

So they can be made in any order, by NumPy or inside a compiled loop. Only +, -, *, / and bit
operations are used, which every machine rounds alike: all get the very same numbers. The chance of
a move is right to about 1e-7.
"""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy import float32, int32, uint32
from numpy.typing import NDArray

from .._support.checks import Array, Bits, Units
from .products import Weights

_PIECE = 2**14  # thresholds at a time, so that NumPy works in the cache
_TRIED = 0.95  # the share of its visits at which Metropolis's rule may flip a unit


def threshold(place: Any, key: Any, salt: Any, heat: Any, metropolis: bool) -> Any:
    """Return T log((1 - u) / u), or for `metropolis` T log u, where u is uniform.

    The arguments are arrays under NumPy, and single numbers under numba.
    """
    # Scramble the place into 24 random bits. The multipliers are from Wellons's hash prospector.
    # With only two rounds, places a power of two apart are correlated, and a lattice shows it.
    x = uint32(place + key)
    x = uint32(uint32(x ^ (x >> uint32(16))) * uint32(0x21F0AAAD) + salt)
    x = uint32(uint32(x ^ (x >> uint32(15))) * uint32(0x735A2D97))
    x = uint32(uint32(x ^ (x >> uint32(15))) * uint32(0x21F0AAAD))
    u = float32(uint32((x >> uint32(8)) | uint32(1)).view(int32))  # in units of 2**-24
    odds = float32(u * float32(2**-24 / _TRIED) if metropolis else (float32(2**24) - u) / u)
    # The odds are m 2**e, with m within a factor of root 2 of 1. Padé's formula gives log m.
    e = int32(int32(odds.view(int32) - int32(0x3F3504F3)) >> int32(23))
    m = int32(odds.view(int32) - (e << int32(23))).view(float32)
    z = (m - float32(1)) / (m + float32(1))
    log = z * (float32(8 / 9) + float32(50 / 27) / (float32(5 / 3) - z * z))
    log += float32(e) * float32(0.6931471805599453)
    if metropolis:  # where u is past _TRIED the logarithm is positive, and bars any flip
        log = np.maximum(log, log * float32(1e30))
    return log * heat


def fill(drawn: Any, places: Any, keys: Any, heat: Any, ties: Any, metropolis: bool) -> None:
    """Fill `drawn` with the thresholds at the `places`, a row for each sweep."""
    rows = max(1, _PIECE // max(1, len(places)))
    for k, first in product(range(0, len(drawn), rows), range(0, len(places), _PIECE)):
        sweeps, some = slice(k, k + rows), slice(first, first + _PIECE)
        key, salt, t = (column[sweeps, None] for column in (*keys.T, heat))
        drawn[sweeps, some] = threshold(places[some], key, salt, t, metropolis)
    if ties.any():
        drawn += ties[:, None]


class Noise(NamedTuple):
    """All that is random in some sweeps. Each array has a row for each sweep."""

    keys: NDArray[uint32]  # a key and a salt
    heat: NDArray[float32]  # the temperature
    ties: NDArray[float32]  # the threshold at T = 0, and otherwise 0
    signed: Bits  # whether a threshold changes its sign for a unit that is on
    metropolis: bool
    picks: Units | None  # the unit of each update, shape (sweeps, chains, free); None for in turn

    def thresholds(self, places: NDArray[uint32], fill: Any = fill) -> NDArray[float32]:
        """Return a threshold for each sweep and each of the `places` of `numbered`."""
        if not places.flags.c_contiguous:
            return self.thresholds(np.ascontiguousarray(places.T), fill).swapaxes(1, 2)
        drawn = np.empty((len(self.heat), places.size), float32)
        fill(drawn, places.ravel(), self.keys, self.heat, self.ties, self.metropolis)
        return drawn.reshape(len(drawn), *places.shape)


def numbered(chains: int, free: int) -> NDArray[uint32]:
    """Return the place of each visit in a sweep, shape (chains, free)."""
    return np.arange(chains, dtype=uint32)[:, None] + np.arange(free, dtype=uint32) * uint32(chains)


def draw(
    rng: np.random.Generator,
    heat: Array,
    tie: float,
    metropolis: bool,
    picked: tuple[int, ...] | None,
) -> Noise:
    """Draw the noise of a sweep at each `heat`. Chains of the shape `picked` pick their units."""
    keys, cold = rng.bit_generator.random_raw(len(heat)).view(uint32).reshape(-1, 2), heat == 0
    picks = None
    if picked:
        picks = rng.integers(picked[1] or 1, size=(len(heat), *picked)).astype(np.intp, copy=False)
    heat = np.where(cold, 0, np.minimum(np.maximum(heat, 1e-30), 1e30))
    signed = cold | metropolis
    return Noise(keys, heat.astype(float32), cold * float32(tie), signed, metropolis, picks)


def in_range(
    weights: Weights, drive: Array, coldest: float, hottest: float
) -> tuple[Weights, Array, float, float]:
    """Fit a problem to single-precision thresholds, if its temperatures are extreme.

    Return it, the power of two by which it was scaled, and a threshold below any field but 0.
    """
    if coldest > 1e-20 and hottest < 1e20:
        return weights, drive, 1.0, 0.0
    scale = np.ldexp(1.0, -np.frexp(weights.largest_field(drive))[1].clip(-1000))
    # With their last bits rounded off, weights add up alike in any order: a tie stays a tie.
    values, drive = (np.rint(x * scale * 2.0**51) / 2.0**51 for x in (weights.values, drive))
    return Weights(weights.wiring, values), drive, float(scale), 2.0**-52
