"""The Solver: each query's Result, progress, cancellation, and agreement with the commands."""

import io
import threading
import time
from itertools import product
from xml.etree import ElementTree

import pytest
from support.commands import run_command
from support.paths import PUZZLES

import cpfill
from cpfill import Solver, Status

GRID, WORDS = PUZZLES / "blackout/corner.txt", PUZZLES / "blackout/corner.words"
CORNER = cpfill.Blackout.read(GRID, WORDS)
IMPOSSIBLE = cpfill.Blackout("CAT OXO WXE", [3, 3], ["cat"])
INTRACTABLE = cpfill.Fill(["....."] * 5, map("".join, product("ABCD", repeat=5)))
QUERIES = {
    "find": lambda solver, puzzle: solver.find(puzzle),
    "improve": lambda solver, puzzle: solver.improve(puzzle, 1),
    "count": lambda solver, puzzle: solver.count(puzzle),
    "sample": lambda solver, puzzle: solver.sample(puzzle, 2),
    "write": lambda solver, puzzle: solver.list(puzzle).write(io.BytesIO()),
    "loop": lambda solver, puzzle: (list(listing := solver.list(puzzle)), listing.result)[1],
}
parametrize_queries = pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)


@parametrize_queries
def test_every_query_gives_the_reason_for_no_solution(query):
    result = query(Solver(), IMPOSSIBLE)
    assert (result.status, result.count, result.complete) == (Status.IMPOSSIBLE, 0, True)
    assert "three-letter" in result.reason.message
    assert query(Solver(explain=False), IMPOSSIBLE).reason is None


@parametrize_queries
def test_stopped_query_is_never_complete(query):
    cancelled = Solver()
    cancelled.cancel()
    for solver, status in [(cancelled, Status.INTERRUPTED), (Solver(time_limit=0), Status.TIMEOUT)]:
        result = query(solver, CORNER)
        assert (result.status, result.complete) == (status, False)


def test_another_thread_cancels_a_count_that_reports_its_progress():
    has_started = threading.Event()
    solver = Solver(time_limit=60, progress=lambda progress: progress.found and has_started.set())
    canceller = threading.Thread(target=lambda: has_started.wait(60) and solver.cancel())
    canceller.start()
    result = solver.count(INTRACTABLE)
    canceller.join()
    assert (result.status, result.complete) == (Status.INTERRUPTED, False)
    assert result.count > 0


def test_an_idle_iterators_time_limit_does_not_run(monkeypatch):
    real_monotonic, clock_offset = time.monotonic, [0]
    monkeypatch.setattr(time, "monotonic", lambda: real_monotonic() + clock_offset[0])
    boards = cpfill.solutions(CORNER, time_limit=50)
    for _ in range(6):
        clock_offset[0] += 100
        assert next(boards)
    assert next(boards, None) is None


def strip_stats(output):
    return output.partition(', "stats": ')[0]


@pytest.mark.parametrize("output_format", ["text", "json", "jsonl"])
def test_a_listing_writes_what_the_command_prints(output_format):
    file = io.BytesIO()
    result = Solver().list(CORNER).write(file, output_format)
    assert (result.count, result.complete) == (6, True)
    printed = run_command(
        "solve", GRID, "-w", WORDS, "--mode", "all", "--format", output_format
    ).out
    assert strip_stats(file.getvalue().decode()) == strip_stats(printed)


def test_a_result_is_the_commands_json():
    printed = run_command("solve", GRID, "-w", WORDS, "--format", "json").out
    assert strip_stats(Solver().find(CORNER).to_json()) == strip_stats(printed)


def test_only_an_exhausted_improvement_is_proved_best():
    puzzle = cpfill.Fill("--- -## -##", {"cat": 70, "cow": 60, "cub": 10})
    assert not Solver().find(puzzle).proved_best
    result = Solver().improve(puzzle, 60)
    assert (result.proved_best, result.board.score) == (True, 65)


def test_templates_that_do_not_match_have_a_reason():
    result = Solver().match_templates(["elephant"], {"a": "--- --- ---", "b": "---- ----"})
    assert [match.status for match in result.matches] == [Status.IMPOSSIBLE] * 2
    assert "none of the 2 templates" in result.reason.message


