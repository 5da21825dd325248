"""Starting a course outside the clone. tests/book takes one from the page to the marks."""

import pytest
from classroom import SmallCourse, work

from course.__main__ import main
from course.settings import HERE, CourseError, Settings


def test_a_new_course_has_our_current_assignments_and_lectures_and_its_own_seed(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("one", "two", "three"):
        main(["--course", f"~/{name}", "start"])
    made = [Settings.read(path) for path in tmp_path.glob("*/settings.toml")]
    assert made[0].assignments == sorted(Settings.read().current.values())
    assert len({settings.seed for settings in made}) > 1
    assert len(list(tmp_path.glob("one/slides/*.md"))) == 24


def test_nothing_is_overwritten_and_nothing_private_goes_in_the_clone(tmp_path):
    (tmp_path / "settings.toml").write_text("mine")
    for where, why in [
        (["--course", str(tmp_path)], "not empty"),
        (["--course", str(HERE / "mine")], "inside the clone"),
        ([], "name a new folder"),
    ]:
        with pytest.raises(SystemExit, match=why):
            main([*where, "start"])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert not (HERE / "mine").exists()


def test_another_courses_notebooks_are_not_graded_by_our_tests(tmp_path):
    course, theirs = SmallCourse(tmp_path), work()
    for cell in theirs.cells:
        cell.source = cell.source.replace("SEED = 0", "SEED = 4711")
    files = {"Ada/work.ipynb": theirs, "Bo/work.ipynb": theirs, "Bo/notes.txt": "none"}
    with pytest.raises(CourseError, match=r"every notebook has seed 4711.*COURSE="):
        course.grade("private", files)
    assert not course.records.runs()
    report = course.grade("mixed", files | {"Cy/work.ipynb": work()})
    assert "worked with seed 4711" in report and len(course.records.runs()) == 1
    with pytest.raises(CourseError, match="every notebook has seed 4711"):
        course.grade("private")
    assert "worked with seed 4711" in course.grade("late", {"Di/work.ipynb": theirs})
