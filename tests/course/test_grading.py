"""Grading takes submissions as they arrive, and keeps one student's trouble to that student."""

import json
import os
import subprocess
import sys
from copy import deepcopy
from types import SimpleNamespace

import pytest
from classroom import cell, course_of, executed, filled, handouts, lost, paper, rows, taken_in
from nbformat.v4 import new_code_cell, new_notebook

from course import notebooks, release
from course.__main__ import main
from course.grading import grade
from course.records import Records
from course.release import solution
from course.settings import HERE, CourseError, Settings

NAME = "1-sampling"
FORMULA = "=SUM(1,2) [late]*"
MARKUP = "<script>alert(1)</script>"
# It shows what the hidden tests pass to it in every way that it can.
NOSY = """
seen = []

def moments(states, P):
    seen.append(f"ROWS{len(states)}")
    print(seen)
    raise type(seen[-1] + "Error", (Exception,), {})(seen)
"""


def contents(folder):
    return {p: (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*") if p.is_file()}


def prepare(folder, **settings):
    course = SimpleNamespace(settings=course_of([NAME], folder, **settings), inbox=folder / "in")
    course.handout = handouts(course.settings, folder / "out")[NAME]
    course.records = Records(folder / "grading")
    course.work = lambda **edits: filled(course.handout, solution(NAME, course.settings), edits)
    course.hand_in = lambda path, notebook: notebooks.write(notebook, course.inbox / path)
    course.grade = lambda: grade(course.inbox, course.records, course.settings)
    return course


@pytest.fixture
def course(tmp_path):
    return prepare(tmp_path)


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    course = prepare(tmp_path_factory.mktemp("messy course"))

    untidy = course.work(energy=("-0.5 *", "-HALF *"))
    untidy.cells.insert(2, new_code_cell("HALF = 0.5\nprint('x' * 10**6)\n1 / 0"))
    for name in ("setup", "test-sweep", "question-stuck", "answer-stuck"):
        untidy.cells.remove(cell(untidy, name))
    untidy.cells.append(deepcopy(cell(course.handout, "sweep")))
    untidy.cells[-1].id = "a-copy"
    untidy.metadata.kernelspec.name = "my-own-environment"
    course.hand_in("E\u0301le\u0300ve Un/week 1/Copy of final (2).ipynb", untidy)
    course.hand_in("E\u0301le\u0300ve Un/1-sampling.ipynb", course.handout)

    tampered = course.work(energy=("-0.5 *", "0.5 *"))
    test = cell(tampered, "test-energy")
    test.source, test.metadata.tags = "pass", ["skip-execution"]
    test.metadata.nbgrader.points = 50
    course.hand_in(f"{FORMULA}/1-sampling.ipynb", tampered)

    nosy = course.work(moments=NOSY + f"# {MARKUP}", **{"answer-stuck": MARKUP})
    nosy.cells.append(new_code_cell("print(seen)"))
    course.hand_in("<b>Nosy/1-sampling.ipynb", nosy)

    course.hand_in("Corrupt/1-sampling.ipynb", course.work())
    os.truncate(course.inbox / "Corrupt/1-sampling.ipynb", 500)
    (course.inbox / "Absent").mkdir()

    course.before = contents(course.inbox)
    command = [sys.executable, "-m", "course", "--settings", course.inbox.parent / "settings.toml"]
    command += ["grade", course.inbox, "--into", course.records.folder]
    done = subprocess.run(command, cwd=HERE.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    course.printed, course.rows = done.stdout, rows(course.records)
    return course


def feedback(course, student):
    return (course.records.folder / "feedback" / student / f"{NAME}.html").read_text("utf-8")


def test_a_renamed_notebook_with_added_and_deleted_cells_keeps_its_marks(messy):
    row = messy.rows["Élève Un"]
    assert (row["automatic"], row["out_of"], row["unmarked"]) == ("70", "100", "2")
    assert row["notes"] == "missing cells put back: 4; 2 versions; graded Copy of final (2).ipynb"


def test_editing_a_test_gains_nothing(messy):
    assert lost(messy.records, FORMULA, NAME) == {"test-energy"}


def test_a_name_like_a_formula_stays_text(messy):
    assert FORMULA not in messy.rows
    assert messy.rows[f"'{FORMULA}"]["automatic"] == "62"


def test_corrupt_and_missing_files_are_named_in_the_report(messy):
    report = (messy.records.folder / "report.txt").read_text("utf-8")
    assert report in messy.printed
    assert f"Corrupt, {NAME}: no notebook to grade; corrupt file: 1-sampling.ipynb" in report
    assert f"Absent, {NAME}: no notebook to grade" in report
    assert messy.rows["Corrupt"]["total"] == messy.rows["Absent"]["total"] == "0"


def test_submissions_are_not_altered(messy):
    assert contents(messy.inbox) == messy.before


def test_feedback_shows_nothing_of_a_hidden_test(messy):
    run = json.dumps(executed(messy.records, "<b>Nosy", NAME))
    page = feedback(messy, "<b>Nosy")
    for secret in ("ROWS1", "_own(", "dirichlet", "Rubric", "Model answer"):
        assert secret in run and secret not in page
    assert "0 of 6. It raised an exception.</strong> Hidden tests: moments against" in page
    assert "wrong for n" in json.dumps(executed(messy.records, FORMULA, NAME))
    assert "wrong for n" not in feedback(messy, FORMULA)
    assert "0 of 8. A result was wrong." in feedback(messy, FORMULA)


def test_feedback_escapes_what_students_wrote(messy):
    page = feedback(messy, "<b>Nosy")
    assert "<script" not in page and "<b>" not in page
    assert page.count("&lt;script&gt;") == 2


def test_tests_that_are_never_reached_earn_nothing(course, monkeypatch):
    monkeypatch.setattr("course.execution._STARTS", 1)
    course.hand_in("Student/work.ipynb", course.work(boltzmann="import os\nos._exit(1)"))
    assert "the kernel died in boltzmann; never reached" in course.grade()
    assert rows(course.records)["Student"]["automatic"] == "12"


def test_a_scratch_cell_or_a_magic_costs_a_right_answer_nothing(course):
    scratch = "list = [1, 2, 3]\nlen = 3\nnp = 5\nrange = 9\nown = 0\nenergy = 0.5\nmax = 2"
    work = course.work(
        energy=("def energy", "%matplotlib widget\nimport ipympl\ndef energy"),
        moments=("def moments", "%%time\ndef moments"),
        all_states=("arange(2**n)", "arange(max**n)"),
    )
    work.cells.insert(work.cells.index(cell(work, "test-energy")), new_code_cell(scratch))
    work.cells.insert(3, new_code_cell("max = 2\nfrom numpy import sum\n!ls"))
    course.hand_in("Student/work.ipynb", work)
    course.grade()
    row = rows(course.records)["Student"]
    assert (row["automatic"], row["notes"]) == ("70", "")


def test_a_mended_test_is_applied_and_marks_given_by_hand_stay(course):
    course.hand_in("Student/work.ipynb", course.work(energy=("-0.5 *", "0.5 *")))
    course.grade()
    paper(course.records, "Student", NAME).give("answer-stuck", "7.5", "Say why a < b.")

    def marks():
        course.report = course.grade()
        row = rows(course.records)["Student"]
        assert "Say why a &lt; b." in feedback(course, "Student")
        return [row[column] for column in ("automatic", "written", "total", "unmarked", "notes")]

    assert marks() == ["62", "7.5", "69.5", "2", ""] and "Notebooks run" not in course.report
    course.hand_in("Student/work.ipynb", course.work())
    assert marks() == ["70", "7.5", "77.5", "2", ""]

    path = course.settings.source / NAME / f"{NAME}.ipynb"
    source = notebooks.read(path)
    cell(source, "test-cold").metadata.nbgrader.points = 5
    notebooks.write(source, path)
    assert marks()[:3] == ["71", "7.5", "78.5"]

    (course.inbox / "Student/work.ipynb").unlink()
    (course.inbox / f"Student/{NAME}.ipynb").write_text("")
    *numbers, notes = marks()
    assert numbers == ["71", "7.5", "78.5", "2"] and "an earlier submission" in notes

    source.cells.remove(cell(source, "test-cold"))
    notebooks.write(source, path)
    course.hand_in("Student/work.ipynb", course.work())
    assert "test-cold from 5 to 0, and the total went from 78.5 to 73.5" in marks()[-1]


def test_a_function_in_a_new_cell_is_moved_to_its_place(course):
    work = course.work()
    code = cell(work, "sweep").source
    work.cells.remove(cell(work, "sweep"))
    work.cells.append(new_code_cell(code))
    course.hand_in("Student/work.ipynb", work)
    (notebook,) = taken_in(course.inbox, release.handouts(course.settings))[1].values()
    assert cell(notebook, "sweep").source == code
    assert len(notebook.cells) == len(course.handout.cells) - 1  # all but the student's name


def notes_on(course):
    versions, _ = taken_in(course.inbox, release.handouts(course.settings))
    return sorted(note for version in versions for note in version.notes)


def test_a_notebook_with_another_seed_is_reported(course):
    work = course.work()
    cell(work, "setup").source = cell(work, "setup").source.replace("SEED = 0", "SEED = 7")
    course.hand_in("Student/work.ipynb", work)
    assert notes_on(course) == ["worked with seed 7, not the class's"]


def test_stray_files_are_not_taken_for_the_assignment(course):
    course.hand_in("Student/.ipynb_checkpoints/work.ipynb", course.work())
    course.hand_in("__MACOSX/Student/work.ipynb", course.work())
    course.hand_in("Student/scratch.ipynb", new_notebook(cells=[new_code_cell("1 + 1")]))
    (course.inbox / "Student/work.zip").write_bytes(b"PK")
    assert notes_on(course) == [
        "ignored scratch.ipynb: not one of the assignments",
        "ignored work.zip: not a notebook",
    ]


@pytest.mark.parametrize("data", [b"", b"\xff\x00\xfe", b"[]", b'{"cells": [1]}', b"{}"])
def test_any_kind_of_corrupt_file_is_reported(tmp_path, data):
    (tmp_path / "Student.ipynb").write_bytes(data)
    (version,), _ = taken_in(tmp_path, {})
    assert version.notes == ["corrupt file: Student.ipynb"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["grade", ""], "SUBMISSIONS="),
        (["grade", "nowhere"], "not a folder"),
        (["remove"], "nothing has been graded"),
        (["grade", "."], "apart from"),
        (["answer"], "nothing has been graded"),
        (["marking"], "nothing to mark"),
    ],
)
def test_a_wrong_command_says_what_to_do(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=message):
        main([*arguments, "--into", "grading"])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("seed", ["-1", "1.5", "true", '"a"', "", "1\nsede = 2"])
def test_bad_settings_are_refused(seed, tmp_path):
    (tmp_path / "settings.toml").write_text(f"timeout = 60\nseed = {seed}")
    with pytest.raises(CourseError, match=r"settings\.toml"):
        Settings.read(tmp_path / "settings.toml")
