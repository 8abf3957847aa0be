"""The text of reasons."""

import json
from unittest.mock import patch

import pytest
from support.commands import run_command
from support.puzzles import create_blackout

import cpfill
from cpfill.context import SearchContext
from cpfill.engines.table import TableEngine
from cpfill.errors import OutOfTime
from cpfill.explain.assumptions import AssumptionSolver
from cpfill.explain.inputs import list_inputs
from cpfill.explain.precheck import run_precheck
from cpfill.explain.reason import NOT_MINIMAL, explain_infeasibility, explain_timeout
from cpfill.model.cnf import variables
from cpfill.model.compile import compile_model

OPEN_5X5 = "----- " * 5
OPEN_3X3 = "--- " * 3
TWO_ROWS = "----- ##### -----"
CORNER = "--- -## -##"

FOUND_BY_PRECHECK = [
    (
        create_blackout("+5 +5 MELON XXXXX XXXXX", "MELON LEMON"),
        "the grid holds only one five-letter word (MELON), but two are asked for; "
        "there is a solution with one five-letter word in place of two",
    ),
    (
        create_blackout("+3 +3 CAT XXX CAT", "CAT"),
        "the grid holds only one three-letter word (CAT), but two are asked for, and no word may "
        "be used twice; there is a solution with one three-letter word in place of two",
    ),
    (
        create_blackout("+2 +3 CAT", "AT CAT"),
        "+2 is asked for, but a word has at least three letters; there is a solution without +2",
    ),
    (create_blackout("+4 CAT", "CAT"), "+4 is asked for, and the longest line has 3"),
    (
        create_blackout("+3 +3 +3 CATOE", "CAT ATO TOE"),
        "there are three words of three letters or more, but the grid has room for only one",
    ),
    (
        cpfill.Place(OPEN_5X5, ["elephant", "cat"], "free"),
        "ELEPHANT has 8 letters, and the longest line has 5; there is a solution at size 5x8",
    ),
    (
        cpfill.Place("---#", ["cat", "dog"], "free"),
        "there are two three-letter words (CAT and DOG), but the grid has only one place for "
        "them; there is a solution without CAT",
    ),
    (
        cpfill.Place("----#", ["cats", "dog"], "free"),
        "however they overlap, the words need 7 cells, and the grid has 4; "
        "there is a solution without CATS",
    ),
    (
        cpfill.Place(OPEN_3X3, ["cat", "toe", "bus"], "crisscross"),
        "BUS shares no letter with any other word, so it cannot cross one; "
        "there is a solution without BUS",
    ),
    (
        cpfill.Place(OPEN_3X3, ["cat", "toe", "bus", "sum"], "crisscross"),
        "CAT and TOE share no letter with the other words, so they cannot join them",
    ),
    (
        cpfill.Place(OPEN_3X3, ["cat", "bad", "ham"], "crisscross"),
        "joining three words takes two crossings, but the letters that they share allow only one; "
        "there is a solution without CAT",
    ),
    (
        cpfill.Place(CORNER, ["cat"], "slots"),
        "the grid has two three-letter slots to fill (1-Across and 1-Down), but the list has only "
        "one three-letter word; there is a solution with one more word, C.., at 1-",
    ),
    (
        cpfill.Theme(TWO_ROWS, "apple melon peach"),
        "three five-letter words (APPLE, MELON and PEACH) need the same two slots "
        "(1-Across and 2-Across); there is a solution without APPLE",
    ),
    (
        cpfill.Theme(TWO_ROWS, "apple", symmetric=True),
        "`symmetric` pairs words of equal length, but one five-letter word (APPLE) cannot pair "
        "up, and no central slot has that length; there is a solution without `symmetric`",
    ),
    (
        cpfill.Fill(TWO_ROWS, ["apple", "cat"]),
        "the grid has two five-letter slots to fill (1-Across and 2-Across), but the list has "
        "only one five-letter word; there is a solution with `allow_repeats`",
    ),
]

