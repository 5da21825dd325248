"""Sampling says how far to trust it."""

import numpy as np
import pytest

import bmlib as bm

from .support import close, random_net

STUCK = bm.Network(4 * (1 - np.eye(8)), np.full(8, -13.5), outputs=[0])


def test_chains_that_plainly_disagree_are_reported():
    with pytest.warns(bm.ConvergenceWarning, match="the chains disagree") as caught:
        found = bm.Gibbs(rng=0).run(STUCK)
    assert caught[0].filename == __file__
    assert not found.converged and found.r_hat.min() > 2 and found.standard_error.min() > 0.1
    with pytest.warns(bm.ConvergenceWarning, match="the chains disagree"):
        bm.gradient(STUCK, bm.Cases(None, [1]), bm.Gibbs(rng=0))


@pytest.mark.parametrize("order", ["index", "colour", "random"])
def test_the_error_bars_cover_the_truth_as_often_as_they_should(order):
    net = random_net(0, 6)
    truth = bm.Exact().run(net, {0: 1}).means
    found = bm.Gibbs(1, 200, 16, 0, order=order).run(net, {0: np.ones(300)})
    assert found.converged.all() and not found.standard_error[:, 0].any()
    z = (found.means - truth)[:, 1:] / found.standard_error[:, 1:]
    close((abs(z) < 2.13).mean(), 0.95, 0.025)  # Student's t, with 15 degrees of freedom


@pytest.mark.parametrize("order", ["unshared", "random"])
def test_random_picks_hide_no_part_of_the_error(order):
    """After one sweep from 0, a unit that wants to be on is on if it was picked."""
    net, rng = bm.Network(np.zeros((8, 8)), np.full(8, 2.0)), np.random.default_rng(0)
    method = bm.Gibbs(1, 1, 8, rng, burn_in=0, order=order)
    runs = [method.run(net, start=np.zeros(8)) for _ in range(300)]
    claimed = np.sqrt(np.mean([run.standard_error**2 for run in runs]))
    close(claimed / np.std([run.means for run in runs]), 1, 0.1)


def test_the_diagnostics_are_those_of_the_trace():
    found = bm.Gibbs(1, 40, 5, 0, trace=True).run(random_net(1, 4))
    halves = np.concatenate(np.split(found.trace, 2), axis=1)
    within, between = halves.var(axis=0, ddof=1).mean(axis=0), halves.mean(axis=0).var(0, ddof=1)
    close(found.r_hat, np.sqrt((19 / 20 * within + between) / within))
    close(found.standard_error, found.trace.mean(axis=0).std(axis=0, ddof=1) / np.sqrt(5))


def test_too_little_to_judge_is_nan():
    found = bm.Gibbs(1, 3, 1, 0).run(random_net(1, 4))
    assert np.isnan([found.r_hat, found.standard_error]).all() and found.converged
