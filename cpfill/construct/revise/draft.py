"""`Draft`: a crossword under revision, the rules for its new entries, and its locked entries.

A lock is a mark in the crossword. A crossword without marks gets them when the draft is created.
"""

import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from cpfill.errors import InputError, check_integer, check_type
from cpfill.formats.compose import apply_fill
from cpfill.formats.crossword import Crossword
from cpfill.formats.locks import (
    check_locks,
    describe_inferred_locks,
    describe_lock,
    find_answer_slots,
    infer_locks,
    lift_locks,
    list_locks,
    replace_locks,
)
from cpfill.jobs import Fill, WordSource
from cpfill.messages import Parameter
from cpfill.oracle.style import find_style_violations
from cpfill.puzzle.board import Board, Entry
from cpfill.puzzle.grid import (
    BLOCK,
    CELL_NAME_PATTERN,
    OPEN,
    SLOT_NAME_PATTERN,
    Grid,
    GridSource,
    Line,
    Region,
)
from cpfill.puzzle.style import Style, Symmetry
from cpfill.puzzle.words import normalize_phrases

log = logging.getLogger(__name__)


class Change(NamedTuple):
    """A changed entry. `old` is None for a new slot, and `new` is None for a removed slot."""

    name: str  # Such as "17-Across". Numbered as in the revised grid, unless the entry was removed.
    old: str | None
    new: str | None
    cells: tuple[tuple[int, int], ...]  # zero-based (row, column) pairs


class Draft:
    """A crossword to revise, with its locked entries and the rules for new entries.

    An existing entry may stay regardless of its score.

    Args:
        crossword: A `Crossword`, a `Board` or a grid.
        words: The word list. None selects the built-in list.
        keep: Entries and cells to lock: "17A", an answer, or a cell such as "R4C5". "all" selects
            every entry.
        unlock: Locks to lift, in the same forms. `keep` takes precedence.
        min_score: The minimum score of a new entry.
        banned: Words that no new entry may be, in addition to the crossword's banned words.
        unban: Banned words of the crossword to allow again, or "all".
        allow_repeats: Whether a word may appear twice.
        max_shared: The maximum length of a substring that two entries share.
        distinct_roots: Whether to forbid two entries with the same lemma.
        allow_offensive: Whether a new entry may be a word that `check` calls offensive.

    Raises:
        InputError: `keep` or `unlock` names something other than a complete entry or a letter,
            `unban` names a word that is not banned, or another argument is invalid for a `Fill`.
    """

    def __init__(
        self,
        crossword: Crossword | Board | GridSource,
        words: WordSource = None,
        *,
        keep: Iterable[str] = (),
        unlock: Iterable[str] = (),
        min_score: int = 1,
        banned: Iterable[str] = (),
        unban: Iterable[str] = (),
        allow_repeats: bool = False,
        max_shared: int | None = None,
        distinct_roots: bool = False,
        allow_offensive: bool = False,
    ) -> None:
        original = to_crossword(crossword).with_bans(banned, unban)
        self.grid = grid = original.grid
        self.fill = Fill(
            grid,
            words,
            min_score,
            original.banned,
            allow_repeats,
            max_shared,
            distinct_roots=distinct_roots,
            allow_offensive=allow_offensive,
        )
        self.answers = {slot: grid.get_text(slot) for slot in self.fill.given_slots}
        marked = infer_locks(original, self.fill.words)
        marked = lift_locks(marked, self._resolve_locks("unlock", unlock, list_locks(marked)))
        if notice := describe_inferred_locks(original, marked):
            log.warning("%s", notice)
        self.crossword = replace_locks(
            marked, [*list_locks(marked), *self._resolve_locks("keep", keep, self.answers)]
        )
        self.locks = list_locks(self.crossword)  # entries, then single cells
        self.locked_slots = [line for line in self.locks if len(line) > 1]

    @property
    def locked(self) -> tuple[Entry, ...]:
        """The locked entries, in grid order."""
        return tuple(
            Entry.from_line(self.grid, slot, self.answers[slot], None) for slot in self.locked_slots
        )

    def cleared(self, region: Region | None = None) -> Grid:
        """Remove the unlocked letters.

        Args:
            region: The area to clear. None clears the whole grid.

        Returns:
            The grid to pass to a `Fill`.

        Raises:
            InputError: `region` is invalid for the grid.
        """
        return self.grid.clear_letters(region, preserved_lines=self.locks)

    def changes_to(self, board: Board) -> tuple[Change, ...]:
        """Compare a board with the draft.

        Args:
            board: A board of the draft's size.

        Returns:
            A `Change` for each entry that differs, in grid order.
        """
        grid, changes = self.grid.with_cells(board.cells), []
        new_answers = {slot: grid.get_text(slot) for slot in grid.slots if grid.is_complete(slot)}
        for slot in sorted(self.answers.keys() | new_answers.keys()):
            if self.answers.get(slot) != new_answers.get(slot):
                name = (grid if slot in new_answers else self.grid).get_slot_name(slot)
                cells = tuple(divmod(cell, grid.width) for cell in slot)
                changes.append(Change(name, self.answers.get(slot), new_answers.get(slot), cells))
        return tuple(changes)

    def describe_entry(self, slot: Line) -> str:
        """Return a name such as "17-Across (HEADBOARDS)" or, for one cell, "R1C2 (G)"."""
        return describe_lock(self.grid, slot)

    def _resolve_locks(
        self, parameter: str, names: Iterable[str], all_lines: Iterable[Line]
    ) -> set[Line]:
        check_type(parameter, names, Iterable, "a list of entries")
        slots: set[Line] = set()
        for name in re.split(r"[\s,]+", names.strip()) if isinstance(names, str) else names:
            check_type(parameter, name, str, 'a list of names such as "17A", or of answers')
            if name == "all":
                slots.update(all_lines)
            elif match := CELL_NAME_PATTERN.fullmatch(name.strip()):
                row, column = int(match[1]) - 1, int(match[2]) - 1
                cell = row * self.grid.width + column
                is_inside = 0 <= row < self.grid.height and 0 <= column < self.grid.width
                if not is_inside or self.grid.cells[cell] not in self.grid.letters:
                    raise InputError(t"{Parameter(parameter)}: the grid has no letter at {name}")
                slots.add((cell,))
            elif SLOT_NAME_PATTERN.fullmatch(name.strip()):
                slots.add(slot := self.grid.find_slot(name))
                if slot not in self.answers:
                    raise InputError(
                        t"{Parameter(parameter)}: {self.grid.get_slot_name(slot)} is not complete"
                    )
            elif name:
                [word] = normalize_phrases([name], parameter)
                if not (matching_slots := self.find_answer_slots(word)):
                    raise InputError(t"{Parameter(parameter)}: {word} is not an entry of the grid")
                slots.update(matching_slots)
        return slots

    def find_answer_slots(self, word: str) -> list[Line]:
        """Return the slots whose answer equals `word` once rebuses are expanded."""
        return find_answer_slots(self.grid, [word])


