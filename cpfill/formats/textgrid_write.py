"""Write text grids and blackout files that round-trip through the text grid parser."""

import re

from cpfill.errors import check_type
from cpfill.formats.crossword import Crossword
from cpfill.formats.features import IPUZ_ONLY_FEATURES
from cpfill.formats.marks import format_mark_headers
from cpfill.formats.markup import replace_control_characters
from cpfill.formats.textgrid import (
    METADATA_FIELDS,
    METADATA_PREFIX,
    OPTIONAL_COMMENT,
    TEXT_MARK_HEADERS,
)
from cpfill.formats.writer import Writer
from cpfill.puzzle.grid import append_bar_marks, split_into_rows


class TextWriter(Writer):
    unsupported_features = ("clues", "diagramless", "progress", *IPUZ_ONLY_FEATURES)
    unused_cells = "open"  # the file holds the board just as it is printed

    def find_lost_features(self, crossword: Crossword) -> list[str]:
        return super().find_lost_features(crossword) + (
            ["bars"] if _has_ambiguous_bars(crossword) else []
        )

    def to_bytes(self, crossword: Crossword) -> bytes:
        return text_bytes(crossword)


def text_bytes(crossword: Crossword) -> bytes:
    """Serialize a crossword as a text grid, omitting the features that the format lacks.

    Args:
        crossword: The crossword to serialize.

    Returns:
        The UTF-8 content of the file.

    Raises:
        TypeError: `crossword` is not a Crossword.
    """
    check_type("crossword", crossword, Crossword, "a Crossword")
    metadata = {name: " ".join(getattr(crossword, name).split()) for name in METADATA_FIELDS}
    metadata |= format_mark_headers(crossword, TEXT_MARK_HEADERS)
    comments = [f"{name.title()}: {text}" for name, text in metadata.items() if text]
    if crossword.grid.optional_cells:
        comments.append(OPTIONAL_COMMENT)
    for note in replace_control_characters(crossword.notes).splitlines():
        comments.append(f"Note: {note}" if METADATA_PREFIX.match(note.strip()) else note)
    comments = [replace_control_characters(comment).rstrip() for comment in comments]
    if crossword.lengths:
        lines = [f"!{_escape_comment(comment)}" for comment in comments]
    else:
        lines = [f"! {comment}".rstrip() for comment in comments]
    lines += [f"+{length}" for length in crossword.lengths]
    lines += _format_rows(crossword)
    if crossword.words:  # a single word needs a semicolon, or it would parse as a row
        lines.append(";".join(crossword.words) + (";" if len(crossword.words) == 1 else ""))
    return ("\n".join(lines) + "\n").encode()


def _escape_comment(comment: str) -> str:
    """Encode whitespace as _ and escape literal underscores: blackout readers split on spaces."""
    return re.sub(r"\s", "_", re.sub(r"([\\_])", r"\\\1", comment))


def _format_rows(crossword: Crossword) -> tuple[str, ...]:
    grid = crossword.grid
    cells = [
        f"({letter})" if cell in crossword.circles else letter
        for cell, letter in enumerate(grid.cell_texts)
    ]
    bars = () if _has_ambiguous_bars(crossword) else grid.bars
    return split_into_rows(append_bar_marks(tuple(cells), grid.width, bars), grid.width)


def _has_ambiguous_bars(crossword: Crossword) -> bool:
    """Return whether the bars would parse as separators: one between all cells of every row."""
    grid = crossword.grid
    right_bar_count = sum(after - before != grid.width for before, after in grid.bars)
    return 0 < right_bar_count == len(grid.bars) == grid.height * (grid.width - 1)
