"""The built-in templates: block patterns that scripts/make_templates.py designed and filled.

Each line of templates.txt is a name, a size, and the first half of the cells as a hexadecimal
number: bit n is set when cell n is a block. The second half follows by symmetry.
"""

from pathlib import Path

from cpfill.errors import InputError
from cpfill.puzzle.grid import BLOCK, Grid
from cpfill.puzzle.style import Symmetry

TEMPLATES_PATH = Path(__file__).with_name("templates.txt")


def load_builtin_templates(style: str = "american") -> dict[str, Grid]:
    """Return the templates of `style` by name.

    An American name has the size and the theme lengths from the top: 15x15-10-13-10. British
    templates are numbered: 15x15-british-1.
    """
    if style not in ("american", "british"):
        raise InputError(
            t"the built-in templates have the `style` american or british, not {style}"
        )
    lines = TEMPLATES_PATH.read_text("ascii").splitlines()
    return dict(
        decode_template(line) for line in lines if ("british" in line) == (style == "british")
    )


def encode_template(name: str, grid: Grid) -> str:
    half = grid.cells[: (len(grid.cells) + 1) // 2]
    blocks = sum(1 << index for index, cell in enumerate(half) if cell == BLOCK)
    return f"{name} {grid.height} {grid.width} {blocks:x}"


def decode_template(line: str) -> tuple[str, Grid]:
    name, height, width, digits = line.split()
    grid, half_mask = Grid.empty(int(height), int(width)), int(digits, 16)
    cells = list(grid.cells)
    for cell in range(half_mask.bit_length()):
        if half_mask >> cell & 1:
            cells[cell] = cells[Symmetry.TURN.map_cell(grid, cell)] = BLOCK
    return name, grid.with_cells(cells)
