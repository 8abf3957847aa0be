"""Patterns, and bit-parallel measurements on them.

A *divider* is a block or, in a barred style, a bar. A pattern has one byte per possible divider,
which is 1 if the divider is present. A block pattern has one plane with a byte per cell. A bar
pattern has two: the bars to the right of the cells, then the bars below them.

`PatternGeometry` represents a set of cells as a *mask*: a little-endian int with one byte per cell.
A plane converts to a mask directly, and a shift moves every cell to its neighbour.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cpfill.puzzle.grid import BLOCK, Grid, Line
from cpfill.puzzle.style import Style

BITS_PER_CELL = 8
WALL_LENGTH = 4  # consecutive dividers in a straight line that count as a wall
BLOCK_RUN_REGEX = re.compile(b"\0+")
BAR_RUN_REGEX = re.compile(b"\0*\1|\0+")

Pattern = bytes


class Lane(NamedTuple):
    """A complete row or column."""

    cells: Line
    dividers: slice  # the slice of a pattern that holds this lane's dividers


class PatternGeometry:
    """The rows, columns and dividers of a grid of one size and style."""

    def __init__(self, style: Style) -> None:
        self.height, self.width = style.size
        self.empty_grid, self.barred = Grid.empty(*style.size), style.barred
        self.cell_count, self._bits_per_row = len(self.empty_grid.cells), BITS_PER_CELL * self.width
        self.lanes = list(
            map(self._create_lane, sorted(self.empty_grid.slots, key=self.empty_grid.get_direction))
        )
        cells = range(self.cell_count)
        self._all_cells = self._cells_to_mask(cells)
        self._not_first_column = self._all_cells ^ self._cells_to_mask(cells[:: self.width])
        self._not_last_column = self._all_cells ^ self._cells_to_mask(
            cells[self.width - 1 :: self.width]
        )
        self._edge_columns = self._all_cells ^ (self._not_first_column & self._not_last_column)
        self._edge_rows = self._cells_to_mask([*cells[: self.width], *cells[-self.width :]])
        # A block has one cell and a bar has two. No bar lies on the edge of the grid.
        self.cells_by_divider: dict[int, Line] = {cell: (cell,) for cell in cells}
        if self.barred:
            self.cells_by_divider = {
                cell: (cell, cell + 1) for cell in cells if (cell + 1) % self.width
            }
            self.cells_by_divider |= {
                self.cell_count + cell: (cell, cell + self.width) for cell in cells[: -self.width]
            }
        self.pattern_length = 2 * self.cell_count if self.barred else self.cell_count
        self.divider_by_cells = {
            divider_cells: divider for divider, divider_cells in self.cells_by_divider.items()
        }
        # A divider and its symmetric partner are represented by the one with the lower index.
        self.representative = {
            divider: min(
                divider,
                self.divider_by_cells[style.symmetry.map_line(self.empty_grid, divider_cells)],
            )
            for divider, divider_cells in self.cells_by_divider.items()
        }
        self.representatives = sorted(set(self.representative.values()))
        self._representative_cells = self._cells_to_mask(
            cell for cell in cells if cell <= style.symmetry.map_cell(self.empty_grid, cell)
        )
        self._neighborhood_cache: dict[tuple[int, int], frozenset[int]] = {}

    def _create_lane(self, cells: Line) -> Lane:
        plane_offset = (
            self.cell_count if self.barred and self.empty_grid.get_direction(cells) == "down" else 0
        )
        return Lane(
            cells, slice(plane_offset + cells[0], plane_offset + cells[-1] + 1, cells[1] - cells[0])
        )

    def iter_runs(self, dividers: bytes) -> Iterator[slice]:
        """Yield the runs into which `dividers` split their lane, including single cells."""
        for run in (BAR_RUN_REGEX if self.barred else BLOCK_RUN_REGEX).finditer(dividers):
            yield slice(*run.span())

    def build_grid(self, pattern: Pattern, letters: Grid) -> Grid:
        """Return the grid with the dividers of `pattern` and the other cells of `letters`."""
        present_dividers = [
            cells for divider, cells in self.cells_by_divider.items() if pattern[divider]
        ]
        if self.barred:
            bars = frozenset((first, second) for first, second in present_dividers)
            return Grid(self.height, self.width, letters.cells, bars)
        blocks = {cell for (cell,) in present_dividers}
        return letters.with_cells(
            BLOCK if index in blocks else value for index, value in enumerate(letters.cells)
        )

    def extract_pattern(self, grid: Grid) -> Pattern:
        blocks = ((cell,) for cell, value in enumerate(grid.cells) if value == BLOCK)
        present = {self.divider_by_cells[cells] for cells in (grid.bars if self.barred else blocks)}
        return bytes(divider in present for divider in range(self.pattern_length))

    def get_block_plane(self, pattern: Pattern) -> bytes:
        """Return one byte per cell, which is 1 for a block."""
        return bytes(self.cell_count) if self.barred else pattern

    def get_nearby_representatives(self, cell: int, radius: int) -> frozenset[int]:
        """Return the representatives of the dividers within `radius` rows and columns of `cell`."""
        if (cell, radius) not in self._neighborhood_cache:
            row, column = divmod(cell, self.width)
            rows = range(max(0, row - radius), min(self.height, row + radius + 1))
            columns = range(max(0, column - radius), min(self.width, column + radius + 1))
            cells = [r * self.width + c for r in rows for c in columns]
            dividers = self.representative.keys() & {
                *cells,
                *(self.cell_count + index for index in cells),
            }
            self._neighborhood_cache[cell, radius] = frozenset(
                map(self.representative.__getitem__, dividers)
            )
        return self._neighborhood_cache[cell, radius]

    def count_cheater_blocks(self, pattern: Pattern) -> int:
        """Count the blocks that add no entry, but only shorten an across and a down entry."""
        blocks = _plane_to_mask(self.get_block_plane(pattern))
        across = self._get_row_neighbors(blocks) | self._edge_columns
        return (
            blocks & across & (self._get_column_neighbors(blocks) | self._edge_rows)
        ).bit_count()

    def count_block_squares(self, pattern: Pattern) -> int:
        """Count the 2x2 squares of blocks."""
        return self._count_squares(_plane_to_mask(self.get_block_plane(pattern)))

    def count_open_squares(self, pattern: Pattern) -> int:
        """Count the 2x2 squares of letter cells."""
        return self._count_squares(self._all_cells ^ _plane_to_mask(self.get_block_plane(pattern)))

    def count_walls(self, pattern: Pattern) -> int:
        """Count the straight lines of WALL_LENGTH blocks or bars."""
        vertical = _plane_to_mask(pattern[: self.cell_count])
        horizontal = _plane_to_mask(pattern[-self.cell_count :])
        for _ in range(WALL_LENGTH - 1):
            vertical &= vertical >> self._bits_per_row
            horizontal &= (horizontal & self._not_first_column) >> BITS_PER_CELL
        return vertical.bit_count() + horizontal.bit_count()

    def find_separator(self, pattern: Pattern, cut_off: int | None) -> list[int]:
        """Return dividers whose current values disconnect the letter cells, or [] if connected.

        If `cut_off` is not None, the cells also count as disconnected when one additional block
        would separate more than `cut_off` of them (an articulation point).
        """
        letters = self._all_cells ^ _plane_to_mask(self.get_block_plane(pattern))
        right_edges = letters & (letters & self._not_first_column) >> BITS_PER_CELL
        down_edges = letters & letters >> self._bits_per_row
        if self.barred:
            right_edges &= ~_plane_to_mask(pattern[: self.cell_count])
            down_edges &= ~_plane_to_mask(pattern[self.cell_count :])
        if separated := self._find_separated_cells(letters, right_edges, down_edges):
            return self._find_boundary(pattern, separated, letters ^ separated, 1)
        if cut_off is None:
            return []
        # A cell in four open 2x2 squares is no articulation point, and a cell's symmetric partner
        # needs no test of its own.
        squares = (
            right_edges
            & down_edges
            & right_edges >> self._bits_per_row
            & down_edges >> BITS_PER_CELL
        )
        square_pairs = squares & squares << BITS_PER_CELL
        for cell in self._mask_to_cells(
            letters
            & self._representative_cells
            & ~(square_pairs & square_pairs << self._bits_per_row)
        ):
            removed = 1 << BITS_PER_CELL * cell
            right = right_edges & ~(removed | removed >> BITS_PER_CELL)
            down = down_edges & ~(removed | removed >> self._bits_per_row)
            neighbors = self._dilate(removed, right_edges, down_edges) ^ removed
            if neighbors & ~self._flood_fill(neighbors & -neighbors, right, down, neighbors):
                separated = self._find_separated_cells(letters ^ removed, right, down)
                if separated.bit_count() > cut_off:
                    return self._find_boundary(
                        pattern, separated, letters ^ removed ^ separated, cut_off + 1
                    )
        return []

    def _find_separated_cells(self, letters: int, right_edges: int, down_edges: int) -> int:
        """Return the cells of `letters` outside the largest connected component.

        `right_edges` and `down_edges` are the cells that connect to their right and lower
        neighbours.
        """
        largest, remaining = 0, letters
        while remaining.bit_count() > largest.bit_count():
            component = self._flood_fill(remaining & -remaining, right_edges, down_edges, remaining)
            largest, remaining = max(largest, component, key=int.bit_count), remaining ^ component
        return letters ^ largest

    def _find_boundary(
        self, pattern: Pattern, separated: int, rest: int, witness_count: int
    ) -> list[int]:
        """Return the dividers around `separated`, and `witness_count` letter cells per side."""
        if self.barred:
            inside = set(self._mask_to_cells(separated))
            return [
                divider
                for divider, cells in self.cells_by_divider.items()
                if pattern[divider] and inside & {*cells}
            ]
        boundary = (
            self._get_row_neighbors(separated) | self._get_column_neighbors(separated)
        ) & _plane_to_mask(pattern)
        letters = (
            self._mask_to_cells(separated)[:witness_count]
            + self._mask_to_cells(rest)[:witness_count]
        )
        return self._mask_to_cells(boundary) + letters

    def _flood_fill(self, component: int, right_edges: int, down_edges: int, target: int) -> int:
        """Expand `component` until it is maximal or contains `target`."""
        while (
            target & ~component
            and (expanded := self._dilate(component, right_edges, down_edges)) != component
        ):
            component = expanded
        return component

    def _dilate(self, cells: int, right_edges: int, down_edges: int) -> int:
        across = (cells & right_edges) << BITS_PER_CELL | cells >> BITS_PER_CELL & right_edges
        return (
            cells
            | across
            | (cells & down_edges) << self._bits_per_row
            | cells >> self._bits_per_row & down_edges
        )

    def _count_squares(self, cells: int) -> int:
        pairs = cells & (cells & self._not_first_column) >> BITS_PER_CELL
        return (pairs & pairs >> self._bits_per_row).bit_count()

    def _get_row_neighbors(self, cells: int) -> int:
        return (cells & self._not_last_column) << BITS_PER_CELL | (
            cells & self._not_first_column
        ) >> BITS_PER_CELL

    def _get_column_neighbors(self, cells: int) -> int:
        return (cells << self._bits_per_row | cells >> self._bits_per_row) & self._all_cells

    @staticmethod
    def _cells_to_mask(cells: Iterable[int]) -> int:
        return sum(1 << BITS_PER_CELL * cell for cell in cells)

    def _mask_to_cells(self, mask: int) -> list[int]:
        return [
            cell for cell, is_set in enumerate(mask.to_bytes(self.cell_count, "little")) if is_set
        ]


def _plane_to_mask(plane: bytes) -> int:
    return int.from_bytes(plane, "little")
