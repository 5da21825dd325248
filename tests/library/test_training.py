"""`train` against learning loops written out by hand."""

import numpy as np
import pytest
from scipy.special import expit

import bmlib as bm

from . import oracles
from .support import TASKS, close, random_net, task

SETTLE = bm.MeanField(tol=1e-13)


def by_hand(net, cases, rule, epochs, sweeps=10_000):
    """Mean-field learning under any rule that needs no random numbers."""
    now, n, ended = oracles.editable(net), net.size, {}
    mean, square, velocity = np.zeros((3, n, n))
    for t in range(1, epochs + 1):
        g = np.zeros((n, n))  # with the biases on the diagonal
        for k, share in enumerate(cases.probabilities):
            y = [1 - rule.soften if target else rule.soften for target in cases.targets[k]]
            plus, minus = oracles.clamps(net, cases.inputs[k], y)
            turns = [(1, plus, rule.clamped_start), (-1, minus, rule.free_start)]
            for sign, clamp, origin in sorted(turns, key=lambda turn: turn[2] == "other"):
                start = {"previous": ended.get((k, sign)), "other": ended.get((k, -sign))}
                p, _ = oracles.settle(now, clamp, start=start.get(origin), max_sweeps=sweeps)
                ended[k, sign] = p
                g -= sign * share * (np.outer(p, p) + np.diag(p - p * p))
        keep = rule.momentum
        velocity = keep * velocity + g
        mean, square = keep * mean + (1 - keep) * g, 0.999 * square + 0.001 * g * g
        adam = mean / (1 - keep**t) / (np.sqrt(square / (1 - 0.999**t)) + 1e-8)
        step = {"plain": g, "sign": np.sign(g), "momentum": velocity, "adam": adam}[rule.step]
        rate = rule.rate * ((epochs - t + 1) / epochs if rule.taper else 1)
        for i in range(n):
            if i not in net.inputs:
                now.biases[i] -= rate * step[i, i]
            for j in range(n):
                inputs = (i in net.inputs) + (j in net.inputs)
                if net.mask[i, j] and inputs < 2:
                    now.weights[i, j] -= rate * step[i, j]
                    now.weights[i, j] *= 1 - rule.decay
                    now.weights[i, j] *= 1 if inputs else 1 - rate * rule.loop_decay
    return now


def same_weights(found, expected, atol=1e-9):
    close(found.weights, expected.weights, atol)
    close(found.biases, expected.biases, atol)


@pytest.fixture
def shown(monkeypatch):
    """Record the clamped values, the start and the result of every phase that is run."""
    calls = []
    for kind in (bm.MeanField, bm.Gibbs):

        def recorded(self, net, clamp=None, start=None, real=kind.run):
            calls.append((clamp.values, start, real(self, net, clamp, start)))
            return calls[-1][2]

        monkeypatch.setattr(kind, "run", recorded)
    return calls


@pytest.mark.parametrize("name", TASKS)
@pytest.mark.parametrize("method", [bm.Exact(2), bm.MeanField(0.7), bm.Gibbs(1.5, 10, 4, rng=0)])
def test_the_plain_rule_steps_by_exactly_minus_rate_times_the_gradient(name, method):
    net, cases = task(name)
    g = bm.gradient(net, cases, method)
    moved = bm.train(net, cases, method, 1, bm.Rule.plain(0.3)).network
    close(moved.weights, net.weights - 0.3 * g.weights, 0)
    close(moved.biases, net.biases - 0.3 * g.biases, 0)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"step": "sign"},
        {"step": "momentum"},
        {"step": "momentum", "momentum": 0.3},
        {"step": "adam"},
        {"step": "adam", "momentum": 0.3},
        {"taper": True},
        {"decay": 0.1},
        {"loop_decay": 0.5},
        {"soften": 0.2},
        {"step": "adam", "taper": True, "decay": 0.1, "loop_decay": 0.5, "soften": 0.1},
    ],
    ids=str,
)
@pytest.mark.parametrize("symmetric", [True, False])
def test_each_setting_of_a_rule(settings, symmetric):
    net, cases = task("several targets", symmetric=symmetric)
    rule = bm.Rule(rate=0.2, **settings)
    same_weights(bm.train(net, cases, SETTLE, 4, rule).network, by_hand(net, cases, rule, 4))


