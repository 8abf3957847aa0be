"""Word lists: words with scores and optional clues."""

import math
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral, Real
from string import ascii_uppercase
from typing import Self

from cpfill.errors import InputError
from cpfill.puzzle.letters import (
    enclose_number_signs,
    expand_rebuses,
    normalize_phrase,
    split_into_cells,
    to_upper_case,
)

MAX_SCORE = 1e300  # means are floats
DEFAULT_SCORE = 50
MAX_PLACE_LIST_LINES = 2000  # longer lists skip the processing that only `place` needs
FILE_SUFFIXES = (".txt", ".csv", ".xlsx", ".ods", ".tsv", ".dict", ".words", ".puz", ".ipuz")


class ClueMap(dict[str, str]):
    """Maps each word to its last clue. `get_all_clues` also returns a repeated word's others."""

    def __init__(self) -> None:
        super().__init__()
        self._all_clues: dict[str, list[str]] = {}

    def add_list(self, pairs: Sequence[tuple[str, str]]) -> None:
        """Add one list's (word, clue) pairs, replacing the clues that earlier lists gave them."""
        latest = {word: clue for word, clue in pairs if clue}
        self._all_clues = {
            word: texts for word, texts in self._all_clues.items() if word not in latest
        }
        for word, clue in pairs if len(pairs) <= MAX_PLACE_LIST_LINES else ():
            if clue:
                self._all_clues.setdefault(word, []).append(clue)
        self.update(latest)

    def get_all_clues(self, word: str) -> list[str]:
        """Return the clues of `word`, in list order."""
        clues = self._all_clues.get(word, [])
        return clues if clues[-1:] == [self[word]] else [self[word]]


@dataclass(frozen=True, eq=False, repr=False)
class WordList:
    """An immutable list of normalized words. Create one with `WordList.of` or `read_words`."""

    scores: Mapping[str, int]  # every word, once
    ordered_words: Sequence[str]  # input order, with duplicates, which `place` uses once each
    clues: Mapping[str, str] = field(default_factory=dict)
    name: str = "the word list"
    raw_phrases: Sequence[str] = ()  # `ordered_words` before normalization, if any differ
    title: str = ""  # the file's title line
    number_clues: Mapping[str, str] = field(default_factory=dict)  # scores that may be clues
    # one for each line with more than one possible reading
    ambiguity_errors: Iterable[InputError] = ()
    personal_words: frozenset[str] = frozenset()  # the words that the user's personal list scored

    @classmethod
    def of(cls, words: Iterable[str] | Mapping[str, int]) -> Self:
        """Create a word list.

        Args:
            words: Words or phrases, which score 50, or a mapping from them to scores.

        Returns:
            The list, with each phrase in its grid form.

        Raises:
            InputError: A phrase is not a valid word, or a score is too large.
            TypeError: A word is not a string, or a score is not a number.
        """
        if isinstance(words, Mapping):
            normalized = normalize_phrases(words)
            if not all(
                isinstance(score, int | Real) and score == score for score in words.values()
            ):
                raise TypeError("`words` must map each word to a numeric score")
            if any(MAX_SCORE < abs(score) < math.inf for score in words.values()):
                raise InputError(t"`words` must have scores of magnitude <= {MAX_SCORE:g}")
            return cls(dict(zip(normalized, words.values(), strict=True)), normalized)
        phrases = tuple(words) if isinstance(words, Iterator) else words
        normalized = normalize_phrases(phrases)
        original_phrases = () if isinstance(phrases, str) else tuple(map(str, phrases))
        return cls(
            dict.fromkeys(normalized, DEFAULT_SCORE), normalized, raw_phrases=original_phrases
        )

    @cached_property
    def phrases(self) -> Mapping[str, str]:
        """The original spelling of each word that differs from its grid form, such as ICE CREAM."""
        pairs = zip(self.ordered_words, map(to_upper_case, self.raw_phrases), strict=False)
        return {word: " ".join(phrase.split()) for word, phrase in pairs if phrase.strip() != word}

    def merge_with_min_score(self, others: WordList, min_score: int) -> Self:
        """Return the list plus the words and clues of `others`, raised to `min_score`.

        The personal list's scores are not raised.
        """
        raised_scores = {
            word: min_score
            for word in others.scores
            if self.scores.get(word, 0) < min_score and word not in self.personal_words
        }
        if not raised_scores and not others.clues:
            return self
        added = [word for word in raised_scores if word not in self.scores]
        return replace(
            self,
            scores={**self.scores, **raised_scores},
            ordered_words=[*self.ordered_words, *added],
            clues={**self.clues, **others.clues},
        )

    def prepare_for_placement(self) -> Self:
        """Prepare for `place`: raise on an ambiguous line, and treat numbers as clues."""
        for error in self.ambiguity_errors:
            raise error
        if not self.number_clues:
            return self
        clues = {**self.number_clues, **self.clues} if self.clues else self.number_clues
        return replace(self, clues=clues, number_clues={})

    @cached_property
    def alphabet(self) -> tuple[str, ...]:
        """A to Z or, if most words have other letters, every letter that the words have."""
        if 2 * sum(map(str.isascii, self.scores)) >= len(self.scores):
            return tuple(ascii_uppercase)
        used_cells = {
            cell for word in self.scores for cell in split_into_cells(expand_rebuses(word))
        }
        return tuple(sorted(cell for cell in used_cells if cell[0].isalpha()))

    def __contains__(self, word: object) -> bool:
        return word in self.scores

    def __len__(self) -> int:
        return len(self.scores)

    def __repr__(self) -> str:
        return f"<WordList of {len(self):,} words>"


def normalize_phrases(phrases: Iterable[str], parameter_name: str = "words") -> tuple[str, ...]:
    """Return the grid form of each phrase. A single string is split on whitespace."""
    if isinstance(phrases, bytes) or not isinstance(phrases, Iterable):
        raise TypeError(
            f"`{parameter_name}` must be a list of strings, got {reprlib.repr(phrases)}"
        )
    words = []
    for phrase in phrases.split() if isinstance(phrases, str) else phrases:
        if not isinstance(phrase, str | Integral):  # a fill-in's words may be numbers
            raise TypeError(f"`{parameter_name}` must contain strings, got {reprlib.repr(phrase)}")
        word = normalize_phrase(enclose_number_signs(str(phrase)))
        if str(phrase).lower().endswith(FILE_SUFFIXES):
            raise InputError(f"{str(phrase)!r} is a file name, but a word is expected")
        if word is None:
            raise InputError(f"{phrase!r} cannot be a word: use letters and digits")
        words.append(word)
    return tuple(words)
