"""Where a student's code runs: under bubblewrap or, where that fails, in Pyodide under Deno."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path

import matplotlib

from tools import runtime

from .settings import HERE, CourseError

SCRATCH = 200_000_000  # bytes, of what a notebook may write
_VARIABLES = {
    "PYTHONPATH": str(HERE.parent),  # this checkout's bmlib, whichever is installed
    "MPLBACKEND": "Agg",
    # One thread, so that the timeout means the same for every student.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",  # each arena would count against the cap
    # A forgotten `%pip install` must not change the environment in which the rest are graded.
    "PIP_NO_INDEX": "1",
    "PIP_DRY_RUN": "1",
}
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives", "/etc/fonts")
_PYTHON = [sys.executable, "-c", (HERE / "runner.py").read_text("utf-8")]


@dataclass(frozen=True)
class Room:
    """A command that starts runner.py. `memory` is in bytes; `patience` multiplies the timeout."""

    name: str
    command: list[str]
    environment: dict[str, str]
    memory: int
    patience: int = 1


def choose(name: str | None, memory: int, scratch: Path, secrets: Sequence[Path]) -> Room:
    """Return the room of that name or, by default, the first with walls that works here.

    `scratch` is an empty folder that will last as long as the room. The `secrets` stay hidden even
    if they lie in Python's own folders.
    """
    if name == "none":
        return Room(name, _PYTHON, {**os.environ, **_VARIABLES}, memory)
    builders: dict[str, Callable[[], Room]] = {
        "bubblewrap": lambda: _bubblewrap(memory, secrets),
        "deno": lambda: _deno(memory, scratch),
    }
    faults = []
    for each in [name] if name else builders:
        try:
            return _tried(builders[each]())
        except (OSError, ImportError, ValueError, runtime.RuntimeUnavailable) as error:
            faults.append(f"  {each}: {error}")
    raise CourseError(
        "\n".join(["nothing was run, because students' code cannot be shut in here.", *faults])
        + "\nMend that or, to let their code read and change whatever you can, add ROOM=none"
    )


def _tried(room: Room) -> Room:
    cell = {"index": 0, "code": "import bmlib", "ours": True, "answer": ""}
    job = {"cells": [cell], "imports": "import scipy", "timeout": 0}
    done = subprocess.run(
        room.command,
        input=json.dumps(job | {"memory": room.memory, "scratch": SCRATCH}).encode(),
        env=room.environment,
        capture_output=True,
        check=False,
    )
    if b'"errors": []' not in done.stdout:
        raise OSError((done.stderr or done.stdout).decode(errors="replace").strip()[:500])
    return room


def _bubblewrap(memory: int, secrets: Sequence[Path]) -> Room:
    if (program := shutil.which("bwrap")) is None:
        raise OSError("it is not installed, and is for Linux only")
    packages = [path for path in sys.path if path.endswith("-packages")]
    python = {sys.prefix, sys.base_prefix, *packages, str(HERE.parent / "bmlib")}
    mounts = [(Path(p), ["--ro-bind-try", p, p]) for p in {*_SYSTEM, *python}]
    for secret in filter(Path.exists, (HERE.parent, *secrets)):
        if any(secret.resolve().is_relative_to(seen) for seen, _ in mounts):
            cover = ["--tmpfs"] if secret.is_dir() else ["--ro-bind", "/dev/null"]
            mounts.append((secret.resolve(), [*cover, str(secret.resolve())]))
    command = [program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev"]
    for writable in ("/tmp", "/dev/shm", "/room"):
        command += ["--size", str(SCRATCH), "--tmpfs", writable]
    for _, mount in sorted(mounts, key=lambda pair: len(pair[0].parts)):
        command += mount
    for fonts in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):  # slow to make
        command += ["--ro-bind", str(fonts), f"/room/.matplotlib/{fonts.name}"]
    home = {"HOME": "/room", "MPLCONFIGDIR": "/room/.matplotlib", "PATH": "/usr/bin:/bin"}
    command += ["--chdir", "/room", *_PYTHON]
    return Room("bubblewrap", command, _VARIABLES | home | {"LANG": "C.UTF-8"}, memory)


def _deno(memory: int, scratch: Path) -> Room:
    """Deno grants nothing that is not asked for: no network, writing, programs or environment."""
    from deno import find_deno_bin

    (folder := scratch.resolve() / "python").mkdir()
    for file in (*runtime.files("ipython"), HERE / "runner.js"):
        shutil.copyfile(file, folder / file.name)
    # Pyodide would try to download any other package that its lock file lists.
    lock = json.loads((folder / "pyodide-lock.json").read_bytes())
    here = {n: p for n, p in lock["packages"].items() if (folder / p["file_name"]).exists()}
    (folder / "pyodide-lock.json").write_text(json.dumps(lock | {"packages": here}), "utf-8")
    library = {p.relative_to(HERE.parent).as_posix(): p for p in HERE.parent.glob("bmlib/**/*")}
    library |= {str(file): Path(file.locate()) for file in distribution("tqdm").files or []}
    with zipfile.ZipFile(folder / "library.zip", "w", strict_timestamps=False) as archive:
        for name, path in (library | {"runner.py": HERE / "runner.py"}).items():
            if path.is_file() and "__pycache__" not in name and not name.startswith(".."):
                archive.write(path, name)
    command = [find_deno_bin(), "run", "--no-prompt", "--no-config", "--no-remote", "--no-npm"]
    command += [f"--allow-read={str(folder).replace(',', ',,')}", "--deny-import"]
    # Deno itself needs some of the memory. A page is 64 KiB.
    command += [f"--v8-flags=--wasm-max-mem-pages={min(memory - 2**29, 2**32) >> 16}"]
    environment = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
    environment |= {"DENO_DIR": str(scratch / "cache"), "DENO_NO_UPDATE_CHECK": "1"}
    environment |= {"NO_COLOR": "1"}
    return Room("deno", [*command, str(folder / "runner.js")], environment, memory, patience=3)
