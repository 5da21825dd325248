"""A training run, and all that is needed to carry it on.

Its file is a network's (see `_support/storage.py`) with more arrays. ``run`` is one JSON string:
the rule, the names in the history and in an unfinished epoch's record, and the plain fields of
`Progress`. Beside it are ``history/K`` and ``record/K`` for the Kth name, ``states/clamped`` and
``states/free`` if they were kept, ``velocity``, ``square`` and ``left``.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from ._support import checks, storage
from ._support.arguments import Phases
from ._support.checks import Array, Seed, Units
from .cases import Cases
from .network import Network
from .rule import Memory, Rule

_PLAIN = ("noise", "seed", "batch_size", "cases")
_SOURCES = {g.__name__: g for g in np.random.BitGenerator.__subclasses__()}


class Progress(NamedTuple):
    """Where a run stands between two steps."""

    memory: Memory = Memory()
    noise: Any = None  # the generator's state
    left: Units = np.empty(0, np.intp)  # the cases that this epoch has yet to show
    record: dict[str, Any] = {}  # noqa: RUF012  (this epoch's so far; never changed in place)
    seed: int | None = None
    batch_size: int | None = None
    cases: list[int] | None = None  # their digest

    def resumed(self, cases: Cases, rng: Seed, default: Seed) -> tuple[np.random.Generator, Self]:
        """Return the generator to carry on with, and the progress that holds for `cases`."""
        given = default if rng is None else rng
        generator, seed = checks.generator(given), self.seed
        if self.noise and (rng is None or rng == seed):
            generator = np.random.Generator(_SOURCES[self.noise["bit_generator"]]())
            generator.bit_generator.state = self.noise
        else:
            seed = None if given is None or isinstance(given, np.random.Generator) else int(given)
        left = self.left if cases._digest == self.cases else self.left[:0]
        noise = generator.bit_generator.state
        return generator, self._replace(noise=noise, left=left, seed=seed, cases=cases._digest)

    def after(
        self, shown: int, memory: Memory, rng: np.random.Generator, record: dict[str, Any]
    ) -> "Progress":
        """Return the progress once so many more cases have been `shown`."""
        noise, left = rng.bit_generator.state, self.left[shown:]
        return Progress(memory, noise, left, record, self.seed, self.batch_size, self.cases)


@dataclass(frozen=True, eq=False)
class Run:
    """What `train` returns. Given to `train` in place of a network, it carries on.

    Attributes
    ----------
    network : Network
        The trained network.
    history : dict of str to ndarray
        One value for each epoch, taken before that epoch's steps or, for mini-batches,
        among them. ``"error"`` is the mean squared difference between the free phase's
        outputs and the observed targets. With no inputs it is the error of reconstruction: the
        outputs are what the other units' clamped means would make them; over 100,000
        connections, mini-batches of equally likely cases estimate it from 16 in every 100. Under
        `MeanField`, ``"clamped_sweeps"`` and ``"free_sweeps"`` are the mean lengths of a settling.
        The rest is what was tracked.
    rule : Rule
        The rule that was used.
    states : Phases
        Where each phase of each case last ended: the cache that a warm start reads. It is NaN
        for a case not yet shown. For mini-batches, one that the rule does not read is None if
        it would be over 64 MB.
    """

    network: Network
    history: dict[str, Array] = field(repr=False)
    rule: Rule
    states: Phases[Array | None] = field(repr=False)
    _progress: Progress = field(default=Progress(), repr=False)

    def save(self, path: storage.FilePath) -> None:
        """Write the run to one .npz file, as `Network.save` would; `Network.load` reads it too."""
        at, arrays = self._progress, storage.network_arrays(self.network)
        about = {name: getattr(at, name) for name in _PLAIN} | {"taken": at.memory.taken}
        for group, table in {"history": self.history, "record": at.record}.items():
            about[group] = list(table)
            for k, (name, values) in enumerate(table.items()):
                arrays[f"{group}/{k}"] = np.asarray(values)
                if arrays[f"{group}/{k}"].dtype.hasobject:
                    raise TypeError(f"history[{name!r}] cannot be saved, as it is not numbers")
        arrays |= {f"states/{p}": s for p, s in self.states._asdict().items() if s is not None}
        arrays |= {"velocity": at.memory.velocity, "square": at.memory.square, "left": at.left}
        text = json.dumps(about | {"rule": asdict(self.rule)}, default=lambda array: array.tolist())
        storage.write(path, arrays | {"run": text})

    @classmethod
    def load(cls, path: storage.FilePath) -> Self:
        """Read a run that `save` wrote. Nothing in the file is unpickled or run.

        Returns
        -------
        Run
            The run as it was saved, which `train` can carry on.
        """

        def make(arrays: Mapping[str, Any]) -> Any:
            about, net = json.loads(arrays["run"].item()), Network(**storage.network_fields(arrays))
            history, record = (
                {name: arrays[f"{group}/{k}"] for k, name in enumerate(about[group])}
                for group in ("history", "record")
            )
            memory = Memory(about["taken"], arrays["velocity"], arrays["square"])
            plain = {name: about[name] for name in _PLAIN}
            at = Progress(memory, left=arrays["left"], record=record, **plain)
            states = Phases(arrays.get("states/clamped"), arrays.get("states/free"))
            return cls(net, history, Rule(**about["rule"]), states, at)

        run: Self = storage.read(path, "run", make)
        return run

    @staticmethod
    def _before(past: "Network | Run", rule: Any, batch_size: int | None) -> "Run":
        """Return the run that `train` is to carry on, with the settings that it was given."""
        run = past if isinstance(past, Run) else Run(past, {}, rule, Phases(None, None))
        at, rule = run._progress, run.rule if rule is None else rule
        checks.instance("rule", rule, Rule, "bm.Rule.plain(0.1)")
        if batch_size is not None:
            at = at._replace(batch_size=checks.count("batch_size", batch_size))
        if (rule.step, rule.centre) != (run.rule.step, run.rule.centre):
            at = at._replace(memory=Memory())  # it is of another kind of step
        return replace(run, rule=rule, _progress=at)
