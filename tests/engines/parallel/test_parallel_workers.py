"""Real workers: local processes, and a Dask cluster on the loopback address."""

import atexit
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import product

import psutil
import pytest
from distributed import Client, LocalCluster
from support.commands import parse_boards, run_command
from support.puzzles import list_boards

import cpfill
from cpfill.engines.parallel.executors import ProcessPool
from cpfill.engines.parallel.settings import ParallelSettings
from cpfill.search.driver import Search

WORDS = ["".join(word) for word in product("ABC", repeat=3)]
PUZZLE = cpfill.Fill(["..."] * 3, WORDS)


@pytest.fixture(scope="module")
def expected():
    return list_boards(PUZZLE, "table")


@pytest.fixture(autouse=True)
def force_parallel_search(monkeypatch):
    """Replace the default settings, because the command creates its own pool."""
    settings = ParallelSettings(worker_start_delay=0)
    monkeypatch.setattr("cpfill.engines.parallel.pool.DEFAULT_SETTINGS", settings)


@pytest.fixture
def fill_command(tmp_path):
    """Return a function that builds the command for an empty square grid and all words of ABC."""

    def build_command(side):
        (tmp_path / "grid.txt").write_text(("." * side + "\n") * side)
        (tmp_path / "words.txt").write_text("\n".join(map("".join, product("ABC", repeat=side))))
        return ["fill", str(tmp_path / "grid.txt"), "-w", str(tmp_path / "words.txt")]

    return build_command


@pytest.fixture(scope="module")
def dask():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as local, Client(local) as client:
        yield client


def list_boards_with_kill(kill, listing):
    """Return the boards of `listing`, calling `kill` after the first."""
    found = [next(listing)]
    kill()
    return sorted(board.rows for board in [*found, *listing])


def test_jobs_print_the_same_boards_and_leave_no_process(fill_command, expected):
    before = set(multiprocessing.active_children())
    result = run_command(*fill_command(3), "--mode", "all", "--jobs", 2)
    assert result.out.startswith(f"Number of solution(s): {len(expected)}\n")
    assert (result.status, sorted(parse_boards(result.out))) == (0, expected)
    assert set(multiprocessing.active_children()) <= before


def test_jobs_respect_the_limit(fill_command):
    result = run_command(*fill_command(3), "--limit", 2500, "--format", "jsonl", "--jobs", 2)
    assert len(set(result.out.splitlines())) == result.out.count("\n") == 2500


def test_a_user_supplied_executor(expected):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert cpfill.count(PUZZLE, executor=pool) == len(expected)


def test_a_portfolio_of_designs():
    with closing(ProcessPool(2)) as pool:
        result = cpfill.design(size=(5, 5), limit=3, executor=pool.executor)
    assert len(set(result.boards)) == 3


def test_a_killed_process_loses_and_repeats_nothing(expected):
    before = set(multiprocessing.active_children())
    with closing(ProcessPool(2)) as pool:
        listing = Search(PUZZLE, pool=pool).iter_boards()
        first_executor = pool.executor

        def kill():
            (set(multiprocessing.active_children()) - before).pop().kill()

        assert list_boards_with_kill(kill, listing) == expected
        assert pool.executor is not first_executor


@pytest.mark.skipif(sys.platform == "win32", reason="it has no process groups")
@pytest.mark.parametrize(
    ("stop_method", "status"),
    [("ctrl-c", 130), ("term", 130), ("term the group", 130), ("limit", 3), ("kill", -9)],
)
def test_a_stopped_command_leaves_no_process(fill_command, stop_method, status):
    limit = ["--time-limit", "2" if stop_method == "limit" else "60"]
    command = psutil.Popen(
        [sys.executable, "-m", "cpfill", *fill_command(6), "--count", "--jobs", "2", *limit],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    while len(children := command.children()) < 3 and command.poll() is None:  # one is a tracker
        time.sleep(0.01)
    if stop_method == "ctrl-c":
        os.killpg(command.pid, signal.SIGINT)
    elif stop_method == "term":
        command.terminate()
    elif stop_method == "term the group":  # as `timeout` does
        command.terminate()
        time.sleep(0.002)
        os.killpg(command.pid, signal.SIGTERM)
    elif stop_method == "kill":
        time.sleep(0.1)
        command.kill()
    out, err = command.communicate(timeout=30)  # the workers hold these pipes until they end
    assert (command.returncode, len(children)) == (status, 3)
    if stop_method != "kill":
        assert out.startswith("Number of solution(s): at least ")
        assert len(err.splitlines()) == 2  # the word list and the stop; no semaphore warning


def test_a_worker_skips_exit_handlers(tmp_path):
    """The handler that waits for kernels to load would delay a stop by seconds."""
    marker = tmp_path / "handler_ran"
    pool = ProcessPool(1)
    try:
        pool.executor.submit(atexit.register, marker.touch).result()
    finally:
        pool.close()
    assert not marker.exists()


def test_one_job_imports_nothing_for_workers(fill_command):
    program = "from cpfill.cli.start import cpfill; import atexit, sys; "
    program += "atexit.register(lambda: print(*sys.modules)); cpfill()"
    command = [sys.executable, "-c", program, *fill_command(3), "--jobs", "1"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "cpfill.engines.table" in loaded
    assert not {"cpfill.engines.parallel", "concurrent.futures", "multiprocessing"} & set(loaded)


def test_the_command_on_a_cluster(dask, fill_command, expected):
    result = run_command(*fill_command(3), "--count", "--scheduler", dask.scheduler.address)
    assert (result.status, result.out) == (0, f"Number of solution(s): {len(expected)}\n")
    assert result.err.splitlines()[1:] == []  # the first line names the word list


def test_a_portfolio_on_a_cluster(dask):
    result = cpfill.solve(PUZZLE, engine="sat", executor=dask.get_executor())
    assert cpfill.verify(PUZZLE, result.board) == []


def test_a_killed_dask_worker_loses_and_repeats_nothing(dask, expected):
    worker = psutil.Process(min(dask.run(os.getpid).values()))
    listing = cpfill.solutions(PUZZLE, executor=dask.get_executor())
    assert list_boards_with_kill(worker.kill, listing) == expected


@pytest.fixture
def address():
    """The address of a loopback port that the test has bound, and does not listen on."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{bound.getsockname()[1]}"


def test_an_unreachable_scheduler(fill_command, address):
    result = run_command(*fill_command(3), "--scheduler", address)
    assert result.status == 2
    assert f"cannot connect to a Dask scheduler at {address}" in result.err


def test_a_missing_extra(fill_command, address):
    """Use a new interpreter, because this one has already resolved the lazy import."""
    program = "import runpy, sys; sys.modules['distributed'] = None; "
    program += "runpy.run_module('cpfill', run_name='__main__')"
    command = [sys.executable, "-c", program, *fill_command(3), "--scheduler", address]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr.splitlines()[1:]) == (
        2,
        ["--scheduler needs Dask, the extra `cluster`: pip install distributed"],
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--jobs", "0"], "--jobs must be from 1"),
        (["--scheduler", ""], "must be an address"),
        (["--jobs", "2", "--scheduler", "{address}"], "mutually exclusive"),
    ],
)
def test_bad_options(fill_command, address, options, message):
    result = run_command(*fill_command(3), *(option.format(address=address) for option in options))
    assert result.status == 2
    assert message in result.err
