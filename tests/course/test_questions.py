"""Whose notebook it is, which one counts and what it is for: known for certain, or asked once."""

import pytest
from classroom import PRODUCTS, SUMS, work

from course.removal import remove
from course.settings import CourseError

ANN, BO = "leeann_41_{}_w.ipynb".format, "foxbo_42_{}_w.ipynb".format
SHEET = (
    "Student,ID,Section,1-sums (12),2-products (13)\nPoints Possible,,,100,100\n"
    '"Lee, Ann",41,A,,\n"Fox, Bo",42,A,,\n'
)


def test_last_weeks_work_in_this_weeks_export_changes_nothing(small):
    small.grade("a", {ANN(1): work(10)}, SHEET)
    files = {ANN(2): work(70), BO(3): work(70, PRODUCTS)}
    with pytest.raises(CourseError, match=r"1-sums or 2-products\. Add ASSIGNMENT="):
        small.grade("b", files, SHEET)
    report = small.grade("b", sheet=SHEET, assignment=PRODUCTS)
    assert small.totals()["Lee, Ann", SUMS] == 10
    assert "Lee, Ann, 2-products: no notebook to grade; not graded: w.ipynb is 1-sums" in report
    assert "2-products: sent nothing" not in report


def test_in_a_folder_it_is_a_question(small):
    small.grade("a", {"Ann/w.ipynb": work(10)})
    files = {"Ann/1.ipynb": work(70), "Ann/2.ipynb": work(60, PRODUCTS)}
    assert "QUESTION. In b, Ann has another 1-sums" in small.grade("b", files)
    assert small.totals() == {("Ann", SUMS): 10, ("Ann", PRODUCTS): 60}
    assert "QUESTION" not in small.answer(2) and small.totals()["Ann", SUMS] == 70


def test_an_export_given_again_does_not_replace_late_work(small):
    small.grade("a", {ANN(1): work(10)}, SHEET)
    small.grade("late", {"Ann Lee/late.ipynb": work(70)})
    small.grade("a")
    report = small.grade("a2", {ANN(1): work(10), BO(2): work(60)}, SHEET)
    assert "w.ipynb was handed in before; late.ipynb replaced it, and stands" in report
    assert small.totals() == {("Lee, Ann", SUMS): 70, ("Fox, Bo", SUMS): 60}

    assert "QUESTION. Which of Lee, Ann's notebooks" in small.grade(
        "c", {ANN(3): work(60), BO(2): work(60)}
    )
    assert small.totals()["Lee, Ann", SUMS] == 70
    assert small.uploaded("1-sums-marks.csv")[2:] == ['"Fox, Bo",42,A,60.00']
    small.answer(2)
    assert small.totals()["Lee, Ann", SUMS] == 60


def test_two_versions_in_no_order_are_a_question(small):
    report = small.grade("a", {"Ann/new.ipynb": work(60), "Ann/old.ipynb": work(70)})
    assert "2 versions; graded new.ipynb" in report and "QUESTION" in report
    assert "QUESTION" in small.answer("")
    assert "QUESTION" not in small.answer(2) + small.grade("a")
    assert small.totals() == {("Ann", SUMS): 70}


def test_a_name_that_is_not_in_the_sheet_is_asked_about_once(small):
    small.grade("a", {BO(1): work(60)}, SHEET)
    assert "QUESTION. Who is Annie Lee, in late?" in small.grade(
        "late", {"Annie Lee/w.ipynb": work()}
    )
    assert small.totals() == {("Fox, Bo", SUMS): 60}
    small.answer("nobody by this name", "fox", 1)
    assert small.totals() == {("Fox, Bo", SUMS): 70}
    remove(small.records, run=3)

    small.answer(1)
    assert '"Lee, Ann",41,A,70.00' in small.uploaded("1-sums-marks.csv")
    assert "QUESTION" not in small.grade("b", {"Annie Lee/w.ipynb": work(10, PRODUCTS)})
    assert small.totals()["Lee, Ann", PRODUCTS] == 10


