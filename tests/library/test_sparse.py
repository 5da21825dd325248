"""Networks made from their connections, spins and labels."""

import itertools
import pickle

import numpy as np
import pytest
from scipy import sparse

import bmlib as bm
from bmlib._support.wiring import Wiring

from .support import close, lattice, random_net

NETS = {
    "scattered": lambda: random_net(0, 150, [3, 0], [149, 7], density=0.01),
    "layered": lambda: bm.Network.layered([2, 140, 3, 2], rng=0, scale=0.5),
    "asymmetric": lambda: random_net(0, 150, [3, 0], [149, 7], density=0.01, symmetric=False),
}


@pytest.mark.parametrize(
    "kind", [sparse.csr_array, sparse.coo_matrix, sparse.lil_array, sparse.dok_array]
)
def test_a_sparse_matrix_gives_the_connections_that_it_stores(kind):
    dense = random_net(0, 9, density=0.4)
    net = bm.Network(kind(dense.weights), dense.biases)
    close(net.weights, dense.weights, 0)
    close(net.mask * 1, dense.mask * 1, 0)
    close(net.sparse_weights.toarray(), dense.weights, 0)


def test_a_stored_zero_is_a_connection_that_can_learn(tmp_path):
    net = bm.Network(sparse.coo_array(([0.0, 0.0], ([0, 2], [2, 0])), shape=(3, 3)))
    net.save(tmp_path / "net.npz")
    for each in (net, bm.Network.load(tmp_path / "net.npz"), bm.Network(net.sparse_weights)):
        assert np.argwhere(each.mask).tolist() == [[0, 2], [2, 0]]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([[0, 1], [0, 0]], "triangular"),
        ([[0, 1], [2, 0]], "must be symmetric"),
        ([[1, 0], [0, 0]], "zero diagonal"),
        ([[0, np.nan], [np.nan, 0]], "holds nan"),
        ([[0, 1, 0], [1, 0, 0]], "square"),
    ],
)
def test_a_bad_sparse_matrix_is_named(table, message):
    with pytest.raises(ValueError, match=message):
        bm.Network(sparse.csr_array(np.array(table)))


@pytest.mark.parametrize("name", NETS)
def test_how_a_network_is_stored_changes_no_result(name, monkeypatch):
    cases = bm.Cases([[0, 1], [1, 0.5], [1, 1]], [[1, 0], [0, 0], [0, 1]])

    def results():
        net, methods = NETS[name](), [bm.MeanField(2), bm.MeanField(2, "sync")]
        methods += [bm.Gibbs(1, 3, 4, 0, burn_in=1)] * net.symmetric + [bm.Exact()] * (
            name == "layered"
        )
        rule = bm.Rule(rate=0.1, centre=True, loop_decay=0.1)
        found = [bm.train(net, cases, m, 2, rule).network.weights for m in methods]
        found += [m.run(net, {9: 1}).energy for m in methods if net.symmetric]
        return net._wiring.sparse, found

    was_sparse, found = results()
    monkeypatch.setattr(Wiring, "sparse", False)
    monkeypatch.setattr("bmlib._fast.products._Layout.panels", [])
    is_sparse, expected = results()
    assert was_sparse and not is_sparse
    for ours, theirs in zip(found, expected, strict=True):
        close(ours, theirs, 1e-8)


def test_a_network_too_large_to_be_dense_goes_everywhere(tmp_path):
    net = lattice(150, 0.1).replace(outputs=[0, 1])
    with pytest.raises(ValueError, match="use sparse_weights"):
        _ = net.weights
    cases = bm.Cases(None, [[1, 1], [0, 0]])
    for method in (
        bm.MeanField(tol=1e-3),
        bm.MeanField(1, "sync", 1e-3),
        bm.Gibbs(1, 4, 20, 0, burn_in=2),
    ):
        assert bm.gradient(net, cases, method).parameters[0] < 0  # the two outputs agree
    bm.train(net, cases, method, 1).save(tmp_path / "run.npz")
    back = pickle.loads(pickle.dumps(bm.Run.load(tmp_path / "run.npz").network))
    assert back.sparse_weights[0, 1] > 0.4 and back.sparse_weights.nnz == 4 * 150**2
    with pytest.raises(ValueError, match="Exact takes at most"):
        bm.Exact().run(net)
    assert bm.Exact().run(net, bm.Clamp(range(3, net.size), np.ones(net.size - 3))).means[0] > 0.6


def test_a_lattice_has_two_colours_and_agrees_with_enumeration(kernel):
    order, wiring = lattice(16)._wiring.by_colour
    assert len(wiring.levels) == 2 and len({sum(divmod(k, 16)) % 2 for k in order[:128]}) == 1
    net = lattice(4, 0.25)
    found = bm.Gibbs(1, 500, 100, 0, order="colour").run(net)
    close(found.pair_moments, bm.Exact().run(net).pair_moments, 0.02)


def test_a_restricted_machine_joins_its_two_layers_and_nothing_else():
    net = bm.Network.restricted(30, 20, rng=0, scale=0.5)
    layer = np.arange(50) < 30
    assert (net.mask == (layer[:, None] != layer)).all()
    assert net.outputs.tolist() == list(range(30)) and not len(net.inputs)
    close(net.weights[:30, 30:].std(), 0.5, 0.05)


def test_spins_have_the_same_energy_constant_and_all():
    source, states = random_net(0, 4), np.array(list(itertools.product([0, 1], repeat=4)))
    j, h, x = source.weights, source.biases, 2 * states - 1
    net = bm.Network.from_spins(j, h, 2.5)
    close(net.energy(states) + net.offset, 2.5 - (x @ j * x).sum(axis=1) / 2 - x @ h)
    for found, given in zip(net.to_spins(), (j, h, 2.5), strict=True):
        close(found, given)
    close(net.to_spins(sparse=True).couplings.toarray(), j)


def test_a_clamp_may_name_units_by_label():
    net = random_net(0, 3).replace(labels=["x", ("h", 1), "y"])
    close(bm.Exact().run(net, {"y": 1, ("h", 1): 0}).means, bm.Exact().run(net, {2: 1, 1: 0}).means)
    with pytest.raises(ValueError, match="'z', which is no unit's label"):
        bm.Exact().run(net, {"z": 1})
    with pytest.raises(ValueError, match="names unit 0 twice"):
        bm.Exact().run(net, {"x": 1, 0: 0})


def test_an_integer_that_could_be_a_label_is_refused():
    net = random_net(0, 3).replace(labels=[1, 0, 2])
    with pytest.raises(ValueError, match=r"number of unit 0 or the label of unit 1.*clamp_labels"):
        bm.Exact().run(net, {0: 1})
    assert bm.Exact().run(net, bm.Clamp([0], [1])).means[0] == 1
    assert bm.Exact().run(net, {2: 1}).means[2] == 1
    assert bm.Exact().run(net, net.clamp_labels({0: 1})).means[1] == 1
