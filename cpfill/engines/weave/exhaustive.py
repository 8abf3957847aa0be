"""Depth-first enumeration of crisscrosses with forward checking, one crossing word at a time.

In an empty grid only relative positions matter, so the first word is fixed in the centre of a
larger grid, and the others must keep the bounding box within the real grid's size. Invariant: the
placed words form one component, and a placement is excluded from its later siblings' subtrees, so
no layout is visited twice from one first word.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from cpfill.engines.weave.geometry import (
    ACROSS,
    DIRECTIONS,
    BitGrid,
    PlacedWord,
    find_overlapping_starts,
)
from cpfill.engines.weave.layout import Layout
from cpfill.engines.weave.shapes import compute_max_span
from cpfill.model.bitsets import get_lowest_member, list_members

StartDomains = dict[tuple[str, int], int]  # (word, direction) -> bitset of remaining starts


class LayoutEnumerator:
    """Enumerates the layouts that contain all `required` words and any of the other `words`."""

    def __init__(
        self, geometry: BitGrid, is_empty_grid: bool, words: Counter[str], required: Counter[str]
    ) -> None:
        """If `is_empty_grid`, the layouts use an enlarged geometry in place of `geometry`."""
        self._words, self._optional, self._size = words, words - required, None
        self._geometry = self._grid = geometry
        if is_empty_grid:
            span = compute_max_span(map(len, words.elements()))
            self._size = height, width = min(geometry.height, span), min(geometry.width, span)
            self._geometry = BitGrid.create_empty(2 * height - 1, 2 * width - 1)
        self._get_rectangle = cache(self._geometry.get_rectangle)
        # Fail first: start with the words that have the fewest possible crossings.
        letters = Counter("".join(words.elements()))
        self._order = sorted(
            words, key=lambda word: sum(letters[letter] - word.count(letter) for letter in word)
        )
        self._first_word = next((word for word in self._order if word in required), self._order[0])

    def iter_counts(self) -> Iterator[int]:
        """Yield a lower bound on the board count after each node. The last value is exact."""
        total, grid = 0, self._grid
        for layout in self.iter_layouts():
            if self._size is None:
                total += layout is not None
                yield total
                continue
            if layout:
                _, _, height, width = self._geometry.get_bounding_box(layout.filled)
                total += (grid.height - height + 1) * (grid.width - width + 1)
                if self._size[0] == self._size[1]:  # the transpose is not searched
                    total += (grid.height - width + 1) * (grid.width - height + 1)
            # each use of the first word repeats the layout
            yield total // self._words[self._first_word]

    def iter_layouts(self) -> Iterator[Layout | None]:
        """Yield one item per node, so that work can be counted: a complete layout, or None."""
        layout, geometry, first_word = Layout(self._geometry), self._geometry, self._first_word
        max_lengths = self._size[::-1] if self._size else (geometry.width, geometry.height)
        starts = {
            (word, direction): geometry.get_starts(len(word), direction)
            for word in self._order
            for direction in DIRECTIONS
            if len(word) <= max_lengths[direction]
        }
        if self._size is None:
            yield from self._search_subtree(layout, self._words, starts)
            return
        height, width = self._size
        middle = (height - 1) * geometry.width + width - 1
        # In a square, the layouts whose first word runs down are transposes of the others.
        for direction in (ACROSS,) if height == width else DIRECTIONS:
            if (first_word, direction) in starts:
                root = layout.with_entry(geometry.place_word(first_word, direction, middle))
                yield from self._search_subtree(root, self._words - Counter([first_word]), starts)

    def _search_subtree(
        self, layout: Layout, remaining: Counter[str], starts: StartDomains
    ) -> Iterator[Layout | None]:
        required = remaining - self._optional if self._optional else remaining
        yield layout if not required and layout.placed and not layout.violation_count else None
        starts = self._filter_domains(layout, remaining, starts)
        for entry in self._select_branches(layout, required, starts):
            starts[entry.word, entry.direction] ^= 1 << entry.start
            child_remaining = remaining.copy()
            child_remaining[entry.word] -= 1
            if not child_remaining[entry.word]:
                del child_remaining[entry.word]
            yield from self._search_subtree(layout.with_entry(entry), child_remaining, starts)

    def _filter_domains(
        self, layout: Layout, remaining: Counter[str], starts: StartDomains
    ) -> StartDomains:
        """Return the starts that are still legal for the `remaining` words."""
        window = self._get_allowed_cells(layout)
        start_finders = [
            layout.create_start_finder(d, self._find_coverable_cells(layout, remaining, 1 - d))
            for d in DIRECTIONS
        ]
        narrowed = {}
        for (word, direction), domain in starts.items():
            if word in remaining:
                inside = window & window >> self._geometry.strides[direction] * (len(word) - 1)
                if filtered := domain & inside & start_finders[direction](word):
                    narrowed[word, direction] = filtered
        return narrowed

    def _get_allowed_cells(self, layout: Layout) -> int:
        """Return the cells that a word may use without making the layout too large for the grid."""
        if self._size is None:
            return -1
        box, (height, width) = self._geometry.get_bounding_box(layout.filled), self._size
        top, left = box.top + box.height - height, box.left + box.width - width
        return self._get_rectangle(top, left, 2 * height - box.height, 2 * width - box.width)

    def _find_coverable_cells(
        self, layout: Layout, remaining: Counter[str], direction: int
    ) -> dict[str, int]:
        """Map letters to the cells where a `remaining` word could cover the resulting pairs.

        The pairs are those that the letter forms with its neighbours in `direction`.
        """
        geometry, letters = self._geometry, layout.letters
        may_precede, may_follow = defaultdict[str, int](int), defaultdict[str, int](int)
        for word in remaining:
            for one, other in pairwise(word):
                may_precede[other] |= letters.get(one, 0)
                may_follow[one] |= letters.get(other, 0)
        return {
            letter: ~geometry.get_successors(layout.filled ^ may_precede[letter], direction)
            & ~geometry.get_predecessors(layout.filled ^ may_follow[letter], direction)
            for letter in {*may_precede, *may_follow}
        }

    def _select_branches(
        self, layout: Layout, required: Counter[str], starts: StartDomains
    ) -> list[PlacedWord]:
        """Return placements of which every completion of `layout` contains at least one."""
        geometry = self._geometry
        if not layout.placed:
            if not layout.filled:
                return self._list_placements(
                    {key: domain for key, domain in starts.items() if key[0] == self._first_word}
                )
            return self._list_placements(
                self._filter_by_overlap(starts, [1 << get_lowest_member(layout.filled)] * 2)
            )
        crossing = self._filter_by_overlap(starts, layout.covered[::-1])
        if not self._can_join(required, starts, crossing):
            return []
        choices = [crossing]
        for direction in DIRECTIONS:
            step, written = geometry.strides[direction], layout.covered[1 - direction]
            for cell in list_members(
                layout.get_uncovered_pairs(direction) & (written | written >> step)
            ):
                pair = [1 << cell if d == direction else 0 for d in DIRECTIONS]
                choices.append(self._filter_by_overlap(crossing, pair, exclude_last=True))
        return self._list_placements(
            min(choices, key=lambda domain: sum(map(int.bit_count, domain.values())))
        )

    def _filter_by_overlap(
        self, starts: StartDomains, cells: list[int], exclude_last: bool = False
    ) -> StartDomains:
        """Return the starts at which a word overlaps `cells[direction]`."""
        kept = {}
        for (word, direction), domain in starts.items():
            offsets = self._geometry.get_offsets(len(word) - exclude_last, direction)
            if overlapping := domain & find_overlapping_starts(cells[direction], offsets):
                kept[word, direction] = overlapping
        return kept

    def _can_join(
        self, required: Counter[str], starts: StartDomains, crossing: StartDomains
    ) -> bool:
        """Return whether shared letters connect every `required` word to one in `crossing`."""
        reached = {word for word, _ in crossing}
        unreached = {word for word, _ in starts} - reached
        letters = set("".join(reached))
        while neighbours := {word for word in unreached if not letters.isdisjoint(word)}:
            letters.update(*neighbours)
            reached, unreached = reached | neighbours, unreached - neighbours
        return reached.issuperset(required)

    def _list_placements(self, starts: StartDomains) -> list[PlacedWord]:
        return [
            self._geometry.place_word(word, direction, start)
            for (word, direction), domain in starts.items()
            for start in list_members(domain)
        ]
