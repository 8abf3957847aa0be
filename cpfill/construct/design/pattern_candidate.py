"""Simulated annealing of the pattern around one theme placement.

The SAT solver generates the moves, so the annealing is independent of the style's rules. Limits on
entry and block counts would slow the solver, so they are cost terms instead.
"""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from cpfill.construct.design.aesthetic_cost import (
    MIN_LONG_LENGTH,
    get_strict_style,
    sample_lattice_blocks,
)
from cpfill.construct.design.cost import CostFunction, PatternCost
from cpfill.construct.design.pattern import WALL_LENGTH, Pattern
from cpfill.construct.design.pattern_solver import PatternSolver
from cpfill.construct.design.request import DesignRequest, ThemeSlots
from cpfill.construct.design.theme_placement import require_start_grid
from cpfill.construct.design.word_statistics import WordStatistics
from cpfill.context import SearchContext
from cpfill.puzzle.grid import BLOCK, Line
from cpfill.puzzle.letters import iter_slices
from cpfill.puzzle.style import Symmetry

MIN_STRICT_MATCHES = 4  # matching words that each slot of a strict pattern needs
INITIAL_CONFLICT_LIMIT = 2000  # a placement that needs more has too few patterns to anneal
INITIAL_DIVIDER_DENSITY = 0.15  # probability that a divider's initial phase is true
MOVE_RADII = (2, 3, 4, 5, 7)  # at the entry limit, only a large move can add an entry
REPAIR_RADIUS = 3  # a divider within this distance of a fill failure must change
# The cost of a candidate that has no usable pattern.
INFINITE_COST = PatternCost(math.inf, 0, violation_count=math.inf)
FAILURE_PENALTY = 0.15  # slack removed from the cell with the highest failure weight


def create_pattern_solver(
    request: DesignRequest, context: SearchContext, strict: bool
) -> PatternSolver:
    """Return a solver for the patterns that `request` allows under any theme placement.

    A `strict` pattern satisfies the stricter style, has no 2x2 square or long wall of blocks, and
    keeps the words of the start grid as complete entries.
    """
    solver = PatternSolver(
        request.geometry, get_strict_style(request) if strict else request.style, context
    )
    require_start_grid(request, solver)
    if strict:
        solver.require_slots(request.start_entries.entries)
        for cells in _iter_discouraged_shapes(request):
            if any(request.start_entries.grid.cells[cell] != BLOCK for cell in cells):
                solver.require_not_all(solver.block_literals[cell] for cell in cells)
    return solver


def _iter_discouraged_shapes(request: DesignRequest) -> Iterator[Line]:
    """Yield the 2x2 squares and long lines of cells that should not consist of blocks only."""
    height, width = request.style.size
    for cell in range((height - 1) * width):
        if (cell + 1) % width:
            yield cell, cell + 1, cell + width, cell + width + 1
    for line, _ in request.geometry.lanes:
        yield from (
            line[start : start + WALL_LENGTH + 1] for start in range(len(line) - WALL_LENGTH)
        )


