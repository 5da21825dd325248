"""Each assignment gives right and wrong answers the marks that they deserve.

To hold the other room to all of this, set ROOM=deno. Otherwise it gets one paper an assignment.
"""

import os
from types import SimpleNamespace

import pytest
from classroom import ASSIGNMENTS, cell, course_of, executed, filled, handouts, lost, rows, variants

from course import notebooks
from course.grading import grade
from course.records import Records
from course.release import solution


def graded(name, folder, seed, answers, blank=False, room=None):
    settings = course_of([name], folder, seed)
    handout, source = handouts(settings, folder / "out")[name], solution(name, settings)
    for student, edits in answers.items():
        notebooks.write(filled(handout, source, edits), folder / "in" / student / "work.ipynb")
    if blank:
        notebooks.write(handout, folder / "in/blank/work.ipynb")
    records = Records(folder / "grading")
    grade(folder / "in", records, settings, room=room)
    worth = {
        notebooks.name_of(c): notebooks.points(c) for c in filter(notebooks.is_test, source.cells)
    }
    return SimpleNamespace(name=name, records=records, rows=rows(records), worth=worth)


@pytest.fixture(scope="module", params=ASSIGNMENTS)
def week(request, tmp_path_factory):
    given = variants(request.param)
    answers = {"solution": {}, "correct": given["CORRECT"], "cheat": given["CHEAT"][0]}
    answers |= {f"wrong {k}": edits for k, (edits, _) in enumerate(given["MISTAKES"].values())}
    folder = tmp_path_factory.mktemp("week")
    return graded(request.param, folder, 0, answers, blank=True, room=os.environ.get("ROOM"))


def assert_loses(week, student, tests):
    assert lost(week.records, student, week.name) == tests
    earned = sum(points for test, points in week.worth.items() if test not in tests)
    assert float(week.rows[student]["automatic"]) == earned
    assert week.rows[student]["notes"] == ""


def assert_perfect(week, student):
    cells = executed(week.records, student, week.name).cells
    assert [(notebooks.name_of(c), e.evalue) for c in cells for e in notebooks.errors(c)] == []
    assert_loses(week, student, set())


@pytest.mark.parametrize("student", ["solution", "correct"])
def test_right_answers_pass_every_check_and_get_full_marks(week, student):
    assert_perfect(week, student)


def test_a_blank_gets_nothing(week):
    assert_loses(week, "blank", {test for test, points in week.worth.items() if points})
    assert (week.rows["blank"]["total"], week.rows["blank"]["unmarked"]) == ("0", "0")


def test_each_mistake_loses_its_own_marks_and_no_others(week):
    mistakes = variants(week.name)["MISTAKES"]
    assert len(mistakes) >= 3
    for k, (_, tests) in enumerate(mistakes.values()):
        assert tests
        assert_loses(week, f"wrong {k}", tests)


def test_calling_bmlib_earns_nothing(week):
    edits, tests = variants(week.name)["CHEAT"]
    assert_loses(week, "cheat", tests)
    borrowed = {f"test-{name}" for name, code in edits.items() if "NotImplemented" not in code}
    assert borrowed
    for test in borrowed:
        (error,) = notebooks.errors(cell(executed(week.records, "cheat", week.name), test))
        assert "may not call bmlib" in error.evalue


def test_another_seed_changes_the_problems_and_not_the_marks(week, tmp_path):
    other = graded(week.name, tmp_path, 1989, {"solution": {}})
    assert_perfect(other, "solution")

    def shown(run):
        cells = executed(run.records, "solution", run.name).cells
        outputs = [output for one in cells for output in one.get("outputs", [])]
        return "".join(o.get("text", "") + o.get("data", {}).get("image/png", "") for o in outputs)

    assert shown(other) != shown(week)


def test_the_other_room_gives_the_same_marks(week, deno, tmp_path):
    """Right answers of another kind, with one set of mistakes among them."""
    given = variants(week.name)
    edits, tests = next(iter(given["MISTAKES"].values()))
    answers = {"mixed": given["CORRECT"] | edits}
    assert_loses(graded(week.name, tmp_path, 0, answers, room="deno"), "mixed", tests)
