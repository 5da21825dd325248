"""The encoder experiments of Ackley, Hinton and Sejnowski (1985), section 4.

Two groups of visible units can reach each other only through a few hidden units. In each
pattern one unit of the first group is on, and so is its partner in the second. To learn
that, the network must give each pattern its own state of the hidden units: its *code*.

``SAMPLER`` and ``RULE`` are the published protocol, in which a learning cycle is one epoch
of `train`. For the 8-3-8 encoder, use ``RULE.replace(noise=(0.15, 0.02))``.

Examples
--------
>>> net, cases = bm.encoders.problem(4, 2)
>>> def solved(net):
...     return bm.encoders.distinct(bm.encoders.codes(net)) == 4
>>> run = bm.train(net, cases, bm.encoders.SAMPLER, 3000, bm.encoders.RULE, 0, until=solved)
>>> solved(run.network)
True
"""

import json
from collections.abc import Iterator
from importlib.resources import files
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ._support import checks
from ._support.arguments import check_task
from ._support.checks import Array, Bits, Seed
from ._support.limits import need_memory
from .cases import Cases
from .examples import Example
from .gibbs import Gibbs
from .network import Network
from .rule import Rule
from .training import train, whole_runs_only

__all__ = ["RULE", "SAMPLER", "codes", "cycles", "distinct", "problem", "results", "spacing"]

SAMPLER = Gibbs(
    temperature=10,
    sweeps=10,
    chains=1,
    burn_in=(20, 20, 15, 15, 12, 12, 10, 10, 10, 10),
    order="random",
)
RULE = Rule(rate=2, step="sign", noise=(0.15, 0.05))


def problem(size: int = 4, hidden: int = 2, *, showings: int = 2) -> Example:
    """Return an untrained encoder, and its `size` patterns, each listed `showings` times.

    The units are the first group, the hidden units, then the second group. Each group is
    connected within itself and to the hidden units. All the visible units are outputs, so
    the free phase clamps nothing.

    Returns
    -------
    Example
        Its ``network`` has every weight at zero, and its ``cases`` have no inputs.

    Examples
    --------
    >>> bm.encoders.problem(4, 2).network
    Network(0 inputs, 2 hidden, 8 outputs, 28 connections)
    """
    widths = checks.count("size", size, least=2), checks.count("hidden", hidden), size
    cells = sum(widths) ** 2 + checks.count("showings", showings) * size**2
    need_memory("so large an encoder", 64 * cells, "use fewer units or showings")
    group = np.repeat([-1, 0, 1], widths)
    mask = group[:, None] + group != 0  # all but hidden to hidden, and first group to second
    net = Network(np.zeros(mask.shape), outputs=np.flatnonzero(group), mask=mask)
    patterns = np.tile(np.eye(size), (showings, 2))
    return Example(net, Cases(None, patterns))


def cycles(
    net: Network,
    cases: Cases,
    sampler: Gibbs = SAMPLER,
    rule: Rule = RULE,
    rng: Seed = None,
    *,
    ties: Literal["stay", "shrink"] = "stay",
) -> Iterator[Network]:
    """Yield `net`, and then the network after each learning cycle, without end.

    The authors do not say what the sign rule does when a connection's two counts are equal.
    With ``ties="stay"`` it does nothing, and the networks are those that `train` visits. With
    ``"shrink"`` that weight or bias takes its step toward zero, and stops if it gets there.

    The `rule` may set only a rate, noise, and a step that is ``"sign"`` or ``"plain"``.

    Yields
    ------
    Network
        One more learning cycle on, each time.

    Examples
    --------
    >>> from itertools import islice
    >>> net, cases = bm.encoders.problem(4, 2)
    >>> visited = list(islice(bm.encoders.cycles(net, cases, rng=0, ties="shrink"), 3))
    >>> [abs(each.parameters).max().item() for each in visited]
    [0.0, 2.0, 4.0]
    """
    cases, _ = check_task(net, cases, sampler)
    checks.instance("rule", rule, Rule, "bm.encoders.RULE")
    checks.one_of("ties", ties, ["stay", "shrink"])
    steps = ["sign"] if ties == "shrink" else ["sign", "plain"]
    if rule.step not in steps or rule != Rule(rate=rule.rate, step=rule.step, noise=rule.noise):
        raise ValueError(
            f"with ties={ties!r}, rule may set only rate, noise and a {' or '.join(steps)} step, "
            f"as encoders.RULE does; found {rule}"
        )

    def visit(net: Network, noise: np.random.Generator) -> Iterator[Network]:
        while True:
            yield net
            before = net.parameters
            with whole_runs_only():
                net = train(net, cases, sampler, 1, rule, noise, progress=False).network
            if ties == "shrink":
                tied = net.parameters == before
                net = net.with_parameters(
                    net.parameters - tied * before.clip(-rule.rate, rule.rate)
                )

    return visit(net, checks.generator(sampler.rng if rng is None else rng))


