"""Fast infeasibility checks for a design request. Each failure carries a `Reason`."""

from collections.abc import Iterable

from cpfill.construct.design.pattern_solver import PatternSolver
from cpfill.construct.design.request import DesignRequest
from cpfill.construct.design.theme_placement import get_start_literals
from cpfill.construct.design.word_statistics import WordStatistics
from cpfill.context import SearchContext
from cpfill.messages import Message
from cpfill.oracle.style import find_style_violations
from cpfill.puzzle.formatting import format_list
from cpfill.puzzle.grid import BLOCK, OPEN, Grid, Line
from cpfill.puzzle.letters import count_cells, expand_rebuses, split_into_cells
from cpfill.puzzle.result import InfeasibleError, Reason

PRECHECK_CONFLICT_LIMIT = 3000  # SAT conflicts per query on the start grid


def check_words(request: DesignRequest, word_statistics: WordStatistics) -> None:
    """Raise InfeasibleError if a single word rules out every design."""
    style = request.style
    for word in (*request.pairing.order, *request.floating_words):
        if request.has_variable_length(word):
            continue
        length, is_in_theme_row = count_cells(word), word not in request.floating_words
        max_length = len(request.theme_lanes[0]) if is_in_theme_row else max(style.size)
        lane_name = (
            "column" if (request.down if is_in_theme_row else max_length > style.size[1]) else "row"
        )
        # a start-grid entry may supply the crossing letter
        start_letters = request.start_grid.letters
        unknown = [
            letter
            for letter in split_into_cells(word)
            if not (word_statistics.has_letter(letter) or letter in start_letters)
        ]
        if length > max_length:
            cause: str = Message(
                t"has {length} letters, but a {lane_name} has {max_length} cells: increase `size`"
            )
        elif length < style.shortest:
            cause = f"has length {length}, but the minimum entry length is {style.shortest}"
        elif unknown and style.is_fully_checked and not request.floating_words:
            cause = f"cannot be crossed: no word in {request.fill.words.name} contains {unknown[0]}"
        else:
            continue
        raise InfeasibleError(Reason(Message(t"{word} {cause}"), (word,)))
    if mirror_conflict := request.mirror_conflict:
        raise InfeasibleError(Reason(Message(t"{mirror_conflict}: set `down`"), request.theme))


def check_start_grid(
    request: DesignRequest, word_statistics: WordStatistics, context: SearchContext
) -> None:
    """Raise InfeasibleError, with cells, if the start grid is invalid or unfillable."""
    start, grid = request.start_grid, request.start_entries.grid
    if start == request.geometry.empty_grid:
        return
    for violation in find_style_violations(start, request.style):
        if violation.kind in ("bars", "blocks"):  # no additional divider can repair these
            raise _create_error(
                start, f"the start grid violates the style: {violation.message}", violation.cells
            )
    first_slot_by_word: dict[str, Line] = {}
    for slot, word in request.start_entries.fixed.items():
        if (first := first_slot_by_word.setdefault(expand_rebuses(word), slot)) != slot:
            locations = f"at {start.describe_cell(first[0])} and at {start.describe_cell(slot[0])}"
            raise _create_error(
                start, f"the start grid has {word} twice: {locations}", first + slot
            )
    solver = PatternSolver(request.geometry, request.style, context)
    solver.encode_count_limits()
    cell_by_selector = {
        solver.formula.define_and(literals): cell
        for cell, literals in get_start_literals(request, solver).items()
    }
    lane_by_selector = {
        _create_lane_selector(request, solver, word_statistics, line): line
        for line, _ in request.geometry.lanes
    }
    if cells := sorted(
        cell_by_selector[literal]
        for literal in _find_unsat_core(solver, list(cell_by_selector), [])
    ):
        raise _create_style_error(request, cells)
    if lines := [
        lane_by_selector[selector]
        for selector in _find_unsat_core(solver, list(lane_by_selector), list(cell_by_selector))
    ]:
        cells = [cell for line in lines for cell in line if grid.cells[cell] not in (OPEN, BLOCK)]
        locations = format_list(
            f"{grid.get_direction(line)} through "
            f"{grid.describe_cell(min({*cells} & {*line}, default=line[0]))}"
            for line in lines
        )
        message = f"in no legal pattern can words of {request.fill.words.name} run {locations}"
        raise _create_error(start, f"{message} of the start grid", cells)


