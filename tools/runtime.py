"""The pinned release of Pyodide, and checked copies of it."""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from urllib.request import urlopen

ROOT = Path(__file__).resolve().parent.parent
VERSION = "0.27.8"
OFFICIAL = f"https://cdn.jsdelivr.net/pyodide/v{VERSION}/full/"

_LOCK = "pyodide-lock.json"  # which has the hash of each package
_CORE = {
    _LOCK: "cb18729b18db7ce2482d196209c8051d8122441b817fc2f644d643b44e5e1b0f",
    "pyodide.js": "11394774b02fa67bb4513db9433b6a8303a3926da906e4255ec85ac97b719b4b",
    "pyodide.asm.js": "8bd8175d6b97ee4ffff85c5aaf44130fad3e9322939826f2a52d27d786ef8908",
    "pyodide.asm.wasm": "92160102d09feeb8c738a07c870bde47fd4c141fd70b5376188bdd951df9ea23",
    "python_stdlib.zip": "cb5f8d7eae384fcf27c574d8b13901de1753a50f93038130c326f85b88c9012b",
}
_PACKAGES = ("numpy", "scipy", "matplotlib", "scikit-learn", "pandas")


class RuntimeUnavailable(Exception):
    """A file of the runtime could not be downloaded."""


def files(*more: str) -> list[Path]:
    """Return the files that the book needs, and those of `more` packages, checked by hash.

    They come from the folder that ``PYODIDE_FOLDER`` names or, if it is not set, are downloaded
    once into _build.
    """
    given = os.environ.get("PYODIDE_FOLDER")
    folder = Path(given) if given else ROOT / f"_build/pyodide-{VERSION}"

    def checked(name: str, sha256: str) -> Path:
        path = folder / name
        if not path.exists() and given:
            raise FileNotFoundError(f"PYODIDE_FOLDER is {folder}, which has no {name}")
        data = path.read_bytes() if path.exists() else _download(name)
        if hashlib.sha256(data).hexdigest() != sha256:
            origin = path if path.exists() else OFFICIAL + name
            raise ValueError(f"{origin} is not the {name} of Pyodide {VERSION}: its hash differs")
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        return path

    core = [checked(name, sha256) for name, sha256 in _CORE.items()]
    lock = json.loads((folder / _LOCK).read_bytes())["packages"]

    def with_dependencies(names: list[str]) -> Iterator[tuple[str, str]]:
        for name in names:
            package = lock[name.lower().replace("_", "-")]
            yield package["file_name"], package["sha256"]
            yield from with_dependencies(package["depends"])

    return core + [checked(*file) for file in sorted({*with_dependencies([*_PACKAGES, *more])})]


def _download(name: str) -> bytes:
    try:
        with urlopen(OFFICIAL + name, timeout=60) as response:
            return bytes(response.read())
    except OSError as error:
        raise RuntimeUnavailable(
            f"cannot download {OFFICIAL}{name} ({error}); set PYODIDE_FOLDER to a folder that "
            f"holds Pyodide {VERSION}"
        ) from None
