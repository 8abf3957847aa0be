"""Lazy loading of kernels, which are loops compiled by Numba.

Importing Numba takes about 0.25 s, and the first run on a machine compiles for a few more
seconds. An engine therefore keeps its kernels in a separate module, decorates each with
`@kernel`, and calls `load_kernels` once it has done enough work to amortize that cost.

A kernel cannot be interrupted, so limit each call to a few milliseconds.
"""

import atexit
import os
import stat
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, cast

lazy from numba import config, njit
lazy from numba.core import event

from cpfill.context import SearchContext
lazy from cpfill.engines.kernel_cache import KernelCache

LOADING_WORK = 300_000  # the cost of loading Numba, in units of about a microsecond
POLL_SECONDS = 0.05

_exiting = threading.Event()


def kernel[F: Callable[..., Any]](signature: str, allocates: bool = True) -> Callable[[F], F]:
    """Compile a function eagerly for the Numba `signature`, or load it from the `KernelCache`.

    Unless it `allocates` arrays, it is compiled without reference counting, which is slow in
    inlined functions.
    """

    def compile_function(function: F) -> F:
        if config.DISABLE_JIT:  # type: ignore[attr-defined]
            return function
        options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": True}
        options["_nrt"] = allocates
        dispatcher = njit(**options)(function)
        with suppress(RuntimeError, OSError):  # no writable cache directory
            disk_cache = KernelCache(function, options | {"signature": signature})
            if _is_trusted(disk_cache.directory, Path(function.__code__.co_filename).parent):
                dispatcher._cache = disk_cache  # Numba has no public way to set it
        dispatcher.compile(signature)
        dispatcher.disable_compile()
        return cast(F, dispatcher)

    return compile_function


def _is_trusted(directory: Path, package: Path) -> bool:
    """Return whether only users who can modify `package` can write to the cache `directory`.

    Loading a cache entry executes its code.
    """
    return _is_private(directory) or (directory.parent == package and not _is_private(package))


def _is_private(directory: Path) -> bool:
    """Return whether only this user and root can write to `directory` or replace it."""
    if sys.platform == "win32":  # modes are meaningless there, and user directories are private
        return True
    directory = directory.resolve()
    for path in [*reversed(directory.parents), directory]:
        status = path.stat()
        is_sticky = path != directory and status.st_mode & stat.S_ISVTX  # as /tmp is
        is_shared = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH) and not is_sticky
        if is_shared or status.st_uid not in (0, os.geteuid()):
            return False
        if not status.st_mode & (stat.S_IXGRP | stat.S_IXOTH):  # other users cannot traverse it
            break
    return True


def load_kernels(module_name: str, context: SearchContext) -> None:
    """Import a module of kernels while checking the deadline of `context`.

    After a timeout, compilation continues in a thread, so the next search need not restart it.
    """
    while not _start_import(module_name).wait(POLL_SECONDS):
        context.check_deadline()
    import_module(module_name)  # re-raises any error from the import thread


def is_loaded(module_name: str) -> bool:
    return module_name in sys.modules and _start_import(module_name).is_set()


@cache
def _start_import(module_name: str) -> threading.Event:
    """Start importing `module_name` in a thread. Return an event that is set when it finishes."""
    finished = threading.Event()
    threading.Thread(target=_import_kernels, args=[module_name, finished], daemon=True).start()
    # A process that ends while a thread is inside LLVM can crash, so wait for the compiler to stop.
    atexit.register(finished.wait)
    atexit.register(_exiting.set)
    return finished


def _import_kernels(module_name: str, finished: threading.Event) -> None:
    with suppress(Exception, SystemExit):

        class StopAtExit(event.Listener):
            def on_start(self, _event: object) -> None:
                if _exiting.is_set():
                    raise SystemExit

            on_end = on_start

        with event.install_listener("numba:run_pass", StopAtExit()):
            import_module(module_name)
    finished.set()
