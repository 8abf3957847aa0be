"""Revising a region of a partly filled grid."""

from hypothesis import given, settings
from hypothesis import strategies as st

import cpfill
from cpfill import Draft, Fill, Solver, Status
from cpfill.oracle.verify import find_violations

TOP_ROW = (0, 0, 0, 2)
LADDER = "---### ##-### ##---- #####- ###---"


def count_fills(grid, words):
    return Solver().count(Fill(grid, words)).count


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.dictionaries(st.text("ABC", min_size=3, max_size=4), st.integers(1, 99), min_size=12),
    st.sampled_from([0, 0.05]),
)
def test_region_fill_leaves_the_rest_fillable(words, improve):
    puzzle = Fill(LADDER, words, region=TOP_ROW)
    revision = Solver().revise(Draft(LADDER, words), region=TOP_ROW, improve=improve)
    assert bool(revision.board) == bool(cpfill.solve(puzzle).board)
    if revision.board:
        assert not find_violations(puzzle, revision.board)
        assert bool(count_fills(revision.board.grid, words)) == bool(count_fills(LADDER, words))


# CAT TOP fits its crossing POND, but no word starts with D.
WORDS = {"CAT": 90, "TOP": 90, "POND": 90, "SUN": 50, "NIB": 50, "BUSY": 50, "YAK": 50, "ELK": 50}


def test_higher_scoring_region_fill_is_rejected_if_the_rest_has_no_fill():
    for improve in (0, 0.05):
        revision = Solver().revise(Draft(LADDER, WORDS), region=TOP_ROW, improve=improve)
        assert revision.board.rows[:3] == ("SUN###", "##I###", "##B---")


def test_refill_is_refused_if_only_the_old_fill_leaves_the_rest_fillable():
    draft = Draft("SUN### ##I### ##BUSY #####- ###---", WORDS)
    revision = Solver().revise(draft, region=(0, 0, 2, 4))
    assert revision.status == Status.IMPOSSIBLE


def test_region_is_filled_if_the_whole_grid_has_no_fill():
    draft = Draft(LADDER, ["cat", "top", "pond"])
    revision = Solver().revise(draft, region=TOP_ROW, improve=0.05)
    assert revision.board.rows[:3] == ("CAT###", "##O###", "##P---")
