"""A paper's marks: those that its tests earned, and those given by hand to its answers."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

from nbformat import NotebookNode

from . import answers, notebooks
from .records import Records
from .settings import CourseError
from .standing import Attempt, Entry, Standing


@dataclass(frozen=True)
class HandMark:
    """It belongs to the answer that it was given for, and counts whenever that answer does."""

    keys: list[str]  # the student's, and their team's
    assignment: str
    cell: str
    answer: str  # a digest; see Paper.answer
    run: int  # the one that brought the notebook
    score: float | None = None
    comment: str = ""
    unchecked: bool = False  # an older release kept it when its answer changed


class Mark(NamedTuple):
    automatic: float | None  # None for a written answer that is not blank
    out_of: float
    by_hand: HandMark | None

    @property
    def score(self) -> float | None:
        """None while it waits for a marker."""
        given = self.by_hand.score if self.by_hand else None
        return self.automatic if given is None else given


class Paper:
    """The latest of an entry's notebooks that has been run."""

    def __init__(
        self, entry: Entry, attempt: Attempt, notebook: NotebookNode, book: "MarkBook"
    ) -> None:
        self.entry, self.attempt, self.notebook, self._book = entry, attempt, notebook, book
        self._digests = answers.digests(notebook)
        self._automatic: dict[str, float | None] = dict(notebook.metadata.graded.scores)
        self._points = {notebooks.name_of(c): notebooks.points(c) for c in notebook.cells}
        self.written, unplaced = [], answers.has_stray_prose(notebook)
        for slot, cell in enumerate(notebook.cells):
            if notebooks.is_written(cell):
                self.written.append(name := notebooks.name_of(cell))
                self._automatic[name] = None if unplaced or answers.written(notebook, slot) else 0

    def answer(self, cell: str) -> str:
        """A mark that overrules a test is for that code with that result."""
        failed = cell not in self.written and not self._automatic.get(cell, 1)
        return self._digests[cell][:32] + " failed" * failed

    def marks(self) -> dict[str, Mark]:
        """Return every test and answer. An answer in code is out of 0, but takes a comment."""
        found = {}
        for cell in self._digests:
            own = [m for m in self._book.given(self.entry, cell) if m.answer == self.answer(cell)]
            by_hand = own[-1] if own else None
            found[cell] = Mark(self._automatic.get(cell, 0), self._points[cell], by_hand)
        return found

    def total(self) -> float:
        return sum(mark.score or 0 for mark in self.marks().values())

    def out_of(self) -> float:
        return sum(self._points.values())

    def unmarked(self) -> int:
        return sum(mark.score is None for mark in self.marks().values())

    def lapsed(self) -> list[str]:
        """Return a note on each mark whose answer has changed, and has not been marked again."""
        notes = []
        for cell, mark in self.marks().items():
            given = self._book.given(self.entry, cell)
            old = [m.score for m in given if m.score is not None and m.run in self._book.runs]
            if mark.by_hand and mark.by_hand.unchecked:
                notes.append(f"the work has changed since {cell} was marked")
            elif old and not mark.by_hand and (mark.score or 0) < mark.out_of:
                notes.append(f"the work has changed since {cell} got {old[-1]:g}; mark it again")
        return notes

    def give(self, cell: str, score: str, comment: str) -> None:
        """Record what a marker typed. An empty `score` leaves the automatic one."""
        mark, entry = self.marks()[cell], self.entry
        value = _typed(score)
        if value is not None and value > mark.out_of and value != mark.score:
            raise CourseError(f"{value:g} is more than the {mark.out_of:g} that this is out of")
        new = HandMark(sorted(entry.keys()), entry.assignment, cell, self.answer(cell), 0)
        self._book.add(replace(new, run=self.attempt.run.number, score=value, comment=comment))


class MarkBook:
    """Every mark given by hand, in the order of giving, and the papers that they are for."""

    def __init__(self, records: Records, standing: Standing) -> None:
        self._records, self.runs = records, {run.number for run in standing.runs}
        self._all = [HandMark(**saved) for saved in records.read("marks", [])]
        self._by_cell: dict[tuple[str, str], list[HandMark]] = defaultdict(list)
        # A mark given while an undone run stood counts only if its answer has no other.
        for mark in sorted(self._all, key=lambda mark: mark.run in self.runs):
            self._by_cell[mark.assignment, mark.cell].append(mark)

    def paper(self, entry: Entry) -> Paper | None:
        for attempt in reversed(entry.attempts):
            if notebook := self._records.notebook("graded", attempt.version.work):
                return Paper(entry, attempt, notebook, self)
        return None

    def given(self, entry: Entry, cell: str) -> list[HandMark]:
        marks, keys = self._by_cell[entry.assignment, cell], entry.keys()
        return [mark for mark in marks if not keys.isdisjoint(mark.keys)]

    def add(self, mark: HandMark) -> None:
        self._records.withdraw_uploads()
        self._records.write("marks", [*self._all, mark])
        self._all.append(mark)
        self._by_cell[mark.assignment, mark.cell].append(mark)


def _typed(text: str) -> float | None:
    if not (text := text.strip()):
        return None
    if not re.fullmatch(r"\d+[.,]?|\d*[.,]\d\d?", text):
        raise CourseError(f"{text!r} is not a mark, such as 6 or 6.5 or 6,25")
    return float(text.replace(",", "."))
