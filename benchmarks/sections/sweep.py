"""Search for cliffs over the whole range of blackouts: grid size, words, list, rule and query.

Each grid has planted words in noise, so each puzzle has a board. Times are the CPU time of a call
in this process, which excludes start-up and reading the list.
"""

import random
import time
from collections import defaultdict
from collections.abc import Iterator

from generators import generate_blackout, list_common_words
from timing import BenchmarkRunner, print_header, print_row

import cpfill

TIMEOUT = 5  # seconds of CPU time
SIZES = [(10, 8), (30, 4), (30, 60), (100, 20), (200, 2), (200, 200)]  # side and word count
QUERIES = {
    "one board": lambda solver, puzzle: solver.find(puzzle),
    "`--limit 100`": lambda solver, puzzle: read_listing(solver.list(puzzle, 100)),
    "`--sample 10`": lambda solver, puzzle: solver.sample(puzzle, 10),
    "`--count`": lambda solver, puzzle: solver.count(puzzle),
    "`--estimate`": lambda solver, puzzle: solver.estimate(puzzle),
}


def read_listing(listing: cpfill.Listing) -> cpfill.Result:
    list(listing)
    return listing.result


def iter_puzzles(bench: BenchmarkRunner) -> Iterator[tuple[str, cpfill.Blackout]]:
    if bench.data_directory:
        paths = [bench.data_directory / "words" / name for name in ("scowl.txt", "cwl50.dict")]
        lists = {path.stem: cpfill.read_words(path) for path in paths}
    else:
        lists = {
            f"{n:,} words": cpfill.WordList.of(list_common_words(n)) for n in (10_000, 100_000)
        }
    for list_name, words in lists.items():
        short_words = [word for word in words.ordered_words if len(word) <= 6 and word.isalpha()]
        for side, word_count in SIZES:
            grid, lengths = generate_blackout(side, word_count, short_words, random.Random(side))
            name = f"{len(lengths)} words in {side}×{side}, {list_name}"
            yield name, cpfill.Blackout(grid, lengths, words)
            yield f"{name}, connected", cpfill.Blackout(grid, lengths, words, connected=True)


def time_query(query: str, puzzle: cpfill.Blackout) -> tuple[float, bool]:
    """Return the CPU time, and whether the query gave an answer. An estimate counts as one."""

    def cancel_at_timeout(_progress: cpfill.Progress) -> None:
        if time.process_time() - started > TIMEOUT:
            solver.cancel()

    solver, started = cpfill.Solver(progress=cancel_at_timeout, explain=False), time.process_time()
    result = QUERIES[query](solver, puzzle)
    return time.process_time() - started, bool(result.estimate) or not result.stopped


def run_section(bench: BenchmarkRunner) -> None:
    timings = defaultdict(list)
    print_header(f"Queries with no answer in {TIMEOUT} s", "Puzzle", "Query", "Stopped after, s")
    for name, puzzle in iter_puzzles(bench):
        for query in QUERIES:
            seconds, is_answered = time_query(query, puzzle)
            timings[query].append((is_answered, seconds, name))
            if not is_answered:
                print_row(name, query, f"{seconds:.1f}")
    print_header("Answers", "Query", f"Within {TIMEOUT} s", "Slowest answer, s", "Puzzle")
    for query, rows in timings.items():
        _, seconds, name = max(rows)
        print_row(query, f"{sum(row[0] for row in rows)} of {len(rows)}", f"{seconds:.1f}", name)
