"""Backbone computation by iterative SAT testing: the placements on every board or on none.

If the quotas require most of a grid's words, the remaining choices are few and form small
groups, so their ZDD is thousands of times smaller. An untested placement stays free: stopping
early changes the ZDD's size, never its boards.
"""

from collections.abc import Generator

from cpfill.engines.base import Work
from cpfill.engines.diagram.constraints import PlacementConstraints
from cpfill.engines.diagram.zdd import DiagramLimits, Zdd
from cpfill.engines.satsolver import SatSolver
from cpfill.model.bitsets import iter_members, to_bitset
from cpfill.model.cnf.formula import Formula
from cpfill.model.cnf.variables import FIRST_PLACEMENT

PROPAGATIONS_PER_CALL = 50_000  # tens of milliseconds; other builders run between calls
CONFLICT_WORK = 10  # work units per conflict
CUT_WORK = 50  # work units per cut: a long clause, which slows every later call
CLAUSE_BYTES = 150  # estimated memory per clause


class BoardFinder:
    """An incremental SAT solver that finds and records boards, in calls of bounded work.

    Connectivity is enforced by lazy cuts, which are added when a solution has several components.
    """

    def __init__(self, constraints: PlacementConstraints, limits: DiagramLimits) -> None:
        self.constraints, self.limits = constraints, limits
        self.call_count = self.conflict_count = 0
        self.call_work = 30 + len(constraints.lengths) // 3
        self.boards: dict[int, None] = {}  # in the order found
        self.seen_taken = self.seen_skipped = 0  # unions over `boards`
        self._solver = SatSolver(encode_constraints(constraints, limits), limits.context)

    @property
    def is_tight(self) -> bool:
        """Whether the solver's conflict rate shows a tightly constrained puzzle."""
        return self.conflict_count > self.limits.settings.tight_conflicts_per_call * self.call_count

    def find_board(self, taken: int = 0, skipped: int = 0) -> Generator[Work, None, int]:
        """Yield work; return a board with all of `taken` and none of `skipped`, or 0 if none
        exists.
        """
        native, assumptions = self._solver.native, to_literals(taken) + to_literals(skipped, -1)
        while True:
            is_satisfiable = self._solver.solve_limited(assumptions, PROPAGATIONS_PER_CALL)
            previous_count = self.conflict_count
            self.conflict_count = native.accum_stats()["conflicts"]
            self.call_count += 1
            yield Work(self.call_work + (self.conflict_count - previous_count) * CONFLICT_WORK)
            if is_satisfiable is False:
                return 0
            if is_satisfiable:
                values = self._solver.get_assignment()
                board = to_bitset(n - FIRST_PLACEMENT for n in values if n >= FIRST_PLACEMENT)
                if self.constraints.crossings is None or not (cut_count := self._add_cuts(board)):
                    self.record_board(board)
                    return board
                yield Work(cut_count * CUT_WORK)

    def record_board(self, board: int) -> None:
        self.boards[board] = None
        self.seen_taken |= board
        self.seen_skipped |= ~board
        self.limits.context.solution_count = max(
            self.limits.context.solution_count, len(self.boards)
        )

    def forbid_assignment(self, taken: int = 0, skipped: int = 0) -> None:
        """Exclude the boards that contain all of `taken` and none of `skipped`."""
        self._solver.add_clause(to_literals(taken, -1) + to_literals(skipped))

    def _add_cuts(self, board: int) -> int:
        """Add connectivity cuts for `board`, and return their number (0 if it is connected).

        Each component is below the quotas, so some other placement must cross it.
        """
        components = sorted(
            self.constraints.iter_components(board), key=lambda pair: pair[0].bit_count()
        )
        for component, boundary in components[:-1]:
            boundary_literals = to_literals(boundary)
            for skip in to_literals(component, -1):
                self._solver.add_clause([skip, *boundary_literals])
        return sum(component.bit_count() for component, _ in components[:-1])


def to_literals(placements: int, sign: int = 1) -> list[int]:
    return [sign * (FIRST_PLACEMENT + placement) for placement in iter_members(placements)]


def encode_constraints(constraints: PlacementConstraints, limits: DiagramLimits) -> Formula:
    """Encode `constraints` as CNF whose only decision variables are the placements.

    The Model's encoding has the same solutions, but also a variable per cell. The backbone takes
    thousands of calls, each assigning every variable, so that encoding would slow counts by half.
    """
    formula = Formula()
    formula.variable_count += len(constraints.lengths)
    must_cross = sum(constraints.quotas.values()) > 1
    for placement in iter_members(constraints.free):
        limits.check(CLAUSE_BYTES * len(formula.clauses))
        skip = -FIRST_PLACEMENT - placement
        earlier_conflicts = (
            constraints.conflicts[placement]
            & ~constraints.repeats[placement]
            & (1 << placement) - 1
        )
        formula.clauses += [(skip, other) for other in to_literals(earlier_conflicts, -1)]
        if constraints.crossings is not None and must_cross:
            formula.add_clause(skip, *to_literals(constraints.crossings[placement]))
    for antecedent, consequent in constraints.clauses:
        limits.check()
        formula.add_clause(*to_literals(antecedent, -1), *to_literals(consequent))
    for word_placements in dict.fromkeys(constraints.repeats):
        formula.add_at_most(1, to_literals(word_placements))
    for length, quota in constraints.quotas.items():
        formula.add_exactly(quota, to_literals(constraints.select_by_length(length)))
    return formula


class Backbone:
    """Bitsets of the placements proved so far to be `always` or `never` taken."""

    def __init__(self, finder: BoardFinder) -> None:
        self.finder = finder
        self.always = self.never = 0
        self.is_complete = False

    def simplify_constraints(self) -> PlacementConstraints:
        """Return the finder's constraints with the backbone found so far assigned."""
        return self.finder.constraints.assign_placements(self.always, self.never)

    def compute_backbone(self) -> Generator[Work, None, Zdd | None]:
        """Yield work; return the empty ZDD if there is no board, otherwise None."""
        finder = self.finder
        if not (yield from finder.find_board()):
            return Zdd(finder.constraints.lengths, {}, 0)
        # Test the longest placements first, as they imply the most.
        for placement in iter_members(finder.constraints.free):
            bit = 1 << placement
            if not finder.seen_skipped & bit and not (yield from finder.find_board(skipped=bit)):
                self.always |= bit
                finder.forbid_assignment(skipped=bit)
            elif not finder.seen_taken & bit and not (yield from finder.find_board(taken=bit)):
                self.never |= bit
                finder.forbid_assignment(taken=bit)
        self.is_complete = True
        return None
