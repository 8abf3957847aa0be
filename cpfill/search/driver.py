"""Search one puzzle: dispatch each query to the engines, and verify the boards."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import filterfalse, islice
from random import Random
from typing import NamedTuple

from cpfill.context import SearchContext
from cpfill.engines.auto import Task
from cpfill.engines.base import Engine
from cpfill.engines.fallback import EngineChain
from cpfill.errors import InputError, InternalError
from cpfill.explain.precheck import run_precheck
from cpfill.jobs import Fill, Puzzle, Theme, check_puzzle, is_crisscross
from cpfill.model.compile import compile_model
from cpfill.model.model import Model, Solution
from cpfill.oracle.verify import find_violations
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import BLOCK
from cpfill.puzzle.lemmas import preload_lemmas
from cpfill.puzzle.ranking import Rank
from cpfill.puzzle.result import Estimate
from cpfill.search.fill_operations import FILL_ENGINE, tighten_score_bound
from cpfill.search.settings import DEFAULT_SEARCH_SETTINGS, SearchSettings
lazy from cpfill.engines.base import Batch
lazy from cpfill.engines.parallel.pool import WorkerPool
lazy from cpfill.oracle import backtrack
lazy from cpfill.search.bulk import iter_board_groups
lazy from cpfill.search.estimation import check_enumerable, estimate_briefly

# Verifying a board is slower than finding it, so a long listing is verified by sampling: every
# board of a prefix, then one board per interval.
VERIFIED_PREFIX_LENGTH, VERIFICATION_INTERVAL = 100, 1000
THEME_WORK_LIMIT = 2_000_000  # about one second, to prove a template's best arrangement


class BestArrangement(NamedTuple):
    """The best known arrangement of a theme. `board` is None if there is no arrangement."""

    board: Board | None
    bound: Rank | None = None  # a lower bound on the rank; None if `board` is proved best


class Search:
    """The search operations on one puzzle.

    Every method may raise OutOfTime, which proves nothing about the puzzle.
    """

    def __init__(
        self,
        puzzle: Puzzle,
        engine: str = "auto",
        context: SearchContext | None = None,
        seed: int = 0,
        pool: WorkerPool | None = None,
        explain: bool = False,
        settings: SearchSettings = DEFAULT_SEARCH_SETTINGS,
    ) -> None:
        check_puzzle(puzzle)
        self.puzzle, self.seed, self.pool, self.settings = puzzle, seed, pool, settings
        self.context = context or SearchContext()
        self.explain = explain  # whether a Result without boards gets a reason
        self.proved_best = False  # whether the board from `find_board` is optimal
        self.bound: float | None = None  # on a fill's mean score, once `find_board` has improved it
        self._requested_engine = engine
        self._is_refuted = False  # whether the precheck has proved the puzzle impossible
        self._chain: EngineChain | None = None  # set by `chain`

    def with_puzzle(self, puzzle: Puzzle) -> Search:
        """Return a search of `puzzle` with all other arguments unchanged."""
        return Search(
            puzzle,
            self._requested_engine,
            self.context,
            self.seed,
            self.pool,
            self.explain,
            self.settings,
        )

    @cached_property
    def model(self) -> Model:
        with self.context.time_phase("compile"):
            return compile_model(self.puzzle, self.context)

    @cached_property
    def chain(self) -> EngineChain | None:
        """The engines, or None if the backtracker or the precheck answers. Set on first use."""
        name = self._requested_engine
        if name == "auto" and run_precheck(self.puzzle):
            self._is_refuted = True
        elif name != "backtrack":
            self._chain = EngineChain(self.model, name, self.context, self.seed, self.pool)
        return self._chain

    @property
    def engine(self) -> Engine | None:
        return self._chain.engine if self._chain else None

    @property
    def engine_name(self) -> str:
        if self.engine:
            return self.engine.name
        return "precheck" if self._is_refuted else self._requested_engine

    def find_board(self, improve: float = 0) -> Board | None:
        """Return one board, or None if there is none. For a theme, return the best arrangement.

        Continue to search for better boards for `improve` seconds. A timeout or interrupt during
        that time returns the best board so far.
        """
        if isinstance(self.puzzle, Theme):
            board, bound = self.find_arrangement()
            self.proved_best = board is not None and bound is None
            return board
        is_open_ended = isinstance(self.puzzle, Fill) or is_crisscross(self.puzzle)
        timeout = self.settings.first_board_timeout if is_open_ended else math.inf
        with self.context.limit_time_by_default(timeout):
            boards = self._iter_improving_boards() if improve else self._iter_first_board()
            board = next(boards, None)
        if board and improve:
            if isinstance(self.puzzle, Fill) and not self.puzzle.allow_repeats:
                with self.context.suppress_stop():
                    preload_lemmas()  # post-processing needs them, even after a stop
            board = self._improve_board(board, boards, improve)
        return board and self.verify_board(board)

    def _improve_board(self, board: Board, better_boards: Iterator[Board], seconds: float) -> Board:
        """Return the best board within `seconds`, and set `proved_best` and `bound`."""
        context, has_score = self.context, isinstance(self.puzzle, Fill) and bool(self.model.slots)
        context.score_bound = self.model.compute_score_bound() if has_score else math.inf
        with context.suppress_stop(), context.limit_time(seconds):
            context.report_best(board)
            if has_score and self.engine_name != FILL_ENGINE:  # that engine tightens it itself
                tighten_score_bound(self.model, context, seconds)
            for board in better_boards:
                context.report_best(board)
            self.proved_best = True
        if has_score:
            self.bound = board.score if self.proved_best else context.score_bound
        return board

    def _iter_first_board(self) -> Iterator[Board]:
        if not self.chain:
            yield from islice(self._iter_backtracker_boards(), 1)
        elif (
            solution := self.chain.run_query(Task.FIRST, lambda engine: engine.find_first())
        ) is not None:
            yield self.model.build_board(solution)

    def _iter_improving_boards(self) -> Iterator[Board]:
        """Yield improving boards. If the iterator is exhausted, the last one is optimal."""
        if self._requested_engine == "backtrack":
            raise InputError(t"the backtrack engine does not improve boards; try `engine` auto")
        if self.chain and self.model.goals:
            return self.chain.iter_boards(
                Task.IMPROVE, lambda engine: engine.iter_improving_solutions()
            )
        return self._iter_first_board()

    def iter_boards(self, limit: int | None = None) -> Iterator[Board]:
        """Yield each board once, up to `limit` boards."""
        if not self.chain:
            boards = self._iter_backtracker_boards()
        elif self.settings.is_short_listing(limit):
            boards = self.chain.iter_boards(Task.FEW, lambda engine: engine.iter_solutions())
        else:
            boards = self._iter_long_listing(self.chain)
        yield from islice(self._iter_spot_checked(boards), limit)

    def _iter_long_listing(self, chain: EngineChain) -> Iterator[Board]:
        """Yield the first boards from a low-latency engine, and the rest from the fastest one."""
        early_boards: list[Board] = []
        early_count = self.settings.max_short_listing
        has_low_latency_engine = chain.get_engine_names(Task.FEW) != chain.get_engine_names(
            Task.ALL
        )
        if chain.engine is None and has_low_latency_engine:
            for board in islice(
                chain.iter_boards(Task.FEW, lambda engine: engine.iter_solutions()), early_count
            ):
                early_boards.append(board)
                yield board
            if len(early_boards) < early_count:
                return
        if counted_batches := self.get_batches():
            for group in iter_board_groups(self.model, counted_batches[1], early_boards):
                self.context.check_deadline()
                yield from group
        else:
            boards = chain.iter_boards(Task.ALL, lambda engine: engine.iter_solutions())
            yield from (
                filterfalse(set(early_boards).__contains__, boards) if early_boards else boards
            )

    def _iter_backtracker_boards(self) -> Iterator[Board]:
        """Yield the oracle's boards, which need no Model. A refuted puzzle has none."""
        try:
            yield from () if self._is_refuted else backtrack.iter_boards(self.puzzle, self.context)
        except RecursionError:
            raise InputError("this puzzle has too many entries for the backtracker") from None

    def count_boards(self) -> int:
        """Return the number of boards. After a stop, `context.solution_count` is a lower bound."""
        self.context.solution_count = 0
        if self.chain:
            return self.chain.run_query(
                Task.ALL, lambda engine: self._check_reach(engine, Task.ALL).count_solutions()
            )
        for _ in self._iter_backtracker_boards():
            self.context.solution_count += 1
        return self.context.solution_count

    def sample_boards(self, size: int) -> Iterator[Board]:
        """Yield `size` distinct boards drawn uniformly, or all boards if there are no more."""
        if self.chain:
            sample = self.chain.iter_boards(
                Task.SAMPLE,
                lambda engine: iter(self._check_reach(engine, Task.SAMPLE).sample_solutions(size)),
            )
        else:
            boards = list(self._iter_backtracker_boards())
            sample = iter(Random(self.seed).sample(boards, min(size, len(boards))))
        return self._iter_spot_checked(sample)

    def _check_reach(self, engine: Engine, task: Task) -> Engine:
        """Return `engine`. Raise OutOfReach if it would have to visit too many boards."""
        if self._chain and (reason := self._chain.get_fallback_reason("diagram", task)):
            check_enumerable(self, reason)
        return engine

    @cached_property
    def brief_estimate(self) -> Estimate | None:
        """The estimated number of boards of a blackout, or None if sampling finds too few."""
        return estimate_briefly(self)

    def find_arrangement(self, work_limit: int = THEME_WORK_LIMIT) -> BestArrangement:
        """Return a theme's best arrangement, or the best found within `work_limit`."""
        if not self.chain:
            return BestArrangement(next(self.iter_ranked_boards(), None))
        solution, bound = self.chain.run_query(
            Task.RANK, lambda engine: engine.find_best(work_limit)
        )
        board = self.verify_board(self.model.build_board(solution)) if solution else None
        return BestArrangement(board, bound)

    def iter_ranked_boards(self) -> Iterator[Board]:
        """Yield each board of a theme puzzle once, best arrangement first."""
        assert isinstance(self.puzzle, Theme)
        if self.chain:
            boards = self.chain.iter_boards(
                Task.RANK, lambda engine: engine.iter_ranked_solutions()
            )
        elif self._is_refuted:
            return
        else:
            boards = iter(backtrack.list_ranked_boards(self.puzzle, self.context))
        seen = set()
        for board in boards:  # two arrangements may have the same board
            if board not in seen:
                seen.add(board)
                yield self.verify_board(board)

    def get_batches(self) -> tuple[int, Iterator[Batch]] | None:
        """Return the board count and the boards as arrays, or None unless that is faster."""

        def query_batches(engine: Engine) -> tuple[int, Iterator[Batch]] | None:
            batches = engine.get_batches(more_than=self.settings.max_short_listing)
            return None if batches is None else (engine.count_solutions(), batches)

        return self.chain.run_query(Task.ALL, query_batches) if self.chain else None

    def iter_verified_batches(self, batches: Iterator[Batch], limit: int) -> Iterator[Batch]:
        """Yield `batches`, truncated to `limit` boards, verifying one board of each."""
        grid = self.puzzle.grid
        for batch in batches:
            cell_flags = zip(grid.cells, batch[0].tolist(), strict=True)
            cells = tuple(letter if is_kept else BLOCK for letter, is_kept in cell_flags)
            self.verify_board(Board(cells, grid.width))
            yield batch[: min(limit, len(batch))]
            limit -= len(batch)
            if limit <= 0:
                return

    def iter_rendered_chunks(self, render: Callable[[Board], str]) -> Iterator[list[str]] | None:
        """Return the boards as chunks of text rendered by workers, or None if there are none."""
        if not (self.pool and self.chain):
            return None
        chunks = self.chain.run_query(Task.ALL, lambda engine: engine.render_in_workers(render))
        return None if chunks is None else (self._verify_chunk(*chunk) for chunk in chunks)

    def _verify_chunk(self, texts: list[str], sample: list[Solution]) -> list[str]:
        for solution in sample:
            self.verify_board(self.model.build_board(solution))
        return texts

    def _iter_spot_checked(self, boards: Iterator[Board]) -> Iterator[Board]:
        yield from map(self.verify_board, islice(boards, VERIFIED_PREFIX_LENGTH))
        for board in boards:
            yield self.verify_board(board)
            yield from islice(boards, VERIFICATION_INTERVAL - 1)

    def verify_board(self, board: Board) -> Board:
        """Return `board`. Raise InternalError if it violates a rule of the puzzle."""
        with self.context.time_phase("verify"):
            violations = find_violations(self.puzzle, board)
        if violations:
            raise InternalError(
                f"{self.engine_name} gave a wrong board ({violations[0]}):\n{board}"
            )
        return board
