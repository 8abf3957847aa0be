"""Position-independent crisscrosses: canonical forms, and bounds on their size.

In an empty grid a layout may be translated, or transposed so that across becomes down. Such
*copies* are distinct boards, but equivalent puzzles.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple, Self

from cpfill.engines.weave.geometry import BitGrid, PlacedWord
from cpfill.engines.weave.layout import Layout
from cpfill.model.bitsets import get_lowest_member
from cpfill.puzzle.grid import MAX_SIDE

MAX_REFUTATION_SPAN = 50  # a list with a larger maximum span is too long to refute at every size
SPARSE_CELLS_PER_LETTER = 8

WordCrossing = frozenset[tuple[str, int]]  # two words, each with the position of the shared letter


class Shape(NamedTuple):
    """A complete layout, relative to its bounding box."""

    height: int
    width: int
    entries: tuple[tuple[str, int, int, int], ...]  # each word, its direction, row and column

    @classmethod
    def from_layout(cls, layout: Layout) -> Self:
        box, width = layout.geometry.get_bounding_box(layout.filled), layout.geometry.width
        entries = [
            (word, direction, start // width - box.top, start % width - box.left)
            for word, direction, start, _ in layout.placed
        ]
        return cls(box.height, box.width, tuple(sorted(entries)))

    def transpose(self) -> Shape:
        entries = [(word, 1 - down, column, row) for word, down, row, column in self.entries]
        return Shape(self.width, self.height, tuple(sorted(entries)))

    def place_at(self, geometry: BitGrid, top: int, left: int) -> list[PlacedWord]:
        return [
            geometry.place_word(word, direction, (top + row) * geometry.width + left + column)
            for word, direction, row, column in self.entries
        ]

    def place_at_centre(self, geometry: BitGrid) -> list[PlacedWord]:
        top, left = (geometry.height - self.height) // 2, (geometry.width - self.width) // 2
        return self.place_at(geometry, top, left)

    def iter_copies(self, geometry: BitGrid) -> Iterator[list[PlacedWord]]:
        """Yield every board of this shape in an empty grid, including the centred one."""
        for shape in dict.fromkeys([self, self.transpose()]):
            tops = range(geometry.height - shape.height + 1)
            for top, left in product(tops, range(geometry.width - shape.width + 1)):
                yield shape.place_at(geometry, top, left)


def find_word_crossings(layout: Layout) -> frozenset[WordCrossing]:
    crossings, strides = set(), layout.geometry.strides
    for one, other in combinations(layout.placed, 2):
        if shared := one.cells & other.cells:
            cell = get_lowest_member(shared)
            crossing = [
                (entry.word, (cell - entry.start) // strides[entry.direction])
                for entry in (one, other)
            ]
            crossings.add(frozenset(crossing))
    return frozenset(crossings)


def compute_max_span(lengths: Iterable[int]) -> int:
    """Return an upper bound on the width and height of a crisscross with these word `lengths`.

    On a path from one side to the other, only every second word advances.
    """
    longest_first = sorted(lengths, reverse=True)
    return 1 + sum(length - 1 for length in longest_first[: (len(longest_first) + 1) // 2])


def compute_sparse_side(lengths: Sequence[int]) -> int:
    """Return the side of a square in which a failure is due to the letters, not to its size."""
    side = max(2 * max(lengths), math.isqrt(SPARSE_CELLS_PER_LETTER * sum(lengths)))
    return min(side, compute_max_span(lengths), MAX_SIDE)
