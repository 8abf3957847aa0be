"""A bitboard: sets of cells are ints, so shifts and masks test every position at once.

Cell n is bit n, in row-major order. A word's position is its direction and its first cell, its
*start*.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple, Self

from cpfill.model.bitsets import get_lowest_member
from cpfill.puzzle.grid import Grid

ACROSS, DOWN = DIRECTIONS = 0, 1


class PlacedWord(NamedTuple):
    word: str
    direction: int
    start: int
    cells: int


class BoundingBox(NamedTuple):
    """The smallest rectangle that contains a set of cells."""

    top: int
    left: int
    height: int
    width: int


class BitGrid:
    """The immutable shape of a grid. `given` maps each letter to the cells that are fixed to it."""

    def __init__(
        self,
        height: int,
        width: int,
        links: list[int],
        given: Mapping[str, int],
        origin: tuple[int, int] = (0, 0),
    ) -> None:
        self.origin = origin  # for a window, the grid row and column of its first cell
        self.height, self.width, self.strides = height, width, (1, width)
        self.links = links  # by direction: cells with a next cell, and no block or bar between
        self.given, self.all_given = given, sum(given.values())
        self.get_starts = cache(self._compute_starts)
        self.get_footprint = cache(self._compute_footprint)

    @classmethod
    def from_grid(cls, grid: Grid, given: Mapping[str, int]) -> Self:
        links = [0, 0]
        for line in grid.slots:
            direction, stride = grid.get_direction(line) == "down", line[1] - line[0]
            links[direction] |= int("1".zfill(stride) * (len(line) - 1), 2) << line[0]
        return cls(grid.height, grid.width, links, given)

    @classmethod
    def create_empty(cls, height: int, width: int) -> Self:
        across = int(("0" + "1" * (width - 1)) * height, 2)
        return cls(height, width, [across, (1 << (height - 1) * width) - 1], {})

    def _compute_starts(self, length: int, direction: int) -> int:
        """Return the cells that start `length` consecutive cells with no block or bar."""
        starts = self.links[direction]
        for _ in range(length - 2):
            starts = self.get_predecessors(starts, direction)
        return starts

    def _compute_footprint(self, length: int, direction: int, start: int) -> tuple[int, int]:
        """Return a word's cells, and the union of those cells and their neighbours."""
        cells = sum(1 << offset for offset in self.get_offsets(length, direction)) << start
        return cells, self.dilate_cells(cells)

    def place_word(self, word: str, direction: int, start: int) -> PlacedWord:
        return PlacedWord(
            word, direction, start, self.get_footprint(len(word), direction, start)[0]
        )

    def get_offsets(self, length: int, direction: int) -> range:
        """Return the offset of each letter of a word from its start."""
        return range(0, self.strides[direction] * length, self.strides[direction])

    def get_predecessors(self, cells: int, direction: int) -> int:
        """Return the cells that immediately precede `cells` in `direction`."""
        return cells >> self.strides[direction] & self.links[direction]

    def get_successors(self, cells: int, direction: int) -> int:
        return (cells & self.links[direction]) << self.strides[direction]

    def dilate_cells(self, cells: int) -> int:
        """Return the union of `cells` and their neighbours."""
        across, down, width = *self.links, self.width
        horizontal = cells >> 1 & across | (cells & across) << 1
        return cells | horizontal | cells >> width & down | (cells & down) << width

    def get_bounding_box(self, cells: int) -> BoundingBox:
        top, bottom = get_lowest_member(cells) // self.width, (cells.bit_length() - 1) // self.width
        row_count = self.height
        while row_count > 1:  # fold all the rows into one
            row_count = (row_count + 1) // 2
            cells = cells >> row_count * self.width | cells & (1 << row_count * self.width) - 1
        return BoundingBox(
            top,
            get_lowest_member(cells),
            bottom - top + 1,
            cells.bit_length() - get_lowest_member(cells),
        )

    def get_rectangle(self, top: int, left: int, height: int, width: int) -> int:
        """Return the cells of a rectangle, clipped to the grid."""
        row_count = min(top + height, self.height) - max(top, 0)
        column_count = min(left + width, self.width) - max(left, 0)
        row = "0" * (self.width - column_count) + "1" * column_count
        return int(row * row_count, 2) << max(top, 0) * self.width + max(left, 0)


def find_overlapping_starts(cells: int, offsets: range) -> int:
    """Return the starts at which a word with letter `offsets` overlaps `cells`."""
    starts = 0
    for offset in offsets:
        starts |= cells >> offset
    return starts


def find_max_overlap(cells: int, offsets: range, starts: int) -> tuple[int, int]:
    """Return the maximum overlap with `cells`, capped at 3, and the `starts` that attain it."""
    once = twice = thrice = 0
    for offset in offsets:
        overlap = cells >> offset & starts
        thrice |= twice & overlap
        twice |= once & overlap
        once |= overlap
    if twice:
        return (3, thrice) if thrice else (2, twice)
    return (1, once) if once else (0, starts)
