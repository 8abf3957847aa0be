"""Place puzzles, and the three rules for how their words may meet."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

from cpfill.errors import InputError
from cpfill.formats.read import read_crossword
from cpfill.formats.source import DEFAULT_DIALECT, Dialect, FilePath
from cpfill.formats.wordlists.read import read_words
from cpfill.jobs.arguments import WordSource, set_fields, to_word_list, validate_word_lengths
from cpfill.puzzle.formatting import tallied
from cpfill.puzzle.grid import Grid, GridSource, Size, reject_wildcards
from cpfill.puzzle.letters import count_cells
from cpfill.puzzle.words import WordList
lazy from cpfill import Solver

MIN_FILL_IN_RATIO = 0.75  # fraction of slots with a matching word that indicates a fill-in


class PlaceRule(StrEnum):
    FREE = "free"
    SLOTS = "slots"
    CRISSCROSS = "crisscross"

    @classmethod
    def from_name(cls, name: str) -> PlaceRule:
        if name not in list(cls):
            raise InputError(t"`rule` must be one of {', '.join(cls)}, got {name!r}")
        return cls(name)


def _infer_rule(grid: Grid, words: tuple[str, ...]) -> PlaceRule:
    """Return SLOTS if the word lengths equal the slot lengths, else FREE. Raise on a near match."""
    slots, lengths = Counter(map(len, grid.slots)), Counter(map(count_cells, words))
    if slots == lengths:
        return PlaceRule.SLOTS
    if slots and (slots & lengths).total() >= MIN_FILL_IN_RATIO * slots.total():
        mismatches = (
            f"{length} letters: {tallied(slots[length], 'slot')} "
            f"but {tallied(lengths[length], 'word')}"
            for length in sorted(slots | lengths)
            if slots[length] != lengths[length]
        )
        raise InputError(
            t"this looks like a fill-in, but words and "
            t"slots do not match ({'; '.join(mismatches)}). "
            t"Correct the list, or give `rule` free to place the words anywhere"
        )
    return PlaceRule.FREE


@dataclass(frozen=True, init=False)
class Place:
    """Place every word in the grid.

    Args:
        grid: The grid, with any given letters.
        words: The words, a word list or a path.
        rule: "free", "slots" or "crisscross". None infers it from the grid.

    Raises:
        InputError: There are no words, a word has one letter, `rule` is unknown, or `rule` is None
            and the words nearly match the slots.
    """

    grid: Grid
    words: tuple[str, ...]
    rule: PlaceRule
    word_list: WordList = field(init=False, compare=False, repr=False)  # for its clues and title

    def __init__(self, grid: GridSource, words: WordSource, rule: str | None = None) -> None:
        grid, word_list = reject_wildcards(Grid.of(grid), "place"), _load_word_list(words)
        placed_words = get_words_to_place(word_list)
        place_rule = PlaceRule.from_name(rule) if rule else _infer_rule(grid, placed_words)
        set_fields(self, grid=grid, words=placed_words, rule=place_rule, word_list=word_list)

    @classmethod
    def read(
        cls,
        path: FilePath,
        words: WordSource = None,
        rule: str | None = None,
        *,
        dialect: Dialect = DEFAULT_DIALECT,
    ) -> Self:
        """Read a place puzzle from a file.

        Args:
            path: The puzzle file.
            words: Words to append to those on the file's last line.
            rule: As in the constructor.
            dialect: How the files are decoded.

        Returns:
            The puzzle.

        Raises:
            InputError: A file is unreadable or invalid, or the constructor rejects the values.
        """
        crossword = read_crossword(path, dialect)
        word_list = _load_word_list(words, dialect)
        puzzle = cls(crossword.grid, (*crossword.words, *word_list.ordered_words), rule)
        set_fields(puzzle, word_list=word_list)
        return puzzle

    @classmethod
    def empty(
        cls,
        words: WordSource,
        size: Size | None = None,
        rule: str | None = None,
        seed: int = 0,
        dialect: Dialect = DEFAULT_DIALECT,
    ) -> Self:
        """Create a place puzzle with an empty grid.

        Args:
            words: As in the constructor.
            size: (rows, columns), "15x21" or the side of a square. None searches for a size that
                fits.
            rule: As in the constructor, but None means "crisscross".
            seed: The random seed of the search for a size.
            dialect: How a word list file is decoded.

        Returns:
            The puzzle.

        Raises:
            InputError: `words`, `size` or `rule` is invalid.
        """
        word_list, rule = _load_word_list(words, dialect), rule or PlaceRule.CRISSCROSS
        grid = Grid.from_size(size) if size else Solver(seed=seed).grid_for(word_list, rule)
        return cls(grid, word_list, rule)

    def with_words(self, words: Iterable[str], grid: Grid | None = None) -> Self:
        """Return a copy with `words` and optionally `grid`, keeping the rule and the clues."""
        puzzle = replace(self, grid=grid or self.grid, words=tuple(words))
        set_fields(puzzle, word_list=self.word_list)
        return puzzle

    @property
    def word_counts(self) -> Counter[str]:
        """The number of placements of each word. The free rule ignores duplicates."""
        return Counter(dict.fromkeys(self.words, 1) if self.rule == PlaceRule.FREE else self.words)


def get_words_to_place(words: WordSource) -> tuple[str, ...]:
    """Return the validated words in input order, including duplicates."""
    return validate_word_lengths(tuple(_load_word_list(words).ordered_words))


def _load_word_list(words: WordSource, dialect: Dialect = DEFAULT_DIALECT) -> WordList:
    """Load `words`. None is an empty list here, and an ambiguous line is an error."""
    if isinstance(words, str | os.PathLike):
        return read_words(words, dialect=dialect, to_place=True)
    return to_word_list(() if words is None else words).prepare_for_placement()
