"""Terminal output (messages, errors and progress), and the mapping of exceptions to exit codes."""

import errno
import io
import logging
import math
import os
import signal
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import IntEnum
lazy import shutil

from cpfill import InputError, InternalError, OutOfTime, Progress, Status, printable
from cpfill.messages import get_log_message, render_message

PROGRESS_DELAY_SECONDS = 0.5  # shorter operations show no progress
ALARM_GRACE_SECONDS = 0.2  # lets nearly finished work complete
MAX_ALARM_SECONDS = 3600  # a longer time limit needs no alarm, and could overflow the timer
TIME_UNITS = {"s": 1, "min": 60, "h": 3600, "days": 86_400}  # in seconds
ERASE_LINE = "\x1b[K"

# The running command's flags, by the name of the API parameter that each one sets.
_flags = ContextVar[Mapping[str, str]]("flags", default=frozendict())


class ExitCode(IntEnum):
    SOLVED = 0
    IMPOSSIBLE = 1
    BAD_INPUT = 2
    TIMEOUT = 3
    INTERNAL = 70
    INTERRUPTED = 130

    @classmethod
    def from_status(cls, status: Status) -> ExitCode:
        return cls[status.name]


def clear_progress() -> None:
    if sys.stderr.isatty():
        print(ERASE_LINE, end="", file=sys.stderr, flush=True)


def print_stderr(text: str) -> None:
    clear_progress()
    print(printable(spell_flags(text)), file=sys.stderr, flush=True)


def print_written_paths(paths: Sequence[object]) -> None:
    suffix = ", and so on" if len(paths) > 2 else ""
    print_stderr(f"wrote {' and '.join(map(str, paths[:2]))}{suffix}")


def print_stdout(text: str) -> None:
    clear_progress()
    print(printable(text), flush=True)


def show_progress(progress: Progress) -> None:
    """Show the elapsed time, activity, solution count and time left on one terminal line."""
    if progress.seconds > PROGRESS_DELAY_SECONDS:
        found = f"{progress.found:,} found" if progress.found else ""
        parts = [f"{progress.seconds:.0f} s", progress.activity or "searching", found]
        line = printable(", ".join(filter(None, [*parts, _format_estimate(progress)])))[
            : shutil.get_terminal_size().columns - 1
        ]
        print(line + ERASE_LINE, end="\r", file=sys.stderr, flush=True)


def _format_estimate(progress: Progress) -> str:
    fraction, seconds = progress.fraction_done, progress.seconds_left
    if fraction is None or seconds is None:
        return ""
    durations = (
        f"{math.ceil(seconds / size)} {unit}"
        for unit, size in TIME_UNITS.items()
        if seconds < 99 * size
    )
    return f"estimate: {int(100 * fraction)}% done, {next(durations, 'over 99 days')} left"


@contextmanager
def enforce_timeout(seconds: float | None) -> Iterator[None]:
    """Raise OutOfTime by SIGALRM in code that never checks the deadline, such as file reading."""
    if sys.platform == "win32" or seconds is None or seconds > MAX_ALARM_SECONDS:
        yield
        return

    def handle_alarm(*_: object) -> None:
        raise OutOfTime("the time limit expired")

    previous_handler = signal.signal(signal.SIGALRM, handle_alarm)
    signal.setitimer(signal.ITIMER_REAL, seconds + ALARM_GRACE_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler)


@contextmanager
def ignore_closed_pipe() -> Iterator[None]:
    """Suppress a closed standard output, so that the command keeps its exit code."""
    try:
        yield
    except OSError as error:
        if not _is_closed_pipe(error):
            raise
        discard_stdout()


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports a closed pipe as EINVAL. With a file name, EINVAL means an invalid name."""
    return isinstance(error, BrokenPipeError) or (
        error.errno == errno.EINVAL and not error.filename
    )


def spell_flags(text: str) -> str:
    """Return `text` with each parameter spelled as the running command's flag, if it has one."""
    return render_message(text, lambda parameter: _flags.get().get(parameter.name, str(parameter)))


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_stderr(get_log_message(record))


@contextmanager
def handle_command_errors(flags: Mapping[str, str] | None = None) -> Iterator[None]:
    """Print the library's log messages, and convert exceptions to messages and exit codes.

    `flags` maps API parameter names to the command's flags.
    """
    log, flags_token = logging.getLogger("cpfill"), _flags.set(flags or {})
    previous_handlers, log.handlers = log.handlers, [_StderrHandler()]
    log.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        yield
        sys.stdout.flush()
    except InputError as error:
        print_stderr(str(error))
        sys.exit(ExitCode.BAD_INPUT)
    except (Exception, KeyboardInterrupt) as error:
        sys.exit(_report_exception(error))
    finally:
        log.handlers = previous_handlers
        _flags.reset(flags_token)
        clear_progress()


def _report_exception(error: BaseException) -> ExitCode:
    match error:
        case OutOfTime():
            print_stderr("out of time: the operation did not finish (see --time-limit)")
            return ExitCode.TIMEOUT
        case KeyboardInterrupt():
            print_stderr("interrupted")
            return ExitCode.INTERRUPTED
        case OSError() if _is_closed_pipe(error):
            discard_stdout()
            return ExitCode.SOLVED
        case OSError():
            discard_stdout()
            print_stderr(
                f"{error.filename or 'cannot write the output'}: {error.strerror or error}"
            )
            return ExitCode.BAD_INPUT
        case MemoryError():
            print_stderr("out of memory: this puzzle is too large for this machine")
            return ExitCode.BAD_INPUT
    if not isinstance(error, InternalError):
        print_stderr("".join(traceback.format_exception(error)))
    print_stderr(f"internal error (a bug in cpfill): {error}")
    return ExitCode.INTERNAL


def discard_stdout() -> None:
    """Redirect standard output to the null device, so that the flush at exit cannot fail."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
