"""The worker side of a task. It caches the data that tasks share, such as the word list."""

import pickle
import threading
from typing import Any, NamedTuple
from uuid import uuid4

from cpfill.context import SearchContext
from cpfill.errors import OutOfTime

MAX_CACHED_SEARCHES = 3  # bounds the memory of a long-lived executor

stop_event = threading.Event()  # set in a worker of `ProcessPool` when its pool closes
_worker_id = uuid4().hex
_shared_data_cache: dict[str, Any] = {}
_lock = threading.Lock()


class TaskReply(NamedTuple):
    worker_id: str | None  # None if the worker lacks the shared data, and did not run the task
    value: Any = None
    error: Exception | None = None


class WorkerContext(SearchContext):
    """A context that also times out when the worker's pool closes."""

    def check_deadline(self) -> None:
        if stop_event.is_set():
            raise OutOfTime("the worker's pool was closed")
        super().check_deadline()


def run_task(key: str, payload: bytes | None, call: bytes, serial: int) -> TaskReply:
    """Run the pickled `call` on the data cached under `key`, which `payload` supplies at first.

    `serial` makes each task unique; otherwise Dask would return a cached result.
    """
    with _lock:
        if key not in _shared_data_cache:
            if payload is None:
                return TaskReply(None)
            _shared_data_cache[key] = pickle.loads(payload)
            if len(_shared_data_cache) > MAX_CACHED_SEARCHES:
                del _shared_data_cache[next(iter(_shared_data_cache))]
        shared = _shared_data_cache[key]
    function, arguments = pickle.loads(call)
    try:
        return TaskReply(_worker_id, function(shared, *arguments))
    except Exception as error:  # returned, so that a future fails only if the executor does
        return TaskReply(_worker_id, error=error)