FOUND_BY_SEARCH = [
    (
        create_blackout("+3 +3 CAT DOG XXX", "CAT DOG"),
        "the grid holds two three-letter words (CAT and DOG), but "
        "they overlap or touch, so that no "
        "board has exactly two; there is a solution with one three-letter word in place of two",
    ),
    (
        create_blackout("+3 +3 CAT XXX DOG", "CAT DOG", connected=True),
        "no connected board has exactly two three-letter words (of those lengths, the grid holds "
        "only CAT and DOG); there is a solution without `connected`",
    ),
    (
        cpfill.Fill("QZ--T", ["quiet"]),
        "no word fits 1-Across, QZ..T; "
        "there is a solution with U in place of the Z at row 1, column 2",
    ),
    (
        cpfill.Fill("Q-- ### --Z", ["cat", "dog"]),
        "no word fits 1-Across, Q..; nor does any fit 2-Across (..Z)",
    ),
    (
        cpfill.Fill("CAT ### C--", ["cat", "dog"]),
        "no word fits 2-Across, C.., without repeating 1-Across (CAT); "
        "there is a solution with `allow_repeats`",
    ),
    (
        cpfill.Fill("C--", {"cat": 30, "dog": 70}, min_score=60),
        "no word fits 1-Across, C.., with `min_score` 60; there is a solution with `min_score` 30",
    ),
    (
        cpfill.Fill("C--", ["cat", "dog"], banned=["cat"]),
        "no word fits 1-Across, C.., with `banned` CAT; there is a solution without `banned` CAT",
    ),
    (
        cpfill.Fill("---- -### -###", ["cat", "dogs"]),
        "no words fit 1-Across and 1-Down together; "
        "there is a solution if the list gains a word for 1-Across, C...",
    ),
    (
        cpfill.Place("--- --- ---", ["bat", "ore", "wed", "bow", "are", "tad"], "slots"),
        "; there is a solution with TED in place of TAD, at ",
    ),
    (
        cpfill.Theme("----- ##### Z----", "apple melon"),
        "APPLE and MELON need the same slot (1-Across), given the Z at row 3, column 1; "
        "there is a solution with ",
    ),
    (
        cpfill.Theme(CORNER, "cat dog"),
        "CAT and DOG cannot both be placed in 1-Across and 1-Down without a clash at a crossing; "
        "there is a solution without CAT",
    ),
    (
        cpfill.Theme("---# #### ----", "cats dog", ordered=True),
        "CATS and DOG cannot both be placed in this order; there is a solution without `ordered`",
    ),
]


@pytest.mark.parametrize(("puzzle", "message"), FOUND_BY_PRECHECK)
def test_precheck_causes_need_no_search(puzzle, message):
    assert cpfill.count(puzzle, engine="backtrack") == 0
    assert message.startswith(run_precheck(puzzle).message)
    assert explain_infeasibility(puzzle, SearchContext()).message.startswith(message)


@pytest.mark.parametrize(("puzzle", "message"), FOUND_BY_SEARCH)
def test_search_causes_are_described_in_user_terms(puzzle, message):
    assert cpfill.count(puzzle, engine="backtrack") == 0
    assert run_precheck(puzzle) is None
    assert message in explain_infeasibility(puzzle, SearchContext()).message


@pytest.mark.parametrize("puzzle", [puzzle for puzzle, _ in FOUND_BY_SEARCH])
def test_a_timed_out_reason_is_marked_as_not_minimal(puzzle):
    reason = explain_infeasibility(puzzle, SearchContext(0))
    assert "there is a solution" not in reason.message
    assert (NOT_MINIMAL in reason.message) == (len(reason.conflict) > 1)


def test_a_timed_out_query_does_not_affect_later_queries():
    puzzle = create_blackout("+3 +3 CAT XXX DOG", "CAT DOG", connected=True)
    connected, lengths = list_inputs(puzzle)
    context = SearchContext()
    solver = AssumptionSolver(puzzle, context)
    deadline_checks = [None, OutOfTime]
    with (
        patch.object(context, "check_deadline", side_effect=deadline_checks),
        pytest.raises(OutOfTime),
    ):
        solver.find_core([connected, lengths])
    assert solver.find_core([lengths]) is None
    assert solver.find_core([connected, lengths]) == [connected, lengths]


def test_a_puzzle_too_large_to_encode_still_gets_a_reason(monkeypatch):
    monkeypatch.setattr(variables, "MAX_PLACED_LETTERS", 1)
    reason = explain_infeasibility(cpfill.Theme(CORNER, "cat dog"), SearchContext())
    assert reason.conflict == ("CAT", "DOG")
    assert NOT_MINIMAL in reason.message


def test_the_command_gives_the_reason_on_standard_error_and_in_json(tmp_path):
    (tmp_path / "grid.txt").write_text("QZ..T\n#####\n")
    (tmp_path / "words.txt").write_text("quiet\nazure\n")
    result = run_command(
        "fill", tmp_path / "grid.txt", "-w", tmp_path / "words.txt", "--format", "json"
    )
    reason = json.loads(result.out)["reason"]
    assert result.status == 1
    assert "no solution: no word fits 1-Across, QZ..T" in result.err
    assert reason["conflict"][0] == "1-Across"
    assert "the Z at row 1, column 2" in reason["conflict"]
    assert reason["cells"] == [[0, column] for column in range(5)]


def test_the_corner_with_the_failures_is_named():
    rows = ["---######", *["#########"] * 5, *["######---"] * 3]
    puzzle = cpfill.Fill(rows, ["cat", "dog", "bat", "ore", "wed", "bow", "are", "tad"])
    table = TableEngine(compile_model(puzzle), SearchContext())
    assert explain_timeout(puzzle, table) is None
    assert table.find_first() is None
    reason = explain_timeout(puzzle, table)
    assert reason.message.startswith("the search failed most often in the bottom right corner")
    assert reason.cells
    assert all(row >= 6 and column >= 6 for row, column in reason.cells)
