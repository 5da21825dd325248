"""How often AIS's interval covers the exact F*, and AIS on a machine too large to enumerate.

It takes about fifteen minutes of one core. Every estimate has the default 100 chains, and T = 1.
A *report* is four numbers: the estimate of F*, its standard error, the effective number of
chains, and 1 if those are under 20. A *base* is even, or has the training images' pixel means.

steps : (3,)
    The numbers of steps that were tried where F* is known.
dense, dense_exact : (2, 100, 3, 4) and (2, 100)
    Reports by spread, seed and steps, and the exact F*, for 16 fully connected units whose weights
    and biases are normal with a spread of 1 or 3.
trained, trained_exact : (40, 2, 3, 4) and (40,)
    Reports by seed, base and steps, and the exact F*, for restricted machines with 16 hidden units,
    trained on 4,000 digits: by CD-1 if the seed is even, and with persistent chains if it is odd.
large_weights, large_biases : (784, 100) and (884,)
    A machine with 100 hidden units, trained with persistent chains and then rounded to float16.
large_steps, large : (7,) and (2, 7, 4)
    Numbers of steps, and that machine's reports by base and steps.
default, large_default : (40, 4) and (6,)
    Reports with neither steps nor base given, which end with 1 if the library warned. Those of
    the trained machines begin with the estimate less the exact F*. The large machine's is given
    the training images, and has the two bounds on F* as well.
"""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

import bmlib as bm

Array = NDArray[Any]

STEPS, LARGE_STEPS = [10, 100, 1000], [10, 30, 100, 300, 1000, 3000, 10_000]
TRAINING = np.delete(bm.data.digits()[0], np.s_[::5], axis=0)  # every fifth image is held out
INK = (TRAINING.sum(axis=0) + 1) / (len(TRAINING) + 2)


def reports(net: bm.Network, steps: list[int], seed: int, start: Array | None = None) -> Array:
    """Run AIS once with each number of `steps`."""
    rng = np.random.default_rng([seed, 17])
    with warnings.catch_warnings(action="ignore", category=bm.ConvergenceWarning):
        found = [bm.AIS(steps=each, rng=rng).run(net, start=start) for each in steps]
    rows = [
        (f.free_energy, f.free_energy_error, f.effective_chains, f.effective_chains < 20)
        for f in found
    ]
    return np.array(rows)


def from_both_bases(net: bm.Network, steps: list[int], seed: int) -> Array:
    """Report on a restricted machine from the even base, and from the data's."""
    means = np.r_[INK, np.full(len(net.hidden), 0.5)]
    return np.array([reports(net, steps, seed, start) for start in (None, means)])


def by_default(net: bm.Network, seed: int, data: Array | None = None) -> Array:
    """Let AIS choose its own bridge."""
    with warnings.catch_warnings(action="ignore", category=bm.ConvergenceWarning):
        f = bm.AIS(rng=np.random.default_rng([seed, 17]), data=data).run(net)
    report = [f.free_energy, f.free_energy_error, f.effective_chains, ~f.converged]
    return np.array(report if data is None else [*report, *f.free_energy_bounds])


def dense(spread: float, seed: int) -> bm.Network:
    """Draw 16 fully connected units."""
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.normal(0, spread, (16, 16)), 1)
    return bm.Network(weights + weights.T, rng.normal(0, spread, 16))


def trained(hidden: int, seed: int, epochs: int) -> bm.Network:
    """Train a restricted machine as chapter 12 does, with persistent chains if `seed` is odd."""
    rng = np.random.default_rng(seed)
    net = bm.Network.restricted(784, hidden, rng).replace(biases=np.r_[logit(INK), [0] * hidden])
    once, pool = (bm.Gibbs(burn_in=0, sweeps=1, chains=chains) for chains in (1, 100))
    both = bm.Phases(clamped=once, free=pool if seed % 2 else once)
    rule = bm.Rule(rate=0.2, free_start="shared" if seed % 2 else "other", taper=True, centre=True)
    cases = bm.Cases(None, TRAINING)
    return bm.train(net, cases, both, epochs, rule, rng, batch_size=100, progress=False).network


def restricted(weights: Array, biases: Array) -> bm.Network:
    """Rebuild a restricted machine from its stored arrays."""
    blank = bm.Network.restricted(*weights.shape, scale=0)
    return blank.with_parameters(np.r_[weights.ravel(), biases])


def run() -> dict[str, Array]:
    """Return the arrays listed above."""
    exact = bm.Exact()
    drawn = [[dense(spread, seed) for seed in range(100)] for spread in (1, 3)]
    small = [trained(16, seed, 10) for seed in range(40)]
    large = trained(100, 1, 30)
    weights, biases = large.weights[:784, 784:].astype(np.float16), large.biases.astype(np.float16)
    found = {
        "steps": STEPS,
        "dense": [[reports(net, STEPS, seed) for seed, net in enumerate(row)] for row in drawn],
        "dense_exact": [[exact.run(net).free_energy for net in row] for row in drawn],
        "trained": [from_both_bases(net, STEPS, seed) for seed, net in enumerate(small)],
        "trained_exact": [exact.run(net).free_energy for net in small],
        "large_weights": weights,
        "large_biases": biases,
        "large_steps": LARGE_STEPS,
        "large": from_both_bases(restricted(weights, biases), LARGE_STEPS, 0),
        "default": [
            by_default(net, seed) - [exact.run(net).free_energy, 0, 0, 0]
            for seed, net in enumerate(small)
        ],
        "large_default": by_default(restricted(weights, biases), 0, TRAINING),
    }
    return {name: np.array(value) for name, value in found.items()}
