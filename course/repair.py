"""Set a student's work into a clean copy of the assignment.

Grading needs each of our cells once, with its metadata. Students delete, copy, split and
retype cells, and some editors drop the metadata.
"""

import ast
import re
from copy import deepcopy

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell

from .notebooks import SEED_LINE, is_students, is_written, name_of
from .reading import Cell

OTHER_SEED = re.compile(r"worked with seed (\d+), not")  # finds that note of `repair`


def likeness(cells: list[Cell], handout: NotebookNode) -> int:
    """Count the signs that `cells` began as `handout`."""
    names, texts = {cell.name for cell in cells}, {cell.source.strip() for cell in cells}
    return sum(
        (name_of(ours) in names)
        + (ours.source.strip() in texts)
        + any(_defines(cell, ours) for cell in cells)
        for ours in handout.cells
    )


def attempted(cells: list[Cell], handout: NotebookNode) -> int:
    """Count the answers that are no longer as they were handed out."""
    pairs = [(cells[at], handout.cells[slot]) for at, slot in _match(cells, handout).items()]
    return sum(is_students(ours) and not _same(cell, ours) for cell, ours in pairs)


def repair(cells: list[Cell], handout: NotebookNode) -> tuple[NotebookNode, list[str]]:
    """Return `handout` with the student's answers and added cells in it, and notes on changes."""
    slots = _match(cells, handout)
    theirs = {slot: cells[at] for at, slot in slots.items()}
    # Each added cell stays after the cell of ours that it followed; -1 is the top.
    added: dict[int, list[Cell]] = {slot: [] for slot in range(-1, len(handout.cells))}
    slot = -1
    for at, cell in enumerate(cells):
        if at in slots:
            slot = slots[at]
        elif cell.source.strip() and not any(_same(cell, ours) for ours in handout.cells):
            added[slot].append(cell)

    notebook, notes = deepcopy(handout), []
    if missing := len(handout.cells) - len(theirs):
        notes.append(f"missing cells put back: {missing}")
    written = [slot for slot, ours in enumerate(handout.cells) if is_written(ours)]
    for slot, ours in enumerate(notebook.cells):
        answer = theirs.get(slot)
        if answer and is_students(ours):
            ours.source = answer.source
            if answer.attachments and ours.cell_type == "markdown":
                ours.attachments = from_dict(answer.attachments)
        elif is_students(ours) and not is_written(ours):
            ours.source = ""  # the stub would replace a function that is defined elsewhere
        elif answer and (seeds := SEED_LINE.findall(answer.source)) != SEED_LINE.findall(
            ours.source
        ):
            notes.append(f"worked with seed {', '.join(seeds) or 'unknown'}, not the class's")
        elif answer and answer.is_code and ours.cell_type == "code":
            imports, altered = _changes(answer.source, ours.source)
            added[slot - 1] += [Cell("", True, imports, {})] * bool(imports)
            notes += [f"changes to our cell {name_of(ours)} were not used"] * altered
        elif answer and slot + 1 in written and (text := _gained(answer, ours)):
            added[slot].insert(0, Cell("", False, text, answer.attachments))

    ordered = [_as_node(cell) for cell in added[-1]]
    for slot, ours in enumerate(notebook.cells):
        ordered += [ours, *map(_as_node, added[slot])]
    for index, node in enumerate(ordered):
        node.id = f"cell-{index}"
    notebook.cells = ordered
    return notebook, notes


def _match(cells: list[Cell], handout: NotebookNode) -> dict[int, int]:
    """Map positions in `cells` to positions in `handout`, one to one, by the surest sign first."""

    def named(cell: Cell, ours: NotebookNode) -> bool:
        return bool(cell.name) and cell.name == name_of(ours)

    def answered(cell: Cell, ours: NotebookNode) -> bool:
        return is_students(ours) and named(cell, ours) and not _same(cell, ours)

    def rewritten(cell: Cell, ours: NotebookNode) -> bool:
        return not cell.name and _defines(cell, ours) and not _same(cell, ours)

    def unchanged(cell: Cell, ours: NotebookNode) -> bool:
        # Blank written answers are all alike, so their text says nothing of their place.
        return _same(cell, ours) and not is_written(ours)

    slots: dict[int, int] = {}
    for fits in (answered, rewritten, unchanged, named):
        for slot, ours in enumerate(handout.cells):
            for at, cell in enumerate(cells):
                if at not in slots and slot not in slots.values() and fits(cell, ours):
                    slots[at] = slot
    return slots


def _changes(theirs: str, ours: str) -> tuple[str, bool]:
    """Return the imports that were added to a cell of ours, and whether the rest differs too."""
    try:  # without IPython's own commands, which are not Python
        trees = [ast.parse(re.sub(r"(?m)^[%!].*", "", code)).body for code in (theirs, ours)]
    except (SyntaxError, ValueError, RecursionError):
        return "", theirs.strip() != ours.strip()
    own = [ast.unparse(node) for node in trees[1]]
    imports = [n for n in trees[0] if isinstance(n, ast.Import | ast.ImportFrom)]
    new = [node for node in imports if ast.unparse(node) not in own]
    rest = [ast.unparse(node) for node in trees[0] if node not in new]
    return "\n".join(map(ast.unparse, new)), rest != own


def _gained(cell: Cell, ours: NotebookNode) -> str:
    """Return what a student has written into a question, as its answer."""
    lines = cell.source.replace(ours.source.strip(), "").splitlines()
    return "\n".join(line for line in lines if line not in ours.source.splitlines()).strip()


def _same(cell: Cell, ours: NotebookNode) -> bool:
    return bool(cell.source.strip() == ours.source.strip())


def _defines(cell: Cell, ours: NotebookNode) -> bool:
    """Whether `cell` defines the function or class that `ours` asks for and is named after."""
    pattern = rf"^(def|class) {re.escape(name_of(ours))}\b"
    return is_students(ours) and cell.is_code and bool(re.search(pattern, cell.source, re.M))


def _as_node(cell: Cell) -> NotebookNode:
    node: NotebookNode
    node = new_code_cell(cell.source) if cell.is_code else new_markdown_cell(cell.source)
    if cell.attachments and not cell.is_code:
        node.attachments = from_dict(cell.attachments)
    return node
