"""The Bethe free energy, which gives every connection a table of its own, and belief propagation.

With H_i for the entropy of a unit, and H_ij for that of a connected pair,

    F = -sum w_ij <s_i s_j> - sum b_i p_i - T sum H_i + T sum (H_i + H_j - H_ij).

F is level where p_i = sigma(x_i / T), and the field x_i = b_i + sum_j x_ji is made of messages

    x_ji = T log(1 - q + q exp(w_ij / T)),    q = sigma((x_j - x_ij) / T).

Here q is the mean that j would have without i. At such a point dF*/dw_ij = -<s_i s_j>, as in
eq. 2.8. In the code, every weight, field and message has been divided by T.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit, log_expit, logit

from ._support import checks
from ._support.links import Links
from .clamp import ClampLike
from .method import Method
from .network import Network
from .problem import Problem, Start
from .results import State

_UNDAMPED = 100  # after so many sweeps a message moves only half way, which can calm a cycle


@dataclass(frozen=True)
class Bethe(Method):
    """Find a stationary point of the Bethe free energy, by belief propagation.

    It is exact if the connections among the free units have no loop. Otherwise its free energy
    is no bound, may have several minima, and the messages may never come to rest.

    Parameters
    ----------
    temperature : float
        T, above zero.
    tol : float
        A case has converged when a sweep moves no message or field by more than this times T.
    max_sweeps : int
        A case that has not converged by then stops, with a `ConvergenceWarning`.

    References
    ----------
    J. S. Yedidia, W. T. Freeman and Y. Weiss, "Constructing free-energy approximations and
    generalized belief propagation algorithms", IEEE Trans. Information Theory 51 (2005).

    Examples
    --------
    >>> net, cases = bm.examples.chain()
    >>> bm.gradient(net, cases, bm.Bethe()).parameters.round(3)  # as Exact: a chain has no loop
    array([-0.046,  0.102,  0.121,  0.171])
    """

    _: KW_ONLY
    tol: float = 1e-10
    max_sweeps: int = 2_000

    settles: ClassVar[bool] = True

    def __post_init__(self) -> None:
        checks.number("temperature", self.temperature)
        checks.number("tol", self.tol)
        checks.count("max_sweeps", self.max_sweeps)

    def run(self, net: Network, clamp: ClampLike = None, start: Start = None) -> State:
        """Pass messages in `net` under `clamp`; the arguments are as for `MeanField.run`.

        The first messages are those that the means of `start` imply, so a run that starts from
        an earlier result carries on from it.

        Returns
        -------
        Equilibrium
            Its ``means`` have shape (n,), or (cases, n) if the clamp has several cases. In its
            ``pair_moments``, two free units that are joined only by way of others have NaN. With
            more than 64 free units there is no such table; use ``coactivity``.
        """
        problem, t = Problem(net, clamp), self.temperature
        links = Links(problem, t, "Bethe", largest=1e290)
        i, j, w, drive, degree = links.i, links.j, links.w, links.drive, links.degree[:, None]
        back = np.lexsort((i, j))  # entry back[e] is the reply to the message of entry e

        p = problem.start(start).T.clip(1e-15, 1 - 1e-15)
        x, messages = np.where(degree, logit(p), drive), _implied(p[i], p[j], w)
        enough = self.tol + np.concatenate([links.rounding, links.rounding[i]])
        groups = [(units, e, firsts, j[e], back[e], w[e]) for units, e, firsts in links.groups()]
        for sweep in range(self.max_sweeps):
            old, step = np.concatenate([x, messages]), 1.0 if sweep < _UNDAMPED else 0.5
            for units, entries, firsts, senders, replies, weights in groups:
                cavity = x[senders] - messages[replies]
                new = np.logaddexp(log_expit(-cavity), log_expit(cavity) + weights)
                messages[entries] = new = new if step == 1 else (new + messages[entries]) / 2
                x[units] = drive[units] + np.add.reduceat(new, firsts)
            moved = abs(np.concatenate([x, messages]) - old) / step
            if (converged := (moved <= enough).all(axis=0)).all():
                break

        # A pair is a network of two units, whose biases are their cavity fields.
        cavity = x[i] - messages
        both = cavity + cavity[back] + w
        log_z = np.logaddexp(np.logaddexp(cavity, cavity[back]), np.logaddexp(0, both))
        f = -t * (log_z.sum(axis=0) / 2 + ((1 - degree) * np.logaddexp(0, x)).sum(axis=0))
        return links.state(expit(x), np.exp(both - log_z), f, converged)


def _implied(p: Any, q: Any, w: Any) -> Any:
    """Return the message into the first unit of a pair whose means are p and q.

    The two means fix the two cavity fields, through a quadratic equation.
    """
    half = np.exp(w.clip(-1000, 1000) / 2)
    tilt = np.arcsinh(((p + q - 1) / half + (p - q) * half) / (2 * np.sqrt(p * (1 - p))))
    return (logit(p) + w) / 2 - tilt
