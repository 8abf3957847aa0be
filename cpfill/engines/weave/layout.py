"""A partial crisscross, and the rule for where a word may be added to it.

A word must match the letters that it overlaps, share no cell with a word in the same direction,
and have no letter immediately before or after it. A letter placed beside another forms an
*uncovered pair*, which a later word must cover. Most searches avoid such pairs.
"""

from collections.abc import Callable, Iterable, Mapping
from random import Random
from typing import NamedTuple

from cpfill.engines.weave.geometry import (
    ACROSS,
    DIRECTIONS,
    DOWN,
    BitGrid,
    PlacedWord,
    find_overlapping_starts,
)


class CellMasks(NamedTuple):
    """Bitsets of the cells that are available to a new word in one direction."""

    empty: int  # empty, and not immediately before or after a perpendicular word
    isolated: int  # the subset of `empty` with no letter on either side
    crossable: int  # filled, but in no word of this direction
    first: int  # legal first cells: no letter precedes them
    last: int  # legal last cells: no letter follows them


class Layout:
    """The words placed so far, and the cells that they and the given letters fill."""

    __slots__ = ("_linked", "covered", "filled", "geometry", "letters", "placed")

    def __init__(self, geometry: BitGrid, entries: Iterable[PlacedWord] = ()) -> None:
        self.geometry = geometry
        self.placed: list[PlacedWord] = []
        self.letters = dict(geometry.given)  # the cells that hold each letter
        self.filled = geometry.all_given
        self.covered = [0, 0]  # the cells of the words in each direction
        self._linked = [0, 0]  # the covered cells that are not the last of their word
        for entry in entries:
            self.add_entry(entry)

    def with_entry(self, entry: PlacedWord) -> Layout:
        other = Layout.__new__(Layout)
        other.geometry, other.filled = self.geometry, self.filled
        other.placed, other.letters = self.placed[:], self.letters.copy()
        other.covered, other._linked = self.covered[:], self._linked[:]
        other.add_entry(entry)
        return other

    def add_entry(self, entry: PlacedWord) -> None:
        word, direction, start, cells = entry
        stride, letters, cell = self.geometry.strides[direction], self.letters, 1 << start
        for letter in word:
            letters[letter] = letters.get(letter, 0) | cell
            cell <<= stride
        self.placed.append(entry)
        self.filled |= cells
        self.covered[direction] |= cells
        self._linked[direction] |= cells & cells >> stride

    @property
    def crossing_count(self) -> int:
        return (self.covered[ACROSS] & self.covered[DOWN]).bit_count()

    @property
    def uncovered(self) -> int:
        """The given letters that are in no word yet."""
        return self.filled & ~(self.covered[ACROSS] | self.covered[DOWN])

    def get_uncovered_pairs(self, direction: int) -> int:
        """Return the first cell of each uncovered pair in `direction`."""
        return (
            self.filled
            & self.geometry.get_predecessors(self.filled, direction)
            & ~self._linked[direction]
        )

    @property
    def violation_count(self) -> int:
        """The number of uncovered given letters and uncovered pairs."""
        return self.uncovered.bit_count() + sum(
            self.get_uncovered_pairs(d).bit_count() for d in DIRECTIONS
        )

    def find_matching_starts(self, word: str, direction: int) -> int:
        """Return the starts at which `word` matches every letter that it overlaps (free rule)."""
        starts, empty = self.geometry.get_starts(len(word), direction), ~self.filled
        for letter, offset in zip(
            word, self.geometry.get_offsets(len(word), direction), strict=True
        ):
            starts &= (empty | self.letters.get(letter, 0)) >> offset
        return starts

    def get_cell_masks(self, direction: int) -> CellMasks:
        geometry, filled, other = self.geometry, self.filled, 1 - direction
        get_predecessors, get_successors, crossing = (
            geometry.get_predecessors,
            geometry.get_successors,
            self.covered[other],
        )
        empty = ~(filled | get_predecessors(crossing, other) | get_successors(crossing, other))
        isolated = empty & ~(get_predecessors(filled, other) | get_successors(filled, other))
        crossable = filled & ~self.covered[direction]
        return CellMasks(
            empty,
            isolated,
            crossable,
            ~get_successors(filled, direction),
            ~get_predecessors(filled, direction),
        )

    def create_start_finder(
        self, direction: int, coverable: Mapping[str, int] = {}
    ) -> Callable[[str], int]:
        """Return a function from a word to its legal starts in `direction`.

        A legal start forms no uncovered pair, except with a letter in a cell of
        `coverable[letter]`.
        """
        empty, isolated, crossable, first, last = self.get_cell_masks(direction)
        allowed = {letter: isolated | cells & crossable for letter, cells in self.letters.items()}
        for letter, cells in coverable.items():
            allowed[letter] = allowed.get(letter, isolated) | cells & empty
        get_starts, stride = self.geometry.get_starts, self.geometry.strides[direction]

        def find_starts(word: str) -> int:
            starts, offset = get_starts(len(word), direction) & first, 0
            for letter in word:
                starts &= allowed.get(letter, isolated) >> offset
                if not starts:
                    return 0
                offset += stride
            return starts & last >> offset - stride

        return find_starts

    def find_open_starts(self, length: int, direction: int) -> int:
        """Return the legal starts for a word of `length`, ignoring its letters."""
        _, isolated, crossable, first, last = self.get_cell_masks(direction)
        offsets = self.geometry.get_offsets(length, direction)
        starts = self.geometry.get_starts(length, direction) & first & last >> offsets[-1]
        return starts & ~find_overlapping_starts(~(isolated | crossable), offsets)

    def sample_connected_subset(self, size: int, rng: Random) -> Layout:
        """Return a random connected subset of `size` words, or more to leave no uncovered pair."""
        subset, remaining = Layout(self.geometry), rng.sample(self.placed, len(self.placed))
        given = self.geometry.all_given
        while remaining and (len(subset.placed) < size or (subset._uncovered_pair_cells & ~given)):
            written = subset.covered[ACROSS] | subset.covered[DOWN]
            subset.add_entry(
                remaining.pop(
                    next(
                        (index for index, entry in enumerate(remaining) if entry.cells & written), 0
                    )
                )
            )
        return subset

    @property
    def _uncovered_pair_cells(self) -> int:
        across, down, get_successors = (
            self.get_uncovered_pairs(ACROSS),
            self.get_uncovered_pairs(DOWN),
            self.geometry.get_successors,
        )
        return across | get_successors(across, ACROSS) | down | get_successors(down, DOWN)
