"""Read, write and convert crossword files. docs/files.md describes the formats."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from cpfill.construct.output.output import Output
from cpfill.construct.output.rendering import NO_CLUES, Renderer, RenderOptions
from cpfill.errors import InputError, check_booleans, check_type
from cpfill.formats.crossword import Crossword
from cpfill.formats.output_files import write_atomically
from cpfill.formats.printer import format_board_jsonl
from cpfill.formats.read import read_crossword
from cpfill.formats.source import (
    DEFAULT_DIALECT,
    Dialect,
    FilePath,
    check_dialect,
    check_path,
    get_display_name,
)
from cpfill.jobs import Blackout, Fill, Place, Puzzle, Theme, check_puzzle
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import Grid
from cpfill.puzzle.result import Result
lazy from cpfill.formats.cluesheet import apply_clue_sheet


class OutputArguments(RenderOptions, total=False):
    """The keyword arguments of Output."""

    force: bool
    max_boards: int | None
    protected: Iterable[FilePath]


def write(
    path: FilePath,
    puzzle: Crossword | Puzzle | Grid,
    boards: Board | Iterable[Board] = (),
    *,
    clues: Mapping[str, str] = NO_CLUES,
    title: str | None = None,
    author: str | None = None,
    copyright: str | None = None,
    **options: Unpack[OutputArguments],
) -> list[Path]:
    """Write a puzzle and its solutions, in the format of the path's extension.

    Args:
        path: The output file.
        puzzle: The puzzle. Pass the Crossword that was read to keep its title, clues and circles.
        boards: The solutions. Several boards get numbered files.
        clues: Clues by word, instead of those of the puzzle's word list.
        title: Replaces the title.
        author: Replaces the author.
        copyright: Replaces the copyright notice.
        **options: The arguments of Output, such as `force`, `drop` and `paper`.

    Returns:
        The paths written.

    Raises:
        InputError: A file is not writable, or the format lacks a feature that is not in `drop`.
    """
    if isinstance(puzzle, Board):
        raise TypeError("`puzzle` must precede `boards`: write(path, puzzle, board)")
    output, crossword = Output(path, **options), _to_crossword(puzzle)
    crossword = crossword.with_credits(title, author, copyright)
    boards = [boards] if isinstance(boards, Board) else list(boards)
    if not isinstance(puzzle, Place):
        clues = clues or (puzzle.words.clues if isinstance(puzzle, Fill) else NO_CLUES)
        phrases = NO_CLUES
        if isinstance(puzzle, Fill) or (isinstance(puzzle, Blackout) and options.get("word_bank")):
            phrases = puzzle.words.phrases
        blackout = puzzle if isinstance(puzzle, Blackout) else None
        return output.write(crossword, boards, clues=clues, phrases=phrases, blackout=blackout)
    return output.write(
        crossword,
        boards,
        clues=clues or (puzzle.word_list.clues if output.supports_clues else NO_CLUES),
        word_list=tuple(puzzle.word_counts.elements()),
        close_open=True,
        phrases=puzzle.word_list.phrases,
    )


def to_bytes(crossword: Crossword, suffix: str, **options: Unpack[RenderOptions]) -> bytes:
    """Render a crossword in memory.

    Args:
        crossword: The crossword to render.
        suffix: The format's extension, such as ".ipuz".
        **options: The arguments of Output that affect the content.

    Returns:
        The file's content. An .svg shows the puzzle, unless `show` is "answer".

    Raises:
        InputError: The format is unknown, or lacks a feature that is not in `drop`.
    """
    check_type("crossword", crossword, Crossword, "a Crossword")
    renderer = Renderer(suffix, **options)
    return renderer.render_files([renderer.pair_without_board(crossword)])[0]


def losses(crossword: Crossword, suffix: str) -> list[str]:
    """List the features of a crossword that a format does not support.

    Args:
        crossword: The crossword to write.
        suffix: The format's extension, such as ".puz".

    Returns:
        The names that `drop` must contain.

    Raises:
        InputError: The format is unknown.
    """
    check_type("crossword", crossword, Crossword, "a Crossword")
    return list(dict.fromkeys(Renderer(suffix).writer.find_lost_features(crossword)))


def write_result(path: FilePath, result: Result, *, force: bool = False) -> None:
    """Write a result as JSON.

    Args:
        path: A .json file for the whole result, or a .jsonl file for one board per line.
        result: The result to write.
        force: Whether to overwrite an existing file.

    Raises:
        InputError: `path` has another extension, or is not writable.
    """
    check_path(path)
    check_type("result", result, Result, "a Result")
    suffix = Path(path).suffix.lower()
    if suffix not in (".json", ".jsonl"):
        raise InputError("file extension must be .json or .jsonl", get_display_name(path))
    text = (
        result.to_json() if suffix == ".json" else "".join(map(format_board_jsonl, result.boards))
    )
    write_atomically(path, text.encode(), force)


def _to_crossword(puzzle: Crossword | Puzzle | Grid) -> Crossword:
    if isinstance(puzzle, Crossword):
        return puzzle
    if isinstance(puzzle, Grid):
        return Crossword(puzzle)
    if isinstance(puzzle, Place):
        return Crossword(puzzle.grid, words=puzzle.words, title=puzzle.word_list.title)
    if isinstance(puzzle, Theme):
        return Crossword(puzzle.grid, locked=frozenset(puzzle.words))
    if isinstance(puzzle, Fill):
        return Crossword(puzzle.grid).with_bans(puzzle.banned)
    check_puzzle(puzzle)
    return Crossword(puzzle.grid, puzzle.lengths if isinstance(puzzle, Blackout) else ())


def convert(
    source: FilePath,
    target: FilePath,
    *,
    blank: bool = False,
    clues: FilePath | None = None,
    title: str | None = None,
    author: str | None = None,
    copyright: str | None = None,
    dialect: Dialect = DEFAULT_DIALECT,
    **options: Unpack[OutputArguments],
) -> list[Path]:
    """Copy a crossword into another format.

    Args:
        source: The input file.
        target: The output file. A .csv target is a clue sheet.
        blank: Whether to remove the letters.
        clues: A clue sheet whose clues are added to the copy.
        title: Replaces the title.
        author: Replaces the author.
        copyright: Replaces the copyright notice.
        dialect: How the input files are parsed.
        **options: The arguments of Output.

    Returns:
        The paths written.

    Raises:
        InputError: An input is invalid, both `blank` and `clues` are given, or as for `write`.
    """
    check_booleans(blank=blank)
    check_dialect(dialect)
    if blank and clues is not None:
        raise InputError(t"`blank` and `clues` are mutually exclusive")
    options.setdefault("language", dialect.language)
    output = Output(target, **options)
    crossword = read_crossword(source, dialect, blackout=None)
    crossword = crossword.with_credits(title, author, copyright)
    if clues is not None:
        crossword = apply_clue_sheet(crossword, clues, dialect)
    if not blank:
        return output.write(crossword)
    grid = crossword.grid
    return output.write(
        replace(crossword, lengths=()), [Board(grid.clear_letters().cells, grid.width)]
    )
