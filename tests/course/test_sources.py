"""The sources keep their form, and the students' versions give nothing away."""

import json
import re
import shutil
from itertools import pairwise
from pathlib import Path

import nbformat
import pytest
from classroom import ASSIGNMENTS, cell, filled, taken_in, variants

from course import answers, notebooks
from course.__main__ import main
from course.reading import IDENTITY_CELL
from course.release import handouts
from course.settings import Settings

SECRET = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME).*?\n(.*?)END \1", re.DOTALL)
CURRENT = Settings.read().current
RELEASED = ["1-sampling", "2-annealing", "3-learning", "4-resultants", "5-barriers", "6-digits"]
each = pytest.mark.parametrize("name", ASSIGNMENTS)
each_current = pytest.mark.parametrize("name", CURRENT)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    main(["assignments", "--into", str(folder)])
    return folder


@pytest.fixture(scope="module")
def ours():
    return handouts(Settings.read())


def source(name):
    return notebooks.read(Settings.read().source / name / f"{name}.ipynb")


def test_the_folder_to_hand_out_holds_the_assignments_and_nothing_else(built):
    assert set(RELEASED) <= set(CURRENT) and CURRENT["5-barriers"] == "5-barriers-v2"
    assert sorted(p.name for p in built.glob("assignments/*")) == [f"{n}.ipynb" for n in CURRENT]


@each_current
def test_a_students_version_holds_no_solution_hidden_test_or_rubric(built, name):
    handout = notebooks.read(built / "assignments" / f"{name}.ipynb")
    nbformat.validate(handout)
    assert not re.search(r"BEGIN |END |Rubric|Model answer|def _test", json.dumps(handout))
    assert handout.cells.pop(1).source == IDENTITY_CELL
    for ours, theirs in zip(source(CURRENT[name]).cells, handout.cells, strict=True):
        assert not theirs.get("outputs")
        public = SECRET.sub("", ours.source)
        if notebooks.is_written(ours):
            assert theirs.source == "YOUR ANSWER HERE"
        elif notebooks.is_test(ours):
            assert all(line.startswith("#") for line in theirs.source.strip().splitlines())
        elif notebooks.is_students(ours):
            assert "raise NotImplementedError()" in theirs.source
        for _, secret in SECRET.findall(ours.source):
            for line in map(str.strip, secret.splitlines()):
                assert len(line) < 10 or line in public or line not in theirs.source


@each_current
def test_the_solution_is_written_with_the_seed_of_the_handout(built, name):
    solution = notebooks.read(built / "solutions" / f"{name}.ipynb")
    handout = notebooks.read(built / "assignments" / f"{name}.ipynb")
    assert f"\nSEED = {Settings.read().seed}\n" in cell(handout, "setup").source
    assert cell(solution, "setup").source == cell(handout, "setup").source
    assert not any("YOUR CODE HERE" in one.source for one in solution.cells)


@each
def test_every_cell_is_either_locked_or_the_students(name):
    for one in source(name).cells:
        assert notebooks.name_of(one)
        assert one.metadata.nbgrader.locked != notebooks.is_students(one)
    assert cell(source(name), "setup").source == cell(source(ASSIGNMENTS[0]), "setup").source


@each
def test_a_students_helper_is_unlikely_to_replace_one_of_ours(name):
    hidden = "\n".join(one.source for one in source(name).cells if notebooks.is_test(one))
    for defined in re.findall(r"^(?:def )?(\w+)(?:\(.*:$| = )", hidden, re.M):
        assert defined == "_test" or defined.startswith("_ref_")


@each
def test_the_points_add_up(name):
    cells = source(name).cells
    assert sum(map(notebooks.points, cells)) == 100
    parts = re.findall(r"^## Part .*\((.*)\)$", "\n".join(c.source for c in cells), re.M)
    assert sum(map(int, re.findall(r"\d+", " ".join(parts)))) == 100
    written = [pair for pair in pairwise(cells) if notebooks.is_written(pair[1])]
    assert written
    for question, answer in written:
        points = notebooks.points(answer)
        ((_, rubric),) = SECRET.findall(question.source)
        assert f"({points:g} points)" in question.source
        assert sum(map(int, re.findall(r"^- (\d+):", rubric, re.M))) == points


@each
def test_the_second_solution_rewrites_every_function(name):
    code = [c for c in source(name).cells if notebooks.is_students(c) and c.cell_type == "code"]
    assert set(variants(name)["CORRECT"]) == set(map(notebooks.name_of, code))


@each
def test_an_assignment_is_known_without_its_name_or_metadata(ours, name, tmp_path):
    answered = filled(ours[name], source(name))
    bare = [{"cell_type": one.cell_type, "source": one.source} for one in answered.cells]
    (tmp_path / "Student.ipynb").write_text(json.dumps({"cells": bare}))
    (found,), works = taken_in(tmp_path, ours)
    assert found.assignment == name
    assert found.work == answers.work_digest(name, answered)
    assert answers.digests(works[found.work]) == answers.digests(answered)


@pytest.mark.parametrize(
    ("format", "name"), [*((1, name) for name in RELEASED), *((2, name) for name in CURRENT)]
)
def test_a_released_handout_is_taken_in_whole(ours, format, name, tmp_path):
    kept = Path(__file__).parent / f"kept/handouts-{format}.tar.xz"
    shutil.unpack_archive(kept, tmp_path / "old")
    handout = notebooks.read(tmp_path / f"old/{name}.ipynb")
    name += "-v2" * ((format, name) == (2, "5-barriers"))
    notebooks.write(filled(handout, source(name)), tmp_path / "in/Student/work.ipynb")
    (found,), works = taken_in(tmp_path / "in", ours)
    assert (found.assignment, found.notes) == (name, [])
    assert [one.source for one in works[found.work].cells] == [
        one.source for one in filled(ours[name], source(name)).cells
    ]
