"""Verification of a grid's blocks and bars against a Style.

Every cell that is not a block counts as a letter, so the grid may be empty, partly filled or full.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from cpfill.puzzle.formatting import spell_count, spell_number
from cpfill.puzzle.grid import BLOCK, Grid, Line
from cpfill.puzzle.style import Style

ViolationType = Literal[
    "symmetry", "short", "unchecked", "checked", "pieces", "blocks", "bars", "limit"
]


class StyleViolation(NamedTuple):
    kind: ViolationType
    message: str
    cells: tuple[int, ...] = ()  # row-major indices; empty for the type "limit"


def find_style_violations(grid: Grid, style: Style) -> Iterator[StyleViolation]:
    """Yield each violation of `style`, with its limits scaled to the size of `grid`."""
    style = style.scale_to_size(grid.height, grid.width)
    entries = find_entries(grid)
    yield from _check_blocks_and_bars(grid, style)
    yield from _check_symmetry(grid, style)
    yield from _check_entries(grid, style, entries)
    yield from _check_connectivity(grid, style)
    (min_entries, max_entries), block_count = style.entries, grid.cells.count(BLOCK)
    if len(entries) > max_entries:
        yield StyleViolation(
            "limit", f"there are {len(entries)} entries, over the limit of {max_entries}"
        )
    if len(entries) < min_entries:
        yield StyleViolation(
            "limit", f"there are {len(entries)} entries, below the minimum of {min_entries}"
        )
    if block_count > style.blocks and not style.barred:
        yield StyleViolation(
            "limit", f"there are {block_count} blocks, over the limit of {style.blocks}"
        )


def find_entries(grid: Grid) -> list[Line]:
    """Return each run of two or more cells between blocks, bars and edges: across, then down."""
    runs: list[list[int]] = []
    for line in _list_rows_and_columns(grid):
        runs.append([])
        for cell in line:
            if runs[-1] and not _are_joined(grid, runs[-1][-1], cell):
                runs.append([])
            runs[-1].append(cell)
    return [tuple(run) for run in runs if len(run) > 1]


def _check_blocks_and_bars(grid: Grid, style: Style) -> Iterator[StyleViolation]:
    for bar in () if style.barred else sorted(grid.bars):
        yield StyleViolation(
            "bars", f"{_describe_bar(grid, bar)} is not allowed in the {style.name} style", bar
        )
    blocks = [cell for cell, content in enumerate(grid.cells) if content == BLOCK]
    for cell in blocks:
        block = f"the block at {grid.describe_cell(cell)}"
        if style.barred:
            yield StyleViolation(
                "blocks", f"{block} is not allowed in the {style.name} style", (cell,)
            )
        for other in () if style.blocks_touch else _list_neighbours(grid, cell):
            if other > cell and grid.cells[other] == BLOCK:
                yield StyleViolation(
                    "blocks", f"{block} is adjacent to another block", (cell, other)
                )
    for line in _list_rows_and_columns(grid):
        if all(grid.cells[cell] == BLOCK for cell in line):
            message = f"a row or column has only blocks, starting at {grid.describe_cell(line[0])}"
            yield StyleViolation("blocks", message, line)


def _check_symmetry(grid: Grid, style: Style) -> Iterator[StyleViolation]:
    for cell, content in enumerate(grid.cells):
        partner = style.symmetry.map_cell(grid, cell)
        if content == BLOCK and grid.cells[partner] != BLOCK:
            message = (
                f"the block at {grid.describe_cell(cell)} has "
                f"no partner at {grid.describe_cell(partner)}"
            )
            yield StyleViolation("symmetry", message, (cell, partner))
    for bar in sorted(grid.bars):
        if (image := style.symmetry.map_line(grid, bar)) not in grid.bars:
            message = f"{_describe_bar(grid, bar)} has no partner at {grid.describe_cell(image[0])}"
            yield StyleViolation("symmetry", message, (*bar, *image))


def _check_entries(grid: Grid, style: Style, entries: list[Line]) -> Iterator[StyleViolation]:
    entry_counts = Counter(cell for entry in entries for cell in entry)
    for entry in entries:
        name = f"the {grid.get_direction(entry)} entry at {grid.describe_cell(entry[0])}"
        if len(entry) < style.shortest:
            yield StyleViolation(
                "short", f"{name} has only {spell_number(len(entry))} letters", entry
            )
        unchecked = tuple(cell for cell in entry if entry_counts[cell] == 1)
        allowed = style.get_unchecked_range(len(entry))
        prefix = f"{name} has {spell_count(len(unchecked), 'unchecked cell')} in {len(entry)}"
        if style.is_fully_checked:
            for cell in unchecked:
                message = (
                    f"the cell at {grid.describe_cell(cell)} is unchecked: it is not in two entries"
                )
                yield StyleViolation("unchecked", message, (cell,))
            continue
        if len(unchecked) > allowed[-1]:
            yield StyleViolation(
                "unchecked", f"{prefix}, over the limit of {allowed[-1]}", unchecked
            )
        if len(unchecked) < allowed[0]:
            yield StyleViolation("checked", f"{prefix}, below the minimum of {allowed[0]}", entry)
        for is_unchecked, group in groupby(entry, unchecked.__contains__):
            if is_unchecked and len(run := tuple(group)) > style.unchecked_run:
                message = f"{name} has {spell_number(len(run))} unchecked cells in a row"
                yield StyleViolation("unchecked", message, run)


def _check_connectivity(grid: Grid, style: Style) -> Iterator[StyleViolation]:
    letters = {cell for cell, content in enumerate(grid.cells) if content != BLOCK}
    disconnected = _find_components(grid, letters)[1:]
    for component in disconnected:
        yield StyleViolation(
            "pieces",
            f"the region at {grid.describe_cell(component[0])} is disconnected from the rest",
            component,
        )
    if style.cut_off is None or disconnected:
        return
    for cell in sorted(letters):
        cut_off_cells = sum(_find_components(grid, letters - {cell})[1:], ())
        if len(cut_off_cells) > style.cut_off:
            message = (
                f"a block at {grid.describe_cell(cell)} would "
                f"cut off {spell_count(len(cut_off_cells), 'cell')}"
            )
            yield StyleViolation("pieces", message, (cell, *cut_off_cells))


def _find_components(grid: Grid, letters: set[int]) -> list[tuple[int, ...]]:
    """Return the connected components of the cells `letters`, largest first."""
    components, unvisited = [], set(letters)
    for first in sorted(letters):
        if first not in unvisited:
            continue
        unvisited.remove(first)
        component = [first]
        for cell in component:
            reached = [
                n
                for n in _list_neighbours(grid, cell)
                if n in unvisited and _are_joined(grid, cell, n)
            ]
            unvisited.difference_update(reached)
            component += reached
        components.append(tuple(sorted(component)))
    return sorted(components, key=len, reverse=True)


def _list_rows_and_columns(grid: Grid) -> list[Line]:
    size, width = len(grid.cells), grid.width
    rows = [tuple(range(start, start + width)) for start in range(0, size, width)]
    return rows + [tuple(range(start, size, width)) for start in range(width)]


def _list_neighbours(grid: Grid, cell: int) -> list[int]:
    row, column = divmod(cell, grid.width)
    coordinates = [(row - 1, column), (row, column - 1), (row, column + 1), (row + 1, column)]
    return [
        r * grid.width + c for r, c in coordinates if 0 <= r < grid.height and 0 <= c < grid.width
    ]


def _are_joined(grid: Grid, cell: int, other: int) -> bool:
    """Return whether two adjacent cells are in the same entry."""
    blocked = BLOCK in (grid.cells[cell], grid.cells[other])
    return not blocked and (min(cell, other), max(cell, other)) not in grid.bars


def _describe_bar(grid: Grid, bar: tuple[int, int]) -> str:
    return (
        f"the bar {'after' if grid.get_direction(bar) == 'across' else 'under'} "
        f"{grid.describe_cell(bar[0])}"
    )
