"""Exhaustive work on two processes and on two Dask workers, and a prediction for 64 workers."""

import heapq
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from generators import list_common_words, write_lines
from timing import BenchmarkRunner, print_header, print_row
lazy from distributed import LocalCluster

import cpfill
from cpfill.context import SearchContext
from cpfill.engines.parallel.enumeration import PartQueue, PartRequest, run_part
from cpfill.engines.parallel.settings import DEFAULT_SETTINGS
from cpfill.engines.parallel.split import Part
from cpfill.model.compile import compile_model

TIMEOUT = 300
SIMULATED_WORKER_COUNT = 64
FRUIT = ["apple", "pear", "grape", "peach", "melon"]
COUNTED_WORDS, LISTED_WORDS, PREDICTED_WORDS = 35_000, 45_000, 44_000  # ten seconds' work or more


@contextmanager
def start_dask_cluster() -> Iterator[str]:
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster:
        yield cluster.scheduler_address


def create_commands(bench: BenchmarkRunner):
    def create_fill_command(side, size):
        grid = write_lines(bench.scratch_directory / f"{side}.txt", *["." * side] * side)
        return [
            "fill",
            grid,
            "-w",
            write_lines(bench.scratch_directory / f"top{size}.txt", *list_common_words(size)),
        ]

    return {
        "count the fills of an open 5x5": [*create_fill_command(5, COUNTED_WORDS), "--count"],
        "list the fills of an open 4x4": [*create_fill_command(4, LISTED_WORDS), "--mode", "all"],
        "count the crisscrosses of five words": [
            "place",
            "--size",
            "9x9",
            *FRUIT,
            "--count",
            "--engine",
            "sat",
        ],
    }


def measure_speedups(bench: BenchmarkRunner):
    print_header("Two workers", "Work", "One job, s", "--jobs 2, s", "Dask, s")
    for name, command in create_commands(bench).items():
        serial = bench.time_cpfill(*command, timeout=TIMEOUT)
        parallel = bench.time_cpfill(*command, "--jobs", 2, timeout=TIMEOUT)
        with start_dask_cluster() as address:
            dask = bench.time_cpfill(*command, "--scheduler", address, timeout=TIMEOUT)
        counts = {timing.output.partition("\n")[0] for timing in (serial, parallel, dask)}
        if len(counts) > 1 or not serial.is_finished:
            raise SystemExit(f"{name}: the runs do not agree on a count: {counts}")
        print_row(name, serial, parallel, dask)


def simulate_workers(model, engine):
    """Simulate a count on many workers, by running one part at a time on a virtual clock.

    Return each finished part's CPU seconds, and the makespan. Splitting, and parts that exceed
    their limit, advance the clock but are not in the list.
    """
    parts = PartQueue(model, engine, SIMULATED_WORKER_COUNT, Part(model.symbols))
    running, times, sequence_numbers, now = [], [], count(), 0.0
    while True:
        while len(running) < SIMULATED_WORKER_COUNT:
            started = time.process_time()
            if (task := parts.pop_part(SearchContext())) is None:
                break
            split_end = time.process_time()
            outcome = run_part(model, PartRequest(engine, 0), *task)
            seconds = time.process_time() - split_end
            if outcome.is_complete:
                times.append(seconds)
            now += split_end - started
            heapq.heappush(running, (now + seconds, next(sequence_numbers), task[0], outcome))
        if not running:
            return times, now
        end, _, part, outcome = heapq.heappop(running)
        now = max(now, end)
        parts.record_result(part, outcome)


def predict_scaling():
    columns = ["Parts", "Their sum, s", "Longest, s", "Predicted, s"]
    print_header(
        f"Predicted for {SIMULATED_WORKER_COUNT} workers",
        "Count",
        *columns,
        "With the solo attempt, s",
    )
    puzzles = {
        "fills of an open 5x5": (
            cpfill.Fill(["....."] * 5, list_common_words(PREDICTED_WORDS)),
            "table",
        ),
        "crisscrosses of five words": (cpfill.Place(["." * 10] * 10, FRUIT, "crisscross"), "sat"),
    }
    for name, (puzzle, engine) in puzzles.items():
        times, end = simulate_workers(compile_model(puzzle), engine)
        seconds = sum(times), max(times), end, end + DEFAULT_SETTINGS.worker_start_delay
        print_row(name, len(times), *(f"{value:.2f}" for value in seconds))


def run_section(bench: BenchmarkRunner) -> None:
    measure_speedups(bench)
    predict_scaling()
