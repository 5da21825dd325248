"""`fit` reaches the top of the likelihood, and says when there is none."""

import warnings
from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog
from scipy.special import expit

import bmlib as bm

from . import oracles

EXACT = bm.Exact()
BOTH = pytest.mark.parametrize("method", [EXACT, "pseudo"], ids=["exact", "pseudo"])


def blank(n, **more):
    return bm.Network(np.zeros((n, n)), **{"outputs": range(n)} | more)


def planted(n, seed, **more):
    net = blank(n, **more)
    return net.with_parameters(np.random.default_rng(seed).normal(size=len(net.parameters)))


def with_gaps(table):
    return bm.Cases(None, table, observed=~np.isnan(table))


def log_likelihood(net, cases, T=1.0):
    total = 0
    for x, y, p in zip(cases.inputs, cases.targets, cases.probabilities, strict=True):
        given = dict(zip(net.inputs, x, strict=True))
        seen = {unit: v for unit, v in zip(net.outputs, y, strict=True) if not np.isnan(v)}
        free, held = (oracles.enumerate_states(net, c, T) for c in (given, given | seen))
        total += p * (free.free_energy - held.free_energy) / T
    return total


def slopes(f, net):
    steps = 1e-5 * np.eye(len(net.parameters))
    ends = [[f(net.with_parameters(net.parameters + s * d)) for d in steps] for s in (1, -1)]
    return np.subtract(*ends) / 2e-5


def test_every_moment_of_the_justices_is_matched():
    cases, names, _ = bm.data.justices()
    votes = cases.targets[cases.observed.all(axis=1)]
    fitted = bm.fit(blank(9, labels=names), bm.Cases(None, votes), EXACT)
    found = oracles.enumerate_states(fitted.network, {}).pair_moments
    assert fitted.converged is True and fitted.network.labels == names
    assert np.abs(found - votes.T @ votes / len(votes)).max() < 1e-6


def test_the_justices_moments_are_matched_with_the_gaps_filled_from_the_posterior():
    cases = bm.data.justices().cases
    fitted = bm.fit(blank(9), cases, EXACT)
    clamps = [{i: v for i, v in enumerate(row) if not np.isnan(v)} for row in cases.targets]
    plus = np.mean([oracles.enumerate_states(fitted.network, c).pair_moments for c in clamps], 0)
    assert fitted.converged
    assert np.abs(plus - oracles.enumerate_states(fitted.network, {}).pair_moments).max() < 1e-6


@pytest.mark.parametrize(
    ("method", "T"), [(EXACT, 1), (bm.Exact(0.01), 0.01), (bm.Exact(50), 50), ("pseudo", 1)]
)
def test_a_network_is_recovered_from_its_own_distribution(method, T):
    truth = planted(5, 0, outputs=[3, 0, 4, 1, 2])
    law = oracles.enumerate_states(truth, {})
    cases = bm.Cases(None, law.states[:, truth.outputs], law.probabilities)
    fitted = bm.fit(truth.with_parameters(np.zeros(15)), cases, method)
    assert fitted.converged
    np.testing.assert_allclose(fitted.network.parameters / T, truth.parameters, atol=1e-4)


@BOTH
def test_one_output_is_logistic_regression(method):
    x = np.random.default_rng(0).random((20, 3))
    p = expit(x @ [2, -1, 0.5] - 1)
    cases = bm.Cases(np.r_[x, x], [1] * 20 + [0] * 20, np.r_[p, 1 - p] / 20)
    net = blank(4, inputs=[0, 2, 3], outputs=[1]).with_weight(0, 2, 7.0)
    found = bm.fit(net, cases, method).network
    np.testing.assert_allclose(found.weights[1], [2, 0, -1, 0.5], atol=1e-4)
    assert found.biases[1] == pytest.approx(-1, abs=1e-4) and found.weights[0, 2] == 7


