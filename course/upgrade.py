"""Turn a grading folder of format 1 or 2 into a log, and move its old files to removed/.

Those formats were nbgrader's course folder, with its gradebook.db, and these. Format 1 had only
the first.

    records/ID+ASSIGNMENT.json   notes on a submission
    students.json                each student's keys
    published.json               the marks as last reported
    uploads/ASSIGNMENT.json      a sheet, its column, and the addresses for feedback
    runs/N/                      the submissions and uploads that a run replaced
    pending.json                 a change that had been begun
"""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any

from nbformat import NotebookNode, from_dict
from nbgrader.api import Gradebook, MissingEntry
from sqlalchemy import URL

from . import answers, files, notebooks
from .log import HandIn, Run, Version
from .marks import HandMark, MarkBook, Paper
from .people import Person
from .records import FORMAT, Records
from .results import write_results
from .sheets import Sheet
from .standing import Attempt, Entry, Standing

_STEPS = ("submitted", "autograded")
_OLD = (*_STEPS, "source", "release", "feedback", "exchange", "records", "uploads", "runs")
_OLD_FILES = ("students.json", "published.json", "pending.json", "nbgrader_config.py")


def upgrade(records: Records) -> None:
    """The old files are not touched until the new are whole, so this can always start again."""
    root = records.root
    if not (root / "format.json").exists():
        with Gradebook(URL.create("sqlite", database=str(root / "gradebook.db"))) as gradebook:
            _Upgrade(records, gradebook).write()
    (kept := records.folder / "removed/before-format-3").mkdir(parents=True, exist_ok=True)
    for name in (*_OLD, *_OLD_FILES, "gradebook.db"):
        if (root / name).exists():
            shutil.move(root / name, kept / name)


