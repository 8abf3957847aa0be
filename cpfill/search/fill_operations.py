"""Operations on the Model of a fill that only the table engine supports."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

lazy from numpy import float64, where
lazy from numpy.typing import NDArray

from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError
from cpfill.errors import OutOfTime
from cpfill.model.model import Model, Solution
from cpfill.puzzle.board import Board
lazy from cpfill.engines.table import TableEngine
lazy from cpfill.engines.table.network import ConstraintNetwork
lazy from cpfill.engines.table.optimization import iter_score_bounds
lazy from cpfill.engines.table.propagation import Domains
lazy from cpfill.model.lexicon import LexiconTable

FILL_ENGINE = "table"  # the engine name that results of these operations report
BOUND_TIME_FRACTION = 0.25  # of the improvement time, for a search that has no bound of its own


class FillAttempt(NamedTuple):
    """The outcome of a bounded search. No `board` with `is_decided` proves infeasibility."""

    board: Board | None
    is_decided: bool
    get_conflict_weights: Callable[[], list[float]]  # each cell's share of the failures


def attempt_fill(
    model: Model, context: SearchContext, seed: int, failure_limit: int
) -> FillAttempt:
    """Search for a fill until more than `failure_limit` beams have failed. It is not verified."""
    engine = TableEngine(model, context, seed)
    try:
        solution = engine.find_first(failure_limit)
    except EngineFallbackError:
        return FillAttempt(None, False, engine.get_conflict_weights)
    board = None if solution is None else model.build_board(solution)
    return FillAttempt(board, True, engine.get_conflict_weights)


def find_weighted_board(
    model: Model,
    context: SearchContext,
    seed: int,
    get_weights: Callable[[LexiconTable], NDArray[float64]],
    start: int,
    width: int,
) -> Board | None:
    """Run one weighted beam of `width` from cell `start`. None does not prove infeasibility."""
    solution = TableEngine(model, context, seed).solve_with_weights(get_weights, start, width)
    return None if solution is None else model.build_board(solution)


def to_fill_solution(model: Model, board: Board) -> Solution:
    """Return the placements of the words that `board` has in the slots of `model`."""
    grid = model.grid.with_cells(board.cells)
    return [
        (index, model.lexicon.encode(grid.get_text(slot.cells)))
        for index, slot in enumerate(model.slots)
    ]


def raise_low_scores(
    model: Model, context: SearchContext, seed: int, board: Board, min_score: int
) -> Board:
    """Replace as many words of `board` that score below `min_score` as a short search can."""
    solution = to_fill_solution(model, board)
    engine = TableEngine(model, context, seed)
    return model.build_board(engine.replace_low_scoring_words(solution, min_score))


def tighten_score_bound(
    model: Model, context: SearchContext, improve: float, unscored: int | None = None
) -> None:
    """Lower `context.score_bound` to the dual bound, in a fraction of `improve` seconds.

    Words with the score `unscored` are left out of a fill's mean. Giving them the highest score
    instead cannot lower the mean, so the bound holds.
    """

    def get_scores(table: LexiconTable) -> NDArray[float64]:
        return where(table.score_array == unscored, max_score, table.score_array)

    max_score = max((model.get_table(slot).scores[0] for slot in model.slots), default=0)
    with suppress(OutOfTime), context.limit_time(improve * BOUND_TIME_FRACTION):
        if model.slots and (root := propagate_domains(model, context)):
            deque(iter_score_bounds(root, get_scores), 0)


def propagate_domains(model: Model, context: SearchContext) -> Domains | None:
    """Return the arc-consistent domains, or None if propagation proves that there is no fill."""
    return Domains.create_root(ConstraintNetwork(model, context))
