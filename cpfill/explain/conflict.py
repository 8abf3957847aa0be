"""Deletion-based extraction of a minimal unsatisfiable subset (MUS) of a puzzle's inputs.

Invariant: the conflict is infeasible with all other inputs relaxed, so it is valid whenever the
search stops. A member is *necessary* if the conflict without it has a solution. Relaxation never
removes a solution, so a member stays necessary as the conflict shrinks.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from cpfill.context import SearchContext
from cpfill.engines.base import Engine, EngineFallbackError
from cpfill.errors import InputError, OutOfTime
from cpfill.explain.crisscross import can_connect_words, has_quick_layout
from cpfill.explain.describe import add_unfillable_slots, describe_conflict
from cpfill.explain.inputs import (
    Cause,
    Conflict,
    create_inputs,
    get_global_requirements,
    get_keys,
    list_inputs,
)
from cpfill.explain.precheck import run_precheck
from cpfill.explain.relaxed import RelaxedFillSolver
from cpfill.jobs import Fill, Place, Puzzle, is_crisscross
from cpfill.model.rules import Input, InputType
from cpfill.puzzle.grid import Line
lazy from cpfill.explain.assumptions import AssumptionSolver

# Returns an infeasible subset of the given inputs, or None if they have a solution. Raises
# EngineFallbackError or OutOfTime if the result is unknown.
CoreFinder = Callable[[Conflict], Conflict | None]

# Per round, the fraction of the remaining time that one query may take. Early rounds skip hard
# queries, which often become easy or unnecessary once the conflict is smaller.
ROUND_TIME_FRACTIONS = (1 / 8, 1 / 3, 1)
GRID_INPUT_TYPES = (InputType.SLOT, InputType.LETTER)


class ConflictSearch:
    """Finds a minimal conflict of `puzzle`. `engine` proved it infeasible, if known."""

    def __init__(self, puzzle: Puzzle, context: SearchContext, engine: Engine | None) -> None:
        self._puzzle, self._context, self._engine = puzzle, context, engine
        self._other_unfillable_slots: list[Line] = []  # outside the conflict

    def find_cause(self) -> Cause:
        """Return the smallest conflict found before the deadline, with its message."""
        puzzle, precheck_cause = self._puzzle, run_precheck(self._puzzle)
        if precheck_cause and precheck_cause.is_minimal:
            return precheck_cause
        inputs = list_inputs(puzzle)
        minimizer = ConflictMinimizer(
            precheck_cause.conflict if precheck_cause else inputs, self._context
        )
        with suppress(OutOfTime, InputError):  # InputError: too large to encode
            if not precheck_cause and isinstance(puzzle, Fill):
                self._minimize_fill_conflict(minimizer)
            elif not (precheck_cause and minimizer.is_minimal):
                minimizer.minimize_conflict(self._select_core_finder())
        members = set(minimizer.conflict)
        conflict = [member for member in inputs if member in members]
        cause = (
            precheck_cause._replace(conflict=conflict)
            if precheck_cause
            else describe_conflict(puzzle, conflict)
        )
        cause = add_unfillable_slots(puzzle.grid, cause, self._other_unfillable_slots)
        return cause._replace(is_minimal=minimizer.is_minimal)

    @cached_property
    def assumption_solver(self) -> AssumptionSolver:
        assert not isinstance(self._puzzle, Fill)
        return AssumptionSolver(self._puzzle, self._context)

    @cached_property
    def _fill_solver(self) -> RelaxedFillSolver:
        assert isinstance(self._puzzle, Fill)
        return RelaxedFillSolver(self._puzzle, self._context, self._engine)

    def _select_core_finder(self) -> CoreFinder:
        if isinstance(self._puzzle, Fill):
            return self._fill_solver.find_core
        return (
            self._find_crisscross_core
            if is_crisscross(self._puzzle)
            else self.assumption_solver.find_core
        )

    def _find_crisscross_core(self, kept: Conflict) -> Conflict | None:
        assert isinstance(self._puzzle, Place)
        if has_quick_layout(self._puzzle, kept, self._context):
            return None
        if self._puzzle.grid.is_empty:
            return None if can_connect_words(self._puzzle, kept, self._context) else kept
        return self.assumption_solver.find_core(kept)

    def _minimize_fill_conflict(self, minimizer: ConflictMinimizer) -> None:
        """Minimize from a slot that no word fits, or else from the cell with the most failures."""
        fill_solver = self._fill_solver
        # Report these only if the other inputs have a solution.
        if requirements := get_global_requirements(minimizer.conflict):
            other_inputs = [member for member in minimizer.conflict if member not in requirements]
            minimizer.conflict = [m for m in minimizer.conflict if m.type not in GRID_INPUT_TYPES]
            if not fill_solver.unfillable_slots and fill_solver.find_core(other_inputs) is None:
                minimizer.minimize_conflict(fill_solver.find_core)
                return
            minimizer.conflict = other_inputs
        if fill_solver.unfillable_slots:
            slot, *self._other_unfillable_slots = fill_solver.unfillable_slots
            slot_inputs = {Input(InputType.SLOT, slot), *create_inputs(InputType.LETTER, slot)}
            minimizer.conflict = [member for member in minimizer.conflict if member in slot_inputs]
        else:
            minimizer.conflict = list(fill_solver.sort_by_failure_distance(minimizer.conflict))
            with suppress(EngineFallbackError):
                fill_solver.find_core_by_propagation(minimizer.conflict)
                minimizer.minimize_conflict(
                    fill_solver.find_core_by_propagation, time_fractions=(1,)
                )
        minimizer.minimize_conflict(fill_solver.find_core)


class ConflictMinimizer:
    """Minimizes `conflict`, which lists the likeliest necessary members of each type first."""

    def __init__(self, conflict: Conflict, context: SearchContext) -> None:
        self.conflict, self._context = list(conflict), context
        self._necessary: set[Input] = set()

    @property
    def is_minimal(self) -> bool:
        return len(self.conflict) == 1 or self._necessary.issuperset(self.conflict)

    def minimize_conflict(
        self, find_core: CoreFinder, time_fractions: tuple[float, ...] = ROUND_TIME_FRACTIONS
    ) -> None:
        """Remove unnecessary members. Raises OutOfTime at the deadline."""
        for time_fraction in time_fractions:
            for input_type in dict.fromkeys(member.type for member in self.conflict):
                candidates = [Input(input_type, key) for key in get_keys(self.conflict, input_type)]
                # Small conflicts are common and fast to test: try prefixes of length 0, 1, 2, 4...
                prefix_length = 0
                while prefix_length < len(candidates) - 1 and not self._try_remove_group(
                    candidates[prefix_length:], find_core, time_fraction
                ):
                    prefix_length = 2 * prefix_length or 1
                self._bisect_group(candidates, find_core, time_fraction)

    def _bisect_group(
        self, group: list[Input], find_core: CoreFinder, time_fraction: float
    ) -> None:
        group = self._filter_undecided(group)
        if len(group) == 1:
            self._try_remove_group(group, find_core, time_fraction)
        elif group:
            middle = len(group) // 2
            for half in (group[middle:], group[:middle]):
                if len(half) == 1 or not self._try_remove_group(half, find_core, time_fraction):
                    self._bisect_group(half, find_core, time_fraction)

    def _filter_undecided(self, group: list[Input]) -> list[Input]:
        undecided = set() if self.is_minimal else set(self.conflict) - self._necessary
        return [member for member in group if member in undecided]

    def _try_remove_group(
        self, group: list[Input], find_core: CoreFinder, time_fraction: float
    ) -> bool:
        """Remove `group` if the rest of the conflict is infeasible, and return whether it is."""
        removed = set(self._filter_undecided(group))
        if not removed:
            return True
        self._context.check_deadline()
        with (
            suppress(OutOfTime, EngineFallbackError),
            self._context.limit_time(self._context.remaining * time_fraction),
        ):
            core = find_core([member for member in self.conflict if member not in removed])
            if core is not None:
                self.conflict = list(core)
                return True
            if len(removed) == 1:
                self._necessary |= removed
        return False
