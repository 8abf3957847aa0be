"""Read a crossword, detecting its format from the content or else the file suffix."""

from pathlib import PurePath

from cpfill.errors import InputError
from cpfill.formats.crossword import Crossword
from cpfill.formats.file_types import ARCHIVE, detect_file_type
from cpfill.formats.registry import FORMATS, detect_format, import_object
from cpfill.formats.source import (
    DEFAULT_DIALECT,
    Dialect,
    FilePath,
    check_dialect,
    decode_text,
    get_display_name,
    read_bytes,
)
from cpfill.formats.textgrid import parse_text_grid
from cpfill.puzzle.formatting import format_list, format_open_cell_error
from cpfill.puzzle.grid import OPEN


def read_crossword(
    path: FilePath, dialect: Dialect = DEFAULT_DIALECT, *, blackout: bool | None = False
) -> Crossword:
    """Read a text grid, .ipuz, .puz, .jpz, .xd or Across Lite text file.

    Args:
        path: The file, or "-" for standard input.
        dialect: The encoding, cell markers and letter rules.
        blackout: Whether the file is a blackout, which has length lines and no open cells. None
            detects this from the length lines.

    Returns:
        The crossword in the file.

    Raises:
        InputError: The file is unreadable, malformed or of an unsupported type.
    """
    return parse_crossword(
        read_bytes(path), dialect, blackout=blackout, source=get_display_name(path)
    )


def parse_crossword(
    content: bytes | str,
    dialect: Dialect = DEFAULT_DIALECT,
    *,
    blackout: bool | None = False,
    source: str = "<text>",
) -> Crossword:
    """Parse a crossword from the content of a file.

    Args:
        content: The file's bytes or text.
        dialect: The encoding, cell markers and letter rules.
        blackout: As for `read_crossword`.
        source: The file name in error messages. Its suffix is the fallback for format detection.

    Returns:
        The crossword in `content`.

    Raises:
        InputError: `content` is malformed or of an unsupported type.
        TypeError: `content` is neither bytes nor str.
    """
    if not isinstance(content, bytes | str):
        raise TypeError(f"`content` must be bytes or str, got {type(content).__name__}")
    check_dialect(dialect)
    suffix_format = FORMATS.get(PurePath(source).suffix.lower())
    file_format = None
    if isinstance(content, str) and detect_format(data := content.encode(errors="replace")):
        content = data  # XML is read as bytes
    if isinstance(content, bytes):
        file_format = FORMATS.get(detect_format(content) or _detect_zipped_format(content, source))
        file_format = file_format or (
            suffix_format if content and suffix_format and suffix_format.magic else None
        )
        content = content if file_format else decode_text(content, dialect, source)[0]
    if isinstance(content, str):
        file_format = FORMATS.get(detect_format(content)) or (
            suffix_format if suffix_format and suffix_format.text_signature else None
        )
    if file_format is None or file_format.reader is None:
        return parse_text_grid(str(content), dialect, source, blackout)
    try:
        crossword: Crossword = import_object(file_format.reader)(content, dialect)
    except InputError as error:
        raise InputError(error.cause, source, error.line) from None
    if blackout and OPEN in (grid := crossword.grid).cells:
        raise InputError(format_open_cell_error(grid.describe_cell(grid.cells.index(OPEN))), source)
    return crossword


def _detect_zipped_format(data: bytes, source: str) -> str:
    """Return ".jpz" for a generic zip archive and "" for text. Raise for other file types."""
    file_type = detect_file_type(data, source)
    if file_type not in ("", ARCHIVE):
        supported = format_list(name for name, file_format in FORMATS.items() if file_format.reader)
        raise InputError(
            f"this is {file_type}, but the supported grid formats are {supported}", source
        )
    return ".jpz" if file_type else ""
