"""The pools that cpfill creates: local processes, and a connection to a Dask cluster."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import Connection, wait
from multiprocessing.context import SpawnContext, SpawnProcess
from typing import Any

lazy import distributed

from cpfill.context import SearchContext
from cpfill.engines.parallel import worker
from cpfill.engines.parallel.pool import WorkerPool
from cpfill.engines.parallel.worker import TaskReply
from cpfill.errors import InputError

MAX_RESTARTS = 3  # stops a task that kills every worker, e.g. by running out of memory
EXIT_TIMEOUT = 2  # seconds that a worker may outlive its pool, even if shutdown is interrupted
CONNECT_TIMEOUT = 2  # seconds to wait for the Dask scheduler
FIRST_WORKER_TIMEOUT = 5  # seconds to wait for a worker of a newly started cluster
# These are often sent to the whole process group. Workers ignore them and exit when the pool
# closes, because the executor would hang on a partly written reply.
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class _WorkerProcess(SpawnProcess):
    def run(self) -> None:
        """Skip exit handlers, which would wait for kernels to load: there is no state to save."""
        super().run()
        os._exit(0)

    def terminate(self) -> None:
        """Send SIGKILL: a broken executor calls this on workers, which ignore SIGTERM."""
        self.kill()


class _WorkerSpawnContext(SpawnContext):
    """The spawn start method, which is available on every platform and safe with threads."""

    Process = _WorkerProcess


class ProcessPool(WorkerPool):
    """Local processes, started by the first task. If one dies, all are restarted."""

    def __init__(self, jobs: int) -> None:
        # No data is sent: workers wait for this pipe to close, which also happens on SIGKILL.
        self._read_end, self._write_end = multiprocessing.Pipe(duplex=False)
        self._restart_count = 0
        super().__init__(self._create_executor(jobs), jobs)

    def _create_executor(self, jobs: int) -> ProcessPoolExecutor:
        arguments = self._read_end, gc.get_threshold()[0]
        return ProcessPoolExecutor(jobs, _WorkerSpawnContext(), _set_up_worker, arguments)

    def submit_task(self, *task: Any) -> Future[TaskReply]:
        with _defer_signals(), _block_signals():
            try:
                return super().submit_task(*task)
            except BrokenExecutor:
                self._restart_count += 1
                self.executor.shutdown()
                self.executor = self._create_executor(self.worker_count)
                return super().submit_task(*task)

    def handle_lost_task(self, error: Exception) -> None:
        if not isinstance(error, BrokenExecutor) or self._restart_count >= MAX_RESTARTS:
            super().handle_lost_task(error)

    def close(self) -> None:
        self._write_end.close()
        self.executor.shutdown(cancel_futures=True)
        self._read_end.close()


@contextmanager
def _defer_signals() -> Iterator[None]:
    """Handle STOP_SIGNALS after the block, so that no worker is left partly started.

    Masking is not enough: another thread may receive the signal, and Python then runs its handler
    in the main thread.
    """
    received: list[int] = []
    try:
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                for signal_number in STOP_SIGNALS:
                    handler = signal.signal(
                        signal_number, lambda caught, _: received.append(caught)
                    )
                    stack.callback(signal.signal, signal_number, handler)
            yield
    finally:
        if received:
            signal.raise_signal(received[0])


@contextmanager
def _block_signals() -> Iterator[None]:
    """Mask STOP_SIGNALS. A process started in the block inherits the mask while it starts up."""
    if sys.platform == "win32":
        yield
        return
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _set_up_worker(pipe: Connection, gc_threshold: int) -> None:
    for signal_number in STOP_SIGNALS:
        signal.signal(signal_number, signal.SIG_IGN)
    gc.set_threshold(gc_threshold)
    threading.Thread(target=_watch_parent, args=[pipe], daemon=True).start()


def _watch_parent(pipe: Connection) -> None:
    """Stop this worker's tasks when `pipe` closes, and exit after at most EXIT_TIMEOUT."""
    wait([pipe])
    worker.stop_event.set()
    if parent := multiprocessing.parent_process():
        parent.join(EXIT_TIMEOUT)
    os._exit(1)


class DaskPool(WorkerPool):
    """The workers of a Dask scheduler. Dask reruns the tasks of one that dies."""

    def __init__(self, address: str, context: SearchContext) -> None:
        self._client = client = _connect_to_scheduler(address, context)
        try:
            client.wait_for_workers(1, timeout=min(FIRST_WORKER_TIMEOUT, context.remaining) or 0.1)
        except TimeoutError:
            self.close()
            context.check_deadline()
            raise InputError(
                f"the scheduler at {address} has no workers: start some with `dask worker`"
            ) from None
        super().__init__(client.get_executor(pure=False))

    def handle_lost_task(self, error: Exception) -> None:
        if self._client.status != "running":
            raise InputError("the connection to the scheduler was lost before the search finished")
        super().handle_lost_task(error)

    def close(self) -> None:
        self._client.close()


def _connect_to_scheduler(address: str, context: SearchContext) -> Any:
    try:
        client_class: Any = distributed.Client
    except ImportError:
        raise InputError(
            t"`scheduler` needs Dask, the extra `cluster`: pip install distributed"
        ) from None
    for name in ("distributed", "distributed.client"):  # their errors are also raised
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        timeout = min(CONNECT_TIMEOUT, context.remaining) or 0.1
        return client_class(address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError) as error:
        context.check_deadline()
        raise InputError(
            f"cannot connect to a Dask scheduler at {address} ({error}); "
            "give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786"
        ) from None
