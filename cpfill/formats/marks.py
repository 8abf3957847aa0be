"""The stored form of a crossword's marks: its locks, banned words and chosen symmetry.

Each mark is a named list of strings. ipuz stores the list in an extension field. The other formats
store it as one line of text.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from cpfill.errors import InputError
from cpfill.formats.crossword import Crossword
from cpfill.formats.source import quote_input
from cpfill.puzzle.grid import CELL_NAME_PATTERN
from cpfill.puzzle.letters import normalize_phrase, to_upper_case
from cpfill.puzzle.style import Symmetry

MARK_NAMES = ("locked", "locked-cells", "unlocked-repeats", "banned", "symmetry")
IPUZ_MARK_FIELDS = {name: f"cpfill:{name}" for name in MARK_NAMES}
# The prefix distinguishes a mark from a setter's own note, such as "Symmetry: diagonal".
MARK_HEADERS = {name: f"cpfill-{name}" for name in MARK_NAMES}
EMPTY_LIST = "-"
ITEM_PATTERN = re.compile(r"(?:\[[^\[\]]*\]|[^\s,])+")  # a rebus may contain a separator


def get_marks(crossword: Crossword) -> dict[str, list[str]]:
    """Return the marks that `crossword` has, by name. An empty "locked" list is a mark too."""
    grid = crossword.grid
    marks = {
        "locked-cells": list(map(grid.get_cell_name, sorted(crossword.locked_cells))),
        "unlocked-repeats": [
            grid.get_slot_name(slot) for slot in grid.slots if slot in crossword.unlocked_repeats
        ],
        "banned": list(crossword.banned),
        "symmetry": [str(crossword.symmetry)] if crossword.symmetry else [],
    }
    locked = {} if crossword.locked is None else {"locked": sorted(crossword.locked)}
    return locked | {name: items for name, items in marks.items() if items}


def apply_marks(crossword: Crossword, marks: Mapping[str, Sequence[str]]) -> Crossword:
    """Return `crossword` with `marks`. A cell that no longer holds a letter loses its lock."""
    grid, cell_names = crossword.grid, set(map(str.upper, marks.get("locked-cells", ())))
    symmetry = " ".join(marks.get("symmetry", ())).lower()
    if symmetry not in ("", *Symmetry):
        expected = ", ".join(Symmetry)
        raise InputError(
            f"the saved symmetry must be one of {expected}, got {quote_input(symmetry)}"
        )
    if invalid_names := [name for name in cell_names if not CELL_NAME_PATTERN.fullmatch(name)]:
        name = quote_input(min(invalid_names))
        raise InputError(f"a locked cell must have the form R4C5, got {name}")
    repeats = set(marks.get("unlocked-repeats", ()))
    return replace(
        crossword,
        locked=frozenset(map(to_upper_case, marks["locked"])) if "locked" in marks else None,
        locked_cells=frozenset(
            cell
            for cell, value in enumerate(grid.cells if cell_names else ())
            if value in grid.letters and grid.get_cell_name(cell) in cell_names
        ),
        unlocked_repeats=frozenset(
            slot for slot in (grid.slots if repeats else ()) if grid.get_slot_name(slot) in repeats
        ),
        symmetry=Symmetry(symmetry) if symmetry else None,
    ).with_bans(map(_parse_banned_word, marks.get("banned", ())))


def _parse_banned_word(text: str) -> str:
    if (word := normalize_phrase(text)) is None:
        raise InputError(
            f"a banned word must have only letters and digits, got {quote_input(text)}"
        )
    return word


def format_mark_headers(
    crossword: Crossword, header_names: Mapping[str, str] = MARK_HEADERS
) -> dict[str, str]:
    """Return each mark of `crossword` as one line of text, by header name."""
    marks = get_marks(crossword)
    return {header_names[name]: " ".join(items) or EMPTY_LIST for name, items in marks.items()}


def pop_mark_headers(
    headers: dict[str, str], header_names: Mapping[str, str] = MARK_HEADERS
) -> dict[str, list[str]]:
    """Remove the marks from `headers`, whose keys are in lower case, and return them parsed."""
    return {
        name: [item for item in ITEM_PATTERN.findall(headers.pop(header)) if item != EMPTY_LIST]
        for name, header in header_names.items()
        if header in headers
    }
