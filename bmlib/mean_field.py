"""Settle: replace each stochastic unit by its mean p_i, and seek a fixed point of

    p_i = sigma((b_i + sum_j w_ij p_j) / T)                (eq. 3.1)

either by imposing it on one unit after another, or by Euler steps along

    dp_i/dt = -p_i + sigma((b_i + sum_j w_ij p_j) / T).    (eq. 3.2)

The fixed points are the stationary points of the free energy of independent units,

    F = <E> - T H = E(p) + T sum_i (p_i log p_i + (1 - p_i) log(1 - p_i)).    (eq. 3.3)
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, cast

import numpy as np
from scipy.special import entr

from ._fast.logistic import logistic_on_spring, sigma
from ._support import checks
from ._support.checks import Array, Bits, Units
from ._support.wiring import Index
from .clamp import ClampLike
from .method import Method
from .network import Network
from .pairs import Independent
from .problem import Problem, Start
from .results import State, derived


def settle(
    problem: Problem,
    p: Array,
    T: float,
    dt: float | None,
    tol: float,
    max_sweeps: int,
    turns: Sequence[Index] | None = None,
) -> tuple[Array, Bits, Units]:
    """Move the means `p`, shape (cases, free), by eq. 3.1 or, given a step `dt`, by eq. 3.2.

    The units take `turns` in index order, unless others are given.

    Return where each case ended, whether it had settled there, and after how many sweeps.
    """
    weights, drive, held = problem._weights, problem.drive, problem._held
    springs = None if problem.springs is None else np.broadcast_to(problem.springs, p.shape)
    # Units with no weight between them can take their turns together. Under eq. 3.2, all do.
    turns = [slice(None)] if dt else turns or weights.wiring.levels
    groups = [(units, weights.into(units)) for units in turns]

    def goal(units: Index, weighted_sum: Callable[[Array], Array]) -> Array:
        field = drive[:, units] + weighted_sum(p)  # b_i + sum_j w_ij p_j: clamped j, then free
        if springs is not None and springs[:, units].any():  # under a nudge
            return logistic_on_spring(field / T, springs[:, units] / T)
        mean = sigma(field / T)  # eq. 3.1
        return mean if held is None else np.where(np.isnan(held[:, units]), mean, held[:, units])

    ends, converged, sweeps = np.empty_like(p), np.zeros(len(p), bool), np.zeros(len(p), np.intp)
    cases, anywhere = np.arange(len(p)), np.ones(len(p), bool)
    for sweep in range(max_sweeps + 1):
        # Who has settled? The group that moved last is at its goal already.
        settled, goals = anywhere, []
        for units, weighted_sum in groups[:-1] if sweep and not dt else groups:
            goals.append(goal(units, weighted_sum))
            gap = np.maximum.reduce(np.abs(goals[-1] - p[:, units]), axis=1, initial=0)
            if not np.count_nonzero(settled := settled & (gap <= tol)):
                break
        if np.count_nonzero(settled) or sweep == max_sweeps:  # set those cases aside
            ends[cases], converged[cases], sweeps[cases] = p, settled, sweep
            if settled.all() or sweep == max_sweeps:
                break
            per_case: Any = cases, anywhere, p, drive, held, springs, goals[0]
            rest = (each if each is None else each[~settled] for each in per_case)
            cases, anywhere, p, drive, held, springs, goals[0] = cast(Any, rest)
            p = weights.laid_out(p) if weights.wiring.sparse else p

        # One sweep.
        if dt:
            p += dt * (goals[0] - p)  # eq. 3.2
        else:
            p[:, turns[0]] = goals[0]
            for units, weighted_sum in groups[1:]:
                p[:, units] = goal(units, weighted_sum)
    return ends, converged, sweeps


def entropy(p: Array) -> Any:
    """The entropy of independent units: the sum of -p log p - (1 - p) log(1 - p)."""
    return np.sum(entr(p) + entr(1 - p), axis=-1)


@dataclass(frozen=True, eq=False)
class Settled(State):
    """Where `MeanField` stopped: a `State` with a free energy and a report on the settling.

    Attributes
    ----------
    converged : bool
        Whether eq. 3.1 holds there, to the method's tolerance.
    sweeps : int
        How many times each free unit was updated.
    """

    sweeps: Units

    _DOUBT: ClassVar[str] = (
        "MeanField did not converge in {failed} of {total} settlings; raise max_sweeps or tol "
        "or, under update='sync', lower step"
    )

    @derived
    def entropy(self) -> Array:
        """The entropy H of the free units, taken to be independent."""
        p, held = self._problem._only_free(self.means), self._problem._held
        each: Array = entropy(p if held is None else p * np.isnan(held))
        return each

    @derived
    def free_energy(self) -> Array:
        """F* = <E> - T H at these means (eq. 3.3)."""
        self._problem.net._need_energy("free_energy")
        return self.energy - self.temperature * self.entropy  # eq. 3.3

    @property
    def _log(self) -> dict[str, Any]:
        return {"sweeps": self.sweeps}


@dataclass(frozen=True)
class MeanField(Method):
    """The deterministic Boltzmann machine: settle to a fixed point of eq. 3.1.

    Parameters
    ----------
    temperature : float
        T, above zero.
    update : {"async", "sync"}
        Impose eq. 3.1 on the free units in index order, or move them all at once
        along eq. 3.2.
    tol : float
        A case has settled when no unit is further than this from obeying eq. 3.1.
    max_sweeps : int
        A case that has not settled by then stops, with a `ConvergenceWarning`.
    step : float, optional
        The Euler step of ``"sync"``, at most 1. The default, 1 / (1 + m / 4T), never
        raises F; m is the size of the most negative eigenvalue of the free units' weights,
        or a bound on it if they are sparse and more than 2,000.

    Examples
    --------
    >>> net, _ = bm.examples.chain()
    >>> state = bm.MeanField().run(net, clamp={0: 1})
    >>> state.means.round(3), bool(state.converged)
    (array([1.   , 0.929, 0.857]), True)
    """

    update: Literal["async", "sync"] = "async"
    tol: float = 1e-10
    _: KW_ONLY
    max_sweeps: int = 10_000
    step: float | None = None

    settles: ClassVar[bool] = True
    nudgeable: ClassVar[bool] = True
    _takes_blanks: ClassVar[bool] = True

    def __post_init__(self) -> None:
        checks.number("temperature", self.temperature)
        checks.one_of("update", self.update, ["async", "sync"])
        checks.number("tol", self.tol, zero=True)
        checks.count("max_sweeps", self.max_sweeps)
        if self.step is not None:
            if self.update != "sync":
                raise ValueError("step is the Euler step of eq. 3.2; pass update='sync' with it")
            if checks.number("step", self.step) > 1:
                raise ValueError(f"step must be at most 1; found {self.step:g}")

    def run(self, net: Network, clamp: ClampLike = None, start: Start = None) -> Settled:
        """Settle `net` under `clamp`.

        Parameters
        ----------
        net : Network
        clamp : dict or Clamp, optional
            A value for each clamped unit, as in ``{0: 1}``, or one for each case, as in
            ``{0: [0, 1]}``; or what `Network.clamp` returns. An integer key is a unit's
            number, and any other is its label.
        start : array_like, shape (n,) or (cases, n), or an earlier result, optional
            The means to start from. By default, every free unit is at 0.5.

        Returns
        -------
        Settled
            Its ``means`` have shape (n,), or (cases, n) if the clamp has several cases.
        """
        problem, t = Problem(net, clamp), self.temperature
        if (nudge := problem._clamp.nudge) is not None and nudge <= -4 * t:
            raise ValueError(f"nudge must be above -4T, or a unit has two means; found {nudge:g}")
        step = (self.step or self._safe_step(problem)) if self.update == "sync" else None
        p = problem._weights.laid_out(problem._start(start, None))
        p, converged, sweeps = settle(problem, p, t, step, self.tol, self.max_sweeps)
        report = problem._unbatch(converged), problem._unbatch(sweeps)
        return Settled(problem._whole(p), t, problem, Independent(), *report)._reported()

    def _safe_step(self, problem: Problem) -> float:
        weights = problem._weights
        if not weights.values.any():
            return 1.0
        if weights.wiring.sparse and len(problem.free) > 2000:
            pull = weights.largest_field(np.zeros(1))
        elif problem.net.symmetric:
            pull = -float(np.linalg.eigvalsh(problem.weights)[0])
        else:  # with no F to descend nothing is guaranteed, so allow for the largest gain
            pull = float(np.linalg.norm(problem.weights, 2))
        return 1 / (1 + pull / (4 * self.temperature))
