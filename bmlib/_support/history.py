"""What a run records of each epoch."""

from collections.abc import Callable, Mapping
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._fast.logistic import sigma
from ..learning import log_probability_of, target_entropy, two_phases
from ..network import Network
from ..results import State
from ..run import Progress, Run
from . import checks
from .arguments import Phases
from .checks import Array, Units
from .lesson import Lesson
from .wiring import as_index

Track = Mapping[str, Callable[[Network], ArrayLike]]
Record = dict[str, Any]
Chain = tuple[Any, ...]
"""A list that can grow without being changed: (), or (all before the last, the last)."""


class Measures:
    """What to record of a `lesson`."""

    def __init__(self, past: Run, lesson: Lesson, track_g: bool, track: Track) -> None:
        checks.instance("track", track, Mapping, "{'biases': lambda net: net.biases}")
        for name, measure in track.items():
            checks.function(f"track[{name!r}]", measure)
        ours = {"error", "clamped_sweeps", "free_sweeps", *["G"] * checks.flag("track_g", track_g)}
        if taken := ours & set(track):
            raise ValueError(f"track uses the name {taken.pop()!r}, as train does; choose another")
        self.cases, self.methods, self.track, rule = (
            lesson.cases,
            lesson.methods,
            track,
            lesson.rule,
        )
        self.least_g = -target_entropy(self.cases) if track_g else None
        self.outputs, self.gaps = as_index(past.network.outputs), not self.cases.observed.all()
        # Among cases of unequal probability, a sample could miss the one that matters.
        is_costly = len(past.network._weights.values) > 10**5
        every = 100 if is_costly and np.ptp(self.cases.probabilities) == 0 else 1
        self.sampled = np.arange(len(self.cases)) % every < 16  # by their places in an epoch
        altered = rule.soften or any(rule.noise) or rule.nudge
        self.again = bool(altered or {"random", "other"} & set(lesson.origins))
        self.shapes = {
            name: values.shape[1:] for name, values in past.history.items() if len(values)
        }

    def tracked(self, net: Network, records: Chain) -> Record:
        """Begin an epoch's record, with a copy of what each function returns."""
        record = {name: copy(measure(net)) for name, measure in self.track.items()}
        for name, value in record.items():
            before = (
                np.shape(records[1][name])
                if records and name in records[1]
                else self.shapes.get(name)
            )
            if before not in (None, np.shape(value)):
                raise ValueError(
                    f"track[{name!r}] gave shape {np.shape(value)}, but {before} in earlier "
                    "epochs; keep to one shape, or use another name"
                )
        return record

    def added(self, at: Progress, net: Network, rows: Units, both: Phases[State]) -> Record:
        """Return the epoch's record with the share of the next batch."""
        cases, methods, record = self.cases, self.methods, at.record
        found = {"error": self._error(net, rows, both, len(cases) - len(at.left))}
        if self.least_g is not None:
            true = both
            if self.again:
                shown = cases.inputs[rows], cases.targets[rows]
                true = two_phases(net, *shown, methods, lambda *_: None)
            each_g = self.least_g - log_probability_of(true, methods)
            found["G"] = float(cases.probabilities[rows] @ each_g)
        for phase, state in zip(both._fields, both, strict=True):
            for name, each in state._log.items():
                found[f"{phase}_{name}"] = each.sum() * (len(rows) // len(each)) / len(cases)
        return {name: record.get(name, 0.0) + value for name, value in found.items()} | {
            name: value for name, value in record.items() if name not in found
        }

    def _error(self, net: Network, rows: Units, both: Phases[State], shown: int) -> float:
        """Return the share of the mean squared error of a batch that follows `shown` cases."""
        cases, outputs, scale = self.cases, self.outputs, 1.0
        if cases.inputs.size:
            guess = both.free.means[:, outputs]
        else:  # rebuild the outputs, which for every case would cost a fifth of a step
            means = both.clamped.means
            if len(rows) < len(cases):
                if not (some := self.sampled[shown : shown + len(rows)]).any():
                    return 0.0
                rows, means, scale = rows[some], means[some], 1 / self.sampled.mean()
            field = net._weights.into(outputs)(means)
            guess = sigma((field + net.biases[outputs]) / both.clamped.temperature)
        miss, counted = guess - cases.targets[rows], guess.shape[1]
        if self.gaps:
            miss, counted = np.nan_to_num(miss), cases.observed[rows].sum(axis=1).clip(1)
        each = np.vecdot(miss, miss) / counted
        return float(cases.probabilities[rows] @ each * scale)


def listed(chain: Chain) -> list[Any]:
    items = []
    while chain:
        chain, item = chain
        items.append(item)
    return items[::-1]


def history(past: dict[str, Array], records: list[Record]) -> dict[str, Array]:
    """Join the past and the new; what only one of them recorded is NaN in the other."""
    before, joined = len(past.get("error", ())), {}
    for name in dict.fromkeys(["error", *past, *(name for r in records for name in r)]):
        old: Any = past.get(name)
        new = [record[name] for record in records if name in record]
        gap = np.full(np.shape(new[0]) if new else np.shape(old)[1:], np.nan)
        values = np.array([record.get(name, gap) for record in records])
        old = np.array([gap] * before) if old is None else old
        joined[name] = np.concatenate([part for part in (old, values) if len(part)] or [old])
    return joined
