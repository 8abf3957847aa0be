"""Search-space splitting to count or enumerate, and a seed portfolio to find or improve a board."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial

from cpfill.context import SearchContext
from cpfill.engines.auto import Task, load_engine_class
from cpfill.engines.base import Engine
from cpfill.engines.parallel.enumeration import PartRequest, PartResult, run_parts, strip_model
from cpfill.engines.parallel.pool import WorkerPool
from cpfill.engines.parallel.portfolio import run_portfolio
from cpfill.model.model import Model, Solution
from cpfill.puzzle.board import Board

# The engines that gain from workers. Half of a ZDD costs about as much as the whole, and `arrange`
# does not use a seed.
SPLITTABLE_ENGINES = ("sat", "cpsat", "table")
PARALLEL_ENGINES = {
    Task.ALL: SPLITTABLE_ENGINES,
    Task.SAMPLE: SPLITTABLE_ENGINES,
    Task.FIRST: (*SPLITTABLE_ENGINES, "weave"),
    Task.IMPROVE: (*SPLITTABLE_ENGINES, "weave"),
}


def parallelize_engine(engine: Engine, task: Task, pool: WorkerPool) -> Engine:
    """Return `engine` wrapped to run on `pool`, or unchanged if workers would not speed it up."""
    return ParallelEngine(engine, pool) if engine.name in PARALLEL_ENGINES.get(task, ()) else engine


class ParallelEngine(Engine):
    """Runs an engine on a pool. It meets the Engine contract, except that solution order varies."""

    def __init__(self, engine: Engine, pool: WorkerPool) -> None:
        super().__init__(engine.model, engine.context, engine.seed)
        self._engine, self._pool = engine, pool

    def iter_solutions(self) -> Iterator[Solution]:
        for result in self._run_parts(is_listing=True):
            yield from result.solutions

    def render_in_workers(
        self, render: Callable[[Board], str]
    ) -> Iterator[tuple[list[str], list[Solution]]]:
        return (
            (result.texts, result.solutions)
            for result in self._run_parts(is_listing=True, render=render)
        )

    def count_solutions(self) -> int:
        if self._engine.is_count_decomposed():
            return self._engine.count_solutions()
        total = self.context.solution_count = 0
        for result in self._run_parts(is_listing=False):
            self.context.solution_count = max(
                self.context.solution_count, total + result.board_count
            )
            total += result.board_count if result.is_complete else 0
        return total

    def find_first(self) -> Solution | None:
        with closing(self._run_portfolio(_iter_first)) as solutions:
            return next(solutions)

    def iter_improving_solutions(self) -> Iterator[Solution]:
        best_value = None
        for solution in self._run_portfolio(_iter_improving):
            if solution is not None and (
                best_value is None or self.model.evaluate_solution(solution) > best_value
            ):
                best_value = self.model.evaluate_solution(solution)
                yield solution

    def _run_parts(
        self, is_listing: bool, render: Callable[[Board], str] | None = None
    ) -> Iterator[PartResult]:
        request = PartRequest(
            self._engine.name,
            self.seed,
            is_listing,
            render,
            self._pool.settings.max_boards_per_reply,
        )
        return run_parts(self._pool, self.model, request, self.context)

    def _run_portfolio(
        self, query: Callable[[Engine], Iterator[Solution | None]]
    ) -> Generator[Solution | None]:
        start_search = partial(_search_with_seed, self._engine.name, query)
        create_shared_data = partial(strip_model, self.model)
        return run_portfolio(
            self._pool,
            query(self._engine),
            start_search,
            create_shared_data,
            self.context,
            self.seed,
        )


def _search_with_seed(
    engine_name: str,
    query: Callable[[Engine], Iterator[Solution | None]],
    model: Model,
    context: SearchContext,
    seed: int,
) -> Iterator[Solution | None]:
    return query(load_engine_class(engine_name)(model, context, seed))


def _iter_first(engine: Engine) -> Iterator[Solution | None]:
    yield engine.find_first()


def _iter_improving(engine: Engine) -> Iterator[Solution | None]:
    yield from engine.iter_improving_solutions()
