"""Samplers of patterns to plant: grids whose open cells hold a solution's letters."""

from collections.abc import Callable
from random import Random

from cpfill.jobs import MIN_BLACKOUT_WORD_LENGTH as SHORTEST
from cpfill.puzzle.grid import BLOCK, MAX_SIDE, OPEN, Grid, Line, parse_size

PatternSampler = Callable[[Random], Grid]

ATTEMPTS_PER_WORD = 30  # random placements to try before accepting fewer words


def choose_from(*layouts: str) -> PatternSampler:
    """Return a sampler that picks one of `layouts`, each given as space-separated rows."""
    return lambda rng: Grid.of(rng.choice(layouts))


def pack_slots(lengths: list[int], width: int) -> PatternSampler:
    """Return a sampler of one pattern: across slots of `lengths`, packed first-fit decreasing.

    The slots use alternate rows and `width` columns, inside a border of blocks.
    """
    rows: list[str] = []
    for length in sorted(lengths, reverse=True):
        index = next((i for i, row in enumerate(rows) if len(row) + length <= width), len(rows))
        rows[index : index + 1] = ["".join(rows[index : index + 1]) + BLOCK + OPEN * length]
    border = BLOCK * (width + 2)
    layout = "".join(f" {row.ljust(width + 2, BLOCK)} {border}" for row in rows)
    return choose_from(border + layout)


def sample_randomly(
    sizes: str,
    word_range: tuple[int, int],
    connected: bool = False,
    max_length: int = MAX_SIDE,
    pair_count: int = 0,
) -> PatternSampler:
    """Return a sampler of random patterns.

    Args:
        sizes: Space-separated grid sizes to choose from, such as "3x4 4x4".
        word_range: Minimum and maximum number of words.
        connected: Whether the letters must form one connected component.
        max_length: Maximum word length.
        pair_count: Exact number of two-letter runs.
    """

    def sample_pattern(rng: Random) -> Grid:
        while True:
            empty = Grid.empty(*parse_size(rng.choice(sizes.split())))
            pattern = _place_words(
                empty, rng.randint(*word_range), connected, max_length, pair_count, rng
            )
            if _count_pairs(pattern) == pair_count:
                return pattern

    return sample_pattern


def _place_words(
    empty: Grid, word_count: int, connected: bool, max_length: int, pair_count: int, rng: Random
) -> Grid:
    """Place random words until there are `word_count`, or the attempts are exhausted."""
    pattern = empty.with_cells([BLOCK] * len(empty.cells))
    whole_lines = [line for line in empty.slots if len(line) >= SHORTEST]
    for _ in range(ATTEMPTS_PER_WORD * word_count):
        line = rng.choice(whole_lines)
        length = rng.randint(SHORTEST, min(len(line), max_length))
        start = rng.randint(0, len(line) - length)
        cells = line[start : start + length]
        if connected and pattern.slots and all(pattern.cells[cell] == BLOCK for cell in cells):
            continue
        extended = pattern.with_cells(
            OPEN if index in cells else value for index, value in enumerate(pattern.cells)
        )
        if _count_pairs(extended) <= pair_count and max(map(len, extended.slots)) <= max_length:
            pattern = extended
        if len(pattern.slots) >= word_count + pair_count:
            break
    return pattern


def _count_pairs(pattern: Grid) -> int:
    return sum(len(slot) < SHORTEST for slot in pattern.slots)


def list_segments(grid: Grid) -> list[Line]:
    """Return every contiguous part of a slot that is long enough to be a word."""
    return [
        slot[start:end]
        for slot in grid.slots
        for start in range(len(slot))
        for end in range(start + SHORTEST, len(slot) + 1)
    ]
