"""Read and write notebooks, and read nbgrader's marks on their cells."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from . import files

SEED_LINE = re.compile(r"^SEED = (\d+)$", re.MULTILINE)


def read(path: Path) -> NotebookNode:
    notebook: NotebookNode = nbformat.read(path, as_version=4)
    return notebook


def read_ours(path: Path) -> NotebookNode | None:
    """Read a notebook that grading wrote, if it is there and whole, without validating it."""
    try:
        notebook: NotebookNode = nbformat.v4.reads(path.read_text("utf-8"))
    except (FileNotFoundError, ValueError):
        return None
    return notebook


def write(notebook: NotebookNode, path: Path) -> None:
    files.replace(path, f"{nbformat.writes(notebook)}\n".encode())


def name_of(cell: NotebookNode) -> str:
    """Return the cell's nbgrader id, or "" if it has none."""
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def points(cell: NotebookNode) -> float:
    return float(cell.metadata.get("nbgrader", {}).get("points", 0))


def is_students(cell: NotebookNode) -> bool:
    """Whether the student fills the cell in, with code or with words."""
    return bool(cell.metadata.get("nbgrader", {}).get("solution"))


def is_written(cell: NotebookNode) -> bool:
    """Whether the cell is an answer that a person marks."""
    return is_students(cell) and bool(cell.metadata.nbgrader.get("grade"))


def is_test(cell: NotebookNode) -> bool:
    return bool(cell.metadata.get("nbgrader", {}).get("grade")) and not is_students(cell)


def errors(cell: NotebookNode) -> list[NotebookNode]:
    return [output for output in cell.get("outputs", []) if output.output_type == "error"]


def is_ours(cell: NotebookNode) -> bool:
    """Whether the cell is neither an answer nor one that the student added."""
    return bool(name_of(cell)) and not is_students(cell)


def whole(cell: NotebookNode) -> str:
    """Return a cell's text with its hidden tests or rubric, which only its metadata ever holds."""
    return str(cell.metadata.get("whole", cell.source))
