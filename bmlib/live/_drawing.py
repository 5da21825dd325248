"""Turn a drawing function into pictures."""

import base64
import html
import io
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from .._support.doubts import warn
from ..plot import STYLE
from ._controls import Control
from ._losses import losses

MOST_POSITIONS = 400
_DPI, _PRINT_DPI, _CSS_DPI = 150, 200, 104

Position = Mapping[str, int]
"""For each control, the index of its value."""


class Drawing:
    """A drawing function, its alt text and its controls. An `audit` warns of what is lost."""

    def __init__(
        self,
        draw: Callable[..., Figure],
        alt: str,
        controls: Mapping[str, Control],
        still: Mapping[str, Any],
        audit: bool = False,
    ) -> None:
        positions = math.prod(len(control.values) for control in controls.values())
        if positions > MOST_POSITIONS:
            raise ValueError(
                f"the controls have {positions} positions together, and a figure may have "
                f"{MOST_POSITIONS}; offer fewer values"
            )
        self.draw, self.alt, self.controls, self._still = draw, alt, controls, still
        self._audit = audit
        self.start = {name: control.start for name, control in controls.items()}

    def panels(self, position: Position) -> list[Image.Image]:
        """Draw the figure, and cut it into its subfigures if it has any."""
        figure, picture = self._render(self._arguments(position), _DPI)
        boxes = [np.round(part.bbox.extents) for part in figure.subfigs]
        top = picture.height
        return [picture.crop((x0, top - y1, x1, top - y0)) for x0, y0, x1, y1 in boxes] or [picture]

    def still(self) -> str:
        """Return the picture for print, which says where its controls stand, as a base-64 PNG."""
        arguments = {**self._arguments(self.start), **self._still}
        setting = ";   ".join(
            f"{control.label}: {control.text_of(arguments[name])}"
            for name, control in self.controls.items()
        )
        picture = self._render(arguments, _PRINT_DPI, setting)[1]
        return _base64(picture, "png", dpi=(_PRINT_DPI,) * 2)

    def html(self, panels: Sequence[Image.Image]) -> str:
        """Lay the panels side by side, or one above another where there is no room."""
        images = []
        for k, panel in enumerate(panels):
            alt = f"Panel {k + 1} of the same figure." if k else self.alt
            width, height = (round(side * _CSS_DPI / _DPI) for side in panel.size)
            images.append(
                f'<img src="{data_url(panel)}" alt="{html.escape(alt)}" width="{width}" '
                f'height="{height}" style="flex:1 1 {width * 3 // 4}px;min-width:0;'
                f'max-width:min(100%,{width}px);height:auto">'
            )
        return (
            '<div class="live-panels" style="display:flex;flex-wrap:wrap;justify-content:center;'
            f'align-items:flex-start;background:#fff">{"".join(images)}</div>'
        )

    def _arguments(self, position: Position) -> dict[str, Any]:
        return {name: control.values[position[name]] for name, control in self.controls.items()}

    def _render(
        self, arguments: Mapping[str, Any], dpi: int, footnote: str = ""
    ) -> tuple[Figure, Image.Image]:
        controls = self.controls.items()
        with mpl.rc_context(STYLE | {"figure.dpi": dpi}):
            figure = self.draw(**arguments)
            if not isinstance(figure, Figure):
                found = type(figure).__name__
                raise TypeError(f"a drawing function must return its Figure; found {found}")
            if figure.canvas.manager is not None:  # pyplot would keep it, and show it again
                from matplotlib import pyplot

                pyplot.close(figure)
            if footnote:
                figure.supxlabel(footnote, size=8.5, color="#555555", parse_math=False, wrap=True)
            canvas = FigureCanvasAgg(figure)
            canvas.draw()  # type: ignore[no-untyped-call]
            for loss in dict.fromkeys(losses(figure)) if self._audit else ():
                where = ", ".join(f"{name}={c.text_of(arguments[name])}" for name, c in controls)
                warn(f"in {getattr(self.draw, '__name__', 'a figure')}({where}), {loss}")
        pixels = np.asarray(canvas.buffer_rgba())  # type: ignore[no-untyped-call]
        return figure, Image.fromarray(pixels).convert("RGB")


def data_url(panel: Image.Image) -> str:
    """Encode a panel. A plot has few colours, so a palette is smaller and sharper than JPEG."""
    few = panel.quantize(64, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
    palette = np.reshape(few.getpalette() or [], (-1, 3))
    palette[palette.min(axis=1) > 250] = 255  # averaging leaves the paper slightly grey
    few.putpalette(palette.ravel().tolist())
    return "data:image/webp;base64," + _base64(few, "webp", lossless=True, quality=30, method=2)


def _base64(picture: Image.Image, kind: str, **options: Any) -> str:
    buffer = io.BytesIO()
    picture.save(buffer, kind, **options)
    return base64.b64encode(buffer.getvalue()).decode()
