"""Theme placement: the pattern encoding plus one variable per theme word and position.

The clauses allow every placement that satisfies the request's pairing and order. `sample_slots`
chooses among them by setters' conventions: rows evenly spaced from the third to the third last,
and words against a side. For a theme that runs down, read "column" for "row".
"""

import random
from collections import defaultdict
from itertools import pairwise

from cpfill.construct.design.pattern_solver import PatternSolver
from cpfill.construct.design.request import DesignRequest, ThemeSlots
from cpfill.construct.design.start_grid import find_lines
from cpfill.puzzle.grid import BLOCK, OPEN, Line

FIRST_THEME_ROW = 2  # zero-based
PLACEMENT_CONFLICT_LIMIT = 300  # SAT conflicts to decide whether a position is feasible
# Position costs, relative to a cost of 1 for being one row from the ideal row.
INSET_COST = 2.0  # the word touches neither side
EDGE_BLOCK_COST = 0.7  # each block between the word and a side
CORNER_COST = 3.0  # these blocks must extend into a corner
STACKED_COST = 6.0  # the word is adjacent to another theme row


def get_start_literals(request: DesignRequest, solver: PatternSolver) -> dict[int, list[int]]:
    """Map each start-grid cell with a block, letter or bar to the literals that preserve it."""
    start, literals_by_cell = request.start_grid, {}
    for cell, value in enumerate(start.cells):
        if value != OPEN:
            literals_by_cell[cell] = [
                solver.block_literals[cell] if value == BLOCK else -solver.block_literals[cell]
            ]
    for bar in sorted(start.bars) if request.style.barred else ():
        literals_by_cell.setdefault(bar[0], []).append(
            solver.divider_literals[request.geometry.divider_by_cells[bar]]
        )
    return literals_by_cell


def require_start_grid(request: DesignRequest, solver: PatternSolver) -> None:
    """Constrain `solver` to the start grid and the slots that it determines."""
    for literals in get_start_literals(request, solver).values():
        solver.require_all(literals)
    solver.require_slots([*request.start_entries.fixed, *request.pinned_slots.values()])


class ThemePlacer:
    """Extends `solver` with the placement variables and constraints of the theme words."""

    def __init__(self, request: DesignRequest, solver: PatternSolver) -> None:
        self.request, self.solver = request, solver
        solver.encode_count_limits()
        self.variables_by_word = {
            word: self._create_variables(word) for word in request.pairing.order
        }
        self._variables_by_line: dict[Line, list[int]] = defaultdict(list)
        for lines in self.variables_by_word.values():
            for line, variable in lines.items():
                self._variables_by_line[line].append(variable)
        if request.any_order:
            for variables in self._variables_by_line.values():
                solver.formula.add_at_most(1, variables)
        else:
            self._encode_order()
        self._encode_pairs()
        if request.symmetric and not request.paired:
            self._encode_any_partner()
        # Assuming this literal activates the clauses that `exclude_slots` adds.
        self._exclusion_literal = solver.formula.new_variable()

    def decode_slots(self) -> ThemeSlots:
        """Return the theme slots in the solver's last model."""
        model = self.solver.model
        return self.request.pinned_slots | {
            word: next(
                line for line, selector in variables_by_line.items() if model[selector - 1] > 0
            )
            for word, variables_by_line in self.variables_by_word.items()
        }

    def get_literals(self, theme_slots: ThemeSlots) -> list[int]:
        return [
            self.variables_by_word[word][line]
            for word, line in theme_slots.items()
            if word in self.variables_by_word
        ]

    def sample_slots(self, rng: random.Random, noise: float) -> ThemeSlots | None:
        """Choose theme slots greedily from the centre out. `noise` scales a random cost term."""
        theme_slots: ThemeSlots = {}
        rows, middle = compute_ideal_rows(self.request), (len(self.request.theme_lanes) - 1) / 2
        for word in sorted(rows, key=lambda word: abs(rows[word] - middle)):
            costs = {
                line: _compute_position_cost(self.request, line, rows[word], theme_slots)
                - noise * rng.expovariate(1)
                for line in self.variables_by_word[word]
            }
            assumptions = [self._exclusion_literal, *self.get_literals(theme_slots)]
            for line in sorted(costs, key=costs.__getitem__):
                if self.solver.solve_relaxed(
                    [*assumptions, self.variables_by_word[word][line]], PLACEMENT_CONFLICT_LIMIT
                ):
                    theme_slots[word] = line
                    break
            else:
                # A new literal deactivates all earlier exclusions.
                self._exclusion_literal = self.solver.formula.new_variable()
                return None
        return self.decode_slots()

    def exclude_slots(self, theme_slots: ThemeSlots) -> None:
        """Exclude `theme_slots` from sampling until `sample_slots` fails."""
        self.solver.forbid([self._exclusion_literal, *self.get_literals(theme_slots)])

    def _create_variables(self, word: str) -> dict[Line, int]:
        letters = self.request.build_theme_grid(self.request.pinned_slots)
        variables_by_line = {
            line: self.solver.create_slot_variable(line)
            for lane in self.request.theme_lanes
            for line in find_lines(word, letters, lane)
        }
        self.solver.formula.add_exactly(1, list(variables_by_line.values()))
        return variables_by_line

    def _encode_order(self) -> None:
        get_position = self.request.get_position
        for earlier, later in pairwise(self.variables_by_word.values()):
            self.solver.context.check_deadline()
            starts = [(get_position(line), selector) for line, selector in later.items()]
            for line, selector in earlier.items():
                end = get_position(line[-1:])
                self.solver.formula.add_clause(
                    -selector, *(variable for start, variable in starts if start > end)
                )

    def _encode_pairs(self) -> None:
        request = self.request
        for upper, lower in request.pairing.pairs:
            for line, selector in self.variables_by_word[upper].items():
                opposite = self.variables_by_word[lower].get(
                    request.style.symmetry.map_line(request.start_grid, line)
                )
                self.solver.formula.add_clause(-selector, *filter(None, [opposite]))

    def _encode_any_partner(self) -> None:
        """Require each word to lie opposite itself, a theme word or a start-grid entry."""
        request = self.request
        for line, variables in self._variables_by_line.items():
            image = request.style.symmetry.map_line(request.start_grid, line)
            for variable in (
                () if image == line or image in request.start_entries.entries else variables
            ):
                self.solver.formula.add_clause(-variable, *self._variables_by_line.get(image, ()))


