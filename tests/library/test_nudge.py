"""A nudge gives the gradient of the squared error, in the limit of a weak one."""

import numpy as np
import pytest
from scipy.special import expit

import bmlib as bm

from .support import close, task


def loss_gradient(net, cases, method, h=1e-5):
    def loss(parameters):
        outputs = bm.predict(net.with_parameters(parameters), cases.inputs, method)
        return cases.probabilities @ ((outputs - cases.targets) ** 2).sum(axis=1) / 2

    steps = h * np.eye(len(net.parameters))
    return np.array([loss(net.parameters + s) - loss(net.parameters - s) for s in steps]) / (2 * h)


@pytest.mark.parametrize("T", [1, 0.7])
@pytest.mark.parametrize("update", ["async", "sync"])
def test_the_error_is_first_order_on_one_side_and_second_order_centred(T, update):
    (net, cases), method = task("unequal"), bm.MeanField(T, update, tol=1e-14)
    true = loss_gradient(net, cases, method)

    def errors(beta):
        up, down = (bm.gradient(net, cases, method, nudge=b).parameters for b in (beta, -beta))
        return np.linalg.norm([up - true, (up + down) / 2 - true], axis=1)

    close(np.log10(errors(0.1) / errors(0.01)), [1, 2], atol=0.05)


@pytest.mark.parametrize("beta", [-1, 0.5, 50])
def test_the_nudged_phase_is_a_fixed_point(beta):
    net, cases = task("equal")
    p = bm.phases(net, cases, bm.MeanField(0.8), nudge=beta).clamped.means
    field = p @ net.weights + net.biases
    field[:, net.outputs] += beta * (cases.targets - p[:, net.outputs])
    free = np.r_[net.hidden, net.outputs]
    close(p[:, free], expit(field / 0.8)[:, free], atol=1e-8)


def test_train_steps_against_the_nudged_gradient():
    net, cases = task("equal")
    rule = bm.Rule(rate=0.3, nudge=0.5, clamped_start="other")
    moved = bm.train(net, cases, bm.MeanField(), 1, rule).network
    gradient = bm.gradient(net, cases, bm.MeanField(), nudge=0.5).parameters
    close(moved.parameters, net.parameters - 0.3 * gradient)


@pytest.mark.parametrize("origin", ["cold", "previous", "other"])
def test_train_and_gradient_agree_where_a_cold_start_would_find_another_minimum(origin):
    net, cases = bm.Network([[0, 8], [8, 0]], [-4, -4.1], outputs=[0]), bm.Cases(None, [1])
    rule = bm.Rule(rate=1, nudge=0.5, clamped_start=origin)
    gradient = bm.gradient(net, cases, bm.MeanField(), nudge=0.5).parameters
    close(
        bm.train(net, cases, bm.MeanField(), 1, rule).network.parameters, net.parameters - gradient
    )
    assert abs(gradient).max() < 0.05


def test_a_nudge_that_makes_no_sense_is_refused():
    with pytest.raises(TypeError, match="needs MeanField"):
        bm.gradient(*task("equal"), bm.Exact(), nudge=1)
    for beta in (0, -4, np.nan):
        with pytest.raises(ValueError, match="nudge"):
            bm.gradient(*task("equal"), bm.MeanField(), nudge=beta)


@pytest.mark.parametrize("method", [bm.Exact(), bm.Gibbs(), bm.TAP(), bm.Bethe(), bm.MeanField()])
def test_a_clamps_nudge_that_a_method_cannot_honour_is_refused(method):
    said = "above -4T" if method.nudgeable else "a nudge needs MeanField"
    with pytest.raises(ValueError, match=said):
        method.run(bm.examples.chain().network, bm.Clamp([0, 2], [1, 1], nudge=-4))
