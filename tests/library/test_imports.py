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
    "_fast.products _fast.logistic _support.checks _support.limits _support.doubts _support.names "
    "_support.storage _support.connections _support.wiring pairs _support.joined "
    "network cases clamp problem results samples method",
    "_fast _support.basins _support.links exact gibbs annealing mean_field tap bethe tempering",
    "_support ais learning rule run training",
    "_fitting fitting",
    "_seeds data encoders examples gradients landscape plain tasks",
]  # everything else is an edge, on top
OUTSIDE = {
    "_fast.sweep_numba": {"numba"},
    "training": {"tqdm"},
    "_seeds": {"joblib", "threadpoolctl", "tqdm"},
}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.rglob("*.py")
}


def floor(name):
    """That of the longest part of `name` that is listed."""
    parts = name.split(".")
    listed = (
        k for n in (2, 1) for k, names in enumerate(FLOORS) if ".".join(parts[:n]) in names.split()
    )
    return next(listed, len(FLOORS))


def imported(module):
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = f"bmlib.{module}".rpartition(".")[0]
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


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


@pytest.mark.parametrize("module", sorted(m for m in MODULES if floor(m) < len(FLOORS)))
def test_imports_run_down_the_floors(module):
    allowed = {"numpy", "scipy", *OUTSIDE.get(module, ()), *sys.stdlib_module_names}
    for name in imported(module):
        top, _, rest = name.partition(".")
        assert floor(rest) <= floor(module) if top == "bmlib" else top in allowed, name


@pytest.mark.parametrize("module", ["learning", "training", "_support.running", "_support.lesson"])
def test_learning_knows_no_particular_method(module):
    ours = [name.removeprefix("bmlib.") for name in imported(module) if name.startswith("bmlib.")]
    assert ours and 1 not in map(floor, ours)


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
