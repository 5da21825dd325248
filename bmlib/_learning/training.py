"""The learning loop: run two phases, compare their co-activities, step."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from .._model import checks
from .._model.cases import Cases
from .._model.checks import Seed
from .._model.doubts import warn
from .._model.network import Network
from .arguments import Methods, check_task, drawing_from, need_some_weights, seed_of
from .history import Log, Track
from .objective import slope
from .rule import Rule
from .run import Run
from .stepper import Stepper
from .teacher import Teacher

_whole_runs = ContextVar("whole_runs", default=False)


class Trainer:
    """A run under way. It changes only between steps, so it can be stopped at any moment."""

    def __init__(
        self,
        past: Run,
        cases: Cases,
        method: Methods,
        epochs: int,
        rng: Seed,
        track_g: bool = False,
        track: Track | None = None,
    ) -> None:
        cases, methods = check_task(past.network, cases, method, past.rule.nudge)
        self.rule, self.cases = past.rule, cases
        self.pending: tuple[Any, ...] = ()
        self.rng, self.at = past._progress.resumed(cases, rng, seed_of(methods))
        self.net, self.parameters = past.network, past.network.parameters
        self.size = self.at.batch_size or len(cases)
        same = self.at.cases == past._progress.cases
        self.teacher = Teacher(past, cases, drawing_from(self.rng, methods), self.rng, same)
        self.log = Log(past, self.teacher, track_g, track or {})
        batches, left = -(-len(cases) // self.size), -(-len(self.at.left) // self.size)
        steps = self.at.memory.taken + epochs * batches - (batches - left if left else 0)
        self.stepper = Stepper(self.rule, self.net, cases, steps)

    def epoch(self) -> None:
        """Show every case once, and step after each batch."""
        left, record, everyone = self.at.left, self.at.record, len(self.cases)
        if not len(left):
            record = self.log.begin(self.net)
            left = self.rng.permutation(everyone) if self.size < everyone else np.arange(everyone)
        while len(left):
            rows, left = left[: self.size], left[self.size :]
            both = self.teacher.show(self.net, rows)
            # Scaled so that each batch's gradient is, on average, the whole gradient.
            share = self.cases.probabilities[rows] * (everyone / len(rows))
            gradient = slope(both, share, self.rule.nudge)
            record = self.log.added(record, self.net, rows, both)
            parameters, memory = self.stepper.step(self.parameters, gradient, self.at.memory)
            at = self.at.after(memory, self.rng, left, record)
            self.pending = self.net._at(parameters), parameters, at, rows, both
            self._commit()

    def _commit(self) -> None:
        """Adopt the step just made. If this is interrupted, doing it again does no harm."""
        if self.pending:
            self.net, self.parameters, self.at, rows, both = self.pending
            self.teacher.remember(rows, both)
            if not len(self.at.left):
                self.log.end(self.at.memory.taken, self.at.record)
            self.pending = ()

    def run(self) -> Run:
        """Return what has been learnt so far."""
        self._commit()
        return Run(self.net, self.log.history(), self.rule, self.teacher.states(), self.at)


def train(
    net: Network | Run,
    cases: Cases,
    method: Methods,
    epochs: int = 1000,
    rule: Rule | None = None,
    rng: Seed = None,
    *,
    batch_size: int | None = None,
    track_g: bool = False,
    track: Track | None = None,
    until: Callable[[Network], bool] | None = None,
    progress: bool = True,
) -> Run:
    """Teach `cases` to a copy of `net`, by eq. 2.9 or, under `MeanField`, eq. 4.1.

    If it is interrupted, it warns and returns what has been learnt so far.

    Parameters
    ----------
    net : Network or Run
        A `Run` carries on where it stopped, with its rule, batch size, step's memory, chains,
        noise and history. An epoch that was interrupted is finished first, and counts as one.
        A taper is spread over the past steps and the new ones. If the cases are other than
        before, each one's phases start afresh.
    cases : Cases
    method : Method, or Phases of two
        Used just as it is given.
    epochs : int
        How many times every case is shown.
    rule : Rule, optional
        By default `Rule.robust()` if the method `settles`. `Exact` and `Gibbs`, whose answers
        should not depend on a start, get only its step: Adam's, tapering from 0.05.
    rng : int or Generator, optional
        The source of all randomness in the run. By default, the method's, if it has one.
        A `Run` carries on with its own noise, unless this is a Generator or a new seed.
    batch_size : int, optional
        Step after this many cases, shuffled anew each epoch. By default, after all.
    track_g : bool
        Record ``"G"``. It comes from the phases that training ran, if they had the true targets
        and cold or previous starts; otherwise they are run again, as `divergence` runs them.
    track : dict of str to function, optional
        More to record: each function is given the network as an epoch begins.
    until : function, optional
        Given the network as an epoch begins; training stops if it returns true.
    progress : bool
        Show a progress bar once the run has lasted two seconds.

    Returns
    -------
    Run
        The trained ``network``, and a ``history`` whose arrays have one entry for each epoch.

    Examples
    --------
    >>> net, cases = bm.examples.chain()
    >>> run = bm.train(net, cases, bm.Exact(), epochs=300, rule=bm.Rule.plain(1.0))
    >>> bm.predict(run.network, cases.inputs, bm.Exact()).round(1).ravel()
    array([0., 1.])
    """
    _, methods = check_task(net.network if isinstance(net, Run) else net, cases, method)
    checks.count("epochs", epochs, least=0)
    if until is not None:
        checks.function("until", until)
    if rule is None and not isinstance(net, Run):
        settles = methods.clamped.settles and methods.free.settles
        rule = Rule.robust() if settles else Rule(rate=0.05, step="adam", taper=True)
    if not isinstance(net, Run) and not any(hasattr(each, "rng") for each in methods):
        need_some_weights(net)
    trainer = Trainer(
        Run._before(net, rule, batch_size), cases, methods, epochs, rng, track_g, track
    )
    try:
        for _ in _counter(epochs, checks.flag("progress", progress)):
            if until is not None and not len(trainer.at.left) and until(trainer.net):
                break
            trainer.epoch()
    except KeyboardInterrupt:
        if _whole_runs.get():
            raise
        warn(f"training was interrupted after {len(trainer.run().history['error'])} epochs")
    trainer.log.doubts.warn()
    return trainer.run()


@contextmanager
def whole_runs_only() -> Iterator[None]:
    """Let an interruption through `train`, where a run cut short would pass for a result."""
    token = _whole_runs.set(True)
    try:
        yield
    finally:
        _whole_runs.reset(token)


def _counter(epochs: int, progress: bool) -> Iterable[int]:
    if not progress:
        return range(epochs)
    from tqdm import tqdm

    bar: Iterable[int] = tqdm(range(epochs), desc="train", unit="epoch", delay=2, leave=False)
    return bar