@pytest.mark.parametrize(
    ("clamped", "free"),
    [
        ("previous", "previous"),
        ("previous", "cold"),
        ("cold", "previous"),
        ("cold", "other"),
        ("other", "cold"),
        ("other", "previous"),
    ],
)
def test_where_each_phase_starts(clamped, free):
    """One sweep is too few to settle, so every start leaves its mark."""
    net, cases = task("equal", density=1)
    rule = bm.Rule(rate=0.2, clamped_start=clamped, free_start=free)
    with pytest.warns(bm.ConvergenceWarning):
        run = bm.train(net, cases, bm.MeanField(max_sweeps=1), 3, rule)
    same_weights(run.network, by_hand(net, cases, rule, 3, sweeps=1))


def test_random_starts_are_uniform_and_fresh(shown):
    net, cases = random_net(0, 6, [0, 1], [4, 5]), TASKS["equal"]
    rule = bm.Rule(rate=0, clamped_start="random", free_start="random")
    bm.train(net, cases[[0] * 1000], bm.MeanField(), 2, rule, rng=0)
    plus, minus = (np.concatenate([call[1] for call in shown[k::2]]) for k in (0, 1))
    assert (minus[:, net.hidden] == 0.5).all()
    for drawn in (plus[:, net.hidden], minus[:, net.outputs]):
        assert len(np.unique(drawn)) == 4000
        close(np.quantile(drawn, [0.1, 0.5, 0.9]), [0.1, 0.5, 0.9], 0.04)  # 5 standard errors


def test_noise_flips_ones_and_zeros_at_their_own_rates(shown):
    net, cases = task("equal")
    bm.train(net, cases[[0] * 5000], bm.MeanField(), 2, bm.Rule(rate=0, noise=(0.3, 0.1)), rng=0)
    first, second = shown[0][0], shown[2][0]
    assert not np.array_equal(first, second)
    close(np.r_[first, second].mean(axis=0), [0, 1, 0.7, 0.1], 0.023)  # 5 standard errors


def test_contrastive_divergence_starts_from_the_clamped_chains(shown):
    rule = bm.Rule(rate=0.1, clamped_start="previous", free_start="other")
    bm.train(*task("no inputs"), bm.Gibbs(1, 1, 5, burn_in=0), 2, rule, rng=0)
    close(shown[1][1], shown[0][2].states)
    close(shown[2][1], shown[0][2].states)
    close(shown[3][1], shown[2][2].states)


def test_every_phase_of_every_step_draws_fresh_noise(shown):
    net = bm.Network(np.zeros((3, 3)), None, [0], [2])
    bm.train(net, bm.Cases([1], [1]), bm.Gibbs(1, 1, 64, rng=0), 3, bm.Rule.plain(0))
    assert len({state.states[..., 1].tobytes() for _, _, state in shown}) == 6


@pytest.mark.parametrize("output", [0, 1])
def test_a_random_start_reaches_both_minima_however_the_units_are_numbered(output):
    net, cases = bm.Network([[0, 8], [8, 0]], [-4, -4], outputs=[output]), bm.Cases(None, [1] * 200)
    run = bm.train(net, cases, bm.MeanField(), 1, bm.Rule(rate=0, free_start="random"), 0)
    ended = run.states.free[:, output]
    assert (abs(ended - 0.5) > 0.4).all() and 0.3 < (ended > 0.5).mean() < 0.7


@pytest.mark.parametrize("method", [bm.MeanField(), bm.Gibbs(1, 5, 4, rng=9, burn_in=2)])
def test_the_seed_of_train_decides_the_run(method):
    net = bm.Network([[0, 8], [8, 0]], [-4, -4], outputs=[1])  # it has two minima to start in

    def learnt(rng):
        return bm.train(net, bm.Cases(None, [1, 0, 1]), method, 5, rng=rng).network.parameters

    rng = np.random.default_rng(0)
    close(learnt(0), learnt(rng), 0)
    assert abs(learnt(0) - learnt(rng)).max() > 1e-4


