"""Markov chains that obey eq. 2.1, for `Gibbs` and `anneal` to run.

A unit with field x turns on with probability sigma(x / T). That is the chance that x
beats T times a standard logistic random number, so a sweep is just

    for i, threshold in zip(order, T * logistic_noise):
        s[i] = drive[i] + weights[i] @ s > threshold

Metropolis's rule is the same with a *signed* threshold, (1 - 2 s[i]) T log u for a uniform u.
It passes over one visit in twenty, or in a fixed order it would take every flip that costs
nothing, and the walls between domains would march in step and never meet.
At T = 0 both use a signed threshold just above 0, so that a zero field leaves a unit alone.
The noise is drawn here and the loop is left to a kernel, so that the samples do not depend on
which kernel runs.
"""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .._model import checks
from .._model.checks import Array, Bits, Seed
from .._model.kernels.products import Weights
from .._model.limits import need_memory
from .._model.problem import Problem, Start
from .kernels.choice import choose_sweeper
from .kernels.noise import coins, in_range, picks, thresholds

Order = Literal["index", "colour", "random", "unshared"]

_BATCH = 2**17  # unit updates between returns to Python: a cache's worth, and soon interrupted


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
        self.start: Any = 0.5 if start is None else problem._start(start, chains)

    def run(
        self, unseen: Array, seen: Array, *, energies: bool, metropolis: bool = False
    ) -> Iterator[tuple[Bits, Any]]:
        """Sweep once at each temperature, and yield what follows the `seen` sweeps, in batches.

        That is the states, shape (sweeps, cases, chains, free), and if they are wanted their
        `energies`, shape (sweeps, cases, chains), less a constant for each chain.
        """
        rng = np.random.Generator(np.random.SFC64(self.seed))
        cases, chains, free = self.shape
        states = coins(rng, self.start, self.shape).reshape(cases * chains, free)
        hottest = max(unseen.max(initial=0), seen.max())
        weights, drive, back = self.problem._weights, self.problem._tamed(hottest), None
        if self.order == "colour":  # which is index order, once the units are renumbered
            order, wiring = weights.wiring.by_colour
            weights, back = Weights(wiring, weights.values), np.argsort(order)
            states, drive = states[:, order], drive[:, order]
        coldest = min(unseen.min(initial=np.inf), seen.min())
        weights, drive, scale, tie = in_range(weights, drive, coldest, hottest)
        drive = np.repeat(drive, chains, axis=0) if cases > 1 else drive
        sweeps, energy = len(unseen) + len(seen), np.zeros(self.shape[:2])
        sweep = choose_sweeper(weights, drive, states, sweeps, self.order, coldest * scale)
        at_once = max(1, _BATCH // max(1, states.size))
        for temperatures, wanted in ((unseen, False), (seen, True)):
            for first in range(0, len(temperatures), at_once):
                heat = temperatures[first : first + at_once] * scale
                visits = picks(rng, self.order, len(heat), states.shape)
                noise = thresholds(rng, heat, states.shape, tie, metropolis, visits is None)
                signed = (heat == 0) | metropolis
                samples, changes = sweep(noise, signed, visits, wanted and energies)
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


def schedule(name: str, temperatures: ArrayLike) -> Array:
    """Check a list of temperatures."""
    array = checks.finite(name, temperatures)
    if array.ndim != 1:
        raise ValueError(f"{name} must list one temperature a sweep; found shape {array.shape}")
    if array.size and array.min() < 0:
        raise ValueError(f"{name} holds {array.min():g}; a temperature must be 0 or more")
    return array
