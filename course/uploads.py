"""Write what goes back to a learning management system: a column of marks, and a zip of feedback.

We write a cell only if the latest sheet shows it empty, or holding the mark that we last put there.
Once a file has been offered, that sheet no longer shows what the system holds.
"""

import io
import re
import time
import zipfile
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import feedback, files
from .log import Run
from .people import Person
from .questions import Questions
from .records import Records
from .settings import family
from .sheets import Sheet, number
from .standing import Standing

_EMPTY, _EXCUSED = ("", "-", "needs grading", "in progress"), ("ex", "exempt")


class Result(NamedTuple):
    """`share` is of the full marks, and None if there is none that can be relied on."""

    share: float | None
    unmarked: int
    address: str
    title: str
    feedback: list[feedback.Part]


def column_of(name: str, runs: list[Run], sheet: Sheet) -> str:
    """Return the column of `sheet` that has been chosen for an assignment, if any."""
    own = [run for run in runs if family(run.assignment) == family(name) and run.column]
    chosen = (
        own[-1].column if own and own[-1].sheet and own[-1].sheet.system == sheet.system else ""
    )
    return chosen if chosen in sheet.columns() else ""


def latest_sheet(name: str, runs: list[Run]) -> Run | None:
    """A later week's sheet will do, if it has the column. Moodle's are for one assignment each."""
    fitting = [
        run
        for run in runs
        if run.sheet
        and (
            family(run.assignment) == family(name)
            or (run.sheet.system != "Moodle" and column_of(name, runs, run.sheet))
        )
    ]
    fitting.sort(
        key=lambda run: (bool(run.sheet and run.sheet.system), run.sheet and run.sheet.saved)
    )
    return fitting[-1] if fitting else None


class Uploads:
    """For each column, offered.json has the marks written for each student, and the last offer."""

    def __init__(self, records: Records, standing: Standing) -> None:
        self._records, self._standing = records, standing
        self._offered: dict[str, Any] = records.read("offered", {})
        self._files: dict[str, bytes] = {}

    def prepare(self, name: str, results: Mapping[Person, Result]) -> list[str]:
        """Work out one assignment's files, and return lines for the report."""
        runs, lines = list(self._standing.runs), list[str]()
        if addressed := [result for result in results.values() if result.address]:
            self._files[f"{name}-feedback.zip"] = _archive(addressed)
        if not (run := latest_sheet(name, runs)) or not (sheet := run.sheet):
            how = f"make grade SHEET=FILE ASSIGNMENT={family(name)}"
            uploading = any(other.column for other in runs)
            return [f"{name}: to upload it, give its sheet: {how}"] * uploading
        rows = self._standing.roll.rows[run]
        absent = [student.name for student in rows.values() if student not in results]
        lines += [f"{one}, {name}: sent nothing" for one in absent if one != "Student, Test"]
        if not (id := column_of(name, runs, sheet)):
            return lines
        past = self._offered.setdefault(f"{family(name)} {sheet.system} {id}", {"written": []})
        column = _Column(name, sheet, id, past, self._standing.questions)
        was = self._earlier_marks(name, sheet, id)
        for row, student in rows.items():
            if note := column.fill(row, student, results.get(student), was.get(student)):
                lines.append(f"{student.name}, {name}: {note}")
        file = f"{name}-marks.{'xls' if sheet.delimiter == chr(9) else 'csv'}"
        latest = [run.assignment for run in runs if run.assignment][-1]
        data, said = column.offer(file, family(latest) == family(name))
        self._files |= {file: data} if data else {}
        return lines + [said] * bool(said)

    def _earlier_marks(self, name: str, sheet: Sheet, column: str) -> dict[Person, float]:
        found = {}
        for run in self._standing.runs:
            old, own = run.sheet, family(run.assignment) == family(name)
            if old and old.saved < sheet.saved and column in old.columns():
                for row, student in self._standing.roll.rows[run].items():
                    mark = _amount(old.mark(row, column))
                    if mark is not None and (own or old.system != "Moodle"):
                        found[student] = mark
        return found

    def write(self) -> None:
        self._records.withdraw_uploads()
        self._records.write("offered", self._offered)  # first, or we might disown our own marks
        for name, data in self._files.items():
            files.replace(self._records.uploads / name, data)


