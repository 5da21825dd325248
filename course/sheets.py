"""Read a class's roster or grade sheet, and write one column of marks as its system takes them."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .people import Person, key, plain, words
from .settings import CourseError

_NAMES = ("full name", "name", "student", "student name")
_HALVES = (("first name", "firstname", "given name"), ("last name", "lastname", "surname"))
_EMAILS = ("email address", "email", "e-mail")
_NUMBERS = (
    *("sid", "student id", "student number", "id number"),
    *("sis user id", "sis login id", "orgdefinedid"),
)
_IDENTIFYING = (
    *(*_NAMES, *_HALVES[0], *_HALVES[1], *_EMAILS, *_NUMBERS, "username", "identifier"),
    *("id", "integration id", "root account", "section"),  # Canvas insists on those that it wrote
    *("last modified (grade)", "end-of-line indicator"),  # as Moodle and Brightspace do on these
)
_COLUMN = {
    "Canvas": r"(?P<title>.*) \((?P<id>\d+)\)",
    "Blackboard": r"(?P<title>.*?) *\[[^\]\d]*(?P<points>\d([\d.,\s]*\d)?)[^\]]*\] *\|(?P<id>\d+)",
    "Brightspace": r"(?P<id>(?P<title>.*)) Points Grade <Numeric MaxPoints:(?P<points>[\d.,]+).*>",
    "Moodle": r"(?P<id>(?P<title>(?i:grade)))",
}


@dataclass
class Sheet:
    """A table as its system wrote it. A column of marks is known by the system's id for it."""

    system: str  # "" for a roster
    table: list[list[str]]
    delimiter: str
    encoding: str
    saved: float = 0  # when its file was

    @classmethod
    def read(cls, path: Path) -> "Sheet":
        data = path.read_bytes()
        encoding = json.detect_encoding(data)  # by its byte-order mark, and otherwise UTF-8
        try:
            text = data.decode(encoding)
            delimiter = max(",;\t", key=max(text.splitlines()[:5] or [""], key=_breaks).count)
            table = list(
                csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
            )
        except (UnicodeError, csv.Error) as error:
            raise CourseError(
                f"{path} is not a CSV file in UTF-8 ({error}); give it as it was downloaded, or "
                "save it as CSV UTF-8"
            ) from None
        table = [row for row in table if any(map(str.strip, row))] or [[]]
        heads = (k for k, row in enumerate(table) if {*map(_title, row)} & {*_IDENTIFYING})
        sheet = cls("", table[next(heads, 0) :], delimiter, encoding, path.stat().st_mtime)
        if sheet._has("identifier") and sheet._has("grade"):
            sheet.system = "Moodle"
        elif sheet._has("id") and sheet._has("section") and sheet._has("student", "lastname"):
            sheet.system = "Canvas"
        elif any(re.search(r"\] *\|\d+\s*$", cell) for cell in sheet.table[0]):
            sheet.system = "Blackboard"
        elif sheet._has("end-of-line indicator"):
            sheet.system = "Brightspace"
        ids = [k for k, t in enumerate(sheet._titles()) if t in ("id", "username", *_NUMBERS)]
        for row in sheet.table:
            if any(row[len(sheet.table[0]) :]):
                raise CourseError(f"{path}: this row has more cells than the first row: {row}")
            row += [""] * (len(sheet.table[0]) - len(row))
            for k in ids:  # pandas saves 41 as 41.0, if its column has a blank
                row[k] = re.sub(r"^(\d+)\.0$", r"\1", row[k])
        if not sheet.people():
            raise CourseError(
                f"{path} lists nobody. It should be a grade sheet of Blackboard, or of Canvas, "
                "Moodle or Brightspace in English, or have a column called Name or Email; it "
                f"begins {sheet.table[0]}"
            )
        return sheet

    def people(self) -> dict[int, Person]:
        """Return the student in each row that has one."""
        found = {}
        for row in range(1, len(self.table)):
            name = self.cell(row, *_NAMES) or " ".join(self.cell(row, *half) for half in _HALVES)
            email, user = self.cell(row, *_EMAILS), self.cell(row, "username").lstrip("#")
            keys = key("email", email)
            for value in (user, *(self.cell(row, title).lstrip("#") for title in _NUMBERS)):
                keys |= key("email" if "@" in value else "id", value)
            if self.system == "Canvas":
                if not self.cell(row, "id"):
                    continue
                keys |= key("canvas", self.cell(row, "id"))
            elif self.system == "Moodle":
                keys |= key("moodle", "".join(re.findall(r"\d+$", self.cell(row, "identifier"))))
            else:
                keys |= key("blackboard", user)
            if name := name.strip() or email or user or self.cell(row, "identifier", *_NUMBERS):
                found[row] = Person(" ".join(plain(name).split()), keys)
        uses = Counter(key for person in found.values() for key in person.keys)
        namesakes = Counter[str]()
        for person in found.values():  # two rows are two people, even if both have the id "N/A"
            namesakes[person.name] += 1
            own = {key for key in person.keys if uses[key] == 1}
            person.keys = own or {f"row:{person.name} {namesakes[person.name]}"}
        return found

    def columns(self) -> dict[str, int]:
        return {match["id"]: k for k, match in self._matches().items()}

    def header(self, column: str) -> str:
        return self.table[0][self.columns()[column]]

    def called(self, titles: Collection[str], numbered: bool = False) -> list[str]:
        """Return the columns that have one of these titles, perhaps after "Homework 3:"."""
        wanted = {" ".join(words(title.replace("-", " "))) for title in titles} - {""}
        found = []
        for match in self._matches().values():
            own = [" ".join(words(text.replace("-", " "))) for text in (match[0], match["title"])]
            own += [re.sub(r"^(assignment|homework|hw|week)? ?\d+ ", "", own[1])] * numbered
            found += [match["id"]] * bool(wanted & {*own})
        return found

    def out_of(self, row: int, column: str) -> float | None:
        if self.system == "Moodle":
            return number(self.cell(row, "maximum grade"))
        if self.system == "Canvas":
            return next((number(self.mark(k, column)) for k in self._points_rows()), None)
        points = self._matches()[self.columns()[column]]["points"]
        if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", points):
            # These systems write no trailing zero after a decimal point; 1,125 could be either.
            return float(re.sub(r"\D", "", points)) if points.endswith("0") else None
        return number(points)

    def mark(self, row: int, column: str) -> str:
        return self.table[row][self.columns()[column]].strip()

    def upload(self, column: str, marks: Mapping[int, float]) -> bytes:
        """Return only these rows, with only who they are and their mark in this column."""
        numbers = (c for row in self.table[1:] for c in row if re.fullmatch(r"\d+[.,]\d\d", c))
        point = "," if any("," in cell for cell in numbers) else "."
        text, own = io.StringIO(newline=""), self.columns()[column]
        kept = [k for k, title in enumerate(self._titles()) if k == own or title in _IDENTIFYING]
        ids = self._index("username", "sis login id")
        dialect = "unix" if self.system == "Blackboard" else "excel"  # the first quotes every cell
        writer = csv.writer(text, dialect, delimiter=self.delimiter, lineterminator="\r\n")
        for row in (0, *self._points_rows(), *sorted(marks)):
            cells = [
                c if k == ids or not row else as_text(c) for k, c in enumerate(self.table[row])
            ]
            if row in marks:
                cells[own] = f"{marks[row]:.2f}".replace(".", point)
            writer.writerow(cells[k] for k in kept)
        return text.getvalue().encode(self.encoding)

    def cell(self, row: int, *titles: str) -> str:
        return "" if (k := self._index(*titles)) is None else self.table[row][k].strip()

    def _matches(self) -> dict[int, re.Match[str]]:
        pattern = _COLUMN.get(self.system, "(?!)")
        found = (re.fullmatch(pattern, cell.strip()) for cell in self.table[0])
        return {k: match for k, match in enumerate(found) if match}

    def _points_rows(self) -> list[int]:
        return [k for k, row in enumerate(self.table[:4]) if "points possible" in map(_title, row)]

    def _titles(self) -> list[str]:
        titles = list(map(_title, self.table[0]))
        if self.system == "Blackboard" and "username" not in titles:  # in another language
            titles[:3] = "last name", "first name", "username"
        return titles

    def _index(self, *titles: str) -> int | None:
        own = self._titles()
        return next((own.index(title) for title in titles if title in own), None)

    def _has(self, *titles: str) -> bool:
        return self._index(*titles) is not None


def as_text(cell: str) -> str:
    """Stop a spreadsheet from reading a cell as a formula."""
    formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(r"-[\d.,]*", cell)
    return f"'{cell}" if formula else cell


def number(text: str) -> float | None:
    """The last point or comma is the decimal one, as Canvas takes it."""
    match = re.fullmatch(r"(\d[\d.,]*?)(?:[.,](\d+))?", re.sub(r"\s", "", text))
    return float(f"{re.sub('[.,]', '', match[1])}.{match[2] or 0}") if match else None


@cache
def _title(cell: str) -> str:
    return " ".join(cell.split()).casefold()


def _breaks(line: str) -> int:
    return max(map(line.count, ",;\t"))
