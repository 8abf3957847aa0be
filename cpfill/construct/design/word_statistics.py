"""Memoized statistics of the words that match a slot: their count and letter distributions."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpfill.jobs import Fill
from cpfill.model.bitsets import list_members
from cpfill.model.compile import compile_model
from cpfill.model.compile.spelling import fits_line
from cpfill.puzzle.grid import BLOCK, OPEN, Grid, Line
from cpfill.puzzle.letters import expand_rebuses, iter_slices, split_into_cells
from cpfill.puzzle.words import DEFAULT_SCORE

SAMPLE_SIZE = 1500  # evenly spaced words that estimate a slot's letter distribution
WEIGHT_HALVING_POINTS = 12  # a word this far below the reference score has weight 1/2
MAX_ALPHABET_SIZE = 64  # letters of a larger alphabet share buckets, to keep the arrays small
CACHE_SIZE = 50_000  # slot patterns per cache

FloatArray = NDArray[np.float32]
FixedLetters = tuple[tuple[int, str], ...]  # (position, letter) pairs


class MatchEstimate(NamedTuple):
    weighted_count: float  # the sum of the weights of the matching words
    letter_distribution: FloatArray  # for each open cell, the probability of each letter


class WordStatistics:
    """Statistics of the words that a `Fill` allows. A slot is given as its cell values."""

    def __init__(self, fill: Fill) -> None:
        self.lexicon = compile_model(Fill(Grid.empty(1, 1), fill.words)).lexicon
        self.alphabet_size = min(len(self.lexicon.alphabet), MAX_ALPHABET_SIZE)
        self._min_score = fill.min_score
        self._banned = [self.lexicon.encode(word) for word in fill.banned]
        self._reference_score = min(DEFAULT_SCORE, max(fill.words.scores.values(), default=0))
        self._get_matching_ranks = lru_cache(CACHE_SIZE)(self._find_matching_ranks)
        self.estimate_matches = lru_cache(CACHE_SIZE)(self._estimate_matches)
        self.count_matches = lru_cache(CACHE_SIZE)(self._count_matches)
        self._get_scarce_spans = lru_cache(CACHE_SIZE)(self._find_scarce_spans)

    def has_letter(self, letter: str) -> bool:
        """Return whether some word may contain `letter`. A rebus is left to the fill engine."""
        return (
            letter.startswith("[") or self.lexicon.encode(letter) in self.lexicon.symbol_by_letter
        )

    def _count_matches(self, cells: tuple[str, ...]) -> int:
        return len(self._get_matching_ranks(*_parse_slot(cells)[:2]))

    def iter_scarce_slots(
        self,
        grid: Grid,
        lane: Line,
        min_length: int,
        min_matches: int,
        user_words: Sequence[str] = (),
    ) -> Iterator[Line]:
        """Yield the possible slots of `lane` that too few listed words and no `user_words` fit."""
        cells = tuple([grid.cells[cell] for cell in lane])
        for span in self._get_scarce_spans(cells, min_length, min_matches):
            if not any(fits_line(word, grid, lane[span]) for word in user_words):
                yield lane[span]

    def _find_scarce_spans(
        self, cells: tuple[str, ...], min_length: int, min_matches: int
    ) -> list[slice]:
        """Return the block-free spans of a row or column that have too few matching words.

        A span with an open cell needs `min_matches` words, and a complete span needs one.
        """
        spans = ((span, cells[span]) for span in iter_slices(len(cells), min_length))
        return [
            span
            for span, span_cells in spans
            if BLOCK not in span_cells
            and self.count_matches(span_cells) < (min_matches if OPEN in span_cells else 1)
        ]

    def compute_weights(self, scores: NDArray[np.float64] | float) -> NDArray[np.float64]:
        """Map `scores` to word weights: 1 from the reference score up, decaying below it."""
        score_difference = np.clip(scores - self._reference_score, -DEFAULT_SCORE, 0)
        weights: NDArray[np.float64] = np.exp2(score_difference / WEIGHT_HALVING_POINTS)
        return weights

    def _find_matching_ranks(self, length: int, fixed_letters: FixedLetters) -> NDArray[np.intp]:
        table = self.lexicon.get_table(length)
        if not fixed_letters:
            ranks = np.arange(table.select_by_min_score(self._min_score).bit_length())
            banned = table.to_bitset(word for word in self._banned if len(word) == length)
            return np.setdiff1d(ranks, list(list_members(banned))) if banned else ranks
        ranks = self._get_matching_ranks(length, fixed_letters[:-1])
        (position, letter) = fixed_letters[-1]
        symbol = self.lexicon.symbol_by_letter.get(self.lexicon.encode(letter), 0)
        return ranks.compress(table.matrix[position].take(ranks) == symbol)

    def _estimate_matches(self, cells: tuple[str, ...]) -> MatchEstimate:
        length, fixed_letters, open_positions = _parse_slot(cells)
        table = self.lexicon.get_table(length)
        ranks = self._get_matching_ranks(length, fixed_letters)
        if not len(ranks):
            return MatchEstimate(0, np.zeros((len(open_positions), self.alphabet_size), np.float32))
        sample = ranks[:: math.ceil(len(ranks) / SAMPLE_SIZE)]
        weights = self.compute_weights(table.score_array.take(sample))
        symbols = table.matrix.take(sample, 1) % self.alphabet_size
        histograms = np.array(
            [
                np.bincount(symbols[position], weights, self.alphabet_size)
                for position in open_positions
            ]
        )
        distribution = (
            (histograms / weights.sum()).astype(np.float32).reshape(-1, self.alphabet_size)
        )
        return MatchEstimate(len(ranks) * float(weights.mean()), distribution)


def _parse_slot(cells: tuple[str, ...]) -> tuple[int, FixedLetters, list[int]]:
    """Expand the rebuses in `cells`. Return the length, fixed letters and open positions."""
    text = "".join(cells)
    letters = split_into_cells(expand_rebuses(text)) if "[" in text else cells
    fixed_letters = tuple(
        [(position, letter) for position, letter in enumerate(letters) if letter != OPEN]
    )
    return (
        len(letters),
        fixed_letters,
        [position for position, letter in enumerate(letters) if letter == OPEN],
    )
