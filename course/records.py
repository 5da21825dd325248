"""The folder in which a class's marks are kept. This is format 3; upgrade.py reads 1 and 2.

What is reported is at its top, and is worked out afresh by each command. In nbgrader/ are:

    log/N.json          a Run; see log.py
    work/DIGEST.ipynb   a student's work, set into the handout; see repair.py
    graded/DIGEST.ipynb the same after running, with its automatic marks; see grading.py
    marks.json          every mark and comment given by hand; see marks.py
    offered.json        the marks that have been written for uploading; see uploads.py
    reported.json       the marks as last reported; see falls.py
    format.json         the format, and the highest number that a run had when it was written
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
from nbformat import NotebookNode

from . import files, notebooks
from .log import Run, as_json
from .settings import CourseError

FORMAT = 3


class Records:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.root = self.folder / "nbgrader"
        self.uploads = self.folder / "upload"

    def exist(self) -> bool:
        return any((self.root / name).exists() for name in ("format.json", "gradebook.db"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other commands out, and first bring an older folder up to date."""
        from .upgrade import upgrade  # which imports this module

        self.root.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self.root / "lock").acquire(blocking=False)
        except filelock.Timeout:
            raise CourseError(
                f"{self.folder} is being graded or marked by another command; let that end first"
            ) from None
        with lock:
            if self.read("format", {"format": FORMAT})["format"] > FORMAT:
                raise CourseError(f"{self.folder} was written by a later release of the book")
            if (self.root / "gradebook.db").exists():
                upgrade(self)
            yield

    def read(self, name: str, missing: Any) -> Any:
        return files.read_json(self.root / f"{name}.json", missing)

    def write(self, name: str, value: Any) -> None:
        files.replace(self.root / f"{name}.json", as_json(value).encode())

    def runs(self) -> list[Run]:
        found = (Run.from_json(files.read_json(path)) for path in self.root.glob("log/*.json"))
        return sorted(found, key=lambda run: run.number)

    def next_number(self) -> int:
        """The number of a run that has been undone is not used again."""
        logged = (int(path.stem) for path in self.root.glob("log/*.json"))
        return max([int(self.read("format", {"last": 0})["last"]), *logged]) + 1

    def note_format(self) -> None:
        self.write("format", {"format": FORMAT, "last": self.next_number() - 1})

    def add(self, run: Run) -> None:
        self.withdraw_uploads()
        self.note_format()
        self.write(f"log/{run.number}", run)

    def withdraw_uploads(self) -> None:
        """Call this before a change, so that one that is cut short leaves no stale file."""
        for pattern in ("*-marks.csv", "*-marks.xls", "*-feedback.zip"):
            for path in self.uploads.glob(pattern):
                path.unlink()

    def path(self, kind: str, work: str) -> Path:
        """`kind` is "work" or "graded"."""
        return self.root / kind / f"{work}.ipynb"

    def notebook(self, kind: str, work: str) -> NotebookNode | None:
        return notebooks.read_ours(self.path(kind, work))
