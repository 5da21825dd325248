"""The checks of chapters 12 and 13. Each has the name of the function that it tries."""

import numpy as np

import bmlib as bm

from .._support.checks import Array
from ._attempt import Attempt, Named
from ._part1 import all_states
from ._part2 import SETTLE


def random_machine(visible: int, hidden: int) -> tuple[bm.Network, list[Named]]:
    """Return a restricted machine whose hidden units come first, and its W, a and b."""
    layers = bm.Network.layered([hidden, visible], rng=0, scale=1.0)
    biases = np.random.default_rng(1).normal(size=hidden + visible)
    W, a, b = layers.weights[hidden:, :hidden], biases[hidden:], biases[:hidden]
    parts = [Named(f"a random {visible} by {hidden} W", W), Named("a", a), Named("b", b)]
    return layers.replace(biases=biases, inputs=None), parts


def log_z(attempt: Attempt) -> None:
    hint = "list the hidden vectors; each visible unit gives a factor 1 + exp(its field)"
    for net, parts in (random_machine(9, 6), random_machine(64, 10)):
        attempt(*parts).equals(-bm.Exact().run(net).free_energy, hint)


def asymmetry(attempt: Attempt) -> None:
    hint = "column j of K is the change in the whole rule with parameter j; divide by the size of K"
    for name, rule, share in [
        ("lambda x: x**3", lambda x: x**3, 0),
        ("lambda x: [x[1], -x[0]]", lambda x: np.array([x[1], -x[0]]), 2),
        ("lambda x: [x[0] * x[1], x[1]]", lambda x: np.array([x[0] * x[1], x[1]]), 3**-0.5),
    ]:
        attempt(Named(name, rule), np.array([1.0, 2.0])).equals(share, hint, atol=1e-3)


def half_short(attempt: Attempt) -> None:
    grids = all_states(9).reshape(-1, 3, 3)
    legal = (grids == grids[:, :1]).all(axis=(1, 2)) | (grids == grids[:, :, :1]).all(axis=(1, 2))
    many = bm.Cases(None, np.tile(grids[legal].reshape(-1, 9), (2000, 1)))
    net, parts = random_machine(9, 6)
    once, rule = bm.Gibbs(sweeps=1, chains=1, burn_in=0), bm.Rule(rate=1.0, free_start="other")
    stepped = bm.train(net, many, once, 1, rule, rng=0, progress=False).network
    hint = "pair each U with the visible chances that it gives"
    attempt(*parts).equals((net.weights - stepped.weights)[6:, :6], hint, atol=0.015)


def random_task(seed: int) -> tuple[Named, bm.Cases]:
    rng = np.random.default_rng(seed)
    net = Named("a 3-4-4-2 network", bm.Network.layered([3, 4, 4, 2], rng, scale=1.0))
    return net, bm.Cases(rng.random((1, 3)), rng.integers(2, size=(1, 2)))


def extrapolated(attempt: Attempt) -> None:
    net, cases = random_task(0)

    def estimate(beta: float) -> Array:
        return bm.gradient(net.value, cases, SETTLE, nudge=beta).parameters

    hint = "weigh the estimates at beta and 2 beta so that their leading errors cancel"
    for beta in (0.2, 0.02):
        line = np.polyfit([beta, 2 * beta], [estimate(beta), estimate(2 * beta)], 1)
        attempt(net, Named("one case", cases), beta).equals(line[1], hint, atol=1e-5)


def response(attempt: Attempt) -> None:
    hint = "a response is p (1 - p) times the change in the unit's field, nudge included"
    for net, cases in map(random_task, range(3)):
        plus, minus = bm.phases(net.value, cases, SETTLE, nudge=1e-6)
        found = attempt(net, cases.inputs[0], cases.targets[0])
        found.equals((plus.means - minus.means)[0] / 1e-6, hint, atol=1e-5)


CHECKS = {
    "12.4": log_z,
    "12.5": asymmetry,
    "12.6": half_short,
    "13.5": extrapolated,
    "13.6": response,
}
