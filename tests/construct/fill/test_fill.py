"""The rules of a fill on every engine, word suggestions, and `cpfill fill`."""

import json
from itertools import pairwise

import pytest
from support.commands import parse_boards, run_command
from support.paths import DATA, PUZZLES, needs_data
from support.puzzles import list_boards

import cpfill
from cpfill.construct.fill.workflow import find_single_board
from cpfill.search.driver import Search
from cpfill.search.settings import SearchSettings

MINI = [PUZZLES / "fill/mini.txt", "-w", PUZZLES / "fill/mini.dict"]


def test_a_complete_entry_is_kept_and_never_chosen_again(engine):
    puzzle = cpfill.Fill("ZZZ ### --- ### CAT", ["cat", "dog"])
    assert list_boards(puzzle, engine) == [("ZZZ", "###", "DOG", "###", "CAT")]
    assert [entry.score for entry in cpfill.solve(puzzle, engine=engine).board.entries] == [
        None,
        50,
        None,
    ]


def test_repeats_require_allow_repeats(engine):
    assert list_boards(cpfill.Fill("--- ### ---", ["cat"]), engine) == []
    assert len(list_boards(cpfill.Fill("--- ### ---", ["cat"], allow_repeats=True), engine)) == 1


def test_a_score_of_0_bans_a_word(engine):
    scores = {"cat": 0, "dog": 20, "emu": 60, "owl": 60}
    assert list_boards(cpfill.Fill("---", scores, banned=["owl"]), engine) == [("DOG",), ("EMU",)]
    assert list_boards(cpfill.Fill("---", scores, min_score=21, banned=["owl"]), engine) == [
        ("EMU",)
    ]


def test_a_rebus_takes_the_words_that_spell_it(engine):
    puzzle = cpfill.Fill(["[HEART]--", "-##"], ["hearth", "hearted", "heated"])
    assert list_boards(puzzle, engine) == [("[HEART]ED", "H##")]


def test_entries_may_not_share_a_long_substring(engine):
    puzzle = cpfill.Fill("---- #### STAR", ["tart", "moon"], max_shared=2)
    assert list_boards(puzzle, engine) == [("MOON", "####", "STAR")]


def test_a_region_leaves_the_rest_open_but_fillable(engine):
    puzzle = cpfill.Fill("--- -## -##", ["cat", "cow", "qua"], region=(0, 2, 0, 2), banned=["cow"])
    assert list_boards(puzzle, engine) == [("CAT", "-##", "-##"), ("QUA", "-##", "-##")]
    puzzle = cpfill.Fill("--- -## W##", ["cat", "cow", "qua"], region=(0, 2, 0, 2))
    assert list_boards(puzzle, engine) == [("CAT", "-##", "W##"), ("COW", "-##", "W##")]


def test_suggestions_survive_propagation_best_first():
    puzzle = cpfill.Fill("--- -## -## -##", {"cat": 30, "cow": 70, "dog": 90, "cold": 50})
    assert cpfill.suggest(puzzle, "1-Across") == [("COW", 70), ("CAT", 30)]
    with pytest.raises(cpfill.InputError, match="no 2-Down"):
        cpfill.suggest(puzzle, "2d")


def test_the_command_suggests():
    assert run_command("fill", *MINI, "--suggest", "1A").out == "SEA;70\nTEA;65\nBRA;40\n"


def test_scores_go_to_standard_error():
    result = run_command("fill", *MINI, "--improve", 5, "--format", "json")
    [board] = json.loads(result.out)["solutions"]
    assert f"mean score {sum(entry['score'] for entry in board['entries']) / 8:.2f}" in result.err
    assert "weakest: " in result.err


def test_blank_with_a_region_clears_only_the_region(tmp_path):
    (tmp_path / "grid.txt").write_text("ZZZ\n###\nQQQ\n")
    result = run_command(
        "fill",
        tmp_path / "grid.txt",
        *MINI[1:],
        "--region",
        "1,1:1,3",
        "--blank",
        "--improve",
        5,
        "--unlock",
        "1A",
    )
    assert parse_boards(result.out) == [("SEA", "###", "QQQ")]


def test_malformed_first_row_is_not_parsed_as_a_title(tmp_path):
    for first in "CAT-- # theme", "Pape--":
        (tmp_path / "grid.txt").write_text(f"{first}\n-----\n-----\n")
        assert "grid.txt:1: " in run_command("fill", tmp_path / "grid.txt", *MINI[1:]).err
        assert run_command("fill", tmp_path / "grid.txt", *MINI[1:]).status == 2


def test_cell_in_no_slot_stays_empty_with_a_warning(tmp_path):
    (tmp_path / "grid.txt").write_text("SE.#.\n")
    result = run_command("fill", tmp_path / "grid.txt", *MINI[1:])
    assert parse_boards(result.out) == [("SEA#-",)]
    assert "row 1, column 5" in result.err


def test_intractable_grid_reports_timeout_and_not_impossible():
    settings = SearchSettings(first_board_timeout=0.3)
    result = find_single_board(Search(cpfill.Fill(cpfill.Grid.empty(8, 8)), settings=settings), 0)
    assert (result.status, result.complete) == ("timeout", False)


def test_a_model_too_large_for_clauses_is_refused():
    with pytest.raises(cpfill.InputError, match="over 6,000,000 clauses"):
        cpfill.count(cpfill.Fill(["#".join(["-" * 9] * 20), "#" * 199] * 40), engine="sat")


@needs_data
@pytest.mark.parametrize(("words", "counts"), [("words0", [1, 0, 0]), ("words1", [4, 4, 1])])
def test_known_counts(engine, words, counts):
    directory = DATA / "grids/course"
    puzzles = [
        cpfill.Fill.read(directory / f"structure{n}.txt", directory / f"{words}.txt")
        for n in range(3)
    ]
    assert [cpfill.count(puzzle, engine=engine) for puzzle in puzzles] == counts


def test_an_alphabet_of_hundreds_of_letters(engine):
    letters = [chr(0x4E00 + number) for number in range(300)]
    words = [first + second for first, second in pairwise(letters)]
    found = list_boards(cpfill.Fill([f"-{letters[290]}", "#-"], words), engine)
    assert found == [(letters[289] + letters[290], "#" + letters[291])]
