"""The slots of a crisscross or of the free rule, as a lazy sequence."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import overload

from cpfill.errors import InputError
from cpfill.model.compile.common import get_segment
from cpfill.model.rules import SlotVariable
from cpfill.puzzle.grid import Grid, Line

MAX_SLOTS = 1_000_000  # about 300 MB


class MovableSlots(Sequence[SlotVariable]):
    """A slot wherever one of `lengths` fits, sorted by cells and created on first access.

    A large grid has hundreds of thousands, and the weave engine reads only those that it uses.
    `get_domain` returns a slot's words. With `has_ends`, the cells before and after a word must be
    blank.
    """

    def __init__(
        self, grid: Grid, lengths: Iterable[int], get_domain: Callable[[Line], int], has_ends: bool
    ) -> None:
        self._lengths, self._get_domain, self._has_ends = sorted(lengths), get_domain, has_ends
        # At index 2 * cell + direction: the grid line through that cell, and the slots it starts.
        self._lines: list[Line] = [()] * (2 * len(grid.cells))
        counts = [0] * len(self._lines)
        for line in grid.slots:
            is_down = grid.get_direction(line) == "down"
            for offset, cell in enumerate(line):
                self._lines[2 * cell + is_down] = line
                counts[2 * cell + is_down] = bisect_right(self._lengths, len(line) - offset)
        self._first_indices = list(accumulate(counts, initial=0))
        self._slots: dict[int, SlotVariable] = {}

    def __len__(self) -> int:
        return self._first_indices[-1]

    def __iter__(self) -> Iterator[SlotVariable]:
        if len(self) > MAX_SLOTS:
            raise InputError(
                f"the words have {len(self):,} possible slots, over the limit of {MAX_SLOTS:,}: "
                "use a smaller grid"
            )
        return map(self.__getitem__, range(len(self)))

    @overload
    def __getitem__(self, index: int) -> SlotVariable: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[SlotVariable]: ...
    def __getitem__(self, index: int | slice) -> SlotVariable | Sequence[SlotVariable]:
        if isinstance(index, slice):
            return tuple(self)[index]
        if index not in self._slots:
            self._slots[index] = self._create_slot(range(len(self))[index])
        return self._slots[index]

    def _create_slot(self, index: int) -> SlotVariable:
        start = bisect_right(self._first_indices, index) - 1
        line, length = self._lines[start], self._lengths[index - self._first_indices[start]]
        cells, ends = get_segment(line, line.index(start // 2), length)
        return SlotVariable(cells, ends if self._has_ends else (), self._get_domain(cells), False)
