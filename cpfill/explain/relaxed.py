"""Feasibility queries on a relaxed fill, which is a fill of fewer slots."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from cpfill.context import SearchContext
from cpfill.engines.base import Engine, EngineFallbackError
from cpfill.errors import OutOfTime
from cpfill.explain.engines import create_fill_engine, find_board
from cpfill.explain.inputs import (
    DEFAULT_MIN_SCORE,
    Conflict,
    get_global_requirements,
    get_keys,
    list_inputs,
)
from cpfill.jobs import Fill
from cpfill.model.compile import compile_model
from cpfill.model.rules import Input, InputType, Option
from cpfill.puzzle.grid import BLOCK, OPEN, Line
lazy from cpfill.engines.table import TableEngine

TRIAL_TIME_FRACTION = 0.25  # for collecting conflict weights if no engine provides them


@dataclass(frozen=True)
class RelaxedFill(Fill):
    """A fill with explicit slots. The grid's other slots may contain any letters."""

    slots_to_fill: tuple[Line, ...] = ()
    boundary_slots: tuple[Line, ...] = ()
    cells_to_fill: frozenset[int] = frozenset()


def relax_fill(puzzle: Fill, kept: Conflict) -> Fill:
    enforced = list_inputs(puzzle) if get_global_requirements(kept) else kept
    slots = set(get_keys(enforced, InputType.SLOT))
    letters = set(get_keys(enforced, InputType.LETTER))
    options = get_keys(kept, InputType.OPTION)
    grid = puzzle.grid.with_cells(
        symbol if cell in letters or symbol[0] in (BLOCK, "[") else OPEN
        for cell, symbol in enumerate(puzzle.grid.cells)
    )
    entries = tuple(slot for slot in puzzle.slots_to_fill if slot in slots)
    min_score = puzzle.min_score
    return RelaxedFill(
        grid,
        puzzle.words,
        min_score=min_score if Option.MIN_SCORE in options else min(min_score, DEFAULT_MIN_SCORE),
        banned=tuple(get_keys(kept, InputType.BAN)),
        allow_repeats={Option.NO_REPEATS, Option.DISTINCT_ROOTS}.isdisjoint(options),
        distinct_roots=Option.DISTINCT_ROOTS in options,
        max_shared=puzzle.max_shared if Option.MAX_SHARED in options else None,
        required=tuple(get_keys(kept, InputType.REQUIRED)),
        pangram=Option.PANGRAM in options,
        slots_to_fill=entries,
        boundary_slots=tuple(slot for slot in puzzle.boundary_slots if slot in slots),
        cells_to_fill=frozenset(c for slot in entries for c in slot if grid.cells[c] == OPEN),
    )


class RelaxedFillSolver:
    """Solves relaxations of one infeasible fill. `engine` proved it infeasible, if known."""

    def __init__(self, puzzle: Fill, context: SearchContext, engine: Engine | None) -> None:
        self._puzzle, self._context, self._engine = puzzle, context, engine
        self._model = engine.model if engine else compile_model(puzzle, context)

    @cached_property
    def unfillable_slots(self) -> list[Line]:
        """The slots whose given letters match no word of the list, regardless of the options."""
        model, unfillable = self._model, []
        for slot in model.slots:
            self._context.check_deadline()
            if not model.get_domain(slot._replace(words=model.get_table(slot).all_words)):
                unfillable.append(slot.cells)
        return unfillable

    def find_core(self, kept: Conflict) -> Conflict | None:
        """Return `kept` if it is infeasible, and None if it has a solution."""
        if get_global_requirements(kept):
            board = find_board(relax_fill(self._puzzle, kept), self._context)
            return kept if board is None else None
        slots = get_keys(kept, InputType.SLOT)
        if not slots:
            return None
        table = self._create_engine(kept)  # one slot needs no search, which would import NumPy
        is_feasible = table.get_candidates(0) if len(slots) == 1 else table.find_first() is not None
        return None if is_feasible else kept

    def find_core_by_propagation(self, kept: Conflict) -> Conflict:
        """Return `kept` if propagation refutes it; otherwise raise EngineFallbackError."""
        if get_keys(kept, InputType.SLOT) and not self._create_engine(kept).get_candidates(0):
            return kept
        raise EngineFallbackError("propagation does not refute the conflict")

    def sort_by_failure_distance(self, conflict: Conflict) -> Conflict:
        """Sort the slots and letters of `conflict` by distance from the most conflicted cell."""
        conflict_weights = self._engine.get_conflict_weights() if self._engine else []
        if not conflict_weights:
            engine = create_fill_engine(self._model, self._context)
            with (
                suppress(OutOfTime),
                self._context.limit_time(self._context.remaining * TRIAL_TIME_FRACTION),
            ):
                engine.find_first()
            conflict_weights = engine.get_conflict_weights()
        width = self._puzzle.grid.width
        row, column = divmod(conflict_weights.index(max(conflict_weights)), width)

        def get_sort_key(member: Input) -> tuple[int, int]:
            cells = {InputType.SLOT: member.key, InputType.LETTER: (member.key,)}.get(
                member.type, ()
            )
            distances = [abs(cell // width - row) + abs(cell % width - column) for cell in cells]
            return member.type.value, min(distances, default=0)

        return sorted(conflict, key=get_sort_key)

    def _create_engine(self, kept: Conflict) -> TableEngine:
        return create_fill_engine(
            compile_model(relax_fill(self._puzzle, kept), self._context), self._context
        )
