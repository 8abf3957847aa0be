"""Grids and their slots. Cell indices are row-major, from 0."""

import re
import reprlib
from collections.abc import Collection, Container, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Literal, Self

lazy import regex

from cpfill.errors import InputError, check_integer, check_type
from cpfill.puzzle.letters import is_letter, split_into_cells, to_upper_case

BLOCK = "#"
OPEN = "-"
OPTIONAL = "*"  # the wildcard of a cell that need not be filled
CHOICE_PATTERN = r"\{[^{}\[\]]+\}"  # the wildcard of a cell that takes one of some letters: {AE}
BAR_AFTER, BAR_BELOW = "|", "="  # in text, each follows its cell
MAX_SIDE = 200
SLOT_NAME_PATTERN = re.compile(r"(\d{1,9})[\s-]*(a|across|d|down)", re.IGNORECASE)
CELL_NAME_PATTERN = re.compile(r"r(\d{1,9})c(\d{1,9})", re.IGNORECASE)

Direction = Literal["across", "down"]
Line = tuple[int, ...]  # neighbouring cells, left to right or top to bottom
Region = tuple[int, int, int, int]  # top, left, bottom, right: inclusive, from 0
Size = tuple[int, int] | int | str


def parse_size(size: Size) -> tuple[int, int]:
    """Return (rows, columns) from a pair, a string such as "15x21", or the side of a square."""
    sides = (
        size if isinstance(size, tuple | list) else str(size).lower().replace("×", "x").split("x")
    )
    try:
        rows, columns = (int(str(side)) for side in (list(sides) * 2 if len(sides) == 1 else sides))
    except ValueError:
        raise InputError(f"size must be ROWSxCOLUMNS, such as 15x15, got {size!r}") from None
    return rows, columns


def check_size(height: int, width: int) -> None:
    check_integer("height", height)
    check_integer("width", width)
    if not (0 < height <= MAX_SIDE and 0 < width <= MAX_SIDE):
        raise InputError(f"grid must have 1 to {MAX_SIDE} rows and columns, got {height}x{width}")


