"""A parallel portfolio: one search run with several seeds until one run finishes.

The caller's search keeps its seed, and each worker runs another. Tasks must be short, so a
worker's search is a thread that runs only while a task waits on it. A task resumes any paused
search of its portfolio, so it can run on any worker. The searches end when tasks stop arriving.
"""

import math
import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple
from uuid import uuid4

from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError
from cpfill.engines.parallel.pool import POLL_INTERVAL, TaskGroup, WorkerPool
from cpfill.engines.parallel.settings import ParallelSettings
from cpfill.engines.parallel.worker import WorkerContext
from cpfill.errors import OutOfTime

# Starts a search from the shared data and a seed. It must be picklable.
type SearchFactory[S, T] = Callable[[S, SearchContext, int], Iterator[T]]


class SearchEnd(NamedTuple):
    """Marks that a search is exhausted, which is conclusive, or that it raised `error`."""

    error: BaseException | None = None


def run_portfolio[T, S](
    pool: WorkerPool,
    local_search: Iterator[T],
    start_search: SearchFactory[S, T],
    create_shared_data: Callable[[], S],
    context: SearchContext,
    seed: int,
) -> Generator[T]:
    """Yield the items of `local_search` and the workers' searches, until one is exhausted.

    `local_search` must check `context`. `create_shared_data` returns the first argument of
    `start_search`. It is called while `local_search` runs, which must not modify that data.
    """
    portfolio_id, seeds, remote_count = uuid4().hex, count(seed + 1), max(1, pool.worker_count - 1)
    tasks: TaskGroup[None] | None = None
    worker_start_time = time.monotonic() + pool.settings.worker_start_delay
    thread = ThreadPoolExecutor(1)
    step = thread.submit(next, local_search, SearchEnd())
    try:
        while True:
            if tasks is None and time.monotonic() >= worker_start_time:
                tasks = TaskGroup(pool, create_shared_data())
                context.activity = context.activity or f"trying {remote_count + 1} seeds"
            if tasks is None:
                wait([step], POLL_INTERVAL)
                results = []
            else:
                while len(tasks) < remote_count:
                    tasks.submit_task(
                        None, _run_slice, portfolio_id, start_search, next(seeds), pool.settings
                    )
                results = [item for _, items in tasks.poll_results([step]) for item in items]
            if is_step_done := step.done():
                error = step.exception()
                results.append(SearchEnd(error) if error else step.result())
            for item in results:
                if not isinstance(item, SearchEnd):
                    yield item
                elif item.error:
                    raise item.error
                else:
                    return
            if is_step_done:
                step = thread.submit(next, local_search, SearchEnd())
    finally:
        with context.limit_time(-math.inf):
            thread.shutdown()


class _PausableSearch(WorkerContext):
    """One search of a portfolio, in a thread. It is its own context, and pauses on each check."""

    def __init__(
        self,
        portfolio_id: str,
        search: Callable[[SearchContext], Iterator[object]],
        idle_timeout: float,
    ) -> None:
        super().__init__()
        self._idle_timeout = idle_timeout
        self.portfolio_id, self.resumed = portfolio_id, threading.Event()
        self.results: queue.SimpleQueue[object] = queue.SimpleQueue()
        self.resumed.set()
        threading.Thread(target=self._run_search, args=[search], daemon=True).start()

    def check_deadline(self) -> None:
        if not (self.resumed.is_set() or self.resumed.wait(self._idle_timeout)):
            self.deadline = -math.inf
        super().check_deadline()

    def _run_search(self, search: Callable[[SearchContext], Iterator[object]]) -> None:
        try:
            for item in search(self):
                self.results.put(item)
                self.check_deadline()
            self.results.put(SearchEnd())
        except Exception as error:
            self.results.put(SearchEnd(error))
        if self.remaining:
            time.sleep(self._idle_timeout)  # the next task may still collect the results
        with _lock, suppress(ValueError):
            _paused_searches.remove(self)


_paused_searches: list[_PausableSearch] = []
_lock = threading.Lock()


def _run_slice(
    shared: Any,
    portfolio_id: str,
    start_search: SearchFactory[Any, object],
    seed: int,
    settings: ParallelSettings,
) -> list[object]:
    """Run a search until it yields, or for one time slice. `seed` is used if none is paused."""
    with _lock:
        if search := next(
            (paused for paused in _paused_searches if paused.portfolio_id == portfolio_id), None
        ):
            _paused_searches.remove(search)
    search = search or _PausableSearch(
        portfolio_id, lambda context: start_search(shared, context, seed), settings.idle_timeout
    )
    search.resumed.set()
    results = []
    with suppress(queue.Empty):
        results.append(search.results.get(timeout=settings.slice_seconds))
        while True:
            results.append(search.results.get_nowait())
    search.resumed.clear()
    if not (results and isinstance(results[-1], SearchEnd)):
        with _lock:
            _paused_searches.append(search)
    elif isinstance(results[-1].error, EngineFallbackError | OutOfTime):
        results.pop()  # this seed's failure is inconclusive
    return results