def to_crossword(source: Crossword | Board | GridSource) -> Crossword:
    if isinstance(source, Crossword):
        return source
    if isinstance(source, Board):
        return Crossword(
            source.grid,
            circles=source.circles,
            locked=source.theme,
            locked_cells=source.locked_cells,
        )
    return Crossword(Grid.of(source))


def resolve_symmetry(crossword: Crossword) -> Symmetry:
    """Return the chosen symmetry of `crossword`, or else infer it from the grid.

    The inferred symmetry is a half turn, unless the grid has mirror symmetry only.
    """
    if crossword.symmetry:
        return crossword.symmetry

    def has_symmetry(symmetry: Symmetry) -> bool:
        violations = find_style_violations(crossword.grid, Style(symmetry=symmetry))
        return all(violation.kind != "symmetry" for violation in violations)

    return (
        Symmetry.MIRROR
        if not has_symmetry(Symmetry.TURN) and has_symmetry(Symmetry.MIRROR)
        else Symmetry.TURN
    )


def preserve_symmetry(edited: Crossword, symmetry: Symmetry) -> Crossword:
    """Store `symmetry` in `edited` if its new pattern would infer a different one."""
    return edited if resolve_symmetry(edited) == symmetry else replace(edited, symmetry=symmetry)


def toggle_cells(grid: Grid, positions: Iterable[tuple[int, int]], symmetry: Symmetry) -> Grid:
    """Return `grid` with each cell in `positions` and its partner toggled: block or open."""
    cells = list(grid.cells)
    for position in positions:
        if not (isinstance(position, tuple | list) and len(position) == 2):
            raise TypeError(f"`toggle` is a list of (row, column) pairs, but has {position!r}")
        row, column = position
        check_integer("toggle", row)
        check_integer("toggle", column)
        if not (0 <= row < grid.height and 0 <= column < grid.width):
            raise InputError(t"`toggle` names a cell outside the {grid.height}x{grid.width} grid")
        cell = row * grid.width + column
        for target_cell in (cell, symmetry.map_cell(grid, cell)):
            if grid.cells[cell] != BLOCK:
                cells[target_cell] = BLOCK
            elif grid.cells[target_cell] == BLOCK:
                cells[target_cell] = OPEN
    return grid.with_cells(cells)


def toggle_block(
    crossword: Crossword, row: int, col: int, symmetry: str | None = None
) -> Crossword:
    """Add or remove a block and its symmetric partner, without a search.

    Args:
        crossword: The crossword to edit.
        row: The cell's zero-based row.
        col: The cell's zero-based column.
        symmetry: "turn", "mirror" or "none". None selects the crossword's own.

    Returns:
        A new crossword, in which unchanged entries keep their clues.

    Raises:
        InputError: The cell is outside the grid, `symmetry` is unknown, or a locked entry
            would change.
    """
    check_type("crossword", crossword, Crossword, "a Crossword")
    marked = infer_locks(crossword, None).with_symmetry(symmetry)
    grid = toggle_cells(marked.grid, [(row, col)], resolve_symmetry(marked))
    check_locks(marked, grid)
    # Without a word list the inference is partial, so it is not stored.
    edited = apply_fill(crossword.with_symmetry(symmetry), grid)
    return preserve_symmetry(edited, resolve_symmetry(marked))