@dataclass(frozen=True)
class Grid:
    """An immutable grid. Each cell is BLOCK, OPEN or a letter. A bar is a sorted pair of cell
    indices. `wildcards` maps a cell index to * or a choice such as {AE}, which applies while that
    cell is open.
    """

    height: int
    width: int
    cells: tuple[str, ...]
    bars: frozenset[tuple[int, int]] = frozenset()
    wildcards: frozendict[int, str] = frozendict()

    def __post_init__(self) -> None:
        check_size(self.height, self.width)
        if len(self.cells) != self.height * self.width:
            raise InputError(
                f"`cells` must have {self.height}x{self.width} items, got {len(self.cells)}"
            )
        if invalid_letters := [
            letter
            for letter in self.letters
            if not is_letter(letter) or letter != to_upper_case(letter)
        ]:
            cell = min(map(self.cells.index, invalid_letters))
            raise InputError(
                f"{self.cells[cell]!r} at {self.describe_cell(cell)} is not a capital letter"
            )
        for cell, wildcard in self.wildcards.items():
            if not (0 <= cell < len(self.cells) and is_wildcard(wildcard)):
                raise InputError(
                    t"`wildcards` must map cell indices to * or capital letters in braces, "
                    t"got {cell}: {wildcard!r}"
                )

    @classmethod
    def of(cls, rows: GridSource) -> Grid:
        """Create a grid from rows of text, with # for a block and - or . for an open cell.

        For a fill, * is a cell that need not be filled, and {AE} takes one of those letters.

        Args:
            rows: A Grid, an iterable of rows, or one string. A string has one row per line or, if
                it is a single line, rows separated by spaces.

        Returns:
            The grid, with its letters in upper case.

        Raises:
            InputError: The rows differ in length, a cell is invalid, or the size is out of range.
            TypeError: `rows` is not text.
        """
        if isinstance(rows, Grid):
            return rows
        if isinstance(rows, str):
            rows = rows.splitlines() if "\n" in rows.strip() else rows.split()
        try:
            texts = ["".join(row) for row in rows]
        except TypeError:
            raise TypeError(
                f"`grid` must be a Grid or rows of text, got {reprlib.repr(rows)}"
            ) from None
        table = [split_row(to_upper_case("".join(text.split()))) for text in texts if text.strip()]
        width = len(table[0]) if table else 0
        for row_number, row in enumerate(table, 1):
            if len(row) != width:
                raise InputError(f"row {row_number} has {len(row)} cells, but row 1 has {width}")
        cells = [OPEN if cell == "." else cell for row in table for cell in row]
        return cls.from_cell_texts(len(table), width, cells)

    @classmethod
    def from_cell_texts(cls, height: int, width: int, texts: Sequence[str]) -> Self:
        """Create a grid from the text of each cell. This is the inverse of `cell_texts`.

        Args:
            height: The number of rows.
            width: The number of columns.
            texts: BLOCK, OPEN, a letter or a wildcard for each cell, in row-major order.

        Returns:
            The grid.

        Raises:
            InputError: A cell is invalid, or the size is out of range.
        """
        wildcard_texts = set(filter(is_wildcard, set(texts)))
        wildcards = {cell: text for cell, text in enumerate(texts) if text in wildcard_texts}
        cells = tuple(OPEN if text in wildcard_texts else text for text in texts)
        return cls(height, width, cells, wildcards=frozendict(wildcards))

    @classmethod
    def empty(cls, height: int, width: int) -> Self:
        """Create a grid of open cells.

        Args:
            height: The number of rows.
            width: The number of columns.

        Returns:
            The grid.

        Raises:
            InputError: `height` or `width` is outside 1 to 200.
        """
        check_size(height, width)
        return cls(height, width, (OPEN,) * (height * width))

    @classmethod
    def from_size(cls, size: Size) -> Self:
        """Create an empty grid of `size`, in any form that `parse_size` accepts."""
        return cls.empty(*parse_size(size))

    def __str__(self) -> str:
        return "\n".join(split_into_rows(self.cell_texts, self.width))

    def with_cells(self, cells: Iterable[str]) -> Self:
        return replace(self, cells=tuple(cells))

    def clear_letters(
        self, region: Region | None = None, preserved_lines: Iterable[Line] = ()
    ) -> Self:
        """Return a copy with no letters in `region` (default: all), except in `preserved_lines`."""
        region_cells, preserved_cells = (
            self.get_region_cells(region),
            set[int]().union(*preserved_lines),
        )
        return self.with_cells(
            OPEN
            if cell != BLOCK and index in region_cells and index not in preserved_cells
            else cell
            for index, cell in enumerate(self.cells)
        )

    def get_region_cells(self, region: Region | None) -> Container[int]:
        if region is None:
            return range(len(self.cells))
        expected_format = "(top, left, bottom, right), in integers"
        check_type("region", region, Sized, expected_format)
        if len(region) != 4 or not all(isinstance(side, Integral) for side in region):
            raise InputError(t"`region` must be {expected_format}, got {reprlib.repr(region)}")
        top, left, bottom, right = region
        if not (0 <= top <= bottom < self.height and 0 <= left <= right < self.width):
            raise InputError(
                "the region must run from its top left to its bottom right corner, "
                f"inside the {self.height}x{self.width} grid"
            )
        return {
            row * self.width + column
            for row in range(top, bottom + 1)
            for column in range(left, right + 1)
        }

    @property
    def is_empty(self) -> bool:
        """Whether the grid has no block, bar or letter."""
        return not self.bars and set(self.cells) == {OPEN}

    @cached_property
    def letters(self) -> frozenset[str]:
        return frozenset(self.cells) - {BLOCK, OPEN}

    @cached_property
    def open_wildcards(self) -> dict[int, str]:
        """The wildcards that apply: those of open cells."""
        return {cell: text for cell, text in self.wildcards.items() if self.cells[cell] == OPEN}

    @cached_property
    def cell_texts(self) -> tuple[str, ...]:
        """The cells as a text grid shows them, with their wildcards."""
        return tuple(map(self.open_wildcards.get, range(len(self.cells)), self.cells, strict=True))

    @cached_property
    def optional_cells(self) -> frozenset[int]:
        """The open cells that need not be filled."""
        return frozenset(cell for cell, text in self.open_wildcards.items() if text == OPTIONAL)

    @cached_property
    def letter_choices(self) -> dict[int, Sequence[str]]:
        """The letters that each cell with a choice may take."""
        choices = self.open_wildcards.items()
        return {cell: split_into_cells(text[1:-1]) for cell, text in choices if text != OPTIONAL}

    @cached_property
    def slots(self) -> tuple[Line, ...]:
        """The fixed slots, by first cell, row by row, across before down."""
        size, width = len(self.cells), self.width
        across = [range(start, start + width) for start in range(0, size, width)]
        down = [range(start, size, width) for start in range(width)]
        return tuple(
            sorted(slot for line in across + down for slot in self._split_into_slots(line))
        )

    def _split_into_slots(self, line: range) -> Iterator[Line]:
        cells, bars = self.cells, self.bars
        run: list[int] = []
        for cell in line:
            if cells[cell] != BLOCK:
                run.append(cell)
                if not bars or (cell, cell + line.step) not in bars:
                    continue
            if len(run) > 1:
                yield tuple(run)
            run = []
        if len(run) > 1:
            yield tuple(run)

    @cached_property
    def numbers(self) -> dict[int, int]:
        """The clue number of each cell that starts a fixed slot."""
        starts = dict.fromkeys(slot[0] for slot in self.slots)
        return {cell: number for number, cell in enumerate(starts, 1)}

    def get_direction(self, line: Line) -> Direction:
        return "down" if line[1] - line[0] == self.width else "across"

    def get_text(self, line: Line) -> str:
        """Return the contents of `line`, with OPEN for each open cell."""
        return "".join([self.cells[cell] for cell in line])

    def is_complete(self, line: Line) -> bool:
        return all(self.cells[cell] != OPEN for cell in line)

    def get_slot_name(self, slot: Line) -> str:
        """Return the name of `slot`, such as 17-Across."""
        return f"{self.numbers[slot[0]]}-{self.get_direction(slot).title()}"

    def find_slot(self, name: str) -> Line:
        """Return the slot with a `name` such as 17A or 4-Down, or raise InputError."""
        check_type("slot", name, str, "a name such as 17A")
        if not (match := SLOT_NAME_PATTERN.fullmatch(name.strip())):
            raise InputError(f"slot name must have the form 17A or 4D, got {name!r}")
        canonical_name = f"{int(match[1])}-{'Across' if match[2][0] in 'aA' else 'Down'}"
        for slot in self.slots:
            if self.get_slot_name(slot) == canonical_name:
                return slot
        raise InputError(f"the grid has no {canonical_name}")

    def get_cell_name(self, cell: int) -> str:
        """Return the name of `cell` by 1-based row and column, such as R4C5."""
        return f"R{cell // self.width + 1}C{cell % self.width + 1}"

    def describe_cell(self, cell: int) -> str:
        """Format the 1-based row and column of `cell` for a message."""
        return f"row {cell // self.width + 1}, column {cell % self.width + 1}"


