"""Complete design search: enumerate every theme placement and valid pattern, and fill each one.

It ignores aesthetic cost. It proves that no design exists, and finds the designs that annealing
misses when the word list or the grid is very small.
"""

from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import repeat

from cpfill.construct.design.pattern import Pattern
from cpfill.construct.design.pattern_candidate import create_pattern_solver
from cpfill.construct.design.pattern_solver import PatternSolver
from cpfill.construct.design.precheck import describe_grids, describe_limits
from cpfill.construct.design.request import Design, DesignRequest, ThemeSlots
from cpfill.construct.design.start_grid import write_words
from cpfill.construct.design.theme_placement import ThemePlacer
from cpfill.construct.design.word_statistics import WordStatistics
from cpfill.context import SearchContext
from cpfill.messages import Message
from cpfill.model.compile import compile_model
from cpfill.model.compile.common import iter_segments
from cpfill.model.compile.spelling import fits_line
from cpfill.puzzle.formatting import format_list
from cpfill.puzzle.grid import Grid
from cpfill.puzzle.letters import count_cells
from cpfill.puzzle.result import InfeasibleError, Reason
from cpfill.search.fill_operations import attempt_fill

PATTERNS_PER_STEP = 50  # patterns examined between two yields
BACKOFF_STEPS = 10  # idle steps per unit of `failure_limit` after an undecided fill


def iter_all_designs(
    request: DesignRequest,
    word_statistics: WordStatistics,
    context: SearchContext,
    seed: int,
    used_patterns: set[Pattern],
) -> Iterator[Design | None]:
    """Yield a design for each fillable pattern not in `used_patterns`, and None between steps.

    Raises InfeasibleError if `used_patterns` is still empty at the end.
    """
    placer = ThemePlacer(request, create_pattern_solver(request, context, strict=False))
    solver, pattern_count = placer.solver, 0
    _require_floating_slots(request, solver)
    while pattern := solver.solve():
        theme_slots = placer.decode_slots()
        literals = solver.get_literals(pattern)
        grid = request.geometry.build_grid(pattern, request.build_theme_grid(theme_slots))
        if pattern in used_patterns:
            solver.forbid(literals)
        elif not _forbid_unfillable_slots(placer, theme_slots, grid, word_statistics):
            # Assign words with a rebus first, so that plain words can run through it.
            floating_words = tuple(sorted(request.floating_words, key=lambda word: "[" not in word))
            for assigned_grid in _iter_assignments(grid, floating_words):
                design = yield from _fill_with_restarts(request, assigned_grid, context, seed)
                yield design
                if design:
                    break
            solver.forbid([*placer.get_literals(theme_slots), *literals])
        if (pattern_count := pattern_count + 1) % PATTERNS_PER_STEP == 0:
            yield None
    if not used_patterns:
        raise InfeasibleError(_build_reason(request, pattern_count > 0))


def _require_floating_slots(request: DesignRequest, solver: PatternSolver) -> None:
    """Require a slot of the right length for each floating word."""
    lengths = (
        count_cells(word)
        for word in request.floating_words
        if not request.has_variable_length(word)
    )
    for length, word_count in Counter(lengths).items():
        slots = [
            solver.create_slot_variable(line)
            for lane in request.geometry.lanes
            for line, _ in iter_segments(lane.cells, length)
            if any(fits_line(word, request.start_grid, line) for word in request.floating_words)
        ]
        solver.formula.add_at_least(word_count, slots)


