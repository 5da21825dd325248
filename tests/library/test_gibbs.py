"""`Gibbs` and `anneal`: their distributions and their use of randomness."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import bmlib as bm
from bmlib import gibbs

from . import oracles
from .support import close, pair, random_net, task

ORDERS = ["index", "colour", "random", "unshared"]


def within_five_errors(per_chain, truth):
    """Chains are independent, so their spread gives the standard error of their mean."""
    error = per_chain.std(axis=0, ddof=1) / np.sqrt(len(per_chain))
    assert error.max() < 0.01
    assert (np.abs(per_chain.mean(axis=0) - truth) <= 5 * error + 1e-12).all()


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("T", [0.7, 2.0])
def test_moments_match_enumeration(kernel, order, T):
    net, inputs = random_net(0, 6, [4], scale=0.8), [0.3, 1]
    state = bm.Gibbs(T, 400, 100, 0, order=order, trace=True).run(net, {4: inputs})
    for trace, x in zip(state.trace, inputs, strict=True):
        truth = oracles.enumerate_states(net, {4: x}, T)
        within_five_errors(trace.mean(axis=0), truth.means)
        products = np.einsum("sci,scj->cij", trace, trace) / len(trace)
        within_five_errors(
            products[:, *np.triu_indices(6, 1)], truth.pair_moments[np.triu_indices(6, 1)]
        )


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("moves", ["gibbs", "metropolis"])
def test_final_states_follow_the_boltzmann_distribution(order, moves):
    net, draws = random_net(1, 3), 20_000
    states = bm.anneal(net, np.full(200, 1.5), draws, rng=0, order=order, moves=moves).states
    truth = oracles.enumerate_states(net, {}, 1.5)
    within_five_errors((states[:, None] == truth.states).all(axis=2), truth.probabilities)


def test_the_sampled_gradient_matches_the_exact_one():
    net, cases = task("several targets")
    method = bm.Gibbs(1.5, 100, 20, np.random.default_rng(0), burn_in=20)
    draws = np.array([bm.gradient(net, cases, method).parameters for _ in range(40)])
    within_five_errors(draws, bm.gradient(net, cases, bm.Exact(1.5)).parameters)


@pytest.mark.parametrize("order", ORDERS)
def test_averages_are_those_of_the_trace_even_when_replayed(monkeypatch, order):
    monkeypatch.setattr(gibbs, "_BATCH", 200)
    monkeypatch.setattr(gibbs, "_KEPT", 0)
    net, clamp = random_net(0, 6), {2: [0, 1, 1]}
    method = bm.Gibbs(1, 25, 4, burn_in=7, order=order)
    traced = replace(method, rng=np.random.default_rng(0), trace=True).run(net, clamp)
    rng = np.random.default_rng(0)
    replayed = replace(method, rng=rng).run(net, clamp)
    rng.random(10)  # the replay must not depend on what the generator does next
    trace = traced.trace
    assert trace.shape == (3, 25, 4, 6) and replayed.trace is None
    pairs = np.einsum("ksci,kscj->kij", trace, trace) / 100
    for state in (traced, replayed):
        close(state.means, trace.mean(axis=(1, 2)))
        close(state.states, trace[:, -1])
        close(state.pair_moments, pairs)
        close(state.energy, net.energy(trace).mean(axis=(1, 2)))
        pooled = np.average(pairs, 0, [5, 2, 3])
        close(state.coactivity([0.5, 0.2, 0.3]), oracles.as_vector(net, pooled, pooled.diagonal()))


def test_burn_in_is_run_but_not_measured():
    net, method = random_net(0, 5), partial(bm.Gibbs, 1.3, rng=0, trace=True)
    whole = method(15, burn_in=0).run(net).trace
    close(method(10, burn_in=5).run(net).trace, whole[5:])
    close(method(10, burn_in=[1.3] * 5).run(net).trace, whole[5:])


def test_a_burn_in_schedule_is_an_annealing():
    net, cooling = random_net(0, 5), [9.0, 4.0, 0.0]
    sampled = bm.Gibbs(0.5, 2, 50, 0, burn_in=np.array(cooling), trace=True).run(net)
    close(sampled.trace, bm.anneal(net, [*cooling, 0.5, 0.5], 50, 0, trace=True).trace[3:])


def test_each_sweep_of_an_annealing_has_its_own_temperature():
    trace = bm.anneal(bm.Network([[0]], [1]), [4, 0.5, 0, 1], 20_000, 0, trace=True).trace
    truth = [oracles.sigmoid(0.25), oracles.sigmoid(2), 1, oracles.sigmoid(1)]
    within_five_errors(trace[..., 0].T, truth)


def test_annealing_to_zero_ends_in_local_minima(kernel):
    net = random_net(0, 9)
    found = bm.anneal(net, [*np.linspace(3, 0, 100), *[0] * 10], 32, 0, clamp={3: [0, 1]})
    for x, states, energies in zip([0, 1], found.states, found.energies, strict=True):
        close(energies, [oracles.energy(net, s) for s in states])
        every = oracles.enumerate_states(net, {3: x}).states
        close(energies.min(), min(oracles.energy(net, s) for s in every))
        for s in states:
            assert all(s[i] == (oracles.field(net, s, i) > 0) for i in range(9) if i != 3)


@pytest.mark.parametrize("order", ORDERS)
def test_a_zero_field_keeps_the_state_at_zero_temperature(kernel, order):
    start = [[0, 0], [0, 1], [1, 0], [1, 1]]
    close(bm.Gibbs(0, 3, 4, 0, order=order).run(pair(0, [0, 0]), start=start).states, start)


@pytest.mark.parametrize("seed", range(8))
def test_rounding_does_not_break_a_tie(kernel, seed):
    """Six units switch off, which leaves the seventh a field of exactly zero."""
    weights = np.zeros((7, 7))
    weights[6, :6] = np.random.default_rng(seed).normal(size=6)
    net = bm.Network(weights + weights.T, [-20] * 6 + [0])
    start = np.array([[1] * 6 + [0], [1] * 7])
    close(bm.anneal(net, [0, 0], 2, 0, start=start).states, [[0] * 7, [0] * 6 + [1]])


class TestStart:
    """With no fields and T = 0 nothing moves, so the chains end where they started."""

    net = bm.Network(np.zeros((3, 3)))
    still = bm.Gibbs(0, 1, 2, 0, burn_in=0)

    def test_one_state_for_all(self):
        close(self.still.run(self.net, {0: 0}, [1, 1, 0]).states, [[0, 1, 0]] * 2)

    def test_one_state_a_case(self):
        start = np.array([[0, 1, 0], [1, 0, 1]])
        close(self.still.run(self.net, {0: [0, 1]}, start).states, start[:, None].repeat(2, 1))

    def test_one_state_a_chain_of_each_case(self):
        start = [[[0, 1, 0], [0, 0, 1]], [[1, 1, 1], [1, 0, 0]]]
        close(self.still.run(self.net, {0: [0, 1]}, start).states, start)

    @pytest.mark.parametrize(("start", "chance"), [(None, 0.5), ([0.1, 0.5, 1], [0.1, 0.5, 1])])
    def test_a_fraction_is_a_chance(self, start, chance):
        within_five_errors(bm.anneal(self.net, [0], 10_000, 0, start=start).states, chance)

    def test_an_earlier_result_resumes_its_chains(self):
        method = replace(self.still, chains=30)
        for earlier in (bm.anneal(self.net, [1], 30, 1), bm.Gibbs(1, 5, 30, 1).run(self.net)):
            close(method.run(self.net, start=earlier).states, earlier.states)
            close(bm.anneal(self.net, [0], 30, 2, start=earlier).states, earlier.states)

    @pytest.mark.parametrize("values", [[1, 1], [1, 1, 1]])
    def test_a_result_with_no_case_axis_starts_every_case(self, values):
        earlier = self.still.run(self.net, start=[[1, 0, 1], [1, 1, 0]])
        close(self.still.run(self.net, {0: values}, earlier).states, [earlier.states] * len(values))

    def test_a_settled_result_gives_its_means(self):
        settled = bm.MeanField().run(self.net, {0: 1, 1: 0, 2: 1})
        close(self.still.run(self.net, start=settled).states, [[1, 0, 1]] * 2)


def test_every_unit_clamped(kernel):
    for order in ORDERS:
        state = bm.Gibbs(sweeps=3, rng=0, order=order).run(pair(2, [1, 1]), {0: [1, 0], 1: 1})
        close(state.pair_moments, [[[1, 1], [1, 1]], [[0, 0], [0, 1]]])


@pytest.mark.parametrize(
    "draw",
    [
        lambda net, cases, rng: bm.Gibbs(sweeps=20, rng=rng).run(net).states,
        lambda net, cases, rng: bm.anneal(net, [2, 1], rng=rng).states,
        lambda net, cases, rng: bm.gradient(net, cases, bm.Gibbs(sweeps=20, rng=rng)).weights,
        lambda net, cases, rng: bm.Network.layered([2, 2], rng).weights,
    ],
)
def test_an_integer_seed_repeats_and_a_generator_advances(draw):
    draw, rng = partial(draw, *task("equal")), np.random.default_rng(5)
    close(draw(5), draw(5), 0)
    close(draw(5), draw(rng), 0)
    assert not np.array_equal(draw(5), draw(rng))
    assert not np.array_equal(draw(5), draw(6))


def test_cases_and_phases_draw_their_own_noise():
    net = bm.Network(np.zeros((3, 3)), None, [0], [2])
    clamped, free = bm.phases(net, bm.Cases([1, 1], [1, 1]), bm.Gibbs(1, 1, 64, 0))
    hidden = np.concatenate([clamped.states, free.states])[..., 1]
    assert len(np.unique(hidden, axis=0)) == 4


def test_samples_have_no_free_energy():
    assert not hasattr(bm.Gibbs(sweeps=1, rng=0).run(pair(1, [0, 0])), "free_energy")
