"""Networks to and from dimod's binary quadratic models.

dimod's energy has no minus signs, so its coefficients are the negatives of ours.
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from ._extras import optional
from ._support import checks
from ._support.connections import listed
from .clamp import ClampLike
from .method import Method
from .network import Network
from .problem import Problem, Start
from .results import State
from .samples import Samples


def to_dimod(net: Network, *, offset: bool = False) -> Any:
    """Return a BINARY ``dimod.BinaryQuadraticModel`` that gives every state the same energy.

    Its variables are the network's labels or, if it has none, the units' indices. It has an
    interaction for each connection. It does not record which units are inputs or outputs.
    With `offset`, its energies are raised by the network's, which undoes `from_dimod`.

    Returns
    -------
    dimod.BinaryQuadraticModel
        A model of n variables.

    Examples
    --------
    >>> net, _ = bm.examples.chain()
    >>> float(bm.to_dimod(net).energy({0: 1, 1: 1, 2: 1}))
    -1.0
    """
    dimod = optional("dimod")
    checks.instance("net", net, Network, "bm.Network.layered([2, 4, 1])")
    net._need_energy("to_dimod")
    return dimod.BinaryQuadraticModel.from_numpy_vectors(
        -net.biases,
        (net._wiring.rows, net._wiring.columns, -net._weights.values),
        net.offset if checks.flag("offset", offset) else 0.0,
        dimod.BINARY,
        variable_order=net.labels,
    )


def from_dimod(bqm: Any) -> Network:
    """Return the network with the same Boltzmann distribution as a SPIN or BINARY model.

    Unit k stands for ``bqm.variables[k]`` and has that label; spins -1 and +1 become 0 and 1.
    The model's energy is ``net.energy(states) + net.offset``. A sparse model stays sparse.

    Returns
    -------
    Network
        It has one unit for each variable, and no inputs or outputs.

    Examples
    --------
    >>> import dimod
    >>> net = bm.from_dimod(dimod.BinaryQuadraticModel.from_ising({}, {("a", "b"): -1}))
    >>> net.labels, net.weights[0, 1].item(), net.biases.tolist()
    (('a', 'b'), 4.0, [-2.0, -2.0])
    """
    dimod = optional("dimod")
    checks.instance("bqm", bqm, dimod.BinaryQuadraticModel, "dimod.BQM.from_ising(h, J)")
    labels = list(bqm.variables)
    if not labels:
        raise ValueError("bqm has no variables; a network needs at least one unit")
    binary = dimod.BinaryQuadraticModel(bqm, dtype=np.float64).change_vartype(dimod.BINARY)
    linear, (rows, columns, quadratic), offset = binary.to_numpy_vectors(labels)
    weights = listed(len(labels), rows, columns, 0 - quadratic, symmetric=True)
    return Network(weights, 0 - linear, labels=labels, offset=offset)


@dataclass(frozen=True)
class DimodSampler(Method):
    """Take a dimod sampler's reads for samples of the Boltzmann distribution.

    For each case the sampler is given the free units' energy over T, so it should be set to
    end at beta = 1. An optimiser's reads are colder than that, and give a biased gradient.

    Parameters
    ----------
    temperature : float
    sampler : dimod.Sampler
    options : dict
        Passed on to its ``sample``, such as ``{"num_reads": 100}``.
    reweight : bool
        Weigh each distinct read by exp(-E / T), and not by how often it came. That is exact
        if every state is read, as by ``dimod.ExactSolver``.
    rng : int or Generator, optional
        The source of the sampler's ``seed``, if it takes one.

    Examples
    --------
    >>> import dimod
    >>> method = bm.DimodSampler(sampler=dimod.ExactSolver(), reweight=True)
    >>> bm.gradient(*bm.examples.chain(), method).parameters.round(3)
    array([-0.046,  0.102,  0.121,  0.171])
    """

    _: KW_ONLY
    sampler: Any
    options: Mapping[str, Any] = field(default_factory=dict)
    reweight: bool = False
    rng: int | np.random.Generator | None = None

    uses_start: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if isinstance(self.sampler, type) or not hasattr(self.sampler, "sample"):
            raise TypeError(
                f"sampler must be a sampler, such as dimod.ExactSolver(); found {self.sampler!r}"
            )
        checks.number("temperature", self.temperature)
        checks.flag("reweight", self.reweight)

    def run(self, net: Network, clamp: ClampLike = None, start: Start = None) -> State:
        """Sample each case of `net` under `clamp`; `start` is not used.

        Returns
        -------
        State
            Its ``means`` have shape (n,), or (cases, n) if the clamp has several cases. Without
            `reweight`, it is `Samples` if every case has as many reads.
        """
        problem, rng = Problem(net, clamp), np.random.default_rng(self.rng)
        problem.need_binary_units("DimodSampler")
        if not len(problem.free):
            return State.from_means(problem, problem.drive, self.temperature)
        reads = [self._reads(problem, drive, rng) for drive in problem.drive]
        if not self.reweight and len({counts.sum() for _, counts in reads}) == 1:
            trace = [states.repeat(counts, axis=0) for states, counts in reads]
            return Samples.from_trace(problem, trace, self.temperature)
        most = max(len(states) for states, _ in reads)
        padded = [np.pad(states, [(0, most - len(states)), (0, 0)]) for states, _ in reads]
        masses = [np.pad(mass, (0, most - len(mass))) for _, mass in reads]
        return State.from_listing(problem, padded, masses, self.temperature)

    def _reads(self, problem: Problem, drive: Any, rng: np.random.Generator) -> tuple[Any, Any]:
        """Return one case's states, and what each counts for."""
        model = Network(problem.sparse_weights / self.temperature, drive / self.temperature)
        takes_seed = "seed" in getattr(self.sampler, "parameters", ())
        seed = {"seed": int(rng.integers(2**31))} if takes_seed else {}
        found = self.sampler.sample(to_dimod(model), **seed | dict(self.options))
        states = found.record.sample[:, np.argsort(list(found.variables))]
        if not self.reweight:
            return states, found.record.num_occurrences
        states = np.unique(states, axis=0)
        return states, softmax(-model.energy(states))