@pytest.mark.parametrize("T", [1.0, 2.0])
def test_with_hidden_units_gaps_and_a_penalty_the_stated_objective_is_level(T):
    rng = np.random.default_rng(1)
    targets = np.where(rng.random((14, 3)) < 0.2, np.nan, rng.integers(2, size=(14, 3)))
    cases = bm.Cases(rng.random((14, 1)), targets, observed=~np.isnan(targets))
    net = planted(5, 1, inputs=[1], outputs=[4, 0, 2])

    def objective(net):
        return log_likelihood(net, cases, T) - 0.01 * np.sum(net.weights**2) / 4

    fitted = bm.fit(net, cases, bm.Exact(T), penalty=0.01)
    assert fitted.converged and objective(fitted.network) > objective(net)
    assert np.abs(slopes(objective, fitted.network)).max() < 1e-6


@pytest.mark.parametrize("share", [0.05, 0.2])
def test_the_pseudo_likelihood_uses_rows_with_blanks(share):
    """Of these 3,000 rows, about 230 have no blank at 5%, and none at 20%."""
    rng, n = np.random.default_rng(0), 50
    weights = np.diag(rng.choice([-1.5, 1.5], n - 1), 1)
    net = bm.Network(weights + weights.T, -(weights + weights.T).sum(axis=0) / 2)
    rows = bm.Gibbs(1, 1, 3000, rng, trace=True).run(net).trace[0] * 1.0
    gappy = with_gaps(np.where(rng.random(rows.shape) < share, np.nan, rows))
    whole, fitted = (
        bm.fit(blank(n), cases, "pseudo", penalty=0.001) for cases in (bm.Cases(None, rows), gappy)
    )
    least, error = (np.std(each.network.weights - net.weights) for each in (whole, fitted))
    assert fitted.converged and error < 1.3 * least / (1 - share)
    assert np.abs(fitted.network.weights[net.weights != 0]).min() > 1


def test_with_blanks_it_agrees_with_the_likelihood_on_a_pair():
    """Two units have no loop, so the two maxima are one."""
    rng = np.random.default_rng(1)
    rows = np.array(list(product([0.0, 1], repeat=2)))[rng.choice(4, 500, p=[0.4, 0.1, 0.2, 0.3])]
    rows[rng.random(500) < 0.6 * rows[:, 0], 1] = np.nan
    ours, true = (bm.fit(blank(2), with_gaps(rows), m).network for m in ("pseudo", EXACT))
    np.testing.assert_allclose(ours.parameters, true.parameters, atol=0.05)


def test_columns_that_are_never_seen_together_are_named():
    with pytest.warns(bm.ConvergenceWarning, match="no case has both unit 0 and unit 1"):
        rows = [[0, np.nan], [1, np.nan], [np.nan, 0], [np.nan, 1]]
        assert not bm.fit(blank(2), with_gaps(rows), "pseudo").converged


def test_a_heavy_penalty_leaves_independent_units_with_the_right_means():
    votes = np.random.default_rng(0).random((50, 3)) < [0.2, 0.5, 0.9]
    fitted = bm.fit(planted(3, 0), bm.Cases(None, votes), EXACT, penalty=1e6)
    assert fitted.converged and np.abs(fitted.network.weights).max() < 1e-6
    np.testing.assert_allclose(expit(fitted.network.biases), votes.mean(axis=0), atol=1e-5)


def test_mean_field_is_fitted_to_its_own_likelihood():
    net, method = bm.examples.chain().network, bm.MeanField()
    cases = bm.Cases([0, 0, 1, 1], [0, 1, 0, 1], [0.3, 0.2, 0.1, 0.4])
    fitted = bm.fit(net, cases, method, penalty=0.1)

    def objective(net):
        return bm.divergence(net, cases, method) + 0.1 * np.sum(net.weights**2) / 4

    assert fitted.converged and np.abs(slopes(objective, fitted.network)).max() < 1e-5


def test_a_search_that_ends_at_a_jump_in_mean_field_says_so():
    cases = bm.Cases([0, 0, 1, 1], [0, 1, 0, 1], [0.3, 0.2, 0.1, 0.4])
    with pytest.warns(bm.ConvergenceWarning, match="no step lowers G"):
        fitted = bm.fit(bm.examples.chain().network, cases, bm.MeanField(), penalty=0.01)
    assert not fitted.converged


