"""How large a request may be. One that is larger is refused before any of it is done."""

from dataclasses import dataclass


@dataclass(slots=True)
class Limits:
    """The limits in force, as ``bm.limits``. On a large machine, raise them by assignment.

    Attributes
    ----------
    memory : float
        The bytes that one dense matrix, trace, file or set of chains may take.
    terms : float
        The terms of eq. 2.6 that one run of `Exact` may add up: a few minutes' worth. A term
        counts for more when units are summed out of it.
    """

    memory: float = 2e9
    terms: float = 2.0**40


limits = Limits()


def need_memory(what: str, size: float, remedy: str) -> None:
    """Refuse `what`, which would take `size` bytes, if that is past the limit."""
    if size > limits.memory:
        raise ValueError(
            f"{what} would take {size / 1e9:,.1f} GB, past the limit of {limits.memory / 1e9:g} "
            f"GB; {remedy}, or raise bm.limits.memory"
        )
