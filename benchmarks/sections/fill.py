"""Filling newspaper grids from a large list, compared with blacksquare. Every fill is verified.

Each grid is also timed mirrored and transposed, which changes only the variable order.
"""

import importlib.util
import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import mean, median

from timing import PYTHON, BenchmarkRunner, Timing, print_header, print_row

from cpfill.formats.wordlists.builtin import builtin_words
from cpfill.formats.wordlists.read import read_words
from cpfill.jobs import Fill
from cpfill.oracle.verify import find_violations
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import BLOCK, Grid

TRANSFORMS = {
    "as given": lambda rows: rows,
    "mirrored": lambda rows: [line[::-1] for line in rows],
    "transposed": lambda rows: ["".join(column) for column in zip(*rows, strict=True)],
}
TIMEOUT = 5
IMPROVE_SECONDS = 3
GENERATED = [(15, 76)] * 6 + [(21, 138)] * 2  # sides and entries
MIN_ENTRY_LENGTH = 3

BLACKSQUARE_PROGRAM = """
import sys
from blacksquare import Crossword, WordList
rows = [list(line.replace(".", " ")) for line in open(sys.argv[1]).read().split()]
blank = Crossword(grid=rows, symmetry=None, word_list=WordList(sys.argv[2]))
filled = blank.fill(timeout=float(sys.argv[3]), show_progress=False)
if filled is None:
    sys.exit(3)
for r in range(filled.num_rows):
    print("".join("#" if rows[r][c] == "#" else filled[r, c].value for c in range(len(rows[r]))))
"""

read_words_cached = cache(read_words)


@dataclass(frozen=True)
class FillRun:
    timing: Timing
    score: float | None  # None without a valid fill

    @property
    def is_decided(self) -> bool:
        return self.score is not None or self.timing.status == 1

    def __str__(self) -> str:
        if self.score is not None:
            return f"{self.timing} s, {self.score:.1f}"
        return {0: "invalid", 1: f"{self.timing} s, no fill"}.get(self.timing.status, "no answer")


@dataclass(frozen=True)
class FillCase:
    bench: BenchmarkRunner
    name: str
    rows: list[str]
    words: Path

    def write_grid(self) -> Path:
        path = self.bench.scratch_directory / "grid.txt"
        path.write_text("\n".join(self.rows) + "\n")
        return path

    def list_variants(self) -> list[FillCase]:
        return [
            FillCase(self.bench, self.name, transform(self.rows), self.words)
            for transform in TRANSFORMS.values()
        ]

    def run_cpfill(
        self, *options: object, timeout: float = TIMEOUT, run_count: int | None = None
    ) -> FillRun:
        arguments = ["fill", self.write_grid(), "-w", self.words, *options]
        timing = self.bench.time_cpfill(*arguments, timeout=timeout, run_count=run_count)
        run = self._verify_output(timing, timing.output.partition("Board:")[2])
        if timing.status is not None and not run.is_decided:
            raise SystemExit(f"{self.name}: no valid fill\n{timing.output}{timing.errors}")
        return run

    def run_blacksquare(self) -> FillRun:
        command = [PYTHON, "-c", BLACKSQUARE_PROGRAM, self.write_grid(), self.words, TIMEOUT]
        timing = self.bench.time_command(*command, timeout=2 * TIMEOUT)
        if timing.status == 1:
            raise SystemExit(f"{self.name}: blacksquare crashed\n{timing.errors}")
        return self._verify_output(timing, timing.output)

    def _verify_output(self, timing: Timing, output: str) -> FillRun:
        if timing.status != 0:
            return FillRun(timing, None)
        puzzle, filled = Fill(Grid.of(self.rows), read_words_cached(self.words)), Grid.of(output)
        if find_violations(puzzle, Board(filled.cells, filled.width)):
            return FillRun(timing, None)
        return FillRun(
            timing, mean(puzzle.words.scores[filled.get_text(slot)] for slot in filled.slots)
        )


def generate_pattern(side: int, entry_count: int, rng: random.Random) -> list[str]:
    """Generate a symmetric pattern without short entries, by splitting long slots."""
    grid = Grid.empty(side, side)
    while len(grid.slots) < entry_count:
        (slot,) = rng.choices(grid.slots, [len(slot) ** 3 for slot in grid.slots])
        cell, cells = rng.choice(slot), list(grid.cells)
        cells[cell] = cells[-1 - cell] = BLOCK
        candidate = grid.with_cells(cells)
        lengths = list(map(len, candidate.slots))
        is_fully_checked = sum(lengths) == 2 * (len(cells) - cells.count(BLOCK))
        if is_fully_checked and min(lengths) >= MIN_ENTRY_LENGTH and len(lengths) > len(grid.slots):
            grid = candidate
        elif rng.random() < 0.002:  # restart, in case this is a dead end
            grid = Grid.empty(side, side)
    return str(grid).replace("-", ".").split()


