"""Every engine stops in every mode: at the time limit, on cancel, on SIGINT and on SIGTERM.

No search here can finish before its stop, so one that ignores the stop runs into HANG_TIMEOUT.
"""

import io
import multiprocessing
import os
import random
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib import import_module
from itertools import product
from unittest.mock import patch

import pytest
from pysat.examples.rc2 import RC2

import cpfill
from cpfill import Solver, Status
from cpfill.cli import start
from cpfill.construct.fill import postprocess
from cpfill.context import SearchContext
from cpfill.engines.auto import ENGINES
from cpfill.engines.maxsat import minimize_cost
from cpfill.model.cnf.formula import Formula

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

STOP_DELAY = 0.15  # seconds of search before the stop
HANG_TIMEOUT = 20  # seconds; generous, for a loaded machine
GENERAL_ENGINES = ["auto", "sat", "cpsat", "backtrack"]
SPECIAL_ENGINES = {"blackout": "diagram", "fill": "table", "place": "weave", "theme": "arrange"}
STOPS = ["time_limit", "cancel", "SIGINT", "SIGTERM"]
MODES = {
    "one": lambda solver, puzzle: solver.find(puzzle),
    "list": lambda solver, puzzle: solver.list(puzzle).write(io.BytesIO()),
    "count": lambda solver, puzzle: solver.count(puzzle),
    "sample": lambda solver, puzzle: solver.sample(puzzle, 3),
    "improve": lambda solver, puzzle: solver.improve(puzzle, 3600),
}


def generate_words(alphabet, length, count):
    rng = random.Random(0)
    return sorted({"".join(rng.choices(alphabet, k=length)) for _ in range(count)})


@cache
def create_puzzle(job, needs_first_board):
    """A puzzle whose first board is out of reach or, with `needs_first_board`, whose best is."""
    rng = random.Random(0)
    match job, needs_first_board:
        case "blackout", _:
            rows = ["".join(rng.choices("ABCDE", k=14)) for _ in range(14)]
            words = ["".join(word) for n in (3, 4, 5) for word in product("ABCDE", repeat=n)]
            return cpfill.Blackout(rows, [3, 4, 5] * 21, words, connected=True)
        case "fill", False:
            return cpfill.Fill(["-" * 9] * 9, generate_words("ABCDE", 9, 1200))
        case "fill", True:
            scores = {word: rng.randint(1, 99) for word in generate_words("ABCDE", 5, 1500)}
            return cpfill.Fill(["-" * 5] * 5, scores)
        case "place", False:
            return cpfill.Place(["-" * 10] * 10, generate_words("ABCDEFGH", 4, 24), "crisscross")
        case "place", True:
            return cpfill.Place(["-" * 8] * 8, generate_words("ABC", 3, 12), "free")
        case "theme", _:
            rows = (["---#---#---"] * 3 + ["#" * 11]) * 3
            return cpfill.Theme(rows, generate_words("ABCD", 3, 40))


