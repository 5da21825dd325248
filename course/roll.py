"""Work out, from the log, who the students are and whose each hand-in is."""

from collections import defaultdict
from collections.abc import Sequence

from . import people
from .log import HandIn, Run, digest
from .people import Person, key, spellings, words
from .questions import Questions
from .settings import family

_ALIKE = 0.8  # as "Annie Lee" and "Ann Lee" are, and "Bo Lee" is not


class Roll:
    """`rows` has the student in each row of each run's sheet, and `owners` those of each hand-in.

    Every sheet is read first, so that a late one puts right what was unknown before it.
    """

    def __init__(self, runs: Sequence[Run], questions: Questions) -> None:
        self.students: list[Person] = []
        self.rows: dict[Run, dict[int, Person]] = {}
        self.owners: dict[HandIn, list[Person]] = {}
        self.unaddressed: set[HandIn] = set()  # whose file's name would misdirect its feedback
        self._listed: dict[Run, dict[int, Person]] = {}
        self._runs, self._questions = runs, questions
        self._met: dict[Person, None] = {}  # by the run in hand
        self._sent: dict[Person, list[HandIn]] = defaultdict(list)
        for run in runs:
            self._read_sheet(run)
        for run in runs:
            self._met |= dict.fromkeys(self.rows[run].values())
            self._read_senders(run)
        self._give_names()

    def _read_sheet(self, run: Run) -> None:
        rows = run.sheet.people().items() if run.sheet else []
        listed = self._listed[run] = {row: _within(run, person) for row, person in rows}
        found, self.rows[run] = people.match(list(listed.values()), self.students), {}
        for row, person in listed.items():
            twice = found.get(person) in self.rows[run].values()
            self.rows[run][row] = self._enrol(person, None if twice else found.get(person))

    def _read_senders(self, run: Run) -> None:
        senders, doubts = {}, {}
        for one in run.hand_ins:
            if members := self._group(one, run):
                self.owners[one] = members
            elif doubt := one.doubt or self._doubt(one, run):
                doubts[one] = doubt
            else:
                senders[one] = _within(run, one.sender)
        self.unaddressed.update(one for one in run.hand_ins if one not in senders)
        found = people.match(list(senders.values()), list(self._met), self.students)
        free = [student for student in self.students if student not in found.values()]
        for one, sender in senders.items():
            told = self._questions.answers.get(_question(sender))
            if told is None and sender in found:
                self.owners[one] = [self._enrol(sender, found[sender])]
            else:
                self.owners[one] = self._stranger(sender, free, run)
        for one, doubt in doubts.items():
            self.owners[one] = self._doubtful(one, doubt, run)
        for one in run.hand_ins:
            self._met |= dict.fromkeys(self.owners[one])
            for student in self.owners[one]:
                self._sent[student].append(one)

    def _worksheet(self, one: HandIn, run: Run) -> Run | None:
        """Return the run with Moodle's sheet as it was for a hand-in, since groups change."""
        nearest = sorted(
            self._runs, key=lambda r: (r.number > run.number, abs(r.number - run.number))
        )
        same = (r for r in nearest if family(r.assignment) == family(run.assignment))
        return next((r for r in same if r.sheet and r.sheet.system == one.system == "Moodle"), None)

    def _group(self, one: HandIn, run: Run) -> list[Person]:
        if not (other := self._worksheet(one, run)) or not other.sheet:
            return []
        own, sheet = spellings(one.sender.name), other.sheet
        return [
            s for row, s in self.rows[other].items() if own & spellings(sheet.cell(row, "group"))
        ]

    def _doubt(self, one: HandIn, run: Run) -> str:
        """Say why a sender's key may be somebody else's."""
        sender = one.sender
        if other := self._worksheet(one, run):
            listed = people.by_key(_within(run, sender), list(self._listed[other].values()))
            if listed and not spellings(listed.name) & spellings(sender.name):
                return f"{sender.name}'s folder has the number of {listed.name}, as a group's may"
        typed = not (one.system or sender.values("folder") or sender.values("named"))
        if not typed or not (student := people.by_key(sender, self.students)):
            return ""
        # A friend's notebook, copied to start from, still has the friend's address in it.
        named = [s for s in self.students if spellings(s.name) & spellings(one.label)]
        if named and student not in named:
            return f"{one.versions[-1].name} is named for {one.label}, but says {sender.name}"
        before = [v for other in self._sent[student] for v in other.versions if v.answers]
        known = " ".join([student.name, *(other.label for other in self._sent[student])])
        for version in one.versions * {*words(known)}.isdisjoint(words(one.label)):
            same = {v.work for v in before if family(v.assignment) == family(version.assignment)}
            if version.answers and same and version.work not in same:
                return f"{version.name} is a second notebook that says it is {sender.name}'s"
        return ""

    def _stranger(self, sender: Person, free: list[Person], run: Run) -> list[Person]:
        """Ask if a sheet ought to have them, or if somebody has much the same name."""
        listed = {student for rows in self.rows.values() for student in rows.values()}
        candidates = [student for student in self.students if student.may_be(sender)]
        suspects = [
            student
            for student in candidates
            if student in listed
            or (student in free and people.likeness(sender.name, student.name) >= _ALIKE)
        ]
        # Whoever had marks before the question could arise keeps them while it is open.
        upgraded = bool(sender.values("named"))
        if _question(sender) not in self._questions.answers and not suspects:
            return [self._enrol(sender, None)]
        told_apart = f" [{min(sender.keys)}]" * (not sender.values("folder"))
        text = f"Who is {sender.name}{told_apart}, in {run.source}?"
        owners = self._ask(sender, text, candidates, [sender])
        if owners is None and (upgraded or not any(student in self._met for student in suspects)):
            return [self._enrol(sender, None)]
        return owners or []

    def _doubtful(self, one: HandIn, doubt: str, run: Run) -> list[Person]:
        """The answer holds for these files alone, since their key is not to be trusted."""
        files = digest([(version.name, version.work) for version in one.versions])[:8]
        claimed = not one.system and not one.sender.values("folder")
        name = one.label or (one.versions[-1].name if claimed else one.sender.name)
        sender = Person(name, key("file", f"{one.sender.name} {files}"))
        unknown = [one.sender] * (claimed and not people.by_key(one.sender, self.students))
        text = f"In {run.source}, {doubt}. Whose is it?"
        likely = sorted(self.students, key=lambda student: student.keys.isdisjoint(one.sender.keys))
        return self._ask(sender, text, likely, [*unknown, sender]) or []

    def _ask(
        self, sender: Person, text: str, known: list[Person], new: list[Person]
    ) -> list[Person] | None:
        def choice(person: Person) -> list[str]:
            return [person.name, people.lasting_key(person)]

        ranked = sorted(known, key=lambda student: -people.likeness(sender.name, student.name))
        old = [(f"{one.name} [{people.lasting_key(one)}]", choice(one)) for one in ranked]
        fresh = [(f"a new student, {one.name}", choice(one)) for one in new]
        choices = dict([*old[:3], *fresh, ("nobody: do not grade it", []), *old[3:]])
        told = self._questions.ask(_question(sender), text, choices)
        if not told:
            return None if told is None else []
        chosen = Person(told[0], {told[1]})
        student = self._enrol(chosen, people.match([chosen], self.students).get(chosen))
        return [self._enrol(sender, student)]

    def _enrol(self, person: Person, student: Person | None) -> Person:
        """Give their keys to `student`, or to a new one. A key never leads to two people."""
        if student is None:
            self.students.append(student := Person(person.name))
        if keys := person.keys - student.keys:
            for other in self.students:
                if other.keys - keys:
                    other.keys -= keys
            student.keys |= keys
        return student

    def _give_names(self) -> None:
        """A student keeps the name by which the first run that had them knew them best."""
        named: dict[Person, None] = {}
        for student in self.students:
            if kept := student.values("named"):
                student.name, named[student] = kept[0], None
        for run in self._runs:
            sent = {s: one.sender for one in run.hand_ins for s in self.owners[one]}
            names = {s: sender.name for s, sender in sent.items() if sender.keys <= s.keys}
            for row, student in self.rows[run].items():
                if student not in names or not sent[student].values("folder"):
                    names[student] = self._listed[run][row].name
            new = {s: Person(names.get(s, s.name), s.keys) for s in {**sent, **names}}
            new = {student: person for student, person in new.items() if student not in named}
            for student, person in new.items():
                others = [*named, *(other for other in new.values() if other is not person)]
                student.name, named[student] = people.distinct_name(person, others), None


def _within(run: Run, person: Person) -> Person:
    """Moodle numbers its students afresh for each assignment."""
    scope = f"moodle {family(run.assignment)}:"
    return Person(person.name, {key.replace("moodle:", scope, 1) for key in person.keys})


def _question(sender: Person) -> str:
    return f"who {min(sender.keys)}"
