"""Turn each source into a solution and a student's version."""

import logging
from itertools import pairwise
from logging.handlers import BufferingHandler
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from . import notebooks
from .reading import IDENTITY_CELL
from .settings import CourseError, Settings

_END_OF_RUBRIC = "=== END MARK SCHEME ==="


def write_assignments(folder: Path, settings: Settings | None = None) -> list[Path]:
    """Write the students' versions to `folder`, as NAME.ipynb, and return their paths."""
    settings, paths = settings or Settings.read(), []
    every = handouts(settings)
    for name, edition in settings.current.items():
        notebook = every[edition]
        notebook.cells.insert(1, new_markdown_cell(IDENTITY_CELL, id="student"))
        paths.append(folder / f"{name}.ipynb")
        notebooks.write(notebook, paths[-1])
    return paths


def handouts(settings: Settings) -> dict[str, NotebookNode]:
    """Return the students' versions as nbgrader knows them, with no cell for the student's name."""
    with TemporaryDirectory() as scratch:
        return {name: _generate(name, settings, Path(scratch)) for name in settings.assignments}


def write_solutions(folder: Path, settings: Settings) -> None:
    """Write the sources to `folder` with the class's seed in them."""
    for name, edition in settings.current.items():
        notebooks.write(solution(edition, settings), folder / f"{name}.ipynb")


def solution(name: str, settings: Settings) -> NotebookNode:
    """Return a source with the class's seed in it."""
    path = settings.source / name / f"{name}.ipynb"
    try:
        notebook = notebooks.read(path)
    except ValueError as error:
        raise CourseError(f"cannot read {path}: {error}") from None
    seeds = 0
    for cell in notebook.cells:
        cell.source, count = notebooks.SEED_LINE.subn(f"SEED = {settings.seed}", cell.source)
        seeds += count
    if seeds != 1:
        raise CourseError(f"{path} must have the line 'SEED = 0' once; it has it {seeds} times")
    return notebook


def hidden(name: str, settings: Settings) -> dict[str, str]:
    """Return our cells by name, with their hidden tests, rubrics and model answers."""
    cells = solution(name, settings).cells
    for question, answer in pairwise(cells):
        if notebooks.is_written(answer):
            _show_to_marker(answer, question)
    return {notebooks.name_of(cell): cell.source for cell in cells if notebooks.is_ours(cell)}


def _generate(name: str, settings: Settings, root: Path) -> NotebookNode:
    """Have nbgrader make a student's version, in the course folder `root`."""
    notebooks.write(solution(name, settings), root / "source" / name / f"{name}.ipynb")
    config = Config()
    config.ClearMarkScheme.enforce_metadata = False  # a rubric sits in its question
    config.SaveCells.enabled = False
    # nbgrader logs the cause of a failure, and raises only that there was one.
    log, heard = logging.Logger("nbgrader", logging.ERROR), BufferingHandler(capacity=1000)
    log.addHandler(heard)
    folder = CourseDirectory(root=str(root), assignment_id=name)
    try:
        GenerateAssignment(coursedir=folder, config=config, log=log, no_database=True).start()
    except NbGraderException as error:
        messages = [record.getMessage().strip() for record in heard.buffer]
        causes = [text.splitlines()[-1] for text in messages if text.startswith("Traceback")]
        raise CourseError(f"{name}: {causes[-1] if causes else error}") from None
    return notebooks.read(root / "release" / name / f"{name}.ipynb")


def _show_to_marker(answer: NotebookNode, question: NotebookNode) -> None:
    """Copy a model answer into the rubric, which the marker sees just above the answer."""
    lines = [line for line in answer.source.splitlines() if not line.endswith("SOLUTION ===")]
    model = "\n".join(lines).strip()
    question.source = question.source.replace(
        _END_OF_RUBRIC, f"**Model answer.** {model}\n\n{_END_OF_RUBRIC}"
    )
