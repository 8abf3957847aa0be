"""Worker pools for the API. The parallel engine is imported only if there is an executor."""

import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import is_dataclass, replace
lazy from concurrent.futures import Executor

from cpfill.context import SearchContext
from cpfill.errors import InputError, check_integer
lazy from cpfill.engines.parallel.executors import DaskPool, ProcessPool
lazy from cpfill.engines.parallel.pool import WorkerPool, map_unordered
lazy from cpfill.engines.parallel.portfolio import run_portfolio

MAX_JOBS = 61 if sys.platform == "win32" else 1024  # the limit on wait handles in Windows


def workers(
    jobs: int | None = None, *, scheduler: str | None = None, time_limit: float | None = None
) -> AbstractContextManager[WorkerPool | None]:
    """Create local worker processes, or connect to a Dask cluster.

    Args:
        jobs: The number of local processes.
        scheduler: The address of a Dask scheduler, instead of `jobs`.
        time_limit: The timeout for connecting to `scheduler`, in seconds.

    Returns:
        A context manager whose value is an `executor` for a Solver, or None for a single job.

    Raises:
        InputError: `jobs` is out of range, `scheduler` is blank, or both are given.
    """
    if scheduler is not None:
        if jobs is not None:
            raise InputError(t"`jobs` and `scheduler` are mutually exclusive")
        if not scheduler.strip():
            raise InputError(t"`scheduler` must be an address, such as tcp://127.0.0.1:8786")
        return closing(DaskPool(scheduler, SearchContext(time_limit)))
    if jobs is None or jobs == 1:
        return nullcontext()
    check_integer("jobs", jobs)
    if not 1 <= jobs <= MAX_JOBS:
        raise InputError(t"`jobs` must be from 1 to {MAX_JOBS}, got {jobs}")
    return closing(ProcessPool(jobs))


def to_pool(executor: Executor | WorkerPool | None) -> WorkerPool | None:
    if executor is None:
        return None
    return executor if isinstance(executor, WorkerPool) else WorkerPool(executor)


def map_jobs[S, T](
    pool: WorkerPool | None,
    function: Callable[[S, SearchContext], T],
    jobs: list[S],
    context: SearchContext,
) -> Iterator[tuple[S, T]]:
    """Yield each job with its result: in order, or in any order if there is a `pool`."""
    if pool is None:
        return ((job, function(job, context)) for job in jobs)
    return map_unordered(pool, function, jobs, context)


def iter_distinct_results[S, T](
    pool: WorkerPool | None,
    search: Callable[[S, SearchContext, int], Iterator[T]],
    problem: S,
    context: SearchContext,
    seed: int,
    key: Callable[[T], Hashable],
) -> Iterator[T]:
    """Yield the results of `search`. With a `pool`, race several seeds and deduplicate by `key`."""
    local_results = search(problem, context, seed)
    if pool is None:
        yield from local_results
        return

    def copy_problem() -> S:
        """Copy `problem`, which gains cached properties from the local search while pickled."""
        return replace(problem) if is_dataclass(problem) else problem  # type: ignore[type-var]

    seen = set()
    for result in run_portfolio(pool, local_results, search, copy_problem, context, seed):
        if key(result) not in seen:
            seen.add(key(result))
            yield result
