"""Bit-parallel backtracking as an Engine. Its memory does not depend on the number of boards."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import batched
from random import Random

lazy import numpy as np

from cpfill.engines.base import Batch, EngineFallbackError, Step, Work
from cpfill.engines.bitset.cost import has_few_words, predict_count_work
from cpfill.engines.bitset.search import BitsetSearch, BoardGroup
from cpfill.engines.diagram.base import PlacementEngine
from cpfill.model.bitsets import compute_union, iter_members
from cpfill.model.model import Solution

MAX_INTERLEAVED_STALL_WORK = 60_000  # without a board; then the other engines continue alone
MAX_INITIAL_STALL_WORK = 4_000_000  # without a first board; such a puzzle needs clause learning
BATCH_CELLS = 1 << 21  # boards times cells per batch


class BitsetEngine(PlacementEngine):
    name = "bitset"
    _board_count: int | None = None

    def iter_solutions(self) -> Iterator[Solution]:
        for group in self._iter_groups():
            if isinstance(group, BoardGroup):
                yield from self._iter_group_solutions(group)

    def iter_steps(self) -> Iterator[Step[Solution]]:
        stall_work = 0
        for step in self._search.iter_groups():
            if isinstance(step, Work):
                if (stall_work := stall_work + step.units) > MAX_INTERLEAVED_STALL_WORK:
                    raise EngineFallbackError("backtracking meets too many dead ends")
                yield step
            elif any(step.completions):
                stall_work = 0
                yield from self._iter_group_solutions(step)

    def iter_count_steps(self) -> Iterator[Work]:
        """Report the predicted work in advance, so that other engines first get as much."""
        if self._board_count is not None:
            return
        prepaid_work = predict_count_work(self.model) if has_few_words(self.model) else 0
        yield Work(prepaid_work)
        total = 0
        for step in self._iter_groups():
            if isinstance(step, BoardGroup):
                total += step.count_boards()
                self.context.solution_count = max(self.context.solution_count, total)
            elif (prepaid_work := prepaid_work - step.units) < 0:
                yield step
        self._board_count = total

    def count_solutions(self) -> int:
        deque(self.iter_count_steps(), maxlen=0)
        assert self._board_count is not None
        return self._board_count

    def sample_solutions(self, size: int) -> list[Solution]:
        """Draw distinct ranks, and find the board of each in a second pass."""
        total = self.count_solutions()
        rng = Random(f"ranks {self.seed}")  # independent of the seeded order of the boards
        ranks = rng.sample(range(total), min(size, total))
        remaining_ranks, boards, start = sorted(ranks, reverse=True), {}, 0
        for group in self._iter_groups():
            if not remaining_ranks:
                break
            if isinstance(group, BoardGroup):
                stop = start + group.count_boards()
                while remaining_ranks and remaining_ranks[-1] < stop:
                    self.context.check_deadline()
                    rank = remaining_ranks.pop()
                    boards[rank] = group.get_board(rank - start)
                start = stop
        return [self._to_solution(boards[rank]) for rank in ranks]

    def get_batches(self, more_than: int = 0) -> Iterator[Batch] | None:
        """Return batches only if the count, which precedes them, takes a practical time."""
        if not has_few_words(self.model) or self.count_solutions() <= more_than:
            return None
        return self._iter_batches()

    def _iter_batches(self) -> Iterator[Batch]:
        cell_count = len(self.model.symbols)
        row_bytes = cell_count // 8 + 1
        for rows in batched(
            self._iter_packed_cells(row_bytes), BATCH_CELLS // cell_count, strict=False
        ):
            self.context.check_deadline()
            packed = np.frombuffer(b"".join(rows), np.uint8).reshape(-1, row_bytes)
            yield np.unpackbits(packed, axis=1, count=cell_count, bitorder="little")

    def _iter_packed_cells(self, row_bytes: int) -> Iterator[bytes]:
        """Yield the letter cells of each board, one bit per cell."""
        cells = self._list_cell_bitsets()
        for group in self._iter_groups():
            if isinstance(group, BoardGroup):
                shared_cells = compute_union(cells, group.taken)
                for placement, completions in zip(group.placements, group.completions, strict=True):
                    prefix = shared_cells | cells[placement]
                    for last in iter_members(completions):
                        yield (prefix | cells[last]).to_bytes(row_bytes, "little")

    def _iter_group_solutions(self, group: BoardGroup) -> Iterator[Solution]:
        for board in group.iter_boards():
            self.context.check_deadline()
            yield self._to_solution(board)

    def _iter_groups(self) -> Iterator[BoardGroup | Work]:
        """Yield the search's steps. With many words, fall back unless a board comes quickly."""
        stall_work, may_fall_back = 0, not has_few_words(self.model)
        for step in self._search.iter_groups():
            if isinstance(step, BoardGroup):
                may_fall_back = may_fall_back and not any(step.completions)
            elif may_fall_back and (stall_work := stall_work + step.units) > MAX_INITIAL_STALL_WORK:
                raise EngineFallbackError("backtracking meets too many dead ends")
            yield step

    @cached_property
    def _search(self) -> BitsetSearch:
        return BitsetSearch(self.constraints, self._limits, self.seed)
