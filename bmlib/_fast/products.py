"""The two products of a network: fields, W x, and co-activities, x x' on the connections.

Each takes the cheapest of three layouts. Where whole layers are joined, runs of the list of
connections are dense *panels* as they stand, and nothing is copied; layers that are joined one to
one make a diagonal panel. Otherwise the weights are spread into a sparse matrix or, if most pairs
are connected, a dense one.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array, diags_array

from .._support.checks import Array, Bits, Matrix, frozen
from .._support.limits import need_memory
from .._support.wiring import Index, Split, Wiring

_CHUNK = 2**20  # numbers handled at a time


class _Panel(NamedTuple):
    """Every unit of one run connected to every unit of another or, if `paired`, to its fellow."""

    rows: slice
    columns: slice
    connections: slice
    paired: bool

    def of(self, values: Array) -> Matrix:
        if self.paired:
            return diags_array(values[self.connections], format="csr")
        return values[self.connections].reshape(self.rows.stop - self.rows.start, -1)


class _Layout:
    """Where a wiring's connections lie in each kind of matrix."""

    def __init__(self, wiring: Wiring) -> None:
        self.size, self.symmetric = wiring.size, wiring.symmetric
        self.rows, self.columns = wiring.rows, wiring.columns

    @cached_property
    def panels(self) -> list[_Panel]:
        """The connections as a few panels, or none if they are not that regular."""
        rows, columns = self.rows, self.columns
        if self.size <= 64 or not len(rows):
            return []
        runs = np.flatnonzero(np.r_[True, (np.diff(rows) != 0) | (np.diff(columns) != 1)])
        width = np.diff(runs, append=len(rows))
        shift, stacked = np.diff(columns[runs]), (np.diff(rows[runs]) == 1) & (np.diff(width) == 0)
        straight, slanted = stacked & (shift == 0), stacked & (shift == 1) & (width[1:] == 1)
        slanted &= ~np.r_[False, straight[:-1]] & ~np.r_[straight[1:], False]
        tops = np.flatnonzero(np.r_[True, ~(straight | slanted)])
        if len(tops) > 32 or 2 * slanted.sum() > len(rows):
            return []
        panels = []
        for k, stop, h in zip(
            runs[tops], [*runs[tops[1:]], len(rows)], np.diff(tops, append=len(runs)), strict=True
        ):
            across = slice(columns[k], columns[stop - 1] + 1)
            paired = h * (across.stop - across.start) > stop - k
            panels.append(_Panel(slice(rows[k], rows[k] + h), across, slice(k, stop), paired))
        return panels

    @cached_property
    def numbered(self) -> Matrix:
        """A sparse matrix that holds each connection's place in the list."""
        small = np.int32 if max(self.size, 2 * len(self.rows)) < 2**31 else np.intp
        ends = np.array([self.rows, self.columns, np.arange(len(self.rows))], small)
        rows, columns, numbers = np.c_[ends[[1, 0, 2]], ends] if self.symmetric else ends
        return csr_array((numbers, (rows, columns)), shape=(self.size, self.size))


_layouts: WeakKeyDictionary[Wiring, _Layout] = WeakKeyDictionary()


def _layout(wiring: Wiring) -> _Layout:
    return _layouts.get(wiring) or _layouts.setdefault(wiring, _Layout(wiring))