class PatternCandidate:
    """One theme placement, and the best pattern found for it.

    A `strict` candidate also has no slot with fewer than MIN_STRICT_MATCHES words, and no non-theme
    entry that is parallel to the theme and as long.
    """

    def __init__(
        self,
        request: DesignRequest,
        theme_slots: ThemeSlots,
        word_statistics: WordStatistics,
        solver: PatternSolver,
        strict: bool,
    ) -> None:
        self.request, self.theme_slots, self.strict = request, theme_slots, strict
        self.solver = solver
        self.cost_function = CostFunction(request, theme_slots, word_statistics, solver.style)
        self.pattern: Pattern = b""
        self.cost = INFINITE_COST
        solver.require_slots(theme_slots.values())
        for slot in self._iter_forbidden_slots(word_statistics):
            solver.require_not_all(solver.get_slot_literals(slot))

    def _iter_forbidden_slots(self, word_statistics: WordStatistics) -> Iterator[Line]:
        request, min_matches = self.request, MIN_STRICT_MATCHES if self.strict else 1
        grid = request.build_theme_grid(self.theme_slots)
        fixed_lines = {*self.theme_slots.values(), *request.start_entries.fixed}
        for line, _ in request.geometry.lanes:
            scarce_slots = word_statistics.iter_scarce_slots(
                grid, line, request.style.shortest, min_matches
            )
            yield from (slot for slot in scarce_slots if slot not in fixed_lines)
        # A word along a mirror axis has long entries on both sides, so only the cost function
        # discourages them there.
        on_axis = request.down and request.style.symmetry == Symmetry.MIRROR
        if self.strict and request.min_theme_length >= MIN_LONG_LENGTH and not on_axis:
            for line in request.theme_lanes:
                for span in iter_slices(len(line), request.min_theme_length):
                    if line[span] not in self.cost_function.aesthetics.theme_lines:
                        yield line[span]

    def initialize_pattern(self, rng: random.Random) -> bool:
        """Search for a random initial pattern. Return whether one was found."""
        solver, geometry = self.solver, self.request.geometry
        phases = bytearray(
            rng.random() < INITIAL_DIVIDER_DENSITY for _ in range(geometry.pattern_length)
        )
        for cell in sample_lattice_blocks(self.request, self.theme_slots, rng):
            phases[cell] = True
            if self.strict:
                solver.formula.add_clause(solver.block_literals[cell])
        solver.set_phases(solver.get_literals(bytes(phases)))
        if not solver.solve_limited((), INITIAL_CONFLICT_LIMIT):
            return False
        self.pattern = solver.last_pattern
        self.cost = self.cost_function.evaluate(self.pattern)
        return True

    def anneal(
        self,
        rng: random.Random,
        move_count: int,
        temperatures: tuple[float, float],
        difficulty_weight: float,
        is_eligible: Callable[[Pattern], bool] = bool,
    ) -> bool:
        """Anneal with a geometric schedule, and keep the best pattern that `is_eligible`.

        Return whether there was such a pattern.
        """
        solver = self.solver
        pattern = self.pattern
        initial_temperature, final_temperature = temperatures
        current_total = self.cost.compute_total(difficulty_weight)
        best_cost = self.cost if is_eligible(pattern) else INFINITE_COST
        literals = solver.get_literals(pattern)
        for step in range(move_count):
            neighbor = solver.sample_neighbor(literals, rng.choice(MOVE_RADII), rng)
            if neighbor is None:
                continue
            cost = self.cost_function.evaluate(neighbor)
            total = cost.compute_total(difficulty_weight)
            temperature = initial_temperature * (final_temperature / initial_temperature) ** (
                step / move_count
            )
            is_accepted = total < current_total + temperature * rng.expovariate(1)
            sort_key = cost.get_sort_key(difficulty_weight)
            is_best = sort_key < best_cost.get_sort_key(difficulty_weight) and is_eligible(neighbor)
            if (is_accepted or is_best) and solver.check_lazy_constraints(neighbor):
                if is_accepted:
                    current_total = total
                    literals = solver.get_literals(neighbor)
                if is_best:
                    self.pattern, self.cost, best_cost = neighbor, cost, cost
        return best_cost is not INFINITE_COST

    def select_by_rank(
        self, patterns: Iterable[Pattern], rank: int, difficulty_weight: float
    ) -> bool:
        """Select the valid pattern at cost `rank`, modulo their count. Return False if none."""
        solver = self.solver
        ranked = sorted(
            patterns,
            key=lambda pattern: self.cost_function.evaluate(pattern).get_sort_key(
                difficulty_weight
            ),
        )
        valid_patterns = (
            pattern
            for pattern in ranked
            if solver.solve_limited(solver.get_literals(pattern), INITIAL_CONFLICT_LIMIT)
        )
        if best_patterns := list(islice(valid_patterns, rank + 1)):
            self.pattern = best_patterns[rank % len(best_patterns)]
            self.cost = self.cost_function.evaluate(self.pattern)
        return bool(best_patterns)

    def reject_pattern(self, cell_penalties: list[float]) -> None:
        """Force the dividers to change near the cell with the highest value in `cell_penalties`."""
        solver, worst_cell = self.solver, cell_penalties.index(max(cell_penalties))
        self.cost_function.penalize_cell(worst_cell, FAILURE_PENALTY)
        nearby_dividers = self.request.geometry.get_nearby_representatives(
            worst_cell, REPAIR_RADIUS
        )
        solver.forbid(solver.get_literals(self.pattern, nearby_dividers))
        self.cost = INFINITE_COST
