"""Build the Reason for a search that found no board, because it is infeasible or timed out."""

from collections import defaultdict
from contextlib import suppress

from cpfill.context import SearchContext
from cpfill.engines.base import Engine
from cpfill.errors import InputError, OutOfTime
from cpfill.explain.conflict import ConflictSearch
from cpfill.explain.crisscross import enlarge_if_infeasible, get_timeout_advice
from cpfill.explain.inputs import Conflict, is_fill_in
from cpfill.explain.remedy import describe_word_list_correction, find_remedy
from cpfill.jobs import Place, Puzzle, is_crisscross
from cpfill.messages import Message
from cpfill.model.rules import InputType
from cpfill.puzzle.formatting import format_list
from cpfill.puzzle.result import Reason

SEARCH_TIME_FRACTION = 0.9  # of the remaining time; solvers check the deadline only periodically
MINIMIZE_TIME_FRACTION = 0.65  # of that; the remainder is for finding a remedy
NOT_MINIMAL = "the explanation stopped early, so this conflict may not be minimal"
AREA_NAMES = (
    ("top left corner", "top middle", "top right corner"),
    ("middle left", "centre", "middle right"),
    ("bottom left corner", "bottom middle", "bottom right corner"),
)
MIN_MARKED_WEIGHT = 0.25  # as a fraction of the highest conflict weight in the area


def explain_infeasibility(
    puzzle: Puzzle, context: SearchContext, engine: Engine | None = None
) -> Reason:
    """Return the reason that `puzzle` is infeasible, minimized until the deadline.

    `engine` proved the infeasibility. Its conflict weights guide the search.
    """
    enlarged = puzzle
    if isinstance(puzzle, Place) and is_crisscross(puzzle):
        enlarged = enlarge_if_infeasible(puzzle, context)
    search, change = ConflictSearch(enlarged, context, engine), None
    with context.limit_time(context.remaining * SEARCH_TIME_FRACTION):
        with context.limit_time(context.remaining * MINIMIZE_TIME_FRACTION):
            cause = search.find_cause()
        with suppress(OutOfTime, InputError):
            change = _suggest_change(puzzle, cause.conflict, search, context)
    message = cause.message + (Message(t"; there is a solution {change}") if change else "")
    message += "" if cause.is_minimal else f" ({NOT_MINIMAL})"
    return cause._replace(message=message).to_reason(puzzle)


def _suggest_change(
    puzzle: Puzzle, conflict: Conflict, search: ConflictSearch, context: SearchContext
) -> str | None:
    """Return a change that makes `puzzle` feasible. In a fill-in, it may correct the word list."""
    if not (isinstance(puzzle, Place) and is_fill_in(puzzle)):
        return find_remedy(puzzle, conflict, context)
    letters = [member for member in conflict if member.type is InputType.LETTER]
    if letters and (change := find_remedy(puzzle, letters, context)):
        return change
    board = search.assumption_solver.solve_with_one_relaxed(InputType.WORD, InputType.SLOT)
    return describe_word_list_correction(puzzle, board) if board else None


def explain_timeout(puzzle: Puzzle, engine: Engine | None) -> Reason | None:
    """Return the area where a timed-out search failed most often, if `engine` recorded it."""
    if isinstance(puzzle, Place) and is_crisscross(puzzle):
        return Reason(get_timeout_advice(puzzle))
    try:
        conflict_weights = engine.get_conflict_weights() if engine else []
    except OutOfTime:  # the engine was still initializing
        return None
    grid = puzzle.grid
    areas = defaultdict(list)
    for cell in filter(conflict_weights.__getitem__, range(len(conflict_weights))):
        row, column = divmod(cell, grid.width)
        areas[AREA_NAMES[_get_third(row, grid.height)][_get_third(column, grid.width)]].append(cell)
    if not areas:
        return None
    area = max(areas, key=lambda name: sum(conflict_weights[cell] for cell in areas[name]))
    worst_cell = max(areas[area], key=conflict_weights.__getitem__)
    slots = [grid.get_slot_name(slot) for slot in grid.slots if worst_cell in slot]
    marked = [
        cell
        for cell in areas[area]
        if conflict_weights[cell] >= MIN_MARKED_WEIGHT * conflict_weights[worst_cell]
    ]
    return Reason(
        f"the search failed most often in the {area}, around {format_list(slots)}",
        tuple(slots),
        tuple(divmod(cell, grid.width) for cell in marked),
    )


def _get_third(index: int, size: int) -> int:
    """Return which third (0, 1 or 2) of `size` rows or columns contains the centre of `index`."""
    return (6 * index + 3) // (2 * size)
