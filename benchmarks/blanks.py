"""What missing values cost: one epoch on a table with blanks, against the same with none."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import bmlib as bm

from .timing import Row, interleaved, spin_glass


def rows() -> Iterator[Row]:
    """A thousand rows of 50 columns, with 5% of the entries missing."""
    rng, net = np.random.default_rng(0), spin_glass(50).replace(outputs=range(50))
    net = net.with_parameters(net.parameters / 4)
    table = rng.integers(2, size=(1000, 50))
    sides = [bm.Cases(None, table, observed=rng.random(table.shape) >= gaps) for gaps in (0.05, 0)]
    for method in (bm.Gibbs(sweeps=10, chains=2, burn_in=5), bm.MeanField()):
        epochs = (partial(bm.train, net, cases, method, 1, rng=0) for cases in sides)
        work = f"an epoch of `{type(method).__name__}`, 50 columns, 5% blanks"
        blanks, none = interleaved(*epochs)
        yield Row(work, "no blanks", blanks, none, floor=1 / 3, aim=1)
