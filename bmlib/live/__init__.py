"""Write a figure once, as a drawing function and its controls, and show it anywhere.

The environment variable ``BMLIB_FIGURES`` says how:

- ``widgets``, the default: ipywidgets, redrawn by the kernel as a control moves;
- ``frames``: every position drawn in advance, behind plain HTML controls that need no
  kernel, with a still for print;
- ``check``: drawn at both ends of each control, to prove that it can be, but not shown.

The last two warn, and so fail the build, if any position loses an arrow, a label or a legend.
"""

import os
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from matplotlib.figure import Figure

from .._support import checks
from ._controls import Choice, Control, Slider
from ._drawing import Drawing
from ._frames import as_frames

__all__ = ["Choice", "Slider", "figure"]

_Draw = TypeVar("_Draw", bound=Callable[..., Figure])


def figure(
    alt: str, /, *, still: Mapping[str, Any] | None = None, **controls: Control
) -> Callable[[_Draw], _Draw]:
    """Show the decorated drawing function, with a control for each of its arguments.

    The function returns a matplotlib Figure, and is left as it is. If the figure came
    from `plot.panels`, its panels stack on a narrow screen.

    Parameters
    ----------
    alt : str
        What the picture shows, for a reader who cannot see it.
    still : dict, optional
        The arguments to draw for print, where they differ from the controls' starts.
    **controls : Slider or Choice
        With none, the figure is a plain picture. Together they may have up to 400 positions.

    Returns
    -------
    function
        A decorator, which shows the figure and returns the drawing function.

    Examples
    --------
    ::

        @live.figure("A logistic curve that flattens as T rises.", T=live.Slider("T", [1, 2, 4]))
        def logistic(T):
            fig, ax = plot.panels()
            ax.plot(x, expit(x / T))
            return fig
    """
    if not isinstance(alt, str) or not alt.strip():
        raise ValueError("a figure needs alt text, as in @live.figure('What the picture shows.')")
    for name, control in controls.items():
        checks.instance(name, control, Control, "live.Slider('T', [1, 2, 4])")
    mode = _mode()

    def show(draw: _Draw) -> _Draw:
        _publish(
            Drawing(draw, " ".join(alt.split()), controls, still or {}, mode != "widgets"), mode
        )
        return draw

    return show


def _mode() -> str:
    mode = os.environ.get("BMLIB_FIGURES", "widgets")
    checks.one_of("BMLIB_FIGURES", mode, list(_MODES))
    return mode


def _publish(drawing: Drawing, mode: str) -> None:
    """Hand a figure to Jupyter. The site's Python has no Jupyter, and replaces this function."""
    from IPython.display import display

    bundle = _MODES[mode](drawing) | {"text/plain": f"[Figure: {drawing.alt}]"}
    display(bundle, raw=True, metadata={"image/png": {"alt": drawing.alt}})  # type: ignore[no-untyped-call]


def _as_widgets(drawing: Drawing) -> dict[str, Any]:
    from ._widgets import as_widgets

    return as_widgets(drawing)


def _as_check(drawing: Drawing) -> dict[str, Any]:
    drawing.still()
    for name, control in drawing.controls.items():
        ends = [
            [panel.tobytes() for panel in drawing.panels(drawing.start | {name: end})]
            for end in (0, len(control.values) - 1)
        ]
        if ends[0] == ends[1]:
            raise ValueError(f"the picture is the same at both ends of {control.label!r}")
    return {}


_MODES = {"widgets": _as_widgets, "frames": as_frames, "check": _as_check}
