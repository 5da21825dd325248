"""Whatever is wrong with numba, a long sampling carries on in NumPy, with the same samples."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import bmlib as bm

LONG_RUN = """
import hashlib, sys
import bmlib as bm
net = bm.Network.layered([10, 10], rng=0, scale=1)
for seed in (0, 1):
    trace = bm.Gibbs(sweeps=3000, chains=2, rng=seed, trace=True).run(net).trace
    print(hashlib.sha256(trace.tobytes()).hexdigest())
print("numba" if "bmlib._fast.sweep_numba" in sys.modules else "numpy")
"""
needs_numba = pytest.mark.skipif(not find_spec("numba"), reason="numba is not installed")


def copy_of_library(folder):
    skip = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(bm.__file__).parent, folder / "bmlib", ignore=skip)
    return folder


def sample(folder, first="", **variables):
    """Return two runs' digests and the kernel that made them, from the library in `folder`."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    command = [sys.executable, "-B", "-c", first + LONG_RUN]
    done = subprocess.run(command, cwd=folder, env=kept | variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    """A library that has sampled with nothing in its way, and the digests that it got."""
    folder = copy_of_library(tmp_path_factory.mktemp("healthy"))
    *digests, kernel = sample(folder)
    assert kernel == ("numba" if find_spec("numba") else "numpy")
    assert digests[0] != digests[1]
    return folder, digests


@pytest.fixture
def in_numpy(healthy):
    return [*healthy[1], "numpy"]


@pytest.fixture
def library(tmp_path):
    return copy_of_library(tmp_path)


def test_numba_is_missing(library, in_numpy):
    assert sample(library, "import sys; sys.modules['numba'] = None") == in_numpy


@pytest.mark.parametrize("error", ["ImportError", "OSError", "SystemError"])
def test_numba_will_not_import(library, in_numpy, error):
    (library / "numba.py").write_text(f"print('tried'); raise {error}")
    assert sample(library) == ["tried", *in_numpy]  # once, and not for each run


@needs_numba
def test_there_is_nowhere_to_put_the_cache(library, in_numpy):
    file = library / "bmlib/_fast/__pycache__"
    file.touch()  # nobody can make a folder inside a file
    assert sample(library, HOME=str(file), XDG_CACHE_HOME=str(file)) == in_numpy


@needs_numba
def test_there_is_no_room_for_the_cache(library, in_numpy):
    pytest.importorskip("resource")
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert sample(library, full) == in_numpy


@needs_numba
@pytest.mark.parametrize("part", ["nbi", "nbc"])  # the index, and the compiled code
def test_the_cache_is_cut_short(healthy, in_numpy, tmp_path, part):
    shutil.copytree(healthy[0], tmp_path, dirs_exist_ok=True)
    file, *_ = tmp_path.rglob(f"*.{part}")
    file.write_bytes(file.read_bytes()[:100])
    assert sample(tmp_path) == in_numpy
