"""The mean-field free energy as a landscape: its height, its valleys, and paths across it.

    F(p) = E(p) + T sum_{i free} [p_i log p_i + (1 - p_i) log(1 - p_i)]        (eq. 3.3)

Every function here studies one case, so its clamp has one value for each clamped unit.
"""

import dataclasses
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from ._support import checks
from ._support.checks import Array
from ._support.doubts import quietly
from ._support.limits import need_memory
from .clamp import Clamp, ClampLike
from .mean_field import MeanField, Settled, entropy
from .network import Network
from .problem import Problem, Start

__all__ = ["Point", "follow", "free_energy", "path", "profile", "stationary_points"]


class Point(NamedTuple):
    """A fixed point of eq. 3.1."""

    means: Array
    """The means of all the units."""
    free_energy: float
    """F there."""
    kind: Literal["minimum", "saddle"]
    """It is a saddle if F curves downward in any direction."""


def free_energy(
    net: Network, means: ArrayLike, clamp: ClampLike = None, temperature: float = 1.0
) -> Array:
    """Return F (eq. 3.3) at any `means` of shape (..., n), settled or not.

    Clamped units take their values from `clamp`, and add no entropy.

    Returns
    -------
    ndarray, shape (...)
        One value for each vector of means.

    Examples
    --------
    >>> net, _ = bm.examples.chain()
    >>> round(float(bm.landscape.free_energy(net, [1, 0.5, 0.5], {0: 1})), 3)
    -0.636
    """
    problem, p = _one_case(net, clamp), checks.activities("means", means)
    if p.shape[-1:] != (net.size,):
        raise ValueError(f"means must have shape (..., {net.size}); found {p.shape}")
    p[..., problem._clamp.units] = problem._values[0]
    heat = checks.number("temperature", temperature, zero=True)
    f: Array = net.energy(p) - heat * entropy(problem._only_free(p))
    return f


def profile(
    net: Network, unit: int, values: ArrayLike, clamp: ClampLike = None, temperature: float = 1.0
) -> Array:
    """Return F along the valley floor: hold `unit` at each of `values`, and settle the rest.

    The rest settle from a cold start. If they have one minimum for each value, as they
    do when they are not connected to each other, every fixed point of the whole network
    is a level point of this curve, at its true height.

    Returns
    -------
    ndarray, shape (len(values),)
        The height of the floor at each value.

    Examples
    --------
    >>> net, _ = bm.examples.fig3_two_free_units(w=-2)
    >>> bm.landscape.profile(net, 2, [0, 0.5, 1], {0: 1}).round(2)
    array([-0.  ,  0.68, -0.05])
    """
    problem, held = _one_case(net, clamp), np.atleast_1d(checks.activities("values", values))
    if held.ndim != 1:
        raise ValueError(f"values must be a list of means for the unit; found shape {held.shape}")
    if checks.count("unit", unit, least=0) not in problem.free:
        raise ValueError(f"unit must be one of the free units {problem.free}; found {unit}")
    table = np.c_[problem._values.repeat(len(held), axis=0), held]
    floor = MeanField(temperature).run(net, Clamp(np.append(problem._clamp.units, unit), table))
    return free_energy(net, floor.means, clamp, temperature)


def stationary_points(
    net: Network, clamp: ClampLike = None, temperature: float = 1.0, *, tries: int = 64
) -> list[Point]:
    """Find the minima and saddles of F, lowest first.

    This solves eq. 3.1 from `tries` evenly spread guesses. It is meant for a few free
    units; with many, it will miss some points.

    Returns
    -------
    list of Point
        The ``means`` of each have shape (n,).

    Examples
    --------
    >>> net, _ = bm.examples.fig3_two_free_units(w=1.5)
    >>> [(p.kind, round(p.free_energy, 3)) for p in bm.landscape.stationary_points(net, {0: 1})]
    [('minimum', -3.502), ('minimum', -0.104), ('saddle', -0.099)]
    """
    from scipy.optimize import root  # these take seconds to import in a browser
    from scipy.stats import qmc

    problem, heat = _one_case(net, clamp), checks.number("temperature", temperature)
    w, drive, n = problem.weights / heat, problem.drive[0] / heat, len(problem.free)
    if not n:
        raise ValueError("clamp leaves no unit free, so F has no landscape; clamp fewer units")

    def residual(field: Array) -> tuple[Array, Array]:
        p = expit(field)
        return field - w @ p - drive, np.eye(n) - w * (p * (1 - p))

    points: list[Point] = []
    for guess in qmc.Halton(n, scramble=False).random(checks.count("tries", tries)):
        field = root(residual, w @ guess + drive, jac=True, tol=1e-13).x
        means = problem._with_clamped(expit(field)[None])[0]
        miss, jacobian = residual(field)
        if np.abs(miss).max() < 1e-9 and all(np.abs(means - q.means).max() > 1e-4 for q in points):
            # The Jacobian is the Hessian of F times a positive diagonal: the same signs.
            level = np.linalg.eigvals(jacobian).real.min() > -1e-7
            height = float(free_energy(net, means, clamp, heat))
            points.append(Point(means, height, "minimum" if level else "saddle"))
    return sorted(points, key=lambda point: point.free_energy)


def path(
    net: Network,
    method: MeanField,
    clamp: ClampLike = None,
    start: ArrayLike | None = None,
    sweeps: int = 50,
) -> Array:
    """Return the means at the start and after each sweep.

    Returns
    -------
    ndarray, shape (sweeps + 1, n)
        Row 0 is the start. Clamped units are included.

    Examples
    --------
    >>> net, _ = bm.examples.chain()
    >>> bm.landscape.path(net, bm.MeanField(), {0: 1}, sweeps=1).round(2)
    array([[1.  , 0.5 , 0.5 ],
           [1.  , 0.82, 0.81]])
    """
    checks.instance("method", method, MeanField, "bm.MeanField()")
    problem, once = _one_case(net, clamp), dataclasses.replace(method, tol=0, max_sweeps=1)
    need_memory(
        "so long a path", 16 * checks.count("sweeps", sweeps) * net.size, "use fewer sweeps"
    )
    visited = [problem._whole(problem.start(start))]
    for _ in range(sweeps):
        visited.append(quietly(once.run, net, problem._clamp, visited[-1]).means)
    return np.array(visited)


def follow(
    nets: Iterable[Network], method: MeanField, clamp: ClampLike = None, start: Start = None
) -> list[Settled]:
    """Settle each network in turn, starting where the one before it ended: a warm start.

    Returns
    -------
    list of Settled
        One result for each network, in their order.

    Examples
    --------
    >>> nets = [bm.examples.fig3_two_free_units(w).network for w in (1.0, 1.6, 1.7, 1.0)]
    >>> found = bm.landscape.follow(nets, bm.MeanField(), {0: 1}, start=[1, 0, 0])
    >>> [round(float(state.means[2]), 2) for state in found]
    [0.07, 0.11, 1.0, 1.0]
    """
    checks.instance("nets", nets, Iterable, "a list of networks")
    checks.instance("method", method, MeanField, "bm.MeanField()")
    states: list[Settled] = []
    for net in nets:
        states.append(method.run(net, clamp, states[-1] if states else start))
    return states


def _one_case(net: Network, clamp: ClampLike) -> Problem:
    problem = Problem(net, clamp)
    if problem._batched:
        raise ValueError("a landscape belongs to one case; give clamp one value for each unit")
    return problem
