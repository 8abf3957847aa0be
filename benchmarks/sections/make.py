"""Making blackout puzzles: the whole command, over many seeds."""

import statistics

from timing import BenchmarkRunner, print_header, print_row

SEED_COUNT = 20
OTHER_SEED_COUNT = 3
MAIN_OPTIONS = "--size 15x15 --entries 22 --decoys 20"
OTHER_OPTIONS = (
    "--size 5x5 --entries 3 --decoys 2",
    f"{MAIN_OPTIONS} --connected --symmetric",
    "--size 30x30 --entries 90 --decoys 80",
    "--size 50x50 --entries 250 --decoys 200",
)


def run_section(bench: BenchmarkRunner) -> None:
    words = ["-w", bench.data_directory / "words" / "scowl.txt"] if bench.data_directory else []
    source = "scowl.txt" if bench.data_directory else "the built-in list"
    print_header(f"Making from {source}", "Options", "Seeds made", "Median s", "Slowest s")
    for options, seeds in [
        (MAIN_OPTIONS, SEED_COUNT),
        *((other, OTHER_SEED_COUNT) for other in OTHER_OPTIONS),
    ]:
        timings = [
            bench.time_cpfill("make", *options.split(), *words, "--seed", seed, run_count=1)
            for seed in range(1, seeds + 1)
        ]
        successes = [timing for timing in timings if timing.status == 0]
        slowest = max(timings, key=lambda timing: timing.seconds)
        median = statistics.median(timing.seconds for timing in timings)
        print_row(options, f"{len(successes)} of {seeds}", f"{median:.2f}", slowest)
