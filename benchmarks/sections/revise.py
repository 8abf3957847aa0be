"""Revising and checking filled 15x15 grids, compared with filling each from scratch."""

import json
import random
from statistics import median

from timing import BenchmarkRunner, Timing, print_header, print_row

import cpfill
from sections.fill import FillCase, generate_cases, load_external_cases

GRID_COUNT = 8
TIMEOUT = 10


def create_edit_options(grid: cpfill.Grid, rng: random.Random) -> dict[str, list[str]]:
    """Return each job's options, for a random entry that is too short to be locked."""
    slot = rng.choice([slot for slot in grid.slots if len(slot) < 9])
    row_index, column = divmod(slot[0], grid.width)
    corner = f"{row_index + 1},{column + 1}"
    region = f"{corner}:{min(row_index + 4, grid.height)},{min(column + 4, grid.width)}"
    return {
        "ban a word": ["--ban", grid.get_text(slot)],
        "ten proved suggestions": ["--suggest", grid.get_slot_name(slot)],
        "refill a 4x4 region": ["--region", region],
    }


def measure_revisions(bench: BenchmarkRunner, title: str, cases: list[FillCase]) -> None:
    rng, draft = random.Random(1), bench.scratch_directory / "draft.txt"
    timings: dict[str, list[Timing]] = {}
    for case in cases[:GRID_COUNT]:
        path, words = case.write_grid(), case.words
        common = ["-w", words, "--format", "json", "--time-limit", TIMEOUT]
        filled = bench.time_cpfill("fill", path, *common, run_count=1)
        if filled.status != 0:
            continue
        timings.setdefault("fill afresh", []).append(filled)
        grid = cpfill.Grid.of(json.loads(filled.output)["solutions"][0]["rows"])
        draft.write_text(f"{grid}\n")
        for name, options in create_edit_options(grid, rng).items():
            timing = bench.time_cpfill("revise", draft, *options, *common, run_count=1)
            timings.setdefault(name, []).append(timing)
        timings.setdefault("check", []).append(
            bench.time_cpfill("check", draft, "-w", words, run_count=1)
        )
    print_header(title, "Job", "Answered", "Median seconds", "Slowest", "Median entries changed")
    for name, runs in timings.items():
        seconds, changes = (
            [run.seconds for run in runs],
            [n for run in runs for n in parse_change_counts(run)],
        )
        answered = f"{sum(run.is_finished for run in runs)} of {len(runs)}"
        median_changes = f"{median(changes):g}" if changes else ""
        print_row(name, answered, f"{median(seconds):.2f}", f"{max(seconds):.2f}", median_changes)


def parse_change_counts(run: Timing) -> list[int]:
    """Return the number of entries that a revision changed, or that each suggestion would."""
    result = json.loads(run.output) if run.status == 0 and run.output.startswith("{") else {}
    if "changes" in result:
        return [len(result["changes"])]
    return [word["changes"] for word in result.get("words", ())]


def run_section(bench: BenchmarkRunner) -> None:
    groups = {"Generated patterns, built-in list": generate_cases(bench)[:6]}
    if bench.data_directory:
        groups["Newspaper grids, 274,000 words"] = load_external_cases(
            bench, "cwl50.dict", "newspaper/themed-*"
        )
    for title, cases in groups.items():
        measure_revisions(bench, title, cases)
