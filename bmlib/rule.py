"""The ways to learn, as values of one `Rule`."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np

from ._support import checks
from ._support.checks import Array
from ._support.doubts import warn

Step = Literal["plain", "sign", "momentum", "adam"]
Origin = Literal["cold", "random", "previous", "other"]


@dataclass(frozen=True, kw_only=True)
class Rule:
    """How `train` turns two phases into a change of the weights.

    Every default is the paper's plain rule; `plain` and `robust` are the usual ways in.

    Parameters
    ----------
    rate : float
        The learning rate, the paper's epsilon.
    step : {"plain", "sign", "momentum", "adam"}
        Step by `rate` times the gradient, its sign, its decaying sum, or Adam's estimate.
    momentum : float
        The share of its past that the ``"momentum"`` or ``"adam"`` step keeps.
    taper : bool
        Lower the rate in a straight line, to reach zero as training ends.
    centre : bool
        Step as if each unit's activity were measured from its usual level: its mean over
        the cases, or 0.5 if it is hidden. Weights then stop doing the biases' work, which
        speeds learning on real data.
    decay : float
        After each step, every weight, but no bias, shrinks by this share (section 5).
    loop_decay : float
        Weights between two non-input units, the ones that can build barriers, shrink by
        a further `loop_decay` times the current rate.
    soften : float or "auto"
        Clamp outputs this far inside 0 and 1, under a method that `settles`. ``"auto"`` is 1/8, or
        with more than four outputs 1 / (2 outputs), lest the many that should be off
        outweigh the one that should be on. It is 0 if the cases state probabilities, by a target
        between 0 and 1 or by several targets for one input.
    noise : (float, float)
        At each step, the chance that a target of 1 is clamped at 0, and a 0 at 1.
    nudge : float, optional
        Pull the outputs toward their targets with this strength, in place of clamping them;
        see `phases`. Only `MeanField` can.
    clamped_start : {"cold", "random", "previous", "other"}
        Where that phase starts: at 0.5; with the outputs (if they are clamped, the hidden
        units) drawn uniformly from 0 to 1; where it ended for this case in the previous
        epoch; or where the other phase has just ended. A nudged phase with nowhere else to
        start starts where the free phase ended, as in `gradient`.
    free_start : {"cold", "random", "previous", "other", "shared"}
        The same, for the free phase. With ``"shared"``, which needs cases with no inputs, it is
        run once for a whole batch, from where it ended at the step before. With `Gibbs` that is
        a pool of persistent chains.

    Examples
    --------
    >>> bm.Rule.plain(0.1, warm=True)
    Rule(rate=0.1, clamped_start='previous', free_start='previous')
    """

    rate: float
    step: Step = "plain"
    momentum: float = 0.9
    taper: bool = False
    centre: bool = False
    decay: float = 0.0
    loop_decay: float = 0.0
    soften: float | Literal["auto"] = 0.0
    noise: tuple[float, float] = (0.0, 0.0)
    nudge: float | None = None
    clamped_start: Origin = "cold"
    free_start: Origin | Literal["shared"] = "cold"

    def __post_init__(self) -> None:
        checks.number("rate", self.rate, zero=True)
        checks.one_of("step", self.step, get_args(Step))
        checks.number("momentum", self.momentum, zero=True, below=1)
        if self.momentum != 0.9 and self.step in ("plain", "sign"):
            warn(f"momentum has no effect on a {self.step} step; pass step='momentum' or 'adam'")
        checks.flag("taper", self.taper)
        checks.flag("centre", self.centre)
        checks.number("decay", self.decay, zero=True, below=1)
        checks.number("loop_decay", self.loop_decay, zero=True, below=1 / (self.rate or 1))
        if self.soften != "auto":
            checks.number("soften", self.soften, zero=True, below=0.5)
        if self.nudge is not None:
            checks.number("nudge", self.nudge)
        if np.shape(self.noise) != (2,):
            raise ValueError(f"noise must be two chances, as in (0.15, 0.05); found {self.noise!r}")
        vars(self)["noise"] = tuple(checks.activities("noise", self.noise).tolist())
        checks.one_of("clamped_start", self.clamped_start, get_args(Origin))
        checks.one_of("free_start", self.free_start, [*get_args(Origin), "shared"])
        if self.clamped_start == self.free_start == "other":
            raise ValueError("clamped_start and free_start are both 'other'; one must go first")
        if (self.clamped_start, self.free_start) == ("other", "shared"):
            raise ValueError("a shared free phase belongs to no case; use another clamped_start")

    @classmethod
    def plain(cls, rate: float, *, warm: bool = False) -> Self:
        """The paper's rule, eq. 2.9 or 4.1: step by exactly ``-rate * gradient``.

        With `warm`, each phase starts where it ended in the previous epoch (section 4).

        Returns
        -------
        Rule
            Plain steps, with no decay, softening or taper.
        """
        origin: Origin = "previous" if checks.flag("warm", warm) else "cold"
        return cls(rate=rate, clamped_start=origin, free_start=origin)

    @classmethod
    def robust(cls, rate: float = 0.05) -> Self:
        """The default for `MeanField`: a rule that puts the answers into the weights.

        The free phase starts from fresh random outputs, so no answer can depend on
        where settling starts. Targets are softened and loops decay, so the weights
        stay too small to build high barriers. The step is Adam's, tapering to zero.

        Returns
        -------
        Rule
            Those settings, any of which `replace` can change.
        """
        return cls(
            rate=rate, step="adam", taper=True, loop_decay=0.01, soften="auto", free_start="random"
        )

    @classmethod
    def nudged(cls, nudge: float = 0.5, rate: float = 0.03) -> Self:
        """Equilibrium propagation: settle freely, then nudge the outputs from where they are.

        The step is Adam's, tapering to zero.

        Returns
        -------
        Rule
            Those settings, any of which `replace` can change.
        """
        return cls(rate=rate, step="adam", taper=True, nudge=nudge, clamped_start="other")

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some settings changed, as in ``rule.replace(decay=0.01)``.

        Returns
        -------
        Rule
            A new rule; this one is unchanged.
        """
        return dataclasses.replace(self, **changes)

    def __repr__(self) -> str:
        unusual = [f.name for f in dataclasses.fields(self) if getattr(self, f.name) != f.default]
        return f"Rule({', '.join(f'{name}={getattr(self, name)!r}' for name in unusual)})"


class Memory(NamedTuple):
    """What a step leaves to the next: how many there have been, and two running sums."""

    taken: int = 0
    velocity: Any = 0.0
    square: Any = 0.0


def uphill(rule: Rule, gradient: Array, memory: Memory) -> tuple[Array, Memory]:
    """Return the direction against which `rule` steps. For the paper's rule it is the gradient."""
    keep, taken = rule.momentum, memory.taken + 1
    if rule.step == "plain":
        return gradient, Memory(taken)
    if rule.step == "sign":  # equal counts must tie, whatever the rounding
        return np.sign(gradient.round(12)), Memory(taken)
    velocity = keep * memory.velocity + gradient
    if rule.step == "momentum":
        return velocity, Memory(taken, velocity)
    square = memory.square + 0.001 * (gradient**2 - memory.square)
    mean = velocity * ((1 - keep) / (1 - keep**taken))
    return mean / (np.sqrt(square / (1 - 0.999**taken)) + 1e-8), Memory(taken, velocity, square)
