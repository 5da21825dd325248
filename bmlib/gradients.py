"""Compare the mean-field learning rule with the gradients that it might be following.

There are three candidates for "the true gradient", because there are three objectives:

- ``"exact"``: G of the stochastic machine with the same weights;
- ``"cross_entropy"``: the targets' cross-entropy under the free phase's output means,
  which section 4 of the paper calls the obvious reading of a deterministic machine;
- ``"mean_field"``: G with the mean-field free energies in eq. 2.7, the paper's choice.

Every vector here is laid out like `Network.parameters`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_expit

from ._support import checks
from ._support.arguments import check_task
from ._support.checks import Array
from .cases import Cases
from .exact import Exact
from .learning import divergence, gradient
from .mean_field import MeanField
from .method import Method
from .network import Network

__all__ = ["Comparison", "compare", "cosine", "cross_entropy", "finite_difference"]

Reference = Literal["exact", "cross_entropy", "mean_field"]


@dataclass(frozen=True, eq=False)
class Comparison:
    """True gradients and their estimates, as in Fig. 1 of the paper.

    Attributes
    ----------
    true : ndarray, shape (cases, parameters)
        Each case's term of the gradient, its probability included, so that the rows
        add up to the resultant.
    estimates : ndarray, shape (cases, parameters)
        The estimate of each of those terms.
    """

    true: Array
    estimates: Array

    @property
    def case_cosines(self) -> Array:
        """The cosine between each case's true gradient and its estimate."""
        return cosine(self.true, self.estimates)

    @property
    def resultant_cosine(self) -> float:
        """The cosine between the two resultants."""
        return float(cosine(self.true.sum(axis=0), self.estimates.sum(axis=0)))

    def pooled(self, groups: Sequence[Sequence[int]]) -> "Comparison":
        """Add up the cases in each group, as in ``pooled([[0, 3], [1, 2]])``.

        Returns
        -------
        Comparison
            Its arrays have shape (groups, parameters).
        """
        known = set(range(len(self.true)))
        if not all(np.iterable(group) and known.issuperset(group) for group in groups):
            raise ValueError(
                f"groups must be lists of cases from 0 to {len(known) - 1}, as in [[0], [1]]; "
                f"found {groups!r}"
            )
        true, estimates = (
            np.array([rows[list(group)].sum(axis=0) for group in groups])
            for rows in (self.true, self.estimates)
        )
        return Comparison(true, estimates)

    def in_plane(self) -> "Comparison":
        """Project two cases at right angles onto the plane of their true gradients a and b.

        The first axis runs along a - b. Both a and b keep their lengths and their angle.
        The estimates lose what sticks out of the plane, but keep their dot products with
        a + b: an estimated resultant that points uphill still does so on the page.

        Returns
        -------
        Comparison
            Its arrays have shape (2, 2): a row for each case, and a column for each axis.
        """
        if len(self.true) != 2:
            raise ValueError(f"a plane holds two cases, not {len(self.true)}; use pooled first")
        a, b = self.true
        axes, triangle = np.linalg.qr(np.stack([a - b, a + b], axis=1))
        axes *= np.where(triangle.diagonal() < 0, -1, 1)
        return Comparison(self.true @ axes, self.estimates @ axes)


def compare(
    net: Network, cases: Cases, reference: Reference = "exact", method: MeanField | None = None
) -> Comparison:
    """Set the estimates of eq. 4.1 beside the true gradients of `reference`, case by case.

    `method` does the settling, from a cold start, and sets the temperature. The
    ``"mean_field"`` reference is found by finite differences, not by eq. 4.1.

    Returns
    -------
    Comparison
        The true gradients and the estimates, each of shape (cases, parameters).

    Examples
    --------
    >>> found = bm.gradients.compare(*bm.examples.fig1_xor())
    >>> found.case_cosines.round(3), round(found.resultant_cosine, 2)
    (array([0.997, 0.996, 0.998, 0.994]), -0.24)
    """
    checks.one_of("reference", reference, get_args(Reference))
    settle, cases = _settler(net, cases, method), cases._for(net)

    def true(case: Cases) -> Array:
        if reference == "exact":
            return gradient(net, case, Exact(settle.temperature)).parameters
        if reference == "cross_entropy":
            return _cross_entropy_gradient(net, case, settle)
        return finite_difference(lambda moved: divergence(moved, case, settle), net)

    each, share = [cases[k] for k in range(len(cases))], cases.probabilities[:, None]
    return Comparison(
        share * [true(case) for case in each],
        share * [gradient(net, case, settle).parameters for case in each],
    )


