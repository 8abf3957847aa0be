"""Greedy construction and large neighbourhood search for the free rule.

Words may touch and overlap wherever their letters agree. They are inserted longest first, each
where it shares the most letters. Each *step* removes the words in a small rectangle, reinserts as
many words as possible, and keeps the result unless it is worse.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random

from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError
from cpfill.engines.weave.beam import LayoutCandidate
from cpfill.engines.weave.geometry import ACROSS, DIRECTIONS, BitGrid, PlacedWord, find_max_overlap
from cpfill.engines.weave.layout import Layout
from cpfill.engines.weave.windows import WINDOW_STEPS, select_window, translate_layout
from cpfill.model.bitsets import get_lowest_member

REGION_SIDE_RANGE = 2, 6  # minimum and maximum side of the cleared rectangle
MAX_RETRIED_WORDS = 6  # unplaced words to retry in one step
# A SAT solver could prove infeasibility, but needs a clause per letter of each placement. The step
# limit is a few times the cost of building those clauses.
CLAUSES_PER_STEP = 100


class FreePlacementSearch:
    def __init__(
        self, geometry: BitGrid, words: Sequence[str], rng: Random, context: SearchContext
    ) -> None:
        self._geometry, self._words, self._rng, self._context = geometry, words, rng, context
        self._window = select_window(geometry, list(map(len, words)))
        position_count = 2 * geometry.height * geometry.width
        self._step_limit = 3 + position_count * sum(map(len, words)) // CLAUSES_PER_STEP

    def iter_boards(self) -> Iterator[list[PlacedWord]]:
        return map(self.get_entries, self._iter_layouts())

    def iter_improving_boards(self) -> Iterator[list[PlacedWord]]:
        """Yield boards with decreasing letter counts. It never terminates, as it has no bound."""
        best = next(self._iter_layouts())
        yield self.get_entries(best)
        for candidate in self._iter_local_search(LayoutCandidate(best, ())):
            if candidate.layout.filled.bit_count() < best.filled.bit_count():
                best = candidate.layout
                yield self.get_entries(best)

    def get_entries(self, layout: Layout) -> list[PlacedWord]:
        """Return the entries of `layout` in grid coordinates."""
        return translate_layout(layout, self._geometry)

    def iter_candidates(
        self, on_candidate: Callable[[LayoutCandidate], None] | None = None
    ) -> Iterator[LayoutCandidate]:
        """Yield the candidate after each step from an empty layout, indefinitely.

        `on_candidate` also receives each initial greedy candidate.
        """

        def search_in(window: BitGrid) -> Iterator[LayoutCandidate]:
            candidate = self._insert_greedily(Layout(window), self._words)
            if on_candidate:
                on_candidate(candidate)
            if candidate.unplaced:
                candidate = min(candidate, self._pack_rows(window), key=_compute_cost)
            return self._iter_local_search(candidate)

        if self._window is not self._geometry:
            yield from islice(search_in(self._window), WINDOW_STEPS)
        yield from search_in(self._geometry)

    def _iter_layouts(self) -> Iterator[Layout]:
        """Yield layouts of distinct boards, each from a restart, until one restart finds none."""
        seen = set()
        while True:
            for layout, unplaced, _ in islice(self.iter_candidates(), self._step_limit):
                if unplaced:
                    continue
                letters = Layout(self._geometry, self.get_entries(layout)).letters
                if (key := frozenset(letters.items())) not in seen:
                    seen.add(key)
                    yield layout
                    break
            else:
                raise EngineFallbackError(
                    "its local search found no more boards, but more may exist"
                )

    def _iter_local_search(self, candidate: LayoutCandidate) -> Iterator[LayoutCandidate]:
        geometry, rng = candidate.layout.geometry, self._rng
        while True:
            yield candidate
            corner = rng.randrange(-1, geometry.height), rng.randrange(-1, geometry.width)
            region = geometry.get_rectangle(
                *corner, rng.randint(*REGION_SIDE_RANGE), rng.randint(*REGION_SIDE_RANGE)
            )
            kept = [entry for entry in candidate.layout.placed if not entry.cells & region]
            removed = [entry.word for entry in candidate.layout.placed if entry.cells & region]
            pending = rng.sample(candidate.unplaced, len(candidate.unplaced))
            trial = self._insert_greedily(
                Layout(geometry, kept), removed + pending[:MAX_RETRIED_WORDS]
            )
            trial = LayoutCandidate(trial.layout, (*trial.unplaced, *pending[MAX_RETRIED_WORDS:]))
            candidate = min(trial, candidate, key=_compute_cost)

    def _insert_greedily(self, layout: Layout, words: Sequence[str]) -> LayoutCandidate:
        """Add each of `words` that fits, at the position where it shares the most letters."""
        geometry, unplaced = layout.geometry, []
        for word in self._sort_longest_first(words):
            choices = []
            for direction in self._rng.sample(DIRECTIONS, 2):
                if starts := layout.find_matching_starts(word, direction):
                    offsets = geometry.get_offsets(len(word), direction)
                    choices.append((*find_max_overlap(layout.filled, offsets, starts), direction))
            if choices:
                _, starts, direction = max(choices, key=lambda choice: choice[0])
                layout.add_entry(geometry.place_word(word, direction, self._choose_start(starts)))
            else:
                unplaced.append(word)
        return LayoutCandidate(layout, tuple(unplaced))

    def _pack_rows(self, geometry: BitGrid) -> LayoutCandidate:
        """Pack the words across by first-fit decreasing, which wastes almost no cells."""
        layout, unplaced = Layout(geometry), []
        for word in self._sort_longest_first(self._words):
            starts = geometry.get_starts(len(word), ACROSS)
            for offset in range(len(word)):
                starts &= ~layout.filled >> offset
            if starts:
                layout.add_entry(geometry.place_word(word, ACROSS, get_lowest_member(starts)))
            else:
                unplaced.append(word)
        return self._insert_greedily(layout, unplaced)

    def _sort_longest_first(self, words: Sequence[str]) -> list[str]:
        self._context.check_deadline()
        return sorted(words, key=lambda word: -len(word) - self._rng.random())

    def _choose_start(self, starts: int) -> int:
        offset = self._rng.randint(get_lowest_member(starts), starts.bit_length() - 1)
        return offset + get_lowest_member(starts >> offset)


def _compute_cost(candidate: LayoutCandidate) -> tuple[int, int]:
    """Return the number of unplaced letters, and then the number of filled cells."""
    return sum(map(len, candidate.unplaced)), candidate.layout.filled.bit_count()
