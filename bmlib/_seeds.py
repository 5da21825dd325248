"""Repeat an experiment over many seeds."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from ._support import checks
from .training import whole_runs_only

_Result = TypeVar("_Result")


def over_seeds(
    experiment: Callable[[int], _Result],
    seeds: int | Iterable[int],
    *,
    jobs: int = -1,
    progress: bool = True,
) -> list[_Result]:
    """Return ``[experiment(seed) for seed in seeds]``, computed in parallel by joblib.

    The results do not depend on the number of workers, provided that the experiment
    draws all its randomness from its seed. To use a cluster, call this inside
    ``with joblib.parallel_config(backend="dask")``.

    Parameters
    ----------
    experiment : function
        Takes one integer seed.
    seeds : int or iterable of int
        The seeds, or how many to count from 0.
    jobs : int
        How many workers; 1 stays in this process. -1 means one for each core, or as many
        as a surrounding ``joblib.parallel_config(n_jobs=...)`` says.
    progress : bool
        Show a progress bar once the work has lasted two seconds.

    Returns
    -------
    list
        One result for each seed, in the order of `seeds`.

    Examples
    --------
    >>> net, _ = bm.examples.chain()
    >>> def lowest(seed):
    ...     return bm.anneal(net, np.linspace(2, 0, 50), rng=seed).energies.min().item()
    >>> bm.over_seeds(lowest, 3, jobs=1)
    [-1.0, -1.0, -1.0]
    """
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend
    from threadpoolctl import threadpool_limits
    from tqdm import tqdm

    checks.function("experiment", experiment)
    listed = seeds if isinstance(seeds, Iterable) else range(checks.count("seeds", seeds))
    chosen = [checks.count("each of seeds", seed, least=0) for seed in listed]
    checks.flag("progress", progress)
    if jobs != -1:
        checks.count("jobs, unless it is -1,", jobs)
    workers = (get_active_backend()[1] or -1) if jobs == -1 else jobs
    # Threads share one setting of BLAS, so it is made and undone here, outside them all.
    with threadpool_limits(1):
        results = Parallel(workers, return_as="generator")(
            delayed(_one)(experiment, s) for s in chosen
        )
        if progress:
            results = tqdm(results, total=len(chosen), unit="seed", delay=2, leave=False)
        return list(results)


def _one(experiment: Callable[[int], _Result], seed: int) -> _Result:
    from threadpoolctl import threadpool_limits

    # One BLAS thread, so that sums are added in the same order wherever this runs.
    with threadpool_limits(1), whole_runs_only():
        return experiment(seed)
