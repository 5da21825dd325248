"""A hands-on figure in Jupyter."""

from typing import Any

import anywidget
import traitlets

from ..network import Network
from ._figure import Check, Figure, module, style
from ._setup import packed, unpacked


class Widget(anywidget.AnyWidget, Figure):
    _esm, _css = module(), style()

    setup = traitlets.Dict().tag(sync=True)
    network: Any = traitlets.TraitType(None).tag(
        sync=True,
        to_json=lambda net, widget: packed(net),
        from_json=lambda fields, widget: unpacked(fields, widget.network),
    )

    def __init__(self, setup: dict[str, Any], net: Network | None, check: Check | None) -> None:
        self._check = check
        super().__init__(setup=setup, network=net)

    @traitlets.validate("network")
    def _can_be_shown(self, proposal: dict[str, Any]) -> Any:
        if self._check:
            self._check(proposal["value"])
        elif proposal["value"] is not None:
            raise ValueError("this figure has no network")
        return proposal["value"]

    def __repr__(self) -> str:
        return f"[Figure: {self.setup['alt']}]"
