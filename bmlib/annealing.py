"""Anneal: sample while the temperature falls, so that chains crowd into the deepest minima."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from ._support import checks
from ._support.checks import Array, Seed
from ._support.limits import need_memory
from .clamp import ClampLike
from .gibbs import Chains, Order, schedule
from .network import Network
from .problem import Problem, Start
from .samples import Annealed

_WARM, _COOL = 0.08, 0.002  # the shares of uphill flips accepted where most sweeps are spent


def anneal(
    net: Network,
    temperatures: ArrayLike | None = None,
    chains: int = 64,
    rng: Seed = None,
    *,
    clamp: ClampLike = None,
    start: Start = None,
    order: Order = "index",
    trace: bool = False,
    sweeps: int | None = None,
    moves: Literal["gibbs", "metropolis"] | None = None,
) -> Annealed:
    """Search for states of low energy by updating units while the temperature falls.

    Parameters
    ----------
    net : Network
    temperatures : array_like, shape (sweeps,), optional
        The temperature of each sweep, 0 or more. By default they are chosen from the weights,
        whatever their scale, and end at 0.
    chains, rng, order, trace
        As for `Gibbs`.
    clamp, start
        As for `Gibbs.run`.
    sweeps : int, optional
        The length of the chosen schedule, 1,000 by default. Harder problems repay more.
    moves : {"gibbs", "metropolis"}, optional
        Update by eq. 2.1, or at 19 visits in 20 flip with probability min(1, exp(-dE / T)). Both
        have the same equilibrium, but Metropolis's rule flips more often. It is the default with
        a chosen schedule, and eq. 2.1 with a given one.

    Returns
    -------
    Annealed
        Each chain's last and best states, shape (chains, n), and their energies, shape (chains,). A
        clamp of several cases puts a case axis before those.

    Examples
    --------
    >>> net, _ = bm.examples.chain()
    >>> found = bm.anneal(net, rng=0)
    >>> found.best_states[found.best_energies.argmin()], float(found.best_energies.min())
    (array([1., 1., 1.]), -1.0)
    """
    problem = Problem(net, clamp)
    problem.need_binary_units("anneal")
    problem._need_digits("anneal", problem.drive, 0)
    checks.one_of("order", order, get_args(Order))
    moves = ("metropolis" if temperatures is None else "gibbs") if moves is None else moves
    checks.one_of("moves", moves, ["gibbs", "metropolis"])
    if temperatures is None:
        cooling = _chosen(problem, 1000 if sweeps is None else checks.count("sweeps", sweeps))
    elif sweeps is not None:
        raise ValueError("temperatures already has one entry a sweep; leave it or sweeps out")
    elif not (cooling := schedule("temperatures", temperatures)).size:
        raise ValueError("temperatures is empty; give one temperature for each sweep")
    traced = len(cooling) * checks.flag("trace", trace)
    runner = Chains(problem, checks.count("chains", chains), order, start, rng, traced)
    best, lowest, kept = np.empty(runner.shape, bool), np.full(runner.shape[:2], np.inf), []
    grain = 1e-12 * problem._weights.largest_field(problem._tamed(cooling.max())) or 1
    steps = runner.run(cooling[:0], cooling, energies=True, metropolis=moves == "metropolis")
    for batch, energies in steps:
        level = np.rint(energies / grain)  # so that rounding does not choose between equals
        case, chain = np.nonzero(level.min(axis=0) < lowest)
        when = level.argmin(axis=0)[case, chain]
        best[case, chain], lowest[case, chain] = batch[when, case, chain], level[when, case, chain]
        if trace:
            kept.append(batch)
    last, lows = problem._whole(batch[-1]), problem._whole(best)
    ends, depths = checks.frozen(net.energy(last)), net.energy(lows)
    lower = ends < depths - grain
    lows = checks.frozen(np.where(lower[..., None], last, lows))
    depths = checks.frozen(np.where(lower, ends, depths))
    return Annealed(last, ends, runner.whole(kept) if trace else None, lows, depths, cooling)


def _chosen(problem: Problem, sweeps: int) -> Array:
    """Spend the sweeps where chains are neither molten nor frozen.

    A few chains are quenched, to see what a flip costs at a local minimum. Nine tenths of the
    schedule runs between the temperatures at which `_WARM` and `_COOL` of those flips would
    be accepted. A short head starts from the dearest flip, and a short tail goes past the
    cheapest, for networks that mix scales.
    """
    need_memory(f"a schedule of {sweeps:,} sweeps", 32 * sweeps, "use fewer")
    chains = Chains(problem, 1 + min(15, 4000 // (problem.drive.size + 1)), "index", None, 0)
    ((quenched, _),) = chains.run(np.zeros(7), np.zeros(1), energies=False)
    states = quenched[0].reshape(np.prod(chains.shape[:2]), chains.shape[2]).astype(float)
    fields = problem._weights.into()(states).reshape(chains.shape) + problem.drive[:, None]
    fields *= (problem._tamed(0) == problem.drive)[:, None]  # a certain unit needs no cooling
    costs = np.abs(fields[np.abs(fields) > 1e-9 * np.abs(fields).max(initial=0)])
    if not costs.size:
        costs = np.array([problem._weights.largest_field(problem.drive) or 1.0])
    costs = np.sort(costs)[np.linspace(0, len(costs) - 1, 500).astype(int)]
    tried = np.geomspace(costs[0] / 10, costs[-1], 50)
    accepted = np.exp(-costs / tried[:, None]).mean(axis=1)
    warm, cool = np.interp([_WARM, _COOL], accepted, np.log(tried))
    knots = [max(warm, np.log(costs[-1] / 2)), warm, cool, min(cool, np.log(costs[0] / 8))]
    quench = 1 + min(2, sweeps // 20)
    falling = np.interp(np.linspace(0, 1, sweeps - quench), [0, 0.05, 0.95, 1], knots)
    return np.concatenate([np.exp(falling), np.zeros(quench)])
