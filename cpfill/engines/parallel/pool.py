"""Task submission to an executor.

Each submitted task returns its value exactly once, regardless of how often it is resent.
"""

import os
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import suppress
from itertools import count
from typing import Any
from uuid import uuid4

from cpfill.context import SearchContext
from cpfill.engines.parallel.settings import DEFAULT_SETTINGS, ParallelSettings
from cpfill.engines.parallel.worker import TaskReply, WorkerContext, run_task
from cpfill.errors import InputError, OutOfTime

POLL_INTERVAL = 0.05  # seconds between deadline checks while waiting for tasks
TARGET_BATCH_SECONDS = 0.2  # for a batch of small jobs
RETRY_TIMEOUT_FACTOR = 4  # a job that times out is retried alone, with a longer timeout


class WorkerPool:
    """An executor owned by the caller, and `worker_count`, the number of its concurrent tasks."""

    def __init__(
        self,
        executor: Executor,
        worker_count: int | None = None,
        settings: ParallelSettings | None = None,
    ) -> None:
        if not isinstance(executor, Executor):
            raise InputError(
                t"`executor` must be a concurrent.futures.Executor, got {type(executor).__name__}; "
                t"for a Dask client, pass client.get_executor()"
            )
        self.executor, self.settings = executor, settings or DEFAULT_SETTINGS
        self.worker_count = worker_count or _guess_worker_count(executor)

    def submit_task(self, *task: Any) -> Future[TaskReply]:
        return self.executor.submit(run_task, *task)

    def handle_lost_task(self, error: Exception) -> None:
        """Return if the task that failed with `error` can be resent; otherwise raise InputError."""
        cause = ": ".join(filter(None, [type(error).__name__, str(error)]))
        raise InputError(f"the workers failed before the search finished ({cause})") from error

    def close(self) -> None:
        """Release the resources that this pool created."""


def _guess_worker_count(executor: Executor) -> int:
    """Read the size of `executor`, which has no public API. An error affects only speed."""
    if client := getattr(executor, "_client", None):
        return max(1, len(client.nthreads()))  # Dask; a worker's threads share one interpreter
    return getattr(executor, "_max_workers", None) or os.cpu_count() or 1


class TaskGroup[Tag]:
    """The tasks of one search, which all take `shared` as their first argument.

    `shared` is pickled once. It is sent with each worker's first task, and again only if a worker
    replies that it has not cached it.
    """

    def __init__(self, pool: WorkerPool, shared: object) -> None:
        self._pool, self._key, self._payload = pool, uuid4().hex, pickle.dumps(shared)
        self._pending: dict[Future[TaskReply], tuple[Tag, bytes]] = {}
        self._initialized_workers: set[str] = set()  # those that have cached `shared`
        self._serials = count()

    def __len__(self) -> int:
        return len(self._pending)

    @property
    def has_capacity(self) -> bool:
        """Whether a task can be added: one per worker, or two once all have cached `shared`."""
        worker_count = self._pool.worker_count
        return len(self) < (
            2 * worker_count if len(self._initialized_workers) >= worker_count else worker_count
        )

    def submit_task(self, tag: Tag, function: Callable[..., object], *arguments: object) -> None:
        is_initial = not self._initialized_workers and len(self) < self._pool.worker_count
        self._send_task(tag, pickle.dumps((function, arguments)), with_payload=is_initial)

    def poll_results(self, others: Iterable[Future[Any]] = ()) -> list[tuple[Tag, Any]]:
        """Return (tag, value) of completed tasks, waiting briefly for one or for `others`."""
        wait([*self._pending, *others], POLL_INTERVAL, FIRST_COMPLETED)
        values = []
        for future in [future for future in self._pending if future.done()]:
            tag, call = self._pending.pop(future)
            try:
                reply = future.result()
            except Exception as error:
                self._pool.handle_lost_task(error)
                reply = TaskReply(None)
            if reply.error:
                raise reply.error
            if reply.worker_id is None:
                self._send_task(tag, call, with_payload=True)
            else:
                self._initialized_workers.add(reply.worker_id)
                values.append((tag, reply.value))
        return values

    def _send_task(self, tag: Tag, call: bytes, with_payload: bool) -> None:
        payload = self._payload if with_payload else None
        try:
            future = self._pool.submit_task(self._key, payload, call, next(self._serials))
        except Exception as error:  # a broken executor also rejects new tasks
            future = Future()
            future.set_exception(error)
        self._pending[future] = tag, call


def map_unordered[J, T](
    pool: WorkerPool,
    function: Callable[[J, SearchContext], T],
    jobs: Iterable[J],
    context: SearchContext,
) -> Iterator[tuple[J, T]]:
    """Yield (job, value) pairs in any order. Jobs run in batches; `function` must be picklable."""
    pending, started, completed_count = deque(jobs), time.monotonic(), 0
    delay, batch_timeout = pool.settings.worker_start_delay, pool.settings.batch_timeout
    # Run jobs locally until the estimated remaining time justifies starting workers.
    while pending:
        elapsed = time.monotonic() - started
        if elapsed >= delay and elapsed * len(pending) >= 4 * delay * completed_count:
            break
        job = pending.popleft()
        yield job, function(job, context)
        completed_count += 1
    batch_size = int(TARGET_BATCH_SECONDS * completed_count / max(time.monotonic() - started, 1e-6))
    tasks: TaskGroup[tuple[list[J], float]] = TaskGroup(pool, function)
    while pending or tasks:
        while pending and tasks.has_capacity:
            balanced_size = len(pending) // (2 * pool.worker_count)
            batch = [pending.popleft() for _ in range(max(1, min(batch_size, balanced_size)))]
            timeout = min(batch_timeout, context.remaining)
            tasks.submit_task((batch, batch_timeout), _run_batch, batch, timeout)
        context.check_deadline()
        for (batch, timeout), values in tasks.poll_results():
            yield from zip(batch, values, strict=False)
            pending.extend(batch[len(values) + 1 :])
            if len(values) < len(batch):
                retry_batch, timeout = [batch[len(values)]], timeout * RETRY_TIMEOUT_FACTOR
                tasks.submit_task(
                    (retry_batch, timeout), _run_batch, retry_batch, min(timeout, context.remaining)
                )


def _run_batch[J, T](
    function: Callable[[J, SearchContext], T], batch: list[J], timeout: float
) -> list[T]:
    """Return the values of the jobs in `batch` that complete within `timeout` seconds."""
    context, values = WorkerContext(timeout), []
    with suppress(OutOfTime):
        for job in batch:
            values.append(function(job, context))
    return values
