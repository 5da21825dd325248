"""Find, in a repaired notebook, the answer that each mark is for."""

from itertools import takewhile

from nbformat import NotebookNode

from .log import digest
from .notebooks import is_ours, is_students, is_test, is_written, name_of

_PROMPT = "YOUR ANSWER HERE"


def written(notebook: NotebookNode, slot: int) -> list[NotebookNode]:
    """Return the written answer at `slot`, with the cells that were added on either side of it."""
    sides = notebook.cells[:slot][::-1], notebook.cells[slot + 1 :]
    above, below = (list(takewhile(lambda cell: not name_of(cell), side)) for side in sides)
    return [cell for cell in (*above[::-1], notebook.cells[slot], *below) if _lines(cell)]


def has_stray_prose(notebook: NotebookNode) -> bool:
    """Whether there is text, away from every question, that might answer one."""
    slots = [k for k, cell in enumerate(notebook.cells) if is_written(cell)]
    placed = {id(cell) for slot in slots for cell in written(notebook, slot)}
    return any(
        cell.cell_type != "code" or all(line.startswith("#") for line in _lines(cell))
        for cell in notebook.cells
        if not name_of(cell) and id(cell) not in placed
    )


def digests(notebook: NotebookNode) -> dict[str, str]:
    """Return a digest of the answer that belongs to each cell that can be marked or commented on.

    A test's answer is the code between it and the tests of the part before.
    """
    found, code, tested = {}, list[str](), False
    for slot, cell in enumerate(notebook.cells):
        if is_written(cell):
            found[name_of(cell)] = digest(_content(written(notebook, slot)))
        elif is_students(cell):
            code, tested = [*code * (not tested), cell.source], False
            found[name_of(cell)] = digest(cell.source)
        elif is_test(cell):
            found[name_of(cell)], tested = digest(code), True
    return found


def work_digest(assignment: str, notebook: NotebookNode) -> str:
    """Two notebooks have one digest if the student wrote the same in each."""
    own = [cell for cell in notebook.cells if not is_ours(cell)]
    code = [cell.source for cell in own if cell.cell_type == "code"]
    slots = [k for k, cell in enumerate(notebook.cells) if is_written(cell)]
    prose = [_content(written(notebook, slot)) for slot in slots]
    return digest([assignment, prose, code, _content(own)])[:32]


def _content(cells: list[NotebookNode]) -> list[object]:
    pictures = [cell.attachments for cell in cells if cell.get("attachments")]
    return [*(line for cell in cells for line in _lines(cell)), *pictures]


def _lines(cell: NotebookNode) -> list[str]:
    return [line for line in map(str.strip, cell.source.splitlines()) if line not in ("", _PROMPT)]
