"""The design search: annealing interleaved with a complete search. Deterministic for a seed."""

from collections.abc import Iterator
from dataclasses import replace

from cpfill.construct.design.annealer import DesignAnnealer
from cpfill.construct.design.exhaustive import iter_all_designs
from cpfill.construct.design.pattern import Pattern
from cpfill.construct.design.precheck import check_start_grid, check_words
from cpfill.construct.design.request import Design, DesignRequest
from cpfill.construct.design.word_statistics import WordStatistics
from cpfill.context import SearchContext
from cpfill.engines.base import Work, filter_solutions
from cpfill.engines.scheduler import ScheduledSearch, Scheduler
from cpfill.errors import InternalError, OutOfTime
from cpfill.oracle.design import (
    find_start_violations,
    find_theme_violations,
    find_unpaired_words,
    find_word_violations,
)
from cpfill.oracle.style import find_style_violations
from cpfill.oracle.verify import find_violations

STALL_LIMIT = 60  # unproductive rounds before the complete search is interleaved
INFEASIBLE_ROUND_WEIGHT = 20  # a round with no feasible pattern counts as this many rounds
ROUND_WORK = Work(100_000)  # nominal: rounds are not metered, so both searches report the same


def iter_designs(request: DesignRequest, context: SearchContext, seed: int = 0) -> Iterator[Design]:
    """Yield verified designs with distinct patterns. Exhaustion proves that there are no more.

    Raises InfeasibleError if no design exists, and OutOfTime at the deadline of `context`.
    """
    return filter_solutions(iter_rounds(request, context, seed))


def iter_rounds(
    request: DesignRequest, context: SearchContext, seed: int
) -> Iterator[Work | Design]:
    """Like `iter_designs`, but also yield the work of each round."""
    word_statistics = WordStatistics(request.fill)
    check_words(request, word_statistics)
    check_start_grid(request, word_statistics, context)
    used_patterns: set[Pattern] = set()
    annealer = DesignAnnealer(request, word_statistics, context, seed, used_patterns)

    def accept_if_new(design: Design | None) -> list[Design]:
        if design is None:
            return []
        if (pattern := request.geometry.extract_pattern(design.grid)) in used_patterns:
            return []
        used_patterns.add(pattern)
        return [verify_design(request, design)]

    def run_annealer() -> Iterator[Work | Design]:
        stall_count = 0
        while True:
            designs = accept_if_new(annealer.run_round())
            yield from designs
            stall_weight = 1 if annealer.has_feasible_pattern else INFEASIBLE_ROUND_WEIGHT
            stall_count = 0 if designs else stall_count + stall_weight
            complete_search.share = 1 if stall_count >= STALL_LIMIT else 0
            yield ROUND_WORK

    def run_complete_search() -> Iterator[Work | Design]:
        try:
            for design in iter_all_designs(request, word_statistics, context, seed, used_patterns):
                yield from accept_if_new(design)
                yield ROUND_WORK
        except OutOfTime:
            yield from accept_if_new(annealer.pop_best_design())
            raise

    complete_search = ScheduledSearch(run_complete_search())
    yield from Scheduler([ScheduledSearch(run_annealer()), complete_search]).iter_steps()


def verify_design(request: DesignRequest, design: Design) -> Design:
    """Check `design` with the oracle, and return it with its bars and theme on the board."""
    board, pairing = design.board, request.pairing
    grid = design.grid.with_cells(board.cells)
    user_words = [*request.theme, *request.floating_words]
    style, ordered = request.style, not request.any_order
    violations = [
        *(violation.message for violation in find_style_violations(grid, style)),
        *find_start_violations(grid, request.start_grid),
        *find_theme_violations(
            grid, style, request.direction, pairing.order, pairing.pairs, ordered
        ),
        *find_word_violations(grid, user_words, request.start_entries.fixed, request.fill.words),
        *find_violations(design.to_fill(request), board),
    ]
    if request.symmetric:
        violations += find_unpaired_words(grid, style, pairing.order, request.start_entries.entries)
    if violations:
        raise InternalError(f"the design failed verification ({violations[0]}):\n{board}")
    theme = frozenset(entry.word for entry in board.entries if entry.score is None)
    return design._replace(board=replace(board, bars=grid.bars, theme=theme))
