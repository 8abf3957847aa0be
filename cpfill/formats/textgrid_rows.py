"""Split the rows of a text grid into cells.

All rows have the same width. The first line is a title if it cannot be a row; no other line is
skipped. A cell in parentheses is circled. A trailing | or = is a bar to its right or below it.
Except in a blackout, * and {AE} are wildcards, unless the dialect uses them as markers.
"""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import filterfalse, takewhile
from typing import NamedTuple

lazy import regex

from cpfill.errors import InputError
from cpfill.formats.crossword import Crossword
from cpfill.formats.source import Dialect, quote_input
from cpfill.messages import Message
from cpfill.puzzle.formatting import format_open_cell_error, tallied
from cpfill.puzzle.grid import (
    BAR_AFTER,
    BAR_BELOW,
    BLOCK,
    CHOICE_PATTERN,
    MAX_SIDE,
    OPEN,
    Grid,
    is_wildcard,
    split_row,
)
from cpfill.puzzle.letters import count_cells, is_letter, split_into_cells, to_upper_case

log = logging.getLogger(__name__)

SEPARATORS = "\t,;"
PADDING = SEPARATORS + ' "'  # spreadsheet padding around a single field
CIRCLE = "()"
DECORATIONS = frozenset(CIRCLE + BAR_AFTER + BAR_BELOW)
CELL = rf"\[[^\[\]]+\]|{CHOICE_PATTERN}|\X"
DECORATED_CELL = rf"(?:\((?:{CELL})\)|{CELL})[|=]*"
LENGTH_LINE = re.compile(r"\+\s*0*([1-9][0-9]{0,8})")
BRACKETED_CELL = re.compile(rf"\[[^\[\]]+\]|{CHOICE_PATTERN}")  # a rebus or a choice
OUTSIDE_REBUS = r"(?![^\[\]]{0,100}\])"  # bounded lookahead, to avoid quadratic time
MAX_LINE_LENGTH = 100 * MAX_SIDE  # enough for a full row of long rebus cells
TOO_LARGE_MESSAGE = f"a grid has at most {MAX_SIDE} rows and columns"
MIN_ROW_MARKER_RATIO = 1 / 3  # a line with this fraction of block and open markers is never a title


class TextLine(NamedTuple):
    number: int
    text: str


def is_blackout_text(text: str) -> bool:
    """Return whether `text` has length lines and no row that uses + as a block."""
    lines = [line.strip(PADDING) for line in text.splitlines()]
    with_plus = [line for line in lines if "+" in line and not line.startswith("!")]
    return bool(with_plus) and all(map(LENGTH_LINE.fullmatch, with_plus))


@cache
def _build_marker_table(dialect: Dialect, blackout: bool) -> dict[str, str]:
    """Map each marker to BLOCK or OPEN. Markers set in `dialect` override the defaults."""
    block, open_ = (
        dialect.letter_rules.to_upper(dialect.block or ""),
        dialect.letter_rules.to_upper(dialect.open or ""),
    )
    if ambiguous := set(block) & set(open_):
        raise InputError(t"{min(ambiguous)!r} cannot be in both `block` and `open`")
    return {
        **dict.fromkeys("" if block else "#█" if blackout else "#+█", BLOCK),
        **dict.fromkeys("" if open_ else ".-_?", OPEN),
        **dict.fromkeys(block, BLOCK),
        **dict.fromkeys(open_, OPEN),
        "": OPEN,  # a spreadsheet's empty field
    }


