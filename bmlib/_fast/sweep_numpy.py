"""The NumPy sampler: all the chains, and a block of units, in each matrix product.

A block is a level of the wiring if those are few. Otherwise it is a run of units, and a unit
must see the new states of those before it. So guess that none changes, update them all, and
repeat from the result until it stands. The first unit is right after one round, the second
after two, and so on, so this ends exactly where updating one at a time would; in practice a
few rounds are enough.
"""

from functools import cached_property
from typing import Any

import numpy as np

from .._support.checks import Array, Bits
from .noise import Noise, fill, numbered
from .products import Weights

_WIDTH = 32  # units to a run; half as many if chains outnumber units, when arithmetic is the cost


class NumpySweeper:
    """Chains that stand at `states` (chains, free); each call sweeps them on, in index order."""

    def __init__(self, weights: Weights, drive: Array, states: Bits, fill: Any = fill) -> None:
        self.weights, self.drive, self.fill = weights, drive, fill
        self.s = weights.laid_out(states, drive.dtype)
        self.places = weights.laid_out(numbered(*states.shape), np.uint32)

    def __call__(self, noise: Noise, energies: bool) -> tuple[Bits, Array]:
        thresholds = noise.thresholds(self.places, self.fill)
        samples, changes = np.empty_like(thresholds, np.bool_), np.zeros(thresholds.shape[:2])
        for k, threshold in enumerate(thresholds):
            self._by_blocks(threshold, noise.signed[k], changes[k] if energies else None)
            np.greater(self.s, 0, out=samples[k])
        return samples, changes

    def _by_blocks(self, threshold: Any, signed: bool, change: Array | None) -> None:
        s = self.s
        if signed:
            threshold = threshold * (1 - 2 * s)
        if change is not None:
            before, fields = s.copy("K"), np.empty_like(s)
        for units, sent, drive, inner in self._blocks:
            field, bar = sent(s), threshold[:, units]
            field += drive
            new = field > bar  # eq. 2.1
            if inner is not None:
                field -= s[:, units] @ inner
                short = bar - field.astype(np.float64, copy=False)
                while True:
                    guess, gained = new, new.astype(s.dtype) @ inner
                    new = short < gained
                    if guess.tobytes() == new.tobytes():
                        break
                if change is not None:
                    field += gained
            if change is not None:
                fields[:, units] = field
            s[:, units] = new
        if change is not None:
            before -= s
            change += np.einsum("cj,cj->c", before, fields, dtype=np.float64)

    @cached_property
    def _blocks(self) -> list[tuple[Any, ...]]:
        """Each block's units, what is sent to them, their drive, and the weights among them."""
        weights, (chains, free) = self.weights, self.s.shape
        firsts = range(0, free, width := _WIDTH // 2 if chains > free else _WIDTH)
        by_runs = len(weights.wiring.levels) > 2 * len(firsts)
        blocks = []
        for units in [slice(k, k + width) for k in firsts] if by_runs else weights.wiring.levels:
            inner = weights.matrix[units, units] if by_runs else None
            if inner is not None:
                inner = np.triu(inner.toarray() if weights.wiring.sparse else inner)
            drive = weights.laid_out(self.drive[:, units], self.drive.dtype)
            blocks.append((units, weights.into(units), drive, inner))
        return blocks
