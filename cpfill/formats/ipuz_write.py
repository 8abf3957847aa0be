"""Write an ipuz crossword, version 2 (ipuz.org)."""

import json
from typing import Any

from cpfill.formats.crossword import Crossword, format_cell_value
from cpfill.formats.dates import IPUZ_DATE, XD_DATE, convert_date
from cpfill.formats.marks import IPUZ_MARK_FIELDS, get_marks
from cpfill.formats.markup import to_html
from cpfill.formats.writer import Writer
from cpfill.puzzle.grid import BLOCK, OPEN, Grid

CROSSWORD_KIND = "http://ipuz.org/crossword#1"
DIAGRAMLESS_KIND = "http://ipuz.org/crossword/diagramless#1"


class IpuzWriter(Writer):
    unsupported_features = ("lengths", "words", "wildcards")
    warning_features = ()

    def to_bytes(self, crossword: Crossword) -> bytes:
        grid = crossword.grid
        used_values = {
            *map(format_cell_value, grid.letters),
            *crossword.labels.values(),
            *crossword.progress.values(),
        }
        block, empty = (
            _choose_unused_marker("#", "#", used_values),
            _choose_unused_marker("0", ":", used_values),
        )
        texts = {
            name: getattr(crossword, name) for name in ("title", "author", "copyright", "notes")
        }
        fields: dict[str, Any] = {
            "version": "http://ipuz.org/v2",
            "kind": [DIAGRAMLESS_KIND if crossword.diagramless else CROSSWORD_KIND],
            **{name: to_html(text) for name, text in texts.items() if text},
            **crossword.extra,
            "dimensions": {"width": grid.width, "height": grid.height},
            "block": block,
            "empty": empty,
            "puzzle": _split_rows(_build_puzzle_layer(crossword, block, empty), grid),
        }
        if isinstance(date := fields.get("date"), str):
            fields["date"] = convert_date(date, XD_DATE, IPUZ_DATE)
        if grid.letters:
            reserved = {BLOCK: block, OPEN: None}
            solution = [
                None if cell in crossword.voids else reserved.get(letter, format_cell_value(letter))
                for cell, letter in enumerate(grid.cells)
            ]
            fields["solution"] = _split_rows(solution, grid)
        if crossword.progress:
            saved = [crossword.progress.get(cell) for cell in range(len(grid.cells))]
            fields["saved"] = _split_rows(saved, grid)
        fields |= {IPUZ_MARK_FIELDS[name]: items for name, items in get_marks(crossword).items()}
        fields["clues"] = _build_clue_lists(crossword)
        # A lone surrogate from an input file is written as its JSON escape.
        return (_format_document(fields) + "\n").encode("utf-8", "backslashreplace")


def _choose_unused_marker(default: str, alternative: str, used_values: set[str]) -> str:
    """Return a marker not in `used_values`. For example, a number puzzle uses "0" as a value."""
    marker = default
    while marker in used_values:
        marker = alternative if marker == default != alternative else marker + alternative
    return marker


def _split_rows(cells: list[Any], grid: Grid) -> list[list[Any]]:
    return [cells[start : start + grid.width] for start in range(0, len(cells), grid.width)]


def _encode_label(label: str) -> int | str:
    is_plain = label.isascii() and label.isdigit() and len(label) < 10 and str(int(label)) == label
    return int(label) if is_plain else label


def _build_puzzle_layer(crossword: Crossword, block: str, empty: str) -> list[Any]:
    grid, labels = crossword.grid, crossword.labels
    styles = {cell: dict(style) for cell, style in crossword.styles.items()}
    for cell in crossword.circles:
        styles.setdefault(cell, {})["shapebg"] = "circle"
    for before, after in sorted(grid.bars):
        style = styles.setdefault(after, {})
        style["barred"] = style.get("barred", "") + ("T" if after - before == grid.width else "L")
    layer: list[Any] = []
    for cell, letter in enumerate(grid.cells):
        label = block if letter == BLOCK else _encode_label(labels.get(cell, empty))
        fields: dict[str, Any] = {"cell": None if cell in crossword.voids else label}
        if cell in styles:
            fields["style"] = styles[cell]
        if cell in crossword.given_cells:
            fields["value"] = format_cell_value(letter)
        layer.append(fields if len(fields) > 1 else fields["cell"])
    return layer


def _build_clue_lists(crossword: Crossword) -> dict[str, list[Any]]:
    """Write `cells` for all clues or none: some programs ignore the clues that lack it."""
    grid, clues, origin = crossword.grid, crossword.list_all_clues(), crossword.cell_origin
    if origin is None and sorted(clue.cells for clue in clues) != list(grid.slots):
        origin = 1
    lists: dict[str, list[Any]] = {}
    for clue in clues:
        fields: dict[str, Any] = {"number": _encode_label(clue.number)} if clue.number else {}
        fields |= {"clue": to_html(clue.text), **clue.extra}
        if clue.cells and origin is not None:
            coordinates = (divmod(cell, grid.width) for cell in clue.cells)
            fields["cells"] = [[column + origin, row + origin] for row, column in coordinates]
        name = clue.direction.title() + (f":{clue.heading}" if clue.heading else "")
        is_pair = list(fields) == ["number", "clue"]
        lists.setdefault(name, []).append(list(fields.values()) if is_pair else fields)
    return lists


def _format_document(fields: dict[str, Any], indent: str = "") -> str:
    """Serialize `fields` with one grid row or clue per line, for readable diffs."""
    inner = indent + "  "
    lines = []
    for name, value in fields.items():
        if name == "clues" and not indent:
            text = _format_document(value, inner)
        elif name in ("puzzle", "solution", "saved") or indent:
            text = (
                "[\n" + ",\n".join(f"{inner}  {_to_json(item)}" for item in value) + f"\n{inner}]"
            )
        else:
            text = _to_json(value)
        lines.append(f"{inner}{_to_json(name)}: {text}")
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
