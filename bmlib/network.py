"""A network of 0/1 units and its energy.

    E(s) = - sum_{i<j} w_ij s_i s_j - sum_i b_i s_i        (eq. 2.4, with biases)

Here s_i is the state of unit i, b_i its bias, and w_ij = w_ji the weight that it
shares with unit j.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ._fast.products import Weights
from ._support import checks, storage
from ._support.checks import Array, Bits, Matrix, ReadOnly, Seed, Units, frozen
from ._support.connections import Connections, connections
from ._support.limits import need_memory
from ._support.names import columns_for, row_names
from ._support.wiring import Wiring
from .clamp import Clamp, by_label, on_roles


class Spins(NamedTuple):
    """An energy in ±1 units, z = 2s - 1: ``offset - sum_{i<j} J_ij z_i z_j - sum_i h_i z_i``."""

    couplings: Matrix
    """J, shape (n, n)."""
    fields: Array
    """h, shape (n,)."""
    offset: float
    """The constant."""


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Network(ReadOnly):
    """Weights, biases, and the roles of the units. A network never changes.

    Parameters
    ----------
    weights : array_like or SciPy sparse matrix, shape (n, n)
        Symmetric, with a zero diagonal. Only the connections are stored, so the cost of a
        network follows their number.
    biases : array_like, shape (n,), optional
        Zero by default.
    inputs, outputs : sequence of int, optional
        The units in each role, in the order of the columns of `Cases`. The rest are hidden.
    mask : array_like or sparse matrix of bool, shape (n, n), optional
        Which pairs are connected, and so can learn. By default, all of them or, if `weights`
        is sparse, those that it stores.
    symmetric : bool
        If false, ``weights[i, j]`` runs into i from j and need not equal ``weights[j, i]``
        (section 5 of the paper). Such a network settles and learns, but has no energy.
    labels : sequence, optional
        A distinct name for each unit.
    offset : float
        What to add to `energy` to get the energy of the model that this network was made
        from, by `from_spins` or `from_dimod`. It changes no probability.

    Examples
    --------
    >>> net = bm.Network([[0, 2], [2, 0]], [-1, -3], inputs=[0], outputs=[1])
    >>> net.energy([[0, 0], [1, 0], [1, 1]])
    array([0., 1., 2.])
    """

    biases: Array
    inputs: Units
    outputs: Units
    symmetric: bool
    labels: tuple[Hashable, ...] | None
    offset: float
    _weights: Weights

    def __init__(
        self,
        weights: ArrayLike | Matrix,
        biases: ArrayLike | None = None,
        inputs: ArrayLike | None = None,
        outputs: ArrayLike | None = None,
        mask: ArrayLike | Matrix | None = None,
        *,
        symmetric: bool = True,
        labels: Sequence[Hashable] | None = None,
        offset: float = 0.0,
    ) -> None:
        symmetric = checks.flag("symmetric", symmetric)
        n, rows, columns, values = connections(weights, mask, symmetric)
        b = np.zeros(n) if biases is None else checks.finite("biases", biases)
        if b.shape != (n,):
            raise ValueError(f"biases must have shape ({n},), one for each unit; found {b.shape}")
        ins = checks.unit_indices("inputs", [] if inputs is None else inputs, n)
        outs = checks.unit_indices("outputs", [] if outputs is None else outputs, n)
        if (both := np.intersect1d(ins, outs, assume_unique=True)).size:
            raise ValueError(f"unit {both[0]} is in both inputs and outputs; give it one role")
        if labels is not None:
            checks.instance("labels", labels, Collection, "['x', 'h', 'y']")
            if not len(labels) == len(set(labels)) == n:
                raise ValueError(f"labels must be {n} distinct names, one a unit; found {labels!r}")
        vars(self).update(
            biases=frozen(b),
            inputs=ins,
            outputs=outs,
            symmetric=symmetric,
            labels=None if labels is None else tuple(labels),
            offset=checks.finite("offset", offset).item(),
            _weights=Weights(Wiring(n, rows, columns, symmetric, ins), values),
        )

    @classmethod
    def layered(cls, sizes: Sequence[int], rng: Seed = None, *, scale: float | None = None) -> Self:
        """Make a network in which only adjacent layers are connected.

        Parameters
        ----------
        sizes : sequence of int
            The number of inputs, of units in each hidden layer, and of outputs.
        rng : int or Generator, optional
            The source of the weights, which are normal with mean zero. Biases start at zero.
        scale : float, optional
            The standard deviation of every weight. By default it is 0.1, except from
            the inputs: there it is 1 for up to 8 inputs and 8 / inputs for more, so that
            hidden units tell cases apart from the start and do not saturate.

        Returns
        -------
        Network
            It has ``sum(sizes)`` units, numbered layer by layer from the inputs.

        Examples
        --------
        >>> bm.Network.layered([2, 4, 1], rng=0)
        Network(2 inputs, 4 hidden, 1 output, 12 connections)
        """
        if np.array(sizes, dtype=object).ndim != 1 or len(sizes) < 2:
            raise ValueError(f"sizes must list two layers or more, as in [2, 4, 1]; found {sizes}")
        widths = [checks.count("each of sizes", size) for size in sizes]
        n, shapes, normal = sum(widths), list(pairwise(widths)), checks.generator(rng).normal
        need_memory(f"layers of {widths}", 128 * sum(a * b for a, b in shapes), "use fewer units")
        spreads = [min(1, 8 / widths[0]), *[0.1] * len(widths[2:])]
        if scale is not None:
            spreads = [checks.number("scale", scale, zero=True)] * len(shapes)
        panels = [sd * normal(size=shape) for sd, shape in zip(spreads, shapes, strict=True)]
        return cls(_joining(panels), None, np.arange(widths[0]), np.arange(n - widths[-1], n))

    @classmethod
    def restricted(
        cls, visible: int, hidden: int, rng: Seed = None, *, scale: float = 0.01
    ) -> Self:
        """Make a restricted machine: every visible unit joined to every hidden one, and no more.

        The visible units come first, and are outputs, so ``Cases(None, data)`` teaches it the
        distribution of the data. The weights are normal, with standard deviation `scale`.

        Returns
        -------
        Network
            It has ``visible + hidden`` units, and no inputs.

        Examples
        --------
        >>> bm.Network.restricted(64, 16, rng=0)
        Network(0 inputs, 16 hidden, 64 outputs, 1024 connections)
        """
        shape = checks.count("visible", visible), checks.count("hidden", hidden)
        need_memory(f"a machine of {shape} units", 128 * shape[0] * shape[1], "use fewer")
        panel = checks.number("scale", scale, zero=True) * checks.generator(rng).normal(size=shape)
        return cls(_joining([panel]), outputs=np.arange(visible))

    @classmethod
    def from_spins(
        cls, couplings: ArrayLike | Matrix, fields: ArrayLike | None = None, offset: float = 0.0
    ) -> Self:
        """Make the network whose units, read as spins z = 2s - 1, have the energy of `Spins`.

        Returns
        -------
        Network
            Its ``energy(s) + offset`` is the spins' energy.

        Examples
        --------
        >>> net = bm.Network.from_spins([[0, 1], [1, 0]])
        >>> net.energy([[0, 0], [0, 1], [1, 1]]) + net.offset
        array([-1.,  1., -1.])
        """
        spins = cls(couplings, fields, offset=offset)
        wiring, j, h = spins._wiring, spins._weights.values, spins.biases
        biases = frozen(2 * h - 2 * spins._weights.into()(np.ones((1, spins.size)))[0])
        shift = float(spins.offset - j.sum() + h.sum())
        return spins._with(_weights=Weights(wiring, 4 * j), biases=biases, offset=shift)

    def to_spins(self, *, sparse: bool = False) -> Spins:
        """Return the couplings, fields and constant that give ``energy + offset`` in ±1 units.

        Returns
        -------
        Spins
            The couplings, shape (n, n), which are a SciPy matrix if `sparse`; the fields,
            shape (n,); and the constant.
        """
        self._need_energy("to_spins")
        half = np.full(self.size, 0.5)
        fields = (self.biases + self._weights.into()(half[None])[0]) / 2
        weights = self.sparse_weights if checks.flag("sparse", sparse) else self.weights
        return Spins(weights / 4, fields, float(self.energy(half)) + self.offset)

    @property
    def weights(self) -> Array:
        """The weights as a dense matrix, shape (n, n). Past `limits`, it is refused."""
        dense: Array = self._weights.dense
        return dense

    @property
    def sparse_weights(self) -> Matrix:
        """The weights as a SciPy ``csr_array``, with an entry for each connection, even if 0."""
        return self._weights.sparse.copy()

    @property
    def mask(self) -> Bits:
        """Which pairs are connected, as a dense matrix. Past `limits`, it is refused."""
        dense: Bits = self._linked.dense
        return dense

    @property
    def size(self) -> int:
        """The number of units, n."""
        return len(self.biases)

    @property
    def hidden(self) -> Units:
        """The units that are neither inputs nor outputs."""
        unseen = self._wiring.not_input.copy()
        unseen[self.outputs] = False
        return np.flatnonzero(unseen)

    @property
    def parameters(self) -> Array:
        """The network as a point in weight space.

        One entry for each connection, row by row, then one for each bias. An input's
        bias and a weight between two inputs affect nothing, and are left out.
        """
        return self._wiring.pack(self._weights.values, self.biases)

    def with_parameters(self, parameters: ArrayLike) -> Self:
        """Return the same network at another point in weight space; see `parameters`.

        Returns
        -------
        Network
            A new network, with the same connections and roles.
        """
        values, shape = checks.finite("parameters", parameters), self.parameters.shape
        if values.shape != shape:
            raise ValueError(f"parameters must have shape {shape}; found {values.shape}")
        return self._at(values)

    def with_weight(self, i: int, j: int, value: float) -> Self:
        """Return a copy in which w_ij is `value`; so is w_ji, if the network is symmetric.

        Returns
        -------
        Network
            A new network; this one is unchanged.
        """
        checks.unit_indices("the pair (i, j)", [i, j], self.size)
        weight, wiring = checks.finite("value", value), self._wiring
        row, column = sorted([i, j]) if self.symmetric else (i, j)
        here = (wiring.rows == row) & (wiring.columns == column)
        if weight and not here.any():
            raise ValueError(f"mask leaves the pair ({i}, {j}) unconnected; replace the mask first")
        return self._with(_weights=Weights(wiring, np.where(here, weight, self._weights.values)))

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some arguments changed, as in ``net.replace(biases=b)``.

        Returns
        -------
        Network
            A new network; this one is unchanged.
        """
        kept = {name: getattr(self, name) for name in _PLAIN}
        if "weights" not in changes:  # with no mask, only dense weights connect every pair
            kept["weights"] = (
                self.weights if changes.get("mask", 1) is None else self._weights.matrix
            )
        return type(self)(**{"mask": self._linked.matrix} | kept | changes)

    def energy(self, states: ArrayLike) -> Array:
        """Return the energy of each state (eq. 2.4); `states` has shape (..., n).

        Given the means of independent units, this is their mean energy.

        Returns
        -------
        ndarray, shape (...)
            One energy for each state, or a single number for a single state.
        """
        self._need_energy("energy")
        s = self._by_name("states", states)
        if s.shape[-1:] != (self.size,):
            raise ValueError(f"states must have shape (..., {self.size}); found {s.shape}")
        energy: Array = 0.0 - self._weights.quadratic(s) - s @ self.biases  # eq. 2.4
        return energy

    def clamp(self, inputs: ArrayLike | None, outputs: ArrayLike | None = None) -> Clamp:
        """Return a clamp on the input units, and on the output units too if they are given.

        Each argument is one vector, or a table with one row for each case.

        Returns
        -------
        Clamp
            Its values have shape (clamped,), or (cases, clamped) for a table.

        Examples
        --------
        >>> net = bm.Network.layered([2, 4, 1], rng=0)
        >>> bm.Exact().run(net, net.clamp([[0, 1], [1, 1]])).means.shape
        (2, 7)
        """
        return on_roles(self, inputs, outputs)

    def clamp_labels(self, values: Mapping[Any, ArrayLike]) -> Clamp:
        """Return a clamp whose keys are all read as labels, even those that are integers.

        Returns
        -------
        Clamp
            Its values have shape (clamped,), or (cases, clamped) if a label has several.

        Examples
        --------
        >>> bm.Network(np.zeros((3, 3)), labels=[1, 0, 2]).clamp_labels({0: 1}).units
        array([1])
        """
        return by_label(self, values)

    def save(self, path: storage.FilePath) -> None:
        """Write the network to one .npz file, at exactly `path`.

        A file that is already there is replaced only once the new one is complete.
        """
        storage.write(path, storage.network_arrays(self))

    @classmethod
    def load(cls, path: storage.FilePath) -> Self:
        """Read a network that `save` wrote. Nothing in the file is unpickled or run.

        Returns
        -------
        Network
            The network as it was saved.
        """
        return storage.read(path, "network", lambda arrays: cls(**storage.network_fields(arrays)))

    @property
    def _wiring(self) -> Wiring:
        return self._weights.wiring

    @cached_property
    def _linked(self) -> Weights:
        return Weights(self._wiring, np.ones(len(self._wiring.rows), bool))

    @cached_property
    def _unit_of(self) -> dict[Hashable, int]:
        return {label: unit for unit, label in enumerate(self.labels or ())}

    def _labels(self, units: Units | None = None) -> Sequence[Hashable] | None:
        if self.labels is None or units is None:
            return self.labels
        return [self.labels[unit] for unit in units]

    def _by_name(self, what: str, table: ArrayLike, units: Units | None = None) -> Array:
        """Return activities with a column for each of `units`, by name if they have names."""
        array = checks.activities(what, table)
        if not hasattr(table, "iloc"):
            return array
        names = row_names(table, self.size if units is None else len(units))
        return array[..., columns_for(what, names, self._labels(units))]

    def _at(self, parameters: Array) -> Self:
        """`with_parameters`, for an array of our own."""
        values, biases = self._wiring.unpack(parameters, self._weights.values, self.biases)
        return self._with(_weights=Weights(self._wiring, values), biases=frozen(biases))

    def _with(self, **fields: Any) -> Self:
        changed = object.__new__(type(self))
        vars(changed).update(vars(self), **fields)
        return changed

    def _need_energy(self, what: str) -> None:
        if not self.symmetric:
            raise ValueError(
                f"{what} needs an energy, and a network with symmetric=False has none; use "
                "net.replace(weights=(net.weights + net.weights.T) / 2, symmetric=True)"
            )

    def __repr__(self) -> str:
        def counted(n: int, noun: str) -> str:
            return f"{n} {noun}{'' if n == 1 else 's'}"

        links = counted(len(self._wiring.rows), "connection")
        return (
            f"Network({counted(len(self.inputs), 'input')}, {len(self.hidden)} hidden, "
            f"{counted(len(self.outputs), 'output')}, {links}"
            f"{'' if self.symmetric else ', asymmetric'})"
        )


_PLAIN = ("biases", "inputs", "outputs", "symmetric", "labels", "offset")


def _joining(panels: list[Array]) -> Connections:
    """Return the connections by which each of `panels` joins one layer to the next."""
    firsts = np.cumsum([0, *map(len, panels), panels[-1].shape[1]])
    ends = [
        np.indices(p.shape).reshape(2, -1) + firsts[k : k + 2, None] for k, p in enumerate(panels)
    ]
    values = np.concatenate([panel.ravel() for panel in panels])
    rows, columns = np.hstack(ends)
    return Connections(int(firsts[-1]), rows, columns, checks.finite("weights", values))
