"""A class that an earlier release began carries on, with every mark and comment."""

import csv
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from classroom import PRODUCTS, SUMS, republish, rows, work

from course import files
from course.removal import remove


def begun(small, format):
    shutil.unpack_archive(Path(__file__).parent / f"kept/format-{format}.tar.xz", small.folder)
    return numbers(small)


def numbers(small):
    with (small.records.folder / "marks.csv").open(encoding="utf-8-sig") as file:
        return sorted(row[:-1] for row in csv.reader(file))


def test_format_1(small):
    before = begun(small, 1)
    assert "Notebooks run" not in small.grade("week1")
    assert numbers(small) == before
    assert "Say why a &lt; b." in small.feedback("Élève Un").read_text("utf-8")
    assert "the total went from 92.5 to 82.5" in small.grade("late", {"Élève Un/w.ipynb": work(60)})


def test_what_format_1_left_half_written_is_recovered(small):
    begun(small, 1)
    root = small.records.root
    next(root.glob("records/eleve*")).write_text('{"student": ')
    next(root.glob("autograded/second*/*/*")).unlink()
    republish(small.records)
    totals = {("Élève Un", SUMS): 92.5, ("Second Student", SUMS): 64, ("Third", SUMS): 0}
    assert small.totals() == totals
    small.grade("week1")
    assert small.totals() == totals


def test_format_2(small):
    before = begun(small, 2)
    report = small.grade("week1.zip")
    assert numbers(small) == before and "Notebooks run" not in report and "FELL" not in report
    page = small.feedback("Kim, Alex (41)").read_text("utf-8")
    assert "Say why a &lt; b." in page and "Neat." in page and "assert" not in page
    assert "the work has changed since answer-add was marked" in report
    assert "Ash, Bo, 1-sums: sent nothing" in report and "Who is Annie Lee" in report
    assert small.uploaded("1-sums-marks.csv")[0].endswith("Section,1-sums (12)")
    assert "kimalex_41_2000_feedback.ipynb" in small.uploaded("2-products-feedback.zip")

    small.grade("week2.zip")
    assert numbers(small) == before
    remove(small.records, run=2)
    assert ("Annie Lee", SUMS) not in small.totals()
    assert small.totals()["Müller, Zoë", SUMS] == 22
    assert "Thin." in small.feedback("Müller, Zoë").read_text("utf-8")
    assert rows(small.records)["Kim, Alex (41)"]["assignment"] == PRODUCTS


def test_an_upgrade_that_is_cut_short_starts_again(small, monkeypatch):
    before, replace, broken = begun(small, 2), files.replace, set()

    def filling(path, data):
        if path not in broken:
            broken.add(path)
            raise OSError(28, "No space left on device")
        replace(path, data)

    monkeypatch.setattr(files, "replace", filling)
    report = None
    while report is None:
        with suppress(OSError):
            report = republish(small.records)
    assert len(broken) > 20 and numbers(small) == before


def test_a_later_format_is_refused(small):
    small.records.write("format", {"format": 4})
    with pytest.raises(Exception, match="a later release"):
        republish(small.records)
