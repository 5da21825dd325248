"""A network, or a run, as one .npz file, with no pickle.

Every file holds ``bmlib_format``, the version; ``biases``, ``inputs``, ``outputs`` and
``symmetric``, as `Network` takes them; and ``labels``, one JSON string, in which a tuple is a
list and no labels is null.

Format 2 lists the connections in ``rows``, ``columns`` and ``weights``, a symmetric one once,
and has ``offset``. A run adds the arrays that `run.py` describes. Format 1, which is
still read, has ``weights`` and ``mask`` as dense matrices.
"""

import json
import math
import os
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from .connections import listed
from .limits import need_memory

if TYPE_CHECKING:
    from ..network import Network

FORMAT = 2
_PLAIN = ("biases", "inputs", "outputs", "symmetric")
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, TypeError, ValueError

FilePath = str | os.PathLike[str]
_T = TypeVar("_T")


def network_arrays(net: "Network") -> dict[str, Any]:
    """Return what a file holds of `net`."""
    arrays = {name: getattr(net, name) for name in (*_PLAIN, "offset")}
    arrays |= {"rows": net._wiring.rows, "columns": net._wiring.columns}
    return arrays | {"weights": net._weights.values, "labels": json.dumps(_plain(net.labels))}


def network_fields(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments of `Network` that a file's `arrays` stand for."""
    fields = {name: arrays[name] for name in _PLAIN}
    fields["labels"] = _hashable(json.loads(arrays["labels"].item()))
    if arrays["bmlib_format"] == 1:
        return fields | {"weights": arrays["weights"], "mask": arrays["mask"]}
    rows, columns, values = (arrays[name] for name in ("rows", "columns", "weights"))
    size = max(len(arrays["biases"]), 1 + columns.max(initial=0))
    need_memory(f"{size:,} units", 64 * size, "check that the file is whole")
    weights = listed(size, rows, columns, values, arrays["symmetric"])
    return fields | {"weights": weights, "offset": arrays["offset"]}


def write(path: FilePath, arrays: Mapping[str, Any]) -> None:
    """Write beside `path` and then rename, so that a failure leaves any old file whole."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot save {path}: there is no folder {target.parent}")
    draft = target.with_name(f".{secrets.token_hex(8)}.npz")
    try:
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            np.savez_compressed(file, bmlib_format=FORMAT, **arrays)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def read(path: FilePath, kind: str, make: Callable[[Mapping[str, Any]], _T]) -> _T:
    """Return what `make` makes of the arrays in `path`, which should hold a `kind` of thing."""

    def damaged(cause: object) -> str:
        return f"{path} is truncated or damaged ({cause}); copy or save it again"

    with Path(path).open("rb") as file:
        if file.read(2) != b"PK":
            raise ValueError(f"{path} is not a saved {kind}: it is empty, or not an .npz file")
        try:
            size = _claimed(zipfile.ZipFile(file))
        except _DAMAGE as error:
            raise ValueError(damaged(error)) from None
        need_memory(f"the arrays in {path}", size, "check that the file is not damaged")
        file.seek(0)
        try:
            arrays = dict(np.load(file, allow_pickle=False))
            version = arrays["bmlib_format"].item() if "bmlib_format" in arrays else None
        except _DAMAGE as error:
            raise ValueError(damaged(error)) from None
    if not isinstance(version, int) or version < 1 or (kind == "run" and "run" not in arrays):
        raise ValueError(f"{path} is not a saved {kind}: {kind.title()}.save did not write it")
    if version > FORMAT:
        raise ValueError(
            f"{path} has format {version}, newer than the format {FORMAT} that this bmlib reads; "
            "upgrade bmlib"
        )
    try:
        return make(arrays)
    except KeyError as error:
        raise ValueError(damaged(f"it has no {error}")) from None
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} does not hold a valid {kind}: {error}") from None


def _claimed(archive: zipfile.ZipFile) -> int:
    """Return the bytes that the arrays' headers claim, which NumPy would set aside unread."""
    total = 0
    for name in archive.namelist():
        with archive.open(name) as member:
            old = np.lib.format.read_magic(member) == (1, 0)
            header = (
                np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
            )
            shape, _, dtype = header(member)
        total += abs(math.prod(shape)) * dtype.itemsize
    return total


def _plain(label: Any) -> Any:
    if isinstance(label, tuple):
        return [_plain(part) for part in label]
    value = label.item() if isinstance(label, np.generic) else label
    if not isinstance(value, str | int | float | None):
        raise TypeError(
            f"labels can be saved only if they are strings, numbers or tuples of those; found "
            f"{label!r}. Try net.replace(labels=[str(label) for label in net.labels])"
        )
    return value


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
