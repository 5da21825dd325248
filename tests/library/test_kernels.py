"""The fast code against the plain statements of eq. 2.1, 3.1 and 4.1."""

import warnings
from functools import partial

import numpy as np
import pytest
from scipy.special import logit

import bmlib as bm
from bmlib import gibbs
from bmlib._fast import choice, noise

from . import oracles
from .support import close, lattice, random_net, task, use_kernel

ORDERS = ["index", "colour", "random"]
NETS = {
    "tiny": lambda: random_net(0, 4),
    "dense": lambda: random_net(0, 9),
    "sparse": lambda: random_net(1, 9, density=0.2),
    "wider than a block": lambda: random_net(2, 40, scale=0.5),
    "layered": lambda: bm.Network.layered([3, 35, 4, 2], rng=3, scale=1),
    "panels": lambda: bm.Network.layered([40, 50, 45], rng=3, scale=0.3),
    "thin panels": lambda: bm.Network.restricted(150, 3, rng=0, scale=0.3),
    "scattered": lambda: random_net(3, 140, density=0.05),
    "lattice": lambda: lattice(12, np.random.default_rng(0).choice([-1, 1], 288)),
    "unconnected": lambda: random_net(4, 130, density=0),
}


def sweeper(net, states, order):
    fast = choice.faster_sweeps(net._weights, net.biases[None], states, 4, order, 1.0)
    return fast or partial(gibbs.plain_sweeps, 1.0 * states, net._weights, net.biases[None])


@pytest.mark.parametrize("name", NETS)
@pytest.mark.parametrize("order", ["index", "random"])
@pytest.mark.parametrize("chains", [3, 17])
def test_a_kernel_is_the_plain_loop(kernel, name, order, chains):
    net, rng = NETS[name](), np.random.default_rng(0)
    states = rng.random((chains, net.size)) < 0.5
    thresholds = rng.logistic(size=(4, *states.shape)).astype(np.float32)
    signed, picks = np.array([False, True, True, False]), noise.picks(rng, order, 4, states.shape)
    visits = np.broadcast_to(np.arange(net.size) if picks is None else picks, thresholds.shape)
    expected = oracles.threshold_sweeps(net, states, thresholds, signed, visits)
    energies, sweep = net.energy([states, *expected]), sweeper(net, states, order)
    for part in (slice(1), slice(1, 4)):
        found = sweep(thresholds[part], signed[part], None if picks is None else picks[part], True)
        np.testing.assert_array_equal(found[0], expected[part])
        close(found[1], np.diff(energies, axis=0)[part])


def test_those_networks_reach_every_kernel(monkeypatch):
    use_kernel(monkeypatch, "numba")
    for name, chains, kind in [
        ("dense", 17, "Flip"),
        ("scattered", 3, "Flip"),
        ("scattered", 17, "Lane"),
        ("panels", 17, "Numpy"),
    ]:
        net = NETS[name]()
        found = sweeper(net, np.zeros((chains, net.size), bool), "index")
        assert type(found).__name__ == f"{kind}Sweeper"


@pytest.mark.parametrize("name", NETS)
def test_a_sweep_is_eq_2_1(kernel, name):
    net, rng, T = NETS[name](), np.random.default_rng(1), 0.7
    states, u = rng.random((17, net.size)) < 0.5, rng.random((1, 17, net.size))
    units = range(net.size)
    plain = [
        bm.plain.sample(net.weights, net.biases, s, units, x, T)
        for s, x in zip(states, u[0], strict=True)
    ]
    found, _ = sweeper(net, states, "index")(
        (T * logit(u)).astype("f4"), np.zeros(1, bool), None, False
    )
    close(found[0], plain, 0)


@pytest.mark.parametrize("name", NETS)
@pytest.mark.parametrize("order", ORDERS)
def test_a_seed_gives_the_same_results_under_every_kernel(monkeypatch, name, order):
    net, found = NETS[name](), []
    for kernel in ("numpy", "numba"):
        use_kernel(monkeypatch, kernel)
        sampled = bm.Gibbs(0.8, 6, 9, 0, burn_in=2, order=order, trace=True).run(net, {1: [0, 1]})
        annealed = bm.anneal(net, chains=16, rng=0, order=order, sweeps=12, trace=True)
        close(sampled.energy, net.energy(sampled.trace).mean(axis=(1, 2)))
        close(annealed.best_energies, net.energy(annealed.trace).min(axis=0), 1e-8)
        found.append([sampled.trace, annealed.trace, annealed.best_states])
    for plain, compiled in zip(*found, strict=True):
        np.testing.assert_array_equal(plain, compiled)


@pytest.mark.parametrize("metropolis", [False, True])
def test_raw_words_give_the_same_noise(metropolis):
    drawn = [
        noise.thresholds(
            np.random.Generator(np.random.SFC64(0)), np.ones(3), (4, 5), 0, metropolis, raw
        )
        for raw in (False, True)
    ]
    np.testing.assert_array_equal(*drawn)


@pytest.mark.parametrize("name", NETS)
@pytest.mark.parametrize("cases", [2, 60])
@pytest.mark.parametrize("sweeps", [1, 17])
def test_settling_is_eq_3_1(name, cases, sweeps):
    net = NETS[name]()
    start = np.random.default_rng(0).random((cases, net.size))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bm.ConvergenceWarning)
        found = bm.MeanField(1.3, tol=0, max_sweeps=sweeps).run(net, {0: start[:, 0]}, start)
    for k in (0, -1):
        plain = bm.plain.settle(net.weights, net.biases, start[k], range(1, net.size), sweeps, 1.3)
        close(found.means[k], plain)


def test_the_gradient_is_eq_4_1():
    (net, cases), method = task("unequal", density=1), bm.MeanField(1.3)
    clamped, free = bm.phases(net, cases, method)
    each = [
        bm.plain.weight_gradient(*both, 1.3) for both in zip(clamped.means, free.means, strict=True)
    ]
    close(
        bm.gradient(net, cases, method).weights, np.average(each, 0, cases.probabilities) * net.mask
    )
