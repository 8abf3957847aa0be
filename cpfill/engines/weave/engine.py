"""The `weave` engine: large neighbourhood search, with depth-first search for completeness."""

import sys
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from operator import attrgetter
from random import Random
from typing import NamedTuple

from cpfill.context import SearchContext
from cpfill.engines.base import Engine, EngineFallbackError, Signal, Step, Work, filter_solutions
from cpfill.engines.settings import CRISSCROSS_DEFAULTS, CrisscrossSettings
from cpfill.engines.weave.beam import LayoutCandidate
from cpfill.engines.weave.crisscross import CrisscrossSearch
from cpfill.engines.weave.exhaustive import LayoutEnumerator
from cpfill.engines.weave.free import FreePlacementSearch
from cpfill.engines.weave.geometry import BitGrid, PlacedWord
from cpfill.engines.weave.layout import Layout
from cpfill.errors import OutOfTime
from cpfill.model.lexicon import BLANK
from cpfill.model.model import Model, Solution
from cpfill.model.rules import Connected, LettersAreCovered, MostCrossings, RunsAreEntries, WordUses


class ProbeResult(NamedTuple):
    """The result of a bounded search. It is inconclusive if neither field is set."""

    side: int = 0  # the side of the found layout's bounding square
    impossible: bool = False


class WeaveEngine(Engine):
    name = "weave"
    rules = frozenset({LettersAreCovered, RunsAreEntries, Connected, WordUses})

    @classmethod
    def get_unsupported_reason(cls, model: Model) -> str | None:
        has_exact_uses = all(rule.min_count == rule.max_count for rule in model.get_rules(WordUses))
        if not has_exact_uses or MostCrossings() not in model.goals:
            return "it supports only the crisscross and free rules"
        if model.aliases:
            return "it does not support matching a plain word to a rebus in the grid"
        return super().get_unsupported_reason(model)

    def __init__(
        self,
        model: Model,
        context: SearchContext,
        seed: int = 0,
        settings: CrisscrossSettings = CRISSCROSS_DEFAULTS,
    ) -> None:
        super().__init__(model, context, seed)
        self._settings = settings
        self._words = Counter({rule.word: rule.min_count for rule in model.get_rules(WordUses)})
        self._is_crisscross = bool(model.get_rules(RunsAreEntries))
        self._is_empty_grid = model.grid.is_empty
        given: dict[str, int] = defaultdict(int)
        for cell, symbols in enumerate(model.symbols):
            if not symbols & BLANK:
                given[model.lexicon.alphabet[symbols.bit_length() - 1]] |= 1 << cell
        self._geometry = BitGrid.from_grid(model.grid, dict(given))
        self._get_slot_index = cache(self._find_slot_index)

    def iter_solutions(self) -> Iterator[Solution]:
        if not self._is_crisscross:
            raise EngineFallbackError("it cannot list or count all boards under the free rule")
        return filter_solutions(self.iter_steps())

    def iter_steps(self) -> Iterator[Step[Solution]]:
        for step in self._create_search().iter_boards():
            yield step if isinstance(step, (Work, Signal)) else self._to_solution(step)

    def count_solutions(self) -> int:
        if not self._is_crisscross:
            return super().count_solutions()
        self.context.solution_count = 0
        enumerator = LayoutEnumerator(self._geometry, self._is_empty_grid, self._words, self._words)
        for board_count in enumerator.iter_counts():
            self.context.check_deadline()
            self.context.solution_count = board_count
        return self.context.solution_count

    def iter_improving_solutions(self) -> Iterator[Solution]:
        return map(self._to_solution, self._create_search().iter_improving_boards())

    def probe_feasibility(self, round_limit: int = sys.maxsize) -> ProbeResult:
        """Run up to `round_limit` rounds of the crisscross search. `find_first` repeats them."""
        for round_count, step in enumerate(self._create_crisscross_search().iter_rounds()):
            if isinstance(step, Layout):
                box = step.geometry.get_bounding_box(step.filled)
                return ProbeResult(side=max(box.height, box.width))
            if round_count >= round_limit:
                return ProbeResult()
        return ProbeResult(impossible=True)

    def iter_partial_solutions(self, step_limit: int) -> Iterator[Solution]:
        """Yield solutions for increasingly many of the words, in up to `step_limit` steps.

        A search that is stopped, even inside its first step, yields its best before it raises.
        """
        search = self._create_search()
        best = reported = Layout(self._geometry)

        def record_candidate(candidate: LayoutCandidate) -> None:
            nonlocal best
            is_larger = len(candidate.layout.placed) > len(best.placed)
            if is_larger and not (self._is_crisscross and candidate.layout.violation_count):
                best = candidate.layout

        try:
            for candidate in islice(search.iter_candidates(record_candidate), step_limit):
                record_candidate(candidate)
                if best is not reported:
                    yield self._to_solution(search.get_entries(best))
                    reported = best
                if len(best.placed) == self._words.total():
                    return
        except OutOfTime, KeyboardInterrupt:
            if best is not reported:
                yield self._to_solution(search.get_entries(best))
            raise

    def can_place_words(self, required: set[str]) -> bool:
        """Return whether some crisscross contains `required`, joined by any other words."""
        uses = Counter(word for word in self._words.elements() if word in required)
        enumerator = LayoutEnumerator(self._geometry, self._is_empty_grid, self._words, uses)
        for layout in enumerator.iter_layouts():
            self.context.check_deadline()
            if layout:
                return True
        return False

    def _create_search(self) -> CrisscrossSearch | FreePlacementSearch:
        if self._is_crisscross:
            return self._create_crisscross_search()
        return FreePlacementSearch(
            self._geometry, list(self._words), Random(self.seed), self.context
        )

    def _create_crisscross_search(self) -> CrisscrossSearch:
        return CrisscrossSearch(
            self._geometry,
            self._is_empty_grid,
            self._words,
            Random(self.seed),
            self.context,
            self._settings,
        )

    def _to_solution(self, entries: list[PlacedWord]) -> Solution:
        return [(self._get_slot_index(len(e.word), e.direction, e.start), e.word) for e in entries]

    def _find_slot_index(self, length: int, direction: int, start: int) -> int:
        cells = tuple(start + offset for offset in self._geometry.get_offsets(length, direction))
        return bisect_left(self.model.slots, cells, key=attrgetter("cells"))
