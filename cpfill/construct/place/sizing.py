"""Choose the size of an empty grid for a list of words."""

from itertools import count

from cpfill.context import SearchContext
from cpfill.errors import InputError
from cpfill.jobs import PlaceRule
from cpfill.puzzle.grid import MAX_SIDE, Grid
from cpfill.puzzle.letters import count_cells
from cpfill.search.crisscross import MIN_CELLS_PER_LETTER, estimate_side, find_compact_side


def choose_grid(
    words: tuple[str, ...], rule: PlaceRule, context: SearchContext, seed: int, search: bool = True
) -> Grid:
    """Return the smallest square in which a short search places `words`, or else a larger one.

    If `search` is false, a crisscross gets the larger estimate without a search.
    """
    lengths = sorted(map(count_cells, words), reverse=True)
    if rule == PlaceRule.SLOTS:
        raise InputError(t"`rule` slots requires a grid with blocks: give a grid file")
    if MIN_CELLS_PER_LETTER * sum(lengths) > MAX_SIDE**2 or lengths[0] > MAX_SIDE:
        raise InputError(f"these words need a grid of over {MAX_SIDE}x{MAX_SIDE}")
    if rule == PlaceRule.FREE:
        side = next(side for side in count(lengths[0]) if _count_rows_needed(lengths, side) <= side)
        return Grid.empty(side, side)
    return Grid.from_size(
        find_compact_side(words, lengths, context, seed) if search else estimate_side(lengths)
    )


def _count_rows_needed(lengths: list[int], width: int) -> int:
    """Return the number of rows that first-fit decreasing bin packing uses."""
    free_cells: list[int] = []
    for length in lengths:
        row = next((row for row, free_count in enumerate(free_cells) if free_count >= length), None)
        if row is None:
            free_cells.append(width - length)
        else:
            free_cells[row] -= length
    return len(free_cells)
