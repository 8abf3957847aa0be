"""Every way to improve a fill reports an upper bound on its mean score."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from support.commands import run_command
from support.paths import ROOT
from support.strategies import fills

import cpfill
from cpfill import Fill, Grid, Solver, WordList
from cpfill.puzzle.result import format_gap
from cpfill.search.driver import Search

MINI = ("fill", ROOT / "puzzles/fill/mini.txt", "-w", ROOT / "puzzles/fill/mini.dict")


@pytest.mark.parametrize("engine", ["table", "sat", "cpsat"])
@pytest.mark.parametrize("seconds", [1e-9, 60])
@settings(max_examples=20)
@given(fills)
def test_no_fill_exceeds_the_result_bound(engine, seconds, puzzle):
    result = cpfill.solve(puzzle, engine=engine, improve=seconds)
    scores = [board.score for board in Search(puzzle, "backtrack").iter_boards()]
    if not scores or scores == [None]:
        assert result.bound is None
    else:
        assert result.bound == max(scores) if seconds > 1 else result.bound >= max(scores)


@pytest.mark.parametrize("engine", ["table", "sat"])
def test_progress_shows_the_gap_to_the_dual_bound(engine):
    puzzle = Fill(Grid.of("#..... ...... ...... .....# ....## ...###"), cpfill.builtin_words())
    simple_bound = Search(puzzle).model.compute_score_bound()
    activities = []

    def cancel_once_tightened(progress):
        if progress.board and f"bound {simple_bound:.2f}" not in progress.activity:
            activities.append(progress.activity)
            solver.cancel()

    solver = Solver(engine=engine, progress=cancel_once_tightened)
    result = solver.improve(puzzle, 600)
    assert result.board.score <= result.bound < simple_bound
    assert "upper bound" in activities[0] and "gap" in activities[0]


def test_command_reports_the_bound_only_when_improving():
    assert json.loads(run_command(*MINI, "--format", "json").out)["bound"] is None
    run = run_command(*MINI, "--format", "json", "--improve", 60)
    assert f"upper bound {json.loads(run.out)['bound']:.2f}, gap 0.0%" in run.err


def test_design_bounds_the_fills_of_its_pattern():
    result = cpfill.design(size=(5, 5), improve=0.01)
    pattern = Grid.of(result.board.rows).clear_letters()
    model = Search(Fill(pattern, cpfill.builtin_words())).model
    assert result.board.score <= result.bound <= model.compute_score_bound()


@pytest.mark.parametrize("seconds", [1e-9, 60])
@pytest.mark.parametrize("unlisted", [(), ("ore",)])
def test_revision_bound_allows_for_entries_without_a_score(seconds, unlisted):
    scores = dict.fromkeys(["bat", "ore", "wed", "bow", "are", "cow", "wee", "tee"], 50)
    scores |= {"ted": 10, "cat": 80}
    words = {word: score for word, score in scores.items() if word not in unlisted}
    revision = cpfill.revise("BAT ORE WED", words, improve=seconds)
    puzzle = Fill(Grid.empty(3, 3), WordList.of(scores))
    for board in Search(puzzle, "backtrack").iter_boards():
        entries = [entry for entry in board.entries if entry.word.lower() in words]
        assert replace(board, entries=tuple(entries)).score <= revision.bound
    assert revision.bound < 80 or seconds < 1
    assert cpfill.revise("BAT ORE WED", words, ban=["ted"]).bound is None


@pytest.mark.parametrize(
    ("score", "bound", "expected"), [(76, 80, "5.0%"), (0, 0, "0.0%"), (-10, -5, "50.0%")]
)
def test_gap_is_relative_to_the_larger_magnitude(score, bound, expected):
    assert format_gap(score, bound).endswith(f"gap {expected}")
