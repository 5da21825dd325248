"""On hard or awkward input, the defaults give the right answer or say that they cannot."""

import tracemalloc
from functools import reduce

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit

import bmlib as bm

from .support import close, lattice, pair, random_net

STUCK = bm.Network(4 * (1 - np.eye(8)), np.full(8, -13.5))


def hub():
    """Nearly every start turns the hub on, and yet it is nearly always off."""
    weights = np.zeros((41, 41))
    weights[0, 1:] = weights[1:, 0] = 6
    on, off = -56.3 + 40 * np.logaddexp(0, 1), 40 * np.logaddexp(0, -5)
    return bm.Network(weights, [-56.3] + [-5] * 40), expit(on - off), -np.logaddexp(on, off)


def test_a_narrow_basin_is_found_or_owned_up_to():
    net, mean, f = hub()
    close(bm.Tempering(rng=0).run(net).means[0], mean, 0.008)
    close(bm.AIS(rng=0).run(net).free_energy, f, 0.04)
    for method in (bm.Gibbs(rng=0), bm.AIS(steps=100, rng=0)):
        with pytest.warns(bm.ConvergenceWarning, match="missed a basin"):
            assert not method.run(net).converged


@pytest.mark.parametrize(("chains", "start"), [(1, None), (1, np.zeros(8)), (16, np.zeros(8))])
def test_chains_that_are_stuck_together_do_not_claim_to_have_converged(chains, start):
    for seed in range(4):
        with pytest.warns(bm.ConvergenceWarning):
            assert not bm.Gibbs(chains=chains, rng=seed).run(STUCK, start=start).converged


def test_tempering_on_a_strong_glass_agrees_with_the_transfer_matrix():
    n, rng = 8, np.random.default_rng(0)
    down, across = rng.normal(0, 2, (2, n, n))
    fields = rng.normal(0, 0.5, (n, n))
    net = lattice(n, np.r_[down.ravel(), across.ravel()])
    net = net.replace(biases=net.biases + 2 * fields.ravel())
    s = 2.0 * (np.arange(2**n)[:, None] >> np.arange(n) & 1) - 1
    own = [s * np.roll(s, 1, axis=1) @ across[k] + s @ fields[k] for k in range(n)]
    around = reduce(np.matmul, (np.exp(s * down[k] @ s.T + own[k]) for k in range(n)))
    last_row = np.diag(around) @ (s + 1) / 2 / np.trace(around)
    found = bm.Tempering(rng=0).run(net)
    assert (abs(found.means[-n:] - last_row) < 4 * found.standard_error[-n:] + 0.002).all()
    assert found.standard_error.max() < 0.021


def test_data_give_ais_a_bound_on_each_side():
    net = bm.Network.restricted(30, 8, 0, scale=1.5)
    data = bm.Tempering(sweeps=1, chains=50, rng=0).run(net).states[:, net.outputs]
    low, high = bm.AIS(steps=30, rng=0, data=data).run(net).free_energy_bounds
    assert high - 3 < low < bm.Exact().run(net).free_energy < high
    assert bm.AIS(steps=300, rng=0).run(net).free_energy_bounds[0] == -np.inf


def test_the_default_rule_learns_the_probabilities_that_cases_state():
    for cases in (
        bm.Cases([0, 0, 1, 1], [1, 0, 1, 0], [0.005, 0.495, 0.45, 0.05]),
        bm.Cases([0, 1], [0.01, 0.9]),
    ):
        run = bm.train(bm.Network.layered([1, 1], 0), cases, bm.MeanField(), rng=0)
        close(bm.predict(run.network, [[0], [1]], bm.MeanField()).ravel(), [0.01, 0.9], 0.005)


@pytest.mark.parametrize("method", [bm.MeanField(), bm.Exact()])
def test_training_from_the_saddle_is_refused(method):
    with pytest.raises(ValueError, match="hidden unit 2 has only weights of zero"):
        bm.train(bm.Network.layered([2, 3, 1], scale=0), bm.tasks.xor(), method)
    with pytest.warns(UserWarning, match="hidden unit 2 has only weights of zero"):
        bm.train(
            bm.Network.layered([2, 3, 1], scale=0), bm.tasks.xor(), method, 1, bm.Rule.plain(1)
        )


@pytest.mark.parametrize("bias", [1e16, -1e11, 1e300])
def test_a_huge_bias_is_hard_evidence(bias):
    net = random_net(0, 12)
    held, sure = {0: int(bias > 0)}, net.replace(biases=np.r_[bias, net.biases[1:]])
    true = bm.Exact().run(net, held)
    close(bm.Exact().run(sure).means, true.means)
    for method in (bm.Gibbs(rng=0), bm.Tempering(rng=0), bm.AIS(chains=2000, steps=30, rng=0)):
        close(method.run(sure).means, true.means, 0.04)


def test_anneal_bears_a_huge_bias_or_refuses_it():
    net = random_net(0, 12)
    best = bm.anneal(net, clamp={0: 0}, rng=0).best_energies.min()
    found = bm.anneal(net.replace(biases=np.r_[-1e11, net.biases[1:]]), rng=0)
    close(found.best_energies, np.full(64, best))
    with pytest.raises(ValueError, match="to hold a unit fixed, clamp it"):
        bm.anneal(net.replace(biases=np.r_[1e16, net.biases[1:]]))


def test_tap_doubts_co_activities_that_no_distribution_has():
    with pytest.warns(bm.ConvergenceWarning, match="a probability below 0"):
        assert not bm.TAP().run(pair(-12, [6, 6])).converged


@pytest.mark.parametrize("method", [bm.Bethe(), bm.TAP()])
def test_units_joined_only_by_way_of_another_get_no_pair_moment(method):
    net = bm.Network(np.diag([1, 1, 0], 1) + np.diag([1, 1, 0], -1))
    found = method.run(net)
    assert np.argwhere(np.isnan(found.pair_moments)).tolist() == [[0, 2], [2, 0]]
    close(found.pair_moments[0, 3], found.means[0] / 2)


def test_predict_goes_by_batches():
    net, x = bm.Network.layered([10, 500, 2], 0), np.random.default_rng(0).random((40_000, 10))
    tracemalloc.start()
    found = bm.predict(net, x, bm.MeanField(tol=1e-3))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(x) * net.size * 2
    close(found[::997], bm.predict(net, x[::997], bm.MeanField()), 5e-3)


def test_exacts_limit_counts_every_pattern_of_blanks(monkeypatch):
    net, rng = random_net(0, 16, outputs=range(8)), np.random.default_rng(0)
    cases = bm.Cases(None, rng.integers(2, size=(200, 8)), observed=rng.random((200, 8)) < 0.5)
    monkeypatch.setattr(bm.limits, "terms", 2e7)
    with pytest.raises(ValueError, match=r"for \d+ cases, past the limit"):
        bm.divergence(net, cases, bm.Exact())
    assert bm.log_probability(net, cases[:2], bm.Exact()).max() < 0


def test_cases_take_sparse_matrices():
    cases = bm.Cases(csr_array(np.eye(3)), csr_array(np.eye(3)[::-1]))
    close(cases.inputs, np.eye(3))
    close(cases.targets, np.eye(3)[::-1])
