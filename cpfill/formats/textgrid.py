"""Parse text grids: one row per line, typed or exported from a spreadsheet.

This module extracts comments, length lines, a size line and a final word line. The remaining
lines are rows, which textgrid_rows.py parses.
"""

import re
from dataclasses import replace
from itertools import islice

from cpfill.errors import InputError
from cpfill.formats.crossword import Crossword
from cpfill.formats.marks import MARK_HEADERS, apply_marks, pop_mark_headers
from cpfill.formats.source import Dialect, quote_input
from cpfill.formats.textgrid_rows import (
    LENGTH_LINE,
    MAX_LINE_LENGTH,
    PADDING,
    SEPARATORS,
    TOO_LARGE_MESSAGE,
    RowReader,
    TextLine,
    is_blackout_text,
)
from cpfill.messages import Parameter
from cpfill.puzzle.grid import BLOCK, OPEN, OPTIONAL, Grid
from cpfill.puzzle.letters import count_cells, normalize_phrase

METADATA_FIELDS = ("title", "author", "copyright")
TEXT_MARK_HEADERS = MARK_HEADERS | {"locked": "locked"}
HEADER_NAMES = "|".join([*METADATA_FIELDS, *TEXT_MARK_HEADERS.values()])
METADATA_LINE = re.compile(rf"({HEADER_NAMES}):\s*(.+)", re.IGNORECASE)
# A note that matches this is escaped with the prefix "Note:".
METADATA_PREFIX = re.compile(rf"(note:\s*)*({HEADER_NAMES}):", re.IGNORECASE)
OPTIONAL_COMMENT = f"Optional: {OPTIONAL}"  # confirms that * is a cell that need not be filled
SIZE_LINE = re.compile(r"([1-9][0-9]{0,8})(?:(?: *[x×,;\t] *| +)([1-9][0-9]{0,8}))?", re.IGNORECASE)


