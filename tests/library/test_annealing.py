"""`anneal`'s own schedule, its best states, and Metropolis's moves."""

import itertools

import numpy as np
import pytest

import bmlib as bm

from .support import close, lattice, pair, random_net


def penalties():
    """Small rewards for being on, and large penalties for being on together."""
    net = random_net(0, 16, scale=50)
    return net.replace(weights=-abs(net.weights), biases=abs(net.biases) / 5)


def two_scales():
    net, size = random_net(1, 16), np.repeat([100, 1], 8)
    return net.replace(weights=net.weights * np.minimum.outer(size, size), biases=net.biases * size)


@pytest.mark.parametrize("make", [lambda: random_net(0, 16), penalties, two_scales])
def test_the_chosen_schedule_finds_the_lowest_state(make):
    net = make()
    lowest = net.energy(list(itertools.product([0, 1], repeat=16))).min()
    found = bm.anneal(net, rng=0)
    assert np.isclose(found.best_energies, lowest, rtol=1e-12).mean() > 0.5
    close(found.best_energies, net.energy(found.best_states))
    assert (found.best_energies <= found.energies + 1e-9).all()


def test_a_hidden_ground_state_of_a_lattice_is_found():
    """Turning some spins of a ferromagnet over leaves a state that satisfies every bond."""
    spins = np.random.default_rng(0).choice([-1, 1], (16, 16))
    net = lattice(16, np.r_[spins * np.roll(spins, 1, 0), spins * np.roll(spins, 1, 1)].ravel())
    assert (bm.anneal(net, rng=0).best_energies + net.offset == -512).mean() > 0.3


@pytest.mark.parametrize("scale", [2.0**-400, 2.0**-20, 2.0**30, 2.0**400])
def test_the_scale_of_the_weights_makes_no_difference(scale):
    net = random_net(0, 30)
    plain, scaled = (
        bm.anneal(net.with_parameters(net.parameters * k), sweeps=40, rng=0) for k in (1, scale)
    )
    np.testing.assert_allclose(scaled.temperatures / scale, plain.temperatures, rtol=1e-9)
    close(scaled.best_states, plain.best_states, 0)
    assert (np.diff(plain.temperatures) <= 0).all() and plain.temperatures[-1] == 0


@pytest.mark.parametrize("sweeps", [1, 2, 3, 50])
@pytest.mark.parametrize("clamp", [None, {0: [0, 1]}, {0: 1, 1: 0}])
@pytest.mark.parametrize("w", [0, 1])
def test_a_schedule_is_found_even_with_little_to_go_on(sweeps, clamp, w):
    found = bm.anneal(pair(w, [0, 0]), sweeps=sweeps, clamp=clamp, rng=0)
    assert len(found.temperatures) == sweeps and np.isfinite(found.temperatures).all()
    assert found.best_states.shape == found.states.shape


def test_metropolis_tries_19_times_in_20_and_goes_up_by_the_boltzmann_factor(kernel):
    net = bm.Network(np.zeros((2, 2)), [1, -1])
    found = bm.anneal(net, [2], 40_000, 0, start=[0, 0], moves="metropolis")
    close(found.states.mean(axis=0), [0.95, 0.95 * np.exp(-1 / 2)], 0.012)  # 5 standard errors


@pytest.mark.parametrize("n", [30, 100])
def test_the_walls_on_a_ferromagnetic_ring_meet(n):
    bonds = np.roll(np.eye(n), 1, axis=0)
    net = bm.Network.from_spins(bonds + bonds.T)
    assert (bm.anneal(net, rng=0).best_energies + net.offset == -n).mean() > 0.2


def test_settings_that_disagree_are_refused():
    with pytest.raises(ValueError, match="leave it or sweeps out"):
        bm.anneal(pair(1, [0, 0]), [1, 0], sweeps=5)
    with pytest.raises(ValueError, match="moves must be one of"):
        bm.anneal(pair(1, [0, 0]), moves="glauber")
