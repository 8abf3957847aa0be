"""A stopped `place_most` returns the best layout so far."""

import random
import subprocess
import sys
from itertools import count

import pytest
from support.commands import run_command

import cpfill
from cpfill import OutOfTime, Place, Solver
from cpfill.context import SearchContext

rng = random.Random(0)
WORDS = sorted({"".join(rng.choices("EEAAIOTNSRLCDUMP", k=rng.randint(4, 8))) for _ in range(60)})


def stop_after(monkeypatch, check_count, error):
    """Stop at deadline check `check_count`. A timeout persists; Ctrl-C is raised once."""
    calls = count()

    def check(_context):
        index = next(calls)
        if index == check_count or (index > check_count and error is OutOfTime):
            raise error

    monkeypatch.setattr(SearchContext, "check_deadline", check)


@pytest.mark.parametrize("error", [OutOfTime, KeyboardInterrupt])
@pytest.mark.parametrize("rule", ["crisscross", "free"])
@pytest.mark.parametrize("check_count", [3, 60])
@pytest.mark.parametrize("resize", [False, True])
def test_a_stopped_search_returns_a_valid_layout(monkeypatch, error, rule, check_count, resize):
    stop_after(monkeypatch, check_count, error)
    result = Solver().place_most(Place.empty(WORDS, 11, rule), resize=resize)
    assert (result.status, result.proved_best) == ("solved", False)
    assert cpfill.verify(result.puzzle, result.board) == []
    assert sorted([*result.puzzle.words, *result.left_out]) == WORDS


@pytest.mark.parametrize("options", ["--size 11x11", "--size auto", "--size 11x11 --improve 5"])
def test_a_stopped_command_prints_its_layout(monkeypatch, options):
    stop_after(monkeypatch, 30, OutOfTime)
    result = run_command("place", *WORDS, "--partial", *options.split())
    assert (result.status, "Board:" in result.out, "left out" in result.err) == (0, True, True)


@pytest.mark.parametrize(
    ("signal_name", "options", "exit_code", "expected_output"),
    [
        ("SIGINT", "--improve 600", 0, "Board:"),
        ("SIGTERM", "--limit 1000000000", 130, "Board:"),
        ("SIGINT", "--count", 130, "at least 0"),
        ("SIGINT", "--versions 100 -o out.pdf", 130, "Board:"),
    ],
)
def test_one_signal_stops_every_phase(tmp_path, signal_name, options, exit_code, expected_output):
    program = f"""if True:
        import signal
        from cpfill.cli.start import cpfill
        from cpfill.construct.place.layouts import SubsetSearch
        SubsetSearch.prove_optimal = lambda _: signal.raise_signal(signal.{signal_name})
        signal.signal(signal.SIGINT, signal.default_int_handler)
        cpfill()
    """
    arguments = ["place", *WORDS[:12], "--size", "15x15", "--partial", *options.split()]
    command = [sys.executable, "-c", program, *arguments]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert process.returncode == exit_code, process.stderr
    assert process.stdout.count(expected_output) == 1


def test_place_takes_its_documented_arguments_by_position(tmp_path):
    (tmp_path / "grid.txt").write_text("---\n---\n")
    assert Place.empty(["cat", "cow"], None, "free", 1).rule == "free"
    assert Place.read(tmp_path / "grid.txt", ["cat", "cow"], "crisscross").rule == "crisscross"
