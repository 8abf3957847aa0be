"""The setter's default list: CPFILL_WORDS, standard or built-in, under the personal list."""

import fnmatch
import os
import re
from contextlib import suppress
from dataclasses import replace

from cpfill.errors import InputError, check_type
from cpfill.formats.source import DEFAULT_DIALECT, Dialect, quote_input
from cpfill.formats.wordlists.personal import (
    get_personal_path,
    layer_personal_scores,
    read_personal_scores,
)
from cpfill.formats.wordlists.read import read_words
from cpfill.formats.wordlists.standard import get_standard_path, standard_words
from cpfill.puzzle.letters import SEPARATOR_PATTERN
from cpfill.puzzle.words import WordList
lazy from cpfill.formats.wordlists.builtin import builtin_words


def list_environment_files() -> list[str]:
    """Return the paths in CPFILL_WORDS, separated as in PATH."""
    paths = os.environ.get("CPFILL_WORDS", "").split(os.pathsep)
    files = [os.path.expanduser(name) for name in paths if name]
    for file in files:
        if not os.path.exists(file):
            raise InputError("word list in CPFILL_WORDS does not exist", file)
    return files


def list_installed_files() -> list[str]:
    """Return the paths of the standard list and the personal list, where they exist."""
    with suppress(InputError):  # the user has no data directory
        return [str(path) for path in (get_standard_path(), get_personal_path()) if path.exists()]
    return []


def is_standard_list_installed() -> bool:
    return any(path == str(get_standard_path()) for path in list_installed_files())


def default_words(dialect: Dialect = DEFAULT_DIALECT) -> WordList:
    """Return the list that the setter's commands use when they are given none.

    Args:
        dialect: How the lists in CPFILL_WORDS are read, and the personal list's letter rules.

    Returns:
        The lists in CPFILL_WORDS, or else the standard list if it is installed, or else the
        built-in list, with the personal list layered over it. Its `name` says which.

    Raises:
        InputError: A list is missing, unreadable or invalid.
    """
    if files := list_environment_files():
        words = read_words(*files, dialect=dialect)
        words = replace(words, name=f"the lists in CPFILL_WORDS: {', '.join(files)}")
    elif is_standard_list_installed():
        words = standard_words()
    else:
        words = builtin_words()
    scores = read_personal_scores(dialect) if list_installed_files() else {}
    return layer_personal_scores(words, scores)


def search_words(
    pattern: str, words: WordList, dialect: Dialect = DEFAULT_DIALECT
) -> list[tuple[str, int]]:
    """Find the words that match a pattern.

    Args:
        pattern: Letters, with `?`, `.` or `_` for any one letter, and `*` for any number.
        words: The list to search.
        dialect: The letter rules.

    Returns:
        (word, score) pairs, by descending score and then alphabetically.

    Raises:
        InputError: `pattern` has another symbol.
    """
    check_type("pattern", pattern, str, "a string")
    check_type("words", words, WordList, "a WordList")
    glob = dialect.normalize_words(SEPARATOR_PATTERN.sub("", re.sub("[._]", "?", pattern)))
    if not re.fullmatch(r"[\w?*]+", glob):
        raise InputError(f"a pattern must have only letters, ? and *, got {quote_input(pattern)}")
    matches = [(word, words.scores[word]) for word in fnmatch.filter(words.scores, glob)]
    return sorted(matches, key=lambda match: (-match[1], match[0]))
