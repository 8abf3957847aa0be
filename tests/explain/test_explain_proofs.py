"""Check a DRAT proof, with dratify, for each infeasibility result of `sat`.

Minicard writes no proofs, so all of its clauses, including cuts, are recorded and refuted again
by Glucose, whose proof is checked.
"""

from unittest.mock import patch

import pytest
from dratify import check_proof, parse_dimacs
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pysat.solvers import Glucose4
from support.paths import DATA, needs_data
from support.puzzles import create_blackout
from support.random_puzzles import SMALL_FACTORIES

import cpfill
from cpfill.context import SearchContext
from cpfill.engines import sat
from cpfill.model.compile import compile_model


def solve_and_record_clauses(puzzle):
    """Return whether `sat` found a board, and its final clauses."""
    with patch.object(sat, "SatSolver", wraps=sat.SatSolver) as solver_class:
        solved = sat.SatEngine(compile_model(puzzle), SearchContext()).find_first() is not None
    solver_class.assert_called_once()
    formula, _ = solver_class.call_args.args
    formula.expand_cardinality_constraints(SearchContext())
    return solved, formula.clauses


def generate_proof(clauses):
    with Glucose4(bootstrap_with=clauses, with_proof=True) as solver:
        assert not solver.solve()
        return [*solver.get_proof(), "0"]


def is_valid_proof(steps, clauses):
    variable_count = max(abs(literal) for clause in clauses for literal in clause)
    lines = [
        f"p cnf {variable_count} {len(clauses)}",
        *(" ".join(map(str, [*c, 0])) for c in clauses),
    ]
    return check_proof(parse_dimacs("\n".join(lines)), "\n".join(steps)).ok


@pytest.mark.parametrize("job", SMALL_FACTORIES)
@settings(max_examples=40)
@given(rng=st.randoms(use_true_random=True))
def test_impossible_answers_have_checked_proofs(job, rng):
    solved, clauses = solve_and_record_clauses(SMALL_FACTORIES[job](rng))
    assume(not solved)
    assert is_valid_proof(generate_proof(clauses), clauses)


def test_the_checker_rejects_incomplete_and_mismatched_proofs():
    crowded = cpfill.Place("--- " * 3, ["cat", "act", "tot", "cot", "oat", "too"], "free")
    solved, clauses = solve_and_record_clauses(crowded)
    assert not solved
    assert is_valid_proof(generate_proof(clauses), clauses)
    assert not is_valid_proof(["0"], clauses)
    solved, other_clauses = solve_and_record_clauses(
        create_blackout("+3 +3 CAT OXO WXE", "CAT COW TOE")
    )
    assert solved
    assert not is_valid_proof(generate_proof(clauses), other_clauses)


@needs_data
def test_the_course_puzzles_with_no_board_have_checked_proofs():
    directory = DATA / "blackout" / "course"
    for grid, words in [("blackout2", "blackout_dict2"), ("nyt_mini2", "nyt_mini1_dict")]:
        solved, clauses = solve_and_record_clauses(
            cpfill.Blackout.read(directory / f"{grid}.txt", directory / f"{words}.txt")
        )
        assert not solved
        assert is_valid_proof(generate_proof(clauses), clauses)
