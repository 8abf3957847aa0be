"""How often the estimator's 95% interval holds the exact count.

The particle filter runs alone, without the exact engines that would answer most of these puzzles.
It gets a twentieth of its default work, which makes its intervals less reliable, not more.
"""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import count
from statistics import fmean, median

from generators import count_words_by_length, generate_blackout, list_common_words
from timing import BenchmarkRunner, print_header, print_row

import cpfill
from cpfill.search.driver import Search
from cpfill.search.estimation import MAX_WORK, estimate_briefly

INTERVALS_PER_RULE = 30
RULES = [
    "none",
    "dense",
    "connected",
    "symmetric",
    "required",
    "connected, required",
    "connected, symmetric",
]
COUNT_TIMEOUT = 0.3  # seconds; a slower puzzle is skipped


def create_puzzle(rule: str, words: cpfill.WordList, rng: random.Random) -> cpfill.Blackout:
    """Return a grid of noise, or of planted words, with from 5% to all of the words that fit."""
    options = {name: name in rule for name in ("connected", "symmetric")}
    # Only a dense list leaves placements whose rotation is a word too.
    if options["symmetric"] or rule == "dense":
        side = rng.randint(7, 10)
        rows = ["".join(rng.choices("ABCDEFG", k=side)) for _ in range(side)]
        words = [
            "".join(rng.choices("ABCDEFG", k=n))
            for n in (3, 4, 5)
            for _ in range((5 if "connected" not in rule else 6) ** n)
        ]
        lengths = rng.choices([3, 4, 5], [3, 2, 1], k=rng.randint(1, side // 2)) * 2
        return cpfill.Blackout(rows, lengths + [3] * (side % 2), words, **options)
    side = rng.randint(10, 18)
    grid, lengths = generate_blackout(
        side, rng.randint(side, 2 * side), words.ordered_words[::3], rng
    )
    fraction = rng.uniform(0.05, 1)
    if rng.random() < 0.7:
        counts = count_words_by_length(grid.split(), words)
        lengths = [n for n in counts.elements() if rng.random() < fraction / 3] or [3]
    puzzle = cpfill.Blackout(grid, lengths, words, **options)
    if "required" in rule and (
        board := cpfill.solve(puzzle, time_limit=COUNT_TIMEOUT, explain=False).board
    ):
        required = rng.sample([entry.word for entry in board.entries], min(2, len(lengths)))
        return cpfill.Blackout(grid, lengths, puzzle.words, **options, required=required)
    return puzzle


def iter_counted_puzzles(
    rule: str, words: cpfill.WordList
) -> Iterator[tuple[int, cpfill.Blackout, int]]:
    """Yield the seed, puzzle and exact count of each puzzle that has a board."""
    for seed in count():
        puzzle = create_puzzle(rule, words, random.Random(f"{rule} {seed}"))
        result = cpfill.Solver(time_limit=COUNT_TIMEOUT, explain=False).count(puzzle)
        if result.complete and result.count and bool(puzzle.required) == ("required" in rule):
            yield seed, puzzle, result.count


def run_section(bench: BenchmarkRunner) -> None:
    words, totals = cpfill.WordList.of(list_common_words(60_000)), Counter()
    columns = ["Intervals", "Hold the count", "No interval", "Median width", "Mean estimate/count"]
    print_header("Coverage of the 95% interval", "Rules", *columns, "Counts")
    for rule in RULES:
        pairs, skipped_count = [], 0
        for seed, puzzle, exact in iter_counted_puzzles(rule, words):
            if estimate := estimate_briefly(Search(puzzle, seed=seed), MAX_WORK // 20):
                pairs.append((estimate, exact))
            skipped_count += not estimate
            if len(pairs) == INTERVALS_PER_RULE:
                break
        hit_count = sum(estimate.low <= exact <= estimate.high for estimate, exact in pairs)
        width = median(estimate.high / estimate.value - 1 for estimate, _ in pairs)
        ratio = fmean(estimate.value / exact for estimate, exact in pairs)
        counts = sorted(exact for _, exact in pairs)
        totals.update(intervals=len(pairs), hits=hit_count, skipped=skipped_count)
        print_row(
            rule,
            len(pairs),
            hit_count,
            skipped_count,
            f"±{width:.1%}",
            f"{ratio:.3f}",
            f"{counts[0]} to {counts[-1]:.0e}",
        )
    print_row("all", *totals.values(), "", "", "")
