"""`import bmlib` is light, and imports run one way."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import bmlib as bm

ROOT = Path(bm.__file__).parent
FLOORS = [
    {"_model"},
    {"_methods"},
    {"_learning"},
    {"_more"},
    {"_seeds", "data", "encoders", "examples", "gradients", "landscape", "plain", "tasks"},
]  # everything else is an edge, on top
OUTSIDE = {
    "_methods": {"numba"},
    "_learning": {"tqdm"},
    "_seeds": {"joblib", "threadpoolctl", "tqdm"},
}
BELOW_THE_EDGES = sorted(
    path.relative_to(ROOT).as_posix()
    for path in ROOT.rglob("*.py")
    if path.relative_to(ROOT).parts[0].removesuffix(".py") in set().union(*FLOORS)
)


def python(code):
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT.parent, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_importing_loads_only_numpy_and_scipy():
    loaded = python(
        "import sys, numpy.random, scipy.sparse, scipy.special\n"
        "before = set(sys.modules)\n"
        "import bmlib\n"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before})"
    )
    assert set(loaded) - sys.stdlib_module_names - {"numpy", "scipy"} == {"bmlib"}


def test_a_long_sampling_needs_no_numba():
    (error,) = python(
        "import sys; sys.modules['numba'] = None\n"
        "import bmlib as bm\n"
        "net = bm.Network.layered([6, 6], rng=0, scale=1)\n"
        "sampled = bm.Gibbs(sweeps=5000, chains=4, rng=0).run(net)\n"
        "print(abs(sampled.pair_moments - bm.Exact().run(net).pair_moments).max())"
    )
    assert float(error) < 0.03


@pytest.mark.parametrize("file", BELOW_THE_EDGES)
def test_imports_run_down_the_floors(file):
    part, package = file.split("/")[0].removesuffix(".py"), ["bmlib", *file.split("/")[:-1]]
    floor = next(k for k, names in enumerate(FLOORS) if part in names)
    allowed = {f"bmlib.{name}" for name in set().union(*FLOORS[: floor + 1])}
    allowed |= {"numpy", "scipy", *OUTSIDE.get(part, ()), *sys.stdlib_module_names}
    names = []
    for node in ast.walk(ast.parse((ROOT / file).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), ".".join(package))
            names += [f"{base}.{alias.name}" for alias in node.names]
    tops = {".".join(name.split(".")[: 2 if name.startswith("bmlib") else 1]) for name in names}
    if part == "_more":
        allowed |= {f"bmlib.{name}" for name in bm.__all__}
    assert tops <= allowed


def test_learning_knows_no_particular_method():
    for path in (ROOT / "_learning").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and "_methods" in (node.module or ""):
                assert node.module == "_methods.method", path.name


def test_public_names_exist_and_others_do_not():
    assert all(hasattr(bm, name) for name in bm.__all__)
    assert not hasattr(bm, "no_such_name")


@pytest.mark.parametrize(
    ("package", "use"),
    [("sklearn", "bm.BoltzmannClassifier"), ("dimod", "bm.to_dimod(bm.examples.chain()[0])")],
)
def test_a_missing_package_names_its_extra(package, use):
    said = python(
        f"import sys; sys.modules['{package}'] = None\n"
        "import bmlib as bm\n"
        f"try: {use}\n"
        "except ModuleNotFoundError as error: print(error)"
    )
    assert f'".[{package}]"' in said
