"""Post-process a single fill: replace offensive, low-scoring and related entries.

Entries are related if they share a lemma or a stem.

Boards in a listing are not post-processed. Enforcing distinct lemmas during the search would
require lemmatizing the whole word list, so it is much faster to fill first and then repair.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from cpfill.construct.fill.inoffensive import (
    ban_offensive_words,
    find_offensive_entries,
    replace_offensive_entries,
)
from cpfill.engines.base import EngineFallbackError
from cpfill.errors import OutOfTime
from cpfill.formats.locks import find_answer_slots
from cpfill.formats.wordlists.stems import find_related_entries
from cpfill.jobs import Fill
from cpfill.puzzle.board import Board, Entry
from cpfill.puzzle.grid import MAX_SIDE
from cpfill.puzzle.lemmas import warn_about_same_lemma_words
from cpfill.puzzle.letters import expand_rebuses
from cpfill.search.driver import Search
from cpfill.search.fill_operations import FILL_ENGINE, raise_low_scores, to_fill_solution
lazy from cpfill.search.repair import FillRepairer

MIN_ACCEPTABLE_SCORE = 40  # a short search tries to replace the words that score less
# Each pass over the related entries: the rows and columns around one that may change, whether to
# search beyond a few changes, and whether shared stems count as well as shared lemmas.
REPAIR_PASSES = (4, False, True), (12, True, False), (MAX_SIDE, True, False)
MIN_REPAIR_SECONDS = 5.0  # per repair method; extended to the fill's duration if that is longer


def postprocess_fill(search: Search, board: Board, *, replace_low_scores: bool = True) -> Board:
    """Return `board` or, for a fill, a better one. Warn about same-lemma words that remain.

    `replace_low_scores` is optional because that step takes longer than finding most fills.
    Raises what `replace_offensive_entries` raises.
    """
    puzzle = search.puzzle
    if not isinstance(puzzle, Fill):
        return board
    return _warn_about_lemmas(puzzle, *_repair_fill(search, puzzle, board, replace_low_scores))


def improve_fill(search: Search, board: Board, seconds: float) -> Board:
    """Optimize a fill for `seconds`, and set `bound` and `proved_best` of `search`.

    The optimizer starts from a fill of its own, and a lemma repair can lower its score or time out.
    The result of `postprocess_fill` for `board` is therefore the baseline: it is returned unless
    the optimized fill scores at least as much and has no more same-lemma entries. A stop keeps the
    best fill so far.
    """
    puzzle = search.puzzle
    assert isinstance(puzzle, Fill)
    board, explanation = _repair_fill(search, puzzle, board, replace_low_scores=True)
    with search.context.suppress_stop():
        # A stop must not leave an offensive entry in the best board, so they are banned first.
        optimizer = search.with_puzzle(inoffensive := ban_offensive_words(puzzle))
        if candidate := optimizer.find_board(seconds):
            search.bound = optimizer.bound
            candidate, candidate_explanation = _repair_fill(
                optimizer, inoffensive, candidate, replace_low_scores=False
            )
            if (candidate.score or 0) >= (board.score or 0) and (
                puzzle.allow_repeats
                or len(_find_conflicts(candidate)) <= len(_find_conflicts(board))
            ):
                board, explanation = candidate, candidate_explanation
                search.proved_best = optimizer.proved_best
    return _warn_about_lemmas(puzzle, board, explanation)


def _repair_fill(
    search: Search, puzzle: Fill, board: Board, replace_low_scores: bool
) -> tuple[Board, str]:
    """Return the post-processed `board`, and the explanation for any remaining same-lemma words."""
    board = replace_offensive_entries(search, board)
    if replace_low_scores and not search.proved_best:
        with search.context.suppress_stop():
            if not find_offensive_entries(
                puzzle, improved := _replace_low_scoring_words(search, board)
            ):
                board = improved
    explanation = ""
    if not puzzle.allow_repeats and _find_conflicts(board, include_stems=True):
        search.context.activity = "replacing second forms of words"
        explanation = ", as no fill without them was found in time"
        with search.context.suppress_stop():
            for repaired in _iter_lemma_repairs(search, puzzle, board):
                board, search.proved_best = repaired, False
            explanation = ", as every fill has some"
        search.verify_board(board)
    return board, explanation


def _warn_about_lemmas(puzzle: Fill, board: Board, explanation: str) -> Board:
    """Return `board`. Warn about its same-lemma words, unless `puzzle` allows repeats."""
    if not puzzle.allow_repeats:
        warn_about_same_lemma_words(
            (entry.word for entry in board.entries),
            explanation if _find_conflicts(board) else "",
        )
    return board


def _replace_low_scoring_words(search: Search, board: Board) -> Board:
    """Replace low-scoring words, unless the user has requested a different engine.

    If most scores are low, the list uses a different scale, and `board` is returned unchanged.
    """
    scores = [entry.score for entry in board.entries if entry.score is not None]
    low_score_count = sum(score < MIN_ACCEPTABLE_SCORE for score in scores)
    if not 0 < low_score_count <= len(scores) / 2 or search.engine_name not in (
        "auto",
        FILL_ENGINE,
    ):
        return board
    context = search.context
    context.activity = "replacing weak words"
    improved = raise_low_scores(search.model, context, search.seed, board, MIN_ACCEPTABLE_SCORE)
    return search.verify_board(improved)


def _iter_lemma_repairs(search: Search, puzzle: Fill, board: Board) -> Iterator[Board]:
    """Yield boards with fewer related entries. If the last repeats a lemma, so does every fill."""
    context, seconds = search.context, max(MIN_REPAIR_SECONDS, search.context.elapsed)

    def replace_entry(entry: Entry, radius: int, is_thorough: bool) -> Board | None:
        answers = {other.get_line(board.width): other.word for other in board.entries}
        scope, line = _restrict_near(puzzle, board, entry, radius), entry.get_line(board.width)
        repairer = FillRepairer(scope, answers, context, search.seed, slots_to_change=[line])
        repaired = repairer.find_nearest_fill() if is_thorough else repairer.find_nearby_fill()
        repaired = repaired and search.model.build_board(to_fill_solution(search.model, repaired))
        # An improved fill, which has a bound, gives up score for a lemma but not for a stem.
        if repaired and search.bound is not None and entry not in _find_conflicts(board):
            return repaired if (repaired.score or 0) >= (board.score or 0) else None
        return repaired

    # Local repair preserves neither optimality nor, in a region, required words and a pangram.
    if not (search.proved_best or (puzzle.region and (puzzle.required or puzzle.pangram))):
        with suppress(OutOfTime, EngineFallbackError), context.limit_time(seconds):
            for radius, is_thorough, include_stems in REPAIR_PASSES:
                for entry in (conflicts := _find_conflicts(board, include_stems)):
                    if entry in conflicts and (
                        repaired := replace_entry(entry, radius, is_thorough)
                    ):
                        yield (board := repaired)
                        conflicts = _find_conflicts(board, include_stems)
    if _find_conflicts(board):
        with context.limit_time(seconds):
            strict = Search(
                replace(ban_offensive_words(puzzle), distinct_roots=True),
                "auto",
                context,
                search.seed,
            )
            if found := strict.find_board(seconds if search.proved_best else 0):
                yield found


def _restrict_near(puzzle: Fill, board: Board, entry: Entry, radius: int) -> Fill:
    """Return `puzzle` with the letters of `board` given, except within `radius` of `entry`.

    A repair then costs the same in a grid of any size. The required words and, for a pangram, one
    cell with each letter are given too.
    """
    if puzzle.region:  # a region's slots depend on which cells are open
        return puzzle
    grid, last_cell = puzzle.grid, entry.get_line(board.width)[-1]
    last_row, last_column = divmod(last_cell, board.width)
    nearby_cells = grid.get_region_cells(
        (
            max(entry.row - radius, 0),
            max(entry.col - radius, 0),
            min(last_row + radius, grid.height - 1),
            min(last_column + radius, grid.width - 1),
        )
    )
    required_lines = find_answer_slots(grid.with_cells(board.cells), puzzle.required)
    letter_cells = {letter: cell for cell, letter in enumerate(board.cells) if puzzle.pangram}
    kept_cells = set(letter_cells.values()).union(*required_lines)
    cells = (
        grid.cells[cell] if cell in nearby_cells and cell not in kept_cells else letter
        for cell, letter in enumerate(board.cells)
    )
    return replace(puzzle, grid=grid.with_cells(cells))


def _find_conflicts(board: Board, include_stems: bool = False) -> list[Entry]:
    """Return the chosen entries that share a lemma with another, by length and then score."""
    words = [expand_rebuses(entry.word) for entry in board.entries]
    related_words = find_related_entries(words, include_stems)
    conflicts = [
        entry
        for entry in board.entries
        if entry.score is not None and expand_rebuses(entry.word) in related_words
    ]
    return sorted(conflicts, key=lambda entry: (len(entry.word), entry.score))
