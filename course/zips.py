"""Unpack a zip of submissions, whichever system wrote it."""

import os
import re
import time
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from .settings import CourseError

MOST_GIGABYTES = 5


def unpack(path: Path, folder: Path) -> None:
    if not path.is_file():
        raise CourseError(f"{path} is not a folder or a zip")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(file.file_size for file in archive.infolist()) > MOST_GIGABYTES * 1e9:
                raise CourseError(f"{path} unpacks to over {MOST_GIGABYTES} GB; unpack it yourself")
            for file in archive.infolist():
                _extract(archive, file, folder)
    except (zipfile.BadZipFile, UnicodeError) as error:
        raise CourseError(f"{path} is not a folder, or a zip that we can read: {error}") from None


def _extract(archive: zipfile.ZipFile, file: zipfile.ZipInfo, folder: Path) -> None:
    """A damaged file is left empty, to be reported under its sender's name."""
    name = file.filename.replace("\\", "/")
    with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
        name = name.encode("cp437").decode()
    parts = [re.sub(r'[:*?"<>|]' if os.name == "nt" else "/", "_", p) for p in name.split("/")]
    fitting = (p if len(p.encode()) < 250 else f"{p[:50]}…{p[-10:]}" for p in parts if p.strip("."))
    path = folder.joinpath(*fitting)
    if name.endswith("/"):
        path.mkdir(parents=True, exist_ok=True)
        return
    data = b""
    with suppress(zipfile.BadZipFile, RuntimeError, EOFError, zlib.error):
        data = archive.read(file)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    os.utime(path, (time.mktime((*file.date_time, 0, 0, -1)),) * 2)
