"""Recognise a download of submissions by its layout, and sort its files by who sent them."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from . import reading
from .people import Person, key, plain, words
from .settings import CourseError
from .zips import unpack

_PATTERNS = {
    "Moodle": r"(?P<name>.*?)(_(?P<id>\d+))?_assignsubmission_[a-z]+(_(?P<file>.*))?",
    "Blackboard": r"(?P<owner>.+_.+)_[^_\d]+_(?P<order>\d{4}(-\d\d){5})(\.txt|_(?P<file>.*))",
    "Brightspace": r"(?P<folder>(?P<id>\d+)-(?P<title>\d+) - (?P<name>.+?) ?- "
    r"(?P<date>[^-]*\d{4}[^-]*?))( - (?P<file>.*))?",
    "Canvas": r"(?P<name>(?:(?!_\d+_)[^\s.])*?)_(?P<late>(LATE|late)_)?(?P<id>\d+)_"
    r"((?P<order>\d+)_(?P<file>.*)|(text|link)\.html)",
}
_METADATA = "submission_metadata.yml"
# Two long numbers, or a date, in most names: some system made these, and they will not last.
_MACHINE_MADE = r"\d{4,}\D+\d{4,}|\d{4}-\d\d-\d\d|^(LATE_)?anon_|^submission_\d+$"
_NOT_A_STUDENT = r"(week|assignment|homework|hw|submissions?|export)[\W_]*\d*"
_NOT_A_NAME = (
    r"(week|assignment|homework|hw|submissions?|export|attempt|version|v)?\d{0,3}"
    r"|copy|of|untitled\d*|final|draft|old|new|fixed|late|my|mine|work|notebook|solutions?"
)


@dataclass(frozen=True)
class File:
    """See log.Version."""

    path: Path
    name: str
    order: str = ""
    address: str = ""
    team: str = ""


@dataclass
class Parcel:
    """See log.HandIn."""

    sender: Person
    files: list[File]
    notes: list[str] = field(default_factory=list)
    label: str = ""
    doubt: str = ""
    system: str = ""


@dataclass
class Export:
    system: str  # "" for folders, and for loose notebooks
    parcels: list[Parcel]
    notes: list[str] = field(default_factory=list)  # on files that belong to nobody
    title: str = ""  # the system's name for the assignment


@contextmanager
def opened(path: Path) -> Iterator[Path]:
    """Yield `path` if it is a folder, or else a temporary folder with the zip's files in it."""
    if path.is_dir():
        yield path
        return
    with TemporaryDirectory() as scratch:
        unpack(path, folder := Path(scratch))
        wrapper = _entries(folder)
        # A folder that was zipped whole is unwrapped; one student's own folder is not.
        whole = len(wrapper) == 1 and wrapper[0].is_dir() and not _system_of(wrapper, ())
        yield wrapper[0] if whole else folder


def read_export(folder: Path, assignments: Collection[str], students: Collection[str]) -> Export:
    """`students` are the names of the folders that have been graded before."""
    entries = _entries(folder)
    if not entries:
        raise CourseError(f"{folder} is empty; it should have a folder for each student")
    for place in (folder, *(entries if len(entries) == 1 else [])):
        if (place / _METADATA).is_file():
            return _gradescope(place)
    if not (system := _system_of(entries, assignments)):
        _refuse_other_layouts(entries, assignments, students)
        return _folders(entries, assignments, students)

    named = _named_as(system, entries, assignments)
    export = _READERS[system](named)
    for parcel in export.parcels:
        parcel.system = system
    for stray in (entry for entry in entries if entry not in named):
        if any(map(reading.is_notebook, _files(stray))):
            (parcel,) = _folders([stray], assignments, students).parcels
            parcel.doubt = f"{plain(stray.name)} is not named as {system} names a submission"
            export.parcels.append(parcel)
        elif stray.name != "index.html":  # Brightspace's list of the files
            export.notes.append(f"ignored {plain(stray.name)}: not a submission")
    return export


def _named_as(
    system: str, entries: list[Path], assignments: Collection[str]
) -> dict[Path, re.Match[str]]:
    """In lee_20271234_1_sampling.ipynb, the 1 is no file's id but part of an assignment's name."""
    ours = tuple(name.replace("-", "_") for name in assignments)
    return {
        entry: match
        for entry in entries
        if (match := re.fullmatch(_PATTERNS[system], plain(entry.name)))
        and (entry.is_file() or system in ("Moodle", "Brightspace"))
        and not (system == "Canvas" and f"{match['order']}_{match['file']}".startswith(ours))
    }


