"""Add a download, a sheet or some answers to the log, and run the notebooks that then count."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import joblib
import psutil
from nbformat import NotebookNode, from_dict
from tqdm import tqdm

from . import notebooks, reading, release, room
from .entering import new_run
from .execution import execute
from .log import Run, digest
from .questions import put_to_instructor
from .records import Records
from .repair import OTHER_SEED, repair
from .results import write_results
from .settings import CourseError, Settings, family
from .sheets import Sheet
from .standing import Standing


def grade(
    folder: Path | None,
    records: Records,
    settings: Settings,
    *,
    sheet: Path | None = None,
    column: str | None = None,
    assignment: str | None = None,
    jobs: int | None = None,
    room: str | None = None,
) -> str:
    """Grade what is new in a folder or zip, write the whole class's results, return the report.

    `sheet` is the system's roster or grade sheet, and `column` is the title of the column for the
    marks in it. `jobs` notebooks run at once: by default, one for each core, if memory allows.
    """
    folder = folder and folder.resolve()
    if folder is None and not records.exist():
        raise CourseError(
            "name the zip or folder of submissions, as in: make grade SUBMISSIONS=week1"
        )
    if folder and (folder.is_relative_to(records.folder) or records.folder.is_relative_to(folder)):
        raise CourseError(f"keep the submissions apart from {records.folder}, where marks go")
    if folder and not folder.exists():
        raise CourseError(f"{folder} is not a folder or a zip")
    if column and not sheet:
        raise CourseError("a column needs the sheet that it is in; add SHEET=")
    table = Sheet.read(sheet) if sheet else None
    grader = _Grader(records, settings, jobs, room, folder)
    with records.locked():
        if not folder and not table:
            return grader.finish(None, {}, [])
        run, works, remarks = new_run(folder, table, column, assignment, records, grader.handouts)
        if run and (len(run.hand_ins) > 1 or not records.runs()):  # one student may simply err
            _need_our_seed(run, settings)
        return grader.finish(run, works, remarks)


def _need_our_seed(run: Run, settings: Settings) -> None:
    """Refuse another course's notebooks. Seed 0 is that of the site's copies."""
    notes = [" ".join(v.notes) for one in run.hand_ins for v in one.versions if v.work]
    seeds = {found and found[1] for found in map(OTHER_SEED.search, notes)}
    if len(seeds) == 1 and (seed := seeds.pop()) not in (None, "0"):
        raise CourseError(
            f"every notebook has seed {seed}, but {settings.source.parent / 'settings.toml'} has "
            f"{settings.seed}. If they are of a private course, add its COURSE=; if not, set that "
            "seed there"
        )


def answer(
    records: Records, settings: Settings, *, jobs: int | None = None, room: str | None = None
) -> str:
    """Put the open questions to the instructor, grade what was waiting, and return the report."""
    if not records.exist():
        raise CourseError(f"nothing has been graded into {records.folder}")
    grader = _Grader(records, settings, jobs, room, None)
    with records.locked():
        runs, run = records.runs(), Run(records.next_number(), "answers to questions")
        of_work = Standing(runs).questions.open
        write_results(records, standing := Standing(runs))  # which adds those about the uploads
        waiting, asked = standing.questions.open, set()
        of_uploads = {name: waiting[name] for name in waiting if name not in of_work}
        with suppress(KeyboardInterrupt):
            while name := next((name for name in waiting if name not in asked), None):
                asked.add(name)
                if (told := put_to_instructor(waiting[name])) is not None:
                    run.answers[name] = told  # and that may settle a question, or raise one
                    waiting = Standing([*runs, run]).questions.open | of_uploads
        return grader.finish(run if run.answers else None, {}, [])


class _Grader:
    def __init__(
        self,
        records: Records,
        settings: Settings,
        jobs: int | None,
        room: str | None,
        inbox: Path | None,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise CourseError(f"jobs must be 1 or more; found {jobs}")
        if not settings.assignments:
            raise CourseError(f"there are no assignments in {settings.source}")
        self._records, self._settings, self._room = records, settings, room
        self._secrets = [records.folder, settings.source, *filter(None, [inbox])]
        self._memory = settings.memory * 2**30
        fitting = max(1, psutil.virtual_memory().total // self._memory)
        self._workers = jobs or min(joblib.cpu_count(), fitting)
        self.handouts = release.handouts(settings)
        self._sources = {name: release.solution(name, settings) for name in self.handouts}
        self._hidden = {name: release.hidden(name, settings) for name in self.handouts}

    def finish(self, run: Run | None, works: dict[str, NotebookNode], remarks: list[str]) -> str:
        """Until a notebook has been run, the old marks stand."""
        records, runs = self._records, self._records.runs()
        versions = [version for one in run.hand_ins for version in one.versions] if run else []
        retested = {family(version.assignment) for version in versions}
        if run and (same := next((other for other in runs if _repeats(run, other, runs)), None)):
            run, remarks = (
                None,
                [*remarks, f"Run {same.number} had all this, so nothing was added."],
            )
        standing = Standing([*runs, run] if run else runs)
        due = dict(self._due(standing, works, retested))
        with TemporaryDirectory() as scratch:
            chosen = due and room.choose(self._room, self._memory, Path(scratch), self._secrets)
            for work, notebook in works.items():
                if not records.notebook("work", work):
                    notebooks.write(notebook, records.path("work", work))
            if run:
                records.add(run)
                remarks.append(
                    f"This was run {run.number}. To undo it: make remove RUN={run.number}"
                )
            if chosen:
                records.withdraw_uploads()
                remarks[:0] = self._run_all(due, chosen)
        return write_results(records, standing, remarks)

    def _due(
        self, standing: Standing, works: dict[str, NotebookNode], retested: set[str]
    ) -> Iterator[tuple[str, NotebookNode]]:
        """Yield what has never been run, and what has, of the `retested`, by other tests."""
        for entry in standing.entries:
            if not entry.attempts or (name := entry.assignment) not in self.handouts:
                continue
            work = entry.attempts[-1].version.work
            if self._records.path("graded", work).exists() and family(name) not in retested:
                continue
            theirs = self._records.notebook("work", work) or works.get(work)
            if theirs is None:
                raise CourseError(
                    f"{self._records.path('work', work)} is lost; give its export again"
                )
            decisive = [theirs, self._sources[name], self._settings.timeout]
            decisive += [self._settings.memory] * (self._settings.memory != Settings.memory)
            graded, fingerprint = self._records.notebook("graded", work), digest(decisive)
            if not graded or graded.metadata.graded.fingerprint != fingerprint:
                notebook = self._with_tests(theirs, name)
                notebook.metadata.graded = from_dict({"fingerprint": fingerprint})
                yield work, notebook

    def _with_tests(self, theirs: NotebookNode, name: str) -> NotebookNode:
        """Set their cells into the handout as it is now, since a test may have been mended."""
        hidden = self._hidden[name]
        kept = [
            c for c in theirs.cells if not notebooks.is_ours(c) or notebooks.name_of(c) in hidden
        ]
        ours = {notebooks.name_of(cell): cell for cell in self.handouts[name].cells}
        kept = [ours[notebooks.name_of(c)] if notebooks.is_ours(c) else c for c in kept]
        notebook, _ = repair(reading.cells_of({"cells": kept}), self.handouts[name])
        for cell in filter(notebooks.is_ours, notebook.cells):
            if hidden[notebooks.name_of(cell)] != cell.source:
                cell.metadata.whole = hidden[notebooks.name_of(cell)]
        return notebook

    def _run_all(self, due: dict[str, NotebookNode], chosen: room.Room) -> list[str]:
        """Each result is recorded as it comes, so an interruption loses only what is running."""
        abandon, pool, faults = Event(), ThreadPoolExecutor(self._workers), set[str]()
        try:
            futures = {
                pool.submit(execute, notebook, chosen, self._settings.timeout, abandon): work
                for work, notebook in due.items()
            }
            for future in tqdm(as_completed(futures), "grading", len(due), unit="notebook"):
                notebook = due[futures[future]]
                if error := future.exception():
                    faults.add(f"A notebook could not be run: {error}")
                    continue
                scores = {
                    notebooks.name_of(cell): notebooks.points(cell) * (not notebooks.errors(cell))
                    for cell in filter(notebooks.is_test, notebook.cells)
                }
                notebook.metadata.graded.update(scores=scores, room=chosen.name)
                notebooks.write(notebook, self._records.path("graded", futures[future]))
        finally:
            abandon.set()
            pool.shutdown(cancel_futures=True)
        return [*faults, f"Notebooks run: {len(due)}, in the room {chosen.name}."]


def _repeats(run: Run, other: Run, runs: Sequence[Run]) -> bool:
    """A column that has been changed since is not the same choice again."""
    since = [r for r in runs if r.number > other.number and r.assignment == run.assignment]
    return run.repeats(other) and all(r.column in ("", run.column) or not run.column for r in since)
