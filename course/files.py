"""Write a file so that a full disk or an interruption leaves the old one whole."""

import json
import os
import shutil
from pathlib import Path
from typing import Any


def replace(path: Path, data: bytes) -> None:
    """Leave the file alone if it holds `data` already."""
    if path.exists() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_json(path: Path, missing: Any = None) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else missing
