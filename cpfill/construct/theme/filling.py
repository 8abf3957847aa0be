"""Find fillable arrangements of the theme words, across all templates.

Arrangements are first tried in rank order. With many short words, the best-ranked arrangements
crowd the centre and rarely have a fill. So after a fixed amount of work the order changes: the
arrangements that are estimated easiest to fill come first, then all others. Their fills are not
proved best.
"""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush
from itertools import count
from typing import NamedTuple

from cpfill.construct.fill.postprocess import postprocess_fill
from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError
from cpfill.errors import InputError, OffensiveFillError, OutOfTime
from cpfill.jobs import Fill, Theme
from cpfill.puzzle.board import Board
from cpfill.puzzle.letters import expand_rebuses
from cpfill.puzzle.ranking import Rank, can_rank_exactly, compute_rank, get_theme_slots
from cpfill.puzzle.words import WordList
from cpfill.search.driver import Search
from cpfill.search.fill_operations import FILL_ENGINE, attempt_fill
from cpfill.search.fillability import DifficultyEstimator, DifficultyMinimizer
lazy from cpfill.engines.parallel.pool import WorkerPool

log = logging.getLogger(__name__)

# An undecided arrangement is requeued behind the others, with its limit (in seconds) multiplied.
FIRST_ATTEMPT_TIMEOUT, RETRY_MULTIPLIER = 2.0, 4
CELLS_PER_FAILURE = 60  # a short attempt allows one failed beam search per this many cells
# One unit of work is one call of `_is_plausibly_fillable`. These are the costs of other steps.
ENGINE_WORK, UNDECIDED_WORK, ANNEALING_WORK = 10, 300, 200
# Best-first order ends after this much work without a fill.
FEW_WORDS_WORK_LIMIT, MANY_WORDS_WORK_LIMIT = 6000, 100
EARLY_STOP_WORK_LIMIT = 3500  # after best-first order, if `stop_early` is set
PROOF_WORK_LIMIT = 50_000  # with many words, to prove a template's best arrangement
ANNEALING_ATTEMPT_COUNT = 30  # annealed arrangements per template
FAILURE_PENALTY = 0.1  # the relative increase in a template's difficulty per failure

Priority = tuple[float, ...]  # the minimum is tried first


class TemplateFill(NamedTuple):
    """A fill of a template. If `board` is None, the template is proved unfillable."""

    puzzle: Theme
    board: Board | None = None
    rank: Rank | None = None
    proved_best: bool = False


@dataclass
class _TemplateState:
    puzzle: Theme
    search: Search
    arrangements: Iterator[tuple[Priority, Board | None]]
    tried: set[Board] = field(default_factory=set)
    postponed_count: int = 0  # arrangements that are neither filled nor ruled out
    is_filled: bool = False
    is_exhausted: bool = False
    offensive_error: OffensiveFillError | None = None  # if an arrangement needs such an entry


class _Attempt(NamedTuple):
    """A queued arrangement. If `board` is None, the template's next one is not computed yet."""

    round: int
    priority: Priority
    name: str
    sequence_number: int
    template: _TemplateState
    board: Board | None


