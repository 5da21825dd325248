import os
from contextlib import ExitStack

import pytest
from classroom import SmallCourse

from course import room
from course.settings import CourseError
from tools.browser import chromium


@pytest.fixture
def small(tmp_path):
    return SmallCourse(tmp_path)


def working(name, tmp_path_factory):
    try:
        return room.choose(name, 3 * 2**30, tmp_path_factory.mktemp(name), []).name
    except CourseError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def bubblewrap(tmp_path_factory):
    return working("bubblewrap", tmp_path_factory)


@pytest.fixture(scope="session")
def deno(tmp_path_factory):
    return working("deno", tmp_path_factory)


@pytest.fixture(params=["bubblewrap", "deno"])
def each_room(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def browser():
    with ExitStack() as stack:
        try:
            started = stack.enter_context(chromium())
        except FileNotFoundError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
        yield started
