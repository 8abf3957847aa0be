"""Subgrids for the heuristic searches, so that their cost depends on the words, not the grid.

Every bitset operation is linear in the grid's cells. A *window* is a rectangle of the grid that
contains all the given letters, so a board of the window is also a board of the grid.
"""

import math
from collections.abc import Sequence

from cpfill.engines.weave.geometry import BitGrid, BoundingBox, PlacedWord
from cpfill.engines.weave.layout import Layout

MIN_WINDOW_SIDE = 30  # below this, interpreter overhead dominates the bitset operations
CELLS_PER_LETTER = 3  # annealing usually succeeds in its first step at this density
WINDOW_STEPS = 15  # annealing steps without a board, before the search moves to a larger window


def select_window(geometry: BitGrid, lengths: Sequence[int]) -> BitGrid:
    """Return a window in which words of these `lengths` usually fit; `geometry` if it is small."""
    side = max(MIN_WINDOW_SIDE, 2 * max(lengths), math.isqrt(CELLS_PER_LETTER * sum(lengths)))
    # A narrow grid gets the same area, by a longer window.
    height = max(side, side**2 // geometry.width)
    width = max(side, side**2 // geometry.height)
    return crop_geometry(geometry, height, width)


def crop_geometry(geometry: BitGrid, height: int, width: int) -> BitGrid:
    """Return a window of this size, enlarged by the given letters' extent and centred on them."""
    centre = BoundingBox(geometry.height // 2, geometry.width // 2, 1, 1)
    given = geometry.get_bounding_box(geometry.all_given) if geometry.all_given else centre
    top, height = _centre_interval(given.top, given.height, height - 1, geometry.height)
    left, width = _centre_interval(given.left, given.width, width - 1, geometry.width)
    if (height, width) == (geometry.height, geometry.width):
        return geometry

    def crop_cells(cells: int) -> int:
        rows = (cells >> (top + row) * geometry.width + left for row in range(height))
        return sum((row & (1 << width) - 1) << index * width for index, row in enumerate(rows))

    inner_links = zip(geometry.links, BitGrid.create_empty(height, width).links, strict=True)
    links = [crop_cells(cells) & inner for cells, inner in inner_links]
    given_cells = {letter: crop_cells(cells) for letter, cells in geometry.given.items()}
    return BitGrid(height, width, links, given_cells, (top, left))


def _centre_interval(start: int, length: int, margin: int, limit: int) -> tuple[int, int]:
    """Return the start and length of the interval extended by `margin`, inside range(limit)."""
    length = min(length + margin, limit)
    return max(0, min(start - margin // 2, limit - length)), length


def translate_layout(layout: Layout, geometry: BitGrid) -> list[PlacedWord]:
    """Return the entries of a window's `layout` in the coordinates of the full `geometry`."""
    (top, left), width = layout.geometry.origin, layout.geometry.width
    offset = top * geometry.width + left
    return [
        geometry.place_word(
            word, direction, offset + start // width * geometry.width + start % width
        )
        for word, direction, start, _ in layout.placed
    ]
