"""Blackout puzzles, and reading them from files."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Self

from cpfill.errors import InputError, check_booleans, check_type
from cpfill.formats.crossword import Crossword
from cpfill.formats.read import read_crossword
from cpfill.formats.source import DEFAULT_DIALECT, Dialect, FilePath, get_display_name
from cpfill.jobs.arguments import WordSource, normalize_required_words, set_fields, to_word_list
from cpfill.messages import Message
from cpfill.puzzle.formatting import format_open_cell_error
from cpfill.puzzle.grid import OPEN, Grid, GridSource
from cpfill.puzzle.words import WordList

MIN_BLACKOUT_WORD_LENGTH = 3
MISSING_LENGTHS_MESSAGE = Message(
    t"no word lengths: add a length line such as +4, or give `lengths`"
)


@dataclass(frozen=True, init=False)
class Blackout:
    """Black out letters until only words of the given lengths remain.

    Args:
        grid: The letters and blocks, with no open cell.
        lengths: The length of each entry.
        words: The word list, a path or words. None selects the built-in list.
        connected: Whether the remaining letters must be connected.
        symmetric: Whether the blocks must have 180-degree rotational symmetry.
        required: Words that must be entries.

    Raises:
        InputError: `grid` has an open cell, or `lengths` is empty or not positive integers.
    """

    grid: Grid
    lengths: tuple[int, ...]
    words: WordList
    connected: bool
    symmetric: bool
    required: tuple[str, ...]  # words that must be entries

    def __init__(
        self,
        grid: GridSource,
        lengths: Iterable[int],
        words: WordSource = None,
        connected: bool = False,
        symmetric: bool = False,
        required: Iterable[str] = (),
    ) -> None:
        check_type("lengths", lengths, Iterable, "a list of integers")
        check_booleans(connected=connected, symmetric=symmetric)
        grid, lengths = Grid.of(grid), tuple(lengths)
        if OPEN in grid.cells:
            raise InputError(format_open_cell_error(grid.describe_cell(grid.cells.index(OPEN))))
        if not lengths:
            raise InputError(MISSING_LENGTHS_MESSAGE)
        for length in lengths:
            if not isinstance(length, Integral) or length < 1:
                raise InputError(f"each length must be an integer >= 1, got {length!r}")
        set_fields(
            self,
            grid=grid,
            lengths=lengths,
            words=to_word_list(words),
            connected=connected,
            symmetric=symmetric,
            required=normalize_required_words(required),
        )

    @classmethod
    def read(
        cls,
        path: FilePath,
        words: WordSource = None,
        *,
        lengths: Iterable[int] | None = None,
        dialect: Dialect = DEFAULT_DIALECT,
        connected: bool = False,
        symmetric: bool = False,
        required: Iterable[str] = (),
    ) -> Self:
        """Read a blackout puzzle from a file.

        Args:
            path: The puzzle file.
            words: As in the constructor.
            lengths: Replaces the file's length lines.
            dialect: How the files are decoded.
            connected: As in the constructor.
            symmetric: As in the constructor.
            required: As in the constructor.

        Returns:
            The puzzle.

        Raises:
            InputError: A file is unreadable or invalid, or there are no lengths.
        """
        crossword = read_blackout(path, dialect, lengths)
        return cls(
            crossword.grid,
            crossword.lengths,
            to_word_list(words, dialect),
            connected,
            symmetric,
            required,
        )


def read_blackout(
    path: FilePath, dialect: Dialect = DEFAULT_DIALECT, lengths: Iterable[int] | None = None
) -> Crossword:
    """Read a blackout file, including its title and notes.

    Args:
        path: The puzzle file.
        dialect: How the file is decoded.
        lengths: Replaces the file's length lines.

    Returns:
        The file's contents.

    Raises:
        InputError: The file is unreadable or invalid, or there are no lengths.
    """
    crossword = read_crossword(path, dialect, blackout=True)
    if lengths is not None:
        check_type("lengths", lengths, Iterable, "a list of integers")
        return replace(crossword, lengths=tuple(lengths))
    if not crossword.lengths:
        raise InputError(MISSING_LENGTHS_MESSAGE, get_display_name(path))
    return crossword