GridSource = Grid | str | Iterable[Iterable[str]]  # a Grid, or its rows


def is_wildcard(text: str) -> bool:
    if text[:1] != "{" or not re.fullmatch(CHOICE_PATTERN, text):
        return text == OPTIONAL
    return text == to_upper_case(text) and all(map(is_letter, split_into_cells(text[1:-1])))


def split_row(text: str) -> Sequence[str]:
    """Split the row `text` into cells. A choice such as {AE} is one cell."""
    if "{" not in text:
        return split_into_cells(text)
    cells: list[str] = regex.findall(rf"\[[^\[\]]+\]|{CHOICE_PATTERN}|\X", text)
    return cells


def reject_wildcards(grid: Grid, job: str) -> Grid:
    """Return `grid`. Raise InputError, naming `job`, if it has a wildcard."""
    for cell, text in grid.open_wildcards.items():
        raise InputError(
            t"{job} does not support {text} at {grid.describe_cell(cell)}: only fill does; "
            t"write - for an open cell or # for a block"
        )
    return grid


def split_into_rows(cells: tuple[str, ...], width: int) -> tuple[str, ...]:
    return tuple("".join(cells[start : start + width]) for start in range(0, len(cells), width))


def append_bar_marks(
    cells: tuple[str, ...], width: int, bars: Collection[tuple[int, int]]
) -> tuple[str, ...]:
    """Return `cells`, each followed by the marks of its right and bottom bars."""
    if not bars:
        return cells
    marked = list(cells)
    for before, after in sorted(bars):
        marked[before] += BAR_BELOW if after - before == width else BAR_AFTER
    return tuple(marked)
