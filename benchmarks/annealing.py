"""`anneal` against dwave-samplers and OpenJij."""

from collections.abc import Callable, Iterator
from functools import partial
from unittest import mock

import dimod
import numpy as np
import openjij
from dwave.samplers import SimulatedAnnealingSampler

import bmlib as bm
from bmlib._fast import choice

from .timing import Row, agree, interleaved, spin_glass

SWEEPS = {64: 1000, 256: 1000, 1024: 200}
HOT, COLD = 2.0, 0.1  # the glass freezes at T = 1

Side = Callable[[int], np.ndarray]
"""Anneals that many chains, and returns their final energies."""


def rows() -> Iterator[Row]:
    """Time the same sweeps, down the same schedule, each side given its own kind of model."""
    for n, sweeps in SWEEPS.items():
        sides = _sides(spin_glass(n), np.geomspace(HOT, COLD, sweeps))
        ours, plain, dwave, jij = (side(128) for side in sides)
        agree("the two kernels' energies", ours, plain, 1e-9)
        # dwave-samplers makes the same moves as we do. OpenJij makes Metropolis moves, which
        # share the equilibrium but reach it a little sooner.
        error = np.sqrt((ours.var() + dwave.var()) / 128)
        agree("our mean energy and dwave-samplers'", ours.mean(), dwave.mean(), 5 * error)
        agree("our mean energy and OpenJij's", ours.mean(), jij.mean(), 0.02 * abs(jij.mean()))
        for chains in (1, 128):
            fast, slow, *peers = interleaved(*(partial(side, chains) for side in sides))
            work = f"anneal, {n} units, {chains} chain{'s' * (chains > 1)}"
            rival = "dwave-samplers" if peers[0] < peers[1] else "OpenJij"
            yield Row(work, rival, fast, min(peers), floor=2, aim=5)
            if chains > 1:
                yield Row(f"{work}, no numba", "dwave-samplers", slow, peers[0], floor=0.7, aim=1)


def _sides(net: bm.Network, temperatures: np.ndarray) -> list[Side]:
    model = dimod.BinaryQuadraticModel(-net.biases, -np.triu(net.weights), 0, "BINARY")
    dense = openjij.BinaryQuadraticModel(
        dict(model.linear), dict(model.quadratic), 0, "BINARY", sparse=False
    )
    schedule = [[1 / temperature, 1] for temperature in temperatures]

    def ours(chains: int) -> np.ndarray:
        return bm.anneal(net, temperatures, chains, rng=0).energies

    def without_numba(chains: int) -> np.ndarray:
        with mock.patch.object(choice, "_has_numba", lambda: False):
            return ours(chains)

    def dwave(chains: int) -> np.ndarray:
        found = SimulatedAnnealingSampler().sample(
            model,
            num_reads=chains,
            beta_schedule_type="custom",
            beta_schedule=1 / temperatures,
            proposal_acceptance_criteria="Gibbs",
            seed=1,
        )
        return np.asarray(found.record.energy)

    def jij(chains: int) -> np.ndarray:
        found = openjij.SASampler().sample(dense, num_reads=chains, schedule=schedule, sparse=False)
        return np.asarray(found.record.energy)

    return [ours, without_numba, dwave, jij]
