"""A mark given by hand belongs to the answer that it was given for."""

import re
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from classroom import SUMS, cell, paper, rows, work
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect

from course.marking_pages import Pages
from course.removal import remove
from course.settings import CourseError
from course.standing import Standing

ALEX = ("Alex", SUMS)


@pytest.mark.parametrize("second", ["Because.", "Somebody else's words."])
def test_undoing_a_run_brings_back_the_mark_and_comment_from_before_it(small, second):
    small.grade("a", {"Alex/w.ipynb": work(70)})
    small.mark("Alex", 20, comment="The first.")
    small.grade("b", {"Alex/w.ipynb": work(10, answer={"source": second})})
    small.mark("Alex", 3, comment="The later.")
    remove(small.records, run=2)
    assert small.totals() == {ALEX: 90}
    assert "The first." in small.feedback("Alex").read_text()


def test_a_changed_answer_is_marked_again(small):
    small.grade("a", {"Alex/w.ipynb": work()})
    small.mark("Alex", 20)
    report = small.grade("b", {"Alex/w.ipynb": work(answer={"source": "On second thoughts."})})
    assert "the work has changed since answer-add got 20; mark it again" in report
    assert rows(small.records)["Alex"]["unmarked"] == "1"
    assert "Alex" not in small.mark("Alex", 25)


def test_part_marks_on_a_test_give_way_when_it_is_passed(small):
    small.grade("a", {"Alex/w.ipynb": work(60), "Bo/w.ipynb": work(60)})
    small.mark("Alex", 5, cell="test-add-signs")
    assert small.totals() == {ALEX: 65, ("Bo", SUMS): 60}
    assert "5 of 10. Marked by hand." in small.feedback("Alex").read_text()
    small.grade("b", {"Alex/w.ipynb": work(60, added=["1 + 1"])})
    assert small.totals()[ALEX] == 65
    assert "Alex" not in small.grade("c", {"Alex/w.ipynb": work(70)})
    assert "10 of 10. Passed." in small.feedback("Alex").read_text()


@pytest.mark.parametrize("typed", ["31", "-1", "6.5.1", "1,000", "1e1", "nan", "six", "6 5"])
def test_what_is_not_a_mark_is_refused(small, typed):
    small.grade("a", {"Alex/w.ipynb": work()})
    with pytest.raises(CourseError, match=r"not a mark|more than the 30"):
        paper(small.records, *ALEX).give("answer-add", typed, "")


def test_a_written_answer_is_shown_whole_wherever_it_was_written(small):
    def blank():
        return work(answer={"source": "YOUR ANSWER HERE"})

    comments, split, inside, astray = blank(), work(answer={"source": "FIRST"}), blank(), blank()
    comments.cells.append(new_code_cell("# FIRST\n# SECOND"))
    split.cells.append(new_markdown_cell("SECOND"))
    cell(inside, "question-add").source += " FIRST\n\nSECOND"
    astray.cells.insert(3, new_markdown_cell("FIRST SECOND"))
    sent = {"A": comments, "B": split, "C": inside, "D": astray}
    small.grade("a", {f"{name}/w.ipynb": one for name, one in (sent | {"E": blank()}).items()})
    assert [row["unmarked"] for row in rows(small.records).values()] == list("11110")
    pages = Pages(small.records, Standing(small.records.runs()))
    assert sum(bool(re.search("(?s)FIRST.*SECOND", pages.show(str(k)))) for k in range(5)) == 4
    for name in "ABC":
        assert re.search("(?s)FIRST.*SECOND", small.feedback(name).read_text())


def test_marks_typed_in_a_browser(small, browser):
    script = "<script>document.title = 'run'</script><img src=x onerror=\"document.title='run'\">"
    nosy = work(added=[f"print({script!r})"], answer={"source": script})
    small.grade("a", {"Élève Un/w.ipynb": nosy, "Alex/w.ipynb": nosy})
    with small.start("marking", "--allow-root", "--no-browser") as server:
        try:
            address = server.stdout.readline().split()[-1]
            with pytest.raises(HTTPError, match="404"):
                urlopen(address.rsplit("/", 2)[0] + "/guess/")
            with browser.new_page() as page:
                page.goto(address)
                page.get_by_role("link", name="Submission #1").click()
                expect(page.get_by_text("Model answer.")).to_have_count(1)
                assert "Alex" not in page.content() and "submission #1" in page.title()
                box, said = (
                    page.locator("#answer-add"),
                    page.locator("form:has(#answer-add) output"),
                )
                box.press_sequentially("65")
                page.get_by_role("link", name="Next").click()
                expect(said).to_have_text("Not saved: 65 is more than the 30 that this is out of")
                box.fill("")
                box.press_sequentially("6,5")
                page.keyboard.press("Tab")
                expect(said).to_have_text("Saved: 6.5 of 30")
                page.keyboard.type("Good.")
                page.get_by_role("link", name="Next").click()
                expect(page).to_have_title(re.compile("#2"))
                box.press_sequentially("0,5")
                page.keyboard.press("Enter")
                expect(said).to_have_text("Saved: 0.5 of 30")
        finally:
            server.terminate()
        assert "still to mark: 0" in server.communicate()[0]
    assert sorted(small.totals().values()) == [70.5, 76.5]
    assert sum("Good." in small.feedback(name).read_text() for name, _ in small.totals()) == 1
