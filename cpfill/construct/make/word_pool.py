"""The words from which a blackout puzzle is generated, and the spans in which they fit."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import NamedTuple

from cpfill.construct.make.classroom import is_fit_for_classroom
from cpfill.formats.wordlists.builtin import COMMON_SCORE
from cpfill.formats.wordlists.offensive import load_flagged_words, load_offensive_words
from cpfill.jobs import MIN_BLACKOUT_WORD_LENGTH
from cpfill.model.bitsets import get_lowest_member
from cpfill.model.compile.common import iter_segments
from cpfill.model.lexicon import Lexicon
from cpfill.puzzle.grid import Grid, Line
from cpfill.puzzle.letters import count_cells
from cpfill.puzzle.words import WordList

MIN_COMMON_WORDS = 1000  # with this many common words, the list's other words are not used
MAX_POOL_SIZE = 40_000  # a random sample of a longer list is as good, and faster to index
FILLER_SAMPLE_SIZE = 2000  # words whose letters determine the filler distribution


class WordSpan(NamedTuple):
    """Consecutive cells that a word could occupy."""

    line: Line
    ends: Line  # the cells just before and after it
    down: bool


class WordPool:
    """Random access to words and spans. Words are encoded with one character per cell."""

    def __init__(
        self, grid: Grid, words: WordList, required_words: Sequence[str], rng: Random
    ) -> None:
        self.grid, self._rng = grid, rng
        pool = _select_words(words, max(grid.height, grid.width))
        # Shuffled, so that the first match after a random rank is a random word.
        pool = rng.sample(pool, min(len(pool), MAX_POOL_SIZE))
        self.lexicon = Lexicon(dict.fromkeys([*pool, *required_words], 1))
        self.required_words = [self.lexicon.encode(word) for word in required_words]
        # A short list is the user's own choice of words, which may be on any subject.
        self._exempt_words = set(
            self.required_words if len(words) >= MIN_COMMON_WORDS else self.lexicon.scores
        )
        self.count_by_length = Counter(map(len, self.lexicon.scores))
        self._spans_by_length: dict[int, list[WordSpan]] = {}

    @cached_property
    def filler_letters(self) -> str:
        """A multiset of letters with the frequencies of the word list."""
        return "".join(list(self.lexicon.scores)[:FILLER_SAMPLE_SIZE])

    def list_spans(self, length: int) -> list[WordSpan]:
        """Return every span of `length` cells, shuffled and rotated by a new random offset."""
        if length not in self._spans_by_length:
            self._spans_by_length[length] = [
                WordSpan(line, ends, self.grid.get_direction(line) == "down")
                for slot in self.grid.slots
                for line, ends in iter_segments(slot, length)
            ]
            self._rng.shuffle(self._spans_by_length[length])
        spans = self._spans_by_length[length]
        start = self._rng.randrange(len(spans) or 1)
        return spans[start:] + spans[:start]

    def sample_word(
        self, line: Line, letters: Mapping[int, str], used_words: Collection[str]
    ) -> str | None:
        """Return a random word that matches `letters` in `line` and is not in `used_words`.

        Only the sampled words are checked for fitness, because that is slow for a whole list.
        """
        table, symbol = self.lexicon.get_table(len(line)), self.lexicon.symbol_by_letter
        matches = table.all_words
        for position, cell in enumerate(line):
            if cell in letters:
                matches &= table.index[position][symbol[letters[cell]]]
        while matches:
            start = self._rng.randrange(len(table.words))
            # the next match, wrapping round
            rank = get_lowest_member(matches >> start << start or matches)
            if (word := table.words[rank]) not in used_words and (
                word in self._exempt_words or is_fit_for_classroom(self.lexicon.decode(word))
            ):
                return word
            matches ^= 1 << rank
        return None

    def get_side_cells(self, cell: int, down: bool) -> list[int]:
        """Return the neighbours of `cell` perpendicular to a word's direction."""
        width, size = self.grid.width, len(self.grid.cells)
        if down:
            return [cell + step for step in (-1, 1) if 0 <= cell % width + step < width]
        return [cell + step for step in (-width, width) if 0 <= cell + step < size]


def _select_words(words: WordList, max_length: int) -> list[str]:
    """Exclude words that score 0, offensive words, and rare or flagged ones if enough remain."""
    scores, offensive = words.scores, load_flagged_words()
    common = [
        word for word, score in scores.items() if score >= COMMON_SCORE and word not in offensive
    ]
    pool = (
        common
        if len(common) >= MIN_COMMON_WORDS
        else [word for word in scores if scores[word] > 0 and word not in load_offensive_words()]
    )
    return [word for word in pool if MIN_BLACKOUT_WORD_LENGTH <= count_cells(word) <= max_length]
