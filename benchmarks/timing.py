"""Wall-clock timing of whole processes, and Markdown table output."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = sys.executable
CPFILL = str(Path(PYTHON).with_name("cpfill"))
# Without bytecode, start-up is several times slower; unbuffered output slows listing.
UNSET_VARIABLES = ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "CPFILL_WORDS")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in UNSET_VARIABLES}
ENVIRONMENT["XDG_DATA_HOME"] = str(ROOT / "benchmarks")  # hides the user's installed word lists
SINGLE_RUN_THRESHOLD_SECONDS = 3
MAX_OUTPUT_BYTES = 2**20


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float  # peak resident memory
    status: int | None  # None if the process was killed at its timeout
    output: str  # the start of standard output
    errors: str

    @property
    def is_finished(self) -> bool:
        return self.status in (0, 1)

    def __str__(self) -> str:
        return f"{self.seconds:.2f}" if self.is_finished else f"no answer in {self.seconds:.0f}"


@cache
def _get_launcher() -> ProcessPoolExecutor:
    """Return a small process to start commands, since a child inherits its parent's peak RSS."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def time_once(command: list[object], timeout: float) -> Timing:
    return _get_launcher().submit(_time_subprocess, command, timeout).result()


def _time_subprocess(command: list[object], timeout: float) -> Timing:
    """Time `command`, reading its standard output from a pipe until EOF."""
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.PIPE, stderr=errors, env=ENVIRONMENT
        )
        kill_timer = threading.Timer(timeout, process.kill)
        kill_timer.start()
        with process.stdout as pipe:
            output = pipe.read(MAX_OUTPUT_BYTES)
            while os.read(pipe.fileno(), MAX_OUTPUT_BYTES):
                pass
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        kill_timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        return Timing(
            seconds,
            usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10),
            None if process.returncode < 0 else process.returncode,
            output.decode(errors="replace"),
            errors.read().decode(errors="replace"),
        )


@dataclass
class BenchmarkRunner:
    scratch_directory: Path  # for generated inputs
    data_directory: Path | None  # the external data, if available
    run_count: int = 3
    ganak_python: str | None = None  # an interpreter that has pyganak installed

    def time_command(
        self, *command: object, timeout: float = 60, run_count: int | None = None
    ) -> Timing:
        """Return the median of `run_count` runs. A slow command runs only once."""
        timings = [time_once(list(command), timeout)]
        if timings[0].seconds < SINGLE_RUN_THRESHOLD_SECONDS:
            timings += [
                time_once(list(command), timeout) for _ in range((run_count or self.run_count) - 1)
            ]
        return sorted(timings, key=lambda timing: timing.seconds)[(len(timings) - 1) // 2]

    def time_cpfill(
        self, *arguments: object, timeout: float = 60, run_count: int | None = None
    ) -> Timing:
        return self.time_command(CPFILL, *arguments, timeout=timeout, run_count=run_count)

    def time_python(
        self, program: str, timeout: float = 60, run_count: int | None = None
    ) -> Timing:
        return self.time_command(PYTHON, "-c", program, timeout=timeout, run_count=run_count)


def print_header(title: str, *columns: str) -> None:
    """Print the title and header of a Markdown table."""
    print(f"\n### {title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
