"""Take a run, or a student, out of the log. What is taken is kept in removed/."""

import shutil
from datetime import datetime

from .people import Person
from .records import Records
from .results import write_results
from .settings import CourseError
from .standing import Standing


def remove(records: Records, *, student: str | None = None, run: int | None = None) -> str:
    """Remove a student, or undo a run, after keeping a copy of the records. Return the report."""
    if not records.exist():
        raise CourseError(f"nothing has been graded into {records.folder}")
    with records.locked():
        standing = Standing(records.runs())
        students = {entry.student.name: entry.student for entry in standing.entries}
        runs = {one.number: f"{one.source}, on {one.when}" for one in standing.runs}
        if student not in students and run not in runs:
            choices = ["Runs:", *(f"  {k}: {about}" for k, about in runs.items())] * (not student)
            choices += ["Students:", *map("  {}".format, sorted(students))] * (run is None)
            raise CourseError("\n".join(["name one of these to remove.", *choices]))
        kept = records.folder / "removed" / f"{datetime.now():%Y-%m-%d-%H%M%S.%f}"
        shutil.copytree(records.root, kept, ignore=shutil.ignore_patterns("lock", "work", "graded"))
        records.withdraw_uploads()
        records.note_format()
        if run is not None:
            (records.root / f"log/{run}.json").unlink()
        else:
            _erase(students[str(student)], standing, records)
        left = records.runs()
        needed = {v.work for one in left for hand_in in one.hand_ins for v in hand_in.versions}
        for path in records.root.glob("*/*.ipynb"):
            if path.stem not in needed:
                (kept / path.parent.name).mkdir(exist_ok=True)
                path.replace(kept / path.parent.name / path.name)
        remarks = [f"The records as they were are in removed/{kept.name}."]
        cause = f"run {run} was removed" if run is not None else f"{student} was removed"
        return write_results(records, Standing(left), remarks, cause)


def _erase(student: Person, standing: Standing, records: Records) -> None:
    """Take out their hand-ins, rows and marks. A group's work stays, for its other members."""
    for run in standing.runs:
        run.hand_ins = [one for one in run.hand_ins if standing.roll.owners[one] != [student]]
        for row, listed in standing.roll.rows[run].items():
            if run.sheet and listed is student:
                run.sheet.table[row] = [""] * len(run.sheet.table[row])
        run.answers = {
            name: told
            for name, told in run.answers.items()
            if name.removeprefix("who ") not in student.keys and student.name not in name
        }
        records.write(f"log/{run.number}", run)
    marks, offered = records.read("marks", []), records.read("offered", {})
    teams = {v.team for run in standing.runs for one in run.hand_ins for v in one.versions}
    for mark in marks:
        if student.keys & {*mark["keys"]}:
            mark["keys"] = sorted(teams & {*mark["keys"]})
    records.write("marks", [mark for mark in marks if mark["keys"]])
    for past in offered.values():
        past["written"] = [one for one in past["written"] if student.keys.isdisjoint(one["keys"])]
    records.write("offered", offered)
