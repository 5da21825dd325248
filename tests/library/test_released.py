"""A program written against version 1.0 or 2.0 finds the names and arguments that it had."""

import dataclasses
import inspect
import json
from importlib import import_module
from pathlib import Path

import pytest

NAMES = json.loads(Path(__file__).with_name("released.json").read_text())
NEW_DEFAULTS = {("AIS", "steps"), ("Tempering", "sweeps")}  # each has a step in CHANGELOG.md


def parameters(function):
    """Each parameter's name, kind and default."""
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]


def names(module):
    """Each public name and attribute, with its parameters if it is called."""
    found, loaded = {}, import_module(f"bmlib{module}")
    for name in loaded.__all__:
        thing = getattr(loaded, name)
        made = inspect.isfunction(thing) or inspect.isclass(thing)
        found[name] = parameters(thing) if made and name != "ConvergenceWarning" else None
        if inspect.isclass(thing) and not issubclass(thing, Warning):
            fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
            for member in {*dir(thing), *(f.name for f in fields)} - set(dir(tuple)):
                value = getattr(thing, member, None)
                if not member.startswith("_"):
                    found[f"{name}.{member}"] = parameters(value) if callable(value) else None
            if any(p[0][0] == "_" and not p[2] for p in found[name]):  # made only by a method
                found[name] = None
    return dict(sorted(found.items()))


@pytest.mark.parametrize("module", NAMES)
def test_the_same_names_and_arguments(module):
    now = names(module)
    assert set(NAMES[module]) <= set(now)
    for name, old in NAMES[module].items():
        if old is None:
            continue
        new = now[name]
        by_place = [[p[0] for p in each if p[1] != "KEYWORD_ONLY"] for each in (old, new)]
        assert by_place[1][: len(by_place[0])] == by_place[0], name
        defaults = {p[0]: p[2] for p in new}
        for argument, _, default in old:
            is_kept = defaults.pop(argument) == default or default is None
            assert is_kept != ((name, argument) in NEW_DEFAULTS), (name, argument)
        assert None not in defaults.values(), f"{name} has a new argument with no default"
