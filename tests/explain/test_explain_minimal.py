"""Every conflict is impossible and minimal, according to the relaxation oracle."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support.random_puzzles import SMALL_FACTORIES
from support.stress.relaxation_oracle import is_feasible, is_solvable

from cpfill.context import SearchContext
from cpfill.explain.inputs import format_input, list_inputs
from cpfill.explain.precheck import run_precheck
from cpfill.explain.reason import NOT_MINIMAL, explain_infeasibility

MAX_BLACKOUT_CELLS = 16  # with relaxed quotas, a larger grid has too many boards to enumerate


def draw_puzzle(job, rng):
    puzzle = SMALL_FACTORIES[job](rng)
    assume(job != "blackout" or len(puzzle.grid.cells) <= MAX_BLACKOUT_CELLS)
    return puzzle


@pytest.mark.parametrize("job", SMALL_FACTORIES)
@settings(max_examples=80)
@given(rng=st.randoms(use_true_random=True))
def test_conflicts_are_impossible_and_minimal(job, rng):
    puzzle = draw_puzzle(job, rng)
    assume(not is_solvable(puzzle, SearchContext()))
    reason = explain_infeasibility(puzzle, SearchContext())
    assert NOT_MINIMAL not in reason.message
    assert not is_feasible(puzzle, reason.conflict, SearchContext())
    for member in reason.conflict:
        assert is_feasible(puzzle, set(reason.conflict) - {member}, SearchContext()), member


@pytest.mark.parametrize("job", SMALL_FACTORIES)
@settings(max_examples=100)
@given(rng=st.randoms(use_true_random=True))
def test_precheck_is_sound_and_the_relaxation_oracle_matches_the_backtracker(job, rng):
    puzzle = draw_puzzle(job, rng)
    all_inputs = [format_input(puzzle, member) for member in list_inputs(puzzle)]
    assert is_feasible(puzzle, all_inputs, SearchContext()) == is_solvable(puzzle, SearchContext())
    if cause := run_precheck(puzzle):
        assert not is_feasible(puzzle, cause.to_reason(puzzle).conflict, SearchContext())
