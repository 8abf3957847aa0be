"""The time and work statistics of a search."""

import json

import pytest
from support.commands import run_command
from support.paths import PUZZLES

import cpfill

MINI = "fill", PUZZLES / "fill/mini.txt", "-w", PUZZLES / "fill/mini.dict"


@pytest.mark.parametrize(
    ("engine", "counts"),
    [
        ("sat", {"variables", "clauses", "conflicts", "nodes"}),
        ("cpsat", {"variables", "clauses", "conflicts", "nodes"}),
        ("table", {"nodes"}),
        ("backtrack", {"nodes"}),
    ],
)
def test_each_engine_has_its_counts_and_the_phases_add_up(engine, counts):
    puzzle = cpfill.Fill.read(MINI[1], MINI[3])
    solver = cpfill.Solver(engine=engine)
    for stats in (solver.find(puzzle).stats, solver.count(puzzle).stats):
        assert counts <= stats.keys()
        assert all(stats[name] > 0 for name in counts - {"conflicts", "nodes"} or counts)
        assert sum(stats["phases"].values()) == pytest.approx(stats["seconds"], abs=0.001)


def test_the_backtracker_counts_its_calls():
    puzzle = cpfill.Fill("--- -## -##", ["cat", "cow", "dog"])
    # The root, three words across, and for each the words down that start alike: 2 + 2 + 1.
    assert cpfill.Solver(engine="backtrack").count(puzzle).stats["nodes"] == 9


def test_explaining_is_a_phase_and_adds_nothing_to_the_counts():
    puzzle = cpfill.Blackout("CAT OXO WXE", [3, 3, 3], ["cat", "cow", "toe"], symmetric=True)
    plain, explained = (cpfill.Solver(engine="sat", explain=e).find(puzzle) for e in (False, True))
    assert "explain" in explained.stats["phases"]
    assert explained.stats["nodes"] == plain.stats["nodes"]


def test_command_reports_stats_in_json_and_with_the_stats_flag():
    plain = json.loads(run_command(*MINI, "--format", "json").out)
    assert "io" in plain["stats"]["phases"]
    assert plain["proved_best"] is False
    improved = json.loads(run_command(*MINI, "--format", "json", "--improve", 30).out)
    assert improved["stats"]["seconds"] > improved["stats"]["phases"]["compile"]
    assert improved["proved_best"] is True
    text = run_command(*MINI, "--stats", "--engine", "sat")
    assert text.out == run_command(*MINI, "--engine", "sat").out
    assert "\nclauses: " in text.err


def test_design_and_revise_report_stats(tmp_path):
    grid = tmp_path / "grid.txt"
    for command in (("design", "--size", "5x5", "-o", grid), ("revise", grid, "--improve", 0.1)):
        result = run_command(*command, "--stats", "--format", "json")
        assert f"seconds: {json.loads(result.out)['stats']['seconds']:.3f} (io " in result.err
