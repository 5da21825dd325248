"""What running a network returns.

Every attribute gains a leading case axis when the clamp has one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, wraps
from typing import Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from ._support import checks
from ._support.checks import Array, Bits, Matrix
from ._support.connections import matrix
from ._support.doubts import Doubts
from ._support.joined import Parts
from ._support.limits import need_memory
from .pairs import Independent, Mixture, Pairs, Tables
from .problem import Problem, Result


def derived(find: Callable[[Any], Array]) -> "cached_property[Array]":
    """Make an attribute that is found on first use: part by part, if the cases were run apart."""

    @wraps(find)
    def found(state: "State") -> Array:
        if isinstance(parts := state._pairs, Parts):
            return parts.in_order([getattr(part, find.__name__) for part in parts.states])
        return find(state)

    return cached_property(found)


@dataclass(frozen=True, eq=False)
class State(Result):
    """What every method finds.

    A method of your own makes one by `from_means`, `from_pairs`, `from_listing` or
    `Samples.from_trace`, and can add attributes to it by `extending`.

    Attributes
    ----------
    means : ndarray, shape (n,)
        The mean of each unit, clamped units included.
    temperature : float
        The temperature of the run.
    converged : bool
        False if the method knows that it stopped short of its answer.
    """

    means: Array
    temperature: float
    _problem: Problem = field(repr=False)
    _pairs: Pairs | Parts = field(repr=False)
    converged: Bits

    _DOUBT: ClassVar[str] = "the method did not converge in {failed} of {total} runs"

    @staticmethod
    def from_means(
        problem: Problem,
        means: ArrayLike,
        temperature: float,
        *,
        free_energy: ArrayLike | None = None,
        converged: ArrayLike = True,
    ) -> "State":
        """Make the result of a method that takes the units to be independent.

        Parameters
        ----------
        problem : Problem
        means : array_like, shape (cases, free)
        temperature : float
        free_energy : array_like, shape (cases,), optional
            F* of `problem`, that is, of the free units under their drive; the energy of the
            clamped units is added here. With it, the result is an `Equilibrium`, and
            `divergence` and `log_probability` work.
        converged : bool or array_like of bool, shape (cases,)
            Where it is false, the caller gets a `ConvergenceWarning`.

        Returns
        -------
        State
            Its ``means`` have shape (cases, n), or (n,) if the problem's clamp has no case axis.
        """
        return result(problem, means, temperature, Independent(), free_energy, converged)

    @staticmethod
    def from_pairs(
        problem: Problem,
        means: ArrayLike,
        pair_moments: ArrayLike | Sequence[Matrix],
        temperature: float,
        *,
        free_energy: ArrayLike | None = None,
        converged: ArrayLike = True,
    ) -> "State":
        """Make the result of a method that finds <s_i s_j>; the rest is as for `from_means`.

        `pair_moments` has a matrix of shape (free, free) for each case. It may be sparse, since
        learning reads only the connected pairs.

        Returns
        -------
        State
            Its ``means`` have shape (cases, n), or (n,) if the problem's clamp has no case axis.
        """
        given: Any = pair_moments
        tables = [matrix("pair_moments", table) for table in given]
        shapes = len(problem.drive) * [(len(problem.free),) * 2]
        if [table.shape for table in tables] != shapes:
            raise ValueError(f"pair_moments must hold {len(shapes)} matrices of shape {shapes[0]}")
        pairs = Tables(tables.__getitem__, np.arange(len(tables)))
        return result(problem, means, temperature, pairs, free_energy, converged)

    @staticmethod
    def from_listing(
        problem: Problem,
        states: ArrayLike,
        probabilities: ArrayLike,
        temperature: float,
        *,
        free_energy: ArrayLike | None = None,
    ) -> "State":
        """Make the result of a method that weighs states; the rest is as for `from_means`.

        `states` has shape (cases, k, free). `probabilities` has shape (cases, k), and each of
        its rows is scaled to sum to 1. If every case has the same list, it may be given once,
        with shapes (1, k, free) and (1, k).

        Returns
        -------
        State
            Its ``means`` have shape (cases, n), or (n,) if the problem's clamp has no case axis.
        """
        x, mass = checks.activities("states", states), checks.finite("probabilities", probabilities)
        cases, free = problem.drive.shape
        if mass.ndim != 2 or x.shape != (*mass.shape, free) or len(mass) not in (1, cases):
            raise ValueError(
                f"states must have shape ({cases}, k, {free}) and probabilities ({cases}, k); "
                f"found {x.shape} and {mass.shape}"
            )
        if (mass < 0).any() or not mass.any(axis=1).all():
            raise ValueError("probabilities must not be negative, nor all zero for a case")
        mass /= mass.sum(axis=1, keepdims=True)
        pairs = Mixture([(slice(None), mass, x)].copy, np.arange(cases) % len(mass))
        means = (mass[:, None] @ x)[pairs.copy_of, 0].clip(0, 1)
        return result(problem, means, temperature, pairs, free_energy, True)

    @classmethod
    def extending(
        cls, state: "State", *, converged: ArrayLike = True, doubt: str = "", **more: ArrayLike
    ) -> Self:
        """Make a result of your own kind: a frozen dataclass that adds to the class of `state`.

        Parameters
        ----------
        state : State
        converged : bool or array_like of bool, shape (cases,)
            Where it is false, the caller gets a `ConvergenceWarning`.
        doubt : str, optional
            That warning's text, which may have places for how many ``{failed}`` of the ``{total}``.
        **more : array_like, shape (cases, ...)
            The new attributes. They lose their case axis if the clamp has none.

        Returns
        -------
        State
            An instance of the class on which this is called.

        Examples
        --------
        >>> from dataclasses import dataclass
        >>> @dataclass(frozen=True, eq=False)
        ... class Counted(bm.State):
        ...     tries: int
        >>> state = bm.State.from_means(bm.Problem(bm.Network([[0]])), [[0.5]], 1.0)
        >>> print(Counted.extending(state, tries=[3]).tries)
        3
        """
        checks.instance("state", state, State, "bm.State.from_means(problem, means, temperature)")
        if not issubclass(cls, type(state)):
            raise TypeError(f"{cls.__name__} must be a subclass of {type(state).__name__}")
        problem, cases = state._problem, len(state._problem.drive)
        own = {name: np.array(value) for name, value in more.items()}
        for name, value in own.items():
            if value.shape[:1] != (cases,):
                raise ValueError(f"{name} must have shape ({cases}, ...); found {value.shape}")
        done = _per_case("converged", converged, cases) != 0
        own["converged"] = done & state.converged
        given = {each.name: getattr(state, each.name) for each in fields(state)}
        made = cls(**given | {name: problem._unbatch(value) for name, value in own.items()})
        if doubt:
            vars(made)["_DOUBT"] = doubt
        return made if done.all() else made._reported()

    def coactivity(self, probabilities: ArrayLike | None = None) -> Array:
        """Return what learning compares: <s_i s_j> on the connections, then the means.

        It is laid out like `Network.parameters`, and summed over the cases with the given
        `probabilities`, which by default are equal.

        Returns
        -------
        ndarray, shape (parameters,)
            One number for each entry of `Network.parameters`.
        """
        cases = len(np.atleast_2d(self.means))
        equal = np.full(cases, 1 / cases)
        shares = equal if probabilities is None else checks.finite("probabilities", probabilities)
        if shares.shape != (cases,):
            raise ValueError(f"probabilities must have shape ({cases},); found {shares.shape}")
        return self._coactivity(shares)

    def _coactivity(self, shares: Array) -> Array:
        """Eq. 2.8: minus the slope of F* by each parameter."""
        if isinstance(pairs := self._pairs, Parts):
            each = zip(pairs.states, pairs.groups, strict=True)
            return np.asarray(sum(part._coactivity(shares[rows]) for part, rows in each))
        problem, p = self._problem, self.means.reshape(len(shares), -1)
        wiring, split = problem.net._wiring, problem._split
        if split.wiring is None:  # every unit is free
            return wiring.pack(pairs.summed(wiring, p, shares), shares @ p)
        together = Independent().summed(wiring, p, shares)  # right for any pair with a clamped unit
        if len(split.wiring.rows) and not isinstance(pairs, Independent):
            together[split.connections] = pairs.summed(split.wiring, problem._only_free(p), shares)
        return wiring.pack(together, shares @ p)

    @derived
    def pair_moments(self) -> Array:
        """The co-activities <s_i s_j>, shape (n, n), with the means on the diagonal."""
        problem, means = self._problem, np.atleast_2d(self.means)
        size = 16 * means.size * problem.net.size
        need_memory("pair_moments for every pair and case", size, "use coactivity")
        table, free = Independent().tables(means), problem.free
        table[:, free[:, None], free] = cast(Pairs, self._pairs).tables(problem._only_free(means))
        np.einsum("kii->ki", table)[...] = means
        whole: Array = problem._unbatch(table)
        return whole

    @derived
    def energy(self) -> Array:
        """The mean energy <E>."""
        problem = self._problem
        energy = problem.net.energy(self.means)
        if isinstance(self._pairs, Independent):
            return energy
        means, weights = problem._only_free(np.atleast_2d(self.means)), problem._weights
        lost: Array = problem._unbatch(
            cast(Pairs, self._pairs).weighted(weights, means) - weights.quadratic(means)
        )
        return energy - lost

    @property
    def ended(self) -> Array:
        """What `train` keeps for each case, and passes to a later run as its `start`."""
        return self.means

    @property
    def _log(self) -> dict[str, Any]:
        """What `train` should record, as a mean over the cases."""
        return {}

    def _as_start(self, chains: bool) -> Array:
        return self.means[..., None, :] if chains else self.means

    def _reported(self) -> Self:
        """Warn of what did not converge."""
        if not self.converged.all():
            doubts = Doubts()
            doubts.add(self._DOUBT, self.converged)
            doubts.warn()
        return self


@dataclass(frozen=True, eq=False)
class Equilibrium(State):
    """A `State` with a free energy, such as the Boltzmann distribution that `Exact` finds.

    Attributes
    ----------
    free_energy : float
        F*, from eq. 2.6.
    """

    free_energy: Array

    @property
    def entropy(self) -> Array:
        """The entropy H of the free units, from eq. 2.5."""
        return (self.energy - self.free_energy) / self.temperature


def result(
    problem: Problem,
    means: ArrayLike,
    temperature: float,
    pairs: Pairs,
    free_energy: ArrayLike | None,
    converged: ArrayLike,
) -> State:
    checks.instance("problem", problem, Problem, "bm.Problem(net, clamp)")
    p, shape = checks.activities("means", means, copy=False), problem.drive.shape
    if p.shape != shape:
        raise ValueError(f"means must have shape (cases, free), here {shape}; found {p.shape}")
    done = problem._unbatch(_per_case("converged", converged, shape[0]) != 0)
    common = problem._whole(p), checks.number("temperature", temperature, zero=True), problem
    if free_energy is None:
        return State(*common, pairs, done)._reported()
    of_clamped = problem.net.energy(problem._with_clamped(np.zeros(shape)))
    total = problem._unbatch(of_clamped + _per_case("free_energy", free_energy, shape[0]))
    return Equilibrium(*common, pairs, done, total)._reported()


def _per_case(name: str, value: ArrayLike, cases: int) -> Array:
    array = checks.finite(name, value)
    if array.shape not in [(), (cases,)]:
        raise ValueError(f"{name} must have shape ({cases},), one a case; found {array.shape}")
    return np.full(cases, array)
