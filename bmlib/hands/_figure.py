"""A hands-on figure away from Jupyter's widgets: HTML that needs no kernel, and a still."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.figure

from .._scripts import joined
from ..live import _mode
from ..live._drawing import Drawing
from ..network import Network
from ._setup import packed

_SOURCES = Path(__file__).with_name("js")
# A model that holds the figure's state and has nobody to tell of it.
_PAGE = """<div class="hands-figure tex2jax_ignore mathjax_ignore"><style>{style}</style>
<noscript>This figure needs JavaScript.</noscript><script>(() => {{ "use strict";
{module}
const setup = {setup};
const model = {{ standsAlone: true, get: (key) => (key === "setup" ? setup : setup.network) }};
for (const name of ["set", "save_changes", "on", "off"]) model[name] = () => {{}};
widget.render({{ model, el: document.currentScript.parentElement }});
}})();</script></div>"""
_FOOTNOTE = "A simpler stand-in for the hands-on figure, which is on the book's site."

Still = Callable[[Any], matplotlib.figure.Figure]
Check = Callable[[Network], object]


class Figure:
    """What the functions of `bmlib.hands` return.

    Attributes
    ----------
    network : Network or None
        The network in the picture. In Jupyter, dragging changes it, and setting it changes the
        picture. Elsewhere it stays the one that was given.
    """

    network: Network | None


class Standalone(Figure):
    """A figure for a page. With `shown` false, it only proves that its still can be drawn."""

    def __init__(self, setup: dict[str, Any], net: Network | None, still: Still, shown: bool):
        self.network, self._setup, self._still, self._shown = net, setup, still, shown

    def html(self) -> str:
        setup = json.dumps(self._setup | {"network": packed(self.network)}, separators=(",", ":"))
        script = module().replace("export default", "const widget =")
        return _PAGE.format(style=style(), module=script, setup=setup.replace("<", "\\u003c"))

    def _draw(self) -> matplotlib.figure.Figure:
        figure = self._still(self.network)
        figure.supxlabel(_FOOTNOTE, size=8.5, color="#555555")
        return figure

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, str], dict[str, Any]]:
        alt = self._setup["alt"]
        still = Drawing(self._draw, alt, {}, {}).still()
        bundle = {"text/html": self.html(), "image/png": still} if self._shown else {}
        return bundle | {"text/plain": repr(self)}, {"image/png": {"alt": alt}}

    def __repr__(self) -> str:
        return f"[Figure: {self._setup['alt']}]"


def made(
    kind: str, alt: str, net: Network | None, still: Still, check: Check | None = None, **setup: Any
) -> Figure:
    """Make the figure that js/index.js calls `kind`. `check` refuses a network it cannot show."""
    if check and net is not None:
        check(net)
    setup |= {"kind": kind, "alt": alt, "network": packed(net)}
    if _mode() != "widgets":
        return Standalone(setup, net, still, shown=_mode() == "frames")
    from ._widget import Widget

    return Widget(setup, net, check)


@cache
def module() -> str:
    return joined(_SOURCES / "index.js")


@cache
def style() -> str:
    return (_SOURCES / "style.css").read_text("utf-8")
