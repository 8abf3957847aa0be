"""Randomized greedy slot assignment for floating words, which may take any slot.

They are placed before the pattern is generated, each at its cheapest position for which the SAT
solver still finds a pattern.
"""

import random
from collections.abc import Iterator

from cpfill.construct.design.aesthetic_cost import sample_lattice_blocks
from cpfill.construct.design.pattern_solver import PatternSolver
from cpfill.construct.design.request import DesignRequest, ThemeSlots
from cpfill.construct.design.start_grid import find_lines
from cpfill.puzzle.grid import BLOCK, OPEN, Direction, Grid, Line
from cpfill.puzzle.letters import count_cells

# Position costs in `place_floating_words`:
OPPOSITE_COST = -6.0  # the slot is opposite another word, so it needs no additional long slot
INSET_COST = 2.0  # the slot touches no edge; also per end that leaves too few cells for an entry
NEARBY_LETTER_COST = 0.4  # each letter near enough to share a crossing entry with the word
NEARBY_DISTANCE = 6  # the range of NEARBY_LETTER_COST, in cells
PLACEMENT_CONFLICT_LIMIT = 50  # SAT conflicts to decide whether a position is feasible


def place_floating_words(
    request: DesignRequest, theme_slots: ThemeSlots, solver: PatternSolver, rng: random.Random
) -> ThemeSlots | None:
    """Extend `theme_slots` with each floating word such that a pattern exists, or return None."""
    assumptions = [
        solver.block_literals[cell] for cell in sample_lattice_blocks(request, theme_slots, rng)
    ]
    assumptions += [
        literal for slot in theme_slots.values() for literal in solver.get_slot_literals(slot)
    ]
    for word in sorted(request.floating_words, key=lambda word: -count_cells(word) - rng.random()):
        grid = request.build_theme_grid(theme_slots)
        images = {request.style.symmetry.map_line(grid, slot) for slot in theme_slots.values()}
        costs = {
            line: OPPOSITE_COST * (line in images) + cost + rng.random()
            for line, cost in _iter_position_costs(request, grid, word)
        }
        for line in sorted(costs, key=costs.__getitem__):
            if solver.solve_relaxed(
                assumptions + solver.get_slot_literals(line), PLACEMENT_CONFLICT_LIMIT
            ):
                theme_slots = theme_slots | {word: line}
                assumptions = assumptions + solver.get_slot_literals(line)
                break
        else:
            return None
    return theme_slots


def _iter_position_costs(
    request: DesignRequest, grid: Grid, word: str
) -> Iterator[tuple[Line, float]]:
    """Yield each line of `grid` that `word` fits, with its cost for insets and nearby letters."""
    is_letter = [value not in (OPEN, BLOCK) for value in grid.cells]
    nearby_counts = {  # by a lane's direction and a cell of it
        (grid.get_direction(lane), cell): sum(
            is_letter[other]
            for other in lane[max(0, index - NEARBY_DISTANCE) : index + NEARBY_DISTANCE + 1]
        )
        for lane, _ in request.geometry.lanes
        for index, cell in enumerate(lane)
    }
    for lane, _ in request.geometry.lanes:
        crossing: Direction = "down" if grid.get_direction(lane) == "across" else "across"
        for line in find_lines(word, grid, lane):
            gaps = (lane.index(line[0]), len(lane) - 1 - lane.index(line[-1]))
            inset_count = all(gaps) + sum(0 < gap < 4 for gap in gaps)
            letter_count = sum(nearby_counts[crossing, cell] for cell in line)
            yield line, INSET_COST * inset_count + NEARBY_LETTER_COST * letter_count
