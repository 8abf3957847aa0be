"""Count or enumerate a Model's boards by dynamic search-space splitting (cube and conquer).

Invariant: the finished, running and pending parts contain each board exactly once. A part that
times out is split again, and records the boards that it has listed. That wastes its search, so
parts are sized well below the timeout, from the durations of finished parts.
"""

import gc
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from cpfill.context import SearchContext
from cpfill.engines.auto import load_engine_class
from cpfill.engines.parallel.pool import TaskGroup, WorkerPool
from cpfill.engines.parallel.settings import DEFAULT_SETTINGS, ParallelSettings
from cpfill.engines.parallel.split import BoardCells, Part, Splitter
from cpfill.engines.parallel.worker import WorkerContext
from cpfill.errors import OutOfTime
from cpfill.model.lexicon import Lexicon
from cpfill.model.model import Model, Solution
from cpfill.model.rules import Completable
from cpfill.puzzle.board import Board

TARGET_PART_SECONDS = 0.3  # long enough to amortize sending and loading a part
TIMEOUT_FACTOR = 10  # a part's timeout is this multiple of its target, within these bounds:
MIN_PART_TIMEOUT, MAX_PART_TIMEOUT = 0.6, 2.5  # the maximum bounds how long tasks outlive a search
# Seconds that each engine takes to load a part, per letter of each placement.
LOAD_SECONDS_PER_LETTER = {"sat": 8e-6, "cpsat": 4e-5, "table": 4e-8}
LOAD_TIME_FACTOR = 10  # minimum ratio of a part's duration to its load time
MIN_PARTS_PER_WORKER = 4  # of the remaining work, so that the workers finish together
MAX_GROWTH_FACTOR, SHRINK_FACTOR = 4, 8  # part size after a fast part, and after a timeout
THROUGHPUT_DECAY = 0.9  # per part, of the moving average of work per second
VERIFY_INTERVAL = 100  # one in this many rendered boards is returned for verification


class PartRequest(NamedTuple):
    """The query to run on each part."""

    engine: str
    seed: int
    is_listing: bool = False
    render: Callable[[Board], str] | None = None
    max_boards: int = DEFAULT_SETTINGS.max_boards_per_reply


class PartResult(NamedTuple):
    """The result of one attempt at a part."""

    is_complete: bool
    seconds: float
    board_count: int  # newly listed boards; in a count, all boards found
    solutions: list[Solution]  # those boards, or a sample if they were rendered
    texts: list[str]
    listed_boards: tuple[BoardCells, ...]  # the cells of those boards, if the part is incomplete


def run_parts(
    pool: WorkerPool, model: Model, request: PartRequest, context: SearchContext
) -> Iterator[PartResult]:
    """Yield the result of each attempt at a part. The first is local, on the whole Model."""
    load_engine_class(request.engine)  # import it outside the timed attempt
    with context.limit_time(pool.settings.worker_start_delay):
        local_result = _attempt_part(model, request, None, context)
    yield local_result
    if local_result.is_complete:
        return
    context.check_deadline()
    parts = PartQueue(
        model,
        request.engine,
        pool.worker_count,
        Part(model.symbols, known_boards=local_result.listed_boards),
        pool.settings,
    )
    tasks: TaskGroup[Part] = TaskGroup(pool, strip_model(model))
    ready: list[tuple[Part, PartResult]] = []
    while True:
        while tasks.has_capacity and (task := parts.pop_part(context)):
            part, timeout = task
            # With its previous seed, a part would first find its known boards again.
            reseeded = request._replace(seed=request.seed + len(part.known_boards))
            tasks.submit_task(part, run_part, reseeded, part, timeout)
        yield from (result for _, result in ready)
        if not tasks:
            return
        context.check_deadline()
        ready = tasks.poll_results()
        for part, result in ready:
            parts.record_result(part, result)
        context.activity = f"{parts.completed_count:,} parts done"
        context.report_fraction(parts.completed_share)


