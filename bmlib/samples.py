"""What Markov chains return, and how far to trust it.

Chains are independent, so the spread of their own means gives a standard error. And if each
has forgotten its start, every half of every chain must look like every other. R-hat (Gelman
and Rubin, 1992) compares the variance of a unit over all of them with its variance within one.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ._support import checks
from ._support.checks import Array, Bits
from .pairs import Mixture
from .problem import Problem, Result
from .results import State, derived

_JUDGED, _DISAGREE = 50, 1.2  # the fewest sweeps that are judged, and the R-hat that fails them
_ALONE = 1.6  # the same for one chain, whose two halves can differ that much more by chance

Batches = Callable[[], Iterable[Bits]]
"""Yields all the samples of a run, in batches of shape (sweeps, cases, chains, free)."""


class Tally:
    """How often each unit was on in each half of each chain."""

    def __init__(self, sweeps: int, shape: tuple[int, ...]) -> None:
        self.sweeps, self.chains, self.seen = sweeps, shape[1], 0
        self.lengths = np.array([sweeps // 2, sweeps - sweeps // 2])
        self.counts = np.zeros((2, *shape), np.min_scalar_type(sweeps))

    def add(self, batch: Bits) -> None:
        """Count the next sweeps."""
        cut = max(0, self.lengths[0] - self.seen)
        for counts, some in zip(self.counts, (batch[:cut], batch[cut:]), strict=True):
            if len(some):
                counts += some[0] if len(some) == 1 else some.sum(axis=0, dtype=counts.dtype)
        self.seen, self.last = self.seen + len(batch), batch[-1]

    def means(self) -> Array:
        return np.asarray(self.counts.sum(axis=(0, 2), dtype=float) / (self.sweeps * self.chains))

    def standard_error(self) -> Array:
        if self.chains == 1:
            return np.full(self.last[:, 0].shape, np.nan)
        each = (self.counts[0] + self.counts[1]) / self.sweeps
        return np.asarray(each.std(axis=1, ddof=1) / np.sqrt(self.chains))

    def r_hat(self) -> Array:
        """A 0/1 unit's variance follows from its mean, so the counts are all that is needed."""
        if self.sweeps < 4:
            return np.full(self.last[:, 0].shape, np.nan)
        n, halves, lengths = self.sweeps / 2, 2 * self.chains, self.lengths[:, None, None]
        mean = (self.counts.sum(axis=2, dtype=float) / lengths).sum(axis=0) / halves
        squares = np.einsum("hkci,hkci->hki", self.counts, self.counts, dtype=float)
        square = (squares / lengths**2).sum(axis=0) / halves
        within = (mean - square).clip(0) * n / (n - 1)
        between = (square - mean**2).clip(0) * halves / (halves - 1)
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = np.sqrt((n - 1) / n + between / within)
        return np.where(within + between > 0, ratio, 1)


