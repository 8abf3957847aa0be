"""Matching of plain words against rebus cells: SWEETHEART fits `-----[HEART]` as SWEET[HEART].

A *spelling* is a word as it is stored in a line of cells. All puzzle types use this module.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

lazy import regex

from cpfill.puzzle.grid import OPEN, Grid, Line
from cpfill.puzzle.letters import expand_rebuses, split_into_cells


def get_rebuses(cells: Iterable[str]) -> frozenset[str]:
    return frozenset(cell for cell in cells if cell.startswith("["))


def may_use_rebus(word: str, cells: Iterable[str]) -> bool:
    """Return whether `word` is plain and contains the text of a rebus among `cells`."""
    return "[" not in word and any(expand_rebuses(rebus) in word for rebus in get_rebuses(cells))


def find_spellings(pattern: tuple[str, ...], words: Iterable[str]) -> dict[str, str]:
    """Map each plain word that matches `pattern` to its spelling. An open cell takes one letter."""
    longest = max((expand_rebuses(cell) for cell in pattern if cell != OPEN), key=len, default="")
    matcher, spellings = _compile_pattern(pattern), {}
    for word in words:
        if longest in word and (match := matcher.fullmatch(word)):
            letters = iter(match.groups())
            spellings[word] = "".join(next(letters) if c == OPEN else c for c in pattern)
    return spellings


def spell_in_line(word: str, grid: Grid, line: Line) -> Sequence[str] | None:
    """Return the cells of `line` with `word` written in, or None on a conflict."""
    letters, cells = split_into_cells(word), grid.cells
    if len(letters) == len(line) and all(
        cells[cell] in (OPEN, letter) for cell, letter in zip(line, letters, strict=True)
    ):
        return letters
    if len(letters) < len(line) or "[" not in grid.get_text(line):
        return None
    spelling = find_spellings(tuple(cells[cell] for cell in line), [word]).get(word)
    return None if spelling is None else split_into_cells(spelling)


def fits_line(word: str, grid: Grid, line: Line) -> bool:
    """Return whether `word` matches the length and given letters of `line`, including rebuses."""
    return spell_in_line(word, grid, line) is not None


@lru_cache(maxsize=1024)
def _compile_pattern(pattern: tuple[str, ...]) -> regex.Pattern[str]:
    parts = (r"([^\W_]\p{M}*+)" if c == OPEN else re.escape(expand_rebuses(c)) for c in pattern)
    return regex.compile("".join(parts))