def test_decay_shrinks_asymmetry_by_an_exact_law():
    """Section 5: both directions get the same step, so only decay acts on their difference."""
    net = random_net(0, 5, [0], [4], scale=0.5, symmetric=False)
    rule = bm.Rule(rate=0.3, decay=0.05)
    w = bm.train(net, bm.Cases([0, 1], [1, 0]), bm.MeanField(), 30, rule).network.weights
    close(w - w.T, 0.95**30 * (net.weights - net.weights.T), 1e-13)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_mini_batches_show_each_case_once_and_step_after_each(shown, size):
    net, _ = task("equal")
    p = np.array([0.1, 0.15, 0.2, 0.25, 0.3])
    cases = bm.Cases(np.c_[np.arange(5) / 4, np.ones(5)], np.eye(5)[:, :2], p)
    run = bm.train(net, cases, SETTLE, 4, bm.Rule(rate=0.2, taper=True), 0, batch_size=size)
    batches = [(4 * values[:, 0]).astype(int) for values, _, _ in shown[::2]]
    assert [len(rows) for rows in batches] == 4 * {1: [1] * 5, 2: [2, 2, 1], 3: [3, 2]}[size]
    orders = np.concatenate(batches).reshape(4, 5)
    assert (np.sort(orders) == range(5)).all() and len(np.unique(orders, axis=0)) > 1
    for t, rows in enumerate(batches):
        g = sum(5 * p[k] * bm.gradient(net, cases[k], SETTLE).parameters for k in rows) / len(rows)
        net = net.with_parameters(net.parameters - 0.2 * (1 - t / len(batches)) * g)
    same_weights(run.network, net)


def test_warm_starts_follow_their_cases_through_a_shuffle():
    net, cases = task("equal")
    run = bm.train(net, cases, SETTLE, 3, bm.Rule.plain(0, warm=True), 0, batch_size=2)
    assert run.history["free_sweeps"][0] > 0 and not run.history["free_sweeps"][1:].any()
    for cached, state in zip(run.states, bm.phases(net, cases, SETTLE), strict=True):
        close(cached, state.means)


@pytest.mark.parametrize(("rate", "size"), [(0.5, None), (0, 3)])
def test_history_describes_the_network_as_each_epoch_begins(rate, size):
    net, cases = task("several targets")
    options = {"batch_size": size, "track_g": True, "track": {"at": lambda net: net.parameters}}
    history = bm.train(net, cases, SETTLE, 3, bm.Rule.plain(rate), 0, **options).history
    assert set(history) == {"error", "G", "clamped_sweeps", "free_sweeps", "at"}
    assert {len(values) for values in history.values()} == {3}
    close(history["at"][0], net.parameters)
    for epoch, parameters in enumerate(history["at"]):
        then = net.with_parameters(parameters)
        miss = bm.predict(then, cases.inputs, SETTLE) - cases.targets
        close(history["error"][epoch], cases.probabilities @ (miss**2).mean(axis=1))
        close(history["G"][epoch], oracles.divergence(then, cases, 1, oracles.settled_f))
        clamped, free = bm.phases(then, cases, SETTLE)
        close(history["clamped_sweeps"][epoch], clamped.sweeps.mean(), 0.3)  # rounding at tol
        close(history["free_sweeps"][epoch], free.sweeps.mean(), 0.3)


def test_no_epochs_change_nothing():
    net, cases = task("equal")
    run = bm.train(net, cases, bm.Exact(), 0)
    same_weights(run.network, net, 0)
    assert run.history["error"].shape == (0,)


def test_until_stops_at_the_first_network_that_satisfies_it():
    net, cases = bm.examples.chain()

    def good(net):
        return bm.divergence(net, cases, bm.Exact()) < 0.3

    run = bm.train(net, cases, bm.Exact(), 500, bm.Rule.plain(1), until=good, track_g=True)
    assert good(run.network) and run.history["G"].min() >= 0.3
    assert (np.diff(run.history["G"]) < 0).all()


