"""Splitting, portfolios and batches on threads, with settings that parallelize tiny puzzles."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice, product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.puzzles import list_boards
from support.strategies import SMALL_FACTORIES, blackouts, fills, places, puzzles

import cpfill
from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError
from cpfill.engines.parallel import enumeration
from cpfill.engines.parallel.pool import WorkerPool, map_unordered
from cpfill.engines.parallel.settings import ParallelSettings
from cpfill.engines.parallel.split import Part, Splitter
from cpfill.engines.sat import SatEngine
from cpfill.errors import InputError, OutOfTime
from cpfill.model.compile import compile_model
from cpfill.search.driver import Search
from cpfill.search.workers import iter_distinct_results

worker_counts = st.integers(1, 4)
HUGE_PUZZLE = cpfill.Fill(["......"] * 6, ["".join(word) for word in product("ABCD", repeat=6)])
EAGER_SETTINGS = ParallelSettings(
    worker_start_delay=0,
    initial_parts_per_worker=4,
    min_part_seconds=enumeration.TARGET_PART_SECONDS,
    max_boards_per_reply=7,  # so that parts are split again
    idle_timeout=0.2,
)


class CountingExecutor(ThreadPoolExecutor):
    """An executor that counts its tasks, and those that carry a payload."""

    task_count = payload_count = 0

    def submit(self, function, key, payload, *rest):
        self.task_count += 1
        self.payload_count += payload is not None
        return super().submit(function, key, payload, *rest)


def create_pool(executor, **overrides):
    return WorkerPool(executor, settings=replace(EAGER_SETTINGS, **overrides))


def assert_matches_backtracker(puzzle, engine, worker_count):
    expected = list_boards(puzzle, "backtrack")
    with CountingExecutor(worker_count) as executor:
        listed = cpfill.solutions(puzzle, engine=engine, executor=create_pool(executor))
        assert sorted(board.rows for board in listed) == expected
        assert cpfill.count(puzzle, engine=engine, executor=create_pool(executor)) == len(expected)
        assert (Search(puzzle, engine, pool=create_pool(executor)).find_board() is None) == (
            not expected
        )


@settings(max_examples=50)
@given(puzzles, st.sampled_from(["auto", "sat"]), worker_counts)
def test_any_number_of_workers_gives_the_same_boards(puzzle, engine, worker_count):
    assert_matches_backtracker(puzzle, engine, worker_count)


@settings(max_examples=10)
@given(st.one_of(blackouts, places, fills), worker_counts)
def test_parallel_cpsat_gives_the_same_boards(puzzle, worker_count):
    assert_matches_backtracker(puzzle, "cpsat", worker_count)


@settings(max_examples=40)
@given(fills, worker_counts)
def test_parallel_table_engine_gives_the_same_boards(puzzle, worker_count):
    assert_matches_backtracker(puzzle, "table", worker_count)


@pytest.mark.parametrize("job", SMALL_FACTORIES)
def test_splitting_partitions_the_boards(job):
    for seed in range(12):
        puzzle = SMALL_FACTORIES[job](Random(seed))
        model = enumeration.strip_model(compile_model(puzzle))
        splitter, parts, found = Splitter(model), [(Part(model.symbols), 0)], []
        while parts:
            part, depth = parts.pop()
            if depth < 5 and (halves := splitter.split_part(part)) is not None:
                parts += [(half, depth + 1) for half in halves]
            else:
                solutions = SatEngine(
                    replace(model, symbols=part.symbols), SearchContext()
                ).iter_solutions()
                found += [model.build_board(solution).rows for solution in solutions]
        assert sorted(found) == list_boards(puzzle, "backtrack")


def render_line(board):
    return " ".join(board.rows) + "\n"


def test_workers_render_every_board_and_get_the_words_once():
    puzzle = cpfill.Fill(["..."] * 3, ["".join(word) for word in product("AB", repeat=3)])
    with CountingExecutor(2) as executor:
        chunks = list(Search(puzzle, pool=create_pool(executor)).iter_rendered_chunks(render_line))
    lines = [text for chunk in chunks for text in chunk]
    assert sorted(tuple(item.split()) for item in lines) == list_boards(puzzle, "backtrack")
    assert lines
    assert executor.payload_count <= 2 < executor.task_count


def test_the_diagram_is_not_split():
    puzzle = cpfill.Blackout(["CAT", "OXO", "WXE"], [3, 3], ["CAT", "COW", "TOE"])
    with CountingExecutor(2) as executor:
        assert cpfill.count(puzzle, executor=create_pool(executor)) == 3
    assert executor.task_count == 0


def test_a_quick_job_starts_no_worker():
    with CountingExecutor(2) as executor:
        assert (
            cpfill.count(
                cpfill.Fill(["..."], ["CAT", "COW"]),
                executor=create_pool(executor, worker_start_delay=60),
            )
            == 2
        )
    assert executor.task_count == 0


def test_a_listing_is_lazy():
    with CountingExecutor(2) as executor:
        assert (
            len(set(islice(cpfill.solutions(HUGE_PUZZLE, executor=create_pool(executor)), 50)))
            == 50
        )


def test_a_count_that_times_out_raises():
    with CountingExecutor(2) as executor, pytest.raises(OutOfTime):
        cpfill.count(HUGE_PUZZLE, executor=create_pool(executor), time_limit=0.1)


@settings(max_examples=15)
@given(fills)
def test_a_portfolio_improves_to_the_best_score(puzzle):
    all_boards = list(cpfill.solutions(puzzle, engine="backtrack"))
    with CountingExecutor(3) as executor:
        board = cpfill.solve(puzzle, improve=60, executor=create_pool(executor)).board
    best = max(cpfill.solutions(puzzle), key=lambda item: item.score or 0, default=None)
    assert (board and board.score) == (best and best.score)
    assert (board in all_boards) == bool(all_boards)


running_seeds = set()


def search_until_seed_two(steps, context, seed):
    """Seed 1 fails. Seed 2 needs many slices, so it finishes only if it is resumed."""
    running_seeds.add(seed)
    try:
        if seed == 1:
            raise EngineFallbackError("no luck")
        while seed != 2 or (steps := steps - 1):
            context.check_deadline()
            time.sleep(0.002)
        yield seed
    finally:
        running_seeds.remove(seed)


def test_other_searches_stop_when_one_seed_finishes():
    context = SearchContext(30)
    with CountingExecutor(4) as executor:
        assert list(
            iter_distinct_results(
                create_pool(executor, slice_seconds=0.01, idle_timeout=1),
                search_until_seed_two,
                50,
                context,
                0,
                int,
            )
        ) == [2]
        assert 0 not in running_seeds
        while running_seeds:
            context.check_deadline()
            time.sleep(0.01)


def yield_three_items(_, context, seed):
    yield from range(3)


def test_results_are_deduplicated_across_seeds():
    with CountingExecutor(3) as executor:
        assert sorted(
            iter_distinct_results(
                create_pool(executor), yield_three_items, None, SearchContext(), 0, int
            )
        ) == [
            0,
            1,
            2,
        ]


def test_templates_rank_the_same_in_parallel():
    grids = {str(seed): SMALL_FACTORIES["theme"](Random(seed)).grid for seed in range(60)}
    sequential = cpfill.match_templates(["ABA", "BAB"], grids)
    with CountingExecutor(3) as executor:
        assert (
            cpfill.match_templates(["ABA", "BAB"], grids, executor=create_pool(executor))
            == sequential
        )
    assert executor.task_count > 3
    assert len({match.status for match in sequential}) == 2


def double_slowly(number, context):
    for _ in range(number):
        time.sleep(0.002)
        context.check_deadline()
    return 2 * number


def test_a_job_that_times_out_is_retried_with_a_longer_timeout():
    with CountingExecutor(2) as executor:
        results = map_unordered(
            create_pool(executor, batch_timeout=0.005), double_slowly, range(12), SearchContext()
        )
        assert sorted(results) == [(number, 2 * number) for number in range(12)]


def test_an_executor_that_is_shut_down_gives_a_clear_error():
    executor = CountingExecutor(2)
    executor.shutdown()
    with pytest.raises(InputError, match="the workers failed"):
        cpfill.count(HUGE_PUZZLE, executor=create_pool(executor))


def test_a_non_executor_is_rejected():
    with pytest.raises(InputError, match="get_executor"):
        cpfill.count(HUGE_PUZZLE, executor=threading.Thread())
