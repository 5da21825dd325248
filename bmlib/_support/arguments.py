"""Check that a network, some cases and a method belong together."""

import copy
from numbers import Integral
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ..cases import Cases
from ..method import Method
from ..network import Network
from . import checks
from .checks import Seed

_T_co = TypeVar("_T_co", covariant=True)


class Phases(NamedTuple, Generic[_T_co]):
    """One thing for each phase, such as a method, a start or a result."""

    clamped: _T_co
    """The + phase, with the inputs and the targets clamped."""
    free: _T_co
    """The - phase, with only the inputs clamped."""


Methods = Method | Phases[Method]


def check_runnable(net: Network, method: Methods) -> Phases[Method]:
    """Return the method of each phase."""
    checks.instance("net", net, Network, "bm.Network.layered([2, 4, 1])")
    clamped, free = method if isinstance(method, Phases) else (method, method)
    for each in (clamped, free):
        checks.instance("method", each, Method, "bm.Exact(), bm.Gibbs() or bm.MeanField()")
    if clamped.temperature != free.temperature:
        raise ValueError(
            f"the phases have temperatures {clamped.temperature:g} and {free.temperature:g}, but "
            "eq. 2.9 compares them at one; give both methods the same"
        )
    if not len(net.outputs):
        raise ValueError("the network has no outputs; name them, as in Network(..., outputs=[4])")
    return Phases(clamped, free)


def check_task(
    net: Network, cases: Cases, method: Methods, nudge: float | None = None
) -> tuple[Cases, Phases[Method]]:
    """Return the cases as the network needs them, and the method of each phase.

    Under a `nudge`, each output must have one best mean.
    """
    methods = check_runnable(net, method)
    checks.instance("cases", cases, Cases, "bm.Cases(inputs, targets)")
    cases = cases._for(net)
    (inputs, targets), plus = (cases.inputs.shape[1], cases.targets.shape[1]), methods.clamped
    if (inputs, targets) != (len(net.inputs), len(net.outputs)):
        raise ValueError(
            f"cases has {inputs} input and {targets} target columns, but the network has "
            f"{len(net.inputs)} inputs and {len(net.outputs)} outputs; give one column a unit, "
            "one row a case"
        )
    if nudge is None:
        return cases, methods
    if not plus.nudgeable:
        raise TypeError(f"a nudge needs MeanField, not {type(plus).__name__}; use that, or none")
    if checks.finite("nudge", nudge).ndim or not nudge or nudge <= -4 * plus.temperature:
        raise ValueError(f"nudge must be one number above -4T, and not 0; found {nudge!r}")
    return cases, methods


def saddle(net: Network) -> str:
    """Name any hidden unit whose weights are all zero. Without noise, such units stay alike."""
    wiring, hidden = net._wiring, net.hidden
    ends, sizes = np.r_[wiring.rows, wiring.columns], np.tile(np.abs(net._weights.values), 2)
    joined = np.intersect1d(hidden, ends)
    if len(idle := joined[np.bincount(ends, sizes, net.size)[joined] == 0]):
        label = "" if net.labels is None else f" ({net.labels[idle[0]]})"
        return (
            f"hidden unit {idle[0]}{label} has only weights of zero, which is a saddle that "
            "the search would never leave; start from small random weights"
        )
    return ""


def seed_of(methods: Phases[Method]) -> Seed:
    """Return the first seed that either method has."""
    seeds = (getattr(method, "rng", None) for method in methods)
    return next((seed for seed in seeds if isinstance(seed, Integral | np.random.Generator)), None)  # type: ignore[return-value]


def drawing_from(rng: np.random.Generator, methods: Phases[Method]) -> Phases[Method]:
    """Return the methods, with copies that draw from `rng` for those that have a seed."""

    def lent(method: Method) -> Method:
        seed = getattr(method, "rng", rng)
        if seed is not rng and isinstance(seed, Integral | np.random.Generator | None):
            method = copy.copy(method)
            vars(method)["rng"] = rng
        return method

    return Phases(*map(lent, methods))


def one_stream(methods: Phases[Method]) -> Phases[Method]:
    """Let successive runs draw from one generator, or an integer seed would give each the same."""
    seed = seed_of(methods)
    return methods if seed is None else drawing_from(checks.generator(seed), methods)
