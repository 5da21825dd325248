"""From each system's export to the files that go back. The people here are made up."""

import csv
import json
import zipfile

import nbformat
import pytest
from classroom import PRODUCTS, SUMS, executed, work

from course.removal import remove
from course.settings import CourseError
from course.sheets import Sheet

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Assignment 1: 1-sums (12),2-products (13),Current Score
,,,,,Manual Posting,,,
    Points Possible,,,,,5.00,10.00,100.00,(read only)
"Kim, Alex",41,S1,ak1,A,4.00,,,80.00
"Kim, Alex",42,S2,ak2,A,,9.50,,0.00
"Müller, Zoë",43,S3,zm,A,EX,,,
"=1+1, Eve",44,S4,ev,A,,,,
"Student, Test",99,,x,A,,,,
"""  # noqa: E501


def test_canvas(small):
    files = {
        "kimalex_41_1000_work.ipynb": work(70),
        "kimalex_41_999_work-1.ipynb": work(10),
        "kimalex_41_1001_blank.ipynb": work(None),
        "kimalex_LATE_42_1002_my_1_2_work.ipynb": work(60),
        "müllerzoë_43_text.html": "<p>Sorry</p>",
    }
    report = small.grade("submissions.zip", files, CANVAS, "utf-8-sig")
    assert small.totals() == {
        ("Kim, Alex (41)", SUMS): 70, ("Kim, Alex (42)", SUMS): 60, ("Müller, Zoë", SUMS): 0,
    }  # fmt: skip
    assert "Kim, Alex (42), 1-sums: late" in report and "=1+1, Eve, 1-sums: sent nothing" in report
    assert "Test" not in report and "once its 1 written answers are marked" in report
    assert "Kim, Alex (42), 1-sums: left alone: Canvas has 9.50" in report

    small.mark("Kim, Alex (41)", 25, comment="Good.")
    assert small.uploaded("1-sums-marks.csv") == [
        "\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,Assignment 1: 1-sums (12)",
        "    Points Possible,,,,,10.00",
        '"Kim, Alex",41,S1,ak1,A,9.50',
    ]
    feedback = small.uploaded("1-sums-feedback.zip")
    assert set(feedback) == {"kimalex_41_1000_feedback.ipynb", "kimalex_42_1002_feedback.ipynb"}
    nbformat.validate(page := json.loads(feedback["kimalex_41_1000_feedback.ipynb"]))
    assert "Total: 95 of 100" in str(page) and "Good." in str(page)

    small.grade("week2", {"newname_42_2000_x.ipynb": work(10, PRODUCTS)})  # no sheet, a new name
    assert small.totals()["Kim, Alex (42)", PRODUCTS] == 10


def test_a_canvas_sheet_may_have_its_columns_in_another_order(tmp_path):
    with (tmp_path / "sheet.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(row[::-1] for row in csv.reader(CANVAS.splitlines()))
    sheet = Sheet.read(tmp_path / "sheet.csv")
    assert {sheet.out_of(row, "12") for row in sheet.people()} == {10}


def moodle_sheet(*numbers):
    people = ["Alex Kim,a1@example.edu", "Alex Kim,a2@example.edu", "Zoë Müller,zm@example.edu"]
    rows = [f'Participant {n},{who},,"100,00",-' for n, who in zip(numbers, people, strict=True)]
    return "\n".join(
        ["Identifier,Full name,Email address,Grade,Maximum Grade,Last modified (grade)", *rows]
    )


def test_moodle(small):
    files = {
        "Alex Kim_701_assignsubmission_file/deep/work.ipynb": work(70),
        "Alex Kim_701_assignsubmission_onlinetext/onlinetext.html": "Here it is.",
        "Alex Kim_702_assignsubmission_file_/work.ipynb": work(60),
    }
    assert "Zoë Müller, 1-sums: sent nothing" in small.grade(
        "a.zip", files, moodle_sheet(701, 702, 703)
    )
    assert small.uploaded("1-sums-marks.csv")[1:] == [
        'Participant 701,Alex Kim,a1@example.edu,"70,00",-',
        'Participant 702,Alex Kim,a2@example.edu,"60,00",-',
    ]
    feedback = small.uploaded("1-sums-feedback.zip")
    assert "Total: 70" in feedback["Alex Kim_701_assignsubmission_file/feedback.html"]
    assert "Total: 60" in feedback["Alex Kim_702_assignsubmission_file_/feedback.html"]

    second = {"Alex Kim_801_assignsubmission_file_work.ipynb": work(10, PRODUCTS)}
    with pytest.raises(CourseError, match="this class and this assignment"):
        small.grade("b.zip", second, moodle_sheet(701, 702, 703))
    small.grade("b.zip", sheet=moodle_sheet(802, 801, 803))
    assert "1-sums: sent nothing" not in small.grade("late", {"Zoë Müller/w.ipynb": work()})
    assert small.totals() == {
        ("Alex Kim (a1@example.edu)", SUMS): 70,
        ("Alex Kim (a2@example.edu)", SUMS): 60,
        ("Alex Kim (a2@example.edu)", PRODUCTS): 10,
        ("Zoë Müller", SUMS): 70,
    }
    assert '"70,00"' in small.uploaded("1-sums-marks.csv")[3]


def test_moodle_with_no_sheet(small):
    folder = "{}_assignsubmission_file/w.ipynb".format
    first = {folder("Zoe\u0308 M_1"): work(), folder("Al_2"): work(60), folder("Al_3"): work(10)}
    small.grade("a", first)
    second = {folder("Zoë M_9"): work(60, PRODUCTS), folder("Al_8"): work(60, PRODUCTS)}
    assert "QUESTION. Who is Al [moodle 2-products:8], in b?" in small.grade("b", second)
    assert small.totals() == {
        ("Zoë M", SUMS): 70, ("Zoë M", PRODUCTS): 60, ("Al (2)", SUMS): 60, ("Al (3)", SUMS): 10,
    }  # fmt: skip


def test_blackboard(small):
    stem = "HW_One_{}_attempt_2027-01-{}-20-30-10".format
    old = {f"{stem('a_kim', '09')}_work.ipynb": work(70)}
    files = old | {
        f"{stem('a_kim', 10)}_work.ipynb": work(60),
        f"{stem('a_kim', 10)}.txt": "Name: Alex Kim (a_kim)\r\nAssignment: HW_One\r\n",
        f"{stem('zm', 10)}.txt": "Name: Zoë Müller (zm)\nAssignment: HW_One\n",
    }
    sheet = (
        '"Last Name"\t"First Name"\t"Username"\t"Q [Total Pts: 5 Score] |1"\t'
        '"HW_One [Total Pts: 50 Score] |664617"\n'
        '"Kim"\t"Alex"\t"a_kim"\t"3"\t"Needs Grading"\n"Lee"\t"Bo"\t"bl"\t""\t""\n'
    )
    report = small.grade("gradebook.zip", files, sheet, "utf-16")
    assert small.totals() == {("Alex Kim", SUMS): 60, ("Zoë Müller", SUMS): 0}
    assert (
        "Bo Lee, 1-sums: sent nothing" in report
        and "no notebook to grade; not in the sheet" in report
    )
    assert small.uploaded("1-sums-marks.xls", "utf-16") == [
        '"Last Name"\t"First Name"\t"Username"\t"HW_One [Total Pts: 50 Score] |664617"',
        '"Kim"\t"Alex"\t"a_kim"\t"30.00"',
    ]
    assert list(small.uploaded("1-sums-feedback.zip")) == ["Alex Kim (a_kim).html"]

    old[f"{stem('a_kim', '09')}.txt"] = "Name: Alex Kim (a_kim)\n"
    assert "older than the one already graded" in small.grade("earlier", old)
    assert small.totals()["Alex Kim", SUMS] == 60


def test_gradescope(small):
    def listed(number, when, *people):
        rows = "".join(
            f"  - :name: {name}\n    :sid: 007\n    :email: {mail}\n" for name, mail in people
        )
        return f"submission_{number}:\n  :submitters:\n{rows}  :created_at: {when}\n"

    alex, zoe = ("Alex Kim", "A1@example.edu"), ("../Zoë", "zm@example.edu")
    metadata = "---\n" + "...\n".join([
        listed(9, "2027-01-30 20:30:10.123456000 Z", alex, zoe),
        listed(8, "!ruby/time 2027-01-30 13:00:00.000000000 -08:00", alex),
        "submission_7:\n  :submitters:\n",
    ])  # fmt: skip
    files = {f"submission_{n}/w.ipynb": work(marks) for n, marks in [(9, 70), (8, 60), (7, 10)]}
    files = {
        f"assignment_5_export/{name}": content
        for name, content in (files | {"submission_metadata.yml": metadata}).items()
    }
    for name in ("export.zip", "unpacked"):
        assert "names nobody for submission_7" in small.grade(name, files)
        assert small.totals() == {("Alex Kim", SUMS): 60, ("_Zoë", SUMS): 70}


def test_files_that_name_nobody_go_by_the_identity_typed_into_them(small):
    files = {
        "1-sums.ipynb": work(70, identity="<A1@Example.edu>"),
        "1-sums(1).ipynb": work(60, identity="Zoë Müller"),
        "mine.ipynb": work(10),
    }
    roster = (
        "First name;Last name;Email\nAlex;Kim;a1@example.edu\nZoë;Müller;zm@example.edu\nBo;Lee;\n"
    )
    report = small.grade("drive.zip", files, roster)
    assert (
        "mine.ipynb does not say whose it is" in report and "Bo Lee, 1-sums: sent nothing" in report
    )
    small.grade("b", {"final.ipynb": work(10, PRODUCTS, identity="zm@example.edu")})
    assert small.totals() == {
        ("Alex Kim", SUMS): 70,
        ("Zoë Müller", SUMS): 60,
        ("Zoë Müller", PRODUCTS): 10,
    }
    assert "example" not in str(executed(small.records, "Alex Kim", SUMS))


def test_a_student_known_by_a_folder_is_the_same_in_an_export(small):
    small.grade("a.zip", {"week1/Alex Kim/w.ipynb": work(), "week1/Bo.ipynb": work(60)})
    small.grade("b", {"kimalex_41_5_w.ipynb": work(10, PRODUCTS)})
    assert small.totals() == {("Alex Kim", SUMS): 70, ("Bo", SUMS): 60, ("Alex Kim", PRODUCTS): 10}


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["week1/Alex/w.ipynb"], "week1 looks like a whole class"),
        (["Monday/Alex/w.ipynb", "Monday/Bo/w.ipynb"], "Monday looks like a whole class"),
        (["Monday/al_1_2_w.ipynb", "Monday/bo_3_4_w.ipynb"], "Monday looks like a whole class"),
        (
            ["Monday/Al.ipynb", "Monday/Bo.ipynb", "Monday/Cy.ipynb"],
            "Monday looks like a whole class",
        ),
        (["submissions.zip"], "give that zip itself"),
        (["12345x67890 Alex Kim/w.ipynb"], "not recognised"),
        (["anon_aB3xZ_88310_w.ipynb"], "not recognised"),
        (["submission_1/w.ipynb", "submission_2/w.ipynb"], "not recognised|whole class"),
        (["Alex/essay.pdf", "notes.txt"], "none of these files is one of the assignments"),
        (["submission_metadata.yml"], "cannot read Gradescope|nothing here"),
    ],
)
def test_another_layout_is_refused_before_anything_is_graded(small, names, message):
    with pytest.raises(CourseError, match=message):
        small.grade("in", {name: work() if name.endswith("ipynb") else "[" for name in names})
    assert not small.records.exist()


@pytest.mark.parametrize(
    ("sheet", "encoding", "column", "message"),
    [
        (CANVAS, "cp1252", None, "not a CSV file in UTF-8"),
        (
            CANVAS.replace("Assignment 1: 1-sums", "Essay"),
            "utf-8",
            None,
            r"which column.*'Essay \(12\)'",
        ),
        (CANVAS, "utf-8", "Homework", "which column"),
        (CANVAS.replace("10.00", ""), "utf-8", None, "out of"),
        (moodle_sheet(1, 2, 3), "utf-8", None, "from Canvas, but the sheet from Moodle"),
        ("Kennung,Bewertung\nTeilnehmer 1,", "utf-8", None, "lists nobody"),
        ("Name,Email\nKim, Alex,a@example.edu", "utf-8", None, "more cells"),
    ],
    ids=lambda value: str(value)[:10],
)
def test_a_sheet_that_cannot_be_used_is_refused(small, sheet, encoding, column, message):
    with pytest.raises(CourseError, match=message):
        small.grade("in", {"kimalex_41_1_w.ipynb": work()}, sheet, encoding, column=column)
    assert not small.records.exist()


def test_a_damaged_zip_is_refused(small):
    path = small.export("in.zip", {"Alex/w.ipynb": work()})
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(CourseError, match="a zip that we can read"):
        small.grade("in.zip")


def test_one_damaged_file_in_a_zip_holds_up_nobody(small):
    path = small.folder / "in.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("Alex/w.ipynb", json.dumps(work(answer={"source": "to be damaged"})))
        archive.writestr(f"Bo/{'long' * 80}.ipynb", json.dumps(work()))
    path.write_bytes(path.read_bytes().replace(b"to be damaged", b"is now spoilt"))
    assert "Alex, 1-sums: no notebook to grade; corrupt file" in small.grade("in.zip")
    assert small.totals() == {("Alex", SUMS): 0, ("Bo", SUMS): 70}


@pytest.mark.parametrize("spelt", ["José".encode("cp437"), "José".encode()])
def test_a_zip_that_does_not_say_how_its_names_are_encoded(small, spelt):
    path, stand_in = small.folder / "in.zip", "#" * len(spelt)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{stand_in}\\w.ipynb", json.dumps(work()))
        archive.writestr("Bo/w.ipynb", json.dumps(work()))
    path.write_bytes(path.read_bytes().replace(f"{stand_in}\\".encode(), spelt + b"\\"))
    small.grade("in.zip")
    assert small.totals() == {("José", SUMS): 70, ("Bo", SUMS): 70}


def test_canvas_names_in_any_script(small):
    names = ["i\u0307pek", "शर्माराम", "สมศักดิ์", "राम", "रमा"]
    small.grade("a.zip", {f"{name}_{k}_7{k}_w.ipynb": work() for k, name in enumerate(names)})
    assert small.totals() == {(name, SUMS): 70 for name in names}


def test_a_rehearsal_with_the_test_student(small):
    small.grade("a.zip", {"studenttest_99_5_w.ipynb": work()}, CANVAS)
    assert small.uploaded("1-sums-marks.csv")[2:] == ['"Student, Test",99,,x,A,7.00']


@pytest.mark.parametrize("points", ["1,000", "1.000", "1\u202f000", "1,000.00"])
def test_blackboard_in_french_with_a_thousand_points(small, points):
    stem = "Devoir 1_alee_Tentative_2027-01-09-20-30-10"
    files = {f"{stem}_w.ipynb": work(), f"{stem}.txt": "Nom\xa0: Ann Lee (alee)\n"}
    column = f"Devoir 1 [Total des pts : {points} Score] |7"
    sheet = f'"Nom","Prénom","Nom d\'utilisateur","{column}"\n"Lee","Ann","alee","À noter"\n'
    assert "QUESTION. What does 'À noter' mean" in small.grade("a.zip", files, sheet)
    small.answer(1)
    small.mark("Ann Lee", 15)
    assert small.uploaded("1-sums-marks.csv")[1:] == ['"Lee","Ann","alee","850.00"']


def test_brightspace(small):
    files = {
        "397001-2557001 - Ann Ash - Feb 1, 2027 1026 PM/w.ipynb": work(60),
        "397001-2557001 - Ann Ash - Feb 1, 2027 926 PM/w.ipynb": work(70),
        "397002-2557001 - Bo Smith-Lee - Jan 30, 2027 126 AM - my - work.ipynb": work(10),
        "index.html": "<p>A list</p>",
    }
    column = "1-sums Points Grade <Numeric MaxPoints:20 Weight:5>"
    sheet = (
        f"OrgDefinedId,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,{column},"
        "End-of-Line Indicator\n#1,Ash,Ann,4,,#\n#2,Smith-Lee,Bo,,,#\n"
    )
    assert "index" not in small.grade("a.zip", files, sheet)
    assert small.uploaded("1-sums-marks.csv") == [
        f"OrgDefinedId,Last Name,First Name,{column},End-of-Line Indicator",
        "#1,Ash,Ann,12.00,#",
        "#2,Smith-Lee,Bo,2.00,#",
    ]


@pytest.mark.parametrize("name", ["lee_20271234_1_sums.ipynb", "lee_20271234_2_final.ipynb"])
def test_a_loose_notebook_that_is_named_much_as_canvas_would(small, name):
    files = {name: work(identity="lee@example.edu"), "b.ipynb": work(60, identity="b@example.edu")}
    small.grade("a", files)
    assert small.totals() == {("lee@example.edu", SUMS): 70, ("b@example.edu", SUMS): 60}


def test_a_moodle_group_is_its_members_or_is_refused(small):
    files = {"Red_12_assignsubmission_file/w.ipynb": work()}
    sheet = (
        "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade)\n"
        "Participant 11,Ann Ash,Red,,100,-\nParticipant 12,Bo Lee,Blue,,100,-\n"
        "Participant 13,Cy Fox,Red,,100,-\n"
    )
    with pytest.raises(CourseError, match="For groups, it needs the column Group"):
        small.grade("a.zip", files, sheet.replace("Group", "Status"))
    small.grade("a.zip", sheet=sheet)
    assert small.totals() == {("Ann Ash", SUMS): 70, ("Cy Fox", SUMS): 70}
    assert [path.name for path in small.records.uploads.iterdir()] == ["1-sums-marks.csv"]


@pytest.mark.parametrize("top", ["", "Class list;;\n;;\n", "\n"])
def test_a_roster_as_a_spreadsheet_saves_it(tmp_path, top):
    rows = "Name;Email;SID\r\nKim, Alex;a@example.edu;N/A\r\n;;\r\nBo Lee;b@example.edu;N/A\r\n"
    (tmp_path / "roster.csv").write_bytes(f"{top}{rows}".encode("utf-8-sig"))
    found = Sheet.read(tmp_path / "roster.csv").people().values()
    assert [(one.name, one.keys) for one in found] == [
        ("Kim, Alex", {"email:a@example.edu"}),
        ("Bo Lee", {"email:b@example.edu"}),
    ]


def test_a_group_is_marked_once_and_keeps_its_work_whenever_the_worksheet_comes(small):
    small.grade("a.zip", {"Red_7_assignsubmission_file/w.ipynb": work()})
    small.mark("Red", 20)
    sheet = (
        "Identifier,Full name,Group,Grade,Maximum Grade\n"
        "Participant 11,Ann Ash,Red,,100\nParticipant 13,Cy Fox,Red,,100\n"
    )
    small.grade(None, sheet=sheet, assignment=SUMS)
    assert small.totals() == {("Ann Ash", SUMS): 90, ("Cy Fox", SUMS): 90}
    small.mark("Ann Ash", 25)
    small.grade(None, sheet=sheet.replace("Fox,Red", "Fox,Blue"))
    remove(small.records, student="Ann Ash")
    assert small.totals() == {("Cy Fox", SUMS): 95}
