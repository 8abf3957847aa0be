"""Grid styles: constraints on blocks and bars, which the designer meets and the oracle checks.

A cell is *checked* if it is in both an across and a down entry.
"""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from cpfill.errors import InputError
from cpfill.puzzle.grid import BLOCK, Grid, Line, parse_size

MAX_LATTICE_CHECKED_RATIO = 2 / 3  # below this fraction of checked cells, a grid is British


class Symmetry(StrEnum):
    """The symmetry of blocks and bars: 180-degree rotation, left-right reflection, or none."""

    TURN = "turn"
    MIRROR = "mirror"
    NONE = "none"

    @classmethod
    def from_name(cls, name: str) -> Symmetry:
        if not isinstance(name, str) or name.lower() not in list(cls):
            raise InputError(t"`symmetry` must be one of {', '.join(cls)}, got {name!r}")
        return cls(name.lower())

    def map_cell(self, grid: Grid, cell: int) -> int:
        """Return the image of `cell` under this symmetry, which may be `cell` itself."""
        if self is Symmetry.TURN:
            return len(grid.cells) - 1 - cell
        if self is Symmetry.MIRROR:
            return cell + grid.width - 1 - 2 * (cell % grid.width)
        return cell

    def map_line(self, grid: Grid, line: Line) -> Line:
        """Return the image of a slot or a bar under this symmetry, in reading order."""
        return tuple(sorted([self.map_cell(grid, cell) for cell in line]))


@dataclass(frozen=True)
class Style:
    """Constraints on a grid's blocks and bars. The defaults are the American style.

    In every style the letter cells are connected, and no row or column consists only of blocks.

    Raises:
        InputError: A field is out of range.
    """

    name: str = "american"
    symmetry: Symmetry = Symmetry.TURN
    size: tuple[int, int] = (15, 15)  # the size to which `entries` and `blocks` apply
    entries: tuple[int, int] = (0, 78)  # minimum and maximum entry count
    blocks: int = 44  # maximum block count
    barred: bool = False  # whether entries end at bars, in place of blocks
    shortest: int = 3  # minimum entry length
    # Minimum and maximum fraction of an entry's cells that are unchecked; counts round down.
    unchecked: tuple[float, float] = (0, 0)
    unchecked_run: int = 0  # maximum consecutive unchecked cells in an entry
    blocks_touch: bool = True  # whether two blocks may share an edge
    cut_off: int | None = None  # maximum cells that one more block may disconnect

    def __post_init__(self) -> None:
        object.__setattr__(self, "symmetry", Symmetry.from_name(self.symmetry))
        object.__setattr__(self, "size", parse_size(self.size))
        if not 0 <= self.entries[0] <= self.entries[1]:
            raise InputError(t"`entries` must have 0 <= minimum <= maximum, got {self.entries}")
        if not 0 <= self.unchecked[0] <= self.unchecked[1] <= 1:
            raise InputError(
                f"`unchecked` must have 0 <= minimum <= maximum <= 1, got {self.unchecked}"
            )
        if self.shortest < 2:
            raise InputError(f"`shortest` must be >= 2, got {self.shortest}")
        if min(self.blocks, self.unchecked_run, self.cut_off or 0) < 0:
            raise InputError("`blocks`, `unchecked_run` and `cut_off` must be >= 0")

    @staticmethod
    def resolve(style: str | Style, symmetry: str | None = None) -> Style:
        """Return `style` or the built-in style of that name, with an optional `symmetry`."""
        if not isinstance(style, Style):
            if not isinstance(style, str) or style.lower() not in STYLES:
                raise InputError(t"`style` must be one of {', '.join(STYLES)}, got {style!r}")
            style = STYLES[style.lower()]
        return style if symmetry is None else replace(style, symmetry=Symmetry.from_name(symmetry))

    @staticmethod
    def infer_from_grid(grid: Grid) -> Style:
        """Return the built-in style that best matches `grid`."""
        if grid.bars:
            return BARRED
        letter_count = len(grid.cells) - grid.cells.count(BLOCK)
        checked_count = sum(map(len, grid.slots)) - letter_count
        return BRITISH if checked_count < MAX_LATTICE_CHECKED_RATIO * letter_count else AMERICAN

    def scale_to_size(self, height: int, width: int) -> Self:
        """Return a copy with its entry and block limits scaled to `height` by `width`."""
        capacity, base_capacity = (
            _estimate_entry_capacity(height, width),
            _estimate_entry_capacity(*self.size),
        )
        min_entries, max_entries = self.entries
        entries = (
            min_entries * capacity // base_capacity,
            math.ceil(max_entries * capacity / base_capacity),
        )
        blocks = math.ceil(self.blocks * height * width / math.prod(self.size))
        return replace(self, size=(height, width), entries=entries, blocks=blocks)

    def get_unchecked_range(self, length: int) -> range:
        """Return the allowed numbers of unchecked cells in an entry of `length` cells."""
        min_count, max_count = (int(round(ratio * length, 6)) for ratio in self.unchecked)
        return range(min_count, max_count + 1)

    @property
    def is_fully_checked(self) -> bool:
        return not (self.unchecked[1] and self.unchecked_run)

    @property
    def is_lattice(self) -> bool:
        """Whether every entry has unchecked cells between blocks, as in a British grid."""
        return self.unchecked[0] > 0 and not self.barred


def _estimate_entry_capacity(height: int, width: int) -> int:
    """Interpolate the usual entry limits (78 in 15x15, 140 in 21x21) by area and perimeter."""
    return max(1, (22 * height * width + 69 * (height + width)) // 90)


AMERICAN = Style()
BRITISH = Style("british", entries=(26, 34), blocks=80, unchecked=(1 / 3, 0.6), unchecked_run=2)
BARRED = Style(
    "barred",
    size=(12, 12),
    entries=(32, 40),
    blocks=0,
    barred=True,
    unchecked=(0, 1 / 3),
    unchecked_run=1,
)
STYLES = {style.name: style for style in (AMERICAN, BRITISH, BARRED)}
