"""Merge a solution board into its source crossword.

All input data is kept unless the board invalidates it: a clue is kept only if its entry has the
same cells and letters. Dropped clues are logged.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import cycle

from cpfill.formats.crossword import PUZ_FIELD, Clue, Crossword
from cpfill.formats.grid_edit import clear_clue, replace_grid, sort_clues
from cpfill.formats.locks import find_answer_slots, list_locks, replace_locks
from cpfill.formats.renumbering import has_missing_reference
from cpfill.puzzle.board import Board
from cpfill.puzzle.formatting import format_list
from cpfill.puzzle.grid import BLOCK, OPEN, Grid, Line
from cpfill.puzzle.letters import format_enumeration, get_listed_form
from cpfill.puzzle.words import ClueMap

log = logging.getLogger(__name__)

SOLUTION_FIELDS = ("answer", "answers", "explanation")  # ipuz fields


def merge_board(
    crossword: Crossword, board: Board, clues: Mapping[str, str], close_open: bool
) -> Crossword:
    """Return `crossword` filled with `board`. If `close_open`, open cells become blocks.

    `clues` maps words to the clues for entries that have none.
    """
    old_grid = crossword.grid
    cells = [BLOCK if close_open and cell == OPEN else cell for cell in board.cells]
    # the solver chose the size
    if (board.height, board.width) != (old_grid.height, old_grid.width):
        old_grid = Grid.empty(board.height, board.width)
        crossword = replace(crossword, grid=old_grid)
    grid = replace(old_grid, cells=tuple(cells), bars=old_grid.bars | board.bars)
    solved = replace(apply_fill(crossword, grid), lengths=(), words=())
    if not grid.letters:  # a template has no marks, so that its future theme entries are inferred
        solved = replace(solved, locked=None)
    elif crossword.locked is not None or board.theme is not None:
        # The marks of theme words may precede their letters.
        placed_words = set(map(old_grid.get_text, old_grid.slots))
        new_words = set(crossword.locked or ()).difference(placed_words).union(board.theme or ())
        locks = find_answer_slots(grid, new_words)
        # Unlocking an entry whose cells are all locked would also lift its earlier cell locks.
        locks += [(cell,) for cell in board.locked_cells.difference(*list_locks(solved))]
        solved = replace_locks(solved, [*list_locks(solved), *locks])
    solved = replace(solved, circles=solved.circles | board.circles)
    return add_word_list_clues(solved, list_entries(board, grid), clues) if clues else solved


def apply_fill(crossword: Crossword, grid: Grid) -> Crossword:
    """Return `crossword` with a `grid` that a search filled, and log the clues that it drops."""
    old_grid = crossword.grid
    if grid == old_grid:
        return crossword
    # A clue for an incomplete slot was not written for the word that the search chose.
    stale_clues = [
        clue
        for clue in crossword.clues
        if not all(map(old_grid.is_complete, clue.lines))
        and any(grid.get_text(line) != old_grid.get_text(line) for line in clue.lines)
    ]
    clues = tuple(
        clear_clue(clue, keeps_word_breaks=False) if clue in stale_clues else clue
        for clue in crossword.clues
    )
    extra = {name: value for name, value in crossword.extra.items() if name != PUZ_FIELD}
    common_slots = set(old_grid.slots).intersection(grid.slots)
    if not any(old_grid.get_text(slot) == grid.get_text(slot) for slot in common_slots):
        # Every slot changed, so this is a different puzzle.
        stale_clues, clues = list(crossword.clues), ()
        extra = {name: value for name, value in extra.items() if name not in SOLUTION_FIELDS}
        if grid.slots != old_grid.slots:
            crossword = replace(crossword, numbering=None, original_numbering=None)
    crossword = replace(crossword, clues=clues, progress={}, extra=extra)
    crossword, spare_clues = replace_grid(crossword, grid)
    dropped_clues = sort_clues([*stale_clues, *(spare.clue for spare in spare_clues)])
    if names := [clue.entry_name for clue in dropped_clues if clue.text]:
        log.warning(
            "dropped the clues of entries that changed (%d): %s", len(names), format_list(names)
        )
    if names := [clue.entry_name for clue in crossword.clues if has_missing_reference(clue)]:
        log.warning("these clues refer to a removed entry as ?: %s", format_list(names))
    return crossword


def list_entries(board: Board, grid: Grid) -> list[Line]:
    """Return the complete slots, or the entries of `board` if they are not slots (rule `free`)."""
    lines = sorted({entry.get_line(board.width) for entry in board.entries})
    if set(lines) <= set(grid.slots):
        return list(filter(grid.is_complete, grid.slots))
    return lines


def add_word_list_clues(
    crossword: Crossword, entries: Sequence[Line], clues: Mapping[str, str]
) -> Crossword:
    """Assign `clues` to the `entries` that have none, and log those that remain unclued."""
    grid = crossword.grid
    kept = [clue for clue in crossword.clues if clue.text]
    clued = {line for clue in kept for line in clue.lines}
    lines = [line for line in entries if line not in clued]
    words = [get_listed_form(grid.get_text(line), clues) for line in lines]
    if unclued_words := [word for word in words if word not in clues]:
        log.warning("the word list has no clue for %s", format_list(unclued_words))
    if len(unclued_words) == len(lines):
        return crossword
    if not (
        set(entries) <= set(grid.slots) and all(entry[0] in crossword.labels for entry in entries)
    ):
        starts = sorted({line[0] for line in entries})
        crossword = replace(
            crossword, numbering={c: str(number) for number, c in enumerate(starts, 1)}
        )
    labels = crossword.labels
    kept = [replace(c, number=labels.get(c.cells[0], c.number)) if c.cells else c for c in kept]
    # A repeated word cycles through its clues.
    clue_cycles = {
        word: cycle(clues.get_all_clues(word) if isinstance(clues, ClueMap) else [clues[word]])
        for word in words
        if word in clues
    }
    texts = [next(clue_cycles[word]) if word in clue_cycles else "" for word in words]
    added = [
        Clue(labels[line[0]], grid.get_direction(line), text, line)
        for line, text in zip(lines, texts, strict=True)
    ]
    return replace(crossword, clues=tuple(sorted(kept + added, key=lambda clue: clue.cells)))


def add_enumerations(
    crossword: Crossword, phrases: Mapping[str, str], original: Crossword
) -> Crossword:
    """Add an enumeration such as (3,5) to each clue whose answer is in `phrases`.

    Clues with text in `original` are unchanged. Enumerations are enabled if a changed clue has
    text.
    """
    original_texts = {clue.text for clue in original.clues if clue.text}
    if not phrases:
        return crossword
    clued_entries, clues, show_enumerations = {clue.cells for clue in crossword.clues}, [], False
    unclued = [
        clue
        for clue in crossword.list_all_clues()
        if clue.cells not in clued_entries and not clue.text
    ]
    for clue in (*crossword.clues, *unclued):
        enumeration = format_enumeration(phrases.get(crossword.get_answer(clue), ""))
        if (
            enumeration
            and not enumeration.isdigit()
            and (clue.enumeration or "0").isdigit()
            and clue.text not in original_texts
        ):
            clues.append(replace(clue, extra={**clue.extra, "enumeration": enumeration}))
            show_enumerations = show_enumerations or bool(clue.text)
        elif clue.cells in clued_entries:
            clues.append(clue)
    extra = {**crossword.extra, "showenumerations": True} if show_enumerations else crossword.extra
    return replace(crossword, clues=tuple(clues), extra=extra)


def mark_givens_and_voids(original: Crossword, solved: Crossword) -> Crossword:
    """Mark the letters of `original` as givens. If it has no blocks, unused cells become voids."""
    before, after = original.grid.cells, solved.grid.cells
    given_cells = {cell for cell, letter in enumerate(before) if letter not in (BLOCK, OPEN)}
    block_cells = {cell for cell, letter in enumerate(after) if letter == BLOCK}
    has_blocks = before.count(BLOCK) > len(original.voids)
    return replace(
        solved,
        given_cells=frozenset(given_cells) if OPEN in before else original.given_cells,
        voids=original.voids if has_blocks else frozenset(block_cells),
    )
