"""What `fit` can minimise: minus the log-likelihood, or the log pseudo-likelihood."""

from collections.abc import Callable
from itertools import count

import numpy as np
from scipy.special import expit, log_expit

from .._support.arguments import Phases, one_stream
from ..cases import Cases
from ..learning import log_probability_of, slope, two_phases
from ..method import Method
from ..network import Network
from .layout import Array, Ends, products, table_of

Loss = Callable[[Network], tuple[float, Array, bool]]  # its value, its slope, and if they are sure

FAILURES = 3  # give up when the method has not converged so many times


class Lost(Exception):
    """An approximate method has been led to weights at which it cannot be believed."""


def likelihood(cases: Cases, methods: Phases[Method]) -> Loss:
    """Minus the mean log-likelihood, by eq. 2.7, and its slope, by eq. 2.9."""
    p, failures, shared = cases.probabilities, count(1), not cases.inputs.size

    def loss(net: Network) -> tuple[float, Array, bool]:
        shown = net, cases.inputs, cases.targets, one_stream(methods)
        both = two_phases(*shown, lambda *_: None, shared=shared)
        if not all(hasattr(state, "free_energy") and state.temperature for state in both):
            raise TypeError(
                "fit needs free energies, and this method finds none; use Exact, 'pseudo', or train"
            )
        sure = all(state.converged.all() for state in both)
        if not sure and next(failures) >= FAILURES:
            raise Lost(f"the method did not converge at {FAILURES} of the networks tried")
        return float(-p @ log_probability_of(both, methods)), slope(both, p, None), sure

    return loss


def pseudo(net: Network, cases: Cases, ends: Ends) -> Loss:
    """Minus the mean log pseudo-likelihood, and its slope, for cases with no blanks."""
    s, counts = table_of(net, cases), np.outer(cases.probabilities, net._wiring.not_input)

    def loss(net: Network) -> tuple[float, Array, bool]:
        field = net.biases + net._weights.into()(s)
        error = counts * (expit(field) - s)
        by_weight = products(error, s, ends) + products(s, error, ends)
        by_bias = error.sum(axis=0)[np.sort(net.outputs)]
        return -np.sum(counts * log_expit((2 * s - 1) * field)), np.r_[by_weight, by_bias], True

    return loss
