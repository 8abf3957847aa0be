"""Run a program on a test case, then remove its processes and files. This is not a sandbox.

Each run has its own temporary directory and process group. Output is redirected to files, so that a
child process cannot hold a pipe open. A thread monitors the run's time, output size and memory.
"""

import math
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event
from typing import IO, NamedTuple, Self
lazy import resource

import psutil

from cpfill.context import SearchContext
from cpfill.errors import InputError
from cpfill.grading.cases import Case, Mode

MEGABYTE = 2**20
MAX_STDERR_BYTES = 64 * MEGABYTE  # a correct program may log its whole search to standard error
STDERR_TAIL_BYTES = 2000
MAX_FILE_BYTES = 256 * MEGABYTE
MAX_MEMORY_BYTES = 2048 * MEGABYTE
MAX_CONCURRENT_RUNS = 4
POLL_INTERVAL = 0.02  # seconds between checks of the limits


class ResourceLimit(Enum):
    TIME = auto()
    OUTPUT = auto()
    MEMORY = auto()


class RunRequest(NamedTuple):
    case: Case
    mode: Mode
    timeout: float  # seconds
    max_output_bytes: int


class RunResult(NamedTuple):
    """The outcome of one run. `exit_code` is negative if a signal terminated the process."""

    request: RunRequest
    output: bytes
    errors: str  # the tail of standard error
    exit_code: int
    seconds: float
    exceeded: ResourceLimit | None = None


@dataclass(frozen=True)
class Program:
    """A command line that does not depend on the working directory."""

    arguments: list[str]
    environment: dict[str, str]

    @classmethod
    def from_command(cls, command: str) -> Self:
        """Split `command` by shell rules, without expansion, and make relative paths absolute."""
        try:
            name, *rest = split_command(command) or [""]
        except ValueError as error:
            raise InputError(f"cannot parse command {command!r}: {error}") from None
        environment = dict(os.environ)
        # `java` and `python -m` search the working directory, which differs during a run.
        environment.setdefault("CLASSPATH", os.getcwd())
        # A Python program that iterates over a set then gets the same grade every time.
        environment.setdefault("PYTHONHASHSEED", "0")
        environment.setdefault("PYTHONIOENCODING", "utf-8")  # for █, on Windows
        if "-m" in rest:
            paths = [os.getcwd(), environment.get("PYTHONPATH")]
            environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        absolute = [
            argument if previous in ("-m", "-c") else _resolve_argument(argument)
            for previous, argument in zip([name, *rest], rest, strict=False)
        ]
        return cls([_find_executable(name), *absolute], environment)


def split_command(command: str) -> list[str]:
    """Split `command` into arguments. The path of an existing file is one argument."""
    if os.path.isfile(command):
        return [command]
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":  # backslashes and apostrophes are ordinary characters of paths
        lexer.escape, lexer.quotes = "", '"'
    return list(lexer)


def join_command(arguments: list[str]) -> str:
    """Quote and join `arguments` for this platform's shell."""
    return subprocess.list2cmdline(arguments) if sys.platform == "win32" else shlex.join(arguments)


def _find_executable(name: str) -> str:
    # cpfill's scripts are next to the interpreter, even if its environment is not activated.
    scripts_directory = os.path.dirname(sys.executable)
    if found := shutil.which(os.path.expanduser(name)) or shutil.which(
        name, path=scripts_directory
    ):
        return os.path.abspath(found)
    if not os.path.isfile(name):
        problem = "there is no such program"
    elif os.access(name, os.X_OK):
        problem = f"it is not on the PATH: write ./{name}"
    else:
        command = join_command(["python3", name])
        problem = f'it is not executable: compile it, or give a command such as "{command}"'
    raise InputError(f"cannot run {name!r}: {problem}")


def _resolve_argument(argument: str) -> str:
    """Make the path in an argument such as hw6.py or --config=hw6.ini absolute, if it exists."""
    option, equals, value = argument.partition("=") if argument[:1] == "-" else ("", "", argument)
    path = os.path.expanduser(value)
    return option + equals + os.path.abspath(path) if os.path.exists(path) else argument


