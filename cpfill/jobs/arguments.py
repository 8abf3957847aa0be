"""Argument conversion and validation shared by the four puzzle types."""

import os
from collections.abc import Iterable, Mapping

from cpfill.errors import InputError
from cpfill.formats.source import DEFAULT_DIALECT, Dialect, FilePath
from cpfill.formats.wordlists.read import read_words
from cpfill.puzzle.letters import count_cells, expand_rebuses
from cpfill.puzzle.words import WordList, normalize_phrases
lazy from cpfill.formats.wordlists.builtin import builtin_words

# A string is always a file's path. None is the built-in list.
WordSource = WordList | FilePath | Iterable[str] | Mapping[str, int] | None


def to_word_list(words: WordSource, dialect: Dialect = DEFAULT_DIALECT) -> WordList:
    if words is None:
        return builtin_words()
    if isinstance(words, str | os.PathLike):
        return read_words(words, dialect=dialect)
    return words if isinstance(words, WordList) else WordList.of(words)


def set_fields(puzzle: object, **fields: object) -> None:
    """Assign `fields` to a frozen dataclass instance."""
    vars(puzzle).update(fields)


def normalize_required_words(words: Iterable[str]) -> tuple[str, ...]:
    """Deduplicate `words` and expand their rebuses, since any rebus spelling satisfies them."""
    return tuple(dict.fromkeys(map(expand_rebuses, normalize_phrases(words, "required"))))


def validate_word_lengths(words: tuple[str, ...]) -> tuple[str, ...]:
    if not words:
        raise InputError(t"no words to place: name them, or give a file as `words`")
    for word in words:
        if count_cells(word) < 2:
            raise InputError(f"{word} has one letter, but a word must have at least 2")
    return words