def run_until_stopped(job, engine, mode, stop):
    """Run in the worker process. Return the result's status, and whether it claims an answer."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    start.install_stop_handlers()

    def send_stop():
        if stop == "cancel":
            solver.cancel()
        elif stop != "time_limit":
            os.kill(os.getpid(), signal.Signals[stop])

    def start_timer(_progress):
        if timer.ident is None:
            timer.start()

    timer = threading.Timer(STOP_DELAY, send_stop)
    time_limit = STOP_DELAY if stop == "time_limit" else None
    solver = Solver(engine=engine, time_limit=time_limit, progress=start_timer)
    try:
        result = (MODES | {"estimate": Solver.estimate})[mode](
            solver, create_puzzle(job, mode == "improve")
        )
    finally:
        timer.cancel()
    return result.status, result.complete or result.proved_best, result.stats["seconds"]


def import_engines():
    """Otherwise the first stops would arrive during imports, and not during a search."""
    kernels = [
        "table.kernels",
        "table.lookahead",
        "weave.kernels",
        "particles.kernels",
        "particles.annealing_kernel",
    ]
    for module in ["sat", "maxsat", "cpsat", *SPECIAL_ENGINES.values(), *kernels]:
        import_module(f"cpfill.engines.{module}")


@pytest.fixture(scope="module")
def run_in_worker():
    """Runs a function in one shared process, which is replaced if the function hangs."""

    @cache
    def get_executor():
        executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        executor.submit(import_engines).result()
        return executor

    def run(function, *arguments):
        try:
            return get_executor().submit(function, *arguments).result(HANG_TIMEOUT)
        except (TimeoutError, KeyboardInterrupt) as error:
            get_executor().kill_workers()
            get_executor.cache_clear()
            pytest.fail(f"the search did not return a result after its stop: {error!r}")

    yield run
    get_executor().kill_workers()


def iter_cases():
    """Each job, engine and mode. A general engine gets the four stops across the four jobs."""
    for job_index, (job, special_engine) in enumerate(SPECIAL_ENGINES.items()):
        for mode_index, mode in enumerate(MODES):
            for engine in GENERAL_ENGINES:
                if (engine, mode) != ("backtrack", "improve"):  # refused
                    yield job, engine, mode, STOPS[(job_index + mode_index) % len(STOPS)]
            for stop in STOPS:
                yield job, special_engine, mode, stop
    for stop in STOPS:
        yield from (("blackout", "bitset", mode, stop) for mode in MODES)
        yield "blackout", "auto", "estimate", stop


def test_the_table_covers_every_engine():
    assert {engine for _, engine, _, _ in iter_cases()} >= ENGINES.keys()


@pytest.mark.parametrize(("job", "engine", "mode", "stop"), list(iter_cases()))
def test_search_stops(run_in_worker, job, engine, mode, stop):
    status, claims_answer, seconds = run_in_worker(run_until_stopped, job, engine, mode, stop)
    expected = {Status.TIMEOUT if stop == "time_limit" else Status.INTERRUPTED}
    if mode == "improve" or job == "theme":  # a stop gives the best board so far
        expected.add(Status.SOLVED)
    assert status in expected
    assert not claims_answer
    assert seconds >= STOP_DELAY * 0.99, "the search ended before its stop"


def test_an_interrupted_improvement_starts_no_further_search(monkeypatch):
    """Replacing a second form of a word is a search of its own, which can take seconds."""
    iter_lemma_repairs, later_repairs = postprocess._iter_lemma_repairs, []

    def iter_recorded_repairs(*arguments):
        for board in iter_lemma_repairs(*arguments):
            later_repairs.append(board)
            yield board

    def interrupt_after_first_board(engine):
        yield max(engine.iter_solutions(), key=engine.model.evaluate_solution)  # ATE and EATS
        monkeypatch.setattr(postprocess, "_iter_lemma_repairs", iter_recorded_repairs)
        raise KeyboardInterrupt

    monkeypatch.setattr(
        "cpfill.engines.sat.SatEngine.iter_improving_solutions", interrupt_after_first_board
    )
    puzzle = cpfill.Fill("---# #### ----", {"ate": 90, "eats": 90, "dog": 50, "dogs": 60})
    solver = Solver(engine="sat")
    baseline = solver.find(puzzle).board
    assert solver.improve(puzzle, 60).board == baseline
    assert not later_repairs
    assert solver.count(puzzle).count == 4  # the Solver itself is not cancelled


def cancel_in_core_exhaustion():
    """Cancel once RC2 has to prove the pigeonhole principle to raise a core's bound."""
    formula, context = Formula(), SearchContext()
    pigeons = [[formula.new_variable() for _ in range(18)] for _ in range(20)]
    unseated = [formula.new_variable() for _ in pigeons]
    for holes, literal in zip(pigeons, unseated, strict=True):
        formula.add_clause(literal, *holes)
    for hole in zip(*pigeons, strict=True):
        formula.add_at_most(1, hole)
    formula.add_clause(*unseated)  # makes the first core trivial
    exhaust_core = RC2.exhaust_core

    def cancel_and_exhaust(solver, totalizer):
        threading.Timer(STOP_DELAY, context.cancelled.set).start()
        return exhaust_core(solver, totalizer)

    with patch.object(RC2, "exhaust_core", cancel_and_exhaust), pytest.raises(cpfill.OutOfTime):
        minimize_cost(formula, [(1, literal) for literal in unseated], context)


def test_maxsat_stops_during_core_exhaustion(run_in_worker):
    run_in_worker(cancel_in_core_exhaustion)
