"""The connections among the free units, as `TAP` and `Bethe` walk them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..pairs import Tables
from ..problem import Problem
from ..results import Equilibrium, State, result
from .limits import need_memory

_TABULATED = 64  # up to so many free units, a result has a dense table of pairs


class Links:
    """Each connection, once in each direction. Entry e leads into unit ``i[e]`` from ``j[e]``.

    Arrays have a row for each entry or unit, and a column for each case. The weights `w` and the
    `drive` have been divided by T, and are refused if they then pass `largest`.
    """

    def __init__(self, problem: Problem, t: float, method: str, largest: float) -> None:
        if not problem.net.symmetric:
            raise ValueError(
                f"{method} needs symmetric weights, as others have no energy; use MeanField"
            )
        problem._need_no_nudge(method)
        self.problem, self.t = problem, t
        self.matrix = matrix = problem.sparse_weights.sorted_indices()
        cases, free = problem.drive.shape
        each = 8 * matrix.nnz + 2 * free**2 * (matrix.nnz > 0 and free <= _TABULATED)
        need_memory(f"{method}'s pairs", 8 * cases * each, "run fewer cases at a time")
        if max(abs(matrix.data).max(initial=0), abs(problem.drive).max(initial=0)) / largest > t:
            raise ValueError(
                f"a weight or a field is over {largest:g} times T; raise the temperature"
            )
        self.degree = np.diff(matrix.indptr)
        self.i, self.j = np.repeat(np.arange(free), self.degree), matrix.indices
        self.w, self.drive = matrix.data[:, None] / t, problem.drive.T / t
        self.rounding = 1e-15 * (abs(matrix).sum(axis=1)[:, None] / t + abs(self.drive))

    def groups(self) -> Iterator[tuple[Any, Any, Any]]:
        """For each colour, yield its connected units, their entries, and where each one's begin."""
        for colour in self.problem.colours:
            units = colour[self.degree[colour] > 0]
            sizes = self.degree[units]
            firsts = sizes.cumsum() - sizes
            entries = np.arange(sizes.sum()) + np.repeat(self.matrix.indptr[units] - firsts, sizes)
            if len(units):
                yield units, entries, firsts

    def state(
        self, means: Any, pairs: Any, free_energy: Any, converged: Any, doubt: str = ""
    ) -> State:
        """Make a result of the units' means, the entries' co-activities, and F*."""
        from scipy.sparse.csgraph import connected_components

        problem, means, pairs = self.problem, means.T, pairs.T
        if not self.matrix.nnz:
            return State.from_means(problem, means, self.t, free_energy=free_energy)
        if len(problem.free) <= _TABULATED:
            tables: Any = means[:, :, None] * means[:, None]
            tables[:, self.i, self.j] = pairs
            joined = self.matrix.toarray() != 0
            _, part = connected_components(joined, directed=False)
            unknown = (part[:, None] == part) & ~joined  # by way of others, so not independent
        else:
            unknown = False
            where = self.j, self.matrix.indptr
            tables = [csr_array((row, *where), self.matrix.shape) for row in pairs]
        known = Tables(tables.__getitem__, np.arange(len(means)), unknown)
        found = result(problem, means, self.t, known, free_energy, True)
        return Equilibrium.extending(found, converged=converged, doubt=doubt)
