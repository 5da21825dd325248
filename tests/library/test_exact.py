"""`Exact` against a plain list of every state, by each of its routes."""

import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bmlib as bm
from bmlib._fast import listing, thirds

from . import oracles
from .support import close, pair, random_net

QUANTITIES = ["means", "pair_moments", "free_energy", "energy", "entropy"]


def agrees(net, clamp, T=1.0):
    state, truth = bm.Exact(T).run(net, clamp), oracles.enumerate_states(net, clamp, T)
    for name in QUANTITIES:
        close(getattr(state, name), getattr(truth, name))


def agrees_in_a_batch(net, clamp, T=1.0):
    state = bm.Exact(T).run(net, clamp)
    rows = [dict(zip(clamp, row, strict=True)) for row in zip(*clamp.values(), strict=True)]
    truths = [oracles.enumerate_states(net, row, T) for row in rows]
    for name in QUANTITIES:
        close(getattr(state, name), [getattr(truth, name) for truth in truths])
    shares = np.arange(1.0, len(rows) + 1) / sum(range(len(rows) + 1))
    pooled = sum(p * truth.pair_moments for p, truth in zip(shares, truths, strict=True))
    close(state.coactivity(shares), oracles.as_vector(net, pooled, pooled.diagonal()))


@pytest.fixture
def routes(monkeypatch):
    """Count the calls of the two ways to sum by thirds."""
    calls = Counter()
    for name in ("_by_products", "_by_slices"):

        def counted(*tables, name=name, real=getattr(thirds, name)):  # noqa: B008
            calls[name] += 1
            return real(*tables)

        monkeypatch.setattr(thirds, name, counted)
    return calls


@settings(derandomize=True, deadline=None, max_examples=120, database=None)
@given(
    seed=st.integers(0, 10**6),
    roles=st.lists(st.sampled_from([None, None, None, 0, 1, 0.3]), min_size=1, max_size=8),
    density=st.sampled_from([0, 0.3, 0.6, 1]),
    T=st.floats(0.1, 10),
)
def test_any_mask_clamp_and_temperature(seed, roles, density, T):
    clamp = {i: value for i, value in reversed(list(enumerate(roles))) if value is not None}
    inputs = [i for i, value in clamp.items() if value == 0.3]
    agrees(random_net(seed, len(roles), inputs, density=density), clamp, T)


def test_one_unit_has_its_closed_form():
    state = bm.Exact(2).run(bm.Network([[0]], [3]))
    close(state.means, [1 / (1 + np.exp(-1.5))])
    close(state.free_energy, -2 * np.log(1 + np.exp(1.5)))


def test_every_unit_clamped():
    agrees(random_net(0, 3), {0: 1, 1: 0, 2: 1})
    agrees_in_a_batch(random_net(0, 3), {0: [1, 1], 1: [0, 1], 2: [1, 0]})


@pytest.mark.parametrize("chunk", [1, 7, 20, 50, 200, 450, 2**18])
@pytest.mark.parametrize("density", [0.4, 1])
def test_batches_with_repeats_across_chunk_boundaries(monkeypatch, chunk, density):
    monkeypatch.setattr(listing, "_CHUNK", chunk)
    clamp = {5: [1, 0, 1, 0.5, 0, 1], 2: [0, 1, 0, 1, 0, 1]}
    agrees_in_a_batch(random_net(1, 8, [5], density=density, scale=2), clamp, T=0.7)


def test_the_case_axis_follows_the_clamp():
    net, run = random_net(0, 4), bm.Exact().run
    assert run(net, {0: 1}).pair_moments.shape == (4, 4)
    assert run(net, {0: [1]}).pair_moments.shape == (1, 4, 4)
    close(run(net, {0: [0, 1], 1: 1}).means, run(net, {0: [0, 1], 1: [1, 1]}).means)


@pytest.mark.parametrize("n", [13, 14])
def test_thirds_by_products(routes, n):
    agrees(random_net(n, n, density=0.8), {}, T=1.3)
    assert set(routes) == {"_by_products"}


def test_thirds_in_a_batch(routes):
    agrees_in_a_batch(random_net(2, 14), {6: [1, 0, 1]}, T=0.8)
    assert routes["_by_products"]


def test_thirds_by_slices_where_every_state_counts(routes, monkeypatch):
    monkeypatch.setattr(thirds, "_by_products", lambda *tables: None)
    agrees(random_net(3, 13), {})
    assert routes["_by_slices"]


def test_thirds_falls_back_on_slices_when_products_underflow(routes):
    net = random_net(4, 13)
    for i, j in itertools.combinations([0, 5, 12], 2):  # frustrated, across the three groups
        net = net.with_weight(i, j, -1000)
    agrees(net.replace(biases=net.biases + 1000 * np.isin(range(13), [0, 5, 12])), {})
    assert routes["_by_slices"]


def test_a_dense_network_of_26_has_the_curie_weiss_form():
    from scipy.special import comb

    n, w, b = 26, 0.1, -1.2
    k = np.arange(n + 1)
    mass = comb(n, k) * np.exp(w * k * (k - 1) / 2 + b * k)
    state = bm.Exact().run(bm.Network(w * (1 - np.eye(n)), np.full(n, b)))
    close(state.free_energy, -np.log(mass.sum()))
    both_on, on = mass @ (k * (k - 1)) / (n * (n - 1)), mass @ k / n
    close(state.pair_moments, np.where(np.eye(n), on, both_on) / mass.sum())


@pytest.mark.parametrize("sizes", [(16, 100), (100, 16)])
def test_a_bipartite_network_of_16_by_100(sizes):
    net = bm.Network.layered(sizes, rng=0, scale=0.3)
    net = net.replace(biases=np.random.default_rng(1).normal(size=116))
    few, many = sorted([net.inputs, net.outputs], key=len)
    s = np.array(list(itertools.product([0.0, 1.0], repeat=16)))
    odds = np.exp(s @ net.weights[np.ix_(few, many)] + net.biases[many])
    mass = np.exp(s @ net.biases[few]) * (1 + odds).prod(axis=1)
    x = np.empty((len(s), 116))
    x[:, few], x[:, many] = s, odds / (1 + odds)
    p = mass / mass.sum()
    pairs = (x.T * p) @ x
    np.fill_diagonal(pairs, p @ x)
    state = bm.Exact().run(net)
    close(state.free_energy, -np.log(mass.sum()))
    close(state.pair_moments, pairs)


def test_the_start_makes_no_difference():
    net = pair(10, [-5, -5])
    close(bm.Exact().run(net, start=[1, 1]).means, [0.5, 0.5])


@pytest.mark.parametrize("n", [33, 500])
def test_too_many_units_are_refused_before_any_state_is_listed(monkeypatch, n):
    monkeypatch.setattr(listing, "binary_rows", None)
    monkeypatch.setattr(thirds, "binary_rows", None)
    with pytest.raises(ValueError, match=rf"at most 32.*has {n} free.*Gibbs or MeanField"):
        bm.Exact().run(random_net(0, n))


def test_clamped_units_do_not_count_towards_the_limit():
    agrees(random_net(0, 40, scale=0.3), {i: i % 2 for i in range(36)})
