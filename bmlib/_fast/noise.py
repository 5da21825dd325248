"""The random numbers of a batch of sweeps, in single precision.

That is several times quicker than `rng.logistic`, and gets the chance of every move right to
about 1e-7.
"""

import numpy as np

from .._support.checks import Array, Bits, Noise, Units
from .products import Weights

_TRIED = np.float32(0.95)  # the share of its visits at which Metropolis's rule may flip a unit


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


def coins(rng: np.random.Generator, chances: Array, shape: tuple[int, ...]) -> Bits:
    """Return ``rng.random(shape) < chances``, sooner if those are all 0 or 1."""
    if chances.flat[:1].tolist() != [0.5] and ((on := chances == 1) | (chances == 0)).all():
        rng.bit_generator.random_raw(on.size, output=False)
        return np.ascontiguousarray(on)
    return rng.random(shape) < chances


def picks(
    rng: np.random.Generator, order: str, sweeps: int, shape: tuple[int, ...]
) -> Units | None:
    """Return the unit of each update, shape (sweeps, chains, free); None for index order."""
    if order not in ("random", "unshared"):
        return None
    chains, free = shape
    drawn = rng.integers(free or 1, size=(sweeps, chains, free))
    return drawn.astype(np.intp, copy=False)


def thresholds(
    rng: np.random.Generator,
    temperatures: Array,
    shape: tuple[int, ...],
    tie: float,
    metropolis: bool,
    alone: bool,
) -> Noise:
    """Draw T log((1 - u) / u), or for `metropolis` T log u; at T = 0, give `tie`.

    If nothing else draws from `rng`, and no half of a word is left over, then its raw words
    give the same u as `random`, sooner.
    """
    size = len(temperatures), *shape
    if alone and shape[0] * shape[1] % 2 == 0:
        words = rng.bit_generator.random_raw(size[0] * shape[0] * shape[1] // 2).view(np.uint32)
        words >>= 8
        u, one = words.view(np.int32).astype(np.float32).reshape(size), np.float32(2**24)
    else:
        u, one = rng.random(size, np.float32), np.float32(1)
    if not u.all():
        np.maximum(u, one * 2**-25, out=u)
    noise: Noise = (
        np.multiply(u, 1 / (one * _TRIED), out=u) if metropolis else np.divide(one - u, u, out=u)
    )
    np.log(noise, out=noise)
    noise *= np.minimum(np.maximum(temperatures, 1e-30), 1e30).astype(np.float32)[:, None, None]
    if metropolis:  # where u was past _TRIED the noise is positive, and becomes a bar to any flip
        with np.errstate(over="ignore"):
            np.maximum(noise, noise * np.float32(1e30), out=noise)
    if tie:
        noise[temperatures == 0] = tie
    return noise
