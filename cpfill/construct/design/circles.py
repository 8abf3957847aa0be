"""Circles in theme phrases. Parentheses enclose the circled letters: lo(b)(r)(i)(e)f."""

import re
from collections.abc import Iterable, Mapping
from itertools import accumulate

from cpfill.formats.source import DEFAULT_DIALECT, Dialect
from cpfill.formats.wordlists.read import parse_words
from cpfill.puzzle.grid import Grid
from cpfill.puzzle.letters import expand_rebuses, normalize_phrase
from cpfill.puzzle.words import WordList, normalize_phrases

CIRCLED_PATTERN = re.compile(r"\(([^()]+)\)(?![^\[]*\])")  # parentheses outside a rebus


def parse_theme(
    phrases: Iterable[str], dialect: Dialect = DEFAULT_DIALECT
) -> tuple[list[str], WordList]:
    """Normalize typed theme phrases, which may have circled letters in parentheses.

    Args:
        phrases: The phrases. A single string is split on whitespace.
        dialect: The letter rules.

    Returns:
        The `theme` argument for `design`, and a list of the words with their word breaks.

    Raises:
        InputError: A phrase is not a valid word.
    """
    phrases = phrases.split() if isinstance(phrases, str) else list(phrases)
    words = parse_words([CIRCLED_PATTERN.sub(r"\1", phrase) for phrase in phrases], dialect)

    def normalize_part(part: str) -> str:
        has_letters = any(map(str.isalnum, part)) or "[" in part
        return parse_words([part], dialect).ordered_words[0] if has_letters else ""

    theme = []
    for phrase, word in zip(phrases, words.ordered_words, strict=True):
        parts = list(map(normalize_part, CIRCLED_PATTERN.split(phrase)))
        parts[1::2] = [part and f"({part})" for part in parts[1::2]]
        theme.append("".join(parts) if len(parts) > 1 else word)
    return theme, words


def split_circles(theme: Iterable[str]) -> tuple[tuple[str, ...], dict[str, set[int]]]:
    """Return the theme words, and the offsets of the circled characters by expanded word."""
    phrases = theme.split() if isinstance(theme, str) else theme
    if isinstance(phrases, bytes) or not isinstance(phrases, Iterable):
        return normalize_phrases(phrases, "theme"), {}  # raises TypeError
    words, offsets = list[str](), {}
    for phrase in phrases:
        parts = CIRCLED_PATTERN.split(phrase) if isinstance(phrase, str) else []
        words += normalize_phrases(["".join(parts) if parts else phrase], "theme")
        ends = list(accumulate(len(expand_rebuses(normalize_phrase(part) or "")) for part in parts))
        offsets[expand_rebuses(words[-1])] = {
            offset
            for start, end in zip(ends[::2], ends[1::2], strict=False)
            for offset in range(start, end)
        }
    return tuple(words), offsets


def find_circled_cells(grid: Grid, offsets: Mapping[str, set[int]]) -> frozenset[int]:
    """Return the cells of `grid` that hold the circled characters. See `split_circles`."""
    cells = set[int]()
    for slot in grid.slots:
        cell_by_offset = [cell for cell in slot for _ in expand_rebuses(grid.cells[cell])]
        word = expand_rebuses(grid.get_text(slot))
        cells.update(cell_by_offset[offset] for offset in offsets.get(word, ()))
    return frozenset(cells)
