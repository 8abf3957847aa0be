"""Candidate reductions of a failing test case, largest first, for greedy shrinking."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, product

from cpfill.grading.cases import LENGTH_PATTERN, ROW_PATTERN, STRUCTURE_OPEN, Case, FillCase
from cpfill.jobs import MIN_BLACKOUT_WORD_LENGTH as SHORTEST
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import BLOCK, OPEN, Grid, Line, split_into_rows

MAX_SMALL_CASE_CELLS = 36  # larger cases are cut down to entries; smaller ones try more reductions
MAX_ISOLATED_CASES = 12  # candidates that keep only one or two entries of a board
# A failure that needs a long word list survives removing any chunk of a size, or none. So only
# MAX_WORD_CHUNKS of a size are tried, except for single words of lists up to MAX_MINIMAL_WORDS.
MAX_WORD_CHUNKS, MAX_MINIMAL_WORDS = 4, 130

# Maps a case, and a board that the program gets wrong on it (if any), to smaller cases.
Reducer = Callable[[Case, Board | None], Iterable[Case]]


def list_reducers() -> list[Reducer]:
    """Return the shrinking passes, with those that remove the most first."""
    reducers: list[Reducer] = [
        lambda case, _: [_remove_comments(case), replace(case, words=case.occurring_words)],
        _isolate_entries,
        lambda case, _: _remove_word_chunks(case),
        lambda case, _: chain.from_iterable(
            _remove_rows_or_columns(case, size)
            for size in [*_list_chunk_sizes(max(case.grid.height, case.grid.width)), 1]
        ),
        lambda case, _: _remove_length(case),
        lambda case, _: _remove_comment(case),
        _remove_entry,
        _shorten_words,
        lambda case, _: _remove_words(case, 1),
    ]
    return [partial(_iter_valid_cases, reducer) for reducer in reducers]


def _iter_valid_cases(reducer: Reducer, case: Case, board: Board | None) -> Iterator[Case]:
    for smaller in reducer(case, board):
        if isinstance(smaller, FillCase):
            smaller = _keep_slots(smaller, smaller.grid.slots)
        if smaller != case and smaller.words and smaller.lengths:
            yield smaller


def _keep_slots(case: Case, slots: Iterable[Line]) -> Case:
    """Return a fill case in which every cell outside `slots` is a block."""
    kept = set(chain.from_iterable(slots))
    cells = tuple(STRUCTURE_OPEN if cell in kept else BLOCK for cell in range(len(case.grid.cells)))
    return replace(case, lines=split_into_rows(cells, case.grid.width))


def _remove_comments(case: Case) -> Case:
    """Remove all comments, and move the lengths before the rows."""
    return replace(case, lines=(*filter(LENGTH_PATTERN.fullmatch, case.lines), *case.rows))


def _remove_word_chunks(case: Case) -> Iterator[Case]:
    for size in _list_chunk_sizes(len(case.words)):
        yield from _remove_words(case, size)


def _remove_entry(case: Case, board: Board | None) -> Iterator[Case]:
    """Remove a slot of a fill, or a length of a blackout together with a row or column."""
    if isinstance(case, FillCase):
        yield from (_keep_slots(case, slots) for slots in _remove_chunks(case.grid.slots, 1))
    elif len(case.grid.cells) <= MAX_SMALL_CASE_CELLS:
        for partial_case in _remove_length(case):
            yield from _remove_rows_or_columns(partial_case, 1)


def _list_chunk_sizes(size: int) -> list[int]:
    """Return `size` / 2, `size` / 4 and so on, down to 2."""
    return [size >> shift for shift in range(1, size.bit_length() - 1)]


def _remove_chunks[T](items: Sequence[T], size: int) -> Iterator[list[T]]:
    """Yield `items` without each chunk of `size` elements. Never yield an empty list."""
    for start in range(0, len(items), size) if len(items) > size else ():
        yield [*items[:start], *items[start + size :]]


def _remove_words(case: Case, size: int) -> Iterator[Case]:
    is_exhaustive = size == 1 and len(case.words) <= MAX_MINIMAL_WORDS
    chunks = islice(_remove_chunks(case.words, size), None if is_exhaustive else MAX_WORD_CHUNKS)
    return (replace(case, words=tuple(words)) for words in chunks)


def _remove_length(case: Case) -> Iterator[Case]:
    indices = [index for index, line in enumerate(case.lines) if LENGTH_PATTERN.fullmatch(line)]
    return iter(
        dict.fromkeys(_delete_lines(case, [index]) for index in indices if len(indices) > 1)
    )


def _remove_comment(case: Case) -> Iterator[Case]:
    return (_delete_lines(case, [index]) for index, line in enumerate(case.lines) if line[0] == "!")


def _delete_lines(case: Case, indices: Iterable[int]) -> Case:
    deleted = set(indices)
    return replace(
        case, lines=tuple(line for index, line in enumerate(case.lines) if index not in deleted)
    )


def _remove_rows_or_columns(case: Case, size: int) -> Iterator[Case]:
    """Yield `case` without each chunk of `size` rows, then of `size` columns."""
    indices = [index for index, line in enumerate(case.lines) if ROW_PATTERN.fullmatch(line)]
    for kept in _remove_chunks(indices, size):
        yield _delete_lines(case, set(indices).difference(kept))
    for columns in _remove_chunks(range(case.grid.width), size):
        lines = (
            "".join(line[column] for column in columns) if index in indices else line
            for index, line in enumerate(case.lines)
        )
        yield replace(case, lines=tuple(lines))


def _shorten_words(case: Case, board: Board | None) -> Iterator[Case]:
    """Remove one row or column of `board`, and require the words that then remain."""
    if board is None:
        return
    rows = [row.replace(OPEN, STRUCTURE_OPEN) for row in board.rows]
    board_case = Case.from_parts(case.category, rows, (), ())
    for smaller, reduced_board in zip(
        _remove_rows_or_columns(case, 1), _remove_rows_or_columns(board_case, 1), strict=True
    ):
        runs = list(map(reduced_board.grid.get_text, reduced_board.grid.slots))
        words = tuple(dict.fromkeys([*case.words, *filter(str.isalpha, runs)]))
        if isinstance(case, FillCase):
            yield replace(smaller, words=words)
        elif runs and min(map(len, runs)) >= SHORTEST:
            yield Case.from_parts(case.category, smaller.rows, map(len, runs), words)


def _isolate_entries(case: Case, board: Board | None) -> Iterator[Case]:
    """Yield cases with the same grid that require only one or two entries of `board`."""
    if board is None or isinstance(case, FillCase) or len(board.cells) <= MAX_SMALL_CASE_CELLS:
        return
    board_grid = board.grid
    singles = [(line,) for line in board_grid.slots]
    pairs = [
        (a, b)
        for a, b in product(board_grid.slots, repeat=2)
        if a < b and _are_related(a, b, board_grid)
    ]
    for lines in (singles + pairs)[:MAX_ISOLATED_CASES] if len(singles) > 2 else ():
        words = dict.fromkeys(
            word for word in map(board_grid.get_text, lines) if word in case.occurring_words
        )
        yield Case.from_parts(case.category, case.rows, map(len, lines), words)


def _are_related(first: Line, second: Line, board_grid: Grid) -> bool:
    """Return whether two entries cross or have the same text."""
    return not set(first).isdisjoint(second) or board_grid.get_text(first) == board_grid.get_text(
        second
    )
