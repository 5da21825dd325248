"""A network under a clamp, reduced to its free units.

To a free unit, a clamped neighbour is only more bias. So every method solves the same
small problem: the weights among the free units, and a constant *drive* into each,

    drive_i = b_i + sum_{j clamped} w_ij s_j.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._fast.products import Weights
from ._support import checks
from ._support.checks import Array, Matrix, Units
from ._support.limits import need_memory
from .clamp import ClampLike, as_clamp
from .network import Network


class Result(ABC):
    """Anything that a later run can start from."""

    @abstractmethod
    def _as_start(self, chains: bool) -> Array:
        """Return where it ended, shape ([cases,] n), or with `chains` ([cases,] chains, n)."""


Start = ArrayLike | Result | None


class Problem:
    """What a method has to solve: `net` under `clamp`, reduced to its free units.

    Their energy in case k is ``-s @ weights @ s / 2 - drive[k] @ s``. There is always a case
    axis here; a result loses it again if the clamp had none.

    Attributes
    ----------
    net : Network
    free : ndarray, shape (free,)
        The units that are not clamped, in index order.
    drive : ndarray, shape (cases, free)
        Each one's bias, plus what the clamped units send it.
    springs : ndarray, shape (free,), or None
        Under a nudge, a unit's field also gains ``-springs * p``, where p is its own mean.
        Only a method that is `nudgeable` meets one.

    Examples
    --------
    >>> problem = bm.Problem(bm.examples.chain().network, {0: [0, 1]})
    >>> problem.free, problem.weights.shape, problem.drive.shape
    (array([1, 2]), (2, 2), (2, 2))
    """

    def __init__(self, net: Network, clamp: ClampLike = None) -> None:
        checks.instance("net", net, Network, "bm.Network.layered([2, 4, 1])")
        self.net, self._clamp = net, as_clamp(clamp, net)
        units, values, nudge = self._clamp.units, self._clamp.values, self._clamp.nudge
        self._batched, values = values.ndim == 2, values if values.ndim == 2 else values[None]
        need_memory("a run of so many cases", 8 * len(values) * net.size, "run fewer at a time")
        firm: Any = slice(None)  # the columns that are simply held, in every case
        if nudge is not None:
            firm = ~net._wiring.not_input[checks.unit_indices("clamp", units, net.size)]
        elif np.isnan(values.sum()):
            firm = ~np.isnan(values).any(axis=0)
        self._split = split = net._wiring.split(units[firm])
        self._values, self._weights = values[:, firm], net._weights
        self.free: Units = split.free
        self.drive: Array = np.zeros((len(values), len(self.free)))
        if split.wiring:
            self._weights = Weights(split.wiring, net._weights.values[split.connections])
            self.drive = net._weights.from_clamped(split, self._values)
        self.drive += net.biases[split.free_index]
        self.springs: Array | None = None
        self._held: Array | None = None  # like `drive`: a value where this case alone has one
        if not isinstance(firm, slice):
            targets = np.full(self.drive.shape, np.nan)
            targets[:, self.free.searchsorted(units[~firm])] = values[:, ~firm]
            if nudge is None:
                self._held = targets
            else:
                self.drive += nudge * np.nan_to_num(targets)
                springs = nudge * ~np.isnan(targets)
                self.springs = springs[0] if (springs == springs[0]).all() else springs

    @property
    def weights(self) -> Array:
        """The weights among the free units, as a dense matrix of shape (free, free)."""
        dense: Array = self._weights.dense
        return dense

    @cached_property
    def sparse_weights(self) -> Matrix:
        """The same weights as a SciPy ``csr_array``, with an entry for each connection."""
        return self._weights.sparse.copy()

    @cached_property
    def colours(self) -> list[Units]:
        """Groups of unconnected units, which can be updated together, as places in `free`."""
        order, wiring = self._weights.wiring.by_colour
        return [order[level].copy() for level in wiring.levels]

    def start(self, start: Start = None, chains: int | None = None) -> Array:
        """Turn the `start` of a run into the free units' means, in a new array.

        Returns
        -------
        ndarray, shape (cases, free) or, given `chains`, (cases, chains, free)
            The means. With no start, they are 0.5 throughout.
        """
        return np.array(self._start(start, chains), order="C")

    def need_binary_units(self, what: str) -> None:
        """Insist on a true Boltzmann machine: an energy, and no half-on unit but an input.

        The error names `what`, the method that needs one.
        """
        self.net._need_energy(what)
        self._need_no_nudge(what)
        units, values = self._clamp.units, np.atleast_2d(self._clamp.values)
        between = (values > 0) & (values < 1) & self.net._wiring.not_input[units]
        if between.any():
            case, column = np.argwhere(between)[0]
            raise ValueError(
                f"unit {units[column]} is clamped at {values[case, column]:g}, but under {what} "
                "only an input may lie between 0 and 1; use 0 or 1, or MeanField"
            )

    def _need_no_nudge(self, what: str) -> None:
        if self.springs is not None:
            raise ValueError(f"a nudge needs MeanField, not {what}; use that, or none")

    def _start(self, start: Start, chains: int | None) -> Array:
        """`start`, as a view that takes no memory for what is repeated."""
        means = self._given(start, chains)
        if self._held is None:
            return means
        held = self._held[:, None] if chains else self._held
        return np.where(np.isnan(held), means, held)

    def _given(self, start: Start, chains: int | None) -> Array:
        cases, n = len(self.drive), self.net.size
        shape = (cases, chains, len(self.free)) if chains else self.drive.shape
        if start is None:
            return np.broadcast_to(0.5, shape)
        lead = (cases,) if self._batched else ()
        if isinstance(start, Result):  # its cases must not be taken for chains, or the reverse
            start = start._as_start(bool(chains))
            if start.ndim == 2 + bool(chains) and not lead:
                raise ValueError(
                    f"start is a result for {len(start)} cases, but clamp has no case axis; "
                    "give clamp a value for each case"
                )
            if chains and lead and start.ndim == 2:
                start = np.broadcast_to(start, (cases, *start.shape))
            array = start
        else:
            named = self.net._by_name("start", start) if hasattr(start, "iloc") else start
            array = checks.activities("start", named, copy=False)
        if array.ndim == 3 and not chains:
            array = array.mean(axis=1)
        shapes = [(n,), (*lead, n)] + ([(*lead, chains, n)] if chains else [])
        if array.shape not in [*shapes, (*lead, 1, n) if chains else None]:
            allowed = " or ".join(dict.fromkeys(map(str, shapes)))
            raise ValueError(
                f"start must have shape {allowed} here; found {array.shape}. To start from an "
                f"earlier result, run as many cases{' and chains' if chains else ''} as it has"
            )
        part = self._only_free(array)
        part = part[:, None] if chains and lead and part.ndim == 2 else part
        return part if part.shape == shape else np.broadcast_to(part, shape)

    def _tamed(self, t: float) -> Array:
        """Return the drive, with any that makes its unit certain at T cut down to a size that does.

        A bias of 1e16, given as hard evidence, would leave no digits for the rest of an energy.
        A unit that is held in some cases gets just such a drive in those.
        """
        if self._held is None and np.abs(self.drive).max(initial=0) <= 1e6 * t:
            return self.drive
        most = 1000 * (self._weights.largest_field(np.zeros(1)) + t)
        drive = self.drive.clip(-most, most) if most else self.drive
        if self._held is None:
            return drive
        return np.where(np.isnan(self._held), drive, (2 * self._held - 1) * (most or 1))

    def _need_digits(self, what: str, drive: Array, t: float) -> None:
        """Refuse if rounding in the largest terms of an energy would swamp the smallest."""
        if (largest := self._weights.largest_field(drive)) > 1e12 * t:
            terms = self._weights.values, drive.ravel()
            # A large network is judged by a sample. Terms too small to matter at T are no loss.
            sizes = np.abs(np.concatenate([each[:: 1 + len(each) // 1000] for each in terms]))
            sizes = sizes[sizes > 1e-3 * t]
            if len(lost := sizes[sizes < 1e-12 * largest]) > len(sizes) / 4:
                raise ValueError(
                    f"{what} cannot add terms of {largest:.0e} and {lost.max():.0e} in one energy, "
                    "as rounding would lose the smaller; to hold a unit fixed, clamp it"
                )

    def _only_free(self, whole: Array) -> Array:
        """Cut (..., n) down to (..., free)."""
        return whole[..., self._split.free_index]

    def _with_clamped(self, part: Any, clamped: float | None = None) -> Array:
        """Fill (cases, ..., free) out to (cases, ..., n) with the clamped units' values."""
        whole = np.empty((*part.shape[:-1], self.net.size))
        whole[..., self._split.free_index] = part
        values = self._values[(slice(None), *[None] * (part.ndim - 2))]
        whole[..., self._split.clamped_index] = values if clamped is None else clamped
        return whole

    def _unbatch(self, per_case: Any) -> Any:
        """Make a result read-only, with a case axis exactly when the clamp has one."""
        checks.frozen(per_case)
        return per_case if self._batched else per_case[0]

    def _whole(self, part: Any, clamped: float | None = None) -> Any:
        """Turn what a method found of the free units into what its caller sees."""
        return self._unbatch(self._with_clamped(part, clamped))
