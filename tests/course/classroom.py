"""Make up submissions, and read what grading made of them."""

import csv
import io
import os
import runpy
import shutil
import subprocess
import sys
import zipfile
from copy import deepcopy
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from nbformat.v4 import new_code_cell

from course import notebooks, write_assignments
from course.exports import read_export
from course.grading import answer, grade
from course.intake import take_in
from course.marks import MarkBook
from course.records import Records
from course.release import solution
from course.results import write_results
from course.settings import HERE, Settings, family
from course.standing import Standing

ASSIGNMENTS = Settings.read().assignments


def course_of(names, folder, seed=0, timeout=120):
    """Copy some assignments to `folder`, with settings of their own."""
    for name in names:
        shutil.copytree(Settings.read().source / name, folder / "source" / name)
    (folder / "settings.toml").write_text(f"seed = {seed}\ntimeout = {timeout}\n")
    return Settings.read(folder / "settings.toml")


def handouts(settings, folder):
    paths = write_assignments(folder, settings)
    return {settings.current[path.stem]: notebooks.read(path) for path in paths}


def variants(name):
    file = f"a{name.split('-')[0]}{name.removeprefix(family(name)).replace('-', '_')}.py"
    return runpy.run_path(str(Path(__file__).parent / "variants" / file))


def cell(notebook, name):
    (found,) = [one for one in notebook.cells if notebooks.name_of(one) == name]
    return found


def filled(handout, solution, edits=None):
    """Answer a handout from the solution. An edit is a whole cell, or a pair (old, new)."""
    notebook = deepcopy(handout)
    for one in filter(notebooks.is_students, notebook.cells):
        lines = cell(solution, notebooks.name_of(one)).source.splitlines()
        one.source = "\n".join(line for line in lines if " SOLUTION" not in line)
    for name, edit in (edits or {}).items():
        one = cell(notebook, name)
        assert notebooks.is_students(one), name
        if isinstance(edit, str):
            one.source = edit
        else:
            assert one.source.count(edit[0]) == 1, (name, edit[0])
            one.source = one.source.replace(*edit)
    return notebook


def rows(records):
    with (records.folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def paper(records, student, name):
    standing = Standing(records.runs())
    (entry,) = [e for e in standing.entries if (e.student.name, e.assignment) == (student, name)]
    return MarkBook(records, standing).paper(entry)


def executed(records, student, name):
    return paper(records, student, name).notebook


def lost(records, student, name):
    """Return the tests that a student did not get full marks for."""
    own = paper(records, student, name)
    marks = own.marks().items()
    return {cell for cell, mark in marks if cell not in own.written and mark.score < mark.out_of}


def republish(records):
    with records.locked():
        return write_results(records, Standing(records.runs()))


def taken_in(folder, handouts):
    """Return the files in a folder that has one student, and their notebooks by digest."""
    (hand_in,), works = take_in(read_export(folder, handouts, []), handouts)
    return hand_in.versions, works


SMALL = Path(__file__).parent / "small"  # two assignments that take no time: tests of 60 and 10
SUMS, PRODUCTS = "1-sums", "2-products"
_MISTAKES = {SUMS: "a + b", PRODUCTS: "a * b"}


@cache
def _small_handouts():
    with TemporaryDirectory() as scratch:
        return handouts(Settings.read(SMALL / "settings.toml"), Path(scratch))


def work(marks=70, name=SUMS, *, added=(), identity=None, answer=None):
    """A notebook that earns 70, 60 or 10 automatic marks or, for None, the untouched handout."""
    notebook = deepcopy(_small_handouts()[name])
    if marks is not None:
        right = _MISTAKES[name]
        code = {70: right, 60: f"({right}) * (b > 0) + (b < 0)", 10: f"({right}) * (b < 0)"}[marks]
        source = solution(name, Settings.read(SMALL / "settings.toml"))
        notebook = filled(notebook, source, {"add" if name == SUMS else "times": (right, code)})
    if identity:
        notebook.cells[1].source = f"**Student:** {identity}"
    if answer:
        notebook.cells[-1].update(answer)
    notebook.cells[3:3] = map(new_code_cell, added)
    return notebook


class SmallCourse:
    def __init__(self, folder, into="grading"):
        self.folder, self.records = folder, Records(folder / into)
        shutil.copytree(SMALL, folder / "course")
        self.settings_file = folder / "course/settings.toml"

    def export(self, name, files):
        """Make a folder or, by its name, a zip. Later files are given older times."""
        root = self.folder / name.removesuffix(".zip")
        for k, (path, content) in enumerate(files.items()):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                (root / path).write_text(content, "utf-8")
            else:
                notebooks.write(content, root / path)
            os.utime(root / path, (2e9 - 100 * k,) * 2)
        if not name.endswith(".zip"):
            return root
        shutil.make_archive(root, "zip", root)
        shutil.rmtree(root)
        return self.folder / name

    def grade(self, name, files=None, sheet=None, encoding="utf-8", **options):
        path = self.export(name, files) if files else name and self.folder / name
        if sheet:
            options["sheet"] = self.folder / "sheet.csv"
            options["sheet"].write_bytes(sheet.encode(encoding))
        return grade(path, self.records, Settings.read(self.settings_file), **options)

    def answer(self, *replies):
        """Type each reply into `make answer`."""
        with mock.patch("sys.stdin", io.StringIO("".join(f"{reply}\n" for reply in replies))):
            return answer(self.records, Settings.read(self.settings_file))

    def start(self, *arguments, **options):
        """Start the command, as an instructor would."""
        command = [sys.executable, "-m", "course", "--settings", self.settings_file, *arguments]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(
            [*command, "--into", self.records.folder], cwd=HERE.parent, **streams | options
        )

    def totals(self):
        with (self.records.folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
            return {
                (row["student"], row["assignment"]): float(row["total"])
                for row in csv.DictReader(file)
            }

    def mark(self, student, score, cell="answer-add", comment=""):
        """Do as the marking page does, and return the report."""
        paper(self.records, student, SUMS).give(cell, str(score), comment)
        return republish(self.records)

    def uploaded(self, name, encoding="utf-8"):
        path = self.records.folder / "upload" / name
        if path.suffix != ".zip":
            return path.read_bytes().decode(encoding).splitlines()
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    def feedback(self, student, name=SUMS):
        return self.records.folder / "feedback" / student / f"{name}.html"
