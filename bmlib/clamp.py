"""Units held at given values."""

import reprlib
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from ._support import checks
from ._support.checks import Array, ReadOnly, Units, frozen

if TYPE_CHECKING:
    from .network import Network


@dataclass(frozen=True, eq=False, init=False)
class Clamp(ReadOnly):
    """Units held at given values, as `Network.clamp` returns them.

    Attributes
    ----------
    units : ndarray, shape (k,)
        The clamped units.
    values : ndarray, shape (k,) or (cases, k)
        Their values: one for each unit, or one row for each case.
    nudge : float or None
        If it is a number, only inputs are held. Any other of the `units` stays free, and gains
        ``nudge * (value - p)`` in its field, where p is its own mean.
    """

    units: Units
    values: Array
    nudge: float | None

    def __init__(self, units: ArrayLike, values: ArrayLike, *, nudge: float | None = None) -> None:
        held = checks.unit_indices("clamp", units, None)
        table, k = np.atleast_1d(checks.activities("clamp", values)), len(held)
        if table.ndim > 2 or table.shape[-1] != k:
            raise ValueError(
                f"clamp names {k} units, so its values must have shape ({k},) or (cases, {k}); "
                f"found {table.shape}"
            )
        if table.ndim == 2 and not len(table):
            raise ValueError("clamp holds no cases; give at least one")
        pull = None if nudge is None else checks.finite("nudge", nudge).item()
        vars(self).update(units=held, values=frozen(table), nudge=pull)

    @classmethod
    def _trusted(cls, units: Units, values: Array, nudge: float | None = None) -> Self:
        """Wrap arrays that have been checked already. A NaN leaves its unit free in that case."""
        clamp = object.__new__(cls)
        vars(clamp).update(units=frozen(units), values=frozen(values), nudge=nudge)
        return clamp


ClampLike = Clamp | Mapping[Any, ArrayLike] | None


def as_clamp(clamp: ClampLike, net: "Network") -> Clamp:
    """Read a clamp, however it was written. An integer key is a unit's number."""
    if isinstance(clamp, Clamp):
        return clamp
    if clamp is None:
        clamp = {}
    checks.instance("clamp", clamp, Mapping, "{0: 1, 1: 0}, from unit to value")
    keys = list(clamp) if net.labels is None else [_unit(net, key) for key in clamp]
    return _on_units(checks.unit_indices("clamp", keys, net.size), clamp)


def by_label(net: "Network", values: Mapping[Any, ArrayLike]) -> Clamp:
    checks.instance("values", values, Mapping, "{'x': 1}, from label to value")
    return _on_units(np.array([_labelled(net, label) for label in values], np.intp), values)


def on_roles(net: "Network", inputs: ArrayLike | None, outputs: ArrayLike | None) -> Clamp:
    x = _checked_values("inputs", [] if inputs is None else inputs, net.inputs, net)
    if outputs is None:
        return Clamp._trusted(net.inputs, x)
    y = _checked_values("outputs", outputs, net.outputs, net)
    if x.ndim == y.ndim == 2 and len(x) != len(y):
        raise ValueError(f"inputs has {len(x)} rows and outputs {len(y)}; give one a case")
    values = np.empty((*(x.shape[:-1] or y.shape[:-1]), x.shape[-1] + y.shape[-1]))
    values[..., : x.shape[-1]], values[..., x.shape[-1] :] = x, y
    return Clamp._trusted(np.concatenate([net.inputs, net.outputs]), values)


def _unit(net: "Network", key: Hashable) -> Any:
    if not isinstance(key, Integral):
        return _labelled(net, key)
    if net._unit_of.get(key, key) != key:
        raise ValueError(
            f"the clamp's key {key} could be the number of unit {key} or the label of unit "
            f"{net._unit_of[key]}; pass bm.Clamp(numbers, values) for the first, or "
            "net.clamp_labels({...}) for the second"
        )
    return key


def _labelled(net: "Network", label: Hashable) -> int:
    if label not in net._unit_of:
        known = "none" if net.labels is None else reprlib.repr(net.labels)
        raise ValueError(f"clamp names {label!r}, which is no unit's label; the labels are {known}")
    return net._unit_of[label]


def _on_units(units: Units, clamp: Mapping[Any, ArrayLike]) -> Clamp:
    with suppress(TypeError, ValueError):  # most clamps are one clean table, checked in one go
        table = checks.activities("clamp", cast(ArrayLike, list(clamp.values()))).T
        if table.ndim <= 2 and table.size:
            return Clamp._trusted(units, table)
    columns = [checks.finite(f"clamp[{unit!r}]", value) for unit, value in clamp.items()]
    shapes = {column.shape for column in columns} - {()}
    if len(shapes) > 1 or any(len(shape) > 1 for shape in shapes):
        raise ValueError(
            "clamp must give each unit one value, or one value for each case; "
            f"found shapes {sorted(shapes)}"
        )
    shape = shapes.pop() if shapes else ()
    columns = [c if c.shape == shape else np.full(shape, c) for c in columns]
    return Clamp(units, np.array(columns).T)


def _checked_values(role: str, values: ArrayLike, units: Units, net: "Network") -> Array:
    array = np.atleast_1d(net._by_name(role, values, units))
    if array.ndim == 1 and len(units) == 1 and len(array) > 1:
        array = array[:, None]
    if array.ndim > 2 or array.shape[-1] != len(units):
        raise ValueError(
            f"the network has {len(units)} {role}, so {role} must have shape ({len(units)},) or "
            f"(cases, {len(units)}); found {array.shape}"
        )
    if array.ndim == 2 and not len(array):
        raise ValueError(f"{role} holds no cases; give at least one")
    return array