class _Column:
    """One assignment's column of a sheet. `past` is its part of offered.json, and is updated."""

    def __init__(
        self, name: str, sheet: Sheet, column: str, past: dict[str, Any], questions: Questions
    ) -> None:
        self._name, self._sheet, self._column = name, sheet, column
        self._past, self._ask = past, questions.ask
        self._marks: dict[int, tuple[Person, float]] = {}
        self._unmarked = 0

    def fill(self, row: int, student: Person, result: Result | None, was: float | None) -> str:
        """Take a student's mark if their cell is ours to write. Return a note, or nothing.

        `was` is the last mark that an earlier sheet had in that cell.
        """
        sheet, held = self._sheet, self._sheet.mark(row, self._column)
        ours = [w["mark"] for w in self._written(student) if w["sheet"] < sheet.saved]
        old = _amount(held)
        if result is None or result.share is None:
            if result:
                return "left out of the upload"
            orphan = ours and old == ours[-1]
            return f"has no mark now; clear our {held} in {sheet.system}" if orphan else ""
        mark = round(result.share * (sheet.out_of(row, self._column) or 0), 2)
        if held.casefold() in _EXCUSED:
            return "excused in the sheet, and left so"
        if old == mark:
            return ""
        if not self._is_ours(held, was, ours, student):
            return (
                f"left alone: {sheet.system} has {held or was}, not our last mark. Ours is {mark:g}"
            )
        self._marks[row] = student, mark
        self._unmarked += result.unmarked
        falls = old is not None and mark < old
        return f"MARK WILL FALL in {sheet.system} from {old:g} to {mark:g}" if falls else ""

    def offer(self, file: str, in_hand: bool) -> tuple[bytes, str]:
        """Return the file, if any, and what to say of it. Old news is for the week `in_hand`."""
        sheet, last = self._sheet, self._past.get("offer")
        marks = {row: mark for row, (_, mark) in self._marks.items()}
        offer = {"sheet": sheet.saved, "marks": list(map(list, marks.items()))}
        if last and max(last["sheet"], self._past["when"]) < sheet.saved:
            last["marks"] = None  # so that it is not offered again if this sheet's run is undone
        elif last and last != offer and (marks or last["sheet"] == sheet.saved):
            return b"", (
                f"{self._name}: a file has been offered since its sheet was saved. Download a "
                f"fresh one, and run: make grade SHEET=FILE ASSIGNMENT={family(self._name)}"
            )
        if not marks:
            return b"", f"{self._name}: there is nothing to upload." * in_hand
        for student, mark in self._marks.values():
            self._note_written(student, mark, sheet.saved)
        data = sheet.upload(self._column, marks)
        what = f"It is for the column {sheet.header(self._column)!r}. Marks in it: {len(marks)}."
        if last == offer:
            return data, f"upload/{file} has not changed since it was offered. {what}" * in_hand
        if not self._unmarked:
            self._past.update(offer=offer, when=time.time() - 0.02)  # files' clocks tick slowly
        when = f"once its {self._unmarked} written answers are marked" if self._unmarked else "now"
        return data, f"Upload upload/{file} to {sheet.system} {when}. {what}"

    def _is_ours(self, held: str, was: float | None, ours: list[float], student: Person) -> bool:
        """`ours` are the marks that we wrote before this sheet was made."""
        old, system = _amount(held), self._sheet.system
        if held.casefold() in _EMPTY and was is not None and was not in ours:
            text = f"{student.name} had {was:g} for {self._name} in {system}, and now has nothing."
            choices = {"it was cleared: write ours": True, "this sheet is an old one": False}
            return bool(self._ask(f"cleared {student.name} {self._sheet.saved}", text, choices))
        if held.casefold() in _EMPTY or (ours and old == ours[-1]):
            return True
        if old is None:
            text = f"What does {held!r} mean in {system}'s column of marks?"
            choices = {"there is no mark yet": True, "the cell must be left alone": False}
            return bool(self._ask(f"means {held}", text, choices))
        if old not in ours:
            return False
        text = f"{student.name} has {old:g} for {self._name} in {system}. We once wrote that."
        choices = {"it is still ours: replace it": True, "someone set it: leave it alone": False}
        return bool(
            self._ask(f"ours {student.name} {self._name} {old:g} {len(ours)}", text, choices)
        )

    def _written(self, student: Person) -> list[dict[str, Any]]:
        return [one for one in self._past["written"] if not student.keys.isdisjoint(one["keys"])]

    def _note_written(self, student: Person, mark: float, sheet: float) -> None:
        if [one["mark"] for one in self._written(student)[-1:]] != [mark]:
            self._past["written"].append({"keys": student.keys, "mark": mark, "sheet": sheet})


def _amount(held: str) -> float | None:
    """Blackboard writes "Needs Grading (35.00)" if a new attempt has followed a mark."""
    return number(re.sub(r"^\D+\((.*)\)$", r"\1", held))


def _archive(results: list[Result]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as pages:
        for *_, address, title, parts in results:
            page = (
                feedback.as_notebook(title, parts)
                if address.endswith(".ipynb")
                else feedback.page(title, feedback.as_html(parts))
            )
            pages.writestr(zipfile.ZipInfo(address), page, zipfile.ZIP_DEFLATED)
    return archive.getvalue()
