"""`anneal` on sparse graphs against dwave-samplers, and `Gibbs` against a NumPy checkerboard."""

from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
from dwave.samplers import SimulatedAnnealingSampler

import bmlib as bm
from bmlib._fast import choice

from .graphs import lattice, max_cut
from .timing import Row, agree, interleaved

CHAINS = 32


def rows() -> Iterator[Row]:
    """Both sides make Metropolis moves down one schedule, from above freezing to below it."""
    for name, net, temperatures, counts, floor, aim in [
        ("2D glass", lattice(25, 32), _cooling(2.5, 1000), (1, CHAINS), 1.3, 3),
        ("2D glass", lattice(100, 100), _cooling(2.5, 200), (1, CHAINS), 1.3, 3),
        ("3D glass", lattice(8, 10, 10), _cooling(3, 1000), (1, CHAINS), 1.3, 3),
        ("3D glass", lattice(20, 20, 25), _cooling(3, 200), (1, CHAINS), 1.3, 3),
        ("max-cut", max_cut(800), _cooling(10, 1000), (1, CHAINS), 1.3, 3),
        ("max-cut", max_cut(10_000), _cooling(35, 100), (1, CHAINS), 1.3, 3),
        ("max-cut from T = 5", max_cut(800), np.geomspace(5, 0.2, 500), (16, 32, 64), 1.5, 5),
    ]:
        sides = partial(_ours, net, temperatures), partial(_dwave, bm.to_dimod(net), temperatures)
        ours, theirs = (side(CHAINS) for side in sides)
        error = np.sqrt((ours.var() + theirs.var()) / CHAINS)
        agree(f"the mean energies of the {name}", ours.mean(), theirs.mean(), 5 * error)
        for chains in counts:
            times = interleaved(*(partial(side, chains) for side in sides), seconds=1)
            work = f"anneal, {name}, {net.size:,} units, {chains} chain{'s' * (chains > 1)}"
            yield Row(work, "dwave-samplers", times[0], times[1], floor, aim)
    yield from _checkerboard_rows()


def _cooling(hot: float, sweeps: int) -> np.ndarray:
    return np.geomspace(hot, hot / 20, sweeps)


def _ours(net: bm.Network, temperatures: np.ndarray, chains: int) -> np.ndarray:
    return bm.anneal(net, temperatures, chains, rng=0, moves="metropolis").energies


def _dwave(model: Any, temperatures: np.ndarray, chains: int) -> np.ndarray:
    found = SimulatedAnnealingSampler().sample(
        model, num_reads=chains, beta_schedule_type="custom", beta_schedule=1 / temperatures, seed=1
    )
    return np.asarray(found.record.energy)


def _checkerboard_rows(side: int = 128, T: float = 3.0, sweeps: int = 100) -> Iterator[Row]:
    net, black = lattice(side, side, glass=False), np.indices((side, side)).sum(axis=0) % 2 == 0

    def ours(order: Any) -> np.ndarray:
        with mock.patch.object(choice, "_has_numba", lambda: False):
            states = bm.Gibbs(T, sweeps, 16, 0, burn_in=0, order=order).run(net).states
        return 2 * states.reshape(16, side, side) - 1

    def plain() -> np.ndarray:
        rng = np.random.default_rng(0)
        spins = rng.choice(np.array([-1, 1], np.int8), (16, side, side))
        chance = 1 / (1 + np.exp(-2 * np.arange(-4, 5) / T))
        for _ in range(sweeps):
            noise = rng.random(spins.shape)
            for colour in (black, ~black):
                field = sum(np.roll(spins, step, axis) for step in (1, -1) for axis in (1, 2))
                spins = np.where(colour, np.int8(2) * (noise < chance[field + 4]) - 1, spins)
        return spins

    calls = partial(ours, "colour"), partial(ours, "index"), plain
    bonds = np.array([(spins * np.roll(spins, 1, 1)).mean() for spins in (c() for c in calls)])
    agree("the lattice's mean bonds", bonds[:2], bonds[2], 0.015)
    *mine, theirs = interleaved(*calls)
    # Colour order is the checkerboard's own sweep. Index order is another, shown for its cost.
    for order, seconds, floor in zip(("colour", "index"), mine, (1 / 1.5, 0), strict=True):
        work = f"`Gibbs`, {side}×{side} lattice, 16 chains, {order} order, no numba"
        yield Row(work, "a NumPy checkerboard", seconds, theirs, floor, aim=1)
