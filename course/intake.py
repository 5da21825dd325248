"""Turn an export into an entry for the log. Submissions are only ever read."""

from collections import Counter, defaultdict
from contextlib import suppress

from nbformat import NotebookNode

from . import answers, notebooks, reading
from .exports import Export, File, Parcel
from .log import HandIn, Version
from .people import spellings
from .repair import attempted, likeness, repair
from .settings import family


def take_in(
    export: Export, handouts: dict[str, NotebookNode]
) -> tuple[list[HandIn], dict[str, NotebookNode]]:
    """Return what each sender handed in, and the repaired notebooks by their digests."""
    works: dict[str, NotebookNode] = {}
    by_sender: dict[frozenset[str], list[Parcel]] = defaultdict(list)
    for parcel in export.parcels:
        by_sender[frozenset(parcel.sender.keys)].append(parcel)
    files = (file for parcel in export.parcels for file in parcel.files)
    versions = {file: _version(file, handouts, works) for file in files}

    def hand_in(parcels: list[Parcel], doubt: str) -> HandIn:
        files = [file for parcel in parcels for file in parcel.files]
        files.sort(key=lambda file: (versions[file].answers, _saved(file, export.system)))
        notes = dict.fromkeys(note for parcel in parcels for note in parcel.notes)
        first, label = parcels[0], max(parcel.label for parcel in parcels)
        own = [versions[file] for file in files]
        return HandIn(first.sender, own, list(notes), label, doubt or first.doubt, first.system)

    found = []
    for parcels in by_sender.values():
        if parcels[0].system or _surely_one_student(parcels, versions):
            found.append(hand_in(parcels, ""))
        else:
            doubt = f"one of {len(parcels)} notebooks that say they are {parcels[0].sender.name}'s"
            found += [hand_in([p], f"{p.files[0].name} is {doubt}") for p in parcels]
    return found, works


def commonest(hand_ins: list[HandIn]) -> list[str]:
    """Return the assignment that most have worked on, or several if there is a tie."""
    votes = {(one, v.assignment, v.answers > 0) for one in hand_ins for v in one.versions}
    counts = Counter((name, worked) for _, name, worked in votes if name)
    ranks = {name: (counts[name, True], counts[name, False]) for name, _ in sorted(counts)}
    return list({family(n): n for n in ranks if ranks[n] == max(ranks.values())}.values())


def _surely_one_student(parcels: list[Parcel], versions: dict[File, Version]) -> bool:
    """A friend's notebook, copied to start from, still has the friend's address in it."""
    if len(parcels) == 1 or parcels[0].sender.values("folder"):
        return True
    labels = {min(spellings(parcel.label), default="") for parcel in parcels}
    own = [versions[file] for parcel in parcels for file in parcel.files]
    works = {(family(version.assignment), version.work) for version in own if version.answers}
    if len(labels - {""}) > 1:
        return False
    return "" not in labels or len(works) == len(dict(works))


def _saved(file: File, system: str) -> float:
    with suppress(OSError):
        return 0 if system else file.path.stat().st_mtime  # in an export, that of the download
    return 0


def _version(
    file: File, handouts: dict[str, NotebookNode], works: dict[str, NotebookNode]
) -> Version:
    version = Version(file.name, file.order, file.address, team=file.team)
    if not reading.is_notebook(file.path):
        version.notes = [f"ignored {file.name}: not a notebook"]
        return version
    try:
        cells = reading.read(file.path).cells
    except reading.Unreadable as error:
        version.assignment = next((name for name in handouts if name in file.name), "")
        version.notes = [f"{error}: {file.name}"]
        return version
    signs, name = max((likeness(cells, ours), name) for name, ours in handouts.items())
    if not signs:
        version.notes = [f"ignored {file.name}: not one of the assignments"]
        return version
    notebook, version.notes = repair(cells, handouts[name])
    slots = [k for k, cell in enumerate(notebook.cells) if notebooks.is_written(cell)]
    beside = any(answers.written(notebook, slot) for slot in slots)
    version.assignment, version.answers = name, attempted(cells, handouts[name]) or int(beside)
    version.work = answers.work_digest(name, notebook)
    works[version.work] = notebook
    return version
