"""The checks of chapter 14. Each has the name of the function that it tries."""

import numpy as np

import bmlib as bm

from .._support.checks import Array
from ._attempt import Attempt, Named


def blocked_error(attempt: Attempt) -> None:
    hint = "take the standard deviation of the blocks' means, with ddof=1, over the root of what?"
    attempt(np.array([1.0, 3, 5, 7, 0, 2]), 3).equals(np.sqrt(7 / 3), hint)
    hint = "a block is a stretch of consecutive values; drop any that are left over at the end"
    attempt(np.array([0.0, 0, 0, 4, 4, 4, 9]), 2).equals(2, hint)


def susceptibility(attempt: Attempt) -> None:
    hint = "n times the variance of the magnetisation, over T"
    for side, T in [(3, 2.0), (4, 3.5)]:
        nets = [bm.examples.lattice(side, field=h) for h in (1e-5, -1e-5)]
        above, below = (2 * bm.Exact(T).run(net).means.mean() - 1 for net in nets)
        attempt(side, T).equals((above - below) / 2e-5, hint, rtol=1e-4)


def cluster_flip(attempt: Attempt) -> None:
    rng, net = Named("rng", np.random.default_rng(0)), bm.examples.lattice(3)
    up = Named("a 3 by 3 lattice, all up", np.ones((3, 3), int))
    hint = "so cold, every like neighbour joins the cluster, and all of it is turned"
    attempt(up, 0.01, rng).equals(-up.value, hint)

    def walk(z: Array, T: float, rng: np.random.Generator) -> Array:
        return np.array([np.ravel(z := attempt.function(z, T, rng)).copy() for _ in range(4000)])

    def energy(states: Array) -> float:
        return float(net.energy((states + 1) / 2).mean() + net.offset) / 9

    hint = "a like neighbour joins with chance 1 - exp(-2 / T), and each link gets its own toss"
    steps = Attempt(attempt.name, walk)(up, 3.0, rng)
    found = steps.seen_as("the energy per spin over 4,000 steps", energy, "spins of 1 and -1")
    found.equals((bm.Exact(3.0).run(net).energy + net.offset) / 9, hint, atol=0.08)


CHECKS = {"14.5": blocked_error, "14.6": susceptibility, "14.7": cluster_flip}
