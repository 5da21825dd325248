"""What stays the same through a run: which targets, starts and decay a `Rule` asks for."""

from typing import Any

import numpy as np
from scipy.special import expit

from ..cases import Cases
from ..method import Method
from ..network import Network
from ..results import State
from ..rule import Rule
from .arguments import Phases
from .centring import Centring
from .checks import Array, Units
from .doubts import warn


class Lesson:
    """The cases, how they are to be shown, and in how many `steps`. Only `rng` ever changes."""

    def __init__(
        self,
        net: Network,
        cases: Cases,
        methods: Phases[Method],
        rule: Rule,
        rng: np.random.Generator,
        steps: int,
    ) -> None:
        self.cases, self.methods, self.rule, self.rng, self.steps = cases, methods, rule, rng, steps
        self.origins = Phases(rule.clamped_start, rule.free_start)
        if rule.soften and not methods.clamped.settles:
            raise ValueError(
                f"the rule has soften={rule.soften!r}, but only MeanField and its kin can clamp an "
                "output between 0 and 1; use rule.replace(soften=0), with noise if you like"
            )
        if rule.free_start == "shared" and cases.inputs.size:
            raise ValueError("cases with inputs cannot share a free phase; use 'previous' starts")
        for phase, method, origin in zip(Phases._fields, methods, self.origins, strict=True):
            if origin != "cold" and not method.uses_start:
                warn(f"{phase}_start={origin!r} has no effect on {type(method).__name__}")
        self.soften = _usual_softening(cases) if rule.soften == "auto" else rule.soften
        follows = rule.nudge is not None and rule.clamped_start != "random"
        self.options: dict[str, Any] = {  # of `two_phases`
            "nudge": rule.nudge,
            "free_first": rule.clamped_start == "other" or (follows and rule.free_start != "other"),
            "shared": rule.free_start == "shared",
        }
        self.centring = Centring(net, cases) if rule.centre else None
        wiring, hidden = net._wiring, net.hidden
        in_loop = wiring.not_input[wiring.rows] & wiring.not_input[wiring.columns]
        self.in_loop, self.later = in_loop[wiring.learnt], hidden[hidden > net.outputs.min()]

    def targets(self, rows: Units) -> Array:
        """Return those cases' targets, with the rule's noise and softening."""
        targets, (lose, gain) = self.cases.targets[rows], self.rule.noise
        if lose or gain:
            flip = self.rng.random(targets.shape) < np.where(targets > 0.5, lose, gain)
            targets = np.where(flip, 1 - targets, targets)
        return targets + self.soften * (1 - 2 * targets) if self.soften else targets

    def start(
        self,
        net: Network,
        rows: Units,
        ended: Phases[Array | None],
        phase: str,
        other: State | None,
    ) -> Array | None:
        """Return where a `phase` of those cases starts, given where each last `ended`."""
        origin = getattr(self.origins, phase)
        last: Array | None = getattr(ended, phase)
        if origin == "random":
            return self._random(net, rows, phase)
        if origin == "shared":
            return last
        if origin == "previous" and last is not None and not np.isnan(last[rows[0]].flat[0]):
            return last[rows]
        follows = origin == "other" or (phase == "clamped" and self.options["free_first"])
        return other.ended if follows and other else None

    def _random(self, net: Network, rows: Units, phase: str) -> Array:
        drawn = self.rng.random((len(rows), net.size))
        if phase == "clamped":
            return drawn
        start = np.full(drawn.shape, 0.5)
        start[:, net.outputs] = drawn[:, net.outputs]
        # An output is overwritten before any later unit sees it, so those respond to it now.
        if len(later := self.later):
            start[:, net.inputs] = self.cases.inputs[rows]
            field = net._weights.into(later)(start) + net.biases[later]
            start[:, later] = expit(field / (self.methods.free.temperature or 1))
        return start


def _usual_softening(cases: Cases) -> float:
    """None if the cases state probabilities: by a target between 0 and 1, or two for one input."""
    if (cases.targets % 1 > 0).any() or (cases._conditional() % 1 > 0).any():
        return 0.0
    return 0.5 / max(4, int(cases.targets.shape[1]))
