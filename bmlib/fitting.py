"""Fit a network to data: climb to the top of the likelihood, and say if there is no top.

`train` takes the steps of eq. 2.9 for as long as it is told to. `fit` gives the same slope to
L-BFGS, with the value that it is the slope of, and runs until it is zero. It minimises

    -sum P+(I, O) log P-(O|I) + penalty * sum_{i<j} w_ij^2 / 2,

which with no penalty is G (eq. 2.10) and a constant. The *pseudo-likelihood* of Besag (1975) puts
in place of log P-(O|I) the sum, over the outputs, of each one's log probability given all the
other units. That is eq. 2.1, so it needs no free phase.

The best network may lie at infinity. With no hidden units and no gaps, it does so exactly when
some energy that the connections can express is least on every case, and is not constant. Then the
slope fades to zero while the weights grow for ever, so a small slope alone proves nothing.
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from ._fitting.blanks import Blanks
from ._fitting.faults import check, never_seen, never_together
from ._fitting.layout import Array, Ends, biased_units, ends_of, merged, parameter_name, table_of
from ._fitting.losses import Lost, likelihood, pseudo
from ._support.arguments import Phases
from ._support.checks import Seed, generator
from ._support.doubts import ConvergenceWarning, warn
from ._support.limits import need_memory
from .cases import Cases
from .method import Method
from .network import Network

NEAR, LEVEL, GOAL = 1e-5, 1e-6, 1e-7  # slopes: watch from here; accept this; aim for this
DRIFT = 0.5  # a parameter that moves by more than this many T, once NEAR, has not come to rest
FAR = 5  # a search that starts past this many T may see no slope, whether or not there is a top
ROUNDS = 50  # of drawing the blanks
MEMORY = 30  # the steps from which L-BFGS judges the curvature


@dataclass(frozen=True)
class Fitted:
    """What `fit` found.

    Attributes
    ----------
    network : Network
        The best that the search found, whether or not it converged.
    converged : bool
        Whether the slope is zero there, and the parameters had come to rest.
    message : str
        Why the search ended and, if it did not converge, what to try.
    """

    network: Network
    converged: bool
    message: str


def fit(
    net: Network,
    cases: Cases,
    method: Method | Phases[Method] | Literal["pseudo"],
    *,
    penalty: float = 0.0,
    max_steps: int = 2000,
    rng: Seed = 0,
) -> Fitted:
    """Find the weights and biases of greatest likelihood, starting from those of `net`.

    With `Exact` and no penalty, the co-activities of the two phases then agree to about 1e-6.
    Hidden units and missing targets are summed over, and can make several maxima, of which this
    finds one. Hidden units need random weights to start from, since zero is a saddle.

    Parameters
    ----------
    net : Network
    cases : Cases
    method : Method, Phases or "pseudo"
        Any method with a free energy. An approximate one gives its own likelihood, which often has
        no level point unless a penalty keeps the weights small. L-BFGS cannot bear noise, so for
        a method that samples, such as `AIS`, use `train`.
        ``"pseudo"`` maximises the pseudo-likelihood at T = 1. It takes no hidden units. It
        draws missing targets from the fit so far, and fits again until that makes no difference.
    penalty : float
        Half of this, times the sum of the squared weights, is taken from the *mean*
        log-likelihood. The biases are not penalised.
    max_steps : int
        The most steps of L-BFGS.
    rng : int or Generator, optional
        The source of those draws. The default is a fixed seed, so that a fit can be repeated.

    Returns
    -------
    Fitted
        The ``network``, whether it ``converged``, and a ``message``.

    Warns
    -----
    ConvergenceWarning
        If it did not converge, as when no finite answer exists. That is *proved* for an output
        that never varies, and for two connected outputs that are never in one of their four
        states. Any other cause is *inferred*, from parameters that move on while the slope fades.
        That sign also appears if the answer rests on a pattern rarer than about one in a million.

    Examples
    --------
    >>> cases = bm.Cases(None, [[0, 0], [0, 1], [1, 0], [1, 1]], [0.4, 0.1, 0.1, 0.4])
    >>> fitted = bm.fit(bm.Network(np.zeros((2, 2)), outputs=[0, 1]), cases, bm.Exact())
    >>> fitted.converged, np.exp(fitted.network.parameters).round(2)
    (True, array([16.  ,  0.25,  0.25]))
    """
    cases, draws = merged(check(net, cases, method, penalty, max_steps)), generator(rng)
    size = 8 * (2 * MEMORY * len(net.parameters) + 6 * len(cases) * net.size)
    need_memory("fit", size, "use train with batches")
    fault = never_seen(net, cases, ends_of(net), penalty)
    if method == "pseudo" and not cases.observed.all():
        fault = fault or never_together(net, cases, ends_of(net)) * (not penalty)
        fault = fault or never_seen(net, cases, ends_of(net), penalty, proof=False)
        found = _with_blanks(net, Blanks(net, cases, draws), penalty, max_steps, bool(fault))
    else:
        found = _search(net, cases, method, penalty, max_steps)
    if fault := fault or found.fault:
        warn(f"fit did not converge: {fault}", ConvergenceWarning)
    return Fitted(found.network, not fault, fault or f"converged in {found.steps} steps")


class _Found(NamedTuple):
    network: Network
    loss: float
    steps: int
    fault: str


def _with_blanks(
    net: Network, blanks: Blanks, penalty: float, max_steps: int, hopeless: bool
) -> _Found:
    """Successive changes point one way until only the noise of the draws is left."""
    net, change, turns, steps = net.with_parameters(0 * net.parameters), 0 * net.parameters, 0, 0
    for _ in range(1 if hopeless else ROUNDS):
        found = _descend(net, blanks.filled(net), "pseudo", max(penalty, 1e-6), max_steps, 1e-4)
        before, change = change, found.network.parameters - net.parameters
        net, turns, steps = found.network, turns + int(before @ change < 0), steps + found.steps
        if turns == 2 or (steps and not change.any()):
            break
    found = _search(net, merged(blanks.filled(net, 4)), "pseudo", penalty, max_steps)
    drifting = turns < 2 and np.abs(change).max() > 1e-3
    fault = f"the fit still moves after {ROUNDS} draws of the blanks; try a larger penalty"
    return found._replace(steps=steps + found.steps, fault=found.fault or fault * bool(drifting))


def _search(net: Network, cases: Cases, method: Any, penalty: float, max_steps: int) -> _Found:
    """If the search began far out, see whether one from nearer in runs away to the same depth."""
    found = _descend(net, cases, method, penalty, max_steps)
    t = (
        1
        if method == "pseudo"
        else (method[0] if isinstance(method, Phases) else method).temperature
    )
    start, end = (np.abs(each.parameters).max(initial=0) / t for each in (net, found.network))
    if not found.fault and min(start, end) > FAR:
        nearer = net.with_parameters(found.network.parameters * min(0.5, FAR / end))
        again = _descend(nearer, cases, method, penalty, max_steps)
        if "no finite answer" in again.fault and again.loss < found.loss + 1e-5:
            return found._replace(fault=again.fault)
    return found


def _descend(
    net: Network, cases: Cases, method: Any, penalty: float, max_steps: int, goal: float = GOAL
) -> _Found:
    from scipy.optimize import minimize

    ends, start = ends_of(net), net.parameters
    if isinstance(method, str):
        loss, t = pseudo(net, cases, ends), 1.0
    else:
        methods = method if isinstance(method, Phases) else Phases(method, method)
        loss, t = likelihood(cases, methods), methods.free.temperature
    pull = np.where(np.arange(len(start)) < len(ends[0]), float(penalty), 0.0)
    axes = t * _axes(net, cases, ends, penalty * t**2)
    best, lowest, steepest, near = start, np.inf, np.inf, None

    def objective(x: Array) -> tuple[float, Array]:
        nonlocal best, lowest, steepest, near
        point = start + axes @ x
        value, slope, sure = loss(net.with_parameters(point))
        value, slope = value + pull @ point**2 / 2, (slope + pull * point) @ axes
        if sure and value < lowest + 1e-13:
            best, lowest, steepest = point, value, np.abs(slope).max()
            near = point if near is None and steepest < NEAR else near
        return value, slope

    options: Any = {"gtol": goal, "ftol": 0, "maxcor": MEMORY}
    options |= {"maxiter": max_steps, "maxfun": np.inf}
    try:
        steps = minimize(objective, 0 * start, method="L-BFGS-B", jac=True, options=options).nit
    except Lost as lost:
        steps, fault = 0, f"{lost}; try a larger penalty, Exact or 'pseudo'"
    else:
        fault = ""
    if not fault and near is not None and (drift := np.abs(best - near) / t).max() > DRIFT:
        fault = (
            f"there seems to be no finite answer: {parameter_name(net, ends, int(drift.argmax()))} "
            f"was still moving as the slope faded; try a {'larger ' * bool(penalty)}penalty, or "
            "leave out a column that hardly varies"
        )
    if not fault and steepest > LEVEL:
        fault = f"the slope is still {steepest:.0e} after {steps} steps; " + (
            "raise max_steps, or the penalty"
            if steps >= max_steps
            else "no step lowers G, as when the free energy jumps or is noisy; use Exact, or train"
        )
    return _Found(net.with_parameters(best), lowest, steps, fault)


def _axes(net: Network, cases: Cases, ends: Ends, penalty: float) -> Any:
    """Return, as columns, directions in which the loss curves about equally and independently.

    Each weight is made to multiply (s_i - mean)(s_j - mean), and is scaled by that product's
    spread. This changes the path and its length, and not the answer.
    """
    table, (i, j), biased = table_of(net, cases), ends, biased_units(net)
    known = cases.probabilities @ ~np.isnan(table)
    mean = (cases.probabilities @ np.nan_to_num(table) + 0.005) / (known + 0.01)
    variance, k = np.maximum(mean * (1 - mean), 0.05), np.arange(len(i))
    shifts = sparse.csr_array((-mean[np.r_[j, i]], (np.r_[i, j], np.r_[k, k])), (net.size, len(k)))
    eye = sparse.eye_array
    blocks: Any = [[eye(len(k)), None], [shifts[biased], eye(len(biased))]]
    curvature = np.r_[variance[i] * variance[j] + penalty, variance[biased]]
    return sparse.block_array(blocks, format="csr") @ sparse.diags_array(curvature**-0.5)
