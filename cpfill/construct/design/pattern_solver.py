"""SAT encoding of the patterns that a `Style` allows, with lazy constraint generation.

Symmetry is encoded by giving a divider and its partner the same variable. Two constraints would
need too many clauses: connectivity, and the number of unchecked cells in a long entry. They are
enforced lazily, with one clause per violation found.
"""

import copy
import random
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import combinations, pairwise
from operator import itemgetter
from typing import Self

from cpfill.construct.design.pattern import Pattern, PatternGeometry
from cpfill.context import SearchContext
from cpfill.engines.satsolver import UNLIMITED, SatSolver
from cpfill.model.cnf.formula import FALSE, TRUE, Formula
from cpfill.puzzle.grid import Line
from cpfill.puzzle.letters import iter_slices
from cpfill.puzzle.style import Style

REMOVAL_PROBABILITY = 0.5  # that a move is forced to start by removing a divider
MOVE_CONFLICT_LIMIT = 30  # SAT conflicts per move
MAX_REFINEMENTS = 30  # lazy-constraint iterations before `solve_limited` returns None
# Above either limit, the unchecked-cell count of an entry is enforced lazily.
MAX_EAGER_LENGTH, MAX_EAGER_CLAUSES = 10, 20


class PatternSolver:
    """Finds valid patterns. Extend `formula` before the first search, and use `forbid` after it."""

    def __init__(self, geometry: PatternGeometry, style: Style, context: SearchContext) -> None:
        self.geometry, self.style, self.context = geometry, style, context
        self.formula = Formula()
        variables = {
            representative: self.formula.new_variable()
            for representative in geometry.representatives
        }
        self.divider_literals = {
            divider: variables[representative]
            for divider, representative in geometry.representative.items()
        }
        self.block_literals = (
            [FALSE] * geometry.cell_count if style.barred else list(self.divider_literals.values())
        )
        self.model: list[int] = []  # the SAT model of the last pattern found
        self._get_divider_values = itemgetter(
            *(self.divider_literals.get(divider, 0) for divider in range(geometry.pattern_length))
        )
        # Keyed by (step, cell), where step is 1 across and the grid width down. The literal is true
        # if a run boundary lies directly before or after the cell.
        self._boundary_before: dict[tuple[int, int], int] = {}
        self._boundary_after: dict[tuple[int, int], int] = {}
        self._unchecked_literals: dict[Line, list[int]] = {}  # per lane, one for each cell
        for lane in geometry.lanes:
            self._encode_boundaries(lane.cells)
        map_line = style.symmetry.map_line
        for line, _ in geometry.lanes:
            if line <= map_line(geometry.empty_grid, line):  # the other lanes follow by symmetry
                self._encode_min_length(line)
                self._encode_unchecked_limits(line)
                self._encode_lane_blocks(line)

    def copy(self) -> Self:
        """Return a solver with a copy of the formula. Valid only before the first search."""
        duplicate = copy.copy(self)
        formula = duplicate.formula = copy.copy(self.formula)
        formula.clauses = formula.clauses.copy()
        formula.cardinality_constraints = formula.cardinality_constraints.copy()
        return duplicate

    @cached_property
    def sat_solver(self) -> SatSolver:
        solver = SatSolver(self.formula, self.context)
        # Prefer checked cells, so that the solver adds no dividers merely to uncheck a cell.
        solver.native.set_phases(
            [-cell for lane in self._unchecked_literals.values() for cell in lane]
        )
        return solver

    def get_slot_literals(self, line: Line, step: int | None = None) -> list[int]:
        """Return the literals whose conjunction makes `line` a slot. One cell needs `step`."""
        step, after = step or line[1] - line[0], self._boundary_after
        boundary_literals = [
            self._boundary_before[step, line[0]],
            after[step, line[-1]],
            -self.block_literals[line[0]],
        ]
        return boundary_literals + [-after[step, cell] for cell in line[:-1]]

    def create_slot_variable(self, line: Line) -> int:
        """Return a new variable that implies that `line` is a slot."""
        variable = self.formula.new_variable()
        for literal in self.get_slot_literals(line):
            self.formula.add_clause(-variable, literal)
        return variable

    def get_literals(self, pattern: Pattern, dividers: Iterable[int] | None = None) -> list[int]:
        """Return the literals that fix `dividers` (by default all) to their values in `pattern`."""
        return [
            self.divider_literals[divider] if pattern[divider] else -self.divider_literals[divider]
            for divider in (self.geometry.representatives if dividers is None else dividers)
        ]

    def require_all(self, literals: Iterable[int]) -> None:
        for literal in literals:
            self.formula.add_clause(literal)

    def require_slots(self, slots: Iterable[Line]) -> None:
        self.require_all(literal for slot in slots for literal in self.get_slot_literals(slot))

    def require_not_all(self, literals: Iterable[int]) -> None:
        self.formula.add_clause(*[-literal for literal in literals])

    def forbid(self, literals: Iterable[int]) -> None:
        """Add a clause against the conjunction of `literals` to the live solver."""
        self.sat_solver.add_clause([-literal for literal in literals])

    def solve(self) -> Pattern | None:
        """Return a valid pattern, or None if there is none."""
        while pattern := self._record_model(self.sat_solver.find_assignment()):
            if self.check_lazy_constraints(pattern):
                break
        return pattern

    def solve_limited(self, assumptions: Sequence[int], conflict_limit: int) -> bool | None:
        """Return whether a valid pattern exists under `assumptions`, or None if undecided."""
        for _ in range(MAX_REFINEMENTS):
            if not (
                is_satisfiable := self.sat_solver.solve_limited(
                    assumptions, UNLIMITED, conflict_limit
                )
            ):
                return is_satisfiable
            if (
                pattern := self._record_model(self.sat_solver.get_assignment())
            ) and self.check_lazy_constraints(pattern):
                return True
        return None

    def solve_relaxed(self, assumptions: Sequence[int], conflict_limit: int) -> Pattern | None:
        """Return a pattern found within `conflict_limit`. It may violate lazy constraints."""
        is_satisfiable = self.sat_solver.solve_limited(assumptions, UNLIMITED, conflict_limit)
        return self._record_model(self.sat_solver.get_assignment() if is_satisfiable else None)

    def sample_neighbor(
        self, literals: list[int], radius: int, rng: random.Random
    ) -> Pattern | None:
        """Return a pattern near `literals`, which has one literal per representative divider.

        Flip one divider, fix all dividers outside `radius`, and let the solver repair the others.
        The result may violate lazy constraints.
        """
        geometry, flip_index = self.geometry, rng.randrange(len(literals))
        if rng.random() < REMOVAL_PROBABILITY:
            flip_index = rng.choice(
                [index for index, literal in enumerate(literals) if literal > 0] or [flip_index]
            )
        free_dividers = geometry.get_nearby_representatives(
            geometry.cells_by_divider[geometry.representatives[flip_index]][0], radius
        )
        pairs = zip(geometry.representatives, literals, strict=True)
        self.set_phases(literals)
        fixed = [
            literal for representative, literal in pairs if representative not in free_dividers
        ]
        return self.solve_relaxed([-literals[flip_index], *fixed], MOVE_CONFLICT_LIMIT)

    @property
    def last_pattern(self) -> Pattern:
        return bytes([literal > 0 for literal in self._get_divider_values([FALSE, *self.model])])

    def set_phases(self, literals: Sequence[int]) -> None:
        """Make `literals` the solver's preferred polarities."""
        self.sat_solver.native.set_phases(literals)

    def check_lazy_constraints(self, pattern: Pattern) -> bool:
        """Return whether `pattern`, the last one found, is valid. Forbid each violation."""
        violations = list(self._find_unchecked_violations(pattern))
        if not violations and (
            dividers := self.geometry.find_separator(pattern, self.style.cut_off)
        ):
            violations.append(self.get_literals(pattern, dividers))
        for literals in violations:
            self.forbid(literals)
        return not violations

    def _record_model(self, model: list[int] | None) -> Pattern | None:
        if model is None:
            return None
        self.model = model
        return self.last_pattern

    def _encode_boundaries(self, line: Line) -> None:
        step = line[1] - line[0]
        self._boundary_before[step, line[0]] = self._boundary_after[step, line[-1]] = TRUE
        for cell, next_cell in pairwise(line):
            if self.style.barred:
                bar = self.divider_literals[self.geometry.divider_by_cells[cell, next_cell]]
                self._boundary_after[step, cell] = self._boundary_before[step, next_cell] = bar
            else:
                self._boundary_after[step, cell] = self.block_literals[next_cell]
                self._boundary_before[step, next_cell] = self.block_literals[cell]

    def _encode_min_length(self, line: Line) -> None:
        """Forbid short entries. A one-cell run is not an entry, but an unchecked cell."""
        for length in range(1 if self.style.is_fully_checked else 2, self.style.shortest):
            for start in range(len(line) - length + 1):
                self.require_not_all(
                    self.get_slot_literals(line[start : start + length], line[1] - line[0])
                )

    def _encode_unchecked_limits(self, line: Line) -> None:
        style, formula = self.style, self.formula
        if style.is_fully_checked:
            return
        step = line[1] - line[0]
        crossing_step = 1 + self.geometry.width - step
        unchecked = [
            formula.define_and(self.get_slot_literals((cell,), crossing_step)) for cell in line
        ]
        self._unchecked_literals[line] = unchecked
        for cell, literal in zip(line, unchecked, strict=True):
            # Every letter cell belongs to at least one entry.
            self.require_not_all([literal, *self.get_slot_literals((cell,), step)])
        joined = [-self._boundary_after[step, cell] for cell in line]
        for start in range(len(line) - style.unchecked_run):
            stop = start + style.unchecked_run
            self.require_not_all(unchecked[start : stop + 1] + joined[start:stop])
        for span in iter_slices(len(line), style.shortest):
            for sign, positions in _list_forbidden_unchecked_sets(style, len(line[span])):
                violation = [sign * unchecked[span][position] for position in positions]
                self.require_not_all(self.get_slot_literals(line[span]) + violation)

    def _find_unchecked_violations(self, pattern: Pattern) -> Iterator[list[int]]:
        """For each entry with too many or too few unchecked cells, yield the causing literals."""
        for line, divider_slice in self.geometry.lanes:
            for run in (
                self.geometry.iter_runs(pattern[divider_slice])
                if line in self._unchecked_literals
                else ()
            ):
                if len(slot := line[run]) > 1:
                    cells = self._unchecked_literals[line][run]
                    allowed = self.style.get_unchecked_range(len(slot))
                    unchecked = [cell for cell in cells if self.model[abs(cell) - 1] == cell]
                    if len(unchecked) > allowed[-1]:
                        yield self.get_slot_literals(slot) + unchecked
                    elif len(unchecked) < allowed[0]:
                        yield self.get_slot_literals(slot) + [
                            -c for c in cells if c not in unchecked
                        ]

    def _encode_lane_blocks(self, line: Line) -> None:
        blocks = [self.block_literals[cell] for cell in line]
        self.require_not_all(blocks)  # a lane of blocks would shrink the grid
        for pair in () if self.style.blocks_touch else pairwise(blocks):
            self.require_not_all(pair)

    def encode_count_limits(self) -> None:
        """Encode the limits on entry and block counts. They make a search much slower."""
        starts = [
            [
                self._boundary_before[step, cell],
                -self.block_literals[cell],
                -self._boundary_after[step, cell],
            ]
            for line, _ in self.geometry.lanes
            for step in [line[1] - line[0]]
            for cell in line[: len(line) + 1 - self.style.shortest]
        ]
        entries = self._make_distinct(map(self.formula.define_and, starts))
        min_entries, max_entries = self.style.entries
        self.formula.add_at_least(min_entries, entries)
        self.formula.add_at_most(max_entries, entries)
        self.formula.add_at_most(self.style.blocks, self._make_distinct(self.block_literals))

    def _make_distinct(self, literals: Iterable[int]) -> list[int]:
        """Replace each repeated variable by an equivalent new one, for a cardinality constraint."""
        distinct, seen = [], set()
        for literal in literals:
            if abs(literal) in seen and abs(literal) != TRUE:
                distinct.append(duplicate := self.formula.new_variable())
                self.formula.add_clause(-duplicate, literal)
                self.formula.add_clause(duplicate, -literal)
            else:
                distinct.append(literal)
                seen.add(abs(literal))
        return distinct


@cache
def _list_forbidden_unchecked_sets(style: Style, length: int) -> list[tuple[int, tuple[int, ...]]]:
    """Return (sign, positions) pairs that the eager encoding forbids in an entry of `length`.

    The positions cannot all be unchecked (sign 1) or all be checked (sign -1).
    """
    if length > MAX_EAGER_LENGTH:
        return []
    allowed, max_run = style.get_unchecked_range(length), style.unchecked_run
    too_many = [
        (1, positions)
        for positions in combinations(range(length), allowed[-1] + 1)
        if all(
            last - first > max_run
            for first, last in zip(positions, positions[max_run:], strict=False)
        )
    ]
    too_few = [
        (-1, positions) for positions in combinations(range(length), length + 1 - allowed[0])
    ]
    return [
        forbidden
        for group in (too_many, too_few)
        if len(group) <= MAX_EAGER_CLAUSES
        for forbidden in group
    ]
