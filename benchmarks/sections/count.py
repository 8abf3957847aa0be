"""Counting and listing blackout boards, compared with the Ganak model counter."""

import csv
import random
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from generators import generate_blackout, list_common_words, write_blackout, write_lines
from timing import BenchmarkRunner, Timing, print_header, print_row

GANAK_TIMEOUT = 40
SAT_TIMEOUT = 5  # a count that sat has not finished by then is far slower than ours
MAX_LISTED_BOARDS = 20_000_000
WORD_LIST_SIZE = 60_000
HARD_COUNT_TIMEOUT = 600

GANAK_PROGRAM = """
import sys, pyganak
counter = pyganak.Counter()
for fields in map(str.split, open(sys.argv[1], encoding="utf-8")):
    if fields[:2] == ["p", "cnf"]:
        counter.new_vars(int(fields[2]))
    elif fields[:3] == ["c", "p", "show"]:
        counter.set_sampling_set(list(map(int, fields[3:-1])))
    elif fields[0] != "c":
        counter.add_clause(list(map(int, fields[:-1])))
print(counter.count())
"""


@dataclass(frozen=True)
class CountCase:
    bench: BenchmarkRunner
    grid: Path
    words: Path
    boards: str = "?"
    connected: str = "?"

    def solve(self, *options: object, timeout: float = 60) -> Timing:
        return self.bench.time_cpfill(
            "solve", self.grid, "-w", self.words, *options, timeout=timeout
        )

    def time_ganak(self) -> tuple[Timing, Timing]:
        """Time the CNF export and Ganak's count separately."""
        cnf = self.bench.scratch_directory / "exported.cnf"
        export = self.solve("--export", cnf, "--force")
        return export, self.bench.time_command(
            self.bench.ganak_python, "-c", GANAK_PROGRAM, cnf, timeout=GANAK_TIMEOUT
        )


def parse_count(timing: Timing, *others: str) -> str:
    """Return the count that a command printed, which must equal each known count in `others`."""
    if not timing.is_finished:
        return "?"
    printed = timing.output.partition("\n")[0].split()[-1]
    if set(others) - {"?", printed}:
        raise SystemExit(f"the counts differ: {printed}, {', '.join(others)}")
    return printed


def generate_cases(bench: BenchmarkRunner) -> list[CountCase]:
    """Generate two grids that request a few words, and two that request all embedded words."""
    words = list_common_words(WORD_LIST_SIZE)
    path = write_lines(bench.scratch_directory / "words.txt", *words)
    cases = []
    for side, entry_count, requested_count in (18, 30, 6), (18, 30, 8), (15, 20, 0), (30, 80, 0):
        grid, lengths = generate_blackout(
            side, entry_count, words, random.Random(side + requested_count)
        )
        lengths = [3, 3, 4, 4, 5, max(lengths), 3, 4][:requested_count] or lengths
        file = write_blackout(
            bench.scratch_directory / f"generated{side}_{len(lengths)}.txt", grid, lengths
        )
        cases.append(CountCase(bench, file, path))
    return cases


def load_external_cases(bench: BenchmarkRunner) -> dict[str, CountCase]:
    """Load each grid in the table of known counts, with the last of its word lists."""
    directory, cases = bench.data_directory / "blackout", {}
    with (directory / "EXPECTED.tsv").open() as lines:
        for line in csv.DictReader(lines, delimiter="\t"):
            grid, words = directory / line["grid"], directory / line["words"]
            cases[grid.stem] = CountCase(bench, grid, words, line["boards"], line["connected"])
    return cases


def measure_counting(cases: list[CountCase], with_ganak: bool) -> None:
    ganak_columns = ["Export", "Ganak"] if with_ganak else []
    print_header("`--count`, in seconds", "Puzzle", "Boards", "cpfill", "`sat`", *ganak_columns)
    for case in cases:
        timing, ganak_timings = case.solve("--count"), case.time_ganak() if with_ganak else ()
        sat = case.solve("--count", "--engine", "sat", timeout=SAT_TIMEOUT)
        boards = parse_count(
            timing, case.boards, parse_count(sat), *map(parse_count, ganak_timings[1:])
        )
        print_row(case.grid.stem, boards, timing, sat, *ganak_timings)


def measure_connected(cases: list[CountCase]) -> None:
    print_header("`--connected`", "Puzzle", "Boards", "Count, s", "First board, s")
    for case in cases:
        count, first = case.solve("--count", "--connected"), case.solve("--connected")
        print_row(case.grid.stem, parse_count(count, case.connected), count, first)


def measure_listing(case: CountCase) -> None:
    print_header(f"Listing {case.grid.stem} into a pipe", "Format", "Boards", "Seconds", "MB")
    total = int(parse_count(case.solve("--count")))
    for output_format, boards in (
        ("text", min(total, MAX_LISTED_BOARDS)),
        ("jsonl", min(total, MAX_LISTED_BOARDS // 10)),
    ):
        timing = case.solve("--limit", boards, "--format", output_format)
        print_row(output_format, f"{boards:,}", timing, f"{timing.megabytes:.0f}")


def measure_hard_counts(cases: list[CountCase]) -> None:
    print_header("Counts that Ganak does not finish", "Puzzle", "Boards", "Seconds", "MB")
    for case in cases:
        timing = case.solve("--count", timeout=HARD_COUNT_TIMEOUT)
        print_row(case.grid.stem, parse_count(timing), timing, f"{timing.megabytes:.0f}")


def check_ganak_interpreter(python: str) -> None:
    if not shutil.which(python) or subprocess.run([python, "-c", "import pyganak"]).returncode:
        raise SystemExit(f"--ganak-python must be an interpreter with pyganak, got {python!r}")


def run_section(bench: BenchmarkRunner) -> None:
    if bench.ganak_python:
        check_ganak_interpreter(bench.ganak_python)
    else:
        print("\nGanak is not run: pass --ganak-python with a Python 3.13 that has pyganak.")
    generated, external = (
        generate_cases(bench),
        load_external_cases(bench) if bench.data_directory else {},
    )
    measure_counting(
        generated + [case for case in external.values() if case.boards != "?"],
        bool(bench.ganak_python),
    )
    measure_connected(generated + list(external.values()))
    measure_listing(external.get("sp6", generated[1]))
    if external:
        measure_hard_counts([case for case in external.values() if case.boards == "?"])
