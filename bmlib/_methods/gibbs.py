"""Sample: update one unit at a time, turning it on with probability

    sigma((b_i + sum_j w_ij s_j) / T),                     (eq. 2.1 and 2.2)

and average what is seen. At a fixed T the states come to follow eq. 2.3.
"""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import get_args

import numpy as np
from scipy.special import expit

from .._model import checks
from .._model.checks import Array, Bits, Seed
from .._model.clamp import ClampLike
from .._model.network import Network
from .._model.problem import Problem, Start
from .._model.samples import Samples, Tally, sampled
from .basins import basins, has_one_basin
from .chains import Chains, Order, schedule
from .method import Method

_KEPT = 2**20  # a run with more bits than this is replayed when pair moments are wanted
_DEEP, _FAR = (
    6,
    0.6,
)  # a basin matters within so many T of the lowest, and differs by this in a mean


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
        total = None if problem._clamp._quiet else 0.0  # learning has no use for energies
        for batch, energies in chains.run(*self._temperatures(), energies=total is not None):
            tally.add(batch)
            total = None if total is None else total + energies.sum(axis=0)
            if keep:
                kept.append(batch)
        batches = kept.copy if keep else partial(self._replay, chains)
        above_last = None if total is None else total / self.sweeps - energies[-1]
        trace = chains.whole(kept) if self.trace else None
        found_all = partial(self._found_every_basin, chains, tally)
        return sampled(problem, self.temperature, tally, batches, trace, above_last, found_all)

    def _found_every_basin(self, chains: Chains, tally: Tally) -> Bits:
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

    def _replay(self, chains: Chains) -> Iterable[Bits]:
        return (batch for batch, _ in chains.run(*self._temperatures(), energies=False))
