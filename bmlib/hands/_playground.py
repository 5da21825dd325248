"""The networks and tasks that the playground offers."""

from typing import Any, NamedTuple

from .. import examples, tasks
from ..cases import Cases
from ..network import Network
from ._setup import as_cases, packed


class Offer(NamedTuple):
    name: str
    network: Network
    task: str


_CHAIN, _COPYING = examples.chain()
_XOR = tasks.xor()
_NO_INPUTS = _CHAIN.replace(inputs=None, outputs=[0, 2])
_TASKS = {  # each with a network that can learn it
    "copying": (_CHAIN, _COPYING),
    "noisy copying": (_CHAIN, Cases([0, 0, 1, 1], [0, 1, 0, 1], [0.4, 0.1, 0.1, 0.4])),
    "OR": (Network.layered([2, 1], scale=0), Cases(_XOR.inputs, [0, 1, 1, 1])),
    "XOR": (Network.layered([2, 4, 1], scale=0), _XOR),
    "parity of three": (Network.layered([3, 6, 1], scale=0), tasks.parity(3)),
    "4-2-4 encoder": (Network.layered([4, 2, 4], scale=0), tasks.encoder(4)),
    "agreeing, with no input": (_NO_INPUTS, Cases(None, [[0, 0], [1, 1]])),
}
EXAMPLES = [
    Offer("the chain (chapter 1)", _CHAIN, "copying"),
    Offer(
        "the pair, past its fork (chapter 6)",
        Network([[0, 6], [6, 0]], [-3, -2.9], outputs=[0, 1]),
        "agreeing, with no input",
    ),
    Offer("the paper's Fig. 1 (chapter 7)", examples.fig1_two_cases().network, "copying"),
    Offer("the paper's Fig. 1 on XOR (chapter 7)", examples.fig1_xor().network, "XOR"),
    Offer("five units (chapter 8)", examples.eq41().network, "OR"),
    Offer("the paper's Fig. 3 (chapter 9)", examples.fig3_two_free_units(-1).network, "copying"),
    Offer("the warm-start trap (chapter 11)", examples.xor_trained_warm().network, "XOR"),
]


def setup() -> dict[str, Any]:
    return {
        "examples": [offer._asdict() | {"network": packed(offer.network)} for offer in EXAMPLES],
        "tasks": [
            {"name": name, "network": packed(net), "cases": as_cases(net, cases)}
            for name, (net, cases) in _TASKS.items()
        ],
    }
