"""Operations on freely placed words that only the weave engine supports."""

import math
from collections.abc import Iterator

from cpfill.context import SearchContext
from cpfill.engines.weave import (
    MAX_REFUTATION_SPAN,
    WeaveEngine,
    compute_max_span,
    compute_sparse_side,
)
from cpfill.jobs import Place, PlaceRule
from cpfill.model.compile import compile_model
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import Grid
from cpfill.search.driver import Search

PLACEMENT_ENGINE = WeaveEngine.name
MIN_CELLS_PER_LETTER = 1.9  # a crisscross is seldom denser than this
# Search rounds for each candidate side, and for the side that contains every layout.
ROUNDS_PER_SIDE, ROUNDS_AT_MAX_SIDE = 12, 100


def iter_partial_boards(search: Search, step_count: int) -> Iterator[Board]:
    """Yield unverified boards with increasingly many words, during `step_count` annealing steps."""
    engine = WeaveEngine(search.model, search.context, search.seed)
    return map(search.model.build_board, engine.iter_partial_solutions(step_count))


def estimate_side(lengths: list[int]) -> int:
    """Return a generous side for a crisscross of words with these `lengths`, without a search."""
    span = compute_max_span(lengths)
    return span if span <= MAX_REFUTATION_SPAN else compute_sparse_side(lengths)


def find_compact_side(
    words: tuple[str, ...], lengths: list[int], context: SearchContext, seed: int
) -> int:
    """Return the side of the smallest square in which a short search places `words`.

    `lengths` has their lengths in descending order.
    """

    def try_side(side: int, rounds: int) -> int:
        """Return the side that a layout in this square occupies, or 0 if none is found."""
        context.activity = f"trying {side}x{side}"
        model = compile_model(Place(Grid.empty(side, side), words, PlaceRule.CRISSCROSS), context)
        probe = WeaveEngine(model, context, seed).probe_feasibility(rounds)
        context.activity = ""
        return probe.side

    max_side = compute_sparse_side(lengths)
    if (span := compute_max_span(lengths)) <= MAX_REFUTATION_SPAN:
        # A grid as wide as `span` contains every layout, so its result holds for all sizes.
        if not (used_side := try_side(span, ROUNDS_AT_MAX_SIDE)):
            return span
        max_side = used_side + 1
    side = max(lengths[0], math.isqrt(int(MIN_CELLS_PER_LETTER * sum(lengths))))
    while side < max_side and not try_side(side, ROUNDS_PER_SIDE):
        side += 1 + side // 25
    return min(side, max_side)
