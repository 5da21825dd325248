"""Show cases to a network as a `Rule` says: which targets, and from which starts."""

import numpy as np
from scipy.special import expit

from .._methods.method import Method
from .._model.cases import Cases
from .._model.checks import Array, Units
from .._model.doubts import warn
from .._model.limits import need_memory
from .._model.network import Network
from .._model.results import State
from .arguments import Phases
from .phases import two_phases
from .run import Run

_KEPT = 2**23  # so many numbers of where the cases ended are kept even if the rule needs none


class Teacher:
    """Runs the two phases of a batch of cases, and remembers where each case ended."""

    def __init__(
        self, past: Run, cases: Cases, methods: Phases[Method], rng: np.random.Generator, same: bool
    ) -> None:
        self.rule = rule = past.rule
        self.cases, self.methods, self.rng = cases, methods, rng
        self.origins = {"clamped": rule.clamped_start, "free": rule.free_start}
        if rule.soften and not methods.clamped.settles:
            raise ValueError(
                f"the rule has soften={rule.soften!r}, but only MeanField and its kin can clamp an "
                "output between 0 and 1; use rule.replace(soften=0), with noise if you like"
            )
        self.shared = rule.free_start == "shared"
        if self.shared and cases.inputs.size:
            raise ValueError("cases with inputs cannot share a free phase; use 'previous' starts")
        self.ended: dict[str, Array] = {}
        for phase, method, ended in zip(self.origins, methods, past.states, strict=True):
            origin = self.origins[phase]
            if origin != "cold" and not method.uses_start:
                warn(f"{phase}_start={origin!r} has no effect on {type(method).__name__}")
            rows = 1 if origin == "shared" else len(cases)
            if ended is not None and len(ended) == rows and (same or origin == "shared"):
                self.ended[phase] = ended.copy()
        usual = 0.0 if rule.soften != "auto" or _are_chances(cases) else 0.5
        self.soften = (
            usual / max(4, cases.targets.shape[1]) if rule.soften == "auto" else rule.soften
        )
        hidden = past.network.hidden
        self.later = hidden[hidden > past.network.outputs.min()]
        follows = rule.nudge is not None and rule.clamped_start != "random"
        self.free_first = rule.clamped_start == "other" or (follows and rule.free_start != "other")

    def show(self, net: Network, rows: Units) -> Phases[State]:
        """Run both phases of the cases in `rows`."""

        def start(phase: str, other: State | None) -> Array | None:
            origin, ended = self.origins[phase], self.ended.get(phase)
            if origin == "random":
                return self._random(net, inputs, phase)
            if origin == "shared":
                return ended
            if origin == "previous" and ended is not None and not np.isnan(ended[rows[0]].flat[0]):
                return ended[rows]
            follows = origin == "other" or (phase == "clamped" and self.free_first)
            return other.ended if follows and other else None

        inputs, targets = self.cases.inputs[rows], self._targets(rows)
        how = self.rule.nudge, self.free_first, self.shared
        return two_phases(net, inputs, targets, self.methods, start, *how)

    def remember(self, rows: Units, both: Phases[State]) -> None:
        for (phase, origin), state in zip(self.origins.items(), both, strict=True):
            ended, old = state.ended, self.ended.get(phase)
            if origin == "shared" or len(rows) == len(self.cases):  # those rows are in order
                self.ended[phase] = ended
            elif old is not None and old.shape[1:] == ended.shape[1:]:
                old[rows] = ended
            elif (size := len(self.cases) * ended[0].size) <= _KEPT or origin == "previous":
                remedy = "use fewer chains, or free_start='shared'"
                need_memory("keeping where every case ended", 8 * size, remedy)
                self.ended[phase] = np.full((len(self.cases), *ended.shape[1:]), np.nan)
                self.ended[phase][rows] = ended

    def states(self) -> Phases[Array | None]:
        return Phases(*(self.ended[p].copy() if p in self.ended else None for p in self.origins))

    def _targets(self, rows: Units) -> Array:
        targets, (lose, gain) = self.cases.targets[rows], self.rule.noise
        if lose or gain:
            flip = self.rng.random(targets.shape) < np.where(targets > 0.5, lose, gain)
            targets = np.where(flip, 1 - targets, targets)
        return targets + self.soften * (1 - 2 * targets) if self.soften else targets

    def _random(self, net: Network, inputs: Array, phase: str) -> Array:
        drawn = self.rng.random((len(inputs), net.size))
        if phase == "clamped":
            return drawn
        start = np.full(drawn.shape, 0.5)
        start[:, net.outputs] = drawn[:, net.outputs]
        # An output is overwritten before any later unit sees it, so those respond to it now.
        if len(later := self.later):
            start[:, net.inputs] = inputs
            field = net._weights.into(later)(start) + net.biases[later]
            start[:, later] = expit(field / (self.methods.free.temperature or 1))
        return start


def _are_chances(cases: Cases) -> bool:
    """Whether the cases state probabilities: a target between 0 and 1, or two for one input."""
    return bool((cases.targets % 1 > 0).any() or (cases._conditional() % 1 > 0).any())
