"""Word graphs and shortlists change the encoding of a fill, but not its set of boards."""

from contextlib import contextmanager
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pysat.solvers import Glucose4
from support.constructors import pass_to_constructor
from support.puzzles import list_boards
from support.random_puzzles import create_medium_fill
from support.strategies import fills
from support.word_graphs import force_word_graphs

import cpfill
from cpfill.context import SearchContext
from cpfill.engines.clausal import ClausalEngine
from cpfill.engines.settings import SatSettings
from cpfill.model.cnf.formula import Formula

parametrize_engines = pytest.mark.parametrize("engine", ["sat", "cpsat"])


@contextmanager
def patch_small_shortlists():
    with pytest.MonkeyPatch.context() as monkeypatch:
        tuning = SatSettings(min_shortlist_placements=0, initial_width=1)
        pass_to_constructor(monkeypatch, ClausalEngine, settings=tuning)
        yield


@parametrize_engines
@settings(max_examples=80)
@given(fills)
def test_the_boards_are_the_same_with_and_without_graphs(engine, puzzle):
    expected = list_boards(puzzle, "backtrack")
    assert list_boards(puzzle, engine) == expected
    with force_word_graphs():
        assert list_boards(puzzle, engine) == expected
    with force_word_graphs(min_words=4):  # a mix of graph slots and other slots
        assert list_boards(puzzle, engine) == expected


@parametrize_engines
@pytest.mark.parametrize("seed", range(6))
def test_larger_fills_agree_with_the_table_engine(engine, seed):
    puzzle = create_medium_fill(Random(seed))
    expected = set(cpfill.solutions(puzzle, engine="table", limit=201))
    with force_word_graphs():
        actual = list(cpfill.solutions(puzzle, engine=engine, limit=201))
    assert len(set(actual)) == len(actual) == len(expected)
    assert len(actual) > 200 or set(actual) == expected


@parametrize_engines
@settings(max_examples=40)
@given(fills)
def test_shortlists_preserve_the_boards_and_the_optimum(engine, puzzle):
    all_boards = list(cpfill.solutions(puzzle, engine="backtrack"))
    with force_word_graphs(), patch_small_shortlists():
        assert list_boards(puzzle, engine) == sorted(board.rows for board in all_boards)
        result = cpfill.solve(puzzle, engine=engine, improve=60)
    if all_boards:
        assert result.proved_best
        assert (result.board.score or 0) == max(board.score or 0 for board in all_boards)


@parametrize_engines
def test_a_long_list_fills_from_a_small_part_of_its_formula(engine):
    puzzle = cpfill.Fill(cpfill.Grid.empty(5, 5), required=["house"])
    result = cpfill.solve(puzzle, engine=engine)
    assert result.board
    assert result.stats["clauses"] < len(cpfill.to_cnf(puzzle).clauses) / 2


def test_many_slots_of_one_length_exceed_the_clause_limit():
    words = map("".join, product("ABCDEFGHIJKLMNOPQRSTUVWXYZ", repeat=3))
    puzzle = cpfill.Fill(["#".join(["---"] * 25), "#" * 99] * 20, list(words))
    with pytest.raises(cpfill.InputError, match="the limit for sat, cpsat"):
        cpfill.to_cnf(puzzle)


@given(st.integers(1, 7), st.integers(0, 7))
def test_cardinality_encoding_preserves_the_solution_count(size, bound):
    formula = Formula()
    formula.add_at_most(bound, [formula.new_variable() for _ in range(size)])
    formula.expand_cardinality_constraints(SearchContext())
    with Glucose4(bootstrap_with=[*formula.clauses, [size + 1, -size - 1]]) as solver:
        actual = [
            tuple(n > 0 for n in assignment[1 : size + 1]) for assignment in solver.enum_models()
        ]
    assert sorted(actual) == [c for c in product([False, True], repeat=size) if sum(c) <= bound]


def test_a_formula_with_more_variables_than_a_slice_has_steps_is_solved(monkeypatch):
    pass_to_constructor(monkeypatch, ClausalEngine, settings=SatSettings(slice_propagations=5))
    words = list(map("".join, product("ABCDE", repeat=3)))
    assert cpfill.solve(cpfill.Fill("--- --- ---", words), engine="sat", time_limit=20).board
