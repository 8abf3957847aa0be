"""Stream boards and their Result as text, JSON or JSON Lines.

Text and JSON output start with the count, so boards are spooled to a temporary file until the
count is known.
"""

from enum import StrEnum
from io import TextIOBase
from tempfile import SpooledTemporaryFile
from typing import Protocol, runtime_checkable

from cpfill.errors import InputError, check_type
from cpfill.formats.json_output import ITEM_SEPARATOR, format_json_envelope
from cpfill.puzzle.board import Board
from cpfill.puzzle.result import Result

SPOOL_MEMORY_BYTES = 16 * 2**20  # a larger spool moves to disk
MAX_SPOOL_BYTES = 2**30  # keeps an unbounded listing from filling the disk
CHUNK_BYTES = 2**16  # size of each read from the spool


class Format(StrEnum):
    """The output formats of `Printer`."""

    TEXT = "text"
    JSON = "json"
    JSONL = "jsonl"


@runtime_checkable
class BinaryFile(Protocol):
    def write(self, data: bytes, /) -> object: ...


def format_board_text(board: Board) -> str:
    return f"Board:\n{board}\n"


def format_board_jsonl(board: Board) -> str:
    return board.to_json() + "\n"


def _format_count_line(result: Result) -> str:
    """Format the count line. The count of a stopped search is labelled as a lower bound."""
    if result.estimate and not (result.complete or result.out_of_reach):
        return f"Estimated number of solution(s): {result.estimate}\n"
    count = f"at least {result.count}" if result.stopped else str(result.count)
    return f"Number of solution(s): {count}\n"


class Printer:
    """Writes the commands' output: call `add` for each board, then `finish`.

    Args:
        file: An open binary file.
        format: "text", "json" or "jsonl".
        print_count: Whether text output starts with the count line. If false, it is not spooled.

    Raises:
        TypeError: `file` is not a binary file.
        InputError: `format` is unknown.
    """

    def __init__(self, file: BinaryFile, format: str = "text", *, print_count: bool = True) -> None:
        check_type("file", file, BinaryFile, "an open binary file")
        if isinstance(file, TextIOBase):
            raise TypeError('`file` must be a binary file: open it with "wb", or pass its .buffer')
        if format not in list(Format):
            raise InputError(t"`format` must be one of {', '.join(Format)}, got {format!r}")
        self.file, self.format = file, Format(format)
        self.accepts_chunks = format != Format.JSON  # if false, use only `add`
        self._is_count_pending = print_count and format == Format.TEXT
        self.is_spooling = self._is_count_pending or format == Format.JSON
        self._spool = SpooledTemporaryFile(SPOOL_MEMORY_BYTES)  # noqa: SIM115
        # (board count, byte count), in one tuple so that Ctrl-C cannot separate them
        self._totals = (0, 0)

    @property
    def count(self) -> int:
        return self._totals[0]

    def write_count(self, result: Result) -> None:
        """Write the count of `result` in advance, so that text boards need no spooling."""
        if self._is_count_pending:
            self.file.write(_format_count_line(result).encode())
            self._is_count_pending = self.is_spooling = False

    def add(self, board: Board, **extra_fields: object) -> None:
        """Write or spool one board.

        Args:
            board: The board.
            **extra_fields: Additional fields of the board's JSON object.

        Raises:
            InputError: The spooled boards exceed `MAX_SPOOL_BYTES`.
        """
        if self.format == Format.TEXT:
            text = format_board_text(board)
        elif self.format == Format.JSONL:
            text = board.to_json(**extra_fields) + "\n"
        else:
            text = (ITEM_SEPARATOR if self.count else "") + board.to_json(**extra_fields)
        self.add_chunk(text.encode(), 1)

    def add_chunk(self, data: bytes, board_count: int) -> None:
        """Write or spool `data`, which holds `board_count` formatted boards."""
        count, size = self._totals
        if not self.is_spooling:
            self.file.write(data)
        elif size + len(data) <= MAX_SPOOL_BYTES:
            self._spool.write(data)
        else:
            raise InputError(
                t"buffered output exceeds {MAX_SPOOL_BYTES >> 20} MB after {count:,} boards: "
                t"use `limit`, `count`, or `format` jsonl, which is not buffered"
            )
        self._totals = count + board_count, size + len(data)

    def finish(self, result: Result, **extra_fields: object) -> None:
        """Write the count, the spooled boards and, for JSON, the remaining fields.

        Args:
            result: The result of the search.
            **extra_fields: Additional fields of the JSON document.
        """
        before, after = _format_count_line(result) if self._is_count_pending else "", ""
        if self.format == Format.JSON:
            before, after = format_json_envelope(result.get_json_fields(**extra_fields))
        with self._spool as spool:
            if self.is_spooling:
                spool.truncate(self._totals[1])
            spool.seek(0)
            self.file.write(before.encode())
            while chunk := spool.read(CHUNK_BYTES):
                self.file.write(chunk)
            self.file.write(after.encode())
