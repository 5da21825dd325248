"""The two phases of learning. Everything that needs them runs them here."""

from collections.abc import Callable

import numpy as np

from .._methods.method import Method
from .._model import checks
from .._model.cases import Cases
from .._model.checks import Array, Units
from .._model.clamp import Clamp, Nudge
from .._model.doubts import Doubts
from .._model.joined import Joined
from .._model.network import Network
from .._model.problem import Result, Start
from .._model.results import State
from .arguments import Methods, Phases, check_task, drawing_from, seed_of

Starts = Start | Phases[Start]


def two_phases(
    net: Network,
    inputs: Array,
    targets: Array,
    methods: Phases[Method],
    start: Callable[[str, State | None], Start],
    nudge: float | None = None,
    free_first: bool = False,
    shared: bool = False,
) -> Phases[State]:
    """Run the cases with their targets clamped, and with them free.

    `start` is told a phase's name, and the other phase's result if there is one yet. If the free
    phase is `shared`, it runs once for all the cases, which must have no inputs.
    """

    def free(other: State | None) -> State:
        clamp = Clamp._trusted(net.inputs, inputs[:1] if shared else inputs, _quiet=True)
        return _run(methods.free, net, clamp, start("free", other))

    def clamped(other: State | None) -> State:
        origin, gaps = start("clamped", other), np.isnan(targets)
        if not np.count_nonzero(gaps):
            return _run(
                methods.clamped, net, _held(net, inputs, net.outputs, targets, nudge), origin
            )
        patterns, pattern = np.unique(~gaps, axis=0, return_inverse=True)
        groups, parts = [np.flatnonzero(pattern.ravel() == k) for k in range(len(patterns))], []
        clamps = [  # a missing target is left free
            _held(net, inputs[rows], net.outputs[known], targets[rows][:, known], nudge)
            for known, rows in zip(patterns, groups, strict=True)
        ]
        methods.clamped._afford(net, clamps)
        for clamp, rows in zip(clamps, groups, strict=True):
            parts.append(_run(methods.clamped, net, clamp, start_of(origin, rows, len(targets))))
        return Joined(parts, groups)

    if free_first:
        minus = free(None)
        return Phases(clamped(minus), minus)
    plus = clamped(None)
    return Phases(plus, free(plus))


def phases(
    net: Network, cases: Cases, method: Methods, *, start: Starts = None, nudge: float | None = None
) -> Phases[State]:
    """Run both phases of every case.

    `start` is as for the method's `run`. A `Phases` of methods gives each phase its own method,
    and one of starts, such as this function returns, gives each its own start.

    With a `nudge`, the + phase leaves the outputs free and adds ``nudge * (target - p)``
    to their fields. It starts where the free phase ended, unless it is given a start of its
    own, and its ``free_energy`` leaves out the cost of the nudge.

    Returns
    -------
    Phases
        The method's result for the ``clamped`` and for the ``free`` phase. The ``means`` of each
        have shape (cases, n).

    Examples
    --------
    >>> net, cases = bm.examples.chain()
    >>> clamped, free = bm.phases(net, cases, bm.MeanField())
    >>> clamped.means[:, 2], free.means[:, 2].round(2)
    (array([0., 1.]), array([0.57, 0.86]))
    """
    return reported(quiet_phases(net, cases, method, start, nudge))


def quiet_phases(
    net: Network, cases: Cases, method: Methods, start: Starts, nudge: float | None
) -> Phases[State]:
    cases, methods = check_task(net, cases, method, nudge)
    methods = methods._replace(free=methods.free._knowing(cases))
    if (seed := seed_of(methods)) is not None:  # or both phases would draw the same noise
        methods = drawing_from(checks.generator(seed), methods)

    def origin(phase: str, other: State | None) -> Start:
        if isinstance(start, Phases):
            own: Start = getattr(start, phase)
            return own
        return other if phase == "clamped" and nudge is not None else start

    return two_phases(net, cases.inputs, cases.targets, methods, origin, nudge, nudge is not None)


def reported(both: Phases[State]) -> Phases[State]:
    """Warn, once, of whatever did not converge in either phase."""
    doubts = Doubts()
    for state in both:
        doubts.add(state._DOUBT, state.converged)
    doubts.warn()
    return both


def checked(method: Method, state: State) -> State:
    if not isinstance(state, State):
        raise TypeError(
            f"{type(method).__name__}.run returned {type(state).__name__}, not a State; "
            "return bm.State.from_means(problem, means, temperature), or one of its kin"
        )
    return state


def _run(method: Method, net: Network, clamp: Clamp, start: Start) -> State:
    return checked(method, method.run(net, clamp, start))


def _held(
    net: Network, inputs: Array, outputs: Units, targets: Array, nudge: float | None
) -> Clamp:
    if nudge is not None:
        return Clamp._trusted(
            net.inputs, inputs, _quiet=True, _nudge=Nudge(outputs, targets, nudge)
        )
    values = np.concatenate([inputs, targets], axis=1)
    return Clamp._trusted(np.concatenate([net.inputs, outputs]), values, _quiet=True)


def start_of(start: Start, rows: Units, cases: int) -> Start:
    """Cut the start of all the cases down to that of some."""
    if start is None:
        return None
    each = start._as_start(True) if isinstance(start, Result) else checks.activities("start", start)
    if each.ndim < 2 + isinstance(start, Result):  # one start for all
        return start
    if len(each) != cases:
        raise ValueError(f"start must have a row for each of {cases} cases; found {len(each)}")
    return each[rows]
