"""Preferred words, in fills and designs."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support.commands import run_command

import cpfill
from cpfill import Fill, WordList, design, solve
from cpfill.construct.fill import topic

ANIMALS = WordList.of(
    "ant ape bat bear cat deer eagle eel elk hare horse otter rat seal"
).ordered_words


@pytest.fixture(autouse=True)
def low_move_limits(monkeypatch):
    monkeypatch.setattr(topic, "FILL_MOVE_LIMIT", 30)
    monkeypatch.setattr(topic, "DESIGN_MOVE_LIMIT", 40)


def count_topic_letters(board, preferred):
    return sum(len(entry.word) for entry in board.entries if entry.word in preferred)


small_words = st.lists(st.text("ABC", min_size=2, max_size=3), min_size=2, unique=True)


@settings(max_examples=20)
@given(st.sampled_from(["--- -#- ---", "-- --", "--- ---", "A-- --#"]), small_words, st.booleans())
def test_a_small_grid_gets_as_many_letters_as_any_fill_has(rows, preferred, limited):
    words = [a + b + c for a in "ABC" for b in "AB" for c in ("", "A", "C")]
    puzzle = Fill(rows, words, preferred=preferred, max_shared=2 if limited else None)
    boards = list(cpfill.solutions(puzzle, engine="backtrack"))
    assume(boards)
    board = solve(puzzle).board
    assert board in boards
    assert count_topic_letters(board, preferred) == max(
        count_topic_letters(other, preferred) for other in boards
    )


def test_a_fill_keeps_its_rules_and_scores():
    rows, topic_words = "#---- ----- ----- ----- ----#", [*ANIMALS, "ZEBU"]
    puzzle = Fill(rows, banned=["HORSE"], required=["TREE"], preferred=topic_words)
    board = solve(puzzle).board
    assert not cpfill.verify(puzzle, board) and board.preferred
    assert set(board.preferred) == {e.word for e in board.entries} & set(topic_words)
    assert all(entry.score == puzzle.words.scores[entry.word] for entry in board.entries)
    assert solve(puzzle).board == board


def test_only_a_region_is_filled_with_preferred_words():
    board = solve(Fill("---#--- ---#--- ---#---", region=(0, 0, 2, 2), preferred=ANIMALS)).board
    assert board.preferred and all(row.endswith("#---") for row in board.rows)


@pytest.mark.parametrize("style", ["american", "british", "barred"])
def test_a_design_keeps_its_theme_and_includes_preferred_words(style):
    board = design(["ANIMALS"], style=style, size=7, preferred=ANIMALS).board
    assert "ANIMALS" in [entry.word for entry in board.entries if entry.score is None]
    assert count_topic_letters(board, ANIMALS) >= 4


def test_workers_anneal_in_parallel():
    with ThreadPoolExecutor(2) as executor:
        board = design(size=5, preferred=ANIMALS, improve=1, executor=executor).board
    assert board.preferred


def test_the_command_reports_the_preferred_entries_and_uses_their_clues(tmp_path):
    (tmp_path / "grid.txt").write_text("----\n-##-\n----\n")
    (tmp_path / "topic.txt").write_text("zebu;Humped cattle\nhippopotamus;Too long\n")
    arguments = ["fill", tmp_path / "grid.txt", "--prefer", tmp_path / "topic.txt"]
    result = run_command(*arguments, "--format", "json", "-o", tmp_path / "out.ipuz")
    assert json.loads(result.out)["solutions"][0]["preferred"] == ["ZEBU"]
    assert "1 of the 2 preferred words went in, with 4 letters: ZEBU" in result.err
    assert "Humped cattle" in [c.text for c in cpfill.read_crossword(tmp_path / "out.ipuz").clues]
    assert run_command(*arguments, "-o", tmp_path / "topic.txt", "--force").status == 2
    assert run_command(*arguments, "--count").status == 2
