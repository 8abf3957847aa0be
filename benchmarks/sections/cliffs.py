"""Search for performance cliffs: seeded puzzles on which a query is disproportionately slow.

Each blackout is a grid of random letters. The requested word count is bisected towards the
feasibility threshold, so the puzzles range from underconstrained to infeasible. Calls are timed in
this process, so that start-up time does not mask a slow one.
"""

import random
import time
from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import NamedTuple

from generators import count_words_by_length, list_common_words
from timing import BenchmarkRunner, print_header, print_row

import cpfill

SIDES = (10, 15, 20, 30)
LIST_SIZES = (10_000, 100_000)
OPTIONS = ({}, {"connected": True}, {"symmetric": True})
BISECTIONS = 6
COUNT_TIMEOUT = 2  # seconds; the other queries get twice as long
MIN_COUNT_SECONDS = 0.1  # lower bound on a count's time; less than start-up
PLACE_TIMEOUT, LISTS_PER_CATEGORY = 10, 5


def create_solver(seconds: float, engine: str = "auto") -> cpfill.Solver:
    return cpfill.Solver(engine=engine, time_limit=seconds, explain=False)


def list_first_boards(
    puzzle: cpfill.Blackout, engine: str, limit: int | None, expected_count: int
) -> bool:
    solutions = create_solver(2 * COUNT_TIMEOUT, engine).list(puzzle, limit)
    return (
        len(list(islice(solutions, expected_count))) == expected_count
        or not solutions.result.stopped
    )


def find_board(puzzle: cpfill.Blackout, engine: str = "auto") -> cpfill.Result:
    return create_solver(2 * COUNT_TIMEOUT, engine).find(puzzle)


QUERIES = {
    "one board": find_board,
    "one board, `--engine diagram`": lambda puzzle: find_board(puzzle, "diagram"),
    "`--limit 100`": lambda puzzle: list_first_boards(puzzle, "auto", 100, 100),
    "`--limit 100 --engine diagram`": lambda puzzle: list_first_boards(puzzle, "diagram", 100, 100),
    "the first of `solutions()`": lambda puzzle: list_first_boards(puzzle, "auto", None, 1),
}


class Measurement(NamedTuple):
    ratio: float
    seconds: float
    count_seconds: float
    puzzle: str


def time_call(call: Callable, *arguments: object) -> tuple[float, object]:
    started = time.process_time()
    result = call(*arguments)
    return time.process_time() - started, result


def iter_random_grids(rng: random.Random) -> Iterator[tuple[list[str], cpfill.WordList]]:
    for size in LIST_SIZES:
        words = cpfill.WordList.of(list_common_words(size))
        letters = "".join(rng.sample(words.ordered_words, 2000))
        for side in SIDES:
            yield ["".join(rng.choices(letters, k=side)) for _ in range(side)], words


def measure_blackouts(seed: int) -> None:
    measurements: dict[str, list[Measurement]] = {query: [] for query in QUERIES}
    uncounted = []
    for (rows, words), options in product(iter_random_grids(random.Random(seed)), OPTIONS):
        word_counts, low, high = count_words_by_length(rows, words), 0.0, 0.5 if options else 1.0
        for _ in range(BISECTIONS):
            fraction = (low + high) / 2
            lengths = [
                n for n in sorted(word_counts) for _ in range(round(fraction * word_counts[n]))
            ] or [3]
            puzzle = cpfill.Blackout(cpfill.Grid.of(rows), lengths, words, **options)
            size = f"{len(rows)}×{len(rows)}, {len(lengths)} of {len(words):,} words"
            name = ", ".join([size, *options])
            count_seconds, count = time_call(create_solver(COUNT_TIMEOUT).count, puzzle)
            if count.stopped:
                seconds, count = time_call(find_board, puzzle)
                uncounted.append((name, "no answer" if count.stopped else f"{seconds:.2f}"))
            else:
                for query, run_query in QUERIES.items():
                    seconds, _ = time_call(run_query, puzzle)
                    ratio = seconds / max(count_seconds, MIN_COUNT_SECONDS)
                    measurements[query].append(Measurement(ratio, seconds, count_seconds, name))
            low, high = (fraction, high) if count.count else (low, fraction)

    title = f"The worst of {len(measurements['one board'])} blackouts, beside `--count`, in seconds"
    print_header(title, "Question", "Seconds", "`--count`", "Puzzle")
    for query, values in measurements.items():
        worst = max(values)
        print_row(query, f"{worst.seconds:.2f}", f"{worst.count_seconds:.2f}", worst.puzzle)
    print_header(
        f"Blackouts with no count in {COUNT_TIMEOUT} s",
        "Puzzle",
        f"One board, within {2 * COUNT_TIMEOUT} s",
    )
    for values in uncounted:
        print_row(*values)


def measure_placement(bench: BenchmarkRunner, seed: int) -> None:
    rng, common = random.Random(seed), list_common_words(10_000)
    short = [word for word in common[:400] if 3 <= len(word) <= 4]
    typical = [word for word in common if 4 <= len(word) <= 9]
    samples = (rng.sample(typical, 20) for _ in range(1000))
    dense_samples = (words for words in samples if 130 <= len("".join(words)) <= 140)
    categories = {
        "8 short words": (lambda: rng.sample(short, 8), "--size auto"),
        "20 short words": (lambda: rng.sample(short, 20), "--size auto"),
        "20 words of 130 to 140 letters": (lambda: next(dense_samples), "--size 15x15"),
        "12 words": (lambda: rng.sample(typical, 12), "--size auto --limit 5"),
        "200 words": (lambda: rng.sample(typical, 200), "--size auto --rule free"),
    }
    print_header(
        f"`place`: the worst of {LISTS_PER_CATEGORY} lists", "List", "Options", "Seconds", "MB"
    )
    for category, (words, options) in categories.items():
        timings = [
            bench.time_cpfill(
                "place", *options.split(), *words(), timeout=PLACE_TIMEOUT, run_count=1
            )
            for _ in range(LISTS_PER_CATEGORY)
        ]
        worst = max(timings, key=lambda timing: timing.seconds)
        print_row(
            category, f"`{options}`", worst, f"{max(timing.megabytes for timing in timings):.0f}"
        )


def run_section(bench: BenchmarkRunner) -> None:
    measure_blackouts(seed=0)
    measure_placement(bench, seed=0)
