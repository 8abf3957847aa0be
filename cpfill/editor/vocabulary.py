"""Request handlers that turn a vocabulary list into a worksheet, as `cpfill place` does.

They are independent of the open document. The client sends the whole list with each request.
"""

import asyncio
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, NamedTuple

import msgspec
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

import cpfill
from cpfill import BLOCK, OPEN, Board, Dialect, InputError, Place, Solver
from cpfill.editor.notices import format_sentence
from cpfill.editor.views import Json
from cpfill.formats.crossword import format_cell_value
from cpfill.formats.languages import LANGUAGES
from cpfill.formats.wordlists.rows import WordRow, parse_phrase
from cpfill.puzzle.letters import count_cells
from cpfill.puzzle.words import ClueMap

MAX_ROW_COUNT = 300
LAYOUT_COUNT = 4
SEARCH_TIMEOUT = 20  # seconds for each of the two searches
INVALID_WORD = "A word needs two or more letters or digits. Correct it, or erase it."


class ListRequest(msgspec.Struct):
    """A list's text. A None selects the editor's dialect, which by default detects the value."""

    text: str
    columns: str | None = None
    header: bool | None = None
    language: str | None = None
    corrections: dict[str, tuple[str, str]] = {}  # (word, clue), by the `key` of a row


class SheetRequest(msgspec.Struct, rename="camel"):
    layout: Annotated[int, msgspec.Meta(ge=0)]
    suffix: Literal[".pdf", ".html"]
    title: str
    word_bank: bool


class Layout(NamedTuple):
    puzzle: Place
    board: Board
    clues: ClueMap
    language: str | None


class VocabularyHandlers:
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._layouts: list[Layout] = []  # of all tabs; the index is a layout's ID

    def build_routes(self) -> list[Route]:
        handlers = {
            "file": self.post_file,
            "table": self.post_table,
            "layouts": self.post_layouts,
            "sheet": self.post_sheet,
        }
        return [
            Route(f"/api/vocabulary/{name}", handler, methods=["POST"])
            for name, handler in handlers.items()
        ]

    async def post_file(self, request: Request) -> Response:
        """Respond with the text of the uploaded list, which may be a workbook."""
        with TemporaryDirectory() as directory:
            path = Path(directory, "List")
            path.write_bytes(await request.body())
            table = await asyncio.to_thread(cpfill.read_word_table, path, self._dialect)
        return JSONResponse({"text": table.text})

    async def post_table(self, request: Request) -> Response:
        table, rows = self._read_rows(await request.body())
        return JSONResponse(
            {
                "title": table.format.title,
                "header": [field for field in table.format.header if field.strip()],
                "columns": ",".join(table.format.columns),
                "languages": list(LANGUAGES),
                "rows": [_build_row_view(key, row) for key, row in rows],
            }
        )

    async def post_layouts(self, request: Request) -> Response:
        table, keyed_rows = self._read_rows(await request.body())
        rows = [row for _, row in keyed_rows if row.word or row.error]
        if invalid_row := next((row for row in rows if row.error), None):
            raise InputError(f"correct or erase the word in line {invalid_row.line}")
        words = cpfill.parse_words([row.text for row in rows], table.dialect)
        clues, solver = ClueMap(), Solver(time_limit=SEARCH_TIMEOUT, explain=False)
        clues.add_list([(row.word, row.clue) for row in rows])
        try:
            partial, boards = await asyncio.to_thread(_find_layouts, solver, words)
        finally:
            solver.cancel()  # ends the thread if the server cancels this request
        views = []
        for board in boards:
            cells = [BLOCK if cell == OPEN else format_cell_value(cell) for cell in board.cells]
            view = {"height": board.height, "width": board.width, "cells": cells}
            views.append(view | {"id": len(self._layouts), "crossings": board.crossings})
            self._layouts.append(Layout(partial.puzzle, board, clues, table.dialect.language))
        omitted = [words.phrases.get(word, word) for word in partial.left_out]
        return JSONResponse({"layouts": views, "omitted": omitted})

    async def post_sheet(self, request: Request) -> Response:
        body = msgspec.json.decode(await request.body(), type=SheetRequest)
        if body.layout >= len(self._layouts):
            raise InputError(f"layout {body.layout} does not exist")
        data = await asyncio.to_thread(_render_sheet, self._layouts[body.layout], body)
        return Response(data, media_type="application/octet-stream")

    def _read_rows(self, data: bytes) -> tuple[cpfill.WordTable, list[tuple[str, WordRow]]]:
        """Return the table of a ListRequest, and its corrected rows with their keys."""
        body = msgspec.json.decode(data, type=ListRequest)
        options = {name: getattr(body, name) for name in ("columns", "header", "language")}
        overrides = {name: value for name, value in options.items() if value is not None}
        dialect = replace(self._dialect, **overrides)
        try:
            table = cpfill.parse_word_table(body.text, dialect)
        except InputError as error:
            raise InputError(error.cause, "List", error.line) from None
        if table.text.count("\n") > 3 * MAX_ROW_COUNT or len(table.rows) > MAX_ROW_COUNT:
            raise InputError(f"a vocabulary list can have at most {MAX_ROW_COUNT} words")
        rows, has_number_clues = [], bool(table.list_number_clues())
        for row in table.rows:
            key = f"{row.text}\n{row.line_text}"  # unaffected by edits to other lines
            if has_number_clues and row.score is not None:
                row = row._replace(clue=str(row.score))
            if key in body.corrections:
                text, clue = map(str.strip, body.corrections[key])
                word, *_ = parse_phrase(text, dialect)
                row = row._replace(text=text, word=word, clue=clue, error="", ambiguity="")
            if row.text and not row.error and count_cells(row.word) < 2:
                row = row._replace(error=INVALID_WORD)
            rows.append((key, row))
        return table, rows


def _build_row_view(key: str, row: WordRow) -> Json:
    message = row.error or row.ambiguity
    return {
        "key": key,
        "line": row.line,
        "text": row.text,
        "word": row.word,
        "clue": row.clue,
        "message": format_sentence(message) if message else "",
        "isInvalid": bool(row.error),
    }


def _find_layouts(solver: Solver, words: cpfill.WordList) -> tuple[cpfill.Partial, list[Board]]:
    """Return the result of `place --partial`, and the boards of `--versions` for its words."""
    puzzle = Place(solver.grid_for(words, "crisscross", search=False), words, "crisscross")
    partial = solver.place_most(puzzle, resize=True)
    if not partial.boards:
        raise InputError(f"no layout was found within {SEARCH_TIMEOUT} s")
    return partial, list(solver.versions(partial.puzzle, LAYOUT_COUNT).boards or partial.boards)


def _render_sheet(layout: Layout, request: SheetRequest) -> bytes:
    with TemporaryDirectory() as directory:
        (path,) = cpfill.write(
            Path(directory, f"worksheet{request.suffix}"),
            layout.puzzle,
            layout.board,
            clues=layout.clues,
            title=request.title,
            word_bank=request.word_bank,
            language=layout.language,
        )
        return path.read_bytes()
