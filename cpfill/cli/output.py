"""Write a command's boards to standard output and to the -o file."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import cpfill
from cpfill import Blackout, Board, Crossword, Format, Grid, InputError, Printer, Result, WordList
from cpfill.cli.terminal import (
    clear_progress,
    discard_stdout,
    ignore_closed_pipe,
    print_stderr,
    print_written_paths,
)
lazy from cpfill.cli.drawing import draw_board
lazy from cpfill.cli.options import OutputOptions

JSON_SUFFIXES = (".json", ".jsonl")
MAX_KEPT_BOARDS = 1000  # for -o, which may write one file per board


class StdoutPrinter(Printer):
    """Prints text or JSON to a pipe, or coloured boards to a terminal.

    If `retain_boards` is set, the boards are collected in `retained_boards` for the -o file, and a
    write error is deferred until `finish`.
    """

    def __init__(
        self,
        format: Format,
        *,
        headed: bool = True,
        plain: bool = False,
        retain_boards: bool = False,
        grid: Grid | None = None,
    ) -> None:
        super().__init__(self, format, print_count=headed)
        self.grid = grid  # the next boards' input grid, for given letters and bars
        self.retained_boards: list[Board] = []
        self._retain_boards = retain_boards
        self._use_drawing = format == Format.TEXT and not plain and sys.stdout.isatty()
        self._deferred_error: OSError | None = None
        self.is_spooling &= not self._use_drawing
        self.accepts_chunks &= not (self._use_drawing or retain_boards)

    def add(self, board: Board, **more: object) -> None:
        if self._use_drawing:
            drawing = draw_board(board.cells, board.width, grid=self.grid)
            self.add_chunk(f"{drawing}\n\n".encode(), 1)
        else:
            super().add(board, **more)
        if self._retain_boards:
            if len(self.retained_boards) == MAX_KEPT_BOARDS:
                raise InputError(
                    f"-o writes {MAX_KEPT_BOARDS:,} boards at most: use --limit, or redirect "
                    "standard output"
                )
            self.retained_boards.append(board)

    def write(self, data: bytes) -> None:
        clear_progress()
        try:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        except OSError as error:
            if not self._retain_boards:
                raise
            self._deferred_error = error
            discard_stdout()

    def finish(self, result: Result, **more: object) -> None:
        with ignore_closed_pipe():
            super().finish(result, **more)
            if self._deferred_error:
                raise self._deferred_error


@dataclass(frozen=True)
class PuzzleContent:
    """The content of an output file, other than the board."""

    crossword: Crossword
    clues: Mapping[str, str] = field(default_factory=dict)
    word_list: Sequence[str] = ()  # words that every board contains
    close_open: bool = False  # whether to exclude unfilled cells from the puzzle
    phrases: Mapping[str, str] = field(default_factory=dict)  # each word's original spelling
    blackout: Blackout | None = None  # the puzzle, whose other solutions a web page accepts


class FileSaver:
    """Validates the -o file before solving and writes it afterwards. Does nothing without -o.

    `word_files` are never overwritten. `output_arguments` are passed to Output.
    """

    def __init__(
        self, output_options: OutputOptions, word_files: Sequence[str], **output_arguments: Any
    ) -> None:
        self.path, self._options, self._output = output_options.output, output_options, None
        if self.path is None:
            output_options.reject_file_options("title", "author", "copyright")
        elif (suffix := PurePath(self.path).suffix.lower()) in JSON_SUFFIXES:
            cpfill.check_writable(self.path, output_options.force, word_files)
        elif suffix not in cpfill.Output.SUFFIXES:
            suffixes = ", ".join([*cpfill.Output.SUFFIXES, " or ".join(JSON_SUFFIXES)])
            raise InputError(f"the file extension must be {suffixes}", self.path)
        else:
            self._output = output_options.create_output(self.path, word_files, **output_arguments)

    def create_content(self, crossword: Crossword, *lists: WordList) -> PuzzleContent:
        """Return a fill's content, with the clues and phrases (for enumerations) of `lists`."""
        if self._output is None:  # computing a large list's phrases is slow
            return PuzzleContent(crossword)
        clues, phrases = lists[0].clues, {**lists[0].phrases}
        for word_list in lists[1:]:
            clues = {**clues, **word_list.clues} if word_list.clues else clues
            phrases |= word_list.phrases
        return PuzzleContent(crossword, clues, phrases=phrases)

    def check_content(self, content: PuzzleContent, grid: Grid) -> None:
        """Raise InputError if the file format cannot hold `content` with the input `grid`."""
        if self._output:
            start = replace(self._options.apply_metadata(content.crossword), grid=grid)
            self._output.check(start, clues=content.clues, word_list=content.word_list)

    @contextmanager
    def save_on_exit(
        self, content: PuzzleContent, result: Result, sources: Sequence[Crossword] = ()
    ) -> Iterator[None]:
        """Write the file when the block exits, even if printing in the block fails.

        If the boards solve different crosswords, `sources` holds the crossword of each.
        """
        try:
            yield
        finally:
            if self.path is not None:
                self._save(self.path, content, result, sources)

    def _save(
        self, path: str, content: PuzzleContent, result: Result, sources: Sequence[Crossword]
    ) -> None:
        """Write the file. If the search was stopped or found no board, leave it unchanged."""
        if result.stopped or not result.boards:
            print_stderr(f"{path} was not written")
        elif self._output:
            apply_metadata = self._options.apply_metadata
            paths = self._output.write(
                list(map(apply_metadata, sources)) or apply_metadata(content.crossword),
                result.boards,
                clues=content.clues,
                word_list=content.word_list,
                close_open=content.close_open,
                phrases=content.phrases,
                blackout=content.blackout,
            )
            print_written_paths(paths)
        else:
            cpfill.write_result(path, result, force=self._options.force)
            print_stderr(f"wrote {path}")
