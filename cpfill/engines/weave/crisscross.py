"""An algorithm portfolio that enumerates crisscrosses, good and diverse ones first.

Annealing finds good layouts quickly, but is incomplete, and fails where short words must be
adjacent. Depth-first search is complete but slow on long lists. They are interleaved in *rounds*
of one annealing step and a few depth-first nodes. In a long search, annealing switches to
`compiled_annealing`, and a SAT solver tries to refute a relaxation (`crossings`).
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from itertools import batched, islice
from random import Random

from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError, Signal, Step, Work, filter_solutions
from cpfill.engines.scheduler import ScheduledSearch, Scheduler
from cpfill.engines.settings import CrisscrossSettings
from cpfill.engines.weave.annealing import compute_quality, iter_annealing_steps
from cpfill.engines.weave.beam import LayoutCandidate
from cpfill.engines.weave.exhaustive import LayoutEnumerator
from cpfill.engines.weave.geometry import BitGrid, PlacedWord
from cpfill.engines.weave.layout import Layout
from cpfill.engines.weave.shapes import Shape, WordCrossing, compute_max_span, find_word_crossings
from cpfill.engines.weave.windows import (
    WINDOW_STEPS,
    crop_geometry,
    select_window,
    translate_layout,
)
from cpfill.errors import OutOfTime
lazy from cpfill.engines.weave.compiled_annealing import iter_compiled_annealing
lazy from cpfill.engines.weave.crossings import iter_refutation_steps

OPTIMIZATION_STEPS = 250  # annealing steps per layout: a few tenths of a second
MAX_SHARED_FRACTION = 2 / 3  # of a diverse layout's crossings, shared with any earlier layout
# Annealing stops after STEP_LIMIT_FACTOR * word_count**4 steps: a complete search decides a short
# list quickly, and a long one never.
STEP_LIMIT_FACTOR = 0.05
STEPS_BEFORE_EXHAUSTIVE = 5  # annealing steps before the exhaustive search starts
STEPS_BEFORE_SOLVER = 15  # annealing steps before the refutation starts
NODES_PER_ROUND = 60  # these take about as long as one annealing step
SHORT_WORD_LENGTH = 4  # with longer words the exhaustive search seldom helps, and gets fewer nodes
NODE_WORK = 200  # per node of the exhaustive search
STEP_WORK = NODES_PER_ROUND * NODE_WORK  # per step of annealing or of the refutation


class CrisscrossSearch:
    """One run of the search. `is_empty_grid` means that the grid has no blocks, bars or letters."""

    def __init__(
        self,
        geometry: BitGrid,
        is_empty_grid: bool,
        words: Counter[str],
        rng: Random,
        context: SearchContext,
        settings: CrisscrossSettings,
    ) -> None:
        self._geometry, self._is_empty_grid, self._words = geometry, is_empty_grid, words
        self._rng, self._context, self._settings = rng, context, settings
        lengths = list(map(len, words.elements()))
        span = compute_max_span(lengths)
        self._first_window = select_window(geometry, lengths)
        # The last window contains every layout, up to translation.
        self._last_window = crop_geometry(geometry, span, span) if is_empty_grid else geometry
        if self._first_window is geometry:
            self._last_window = geometry
        self._step_limit = 3 + int(STEP_LIMIT_FACTOR * words.total() ** 4)
        self._optimization_steps = min(OPTIMIZATION_STEPS, self._step_limit)
        mean_length = len("".join(words.elements())) / words.total()
        self._nodes_per_round = 1 + int(
            NODES_PER_ROUND * min(1, SHORT_WORD_LENGTH / mean_length) ** 4
        )
        self._seen: set[Hashable] = set()  # canonical keys of the yielded layouts
        # one set per optimized layout
        self._optimized_crossings: list[frozenset[WordCrossing]] = []

    def iter_boards(self) -> Iterator[Step[list[PlacedWord]]]:
        """Yield every board once. Work is reported only after annealing has reached its limit."""
        shapes, idle_rounds = [], 0
        for step in self._iter_optimized_layouts():
            if isinstance(step, Layout):
                idle_rounds = 0
                self._seen.add(self._get_canonical_key(step))
                shapes += [Shape.from_layout(step)] if self._is_empty_grid else []
                yield self.get_entries(step)
            elif (idle_rounds := idle_rounds + 1) > self._step_limit:
                yield step
        yield Signal.FINISHING
        for shape in shapes:
            centred = shape.place_at_centre(self._geometry)
            yield from (copy for copy in shape.iter_copies(self._geometry) if copy != centred)

    def iter_improving_boards(self) -> Iterator[list[PlacedWord]]:
        """Yield boards of increasing quality. It terminates only if there is no board."""
        best, reported = next(filter_solutions(self.iter_rounds()), None), None
        if best is None:
            return
        try:
            for step, candidate in enumerate(self._anneal_layout(best)):
                layout = candidate.layout
                if candidate.is_complete and compute_quality(layout) > compute_quality(best):
                    best = layout
                if step > self._optimization_steps and best is not reported:
                    reported = best
                    yield self.get_entries(best)
        except OutOfTime:
            if best is not reported:
                yield self.get_entries(best)
            raise

    def iter_rounds(self) -> Iterator[Work | Layout]:
        """Yield unseen layouts, and one Work per round. Exhaustion proves there are no more."""
        # Each share is the search's work per round.
        exhaustive = ScheduledSearch(self._run_exhaustive(), self._nodes_per_round * NODE_WORK)
        annealing = ScheduledSearch(self._run_annealing(exhaustive), STEP_WORK)
        refutation_delay = STEPS_BEFORE_SOLVER * STEP_WORK
        refutation = ScheduledSearch[Layout](self._run_refutation(), STEP_WORK, -refutation_delay)
        scheduler = Scheduler([annealing, exhaustive, refutation])
        for step in scheduler.iter_steps():
            if isinstance(step, Work):
                self._context.check_deadline()
                if scheduler.is_leader_current:
                    yield step
            elif self._is_new(step):
                yield step

    def iter_candidates(
        self, on_candidate: Callable[[LayoutCandidate], None] | None = None
    ) -> Iterator[LayoutCandidate]:
        """Yield the candidate after each annealing step from an empty layout, indefinitely."""
        if self._first_window is not self._last_window:
            candidates = self._anneal_layout(Layout(self._first_window), on_candidate)
            yield from islice(candidates, WINDOW_STEPS)
        yield from self._anneal_layout(Layout(self._last_window), on_candidate)

    def _anneal_layout(
        self, start: Layout, on_candidate: Callable[[LayoutCandidate], None] | None = None
    ) -> Iterator[LayoutCandidate]:
        return iter_annealing_steps(start, self._words, self._rng, self._context, on_candidate)

    def _iter_annealed_layouts(self) -> Iterator[Layout | None]:
        """Restart annealing, and yield a complete layout or None per step, up to the limit."""
        interpreted_steps = min(self._settings.steps_before_compiling, self._step_limit)
        for candidate in islice(self.iter_candidates(), interpreted_steps):
            yield candidate.layout if candidate.is_complete else None
        if interpreted_steps == self._step_limit:
            return
        compiled_steps = iter_compiled_annealing(
            self._last_window, list(self._words.elements()), self._rng, self._context
        )
        yield from islice(compiled_steps, self._step_limit - interpreted_steps)

    def _run_annealing(self, exhaustive: ScheduledSearch[Layout]) -> Iterator[Step[Layout]]:
        """Anneal with restarts until a run reaches the step limit, delaying `exhaustive`."""
        while True:
            for step, layout in enumerate(self._iter_annealed_layouts()):
                is_diversifying = self._is_diversifying
                if layout and self._is_new(layout):
                    yield layout
                    if is_diversifying:
                        break  # a restart gives the most different layout
                if is_diversifying and step < STEPS_BEFORE_EXHAUSTIVE:
                    exhaustive.credit -= exhaustive.share
                yield Work(STEP_WORK)
            else:
                raise EngineFallbackError("annealing reached its step limit")

    def _run_exhaustive(self) -> Iterator[Step[Layout]]:
        enumerator = LayoutEnumerator(self._geometry, self._is_empty_grid, self._words, self._words)
        for nodes in batched(enumerator.iter_layouts(), self._nodes_per_round, strict=False):
            yield from map(self._move_to_window, filter(None, nodes))
            if len(nodes) == self._nodes_per_round:
                yield Work(len(nodes) * NODE_WORK)

    def _run_refutation(self) -> Iterator[Work]:
        """Yield work, and end only if the words are refuted."""
        words = list(self._words.elements())
        is_small = len("".join(words)) <= self._settings.max_refutation_letters
        if self._is_empty_grid and is_small and not self._seen:
            for is_refuted in iter_refutation_steps(words, self._context):
                if is_refuted:
                    return
                yield Work(STEP_WORK)
                if self._seen:
                    break
        raise EngineFallbackError("the words were not refuted")

    def _iter_optimized_layouts(self) -> Iterator[Work | Layout]:
        """Yield as `iter_rounds` does, optimizing the first layouts. Their originals come last."""
        replaced = []
        for step in self.iter_rounds():
            if isinstance(step, Layout) and self._is_diversifying:
                replaced.append(step)
                yield self._optimize_layout(step)
            else:
                yield step
        yield from filter(self._is_new, replaced)

    def _optimize_layout(self, best: Layout) -> Layout:
        """Return the best unseen layout that annealing reaches from `best`, diverse if possible."""
        is_diverse = self._is_diverse(best)
        try:
            for candidate in islice(self._anneal_layout(best), self._optimization_steps + 2):
                if not candidate.is_complete:
                    continue
                layout = candidate.layout
                is_better = compute_quality(layout) > compute_quality(best)
                if (is_better or not is_diverse) and self._is_new(layout):
                    if self._is_diverse(layout):
                        best, is_diverse = layout, True
                    elif is_better and not is_diverse:
                        best = layout
        except OutOfTime:  # `best` is still yielded, and the next round raises again
            return best
        self._optimized_crossings.append(find_word_crossings(best))
        return best

    @property
    def _is_diversifying(self) -> bool:
        return len(self._seen) < self._settings.max_optimized_layouts

    def _is_diverse(self, layout: Layout) -> bool:
        crossings = find_word_crossings(layout) if self._optimized_crossings else frozenset()
        return all(
            len(crossings & other) <= MAX_SHARED_FRACTION * len(crossings)
            for other in self._optimized_crossings
        )

    def _is_new(self, layout: Layout) -> bool:
        return not self._seen or self._get_canonical_key(layout) not in self._seen

    def _get_canonical_key(self, layout: Layout) -> Hashable:
        """Return a key that is invariant under translation and transposition in an empty grid."""
        if not self._is_empty_grid:
            return frozenset(self.get_entries(layout))
        shape = Shape.from_layout(layout)
        return min(shape, shape.transpose())

    def get_entries(self, layout: Layout) -> list[PlacedWord]:
        """Return the entries of `layout` in grid coordinates; centred, if the grid is empty."""
        if self._is_empty_grid:
            return Shape.from_layout(layout).place_at_centre(self._geometry)
        return translate_layout(layout, self._geometry)

    def _move_to_window(self, layout: Layout) -> Layout:
        """Move `layout` from the exhaustive search's enlarged geometry to a window."""
        if not self._is_empty_grid:
            return layout
        shape, window = Shape.from_layout(layout), self._first_window
        if shape.height > window.height or shape.width > window.width:
            window = self._last_window
        return Layout(window, shape.place_at_centre(window))
