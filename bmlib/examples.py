"""The networks that the book studies, by name.

Each function returns ``(network, cases)``, except `lattice`, which has no cases. Units are ordered
inputs, hidden, outputs. All but `chain` and `lattice` were chosen to show a phenomenon, and are not
typical.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ._support import checks
from ._support.limits import need_memory
from .cases import Cases
from .network import Network
from .tasks import xor

__all__ = [
    "Example",
    "chain",
    "eq41",
    "fig1_two_cases",
    "fig1_xor",
    "fig3_three_free_units",
    "fig3_two_free_units",
    "lattice",
    "xor_trained_cold_async",
    "xor_trained_warm",
]


class Example(NamedTuple):
    """A network, and the cases that it is studied on."""

    network: Network
    """The network."""
    cases: Cases
    """Its cases."""


def chain() -> Example:
    """The book's running network: input, hidden and output in a row, asked to copy its input.

    Returns
    -------
    Example
        The network, of 3 units, and its 2 cases.

    Examples
    --------
    >>> net, cases = bm.examples.chain()
    >>> net.weights[0, 1].item(), net.weights[1, 2].item(), net.biases.tolist()
    (2.0, 3.0, [-1.0, -2.0, -1.0])
    """
    return Example(_row([2, 3], [-1, -2, -1]), Cases([0, 1], [0, 1]))


def eq41() -> Example:
    """Five units, all connected but the two inputs, on which to check eq. 4.1.

    Returns
    -------
    Example
        The network, of 5 units, and its one case.
    """
    weights = np.zeros((5, 5))
    weights[:4, 2:] = [[0.6, -0.9, -0.7], [-1.3, 5.0, 0.3], [0, -0.6, 0.7], [0, 0, 0.8]]
    weights += weights.T
    net = Network(weights, [0, 0, -0.4, -0.8, 1.5], [0, 1], [4], weights != 0)
    return Example(net, Cases([[1, 1]], [1]))


def fig1_two_cases() -> Example:
    """Fig. 1 with exactly two cases: the one hit among 15,000 random three-unit chains.

    Returns
    -------
    Example
        The network, of 3 units, and its 2 cases.
    """
    return Example(_row([0.9, -4.0], [0, -2.3, 0.1]), Cases([0, 1], [0, 1]))


def fig1_xor() -> Example:
    """Fig. 1 on XOR: four good estimates whose resultant points uphill.

    It is one of 93 such networks among 8,000 random 2-2-1 networks.

    Returns
    -------
    Example
        The network, of 5 units, and its 4 cases.
    """
    net = _two_layers([[-1.1, 2.3], [-0.3, -0.5]], [0.1, -1.1], [-0.3, -0.2, 0.5])
    return Example(net, xor())


def fig3_two_free_units(w: float = 0.0) -> Example:
    """The smallest network with a barrier, as in Fig. 3; `w` is the weight from the input.

    The two cases are the two possible targets for an input of 1.

    Returns
    -------
    Example
        The network, of 3 units, and its 2 cases.
    """
    return Example(_row([w, 10], [0, -5, -3]), Cases([1, 1], [0, 1]))


def fig3_three_free_units(w: float = 0.0) -> Example:
    """A chain whose F* jumps with `w`, from a cold start, under both update rules.

    Returns
    -------
    Example
        The network, of 4 units, and its one case.
    """
    return Example(_row([w, 10, 8], [0, -5, -10, -1]), Cases([1], [1]))


def lattice(side: int, coupling: float = 1.0, field: float = 0.0) -> Network:
    """The Ising model on a square lattice whose opposite edges are joined.

    In spins z = 2s - 1, ``energy + offset`` is ``-coupling * sum z_i z_j - field * sum z_i``,
    where the first sum counts each pair of neighbours once.

    Parameters
    ----------
    side : int
        The units along an edge: 3 or more, so that each has four different neighbours.
        The unit in a given row and column is number ``row * side + column``.
    coupling, field : float
        J and h. Each weight is 4J, and each bias is 2h - 8J.

    Returns
    -------
    Network
        It has ``side**2`` units, all hidden, and stores only its ``2 * side**2`` connections.

    Examples
    --------
    >>> net = bm.examples.lattice(64)
    >>> net
    Network(0 inputs, 4096 hidden, 0 outputs, 8192 connections)
    >>> float(net.energy(np.ones(4096)) + net.offset) / 4096
    -2.0
    """
    side = checks.count("side", side, least=3)
    for name, value in (("coupling", coupling), ("field", field)):
        if checks.finite(name, value).ndim:
            raise ValueError(f"{name} must be one number, for the whole lattice; found {value!r}")
    n = side * side
    need_memory(f"a lattice of side {side:,}", 400 * n, "use a smaller side")
    units = np.arange(n).reshape(side, side)
    neighbours = [np.roll(units, step, axis).ravel() for step in (1, -1) for axis in (0, 1)]
    pairs = np.tile(units.ravel(), 4), np.concatenate(neighbours)
    couplings = sparse.csr_array((np.full(4 * n, float(coupling)), pairs), shape=(n, n))
    return Network.from_spins(couplings, np.full(n, float(field)))


def xor_trained_cold_async() -> Example:
    """A network trained on XOR from one fixed start, which is right under ``"async"`` only.

    Returns
    -------
    Example
        The network, of 7 units, and its 4 cases.
    """
    net = _two_layers(
        [[-7.374, 0.384, -2.882, -0.822], [-7.124, 1.232, -3.399, -1.048]],
        [-7.491, -8.432, 4.761, 3.194],
        [6.557, 2.785, 3.102, -0.325, 0.568],
    )
    return Example(net, xor())


def xor_trained_warm() -> Example:
    """A network trained on XOR with warm starts, which is right from its cached states only.

    Returns
    -------
    Example
        The network, of 7 units, and its 4 cases.
    """
    net = _two_layers(
        [[-3.135, -2.554, -2.303, -2.525], [-3.048, -2.557, -2.515, -2.522]],
        [-5.84, -6.457, -2.384, 12.733],
        [0.71, 0.655, -2.18, -0.811, -5.796],
    )
    return Example(net, xor())


def _row(weights: list[float], biases: list[float]) -> Network:
    links, mask = np.diag(checks.finite("w", weights), 1), np.diag(np.ones(len(weights)), 1)
    return Network(links + links.T, biases, [0], [len(weights)], mask + mask.T)


def _two_layers(first: list[list[float]], second: list[float], biases: list[float]) -> Network:
    net = Network.layered([len(first), len(second), 1], scale=0)
    return net.with_parameters(np.concatenate([np.ravel(first), second, biases]))
