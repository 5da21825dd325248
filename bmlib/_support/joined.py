"""One result for cases that were run apart, by a method that must clamp all its cases alike."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from .checks import Array, Units, frozen


@dataclass(frozen=True)
class Parts:
    """Some results, and the numbers of the cases in each."""

    states: list[Any]
    groups: list[Units]

    def in_order(self, values: list[Any]) -> Array:
        """Join an array from each part. Where one is shorter than another, NaN fills it out."""
        shape = np.max([value.shape[1:] for value in values], axis=0)
        gaps = [[(0, 0), *((0, k) for k in shape - value.shape[1:])] for value in values]
        filled = [
            np.pad(1.0 * value, gap, constant_values=np.nan) if np.any(gap) else value
            for value, gap in zip(values, gaps, strict=True)
        ]
        return frozen(np.concatenate(filled)[np.argsort(np.concatenate(self.groups))])

    def joined(self) -> Any:
        """Return a result of the parts' own kind, or of the plainest among them."""
        first = min(self.states, key=lambda state: len(fields(state)))
        arrays = {
            name: self.in_order([getattr(state, name) for state in self.states])
            for name in (field.name for field in fields(first))
            if isinstance(getattr(first, name), np.ndarray)
        }
        whole = replace(first, **arrays, _pairs=self)
        vars(whole)["_DOUBT"] = first._DOUBT
        return whole