@dataclass(frozen=True, eq=False)
class Samples(State):
    """The averages that chains measured: a `State`, with error bars and where the chains ended.

    Attributes
    ----------
    converged : bool
        False if the chains plainly disagree, with some unit's `r_hat` above 1.2 (1.6 for one
        chain), or if `Gibbs` has missed a deep basin that settling can find. A run of under 50
        sweeps, or at T = 0, is not judged.
    trace : ndarray, shape (sweeps, chains, n), or None
        The state after every measured sweep, if the method had ``trace=True``.
    """

    trace: Array | None = field(repr=False)
    _tally: Tally = field(repr=False)

    _DOUBT: ClassVar[str] = (
        "the chains disagree in {failed} of {total} runs (r_hat is above 1.2, or they have missed "
        "a basin), so the means may be far off; run longer, or use Tempering"
    )

    @staticmethod
    def from_trace(
        problem: Problem, trace: ArrayLike, temperature: float, *, judge: bool = True
    ) -> "Samples":
        """Make the result of a method that draws samples.

        `trace` holds the free units' states, 0 or 1, with shape (cases, sweeps, chains, free).
        Independent samples may come as (cases, samples, free). Unless `judge` is false, chains
        that plainly disagree give a `ConvergenceWarning`.

        Returns
        -------
        Samples
            Its ``means`` have shape (cases, n), or (n,) if the problem's clamp has no case axis.
        """
        checks.instance("problem", problem, Problem, "bm.Problem(net, clamp)")
        given, (cases, free) = checks.activities("trace", trace, copy=False), problem.drive.shape
        x = given[:, None] if given.ndim == 3 else given
        if x.ndim != 4 or (len(x), x.shape[3]) != (cases, free) or 0 in x.shape[:3]:
            raise ValueError(
                f"trace must have shape ({cases}, sweeps, chains, {free}) or ({cases}, samples, "
                f"{free}); found {given.shape}"
            )
        if (x % 1).any():
            raise ValueError("trace must hold only 0 and 1; for means, use State.from_means")
        batch = x.swapaxes(0, 1).astype(bool)
        tally = Tally(len(batch), batch.shape[1:])
        tally.add(batch)
        heat = checks.number("temperature", temperature, zero=True)
        judge = checks.flag("judge", judge)
        return sampled(problem, heat, tally, [batch].copy, problem._whole(x), judge=judge)

    @derived
    def states(self) -> Array:
        """The final state of each chain, shape (chains, n)."""
        states: Array = self._problem._whole(self._tally.last)
        return states

    @derived
    def standard_error(self) -> Array:
        """The standard error of each mean, from the spread between chains; NaN for one chain."""
        error: Array = self._problem._whole(self._tally.standard_error(), 0)
        return error

    @derived
    def r_hat(self) -> Array:
        """Split R-hat for each unit. It is near 1 if the chains agree, and NaN under 4 sweeps."""
        ratio: Array = self._problem._whole(self._tally.r_hat(), 1)
        return ratio

    @property
    def ended(self) -> Array:
        """The chains' `states`, from which a later run carries on."""
        return self.states

    def _as_start(self, chains: bool) -> Array:
        return self.states if chains else self.means


def sampled(
    problem: Problem,
    temperature: float,
    tally: Tally,
    batches: Batches,
    trace: Array | None,
    found_all: Callable[[], Bits] | None = None,
    judge: bool = True,
) -> Samples:
    """Make the result of a run that `tally` has counted, and warn if its chains disagree."""
    cases = len(problem.drive)
    agree = np.ones(cases, bool)
    if judge and temperature and tally.sweeps >= _JUDGED:
        agree[:] = (tally.r_hat() <= (_DISAGREE if tally.chains > 1 else _ALONE)).all(axis=1)
        if found_all and agree.any():
            agree &= found_all()
    pairs = Mixture(partial(_parts, batches, tally.sweeps * tally.chains), np.arange(cases))
    common = problem._whole(tally.means()), temperature, problem, pairs, problem._unbatch(agree)
    return Samples(*common, trace, tally)._reported()


def _parts(batches: Batches, total: int) -> Iterable[tuple[slice, Array, Any]]:
    for batch in batches():
        sweeps, cases, chains, free = batch.shape
        states = batch.swapaxes(0, 1).reshape(cases, sweeps * chains, free)
        yield slice(None), np.full(states.shape[:2], 1 / total), states


@dataclass(frozen=True, eq=False)
class Annealed(Result):
    """Where `anneal` left its chains, and the best that they met on the way.

    Attributes
    ----------
    states : ndarray, shape (chains, n)
        The final state of each chain.
    energies : ndarray, shape (chains,)
        Their energies.
    trace : ndarray, shape (temperatures, chains, n), or None
        The state after every sweep, if the call had ``trace=True``.
    best_states : ndarray, shape (chains, n)
        The lowest state in which each chain ended a sweep.
    best_energies : ndarray, shape (chains,)
        Their energies.
    temperatures : ndarray, shape (sweeps,)
        The schedule that was followed.
    """

    states: Array
    energies: Array
    trace: Array | None = field(repr=False)
    best_states: Array = field(repr=False)
    best_energies: Array = field(repr=False)
    temperatures: Array = field(repr=False)

    def _as_start(self, chains: bool) -> Array:
        return self.states if chains else self.states.mean(axis=-2)
