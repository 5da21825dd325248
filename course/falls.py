"""Notice every mark that has gone down since it was last reported, whatever lowered it."""

from typing import Any

from .marks import Paper
from .people import Person
from .records import Records


class Ledger:
    """For each submission, its marks as last reported, and their latest fall.

    `cause` is what the command in hand has done, if it was not to grade or to mark.
    """

    def __init__(self, records: Records, cause: str = "") -> None:
        self._records, self._cause = records, cause
        self._before: list[dict[str, Any]] = records.read("reported", [])
        self.earlier = {(was["student"], was["assignment"]) for was in self._before}
        self._now: list[dict[str, Any]] = []

    def note(self, student: Person, assignment: str, paper: Paper | None) -> list[str]:
        """Enter a submission's marks. A fall is reported until those marks are as they were."""
        marks = {name: mark.score or 0 for name, mark in paper.marks().items()} if paper else {}
        now: dict[str, Any] = {
            "student": student.name,
            "keys": student.keys,
            "assignment": assignment,
            "work": paper and paper.attempt.version.work,
            "fingerprint": paper and paper.notebook.metadata.graded.fingerprint,
            "marks": marks,
            "fall": None,
        }
        self._now.append(now)
        for before in self._before:
            if before["assignment"] == assignment and student.keys & {*before["keys"]}:
                self._before.remove(before)
                now["fall"] = self._fall(before, now)
                break
        lower = [
            f"{name} from {mark:g} to {marks.get(name, 0):g}"
            for name, mark in (now["fall"]["from"] if now["fall"] else {}).items()
            if marks.get(name, 0) < mark
        ]
        if not lower:
            return []
        fall = now["fall"]
        totals = f"the total went from {sum(fall['from'].values()):g} to {fall['total']:g}"
        return [f"MARKS FELL because {fall['cause']}: {', '.join(lower)}, and {totals}"]

    def _fall(self, before: dict[str, Any], now: dict[str, Any]) -> Any:
        if all(now["marks"].get(name, 0) >= mark for name, mark in before["marks"].items()):
            return before["fall"]
        if now["work"] != before["work"]:
            cause = "another notebook was graded"
        elif now["fingerprint"] != before["fingerprint"]:
            cause = "the tests or settings changed"
        else:
            cause = "they were changed by hand"
        total = sum(now["marks"].values())
        return {"from": before["marks"], "total": total, "cause": self._cause or cause}

    def gone(self) -> list[str]:
        """List the submissions that were reported last time, and have not been entered now."""
        return [
            f"{was['student']}, {was['assignment']}: "
            f"REMOVED, with a total of {sum(was['marks'].values()):g}"
            for was in self._before
        ]

    def save(self) -> None:
        self._records.write("reported", self._now)
