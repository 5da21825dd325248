"""Step as if each unit's activity were measured from its usual level."""

import numpy as np
from scipy.sparse import csr_array

from ..cases import Cases
from ..network import Network
from .checks import Array


class Centring:
    """The change of parameters that measures each unit's activity from its usual level c.

    Writing the energy with w_ij (s_i - c_i)(s_j - c_j) leaves the weights as they are, and
    turns each bias into b_i + sum_j w_ij c_j. A step is chosen in those terms.
    """

    def __init__(self, net: Network, cases: Cases) -> None:
        level = np.full(net.size, 0.5)
        level[net.inputs] = cases.probabilities @ cases.inputs
        seen = cases.probabilities @ cases.observed
        on = cases.probabilities @ np.nan_to_num(cases.targets)
        level[net.outputs] = np.divide(on, seen, out=np.full(len(on), 0.5), where=seen > 0)
        wiring, learnt = net._wiring, net._wiring.not_input
        rows, columns = wiring.rows[wiring.learnt], wiring.columns[wiring.learnt]
        # d(centred bias) / d(weight): a weight shifts the bias at each of its ends.
        weight = np.arange(len(rows))
        shape = net.size, len(rows)
        into, out_of = (
            csr_array((level[far], (near, weight)), shape)[learnt]
            for near, far in ((rows, columns), (columns, rows))
        )
        self.count, self.pull = len(rows), (into + out_of).T.tocsr()
        self.shift = into + out_of if net.symmetric else into

    def gradient(self, plain: Array) -> Array:
        weights, biases = plain[: self.count], plain[self.count :]
        return np.concatenate([weights - self.pull @ biases, biases])

    def plain_step(self, step: Array) -> Array:
        weights, biases = step[: self.count], step[self.count :]
        return np.concatenate([weights, biases - self.shift @ weights])
