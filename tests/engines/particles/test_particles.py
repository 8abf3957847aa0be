"""The estimator against exact counts, through each interface, and annealing against the oracle."""

import json
import math
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from statistics import median

import pytest
from support.commands import run_command
from support.puzzles import create_noise_blackout
from support.random_puzzles import create_medium_blackout, create_small_blackout

import cpfill
from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError
from cpfill.engines.bitset.rejection import RejectionEngine
from cpfill.engines.diagram import DiagramEngine
from cpfill.engines.parallel.pool import WorkerPool
from cpfill.engines.particles.annealing import AnnealingEngine
from cpfill.engines.particles.estimator import MIN_RUNS, Estimator, pool_runs
from cpfill.model.compile import compile_model
from cpfill.search.driver import Search
from cpfill.search.estimation import estimate_briefly

LARGE = create_noise_blackout(40, [3] * 12)
OUT_OF_REACH = create_noise_blackout(24, [3] * 36)  # its diagram exceeds the memory limit


def iter_counted_puzzles(create_puzzle, engine):
    for seed in range(10_000):
        puzzle = create_puzzle(random.Random(seed))
        if not (puzzle.symmetric and puzzle.grid.bars):
            yield seed, puzzle, cpfill.count(puzzle, engine=engine)


@pytest.mark.parametrize(
    ("create_puzzle", "engine", "puzzle_count", "min_coverage"),
    [(create_small_blackout, "backtrack", 120, 0.93), (create_medium_blackout, "diagram", 15, 0.7)],
)
def test_the_interval_holds_the_count(create_puzzle, engine, puzzle_count, min_coverage):
    hits, ratios = [], []
    for seed, puzzle, count in islice(iter_counted_puzzles(create_puzzle, engine), puzzle_count):
        estimate = estimate_briefly(Search(puzzle, seed=seed), 200_000 if count else 10_000)
        assert count or not estimate
        if estimate:
            hits.append(estimate.low <= count <= estimate.high)
            ratios.append(estimate.value / count)
    assert len(hits) > puzzle_count / 4
    assert sum(hits) >= min_coverage * len(hits)
    assert median(ratios) == pytest.approx(1, abs=0.15)


def test_too_few_runs_with_a_board_give_no_interval():
    assert pool_runs([(0.0, 1)] * 3 + [(-math.inf, 1)] * 100) is None


def test_an_estimate_may_exceed_every_float():
    estimate = pool_runs([(1000 * math.log(10), 1)] * MIN_RUNS)
    assert estimate.value == 10**1000
    assert str(estimate).startswith("about 1.000e+1000 (95% interval: ")


def test_an_estimate_is_seeded_and_is_not_a_count():
    result = cpfill.Solver(seed=1).estimate(LARGE)
    estimate = result.estimate
    assert (result.status, result.complete) == ("solved", False)
    assert result.count < estimate.low < estimate.value < estimate.high <= 1.02 * estimate.value
    assert estimate == cpfill.estimate(LARGE, seed=1) != cpfill.estimate(LARGE, seed=2)


def test_workers_continue_the_same_runs():
    def estimate_with(pool):
        estimator = Estimator(DiagramEngine(compile_model(LARGE), SearchContext()), pool)
        list(islice(estimator.iter_steps(), MIN_RUNS + 6))
        return estimator.estimate

    with ThreadPoolExecutor(2) as executor:
        assert estimate_with(WorkerPool(executor)) == estimate_with(None) is not None


def test_zero_needs_a_proof():
    puzzle = create_noise_blackout(12, [3] * 40, connected=True)
    result = cpfill.Solver(explain=False).estimate(puzzle)
    assert (result.status, result.estimate) == ("impossible", cpfill.Estimate(0, 0, 0))
    result = cpfill.Solver(time_limit=0).estimate(LARGE)
    assert (result.status, result.estimate) == ("timeout", None)


def test_a_quick_count_is_exact():
    puzzle = create_noise_blackout(12, [3, 3])
    count = cpfill.count(puzzle, engine="diagram")
    assert cpfill.estimate(puzzle) == cpfill.Estimate(count, count, count)


def test_a_count_out_of_reach_has_an_estimate_that_checks_claims(tmp_path):
    result = cpfill.Solver().count(OUT_OF_REACH)
    assert result.out_of_reach
    assert 0 < result.count < result.estimate.low
    assert str(result.estimate) in result.reason.message
    for factor in 1, 10:
        path = tmp_path / f"{factor}.txt"
        path.write_text(f"Number of solution(s): {factor * result.estimate.high}\n")
        judgement = cpfill.Solver().check_output(OUT_OF_REACH, path)
        assert judgement.valid is (None if factor == 1 else False)


def test_the_estimate_stops_an_enumeration_that_has_no_lower_bound(monkeypatch):
    def raise_fallback(_):
        raise EngineFallbackError("no memory")

    monkeypatch.setattr(DiagramEngine, "_start_build", raise_fallback)
    monkeypatch.setattr(DiagramEngine, "_min_board_count", 0)
    monkeypatch.setattr(RejectionEngine, "sample_solutions", lambda self, _: raise_fallback(self))
    result = cpfill.Solver().count(LARGE)
    assert (result.out_of_reach, result.complete, result.count) == (True, False, 1)
    assert result.estimate.low > 10**9
    assert cpfill.Solver().sample(LARGE, 1).out_of_reach


def test_an_interrupt_during_the_estimate_of_a_count_is_reported(monkeypatch):
    def raise_interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Estimator, "iter_steps", raise_interrupt)
    result = cpfill.Solver().count(OUT_OF_REACH)
    assert (result.status, result.complete, result.estimate) == ("interrupted", False, None)
    assert result.count > 0


def test_the_command_labels_its_estimate(tmp_path):
    grid, words = tmp_path / "grid.txt", tmp_path / "words.txt"
    grid.write_text("".join(f"+{length}\n" for length in LARGE.lengths) + str(LARGE.grid))
    words.write_text("\n".join(LARGE.words.scores))
    arguments = "solve", grid, "-w", words, "--estimate"
    assert run_command(*arguments).out.startswith("Estimated number of solution(s): about ")
    document = json.loads(run_command(*arguments, "--format", "json").out)
    assert cpfill.Estimate(**document["estimate"]) == cpfill.estimate(LARGE)
    assert run_command(*arguments, "--count").status == 2


def test_annealing_finds_only_valid_boards():
    board_count = 0
    for seed, puzzle, _ in islice(iter_counted_puzzles(create_small_blackout, "bitset"), 150):
        puzzle = replace(puzzle, connected=True)
        if cpfill.count(puzzle):
            model = compile_model(puzzle)
            for solution in islice(AnnealingEngine(model, SearchContext(), seed).iter_steps(), 5):
                if isinstance(solution, list):
                    assert not cpfill.verify(puzzle, model.build_board(solution))
                    board_count += 1
    assert board_count > 30