class PartQueue:
    """The pending parts, and the estimate of the size of the next one.

    Parts are split on demand and depth first, so few are pending. A `share` is a part's estimated
    fraction of the total work.
    """

    def __init__(
        self,
        model: Model,
        engine: str,
        worker_count: int,
        root_part: Part,
        settings: ParallelSettings = DEFAULT_SETTINGS,
    ) -> None:
        self._splitter, self._pending = Splitter(model), [root_part]
        self._worker_count = worker_count
        load_seconds = LOAD_SECONDS_PER_LETTER.get(engine, 0) * _count_placement_letters(model)
        self._target_seconds = max(TARGET_PART_SECONDS, LOAD_TIME_FACTOR * load_seconds)
        self._min_seconds = max(settings.min_part_seconds, LOAD_TIME_FACTOR * load_seconds)
        self._min_timeout = MIN_PART_TIMEOUT + 2 * self._min_seconds
        # The estimated share that takes `_target_seconds`.
        self._part_share = 1 / (worker_count * settings.initial_parts_per_worker)
        self._recent_share = self._recent_seconds = 0.0
        self._timeout_count = 0  # consecutive
        self.completed_count, self.completed_share, self._completed_seconds = 0, 0.0, 0.0

    def pop_part(self, context: SearchContext) -> tuple[Part, float] | None:
        """Return the next part and its timeout in seconds, or None if no part is pending."""
        balanced_share = sum(part.share for part in self._pending) / (
            self._worker_count * MIN_PARTS_PER_WORKER
        )
        target_seconds = self._target_seconds * min(1, balanced_share / self._part_share)
        max_share = self._part_share * max(target_seconds, self._min_seconds) / self._target_seconds
        # The timeout is shorter while few parts have been timed, which limits the cost of a bad
        # estimate, and near the deadline, so that partial results arrive in time.
        max_timeout = min(
            TIMEOUT_FACTOR * target_seconds,
            MAX_PART_TIMEOUT,
            self._completed_seconds,
            context.remaining / 3,
        )
        timeout = max(max_timeout, self._min_timeout)
        while self._pending:
            context.check_deadline()
            part = self._pending.pop()
            if (halves := self._splitter.split_part(part)) is None:
                return part, context.remaining
            if part.share <= max_share:
                return part, timeout
            self._pending += reversed(halves)
        return None

    def record_result(self, part: Part, result: PartResult) -> None:
        if result.is_complete:
            self.completed_count += 1
            self.completed_share += part.share
            self._completed_seconds += result.seconds
            self._timeout_count = 0
            self._recent_share = self._recent_share * THROUGHPUT_DECAY + part.share
            self._recent_seconds = self._recent_seconds * THROUGHPUT_DECAY + result.seconds
            throughput = self._recent_share / max(self._recent_seconds, 1e-6)
            self._part_share = min(
                throughput * self._target_seconds, self._part_share * MAX_GROWTH_FACTOR
            )
        else:
            self._timeout_count += 1
            self._recent_share = self._recent_seconds = 0.0
            exponent = min(1 + self._timeout_count // self._worker_count, SHRINK_FACTOR)
            self._part_share = min(self._part_share, part.share / SHRINK_FACTOR**exponent)
            part = part._replace(known_boards=part.known_boards + result.listed_boards)
            halves = self._splitter.split_part(part)
            self._pending += [part] if halves is None else reversed(halves)


def run_part(model: Model, request: PartRequest, part: Part, timeout: float) -> PartResult:
    """Run `request` on `part` in a worker, without GC: boards and clauses have no cycles."""
    load_engine_class(request.engine)
    narrowed, was_gc_enabled = replace(model, symbols=part.symbols), gc.isenabled()
    gc.disable()
    try:
        return _attempt_part(narrowed, request, part, WorkerContext(timeout))
    finally:
        if was_gc_enabled:
            gc.enable()


def _attempt_part(
    model: Model, request: PartRequest, part: Part | None, context: SearchContext
) -> PartResult:
    """Run `request` on `model`, which is restricted to `part`, or whole if `part` is None."""
    started = time.monotonic()
    engine = load_engine_class(request.engine)(model, context, request.seed)
    if part:
        engine.prepare_for_reuse()
    if not request.is_listing:
        try:
            is_complete, board_count = True, engine.count_solutions()
        except OutOfTime:
            is_complete, board_count = False, context.solution_count
        return PartResult(is_complete, time.monotonic() - started, board_count, [], [], ())
    known_boards = set(part.known_boards if part else ())
    is_complete, solutions, texts = False, [], []
    listed_boards: list[BoardCells] = []
    with suppress(OutOfTime):
        for solution in engine.iter_solutions():
            context.check_deadline()
            board = model.build_board(solution)
            if known_boards and board.cells in known_boards:
                continue
            if request.render:
                texts.append(request.render(board))
            if not request.render or len(listed_boards) % VERIFY_INTERVAL == 0:
                solutions.append(solution)
            listed_boards.append(board.cells)
            if len(listed_boards) == request.max_boards:
                break
        else:
            is_complete = True
    seconds = time.monotonic() - started
    return PartResult(
        is_complete,
        seconds,
        len(listed_boards),
        solutions,
        texts,
        () if is_complete else tuple(listed_boards),
    )


def strip_model(model: Model) -> Model:
    """Return a copy of `model` for pickling, without unused word lengths or cached indexes."""
    lexicon = model.lexicon
    slots = [*model.slots, *(rule.slot for rule in model.get_rules(Completable))]
    scores: dict[str, int] = {}
    for words in map(lexicon.get_table, {len(slot.cells) for slot in slots}):
        scores.update(zip(map(lexicon.decode, words.words), words.scores, strict=True))
    small_lexicon = Lexicon(scores, map(lexicon.decode, lexicon.alphabet[1:]))
    return replace(model, grid=replace(model.grid), lexicon=small_lexicon)


def _count_placement_letters(model: Model) -> int:
    return sum(len(slot.cells) * model.get_domain(slot).bit_count() for slot in model.slots)
