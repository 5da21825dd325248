"""The controls of a figure: each offers a short list of values."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .._support import checks


class Control:
    """A label, the values on offer, the text that shows each, and the index to start at."""

    def __init__(self, label: str, values: list[Any], texts: list[str], start: int) -> None:
        if not label.strip():
            raise ValueError("a control needs a label that says what it changes")
        if len(set(texts)) < max(2, len(texts)):
            raise ValueError(f"{label!r} needs two values or more that read differently: {texts}")
        self.label, self.values, self.texts, self.start = label, values, texts, start

    def text_of(self, value: Any) -> str:
        """Return what the reader sees for `value`.

        Returns
        -------
        str
            The value's label.
        """
        pairs = zip(self.values, self.texts, strict=True)
        return next((text for own, text in pairs if own is value or own == value), str(value))


class Slider(Control):
    """A slider over some numbers.

    Parameters
    ----------
    label : str
        Plain text.
    values : iterable of float
        From left to right.
    start : float, optional
        The slider starts at the value nearest to this; by default, at the first.
    format : str
        How to show a value, as in ``"{:.2f}"``.
    play : bool
        Add a button that steps through the values.
    """

    def __init__(
        self,
        label: str,
        values: Iterable[float],
        start: float | None = None,
        *,
        format: str = "{:g}",
        play: bool = False,
    ) -> None:
        numbers = np.array(list(values))
        nearest = 0 if start is None or not numbers.size else int(np.abs(numbers - start).argmin())
        self._format, self.play = format, checks.flag("play", play)
        super().__init__(label, numbers.tolist(), list(map(self.text_of, numbers)), nearest)

    def text_of(self, value: Any) -> str:
        """Return what the reader sees for `value`.

        Returns
        -------
        str
            The slider's readout.
        """
        return self._format.format(value).replace("-", "\N{MINUS SIGN}")


class Choice(Control):
    """A choice among a few options.

    Parameters
    ----------
    label : str
        Plain text.
    options : list of str, or dict
        With a dict, the reader sees a key and the drawing function gets its value.
    start : str, optional
        The option, as the reader sees it, to start at; by default, the first.
    """

    def __init__(
        self, label: str, options: Iterable[str] | Mapping[str, Any], start: str | None = None
    ) -> None:
        keys = list(options)
        if start is not None and start not in keys:
            raise ValueError(f"start must be one of {keys}; found {start!r}")
        values = list(options.values()) if isinstance(options, Mapping) else keys
        index = 0 if start is None else keys.index(start)
        super().__init__(label, values, [str(key) for key in keys], index)
