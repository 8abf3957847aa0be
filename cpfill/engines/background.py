"""Run a native solver in a thread, so that the caller can handle the deadline and Ctrl-C."""

import math
import queue
import threading
import time
from collections.abc import Callable, Iterator

from cpfill.context import SearchContext

POLL_SECONDS = 0.05
QUEUE_CAPACITY = 256  # items that the producer may emit ahead of the consumer
# the command exits without joining a thread of this name
SHUTDOWN_THREAD_NAME = "cpfill solver shutdown"


def iter_in_thread[T](
    produce: Callable[[Callable[[T], None]], None],
    stop: Callable[[], None],
    context: SearchContext,
    shutdown_timeout: float = math.inf,
) -> Iterator[T]:
    """Yield the items that `produce` emits in a thread.

    On any exit, `stop` is called repeatedly until `produce` returns. The caller blocks for up to
    `shutdown_timeout` seconds; after that, another thread completes the shutdown.
    """
    items: queue.Queue[tuple[T] | BaseException | None] = queue.Queue(QUEUE_CAPACITY)
    closing = threading.Event()

    def enqueue_item(item: tuple[T] | BaseException | None) -> None:
        # A program may end with its iterator still open, and then must not wait for the solver.
        while not closing.is_set() and threading.main_thread().is_alive():
            try:
                return items.put(item, timeout=POLL_SECONDS)
            except queue.Full:
                continue
        return stop()

    def run_producer() -> None:
        try:
            produce(lambda item: enqueue_item((item,)))
            enqueue_item(None)
        except BaseException as error:
            enqueue_item(error)

    def stop_producer(timeout: float = math.inf) -> None:
        deadline = time.monotonic() + timeout
        while thread.is_alive() and time.monotonic() < deadline:
            stop()  # a solver that has not started yet misses a single request
            thread.join(POLL_SECONDS / 10)

    thread = threading.Thread(target=run_producer)
    try:
        thread.start()  # Ctrl-C can come while this waits for the thread
        while True:
            context.check_deadline()
            try:
                item = items.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if item is None:
                return
            if isinstance(item, BaseException):
                raise item
            yield item[0]
    finally:
        closing.set()
        stop_producer(shutdown_timeout)
        if thread.is_alive():
            threading.Thread(target=stop_producer, name=SHUTDOWN_THREAD_NAME).start()


def run_in_thread[T](
    function: Callable[[], T], stop: Callable[[], None], context: SearchContext
) -> T:
    """Return the result of calling `function` in a thread. `stop` must interrupt it."""
    results: Iterator[T] = iter_in_thread(lambda emit: emit(function()), stop, context)
    return list(results).pop()
