"""Solving blackout puzzles: the bundled ones on each engine, then start-up and first boards."""

import csv
import random
from pathlib import Path
from statistics import median

from generators import generate_blackout, list_common_words, write_blackout, write_lines
from timing import ROOT, BenchmarkRunner, print_header, print_row

BACKTRACK_TIMEOUT = 20
ENGINES = ("auto", "sat", "cpsat", "backtrack")

Pair = tuple[Path, Path]  # a grid and its word list


def compare_engines(bench: BenchmarkRunner, pairs: list[Pair]) -> None:
    print_header("`--mode all` on each engine, in seconds", "Puzzle", "Boards", *ENGINES, "API")
    for grid, words in pairs:
        options = "solve", grid, "-w", words, "--mode", "all", "--engine"
        timings = [bench.time_cpfill(*options, name, timeout=BACKTRACK_TIMEOUT) for name in ENGINES]
        [count] = {timing.output.split()[3] for timing in timings if timing.is_finished}
        puzzle = f"cpfill.Blackout.read({str(grid)!r}, {str(words)!r})"
        print_row(
            grid.stem,
            count,
            *timings,
            bench.time_python(f"import cpfill; list(cpfill.solutions({puzzle}))"),
        )


def measure_small_puzzles(bench: BenchmarkRunner, pairs: list[Pair]) -> None:
    timings = [
        bench.time_cpfill("solve", grid, "-w", words, "--mode", "all") for grid, words in pairs
    ]
    seconds = [timing.seconds for timing in timings]
    print_header("`--mode all` on small puzzles", "Puzzles", "Median, s", "Slowest, s")
    print_row(len(pairs), f"{median(seconds):.2f}", max(timings, key=lambda timing: timing.seconds))


def measure_first_boards(bench: BenchmarkRunner, pairs: list[Pair]) -> None:
    print_header("A first board", "Puzzle", "Seconds", "MB")
    for grid, words in pairs:
        timing = bench.time_cpfill("solve", grid, "-w", words)
        print_row(grid.stem, timing, f"{timing.megabytes:.0f}")


def generate_puzzles(bench: BenchmarkRunner) -> list[Pair]:
    words = list_common_words(60_000)
    path, pairs = write_lines(bench.scratch_directory / "words.txt", *words), []
    for side, entry_count in (15, 22), (30, 80), (50, 220):
        grid, lengths = generate_blackout(side, entry_count, words, random.Random(side))
        pairs.append(
            (write_blackout(bench.scratch_directory / f"generated{side}.txt", grid, lengths), path)
        )
    return pairs


def run_section(bench: BenchmarkRunner) -> None:
    grids = sorted((ROOT / "puzzles/blackout").glob("*.txt"), key=lambda grid: grid.stat().st_size)
    bundled = [(grid, grid.with_suffix(".words")) for grid in grids]
    if not bench.data_directory:
        compare_engines(bench, bundled)
        measure_small_puzzles(bench, bundled)
        measure_first_boards(bench, generate_puzzles(bench))
        return
    directory = bench.data_directory / "blackout"
    with (directory / "EXPECTED.tsv").open() as lines:
        known = [
            (directory / r["grid"], directory / r["words"])
            for r in csv.DictReader(lines, delimiter="\t")
        ]
    named = {grid.stem: (grid, words) for grid, words in known}
    chosen = "sporcle1_constraintsB", "sporcle1_constraintsA", "g12_13", "g15_20", "g25_55"
    compare_engines(bench, bundled + [named[name] for name in chosen])
    measure_small_puzzles(bench, [pair for pair in known if pair[0].parent.name == "course"])
    measure_first_boards(
        bench, generate_puzzles(bench) + [p for p in known if p[0].parent.name == "ladder"]
    )
