"""Random networks and tasks for the tests, and one way to compare numbers."""

import numpy as np
import pytest
from scipy.sparse import coo_array

import bmlib as bm
from bmlib._fast import choice


def close(found, expected, atol=1e-10):
    """Insist on the same shape, and on finite values that agree to `atol`."""
    assert np.shape(found) == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=0, atol=atol, equal_nan=False)


def random_net(seed, n, inputs=(), outputs=(), density=1.0, scale=1.0, symmetric=True):
    rng = np.random.default_rng(seed)
    mask = np.triu(rng.random((n, n)) < density, 1)
    weights = rng.normal(0, scale, (n, n)) * mask
    weights += weights.T if symmetric else rng.normal(0, scale, (n, n)) * mask.T
    biases = rng.normal(0, scale, n)
    return bm.Network(weights, biases, inputs, outputs, mask | mask.T, symmetric=symmetric)


def lattice(side, couplings=1.0):
    """A square lattice of spins that wraps round, with one coupling or one for each bond."""
    site = np.arange(side**2).reshape(side, side)
    ends = np.tile(site.ravel(), 2), np.r_[np.roll(site, 1, 0).ravel(), np.roll(site, 1, 1).ravel()]
    bonds = coo_array((np.broadcast_to(couplings, 2 * side**2), ends), shape=(side**2,) * 2)
    return bm.Network.from_spins(bonds + bonds.T)


def use_kernel(monkeypatch, name):
    if name == "numba":
        pytest.importorskip("numba")
    monkeypatch.setattr(choice, "_has_numba", lambda: name == "numba")
    monkeypatch.setattr(choice, "_REPAYS_LOADING", 0)


def pair(w, biases):
    return bm.Network([[0, w], [w, 0]], biases)


TASKS = {
    "equal": bm.Cases([[0, 1], [1, 0], [1, 1]], [[1, 0], [0, 0], [1, 1]]),
    "unequal": bm.Cases([[0, 1], [1, 0], [1, 1]], [[1, 0], [0, 0], [1, 1]], [0.7, 0.3, 0]),
    "several targets": bm.Cases(
        [[1, 0], [0, 1], [1, 0], [1, 0]], [[1, 0], [0, 0], [0, 1], [1, 0]], [0.1, 0.2, 0.3, 0.4]
    ),
    "no inputs": bm.Cases(None, [[1, 0], [0, 1], [1, 1]], [0.5, 0.3, 0.2]),
    "fractional inputs": bm.Cases([[0.2, 0.9], [1, 0.5]], [[1, 0], [0, 1]]),
}


def task(name, seed=0, **options):
    """One of `TASKS`, on a random network whose roles are not in index order."""
    cases = TASKS[name]
    inputs = [4, 1] if cases.inputs.size else []
    return random_net(seed, 6, inputs, [5, 0], **{"density": 0.8, "scale": 0.7} | options), cases
