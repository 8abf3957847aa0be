"""Parse another solver's output: a count, boards, a claim of no solution, or a SAT assignment."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from cpfill.context import SearchContext
from cpfill.errors import InputError
from cpfill.formats.read import parse_crossword, read_crossword
from cpfill.formats.registry import FORMATS
from cpfill.formats.sat_assignment import Assignment, parse_assignment
from cpfill.formats.source import Dialect, FilePath, get_display_name, quote_input, read_text
from cpfill.formats.textgrid import OPTIONAL_COMMENT
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import OPEN, Grid

log = logging.getLogger(__name__)

COUNT_LINE = re.compile(r"number of solution\(?s?\)?\s*:?\s*(at least\s+)?(\d{1,4000})", re.I)
BARE_COUNT = re.compile(r"()(\d{1,4000})")
BOARD_LINE = re.compile(r"board\s*:|board\s+#?\d+\s*:?|.*: (?:no )?match", re.I)
NO_SOLUTION_LINE = re.compile(
    r"(?:there (?:is|are) )?no (?:valid |possible )?(?:solutions?|match(?:es)?)"
    r"(?: exists?| (?:was |were )?found| (?:is )?possible)?(?:[.!]*|: .*)",
    re.I,
)
# A log line contains a mixed-case word, two words or a label, or is a length line.
LOG_MESSAGE = re.compile(r"[A-Z][a-z]{2}|\w\w\s+\w\w|\w\w\s*[:=]|^\+\d+$")

ParsedBoard = tuple[int, Board | str]  # line number, and the board or its parse error


@dataclass(frozen=True)
class SolverOutput:
    count: int | None
    boards: list[ParsedBoard]
    is_lower_bound: bool = False  # whether `count` is only a lower bound


def read_solver_output(
    path: FilePath, grid: Grid, dialect: Dialect, context: SearchContext, grid_is_solution: bool
) -> SolverOutput | Assignment:
    """Parse the output file at `path` for a puzzle with `grid`.

    `grid_is_solution` is true if the unmodified `grid` is itself a solution.
    """
    file_format = FORMATS.get(PurePath(path).suffix.lower())
    if file_format and (file_format.text_signature or file_format.magic):
        solved_grid = read_crossword(path, dialect).grid
        return SolverOutput(None, [(1, Board(solved_grid.cells, solved_grid.width))])
    text, source = read_text(path, dialect), get_display_name(path)
    if text.lstrip().startswith("{"):
        raise InputError("JSON is not supported: expected text output or a puzzle file", source)
    is_one_row = grid.height == 1 and text.strip().isalpha() and len(text.strip()) == grid.width
    if not is_one_row and (assignment := parse_assignment(text, source)):
        return assignment
    text_lines = (_mark_open_cells(line, grid).strip() for line in text.split("\n"))
    numbered_lines = enumerate(text_lines, 1)
    lines = [
        (line_number, line)
        for line_number, line in numbered_lines
        if line and not line.startswith("!")
    ]
    is_single_line = len(lines) == 1 and (grid.height > 1 or len(lines[0][1]) != grid.width)
    count, is_lower_bound, messages = None, False, []
    claims_no_solution = has_unmatched_template = False
    groups: list[list[tuple[int, str]]] = [[]]
    for line_number, line in lines:
        context.check_deadline()
        if match := COUNT_LINE.fullmatch(line) or (is_single_line and BARE_COUNT.fullmatch(line)):
            if count is not None:
                raise InputError(
                    "duplicate count line: expected the output of one run", source, line_number
                )
            count, is_lower_bound = int(match[2]), bool(match[1])
        elif NO_SOLUTION_LINE.fullmatch(line):
            claims_no_solution = True
        elif BOARD_LINE.fullmatch(line) or _is_bare_heading(line, grid):
            has_unmatched_template |= line.lower().endswith(": no match")
            groups.append([])
        elif len("".join(line.split())) != grid.width and LOG_MESSAGE.search(line):
            messages.append((line_number, quote_input(line)))
        else:
            groups[-1].append((line_number, line))
    if messages:
        template = "%s:%d: skipped %s (lines outside any board: %d)"
        log.warning(template, source, *messages[0], len(messages))
    boards = [
        board for group in groups if group for board in _iter_boards(group, grid, dialect, context)
    ]
    if claims_no_solution and count:
        raise InputError(f"the output says both no solution and a count of {count}", source)
    if count is None and (claims_no_solution or (has_unmatched_template and not boards)):
        count = 0
    if count is None and not boards:
        raise InputError(
            "the output contains no board, and no line `Number of solution(s): N` or `No solution`",
            source,
        )
    # Without a `Board` line, a single grid next to a count may be the echoed input.
    are_all_solutions = count == len(boards) and (count > 1 or not groups[0])
    if not are_all_solutions:
        boards = _remove_echoed_input(
            boards, Board(grid.cells, grid.width), count, grid_is_solution
        )
    return SolverOutput(count, boards, is_lower_bound)


def _remove_echoed_input(
    boards: list[ParsedBoard], input_board: Board, count: int | None, grid_is_solution: bool
) -> list[ParsedBoard]:
    """Remove echoes of `input_board` from `boards`. Keep one if it may be a reported solution."""
    copies = [parsed for parsed in boards if parsed[1] == input_board]
    may_be_solution = grid_is_solution and count in (None, len(boards) - len(copies) + 1)
    if may_be_solution or (count is None and copies == boards):
        copies = copies[:-1]
    for line, _ in copies[:1]:
        log.warning("skipped the board at line %d, which repeats the input puzzle", line)
    lines = {line for line, _ in copies}
    return [parsed for parsed in boards if parsed[0] not in lines]


def _mark_open_cells(line: str, grid: Grid) -> str:
    """Replace the spaces of a row that has █ for blocks: they are cells that no word covers."""
    row = line.rstrip("\r").ljust(grid.width)
    return row.replace(" ", OPEN) if "█" in row and len(row) == grid.width else line


def _is_bare_heading(line: str, grid: Grid) -> bool:
    """Return whether `line` is `Board` without a colon. In a 5-wide grid, `BOARD` is a row."""
    return line.lower() == "board" and (line == "Board" or grid.width != len(line))


def _iter_boards(
    rows: list[tuple[int, str]], grid: Grid, dialect: Dialect, context: SearchContext
) -> Iterator[ParsedBoard]:
    """Parse `rows`, splitting consecutive boards every `grid.height` rows."""
    height = len(rows) if len(rows) % grid.height else grid.height
    for start in range(0, len(rows), height):
        context.check_deadline()
        text = "\n".join(row for _, row in rows[start : start + height])
        text += f"\n! {OPTIONAL_COMMENT}" if grid.optional_cells else ""
        try:
            parsed_grid = parse_crossword(text, dialect).grid
            yield rows[start][0], Board(parsed_grid.cells, parsed_grid.width)
        except InputError as error:
            yield rows[start][0], f"row {error.line}: {error.cause}" if error.line else error.cause
