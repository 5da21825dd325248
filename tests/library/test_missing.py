"""A target that was not observed is left free."""

import itertools

import numpy as np
import pytest
from scipy.special import logsumexp

import bmlib as bm

from .support import close, task

INPUTS, TARGETS = [[0, 1], [1, 0], [1, 1], [0, 0], [0, 1]], [[1, 0], [0, 0], [1, 1], [0, 1], [0, 1]]
OBSERVED = np.array([[1, 0], [1, 1], [0, 1], [0, 0], [1, 0]], bool)
NET = task("equal")[0]
CASES = bm.Cases(INPUTS, TARGETS, [0.1, 0.2, 0.3, 0.15, 0.25], observed=OBSERVED)


def test_the_probability_is_summed_over_what_is_missing():
    expected = []
    for x, y, known in zip(INPUTS, TARGETS, OBSERVED, strict=True):
        fills = list(
            itertools.product(*([v] if k else [0, 1] for v, k in zip(y, known, strict=True)))
        )
        expected.append(
            logsumexp(bm.log_probability(NET, bm.Cases([x] * len(fills), fills), bm.Exact()))
        )
    close(bm.log_probability(NET, CASES, bm.Exact()), expected)


@pytest.mark.parametrize("method", [bm.Exact(1.5), bm.MeanField(1.5, tol=1e-13)])
def test_the_gradient_is_the_slope_of_g(method):
    slope = bm.gradients.finite_difference(lambda net: bm.divergence(net, CASES, method), NET)
    close(bm.gradient(NET, CASES, method).parameters, slope, 1e-8)
    close(
        bm.train(NET, CASES, method, 1, bm.Rule.plain(1)).network.parameters,
        NET.parameters - slope,
        1e-8,
    )


def test_the_other_objectives_leave_it_out_too():
    def squared(net):
        miss = bm.predict(net, INPUTS, bm.MeanField(tol=1e-13)) - TARGETS
        return CASES.probabilities @ (OBSERVED * miss**2).sum(axis=1) / 2

    nudged = bm.gradient(NET, CASES, bm.MeanField(tol=1e-14), nudge=1e-5).parameters
    close(nudged, bm.gradients.finite_difference(squared, NET), 1e-5)
    slope = bm.gradients.finite_difference(lambda net: bm.gradients.cross_entropy(net, CASES), NET)
    close(bm.gradients.compare(NET, CASES, "cross_entropy").true.sum(axis=0), slope, 1e-7)


class Apart(bm.MeanField):
    def run(self, net, clamp=None, start=None):
        return super().run(net, bm.Clamp(clamp.units, clamp.values, nudge=clamp.nudge), start)


METHODS = [
    bm.Exact(),
    bm.MeanField(),
    Apart(),
    bm.Gibbs(1, 20, 500, 0),
    bm.Tempering(sweeps=20, chains=500, burn_in=10, rng=0),
    bm.AIS(steps=10, chains=10_000, rng=0),
]


@pytest.mark.parametrize("method", METHODS)
def test_the_result_is_of_the_methods_own_kind(method):
    clamped, free = bm.phases(NET, CASES, method)
    assert type(clamped) is type(free)
    for name in dir(free):
        if not name.startswith("_") and isinstance(whole := getattr(free, name), np.ndarray):
            assert np.shape(getattr(clamped, name))[:1] == whole.shape[:1] == (5,), name


@pytest.mark.parametrize("update", ["async", "sync"])
@pytest.mark.parametrize("nudge", [None, 0.3])
def test_one_batch_gives_what_a_run_for_each_pattern_does(update, nudge):
    soft = bm.Cases(INPUTS, 0.1 + 0.8 * np.array(TARGETS), observed=OBSERVED)
    one, many = (
        bm.phases(NET, soft, kind(update=update), nudge=nudge).clamped
        for kind in (bm.MeanField, Apart)
    )
    for name in ("means", "entropy", "free_energy"):
        close(getattr(one, name), getattr(many, name), 1e-8)
    close(one.coactivity(), many.coactivity(), 1e-8)


@pytest.mark.parametrize("method", [bm.MeanField(), bm.Gibbs(1, 2, 2, burn_in=0)])
def test_blanks_cost_no_more_runs(method, monkeypatch):
    runs, real = [], type(method).run
    monkeypatch.setattr(type(method), "run", lambda *given: runs.append(1) or real(*given))
    bm.gradient(NET, CASES, method)
    assert len(runs) == 2


def test_a_method_that_drops_the_nudge_is_told_so():
    class Forgetful(bm.MeanField):
        def run(self, net, clamp=None, start=None):
            return super().run(net, bm.Clamp(clamp.units, clamp.values), start)

    with pytest.raises(ValueError, match=r"Forgetful\.run has dropped the nudge.*nudge=clamp"):
        bm.gradient(NET, CASES, Forgetful(), nudge=0.1)


@pytest.mark.parametrize("method", METHODS)
def test_each_case_keeps_its_place_and_can_be_started_from(method):
    both = bm.phases(NET, CASES, method)
    again = bm.phases(NET, CASES, method, start=both).clamped
    for k, known in enumerate(OBSERVED):
        clamp = bm.Clamp([*NET.inputs, *NET.outputs[known]], [*INPUTS[k], *CASES.targets[k, known]])
        alone = method.run(NET, clamp)
        for state in (both.clamped, again):
            close(state.pair_moments[k], alone.pair_moments, 0.04)
            close(state.energy[k], alone.energy, 0.1)


@pytest.mark.parametrize(
    ("method", "rule"),
    [
        (bm.MeanField(), bm.Rule.robust().replace(centre=True, noise=(0.1, 0.1))),
        (bm.Gibbs(1, 2, 3, burn_in=0), bm.Rule.plain(0.1, warm=True)),
    ],
)
def test_what_stands_in_a_gap_makes_no_difference(method, rule):
    runs = [
        bm.train(NET, cases, method, 4, rule, 0, batch_size=2)
        for cases in (
            bm.Cases(INPUTS, np.where(OBSERVED, TARGETS, np.nan), observed=OBSERVED),
            bm.Cases(INPUTS, np.ma.array(np.where(OBSERVED, TARGETS, 99), mask=~OBSERVED)),
            bm.Cases(INPUTS, list(np.ma.array(TARGETS, mask=~OBSERVED))),
        )
    ]
    for run in runs[1:]:
        close(run.network.parameters, runs[0].network.parameters, 0)
        close(run.history["error"], runs[0].history["error"], 0)


def test_the_error_is_a_mean_over_what_was_observed():
    miss = np.ma.array(bm.predict(NET, INPUTS, bm.Exact()) - TARGETS, mask=~OBSERVED)
    error = bm.train(NET, CASES, bm.Exact(), 1).history["error"]
    close(error, [CASES.probabilities @ (miss**2).mean(axis=1).filled(0)])


def test_a_gap_that_cannot_be_honoured_is_refused():
    hidden = np.ma.array([[1, 0]], mask=[[0, 1]])
    with pytest.raises(ValueError, match=r"nan at \[0, 1\].*observed="):
        bm.Cases(None, [[1, np.nan]])
    with pytest.raises(ValueError, match="observed must be booleans"):
        bm.Cases(None, [[1, 0]], observed=[True])
    for call in (lambda: bm.Cases(hidden, [1]), lambda: bm.predict(NET, hidden, bm.Exact())):
        with pytest.raises(ValueError, match="inputs has masked entries"):
            call()