def cosine(u: ArrayLike, v: ArrayLike) -> Array:
    """Return the cosine of the angle between vectors, along the last axis; NaN if one is zero.

    Returns
    -------
    ndarray, shape (...)
        The cosines, from -1 to 1, for vectors of shape (..., k).

    Examples
    --------
    >>> float(bm.gradients.cosine([3, 4], [1, 0]))
    0.6
    """
    x, y = checks.finite("u", u), checks.finite("v", v)
    if not x.ndim or x.shape[-1:] != y.shape[-1:]:
        raise ValueError(f"u and v must be vectors of one length; found {x.shape} and {y.shape}")
    lengths = np.linalg.norm(x, axis=-1) * np.linalg.norm(y, axis=-1)
    return np.asarray((x * y).sum(axis=-1) / np.where(lengths > 0, lengths, np.nan)).clip(-1, 1)


def finite_difference(
    function: Callable[[Network], ArrayLike], net: Network, step: float = 1e-5
) -> Array:
    """Differentiate `function` by each of `net.parameters`, with central differences.

    Returns
    -------
    ndarray, shape (parameters, ...)
        The first axis is laid out like `Network.parameters`. Any others are those of the function's
        value.

    Examples
    --------
    >>> net, _ = bm.examples.chain()
    >>> bm.gradients.finite_difference(lambda net: net.energy([1, 1, 0]), net).round(6)
    array([-1.,  0., -1.,  0.])
    """
    checks.function("function", function)
    checks.instance("net", net, Network, "bm.Network.layered([2, 4, 1])")
    here, step = net.parameters, checks.number("step", step)

    def at(index: int, shift: float) -> Array:
        moved = here.copy()
        moved[index] += shift
        return np.asarray(function(net.with_parameters(moved)), dtype=float)

    return np.array([(at(k, step) - at(k, -step)) / (2 * step) for k in range(len(here))])


def cross_entropy(net: Network, cases: Cases, method: MeanField | None = None) -> float:
    """Return the mean of -log P(O), reading the settled outputs as independent chances.

    Returns
    -------
    float
        The mean over the cases, weighted by their probabilities, in nats.

    Examples
    --------
    >>> round(bm.gradients.cross_entropy(*bm.examples.fig1_xor()), 4)
    0.7036
    """
    settle, cases = _settler(net, cases, method), cases._for(net)
    p = settle.run(net, net.clamp(cases.inputs)).means
    # By eq. 3.1 an output is sigma(field), whose logarithm is safe where its own is not.
    field = (net._weights.into()(p) + net.biases)[:, net.outputs] / settle.temperature
    log_p = cases.targets * log_expit(field) + (1 - cases.targets) * log_expit(-field)
    return -float(cases.probabilities @ log_p.sum(axis=1, where=cases.observed))


def _settler(net: Network, cases: Cases, method: Method | None) -> MeanField:
    settle = MeanField(tol=1e-12) if method is None else method
    checks.instance("method", settle, MeanField, "bm.MeanField(temperature=2)")
    check_task(net, cases, settle)
    assert isinstance(settle, MeanField)
    return settle


def _cross_entropy_gradient(net: Network, case: Cases, method: MeanField) -> Array:
    """Differentiate through the fixed point.

    With fields x = (W p + b) / T and p = sigma(x), a change in the weights moves the fields
    by dx = (I - W D / T)^-1 (dW p + db) / T, where D = diag(p (1 - p)) on the free units.
    The loss moves by (p - target) . dx, summed over the outputs.
    """
    p = method.run(net, net.clamp(case.inputs[0])).means
    gain, miss = p * (1 - p) / method.temperature, np.zeros(net.size)
    gain[net.inputs], miss[net.outputs] = 0, np.nan_to_num(p[net.outputs] - case.targets[0])
    blame = np.linalg.solve(np.eye(net.size) - (net.weights * gain).T, miss) / method.temperature
    i, j = net._wiring.rows, net._wiring.columns
    return net._wiring.pack(blame[i] * p[j] + net.symmetric * p[i] * blame[j], blame)
