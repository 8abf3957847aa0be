"""`backtrack`, `sat`, `cpsat` and `table` side by side, on fills of growing size."""

import random

from generators import write_lines
from timing import BenchmarkRunner, print_header, print_row

from cpfill import builtin_words
from sections.fill import FillCase, generate_pattern

ENGINES = ("backtrack", "sat", "cpsat", "table")
OPEN_SIZES = ((2, 2), (2, 3), (3, 3), (4, 4), (5, 5))
PATTERNS = ((7, 22), (11, 46), (15, 78), (21, 142))  # sides and entries
TIMEOUT = 12


def compare_engines(title: str, cases: list[FillCase]) -> None:
    print_header(f"{title}: seconds to a first fill, and peak memory", "grid", *ENGINES)
    skipped_engines = set()
    for case in cases:
        cells = []
        for engine in ENGINES:
            if engine in skipped_engines:
                cells.append("not run")
                continue
            run = case.run_cpfill("--engine", engine, timeout=TIMEOUT, run_count=1)
            cells.append(f"{run.timing}, {run.timing.megabytes:.0f} MB")
            if engine == "backtrack" and not run.is_decided:
                skipped_engines.add(engine)
        print_row(case.name, *cells)


def run_section(bench: BenchmarkRunner) -> None:
    scores, rng = builtin_words().scores, random.Random(0)
    words = write_lines(
        bench.scratch_directory / "builtin.dict", *(f"{w};{s}" for w, s in scores.items())
    )
    cases = [FillCase(bench, f"{h}×{w}, open", ["." * w] * h, words) for h, w in OPEN_SIZES]
    for side, entries in PATTERNS:
        cases.append(FillCase(bench, f"{side}×{side}", generate_pattern(side, entries, rng), words))
    compare_engines("The built-in list", cases)
