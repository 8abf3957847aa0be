"""Boards: the cells and entries of one solution."""

import html
import json
from dataclasses import dataclass, field
from typing import NamedTuple

from cpfill.puzzle.grid import BLOCK, OPEN, Direction, Grid, Line, append_bar_marks, split_into_rows
from cpfill.puzzle.letters import count_cells, expand_rebuses
from cpfill.puzzle.words import DEFAULT_SCORE

PIXELS_PER_CELL = 28


class Entry(NamedTuple):
    """A word on a board. Rows and columns count from 0."""

    word: str
    row: int
    col: int
    direction: Direction
    score: int | None = DEFAULT_SCORE  # None for an entry that was complete in the grid given

    @classmethod
    def from_line(
        cls, grid: Grid, line: Line, word: str, score: int | None = DEFAULT_SCORE
    ) -> Entry:
        return cls(word, *divmod(line[0], grid.width), grid.get_direction(line), score)

    def get_line(self, width: int) -> Line:
        """Return the entry's cell indices in a grid with `width` columns."""
        start, step = self.row * width + self.col, 1 if self.direction == "across" else width
        return tuple(range(start, start + count_cells(self.word) * step, step))


@dataclass(frozen=True)
class Board:
    """One solution. Equality compares only `cells` and `width`."""

    cells: tuple[str, ...]
    width: int
    entries: tuple[Entry, ...] = field(default=(), compare=False)
    bars: frozenset[tuple[int, int]] = field(default=frozenset(), compare=False)  # if designed
    theme: frozenset[str] | None = field(default=None, compare=False)  # designs: words to lock
    preferred: tuple[str, ...] = field(default=(), compare=False)  # preferred words on the board
    # designs: the start grid's letters, and the theme's circled letters
    locked_cells: frozenset[int] = field(default=frozenset(), compare=False)
    circles: frozenset[int] = field(default=frozenset(), compare=False)

    @property
    def height(self) -> int:
        return len(self.cells) // self.width

    @property
    def rows(self) -> tuple[str, ...]:
        return split_into_rows(self.cells, self.width)

    @property
    def grid(self) -> Grid:
        return Grid(self.height, self.width, self.cells, self.bars)

    @property
    def score(self) -> float | None:
        """The mean score of the entries that the solver chose, if it chose any."""
        scores = [entry.score for entry in self.entries if entry.score is not None]
        return sum(scores) / len(scores) if scores else None

    @property
    def crossings(self) -> int:
        """The number of cell uses beyond the first, summed over all cells of the entries."""
        cells = [cell for entry in self.entries for cell in entry.get_line(self.width)]
        return len(cells) - len(set(cells))

    def to_json(self, **extra_fields: object) -> str:
        """Serialize the board.

        Args:
            **extra_fields: Fields to put first in the object.

        Returns:
            A one-line JSON object with the rows, the entries, and any bars or preferred words.
        """
        fields = {
            **extra_fields,
            "rows": self.rows,
            "entries": [entry._asdict() for entry in self.entries],
        }
        if self.bars:
            fields["bars"] = [
                [divmod(cell, self.width) for cell in bar] for bar in sorted(self.bars)
            ]
        if self.preferred:
            fields["preferred"] = self.preferred
        return json.dumps(fields, ensure_ascii=False)

    def _repr_svg_(self) -> str:
        """Render the board as SVG, for Jupyter notebooks."""
        elements = []
        for index, cell in enumerate(self.cells):
            row, col = divmod(index, self.width)
            fill = "black" if cell == BLOCK else "white"
            elements.append(f'<rect x="{col}" y="{row}" width="1" height="1" fill="{fill}"/>')
            if cell not in (BLOCK, OPEN):
                text = expand_rebuses(cell)
                size = min(0.65, 1.2 / count_cells(text))
                elements.append(
                    f'<text x="{col + 0.5}" y="{row + 0.5}" dy=".35em" font-size="{size:.2f}" '
                    f'stroke="none" fill="black">{html.escape(text)}</text>'
                )
        for before, after in sorted(self.bars):
            (row, col), command = divmod(after, self.width), "v" if after == before + 1 else "h"
            elements.append(
                f'<path d="M{col} {row}{command}1" stroke="black" stroke-width="0.14"/>'
            )
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{self.width * PIXELS_PER_CELL}" '
            f'viewBox="0 0 {self.width} {self.height}" stroke="gray" stroke-width="0.04" '
            f'font-family="sans-serif" text-anchor="middle">{"".join(elements)}</svg>'
        )

    def __str__(self) -> str:
        """Join the rows. With bars, pad the cells so that the columns align."""
        if not self.bars:
            return "\n".join(self.rows)
        cells = tuple(f"{cell:3} " for cell in append_bar_marks(self.cells, self.width, self.bars))
        return "\n".join(row.rstrip() for row in split_into_rows(cells, self.width))

    def __repr__(self) -> str:
        return f"<Board {' '.join(self.rows)}>"


def sort_in_reading_order(entries: list[Entry]) -> tuple[Entry, ...]:
    """Sort `entries` by first cell in row-major order, across before down."""
    return tuple(sorted(entries, key=lambda entry: entry[1:4]))
