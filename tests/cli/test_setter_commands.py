"""`revise` and `check`, and the entry locks of `fill`, `theme` and `design`."""

import json
import os

import pytest
from support.commands import parse_boards, run_command

import cpfill


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch, unset_default_word_lists):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grid.txt").write_text("BAT\nORE\nWED\n")
    (tmp_path / "a.txt").write_text("bat\nore\nwed\nbow\nare\nted\n")
    (tmp_path / "b.txt").write_text("cat;60\ncow\nmat\nmow\nwee\ntee\n")
    monkeypatch.setenv("CPFILL_WORDS", os.pathsep.join(["a.txt", "b.txt"]))


def test_revise_reports_locked_and_changed_entries():
    result = run_command(
        "revise", "grid.txt", "--ban", "bat", "--keep", "5A", "-o", "b.puz", "--author", "Al"
    )
    assert (result.status, parse_boards(result.out)) == (0, [("CAT", "ORE", "WED")])
    assert "locked and kept: 5-Across (WED)" in result.err
    assert "changed 2 entries:\n  1-Across: BAT -> CAT\n  1-Down: BOW -> COW" in result.err
    assert cpfill.read_crossword("b.puz").author == "Al"
    document = json.loads(
        run_command("revise", "grid.txt", "--set", "1a=mat", "--format", "json").out
    )
    assert [change["new"] for change in document["changes"]] == ["MAT", "MOW"]


def test_conflicting_lock_exits_1_and_writes_nothing():
    result = run_command("revise", "grid.txt", "--ban", "bat", "--keep", "bow", "-o", "b.puz")
    assert result.status == 1
    assert "1-Down (BOW)" in result.err
    assert not os.path.exists("b.puz")


def test_suggestions_show_their_scores_and_changes():
    result = run_command("revise", "grid.txt", "--suggest", "1A", "--limit", 2)
    assert result.out == "CAT;60 (2 changes)\nMAT;50 (2 changes)\n"
    assert run_command("revise", "grid.txt", "--suggest", "4A", "--keep", "1A").status == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("revise grid.txt", "no edit specified"),
        ("revise grid.txt --set 1A", "such as 17A=OREO"),
        ("revise grid.txt --toggle 0,1", "--toggle names a cell outside"),
        ("revise grid.txt --suggest 1A --keep 1A", "name it in --unlock"),
        ("revise grid.txt --ban bat -o a.txt --force", "word list that is being read"),
        ("fill grid.txt --ban ore", "revise, with --ban ORE"),
        ("check grid.txt --style french", "--style must be one of"),
    ],
)
def test_bad_usage_names_the_option(arguments, message):
    result = run_command(*arguments.split())
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize("suffix", [".txt", ".ipuz"])
def test_theme_locks_persist_across_files(suffix):
    first, second = "first" + suffix, "second" + suffix
    run_command("theme", "mat", "--templates", "grid.txt", "--blank", "--fill", "-o", first)
    assert cpfill.read_crossword(first).locked == {"MAT"}
    assert run_command("revise", first, "--ban", "mat").status == 1
    result = run_command("fill", first, "--region", "1,1:3,3", "--blank", "-o", second)
    assert "(MAT)" in result.err
    assert cpfill.read_crossword(second).locked == {"MAT"}
    assert cpfill.Fill.read(second, ["cat"], blank=True).grid.letters == set("MAT")
    run_command("convert", second, "third.puz")
    assert cpfill.read_crossword("third.puz").locked == {"MAT"}
    assert run_command("revise", second, "--ban", "mat", "--unlock", "all").status == 0


def test_bans_persist_until_lifted():
    run_command("revise", "grid.txt", "--ban", "bat", "-o", "a.puz")
    run_command("fill", "a.puz", "--blank", "--ban", "zzz", "-o", "b.xd")
    assert cpfill.read_crossword("b.xd").banned == ("BAT", "ZZZ")
    assert "BAT" not in run_command("fill", "b.xd", "--blank", "--limit", "99").out
    assert "BAT" in run_command("fill", "b.xd", "--blank", "--limit", "99", "--unban", "bat").out
    assert "--unban" in run_command("revise", "b.xd", "--set", "1A=BAT").err
    run_command("revise", "b.xd", "--unban", "all", "--keep", "R1C1", "-o", "c.txt")
    crossword = cpfill.read_crossword("c.txt")
    assert (crossword.banned, crossword.locked_cells) == ((), {0})


def test_design_locks_theme_entries(monkeypatch):
    monkeypatch.delenv("CPFILL_WORDS")
    assert run_command("design", "sunset", "--size", "7x6", "-o", "d.ipuz").status == 0
    assert cpfill.read_crossword("d.ipuz").locked == {"SUNSET"}


def test_check_exits_1_on_violation(tmp_path):
    assert run_command("check", "grid.txt").status == 0
    (tmp_path / "twice.txt").write_text("BAT\nARE\nTEN\n")
    result = run_command("check", "twice.txt")
    assert result.status == 1
    assert "fault: BAT is repeated, at 1-Across and 1-Down" in result.out
    report = json.loads(run_command("check", "twice.txt", "--format", "json").out)
    assert (report["ok"], report["figures"]["entries"]) == (False, 6)
    assert report["faults"][0]["cells"][:2] == [[0, 0], [0, 1]]


def test_default_lists_are_validated_unless_overridden(monkeypatch):
    monkeypatch.setenv("CPFILL_WORDS", "missing.dict")
    assert "in CPFILL_WORDS does not exist" in run_command("check", "grid.txt").err
    assert run_command("check", "grid.txt", "-w", "a.txt").status == 0