def generate_cases(bench: BenchmarkRunner) -> list[FillCase]:
    words, rng = bench.scratch_directory / "builtin.dict", random.Random(0)
    scores = builtin_words().scores
    words.write_text("".join(f"{word};{score}\n" for word, score in scores.items()))
    return [
        FillCase(bench, f"{side}×{side} no. {number}", generate_pattern(side, entries, rng), words)
        for number, (side, entries) in enumerate(GENERATED, 1)
    ]


def load_external_cases(bench: BenchmarkRunner, words: str, *globs: str) -> list[FillCase]:
    paths = [path for glob in globs for path in sorted((bench.data_directory / "grids").glob(glob))]
    words_path = bench.data_directory / "words" / words
    return [FillCase(bench, path.stem, path.read_text().split(), words_path) for path in paths]


def compare_with_blacksquare(title: str, cases: list[FillCase]) -> None:
    improve = ("--improve", IMPROVE_SECONDS)
    print_header(f"{title}: time, mean score", "grid", *TRANSFORMS, "--improve 3", "blacksquare")
    first_runs, common_runs = [], []
    for case in cases:
        variant_runs, blacksquare_run = (
            [variant.run_cpfill() for variant in case.list_variants()],
            case.run_blacksquare(),
        )
        improved = case.run_cpfill(*improve, timeout=TIMEOUT + IMPROVE_SECONDS)
        print_row(case.name, *variant_runs, improved, blacksquare_run)
        first_runs += variant_runs
        if None not in (blacksquare_run.score, variant_runs[0].score, improved.score):
            common_runs.append((variant_runs[0], improved, blacksquare_run))
    times = [run.timing.seconds for run in first_runs]
    memory = max(run.timing.megabytes for run in first_runs)
    filled = sum(run.score is not None for run in first_runs)
    print(
        f"\nFilled {filled} of {len(first_runs)}, "
        f"in at most {max(times):.2f} s and {memory:.0f} MB."
    )
    if common_runs:
        print_header(
            f"The {len(common_runs)} grids that both fill",
            "",
            "Median, s",
            "Slowest, s",
            "Mean score",
        )
        names = "cpfill", "--improve 3", "blacksquare"
        for name, runs in zip(names, zip(*common_runs, strict=True), strict=True):
            times, score = [run.timing.seconds for run in runs], mean(run.score for run in runs)
            print_row(name, f"{median(times):.2f}", f"{max(times):.2f}", f"{score:.1f}")


def measure_hard_grids(title: str, cases: list[FillCase], timeout: float) -> None:
    print_header(f"{title}: time, mean score", "grid", *TRANSFORMS)
    decided_counts = dict.fromkeys(TRANSFORMS, 0)
    for case in cases:
        runs = [
            variant.run_cpfill(timeout=timeout, run_count=1) for variant in case.list_variants()
        ]
        print_row(case.name, *runs)
        for name, run in zip(TRANSFORMS, runs, strict=True):
            decided_counts[name] += run.is_decided
    print_row(
        f"settled within {timeout} s",
        *(f"{number} of {len(cases)}" for number in decided_counts.values()),
    )


def measure_required_words(cases: list[FillCase]) -> None:
    print_header("Required words and pangrams", "options", "filled", "median, s", "slowest, s")
    for options in ("--require PIZZA --require QUIZ", "--pangram"):
        runs = [case.run_cpfill(*options.split(), run_count=1) for case in cases]
        times, filled = [run.timing.seconds for run in runs], [r for r in runs if r.score]
        print_row(
            options, f"{len(filled)} of {len(runs)}", f"{median(times):.2f}", f"{max(times):.2f}"
        )


def run_section(bench: BenchmarkRunner) -> None:
    if not importlib.util.find_spec("blacksquare"):
        raise SystemExit("this section needs blacksquare, from the extra `bench`")
    compare_with_blacksquare("Generated patterns, built-in list", generate_cases(bench))
    if bench.data_directory:
        measure_required_words(load_external_cases(bench, "cwl50.dict", "newspaper/themed-*"))
        themed = load_external_cases(
            bench, "cwl50.dict", "newspaper/themed-*", "newspaper/sunday-*"
        )
        compare_with_blacksquare("Themed and Sunday grids", themed)
        measure_hard_grids(
            "Themeless grids",
            load_external_cases(bench, "cwl50.dict", "newspaper/themeless-*"),
            TIMEOUT,
        )
        measure_hard_grids(
            "The van Beek grids", load_external_cases(bench, "vanbeek.txt", "vanbeek/*"), 10
        )
