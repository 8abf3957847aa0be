"""Enumerate a puzzle's boards: one at a time for a loop, or in bulk for a file."""

import logging
from collections.abc import Generator, Iterator
from dataclasses import replace

from cpfill.errors import OutOfTime
from cpfill.formats.printer import (
    BinaryFile,
    Format,
    Printer,
    format_board_jsonl,
    format_board_text,
)
from cpfill.puzzle.board import Board
from cpfill.puzzle.result import Result, Status
from cpfill.search.driver import Search
from cpfill.search.termination import Termination, finish_search, get_stop_status
lazy from cpfill.search.bulk import iter_jsonl_chunks, iter_text_chunks

log = logging.getLogger(__name__)


class Listing(Iterator[Board]):
    """A lazy iterator of distinct boards. Iterate over it or `write` it, then read `result`.

    In a loop, the time limit runs only while the listing computes its next board. A timeout or
    `Solver.cancel` ends the loop without an exception, and `result.status` reports it.
    """

    def __init__(self, search: Search, limit: int | None) -> None:
        self._search, self._limit = search, limit
        self._count = 0
        self._result: Result | None = None
        self._boards = self._iter_boards()
        search.context.pause()

    @property
    def result(self) -> Result:
        """The final result. Until then, its status is INTERRUPTED and its count is partial."""
        return self._result or finish_search(self._search, Status.INTERRUPTED, count=self._count)

    def __next__(self) -> Board:
        return next(self._boards)

    def close(self) -> None:
        """Discard the remaining boards, and release the engine."""
        self._boards.close()

    def write(self, file: BinaryFile, format: str = "text") -> Result:
        """Write all boards to a file, which is much faster than a loop.

        Args:
            file: A file opened in binary mode.
            format: "text", "json" or "jsonl".

        Returns:
            The final `result`.

        Raises:
            InputError: `format` is unknown.
            ValueError: The listing has already been consumed.
        """
        printer = Printer(file, format)
        printer.finish(self.print(printer))
        return self.result

    def print(self, printer: Printer) -> Result:
        """Add all boards to a printer.

        Args:
            printer: The destination. The caller must call its `finish`.

        Returns:
            The final `result`.

        Raises:
            ValueError: The listing has already been consumed.
        """
        context, initial_count = self._search.context, printer.count
        if self._count or self._result:
            raise ValueError("listing is already consumed; call `Solver.list` again")
        self.close()
        context.resume()
        use_chunks = printer.accepts_chunks and not self._search.settings.is_short_listing(
            self._limit
        )
        with Termination(context) as termination:
            if not (
                use_chunks
                and (self._print_batches(printer) or self._print_rendered_chunks(printer))
            ):
                for board in self._search.iter_boards(self._limit):
                    printer.add(board)
                    context.solution_count = printer.count - initial_count
        if self._result is None:
            self._set_result(termination.status, printer.count - initial_count)
        elif termination.status != Status.SOLVED:
            log.warning("the count is exact, but the list of boards is truncated")
            self._result = replace(self._result, status=termination.status)
        return self.result

    def _iter_boards(self) -> Generator[Board]:
        context = self._search.context
        context.resume()
        try:
            for board in self._search.iter_boards(self._limit):
                context.solution_count = self._count = self._count + 1
                context.pause()
                yield board
                context.resume()
        except OutOfTime:
            self._set_result(get_stop_status(context), self._count)
        else:
            self._set_result(Status.SOLVED, self._count)

    def _set_result(self, status: Status, count: int) -> None:
        is_exhaustive = self._limit is None or count < self._limit
        self._result = finish_search(self._search, status, count=count, is_exhaustive=is_exhaustive)

    def _print_batches(self, printer: Printer) -> bool:
        """Print the count and then unbuffered batches. Return False if there are no batches."""
        search = self._search
        if (counted_batches := search.get_batches()) is None:
            return False
        total, batches = counted_batches
        printed_count = min(total, self._limit or total)
        self._result = finish_search(
            search, Status.SOLVED, count=printed_count, is_exhaustive=printed_count == total
        )
        printer.write_count(self._result)
        iter_chunks = iter_text_chunks if printer.format == Format.TEXT else iter_jsonl_chunks
        for chunk in iter_chunks(
            search.model, search.iter_verified_batches(batches, printed_count)
        ):
            printer.file.write(chunk)
        self._result = replace(self._result, stats=search.context.get_stats())
        return True

    def _print_rendered_chunks(self, printer: Printer) -> bool:
        """Print boards that the workers render in parallel. Return False if there are none."""
        chunks = self._search.iter_rendered_chunks(
            format_board_text if printer.format == Format.TEXT else format_board_jsonl
        )
        if chunks is None:
            return False
        count = 0
        for chunk in chunks:
            texts = chunk if self._limit is None else chunk[: self._limit - count]
            printer.add_chunk("".join(texts).encode(), len(texts))
            self._search.context.solution_count = count = count + len(texts)
            if count == self._limit:
                break
        return True
