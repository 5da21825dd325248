"""Work out, from the log, which notebook counts for each student and assignment."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .log import HandIn, Run, Version
from .people import Person, lasting_key
from .questions import Questions
from .roll import Roll
from .settings import family


class Attempt(NamedTuple):
    run: Run
    system: str
    version: Version

    def __str__(self) -> str:
        when = f" of {self.version.order[:19]}" * ("-" in self.version.order)
        return f"{self.version.name}{when}"


@dataclass(eq=False)
class Entry:
    """One student's work on one assignment."""

    student: Person
    assignment: str
    attempts: list[Attempt] = field(default_factory=list)  # each counted until the next came
    seen: set[str] = field(default_factory=set)  # every work that has been handed in
    notes: list[str] = field(default_factory=list)  # on the latest hand-in
    address: str = ""
    question: str = ""  # the name of an open one, on which the mark hangs

    def keys(self) -> set[str]:
        """Return what a mark for this work may be filed under."""
        return self.student.keys | {attempt.version.team for attempt in self.attempts} - {""}


class Standing:
    """All that follows from some runs. To undo a run is to leave it out of them."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs, self.questions = runs, Questions(runs)
        self.roll = Roll(runs, self.questions)
        self._entries: dict[tuple[Person, str], Entry] = {}
        for run in runs:
            for one in run.hand_ins:
                for student in self.roll.owners[one]:
                    self._enter(student, one, run)
        self.entries = sorted(
            self._entries.values(), key=lambda e: (e.assignment, e.student.name.casefold())
        )

    def _entry(self, student: Person, assignment: str) -> Entry:
        return self._entries.setdefault((student, assignment), Entry(student, assignment))

    def _enter(self, student: Person, one: HandIn, run: Run) -> None:
        usable: dict[str, list[Attempt]] = defaultdict(list)
        versions = one.versions
        if one in self.roll.unaddressed:
            versions = [replace(version, address="") for version in versions]
        for version in versions:
            if version.work:
                usable[version.assignment].append(Attempt(run, one.system, version))
        faults = [note for version in one.versions if not version.work for note in version.notes]
        for name in [name for name in usable if family(name) != family(run.assignment)]:
            if not self._belongs(student, usable[name], run):
                stray = usable.pop(name)[-1]
                faults.append(f"not graded: {stray} is {name}, and came among {run.assignment}")
        for name, attempts in usable.items():
            entry = self._entry(student, name)
            entry.notes = [*self._choose(entry, attempts), *faults, *one.notes]
            if family(name) != family(run.assignment) and not attempts[0].version.kept:
                entry.notes.append(f"came among {run.assignment}, in {run.source}")
        if not usable:
            entry = self._entry(student, run.assignment)
            kept = ["the marks are those of an earlier submission"] * bool(entry.attempts)
            entry.notes = ["no notebook to grade", *faults, *one.notes, *kept]
            entry.address = entry.address or next((v.address for v in versions), "")

    def _belongs(self, student: Person, attempts: list[Attempt], run: Run) -> bool:
        """An export is for one assignment. A folder may mix them, but changes no mark unasked."""
        stray = attempts[-1]
        name, work = stray.version.assignment, stray.version.work
        entry = self._entries.get((student, name))
        if stray.version.kept or stray.system or not stray.version.answers:
            return stray.version.kept
        if entry is None or not entry.attempts or work in entry.seen:
            return True
        text = f"In {run.source}, {student.name} has another {name}, among {run.assignment}."
        choices = {"leave their mark as it is": False, f"grade {stray}": True}
        return bool(self.questions.ask(f"stray {lasting_key(student)} {work}", text, choices))

    def _choose(self, entry: Entry, attempts: list[Attempt]) -> list[str]:
        """Take the latest attempt that has any answer, asking if nothing says which that is."""
        now, system = entry.attempts[-1] if entry.attempts else None, attempts[0].system
        answered = [one for one in attempts if one.version.answers] or attempts[-1:]
        latest = max(one.version.order for one in answered)
        rivals = {one.version.work: one for one in answered if one.version.order == latest}
        counted = f"{len(attempts)} versions; graded " * (len(attempts) > 1)
        seen, entry.seen = entry.seen, entry.seen | {one.version.work for one in attempts}
        if now and now.version.answers and not attempts[0].version.kept:
            if not answered[0].version.answers:
                return ["ignored an untouched copy; the marks are those of an earlier submission"]
            ordered = bool(latest and now.version.order) and system == now.system
            if ordered and latest < now.version.order:
                return ["ignored an attempt that is older than the one already graded"]
            if not ordered or latest == now.version.order:
                # The old notebook may have been sent again, or it may be the old download.
                names = {(one.version.work, one.version.name) for one in entry.attempts}
                renamed = any((work, one.version.name) not in names for work, one in rivals.items())
                doubtful = (system == now.system and not ordered) if system else renamed
                new = {work: one for work, one in rivals.items() if work not in seen}
                if not new and now.version.work in rivals:
                    entry.address = rivals[now.version.work].version.address or entry.address
                    return [*now.version.notes, *[f"{counted}{now}"] * bool(counted)]
                if not new and not doubtful:
                    return [f"{attempts[-1]} was handed in before; {now} replaced it, and stands"]
                # And an export may be older than what was given by hand.
                if not new or (system and system != now.system):
                    rivals = (new or rivals) | {now.version.work: now}
                else:
                    rivals = new
        chosen = list(rivals.values())[-1]
        self.questions.open.pop(entry.question, None)
        entry.question = ""
        if len(rivals) > 1:
            name = f"which {' '.join(sorted(rivals))} {attempts[0].run.number}"
            text = f"Which of {entry.student.name}'s notebooks for {entry.assignment} counts?"
            choices = {
                f"{one}, in {one.run.source} (run {one.run.number}), with {one.version.answers} "
                f"answers [{work[:6]}]": work
                for work, one in reversed(rivals.items())
            }
            told = self.questions.ask(name, text, choices)
            chosen, entry.question = rivals.get(told, chosen), name * (told is None)
        if chosen is not now:
            entry.attempts.append(chosen)
        entry.address = chosen.version.address or entry.address or answered[-1].version.address
        return [*chosen.version.notes, *[f"{counted}{chosen}"] * bool(counted)]
