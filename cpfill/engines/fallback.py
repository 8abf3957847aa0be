"""Dispatch a Model to the named engine or, under `auto`, to an algorithm portfolio.

`EngineChain` tries engines in sequence. `InterleavedEngine` alternates between engines when the
fastest cannot be predicted.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterator

from cpfill.context import SearchContext
from cpfill.engines.auto import Task, load_engine_class, select_engines
from cpfill.engines.base import Engine, EngineFallbackError, Step, Work, filter_solutions
from cpfill.engines.scheduler import ScheduledSearch, Scheduler
from cpfill.errors import InputError
from cpfill.model.model import Model, Solution
from cpfill.puzzle.board import Board
lazy from cpfill.engines.parallel.engine import parallelize_engine
lazy from cpfill.engines.parallel.pool import WorkerPool

START_DELAY_WORK = 150_000  # work before the next engine starts; easy puzzles need less
ENGINE_SHARES = {"table": 4, "annealing": 2}  # an engine's share of the work, where it is not 1
START_DELAY_FACTORS = {"annealing": 10}  # for an engine that must first load its kernels


class EngineChain:
    """Engines in fallback order. They are cached, so that a count's setup serves a listing."""

    def __init__(
        self,
        model: Model,
        name: str,
        context: SearchContext,
        seed: int,
        pool: WorkerPool | None = None,
    ) -> None:
        self.model, self.name, self.context, self.seed = model, name, context, seed
        self._pool = pool
        self.engine: Engine | None = None  # the running or most recent engine
        self._engines: dict[str, Engine] = {}
        self._fallback_reasons: dict[tuple[str, Task], str] = {}

    def get_engine_names(self, task: Task) -> list[str]:
        return select_engines(self.model, task) if self.name == "auto" else [self.name]

    def get_fallback_reason(self, name: str, task: Task) -> str | None:
        """Return why engine `name` has fallen back on `task`, or None if it has not."""
        return self._fallback_reasons.get((name, task))

    def iter_query[T](self, task: Task, query: Callable[[Engine], Iterator[T]]) -> Iterator[T]:
        """Yield from `query(engine)` for the first engine that does not fall back."""
        reason = None
        for name in self.get_engine_names(task):
            try:
                if reason := self.get_fallback_reason(name, task):
                    continue
                self.engine = self._get_engine(name)
                if task in (Task.ALL, Task.SAMPLE) and isinstance(self.engine, InterleavedEngine):
                    deque(self.engine.iter_count_steps(), maxlen=0)
                    self.engine = self._get_engine(self.engine.name)  # the first to finish
                yield from query(
                    parallelize_engine(self.engine, task, self._pool) if self._pool else self.engine
                )
                return
            except EngineFallbackError as error:
                reason = self._fallback_reasons[name, task] = str(error)
        raise InputError(
            t"the {self.name} engine cannot run this search: {reason}; try `engine` auto"
        )

    def iter_boards(
        self, task: Task, query: Callable[[Engine], Iterator[Solution]]
    ) -> Iterator[Board]:
        yield from map(self.model.build_board, self.iter_query(task, query))

    def _get_engine(self, name: str) -> Engine:
        if "+" in name:
            return InterleavedEngine(
                self.model, self.context, self.seed, name.split("+"), self._get_engine
            )
        if name not in self._engines:
            if reason := load_engine_class(name).get_unsupported_reason(self.model):
                raise EngineFallbackError(reason)
            self._engines[name] = load_engine_class(name)(self.model, self.context, self.seed)
        return self._engines[name]

    def run_query[T](self, task: Task, query: Callable[[Engine], T]) -> T:
        [result] = self.iter_query(task, lambda engine: iter([query(engine)]))
        return result


class InterleavedEngine(Engine):
    """Interleaves several engines on one Model until one of them is exhausted.

    With equal shares, two engines take about twice the time of the faster one.
    `name` is that of the engine that ran last.
    """

    def __init__(
        self,
        model: Model,
        context: SearchContext,
        seed: int,
        names: list[str],
        get_engine: Callable[[str], Engine],
        start_delay: int = START_DELAY_WORK,
    ) -> None:
        super().__init__(model, context, seed)
        self.name, self._names, self._get_engine = names[0], names, get_engine
        self._start_delay = start_delay

    def iter_solutions(self) -> Iterator[Solution]:
        scheduler = self._create_scheduler(lambda engine: engine.iter_steps())
        seen: set[Hashable] = set()
        for solution in filter_solutions(scheduler.iter_steps()):
            if (key := self._get_board_key(solution)) not in seen:
                # A single engine yields no duplicates, so memory stays bounded.
                if len(scheduler.searches) > 1:
                    seen.add(key)
                yield solution

    def iter_count_steps(self) -> Iterator[Work]:
        return self._create_scheduler(lambda engine: engine.iter_count_steps()).iter_steps()

    def _create_scheduler[T](self, query: Callable[[Engine], Iterator[Step[T]]]) -> Scheduler[T]:
        def iter_engine_steps(name: str) -> Iterator[Step[T]]:
            """Yield the steps of engine `name`, importing it only when it is first scheduled."""
            self.name = name
            for step in query(self._get_engine(name)):
                yield step
                self.name = name

        return Scheduler(
            ScheduledSearch(
                iter_engine_steps(name),
                ENGINE_SHARES.get(name, 1),
                -self._start_delay * START_DELAY_FACTORS.get(name, 1) if index else 0,
            )
            for index, name in enumerate(self._names)
        )

    def _get_board_key(self, solution: Solution) -> Hashable:
        return (
            self.model.build_board(solution).cells
            if self.model.is_ambiguous
            else frozenset(solution)
        )