def test_an_interruption_returns_what_has_been_learnt(monkeypatch):
    net, cases = task("equal")
    three = bm.train(net, cases, bm.Exact(), 3, bm.Rule.plain(0.1))
    calls, real = [], bm.Exact.run

    def interrupted(*given):
        calls.append(given)
        if len(calls) == 8:
            raise KeyboardInterrupt
        return real(*given)

    monkeypatch.setattr(bm.Exact, "run", interrupted)
    with pytest.warns(UserWarning, match="interrupted after 3 epochs") as caught:
        run = bm.train(net, cases, bm.Exact(), 100, bm.Rule.plain(0.1))
    assert caught[0].filename == __file__
    same_weights(run.network, three.network, 0)
    close(run.history["error"], three.history["error"])


@pytest.mark.parametrize("method", [bm.Exact(), bm.MeanField(), bm.Gibbs(1, 20, 8, burn_in=5)])
def test_the_default_rule_learns_to_copy_under_every_method(method):
    net, cases = bm.examples.chain()
    learnt = bm.train(net, cases, method, 300, rng=0, progress=False).network
    close(bm.predict(learnt, cases.inputs, bm.Exact()), cases.targets, 0.3)


def test_a_centred_step_is_a_plain_step_in_centred_parameters():
    net, cases = task("unequal")
    level = np.full(net.size, 0.5)
    level[net.inputs] = cases.probabilities @ cases.inputs
    level[net.outputs] = cases.probabilities @ cases.targets
    learnt = np.setdiff1d(np.arange(net.size), net.inputs)

    def plain(centred):  # the network whose energy is the centred one
        guess = net.with_parameters(centred)
        biases = net.biases.copy()
        biases[learnt] = (guess.biases - guess.weights @ level)[learnt]
        return guess.replace(biases=biases)

    def g(centred):
        return bm.divergence(plain(centred), cases, bm.Exact())

    here = net.replace(biases=net.biases + net.weights @ level).parameters
    slope = np.array([g(here + h) - g(here - h) for h in 1e-5 * np.eye(len(here))]) / 2e-5
    moved = bm.train(net, cases, bm.Exact(), 1, bm.Rule(rate=0.5, centre=True)).network
    close(moved.parameters, plain(here - 0.5 * slope).parameters, atol=1e-8)


@pytest.mark.parametrize(("sizes", "cases"), [([2, 4, 1], "xor"), ([4, 2, 4], "encoder")])
def test_the_default_rule_puts_its_answers_in_the_weights(sizes, cases):
    """A quick form of benchmarks/learning.py. Two failures in three seeds would be a fault."""
    cases, solved = getattr(bm.tasks, cases)(), 0
    for seed in range(3):
        net = bm.Network.layered(sizes, rng=seed)
        net = bm.train(net, cases, bm.MeanField(), 3000, rng=seed, progress=False).network
        outputs = [bm.predict(net, cases.inputs, bm.MeanField(update=u)) for u in ("async", "sync")]
        solved += (np.round(outputs) == cases.targets).all()
    assert solved >= 2


@pytest.mark.parametrize(
    "rule",
    [None, bm.Rule(rate=0.1, noise=(0.5, 0.5)), bm.Rule.nudged(), bm.Rule(rate=0.1, soften=0.2)],
)
def test_the_history_of_g_is_g_under_any_rule(rule):
    net, cases = task("several targets")
    truth = {"truth": lambda net: oracles.divergence(net, cases, 1, oracles.settled_f)}
    history = bm.train(net, cases, SETTLE, 3, rule, 0, track_g=True, track=truth).history
    close(history["G"], history["truth"])


def test_with_no_inputs_the_error_is_that_of_reconstruction():
    net, cases = bm.Network.restricted(4, 3, 0), bm.Cases(None, [[1, 1, 0, 0], [0, 0, 1, 1]])
    run = bm.train(net, cases, bm.Exact(), 300, bm.Rule(rate=0.1, step="adam"))
    w, b = run.network.weights[:4, 4:], run.network.biases
    back = expit(expit(cases.targets @ w + b[4:]) @ w.T + b[:4])
    error = bm.train(run, cases, bm.Exact(), 1).history["error"]
    close(error[-1], ((back - cases.targets) ** 2).mean())
    assert error[0] > 0.2 and error[-1] < 0.01


