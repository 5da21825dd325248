"""Run notebooks in their built pages, under Pyodide, and compare with the stored outputs.

    python -m tools.run_in_page [--exercises] [book/07-resultants.ipynb ...]

PYODIDE_FOLDER may name a copy of the runtime. Without it, one is downloaded.
"""

import argparse
import difflib
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Page

from book._ext import kernel
from book._ext.solutions import solutions

from . import runtime
from .browser import Cell, Ran, chromium, serve_runtime


class Compared(NamedTuple):
    """One cell's run in the page, and its stored output."""

    source: str
    stored: str
    ran: Ran

    @property
    def difference(self) -> str:
        """Return nothing if they agree."""
        stored, shown = self.stored.splitlines(), self.ran.shown.splitlines()
        found = list(difflib.unified_diff(stored, shown, "stored", "in the page", lineterm=""))
        if not found and self.ran.status == "Done.":
            return ""
        return "\n".join([f"{self.source[:60]!r}: {self.ran.status}", *found])


def compare(page: Page, path: Path, *, only_exercises: bool) -> Iterator[Compared]:
    """In a notebook's open page, run its solutions, and then its cells from the top."""
    notebook = kernel.read(path)
    wanted = [(found.holder.id, found.code, found.printed) for found in solutions(notebook)]
    for cell in [] if only_exercises else notebook.cells:
        if cell.cell_type == "code":
            wanted.append((cell.id, cell.source, kernel.printed(cell)))
    for id, source, stored in wanted:
        yield Compared(source, stored, Cell(page, id).run())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("notebooks", nargs="*", type=Path, help="by default, all in book/")
    parser.add_argument("--exercises", action="store_true", help="run only the solutions")
    options = parser.parse_args()
    site, differences = kernel.ROOT / "_build/html", 0
    paths = options.notebooks or sorted(kernel.ROOT.glob("book/*.ipynb"))
    for path in paths:
        if not (path.is_file() and (site / f"book/{path.stem}.html").exists()):
            parser.error(f"{path} is not a notebook with a page in _build/html; run make book")
    try:
        files = runtime.files()
    except (runtime.RuntimeUnavailable, OSError, ValueError) as error:
        sys.exit(str(error))
    with chromium() as browser:
        for path in paths:
            with browser.new_page() as page:
                serve_runtime(page.context, files)
                page.goto((site / f"book/{path.stem}.html").as_uri())
                # The first solution runs twice, since its first verdict waits for Python to load.
                cells = list(islice(compare(page, path, only_exercises=True), 1))
                cells += compare(page, path, only_exercises=options.exercises)
            faults = [cell.difference for cell in cells if cell.difference]
            waits = [cell.ran.first_seconds for cell in cells if cell.stored.startswith("Passed.")]
            verdicts = waits and f"; first verdict {waits[0]:.1f} s, later {max(waits[1:]):.1f} s"
            print(
                f"{path.stem}: {len(cells)} cells, {len(faults)} differ{verdicts or ''}", flush=True
            )
            print(*faults, sep="\n", end="\n" * bool(faults), flush=True)
            differences += len(faults)
    sys.exit(differences > 0)


if __name__ == "__main__":
    main()
