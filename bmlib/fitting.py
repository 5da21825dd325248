"""Fit a network to data: climb to the top of the likelihood, and say if there is no top.

`train` takes the steps of eq. 2.9 for as long as it is told to. `fit` gives the same slope to
L-BFGS, with the value that it is the slope of, and runs until it is zero. It minimises

    -sum P+(I, O) log P-(O|I) + sum_{i<j} (penalty * w_ij^2 / 2 + l1 * |w_ij|),

which with no penalty is G (eq. 2.10) and a constant. The *pseudo-likelihood* of Besag (1975) puts
in place of log P-(O|I) the sum, over the outputs, of each one's log probability given all the
other units. That is eq. 2.1, so it needs no free phase.

The best network may lie at infinity. With no hidden units and no gaps, it does so exactly when
some energy that the connections can express is least on every case, and is not constant. Then the
slope fades to zero while the weights grow for ever, so a small slope alone proves nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal

import numpy as np

from ._fitting.blanks import Blanks
from ._fitting.choosing import chosen
from ._fitting.errors import standard_errors
from ._fitting.faults import check, never_seen, never_together
from ._fitting.layout import Array, ends_of, merged
from ._fitting.search import MEMORY, Found, Terms, search, with_blanks
from ._support.arguments import Phases
from ._support.checks import Seed, frozen, generator
from ._support.doubts import ConvergenceWarning, warn
from ._support.limits import need_memory
from .cases import Cases
from .method import Method
from .network import Network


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
    _errors: Callable[[], Array] = field(repr=False, compare=False)

    @cached_property
    def standard_errors(self) -> Array:
        """One for each of ``network.parameters``; 1.96 of them each way is a 95% interval.

        It takes the cases to be independent draws. It joins two things in quadrature: how much the
        unpenalised fit would vary from sample to sample, and how far a penalty has moved the
        parameter from that fit. So a weight that `l1` has set to zero has an error too.
        """
        if not self.converged:
            raise ValueError(f"a fit that did not converge has no standard errors: {self.message}")
        return frozen(self._errors())


def fit(
    net: Network,
    cases: Cases,
    method: Method | Phases[Method] | Literal["pseudo"],
    *,
    penalty: float = 0.0,
    l1: float | Literal["auto"] = 0.0,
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
    l1 : float or "auto"
        This, times the sum of the weights' sizes, is taken from it too, which makes the weak ones
        exactly zero and shrinks the rest. ``"auto"`` chooses the connections, and does not shrink
        them. For N cases and n units, it first gives each weight an `l1` of one standard error of
        its slope, were its units independent. It fits those that survive again with no `l1`, and a
        `penalty` of at least 0.1 / N. Then it drops, by stages, each weight whose squared ratio to
        its standard error is under log N + (log n) / 2. That is its price by the extended BIC, with
        the γ of 1/4 that R's IsingFit uses.
    max_steps : int
        The most steps of L-BFGS.
    rng : int or Generator, optional
        The source of the draws that ``"pseudo"`` makes for missing targets. The default is a
        fixed seed, so that a fit can be repeated.

    Returns
    -------
    Fitted
        The ``network``, whether it ``converged``, a ``message``, and ``standard_errors``.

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
    given = check(net, cases, method, penalty, l1, max_steps)
    cases, draws, ends = merged(given), generator(rng), ends_of(net)
    size = 8 * ((2 + 2 * bool(l1)) * MEMORY * len(net.parameters) + 6 * len(cases) * net.size)
    need_memory("fit", size, "use train with batches")
    held = bool(penalty or l1)
    fault, blanks = never_seen(net, cases, ends, held), None
    if method == "pseudo" and not cases.observed.all():
        fault = fault or never_together(net, cases, ends) * (not held)
        fault = fault or never_seen(net, cases, ends, held, proof=False)
        net, blanks = net.with_parameters(0 * net.parameters), Blanks(net, cases, draws)

    def climb(start: Network, terms: Terms) -> Found:
        return (
            with_blanks(start, blanks, terms, bool(fault))
            if blanks
            else search(start, cases, terms)
        )

    strengths = np.zeros(len(net.parameters))
    strengths[: len(ends[0])] = 0 if l1 == "auto" else l1
    terms = Terms(method, penalty, strengths, max_steps)
    found = chosen(net, given, terms, climb) if l1 == "auto" else climb(net, terms)
    if fault := fault or found.fault:
        warn(f"fit did not converge: {fault}", ConvergenceWarning)
    errors = partial(standard_errors, found.network, given, method)
    return Fitted(found.network, not fault, fault or f"converged in {found.steps} steps", errors)
