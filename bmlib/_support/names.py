"""Match the columns of a table, such as a DataFrame, to the labels of a network's units."""

import reprlib
from collections.abc import Hashable, Sequence
from typing import Any

Names = tuple[Hashable, ...] | None


def names_of(table: Any) -> Names:
    """Return a table's column names, or the index of a row that was taken from one."""
    names = getattr(table, "columns", None)
    if (
        names is None
        and hasattr(table, "iloc")
        and not all(isinstance(n, int) for n in table.index)
    ):
        names = table.index
    return None if names is None else tuple(names)


def columns_for(what: str, names: Names, wanted: Sequence[Hashable] | None) -> list[int] | slice:
    """Return the column that has each `wanted` name. Without names, they go by position."""
    if names is None or wanted is None or names == tuple(wanted):
        return slice(None)
    place = {name: k for k, name in enumerate(names)}
    if len(names) == len(wanted) and place.keys() == set(wanted):
        return [place[name] for name in wanted]
    if names == tuple(range(len(names))):  # pandas numbers the columns that nobody has named
        return slice(None)
    if len(names) == len(wanted) and all(map(_ends_with, wanted, names)):
        return slice(None)
    missing, other = [n for n in wanted if n not in place], [n for n in names if n not in wanted]
    raise ValueError(
        f"{what} is matched by name, but lacks the columns {reprlib.repr(missing)} and has "
        f"{reprlib.repr(other) if other else len(names)} instead; rename them or, to go by "
        "position, pass table.to_numpy()"
    )


def _ends_with(label: Hashable, name: Hashable) -> bool:
    """A label may say more than its column, as "grape is Barolo" does for "Barolo"."""
    return f" {label}".endswith(f" {name}")


def row_names(table: Any, width: int) -> Names:
    """As `names_of`, but a Series that is given for one unit is a column, not a row."""
    return None if width == 1 and not hasattr(table, "columns") else names_of(table)