class _Upgrade:
    def __init__(self, records: Records, gradebook: Any) -> None:
        self._records, self._root, self._gradebook = records, records.root, gradebook
        self._keys: dict[str, list[str]] = records.read("students", {})
        self._runs = {0: Run(0, "what was graded first", when="an earlier day")}
        for path in self._root.glob("runs/*/about.json"):
            source, _, when = files.read_json(path).rpartition(", on ")
            self._runs[int(path.parent.name)] = Run(int(path.parent.name), source, when=when)
        self._marks: list[HandMark] = []
        self._book = MarkBook(records, Standing([]))

    def write(self) -> None:
        records, addresses = self._records, dict(self._sheets())
        for path in sorted(self._root.glob("records/*.json")):
            self._submission(path.stem, addresses)
        runs = [run for _, run in sorted(self._runs.items()) if run.hand_ins or run.sheet]
        for run in runs:
            records.write(f"log/{run.number}", run)
        records.write("marks", self._marks)
        for name in ("offered", "reported"):
            (self._root / f"{name}.json").unlink(missing_ok=True)
        write_results(records, Standing(runs))  # to note what had been reported and offered
        reported, published = records.read("reported", []), records.read("published", {})
        falls = {(was["student"], was["assignment"]): was["fall"] for was in published.values()}
        for now in reported:
            now["fall"] = falls.get((now["student"], now["assignment"]))
        records.write("reported", reported)
        offered = records.read("offered", {}).items()
        records.write("offered", {column: past | {"when": 0} for column, past in offered})
        records.write("format", {"format": FORMAT, "last": records.read("runs/last", 0)})

    def _history(self, name: str, now: Any) -> list[tuple[Run, Any]]:
        """Return each run that changed a file, with what it left there."""
        replaced = {n: files.read_json(self._root / f"runs/{n}/{name}") for n in sorted(self._runs)}
        replaced = {number: before for number, before in replaced.items() if before}
        numbers = [0, *replaced]
        return list(
            zip(map(self._runs.__getitem__, numbers), [*replaced.values(), now], strict=True)
        )

    def _sheets(self) -> Iterator[tuple[tuple[str, str], str]]:
        """Give each run its sheet, and yield the addresses by student and assignment."""
        for path in self._root.glob("uploads/*.json"):
            last = None
            for run, upload in self._history(f"uploads/{path.name}", files.read_json(path)):
                run.assignment = path.stem if run.number else run.assignment
                if upload["sheet"] and upload["sheet"] != last:
                    last, fields = upload["sheet"], dict(upload["sheet"])
                    index, run.assignment = fields.pop("column"), path.stem
                    run.sheet = Sheet(**fields, saved=run.number + 1)
                    run.column = next((c for c, k in run.sheet.columns().items() if k == index), "")
            for student, address in files.read_json(path)["addresses"].items():
                yield (student, path.stem), address

    def _submission(self, key: str, addresses: dict[tuple[str, str], str]) -> None:
        id, name = key.split("+", 1)
        try:
            work = self._gradebook.find_submission_notebook(name, name, id)
        except MissingEntry:
            work = None
        if not name or not (now := self._state(key, work)):
            return
        record, student = now["record"], now["record"]["student"]
        keys = {f"named:{student}", *self._keys.get(student, [f"folder:{student}"])}
        history = [
            pair for pair in self._history(f"submissions/{key}.json", now) if pair[1]["exists"]
        ]
        papers = []
        for run, state in history:
            version = Version("the notebook", assignment=name, answers=1, kept=True)
            system, _, version.order = state["record"].get("attempt", "").partition(" ")
            version.address = addresses.get((student, name), "")
            system = system or "Moodle" * ("_assignsubmission_" in version.address)
            version.notes = [n for n in state["record"]["notes"] if n != "no notebook to grade"]
            if state["submitted"]:
                is_current = state["submitted"] == now["submitted"] and not now.get("pending")
                graded = self._keep(state, version, work if is_current else None)
                entry = Entry(Person(student, keys), name)
                papers.append(Paper(entry, Attempt(run, system, version), graded, self._book))
            run.assignment = run.assignment or name
            run.hand_ins.append(HandIn(Person(student, keys), [version], system=system))
        if work and papers:
            self._marks += _hand_marks(work, papers, record.get("outdated", {}))

    def _state(self, key: str, work: Any) -> dict[str, Any] | None:
        """Format 1 could leave a record or a notebook half written; the gradebook has the marks."""
        id, name = key.split("+", 1)
        record = None
        with suppress(ValueError):
            record = self._records.read(f"records/{key}", None)
        pending = self._records.read("pending", None)
        about = pending and (pending["record"]["student"], pending["record"]["assignment"])
        if record and about == (record["student"], name):
            return dict(pending, pending=True)
        if not record and not work:
            return None
        record = record or {"student": work.student.last_name, "notes": [], "fingerprint": ""}
        state: dict[str, Any] = dict.fromkeys(_STEPS) | {"record": record, "exists": True}
        if work and any(grade.auto_score is not None for grade in work.grades):
            paths = [self._root / step / id / name / f"{name}.ipynb" for step in _STEPS]
            paths.append(self._root / "release" / name / f"{name}.ipynb")
            found = list(map(notebooks.read_ours, paths))
            state |= {"submitted": next(filter(None, found)), "autograded": found[1]}
        return state

    def _keep(self, state: dict[str, Any], version: Version, work: Any) -> NotebookNode:
        """Store a notebook and its result. `work` is the gradebook's record, if that is of it."""
        submitted = from_dict(state["submitted"])
        version.work = answers.work_digest(version.assignment, submitted)
        graded: NotebookNode = deepcopy(submitted)
        executed = from_dict(state["autograded"] or submitted)
        grades = {grade.name: grade for grade in work.grades} if work else {}
        ran = {notebooks.name_of(cell) or cell.source: cell for cell in executed.cells}
        scores = {}
        for cell in graded.cells:
            name = notebooks.name_of(cell)
            other = ran.get(name or cell.source, cell)
            if cell.cell_type == "code":
                cell.outputs = other.get("outputs", [])
            if notebooks.is_ours(cell):
                cell.metadata.whole = other.source
            if name in grades:
                cell.metadata.nbgrader.points = grades[name].max_score
            if notebooks.is_test(cell):
                earned = notebooks.points(cell) * (not notebooks.errors(cell))
                scores[name] = (grades[name].auto_score or 0) if name in grades else earned
        about = {"fingerprint": state["record"]["fingerprint"], "scores": scores, "room": "unknown"}
        graded.metadata.graded = from_dict(about)
        notebooks.write(submitted, self._records.path("work", version.work))
        notebooks.write(graded, self._records.path("graded", version.work))
        return graded


def _hand_marks(work: Any, papers: list[Paper], outdated: dict[str, float]) -> Iterator[HandMark]:
    """A mark that had outlived its answer is given to the earlier notebooks too."""
    grades = {grade.name: grade for grade in work.grades}
    comments = {comment.name: comment.manual_comment for comment in work.comments}
    for cell in papers[-1].marks():
        score, unchecked = None, False
        if (grade := grades.get(cell)) and (grade.manual_score is not None or grade.extra_credit):
            score = grade.score
            unchecked = grade.needs_manual_grade and outdated.get(cell) == grade.manual_score
        if score is not None or comments.get(cell):
            for paper in papers if unchecked else papers[-1:]:
                entry, run = paper.entry, paper.attempt.run.number
                about = sorted(entry.student.keys), entry.assignment, cell, paper.answer(cell), run
                is_last = paper is papers[-1]
                yield HandMark(*about, score, comments.get(cell) or "", unchecked and is_last)
