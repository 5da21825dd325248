"""How often each sampler, on its defaults, is right, owns up, or is wrong in silence.

Run it as ``python -m benchmarks.reliability``. It exits with an error if a sampler is wrong in
silence on 2% of the networks. All are drawn to be hard, and all have exact answers.
"""

import sys
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.datasets import load_digits

import bmlib as bm

SEEDS = range(21_000, 21_060)
VERDICTS = "right", "owns up", "wrong in silence"
SAMPLERS = bm.Gibbs, bm.Tempering, bm.AIS


def glass(rng: np.random.Generator) -> bm.Network:
    """Twenty spins, all joined, at a fifth to two thirds of the temperature where they freeze."""
    couplings = np.triu(rng.normal(0, rng.uniform(1.5, 5) / 20**0.5, (20, 20)), 1)
    return bm.Network.from_spins(couplings + couplings.T, rng.normal(0, 0.2, 20))


def torus(rng: np.random.Generator) -> bm.Network:
    """Six by six spins, with strong couplings of both signs."""
    ring = np.roll(np.eye(6), 1, axis=0)
    couplings = (np.kron(ring, np.eye(6)) + np.kron(np.eye(6), ring)) * rng.normal(0, 3, (36, 36))
    return bm.Network.from_spins(couplings + couplings.T, rng.normal(0, 0.3, 36))


def ferromagnet(rng: np.random.Generator) -> bm.Network:
    """Two valleys of like depth, with a barrier of 5 to 40 T between them."""
    n = int(rng.integers(8, 21))
    coupling, field = rng.uniform(10, 80) / n**2, rng.normal(0, 1.5) / n
    return bm.Network.from_spins(coupling * (1 - np.eye(n)), np.full(n, field))


def star(rng: np.random.Generator) -> bm.Network:
    """A hub that is on about as often as off, though nearly every random start turns it one way."""
    leaves, w = int(rng.integers(20, 61)), rng.uniform(3, 8)
    weights, biases = np.zeros((leaves + 1,) * 2), -w * rng.uniform(0.7, 0.9, leaves)
    weights[0, 1:] = weights[1:, 0] = w
    even = (np.logaddexp(0, biases) - np.logaddexp(0, biases + w)).sum()
    return bm.Network(weights, np.r_[even + rng.normal(0, 3), biases])


def trained(rng: np.random.Generator) -> bm.Network:
    """A restricted machine with 16 hidden units, fitted to 8 by 8 digits by persistent chains."""
    cases = bm.Cases(None, load_digits().data > 8)
    once, pool = (bm.Gibbs(burn_in=0, sweeps=1, chains=chains) for chains in (1, 100))
    rule = bm.Rule(rate=rng.uniform(0.2, 1), free_start="shared", taper=True, centre=True)
    net, both = bm.Network.restricted(64, 16, rng), bm.Phases(once, pool)
    return bm.train(net, cases, both, 40, rule, rng, batch_size=100, progress=False).network


def verdict(found: Any, true: bm.Equilibrium) -> str:
    """A result is right if it is within four standard errors, or 0.02: in F*, or in every mean."""
    if hasattr(found, "free_energy_error"):
        off, error = found.free_energy - true.free_energy, found.free_energy_error
    else:
        off, error = found.means - true.means, found.standard_error
    right = (np.abs(off) <= np.maximum(4 * error, 0.02)).all()
    return VERDICTS[1 if not found.converged else 0 if right else 2]


def trial(family: Callable[[np.random.Generator], bm.Network], seed: int) -> list[str]:
    """Each sampler's verdict on one network."""
    net = family(np.random.default_rng(seed))
    true = bm.Exact().run(net)
    with warnings.catch_warnings(action="ignore", category=bm.ConvergenceWarning):
        return [verdict(sampler(rng=seed).run(net), true) for sampler in SAMPLERS]


def main() -> None:
    """Print the table."""

    def row(name: str, trials: list[list[str]]) -> list[Counter[str]]:
        counts = [Counter(column) for column in zip(*trials, strict=True)]
        cells = (" / ".join(str(count[each]) for each in VERDICTS) for count in counts)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        return counts

    print(f"| networks | {' | '.join(f'`{each.__name__}`' for each in SAMPLERS)} |")
    print("|---|--:|--:|--:|")
    everything = []
    for family in (glass, torus, ferromagnet, star, trained):
        trials = bm.over_seeds(partial(trial, family), SEEDS)
        row(family.__name__, trials)
        everything += trials
    counts = row(f"all {len(everything)}", everything)
    if any(count[VERDICTS[2]] >= 0.02 * len(everything) for count in counts):
        sys.exit("a floor was missed")


if __name__ == "__main__":
    main()