class Weights:
    """A number on each connection of a wiring, as the matrix that it stands for."""

    def __init__(self, wiring: Wiring, values: Any) -> None:
        self.wiring, self.values = wiring, values

    def __reduce__(self) -> tuple[Any, ...]:  # without what is cached
        return Weights, (self.wiring, self.values)

    @cached_property
    def dense(self) -> Any:
        wiring, n = self.wiring, self.wiring.size
        if wiring.sparse:
            need_memory(f"a dense matrix for {n:,} units", 8 * n * n, "use sparse_weights")
        matrix = np.zeros((n, n), self.values.dtype)
        matrix[wiring.rows, wiring.columns] = self.values
        if wiring.symmetric:
            matrix[wiring.columns, wiring.rows] = self.values
        return frozen(matrix)

    @cached_property
    def sparse(self) -> Matrix:
        pattern = _layout(self.wiring).numbered
        parts = self.values[pattern.data], pattern.indices, pattern.indptr
        return csr_array(parts, shape=pattern.shape)

    @cached_property
    def single(self) -> "Weights":
        """The same weights in single precision."""
        return Weights(self.wiring, self.values.astype(np.float32))

    @property
    def matrix(self) -> Matrix:
        """Whichever of the two is cheaper."""
        return self.sparse if self.wiring.sparse else self.dense

    @property
    def scattered(self) -> bool:
        """Whether `into` goes through the sparse matrix."""
        return self.wiring.sparse and len(self.values) > 0 and not _layout(self.wiring).panels

    def largest_field(self, drive: Array) -> float:
        """Return a bound on the size of any unit's field, given its `drive` (cases, n)."""
        return float((self._pull + np.abs(drive)).max(initial=0))

    @cached_property
    def _pull(self) -> Any:
        return Weights(self.wiring, np.abs(self.values)).into()(np.ones((1, self.wiring.size)))

    def into(self, units: Index = slice(None), active: Bits | None = None) -> Callable[[Any], Any]:
        """Return the function from activities (k, n) to the sums of w_ij x_j into `units`.

        Units that are not `active` are promised to be 0.
        """
        panels = _layout(self.wiring).panels if self.wiring.size > 64 else None
        if not panels and len(self.values):
            if self.wiring.sparse:
                whole = isinstance(units, slice) and units == slice(None)
                return partial(_sparse_product, self.sparse if whole else self.sparse[units])
            return self.dense[units].T.__rmatmul__  # type: ignore[no-any-return]
        if not isinstance(units, slice):
            everywhere = self.into(active=active)
            return lambda x: everywhere(x)[:, units]
        first, stop, _ = units.indices(self.wiring.size)
        directed = [(p.rows, p.columns, p.of(self.values)) for p in panels or []]
        if self.wiring.symmetric:
            directed += [(source, to, matrix.T) for to, source, matrix in directed]
        pieces = []
        for to, source, matrix in directed:
            low, high = max(first, to.start), min(stop, to.stop)
            if low < high and (active is None or active[source].any()):
                rows = matrix[low - to.start : high - to.start]
                pieces.append((slice(low - first, high - first), source, rows.T))
        return partial(_panel_product, pieces, stop - first)

    def sent(self, i: Any, s: Array) -> Any:
        """Return sum_j w_ij s_j in each row of `s`; there may be an `i` for each."""
        w, alike = self.matrix, isinstance(i, int)
        if not self.wiring.sparse:
            return s @ w[i] if alike else np.vecdot(s, w[i])
        ends = w.indptr[np.broadcast_to(i, len(s)) + 1]
        lengths = ends - w.indptr[i]
        row = np.repeat(np.arange(len(s)), lengths)
        entry = np.arange(len(row)) + (ends - lengths.cumsum())[row]
        return np.bincount(row, w.data[entry] * s[row, w.indices[entry]], len(s))

    def from_clamped(self, split: Split, values: Array) -> Any:
        """Return what the clamped units, at `values` (k, clamped), send to the free ones."""
        n, k, panels = self.wiring.size, values.shape[1], _layout(self.wiring).panels
        x, held = values, split.clamped_index
        runs = [run for panel in panels for run in panel[:2]]
        leading = isinstance(held, slice) and held.start == 0
        if not (panels and leading) or any(run.start < k < run.stop for run in runs):
            x = np.zeros((len(values), n))  # otherwise no free unit's column is read
            x[:, held] = values
        return self.into(split.free_index, split.is_clamped)(x)

    def quadratic(self, x: Any) -> Array:
        """Return the sum over connections of w_ij x_i x_j, for `x` of shape (..., n)."""
        table, fields = x.reshape(int(np.prod(x.shape[:-1])), x.shape[-1]), self.into()
        total, step = np.empty(len(table)), _CHUNK // (x.shape[-1] + 1) + 1
        for first in range(0, len(table), step):
            some = table[first : first + step].astype(np.float64, copy=False)
            total[first : first + step] = np.einsum("ki,ki->k", fields(some), some)
        return total.reshape(x.shape[:-1]) / 2

    def laid_out(self, x: Any, dtype: Any = np.float64) -> Any:
        """Copy activities (k, n) into the order in memory that `into` multiplies fastest."""
        return np.array(x, dtype, order="F" if self.scattered else "C")


def _sparse_product(matrix: Matrix, x: Array) -> Any:
    return (matrix @ x.T).T


def _panel_product(pieces: list[tuple[slice, slice, Array]], width: int, x: Array) -> Array:
    if len(pieces) == 1 and pieces[0][2].shape[1] == width:
        _, source, transposed = pieces[0]
        if len(x) <= 16:  # BLAS is quicker with so thin a matrix on the right
            return (transposed.T @ x[:, source].T).T
        return x[:, source] @ transposed
    total = np.zeros((len(x), width), x.dtype)
    for to, source, transposed in pieces:
        total[:, to] += x[:, source] @ transposed
    return total


def products(wiring: Wiring, x: Any, y: Any) -> Array:
    """For each connection (i, j), return the sum over k of x[k, i] y[k, j]."""
    panels = _layout(wiring).panels if wiring.size > 64 else None
    if not panels and not wiring.sparse:
        return np.asarray((x.T @ y)[wiring.rows, wiring.columns])
    total = np.empty(len(wiring.rows), x.dtype)
    if panels:
        for panel in panels:
            if panel.paired:
                total[panel.connections] = (x[:, panel.rows] * y[:, panel.columns]).sum(axis=0)
            else:
                np.matmul(x[:, panel.rows].T, y[:, panel.columns], out=panel.of(total))
        return total
    x, y, step = x.T.copy(), y.T.copy(), _CHUNK // len(x) + 1
    for first in range(0, len(total), step):
        some = slice(first, first + step)
        total[some] = np.einsum("ck,ck->c", x[wiring.rows[some]], y[wiring.columns[some]])
    return total


def weighted_products(wiring: Wiring, mass: Array, x: Any) -> Array:
    """For each connection, return the sum of mass * x_i x_j; `x` has shape (*mass.shape, n)."""
    mass, x = mass.reshape(-1, 1), x.reshape(mass.size, wiring.size)
    if x.dtype == bool and wiring.size > 64 and 32 < len(x) < 2**24 and (mass == mass[0]).all():
        bits = x.astype(np.float32)  # in which counts are exact
        return np.asarray(np.multiply(products(wiring, bits, bits), mass[0, 0], dtype=np.float64))
    total: Array = products(wiring, x * mass, x.astype(np.float64, copy=False))
    return total
