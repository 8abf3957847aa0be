"""Ctrl-C, the time limit and a closed pipe, in real processes."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

import pytest
from support.commands import parse_boards, run_command
from support.paths import PUZZLES

import cpfill
from cpfill.context import SearchContext
from cpfill.engines.satsolver import SatSolver
from cpfill.engines.settings import SatSettings
from cpfill.model.cnf.formula import Formula
from cpfill.search.driver import Search

ROWS = ["ABCXBCAXCABXACBXBACXCBA", "#" * 23] * 6
WORDS = [a + b + c for a in "ABCX" for b in "ABCX" for c in "ABCX"]
INTRACTABLE = cpfill.Blackout(ROWS, [3] * 7, WORDS)  # billions of boards


@pytest.fixture
def start_listing(tmp_path):
    (tmp_path / "grid.txt").write_text("+3\n" * 7 + "\n".join(ROWS))
    (tmp_path / "words.txt").write_text("\n".join(WORDS))

    def start(*options):
        command = [sys.executable, "-m", "cpfill", "solve", "grid.txt", "-w", "words.txt"]
        return subprocess.Popen(
            [*command, "--mode", "all", *options],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )

    return start


pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and pipes")


def test_ctrl_c_stops_every_engine(start_listing, engine):
    process = start_listing("--engine", engine, "--format", "jsonl")
    assert json.loads(process.stdout.readline())["rows"]
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=30)
    assert process.returncode == 130
    assert b"Traceback" not in errors


def test_a_closed_pipe_ends_the_command_quietly(start_listing):
    with start_listing() as process:
        assert process.stdout.readline().startswith(b"Number of solution(s): ")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("options", "status"),
    [("-o kept.txt", 0), ("-o kept.txt --format jsonl", 0), ("--lengths 9", 1)],
)
def test_closed_pipe_preserves_the_output_file_and_exit_code(tmp_path, options, status):
    reader, writer = os.pipe()
    os.close(reader)
    grid = PUZZLES / "blackout/corner.txt"
    command = [sys.executable, "-m", "cpfill", "solve", grid, "-w", grid.with_suffix(".words")]
    process = subprocess.run([*command, *options.split()], cwd=tmp_path, stdout=writer)
    os.close(writer)
    assert (process.returncode, (tmp_path / "kept.txt").exists()) == (status, status == 0)


def test_the_time_limit_holds_while_a_list_is_read(monkeypatch):
    monkeypatch.setattr("cpfill.cli.options.read_words", lambda *_, **__: time.sleep(600))
    result = run_command(
        "solve", PUZZLES / "blackout/corner.txt", "-w", "slow.txt", "--time-limit", 0.1
    )
    assert result[:2] == (3, "Number of solution(s): at least 0\n")


def test_a_stopped_listing_keeps_what_was_found(tmp_path, monkeypatch):
    def interrupt_at_the_fifth(context):
        if context.solution_count == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr(SearchContext, "check_deadline", interrupt_at_the_fifth)
    (tmp_path / "grid.txt").write_text("+3\n" * 7 + "\n".join(ROWS))
    (tmp_path / "words.txt").write_text("\n".join(WORDS))
    result = run_command(
        "solve",
        tmp_path / "grid.txt",
        "-w",
        tmp_path / "words.txt",
        "--mode",
        "all",
        "--engine",
        "sat",
    )
    assert result.status == 130
    assert result.out.startswith("Number of solution(s): at least 5\n")
    assert len(set(parse_boards(result.out))) == 5


@pytest.mark.parametrize("engine", ["sat", "cpsat", "backtrack"])
def test_a_partial_count_is_never_returned_as_the_count(engine):
    with pytest.raises(cpfill.OutOfTime):
        cpfill.count(INTRACTABLE, engine=engine, time_limit=0.2)


@pytest.mark.parametrize("max_clauses", [0, 10**6], ids=["in a thread", "directly"])
def test_undecided_sat_call_is_not_reported_as_unsatisfiable(max_clauses):
    tuning = SatSettings(max_unthreaded_clauses=max_clauses)
    formula = Formula()
    pigeons = [[formula.new_variable() for _ in range(14)] for _ in range(15)]
    for holes in pigeons:
        formula.add_clause(*holes)
    for hole in zip(*pigeons, strict=True):
        formula.add_at_most(1, hole)
    with pytest.raises(cpfill.OutOfTime):
        SatSolver(formula, SearchContext(0.2), settings=tuning).find_assignment()


def test_leaving_a_cpsat_listing_stops_its_thread():
    before = set(threading.enumerate())
    boards = Search(INTRACTABLE, "cpsat").iter_boards()
    next(boards)
    assert set(threading.enumerate()) - before
    del boards
    assert not set(threading.enumerate()) - before


def test_the_command_does_not_wait_for_a_cpsat_that_cannot_be_stopped_yet():
    program = """if 1:
        import os, signal, time
        from ortools.sat.python.cp_model import CpSolver
        from cpfill.cli.start import cpfill
        CpSolver.solve = lambda *_: (os.kill(os.getpid(), signal.SIGINT), time.sleep(600))
        cpfill()
    """
    mini = PUZZLES / "fill/mini.txt", "-w", PUZZLES / "fill/mini.dict", "--engine", "cpsat"
    command = [sys.executable, "-c", program, "fill", *mini]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (130, "Number of solution(s): at least 0\n")


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_that_arrives_in_a_finalizer_is_not_lost(name):
    program = f"""if True:
        import signal, time
        from cpfill.cli import main, start
        class Garbage:
            def __del__(self):
                signal.raise_signal(signal.{name})
        def search():
            Garbage()
            while True:
                time.sleep(0.01)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        main.main = search
        start.cpfill()
    """
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (result.returncode, result.stderr) == (130, b"")


def test_a_program_may_end_with_a_cpsat_listing_open():
    program = f"""if True:
        import cpfill
        boards = cpfill.solutions(cpfill.Blackout({ROWS}, [3] * 7, {WORDS}), engine="cpsat")
        next(boards)
    """
    assert subprocess.run([sys.executable, "-c", program], timeout=60).returncode == 0


def test_a_small_puzzle_loads_no_heavy_library():
    program = """if True:
        import sys, cpfill
        assert cpfill.count(cpfill.Blackout("CAT OXO WXE", [3, 3], ["cat", "cow", "toe"])) == 3
        assert not {"numpy", "ortools", "rich", "reportlab", "distributed"} & set(sys.modules)
    """
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
