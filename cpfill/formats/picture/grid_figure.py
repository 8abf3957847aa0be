"""Draw a grid: squares, numbers, letters, circles and bars."""

import math
from collections.abc import Iterator
from copy import copy
from typing import Self

from cpfill.formats.crossword import format_cell_value
from cpfill.formats.picture.page import (
    BLACK,
    WHITE,
    Circle,
    PageElement,
    Paper,
    Rectangle,
    Segment,
    Square,
    TextElement,
)
from cpfill.formats.picture.typeface import Typeface, normalize_for_print
from cpfill.formats.sheet import Sheet, get_cell_colour, get_drawn_area
from cpfill.puzzle.grid import BLOCK, OPEN

# Voids are shaded, because a white one between four cells looks like a cell.
VOID_COLOUR = "#e2e2e2"
# Sizes as fractions of the cell size.
STROKE_WIDTH, BAR_STROKE_WIDTH = 0.025, 0.11
NUMBER_SIZE, LETTER_SIZE = 0.27, 0.56
MAX_TEXT_WIDTH = 0.86
MIN_NUMBER_SIZE = 6  # points
MIN_NUMBERED_CELL_SIZE = 13  # points; smaller answer cells omit the number
CAPITAL_HEIGHT = 0.7  # as a fraction of the font size


class GridFigure:
    """An unsolved or solved grid, cropped to the bounding box of its drawn cells."""

    def __init__(self, sheet: Sheet, typeface: Typeface, paper: Paper, is_answer: bool) -> None:
        self.crossword = crossword = sheet.crossword
        self.typeface, self.paper, self.is_answer = typeface, paper, is_answer
        self.hides_blocks = crossword.diagramless and not is_answer
        self.shows_letters = is_answer or bool(crossword.lengths)
        self.labels = sheet.get_cell_labels(is_answer)
        self.cells = sorted(set(range(len(crossword.grid.cells))) - crossword.voids)
        rows, columns = get_drawn_area(crossword)
        self.first_row, self.first_column = rows.start, columns.start
        self.height, self.width = len(rows), len(columns)

    def fit_cell_size(self, max_size: float, top: float) -> float:
        """Return the largest cell size <= `max_size` at which the grid fits below `top`."""
        return min(
            max_size, self.paper.text_width / self.width, (self.paper.bottom - top) / self.height
        )

    def split_into_tiles(self, cell_size: float, top: float) -> dict[tuple[int, int], Self]:
        """Split the grid into equal page-sized tiles, keyed by (row, column)."""
        height = _get_tile_length(self.height, int((self.paper.bottom - top) // cell_size))
        width = _get_tile_length(self.width, int(self.paper.text_width // cell_size))
        tiles: dict[tuple[int, int], Self] = {}
        for cell in self.cells:
            row, column = divmod(cell, self.crossword.grid.width)
            position = (row - self.first_row) // height, (column - self.first_column) // width
            if position not in tiles:
                tile = tiles[position] = copy(self)
                tile.cells, tile.height, tile.width = [], height, width
                tile.first_row += position[0] * height
                tile.first_column += position[1] * width
            tiles[position].cells.append(cell)
        return dict(sorted(tiles.items()))

    def iter_elements(
        self, top: float, cell_size: float, indent: float = 0
    ) -> Iterator[PageElement]:
        """Yield the drawing elements from `top`, centred in the text width less a left `indent`."""
        grid, left = self.crossword.grid, (indent + self.paper.width - cell_size * self.width) / 2
        if self.crossword.voids:
            yield Rectangle(left, top, cell_size * self.width, cell_size * self.height, VOID_COLOUR)

        def get_corner(cell: int) -> tuple[float, float]:
            row, column = divmod(cell, grid.width)
            return left + (column - self.first_column) * cell_size, top + (
                row - self.first_row
            ) * cell_size

        for cell in self.cells:
            yield from self._iter_cell_elements(cell, *get_corner(cell), cell_size)
        drawn = set(self.cells)
        for before, after in (
            () if self.hides_blocks else sorted(bar for bar in grid.bars if bar[1] in drawn)
        ):
            x, y = get_corner(after)
            end = (x + cell_size, y) if after - before == grid.width else (x, y + cell_size)
            yield Segment(x, y, *end, BAR_STROKE_WIDTH * cell_size)

    def _iter_cell_elements(
        self, cell: int, x: float, y: float, cell_size: float
    ) -> Iterator[PageElement]:
        letter = self.crossword.grid.cells[cell]
        is_black = letter == BLOCK and not self.hides_blocks
        yield Square(
            x,
            y,
            cell_size,
            BLACK if is_black else get_cell_colour(self.crossword, cell) or WHITE,
            STROKE_WIDTH * cell_size,
        )
        if cell in self.crossword.circles:
            yield Circle(
                x + cell_size / 2,
                y + cell_size / 2,
                cell_size * 0.48,
                STROKE_WIDTH * cell_size * 0.7,
            )
        is_numbered = self.labels and not (self.is_answer and cell_size < MIN_NUMBERED_CELL_SIZE)
        if is_numbered and cell in self.labels:
            label = normalize_for_print(self.labels[cell])
            size = max(MIN_NUMBER_SIZE, self._fit_font_size(label, NUMBER_SIZE, cell_size))
            yield TextElement(
                x + cell_size * 0.08, y + max(cell_size * 0.29, size * 0.95), label, size
            )
        if letter not in (BLOCK, OPEN) and (
            self.shows_letters or cell in self.crossword.given_cells
        ):
            size = self._fit_font_size(format_cell_value(letter), LETTER_SIZE, cell_size)
            middle = y + (
                max(cell_size * 0.6, 1.5 * MIN_NUMBER_SIZE) if is_numbered else cell_size / 2
            )
            baseline = middle + size * CAPITAL_HEIGHT / 2
            yield TextElement(
                x + cell_size / 2, baseline, format_cell_value(letter), size, anchor="middle"
            )

    def _fit_font_size(self, text: str, ratio: float, cell_size: float) -> float:
        """Return `ratio` * `cell_size`, reduced if necessary so that `text` fits the cell."""
        return cell_size * min(ratio, MAX_TEXT_WIDTH / (self.typeface.measure_width(text, 1) or 1))


def _get_tile_length(length: int, max_length: int) -> int:
    """Return the tile length that splits `length` evenly into the fewest tiles <= `max_length`."""
    return math.ceil(length / math.ceil(length / max_length))