class RowReader:
    """Splits lines into cells, using one separator detected for the whole file."""

    def __init__(
        self, lines: list[TextLine], dialect: Dialect, blackout: bool, source: str
    ) -> None:
        self.markers = _build_marker_table(dialect, blackout)
        self.dialect, self.blackout, self.source = dialect, blackout, source
        self.allows_decorations = DECORATIONS.isdisjoint(self.markers)
        lines = self._convert_table_rows(lines)
        self.separator = self._detect_separator([line.text for line in lines])
        blank_is_row = self.separator or (" " if " " in self.markers else None)
        self.lines = [
            line
            for line in lines
            if not line.text.isspace() or (blank_is_row and blank_is_row in line.text)
        ]
        if not self.lines:
            raise InputError("the file has no rows of a grid", source)
        if len(self.lines) > MAX_SIDE + 1:  # one may be a title
            raise InputError(TOO_LARGE_MESSAGE, source)

    def _convert_table_rows(self, lines: list[TextLine]) -> list[TextLine]:
        """Convert | to a tab if it separates every pair of cells (A|B|C), as in a table."""
        rows = [BRACKETED_CELL.sub("R", line.text).strip() for line in lines if line.text.strip()]
        if rows and BAR_AFTER not in rows[0] and _is_mixed_case(rows[0]):
            del rows[0]  # a title
        fields = [
            [field.strip("() ") for field in row.strip(BAR_AFTER).split(BAR_AFTER)] for row in rows
        ]
        is_table = fields and all(len(row) > 1 and max(map(count_cells, row)) < 2 for row in fields)
        if not is_table or BAR_AFTER in self.markers:
            return lines
        texts = [line.text.strip() for line in lines]
        if all(row[0] == row[-1] == BAR_AFTER for row in rows):
            texts = [text.removeprefix(BAR_AFTER).removesuffix(BAR_AFTER) for text in texts]
        separator_pattern = re.compile(re.escape(BAR_AFTER) + OUTSIDE_REBUS)
        return [
            TextLine(number, separator_pattern.sub("\t", text))
            for (number, _), text in zip(lines, texts, strict=True)
        ]

    def _detect_separator(self, texts: list[str]) -> str | None:
        """Return the separator in most rows, or None. The first line is ignored as a possible
        title.
        """
        rows = [BRACKETED_CELL.sub("R", text) for text in texts[1:] or texts]
        joined = "".join(rows)
        for separator in SEPARATORS:
            if separator in joined and separator not in self.markers:
                separated_rows = [row for row in rows if separator in row]
                # Tabs around whole rows are only indents and trailing space.
                indented = separator == "\t" and any(
                    "\t" not in row.strip() and count_cells(row.strip()) > 1
                    for row in separated_rows
                )
                if 2 * len(separated_rows) > len(rows) and not indented:
                    return separator
        return None

    def _split_cells(self, text: str) -> Sequence[str]:
        """Return the cells of row `text`, without circles and bars."""
        return self._parse_row(text)[0]

    def _parse_row(self, text: str) -> tuple[Sequence[str], list[str]]:
        """Return the cells, and their circle and bar markers ([] if the row has none)."""
        text = self.dialect.normalize_cells(text)
        for pair, letter in self.dialect.letter_rules.digraphs.items():
            text = text.replace(f"[{pair}]", letter)
        if not self.allows_decorations or DECORATIONS.isdisjoint(text):
            digraphs, fields = (
                self.dialect.letter_rules.digraphs,
                self._split_fields(
                    text, split_row if "{" not in self.markers else split_into_cells
                ),
            )
            return [digraphs.get(field, field) for field in fields] if digraphs else fields, []
        text = re.sub(rf" ([{BAR_AFTER}{BAR_BELOW}])" + OUTSIDE_REBUS, r"\1", text)
        if (
            not self.separator
            and " " in BRACKETED_CELL.sub("R", text).strip()
            and " " not in self.markers
        ):
            text = re.sub(r"([|=]+)" + OUTSIDE_REBUS, r"\1 ", text)  # a bar in place of a space
        fields = self._split_fields(text, lambda row: regex.findall(DECORATED_CELL, row))
        unbarred = [field.rstrip(BAR_AFTER + BAR_BELOW) for field in fields]
        circled = [value[:1] + value[-1:] == CIRCLE for value in unbarred]
        cells = [
            value[1:-1] if is_circled else value
            for value, is_circled in zip(unbarred, circled, strict=True)
        ]
        parts = zip(fields, unbarred, circled, strict=True)
        return cells, [
            (CIRCLE if is_circled else "") + field[len(value) :]
            for field, value, is_circled in parts
        ]

    def _split_fields(self, text: str, split: Callable[[str], Sequence[str]]) -> Sequence[str]:
        """Split `text` into fields. `split` handles a row without separators."""
        if self.separator:
            fields = re.split(self.separator + OUTSIDE_REBUS, text)
            return [field.strip().strip('"').strip() for field in fields]
        if " " in self.markers:
            return split(text)
        fields = re.split(r"\s+" + OUTSIDE_REBUS, text.strip()) if "[" in text else text.split()
        return split(fields[0]) if len(fields) == 1 else fields

    def is_row(self, text: str, width: int) -> bool:
        cells = self._split_cells(text)
        return len(cells) == width and not self._find_invalid_cells(cells)

    def unquote_line(self, line: str) -> str:
        """Strip spreadsheet quotes and empty fields from a title or comment `line`."""
        text = line.strip().rstrip(self.separator)
        if text.startswith('"') and text.endswith('"'):
            return text[1:-1].replace('""', '"')
        return text

    def _find_invalid_cells(self, cells: Sequence[str]) -> set[str]:
        others = {cell for cell in set(cells).difference(self.markers) if not is_letter(cell)}
        return others if self.blackout else set(filterfalse(is_wildcard, others))

    def _has_wildcards(self, text: str) -> bool:
        cells = set(self._split_cells(text)).difference(self.markers)
        return not self.blackout and any(map(is_wildcard, cells))

    def _pop_title(self) -> str:
        """Remove and return the first line, unless it is a valid or mistyped row."""
        if len(self.lines) < 2:
            return ""
        first, widths = self.lines[0], {len(self._split_cells(self.lines[i].text)) for i in (1, -1)}
        cells = self._split_cells(first.text)
        has_valid_cells = not self._find_invalid_cells(cells)
        if self._has_wildcards(first.text):
            # *Pets* and {DRAFT} are titles, unless they fit the grid.
            is_capitalized = _is_mixed_case(BRACKETED_CELL.sub("", first.text))
            fits_grid = (has_valid_cells and len(cells) in widths) or any(
                self._has_wildcards(line.text) for line in self.lines[1:]
            )
            if fits_grid and not (is_capitalized and self._is_title_word()):
                return ""
        elif has_valid_cells and (len(cells) in widths or not self._is_title_word()):
            return ""
        if self._is_mistyped_row(widths):
            return ""
        del self.lines[0]
        title = self.unquote_line(first.text)
        if has_valid_cells or not _is_mixed_case(title):
            log.warning(
                "%s:%d: took %s as the title", self.source, first.number, quote_input(title)
            )
        if self.separator and not self.lines[0].text.strip(PADDING):
            location = f"{self.source}:{self.lines[0].number}"
            log.warning(
                "%s: the empty row under the title is read as a row of open cells", location
            )
        return title

    def _is_title_word(self) -> bool:
        """Return whether the first line is mixed-case (`Animals`), unlike the rows below."""
        text, below = self.lines[0].text, "".join(line.text for line in self.lines[1:])
        is_plain = (
            DECORATIONS.isdisjoint(text)
            and sum(character in self.markers for character in to_upper_case(text)) < 2
        )
        return is_plain and _is_mixed_case(text) and not _is_mixed_case(below)

    def _is_mistyped_row(self, widths: set[int]) -> bool:
        text = self.lines[0].text
        stripped = "".join(
            character
            for character in text
            if character not in PADDING and character not in DECORATIONS
        )
        marker_count = sum(character in self.markers for character in to_upper_case(stripped))
        if marker_count >= MIN_ROW_MARKER_RATIO * len(stripped) or not any(
            map(str.isalnum, stripped)
        ):
            return True
        # A row with something after it: a stray character, or a comment.
        leading_cells = list(
            takewhile(
                lambda character: character in self.markers or is_letter(character),
                split_into_cells(to_upper_case(text)),
            )
        )
        if sum(cell in self.markers for cell in leading_cells) > 1 and len(leading_cells) in widths:
            return True
        below = "".join(line.text for line in self.lines[1:])
        if len(leading_cells) in widths and not _is_mixed_case(text[: len(leading_cells)] + below):
            return True
        if _is_mixed_case(text) and not _is_mixed_case(below):
            return False
        if self.separator and self.separator in text.rstrip(PADDING):
            return True
        return len(stripped) in widths

    def build_crossword(self) -> Crossword:
        """Parse the title, grid, bars and circles."""
        title = self._pop_title()
        rows, decoration_rows = zip(
            *(self._parse_row(line.text) for line in self.lines), strict=True
        )
        # IJ typed as two letters
        if self.dialect.letter_rules.digraphs and len(set(map(len, rows))) > 1:
            lines = (
                self.dialect.letter_rules.join_digraphs(self.dialect.normalize_cells(line.text))
                for line in self.lines
            )
            rows, decoration_rows = zip(*map(self._parse_row, lines), strict=True)
        grid = self._build_grid(list(rows))
        decorations = {
            row_index * grid.width + index: decoration
            for row_index, row in enumerate(decoration_rows)
            for index, decoration in enumerate(row)
        }
        right_bars = [
            (index, index + 1)
            for index, decoration in decorations.items()
            if BAR_AFTER in decoration and (index + 1) % grid.width
        ]
        bottom_bars = [
            (index, index + grid.width)
            for index, decoration in decorations.items()
            if BAR_BELOW in decoration
        ]
        bars = frozenset(bar for bar in right_bars + bottom_bars if bar[1] < len(grid.cells))
        circles = frozenset(
            cell for cell, decoration in decorations.items() if CIRCLE in decoration
        )
        return Crossword(replace(grid, bars=bars), title=title, circles=circles)

    def _build_grid(self, rows: list[Sequence[str]]) -> Grid:
        raw_cells = [cell for row in rows for cell in row]
        cells = tuple(map(self.markers.get, raw_cells, raw_cells, strict=False))
        width = len(rows[0])
        if unknown := self._find_invalid_cells(raw_cells):
            self._raise_cell_error(rows, unknown, self._describe_invalid_cell)
        if any(len(row) != width for row in rows):
            raise self._build_width_error(rows)
        if self.blackout and OPEN in cells:
            open_markers = {marker for marker, cell in self.markers.items() if cell == OPEN}
            self._raise_cell_error(
                rows, open_markers, lambda _, location: format_open_cell_error(location)
            )
        if raw_cells.count("") == len(rows) < cells.count(OPEN) and not any(
            row[-1] for row in rows
        ):
            log.warning("%s: every row ends in an empty field, read as an open cell", self.source)
        if max(len(rows), width) > MAX_SIDE:
            raise InputError(TOO_LARGE_MESSAGE, self.source)
        return Grid.from_cell_texts(len(rows), width, cells)

    def _raise_cell_error(
        self,
        rows: list[Sequence[str]],
        invalid_cells: set[str],
        format_message: Callable[[str, str], str],
    ) -> None:
        for line, row in zip(self.lines, rows, strict=True):
            for column, cell in enumerate(row, 1):
                if cell in invalid_cells:
                    raise InputError(
                        format_message(cell, f"column {column}"), self.source, line.number
                    )

    def _describe_invalid_cell(self, cell: str, location: str) -> str:
        if not self.blackout and ("{" in cell or "}" in cell):
            return (
                f"{quote_input(cell)} at {location} is not a choice of letters: "
                "write only letters between braces, as in {AE}"
            )
        if count_cells(cell) > 1:
            return (
                f"{quote_input(cell)} is more than one cell: split all of a row's cells or none, "
                "and write a rebus as [HEART]"
            )
        return Message(
            t"{quote_input(cell)} at {location} is not a letter, a block or an open cell: "
            t"name other marks with `block` or `open`"
        )

    def _build_width_error(self, rows: list[Sequence[str]]) -> InputError:
        if is_blackout_text("\n".join(line.text for line in self.lines)):
            length = next(line for line in self.lines if "+" in line.text)
            message = f"{quote_input(length.text)} is a length line: for a blackout use `solve`"
            return InputError(message, self.source, length.number)
        widths = [len(row) for row in rows]
        if len(rows) > 2 and len(set(widths[1:])) == 1:
            message = (
                f"this row has {tallied(widths[0], 'cell')}, but the rows below have {widths[1]}; "
                'if it is a title, write "! Title:" before it'
            )
            return InputError(message, self.source, self.lines[0].number)
        index = next(index for index, width in enumerate(widths) if width != widths[0])
        message = (
            f"this row has {tallied(widths[index], 'cell')}, but the rows above have {widths[0]}"
        )
        return InputError(message, self.source, self.lines[index].number)


def _is_mixed_case(text: str) -> bool:
    return not (text.isupper() or text.islower()) and text.upper() != text.lower()
