"""Best fills: the time to prove one, and the gap to the upper bound after a fixed time."""

import json
from pathlib import Path
from statistics import median
from string import ascii_uppercase

from timing import BenchmarkRunner, Timing, print_header, print_row

from cpfill.formats.wordlists.builtin import builtin_words
from sections.exhaustive import create_squares, time_count, write_scratch_file
from sections.fill import FillCase, generate_cases, load_external_cases

PROOF_SECONDS, GAP_SECONDS, LONG_SECONDS = 60, 9, 29  # start-up takes under a second more
TARGET_GAP = 0.05
SCRABBLE_POINTS = dict(
    zip(ascii_uppercase, [int(digit, 16) for digit in "1332142418513113A11114484A"], strict=True)
)
GENERATED = {
    "4×4": create_squares(4, 1),
    "5×5": create_squares(5, 1),
    "5×5 with two blocks": ["....#", *["....."] * 3, "#...."],
    "two 3×3 squares": create_squares(3, 2),
}
# The MiniZinc Challenge 2017: word list, seconds, and the best published result.
CHALLENGE = {
    "05.02": ("dict-55.dict", PROOF_SECONDS, "62, proved in 137 s"),
    "05.04": ("dict-80.dict", PROOF_SECONDS, "88, proved in 138 s"),
    "19.05": ("dict-80.dict", LONG_SECONDS, "847 in 1,200 s"),
    "23.10": ("dict-35.dict", LONG_SECONDS, "no fill in 1,200 s"),
}


def improve_fill(
    bench: BenchmarkRunner, grid: Path, words: Path, seconds: float
) -> tuple[Timing, dict, list[int]]:
    """Return the timing, the JSON result, and the scores of its fill, if it has one."""
    options = "--improve", seconds, "--time-limit", seconds, "--format", "json"
    timing = bench.time_cpfill("fill", grid, "-w", words, *options, timeout=2 * seconds)
    result = json.loads(timing.output)
    scores = [entry["score"] for board in result["solutions"] for entry in board["entries"]]
    return timing, result, scores


def measure_proofs(bench: BenchmarkRunner) -> None:
    lines = [
        f"{word};{sum(map(SCRABBLE_POINTS.get, word))}"
        for word in builtin_words().scores
        if set(word) <= SCRABBLE_POINTS.keys()
    ]
    words = write_scratch_file(bench, "scrabble.dict", lines)
    print_header("Built-in words, Scrabble scores", "grid", "total", "proved", "proof", "--count")
    for name, rows in GENERATED.items():
        grid = write_scratch_file(bench, "grid.txt", rows)
        timing, result, scores = improve_fill(bench, grid, words, PROOF_SECONDS)
        print_row(name, sum(scores), result["proved_best"], timing, time_count(bench, grid, words))


def measure_gaps(title: str, cases: list[FillCase]) -> None:
    print_header(f"{title}, after {GAP_SECONDS} s", "grid", "mean score", "bound", "gap")
    gaps = []
    for case in cases:
        _, result, scores = improve_fill(case.bench, case.write_grid(), case.words, GAP_SECONDS)
        if scores:
            score, bound = sum(scores) / len(scores), result["bound"]
            gaps.append(1 - score / bound)
            print_row(case.name, f"{score:.2f}", f"{bound:.2f}", f"{gaps[-1]:.1%}")
    print(
        f"\nMedian gap {median(gaps):.1%}, largest {max(gaps):.1%}; "
        f"{sum(gap <= TARGET_GAP for gap in gaps)} of {len(cases)} within {TARGET_GAP:.0%}."
    )


def measure_challenge(bench: BenchmarkRunner) -> None:
    """The published objective is half the total score, plus the number of blocks."""
    directory = bench.data_directory / "optimization"
    print_header("MiniZinc Challenge", "grid", "objective", "proved", "seconds", "published")
    for name, (words, seconds, published) in CHALLENGE.items():
        grid = directory / f"{name}.txt"
        timing, result, scores = improve_fill(bench, grid, directory / words, seconds)
        objective = sum(scores) // 2 + grid.read_text().count("#") if scores else "no fill"
        print_row(name, objective, result["proved_best"], timing, published)


def run_section(bench: BenchmarkRunner) -> None:
    measure_proofs(bench)
    measure_gaps("Generated patterns, built-in list", generate_cases(bench)[::3])
    if bench.data_directory:
        measure_challenge(bench)
        cases = load_external_cases(bench, "cwl50.dict", "newspaper/*")
        measure_gaps("Every fifth newspaper grid", cases[::5])
