"""Local pattern mutations for the search that maximizes topic coverage."""

import random
from collections.abc import Iterable

from cpfill.construct.design.pattern_candidate import INITIAL_CONFLICT_LIMIT, create_pattern_solver
from cpfill.construct.design.request import DesignRequest
from cpfill.context import SearchContext
from cpfill.puzzle.grid import BLOCK, OPEN, Grid

MUTATION_RADII = (1, 2, 2, 3)  # within which other dividers may change with the flipped one


class PatternMutator:
    """Preserves the letters, complete entries and strictness of `initial_grid`."""

    def __init__(
        self,
        request: DesignRequest,
        initial_grid: Grid,
        used_grids: Iterable[Grid],
        context: SearchContext,
    ) -> None:
        self._geometry = request.geometry
        for strict in (True, False):
            self._solver = solver = create_pattern_solver(request, context, strict)
            solver.encode_count_limits()
            letter_cells = (
                cell for cell, value in enumerate(initial_grid.cells) if value not in (OPEN, BLOCK)
            )
            solver.require_all(-solver.block_literals[cell] for cell in letter_cells)
            solver.require_slots(filter(initial_grid.is_complete, initial_grid.slots))
            if solver.solve_limited(self._get_literals(initial_grid), INITIAL_CONFLICT_LIMIT):
                break
        for grid in used_grids:
            solver.forbid(self._get_literals(grid))

    def __call__(self, grid: Grid, rng: random.Random) -> Grid | None:
        """Return an empty grid with a valid pattern near that of `grid`, or None on failure."""
        pattern = self._solver.sample_neighbor(
            self._get_literals(grid), rng.choice(MUTATION_RADII), rng
        )
        if pattern is None or not self._solver.check_lazy_constraints(pattern):
            return None
        return self._geometry.build_grid(pattern, self._geometry.empty_grid)

    def _get_literals(self, grid: Grid) -> list[int]:
        return self._solver.get_literals(self._geometry.extract_pattern(grid))
