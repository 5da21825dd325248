"""Two tables of public votes, with gaps. In each file an empty cell is a missing vote."""

import csv
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..cases import Cases


class Votes(NamedTuple):
    """A table of votes, with what its columns and rows stand for."""

    cases: Cases
    """The votes, as targets with no inputs. A missing vote is NaN, and is not ``observed``."""
    names: tuple[str, ...]
    """The name of each column."""
    groups: NDArray[Any]
    """The group to which each row belongs, shape (cases,)."""


def justices() -> Votes:
    """Return the votes of the nine justices of the US Supreme Court in its 1994 to 2004 terms.

    Harold J. Spaeth compiled and coded them, in the *Original United States Supreme Court
    Database: 1953-2004 Terms* (2005). By his protocol a vote is 1 if it is "liberal" and 0 if it
    is "conservative". This is the table ``Rehnquist`` of the R package MCMCpack, by Andrew D.
    Martin, Kevin M. Quinn and Jong Hee Park.

    **The table holds no unanimous case**, so it describes divided decisions only, and not the
    court's work as a whole. Of its votes, 22 are missing, and 464 of its rows are complete.

    Returns
    -------
    cases : Cases
        The votes, as ``targets`` of shape (485, 9): a row for each decision.
    names : tuple of str
        The nine surnames, in order of seniority.
    groups : ndarray of int, shape (485,)
        The year in which each decision's term began.

    Examples
    --------
    >>> cases, names, terms = bm.data.justices()
    >>> names[:3], cases.targets[0, :3], int(terms[0])
    (('Rehnquist', 'Stevens', "O'Connor"), array([0., 1., 0.]), 1994)
    """
    return _read("justices.csv", int)


def representatives() -> Votes:
    """Return 16 key votes of the 435 members of the US House of Representatives in 1984.

    Congressional Quarterly chose and compiled them, in its *Almanac* for that year (volume 40),
    and Jeff Schlimmer gave them to the UCI Machine Learning Repository. This is the table
    ``HouseVotes84`` of the R package mlbench, by Friedrich Leisch and Evgenia Dimitriadou.

    A 1 means that the member voted, was paired or announced for the measure, and a 0 against it.
    The 392 gaps are votes of "present" and positions not made known, so they need not have
    fallen at random. Only 232 rows are complete.

    Returns
    -------
    cases : Cases
        The votes, as ``targets`` of shape (435, 16): a row for each member.
    names : tuple of str
        The subject of each vote.
    groups : ndarray of str, shape (435,)
        Each member's party, ``"democrat"`` or ``"republican"``.

    Examples
    --------
    >>> cases, names, party = bm.data.representatives()
    >>> cases, names[9], int((party == "democrat").sum())
    (Cases(inputs (435, 0), targets (435, 16)), 'immigration', 267)
    """
    return _read("representatives.csv", str)


def _read(name: str, group: type) -> Votes:
    text = (files(__package__) / name).read_text(encoding="utf-8")
    header, *rows = csv.reader(text.splitlines())
    votes = np.array([[float(cell or "nan") for cell in row[1:]] for row in rows])
    cases = Cases(None, votes, observed=~np.isnan(votes))
    return Votes(cases, tuple(header[1:]), np.array([group(row[0]) for row in rows]))
