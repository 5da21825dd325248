"""Run a method for learning: on cases with blanks, or in batches, and see that it did as asked."""

from collections.abc import Iterable

import numpy as np

from ..clamp import Clamp
from ..method import Method
from ..network import Network
from ..problem import Result, Start
from ..results import State
from . import checks
from .checks import Units
from .doubts import Doubts, quietly
from .joined import Parts


def run(method: Method, net: Network, clamp: Clamp, start: Start) -> State:
    """Run quietly. If `method` takes no blanks, each pattern of them is a run of its own."""
    if not method._takes_blanks and (blank := np.isnan(clamp.values)).any():
        patterns, pattern = np.unique(blank, axis=0, return_inverse=True)
        groups = [np.flatnonzero(pattern.ravel() == k) for k in range(len(patterns))]
        clamps = [
            Clamp._trusted(clamp.units[known], clamp.values[rows][:, known], clamp.nudge)
            for known, rows in zip(~patterns, groups, strict=True)
        ]
        whole: State = Parts(list(in_parts(method, net, clamps, groups, start)), groups).joined()
        return whole
    state = quietly(method.run, net, clamp, start)
    if not isinstance(state, State):
        raise TypeError(
            f"{type(method).__name__}.run returned {type(state).__name__}, not a State; "
            "return bm.State.from_means(problem, means, temperature), or one of its kin"
        )
    if state._problem._clamp.nudge != clamp.nudge:
        raise ValueError(
            f"{type(method).__name__}.run has dropped the nudge; pass its clamp on as it is, or "
            "as bm.Clamp(units, values, nudge=clamp.nudge)"
        )
    return state


def in_parts(
    method: Method, net: Network, clamps: list[Clamp], groups: list[Units], start: Start
) -> Iterable[State]:
    """Run each clamp, which holds one of the `groups` of cases."""
    method._afford(net, clamps)
    cases = sum(map(len, groups))
    if isinstance(start, Result):  # its chains are kept, for the methods that have some
        each = start._as_start(True)
        start = each if each.ndim == 3 else start
    elif start is not None:
        start = checks.activities("start", start)
    table = start if isinstance(start, np.ndarray) and start.ndim > 1 else None
    if table is not None and len(table) != cases:
        raise ValueError(f"start must have a row for each of {cases} cases; found {len(table)}")
    for clamp, rows in zip(clamps, groups, strict=True):
        yield run(method, net, clamp, start if table is None else table[rows])


def report(states: Iterable[State]) -> None:
    """Warn, once, of whatever did not converge."""
    doubts = Doubts()
    for state in states:
        doubts.add(state._DOUBT, state.converged)
    doubts.warn()
