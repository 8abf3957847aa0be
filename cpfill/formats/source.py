"""Read input files and decode them to text. Used by every reader."""

import codecs
import logging
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass

lazy from bs4 import UnicodeDammit

from cpfill.errors import InputError, check_booleans, check_type
from cpfill.formats.languages import Language, get_language
lazy from cpfill.formats.wordlists.headers import parse_column_roles

log = logging.getLogger(__name__)

FilePath = str | os.PathLike[str]

STANDARD_INPUT = "-"
MAX_FILE_BYTES = 128 * 2**20  # about 9 million scored words, 10 times the largest known lists
MAX_QUOTE_LENGTH = 40  # characters of user input quoted in a message


@dataclass(frozen=True)
class Dialect:
    """Options for parsing input files. None selects the default.

    Args:
        block: The characters that denote a block in a text grid.
        open: The characters that denote an open cell in a text grid.
        encoding: The text encoding. The default is UTF-8, then Windows-1252.
        fold_accents: Whether to remove accents from letters.
        language: A code such as "tr", which selects the letter rules.
        columns: The roles of a word list's columns, such as "clue,word".
        header: Whether the first line of a word list is a title or header.

    Raises:
        InputError: `language` or `columns` has an unknown value.
        TypeError: An argument has the wrong type.
    """

    block: str | None = None
    open: str | None = None
    encoding: str | None = None
    fold_accents: bool = False
    language: str | None = None
    columns: str | Sequence[str] | None = None
    header: bool | None = None

    def __post_init__(self) -> None:
        get_language(self.language)
        check_booleans(fold_accents=self.fold_accents, header=self.header)
        for name in "block", "open", "encoding":
            check_type(name, getattr(self, name), str | None, "a string or None")
        if self.columns is not None:
            object.__setattr__(self, "columns", parse_column_roles(self.columns))

    @property
    def column_roles(self) -> tuple[str, ...]:
        """The role of each column, or () if `columns` is None."""
        return tuple(self.columns or ())

    @property
    def letter_rules(self) -> Language:
        return get_language(self.language)

    def normalize_cells(self, text: str) -> str:
        """Convert grid `text` to uppercase, and remove accents if `fold_accents` is set."""
        text = self.letter_rules.to_upper(text)
        return self.letter_rules.fold_accents(text, expand=False) if self.fold_accents else text

    def normalize_words(self, text: str) -> str:
        """Convert typed `text` to its grid spelling: uppercase, digraphs joined, accents folded."""
        return self.fold_words(self.letter_rules.join_digraphs(self.letter_rules.to_upper(text)))

    def fold_words(self, uppercase: str) -> str:
        """Remove the accents of `uppercase` if `fold_accents` is set. A letter may become two."""
        return (
            self.letter_rules.fold_accents(uppercase, expand=True)
            if self.fold_accents
            else uppercase
        )


DEFAULT_DIALECT = Dialect()


def check_dialect(dialect: Dialect) -> None:
    check_type("dialect", dialect, Dialect, "a Dialect")


def check_path(path: FilePath) -> None:
    """Reject non-paths: `open` would treat an integer as a file descriptor, and close it."""
    check_type("path", path, str | os.PathLike, "a file's path")


def get_display_name(path: FilePath) -> str:
    """Return the name of `path` for use in messages."""
    return "<stdin>" if path == STANDARD_INPUT else os.fspath(path)


def quote_input(text: str) -> str:
    """Quote user `text` for a message, truncated and with control characters escaped."""
    return repr(text if len(text) <= MAX_QUOTE_LENGTH else text[:MAX_QUOTE_LENGTH] + "...")


def read_bytes(path: FilePath) -> bytes:
    check_path(path)
    try:
        if path == STANDARD_INPUT:
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if sys.stdin else b""
        else:
            with open(path, "rb") as file:
                # A pipe reports size 0. Always requesting the limit would slow small reads.
                data = file.read(
                    min(os.fstat(file.fileno()).st_size or MAX_FILE_BYTES, MAX_FILE_BYTES) + 1
                )
    except OSError as error:
        raise InputError(
            f"cannot read this file: {error.strerror}", get_display_name(path)
        ) from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(
            f"the file is larger than {MAX_FILE_BYTES >> 20} MB", get_display_name(path)
        )
    return data


def read_text(path: FilePath, dialect: Dialect) -> str:
    """Return the decoded text of `path`, with LF line endings. "-" is standard input."""
    return decode_text(read_bytes(path), dialect, get_display_name(path))[0]


def decode_text(data: bytes, dialect: Dialect, source: str) -> tuple[str, bool]:
    """Return (text, is_cp1252_fallback). The flag is true if Windows-1252 was assumed."""
    check_dialect(dialect)
    requested = [_get_codec_name(dialect.encoding)] if dialect.encoding else []
    if data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise InputError("the file is empty", source)
    decoded = UnicodeDammit(data, user_encodings=requested or ["utf-8", "cp1252"])
    text, detected = decoded.unicode_markup or "", decoded.original_encoding or ""
    if (
        requested
        and _get_codec_name(detected) != requested[0]
        and not decoded.detector.sniffed_encoding
    ):
        raise InputError(f"the file is not in the encoding {dialect.encoding}", source)
    if "\0" in text or not (requested or detected.startswith(("utf", "cp1252"))):
        raise InputError(
            t"this is a binary file, or text in an unknown encoding: set `encoding`", source
        )
    if is_cp1252_fallback := detected == "cp1252" and not requested:
        log.warning("%s: read as Windows-1252; for another code page, give `encoding`", source)
    if not text or text.isspace():
        raise InputError("the file is empty", source)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Concatenated files contain byte-order marks, and web pages contain zero-width spaces.
    return text.replace("\ufeff", "").replace("\u200b", ""), is_cp1252_fallback


def _get_codec_name(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise InputError(f"{quote_input(name)} is not an encoding: try utf-8 or cp1251") from None
