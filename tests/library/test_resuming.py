"""A run that is carried on ends exactly where an unbroken one would."""

import itertools
import sys

import numpy as np
import pytest

import bmlib as bm

from .support import close, task

CHAINS = bm.Gibbs(1, 2, 3, burn_in=0)
WAYS = {
    "adam": (bm.Exact(), bm.Rule(rate=0.1, step="adam", centre=True), None),
    "robust": (bm.MeanField(), bm.Rule.robust().replace(taper=False), 2),
    "warm": (bm.MeanField(tol=0.01), bm.Rule.plain(0.3, warm=True), None),
    "persistent": (CHAINS, bm.Rule(rate=0.1, step="momentum", free_start="previous"), 2),
    "pool": (
        bm.Phases(bm.MeanField(), CHAINS),
        bm.Rule(rate=0.1, noise=(0.1, 0.1), free_start="shared"),
        1,
    ),
}
NET, CASES = task("no inputs")


def begin(way, epochs, rng=0, **options):
    method, rule, size = WAYS[way]
    return bm.train(NET, CASES, method, epochs, rule, rng, batch_size=size, **options)


def same(found, expected):
    close(found.network.parameters, expected.network.parameters, 0)
    assert found.rule == expected.rule and set(found.history) == set(expected.history)
    for name, values in expected.history.items():
        close(found.history[name], values, 0)
    for ours, theirs in zip(found.states, expected.states, strict=True):
        close(ours, theirs, 0)


def reloaded(run, folder):
    run.save(folder / "run.npz")
    return bm.Run.load(folder / "run.npz")


@pytest.mark.parametrize("way", WAYS)
def test_five_epochs_and_then_seven_are_twelve(way, tmp_path):
    five, twelve = begin(way, 5), begin(way, 12)
    for run in (five, five, reloaded(five, tmp_path)):  # carrying on does not use a run up
        same(bm.train(run, CASES, WAYS[way][0], 7), twelve)
    same(bm.train(five, CASES, WAYS[way][0], 7, rng=0), twelve)
    same(bm.train(reloaded(begin(way, 0), tmp_path), CASES, WAYS[way][0], 12), twelve)
    close(bm.Network.load(tmp_path / "run.npz").parameters, NET.parameters, 0)


@pytest.mark.parametrize("source", [np.random.MT19937, np.random.Philox, np.random.SFC64])
def test_any_generator_is_saved(source, tmp_path):
    two, four = (begin("pool", epochs, np.random.Generator(source(1))) for epochs in (2, 4))
    same(bm.train(reloaded(two, tmp_path), CASES, WAYS["pool"][0], 2), four)


def test_a_new_seed_gives_new_noise():
    kept, other = (bm.train(begin("persistent", 2), CASES, CHAINS, 2, rng=seed) for seed in (0, 1))
    assert abs(kept.network.parameters - other.network.parameters).max() > 0.01


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("calls", [1, 40, 90, 150, 230, 333, 500, 777])
def test_an_interrupted_run_is_finished_exactly(way, calls, tmp_path):
    """Whichever call it is in, and with its taper too, since the steps add up to those planned."""
    method, rule, size = WAYS[way]
    options = {"rule": rule.replace(taper=True), "rng": 0, "batch_size": size}
    track, count = {"b": lambda net: net.biases}, itertools.count(1)
    whole = bm.train(NET, CASES, method, 8, track=track, **options)

    def interrupt(frame, event, _):
        if event == "call" and "bmlib" in frame.f_code.co_filename and next(count) == calls:
            raise KeyboardInterrupt

    with pytest.warns(UserWarning, match="interrupted"):
        arm = lambda _: sys.setprofile(interrupt)  # noqa: E731
        part = reloaded(
            bm.train(NET, CASES, method, 8, track=track, until=arm, **options), tmp_path
        )
    same(bm.train(part, CASES, method, 8 - len(part.history["error"]), track=track), whole)


def test_what_was_tracked_for_a_while_is_nan_for_the_rest():
    first = begin("adam", 2, track={"b": lambda net: net.biases})
    history = bm.train(first, CASES, bm.Exact(), 3, track_g=True).history
    assert np.isnan(history["b"]).tolist() == [[False] * 6] * 2 + [[True] * 6] * 3
    assert np.isnan(history["G"]).tolist() == [True] * 2 + [False] * 3


def test_what_is_tracked_is_copied_and_a_new_shape_is_refused_at_once():
    buffer = np.zeros(NET.size)
    run = begin("adam", 3, track={"b": lambda net: np.add(net.biases, 0, out=buffer)})
    assert len(np.unique(run.history["b"], axis=0)) == 3
    with pytest.raises(ValueError, match=r"track\['b'\] gave shape \(\), but \(6,\)"):
        bm.train(run, CASES, bm.Exact(), 1000, track={"b": lambda net: net.biases[0]})


def test_other_cases_do_not_inherit_the_chains_of_the_first():
    others, rule = CASES[[2, 0, 1]], bm.Rule(rate=0.1, free_start="previous")
    run = bm.train(NET, CASES, CHAINS, 3, rule, 0)
    fresh = bm.train(run.network, others, CHAINS, 2, rule, 1)
    close(bm.train(run, others, CHAINS, 2, rng=1).network.parameters, fresh.network.parameters, 0)


def test_a_new_kind_of_step_starts_with_no_memory():
    run, rule = begin("adam", 3), bm.Rule(rate=0.1, step="momentum")
    carried, fresh = (bm.train(past, CASES, bm.Exact(), 2, rule) for past in (run, run.network))
    close(carried.network.parameters, fresh.network.parameters, 0)


def test_a_history_that_is_not_numbers_is_refused_by_name(tmp_path):
    with pytest.raises(TypeError, match=r"history\['net'\] cannot be saved"):
        begin("adam", 1, track={"net": lambda net: net}).save(tmp_path / "run.npz")
    assert not list(tmp_path.iterdir())
