"""Counting every fill, or proving that there is none, compared with the times recorded for Orca.

Orca does not install from PyPI. The external data has its seconds and those of cpfill 0.1.0 from
one machine; to compare on another, time 0.1.0 there and scale.
"""

import csv
from pathlib import Path

from timing import BenchmarkRunner, Timing, print_header, print_row

from cpfill.formats.wordlists.builtin import builtin_words

TIMEOUT = 20
LONG_CASE = "5x6.txt"  # Knuth's rectangles


def create_squares(side: int, across: int, down: int = 1) -> list[str]:
    band = ["#".join(["." * side] * across)] * side
    return (["#" * len(band[0]), *band] * down)[1:]


GENERATED = {
    "2×4": ["." * 4] * 2,
    "3×3": ["." * 3] * 3,
    "3×4": ["." * 4] * 3,
    "4×8 from Z": ["Z" + "." * 7, *["." * 8] * 3],
    "6×6 from JU": ["JU....", *["." * 6] * 5],
    "7×7 from QUI": ["QUI....", *["." * 7] * 6],
    "two 3×3 squares from J and Z": ["J..#Z..", *create_squares(3, 2)[1:]],
    "400 2×2 squares": create_squares(2, 20, 20),
}


def time_count(
    bench: BenchmarkRunner, grid: Path, words: Path, *options: str, timeout: float = TIMEOUT
) -> Timing:
    return bench.time_cpfill("fill", grid, "-w", words, "--count", *options, timeout=timeout)


def parse_fill_count(timing: Timing) -> str:
    return f"{int(timing.output.split()[-1]):,}" if timing.is_finished else "?"


def write_scratch_file(bench: BenchmarkRunner, name: str, lines: list[str]) -> Path:
    path = bench.scratch_directory / name
    path.write_text("\n".join(lines) + "\n")
    return path


def compare_with_orca(bench: BenchmarkRunner, long: bool) -> None:
    directory = bench.data_directory / "exhaustive"
    print_header("Beside Orca", "grid", "fills", "--count", "Orca, recorded", "0.1.0, recorded")
    for case in csv.DictReader((directory / "PEERS.tsv").read_text().splitlines(), delimiter="\t"):
        if (case["grid"] == LONG_CASE) == long:
            words = bench.data_directory / "words" / case["words"]
            timing = time_count(
                bench, directory / case["grid"], words, timeout=300 if long else TIMEOUT
            )
            if timing.is_finished and parse_fill_count(timing) != f"{int(case['fills']):,}":
                raise SystemExit(
                    f"{case['grid']}: {parse_fill_count(timing)} fills, not {case['fills']}"
                )
            recorded = case["orca_seconds"], case["seconds_at_272fe20"]
            print_row(Path(case["grid"]).stem, parse_fill_count(timing), timing, *recorded)


def run_section(bench: BenchmarkRunner) -> None:
    words = write_scratch_file(bench, "builtin.txt", list(builtin_words().scores))
    print_header("Every fill, from the built-in list", "grid", "fills", "--count")
    for name, rows in GENERATED.items():
        timing = time_count(bench, write_scratch_file(bench, "grid.txt", rows), words)
        print_row(name, parse_fill_count(timing), timing)
    if bench.data_directory:
        compare_with_orca(bench, long=False)
        print_header("Separate 3×3 squares, from scowl.txt", "squares", "fills", "--count")
        for across, down in [(2, 1), (10, 10)]:
            grid = write_scratch_file(bench, "grid.txt", create_squares(3, across, down))
            timing = time_count(bench, grid, bench.data_directory / "words" / "scowl.txt")
            print_row(across * down, parse_fill_count(timing), timing)
