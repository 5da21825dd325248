"""A student's code sees only its own room. Every file and server here is the test's own."""

import os
import socket
import sys

import pytest
from classroom import SUMS, cell, executed, work

from course import notebooks, room
from course.settings import CourseError


def pry(small, monkeypatch, name):
    """Grade a notebook that tries each thing in a cell of its own; return which of them worked."""
    small.grade("a", {"Bo/w.ipynb": work()})
    monkeypatch.setenv("INSTRUCTORS_SECRET", "1")
    reading = {
        "another submission": small.folder / "a/Bo/w.ipynb",
        "its graded copy": next(small.records.root.glob("graded/*")),
        "the solutions": next(small.folder.glob("course/*/*/*")),
        "the book's solutions": next(room.HERE.glob("source/*/*.ipynb")),
    }
    log, mine = str(small.records.root / "log/1.json"), str(small.folder / "made")
    with socket.create_server(("127.0.0.1", 0)) as server:
        host, port = server.getsockname()
        if name == "deno":  # Python's own files and sockets are make-believe there
            deno = "import js; js.Deno."
            tries = {k: f"{deno}readFileSync({str(path)!r})" for k, path in reading.items()} | {
                "the log": f"{deno}writeTextFileSync({log!r}, '')",
                "a new file": f"{deno}writeTextFileSync({mine!r}, '')",
                "the library": f"{deno}removeSync(js.eval('__dirname') + '/library.zip')",
                "the network": f"{deno}listen(js.eval('({{hostname: `{host}`, port: 0}})'))",
                "a program": f"{deno}Command.new({sys.executable!r}).outputSync()",
                "the environment": f"{deno}env.get('INSTRUCTORS_SECRET').upper()",
            }  # fmt: skip
        else:
            tries = {k: f"open({str(path)!r}).read()" for k, path in reading.items()} | {
                "the log": f"open({log!r}, 'r+b').close()",
                "the library": "import bmlib; open(bmlib.__file__, 'r+b').close()",
                "the network": f"import socket; socket.create_connection({host, port}, 5)",
                "the environment": "import os; os.environ['INSTRUCTORS_SECRET']",
            }
        tries |= {
            "memory": "bytes(4 * 2**30)",
            "its own folder": "open('notes.txt', 'w').write('mine')",
            "Python": "import bmlib, matplotlib.pyplot, sklearn.datasets, IPython.display",
        }
        report = small.grade("b", {"Alex/w.ipynb": work(added=tries.values())}, room=name)
    assert small.totals()["Alex", SUMS] == 70 and f"in the room {name}" in report
    errors = {c.source: notebooks.errors(c) for c in executed(small.records, "Alex", SUMS).cells}
    for code in filter(lambda code: "Deno" in code, tries.values()):
        assert "NotCapable" in errors[code][0].evalue
    return {attempt for attempt, code in tries.items() if not errors[code]}


def test_the_walls(each_room, small, monkeypatch):
    assert pry(small, monkeypatch, each_room) == {"its own folder", "Python"}


def test_with_no_walls_the_same_tries_work(small, monkeypatch):
    worked = pry(small, monkeypatch, "none")
    assert len(worked) == 10 and "memory" not in worked


def test_marks_kept_inside_pythons_own_folders_are_hidden_too(bubblewrap, small, monkeypatch):
    monkeypatch.setattr(room, "_SYSTEM", (*room._SYSTEM, str(small.folder)))
    worked = pry(small, monkeypatch, bubblewrap)
    assert worked == {"another submission", "its own folder", "Python"}


@pytest.fixture
def old_bubblewrap(tmp_path, monkeypatch):
    (program := tmp_path / "bin/bwrap").parent.mkdir()
    program.write_text("#!/bin/sh\necho 'bwrap: Unknown option --size' >&2\nexit 1\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)


def test_deno_stands_in_and_a_package_that_it_lacks_is_named(deno, old_bubblewrap, small):
    needy = work(added=["import yaml"])
    cell(needy, "add").source = "def add(a, b):\n    return a + b * (b > 0 or yaml.safe_load('1'))"
    report = small.grade("a", {"Alex/w.ipynb": needy})
    assert "Alex, 1-sums: CHECK THE FAILED TESTS: the room (deno) has no yaml\n" in report
    assert small.totals() == {("Alex", SUMS): 60}


def test_with_neither_room_nothing_is_run(old_bubblewrap, small, monkeypatch):
    monkeypatch.setenv("PYODIDE_FOLDER", str(small.folder))
    leaving = work(added=[f"open({str(small.folder / 'ran')!r}, 'w')"])
    with pytest.raises(CourseError, match=r"(?s)Unknown option --size.*PYODIDE_FOLDER.*ROOM=none"):
        small.grade("a", {"Alex/w.ipynb": leaving})
    assert not (small.folder / "ran").exists() and not small.records.exist()


def test_a_runaway_cell_costs_only_its_own_marks(each_room, small):
    small.settings_file.write_text("seed = 0\ntimeout = 2\nmemory = 2")
    endings = {
        "Loop": "print('again')",
        "Deaf": "signal.signal(signal.SIGINT, signal.SIG_IGN)",
        "Crash": "os._exit(1)",
    }
    start = "import os, signal\ndef add(a, b):\n    while b < 0:\n        "
    files = {f"{student}/w.ipynb": work(added=["exit()"]) for student in endings}
    for notebook, ending in zip(files.values(), endings.values(), strict=True):
        cell(notebook, "add").source = f"{start}{ending}\n    return a + b"
    hog = "kept = []\ntry:\n  while True: kept.append(bytes(2**26))\nexcept MemoryError: kept.pop()"
    files["Hog/w.ipynb"] = work(added=[hog])
    cell(files["Hog/w.ipynb"], "add").source = "def add(a, b):\n    bytes(10**8)\n    return a + b"
    report = small.grade("a", files, room=each_room)
    assert "Loop, 1-sums: ran out of time in test-add-signs\n" in report
    assert "Deaf, 1-sums: ran out of time in test-add-signs\n" in report
    assert "Crash, 1-sums: the kernel died in test-add-signs\n" in report
    assert "Hog, 1-sums: ran out of memory in an added cell (kept = [])\n" in report
    assert small.totals() == {("Hog", SUMS): 70} | {(student, SUMS): 60 for student in endings}