def parse_text_grid(
    text: str, dialect: Dialect, source: str, blackout: bool | None = False
) -> Crossword:
    if blackout is None:
        blackout = is_blackout_text(text)
    comments, lengths, lines = _classify_lines(text, blackout, source)
    words = () if blackout else _pop_word_line(lines, dialect)
    reader, crossword = _read_rows(lines, dialect, blackout, source)
    comments = [reader.unquote_line(comment)[1:] for comment in comments]
    if optional_cells := crossword.grid.optional_cells:
        notes = [text for text in comments if text.strip().lower() != OPTIONAL_COMMENT.lower()]
        if notes == comments and (alternative := _find_other_meaning(crossword.grid, dialect)):
            raise InputError(
                t"{OPTIONAL} is ambiguous here: give {alternative} '{OPTIONAL}' if that is what it "
                t'marks, or add the line "! {OPTIONAL_COMMENT}" if such a cell need not be filled',
                source,
                reader.lines[min(optional_cells) // crossword.grid.width].number,
            )
        comments = notes
    metadata = _parse_metadata(
        [(_unescape_comment(text) if blackout else text).strip() for text in comments]
    )
    if crossword.title:
        metadata["title"] = crossword.title
    try:
        crossword = apply_marks(crossword, pop_mark_headers(metadata, TEXT_MARK_HEADERS))
    except InputError as error:
        raise InputError(error.cause, source) from None
    return replace(crossword, lengths=tuple(lengths), words=words, **metadata)  # type: ignore[arg-type]


def _find_other_meaning(grid: Grid, dialect: Dialect) -> Parameter | None:
    """Return `block` or `open` if the optional cells of `grid` may be meant as those markers.

    They may be blocks if there is no other block, and they are symmetric or prevent an open cell
    from being filled. They may be open cells if there is no other.
    """
    optional_cells = grid.optional_cells
    open_cells = {cell for cell, text in enumerate(grid.cells) if text == OPEN} - optional_cells
    if not (dialect.block or BLOCK in grid.cells):
        is_symmetric = all(len(grid.cells) - 1 - cell in optional_cells for cell in optional_cells)
        if is_symmetric or open_cells.difference(*filter(optional_cells.isdisjoint, grid.slots)):
            return Parameter("block")
    return None if dialect.open or open_cells else Parameter("open")


def _read_rows(
    lines: list[TextLine], dialect: Dialect, blackout: bool, source: str
) -> tuple[RowReader, Crossword]:
    """Parse the rows, excluding a size line before or after the title unless it is a valid row."""

    def parse_lines(row_lines: list[TextLine]) -> tuple[RowReader, Crossword]:
        reader = RowReader(row_lines, dialect, blackout, source)
        return reader, reader.build_crossword()

    first_two = islice((line for line in lines if line.text.strip(PADDING)), 2)
    sizes = ((line, SIZE_LINE.fullmatch(line.text.strip().strip(PADDING))) for line in first_two)
    line, size = next(((line, size) for line, size in sizes if size), (None, None))
    if line is None or size is None:
        return parse_lines(lines)
    try:
        reader, crossword = parse_lines([other for other in lines if other is not line])
    except InputError:
        if size[2] and not any(character.isdigit() for character in lines[-1].text):
            raise  # the line is a size line, so the error is in the rows
        return parse_lines(lines)
    grid = crossword.grid
    size_matches = sorted([grid.height, grid.width]) == sorted(
        [int(size[1]), int(size[2] or size[1])]
    )
    # In a grid with digits, a line such as "2 2" is a row even if it matches the size.
    is_size = size_matches and size[2] and not any(map(str.isdigit, grid.letters))
    if line.number > reader.lines[0].number or (
        reader.is_row(line.text, grid.width) and not is_size
    ):
        return parse_lines(lines)
    if not size_matches:
        message = (
            f"this line gives the size as {size[0]}, but the grid is {grid.height}x{grid.width}"
        )
        raise InputError(message, source, line.number)
    return reader, crossword


def _classify_lines(
    text: str, blackout: bool, source: str
) -> tuple[list[str], list[int], list[TextLine]]:
    """Split `text` into (comments, lengths, candidate rows)."""
    comments, lengths = [], []
    lines: list[TextLine] = []
    for line_number, line in enumerate(text.splitlines(), 1):
        content = line.strip(PADDING).strip()
        if content.startswith("!"):
            comments.append(line.lstrip(SEPARATORS))
        elif blackout and content.startswith("+"):
            if not (length := LENGTH_LINE.fullmatch(content)):
                message = (
                    f"{quote_input(content)} is not a length: "
                    "write + and a number from 1, such as +4"
                )
                raise InputError(message, source, line_number)
            lengths.append(int(length[1]))
        elif line:
            if len(line) > MAX_LINE_LENGTH or len(lines) > MAX_LINE_LENGTH:
                raise InputError(TOO_LARGE_MESSAGE, source, line_number)
            lines.append(TextLine(line_number, line))
    return comments, lengths, lines


def _parse_metadata(comments: list[str]) -> dict[str, str]:
    """Parse comments such as `Title: ...` as metadata fields, and the rest as notes."""
    metadata, notes = {}, []
    for comment in comments:
        if (match := METADATA_LINE.fullmatch(comment)) and match[1].lower() not in metadata:
            metadata[match[1].lower()] = match[2]
        else:
            is_escaped = comment.startswith("Note:") and METADATA_PREFIX.match(comment)
            notes.append(comment.removeprefix("Note:").strip() if is_escaped else comment)
    return {**metadata, "notes": "\n".join(notes).strip()}


def _pop_word_line(lines: list[TextLine], dialect: Dialect) -> tuple[str, ...]:
    """Remove and parse a last line such as LONDON;DELHI. With a one-letter field it is a row."""
    last = next((line for line in reversed(lines) if line.text.strip()), None)
    if last is None or last is lines[0] or ";" not in last.text:
        return ()
    text = dialect.normalize_words(last.text)
    words = tuple(normalize_phrase(field) or "" for field in text.split(";") if field.strip())
    if not words or any(count_cells(word) < 2 for word in words):
        return ()
    lines.remove(last)
    return words


def _unescape_comment(comment: str) -> str:
    """Decode _ as a space in a blackout `comment`, unless it already contains spaces."""
    if " " in comment:
        return comment
    return re.sub(r"\\([\\_])|_", lambda match: match[1] or " ", comment)
