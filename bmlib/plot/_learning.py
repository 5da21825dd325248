"""Pictures of learning: its gradients and its history."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._support import checks
from .._support.checks import Array
from ..gradients import Comparison, cosine
from ..run import Run
from ._style import EXACT, MEAN_FIELD, axes, caption


def resultants(
    comparison: Comparison,
    ax: Axes | None = None,
    *,
    cases: bool = True,
    reach: float | None = None,
    true_angles: bool = False,
) -> Axes:
    """Draw Fig. 1 of the paper: two true gradients, their estimates and both resultants.

    Parameters
    ----------
    comparison : Comparison
        Of two cases, which are projected by `Comparison.in_plane`.
    ax : Axes, optional
    cases : bool
        If false, draw a close-up of the two resultants alone.
    reach : float, optional
        How far the axes run from the origin. By default, a little past the longest arrow.
    true_angles : bool
        Draw each estimate at its real length and its real angle from the truth, in place of its
        shadow on the plane. The estimates on the page then need not add up to their resultant.

    Returns
    -------
    Axes
        The axes drawn on: `ax`, or else pyplot's current ones.
    """
    cases, true_angles = checks.flag("cases", cases), checks.flag("true_angles", true_angles)
    ax, flat = axes(ax), comparison.in_plane()
    (a, b), (a_hat, b_hat) = flat.true, flat.estimates
    sum_hat = a_hat + b_hat
    if true_angles:
        real = (np.r_[rows, [rows.sum(axis=0)]] for rows in (comparison.true, comparison.estimates))
        a_hat, b_hat, sum_hat = map(_swung_in, [a, b, a + b], [a_hat, b_hat, sum_hat], *real)
    longest = np.abs([a, b, a_hat, b_hat] * cases + [a + b, sum_hat]).max()
    reach = checks.number("reach", 1.35 * longest if reach is None else reach)
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    ax.set(xlabel="along a \N{MINUS SIGN} b", ylabel="at right angles to it")
    ax.locator_params(nbins=4)
    # Each label keeps to the side of its arrow that is away from its partner.
    pairs = [(a, a_hat, "a"), (b, b_hat, "b")] if cases else [(a + b, sum_hat, "a+b")]
    for true, estimate, letters in pairs:
        side = 1 if estimate[0] * true[1] >= estimate[1] * true[0] else -1
        plain = "+".join(rf"\mathbf{{{x}}}" for x in letters.split("+"))
        hatted = "+".join(rf"\hat{{\mathbf{{{x}}}}}" for x in letters.split("+"))
        _arrow(ax, true, EXACT, f"${plain}$", side, bold=not cases)
        _arrow(ax, estimate, MEAN_FIELD, f"${hatted}$", -side, bold=not cases)
    if cases:
        for corners, color in (([a, a + b, b], EXACT), ([a_hat, sum_hat, b_hat], MEAN_FIELD)):
            if np.allclose(corners[0] + corners[2], corners[1]):
                ax.plot(*np.transpose(corners), ":", color=color, lw=0.8)
            _arrow(ax, corners[1], color, "", 0, bold=True)
    else:
        total = (a + b) * 4 * reach / max(float(np.linalg.norm(a + b)), 1e-300)
        edge = np.array([-total[1], total[0]])
        ax.fill(
            *np.transpose([edge, edge - total, -edge - total, -edge]), color="#ececec", zorder=0
        )
    return ax


def _swung_in(flat_true: Array, shadow: Array, true: Array, estimate: Array) -> Array:
    """Turn an estimate about the truth until it lies in the page, on the side of its shadow."""
    side = 1 if flat_true[0] * shadow[1] >= flat_true[1] * shadow[0] else -1
    turn = side * np.arccos(np.nan_to_num(cosine(true, estimate), nan=1))
    angle = np.arctan2(flat_true[1], flat_true[0]) + turn
    return np.asarray(np.linalg.norm(estimate) * np.r_[np.cos(angle), np.sin(angle)])


def _arrow(ax: Axes, tip: Array, color: str, label: str, side: int, *, bold: bool) -> None:
    width = (2.2 if bold else 1.2) * (1.6 if color == EXACT else 1)  # still seen when covered
    # A very short arrow is drawn finer, or it would be all head.
    size = float(np.clip(5 * np.linalg.norm(tip) / ax.get_xlim()[1], 0.4, 1))
    style = {"arrowstyle": "-|>", "color": color, "lw": width * size, "mutation_scale": 10 * size}
    arrow = ax.annotate(
        "", (tip[0], tip[1]), (0, 0), arrowprops=style | {"shrinkA": 0, "shrinkB": 0}
    )
    arrow.set_in_layout(False)
    x, y = tip / max(float(np.linalg.norm(tip)), 1e-300)
    wide = 22 if bold else 9
    caption(ax, label, tip, (6 * x - side * wide * y, 7 * y + side * 10 * x), color)


def learning_curves(
    runs: Run | Sequence[Run], name: str = "error", ax: Axes | None = None, **line: Any
) -> Axes:
    """Plot one entry of a history against the epoch.

    Several runs are shown as their median, in a band that holds the middle 80% of them;
    a run that stopped early counts as staying where it stopped. Other keywords, such as
    ``color`` and ``label``, go to the line.

    Returns
    -------
    Axes
        The axes drawn on: `ax`, or else pyplot's current ones.
    """
    ax, group = axes(ax), [runs] if isinstance(runs, Run) else list(runs)
    if not group:
        raise ValueError("runs is empty; give at least one result of train")
    for run in group:
        checks.instance("each of runs", run, Run, "train returns")
        checks.one_of("name", name, list(run.history))
    curves = [run.history[name] for run in group]
    if not all(curve.ndim == 1 and curve.size for curve in curves):
        raise ValueError(f"history[{name!r}] must hold one number an epoch, and at least one")
    epochs = max(map(len, curves))
    table = [np.pad(curve, (0, epochs - len(curve)), mode="edge") for curve in curves]
    low, middle, high = np.percentile(table, [10, 50, 90], axis=0)
    (drawn,) = ax.plot(middle, **line)
    if len(group) > 1:
        ax.fill_between(np.arange(epochs), low, high, color=drawn.get_color(), alpha=0.2, lw=0)
    ax.set(xlabel="epoch", ylabel="mean squared error" if name == "error" else name)
    return ax
