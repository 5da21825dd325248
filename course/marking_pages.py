"""The marking pages: a list of the papers, and each paper with a box for every mark."""

import base64
import hashlib
import re
from collections.abc import Iterator
from html import escape

from nbformat import NotebookNode

from . import answers, feedback, notebooks, prose
from .log import digest
from .marks import Mark, MarkBook, Paper
from .records import Records
from .settings import HERE
from .standing import Standing

_SCRIPT = (HERE / "marking.js").read_text("utf-8")
_HASH = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
_POLICY = f"{feedback.POLICY}; connect-src 'self'; script-src 'sha256-{_HASH}'"
_STYLE = """<style>
nav { position: sticky; top: 0; background: white; padding: 0.5rem 0; border-bottom: 1px solid }
nav a { margin-right: 1.5rem }
section { scroll-margin-top: 3rem }
.rubric { background: #fff8e1; padding: 0.1rem 1rem; font-size: 0.9rem }
form { background: #e8f0fe; padding: 0.6rem 1rem; margin: 0.5rem 0 1.5rem }
form.refused { background: #fde7e9; outline: 2px solid #b3261e }
input { width: 4rem; font: inherit }
textarea { display: block; width: 100%; box-sizing: border-box; margin-top: 0.4rem; font: inherit }
output { margin-left: 1rem; font-weight: bold }
summary { cursor: pointer }
details { margin: 0.4rem 0 }
</style>"""


class Pages:
    """Names are hidden, and the order of the papers says nothing of them."""

    def __init__(self, records: Records, standing: Standing) -> None:
        book, shuffled = MarkBook(records, standing), list(standing.entries)
        shuffled.sort(key=lambda entry: (entry.assignment, digest(entry.student.name)))
        papers = [paper for paper in map(book.paper, shuffled) if paper]
        by_team = {(p.attempt.version.work, p.attempt.version.team or p.entry): p for p in papers}
        self._papers = list(by_team.values())

    def show(self, page: str) -> str:
        title, body = self._paper(int(page)) if page else ("Marking", "\n".join(self._contents()))
        return feedback.page(title, f"{_STYLE}{body}<script>{_SCRIPT}</script>", _POLICY)

    def save(self, page: str, cell: str, score: str, comment: str) -> str:
        paper = self._papers[int(page)]
        paper.give(cell, score, comment)
        mark = paper.marks()[cell]
        scored = mark.out_of and mark.score is not None
        return f"Saved: {mark.score:g} of {mark.out_of:g}" if scored else "Saved"

    def _contents(self) -> Iterator[str]:
        for name in dict.fromkeys(paper.entry.assignment for paper in self._papers):
            own = self._of(name)
            left = sum(self._papers[k].unmarked() for k in own)
            yield f"<details {'open' * bool(left)}>"
            yield f"<summary>{escape(name)}: {left} to mark</summary>"
            yield "<table><tr><th>Paper<th>Total<th>To mark<th>"
            for number, k in enumerate(own, 1):
                paper = self._papers[k]
                yield f'<tr><td><a href="{k}">Submission #{number}</a><td>{paper.total():g}'
                yield f"<td>{paper.unmarked()}<td>{escape('; '.join(paper.lapsed()))}"
            yield "</table></details>"

    def _of(self, name: str) -> list[int]:
        return [k for k, paper in enumerate(self._papers) if paper.entry.assignment == name]

    def _paper(self, k: int) -> tuple[str, str]:
        paper = self._papers[k]
        own = self._of(paper.entry.assignment)
        links = {"All papers": "./", "Previous": k - 1, "Next": k + 1}
        shown = (f'<a href="{to}">{text}</a>' for text, to in links.items() if to in ("./", *own))
        notes = "".join(f"<p><strong>{escape(note)}</strong></p>" for note in paper.lapsed())
        title = f"{paper.entry.assignment}: submission #{own.index(k) + 1} of {len(own)}"
        return title, f"<nav>{''.join(shown)}</nav>{notes}{''.join(_cells(paper))}"


def _cells(paper: Paper) -> Iterator[str]:
    """What needs no marker is folded away."""
    marks, cells = paper.marks(), paper.notebook.cells
    slots = [slot for slot, cell in enumerate(cells) if notebooks.is_written(cell)]
    written = {slot: answers.written(paper.notebook, slot) for slot in slots}
    placed = {id(cell) for answer in written.values() for cell in answer}
    for slot, cell in enumerate(cells):
        name = notebooks.name_of(cell)
        if slot in written:
            yield "".join(map(_cell, written[slot])) or "<p><em>No answer here.</em></p>"
            yield _box(name, marks[name])
        elif id(cell) in placed:
            continue
        elif not name:
            yield _fold("A cell that the student added", _cell(cell), cell.cell_type != "code")
        elif notebooks.is_students(cell):
            yield _fold(f"Their {name}", _cell(cell) + _box(name, marks[name]), False)
        elif notebooks.is_test(cell) and (mark := marks[name]).out_of:
            said = f"{name}: {mark.score:g} of {mark.out_of:g}"
            yield _fold(said, _cell(cell) + _box(name, mark), mark.score != mark.out_of)
        elif cell.cell_type == "markdown":
            text, *rubric = re.split(r"=== (?:BEGIN|END) MARK SCHEME ===", notebooks.whole(cell))
            heading = re.match(r"## (.*)", text)
            yield f"<h2>{escape(heading[1])}</h2>" if heading else ""
            following = next((c for c in cells[slot + 1 :] if notebooks.name_of(c)), cell)
            if notebooks.is_written(following):
                yield f'<section id="{escape(name)}">{prose.rendered(text)}</section>'
                yield f'<div class="rubric">{prose.rendered("".join(rubric))}</div>'
        elif not name.startswith("check") and cell.get("outputs"):
            yield _fold(f"What {name} showed them", _outputs(cell), False)


def _fold(summary: str, inside: str, is_open: bool) -> str:
    return f"<details {'open' * is_open}><summary>{escape(summary)}</summary>{inside}</details>"


def _cell(cell: NotebookNode) -> str:
    if cell.cell_type == "markdown":
        return feedback.as_html([cell])
    return f"<pre>{escape(notebooks.whole(cell))}</pre>{_outputs(cell)}"


def _outputs(cell: NotebookNode) -> str:
    shown = []
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if "image/png" in data:
            shown.append(
                f'<img alt="figure" src="data:image/png;base64,{escape(data["image/png"])}">'
            )
        else:
            lines = [output.get("text") or data.get("text/plain", ""), *output.get("traceback", [])]
            text = re.sub(r"\x1b\[[\d;]*m", "", "\n".join([*lines, output.get("evalue", "")]))
            shown.append(f"<pre>{escape(text.strip())}</pre>")
    return "".join(shown)


def _box(name: str, mark: Mark) -> str:
    given = mark.by_hand
    value = f"{given.score:g}" if given and given.score is not None else ""
    hint = "" if mark.automatic is None else f"{mark.automatic:g}"
    score = f'<input id="{escape(name)}" name="score" value="{value}" placeholder="{hint}" '
    score += 'inputmode="decimal" autocomplete="off">'
    return (
        f'<form data-cell="{escape(name)}">'
        + f"<label>Mark {score} of {mark.out_of:g}</label>" * bool(mark.out_of)
        + " <button>Keep this mark</button>" * bool(given and given.unchecked)
        + '<output></output><textarea name="comment" aria-label="Comment" placeholder="Comment">'
        + f"{escape(given.comment if given else '')}</textarea></form>"
    )
