"""Each plot puts the right numbers on its axes."""

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose
from scipy.special import expit, xlogy

import bmlib as bm
from bmlib import plot

TWO_WELLS = bm.Network([[0, 8], [8, 0]], [-4, -4])


@pytest.fixture
def ax():
    figure, ax = plot.panels()
    yield ax
    figure.draw_without_rendering()  # some mistakes, such as bad mathtext, show only now


@pytest.mark.parametrize("count", [2, 4])
def test_each_panel_is_a_subfigure_so_that_they_can_stack(count):
    figure, axes = plot.panels(count)
    assert [ax.figure for ax in axes] == figure.subfigs
    assert len(axes) == count


def test_the_default_axes_are_those_of_pyplot():
    figure, ax = pyplot.subplots()
    assert plot.mark(1, 2, "A") is ax
    assert (ax.texts[0].get_text(), ax.texts[0].xy) == ("A", (1, 2))
    pyplot.close(figure)


def test_a_hinton_square_has_the_place_area_and_sign_of_its_weight(ax):
    (squares,) = plot.hinton([[0, 4], [-1, 0]], ax).collections
    boxes = [path.get_extents() for path in squares.get_paths()]
    assert_allclose([box.get_points().mean(axis=0) for box in boxes], [(1, 0), (0, 1)])
    assert_allclose(boxes[0].width ** 2 / boxes[1].width ** 2, 4)
    assert [to_hex(color) for color in squares.get_facecolors()] == ["#ffffff", "#000000"]


def test_a_hinton_diagram_of_a_network_has_its_biases(ax):
    assert len(plot.hinton(TWO_WELLS, ax).collections[0].get_paths()) == 4


def test_a_graph_runs_from_inputs_to_outputs_with_a_line_for_each_connection(ax):
    plot.graph(bm.Network.layered([2, 4, 1], rng=0), ax)
    assert len(ax.collections[0].get_segments()) == 2 * 4 + 4 * 1
    assert [unit.get_xdata()[0] for unit in ax.lines] == [-1, -1, 0, 0, 0, 0, 1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("strength", [1, 0])
def test_a_web_names_its_units_clear_of_each_other_and_near_their_partners(ax, strength):
    order = np.random.default_rng(0).permutation(50)
    links = strength * np.diag(np.resize([2.0, -1.0], 49), 1)[np.ix_(order, order)]
    names = [f"${k} item" for k in range(50)]
    plot.graph(bm.Network(links + links.T, labels=names), ax)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert [text.get_text() for text in ax.texts] == names
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    if strength:
        solid, dashed = ax.collections
        lengths = np.linalg.norm(
            np.diff(solid.get_segments() + dashed.get_segments(), axis=1), axis=2
        )
        assert len(lengths) == 49 and lengths.mean() < 0.2
        assert set(solid.get_linewidths()) == {4} and set(dashed.get_linewidths()) == {2}
        assert solid.get_linestyles()[0][1] is None and dashed.get_linestyles()[0][1]


def test_the_biases_of_a_layer_of_two_are_written_away_from_the_weights(ax):
    texts = plot.graph(bm.Network.layered([2, 2, 1], 0), ax).texts
    biases = [text for text in texts if text.get_text().startswith("bias") and text.xy[1]]
    assert len(biases) == 4 and all(text.xy[1] * text.xyann[1] > 0 for text in biases)


def test_a_small_graph_states_its_weights_and_biases(ax):
    texts = {text.get_text() for text in plot.graph(TWO_WELLS, ax).texts}
    assert texts >= {"8", "bias \N{MINUS SIGN}4"}


def test_a_landscape_marks_its_minima_and_its_saddle(ax):
    marks = [(m.get_marker(), m.get_xydata()[0]) for m in plot.landscape(TWO_WELLS, ax=ax).lines]
    assert sorted(marker for marker, _ in marks) == ["o", "o", "x"]
    for _, p in marks:
        assert_allclose(p, expit(8 * p[::-1] - 4), atol=1e-6)


def test_the_profile_of_one_unit_is_its_free_energy(ax):
    p, height = plot.profile(TWO_WELLS, 0, {1: 1}, ax, temperature=2).lines[0].get_data()
    assert_allclose(height, 4 - 4 * p + 2 * (xlogy(p, p) + xlogy(1 - p, 1 - p)), atol=1e-9)


@pytest.mark.parametrize("cases", [True, False])
def test_the_resultants_are_the_sums_of_the_arrows(ax, cases):
    true, estimates = np.array([[2.0, 1], [-2, 1]]), np.array([[2.0, -1], [-1, 0]])
    plot.resultants(bm.gradients.Comparison(true, estimates), ax, cases=cases)
    arrows = [text for text in ax.texts if text.arrow_patch]
    for color, rows in [(plot.EXACT, true), (plot.MEAN_FIELD, estimates)]:
        tips = [a.xy for a in arrows if to_hex(a.arrow_patch.get_edgecolor()) == color]
        assert_allclose(tips, [*rows] * cases + [rows.sum(axis=0)], atol=1e-12)


def test_true_angles_keep_what_a_shadow_loses(ax):
    found = bm.gradients.compare(*bm.examples.fig1_two_cases())
    plot.resultants(found, ax, cases=False, true_angles=True)
    truth, estimate = (text.xy for text in ax.texts if text.arrow_patch)
    assert_allclose(bm.gradients.cosine(truth, estimate), found.resultant_cosine, atol=1e-12)
    assert_allclose(np.hypot(*estimate), np.linalg.norm(found.estimates.sum(axis=0)))


def test_learning_curves_show_the_median_and_hold_a_short_run_where_it_stopped(ax):
    net, cases = bm.examples.chain()
    runs = [
        bm.train(net, cases, bm.Exact(), epochs=epochs, rule=bm.Rule.plain(rate))
        for epochs, rate in [(6, 0.001), (3, 0.5), (6, 2.0)]
    ]
    curve, short = plot.learning_curves(runs, ax=ax).lines[0].get_ydata(), runs[1].history["error"]
    assert_allclose(curve, [*short, *[short[-1]] * 3])
    assert len(ax.collections) == 1


@pytest.mark.parametrize(
    ("draw", "error", "message"),
    [
        (lambda ax: plot.panels(3), ValueError, "count"),
        (lambda ax: plot.hinton([1, 2], ax), ValueError, "matrix"),
        (lambda ax: plot.hinton([[np.nan]], ax), ValueError, "weights"),
        (lambda ax: plot.hinton([[1]], ax.figure), TypeError, "ax"),
        (lambda ax: plot.graph(TWO_WELLS, ax, means=[1]), ValueError, "shape"),
        (lambda ax: plot.graph(bm.Network.layered([200, 1]), ax), ValueError, "use hinton"),
        (lambda ax: plot.landscape(TWO_WELLS, {0: 1}, ax), ValueError, "two free units"),
        (lambda ax: plot.learning_curves([], ax=ax), ValueError, "empty"),
    ],
)
def test_a_mistake_is_named(ax, draw, error, message):
    with pytest.raises(error, match=message):
        draw(ax)
