"""Stress checks that compare the engines with the oracle, or with each other."""

from contextlib import suppress
from itertools import islice

import cpfill
from cpfill.context import SearchContext
from cpfill.engines.auto import load_engine_class
from cpfill.engines.base import BestSolution, EngineFallbackError
from cpfill.errors import OutOfTime
from cpfill.explain.precheck import run_precheck
from cpfill.jobs import Fill, Puzzle, Theme
from cpfill.model.compile import compile_model
from cpfill.model.model import Model
from cpfill.oracle import backtrack
from cpfill.oracle.queries import compute_theme_rank, get_theme_lines, iter_matching_words
from cpfill.oracle.verify import find_violations
from cpfill.puzzle.board import Board
from cpfill.puzzle.letters import expand_rebuses
from cpfill.puzzle.ranking import compute_rank
from cpfill.puzzle.words import WordList

SMALL_TIMEOUT = 60  # seconds; small puzzles take milliseconds
MEDIUM_TIMEOUT = 2  # seconds; an engine that times out is excluded from that case
MAX_MEDIUM_BOARDS = 300  # with more, only the counts are compared


def find_difference(puzzle: Puzzle, engines: list[str]) -> str | None:
    """Describe how one of `engines` differs from the oracle on `puzzle`, or return None."""
    expected = sorted(board.cells for board in backtrack.iter_boards(puzzle, SearchContext()))
    if expected and run_precheck(puzzle):
        return "the prechecks call it impossible"
    best = (
        backtrack.list_ranked_boards(puzzle, SearchContext())[:1]
        if isinstance(puzzle, Theme)
        else []
    )
    if best and compute_rank(puzzle.grid, puzzle.words, best[0]) != compute_oracle_rank(
        puzzle, best[0]
    ):
        return "the best arrangement has another rank"
    model = compile_model(puzzle)
    for name in engines:
        if load_engine_class(name).get_unsupported_reason(model):
            continue
        engine = load_engine_class(name)(model, SearchContext(SMALL_TIMEOUT))
        try:
            first = engine.find_first()
            if expected if first is None else model.build_board(first).cells not in expected:
                return f"{name} gives a wrong first answer"
            listed = islice(engine.iter_solutions(), len(expected) + 1)
            if sorted(model.build_board(solution).cells for solution in listed) != expected:
                return f"{name} lists other boards"
            if "count_solutions" in vars(type(engine)) and engine.count_solutions() != len(
                expected
            ):
                return f"{name} gives a wrong count"
            if (
                best
                and model.build_board(next(engine.iter_ranked_solutions())).entries
                != best[0].entries
            ):
                return f"{name} gives another best arrangement"
            if isinstance(puzzle, Theme) and not is_valid_best_solution(
                engine.find_best(1), puzzle, model, best
            ):
                return f"{name} gives a wrong arrangement or bound with a work limit of 1"
        except EngineFallbackError:
            continue
        except Exception as error:
            return f"{name} raises {error!r}"
    return None


def compute_oracle_rank(puzzle: Theme, board: Board) -> tuple[int, ...]:
    return compute_theme_rank(puzzle.grid, get_theme_lines(puzzle, board))[:4]


def is_valid_best_solution(
    result: BestSolution, puzzle: Theme, model: Model, best: list[Board]
) -> bool:
    """Return whether `result` is the optimum, or a valid solution with a correct bound.

    Without an optimum, `result` must have no solution.
    """
    if result.solution is None or not best:
        return result.solution is None and not best
    board = model.build_board(result.solution)
    if result.bound is None:
        return board.entries == best[0].entries
    return not find_violations(puzzle, board) and result.bound <= compute_oracle_rank(
        puzzle, best[0]
    )


def find_theme_fill_difference(words: WordList, puzzle: Theme) -> str | None:
    """Describe how `theme --fill` differs from filling the oracle's arrangements in order."""
    grid = puzzle.grid
    if len(set(map(expand_rebuses, puzzle.words))) < len(puzzle.words):
        return None
    if all(map(grid.is_complete, grid.slots)):  # the API would clear its letters
        return None
    expected = (None, [None])
    for arrangement in backtrack.list_ranked_boards(puzzle, SearchContext()):
        fill = Fill(grid.with_cells(arrangement.cells), words)
        entries = [expand_rebuses(fill.grid.get_text(line)) for line in fill.given_slots]
        written = [line for line in fill.given_slots if not grid.is_complete(line)]
        spelled = set(written).difference(get_theme_lines(puzzle, arrangement))
        repeats = any(
            entries.count(expand_rebuses(fill.grid.get_text(line))) > 1 for line in written
        )
        listed = all(
            any(iter_matching_words(fill, [fill.grid.cells[c] for c in line])) for line in spelled
        )
        if (
            listed
            and not repeats
            and (boards := list(backtrack.iter_boards(fill, SearchContext())))
        ):
            expected = (compute_oracle_rank(puzzle, arrangement), boards)
            break
    options = {"symmetric": puzzle.symmetric, "ordered": puzzle.ordered}
    [match] = cpfill.match_templates(puzzle.words, {"grid": grid}, fill=words, **options)
    if match.rank != expected[0] or match.board not in expected[1]:
        return f"theme gives a wrong fill from {dict(words.scores)}"
    return None


def find_medium_difference(puzzle: Puzzle, engines: list[str]) -> str | None:
    """Describe how `engines` differ from each other or from the verifier, or return None."""
    model, answers = compile_model(puzzle), {}
    for name in engines:
        if load_engine_class(name).get_unsupported_reason(model):
            continue
        engine = load_engine_class(name)(model, SearchContext(MEDIUM_TIMEOUT))
        with suppress(EngineFallbackError, OutOfTime):
            first = engine.find_first()
            boards = [
                model.build_board(solution)
                for solution in islice(engine.iter_solutions(), MAX_MEDIUM_BOARDS)
            ]
            if (first is None) != (not boards) or len(set(boards)) < len(boards):
                return f"{name} lists a board twice, or differs from its own first answer"
            if any(find_violations(puzzle, board) for board in boards[:: MAX_MEDIUM_BOARDS // 10]):
                return f"{name} lists a wrong board"
            is_complete = len(boards) < MAX_MEDIUM_BOARDS
            answers.setdefault("boards", {})[name] = frozenset(boards) if is_complete else None
            if isinstance(puzzle, Theme) and boards:
                answers.setdefault("best", {})[name] = model.build_board(
                    next(engine.iter_ranked_solutions())
                ).entries
            answers.setdefault("count", {})[name] = engine.count_solutions()
    for question, by_engine in answers.items():
        if len(set(by_engine.values())) > 1:
            return f"{' and '.join(by_engine)} do not all agree on the {question}"
    return None