def _system_of(entries: list[Path], assignments: Collection[str]) -> str:
    """A student might name a file as Canvas does by chance, so there most files must agree."""
    for system in _PATTERNS:
        named = _named_as(system, entries, assignments)
        others = [e for e in entries if e not in named and (e.is_dir() or reading.is_notebook(e))]
        if len(named) > len(others) * (system == "Canvas"):
            return system
    return ""


def _canvas(named: dict[Path, re.Match[str]]) -> Export:
    parcels = []
    for path, match in named.items():
        order = match["order"] or ""
        address = f"{match['name']}_{match['id']}_{order}_feedback.ipynb" if order else ""
        file = File(path, match["file"] or "a text entry or link", order.zfill(20), address)
        sender = Person(match["name"], key("canvas", match["id"]))
        parcels.append(Parcel(sender, [file], ["late"] * bool(match["late"])))
    return Export("Canvas", parcels)


def _moodle(named: dict[Path, re.Match[str]]) -> Export:
    parcels = []
    for entry, match in named.items():
        name = f"Participant {match['id']}" if match["name"] == "Participant" else match["name"]
        keys = key("moodle", match["id"]) if match["id"] else key("group", name)
        folder = f"{match['name']}_{match['id']}_assignsubmission_file"
        old = entry.is_dir() and entry.name.endswith("_")
        address = f"{folder}{'_' * old}/feedback.html"
        names = {p: plain(p.name) if entry.is_dir() else match["file"] or "" for p in _files(entry)}
        files = [File(path, own, "", address, f"team:{folder}") for path, own in names.items()]
        parcels.append(Parcel(Person(name, keys), files))
    return Export("Moodle", parcels)


def _blackboard(named: dict[Path, re.Match[str]]) -> Export:
    """A title and a username may both hold underscores, so ask the receipt where one ends."""
    people = {}
    for path, match in named.items():
        if match["file"] is None:
            receipt = ""
            with suppress(OSError):
                receipt = path.read_text("utf-8-sig", "replace")
            line = re.match(r"[^:\n]*:\s*(.*) \((.+)\)\s*$", receipt.partition("\n")[0])
            if line and match["owner"].endswith(f"_{line[2]}"):
                people[match["owner"]] = line[1], line[2]
    owners = {match["owner"] for match in named.values()}
    titles = [owner.removesuffix(f"_{user}") for owner, (_, user) in people.items()]
    title = titles[0] if titles else min((owner.rpartition("_")[0] for owner in owners), key=len)
    parcels = []
    for path, match in named.items():
        user = match["owner"].removeprefix(f"{title}_")
        name, user = people.get(match["owner"], (user, user))
        address = f"{name} ({user}).html".replace("/", "_")
        files = [File(path, match["file"], match["order"], address)] if match["file"] else []
        parcels.append(Parcel(Person(name, key("blackboard", user)), files))
    return Export("Blackboard", parcels, title=title)


def _brightspace(named: dict[Path, re.Match[str]]) -> Export:
    parcels = []
    for entry, match in named.items():
        order, address = "", f"{match['folder']}/feedback.html"
        with suppress(ValueError):  # a date in another form puts the attempts in no order
            date = re.sub(r"(\d):?(\d\d [AP]M)$", r"\1:\2", match["date"])
            order = datetime.strptime(date, "%b %d, %Y %I:%M %p").isoformat()
        files = [File(p, match["file"] or plain(p.name), order, address) for p in _files(entry)]
        parcels.append(Parcel(Person(match["name"], key("brightspace", match["id"])), files))
    return Export("Brightspace", parcels, title=match["title"])


_READERS = {
    "Canvas": _canvas,
    "Moodle": _moodle,
    "Blackboard": _blackboard,
    "Brightspace": _brightspace,
}


def _gradescope(folder: Path) -> Export:
    export = Export("Gradescope", [])
    try:
        text = re.sub(r"(?m)^\.\.\.$", "", (folder / _METADATA).read_text("utf-8-sig"))
        listed = dict(yaml.load(text, yaml.BaseLoader))  # which builds only strings
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise CourseError(f"cannot read Gradescope's {_METADATA}: {error!r}") from None
    for entry in (entry for entry in _entries(folder) if entry.name != _METADATA):
        order, senders = "", []
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            about = listed[entry.name]
            for one in about[":submitters"]:
                keys = key("email", one.get(":email", "")) or key("id", one.get(":sid", ""))
                senders.append(Person(one[":name"], keys or key("typed", one[":name"])))
            sent = datetime.fromisoformat(re.sub(r" (?=Z|[+-]\d)", "", about[":created_at"]))
            sent = sent.replace(tzinfo=sent.tzinfo or UTC).astimezone(UTC)
            order = sent.isoformat(timespec="microseconds")
        team = f"team:{sorted(min(one.keys) for one in senders)}" * (len(senders) > 1)
        files = [File(path, plain(path.name), order, team=team) for path in _files(entry)]
        export.parcels += [Parcel(sender, files, system="Gradescope") for sender in senders]
        if not senders:
            export.notes.append(f"not graded: {_METADATA} names nobody for {plain(entry.name)}")
    return export


