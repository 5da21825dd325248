"""Tell whether two names, with their keys, are surely one person.

A *key* is something that a student is known by, as "KIND:VALUE": "canvas:4021",
"email:jd@example.edu", "folder:Jane Doe". Keys decide. A name decides only where it fits one
student alone, and no key says otherwise.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache


@dataclass(eq=False)
class Person:
    name: str
    keys: set[str] = field(default_factory=set)

    def values(self, kind: str) -> list[str]:
        return sorted(key.partition(":")[2] for key in self.keys if key.startswith(f"{kind}:"))

    def conflicts(self, other: "Person") -> set[str]:
        """Return the kinds of key by which the two are different people."""
        kinds = [{key.partition(":")[0] for key in each.keys} for each in (self, other)]
        shared = kinds[0] & kinds[1] - {"file", "group", "row"}  # these may change
        return {kind for kind in shared if {*self.values(kind)}.isdisjoint(other.values(kind))}

    def may_be(self, other: "Person") -> bool:
        """A person can mistype an address or a folder's name, but no system mistypes its ids."""
        return self.conflicts(other) <= {"email", "id", "folder", "typed"}


def key(kind: str, value: str) -> set[str]:
    """Return a key in a set, which is empty if the value is."""
    return {f"{kind}:{value.strip().casefold()}"} if value.strip() else set()


def plain(name: str) -> str:
    """Spell accents one way, as macOS and Windows do not, and replace what cannot be printed."""
    composed = unicodedata.normalize("NFC", name)
    return "".join("_" if unicodedata.category(c) in ("Cc", "Cs") else c for c in composed)


def words(name: str) -> list[str]:
    """Drop case, accents and punctuation. The vowel signs of Hindi or Thai are no accents."""
    letters = re.sub(r"[\u0300-\u036f'’.-]", "", unicodedata.normalize("NFKD", name).casefold())
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters).split()


@cache
def spellings(name: str) -> frozenset[str]:
    """Return "janedoe" and "doejane" for "Jané Doe", and for "Doe, Jane"."""
    parts = words(name)
    return frozenset("".join(parts[k:] + parts[:k]) for k in range(len(parts)))


def likeness(name: str, other: str) -> float:
    """From 0 to 1. "Student 1" is nothing like "Student 2"."""
    numbers = [re.findall(r"\d+", each) for each in (name, other)]
    if all(numbers) and numbers[0] != numbers[1]:
        return 0
    own = "".join(words(name.partition("@")[0]))
    theirs = spellings(other.partition("@")[0])
    return max((SequenceMatcher(None, own, each).ratio() for each in theirs), default=0)


def by_key(stranger: Person, known: Sequence[Person]) -> Person | None:
    """If several have a key of theirs, prefer one with a key that lasts: Moodle's do not."""
    shared = [(one.keys & stranger.keys, one) for one in known if one.keys & stranger.keys]
    shared.sort(key=lambda pair: all(key.startswith("moodle") for key in pair[0]))
    return shared[0][1] if shared else None


def match(strangers: Sequence[Person], *circles: Sequence[Person]) -> dict[Person, Person]:
    """Return who each stranger surely is. Names are tried in each circle; the last has everyone."""
    found = {one: same for one in strangers if (same := by_key(one, circles[-1]))}
    ways: list[Callable[[str], Set[str]]] = [lambda name: {name}, spellings]
    for known, spelt in ((known, spelt) for known in circles for spelt in ways):
        claimed = set(found.values())
        forms = {one: spelt(one.name) for one in known if one not in claimed}
        fits = {
            stranger: [one for one in forms if forms[one] & own and not one.conflicts(stranger)]
            for stranger in strangers
            if stranger not in found and (own := spelt(stranger.name))
        }
        wanted = [one for candidates in fits.values() for one in candidates]
        found |= {s: only[0] for s, only in fits.items() if sum(map(wanted.count, only)) == 1}
    return found


def distinct_name(person: Person, others: Sequence[Person]) -> str:
    """A folder's name stands as it is. Any other must be fit to name a folder of feedback."""
    taken = {other.name for other in others}
    if f"folder:{person.name}" in person.keys and person.name not in taken:
        return person.name

    def fit(name: str) -> str:
        return re.sub(r'[/\\:*?"<>|]', "_", plain(name))[:60].strip(". ") or "student"

    name = fit(person.name)
    if any(fit(other).casefold() == name.casefold() for other in taken):
        name = f"{name} ({fit(lasting_key(person).partition(':')[2])})"
    while name.casefold() in map(str.casefold, taken):
        name += "+"
    return name


def lasting_key(person: Person) -> str:
    kinds = ("email", "canvas", "blackboard", "brightspace", "id")
    return min(person.keys, key=lambda key: ([not key.startswith(f"{k}:") for k in kinds], key))
