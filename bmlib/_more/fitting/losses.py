"""What `fit` can minimise: minus the log-likelihood, or the log pseudo-likelihood."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from scipy.special import expit, log_expit

from ... import Cases, Method, Network, Phases, State, phases
from .layout import Array, Ends, products, table_of

Loss = Callable[[Network], tuple[float, Array, bool]]  # its value, its slope, and if they are sure

FAILURES = 3  # give up when the method has not converged so many times


class Lost(Exception):
    """An approximate method has been led to weights at which it cannot be believed."""


@dataclass(frozen=True, kw_only=True)
class _Once(Method):
    """The free phase of cases with no inputs, which is the same for them all."""

    method: Method

    def run(self, net: Network, clamp: Any = None, start: Any = None) -> State:
        return self.method.run(net)


def likelihood(cases: Cases, methods: Phases[Method]) -> Loss:
    """Minus the mean log-likelihood, by eq. 2.7, and its slope, by eq. 2.9."""
    p, t, failures = cases.probabilities, methods.free.temperature, count(1)
    if shared := not cases.inputs.size:
        methods = methods._replace(free=_Once(t, method=methods.free))

    def loss(net: Network) -> tuple[float, Array, bool]:
        both: Any = phases(net, cases, methods)
        if not t or not all(hasattr(state, "free_energy") for state in both):
            raise TypeError(
                "fit needs free energies, and this method finds none; use Exact, 'pseudo', or train"
            )
        plus, minus = both
        value = p @ (plus.free_energy - minus.free_energy) / t
        sure = plus.converged.all() and minus.converged.all()
        if not sure and next(failures) >= FAILURES:
            raise Lost(f"the method did not converge at {FAILURES} of the networks tried")
        return value, (minus.coactivity(None if shared else p) - plus.coactivity(p)) / t, sure

    return loss


def pseudo(net: Network, cases: Cases, ends: Ends) -> Loss:
    """Minus the mean log pseudo-likelihood, and its slope, for cases with no blanks."""
    s, counts = table_of(net, cases), np.outer(cases.probabilities, net._wiring.not_input)

    def loss(net: Network) -> tuple[float, Array, bool]:
        field = net.biases + net._weights.into()(s)
        error = counts * (expit(field) - s)
        by_weight = products(error, s, ends) + products(s, error, ends)
        slope = np.r_[by_weight, error.sum(axis=0)[np.sort(net.outputs)]]
        return -np.sum(counts * log_expit((2 * s - 1) * field)), slope, True

    return loss
