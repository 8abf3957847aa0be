"""Chronological backtracking: the reference solver, deliberately unoptimized.

A puzzle is a list of steps, each a list of candidate moves. The search tries each move of the next
step that is consistent with the written cells, and recurses. The verifier checks each complete
board.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cpfill.context import SearchContext
from cpfill.jobs import Blackout, Fill, Place, PlaceRule, Puzzle, Theme
from cpfill.oracle.queries import (
    compute_theme_rank,
    get_line_lengths,
    get_theme_lines,
    iter_matching_words,
    list_lines,
    satisfies_options,
)
from cpfill.oracle.verify import find_violations
from cpfill.puzzle.board import Board, Entry, sort_in_reading_order
from cpfill.puzzle.grid import BLOCK, OPEN, Grid, Line
from cpfill.puzzle.letters import expand_rebuses, split_into_cells
from cpfill.puzzle.words import DEFAULT_SCORE


class Move(NamedTuple):
    line: Line
    letters: Sequence[str]
    score: int = DEFAULT_SCORE
    end_cells: Line = ()  # cells that must not contain a letter


def iter_boards(puzzle: Puzzle, context: SearchContext) -> Iterator[Board]:
    """Yield each board of `puzzle` once."""
    seen = set()
    for board in _iter_solutions(puzzle, context):
        if board not in seen:
            seen.add(board)
            yield board


def list_ranked_boards(puzzle: Theme, context: SearchContext) -> list[Board]:
    """Return every arrangement of the theme words, best first."""
    ranked_boards = [
        (compute_theme_rank(puzzle.grid, lines), board)
        for board in _iter_solutions(puzzle, context)
        if satisfies_options(puzzle, lines := get_theme_lines(puzzle, board))
    ]
    return [board for _, board in sorted(ranked_boards, key=lambda pair: pair[0])]


def _iter_solutions(puzzle: Puzzle, context: SearchContext) -> Iterator[Board]:
    grid = puzzle.grid
    steps = _build_steps(puzzle, context)
    written = {} if isinstance(puzzle, Blackout) else _get_given_letters(grid)
    for moves in _search_moves(steps, written, [], context):
        board = _build_board(puzzle, moves)
        if not find_violations(puzzle, board):
            yield board


def _search_moves(
    steps: list[list[Move]],
    written: dict[int, str],
    chosen_moves: list[Move],
    context: SearchContext,
) -> Iterator[list[Move]]:
    context.counters["nodes"] += 1
    if not steps:
        yield chosen_moves
        return
    for index, move in enumerate(steps[0]):
        context.check_deadline()
        writes = dict(zip(move.line, move.letters, strict=True)) | dict.fromkeys(
            move.end_cells, OPEN
        )
        if move not in chosen_moves and all(
            written.get(c, letter) == letter for c, letter in writes.items()
        ):
            # Symmetry breaking: identical steps choose their moves in list order.
            remaining_steps = [
                step[index + 1 :] if step == steps[0] else step for step in steps[1:]
            ]
            yield from _search_moves(
                remaining_steps, written | writes, [*chosen_moves, move], context
            )


def _get_given_letters(grid: Grid) -> dict[int, str]:
    return {cell: letter for cell, letter in enumerate(grid.cells) if letter not in (BLOCK, OPEN)}


def _build_board(puzzle: Puzzle, moves: list[Move]) -> Board:
    grid = puzzle.grid
    cells = [BLOCK] * len(grid.cells) if isinstance(puzzle, Blackout) else list(grid.cells)
    for move in moves:
        for cell, letter in zip(move.line, move.letters, strict=True):
            cells[cell] = letter
    entries = [
        Entry.from_line(grid, move.line, "".join(move.letters), move.score) for move in moves
    ]
    if isinstance(puzzle, Fill):
        entries += [
            Entry.from_line(grid, line, grid.get_text(line), None) for line in puzzle.given_slots
        ]
    return Board(tuple(cells), grid.width, sort_in_reading_order(entries))


def _get_end_cells(grid: Grid, line: Line) -> Line:
    """Return the cells just before and after `line`, except at an edge, a block or a bar."""
    step = line[1] - line[0]
    boundaries = [(line[0] - step, line[0]), (line[-1], line[-1] + step)]
    return tuple(
        cell
        for pair in boundaries
        for cell in set(pair).difference(line)
        if 0 <= cell < len(grid.cells) and grid.cells[cell] != BLOCK and pair not in grid.bars
        if step == grid.width or cell // grid.width == line[0] // grid.width
    )


def _iter_lines(grid: Grid, length: int, context: SearchContext) -> Iterator[Line]:
    for line in list_lines(grid, length):
        context.check_deadline()
        yield line


def _build_blackout_steps(puzzle: Blackout, context: SearchContext) -> list[list[Move]]:
    """Build a step per length, longest first. Its moves are the grid words of that length."""
    grid, scores, moves = puzzle.grid, puzzle.words.scores, {}
    for length in set(puzzle.lengths):
        moves[length] = [
            Move(line, split_into_cells(text), scores[word], _get_end_cells(grid, line))
            for line in _iter_lines(grid, length, context)
            for text in [grid.get_text(line)]
            if length > 1 and (word := text if text in scores else expand_rebuses(text)) in scores
        ]
    return [moves[length] for length in sorted(puzzle.lengths, reverse=True)]


def _build_place_steps(puzzle: Place, context: SearchContext) -> list[list[Move]]:
    """Build a step per word, in input order. Its moves are lines by row, across before down."""
    grid, steps = puzzle.grid, []
    for word in puzzle.word_counts if puzzle.rule == PlaceRule.FREE else puzzle.words:
        lines = (
            line for n in get_line_lengths(grid, word) for line in _iter_lines(grid, n, context)
        )
        moves = find_moves(puzzle, word, lines)
        if puzzle.rule == PlaceRule.SLOTS:
            moves = [move for move in moves if not _get_end_cells(grid, move.line)]
        elif puzzle.rule == PlaceRule.CRISSCROSS:
            moves = [move._replace(end_cells=_get_end_cells(grid, move.line)) for move in moves]
        steps.append(moves)
    return steps


def _build_theme_steps(puzzle: Theme) -> list[list[Move]]:
    """Build a step per word, longest first, then alphabetically. Central slots are tried first."""
    grid = puzzle.grid
    slots = sorted(grid.slots, key=lambda slot: compute_theme_rank(grid, [slot])[3])
    words = sorted(
        puzzle.words, key=lambda word: (-len(split_into_cells(word)), list(split_into_cells(word)))
    )
    return [find_moves(puzzle, word, slots) for word in words]


def find_moves(puzzle: Place | Theme, word: str, lines: Iterable[Line]) -> list[Move]:
    """Return a move for each line that fits `word` cell by cell, or through the grid's rebuses."""
    letters, moves = split_into_cells(word), []
    for line in lines:
        if len(line) == len(letters):
            moves.append(Move(line, letters))
        if "[" not in puzzle.grid.get_text(line):
            continue
        rest, spelling = list(letters), []
        for given in (puzzle.grid.cells[cell] for cell in line):
            spelling.append(given if given.startswith("[") else "".join(rest[:1]))
            del rest[: len(split_into_cells(expand_rebuses(given)))]
        text = "".join(spelling)
        if all(spelling) and expand_rebuses(text) == word and text not in puzzle.words:
            moves.append(Move(line, spelling))
    return moves


def _build_fill_steps(puzzle: Fill, context: SearchContext) -> list[list[Move]]:
    """Build a step per incomplete slot, by row. Its moves are the matching listed words."""
    steps = []
    for slot in puzzle.slots_to_fill:
        context.check_deadline()
        pattern = [puzzle.grid.cells[cell] for cell in slot]
        scores: dict[tuple[str, ...], int] = {}  # a list may have a word with and without its rebus
        for letters, score in iter_matching_words(puzzle, pattern):
            scores[tuple(letters)] = max(score, scores.get(tuple(letters), score))
        steps.append([Move(slot, letters, score) for letters, score in scores.items()])
    return steps


def _build_steps(puzzle: Puzzle, context: SearchContext) -> list[list[Move]]:
    match puzzle:
        case Blackout():
            return _build_blackout_steps(puzzle, context)
        case Place():
            return _build_place_steps(puzzle, context)
        case Theme():
            return _build_theme_steps(puzzle)
        case Fill():
            return _build_fill_steps(puzzle, context)