def _create_lane_selector(
    request: DesignRequest, solver: PatternSolver, word_statistics: WordStatistics, line: Line
) -> int:
    """Return a variable that forbids the slots of the lane `line` that no word fits."""
    grid, selector = request.start_grid, solver.formula.new_variable()
    # Slots with a rebus are left to the fill engine.
    if "[" not in grid.get_text(line) + "".join(request.theme):
        min_length, user_words = request.style.shortest, request.theme + request.floating_words
        for slot in word_statistics.iter_scarce_slots(grid, line, min_length, 1, user_words):
            if slot not in request.start_entries.fixed:
                solver.require_not_all([selector, *solver.get_slot_literals(slot)])
    return selector


def _find_unsat_core(solver: PatternSolver, core: list[int], assumptions: list[int]) -> list[int]:
    """Shrink `core` by deletion. Return [] unless it is proved unsatisfiable."""
    if solver.solve_limited(assumptions + core, PRECHECK_CONFLICT_LIMIT) is not False:
        return []
    for literal in core.copy():
        remaining = [other for other in core if other != literal]
        if solver.solve_limited(assumptions + remaining, PRECHECK_CONFLICT_LIMIT) is False:
            core = remaining
    return core


def _create_style_error(request: DesignRequest, cells: list[int]) -> InfeasibleError:
    """Describe the style rule that `cells` violate, with the oracle's message if it has one."""
    start, style = request.start_grid, request.style
    violations = [
        violation
        for violation in find_style_violations(request.start_entries.grid, style)
        if violation.kind != "checked"
    ]
    # Additional blocks could remove a violation that involves no letter yet.
    letter_cells = {cell for cell, value in enumerate(start.cells) if value not in (OPEN, BLOCK)}
    partners = {style.symmetry.map_cell(start, cell) for cell in cells}
    for relevant_cells in (letter_cells & {*cells}, letter_cells, {*cells} | partners):
        for violation in violations:
            if relevant_cells.intersection(violation.cells):
                message = f"the start grid violates the style: {violation.message}"
                return _create_error(start, message, violation.cells)
    cell_descriptions = format_list(
        f"{_describe_content(start, cell)} at {start.describe_cell(cell)}" for cell in cells
    )
    return _create_error(
        start, f"no {describe_grids(request)} has the start grid's {cell_descriptions}", cells
    )


def describe_grids(request: DesignRequest) -> str:
    """Return a phrase such as "legal 15x15 grid with at most 78 entries and at most 44 blocks"."""
    height, width = request.style.size
    return f"legal {height}x{width} grid with {' and '.join(describe_limits(request))}"


def describe_limits(request: DesignRequest) -> tuple[str, ...]:
    style = request.style
    min_entries, max_entries = style.entries
    entries = (
        f"{min_entries} to {max_entries} entries"
        if min_entries
        else f"at most {max_entries} entries"
    )
    return (entries,) if style.barred else (entries, f"at most {style.blocks} blocks")


def _describe_content(grid: Grid, cell: int) -> str:
    if any(bar[0] == cell for bar in grid.bars):
        return "bar"
    return "block" if grid.cells[cell] == BLOCK else grid.cells[cell]


def _create_error(grid: Grid, message: str, cells: Iterable[int]) -> InfeasibleError:
    positions = tuple(divmod(cell, grid.width) for cell in sorted(set(cells)))
    return InfeasibleError(Reason(message, ("the start grid",), positions))
