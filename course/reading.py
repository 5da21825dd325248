"""Read a submitted notebook, and the identity that its student typed into it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

IDENTITY_PROMPT = "double-click here, and replace these words with your email address"
IDENTITY_CELL = f"**Student:** {IDENTITY_PROMPT}"
MOST_MEGABYTES = 50

_IDENTITY = re.compile(r"\s*\**Student:\**(.*)", re.DOTALL)


class Unreadable(Exception):
    """A file that cannot be graded; the message says why, in a few words."""


@dataclass(frozen=True)
class Cell:
    """What we take from a submitted cell."""

    name: str
    is_code: bool
    source: str
    attachments: dict[str, Any]


@dataclass(frozen=True)
class Work:
    """A notebook's cells, apart from the one in which its student says who they are."""

    cells: list[Cell]
    identity: str  # an email address if they gave one, or else all that they typed
    name: str = ""  # what they typed beside an address


def is_notebook(path: Path) -> bool:
    return ".ipynb" in path.name.lower() or path.suffix.lower() == ".json"


def read(path: Path) -> Work:
    """Read no more of a notebook than we need, so that faults in the rest cost nothing."""
    try:
        if not path.is_file():
            raise OSError("not an ordinary file")
        if path.stat().st_size > MOST_MEGABYTES * 1e6:
            raise Unreadable(f"file over {MOST_MEGABYTES} MB")
        cells = cells_of(json.loads(path.read_bytes()))
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Unreadable("corrupt file") from None
    for cell in cells[:3]:
        if not cell.name and not cell.is_code and (typed := _IDENTITY.match(cell.source)):
            words = " ".join(typed[1][:1000].replace(IDENTITY_PROMPT, "").split()).strip("*`<> ")
            address = re.search(r"[\w.+'-]+@[\w-]+(\.[\w-]+)+", words)
            identity = address[0] if address else words[:100]
            name = words.replace(address[0], "")[:100] if address else ""
            return Work([other for other in cells if other is not cell], identity, name)
    return Work(cells, "")


def cells_of(notebook: dict[str, Any]) -> list[Cell]:
    return [_cell(cell) for cell in notebook["cells"]]


def _cell(cell: dict[str, Any]) -> Cell:
    name = ((cell.get("metadata") or {}).get("nbgrader") or {}).get("grade_id", "")
    source = "".join(cell.get("source") or "").replace("\r\n", "\n")
    source = source.encode(errors="replace").decode()
    pictures = {
        label: {kind: "".join(data) for kind, data in bundle.items() if kind.startswith("image/")}
        for label, bundle in (cell.get("attachments") or {}).items()
    }
    return Cell(str(name), cell.get("cell_type") == "code", source, pictures)