def test_bethe_gives_the_exact_fit_on_a_tree():
    net = blank(4, mask=np.abs(np.subtract.outer(range(4), range(4))) == 1)
    cases = bm.Cases(None, np.random.default_rng(0).integers(2, size=(40, 4)))
    found, exact = (bm.fit(net, cases, method) for method in (bm.Bethe(), EXACT))
    assert found.converged
    np.testing.assert_allclose(found.network.parameters, exact.network.parameters, atol=1e-4)


def test_a_large_sparse_network_is_never_made_dense(monkeypatch):
    n, rng = 3000, np.random.default_rng(0)
    table = np.cumsum(rng.random((60, n)) < 0.3, axis=1) % 2  # a row with w = 2 log(7/3) = 1.69
    net = bm.Network(sparse.diags_array([np.ones(n - 1)] * 2, offsets=[1, -1]), outputs=range(n))
    monkeypatch.setattr(bm.limits, "memory", 4 * n * n)
    fitted = bm.fit(net, bm.Cases(None, table), "pseudo", penalty=0.001)
    assert fitted.converged
    assert np.median(fitted.network.parameters[: n - 1]) == pytest.approx(1.69, abs=0.1)


@BOTH
@pytest.mark.parametrize("penalty", [0, 0.1])
def test_a_column_that_never_varies_is_named(method, penalty):
    cases = bm.Cases(None, [[0, 1], [1, 1], [0, 0]], [0.5, 0.5, 0])
    with pytest.warns(bm.ConvergenceWarning, match=r"no finite answer exists.*1 \(b\) is 1 in"):
        fitted = bm.fit(blank(2, labels="ab"), cases, method, penalty=penalty)
    assert fitted.converged is False and "no finite answer" in fitted.message


@BOTH
@pytest.mark.parametrize("state", list(product([0, 1], repeat=2)))
def test_a_state_of_a_pair_that_is_never_seen_is_named(method, state):
    cases = bm.Cases(None, [s for s in product([0, 1], repeat=3) if (s[0], s[2]) != state])
    with pytest.warns(bm.ConvergenceWarning, match="unit 0 at {} with unit 2 at {}".format(*state)):
        assert not bm.fit(blank(3), cases, method).converged
    assert bm.fit(blank(3), cases, method, penalty=0.01).converged
    assert bm.fit(blank(3, mask=[[0, 1, 0], [1, 0, 1], [0, 1, 0]]), cases, method).converged


@BOTH
@pytest.mark.parametrize(
    ("net", "cases"),
    [
        (blank(3), bm.Cases(None, list(product([0, 1], repeat=3))[1:-1])),
        (blank(2), with_gaps(np.array([[0, 1], [1, 1], [0, np.nan], [1, np.nan]]))),
        (blank(3, inputs=[0, 1], outputs=[2]), bm.Cases(bm.tasks.xor().inputs, [0, 0, 0, 1])),
    ],
    ids=["three that never agree", "constant but for a gap", "separable"],
)
def test_other_runaways_are_inferred(net, cases, method):
    with pytest.warns(bm.ConvergenceWarning, match="seems to be no finite answer"):
        fitted = bm.fit(net, cases, method)
    with pytest.warns(bm.ConvergenceWarning, match="seems to be no finite answer"):
        assert not fitted.converged and not bm.fit(fitted.network, cases, method).converged


def has_a_top(table, method):
    """By linear programming: does no direction favour every case over all of its rivals?"""
    n = table.shape[1]
    i, j = np.triu_indices(n)
    everything, gains = np.array(list(product([0, 1], repeat=n))), []
    for s in np.unique(table, axis=0):
        rivals = s ^ np.eye(n, dtype=int) if method == "pseudo" else everything
        gains += list(s[i] * s[j] - rivals[:, i] * rivals[:, j])
    return (
        linprog(-np.sum(gains, 0), -np.array(gains), np.zeros(len(gains)), bounds=(-1, 1)).fun
        > -1e-7
    )


