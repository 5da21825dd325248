"""Parallel tempering: let a hot copy of the network cross the barriers that a cold one cannot.

A *replica* of the network sits on each rung of a ladder of temperatures, which runs from T to
infinity. Each makes a sweep at its own temperature. Then neighbours, at T_a and T_b, exchange
states with probability

    min(1, exp((1 / T_a - 1 / T_b) (E_a - E_b))),

which keeps every rung at its own Boltzmann law, eq. 2.3. Only the coldest rung is measured.

Even and odd pairs of rungs take turns, and the burn-in moves the rungs until every pair refuses
about the same share of its swaps (Syed and others, 2022).

A basin can be deep at T and yet so narrow that no replica falls into it on its way down. So after
every fourth sweep each replica is also offered a `jump` to one of the basins that settling finds.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ._support import checks
from ._support.basins import basins, jump
from ._support.checks import Array
from ._support.limits import limits, need_memory
from .clamp import ClampLike
from .method import Method
from .network import Network
from .problem import Problem, Start
from .samples import Samples

_REFUSED = 0.4  # the share of its swaps that a pair of rungs should refuse, at most
_ROUNDS = 5  # the ladder is remade after each of so many parts of the burn-in but the last
_JUDGED, _DISAGREE = 50, 1.1  # the fewest sweeps that are judged, and the R-hat that fails them
_LENGTHS, _CLOSE = (1000, 3000, 9000, 27_000), 0.02  # tried in turn, for this standard error
_BUDGET = 1e9  # updates of a unit, past which no longer run is begun
_DOUBT = (
    "Tempering has not mixed in {failed} of {total} runs (r_hat is above 1.1, or there are fewer "
    "arrivals than chains), so the means may be far off; raise sweeps and burn_in"
)


@dataclass(frozen=True, eq=False)
class Tempered(Samples):
    """What `Tempering` finds: the `Samples` of the coldest rung, and a report on the ladder.

    Attributes
    ----------
    ladder : ndarray, shape (rungs,)
        The temperatures, rising from the method's own to infinity.
    swaps : ndarray, shape (rungs - 1,)
        The mean chance that a swap between each rung and the next was accepted.
    arrivals : int
        How often, in the measured sweeps of all the chains, a replica reached the coldest rung
        having been on the hottest since it was last there.
    converged : bool
        False if some unit's `r_hat` is above 1.1, or there are fewer `arrivals` than chains. A run
        of under 50 sweeps is not judged.
    """

    ladder: Array
    swaps: Array
    arrivals: NDArray[np.intp]


@dataclass(frozen=True)
class Tempering(Method):
    """Parallel tempering, or replica exchange: a sampler for networks on which `Gibbs` sticks.

    It chooses one ladder for all the cases, anew in each run. A sweep costs one of `Gibbs`'s for
    each rung, and the rungs grow about as the square root of the number of units.

    Parameters
    ----------
    temperature : float
        T, above zero: that of the coldest rung.
    sweeps : int, optional
        How many sweeps are measured. Each is followed by a round of swaps. By default it measures
        1,000, and while a standard error is above 0.02 or the run has not converged, takes them
        for burn-in and measures three times as many: up to 27,000, or about a minute's worth.
    chains : int
        How many independent ladders run for each case.
    burn_in : int
        The sweeps that come first, in which the ladder is chosen and nothing is measured.
    rng : int or Generator, optional
        An integer gives the same samples on every call; a Generator moves on.

    Examples
    --------
    >>> magnet = bm.Network(4 * (1 - np.eye(8)), np.full(8, -13.5))
    >>> state = bm.Tempering(rng=0).run(magnet)
    >>> print(f"{state.means[0]:.2f}, {bm.Exact().run(magnet).means[0]:.2f}, {state.ladder[-1]}")
    0.98, 0.98, inf
    """

    _: KW_ONLY
    sweeps: int | None = None
    chains: int = 16
    burn_in: int = 200
    rng: int | np.random.Generator | None = None

    def __post_init__(self) -> None:
        checks.number("temperature", self.temperature)
        checks.count("sweeps", 1 if self.sweeps is None else self.sweeps)
        checks.count("chains", self.chains)
        checks.count("burn_in", self.burn_in, least=0)
        checks.generator(self.rng)

    def run(self, net: Network, clamp: ClampLike = None, start: Start = None) -> Tempered:
        """Sample `net` under `clamp`; that and `start` are as in `Gibbs.run`.

        Every replica of a chain sets out from that chain's `start`. By default these are far apart,
        from all off to all on. If the replicas do not travel, or the chains disagree, there is a
        `ConvergenceWarning`.

        Returns
        -------
        Tempered
            Its ``means`` have shape (n,), or (cases, n) if the clamp has several cases.
        """
        problem, chains = Problem(net, clamp), int(self.chains)
        problem.need_binary_units("Tempering")
        cases, free = problem.drive.shape
        lengths = _LENGTHS if self.sweeps is None else (int(self.sweeps),)
        each = 25 * cases * chains * net.size  # bytes, for a sweep of the trace
        _need_memory(f"a trace of {lengths[0]:,} sweeps", each * lengths[0])
        rng, chances = np.random.default_rng(self.rng), problem.start(start, chains)
        if start is None and chains > 1:
            chances[...] = np.linspace(0, 1, chains)[:, None]
        ladder = _Ladder(problem, self.temperature, chances, rng)
        burn_in = self.burn_in
        for sweeps in lengths:
            ladder.tune(burn_in)
            trace = np.empty((cases, sweeps, chains, free), bool)
            swaps, arrivals = ladder.climb(sweeps, trace)
            state = Samples.from_trace(problem, trace, self.temperature, judge=False)
            mixed = ~(state.r_hat > _DISAGREE).any(axis=-1) & (arrivals >= chains)
            done = mixed.all() and not (state.standard_error > _CLOSE).any()
            if done or 3 * sweeps * ladder.s.size > _BUDGET or 3 * sweeps * each > limits.memory:
                break
            burn_in = sweeps

        temperatures = np.r_[self.temperature / ladder.q[:-1], np.inf]
        return Tempered.extending(
            state,
            converged=(sweeps < _JUDGED) | mixed,
            doubt=_DOUBT,
            ladder=np.tile(temperatures, (cases, 1)),
            swaps=swaps,
            arrivals=arrivals,
        )


class _Ladder:
    """Replicas `s`, shape (rungs, cases, chains, free), at T / q, where q falls from 1 to 0."""

    def __init__(self, problem: Problem, t: float, start: Array, rng: np.random.Generator) -> None:
        weights, self.drive, self.rng = (
            problem.sparse_weights / t,
            problem._tamed(t)[:, None] / t,
            rng,
        )
        problem._need_digits("Tempering", t * self.drive, t)
        self.weights, self.basins = (
            problem._weights,
            basins(problem, t, slice(None), 64, rng).fields,
        )
        self.t = t
        self.colours = problem.colours
        self.rows = [weights[units] for units in self.colours]
        self.rows = [r.toarray() if 8 * r.nnz > r.shape[0] * r.shape[1] else r for r in self.rows]
        largest = (abs(weights).sum(axis=1) + np.abs(self.drive)).max(initial=1)
        self.q = np.r_[np.geomspace(1, 1 / largest, 1 + min(30, int(np.log2(largest)))), 0]
        _need_memory(f"{len(self.q)} rungs", 48 * len(self.q) * start.size)
        self.s = (rng.random((len(self.q), *start.shape)) < start).astype(float)
        self.energy = self._energy(self.s)
        self.fresh = np.zeros(self.energy.shape, bool)  # more lately on the top than the bottom
        self.turn = 0

    def _energy(self, s: Array) -> Array:
        """In units of T."""
        return np.asarray(-np.vecdot(s, self.drive) - self.weights.quadratic(s) / self.t)

    def tune(self, sweeps: int) -> None:
        """Burn in, and move the rungs."""
        for part, length in enumerate(np.diff(np.arange(_ROUNDS + 1) * sweeps // _ROUNDS)):
            swaps, _ = self.climb(length)
            if length and part < _ROUNDS - 1:
                self.remake(1 - swaps.min(axis=0))

    def climb(self, sweeps: int, trace: Any = None) -> tuple[Array, NDArray[np.intp]]:
        """Sweep and swap. Return each case's chances of a swap, and its arrivals."""
        s, energy, fresh, q = self.s, self.energy, self.fresh, self.q[:, None, None]
        chances, arrivals = np.zeros(energy[1:].shape), np.zeros(s.shape[1], np.intp)
        for sweep in range(sweeps):
            for units, rows in zip(self.colours, self.rows, strict=True):
                sent = (rows @ s.reshape(energy.size, -1).T).T.reshape(*energy.shape, -1)
                x = self.drive[..., units] + sent
                on = self.rng.random(x.shape) < expit(q[..., None] * x)  # eq. 2.1
                energy -= np.vecdot(on - s[..., units], x)
                s[..., units] = on
            if sweep % 4 == 0 and self.basins.shape[1] > 1:
                jump(s, q[..., None] * self.basins, lambda x: -q * self._energy(x), self.rng)
                energy[...] = self._energy(s)
            chance = np.exp(np.minimum(0, (q[:-1] - q[1:]) * (energy[:-1] - energy[1:])))
            chances += chance
            self.turn = 1 - self.turn
            accepted = self.rng.random(chance.shape) < chance
            accepted[self.turn :: 2] = False
            rung, *chain = accepted.nonzero()
            low, high = (rung, *chain), (rung + 1, *chain)
            fresh[-1] = True
            for each in (s, energy, fresh):
                each[low], each[high] = each[high], each[low]
            arrivals += fresh[0].sum(axis=1)
            fresh[0] = False
            if trace is not None:
                trace[:, sweep] = s[0]
        return chances.mean(axis=2).T / max(sweeps, 1), arrivals

    def remake(self, refused: Array) -> None:
        """Cut the running total of the `refused` shares into equal parts, and put rungs there."""
        total = np.r_[0, np.cumsum(refused + 1e-9)]
        rungs = 1 + int(np.ceil(total[-1] / _REFUSED))
        _need_memory(f"{rungs} rungs", 48 * rungs * self.s[0].size)
        place = np.interp(np.linspace(0, total[-1], rungs), total, np.arange(len(total)))
        self.q, near = np.interp(place, np.arange(len(total)), self.q), place.round().astype(int)
        self.s, self.energy, self.fresh = self.s[near], self.energy[near], self.fresh[near]


def _need_memory(what: str, size: int) -> None:
    need_memory(what, size, "run fewer sweeps, chains or cases")
