"""The standard list: installation from files, start-up, and the quality of its fills."""

import json
from statistics import mean, median

from timing import CPFILL, BenchmarkRunner, print_header, print_row

SEEDS = (0, 1, 2)
MAX_UNFAMILIAR_LENGTH = 7
TIMEOUT = 10


def run_section(bench: BenchmarkRunner) -> None:
    if not (data := bench.data_directory):
        print("\nSkipped: this section needs --data.")
        return
    words = data / "words"
    familiar = {
        word.upper()
        for name in ("scowl.txt", "published.txt")
        for word in (words / name).read_text("utf-8").split()
    }
    # A data directory of its own keeps the installed list from the other sections.
    cpfill = ["env", f"XDG_DATA_HOME={bench.scratch_directory}", CPFILL]
    sources = words / "cwl50.dict", words / "kugelman.txt"
    installation = bench.time_command(*cpfill, "words", "install", *sources, run_count=1)
    if installation.status != 0:
        raise RuntimeError(installation.errors)
    print(f"\nInstallation from files: {installation} s")
    columns = "Grids", "Seed", "Filled", "Median s", "Slowest s", "Unfamiliar entries per grid"
    print_header("Fills from the standard list", *columns)
    for pattern in ("started/*", "newspaper/themed-*"):
        grids = sorted((data / "grids").glob(pattern))
        for seed in SEEDS:
            options = "--seed", seed, "--format", "json"
            timings = [
                bench.time_command(*cpfill, "fill", grid, *options, timeout=TIMEOUT)
                for grid in grids
            ]
            counts = [
                count_unfamiliar_entries(timing.output, familiar)
                for timing in timings
                if timing.status == 0
            ]
            seconds = [timing.seconds for timing in timings]
            figures = (f"{value:.2f}" for value in (median(seconds), max(seconds), mean(counts)))
            print_row(pattern, seed, f"{len(counts)} of {len(grids)}", *figures)


def count_unfamiliar_entries(output: str, familiar: set[str]) -> int:
    """Count the short entries of the JSON result `output` that are not in `familiar`."""
    words = [entry["word"] for entry in json.loads(output)["solutions"][0]["entries"]]
    return sum(len(word) <= MAX_UNFAMILIAR_LENGTH and word not in familiar for word in words)
