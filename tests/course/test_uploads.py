"""An upload holds only what is ours to write, and is never out of date."""

import os
import shutil
import time

import pytest
from classroom import PRODUCTS, SUMS, cell, work

from course import notebooks
from course.grading import grade
from course.removal import remove
from course.settings import CourseError, Settings

BLANK = {"source": "YOUR ANSWER HERE"}  # which needs no marker
ANN = "leeann_41_1000_w.ipynb"
FILE = "1-sums-marks.csv"


def canvas(first="", midterm=41, titles=("1-sums", "2-products")):
    return (
        f"Student,ID,Section,Midterm (11),{titles[0]} (12),{titles[1]} (13)\n"
        f'Points Possible,,,100,100,100\n"Lee, Ann",41,A,{midterm},{first},\n"Fox, Bo",42,A,7,,\n'
    )


def offered(small):
    return sorted(path.name for path in small.records.uploads.glob("*-marks.*"))


def test_a_column_is_chosen_unasked_only_by_our_name_or_title(small):
    path = small.folder / f"course/source/{SUMS}/{SUMS}.ipynb"
    source = notebooks.read(path)
    cell(source, "about-add").source = "# Assignment 1: Adding up\n\n## Part 1: add (100 points)"
    notebooks.write(source, path)
    small.export("a", {ANN: work()})
    for titles in [("Homework 1", "Homework 2"), ("Adding up quiz", "1-sums, resit")]:
        with pytest.raises(CourseError, match="which column"):
            small.grade("a", sheet=canvas(titles=titles))
    report = small.grade("a", sheet=canvas(titles=("Homework 1 reading quiz", "Adding up")))
    assert "the column 'Adding up (13)'" in report


def test_a_column_is_remembered_and_is_not_given_to_two_assignments(small):
    sheet = canvas(titles=("Homework 2", "Homework 1"))
    small.grade("a", {ANN: work()}, sheet, column="homework 2")
    assert "the column 'Homework 2 (12)'" in small.grade("a", sheet=sheet)
    with pytest.raises(CourseError, match="is the column for 1-sums"):
        small.grade("b", {ANN: work(70, PRODUCTS)}, sheet, column="Homework 2")


def test_last_weeks_file_is_not_offered_again(small):
    assert f"Upload upload/{FILE} to Canvas now" in small.grade(
        "a", {ANN: work(answer=BLANK)}, canvas()
    )
    assert small.uploaded(FILE) == [
        "Student,ID,Section,1-sums (12)", "Points Possible,,,100", '"Lee, Ann",41,A,70.00',
    ]  # fmt: skip
    report = small.grade("b", {ANN: work(70, PRODUCTS)}, canvas(70, midterm=88))
    assert FILE not in report and offered(small) == ["2-products-marks.csv"]


def test_a_mark_that_was_changed_in_the_system_stands(small):
    small.grade("a", {ANN: work(answer=BLANK)}, canvas())
    report = small.grade("a", sheet=canvas(35))
    assert "Lee, Ann, 1-sums: left alone: Canvas has 35, not our last mark. Ours is 70" in report
    assert not offered(small)
    assert "left alone" in small.mark("Lee, Ann", 5) and not offered(small)
    assert "fresh one" in remove(small.records, run=2) and not offered(small)


def test_our_own_mark_is_replaced_but_only_from_a_fresh_sheet(small):
    small.grade("a", {ANN: work(answer=BLANK)}, canvas())
    assert "Download a fresh one" in small.mark("Lee, Ann", 5) and not offered(small)
    assert "Download a fresh one" in small.grade("a") and not offered(small)
    assert "to Canvas now" in small.grade(None, sheet=canvas(70))
    assert small.uploaded(FILE)[2:] == ['"Lee, Ann",41,A,75.00']
    small.mark("Lee, Ann", 1)
    assert "MARK WILL FALL in Canvas from 75 to 71" in small.grade(None, sheet=canvas(75))


def test_a_penalty_that_lands_on_an_older_mark_of_ours_is_a_question(small):
    small.grade("a", {ANN: work()}, canvas())
    small.mark("Lee, Ann", 30)
    assert "QUESTION. Lee, Ann has 70" in small.grade(None, sheet=canvas(70))
    assert not offered(small)
    assert "QUESTION" not in small.answer(1)
    assert small.uploaded(FILE)[2:] == ['"Lee, Ann",41,A,100.00']


def test_another_weeks_worksheet_is_refused(small):
    sheet = "Identifier,Full name,Grade,Maximum Grade\nParticipant 7,Ann Lee,,100\n"
    small.grade("a", {"Ann Lee_7_assignsubmission_file/w.ipynb": work()}, sheet)
    with pytest.raises(CourseError, match="worksheet for 1-sums, not for 2-products"):
        small.grade("b", {"Ann Lee/w.ipynb": work(70, PRODUCTS)}, sheet)
    with pytest.raises(CourseError, match="not Moodle's worksheet for 1-sums"):
        small.grade(None, sheet=sheet.replace("7", "8"), assignment=SUMS)


def test_both_editions_of_an_assignment_go_into_its_column(small):
    old, new = (small.folder / f"course/source/{name}" for name in (SUMS, f"{SUMS}-v2"))
    source, later = notebooks.read(old / f"{SUMS}.ipynb"), work(60)
    for notebook in (source, later):
        cell(notebook, "about-add").source += "\nRevised."
    shutil.copytree(old, new, ignore=shutil.ignore_patterns("*"))
    notebooks.write(source, new / f"{SUMS}-v2.ipynb")
    small.grade("a", {ANN: work(), "foxbo_42_1001_w.ipynb": later}, canvas())
    assert small.totals() == {("Lee, Ann", SUMS): 70, ("Fox, Bo", f"{SUMS}-v2"): 60}
    assert small.uploaded(*offered(small))[2:] == ['"Lee, Ann",41,A,70.00', '"Fox, Bo",42,A,60.00']


def test_a_sheet_whose_ids_were_saved_as_decimals_is_the_same_sheet(small):
    report = small.grade("a", {ANN: work(answer=BLANK)}, canvas().replace(",41,A", ",41.0,A"))
    assert "QUESTION" not in report and small.uploaded(FILE)[2:] == ['"Lee, Ann",41,A,70.00']


def test_a_sheet_that_was_saved_before_the_offer_is_not_fresh(small):
    small.grade("a", {ANN: work()}, canvas())
    (early := small.folder / "early.csv").write_text(canvas(midterm=50))
    os.utime(early, (time.time() - 0.1,) * 2)
    small.mark("Lee, Ann", 30)
    report = grade(None, small.records, Settings.read(small.settings_file), sheet=early)
    assert "Download a fresh one" in report and not offered(small)


def test_a_copy_of_an_old_sheet_does_not_undo_a_penalty(small):
    small.grade("a", {ANN: work(answer=BLANK)}, canvas())
    small.grade(None, sheet=canvas(35))
    assert "QUESTION. Lee, Ann had 35" in small.grade(None, sheet=canvas()) and not offered(small)
    assert "to Canvas now" in small.answer(1)


def test_a_typed_mark_does_not_become_ours_by_agreeing_with_ours_for_a_while(small):
    small.grade("a", {ANN: work(answer=BLANK)}, canvas())
    small.grade(None, sheet=canvas(60))
    small.grade("b", {"Ann Lee/w.ipynb": work(60, answer=BLANK)})
    assert "left alone: Canvas has 60" in remove(small.records, run=3) and not offered(small)