def compute_ideal_rows(request: DesignRequest) -> dict[str, float]:
    """Return the ideal row of each theme word, omitting the second word of each pair."""
    pairing, last_row = request.pairing, len(request.theme_lanes) - 1
    row_count = pairing.row_count + len(request.occupied_lanes)
    margin = max(FIRST_THEME_ROW, last_row / (row_count + 1) - 1) if row_count > 1 else last_row / 2
    if last_row - 2 * margin < 2 * (row_count - 1):  # no room for a row of fill between theme rows
        margin = max(0, last_row / 2 - (row_count - 1))
    rows = [
        margin + (last_row - 2 * margin) * index / max(1, row_count - 1)
        for index in range(row_count)
    ]
    for occupied_row in sorted(request.occupied_lanes):
        rows.remove(min(rows, key=lambda row: abs(row - occupied_row)))
    second_words = {lower for upper, lower in pairing.pairs if upper != lower}
    return {
        word: rows[row_index]
        for word, row_index in pairing.row_by_word.items()
        if word not in second_words
    }


def compute_displacements(request: DesignRequest, theme_slots: ThemeSlots) -> list[float]:
    """Return the distance of each theme row, or pair of rows, from its ideal row."""
    return [
        abs(request.get_position(theme_slots[word])[0] - row)
        for word, row in compute_ideal_rows(request).items()
    ]


def _compute_position_cost(
    request: DesignRequest, line: Line, ideal_row: float, theme_slots: ThemeSlots
) -> float:
    row_count = len(request.theme_lanes)
    width = len(request.theme_lanes[0])
    min_length = request.style.shortest
    row, left = request.get_position(line)
    gaps = (left, width - left - len(line))
    edge_blocks = sum(gap for gap in gaps if gap <= min_length)
    in_corner = edge_blocks and min(row, row_count - 1 - row) < min_length
    images = [
        request.style.symmetry.map_line(request.start_grid, slot)
        for slot in (line, *theme_slots.values())
    ]
    theme_rows = {request.get_position(slot)[0] for slot in (*theme_slots.values(), *images)}
    return (
        (row - ideal_row) ** 2
        + INSET_COST * all(gaps)
        + EDGE_BLOCK_COST * edge_blocks
        + CORNER_COST * bool(in_corner)
        + STACKED_COST
        * any(abs(row - other_row) == 1 for other_row in theme_rows | request.occupied_lanes)
    )
