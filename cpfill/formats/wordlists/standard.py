"""The installed standard word list: a plain .dict in the user's data directory, and its index."""

from collections import defaultdict
from pathlib import Path

from platformdirs import user_data_path

from cpfill.cache import CacheTable, load_or_build_table
from cpfill.errors import InputError
from cpfill.puzzle.score_index import IndexedWords, PackedWords, ScoreIndex
from cpfill.puzzle.words import WordList
lazy from cpfill.formats.wordlists.read import read_words

STANDARD_NAME = "the standard list"


def get_data_path(name: str) -> Path:
    """Return the path of file `name` in the user's data directory."""
    try:
        return user_data_path("cpfill", appauthor=False) / name
    except RuntimeError:
        raise InputError("there is no home directory for word lists: set XDG_DATA_HOME") from None


def get_standard_path() -> Path:
    return get_data_path("standard.dict")


def standard_words() -> WordList:
    """Return the standard word list, without the personal list.

    Returns:
        The list that `install_words` stored, with scores from 0 to 100.

    Raises:
        InputError: The list is not installed, or its file is unreadable.
    """
    path = get_standard_path()
    if not path.is_file():
        raise InputError(f"{STANDARD_NAME} is not installed: run 'cpfill words install'")
    table = load_or_build_table("standard", [Path(__file__), path], lambda: _build_index(path))
    packed: PackedWords = defaultdict(dict)
    for key, words in table.items():
        length, score = map(int, key.split())
        packed[length][score] = words
    scores = ScoreIndex(packed)
    return WordList(scores, IndexedWords(scores), name=STANDARD_NAME)


def _build_index(path: Path) -> CacheTable:
    """Group the words by "length score"."""
    groups = defaultdict(list)
    for word, score in sorted(read_words(path).scores.items()):
        if not (word.isascii() and word.isalpha()):
            raise InputError(f"{word} is not spelled with A to Z: use the personal list", str(path))
        groups[len(word), score].append(word)
    return {f"{length} {score}": " ".join(words) for (length, score), words in groups.items()}
