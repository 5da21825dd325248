"""Parallel tempering, against enumeration and closed forms."""

import itertools

import numpy as np
import pytest
from scipy.sparse import diags_array

import bmlib as bm

from . import oracles
from .support import close, random_net, task


def magnet(n, w, tilt):
    return bm.Network(w * (1 - np.eye(n)), np.full(n, tilt - w * (n - 1) / 2))


@pytest.mark.parametrize("net", [magnet(8, 4, 0.5), magnet(16, 2, -0.05), magnet(6, 50, 0.2)])
def test_it_gets_right_the_magnets_on_which_gibbs_sticks(net):
    true, start = bm.Exact().run(net), np.zeros(net.size)
    found = bm.Tempering(rng=0).run(net, start=start)
    assert abs(found.means[0] - true.means[0]) < 4 * found.standard_error[0] < 0.06
    close(found.pair_moments, true.pair_moments, 0.04)
    assert found.swaps.min() > 0.4
    with pytest.warns(bm.ConvergenceWarning, match="missed a basin"):
        assert bm.Gibbs(rng=0).run(net, start=start).means[0] < true.means[0] - 0.25


def test_each_case_has_its_own_law_at_any_temperature():
    net = random_net(1, 7, density=0.6, scale=2)
    found = bm.Tempering(0.7, sweeps=500, chains=40, rng=0).run(net, {3: [0, 1]})
    for case in (0, 1):
        true = oracles.enumerate_states(net, {3: case}, 0.7)
        close(found.pair_moments[case], true.pair_moments, 0.015)
        close(found.energy[case], true.energy, 0.04)
    assert found.ladder.shape == (2, found.swaps.shape[1] + 1)


def test_the_swaps_are_those_of_the_ladder_and_about_equal():
    net = magnet(6, 6, 0.3)
    found = bm.Tempering(0.5, sweeps=400, chains=50, rng=0).run(net)
    assert (found.ladder[0], found.ladder[-1]) == (0.5, np.inf)
    assert (np.diff(found.ladder) > 0).all()
    energy = net.energy(list(itertools.product([0, 1], repeat=6)))
    laws = np.exp(-energy / found.ladder[:, None])
    laws /= laws.sum(axis=1, keepdims=True)
    for k, gap in enumerate(-np.diff(1 / found.ladder)):
        chance = np.minimum(1, np.exp(gap * (energy[:, None] - energy)))
        close(found.swaps[k], laws[k] @ chance @ laws[k + 1], 0.02)
    assert found.swaps.min() > 0.5 and np.ptp(found.swaps) < 0.2


def test_with_no_energy_a_replica_arrives_every_other_sweep():
    found = bm.Tempering(sweeps=100, chains=3, rng=0).run(bm.Network(np.zeros((2, 2))))
    assert (found.arrivals, found.swaps.tolist()) == (150, [1])


def test_it_gives_a_gradient_where_gibbs_sticks_and_trains():
    net, cases = magnet(8, 4, 0.5).replace(outputs=[0]), bm.Cases(None, [0, 1], [0.7, 0.3])
    true = bm.gradient(net, cases, bm.Exact()).parameters
    close(bm.gradient(net, cases, bm.Tempering(sweeps=300, rng=0)).parameters, true, 0.03)
    rule = bm.Rule(rate=0.06, taper=True, free_start="shared", clamped_start="previous")
    run = bm.train(net, cases, bm.Tempering(sweeps=20, burn_in=30, rng=0), 12, rule)
    assert bm.divergence(run.network, cases, bm.Exact()) < 0.02
    assert bm.divergence(net, cases, bm.Exact()) > 2


def test_missing_targets():
    net, _ = task("equal")
    cases = bm.Cases([[0, 1], [1, 0]], [[1, 0], [0, 1]], observed=[[True, False], [True, True]])
    found = bm.gradient(net, cases, bm.Tempering(sweeps=300, rng=0))
    close(found.parameters, bm.gradient(net, cases, bm.Exact()).parameters, 0.03)


def test_a_sparse_ring_stays_sparse_and_has_its_closed_form(monkeypatch):
    n = 1500
    monkeypatch.setattr(bm.limits, "memory", 8 * n * n - 1)
    bonds = diags_array([0.2, 0.2], offsets=[1, n - 1], shape=(n, n))
    net = bm.Network.from_spins(bonds + bonds.T)
    found = bm.Tempering(sweeps=40, chains=2, burn_in=50, rng=0).run(net)
    close((found.energy + net.offset) / n, -0.2 * np.tanh(0.2), 0.003)


def test_replicas_that_do_not_travel_give_one_warning():
    net = magnet(200, 1, 0.01)
    with pytest.warns(bm.ConvergenceWarning, match="Tempering has not mixed in 1 of 1") as caught:
        found = bm.Tempering(sweeps=50, chains=4, burn_in=0, rng=0).run(net, start=np.zeros(200))
    assert len(caught) == 1 and found.arrivals < 4 and not found.converged


def test_a_seed_repeats_and_all_may_be_clamped():
    net, method = random_net(0, 3), bm.Tempering(sweeps=20, burn_in=3, rng=1)
    close(method.run(net).trace, method.run(net).trace)
    close(method.run(net, {0: 1, 1: 0, 2: 1}).means, [1, 0, 1])


@pytest.mark.parametrize(
    ("said", "call"),
    [
        ("temperature must be above 0", lambda: bm.Tempering(np.inf)),
        ("temperature must be a number", lambda: bm.Tempering([1, 2, 4])),
        ("sweeps must be at least 1", lambda: bm.Tempering(sweeps=0)),
        ("chains must be a whole number", lambda: bm.Tempering(chains=True)),
        ("burn_in must be at least 0", lambda: bm.Tempering(burn_in=-1)),
        ("rng, unless", lambda: bm.Tempering(rng=-1)),
        ("needs an energy", lambda: bm.Tempering().run(random_net(0, 3, symmetric=False))),
        ("under Tempering only", lambda: bm.Tempering().run(random_net(0, 3), {0: 0.5})),
        ("bm.limits.memory", lambda: bm.Tempering(sweeps=10**9).run(random_net(0, 3))),
        ("Tempering finds none", lambda: bm.divergence(*task("equal"), bm.Tempering(sweeps=1))),
    ],
)
def test_bad_input_is_named(said, call):
    with pytest.raises((TypeError, ValueError), match=said):
        call()
