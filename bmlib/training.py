"""The learning loop: run two phases, compare their co-activities, step.

    w_ij <- w_ij - rate * dG/dw_ij                          (eq. 2.9 and 4.1)

A `step` takes a `Training` and returns the next. The one that it took stays good until then, so a
run can be stopped at any moment, saved, and carried on.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import NamedTuple

import numpy as np

from ._support import checks
from ._support.arguments import (
    Methods,
    Phases,
    check_task,
    drawing_from,
    saddle,
    seed_of,
)
from ._support.checks import Array, Seed, Units
from ._support.doubts import Doubts, warn
from ._support.ends import Ends, caught_up, worth_keeping
from ._support.history import Chain, Measures, Track, history, listed
from ._support.lesson import Lesson
from .cases import Cases
from .learning import slope, two_phases
from .method import Method
from .network import Network
from .results import State
from .rule import Memory, Rule, uphill
from .run import Progress, Run

_whole_runs = ContextVar("whole_runs", default=False)


class Training(NamedTuple):
    """All that changes from one step to the next."""

    net: Network
    parameters: Array  # its weights and biases, as one vector
    at: Progress
    ended: Ends  # where each phase of each case last ended
    last: tuple[Units, Ends] | None = None  # the same for the last mini-batch, not yet in `ended`
    records: Chain = ()  # of the finished epochs


def step(state: Training, lesson: Lesson, measures: Measures) -> tuple[Training, Phases[State]]:
    """Show the next batch of cases, and change the weights once. Return its two phases too."""
    state = state if len(state.at.left) else _new_epoch(state, lesson, measures)
    net, cases, rule = state.net, lesson.cases, lesson.rule
    rows = state.at.left[: state.at.batch_size]
    inputs, targets = cases.inputs[rows], lesson.targets(rows)
    shares = cases.probabilities[rows] * (len(cases) / len(rows))  # which sum to 1, on average
    ended = caught_up(state.ended, state.last, len(cases))
    start = partial(lesson.start, net, rows, ended)

    both = two_phases(net, inputs, targets, lesson.methods, start, **lesson.options)
    gradient = slope(both, shares, rule.nudge)
    parameters, memory = descend(state.parameters, gradient, state.at.memory, lesson)

    record = measures.added(state.at, net, rows, both)
    at = state.at.after(len(rows), memory, lesson.rng, record)
    moved = Training(net._at(parameters), parameters, at, ended, records=state.records)
    return _noting(moved, lesson, rows, both), both


def descend(
    parameters: Array, gradient: Array, memory: Memory, lesson: Lesson
) -> tuple[Array, Memory]:
    """Return the weights and biases after one step against `gradient`."""
    rule, centring = lesson.rule, lesson.centring
    rate = rule.rate * (1 - memory.taken / lesson.steps if rule.taper else 1)
    direction, memory = uphill(rule, centring.gradient(gradient) if centring else gradient, memory)
    change = -rate * direction  # eq. 2.9 and 4.1: the rate times clamped minus free
    change = centring.plain_step(change) if centring else change
    parameters = np.add(parameters, change, out=change)
    if rule.decay or rule.loop_decay:  # section 5: the weights shrink, and the biases do not
        kept = (1 - rule.decay) * (1 - rate * rule.loop_decay * lesson.in_loop)
        parameters[: len(kept)] *= kept
    if not np.vdot(parameters, parameters) < 1e200:  # stop while energies are still finite
        raise ValueError(
            f"training diverged at step {memory.taken} with rate={rule.rate:g}; lower the rate"
        )
    return parameters, memory


def _new_epoch(state: Training, lesson: Lesson, measures: Measures) -> Training:
    """Line up the cases, shuffled if they are to come in batches."""
    everyone, size = len(lesson.cases), state.at.batch_size
    left = lesson.rng.permutation(everyone) if size and size < everyone else np.arange(everyone)
    record = measures.tracked(state.net, state.records)
    return state._replace(at=state.at._replace(left=left, record=record))


def _noting(state: Training, lesson: Lesson, rows: Units, both: Phases[State]) -> Training:
    """Note where the cases in `rows` have ended, and close the epoch if none is left."""
    net, parameters, at, ended, last, records = state
    if len(rows) == len(lesson.cases):
        ended = Phases(both.clamped.ended, both.free.ended)
    else:
        ended = ended._replace(free=both.free.ended) if lesson.options["shared"] else ended
        last = rows, worth_keeping(lesson, both)
    records = records if len(at.left) else (records, at.record)
    return Training(net, parameters, at, ended, last, records)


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
    cases, methods = check_task(net.network if isinstance(net, Run) else net, cases, method)
    checks.count("epochs", epochs, least=0)
    if until is not None:
        checks.function("until", until)
    samples = any(hasattr(each, "rng") for each in methods)
    if not (isinstance(net, Run) or samples) and (fault := saddle(net)):
        if rule is None:
            raise ValueError(fault)
        warn(fault)  # someone who gives a rule may be studying what it does there
    if rule is None and not isinstance(net, Run):
        settles = methods.clamped.settles and methods.free.settles
        rule = Rule.robust() if settles else Rule(rate=0.05, step="adam", taper=True)
    past = Run._before(net, rule, batch_size)
    state, lesson = _begin(past, cases, methods, epochs, rng)
    measures, doubts = Measures(past, lesson, track_g, track or {}), Doubts()
    try:
        for _ in _counter(epochs, checks.flag("progress", progress)):
            if until is not None and not len(state.at.left) and until(state.net):
                break
            finished = state.records
            while state.records is finished:
                state, both = step(state, lesson, measures)
                for phase in both:
                    doubts.add(phase._DOUBT, phase.converged)
    except KeyboardInterrupt:
        if _whole_runs.get():
            raise
        done = len(past.history.get("error", ())) + len(listed(state.records))
        warn(f"training was interrupted after {done} epochs")
    doubts.warn()
    ended = caught_up(state.ended, state.last, len(cases))
    states = Phases(*(None if each is None else np.require(each, None, "W") for each in ended))
    return Run(state.net, history(past.history, listed(state.records)), past.rule, states, state.at)


def _begin(
    past: Run, cases: Cases, methods: Phases[Method], epochs: int, seed: Seed
) -> tuple[Training, Lesson]:
    """Take up a run where it stopped, as far as that holds for these `cases`."""
    net, rule = past.network, past.rule
    check_task(net, cases, methods, rule.nudge)
    rng, at = past._progress.resumed(cases, seed, seed_of(methods))
    size = at.batch_size or len(cases)
    batches, left = -(-len(cases) // size), -(-len(at.left) // size)
    steps = at.memory.taken + epochs * batches - (batches - left if left else 0)
    lesson, same = (
        Lesson(net, cases, drawing_from(rng, methods), rule, rng, steps),
        at.cases == past._progress.cases,
    )
    rows = [1 if origin == "shared" else len(cases) * same for origin in lesson.origins]
    ended = (
        last.copy() if last is not None and len(last) == wanted else None
        for last, wanted in zip(past.states, rows, strict=True)
    )
    return Training(net, net.parameters, at, Phases(*ended)), lesson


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
