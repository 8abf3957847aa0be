"""Crisscross feasibility queries, which the weave engine answers faster than a SAT solver."""

from contextlib import suppress
from dataclasses import replace

from cpfill.context import SearchContext
from cpfill.engines.weave import (
    MAX_REFUTATION_SPAN,
    compute_max_span,
    compute_sparse_side,
)
from cpfill.errors import InputError, OutOfTime
from cpfill.explain.engines import create_crisscross_engine, probe_crisscross
from cpfill.explain.inputs import Conflict, get_keys
from cpfill.jobs import Place
from cpfill.model.rules import InputType
from cpfill.puzzle.grid import BLOCK, OPEN, Grid
from cpfill.puzzle.letters import count_cells

ADVICE_TIMEOUT = 0.4  # seconds, after the search has timed out
ANY_SIZE_TIME_FRACTION = 0.4  # of the remaining time, for the proof in a grid of any size


def has_quick_layout(puzzle: Place, kept: Conflict, context: SearchContext) -> bool:
    """Return whether a bounded search connects the `kept` words and letters without the others."""
    words, letters = set(get_keys(kept, InputType.WORD)), set(get_keys(kept, InputType.LETTER))
    grid = puzzle.grid.with_cells(
        symbol if symbol == BLOCK or cell in letters else OPEN
        for cell, symbol in enumerate(puzzle.grid.cells)
    )
    kept_words = tuple(word for word in puzzle.words if word in words)
    if not kept_words:
        return not letters
    return probe_crisscross(replace(puzzle, grid=grid, words=kept_words), context).side > 0


def can_connect_words(puzzle: Place, kept: Conflict, context: SearchContext) -> bool:
    """Return whether an empty grid fits the `kept` words, with any subset of the other words."""
    engine = create_crisscross_engine(puzzle, context)
    words = map(engine.model.lexicon.encode, get_keys(kept, InputType.WORD))
    return engine.can_place_words(set(words))


def fits_every_layout(puzzle: Place) -> bool:
    """Return whether the grid is empty, and no larger grid would allow another crisscross."""
    grid = puzzle.grid
    return grid.is_empty and min(grid.height, grid.width) >= compute_max_span(
        _get_word_lengths(puzzle)
    )


def enlarge_if_infeasible(puzzle: Place, context: SearchContext) -> Place:
    """Return `puzzle` in a grid that fits every layout if it is infeasible there, else as is."""
    span = compute_max_span(_get_word_lengths(puzzle))
    if puzzle.grid.is_empty and span <= MAX_REFUTATION_SPAN and not fits_every_layout(puzzle):
        enlarged = replace(puzzle, grid=Grid.empty(span, span))
        with suppress(OutOfTime), context.limit_time(context.remaining * ANY_SIZE_TIME_FRACTION):
            if create_crisscross_engine(enlarged, context).probe_feasibility().impossible:
                return enlarged
    return puzzle


def get_timeout_advice(puzzle: Place) -> str:
    """Return advice after a timeout. It names a larger grid only if the words fit in it."""
    grid, side = puzzle.grid, compute_sparse_side(_get_word_lengths(puzzle))
    if min(grid.height, grid.width) < side or not grid.is_empty:
        with suppress(OutOfTime, InputError):
            enlarged = replace(puzzle, grid=Grid.empty(side, side))
            sufficient_side = probe_crisscross(enlarged, SearchContext(ADVICE_TIMEOUT)).side
            if sufficient_side > min(grid.height, grid.width) or (
                sufficient_side and not grid.is_empty
            ):
                adjective = "a larger" if grid.is_empty else "an empty"
                size = f"{sufficient_side}x{sufficient_side}"
                return f"the words were not ruled out, and they fit in {adjective} grid: {size}"
    return "the words were not ruled out: a longer time limit or another seed may find a layout"


def _get_word_lengths(puzzle: Place) -> list[int]:
    return list(map(count_cells, puzzle.words))
