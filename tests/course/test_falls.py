"""No mark falls in silence, and no accident lowers one."""

import resource
import shutil
import signal
import time
from contextlib import suppress

import pytest
from classroom import PRODUCTS, SUMS, SmallCourse, cell, republish, work

from course import files, notebooks
from course.removal import remove
from course.settings import CourseError, Settings

ALEX = ("Alex", SUMS)


def test_a_fall_is_reported_with_the_old_mark_and_the_reason_until_it_is_undone(small):
    small.grade("a", {"Alex/w.ipynb": work(70)})
    fell = "MARKS FELL because another notebook was graded: test-add from 60 to 0, and the total went from 70 to 10"  # noqa: E501
    assert fell in small.grade("b", {"Alex/w.ipynb": work(10)})
    assert fell in small.mark("Alex", 20)
    assert "changed by hand: answer-add from 20 to 15" in small.mark("Alex", 15)
    small.mark("Alex", 20)
    assert "FELL" not in remove(small.records, run=2)

    path = small.folder / f"course/source/{SUMS}/{SUMS}.ipynb"
    source = notebooks.read(path)
    cell(source, "test-add").metadata.nbgrader.points = 50
    notebooks.write(source, path)
    assert "the tests or settings changed: test-add from 60 to 50" in small.grade("a")


def test_an_untouched_copy_in_a_later_week_changes_nothing(small):
    small.grade("a", {"Alex/w.ipynb": work(60)})
    report = small.grade("b", {"Alex/1.ipynb": work(None), "Alex/2.ipynb": work(70, PRODUCTS)})
    assert small.totals() == {ALEX: 60, ("Alex", PRODUCTS): 70}
    assert "Alex, 2-products: not graded: 1.ipynb is 1-sums" in report
    assert "ignored an untouched copy" in small.grade("c", {"Alex/1.ipynb": work(None)})
    assert small.totals()[ALEX] == 60


def test_what_students_add_works_or_is_noted(small):
    importing, editing = work(), work()
    cell(importing, "setup").source += "\nfrom operator import add as plus"
    cell(editing, "setup").source += "\nplus = int.__add__"
    for notebook in (importing, editing):
        cell(notebook, "add").source = "def add(a, b):\n    return plus(a, b)"
    widget = work(added=["import ipywidgets\nipywidgets.interact(lambda x: print(x), x=3)"])
    report = small.grade("a", {"I.ipynb": importing, "E.ipynb": editing, "W.ipynb": widget})
    assert small.totals() == {("I", SUMS): 70, ("E", SUMS): 0, ("W", SUMS): 70}
    assert report.startswith("E, 1-sums: changes to our cell setup were not used\nSubmissions")


def test_a_second_grader_is_refused_and_ctrl_c_leaves_the_old_mark(small):
    small.grade("a", {"Alex/w.ipynb": work(70)})
    slow = small.export("b", {"Alex/w.ipynb": work(10, added=["import time; time.sleep(50)"])})
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with small.start("grade", slow, preexec_fn=default) as first:
        while not (small.records.root / "log/2.json").exists():
            assert first.poll() is None
            time.sleep(0.1)
        with pytest.raises(CourseError, match="another command"):
            small.grade("a")
        first.send_signal(signal.SIGINT)
        assert "Stopped." in first.communicate(timeout=40)[0]
    assert "w.ipynb has yet to be run" in republish(small.records)
    assert small.totals() == {ALEX: 70}


def test_the_next_run_recovers_from_a_write_that_fails_at_any_point(small, monkeypatch):
    small.grade("a", {"Alex/w.ipynb": work(70)})
    small.mark("Alex", 20)
    small.export("b", {"Alex/w.ipynb": work(60)})
    replace, broken = files.replace, set()

    def filling(path, data):
        """The disk is full at the first write to each of the class's files."""
        if path.is_relative_to(small.records.folder) and path not in broken:
            broken.add(path)
            raise OSError(28, "No space left on device")
        replace(path, data)

    report = None
    while report is None:
        with monkeypatch.context() as patched, suppress(OSError):
            patched.setattr(files, "replace", filling)
            report = small.grade("b")
        republish(small.records)
        assert small.totals()[ALEX] in (90, 80)
    assert len(broken) > 6 and small.totals() == {ALEX: 80} and "from 10 to 0" in report


def test_a_really_short_write_leaves_the_old_file(tmp_path):
    files.replace(tmp_path / "marks", b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**27, limits[1]))
    try:
        with pytest.raises(OSError):
            files.replace(tmp_path / "marks", bytes(2**27 + 1))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"marks": b"old"}


def test_any_name_will_do_for_the_folder_of_marks(tmp_path):
    small = SmallCourse(tmp_path, into="g [2027] 100% *?#")
    small.grade("week [1]", {"Alex/w.ipynb": work()})
    assert small.totals() == {ALEX: 70}


def test_settings_as_editors_save_them(tmp_path):
    path, text = tmp_path / "settings.toml", "# é\r\nseed = 3\r\ntimeout = 5\r\n"
    path.write_bytes(text.encode("utf-8-sig"))
    assert Settings.read(path).seed == 3
    for encoding in ("utf-16", "cp1252"):
        path.write_bytes(text.encode(encoding))
        with pytest.raises(CourseError, match="not in UTF-8"):
            Settings.read(path)


def test_a_run_or_a_student_can_be_removed(small):
    small.grade("a", {"Alex/w.ipynb": work(10), "Bo/w.ipynb": work(10)})
    small.mark("Alex", 20)
    small.grade("b", {"Alex/w.ipynb": work(70), "Bo/w.ipynb": work(60), "Ghost/w.ipynb": work()})
    assert "make remove RUN=3" in small.grade("c", {"Bo/w.ipynb": work(70)})
    assert "RUN" not in small.grade("c")
    with pytest.raises(CourseError, match=r"(?s)2: b, on .*Ghost"):
        remove(small.records)

    report = remove(small.records, run=2)
    assert (
        small.totals() == {ALEX: 30, ("Bo", SUMS): 70}
        and not small.feedback("Ghost").parent.exists()
    )
    assert "because run 2 was removed: test-add from 60 to 0" in report
    assert "Ghost, 1-sums: REMOVED, with a total of 70" in report
    remove(small.records, run=3)
    assert small.totals() == {ALEX: 30, ("Bo", SUMS): 10}

    with small.start("remove", "--student", "Alex") as command:
        assert "Alex, 1-sums: REMOVED, with a total of 30" in command.communicate()[0]
    assert small.totals() == {("Bo", SUMS): 10}
    assert len(list(small.records.folder.glob("removed/*/marks.json"))) == 3
    shutil.rmtree(small.records.folder / "removed")
    republish(small.records)
    assert not [p for p in small.records.folder.rglob("*.*") if b"Alex" in p.read_bytes()]