def iter_runs(
    program: Program, requests: Iterable[RunRequest], context: SearchContext
) -> Generator[RunResult]:
    """Yield the result of each request in order, running later ones concurrently, one per core.

    Closing the generator, or Ctrl-C, terminates the pending runs.
    """
    worker_count = min(MAX_CONCURRENT_RUNS, os.cpu_count() or 1)
    pending: deque[Future[RunResult]] = deque()
    cancelled = Event()

    def wait_for_oldest() -> RunResult:
        context.check_deadline()
        while not wait([pending[0]], timeout=0.1).done:
            context.check_deadline()
        return pending.popleft().result()

    with ThreadPoolExecutor(worker_count) as executor:
        try:
            for request in requests:
                pending.append(executor.submit(_run_program, program, request, cancelled))
                # keeps every core busy while a result is judged
                if len(pending) >= 2 * worker_count:
                    yield wait_for_oldest()
            while pending:
                yield wait_for_oldest()
        finally:
            executor.shutdown(wait=False, cancel_futures=True)
            cancelled.set()


def _run_program(program: Program, request: RunRequest, cancelled: Event) -> RunResult:
    with (
        TemporaryDirectory(prefix="cpfill-", ignore_cleanup_errors=True) as temp_directory,
        TemporaryFile() as output,
        TemporaryFile() as errors,
    ):
        for name, data in request.case.input_files.items():
            Path(temp_directory, name).write_bytes(data)
        arguments = request.case.list_arguments(Path(temp_directory), request.mode)
        existing_pids, start = set(psutil.pids()), time.perf_counter()
        try:
            process = subprocess.Popen(
                [*program.arguments, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                cwd=temp_directory,
                env=program.environment | {"TMPDIR": temp_directory},
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"cannot run {program.arguments[0]!r}: {error.strerror}") from None
        try:
            _set_resource_limits(process.pid, request)
            limit = _monitor_process(process, request, output, errors, cancelled)
            seconds = time.perf_counter() - start
        finally:
            _kill_process_tree(process, temp_directory, existing_pids)
        if _get_file_size(output) > request.max_output_bytes:
            limit = ResourceLimit.OUTPUT
        output.seek(0)
        errors.seek(max(0, _get_file_size(errors) - STDERR_TAIL_BYTES))
        stderr_tail = errors.read().decode(errors="replace").replace(temp_directory + os.sep, "")
        return RunResult(
            request,
            output.read(request.max_output_bytes),
            stderr_tail,
            process.returncode,
            seconds,
            limit,
        )


def _set_resource_limits(pid: int, request: RunRequest) -> None:
    """Set limits that the kernel enforces even if cpfill is killed."""
    if sys.platform == "linux":
        file_bytes = max(MAX_FILE_BYTES, 2 * request.max_output_bytes)
        cpu_seconds = math.ceil(min(request.timeout, 1e6) + 1) * (os.cpu_count() or 1)
        with suppress(OSError):  # the process has exited, or already has lower limits
            resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
            resource.prlimit(pid, resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))


def _monitor_process(
    process: subprocess.Popen[bytes],
    request: RunRequest,
    output: IO[bytes],
    errors: IO[bytes],
    cancelled: Event,
) -> ResourceLimit | None:
    """Wait until the process exits (return None) or exceeds a limit (return that limit)."""
    start = time.perf_counter()
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(POLL_INTERVAL)
            return None
        if (
            _get_file_size(output) > request.max_output_bytes
            or _get_file_size(errors) > MAX_STDERR_BYTES
        ):
            return ResourceLimit.OUTPUT
        if _get_resident_bytes(process.pid) > MAX_MEMORY_BYTES:
            return ResourceLimit.MEMORY
        if time.perf_counter() - start > request.timeout or cancelled.is_set():
            return ResourceLimit.TIME


def _get_file_size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _get_resident_bytes(pid: int) -> int:
    with suppress(psutil.Error):
        return int(psutil.Process(pid).memory_info().rss)
    return 0


def _kill_process_tree(
    process: subprocess.Popen[bytes], temp_directory: str, existing_pids: set[int]
) -> None:
    """Kill `process` and its descendants.

    A descendant that left the process group is identified by its TMPDIR or working directory.
    """
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
    while escaped_pids := [
        pid for pid in set(psutil.pids()) - existing_pids if _uses_directory(pid, temp_directory)
    ]:
        existing_pids = existing_pids | set(escaped_pids)
        for pid in escaped_pids:
            with suppress(psutil.Error):
                psutil.Process(pid).kill()


def _uses_directory(pid: int, temp_directory: str) -> bool:
    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        return bool(
            process.environ().get("TMPDIR") == temp_directory or process.cwd() == temp_directory
        )
    return False