@BOTH
def test_converged_agrees_with_a_linear_program(method):
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(16):
        table = rng.integers(2, size=(rng.integers(8, 18), 4))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", bm.ConvergenceWarning)
            fitted = bm.fit(blank(4), bm.Cases(None, table), method)
        assert fitted.converged == has_a_top(table, method)
        verdicts.append(fitted.message.split()[0])
    assert set(verdicts) == {"converged", "no", "there"}


def test_a_rare_pattern_is_not_taken_for_an_absent_one():
    cases = bm.Cases(None, [[0, 0], [0, 1], [1, 0], [1, 1]], [0.4, 0.3, 0.29999, 1e-5])
    fitted = bm.fit(blank(2), cases, EXACT)
    assert fitted.converged
    assert fitted.network.weights[0, 1] == pytest.approx(np.log(0.4e-5 / 0.09), abs=0.01)


def test_running_out_of_steps_warns_once_at_the_callers_line():
    with pytest.warns(bm.ConvergenceWarning, match="after 2 steps; raise max_steps") as caught:
        assert not bm.fit(blank(9), bm.data.justices().cases, EXACT, max_steps=2).converged
    assert [warning.filename for warning in caught] == [__file__]


def test_a_method_that_does_not_converge_is_reported():
    class Doubtful(bm.Method):
        def run(self, net, clamp=None, start=None):
            problem = bm.Problem(net, clamp)
            free_energy = -np.logaddexp(0, problem.drive).sum(axis=1)
            means = expit(problem.drive)
            return bm.State.from_means(problem, means, 1, free_energy=free_energy, converged=False)

    with pytest.warns(bm.ConvergenceWarning, match="the method did not converge at 3 of"):
        assert not bm.fit(blank(1), bm.Cases(None, [0, 1, 1]), Doubtful()).converged


PAIR = bm.Cases(None, [[0, 0], [0, 1], [1, 0], [1, 1]])


@pytest.mark.parametrize(
    ("changes", "error", "match"),
    [
        ({"net": np.zeros((2, 2))}, TypeError, "net must be a bm.Network"),
        ({"cases": PAIR.targets}, TypeError, "cases must be a bm.Cases"),
        ({"method": "exact"}, TypeError, "method must be 'pseudo' or"),
        ({"method": bm.Exact}, TypeError, "method must be 'pseudo' or"),
        ({"method": bm.Gibbs(sweeps=2, rng=0)}, TypeError, "needs free energies"),
        ({"penalty": -1}, ValueError, "penalty must be"),
        ({"penalty": np.nan}, ValueError, "penalty must be"),
        ({"max_steps": 0}, ValueError, "max_steps must be"),
        ({"net": blank(2, outputs=None)}, ValueError, r"outputs=range\(2\)"),
        ({"net": blank(2, symmetric=False)}, ValueError, "needs an energy"),
        ({"net": blank(3, outputs=[0, 1]), "method": "pseudo"}, ValueError, "no hidden units"),
        ({"cases": bm.Cases(None, [[0.5, 1]]), "method": "pseudo"}, ValueError, "0 or 1"),
        ({"cases": with_gaps([[0, np.nan], [1, np.nan]])}, ValueError, "unit 1 is never observed"),
        ({"cases": with_gaps([[0, np.nan], [1, np.nan]])}, ValueError, "never observed"),
    ],
)
def test_bad_arguments_are_refused(changes, error, match):
    with pytest.raises(error, match=match):
        bm.fit(**{"net": blank(2), "cases": PAIR, "method": EXACT} | changes)


def test_a_fit_past_the_memory_limit_is_refused(monkeypatch):
    net = blank(2)
    monkeypatch.setattr(bm.limits, "memory", 1000)
    with pytest.raises(ValueError, match="fit would take"):
        bm.fit(net, PAIR, EXACT)


def test_a_hidden_unit_that_starts_on_the_saddle_is_refused():
    with pytest.raises(ValueError, match="hidden unit 2 has only weights of zero"):
        bm.fit(bm.Network(np.zeros((3, 3)), outputs=[0, 1]), bm.Cases(None, np.eye(2)), bm.Exact())
