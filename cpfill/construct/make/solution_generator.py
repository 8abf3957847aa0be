"""Generate the answer of a blackout puzzle by randomized greedy construction with restarts.

Invariant: the words placed so far form a valid board. They touch only where they cross, and with
`symmetric` they are added in half-turn pairs. Each restart uses shorter words and more crossings.
"""

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from cpfill.construct.make.word_pool import WordPool, WordSpan
from cpfill.context import SearchContext
from cpfill.engines.weave.geometry import DIRECTIONS, BitGrid
from cpfill.engines.weave.layout import Layout
from cpfill.jobs import MIN_BLACKOUT_WORD_LENGTH
from cpfill.model.bitsets import to_bitset
from cpfill.puzzle.grid import Line
from cpfill.puzzle.style import Symmetry

LETTERS_PER_CELL = 0.55  # target density of the first attempt, which leaves space for decoys
MAX_MEAN_LENGTH = 6.0  # initial target mean word length in a sparse grid
MIN_MEAN_LENGTH = 4.5  # the same in a dense grid, to avoid only three-letter words
LENGTH_DECAY = 0.85  # per restart, on the mean's excess over the minimum word length
SPARSE_ATTEMPT_COUNT = 2  # after this many failures, a word takes the span with most crossings
ISOLATED_WORD_PROBABILITY = 0.2  # applies only if the answer need not be connected
MAX_FIRST_PAIR_GAP = 6  # cells between the first pair, which the second pair must connect


class AnswerSpec(NamedTuple):
    """The required properties of the answer."""

    entry_count: int
    connected: bool
    symmetric: bool


class AnswerGenerator:
    def __init__(
        self, pool: WordPool, spec: AnswerSpec, rng: Random, context: SearchContext
    ) -> None:
        self.pool, self.spec, self.rng, self.context = pool, spec, rng, context
        self.geometry = BitGrid.from_grid(pool.grid, {})
        self.work = 0  # spans examined: a deterministic measure of work
        self.best_entry_count = 0
        self.missing_words: list[str] = []  # required words absent from the best attempt

    def iter_attempts(self) -> Iterator[dict[WordSpan, str] | None]:
        """Yield the answer of each attempt, or None for an attempt that reached a dead end."""
        letters_per_entry = LETTERS_PER_CELL * len(self.pool.grid.cells) / self.spec.entry_count
        mean_length = min(max(letters_per_entry, MIN_MEAN_LENGTH), MAX_MEAN_LENGTH)
        failure_count = 0
        while True:
            attempt = _PartialAnswer(
                self, mean_length, maximize_crossings=failure_count >= SPARSE_ATTEMPT_COUNT
            )
            while attempt.remaining_count and attempt.add_next_word():
                pass
            if len(attempt.words) >= self.best_entry_count:
                self.best_entry_count = len(attempt.words)
                self.missing_words = attempt.pending_words
            yield None if attempt.remaining_count else attempt.words
            if attempt.remaining_count:
                failure_count += 1
                mean_length += (MIN_BLACKOUT_WORD_LENGTH - mean_length) * (1 - LENGTH_DECAY)


