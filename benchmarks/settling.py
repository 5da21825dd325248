"""Warm-started settling against one forward pass of the same size."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import zoom
from scipy.special import expit
from sklearn.datasets import load_digits

import bmlib as bm
from bmlib._fast.logistic import sigma

from .timing import Row, agree, interleaved

CASES, EPOCHS, TOL = 128, 10, 1e-2


def rows() -> Iterator[Row]:
    """Train on digits enlarged to 28×28, and settle from where the last epoch left 128 cases."""
    digits = load_digits()
    images = zoom(digits.images / 16, (1, 3.5, 3.5), order=1).reshape(-1, 784).clip(0, 1)
    cases, method = bm.Cases(images, np.eye(10)[digits.target]), bm.MeanField(tol=TOL)
    rule = bm.Rule.plain(0.1, warm=True)
    net = bm.Network.layered([784, 256, 10], rng=0)
    net = bm.train(net, cases, method, EPOCHS, rule, 0, batch_size=CASES, progress=False).network
    inputs = images[:CASES]
    start = method.run(net, net.clamp(inputs))
    net = bm.train(net, cases, method, 1, rule, 1, batch_size=CASES, progress=False).network

    pairs = [(net.inputs, net.hidden), (net.hidden, net.outputs)]
    layers = [(net.weights[np.ix_(below, above)], net.biases[above]) for below, above in pairs]
    by_unit = dict(enumerate(inputs.T))

    def forward() -> np.ndarray:
        activity = inputs
        for weights, biases in layers:  # as quick as we can make it, with our own logistic
            activity = activity @ weights
            activity += biases
            sigma(activity)
        return np.asarray(activity)

    means = method.run(net, by_unit, start).means
    wanted = expit(means @ net.weights + net.biases)
    agree("the settled means and eq. 3.1", means[:, 784:], wanted[:, 784:], TOL)
    table, mapping, theirs = interleaved(
        lambda: method.run(net, net.clamp(inputs), start),
        lambda: method.run(net, by_unit, start),
        forward,
    )
    sweeps = method.run(net, by_unit, start).sweeps.mean()
    work = f"settling, 784-256-10, 128 cases, {sweeps:.1f} sweeps"
    yield Row(work, "a forward pass", table, theirs, floor=0, aim=1 / 1.2)
    yield Row("the same, clamped by a dict", "a forward pass", mapping, theirs, 0, 1 / 1.2)
