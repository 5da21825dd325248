"""Make the next entry of the log from a download and a sheet, or refuse them whole."""

import re
from pathlib import Path

from nbformat import NotebookNode

from .exports import Export, opened, read_export
from .intake import commonest, take_in
from .log import Run
from .people import Person
from .questions import Questions
from .records import Records
from .roll import Roll
from .settings import CourseError, family
from .sheets import Sheet
from .uploads import column_of


def new_run(
    folder: Path | None,
    sheet: Sheet | None,
    column: str | None,
    assignment: str | None,
    records: Records,
    handouts: dict[str, NotebookNode],
) -> tuple[Run, dict[str, NotebookNode], list[str]]:
    """Return the run, the notebooks that it brings, and remarks for the report."""
    runs, export = records.runs(), Export("", [])
    run = Run(records.next_number(), folder.name if folder else "a sheet", sheet=sheet)
    works: dict[str, NotebookNode] = {}
    if folder:
        folders = [n for r in runs for one in r.hand_ins for n in one.sender.values("folder")]
        with opened(folder) as inbox:
            export = read_export(inbox, handouts, folders)
            run.hand_ins, works = take_in(export, handouts)
        if not run.hand_ins:
            raise CourseError("; ".join(["nothing here can be graded", *export.notes[:3]]))
    if sheet and sheet.system and export.system not in ("", "Gradescope", sheet.system):
        raise CourseError(
            f"the submissions are from {export.system}, but the sheet from {sheet.system}"
        )
    run.title = export.title
    run.assignment = _assignment(run, runs, export.system, assignment, list(handouts))
    if sheet and sheet.system:
        titles = [run.assignment, family(run.assignment), *_titles(handouts[run.assignment])]
        run.column = _column(run, sheet, runs, column, export.title, titles)
    if sheet and export.system == sheet.system != "":
        _check_class(run, runs)
    return run, works, [f"In {run.source}, {note}." for note in export.notes]


def _assignment(run: Run, runs: list[Run], system: str, given: str | None, names: list[str]) -> str:
    found = commonest(run.hand_ins)
    if run.hand_ins and not found:
        said = [f"{h.sender.name}: {n}" for h in run.hand_ins for v in h.versions for n in v.notes]
        raise CourseError("; ".join(["none of these files is one of the assignments", *said[:3]]))
    # Moodle's numbers tell which assignment a worksheet is for.
    numbers = _moodle_numbers(run) if system != "Moodle" else set()
    owners = [other.assignment for other in runs if numbers & _moodle_numbers(other)]
    if given:
        editions = [*names, *(other.assignment for other in runs), *found]
        found = [name for name in editions if family(name) == family(given) and name in names][-1:]
        if not found:
            raise CourseError(f"there is no assignment {given}; there are {', '.join(names)}")
    elif titled := [other.assignment for other in runs if other.title == run.title != ""]:
        found = titled[-1:]
    elif not run.hand_ins:
        earlier = [other.assignment for other in runs if other.assignment in names]
        found = (owners if numbers else earlier)[-1:]
    elif not system and not run.sheet:
        found = found[-1:]  # a folder of your own may mix them
    elif system and len(found) == 1 and _may_be_a_slip(run, runs, found[0]):
        found.append("another, for which the wrong notebook was sent")
    if len(found) != 1:
        either = f"It could be {' or '.join(found)}. " * bool(found)
        raise CourseError(f"which assignment is this for? {either}Add ASSIGNMENT=NAME")
    if owners and family(found[0]) not in map(family, owners):
        raise CourseError(f"this is Moodle's worksheet for {owners[-1]}, not for {found[0]}")
    if numbers and not owners and _renumbered(run, runs, found[0]):
        raise CourseError(f"this is not Moodle's worksheet for {found[0]}: its numbers differ")
    return found[0]


def _may_be_a_slip(run: Run, runs: list[Run], name: str) -> bool:
    """A second download for an assignment has some of the first, or else many who agree."""
    own = [other for other in runs if family(other.assignment) == family(name)]
    before = [one for other in own for one in other.hand_ins if one.system]
    if (
        not before
        or len(run.hand_ins) > 2
        or any(_moodle_numbers(run) & _moodle_numbers(r) for r in own)
    ):
        return False
    works = {version.work for one in before for version in one.versions if version.answers}
    if any(version.work in works for one in run.hand_ins for version in one.versions):
        return False
    others = any(other.assignment for other in runs if other not in own)
    return others or len({min(one.sender.keys) for one in before}) > len(run.hand_ins)


def _renumbered(run: Run, runs: list[Run], name: str) -> bool:
    """Whether the assignment has already had some of this worksheet's people, by other numbers."""

    def names(one: Run) -> set[str]:
        return {person.name for person in _people(one) if person.values("moodle")}

    return any(names(run) & names(r) for r in runs if family(r.assignment) == family(name))


def _people(run: Run) -> list[Person]:
    return [*(run.sheet.people().values() if run.sheet else []), *(h.sender for h in run.hand_ins)]


def _moodle_numbers(run: Run) -> set[str]:
    return {number for person in _people(run) for number in person.values("moodle")}


def _titles(handout: NotebookNode) -> list[str]:
    """Return its heading, with and without "Assignment 1:"."""
    found = re.match(r"# (Assignment \d+: *)?(.*)", handout.cells[0].source)
    return [found[0][2:], found[2]] if found else []


def _column(
    run: Run, sheet: Sheet, runs: list[Run], given: str | None, theirs: str, titles: list[str]
) -> str:
    """`theirs` is the system's own title for the download, and `titles` are ours."""
    if sheet.system == "Moodle":
        fits = list(sheet.columns())
    elif given:
        fits = sheet.called([given])
    elif remembered := column_of(run.assignment, runs, sheet):
        fits = [remembered]
    else:
        fits = sheet.called([theirs]) or sheet.called(titles, numbered=True)
    if len(fits) != 1:
        listed = ", ".join(repr(sheet.header(column)) for column in sheet.columns()) or "none"
        raise CourseError(
            f"which column of the sheet is for {run.assignment}? Name it with COLUMN= or "
            f"--column. Its columns of marks are: {listed}"
        )
    header = sheet.header(column := fits[0])
    for other in reversed(runs if sheet.system != "Moodle" else []):
        taken = other.column == column == column_of(other.assignment, runs, sheet)
        if taken and family(other.assignment) != family(run.assignment):
            raise CourseError(
                f"{header!r} is the column for {other.assignment}. Name another, or first give "
                f"the sheet with ASSIGNMENT={other.assignment} and its right COLUMN="
            )
    if not all(sheet.out_of(row, column) for row in sheet.people()):
        raise CourseError(
            f"the sheet does not say plainly what {header!r} is out of; make it an assignment that "
            "is marked in a round number of points, and download the sheet again"
        )
    return column


def _check_class(run: Run, runs: list[Run]) -> None:
    """The ids in a system's download and in its sheet must agree."""
    roll = Roll([*runs, run], Questions(runs))
    owners = {student for one in run.hand_ins for student in roll.owners[one]}
    if (
        owners.isdisjoint(roll.rows[run].values())
        and run.sheet
        and run.sheet.system != "Brightspace"
    ):
        raise CourseError(
            "none of those who handed in is in the sheet; is it for this class and this assignment?"
            + " For groups, it needs the column Group." * (run.sheet.system == "Moodle")
        )