def test_a_sheet_that_comes_late_loses_nobody_their_marks(small):
    small.grade("a", {"Annie Lee/w.ipynb": work()})
    small.mark("Annie Lee", 20)
    assert "Who is Annie Lee" in small.grade(None, sheet=SHEET)
    assert small.totals() == {("Annie Lee", SUMS): 90}
    small.answer(1)
    assert small.uploaded("1-sums-marks.csv")[2:] == ['"Lee, Ann",41,A,90.00']


@pytest.mark.parametrize(
    "names",
    [
        {"Ann Lee.ipynb": "", "Bo Fox.ipynb": ""},
        {"1-sums.ipynb": "Ann Lee", "1-sums (1).ipynb": "Bo Fox"},
        {"1-sums.ipynb": "", "1-sums (1).ipynb": ""},
    ],
)
def test_two_notebooks_with_one_address_are_not_graded_until_asked(small, names):
    files = {
        file: work(marks, identity=f"{name} ann@example.edu")
        for (file, name), marks in zip(names.items(), (70, 10), strict=True)
    }
    roster = "Name,Email\nAnn Lee,ann@example.edu\nBo Fox,bo@example.edu\n"
    assert small.grade("a", files, roster).count("QUESTION") == 2
    assert not small.totals() and not small.feedback("Ann Lee").exists()
    owners = [("ann lee", 1), ("bo fox", 1)][:: 1 if min(files) == next(iter(files)) else -1]
    small.answer(*owners[0], *owners[1])
    assert small.totals() == {("Ann Lee", SUMS): 70, ("Bo Fox", SUMS): 10}


@pytest.mark.parametrize("file", ["Bo Fox", "Copy of 1-sums"])
def test_so_is_a_late_one_with_a_friends_address(small, file):
    small.grade("a", {"Ann Lee.ipynb": work(70, identity="ann@example.edu")})
    assert "QUESTION" in small.grade("b", {f"{file}.ipynb": work(10, identity="ann@example.edu")})
    assert small.totals() == {("ann@example.edu", SUMS): 70}
    small.answer("new", 1)
    assert small.totals()["ann@example.edu", SUMS] == 70 and len(small.totals()) == 2


def test_undoing_another_classs_export_leaves_no_trace_of_its_namesake(small):
    small.grade("a", {"Ann Lee/w.ipynb": work(70)})
    before = (small.records.folder / "marks.csv").read_bytes()
    small.grade("other", {"leeann_77_5_w.ipynb": work(10, PRODUCTS)})
    remove(small.records, run=2)
    assert (small.records.folder / "marks.csv").read_bytes() == before
    assert "QUESTION" not in small.grade("b", {ANN(9): work(60, PRODUCTS)}, SHEET)
    assert small.totals() == {("Ann Lee", SUMS): 70, ("Ann Lee", PRODUCTS): 60}


def test_a_download_with_only_a_wrong_notebook_in_it(small):
    small.grade("a", {ANN(1): work(10), BO(2): work(60)})
    with pytest.raises(CourseError, match="the wrong notebook was sent"):
        small.grade("b", {ANN(3): work(70)})

    name = "{}_cy_attempt_2027-01-{}-20-30-10_w.ipynb".format
    small.grade("c", {name("Two", 10): work(70, PRODUCTS)})
    assert "not graded: w.ipynb" in small.grade("d", {name("Two", 11): work(70)})


def test_going_back_to_an_earlier_notebook(small):
    for folder, marks in [("a", 70), ("b", 10)]:
        small.grade(folder, {"Ann/w.ipynb": work(marks)})
    assert "QUESTION" in small.grade("c", {"Ann/final.ipynb": work(70)})
    small.answer(2)
    assert small.totals() == {("Ann", SUMS): 70}
