"""A program's input: a test case (grid file and word file) and a mode (the other arguments)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple, Self

from cpfill.errors import InputError
from cpfill.formats.source import DEFAULT_DIALECT, FilePath, get_display_name, read_text
from cpfill.jobs import Blackout, Fill
from cpfill.puzzle.grid import BLOCK, OPEN, Grid
from cpfill.puzzle.words import WordList

ROW_PATTERN = re.compile(r"[A-Z#_]+")
WORD_PATTERN = re.compile(r"[A-Z]+")
LENGTH_PATTERN = re.compile(r"\+[1-9][0-9]*")
COMMENT_PATTERN = re.compile(r"![!-~]*")
USER_CATEGORY = "yours"
STRUCTURE_OPEN, PRINTED_BLOCK = "_", "█"  # in a fill program's input and output


class Mode(NamedTuple):
    all_solutions: bool  # False means one_solution
    print_boards: bool  # False means count_only
    connected: bool  # the gc argument

    @property
    def arguments(self) -> list[str]:
        quantity = "all_solutions" if self.all_solutions else "one_solution"
        output = "print_boards" if self.print_boards else "count_only"
        return [quantity, output, "gc"] if self.connected else [quantity, output]

    def __str__(self) -> str:
        return " ".join(self.arguments)


LISTING_MODE = Mode(all_solutions=True, print_boards=True, connected=False)
FILL_MODE = Mode(all_solutions=False, print_boards=True, connected=False)  # a fill's only mode


def list_modes(gc: bool) -> list[Mode]:
    """Return all modes, ordered by how useful their output is for diagnosing a bug."""
    connected_values = [False, True] if gc else [False]
    return [
        Mode(all_solutions, print_boards, connected)
        for print_boards, all_solutions, connected in product(
            [True, False], [True, False], connected_values
        )
    ]


@dataclass(frozen=True)
class Case:
    """The lines of a blackout's grid file and word file, in file order."""

    category: str
    lines: tuple[str, ...]  # rows, lengths such as +4, and comments that start with !
    words: tuple[str, ...]

    @classmethod
    def from_parts(
        cls, category: str, rows: Iterable[str], lengths: Iterable[int], words: Iterable[str]
    ) -> Self:
        return cls(category, (*(f"+{length}" for length in lengths), *rows), tuple(words))

    @classmethod
    def from_blackout(cls, puzzle: Blackout, source: str | None = None) -> Self:
        """Convert `puzzle` to the strict format, dropping words that are not all A to Z.

        Raises:
            InputError: The grid cannot be written in that format, or no word remains.
        """
        rows = str(puzzle.grid).split()
        if puzzle.grid.bars or puzzle.symmetric or not all(map(ROW_PATTERN.fullmatch, rows)):
            raise InputError(
                "a test case must contain only A to Z and #, with no bars or symmetry", source
            )
        words = _list_plain_words(puzzle.words, source)
        return cls.from_parts(USER_CATEGORY, rows, puzzle.lengths, words)

    @classmethod
    def from_file(cls, path: FilePath, words: WordList) -> Self:
        """Read a puzzle file. One in the strict format keeps its comments and line order."""
        case = cls.from_blackout(Blackout.read(path, words), get_display_name(path))
        verbatim = replace(case, lines=tuple(read_text(path, DEFAULT_DIALECT).split()))
        is_strict = all(
            any(
                pattern.fullmatch(line)
                for pattern in (ROW_PATTERN, LENGTH_PATTERN, COMMENT_PATTERN)
            )
            for line in verbatim.lines
        )
        return (
            verbatim
            if is_strict and (verbatim.rows, verbatim.lengths) == (case.rows, case.lengths)
            else case
        )

    @cached_property
    def rows(self) -> tuple[str, ...]:
        return tuple(filter(ROW_PATTERN.fullmatch, self.lines))

    @cached_property
    def lengths(self) -> tuple[int, ...]:
        return tuple(map(int, filter(LENGTH_PATTERN.fullmatch, self.lines)))

    @cached_property
    def grid(self) -> Grid:
        return Grid.of([row.replace(STRUCTURE_OPEN, OPEN) for row in self.rows])

    @property
    def letter_count(self) -> int:
        return len(self.grid.cells) - self.grid.cells.count(BLOCK)

    @cached_property
    def occurring_words(self) -> tuple[str, ...]:
        """The listed words that occur in the grid, across or down."""
        text = " ".join(map(self.grid.get_text, self.grid.slots))
        return tuple(word for word in self.words if word in text)

    def to_puzzle(self, connected: bool = False) -> Blackout | Fill:
        """Convert to a `Blackout`. Words that do not occur in the grid cannot affect the result."""
        return Blackout(self.grid, self.lengths, WordList.of(self.occurring_words), connected)

    def list_modes(self, gc: bool) -> list[Mode]:
        return list_modes(gc)

    def list_arguments(self, directory: Path, mode: Mode) -> list[str]:
        """Return a program's arguments, for the files of this case in `directory`."""
        return [str(directory / "words.txt"), str(directory / "grid.txt"), *mode.arguments]

    @property
    def input_files(self) -> dict[str, bytes]:
        return {"grid.txt": self.grid_text.encode(), "words.txt": self.words_text.encode()}

    @property
    def grid_text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    @property
    def words_text(self) -> str:
        return "".join(f"{word}\n" for word in self.words)


class FillCase(Case):
    """A structure file, with _ for an open cell, and a word file. It has no length lines."""

    @classmethod
    def from_fill(cls, puzzle: Fill, source: str | None = None) -> Self:
        """Convert `puzzle` to a structure, dropping words that are not all A to Z.

        Raises:
            InputError: A structure cannot express `puzzle`, or no word remains.
        """
        grid = puzzle.grid
        has_options = puzzle != Fill(grid, puzzle.words)
        if grid.bars or grid.letters or not grid.slots or has_options:
            raise InputError(
                "a fill test case must have slots, and no given letters, bars or options", source
            )
        rows = str(grid).replace(OPEN, STRUCTURE_OPEN).split()
        return cls.from_parts(USER_CATEGORY, rows, (), _list_plain_words(puzzle.words, source))

    @classmethod
    def from_file(cls, path: FilePath, words: WordList) -> Self:
        return cls.from_fill(Fill.read(path, words), get_display_name(path))

    @cached_property
    def lengths(self) -> tuple[int, ...]:
        return tuple(map(len, self.grid.slots))

    @cached_property
    def occurring_words(self) -> tuple[str, ...]:
        """The listed words that have the length of a slot."""
        return tuple(word for word in self.words if len(word) in self.lengths)

    def to_puzzle(self, connected: bool = False) -> Fill:
        return Fill(self.grid, WordList.of(self.occurring_words))

    def list_modes(self, gc: bool) -> list[Mode]:
        return [FILL_MODE]

    def list_arguments(self, directory: Path, mode: Mode) -> list[str]:
        return [str(directory / "grid.txt"), str(directory / "words.txt")]

    @property
    def words_text(self) -> str:
        return super().words_text.lower()  # as in the word files of CS50 AI


def _list_plain_words(word_list: WordList, source: str | None) -> list[str]:
    if not (words := list(filter(WORD_PATTERN.fullmatch, word_list.scores))):
        raise InputError("the word list has no word that consists only of A to Z", source)
    return words