def _folders(
    entries: list[Path], assignments: Collection[str], students: Collection[str]
) -> Export:
    """A folder is named for its student. A loose notebook says who they are, or is named so too."""
    export = Export("", [])
    typed = {entry: _typed(entry) for entry in entries}
    for entry in entries:
        name = plain(entry.name if entry.is_dir() else entry.stem)
        parcel = Parcel(
            Person(name, {f"folder:{name}"}), [File(p, plain(p.name)) for p in _files(entry)]
        )
        if entry.is_dir() or name in students:
            export.parcels.append(parcel)
            continue
        if not reading.is_notebook(entry):
            export.notes.append(f"ignored {plain(entry.name)}: not a notebook")
            continue
        if (work := typed[entry]).identity:
            # A name is no id: a roster would not have it as one.
            kind = "typed" if " " in work.identity else "email" if "@" in work.identity else "id"
            parcel.sender = Person(work.identity, key(kind, work.identity))
            parcel.label = _label(work.name, assignments) or _label(name, assignments)
        elif (
            any(work.identity for work in typed.values())
            or not _label(name, assignments)
            or re.search(_MACHINE_MADE, name)
        ):
            parcel.doubt = f"{plain(entry.name)} does not say whose it is"
        export.parcels.append(parcel)
    return export


def _refuse_other_layouts(
    entries: list[Path], assignments: Collection[str], students: Collection[str]
) -> None:
    for entry in entries:
        is_zip = entry.suffix.lower() == ".zip" and all(e.suffix.lower() == ".zip" for e in entries)
        if is_zip or (entry.is_dir() and _is_a_class(entry, assignments, students)):
            raise CourseError(
                f"{plain(entry.name)} looks like a whole class's submissions, not one student's; "
                f"give that {'zip' if is_zip else 'folder'} itself, not the folder that holds it"
            )
    anonymous = [e for e in entries if plain(e.name) not in students and not _typed(e).identity]
    made = [entry for entry in anonymous if re.search(_MACHINE_MADE, entry.name)]
    if 2 * len(made) > len(entries):
        raise CourseError(
            f"this layout is not recognised: {plain(made[0].name)} is not a student's name, nor "
            f"named as {', '.join(_PATTERNS)} or Gradescope name a submission that is not "
            "anonymous. Put the notebooks in a folder for each student"
        )


def _is_a_class(folder: Path, assignments: Collection[str], students: Collection[str]) -> bool:
    inside = _entries(folder)
    holders = [one for one in inside if one.is_dir() and any(map(reading.is_notebook, _files(one)))]
    people = [one for one in holders if _label(one.name, assignments)]
    loose = [one for one in inside if one.is_file() and reading.is_notebook(one)]
    named = [one for one in loose if _label(one.stem, assignments)]
    alone = folder.name not in students and len(_entries(folder.parent)) == 1
    owners = {match["id"] for match in _named_as("Canvas", inside, assignments).values()}
    return bool(
        re.fullmatch(_NOT_A_STUDENT, folder.name, re.IGNORECASE)
        or (len(people) > 1 and not loose)
        or any(plain(one.stem) in students and one.stem != folder.name for one in (*people, *loose))
        or len({_typed(one).identity.casefold() for one in loose} - {""}) > 2
        or (alone and len(named) > 2 and len(loose) == len(inside))
        or len(owners) > 1
        or (_system_of(inside, assignments) not in ("", "Canvas") and len(inside) > 2)
        or (folder / _METADATA).exists()
    )


def _label(name: str, assignments: Collection[str]) -> str:
    """Return the words that might name a person. "Copy of 1-sampling (2)" has none."""
    for assignment in assignments:
        name = re.sub(re.sub(r"\W", ".?", assignment), " ", name, flags=re.IGNORECASE)
    parts = re.split(r"[\s_,()<>-]+", name)
    return " ".join(p for p in parts if not re.fullmatch(_NOT_A_NAME, "".join(words(p))))


def _typed(path: Path) -> reading.Work:
    with suppress(reading.Unreadable):
        if path.is_file() and reading.is_notebook(path):
            return replace(reading.read(path), cells=[])
    return reading.Work([], "")


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if _is_visible(path.name))


def _files(entry: Path) -> list[Path]:
    if not entry.is_dir():
        return [entry]
    inside = (p for p in entry.rglob("*") if all(map(_is_visible, p.relative_to(entry).parts)))
    return sorted(path for path in inside if not path.is_dir())


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "__MACOSX", "__pycache__"))
