"""`train` against scikit-learn's `BernoulliRBM` and `MLPClassifier`."""

import itertools
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.ndimage import zoom
from scipy.special import expit
from sklearn.datasets import load_digits
from sklearn.neural_network import BernoulliRBM, MLPClassifier

import bmlib as bm

from .timing import Row, agree, interleaved

SECONDS, BATCHES = 1.0, (10, 30, 100)


def rows() -> Iterator[Row]:
    """Time the same steps of persistent chains, and the README's example."""
    images = zoom(load_digits().images[:1000] / 16, (1, 3.5, 3.5), order=1).reshape(-1, 784)
    data = (images > 0.5).astype(float)
    for work, pixels, hidden, own, floors in [
        ("persistent chains, 784×256", data, 256, False, (1 / 1.2, 1 / 2)),
        ("a chain for each case, 600×200", data[:, 92:-92], 200, True, (1 / 1.2, 1 / 1.5)),
    ]:
        for batch, epochs, floor in zip((100, 10), (10, 3), floors, strict=True):
            rule = bm.Rule(rate=0.02, free_start="previous" if own else "shared")
            ours = partial(_ours, pixels, hidden, rule, batch, epochs, 0)
            theirs = partial(_theirs, pixels, hidden, rule.rate, batch, epochs, 0)
            errors = [_reconstruction(net, pixels) for net in (ours(), _as_network(theirs()))]
            # A chain that waits an epoch between sweeps lags, so that is only the same arithmetic.
            if not own:
                agree("the errors of reconstruction", errors[0], errors[1], 0.2 * errors[1])
            mine, other = interleaved(ours, theirs)
            name = f"`train`, {work}, batches of {batch}"
            yield Row(name, "`BernoulliRBM`", mine, other, floor, aim=1 / 0.7)

    xor, settle = bm.tasks.xor(), bm.MeanField()

    def settled() -> np.ndarray:
        run = bm.train(bm.Network.layered([2, 4, 1], 0), xor, settle, 3000, rng=0, progress=False)
        return bm.predict(run.network, xor.inputs, settle).round().ravel()

    def propagated() -> np.ndarray:
        model = MLPClassifier(4, "tanh", max_iter=3000, n_iter_no_change=3000, random_state=0)
        with warnings.catch_warnings(action="ignore"):  # that it has run all its epochs
            model.set_params(learning_rate_init=0.01).fit(xor.inputs, xor.targets.ravel())
        return np.asarray(model.predict(xor.inputs))

    agree("the answers to XOR", np.array([settled(), propagated()]), xor.targets.ravel(), 0)
    mine, other = interleaved(settled, propagated, rounds=5)
    yield Row("`train`, XOR, 3,000 epochs", "`MLPClassifier`", mine, other, floor=0, aim=2)


def equal_time(missed: list[str]) -> Iterator[str]:
    """Yield a table of the exact log-likelihood of held-out digits, under 16 hidden units.

    Each side tries twelve settings on one fifth of the digits, and is judged on another.
    """
    digits = np.random.default_rng(0).permutation(load_digits().data > 7).astype(float)
    tuning, test, data = np.split(digits, [360, 720])

    def ours(rate: float, batch: int, epochs: int, seed: int) -> bm.Network:
        rule = bm.Rule(rate=rate, step="adam", taper=True, centre=True, free_start="shared")
        return _ours(data, 16, rule, batch, epochs, seed)

    def theirs(rate: float, batch: int, epochs: int, seed: int) -> bm.Network:
        return _as_network(_theirs(data, 16, rate, batch, epochs, seed))

    yield "| | rate | batch | epochs | seconds | log-likelihood | range over 5 seeds |"
    yield "|---|--:|--:|--:|--:|--:|--:|"
    means = []
    for name, fit, rates in [
        ("`train`", ours, (0.003, 0.01, 0.03, 0.1)),
        ("`BernoulliRBM`", theirs, (0.01, 0.03, 0.1, 0.3)),
    ]:
        epochs = {batch: _affordable(partial(fit, rates[0], batch)) for batch in BATCHES}
        rate, batch = max(
            itertools.product(rates, BATCHES),
            key=lambda s: _likelihood(fit(s[0], s[1], epochs[s[1]], 0), tuning),
        )
        start = time.perf_counter()
        nets = [fit(rate, batch, epochs[batch], seed) for seed in range(1, 6)]
        seconds, scores = (time.perf_counter() - start) / 5, [_likelihood(n, test) for n in nets]
        means.append(np.mean(scores))
        cells = f"{rate} | {batch} | {epochs[batch]} | {seconds:.2f} | {means[-1]:.2f}"
        yield f"| {name} | {cells} | {min(scores):.2f} to {max(scores):.2f} |".replace("-", "−")
    missed += ["the log-likelihood in equal time"] * int(means[0] < means[1])


def _ours(data: Any, hidden: int, rule: bm.Rule, batch: int, epochs: int, seed: int) -> bm.Network:
    net = bm.Network.restricted(data.shape[1], hidden, seed)
    chains = batch if rule.free_start == "shared" else 1
    both = bm.Phases(bm.MeanField(), bm.Gibbs(sweeps=1, chains=chains, burn_in=0))
    cases = bm.Cases(None, data)
    return bm.train(net, cases, both, epochs, rule, seed, batch_size=batch, progress=False).network


def _theirs(data: Any, hidden: int, rate: float, batch: int, epochs: int, seed: int) -> Any:
    settings = {"learning_rate": rate, "batch_size": batch, "n_iter": epochs, "random_state": seed}
    return BernoulliRBM(hidden, **settings).fit(data)


def _as_network(model: Any) -> bm.Network:
    parts = model.components_.T.ravel(), model.intercept_visible_, model.intercept_hidden_
    return bm.Network.restricted(*model.components_.T.shape).with_parameters(np.concatenate(parts))


def _affordable(fit: Callable[[int, int], bm.Network]) -> int:
    """How many epochs take `SECONDS`."""
    short, long = interleaved(partial(fit, 2, 0), partial(fit, 12, 0), seconds=0.5)
    return round(2 + 10 * (SECONDS - short) / (long - short))


def _likelihood(net: bm.Network, data: np.ndarray) -> float:
    return float(bm.log_probability(net, bm.Cases(None, data), bm.Exact()).mean())


def _reconstruction(net: bm.Network, data: np.ndarray) -> Any:
    n = data.shape[1]
    w, (visible, hidden) = net.weights[:n, n:], np.split(net.biases, [n])
    return ((expit(expit(data @ w + hidden) @ w.T + visible) - data) ** 2).mean()
