"""Frontier-based ZDD construction as an Engine: one lazily built ZDD answers every query."""

import random
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import islice, takewhile

from cpfill.engines.base import (
    Batch,
    EngineFallbackError,
    Signal,
    Step,
    Work,
)
from cpfill.engines.diagram import counting
from cpfill.engines.diagram.backbone import BoardFinder
from cpfill.engines.diagram.base import PlacementEngine
from cpfill.engines.diagram.build import bound_board_count, build_zdd
from cpfill.engines.diagram.local_search import LOCAL_SEARCH_STEP_WORK, run_local_search
from cpfill.engines.diagram.zdd import BuildTask, Zdd
from cpfill.errors import OutOfReach
from cpfill.model.model import Solution
lazy from cpfill.engines.diagram.batches import BatchEnumerator

LOCAL_SEARCH_MAX_BOARDS = 5  # local search stops once the builders have found this many
LOCAL_SEARCH_FALLBACK_STEPS = 2500  # run if the ZDD cannot be built: a few seconds
PLACEMENT_PAIRS_PER_WORK_UNIT = 200
MAX_ENUMERABLE_BOARDS = 10**9  # hours for an engine that visits each board
OUT_OF_REACH_MESSAGE = (
    "an exact count is out of reach: {reason}, and there are too many boards to enumerate; "
    "a listing with a limit shows some of them"
)


class DiagramEngine(PlacementEngine):
    name = "diagram"
    _zdd: Zdd | None = None
    _build_task: BuildTask | None = None  # None unless a build is in progress
    _finder: BoardFinder  # of the build in progress; it holds the boards found so far
    _measured_call_count = 0

    def iter_solutions(self) -> Iterator[Solution]:
        yield from map(self._to_solution, counting.iter_boards(self._complete_zdd, self._limits))

    def iter_steps(self) -> Iterator[Step[Solution]]:
        """Yield the boards found while the ZDD is built, then all the others."""
        yielded: set[int] = set()
        for work, board in self._resume_build_with_local_search():
            newest_first = takewhile(
                lambda new_board: new_board not in yielded, reversed(self._finder.boards)
            )
            for new_board in filter(None, [*reversed(list(newest_first)), board]):
                if new_board not in yielded:
                    yielded.add(new_board)
                    yield self._to_solution(new_board)
            yield Work(work)
        boards = counting.iter_boards(self._complete_zdd, self._limits)
        yield Signal.FINISHING
        yield from (self._to_solution(board) for board in boards if board not in yielded)

    def iter_count_steps(self) -> Iterator[Work]:
        total_work = 0
        for work in self._resume_build():
            total_work += work
            if total_work > self._limits.settings.work_before_bound:
                # The build may take minutes, so report a lower bound in case it is interrupted.
                self.context.solution_count = max(
                    self.context.solution_count, self._min_board_count
                )
            yield Work(work)
        self.context.solution_count = self._board_count

    def count_solutions(self) -> int:
        with self._check_enumerable_on_fallback():
            deque(self.iter_count_steps(), maxlen=0)
        return self._board_count

    def sample_solutions(self, size: int) -> list[Solution]:
        with self._check_enumerable_on_fallback():
            boards = counting.sample_boards(
                self._complete_zdd, self._limits, size, random.Random(self.seed)
            )
            return list(map(self._to_solution, boards))

    def get_batches(self, more_than: int = 0) -> Iterator[Batch] | None:
        self.context.solution_count = self._board_count
        if self._board_count <= more_than:
            return None
        cells, cell_count = self._list_cell_bitsets(), len(self.model.symbols)
        return iter(BatchEnumerator(self._complete_zdd, cells, cell_count, self._limits))

    @contextmanager
    def _check_enumerable_on_fallback(self) -> Iterator[None]:
        """Turn a fallback into OutOfReach if no engine could enumerate all the boards."""
        try:
            yield
        except EngineFallbackError as error:
            if self._min_board_count <= MAX_ENUMERABLE_BOARDS:
                raise
            self.context.solution_count = self._min_board_count
            raise OutOfReach(OUT_OF_REACH_MESSAGE.format(reason=error)) from None

    @cached_property
    def _min_board_count(self) -> int:
        with suppress(EngineFallbackError):
            return bound_board_count(self.constraints, self._limits)
        return 0

    @cached_property
    def _board_count(self) -> int:
        return counting.count_boards(self._complete_zdd, self._limits)

    @property
    def _complete_zdd(self) -> Zdd:
        for _ in self._resume_build():
            pass
        assert self._zdd is not None
        return self._zdd

    def _resume_build(self) -> Iterator[int]:
        """Continue the build from where the previous query stopped, yielding its work."""
        while self._zdd is None:
            # discarded if it raises
            task, self._build_task = self._build_task or self._start_build(), None
            try:
                work = next(task)
            except StopIteration as stop:
                self._zdd = stop.value
                del self._finder
                self.context.counters["nodes"] += len(self._zdd)
            else:
                self._build_task = task
                yield work.units + self._measure_cardinality_work()

    def _measure_cardinality_work(self) -> int:
        """Return the work of the new SAT calls that the builders' own schedule leaves out.

        While connectivity cuts are being added, a call is quadratic in the size of a quota's group.
        """
        finder, previous_count = self._finder, self._measured_call_count
        self._measured_call_count = finder.call_count
        if finder.boards or finder.constraints.crossings is None:
            return 0
        call_work = len(finder.constraints.lengths) ** 2 // PLACEMENT_PAIRS_PER_WORK_UNIT
        return (finder.call_count - previous_count) * call_work

    def _resume_build_with_local_search(self) -> Iterator[tuple[int, int]]:
        """Yield pairs of the build's work and a board from the local search, or 0.

        The local search does a third as much work as the build, which is deducted from other
        engines' share. It stops once the builders have found LOCAL_SEARCH_MAX_BOARDS boards.
        """
        boards = run_local_search(self.constraints, random.Random(self.seed), self._limits)
        work_balance = 0
        try:
            for work in self._resume_build():
                if len(self._finder.boards) >= LOCAL_SEARCH_MAX_BOARDS:
                    yield work, 0
                    continue
                step_count, work_balance = divmod(work_balance + work // 3, LOCAL_SEARCH_STEP_WORK)
                yield work - work // 3, 0
                yield from ((0, board) for board in islice(boards, step_count))
        except EngineFallbackError:
            yield from (
                (LOCAL_SEARCH_STEP_WORK, board)
                for board in islice(boards, LOCAL_SEARCH_FALLBACK_STEPS)
            )
            raise

    def _start_build(self) -> BuildTask:
        self._finder, self._measured_call_count = BoardFinder(self.constraints, self._limits), 0
        return build_zdd(self._finder, self._limits)
