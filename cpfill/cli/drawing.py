"""Render a board for a terminal, in colour, with all cells padded to the same width."""

import os
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

lazy from rich.cells import cell_len
lazy from rich.color import ColorSystem
lazy from rich.style import Style

from cpfill import BLOCK, OPEN, Grid

BAR_LEFT, BAR_ABOVE = "┃", "━"
BLOCK_FILL, OPEN_DOT = "█", "·"
# Foreground and background are both set, so that the terminal's theme has no effect.
BLOCK_STYLE = "grey23 on grey23"
DEFAULT_STYLE = "grey3 on grey93"
GIVEN_STYLE = "bold blue3 on grey93"
MARKED_STYLE = "bold grey100 on red3"


class StyledText(NamedTuple):
    text: str
    style: str = DEFAULT_STYLE


def draw_board(
    cells: Sequence[str],
    width: int,
    *,
    grid: Grid | None = None,
    marked: Collection[tuple[int, int]] = (),
) -> str:
    """Render `cells` as rows of `width` cells.

    `grid` supplies the bars and the given letters. `marked` holds (row, column) positions to
    highlight. If NO_COLOR is set, no escape codes are emitted and marked cells are bracketed.
    """
    if grid and (len(grid.cells), grid.width) != (len(cells), width):
        grid = None  # the solver chose the board's size
    rendered_cells = _render_cells(
        cells, _find_given_cells(grid), {row * width + column for row, column in marked}
    )
    rows = [range(start, start + width) for start in range(0, len(cells), width)]
    if grid and grid.bars:
        lines = list(_insert_bars(rendered_cells, rows, grid.bars))
    else:
        lines = [[rendered_cells[cell] for cell in row] for row in rows]
    return "\n".join("".join(map(_apply_style, line)) for line in lines)


def _is_color_enabled() -> bool:
    return not os.environ.get("NO_COLOR")


def _find_given_cells(grid: Grid | None) -> set[int]:
    """Return the cells to highlight as given. A blackout has none, as all its letters are given."""
    if grid is None or OPEN not in grid.cells:
        return set()
    return {cell for cell, letter in enumerate(grid.cells) if letter != OPEN}


def _render_cells(cells: Sequence[str], given: set[int], marked: set[int]) -> list[StyledText]:
    labels = [OPEN_DOT if letter == OPEN else letter.strip("[]") for letter in cells]
    cell_width = max(map(cell_len, labels))
    rendered_cells = []
    for cell, label in enumerate(labels):
        padding = cell_width - cell_len(label)
        text = " " * (padding // 2) + label + " " * (padding - padding // 2)
        if cell in marked:
            rendered_cells.append(
                StyledText(f" {text} " if _is_color_enabled() else f"[{text}]", MARKED_STYLE)
            )
        elif cells[cell] == BLOCK:
            rendered_cells.append(StyledText(BLOCK_FILL * (cell_width + 2), BLOCK_STYLE))
        else:
            rendered_cells.append(
                StyledText(f" {text} ", GIVEN_STYLE if cell in given else DEFAULT_STYLE)
            )
    return rendered_cells


def _insert_bars(
    rendered_cells: list[StyledText], rows: list[range], bars: Collection[tuple[int, int]]
) -> Iterator[list[StyledText]]:
    """Yield the lines, with a separator between adjacent cells and rows that holds any bar."""
    cell_width = cell_len(rendered_cells[0].text)
    for row in rows:
        if row.start:
            above = [BAR_ABOVE if (cell - len(row), cell) in bars else " " for cell in row]
            yield [StyledText(" ".join(bar * cell_width for bar in above))]
        line = [rendered_cells[row.start]]
        for cell in row[1:]:
            line += [
                StyledText(BAR_LEFT if (cell - 1, cell) in bars else " "),
                rendered_cells[cell],
            ]
        yield line


def _apply_style(span: StyledText) -> str:
    color_system = ColorSystem.EIGHT_BIT if _is_color_enabled() else None
    return Style.parse(span.style).render(span.text, color_system=color_system)