class _PartialAnswer:
    def __init__(
        self, generator: AnswerGenerator, mean_length: float, maximize_crossings: bool
    ) -> None:
        self._generator = generator
        self._mean_length = mean_length
        self._maximize_crossings = maximize_crossings
        self._pool = generator.pool
        self._spec = generator.spec
        self._rng = generator.rng
        self.words: dict[WordSpan, str] = {}
        self.pending_words = sorted(
            self._pool.required_words, key=lambda word: -len(word) * (1 + self._rng.random())
        )
        self._letters: dict[int, str] = {}
        self._used_words = set(self.pending_words)
        self._layout = Layout(generator.geometry)

    @property
    def remaining_count(self) -> int:
        return self._spec.entry_count - len(self.words)

    def add_next_word(self) -> bool:
        """Add a word or symmetric pair, preferring required words. Return False if none fits."""
        crossing_options = [bool(self.words)]
        if self.words and not self._spec.connected:
            is_isolated = (
                not self._maximize_crossings and self._rng.random() < ISOLATED_WORD_PROBABILITY
            )
            crossing_options = [not is_isolated, is_isolated]
        lengths = list(dict.fromkeys(map(len, self.pending_words)))
        moves = [(length, crosses, True) for crosses in crossing_options for length in lengths]
        if self.remaining_count > len(self.pending_words):
            moves += [
                (length, crosses, False)
                for crosses in crossing_options
                for length in self._sample_length_order()
            ]
        return any(self._try_add_word(*move) for move in moves)

    def _sample_length_order(self) -> list[int]:
        """Return the word lengths in a random order that favours those near the mean."""
        sigma = max(0.1, (self._mean_length - MIN_BLACKOUT_WORD_LENGTH) / 2)
        noise = self._rng.expovariate
        return sorted(
            sorted(self._pool.count_by_length),
            key=lambda length: (
                ((length - self._mean_length) / sigma) ** 2 / 2 + math.log(noise(1) or 1)
            ),
        )

    def _try_add_word(self, length: int, crosses: bool, use_required_word: bool) -> bool:
        self._generator.context.check_deadline()
        spans = self._iter_open_spans(length, crosses)
        if self._maximize_crossings:
            spans = iter(
                sorted(
                    spans,
                    key=lambda candidate: -sum(cell in self._letters for cell in candidate.line),
                )
            )
        for span in spans:
            if (group := self._get_symmetric_group(span)) and (
                words := self._select_words(group, use_required_word)
            ):
                for group_span, word in zip(group, words, strict=True):
                    self._place_word(group_span, word)
                return True
        return False

    def _iter_open_spans(self, length: int, crosses: bool) -> Iterator[WordSpan]:
        occupied_cells = self._letters.keys()
        starts = [self._layout.find_open_starts(length, direction) for direction in DIRECTIONS]
        for span in self._pool.list_spans(length):
            self._generator.work += 1
            if (
                starts[span.down] >> span.line[0] & 1
                and occupied_cells.isdisjoint(span.line) != crosses
            ):
                yield span

    def _get_symmetric_group(self, span: WordSpan) -> list[WordSpan]:
        """Return the spans to fill together with `span`, or [] if symmetry excludes it now."""
        if not self._spec.symmetric:
            return [span]
        grid = self._pool.grid
        partner = WordSpan(
            Symmetry.TURN.map_line(grid, span.line),
            Symmetry.TURN.map_line(grid, span.ends),
            span.down,
        )
        if partner == span:
            # Only a grid with a centre cell has two central spans, which restore an even count.
            has_centre = len(grid.cells) % 2
            return [span] if self.remaining_count % 2 or (has_centre and not self.words) else []
        _, neighborhood = self._generator.geometry.get_footprint(
            len(span.line), span.down, span.line[0]
        )
        if self.remaining_count % 2 or neighborhood & to_bitset(partner.line):
            return []
        if self._spec.connected and not self._can_stay_connected(span, partner):
            return []
        return [span, partner]

    def _can_stay_connected(self, span: WordSpan, partner: WordSpan) -> bool:
        """Partners never cross, so the second pair must cross both words of the first."""
        if not self.words:
            width = self._pool.grid.width
            (row, column), (row2, column2) = (
                divmod(candidate.line[0], width) for candidate in (span, partner)
            )
            gap, shift = abs(row - row2), abs(column - column2)
            gap, shift = (shift, gap) if span.down else (gap, shift)
            return (
                self.remaining_count > 2
                and 1 < gap <= MAX_FIRST_PAIR_GAP
                and len(span.line) - shift > 2
            )
        first, *others = self.words
        if len(others) == 1 and others[0].down == first.down:
            return sum(cell in self._letters for cell in span.line) == 2
        return True

    def _select_words(self, spans: list[WordSpan], use_required_word: bool) -> list[str]:
        """Return a word per span, or []. With `use_required_word`, the first is required."""
        words: list[str] = []
        free_entry_count = self.remaining_count - len(self.pending_words)
        for line, _, _ in spans:
            word = next(
                (
                    word
                    for word in self.pending_words
                    if word not in words and self._fits_line(word, line)
                ),
                None,
            )
            if word is None and free_entry_count and (words or not use_required_word):
                word = self._pool.sample_word(line, self._letters, self._used_words.union(words))
                free_entry_count -= 1
            if word is None:
                return []
            words.append(word)
        return words

    def _fits_line(self, word: str, line: Line) -> bool:
        return len(word) == len(line) and all(
            self._letters.get(cell, letter) == letter
            for cell, letter in zip(line, word, strict=True)
        )

    def _place_word(self, span: WordSpan, word: str) -> None:
        self.words[span] = word
        self._used_words.add(word)
        self.pending_words = [other for other in self.pending_words if other != word]
        self._letters.update(zip(span.line, word, strict=True))
        self._layout.add_entry(self._generator.geometry.place_word(word, span.down, span.line[0]))
