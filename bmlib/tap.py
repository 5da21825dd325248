"""The TAP free energy: mean field's, corrected to second order in the weights.

With v_i = p_i (1 - p_i) for the variance of a free unit,

    F = F_mean_field - sum_{i<j} w_ij^2 v_i v_j / 2T.

It is level where each field has gained Onsager's reaction term,

    p_i = sigma((b_i + sum_j w_ij p_j - (p_i - 1/2) sum_j w_ij^2 v_j / T) / T).

F is convex in any one mean. So solving this for one unit after another never raises it, and at
the end -dF*/dw_ij = p_i p_j + w_ij v_i v_j / T, which stands for <s_i s_j> in eq. 2.8. In the
code, every weight and field has been divided by T.
"""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import entr, expit, logit

from ._support import checks
from ._support.links import Links
from .clamp import ClampLike
from .method import Method
from .network import Network
from .problem import Problem, Start
from .results import State

_DOUBT = (
    "TAP did not converge in {failed} of {total} runs, or gave some state of a pair a probability "
    "below 0; if the weights are not small beside 4T, use Bethe or Tempering"
)


@dataclass(frozen=True)
class TAP(Method):
    """Settle to a stationary point of the free energy of Thouless, Anderson and Palmer.

    It improves on `MeanField` while the weights between free units are small beside 4T. With
    larger ones its free energy is no bound, and has false minima with means near 0.5. It does not
    claim to have converged if it ends at co-activities that no distribution could have.

    Parameters
    ----------
    temperature : float
        T, above zero.
    tol : float
        A case has converged when a sweep moves no field by more than this times T.
    max_sweeps : int
        A case that has not converged by then stops, with a `ConvergenceWarning`.

    References
    ----------
    D. J. Thouless, P. W. Anderson and R. G. Palmer, "Solution of 'Solvable model of a spin
    glass'", Philosophical Magazine 35 (1977).

    Examples
    --------
    >>> net, _ = bm.examples.chain()
    >>> for method in (bm.MeanField(), bm.TAP(), bm.Exact()):
    ...     print(method.run(net, {0: 1}).means.round(2))
    [1.   0.93 0.86]
    [1.   0.86 0.78]
    [1.   0.86 0.8 ]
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
        """Settle `net` under `clamp`; the arguments are as for `MeanField.run`.

        Returns
        -------
        Equilibrium
            Its ``means`` have shape (n,), or (cases, n) if the clamp has several cases. In its
            ``pair_moments``, two free units that are joined only by way of others have NaN. With
            more than 64 free units there is no such table; use ``coactivity``.
        """
        problem, t = Problem(net, clamp), self.temperature
        links = Links(problem, t, "TAP", largest=1e140)
        i, j, w, drive = links.i, links.j, links.w, links.drive

        start = problem.start(start).T.clip(1e-300, 1 - 1e-16)
        x = np.where(links.degree[:, None], logit(start), drive)
        p, v = expit(x), expit(x) * expit(-x)
        groups = [(units, firsts, j[e], w[e]) for units, e, firsts in links.groups()]
        for _ in range(self.max_sweeps):
            old = x.copy()
            for units, firsts, others, weights in groups:
                field = drive[units] + np.add.reduceat(weights * p[others], firsts)
                x[units] = new = _reacted(field, np.add.reduceat(weights**2 * v[others], firsts))
                p[units] = on = expit(new)
                v[units] = on * expit(-new)
            if (converged := (abs(x - old) <= self.tol + links.rounding).all(axis=0)).all():
                break

        products, covariances = p[i] * p[j], w * v[i] * v[j]
        of_pairs = (w * (products + covariances / 2)).sum(axis=0) / 2  # each is listed twice
        f = -t * (of_pairs + (drive * p + entr(p) + entr(expit(-x))).sum(axis=0))
        both = products + covariances
        least = np.minimum.reduce([both, p[i] - both, p[j] - both, 1 - p[i] - p[j] + both])
        return links.state(p, both, f, converged & (least > -0.02).all(axis=0), _DOUBT)


def _reacted(field: Any, echo: Any) -> Any:
    """Solve x = field - echo * (sigma(x) - 1/2).

    For x > 0, x + echo * sigma(x) is concave, so Newton's method climbs to the root from below.
    """
    size, half = abs(field), echo / 2
    x = np.maximum(size / (1 + half / 2), size - half)
    for _ in range(100):
        z = np.tanh(x / 2)  # which is 2 sigma(x) - 1
        step = (size - x - half * z) / (1 + half * (1 - z * z) / 2)
        x += step
        if (step <= 1e-8 * x).all():  # the next would be lost in rounding
            break
    return np.copysign(x, field)
