"""The log of what was handed in, and of what the instructor has said. It is only added to."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from .people import Person
from .sheets import Sheet


@dataclass
class Version:
    """One file that a student sent."""

    name: str  # as they called it
    order: str = ""  # of attempts, by the system's own account: a later one sorts later
    address: str = ""  # how a file of feedback must be named, to get back to them
    assignment: str = ""  # "" if nothing says which
    work: str = ""  # the digest of what they wrote in it; "" if it cannot be graded
    answers: int = 0
    notes: list[str] = field(default_factory=list)
    team: str = ""  # a key for all who may have sent it together, and so share its marks
    kept: bool = False  # an older release graded it, so it counts whatever came before


@dataclass(eq=False)
class HandIn:
    """All that one sender has in one run, with the likeliest version last."""

    sender: Person
    versions: list[Version]
    notes: list[str] = field(default_factory=list)
    label: str = ""  # of a loose notebook: what, besides its address, may be its owner's name
    doubt: str = ""  # why the sender cannot be taken on trust
    system: str = ""  # "" for a folder, or a loose notebook


@dataclass(eq=False)
class Run:
    """One use of `grade` or `answer`."""

    number: int
    source: str
    assignment: str = ""  # the one that it is for
    hand_ins: list[HandIn] = field(default_factory=list)
    sheet: Sheet | None = None
    column: str = ""  # the sheet's column for the assignment; see Sheet.columns
    title: str = ""  # the system's own name or number for the assignment
    answers: dict[str, Any] = field(default_factory=dict)
    when: str = field(default_factory=lambda: f"{datetime.now():%Y-%m-%d at %H:%M}")

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Run":
        run = cls(**saved)
        run.sheet = saved["sheet"] and Sheet(**saved["sheet"])
        run.hand_ins = [HandIn(**one) for one in saved["hand_ins"]]
        for hand_in, one in zip(run.hand_ins, saved["hand_ins"], strict=True):
            hand_in.sender = Person(one["sender"]["name"], set(one["sender"]["keys"]))
            hand_in.versions = [Version(**version) for version in one["versions"]]
        return run

    def repeats(self, other: "Run") -> bool:
        said = [[r.assignment, r.hand_ins, r.sheet, r.column, r.answers] for r in (self, other)]
        return digest(said[0]) == digest(said[1])


def as_json(value: Any) -> str:
    def plainer(thing: Any) -> Any:
        return sorted(thing) if isinstance(thing, set) else vars(thing)

    return json.dumps(value, default=plainer, sort_keys=True)


def digest(value: Any) -> str:
    return hashlib.sha256(as_json(value).encode()).hexdigest()
