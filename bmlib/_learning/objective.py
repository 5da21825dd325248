"""What learning descends, and its gradient.

Each case runs twice: with its input I and its target O clamped (+), and with I alone
clamped (-). The two free energies give the probability of the target,

    log P-(O|I) = -(F*_IO - F*_I) / T,                     (eq. 2.7)

which the divergence G compares with the probability P+ that the cases ask for,

    G = sum P+(I, O) log(P+(O|I) / P-(O|I)).               (eq. 2.10)

Since dF*/dw_ij = -<s_i s_j> (eq. 2.8),

    dG/dw_ij = -(<s_i s_j>+ - <s_i s_j>-) / T,             (eq. 2.9)

averaged over the cases. Under `MeanField`, <s_i s_j> is p_i p_j, and this is eq. 4.1.
Where a target is missing, O is the targets that were observed.

A *nudge* of strength beta replaces the clamp on the outputs by a cost beta * L in F, where
L = |p - target|^2 / 2 over the outputs. The same argument then gives the gradient of
(F*_nudged - F*_I) / beta, which tends to L itself as beta tends to 0.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from .._methods.method import Method
from .._model import checks
from .._model.cases import Cases
from .._model.checks import Array
from .._model.clamp import Clamp
from .._model.doubts import Doubts
from .._model.kernels.products import Weights
from .._model.network import Network
from .._model.problem import Start
from .._model.results import State
from .arguments import Methods, Phases, check_runnable, drawing_from, seed_of
from .phases import Starts, checked, quiet_phases, reported, start_of

_BATCH = 2**22  # the units, over all cases and chains, that `predict` runs at once


@dataclass(frozen=True, eq=False, init=False)
class Gradient:
    """The derivatives of G.

    Attributes
    ----------
    weights : ndarray, shape (n, n)
        dG/dw_ij, by the one weight that i and j share; zero where there is no connection.
    biases : ndarray, shape (n,)
        dG/db_i.
    parameters : ndarray
        The same numbers as one vector, laid out like `Network.parameters`.
    """

    biases: Array
    parameters: Array

    def __init__(self, weights: Array | Weights, biases: Array, parameters: Array) -> None:
        vars(self).update(_weights=weights, biases=biases, parameters=parameters)

    @cached_property
    def weights(self) -> Array:
        """Made on request, since a large network has no room for it."""
        given = vars(self)["_weights"]
        return np.array(given.dense if isinstance(given, Weights) else given)


def log_probability(net: Network, cases: Cases, method: Methods, *, start: Starts = None) -> Array:
    """Return log P-(O|I) for each case (eq. 2.7); `start` is as for `phases`.

    Under `MeanField`, P- need not sum to 1 over the outputs, and can exceed 1.

    Returns
    -------
    ndarray, shape (cases,)
        The natural logarithm of each target's probability, given its input.

    Examples
    --------
    >>> net, cases = bm.examples.chain()
    >>> np.exp(bm.log_probability(net, cases, bm.Exact())).round(3)
    array([0.454, 0.795])
    """
    both = quiet_phases(net, cases, method, start, None)
    log_p = log_probability_of(both, check_runnable(net, method))
    reported(both)
    return log_p


def divergence(net: Network, cases: Cases, method: Methods, *, start: Starts = None) -> float:
    """Return G (eq. 2.10); `start` is as for `phases`.

    Returns
    -------
    float
        G, in nats.

    Examples
    --------
    >>> net, cases = bm.examples.chain()
    >>> round(bm.divergence(net, cases, bm.Exact()), 3)
    0.51
    """
    log_p = log_probability(net, cases, method, start=start)
    return -target_entropy(cases) - float(cases.probabilities @ log_p)


def gradient(
    net: Network, cases: Cases, method: Methods, *, start: Starts = None, nudge: float | None = None
) -> Gradient:
    """Return the gradient of G: eq. 2.9, or under `MeanField` eq. 4.1.

    Learning steps against it. `start` and `nudge` are as for `phases`. With a nudge, the
    result estimates the gradient of half the outputs' squared error instead, and is exact
    in the limit of a weak one.

    Returns
    -------
    Gradient
        The derivatives by the weights, shape (n, n), by the biases, shape (n,), and by both as one
        vector, shape (parameters,).

    Examples
    --------
    >>> net, cases = bm.examples.chain()
    >>> bm.gradient(net, cases, bm.Exact()).parameters.round(3)
    array([-0.046,  0.102,  0.121,  0.171])
    """
    both = quiet_phases(net, cases, method, start, nudge)
    parameters = slope(both, cases.probabilities, nudge)
    reported(both)
    weights, biases = net._wiring.unpack(parameters.copy(), 0.0, 0.0)
    return Gradient(Weights(net._wiring, weights), biases, parameters)


def predict(
    net: Network, inputs: ArrayLike | None, method: Methods, *, start: Start = None
) -> Array:
    """Return the means of the outputs in the free phase, one row for each row of `inputs`.

    Returns
    -------
    ndarray, shape (cases, outputs), or (outputs,) for one vector of inputs
        The means, from 0 to 1.

    Examples
    --------
    >>> net, _ = bm.examples.chain()
    >>> bm.predict(net, [[0], [1]], bm.Exact()).round(3)
    array([[0.546],
           [0.795]])
    """
    free = check_runnable(net, method).free
    clamp = net.clamp(inputs)
    at_once = max(1, _BATCH // (net.size * getattr(free, "chains", 1)))
    if clamp.values.ndim < 2 or len(clamp.values) <= at_once:
        return checked(free, free.run(net, clamp, start)).means[..., net.outputs]
    if (seed := seed_of(Phases(free, free))) is not None:  # or each batch would draw the same noise
        free = drawing_from(checks.generator(seed), Phases(free, free)).free
    cases, doubts, found = len(clamp.values), Doubts(), []
    batches = np.split(np.arange(cases), range(at_once, cases, at_once))
    clamps = [Clamp._trusted(clamp.units, clamp.values[rows], _quiet=True) for rows in batches]
    free._afford(net, clamps)
    for some, rows in zip(clamps, batches, strict=True):
        state = checked(free, free.run(net, some, start_of(start, rows, cases)))
        doubts.add(state._DOUBT, state.converged)
        found.append(state.means[:, net.outputs])
    doubts.warn()
    return np.concatenate(found)


def log_probability_of(both: Phases[Any], methods: Phases[Method]) -> Array:
    """Eq. 2.7."""
    for state, method in zip(both, methods, strict=True):
        if not hasattr(state, "free_energy"):
            raise TypeError(
                f"P- and G need free energies, and {type(method).__name__} finds none; "
                "use Exact or MeanField, or AIS to sample them"
            )
    if np.abs(both.free.free_energy).max() > 1e12 * max(1, both.free.temperature):
        raise ValueError(
            "P- is a difference of free energies, and these are so large that rounding would lose "
            "it; to hold a unit fixed, make it an input rather than give it a huge bias"
        )
    return np.asarray(-(both.clamped.free_energy - both.free.free_energy) / both.free.temperature)


def slope(both: Phases[State], probabilities: Array, nudge: float | None) -> Array:
    """Eq. 2.9 and 4.1, laid out like `Network.parameters`."""
    clamped, free = both
    if not free.temperature:
        raise ValueError("the gradient of G holds a factor 1/T; use a temperature above 0")
    shared = len(free.means) < len(probabilities)
    minus = free._coactivity(probabilities.sum(keepdims=True) if shared else probabilities)
    found = free._problem.net._wiring.pack(*minus, less=clamped._coactivity(probabilities))
    if (divisor := nudge or free.temperature) != 1:
        found /= divisor
    return found


def target_entropy(cases: Cases) -> float:
    """The entropy of P+(O|I): the part of G that no weight affects."""
    return -float(xlogy(cases.probabilities, cases._conditional()).sum())
