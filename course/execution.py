"""Run a notebook to its end in a room, and charge each failure to the cell that caused it."""

import json
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from keyword import iskeyword
from queue import Empty, Full, Queue
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event, Thread
from typing import Any

import psutil
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from nbformat.v4 import new_output

from . import notebooks
from .room import SCRATCH, Room

TIMED_OUT, DIED, NOT_RUN = "CellTimeoutError", "DeadKernelError", "NotRun"
OUT_OF_MEMORY = "MemoryError"
_STARTS = 6  # of Python, for one notebook
_SECONDS_TO_START, _LONGEST_LINE = 300, 10_000_000
# Pyodide must be told beforehand what these will import.
_BRINGS = {"bmlib": "scipy, matplotlib, joblib, threadpoolctl", "get_ipython": "IPython"}


class Abandoned(Exception):
    """Grading was stopped."""


class _Stopped(Exception):
    """Python has ended, or must be ended; the argument is the kind of failure."""


def execute(notebook: NotebookNode, room: Room, timeout: int, abandon: Event) -> None:
    """Give each cell its outputs.

    If a cell kills Python, fills its memory or will not be interrupted, it is given an error and
    the notebook runs again without it.
    """
    waiting = {k: cell for k, cell in enumerate(notebook.cells) if cell.cell_type == "code"}
    for _ in range(_STARTS):
        reached, codes = None, [_for_runner(k, cell) for k, cell in waiting.items()]
        job = {"cells": codes, "imports": _imports(codes), "timeout": timeout * room.patience}
        try:
            for reached, said in _reports(job, room, abandon):
                if said is None:
                    continue
                if said["full"]:
                    raise _Stopped(OUT_OF_MEMORY)
                cell = waiting[reached]
                cell.outputs = _outputs(said)
                if notebooks.is_test(cell) and TIMED_OUT in _kinds(cell):
                    del waiting[reached]  # do not wait for it again after a restart
            return
        except _Stopped as stop:
            if reached is None:
                raise OSError(f"Python did not start in the room {room.name}") from None
            _fail(waiting.pop(reached), str(stop))
    for k, cell in waiting.items():
        if reached is not None and k > reached:
            _fail(cell, NOT_RUN)


def _for_runner(index: int, cell: NotebookNode) -> dict[str, Any]:
    code = notebooks.whole(cell)
    with suppress(Exception):  # IPython has many ways to fail on code that does not parse
        code = TransformerManager().transform_cell(code)  # type: ignore[no-untyped-call]
    answer = notebooks.name_of(cell) * notebooks.is_students(cell)
    return {"index": index, "code": code, "ours": notebooks.is_ours(cell), "answer": answer}


def _imports(cells: list[dict[str, Any]]) -> str:
    code = "\n".join(cell["code"] for cell in cells)
    lines = re.findall(r"(?m)(?:^|[;:])[ \t]*(?:from (\w+).* import|import ([\w., ]+))", code)
    names = re.findall(r"(?:^|,) *([A-Za-z]\w*)", ",".join(map("".join, lines)))
    names += [packages for name, packages in _BRINGS.items() if name in code]
    return "\n".join(f"import {name}" for name in names if not iskeyword(name))


def _reports(job: dict[str, Any], room: Room, abandon: Event) -> Iterator[tuple[int, Any]]:
    """Yield each cell's index with None as it begins, and with what it said as it ends."""
    lines: Queue[bytes] = Queue(maxsize=10)
    over = Event()

    def listen() -> None:
        assert process.stdout
        with process.stdout, suppress(Full):
            while not over.is_set():
                lines.put(line := process.stdout.readline(_LONGEST_LINE), timeout=60)
                if not line:
                    return

    def next_report(key: str, seconds: float) -> Any:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if abandon.is_set():
                raise Abandoned
            if _resident(process) > room.memory:
                raise _Stopped(OUT_OF_MEMORY)
            with suppress(Empty, ValueError, LookupError, TypeError, RecursionError):
                if not (line := lines.get(timeout=0.1)):
                    raise _Stopped(DIED)
                if key in (report := dict(json.loads(line))):
                    return report
        raise _Stopped(TIMED_OUT)

    with TemporaryFile() as given, TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        given.write(json.dumps(job | {"memory": room.memory, "scratch": SCRATCH}).encode())
        given.seek(0)
        process = psutil.Popen(
            room.command,
            cwd=folder,
            env=room.environment,
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # or Ctrl-C would reach it, and count against the student
        )
        Thread(target=listen, daemon=True).start()
        try:
            for k, cell in enumerate(job["cells"]):
                next_report("began", job["timeout"] if k else _SECONDS_TO_START)
                yield cell["index"], None
                yield cell["index"], next_report("errors", job["timeout"] * 1.25 + 4)
        finally:
            over.set()
            for each in _family(process):
                with suppress(psutil.Error):
                    each.kill()
            process.wait()


def _family(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def _resident(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return sum(each.memory_info().rss for each in _family(process))
    return 0


def _outputs(said: dict[str, Any]) -> list[NotebookNode]:
    return [
        *[new_output("stream", name="stdout", text=said["text"])] * bool(said["text"]),
        *(new_output("display_data", {"image/png": png}) for png in said["pictures"]),
        *(
            new_output("error", ename=e["kind"], evalue=e["said"], traceback=[e["where"]])
            for e in said["errors"]
        ),
    ]


def _kinds(cell: NotebookNode) -> list[str]:
    return [error.ename for error in notebooks.errors(cell)]


def _fail(cell: NotebookNode, kind: str) -> None:
    cell.outputs = [new_output("error", ename=kind, evalue=kind, traceback=[])]
