"""The HTML writer: one self-contained page on which the puzzle is solved.

The page embeds the files of `solver/` and `shared/`. The editor serves `shared/` too.
"""

import base64
import hashlib
import html
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template
from typing import Any

from cpfill.errors import InputError
from cpfill.formats.crossword import Crossword, format_cell_value
from cpfill.formats.languages import get_language
from cpfill.formats.markup import iter_italic_runs
from cpfill.formats.print_options import PrintOptions
from cpfill.formats.sheet import ListItem, Sheet, get_cell_colour, get_drawn_area
from cpfill.formats.writer import PuzzleAnswerPair, SheetWriter
from cpfill.puzzle.grid import BLOCK, OPEN

SHARED_DIRECTORY = Path(__file__).with_name("shared")
SOLVER_DIRECTORY = Path(__file__).with_name("solver")
MODULE_SYNTAX = re.compile(r'(?m)^import [^;]*"\./([\w.]+)";\n|^export ')


class HtmlWriter(SheetWriter):
    needs_clues = True
    accepts_alternatives = True

    def __init__(self, options: PrintOptions) -> None:
        self._language = options.language

    def render_files(self, versions: Sequence[PuzzleAnswerPair]) -> list[bytes]:
        puzzle, answer = versions[0]
        if answer.lengths or (OPEN in answer.grid.cells and not puzzle.lengths):
            raise InputError(".html needs the answer: solve or fill the puzzle first")
        sheet = Sheet(puzzle, get_language(self._language).headings)
        # A word bank excludes the solutions that have other words.
        solutions = [
            other.answer for other in versions if sorted(other.puzzle.words) == sorted(puzzle.words)
        ]
        data = json.dumps(_build_page_data(sheet, solutions), separators=(",", ":"))
        script = _bundle_module("main.js", set())
        styles = map(_read_asset, ("theme.css", "cells.css", "solver.css"))
        page = Template(_read_asset("page.html")).substitute(
            language=html.escape((self._language or "en").replace("_", "-")),
            title=html.escape(puzzle.title or "Crossword"),
            style="".join(styles),
            script=script,
            script_hash=_encode_base64(hashlib.sha256(script.encode()).digest()),
            # Base64 keeps the answers from a glance at the source, and text from the HTML parser.
            data=_encode_base64(data.encode()),
            storage_key=hashlib.sha256(data.encode()).hexdigest(),
        )
        return [page.encode(errors="replace")]


def _encode_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _read_asset(name: str) -> str:
    directory = SOLVER_DIRECTORY if (SOLVER_DIRECTORY / name).exists() else SHARED_DIRECTORY
    return (directory / name).read_text(encoding="utf-8")


def _bundle_module(name: str, included: set[str]) -> str:
    """Return module `name` with its imports inlined once each. Top-level names must be unique."""
    if name in included:
        return ""
    included.add(name)
    return MODULE_SYNTAX.sub(
        lambda match: _bundle_module(match[1], included) if match[1] else "", _read_asset(name)
    )


def _build_page_data(sheet: Sheet, solutions: Sequence[Crossword]) -> dict[str, Any]:
    """Return the page's JSON. Cell indices refer to the grid without its margin of voids."""
    answer = solutions[0]
    crossword, grid = sheet.crossword, sheet.crossword.grid
    rows, columns = get_drawn_area(crossword)
    cells = [row * grid.width + column for row in rows for column in columns]
    index_by_cell = {cell: index for index, cell in enumerate(cells)}

    def to_indices(source_cells: Iterable[int]) -> list[int]:
        return [index_by_cell[cell] for cell in source_cells if cell in index_by_cell]

    def list_values(source: Crossword) -> list[str | None]:
        letters = (source.grid.cells[cell] for cell in cells)
        return [None if text in (BLOCK, OPEN) else format_cell_value(text) for text in letters]

    def build_item(item: ListItem) -> dict[str, Any]:
        entry = {"cells": to_indices(item.clue.cells)} if item.clue else {}
        return {"label": item.label, "runs": list(iter_italic_runs(item.text)), **entry}

    labels, sections = sheet.get_cell_labels(), sheet.list_sections()
    clued_lines = [clue.cells for clue in crossword.list_printed_clues() if clue.cells]
    lines = clued_lines if not set(clued_lines) <= set(grid.slots) else answer.grid.slots
    solution_slots = [solution.grid.slots for solution in solutions if crossword.lengths]
    lines = sorted(
        set(lines).union(*solution_slots), key=lambda line: (grid.get_direction(line), line)
    )
    index_by_line = {line: index for index, line in enumerate(lines)}
    return {
        "height": len(rows),
        "width": len(columns),
        "isRightToLeft": any(
            unicodedata.bidirectional(character) in ("R", "AL")
            for character in "".join(grid.letters)
        ),
        "diagramless": crossword.diagramless,
        "letters": list_values(crossword) if crossword.lengths else None,
        "lengths": sorted(Counter(crossword.lengths).items()),
        "answer": list_values(answer),
        "givens": to_indices(crossword.given_cells),
        "labels": [labels.get(cell) for cell in cells],
        "colors": [get_cell_colour(crossword, cell) for cell in cells],
        "circles": to_indices(crossword.circles),
        "voids": to_indices(crossword.voids),
        "barsRight": to_indices(cell for cell, other in grid.bars if other != cell + grid.width),
        "barsBelow": to_indices(cell for cell, other in grid.bars if other == cell + grid.width),
        "slots": [
            {"direction": grid.get_direction(line), "cells": to_indices(line)} for line in lines
        ],
        "solutions": [sorted(index_by_line[line] for line in slots) for slots in solution_slots],
        "title": list(iter_italic_runs(crossword.title)),
        "notes": [list(iter_italic_runs(text)) for text in (sheet.credits, *sheet.notes) if text],
        "wordBank": sheet.word_bank,
        "sections": [
            {"heading": section.heading, "items": list(map(build_item, section.items))}
            for section in sections
        ],
        "text": sheet.headings._asdict(),
    }
