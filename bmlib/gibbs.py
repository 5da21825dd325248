"""Sample: update one unit at a time, turning it on with probability

    sigma((b_i + sum_j w_ij s_j) / T),                     (eq. 2.1 and 2.2)

and average what is seen. At a fixed T the states come to follow eq. 2.3.

For a uniform random u, 1 - u < sigma(field / T) is the same as field > T log((1 - u) / u). So the
toss can be made beforehand, as a *threshold*, and a sweep only adds and compares.

Metropolis's rule has a *signed* threshold instead, (1 - 2 s_i) T log u. It passes over one visit in
twenty, or in a fixed order it would take every flip that costs nothing, and the walls between
domains would march in step and never meet. At T = 0 both rules use a signed threshold just above
0, so that a zero field leaves a unit alone.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, ClassVar, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from ._fast.choice import faster_sweeps
from ._fast.noise import Noise, draw, in_range, numbered
from ._fast.products import Weights
from ._support import checks
from ._support.basins import basins, has_one_basin
from ._support.checks import Array, Bits, Seed
from ._support.limits import need_memory
from .clamp import ClampLike
from .method import Method
from .network import Network
from .problem import Problem, Start
from .samples import Samples, Tally, sampled

Order = Literal["index", "colour", "random", "unshared"]

_BATCH = 2**17  # unit updates between returns to Python: a cache's worth, and soon interrupted
_KEPT = 2**20  # a run with more bits than this is replayed when pair moments are wanted
_DEEP, _FAR = 6, 0.6  # a basin matters within so many T of the lowest, if a mean is so far off


def sweep(
    s: Array, weights: Weights, drive: Array, visits: Any, thresholds: Array, signed: bool
) -> None:
    """Update the states `s`, shape (chains, free), by eq. 2.1: one of the `visits` at a time.

    A visit is to one unit, or to one for each chain. `_fast` does just the same, sooner.
    """
    everyone = np.arange(len(s))
    for i, threshold in zip(visits, thresholds.T, strict=True):
        chains: Any = slice(None) if isinstance(i, int) else everyone
        field = drive[chains, i] + weights.sent(i, s)  # b_i + sum_j w_ij s_j
        if signed:
            threshold = threshold * (1 - 2 * s[chains, i])
        s[chains, i] = field > threshold  # eq. 2.1: true with probability sigma(field / T)


@dataclass(frozen=True)
class Gibbs(Method):
    """The stochastic Boltzmann machine, simulated by eq. 2.1.

    Parameters
    ----------
    temperature : float
        At T = 0 a unit follows the sign of its field, and a zero field leaves it alone.
    sweeps : int
        How many sweeps are measured. A sweep is as many updates as there are free units.
    chains : int
        How many chains run side by side for each case.
    rng : int or Generator, optional
        An integer gives the same samples on every call; a Generator moves on.
    burn_in : int or sequence of float
        The sweeps that come first and are not measured: a count of them at
        `temperature`, or the temperature of each.
    order : {"index", "colour", "random", "unshared"}
        Visit the free units in turn; or colour by colour, where no two neighbours have one
        colour, which on a lattice is the checkerboard and is the quickest without numba; or
        let each chain pick one at random for each update. ``"unshared"`` is ``"random"``.
    trace : bool
        Keep every measured state. Without it, memory does not grow with `sweeps`.

    Examples
    --------
    >>> net, _ = bm.examples.chain()
    >>> bm.Gibbs(rng=0).run(net, clamp={0: 1}).means.round(1)
    array([1. , 0.9, 0.8])
    """

    sweeps: int = 1000
    chains: int = 16
    rng: Seed = None
    _: KW_ONLY
    burn_in: int | Sequence[float] | Array = 100
    order: Order = "index"
    trace: bool = False

    _takes_blanks: ClassVar[bool] = True

    def __post_init__(self) -> None:
        checks.number("temperature", self.temperature, zero=True)
        checks.count("sweeps", self.sweeps)
        checks.count("chains", self.chains)
        checks.generator(self.rng)
        checks.one_of("order", self.order, get_args(Order))
        checks.flag("trace", self.trace)
        if np.array(self.burn_in, dtype=object).ndim == 0:
            checks.count("burn_in", self.burn_in, least=0)
        else:
            vars(self)["burn_in"] = tuple(schedule("burn_in", self.burn_in).tolist())

    def run(self, net: Network, clamp: ClampLike = None, start: Start = None) -> Samples:
        """Sample `net` under `clamp`, which is as in `MeanField.run`.

        `start` is an earlier result, or an array of shape (n,), ([cases,] n) or
        ([cases,] chains, n) that gives each unit's chance of starting on. By default
        that is 0.5. If the chains plainly disagree, or have missed a basin, there is a
        `ConvergenceWarning`.

        Returns
        -------
        Samples
            Its ``means`` have shape (n,), or (cases, n) if the clamp has several cases.
        """
        problem = Problem(net, clamp)
        problem.need_binary_units("Gibbs")
        traced = self.sweeps if self.trace else 0
        chains = Chains(problem, self.chains, self.order, start, self.rng, traced)
        keep = self.trace or self.sweeps == 1 or self.sweeps * chains.size <= _KEPT
        tally, kept = Tally(self.sweeps, chains.shape), []
        for batch, _ in chains.run(*self._temperatures(), energies=False):
            tally.add(batch)
            if keep:
                kept.append(batch)
        batches = kept.copy if keep else partial(self._replay, chains)
        trace = chains.whole(kept) if self.trace else None
        found_all = partial(self._found_every_basin, chains, tally)
        return sampled(problem, self.temperature, tally, batches, trace, found_all)

    def _found_every_basin(self, chains: "Chains", tally: Tally) -> Bits:
        """Chains that are all stuck in one basin agree. So start scouts in any other that is deep.

        If the chains have mixed, the scouts too will leave their basins, and come to agree.
        """
        problem, t, means = chains.problem, self.temperature, tally.means()[:, None]
        if has_one_basin(problem, t):
            return np.ones(len(means), bool)
        rng = np.random.default_rng([chains.seed, 1])
        fields, f = basins(problem, t, slice(None), 7, rng, 1.0 * tally.last[:, :1])
        deep = (f < f[:, :1] + _DEEP) & (np.abs(expit(fields) - means).max(axis=2) > _FAR)
        if (far := deep.any(axis=0)).any():
            scouts = Chains(
                problem, far.sum(), self.order, problem._whole(expit(fields[:, far])), rng
            )
            counts = Tally(self.sweeps, scouts.shape)
            for batch, _ in scouts.run(np.empty(0), self._temperatures()[1], energies=False):
                counts.add(batch)
            deep[:, far] &= np.abs(counts.counts[1] / counts.lengths[1] - means).max(axis=2) > _FAR
        return np.asarray(~deep.any(axis=1))

    def _temperatures(self) -> tuple[Array, Array]:
        """The temperature of each sweep of the burn-in, and of each that is measured."""
        constant = partial(np.broadcast_to, float(self.temperature))
        burn_in = np.array(self.burn_in)
        return burn_in if burn_in.ndim else constant(burn_in), constant(self.sweeps)

    def _replay(self, chains: "Chains") -> Iterable[Bits]:
        return (batch for batch, _ in chains.run(*self._temperatures(), energies=False))


class Chains:
    """Some chains for each case, with their own seed: every `run` repeats the last exactly."""

    def __init__(
        self, problem: Problem, chains: int, order: Order, start: Start, rng: Seed, traced: int = 0
    ) -> None:
        self.problem, self.order = problem, order
        self.shape = cases, chains, free = len(problem.drive), int(chains), len(problem.free)
        self.size, units = cases * chains * free, cases * chains * problem.net.size
        need_memory(f"{cases * chains:,} chains", 24 * units, "run fewer chains or cases at a time")
        what = f"a trace of {traced:,} sweeps"
        need_memory(what, 10 * int(traced) * units, "pass trace=False, or trace fewer sweeps")
        self.seed = int(checks.generator(rng).integers(2**63))
        self.start = problem._start(start, chains)

    def run(
        self, unseen: Array, seen: Array, *, energies: bool, metropolis: bool = False
    ) -> Iterator[tuple[Bits, Any]]:
        """Sweep once at each temperature, and yield what follows the `seen` sweeps, in batches.

        That is the states, shape (sweeps, cases, chains, free), and if they are wanted their
        `energies`, shape (sweeps, cases, chains), less a constant for each chain.
        """
        rng = np.random.Generator(np.random.SFC64(self.seed))
        cases, chains, free = self.shape
        states = (rng.random(self.shape) < self.start).reshape(cases * chains, free)
        hottest = max(unseen.max(initial=0), seen.max())
        weights, drive, back = self.problem._weights, self.problem._tamed(hottest), None
        if not self.problem._clamp.units.size:  # so the cases are alike
            drive = drive[:1]
        if self.order == "colour":  # which is index order, once the units are renumbered
            order, wiring = weights.wiring.by_colour
            weights, back = Weights(wiring, weights.values), np.argsort(order)
            states, drive = states[:, order], drive[:, order]
        coldest = min(unseen.min(initial=np.inf), seen.min())
        weights, drive, scale, tie = in_range(weights, drive, coldest, hottest)
        drive = np.repeat(drive, chains, axis=0) if len(drive) > 1 else drive
        sweeps, energy = len(unseen) + len(seen), np.zeros(self.shape[:2])
        fast = faster_sweeps(weights, drive, states, sweeps, self.order, coldest * scale)
        advance = fast or partial(plain_sweeps, states.astype(float), weights, drive)
        at_once = max(1, _BATCH // max(1, states.size))
        picked = states.shape if self.order in ("random", "unshared") else None
        for temperatures, wanted in ((unseen, False), (seen, True)):
            for first in range(0, len(temperatures), at_once):
                heat = temperatures[first : first + at_once] * scale
                noise = draw(rng, heat, tie, metropolis, picked)
                samples, changes = advance(noise, wanted and energies)
                if wanted:
                    if energies:
                        changes = energy + changes.reshape(-1, cases, chains).cumsum(0) / scale
                        energy = changes[-1]
                    samples = samples if back is None else samples[..., back]
                    yield samples.reshape(len(heat), *self.shape), changes

    def whole(self, batches: list[Bits]) -> Array:
        """Join batches into a trace of all the units, shape ([cases,] sweeps, chains, n)."""
        trace: Array = self.problem._whole(np.concatenate(batches).swapaxes(0, 1))
        return trace


def plain_sweeps(
    s: Array, weights: Weights, drive: Array, noise: Noise, energies: bool
) -> tuple[Bits, Any]:
    """Make each `sweep` that there is `noise` for, and return what a `Sweeper` would."""
    drive, seen = np.broadcast_to(drive, s.shape), np.empty((len(noise.heat) + 1, *s.shape), bool)
    seen[0] = s
    for k, thresholds in enumerate(noise.thresholds(numbered(*s.shape))):
        visits = range(s.shape[1]) if noise.picks is None else noise.picks[k].T
        sweep(s, weights, drive, visits, thresholds, noise.signed[k])
        seen[k + 1] = s
    changes = (
        -np.diff(weights.quadratic(seen) + np.vecdot(seen, drive), axis=0) if energies else None
    )
    return seen[1:], changes


def schedule(name: str, temperatures: ArrayLike) -> Array:
    """Check a list of temperatures."""
    array = checks.finite(name, temperatures)
    if array.ndim != 1:
        raise ValueError(f"{name} must list one temperature a sweep; found shape {array.shape}")
    if array.size and array.min() < 0:
        raise ValueError(f"{name} holds {array.min():g}; a temperature must be 0 or more")
    return array
