"""`Manuscript`: an immutable crossword for manual editing. Edits return a copy and run no search.

No edit loses a clue. When an entry changes, its clue becomes a spare clue, which is restored when
its answer is in the grid again. No edit changes a locked entry or cell.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from cpfill.construct.revise.draft import (
    Draft,
    preserve_symmetry,
    resolve_symmetry,
    to_crossword,
    toggle_cells,
)
from cpfill.errors import InputError, check_integer, check_type
from cpfill.formats.compose import add_enumerations
from cpfill.formats.crossword import (
    SHADING_STYLES,
    Clue,
    Crossword,
    format_cell_value,
    parse_cell_value,
)
from cpfill.formats.grid_edit import SpareClue, create_blank_clue, replace_grid, sort_clues
from cpfill.formats.locks import (
    check_locks,
    describe_inferred_locks,
    infer_locks,
    lift_locks,
    replace_locks,
)
from cpfill.formats.markup import format_markup, parse_markup
from cpfill.formats.source import DEFAULT_DIALECT, Dialect
from cpfill.jobs import WordSource, to_word_list
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import BLOCK, OPEN, Direction, Grid, GridSource, Line, reject_wildcards
from cpfill.puzzle.letters import count_cells, expand_rebuses, split_into_cells
from cpfill.puzzle.style import Symmetry
from cpfill.puzzle.words import WordList, normalize_phrases

HEADING_FIELDS = ("title", "author", "copyright", "notes")
ENUMERATION_PATTERN = re.compile(r"[0-9]{1,3}([, .'-]{1,2}[0-9]{1,3})*")

SlotSource = str | Sequence[int]  # a name such as "17A", or the slot's cells


class Slot(NamedTuple):
    """A slot of a `Manuscript`, with its current text, clue and lock state."""

    name: str  # such as "17-Across"
    label: str  # the printed number, which differs from `name` under custom numbering
    direction: Direction
    cells: Line
    text: str  # with OPEN for each open cell
    clue: str
    locked: bool
    markup: str = ""  # `clue` with tags such as <i>, as `with_markup` takes it
    enumeration: str = ""  # such as "3,5"
    continued: tuple[Line, ...] = ()  # the other slots of a linked clue


@dataclass(frozen=True)
class Manuscript:
    """An immutable crossword under manual editing. Create one with `Manuscript.of`.

    Cells are indexed in row-major order from 0. A slot is a name such as "17A", or its cell
    indexes. An edit raises `InputError` if its cell or slot does not exist, or if it changes a
    locked entry or cell.
    """

    crossword: Crossword
    words: WordList
    spare_clues: tuple[SpareClue, ...] = ()
    # how typed letters are normalized
    dialect: Dialect = field(default=DEFAULT_DIALECT, repr=False)
    lock_notice: str = field(default="", compare=False)  # names the locks that `of` inferred

    @classmethod
    def of(
        cls,
        crossword: Crossword | Board | GridSource,
        words: WordSource = None,
        *,
        symmetry: str | None = None,
        dialect: Dialect = DEFAULT_DIALECT,
    ) -> Self:
        """Create a manuscript. A crossword without lock marks gets them, as in a `Draft`.

        Args:
            crossword: A `Crossword`, a `Board` or a grid.
            words: The word list. None selects the built-in list.
            symmetry: "turn", "mirror" or "none". None selects the crossword's own.
            dialect: How typed letters are normalized.

        Returns:
            A manuscript with no spare clues.

        Raises:
            InputError: The grid, `words` or `symmetry` is invalid.
        """
        original, word_list = to_crossword(crossword), to_word_list(words, dialect)
        reject_wildcards(original.grid, "edit")
        marked = infer_locks(original, word_list).with_symmetry(symmetry)
        return cls(marked, word_list, (), dialect, describe_inferred_locks(original, marked))

    @cached_property
    def symmetry(self) -> Symmetry:
        """The symmetry that determines the partner of a block or bar."""
        return resolve_symmetry(self.crossword)

    @property
    def banned(self) -> tuple[str, ...]:
        return self.crossword.banned

    @property
    def shaded_cells(self) -> frozenset[int]:
        styles = self.crossword.styles
        return frozenset(cell for cell in styles if any(map(styles[cell].get, SHADING_STYLES)))

    @property
    def grid(self) -> Grid:
        return self.crossword.grid

    @cached_property
    def draft(self) -> Draft:
        """The `Draft` for `Solver.revise`. Its `fill` is the puzzle of filling the open cells."""
        return Draft(self.crossword, self.words)

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        """The across slots, then the down slots."""
        grid, labels, locked = self.grid, self.crossword.labels, set(self.draft.locked_slots)
        clues = {clue.cells: clue for clue in self.crossword.list_printed_clues()}
        return tuple(
            Slot(
                grid.get_slot_name(line),
                labels.get(line[0], ""),
                grid.get_direction(line),
                line,
                grid.get_text(line),
                (clue := clues.get(line) or create_blank_clue(self.crossword, line)).text,
                line in locked,
                format_markup(clue.text),
                clue.enumeration,
                clue.continued,
            )
            for line in sorted(grid.slots, key=grid.get_direction)
        )

    @property
    def squares(self) -> list[str]:
        """The displayed value of each cell. A rebus has no brackets."""
        return list(map(format_cell_value, self.grid.cells))

    def score_of(self, word: str) -> int | None:
        """Look up a score.

        Args:
            word: An upper-case answer, which may contain rebuses.

        Returns:
            The score, or None if the word list lacks `word`.
        """
        return self.words.scores.get(expand_rebuses(word))

    def slot(self, slot: SlotSource) -> Slot:
        """Look up a slot.

        Args:
            slot: The slot's name or cells.

        Returns:
            The slot's current state.

        Raises:
            InputError: The grid has no such slot.
        """
        check_type("slot", slot, Sequence, 'a name such as "17A", or its cells')
        line = self.grid.find_slot(slot) if isinstance(slot, str) else tuple(slot)
        for candidate in self.slots:
            if candidate.cells == line:
                return candidate
        raise InputError("the grid has no such slot")

    # Letters

    def with_letter(self, cell: int, text: str) -> Self:
        """Set one cell. A letter replaces a block.

        Args:
            cell: The cell index.
            text: A letter. Several letters or a symbol form a rebus, and "" erases the cell.

        Returns:
            The edited copy.

        Raises:
            InputError: `text` is the block or open-cell marker, or the cell is locked.
        """
        check_type("text", text, str, "a letter or a rebus")
        text = "".join(text.split())
        if self.grid.cells[self._validate_cell(cell)] == BLOCK:
            return self.with_block(cell, False).with_letter(cell, text) if text else self
        if text in (BLOCK, OPEN):
            raise InputError(f"a cell cannot hold {text} as a letter")
        return self._with_cells({cell: parse_cell_value(text, self.dialect) if text else OPEN})

    def with_word(self, slot: SlotSource, word: str) -> Self:
        """Write a word into a slot.

        Args:
            slot: The slot's name or cells.
            word: The answer.

        Returns:
            The edited copy.

        Raises:
            InputError: `word` does not have the slot's length, or it changes a locked entry.
        """
        resolved_slot, letters = (
            self.slot(slot),
            split_into_cells(normalize_phrases([word], "word")[0]),
        )
        if len(letters) != len(resolved_slot.cells):
            raise InputError(
                f"{resolved_slot.name} has {len(resolved_slot.cells)} cells, not {len(letters)}"
            )
        return self._with_cells(dict(zip(resolved_slot.cells, letters, strict=True)))

    def with_board(self, board: Board) -> Self:
        """Copy the letters of a search result.

        Args:
            board: A board of the grid's size.

        Returns:
            The edited copy.

        Raises:
            InputError: `board` has a different size, or changes a locked entry.
        """
        check_type("board", board, Board, "a Board")
        if (board.height, board.width) != (self.grid.height, self.grid.width):
            raise InputError("`board` is not of the grid's size")
        return self._with_cells(dict(enumerate(board.cells)))

    def cleared(self, cells: Iterable[int]) -> Self:
        """Erase letters, except the locked ones.

        Args:
            cells: The indexes of the cells to erase.

        Returns:
            The edited copy.
        """
        unlocked_cells = set(map(self._validate_cell, cells)).difference(*self.draft.locks)
        return self._with_cells(
            {cell: OPEN for cell in unlocked_cells if self.grid.cells[cell] != BLOCK}
        )

    def reopened(self, slot: SlotSource) -> Self:
        """Erase the letters of a slot that belong to no other complete entry.

        Args:
            slot: The slot's name or cells.

        Returns:
            The edited copy.
        """
        line = self.slot(slot).cells
        return self.cleared(set(line).difference(*(self.draft.answers.keys() - {line})))

    # Blocks, bars and circles

    def with_block(self, cell: int, on: bool = True) -> Self:
        """Add or remove a block and its symmetric partner.

        Args:
            cell: The cell index.
            on: True adds the block, and False removes it.

        Returns:
            The edited copy.
        """
        grid = self.grid
        if (grid.cells[self._validate_cell(cell)] == BLOCK) == on:
            return self
        return self._with_pattern(toggle_cells(grid, [divmod(cell, grid.width)], self.symmetry))

    def with_bar(self, cell: int, side: str, on: bool = True) -> Self:
        """Add or remove a bar and its symmetric partner.

        Args:
            cell: The cell index.
            side: "right" or "below".
            on: True adds the bar, and False removes it.

        Returns:
            The edited copy.

        Raises:
            InputError: `side` is invalid, or is on the edge of the grid.
        """
        grid = self.grid
        if side not in ("right", "below"):
            raise InputError(f"`side` is right or below, not {side!r}")
        neighbor = self._validate_cell(cell) + (1 if side == "right" else grid.width)
        if neighbor >= len(grid.cells) or (side == "right" and neighbor % grid.width == 0):
            raise InputError("a bar goes between two cells, not on the edge of the grid")
        before, after = self.symmetry.map_line(grid, (cell, neighbor))
        pair = {(cell, neighbor), (before, after)}
        return self._with_pattern(replace(grid, bars=grid.bars | pair if on else grid.bars - pair))

    def with_circles(self, cells: Iterable[int], on: bool = True) -> Self:
        """Add or remove circles.

        Args:
            cells: Cell indexes. Blocks are ignored.
            on: True adds the circles, and False removes them.

        Returns:
            The edited copy.
        """
        selected_cells = self._select_cells(cells)
        circles = self.crossword.circles
        return self._with_crossword_fields(
            circles=circles | selected_cells if on else circles - selected_cells
        )

    def with_shading(self, cells: Iterable[int], on: bool = True) -> Self:
        """Add or remove shading.

        Args:
            cells: Cell indexes. Blocks are ignored.
            on: True shades the cells, and False removes their shading or colour.

        Returns:
            The edited copy.
        """
        styles, selected_cells = dict(self.crossword.styles), self._select_cells(cells)
        for cell in selected_cells - self.shaded_cells if on else selected_cells:
            style = styles.pop(cell, {})
            style = {name: value for name, value in style.items() if name not in SHADING_STYLES}
            if on or style:
                styles[cell] = {**style, "highlight": True} if on else style
        return self._with_crossword_fields(styles=styles)

    def with_symmetry(self, symmetry: str) -> Self:
        """Choose the symmetry for block and bar edits. It is saved with the puzzle.

        Args:
            symmetry: "turn", "mirror" or "none".

        Returns:
            The edited copy.

        Raises:
            InputError: `symmetry` is unknown.
        """
        return self._with_crossword_fields(symmetry=Symmetry.from_name(symmetry))

    # Locks, bans and text

    def with_lock(self, slot: SlotSource, on: bool = True) -> Self:
        """Lock or unlock an entry.

        Args:
            slot: The slot's name or cells.
            on: True locks the entry, and False unlocks it.

        Returns:
            The edited copy.

        Raises:
            InputError: The slot is incomplete.
        """
        resolved_slot = self.slot(slot)
        if not self.grid.is_complete(resolved_slot.cells):
            raise InputError(
                f"{resolved_slot.name} is not complete, and a fill keeps its letters anyway"
            )
        return self._with_locks([resolved_slot.cells], on)

    def with_cell_locks(self, cells: Iterable[int], on: bool = True) -> Self:
        """Lock or unlock single letters.

        Args:
            cells: Cell indexes. Blocks and open cells are ignored.
            on: True locks the cells, and False unlocks them.

        Returns:
            The edited copy.
        """
        lines = [(cell,) for cell in self._select_cells(cells)]
        return self._with_locks(list(filter(self.grid.is_complete, lines)), on)

    def with_ban(self, word: str, on: bool = True) -> Self:
        """Exclude a word from later fills and suggestions, or allow it again.

        Args:
            word: The word.
            on: True bans the word, and False allows it.

        Returns:
            The edited copy.
        """
        words = [expand_rebuses(normalize_phrases([word], "word")[0])]
        crossword = self.crossword.with_bans(words)
        return replace(self, crossword=crossword if on else crossword.with_bans(unban=words))

    def with_clue(self, slot: SlotSource, text: str) -> Self:
        """Set the clue of a slot.

        Args:
            slot: The slot's name or cells.
            text: The clue, as plain text. `with_markup` takes tags.

        Returns:
            The edited copy.
        """
        check_type("text", text, str, "a clue")
        return (
            self
            if text == self.slot(slot).clue
            else self._with_clue(self._get_clue(slot), text=text)
        )

    def with_markup(self, slot: SlotSource, markup: str) -> Self:
        """Set the clue of a slot from text with tags, such as "<i>Jaws</i> setting".

        Args:
            slot: The slot's name or cells.
            markup: The clue. Text other than HTML formatting tags and &lt; is literal.

        Returns:
            The edited copy.
        """
        check_type("markup", markup, str, "a clue")
        if markup == self.slot(slot).markup:
            return self
        return self._with_clue(self._get_clue(slot), text=parse_markup(markup))

    def with_enumeration(self, slot: SlotSource, enumeration: str) -> Self:
        """Set the word lengths of a clue, and print the puzzle's enumerations.

        Args:
            slot: The slot's name or cells.
            enumeration: Such as "3,5" or "(4-2-4)". "" removes it.

        Returns:
            The edited copy.

        Raises:
            InputError: The numbers do not add up to the length of the answer.
        """
        check_type("enumeration", enumeration, str, 'text such as "3,5"')
        clue, text = self._get_clue(slot), enumeration.strip("() ")
        extra = {name: value for name, value in clue.extra.items() if name != "enumeration"}
        if not text:
            return self._with_clue(clue, extra=extra)
        lengths = (
            sum(map(len, clue.lines)),
            count_cells(expand_rebuses(self.crossword.get_answer(clue))),
        )
        is_valid = ENUMERATION_PATTERN.fullmatch(text)
        if not is_valid or sum(map(int, re.findall(r"\d+", text))) not in lengths:
            raise InputError(
                f"the enumeration must be lengths such as 3,5 or 4-4 with a sum of {lengths[0]}, "
                f"got {enumeration!r}"
            )
        edited = self._with_clue(clue, extra={**extra, "enumeration": text})
        return edited._with_crossword_fields(
            extra={**self.crossword.extra, "showenumerations": True}
        )

    def with_phrases(self, words: WordList) -> Self:
        """Store the enumeration of each unclued entry that is a phrase of several words.

        Args:
            words: The phrases, such as the list from `parse_theme`.

        Returns:
            The edited copy.
        """
        return replace(
            self, crossword=add_enumerations(self.crossword, words.phrases, self.crossword)
        )

    def with_heading(self, name: str, text: str) -> Self:
        """Set a metadata field.

        Args:
            name: "title", "author", "copyright" or "notes".
            text: The new value.

        Returns:
            The edited copy.

        Raises:
            InputError: `name` is not one of these fields.
        """
        check_type("text", text, str, "text")
        if name not in HEADING_FIELDS:
            raise InputError(f"`name` is one of {', '.join(HEADING_FIELDS)}, not {name!r}")
        return self._with_crossword_fields(**{name: text})

    def _validate_cell(self, cell: int) -> int:
        check_integer("cell", cell, minimum=0)
        if cell >= len(self.grid.cells):
            raise InputError(f"the grid has no cell {cell}")
        return cell

    def _select_cells(self, cells: Iterable[int]) -> set[int]:
        return {cell for cell in cells if self.grid.cells[self._validate_cell(cell)] != BLOCK}

    def _get_clue(self, slot: SlotSource) -> Clue:
        line = self.slot(slot).cells
        clues = (clue for clue in self.crossword.clues if clue.cells == line)
        return next(clues, None) or create_blank_clue(self.crossword, line)

    def _with_clue(self, clue: Clue, **fields: Any) -> Self:
        other_clues = (other for other in self.crossword.clues if other is not clue)
        return self._with_crossword_fields(
            clues=sort_clues([*other_clues, replace(clue, **fields)])
        )

    def _with_locks(self, lines: list[Line], on: bool) -> Self:
        if on:
            return replace(self, crossword=replace_locks(self.crossword, self.draft.locks + lines))
        return replace(self, crossword=lift_locks(self.crossword, lines))

    def _with_pattern(self, grid: Grid) -> Self:
        edited = self._with_grid(grid)
        return replace(edited, crossword=preserve_symmetry(edited.crossword, self.symmetry))

    def _with_crossword_fields(self, **fields: Any) -> Self:
        return replace(self, crossword=replace(self.crossword, **fields))

    def _with_cells(self, new_values: dict[int, str]) -> Self:
        cells = (new_values.get(cell, value) for cell, value in enumerate(self.grid.cells))
        return self._with_grid(self.grid.with_cells(cells))

    def _with_grid(self, grid: Grid) -> Self:
        check_locks(self.crossword, grid)
        crossword, spare_clues = replace_grid(self.crossword, grid, self.spare_clues)
        return replace(self, crossword=crossword, spare_clues=spare_clues)
