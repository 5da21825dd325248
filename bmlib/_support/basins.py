"""Find the basins of a network, so that a sampler need not wait to stumble into them.

Settling from far-apart starts ends in several minima of eq. 3.3. Each is a distribution of
independent units, from which a whole state can be drawn at once. `jump` offers such a state to a
chain, and Metropolis and Hastings's rule keeps the chain's law exact, however poor the offer.
"""

from collections.abc import Callable
from copy import copy
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ..mean_field import entropy, settle
from ..problem import Problem
from .checks import Array, Units

_MOST = 64  # basins that are kept


class Basins(NamedTuple):
    """The lowest distinct minima of each case, the lowest first, in units of T."""

    fields: Array  # shape (cases, basins, free); their sigmoids are the means
    free_energy: Array  # shape (cases, basins); F* is no higher than any of these


def has_one_basin(problem: Problem, t: float) -> bool:
    """With weights this weak, eq. 3.1 is a contraction, and chains mix fast (Dobrushin, 1968)."""
    return bool(problem._weights.largest_field(np.zeros(1)) < 4 * t)


def basins(
    problem: Problem,
    t: float,
    rows: slice,
    tries: int,
    rng: np.random.Generator,
    hints: Array | None = None,
) -> Basins:
    """Settle the cases in `rows` from all off, all on, random states between, and any `hints`.

    `hints` has shape (cases, k, free).
    """
    drive, weights = problem._tamed(t)[rows, None] / t, problem._weights
    cases, _, free = drive.shape
    starts = 1.0 * (rng.random((cases, tries, free)) < np.linspace(0, 1, tries)[:, None])
    starts = starts if hints is None else np.concatenate([starts, hints], axis=1)
    each_start = copy(problem)  # with a case for each start
    each_start.drive = problem._tamed(t)[rows].repeat(starts.shape[1], axis=0)
    each_start._held = None
    p = weights.laid_out(starts.reshape(cases * starts.shape[1], free))
    p, _, _ = settle(
        each_start, p, t, None, 1e-3, 20, problem.colours if weights.scattered else None
    )
    sent, p = weights.into()(p).reshape(starts.shape) / t, p.reshape(starts.shape)
    f = -np.vecdot(p, drive + sent / 2) - entropy(p)

    kept, left, each = list[Units](), f.copy(), np.arange(cases)
    while len(kept) < _MOST and (left < f.min(axis=1, keepdims=True) + 40).any():
        best = np.where(np.isfinite(left.min(axis=1)), left.argmin(axis=1), f.argmin(axis=1))
        left[np.abs(p - p[each, best, None]).max(axis=2, initial=0) < 0.25] = np.inf
        kept.append(best)
    chosen = each[:, None], np.transpose(kept)
    return Basins((drive + sent)[chosen], f[chosen])


def jump(
    s: Array, fields: Array, log_f: Callable[[Array], Array], rng: np.random.Generator
) -> None:
    """Offer each state in `s`, shape (..., chains, free), one drawn from a random basin.

    `fields` has shape (..., basins, free), and `log_f` gives the log weight of each state.
    """
    log_z = np.logaddexp(0, fields).sum(axis=-1)[..., None, :]

    def excess(states: Array) -> Array:
        log_offer = np.logaddexp.reduce(states @ fields.swapaxes(-1, -2) - log_z, axis=-1)
        return np.asarray(log_f(states) - log_offer)

    which = rng.integers(fields.shape[-2], size=(*s.shape[:-1], 1))
    offer = 1.0 * (rng.random(s.shape) < (which == np.arange(fields.shape[-2])) @ expit(fields))
    taken = -rng.exponential(size=s.shape[:-1]) < excess(offer) - excess(s)
    s[taken] = offer[taken]
