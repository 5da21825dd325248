"""A student's page of feedback.

A traceback or a student's `print` can show a hidden test. So the page is made from the cells'
text, which has none, and all that it takes from the run is a choice among fixed phrases.
"""

import builtins
import re
from collections.abc import Iterator
from html import escape

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from . import answers, notebooks, prose
from .execution import DIED, NOT_RUN, OUT_OF_MEMORY, TIMED_OUT
from .marks import Mark, Paper

Part = str | NotebookNode
"""A piece of HTML, or a cell of Markdown that a student or a marker wrote."""

_VERDICTS = {
    TIMED_OUT: "It ran out of time. Is there a loop that never ends?",
    DIED: "Python itself stopped while this ran.",
    OUT_OF_MEMORY: "It ran out of memory.",
    NOT_RUN: "It was not run, because Python had stopped too many times.",
    "NotImplementedError": "It was not attempted.",
    "AssertionError": "A result was wrong.",
}
_STYLE = """
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #f3f3f3; padding: 0.75rem }
.answer { border-left: 3px solid #ccc; padding-left: 1rem; overflow-x: auto }
img { max-width: 100% }
td, th { padding: 0.1rem 0.6rem }
"""
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def page(title: str, body: str, policy: str = POLICY) -> str:
    """Wrap `body`, which is HTML, as a page."""
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n"
        f"<h1>{escape(title)}</h1>\n{body}\n</html>\n"
    )


def as_html(feedback: list[Part]) -> str:
    return "\n".join(
        part
        if isinstance(part, str)
        else f'<div class="answer">{prose.rendered(part.source, part.get("attachments"))}</div>'
        for part in feedback
    )


def as_notebook(title: str, feedback: list[Part]) -> bytes:
    """For Canvas, which gives a file of feedback the name of the notebook that was handed in."""
    cells = []
    for number, part in enumerate([f"<h1>{escape(title)}</h1>", *feedback]):
        text = part if isinstance(part, str) else prose.defused(part.source)
        cells.append(new_markdown_cell(text, id=f"cell-{number}"))
        if not isinstance(part, str) and "attachments" in part:
            cells[-1].attachments = part.attachments
    return str(nbformat.writes(new_notebook(cells=cells))).encode()


def parts(paper: Paper) -> Iterator[Part]:
    marks, question = paper.marks(), "Written answer"
    yield f"<p><strong>Total: {paper.total():g} of {paper.out_of():g}.</strong></p>"
    for slot, cell in enumerate(paper.notebook.cells):
        name = notebooks.name_of(cell)
        if notebooks.is_written(cell):
            yield f"<p><strong>{question}: {_mark(marks[name])}.</strong></p>"
            yield from map(shown, answers.written(paper.notebook, slot))
        elif notebooks.is_students(cell):
            yield shown(cell)
        elif notebooks.is_test(cell) and notebooks.points(cell):
            about = " ".join(re.findall(r"^# ?(.*)", cell.source, re.MULTILINE))
            verdict = _verdict(notebooks.errors(cell))
            if marks[name].score != marks[name].automatic:
                verdict = "Marked by hand."
            yield f"<p><strong>{_mark(marks[name])}. {verdict}</strong> {escape(about)}</p>"
        elif name and cell.cell_type == "markdown":
            for heading in re.findall(r"^## (Part .*)", cell.source, re.MULTILINE):
                yield f"<h2>{escape(heading)}</h2>"
            label = re.search(r"Question \d+", cell.source)
            question = label[0] if label else "Written answer"
        if name in marks and (by_hand := marks[name].by_hand) and by_hand.comment:
            yield new_markdown_cell(f"*Marker's comment:* {by_hand.comment}")


def shown(cell: NotebookNode) -> Part:
    return cell if cell.cell_type == "markdown" else f"<pre>{escape(cell.source)}</pre>"


def _mark(mark: Mark) -> str:
    return "not marked yet" if mark.score is None else f"{mark.score:g} of {mark.out_of:g}"


def _verdict(errors: list[NotebookNode]) -> str:
    if not errors:
        return "Passed."
    kind = errors[-1].ename
    if "may not call bmlib" in errors[-1].evalue:
        return "It called bmlib for what you were asked to write."
    if kind in _VERDICTS:
        return _VERDICTS[kind]
    is_standard = kind.endswith("Error") and hasattr(builtins, kind)
    return f"It raised {kind if is_standard else 'an exception'}."