def test_a_made_puzzle_is_a_blackout():
    made = cpfill.make(words=WORDS, size=5, entries=1, seed=1)
    assert isinstance(made.puzzle, cpfill.Blackout)


def test_a_notebook_gets_a_picture_whose_letters_stay_text():
    picture = ElementTree.fromstring(cpfill.Board(("A", "#", "[<B>]", "-"), 2)._repr_svg_())
    assert [element.text for element in picture if element.text] == ["A", "<B>"]


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        (lambda: cpfill.Blackout("CAT", [3], [b"cat"]), "words"),
        (lambda: cpfill.Blackout("CAT", [3], b"cat"), "words"),
        (lambda: cpfill.Blackout("CAT", [3], 7), "words"),
        (lambda: cpfill.Blackout("CAT", 3, ["cat"]), "lengths"),
        (lambda: cpfill.Blackout("CAT", [3], ["cat"], connected="no"), "connected"),
        (lambda: cpfill.Blackout(b"CAT", [3], ["cat"]), "grid"),
        (lambda: cpfill.Blackout(None, [3], ["cat"]), "grid"),
        (lambda: cpfill.Fill("---", {"cat": "high"}), "words"),
        (lambda: cpfill.Fill("---", ["cat"], region=(0, 0)), "region"),
        (lambda: cpfill.Fill("---", ["cat"], region=(0, 0, 0, 1.5)), "region"),
        (lambda: cpfill.Fill("---", ["cat"], min_score="50"), "min_score"),
        (lambda: cpfill.Fill("---", ["cat"], max_shared=0), "max_shared"),
        (lambda: cpfill.Fill("---", ["cat"], banned=[None]), "banned"),
        (lambda: cpfill.suggest(CORNER, "1A"), "puzzle"),
        (lambda: cpfill.suggest(INTRACTABLE, 1), "slot"),
        (lambda: cpfill.solutions(CORNER, limit=1.5), "limit"),
        (lambda: cpfill.sample(CORNER, 1.5), "size"),
        (lambda: cpfill.solve(CORNER, time_limit="1"), "time_limit"),
        (lambda: cpfill.solve(CORNER, improve=-1), "improve"),
        (lambda: cpfill.solve(CORNER, seed="a"), "seed"),
        (lambda: cpfill.solve(CORNER, engine=1), "engine"),
        (lambda: cpfill.verify("CAT", "CAT"), "puzzle"),
        (lambda: cpfill.make(words=WORDS, entries=1.5), "entries"),
        (lambda: cpfill.read_crossword(999), "path"),
        (lambda: cpfill.read_words(999), "path"),
        (lambda: cpfill.export(CORNER, None), "path"),
        (lambda: cpfill.check_writable("new.txt", force="no"), "force"),
        (lambda: cpfill.Fill.read(GRID, WORDS, blank="no"), "blank"),
        (lambda: cpfill.Blackout.read(GRID, WORDS, dialect="utf-8"), "dialect"),
        (lambda: cpfill.parse_words(["cat"], None), "dialect"),
        (lambda: cpfill.parse_words(3), "phrases"),
        (lambda: cpfill.Dialect(encoding=1251), "encoding"),
        (lambda: cpfill.read_templates(3), "templates"),
        (lambda: cpfill.text_bytes(CORNER), "crossword"),
        (lambda: cpfill.losses(cpfill.parse_crossword("CAT"), None), "suffix"),
        (lambda: cpfill.write_result("new.json", CORNER), "result"),
        (lambda: Solver().list(CORNER).write("boards.txt"), "file"),
        (lambda: Solver().list(CORNER).write(io.StringIO()), "file"),
        (lambda: Solver().cross_check(CORNER, every="no"), "every"),
        (lambda: Solver(engine="diagram").find(INTRACTABLE), "engine"),
        (lambda: Solver().grid_for(["cat"], "slots"), "rule"),
    ],
)
def test_a_wrong_argument_is_refused_by_name(call, argument):
    with pytest.raises((TypeError, cpfill.InputError), match=f"`{argument}`"):
        call()
