"""`cpfill test`'s timing ladder: puzzles of increasing size, timed for each program and cpfill."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from string import ascii_uppercase

from cpfill.grading.cases import Case, Mode
from cpfill.grading.patterns import list_segments, sample_randomly

# Each puzzle's side length and number of planted words.
LADDER_SIZES = ((4, 2), (5, 3), (6, 4), (8, 6), (10, 8), (12, 11), (15, 14))
MAX_WORD_LENGTH = 7
EXTRA_WORDS_PER_ENTRY = 2  # other substrings of the grid to list, per planted word
DEFAULT_TIMEOUT = 10  # seconds per run, if `run_limit` is None
# The `cpfill-blackout` entry point. It is timed as a whole process, like the other programs.
CPFILL_COMMAND = [
    sys.executable,
    "-c",
    "from cpfill.cli.start import cpfill_blackout as run; run()",
]


@dataclass(frozen=True)
class TimingCase:
    """One puzzle in one mode, with its solution count and cpfill's time (None if it failed)."""

    name: str
    case: Case
    mode: Mode
    solution_count: int
    seconds: float | None


def list_timing_modes(gc: bool) -> list[Mode]:
    """Return count_only modes, so that printing does not affect the time."""
    one_solution, all_solutions = Mode(False, False, False), Mode(True, False, False)
    return (
        [one_solution, all_solutions, all_solutions._replace(connected=True)]
        if gc
        else [one_solution, all_solutions]
    )


def generate_ladder(seed: int) -> Iterator[Case]:
    """Yield puzzles with a planted connected crossword. Larger ones have more solutions."""
    for side, entry_count in LADDER_SIZES:
        rng = Random(f"ladder {seed} {side}")
        sample_pattern = sample_randomly(
            str(side), (entry_count, entry_count), connected=True, max_length=MAX_WORD_LENGTH
        )
        pattern = sample_pattern(rng)
        grid = pattern.with_cells(rng.choice(ascii_uppercase) for _ in pattern.cells)
        lengths = sorted(map(len, pattern.slots))
        other_lines = [line for line in list_segments(grid) if len(line) in lengths]
        other_lines = rng.sample(
            other_lines, min(len(other_lines), EXTRA_WORDS_PER_ENTRY * entry_count)
        )
        words = sorted(set(map(grid.get_text, [*pattern.slots, *other_lines])))
        yield Case.from_parts("ladder", str(grid).split(), lengths, words)