def _forbid_unfillable_slots(
    placer: ThemePlacer, theme_slots: ThemeSlots, grid: Grid, word_statistics: WordStatistics
) -> bool:
    """Forbid each slot of `grid` that no word fits. Return whether any was forbidden."""
    request, theme_lines = placer.request, set(theme_slots.values())
    if any("[" in word for word in request.floating_words):
        return False
    unfillable_slots = [
        slot
        for slot in grid.slots
        if slot not in theme_lines
        and slot not in request.start_entries.fixed
        # The fill engine decides incomplete slots that contain a rebus.
        and (grid.is_complete(slot) or "[" not in grid.get_text(slot))
        and not word_statistics.count_matches(tuple(grid.cells[cell] for cell in slot))
        and not ("[" in grid.get_text(slot) and grid.get_text(slot) in request.fill.words)
        and not any(fits_line(word, grid, slot) for word in request.floating_words)
    ]
    for slot in unfillable_slots:
        # Under another theme placement, the slot might hold a theme word or gain a rebus.
        depends_on_all_words = bool(request.rebuses) or (
            grid.get_direction(slot) == request.direction and len(slot) in map(len, theme_lines)
        )
        relevant_slots = {
            word: line
            for word, line in theme_slots.items()
            if depends_on_all_words or set(line) & set(slot)
        }
        placer.solver.forbid(
            [*placer.get_literals(relevant_slots), *placer.solver.get_slot_literals(slot)]
        )
    return bool(unfillable_slots)


def _iter_assignments(grid: Grid, words: tuple[str, ...]) -> Iterator[Grid]:
    """Yield `grid` with each possible assignment of `words` to its slots."""
    if not words:
        yield grid
        return
    for slot in grid.slots:
        if fits_line(words[0], grid, slot):
            yield from _iter_assignments(write_words(grid, {words[0]: slot}), words[1:])


def _fill_with_restarts(
    request: DesignRequest, grid: Grid, context: SearchContext, seed: int
) -> Generator[None, None, Design | None]:
    """Return the design of `grid`, or None if it has no fill. Yield between steps."""
    if not request.has_valid_entries(grid):
        return None
    model, failure_limit = compile_model(replace(request.fill, grid=grid)), 1
    while not (attempt := attempt_fill(model, context, seed, failure_limit)).is_decided:
        yield from repeat(None, BACKOFF_STEPS * failure_limit)
        failure_limit *= 2
    return Design(grid, attempt.board, request.fill.banned, seed) if attempt.board else None


def _build_reason(request: DesignRequest, patterns_exist: bool) -> Reason:
    grid_description = describe_grids(request)
    limit_descriptions = describe_limits(request)
    list_name = request.fill.words.name
    if request.start_grid != request.geometry.empty_grid:
        grid_description = f"{grid_description} that extends the start grid"
        limit_descriptions = (*limit_descriptions, "the start grid")
    words = (*request.pinned_slots, *request.pairing.order, *request.floating_words)
    if patterns_exist:
        theme_clause = " around the required words" if words else ""
        if request.pairing.order:
            theme_clause = f" around {_describe_theme(request)}"
        rules = _describe_fill_rules(request)
        rule_clause = Message(t", with {format_list(rules)}") if rules else ""
        message = Message(
            t"no {grid_description} can be filled from {list_name}{theme_clause}{rule_clause}"
        )
        return Reason(message, (*words, *limit_descriptions, list_name, *rules))
    if not words:
        return Reason(f"there is no {grid_description}", limit_descriptions)
    word_description = _describe_theme(request) if request.pairing.order else "the required words"
    return Reason(
        f"no {grid_description} can contain {word_description}", (*words, *limit_descriptions)
    )


def _describe_theme(request: DesignRequest) -> str:
    """Describe the theme words with each placement constraint that the proof used."""
    conditions = [f"the theme words {request.direction}"]
    if len(request.pairing.order) > 1:
        conditions.append("in any order" if request.any_order else "in order")
    if request.symmetric or request.has_pairs:
        conditions.append("opposite their partners")
    return ", ".join(conditions)


def _describe_fill_rules(request: DesignRequest) -> list[str]:
    """Return the active options that restrict the fill, for use in a `Reason`."""
    fill = request.fill
    activity_by_option = {
        Message(t"`min_score` {fill.min_score}"): fill.min_score > 1,
        Message(t"`banned`"): bool(fill.banned),
        Message(t"`max_shared` {fill.max_shared}"): fill.max_shared is not None,
        Message(t"`pangram`"): fill.pangram,
    }
    return [option for option, is_active in activity_by_option.items() if is_active]
