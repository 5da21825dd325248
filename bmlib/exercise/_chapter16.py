"""The checks of chapter 16. Each has the name of the function that it tries."""

from itertools import combinations, product

import numpy as np

import bmlib as bm

from .._support.checks import Array
from ._attempt import Attempt, Named
from ._part1 import all_states


def blank() -> bm.Network:
    return bm.Network(np.zeros((9, 9)), outputs=range(9))


def random_court(seed: int) -> bm.Network:
    """Return nine units with random weights, each on about half of the time."""
    net = blank().with_parameters(np.random.default_rng(seed).normal(size=45))
    return net.replace(biases=net.biases - net.weights.sum(axis=1) / 2)


def standard_errors(attempt: Attempt) -> None:
    hint = "invert the whole covariance matrix first, and then take its diagonal"
    for seed, count in [(0, 464), (1, 5000)]:
        net = random_court(seed)

        def moments(theta: Array, net: bm.Network = net) -> Array:
            return bm.Exact().run(net.with_parameters(theta)).coactivity()

        theta, steps = net.parameters, 1e-4 * np.eye(45)
        curvature = np.array([moments(theta + d) - moments(theta - d) for d in steps]) / 2e-4
        expected = np.sqrt(np.linalg.inv(count * curvature).diagonal())
        attempt(Named("45 random parameters", theta), count).equals(expected, hint, rtol=1e-3)


def fit_divided(attempt: Attempt) -> None:
    hint = "leave both unanimous states out of Z, as they are left out of the data"
    divided = all_states(9)[1:-1].astype(float)
    for net in map(random_court, range(2)):
        factors = np.exp(-net.energy(divided))
        pairs = (divided.T * factors) @ divided / factors.sum()
        target = np.r_[pairs[np.triu_indices(9, 1)], pairs.diagonal()]
        found = attempt(Named("the moments of a random court's divided cases", target))
        found.equals(net.parameters, hint, atol=0.01)


def empty_triples(attempt: Attempt) -> None:
    hint = "look for a pattern of three columns that is absent together with its opposite"
    for seed in range(4):
        table = np.random.default_rng(seed).integers(2, size=(9, 6))
        expected = []
        for columns in combinations(range(6), 3):
            seen = {tuple(row) for row in table[:, columns].tolist()}
            if any(not {(0, a, b), (1, 1 - a, 1 - b)} & seen for a, b in product((0, 1), repeat=2)):
                expected.append(columns)
        found = attempt(Named("a random table of 9 cases and 6 columns", table.astype(float)))
        found.seen_as("the number of triples", len, "a list").equals(len(expected), hint)
        triples = found.seen_as(
            "the triples", lambda t: sorted(map(sorted, t)), "a list of triples"
        )
        triples.equals(expected, "give each triple as three column numbers, counting from 0")


CHECKS = {"16.5": standard_errors, "16.6": fit_divided, "16.7": empty_triples}