@pytest.mark.parametrize("size", [7, 100, 150])
def test_a_large_network_estimates_that_error_from_some_cases(size):
    rng = np.random.default_rng(0)
    x = 1.0 * (rng.random((230, 400)) < 0.3)
    net = bm.Network.restricted(400, 260, 0)
    net = net.replace(biases=np.r_[np.full(400, 2.0), np.zeros(260)])
    w, b = net.weights[:400, 400:], net.biases
    each = ((expit(expit(x @ w + b[400:]) @ w.T + b[:400]) - x) ** 2).mean(axis=1)
    both = bm.Phases(bm.MeanField(), bm.Gibbs(sweeps=1, chains=1, burn_in=0))
    run = bm.train(net, bm.Cases(None, x), both, 1, bm.Rule(rate=1e-12), 0, batch_size=size)
    close(run.history["error"][0], each.mean(), 4 * each.std() / np.sqrt(48))
    uneven = bm.Cases(None, x, np.r_[0.9, np.full(229, 0.1 / 229)])
    run = bm.train(net, uneven, both, 1, bm.Rule(rate=1e-12), 0, batch_size=size)
    close(run.history["error"][0], uneven.probabilities @ each, 1e-6)


def test_mini_batches_start_from_where_another_method_left_every_case():
    net, cases = bm.Network.layered([2, 3, 1], 0), bm.tasks.xor()
    starts = []

    class Watched(bm.Gibbs):
        def run(self, net, clamp=None, start=None):
            starts.append(start)
            return super().run(net, clamp, start)

    rule = bm.Rule(rate=0.1, free_start="previous")
    first = bm.train(net, cases, bm.MeanField(), 2, rule, 0, batch_size=1)
    left = first.states.free.copy()
    run = bm.train(first, cases, bm.Phases(bm.MeanField(), Watched(sweeps=1, chains=3)), 1)
    seen = [start.reshape(-1, net.size).mean(axis=0) for start in starts]
    close(np.sort(seen, axis=0), np.sort(left, axis=0))
    assert run.states.free.shape == (4, 3, net.size) and (first.states.free == left).all()


@pytest.mark.parametrize("kind", ["decay", "loop_decay"])
def test_decay_leaves_the_biases_alone_when_centred(kind):
    net, cases = task("unequal")
    plain, decayed = (
        bm.train(net, cases, bm.Exact(), 1, bm.Rule(rate=0.5, centre=True, **{kind: x})).network
        for x in (0, 0.2)
    )
    close(decayed.biases, plain.biases, 0)
    close(
        decayed.weights[2],
        plain.weights[2] * (0.8 if kind == "decay" else [0.9, 1] + [0.9] * 2 + [1, 0.9]),
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda: bm.Rule(rate=1, taper="no"),
        lambda: bm.Rule(rate=1, centre="False"),
        lambda: bm.Rule.plain(1, warm="no"),
        lambda: bm.Gibbs(trace="no"),
        lambda: bm.anneal(task("equal")[0], trace="no"),
        lambda: bm.Network([[0]], symmetric="no"),
        lambda: bm.train(*task("equal"), bm.Exact(), 1, track_g="no"),
        lambda: bm.train(*task("equal"), bm.Exact(), 1, progress="no"),
        lambda: bm.over_seeds(str, 1, progress="no"),
        lambda: bm.encoders.codes(bm.encoders.problem().network, biases="no"),
    ],
)
def test_a_word_is_not_taken_for_true(call):
    with pytest.raises(TypeError, match="must be True or False"):
        call()


def test_a_setting_with_no_effect_warns():
    with pytest.warns(UserWarning, match="momentum has no effect on a plain step") as caught:
        bm.Rule(rate=1, momentum=0.5)
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="free_start='previous' has no effect on Exact"):
        bm.train(*task("equal"), bm.Exact(), 1, bm.Rule(rate=1, free_start="previous"))
