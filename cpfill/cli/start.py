"""Console entry points, which configure the process before any heavy import.

Start-up dominates the run time of a small puzzle. Programs that use the API are not affected.
"""

import _thread
import atexit
import gc
import io
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from typing import Any

INTERNAL_ERROR = 70
INTERRUPT_RETRY_SECONDS = 0.05
GC_THRESHOLD = 1_000_000  # word lists and clauses allocate many objects but no cycles

_stop_requested = False


def cpfill() -> None:
    _run_main("cpfill.cli.main")


def cpfill_blackout() -> None:
    _run_main("cpfill.cli.dropin")


class _ErrorSuppressingFile(io.FileIO):
    """Standard error, whose write errors are ignored so that they cannot change the exit code."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


def is_stop_requested() -> bool:
    """Whether SIGINT or SIGTERM has arrived, even if a search has caught its KeyboardInterrupt."""
    return _stop_requested


def _handle_sigint(*_: object) -> None:
    global _stop_requested
    _stop_requested = True
    raise KeyboardInterrupt


def _handle_sigterm(*_: object) -> None:
    """Treat the first SIGTERM as Ctrl-C. Ignore the second that `timeout` sends during saving."""
    signal.signal(signal.SIGTERM, lambda *_: None)
    _handle_sigint()


def _retry_interrupt(unraisable: Any) -> None:
    """Python discards a KeyboardInterrupt that is raised in a finalizer, so raise it again."""
    if not isinstance(unraisable.exc_value, KeyboardInterrupt):
        sys.__unraisablehook__(unraisable)
        return

    def interrupt_after_delay() -> None:
        time.sleep(INTERRUPT_RETRY_SECONDS)
        _thread.interrupt_main(signal.SIGTERM)  # SIGINT is ignored in a background job

    signal.signal(signal.SIGTERM, _handle_sigterm)
    _thread.start_new_thread(interrupt_after_delay, ())  # Thread.start would block in this hook


def install_stop_handlers() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # ignored in a background job
        signal.signal(signal.SIGINT, _handle_sigint)
    signal.signal(signal.SIGTERM, _handle_sigterm)
    sys.unraisablehook = _retry_interrupt


def _run_main(module: str) -> None:
    try:
        configure_process()
        _import_text_decoder()
        install_stop_handlers()
        sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
        sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
        if not sys.stderr.isatty():
            file = _ErrorSuppressingFile(os.dup(sys.stderr.fileno()), "w")
            sys.stderr = io.TextIOWrapper(
                file, sys.stderr.encoding, "backslashreplace", write_through=True
            )
        import_module(module).main()
    except SystemExit as system_exit:
        _exit_if_threads_remain(system_exit)
        raise
    except KeyboardInterrupt:  # raised before the command's own handler was installed
        sys.exit(128 + signal.SIGINT)
    # such as a broken installation; Python's default exit code 1 means "no solution"
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(INTERNAL_ERROR)


def _exit_if_threads_remain(system_exit: SystemExit) -> None:
    """Exit immediately if a solver thread is still stopping, since Python would join it."""
    if any(thread.name == "cpfill solver shutdown" for thread in threading.enumerate()):
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(int(system_exit.code or 0))


def configure_process() -> None:
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # skips garbage collection at exit
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's thread pool is never used


def _import_text_decoder() -> None:
    """Import bs4 with its own imports deferred, so that its HTML and CSS parsers never load."""
    mode = sys.get_lazy_imports()
    sys.set_lazy_imports_filter(lambda importer, *_: str(importer).startswith("bs4"))
    sys.set_lazy_imports("all")
    try:
        import_module("bs4")
    finally:
        sys.set_lazy_imports(mode)
        sys.set_lazy_imports_filter(None)
