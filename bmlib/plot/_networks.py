"""Pictures of a network's weights."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from numpy.typing import ArrayLike
from scipy.sparse import diags_array
from scipy.sparse.csgraph import shortest_path

from .._support import checks
from .._support.checks import Array
from .._support.connections import entries, matrix
from .._support.limits import need_memory
from ..network import Network
from ._style import EXACT, GREY, axes, caption
from ._web import web

_MOST_DRAWN = 200


def hinton(
    weights: Network | ArrayLike, ax: Axes | None = None, *, largest: float | None = None
) -> Axes:
    """Draw a Hinton diagram: a square for each weight, white if positive and black if not.

    Its area is the weight's size, and fills its cell at `largest`, by default the largest
    there is. Give a matrix, dense or sparse, or a network, whose biases then stand on the diagonal.

    Returns
    -------
    Axes
        The axes drawn on: `ax`, or else pyplot's current ones.
    """
    ax, net = axes(ax), weights if isinstance(weights, Network) else None
    table = net.sparse_weights + diags_array(net.biases) if net else matrix("weights", weights)
    if table.ndim != 2 or 0 in table.shape:
        raise ValueError(f"weights must be a matrix or a Network; found shape {table.shape}")
    full = (abs(table).max() or 1) if largest is None else checks.number("largest", largest)
    rows, columns = table.nonzero()
    need_memory(f"drawing {len(rows):,} weights", 1000 * len(rows), "draw a part of the matrix")
    values = entries(table, rows, columns)
    half = 0.46 * np.sqrt(np.minimum(np.abs(values) / full, 1))
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    squares = np.c_[columns, rows][:, None] + half[:, None, None] * corners
    colors = np.where(values > 0, "white", "black").tolist()
    ax.add_collection(PolyCollection(list(squares), facecolors=colors, linewidths=0))
    height, width = table.shape
    ax.set(xlim=(-0.5, width - 0.5), ylim=(height - 0.5, -0.5), aspect="equal", facecolor="#999999")
    ax.set(xlabel="from unit", ylabel="into unit")
    for axis, length in ((ax.xaxis, width), (ax.yaxis, height)):
        ticks = range(0, length, -(-length // 12))
        axis.set_ticks(ticks, [_name(net, unit) for unit in ticks], parse_math=False)
    if net is not None and net.labels is not None:
        ax.tick_params(axis="x", labelrotation=90)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def graph(
    net: Network,
    ax: Axes | None = None,
    *,
    means: ArrayLike | None = None,
    places: ArrayLike | None = None,
) -> Axes:
    """Draw a network of up to 200 units.

    One that has inputs is drawn in layers. One that has none is a ring or, if it has long names or
    over twelve units, a web. There each unit is its name, and stands near those that it is most
    strongly joined to, and a key gives the weights' colours and widths.

    A thicker line is a larger weight, and a dashed one is negative. Inputs are squares,
    and outputs have a heavy rim. Units are shaded by `means`, if given. Up to six units,
    the weights are written on the lines and the biases by the units. To arrange the units
    yourself, give `places`: an x and a y from -1 to 1 for each. Names then stand outside them.

    Returns
    -------
    Axes
        The axes drawn on: `ax`, or else pyplot's current ones.
    """
    checks.instance("net", net, Network, "bm.Network.layered([2, 4, 1])")
    if net.size > _MOST_DRAWN:
        raise ValueError(f"graph draws {_MOST_DRAWN} units at most, not {net.size}; use hinton")
    shade = np.zeros(net.size) if means is None else checks.activities("means", means)
    if shade.shape != (net.size,):
        raise ValueError(f"means must have shape ({net.size},); found {shade.shape}")
    names = [_name(net, unit) for unit in range(net.size)]
    is_crowded = net.size > 12 or (net.size > 1 and max(map(len, names)) > 2)
    if places is None and not len(net.inputs) and is_crowded:
        return web((net.weights + net.weights.T) / 2, names, shade, axes(ax))
    ax, place = axes(ax), _places(net) if places is None else checks.finite("places", places)
    if place.shape != (net.size, 2):
        raise ValueError(f"places must have shape ({net.size}, 2); found {place.shape}")
    i, j = np.nonzero(np.triu(net.mask | net.mask.T))
    w = (net.weights[i, j] + net.weights[j, i]) / 2
    lines = LineCollection(
        list(np.stack([place[i], place[j]], axis=1)),
        linewidths=0.4 + 2.4 * np.abs(w) / (np.abs(w).max(initial=0) or 1),
        linestyles=["--" if weight < 0 else "-" for weight in w],
        colors=GREY,
        zorder=1,
    )
    ax.add_collection(lines)
    size = min(24, 130 / np.unique(place[:, 0], return_counts=True)[1].max(), 500 / net.size)
    for unit, (x, y) in enumerate(place):
        ax.plot(
            x, y, "s" if unit in net.inputs else "o", ms=size, mfc=str(1 - 0.85 * shade[unit]),
            mec=EXACT, mew=size / (10 if unit in net.outputs else 24), clip_on=False,
        )  # fmt: skip
        if places is not None:
            offset = 0, size * (-0.9 if y < 0 else 0.9)
            caption(ax, _name(net, unit).replace("$", r"\$"), (x, y), offset, EXACT, 9.5)
        elif size >= 12:
            ink = "white" if shade[unit] > 0.55 else EXACT
            ax.text(x, y, _name(net, unit), ha="center", va="center", color=ink, parse_math=False)
        if net.size <= 6:
            offset = 0, 20 if places is None and len(net.inputs) and y > 0 else -22  # off the lines
            caption(ax, f"bias {_signed(net.biases[unit])}", (x, y), offset, EXACT, 8.5)
    along = 0.5 if len(w) < net.size else 0.3  # off centre, where lines may cross
    for a, b, weight in zip(i, j, w, strict=True) if net.size <= 6 else []:
        x, y = (1 - along) * place[a] + along * place[b]
        box = {"fc": "white", "ec": "none", "pad": 1.5}
        ax.text(x, y, _signed(weight), ha="center", va="center", bbox=box)
    ax.set(xlim=(-1.3, 1.3), ylim=(-1.4, 1.3))
    ax.set_axis_off()
    return ax


def _places(net: Network) -> Array:
    if not len(net.inputs):
        angle = 2 * np.pi * np.arange(net.size) / net.size
        return np.asarray(np.c_[np.sin(angle), np.cos(angle)].round(9), dtype=float)
    steps = shortest_path(net.mask.astype(float), directed=False, indices=net.inputs).min(axis=0)
    depth = np.minimum(steps, net.size)
    depth[net.outputs] = net.size + 1
    layers, place = np.unique(depth), np.empty((net.size, 2))
    for x, layer in zip(np.linspace(-1, 1, len(layers)), layers, strict=True):
        members = np.flatnonzero(depth == layer)
        place[members, 0] = x
        place[members, 1] = np.linspace(1.3, -1.3, 2 * len(members) + 1)[1::2]
    return place


def _name(net: Network | None, unit: int) -> str:
    return str(unit if net is None or net.labels is None else net.labels[unit])


def _signed(value: float) -> str:
    return f"{value:.3g}".replace("-", "\N{MINUS SIGN}")
