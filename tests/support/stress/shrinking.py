"""Shrink a failing stress case, and serialize it as a program that builds the puzzle."""

from collections.abc import Callable, Iterator
from dataclasses import Field, fields, replace
from typing import Any

from cpfill.errors import InputError
from cpfill.formats.wordlists.builtin import builtin_words
from cpfill.jobs import Puzzle
from cpfill.puzzle.grid import BLOCK, Grid
from cpfill.puzzle.words import WordList

Compare = Callable[[Puzzle], str | None]


def iter_smaller_grids(grid: Grid) -> Iterator[Grid]:
    if grid.bars:
        yield from (replace(grid, bars=grid.bars - {bar}) for bar in grid.bars)
        return
    indexed_cells, width = list(enumerate(grid.cells)), grid.width
    for row in range(grid.height) if grid.height > 1 else ():
        yield Grid(grid.height - 1, width, tuple(c for n, c in indexed_cells if n // width != row))
    for column in range(width) if width > 1 else ():
        yield Grid(
            grid.height, width - 1, tuple(c for n, c in indexed_cells if n % width != column)
        )
    for blocked, cell in indexed_cells:
        if cell != BLOCK:
            yield grid.with_cells(BLOCK if n == blocked else c for n, c in indexed_cells)


def iter_simpler_values(value: object, default: object) -> Iterator[object]:
    if isinstance(value, Grid):
        yield from iter_smaller_grids(value)
    elif isinstance(value, WordList):
        items = list(value.scores.items())
        for halvings in range(1, len(items).bit_length() + 1):
            size = max(1, len(items) >> halvings)
            for start in range(0, len(items), size):
                yield WordList.of(dict(items[:start] + items[start + size :]))
    elif isinstance(default, int | None):
        yield from {default} - {value}
    elif isinstance(value, tuple):
        yield from (value[:n] + value[n + 1 :] for n in range(len(value)))


def list_init_fields(puzzle: Puzzle) -> list[Field[Any]]:
    return [field for field in fields(puzzle) if field.init]


def iter_simpler_puzzles(puzzle: Puzzle) -> Iterator[Puzzle]:
    for field in list_init_fields(puzzle):
        for value in iter_simpler_values(getattr(puzzle, field.name), field.default):
            try:
                yield replace(puzzle, **{field.name: value})
            except InputError:
                continue


def shrink_puzzle(puzzle: Puzzle, compare: Compare) -> Puzzle:
    while simpler := next(
        (candidate for candidate in iter_simpler_puzzles(puzzle) if compare(candidate)), None
    ):
        puzzle = simpler
    return puzzle


def format_program(puzzle: Puzzle, problem: str) -> str:
    def format_value(value: object) -> str:
        if isinstance(value, WordList):
            return "None" if value is builtin_words() else repr(dict(value.scores))
        return repr(str(value) if isinstance(value, str) else value)

    class_name = type(puzzle).__name__
    names = [field.name for field in list_init_fields(puzzle)]
    values = "".join(f"    {name}={format_value(getattr(puzzle, name))},\n" for name in names)
    return (
        f"# {problem}\nfrom cpfill import Grid, {class_name}\n\npuzzle = {class_name}(\n{values})\n"
    )
