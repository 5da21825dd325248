"""Work out the spreadsheet, report, feedback and uploads, from the log and the marks."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from . import feedback, files, notebooks
from .execution import DIED, NOT_RUN, OUT_OF_MEMORY, TIMED_OUT
from .falls import Ledger
from .marks import MarkBook, Paper
from .people import Person, plain
from .records import Records
from .settings import family
from .sheets import as_text
from .standing import Entry, Standing
from .uploads import Result, Uploads, latest_sheet

_COLUMNS = ["student", "assignment", "automatic", "written", "total", "out_of", "unmarked", "notes"]
_INCIDENTS = {
    TIMED_OUT: "ran out of time in",
    OUT_OF_MEMORY: "ran out of memory in",
    DIED: "the kernel died in",
    NOT_RUN: "never reached",
}
_NOTHING = "<p>No notebook could be graded. Please speak to your instructor.</p>"


def write_results(
    records: Records, standing: Standing, remarks: Sequence[str] = (), cause: str = ""
) -> str:
    """Write the results of everyone so far. Return the report, which ends with `remarks`."""
    book, ledger, rows, pages = (
        MarkBook(records, standing),
        Ledger(records, cause),
        list[dict[str, Any]](),
        {},
    )
    results: dict[str, dict[Person, Result]] = defaultdict(dict)
    listed = _listed(standing)
    # Of a student's two editions of one assignment, the later to arrive is uploaded.
    for entry in sorted(standing.entries, key=lambda e: [a.run.number for a in e.attempts[-1:]]):
        paper = book.paper(entry)
        row, result = _result(entry, paper)
        row["notes"][:0] = ledger.note(entry.student, entry.assignment, paper)
        if entry.student not in listed.get(family(entry.assignment), {entry.student}):
            row["notes"].append("not in the sheet")
        rows.append(row | {"notes": "; ".join(row["notes"])})
        results[family(entry.assignment)][entry.student] = result
        pages[entry.student.name, entry.assignment] = result
    _write_pages(records.folder / "feedback", pages, ledger.earlier)
    rows.sort(key=lambda row: (row["assignment"], row["student"].casefold()))
    _write_table(records.folder / "marks.csv", rows)

    noted = [f"{r['student']}, {r['assignment']}: {r['notes']}" for r in rows if r["notes"]]
    lines, uploads = [*noted, *ledger.gone()], Uploads(records, standing)
    editions = {family(run.assignment): run.assignment for run in standing.runs if run.assignment}
    for name in sorted(editions):
        lines += uploads.prepare(editions[name], results[name])
    uploads.write()
    questions, unmarked = standing.questions.open.values(), sum(row["unmarked"] for row in rows)
    lines += [
        *(f"QUESTION. {question.text}" for question in questions),
        *["Nothing that hangs on a question is uploaded. To answer: make answer"] * bool(questions),
        f"Submissions: {len(rows)}. With notes to read: {len(noted)}.",
        f"Written answers still to mark: {unmarked}.",
        *remarks,
    ]
    report = "\n".join(lines) + "\n"
    files.replace(records.folder / "report.txt", report.encode())
    ledger.save()  # last, so that a fall is not forgotten before it has been written
    return report


def _listed(standing: Standing) -> dict[str, set[Person]]:
    """Return the students in each assignment's sheet, if it has one."""
    runs = list(standing.runs)
    sheets = {name: latest_sheet(name, runs) for name in {family(r.assignment) for r in runs}}
    return {name: {*standing.roll.rows[run].values()} for name, run in sheets.items() if run}


def _result(entry: Entry, paper: Paper | None) -> tuple[dict[str, Any], Result]:
    row: dict[str, Any] = dict.fromkeys(("automatic", "written", "total", "unmarked"), 0)
    row |= {"student": entry.student.name, "assignment": entry.assignment, "out_of": ""}
    notes, share = list(entry.notes), None
    parts: list[feedback.Part] = [_NOTHING]
    waiting = bool(entry.attempts) and (not paper or paper.attempt is not entry.attempts[-1])
    if paper:
        marks, total = paper.marks(), paper.total()
        written = sum(marks[name].score or 0 for name in paper.written)
        row |= {"automatic": total - written, "written": written, "total": total}
        row |= {"unmarked": paper.unmarked(), "out_of": paper.out_of()}
        notes += [*_incidents(paper.notebook), *paper.lapsed()]
        parts = list(feedback.parts(paper))
        share = None if waiting or entry.question else total / paper.out_of()
    notes += [
        f"{attempt} has yet to be run: make grade" for attempt in entry.attempts[-1:] * waiting
    ]
    notes += ["which notebook counts is a question"] * bool(entry.question)
    title, address = f"{entry.assignment}: {entry.student.name}", entry.address
    held_back = waiting or entry.question
    result = Result(share, row["unmarked"], "" if held_back else address, title, parts)
    return row | {"notes": notes}, result


def _incidents(executed: NotebookNode) -> list[str]:
    notes = []
    errors = [(cell, error) for cell in executed.cells for error in notebooks.errors(cell)]
    for kind, words in _INCIDENTS.items():
        if cells := [cell for cell, error in errors if error.ename == kind]:
            notes.append(f"{words} {', '.join(dict.fromkeys(map(_called, cells)))}")
    said = " ".join(error.evalue for _, error in errors if error.ename == "ModuleNotFoundError")
    missing = dict.fromkeys(re.findall(r"(?:No module named|The module) '([\w.]{1,60})'", said))
    if missing and any(notebooks.is_test(cell) for cell, _ in errors):
        room = executed.metadata.graded.room
        notes.append(f"CHECK THE FAILED TESTS: the room ({room}) has no {', '.join(missing)}")
    return notes


def _called(cell: NotebookNode) -> str:
    start = plain(cell.source.strip().partition("\n")[0][:40])
    return notebooks.name_of(cell) or f"an added cell ({start})"


def _write_pages(
    folder: Path, pages: dict[tuple[str, str], Result], earlier: set[tuple[str, str]]
) -> None:
    for student, assignment in earlier - pages.keys():
        (folder / student / f"{assignment}.html").unlink(missing_ok=True)
        with suppress(OSError):  # unless it has other pages
            (folder / student).rmdir()
    for (student, assignment), result in pages.items():
        page = feedback.page(result.title, feedback.as_html(result.feedback))
        files.replace(folder / student / f"{assignment}.html", page.encode())


def _write_table(path: Path, rows: list[dict[str, Any]]) -> None:
    def cell(value: str | float) -> str:
        return as_text(value) if isinstance(value, str) else f"{value:g}"

    writer = csv.writer(table := io.StringIO(newline=""))
    writer.writerow(_COLUMNS)
    writer.writerows([cell(row[column]) for column in _COLUMNS] for row in rows)
    files.replace(path, table.getvalue().encode("utf-8-sig"))  # the mark tells Excel the encoding
