"""Where each phase of each case last ended: the tables that a warm start reads."""

import numpy as np

from ..results import State
from .arguments import Phases
from .checks import Array, Units
from .lesson import Lesson
from .limits import need_memory

Ends = Phases[Array | None]

_KEPT = 2**23  # so many numbers of where the cases ended are kept even if the rule needs none


def worth_keeping(lesson: Lesson, both: Phases[State]) -> Ends:
    """Return where each phase of a mini-batch ended, unless that is large and no use."""
    kept = []
    for origin, state in zip(lesson.origins, both, strict=True):
        size = len(lesson.cases) * state.ended[0].size
        if origin == "previous":
            remedy = "use fewer chains, or free_start='shared'"
            need_memory("keeping where every case ended", 8 * size, remedy)
        kept.append(
            state.ended if origin == "previous" or (size <= _KEPT and origin != "shared") else None
        )
    return Phases(*kept)


def caught_up(ended: Ends, last: tuple[Units, Ends] | None, cases: int) -> Ends:
    """Write the `last` mini-batch into the tables `ended`. Doing so twice does no harm."""
    if last is None:
        return ended
    tables, (rows, both) = list(ended), last
    for k, (table, new) in enumerate(zip(ended, both, strict=True)):
        if new is not None:
            if table is None or table.shape[1:] != new.shape[1:]:
                tables[k] = table = _reshaped(table, (cases, *new.shape[1:]))
            table[rows] = new
    return Phases(*tables)


def _reshaped(old: Array | None, shape: tuple[int, ...]) -> Array:
    """Make a table for another method, with or without chains, keeping the means of the `old`."""
    table, by_chain = np.full(shape, np.nan), (shape[0], -1, shape[-1])
    if old is not None and old.shape[-1] == shape[-1]:
        table.reshape(by_chain)[:] = old.reshape(by_chain).mean(axis=1, keepdims=True)
    return table