class ThemeFiller:
    """Fills each template's best fillable arrangement or, with `fill_all`, all of them.

    `replace_low_scores` is passed to `postprocess_fill`.
    """

    def __init__(
        self,
        words: WordList,
        min_score: int,
        allow_offensive: bool,
        fill_all: bool,
        replace_low_scores: bool,
        engine: str,
        context: SearchContext,
        seed: int,
        pool: WorkerPool | None,
    ) -> None:
        self._words, self._min_score, self._fill_all = words, min_score, fill_all
        self._replace_low_scores, self._allow_offensive = replace_low_scores, allow_offensive
        self._engine, self._context, self._seed, self._pool = engine, context, seed, pool
        self._estimator = DifficultyEstimator(words, min_score)
        self._queue: list[_Attempt] = []
        self._sequence_numbers = count()
        self._is_best_first = True
        self._work = 0
        self._has_filled = False
        self.engine_name = engine

    def iter_fills(
        self, matches: Iterable[tuple[Theme, Rank]], stop_early: bool
    ) -> Iterator[TemplateFill]:
        """Yield the results for `matches`: templates, each with a lower bound on its rank.

        With `stop_early`, a hard search that has found a fill ends at EARLY_STOP_WORK_LIMIT.
        """
        templates = []
        for puzzle, bound in matches:
            search = Search(puzzle, get_arranging_engine(self._engine), self._context)
            _check_no_repeats(puzzle)
            templates.append(_TemplateState(puzzle, search, _iter_best_first(puzzle, search)))
            self._push_attempt(0, bound, templates[-1], None)
        while self._queue:
            if (
                stop_early
                and self._has_filled
                and not self._is_best_first
                and self._work > EARLY_STOP_WORK_LIMIT
            ):
                log.info("search stopped at its work limit; set `time_limit` to find more fills")
                return
            attempt = heappop(self._queue)
            template = attempt.template
            if template.is_filled and not self._fill_all:
                continue
            if attempt.board is not None:
                yield from self._run_attempt(attempt, attempt.board)
            elif self._is_best_first and not _can_be_ranked(template):
                self._switch_to_easiest_first(templates)
                continue
            if not attempt.round and (self._fill_all or not template.is_filled):
                self._queue_next_arrangement(template)
            if template.is_exhausted and not template.postponed_count and not template.is_filled:
                if template.offensive_error and len(templates) > 1:
                    log.warning("%s: %s", template.puzzle.name, template.offensive_error.cause)
                yield TemplateFill(template.puzzle)
            work_limit = (
                FEW_WORDS_WORK_LIMIT
                if can_rank_exactly(template.puzzle.words)
                else MANY_WORDS_WORK_LIMIT
            )
            if self._is_best_first and self._work > work_limit and not self._fill_all:
                self._switch_to_easiest_first(templates)
        for template in templates:
            if template.offensive_error and not self._has_filled:
                raise template.offensive_error

    def _push_attempt(
        self, round: int, priority: Priority, template: _TemplateState, board: Board | None
    ) -> None:
        entry = _Attempt(
            round, priority, template.puzzle.name, next(self._sequence_numbers), template, board
        )
        heappush(self._queue, entry)

    def _queue_next_arrangement(self, template: _TemplateState) -> None:
        if next_arrangement := next(template.arrangements, None):
            self._push_attempt(0, next_arrangement[0], template, next_arrangement[1])
        else:
            template.is_exhausted = True

    def _switch_to_easiest_first(self, templates: list[_TemplateState]) -> None:
        self._is_best_first, self._work = False, 0
        self._queue = [attempt for attempt in self._queue if attempt.round]
        heapify(self._queue)
        for template in templates:
            if not template.is_exhausted and (self._fill_all or not template.is_filled):
                template.arrangements = self._iter_easiest_first(template.search)
                self._queue_next_arrangement(template)

    def _iter_easiest_first(self, search: Search) -> Iterator[tuple[Priority, Board | None]]:
        minimizer = DifficultyMinimizer(search.model, self._estimator, self._context, self._seed)
        difficulty = minimizer.estimate_difficulty()
        for failures in range(ANNEALING_ATTEMPT_COUNT):
            priority = (difficulty * (1 + FAILURE_PENALTY * failures),)
            yield priority, None  # defers annealing until this entry is popped
            self._work += ANNEALING_WORK
            yield priority, search.model.build_board(minimizer.find_solution())
        for failures, board in enumerate(search.iter_boards()):
            yield (math.inf, failures), board

    def _run_attempt(self, attempt: _Attempt, board: Board) -> Iterator[TemplateFill]:
        """Try to fill one arrangement, and requeue it if the result is undecided."""
        template, theme = attempt.template, attempt.template.puzzle
        if attempt.round:
            template.postponed_count -= 1
        elif board in template.tried:
            return
        template.tried.add(board)
        self._work += 1
        if not self._is_plausibly_fillable(theme, board):
            return
        self._work += ENGINE_WORK
        self._context.activity = f"filling {theme.name}"
        puzzle = Fill(
            theme.grid.with_cells(board.cells),
            self._words,
            self._min_score,
            allow_offensive=self._allow_offensive,
        )
        search = Search(puzzle, self._engine, self._context, self._seed, self._pool)
        try:
            fill = self._find_fill(search, theme, RETRY_MULTIPLIER**attempt.round)
            if fill and not self._fill_all:  # a listing is not post-processed
                fill = postprocess_fill(search, fill, replace_low_scores=self._replace_low_scores)
        except OffensiveFillError as error:
            template.offensive_error = error
            return
        except OutOfTime, EngineFallbackError:
            self._context.check_deadline()
            self._work += UNDECIDED_WORK
            template.postponed_count += 1
            self._push_attempt(attempt.round + 1, attempt.priority, template, board)
            return
        if fill:
            proved = self._is_best_first and not template.postponed_count
            template.is_filled = self._has_filled = True
            self._work = 0 if self._is_best_first else self._work + UNDECIDED_WORK
            yield TemplateFill(theme, fill, compute_rank(theme.grid, theme.words, board), proved)

    def _find_fill(self, search: Search, theme: Theme, limit_multiplier: int) -> Board | None:
        """Return a fill, or None. Raise OutOfTime or EngineFallbackError if undecided.

        Hard themes need many short attempts, which are limited by work to be deterministic.
        """
        is_easy = self._is_best_first and can_rank_exactly(theme.words)
        if is_easy or self._engine not in ("auto", FILL_ENGINE):
            with self._context.limit_time(FIRST_ATTEMPT_TIMEOUT * limit_multiplier):
                fill = search.find_board()
            self.engine_name = search.engine_name
            return fill
        self.engine_name = FILL_ENGINE
        failure_limit = (len(theme.grid.cells) // CELLS_PER_FAILURE + 1) * limit_multiplier
        attempt = attempt_fill(search.model, self._context, self._seed, failure_limit)
        if not attempt.is_decided:
            raise OutOfTime(f"no fill was found within {failure_limit} failures")
        return attempt.board and search.verify_board(attempt.board)

    def _is_plausibly_fillable(self, theme: Theme, board: Board) -> bool:
        """Return whether every other slot has a candidate word, and no entry is repeated.

        A Fill does not check complete entries, so those formed by stacked words are checked here.
        """
        grid, arranged_grid = theme.grid, theme.grid.with_cells(board.cells)
        theme_slots = get_theme_slots(theme.words, board)
        entries = {
            slot: expand_rebuses(arranged_grid.get_text(slot))
            for slot in grid.slots
            if arranged_grid.is_complete(slot)
        }
        uses = Counter(entries.values())
        return all(
            uses[entries.get(line, "")] <= 1
            and (
                line in theme_slots
                or self._estimator.count_matches([arranged_grid.cells[cell] for cell in line])
            )
            for line in grid.slots
            if not grid.is_complete(line)
        )


def get_arranging_engine(engine: str) -> str:
    """Return the engine that arranges the theme words when `engine` is requested for the fill."""
    return "auto" if engine == FILL_ENGINE else engine


def _iter_best_first(puzzle: Theme, search: Search) -> Iterator[tuple[Priority, Board]]:
    for board in search.iter_ranked_boards():
        yield compute_rank(puzzle.grid, puzzle.words, board), board


def _can_be_ranked(template: _TemplateState) -> bool:
    return (
        can_rank_exactly(template.puzzle.words)
        or not template.search.find_arrangement(PROOF_WORK_LIMIT).bound
    )


def _check_no_repeats(puzzle: Theme) -> None:
    [(word, uses)] = Counter(map(expand_rebuses, puzzle.words)).most_common(1)
    if uses > 1:
        raise InputError(t"{word} is given twice, but `fill` does not allow repeated words")
