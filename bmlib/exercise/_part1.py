"""The checks of chapters 1 to 5. Each has the name of the function that it tries."""

from itertools import product

import numpy as np

import bmlib as bm

from .._support.checks import Array
from ._attempt import Attempt, Named

CHAIN = Named("chain", bm.examples.chain().network)


def all_states(n: int) -> Array:
    return np.array(list(product([0.0, 1.0], repeat=n)))


def minima(attempt: Attempt) -> None:
    hint = "no unit may be on with a negative field or off with a positive one; zero is allowed"
    weaker = Named("chain.with_weight(1, 2, 0.5)", CHAIN.value.with_weight(1, 2, 0.5))
    level = Named("bm.Network([[0, 1], [1, 0]], [-1, -1])", bm.Network(1 - np.eye(2), [-1, -1]))
    for net, rows in [
        (CHAIN, [[0, 0, 0], [1, 1, 1]]),
        (weaker, [[0, 0, 0], [1, 1, 0]]),
        (level, [[0, 0], [1, 1]]),
    ]:
        found = attempt(net).seen_as("its rows", lambda s: sorted(map(list, s)), "rows of states")
        found.equals(rows, hint)


def outvoted(attempt: Attempt) -> None:
    for n, D in [(256, 50), (256, 80), (100, 40)]:
        signs = np.random.default_rng(0).choice([-1.0, 1.0], size=(40, D, n))
        fields = signs @ signs.mT @ signs - D * signs  # twice the field, in each stored pattern
        counted = (fields * signs < 0).sum(axis=-1).mean()
        hint = "count units, not their share; only crosstalk of the opposite sign can outvote one"
        attempt(n, D).equals(counted, hint, rtol=0.2)


def metropolis_matrix(attempt: Attempt) -> None:
    energies, rows = CHAIN.value.energy(all_states(3)), np.arange(8)
    for i, T in product(range(3), (0.5, 2)):
        found, flipped = attempt(CHAIN, i, T), rows ^ (4 >> i)
        sums = found.seen_as("its row sums", lambda M: np.ones(8) @ M.T, "an 8 by 8 array")
        sums.equals(np.ones(8), "a flip that is refused leaves the state as it was")
        # Detailed balance, with the downhill move of each pair certain, fixes every entry.
        law, M = np.exp(-energies / T), np.zeros((8, 8))
        M[rows, flipped] = np.minimum(law, law[flipped]) / law
        M[rows, rows] = 1 - M[rows, flipped]
        found.equals(M, "a flip downhill is certain, and the flows between two states are equal")


def disagreement(attempt: Attempt) -> None:
    attempt(CHAIN, 1, 500).between(0, 0.05, "at T = 1 the two starts should agree")
    attempt(CHAIN, 0.1, 500).between(0.9, 1, "at T = 0.1 each run should stay by its start")
    attempt(CHAIN, 0.25, 5).between(0.6, 0.98, "use the sweeps that are given, and burn_in=0")
    loose = bm.Network(np.pad(CHAIN.value.weights, (0, 1)), [*CHAIN.value.biases, 0])
    found = attempt(Named("the chain and one unconnected unit", loose), 0.1, 50)
    found.between(0.9, 1, "take the largest difference, over all units")


def find_peak(attempt: Attempt) -> None:
    w = np.triu(np.random.default_rng(3).choice([-2, 2], size=(20, 20)), 1)
    puzzle = Named("puzzle(3)", bm.Network(w + w.T, -(w + w.T).sum(axis=1) / 2))
    found = attempt(puzzle, np.array([0.5, 2, 8]))
    found.equals(2, "C is the variance of the energy over T squared")
    apart = bm.Network(np.zeros((100, 100)), np.full(100, -19.2))  # as in exercise 3.3
    found = attempt(Named("100 unconnected units", apart), np.array([2.0, 4, 8, 16]))
    found.equals(8, "sample at each temperature; do not enumerate")


def work(attempt: Attempt) -> None:
    attempt(10, 0.5).equals(70, "six runs all fail 1 time in 64, and seven 1 time in 128")
    attempt(3, 0.1).equals(132, "round the number of runs up")
    for chance in (0.999, 1.0):
        attempt(500, chance).equals(500, "one run is always needed")


def summed_out(attempt: Attempt) -> None:
    true = bm.Exact().run(CHAIN.value, {0: 1, 2: 1}).free_energy
    attempt(CHAIN, np.array([1, 0, 1]), 1).equals(true, "try the chain by hand")
    wide = bm.Network.layered([2, 200, 1], rng=0, scale=1.0)
    s = Named("s", np.r_[1, 0, np.zeros(200), 1])
    for T in (0.5, 2):
        true = bm.Exact(T).run(wide, wide.clamp([1, 0], [1])).free_energy
        found = attempt(Named("a 2-200-1 network", wide), s, T)
        found.equals(true, "T divides the field and scales the sum")


def integrated(attempt: Attempt) -> None:
    for net in (CHAIN, Named("a 4-40-4 network", bm.Network.layered([4, 40, 4], 0, scale=0.5))):
        true = bm.Exact().run(net.value).free_energy
        attempt(net).equals(true, "add the integral of the slope to F*(0)", atol=0.1)


def completion(attempt: Attempt) -> None:
    blank, _ = bm.encoders.problem(4, 2)
    attempt(Named("blank", blank)).equals([1 / 16] * 4, "with no weights, all 16 answers are alike")
    net = blank.with_parameters(np.random.default_rng(0).normal(0, 10, blank.parameters.size))
    states, chances = all_states(10), []
    for pattern in np.eye(4):
        given = states[(states[:, :4] == pattern).all(axis=1)]
        factor = np.exp(-net.energy(given) / 10)
        chances.append(factor[(given[:, 6:] == pattern).all(axis=1)].sum() / factor.sum())
    found = attempt(Named("an encoder with random weights", net))
    found.equals(chances, "clamp units 0 to 3, score units 6 to 9, and use T = 10")


def without_sampling(attempt: Attempt) -> None:
    first, later, kind = attempt(1), attempt(40), "a Network"
    size = first.seen_as("its largest parameter", lambda net: np.abs(net.parameters).max(), kind)
    size.equals(2, "one cycle of sign_rule moves a weight by 2")
    size = later.seen_as("its largest weight", lambda net: np.abs(net.weights).max(), kind)
    size.between(10, 80, "train for the number of cycles that is asked for")
    gap = later.seen_as("row 4 minus row 5", lambda net: net.weights[4] - net.weights[5], kind)
    gap.equals(np.zeros(10), "use Exact, and start from blank")


CHECKS = {
    "1.5": minima,
    "1.6": outvoted,
    "2.5": metropolis_matrix,
    "2.6": disagreement,
    "3.5": find_peak,
    "3.6": work,
    "4.5": summed_out,
    "4.6": integrated,
    "5.5": completion,
    "5.6": without_sampling,
}
