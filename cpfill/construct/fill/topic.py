"""Maximize the coverage of a topic (the preferred words), starting from a complete fill."""

import logging
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from cpfill.construct.fill.inoffensive import ban_offensive_words, replace_offensive_entries
from cpfill.construct.fill.postprocess import postprocess_fill
from cpfill.construct.fill.topic_annealing import PatternMove, ScoredGrid, TopicAnnealer
from cpfill.context import SearchContext
from cpfill.jobs import Fill
from cpfill.puzzle.board import Board, Entry
from cpfill.puzzle.formatting import tallied
from cpfill.puzzle.grid import BLOCK, OPEN, Grid
from cpfill.puzzle.letters import count_cells, expand_rebuses
from cpfill.search.driver import Search
from cpfill.search.workers import iter_distinct_results

log = logging.getLogger(__name__)

FILL_MOVE_LIMIT, DESIGN_MOVE_LIMIT = 120, 400  # a few seconds of work; used if no duration is given
POSTPROCESS_TIMEOUT = 1.0  # seconds to replace same-lemma words around the topic words

type MutatorFactory = Callable[[SearchContext], PatternMove]


@dataclass(frozen=True)
class TopicProblem:
    """The picklable input of the annealing search."""

    puzzle: Fill
    initial_grid: Grid
    create_mutator: MutatorFactory | None
    move_limit: int | None  # None to run until stopped


def maximize_topic_coverage(
    search: Search, board: Board, seconds: float, create_mutator: MutatorFactory | None = None
) -> tuple[Grid, Board]:
    """Anneal `board` for `seconds` or, if that is 0, for a fixed number of moves.

    With `create_mutator`, the pattern may change too. Return the unfilled grid and its best board,
    even after a timeout or interrupt.
    """
    puzzle, context = search.puzzle, search.context
    assert isinstance(puzzle, Fill)
    board, puzzle = replace_offensive_entries(search, board), ban_offensive_words(puzzle)
    best = ScoredGrid(-math.inf, puzzle.grid.with_cells(board.cells))
    move_limit = DESIGN_MOVE_LIMIT if create_mutator else FILL_MOVE_LIMIT
    problem = TopicProblem(puzzle, best.grid, create_mutator, None if seconds else move_limit)
    pool = search.pool if seconds else None  # a race would make a fixed move limit nondeterministic
    with context.suppress_stop(), context.limit_time(seconds or math.inf):
        for candidate in iter_distinct_results(
            pool, _iter_improving_grids, problem, context, search.seed, hash
        ):
            if candidate.value > best.value:
                best, context.board = candidate, _build_board(puzzle, candidate.grid)
                context.activity = (
                    f"packing: {_count_topic_letters(context.board)} letters of the topic"
                )
    given = _keep_given_letters(best.grid, puzzle.grid.cells)
    board = _build_board(
        puzzle, _replace_same_lemma_words(search, replace(puzzle, grid=given), best.grid)
    )
    log.info("%s", _format_summary(board, puzzle))
    return given, search.with_puzzle(replace(puzzle, grid=given)).verify_board(board)


def _iter_improving_grids(
    problem: TopicProblem, context: SearchContext, seed: int
) -> Iterator[ScoredGrid]:
    mutator = problem.create_mutator(context) if problem.create_mutator else None
    annealer = TopicAnnealer(problem.puzzle, context, seed, mutator)
    yield from annealer.iter_improving_grids(problem.initial_grid, problem.move_limit)


def _replace_same_lemma_words(search: Search, puzzle: Fill, filled: Grid) -> Grid:
    """Return `filled` with same-lemma words replaced, where its topic words allow that."""
    cells = list(puzzle.grid.cells)
    for slot in filled.slots:
        if expand_rebuses(filled.get_text(slot)) in puzzle.preferred:
            for cell in slot:
                cells[cell] = filled.cells[cell]
    remainder = replace(puzzle, grid=filled.with_cells(cells), preferred=())
    if puzzle.region:  # a region's slots depend on which cells are open
        return filled
    with search.context.limit_time(POSTPROCESS_TIMEOUT):
        board = postprocess_fill(search.with_puzzle(remainder), _build_board(remainder, filled))
    return filled.with_cells(board.cells)


def _keep_given_letters(filled: Grid, given: tuple[str, ...]) -> Grid:
    """Return the pattern of `filled`, with only the letters of `given`."""
    return filled.with_cells(
        BLOCK if content == BLOCK else OPEN if letter == BLOCK else letter
        for content, letter in zip(filled.cells, given, strict=True)
    )


def _build_board(puzzle: Fill, filled: Grid) -> Board:
    given, entries = _keep_given_letters(filled, puzzle.grid.cells), []
    for slot in filter(filled.is_complete, filled.slots):
        word = filled.get_text(slot)
        score = None if given.is_complete(slot) else puzzle.words.scores[expand_rebuses(word)]
        entries.append(Entry.from_line(filled, slot, word, score))
    topic = tuple(entry.word for entry in entries if expand_rebuses(entry.word) in puzzle.preferred)
    return Board(filled.cells, filled.width, tuple(entries), preferred=topic)


def _count_topic_letters(board: Board) -> int:
    return sum(map(count_cells, board.preferred))


def _format_summary(board: Board, puzzle: Fill) -> str:
    of_all = f"of the {tallied(len(puzzle.preferred), 'preferred word')}"
    if not board.preferred:
        return f"none {of_all} went in"
    words = " ".join(sorted(board.preferred))
    letter_count = _count_topic_letters(board)
    return f"{len(board.preferred)} {of_all} went in, with {letter_count} letters: {words}"