def codes(net: Network, *, biases: bool = True) -> Bits:
    """Return each pattern's code, one to a row: the likeliest hidden state when it is clamped.

    A hidden unit with a field of zero counts as off. With ``biases=False`` the codes are read
    from the weights alone, as the eye reads them from a Hinton diagram.

    Returns
    -------
    ndarray of bool, shape (patterns, hidden)
        Which hidden units are on in each code.

    Examples
    --------
    >>> net, _ = bm.encoders.problem(2, 1)
    >>> bm.encoders.codes(net.with_weight(0, 2, 5.0)).ravel()
    array([ True, False])
    """
    checks.instance("net", net, Network, "bm.encoders.problem(4, 2).network")
    hidden, visible = net.hidden, net.outputs
    into = net.weights[hidden]
    if len(net.inputs) or not len(visible) or len(visible) % 2 or into[:, hidden].any():
        raise ValueError(
            "net must have no inputs, two equal groups of outputs and no weights between hidden "
            f"units, as encoders.problem makes it; found {net}"
        )
    first, second = visible.reshape(2, -1)
    biases = checks.flag("biases", biases)
    found: Bits = (into[:, first] + into[:, second]).T + biases * net.biases[hidden] > 0
    return found


def distinct(codes: ArrayLike) -> int:
    """Count the different rows of `codes`.

    Returns
    -------
    int
        The number of rows if they all differ, and 1 if they are all alike.

    Examples
    --------
    >>> bm.encoders.distinct([[0, 1], [1, 1], [0, 1]])
    2
    """
    return len(set(map(tuple, _table(codes).tolist())))


def spacing(codes: ArrayLike) -> int:
    """Return the fewest bits in which two rows of `codes` differ: 0 if two are the same.

    Returns
    -------
    int
        The least Hamming distance between two rows.

    Examples
    --------
    >>> bm.encoders.spacing([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]])
    2
    """
    table = _table(codes)
    apart = (table[:, None] != table).sum(axis=-1)
    np.fill_diagonal(apart, table.shape[1])
    return int(apart.min())


def results() -> dict[str, dict[str, Array]]:
    """Return the full trials that ``make reproduce`` stored, by experiment and then by measure.

    The experiments are ``"4-2-4"``, ``"4-3-4"``, ``"8-3-8"``, and variations on them. Each
    measure has one entry for each seed, counted from 0, or from 1,000 if the name ends in "run
    on" or "ties shrink" (see `cycles`). A time is in learning cycles, and is infinite if the
    event never came. To be *solved* is to have codes that all differ: in the 4-3-4 encoder, by
    two bits or more.

    - ``"first"``: when the encoder was first solved;
    - ``"lasting"``: when it first began a stretch of 50 solved cycles.

    A four-pattern trial ends with that stretch, or at 3,000 cycles. An 8-3-8 trial always runs
    for 4,000, and one that is "run on" for 2,000. These have more measures:

    - ``"first_by_weights"``: as ``"first"``, reading the codes with ``biases=False``;
    - ``"all_but_one"``: when it first lacked no more than one code;
    - ``"codes"``, ``"largest"``: the distinct codes and the largest weight, in size, at the end.

    Returns
    -------
    dict of str to dict of str to ndarray
        Each array has shape (seeds,).

    Examples
    --------
    >>> bm.encoders.results()["4-2-4"]["first"].shape
    (250,)
    """
    stored = json.loads(files("bmlib").joinpath("encoders.json").read_text(encoding="utf-8"))
    return {
        name: {
            measure: np.array([np.inf if value is None else value for value in values], float)
            for measure, values in trials.items()
        }
        for name, trials in stored.items()
    }


def _table(codes: ArrayLike) -> Array:
    table = checks.activities("codes", codes)
    if table.ndim != 2 or len(table) < 2:
        raise ValueError(f"codes must be a table of two rows or more; found shape {table.shape}")
    return table
