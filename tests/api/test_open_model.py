"""`to_cpsat` and `to_cnf`: solutions correspond to boards, and literals to their properties."""

import copy
import re
from itertools import product
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from ortools.sat.python import cp_model
from pysat.solvers import Glucose4
from support.strategies import fills, overlapping_puzzles, puzzles
from support.word_graphs import force_word_graphs

import cpfill

CORNER = cpfill.Fill("--- -## -##", {"cat": 70, "cow": 60, "cut": 10})
BANANA = cpfill.Place("------ ######", ["banana", "an"], "free")


class FunctionCallback(cp_model.CpSolverSolutionCallback):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def on_solution_callback(self):
        self.function(self)


def define_literals_lazily():
    """Define each word's literals on demand, as in a large fill."""
    return patch("cpfill.api.open_model.MAX_EAGER_PLACEMENTS", -1)


def iter_literal_predicates(model, boards):
    """Yield literals, each with the predicate on a board that it must equal."""
    grid = model.puzzle.grid
    entries = {entry[:4] for board in boards for entry in board.entries} | {("QQ", 0, 0, "down")}
    entries = sorted(entries)[:: len(entries) // 8 + 1]
    letters = {cell for board in boards for cell in board.cells} - {cpfill.BLOCK, cpfill.OPEN}

    def has_word(board, word, *position):
        words = [e.word for e in board.entries if not position or e[1:4] == position]
        return word in words or word in [
            entry_word.replace("[", "").replace("]", "") for entry_word in words
        ]

    def spell_cell(board, cell):
        return (
            board.cells[cell] if grid.cells[cell] == cpfill.OPEN else grid.cells[cell].strip("[]")
        )

    def is_spelled(board, word, row, col, direction):
        step = 1 if direction == "across" else grid.width
        start = row * grid.width + col
        for line in grid.slots:
            if start in line and line[1] - line[0] == step:
                ends = range(len(line) + 1) if is_free else [len(line)]
                spans = [line[line.index(start) : end] for end in ends]
                texts = {"".join(board.cells[cell] for cell in span) for span in spans}
                # A plain word runs through a given rebus, but not through another word's.
                plain_texts = {"".join(spell_cell(board, cell) for cell in span) for span in spans}
                listed_texts = texts.intersection(model.puzzle.words)
                plain_texts |= {re.sub(r"[][]", "", text) for text in listed_texts}
                return word in texts | plain_texts
        return False

    is_free = getattr(model.puzzle, "rule", None) == "free"
    has_entry = is_spelled if is_free or isinstance(model.puzzle, cpfill.Theme) else has_word
    for n, (row, col) in enumerate(product(range(grid.height), range(grid.width))):
        yield model.blank(row, col), lambda b, n=n: b.cells[n] in (cpfill.BLOCK, cpfill.OPEN)
        for letter in letters | {"Z"}:
            yield model.letter(row, col, letter), lambda b, n=n, x=letter: b.cells[n] == x
    for word, *position in entries:
        yield model.entry(*position, word), lambda b, w=word, p=position: has_entry(b, w, *p)
        yield model.uses(word), lambda b, w=word: has_word(b, w)


def list_expected_boards(puzzle):
    return list(cpfill.solutions(puzzle, engine="backtrack"))


def check_cnf(puzzle, block_all_variables=False):
    boards, model, found = list_expected_boards(puzzle), cpfill.to_cnf(puzzle), []
    predicates = list(iter_literal_predicates(model, boards))
    with Glucose4(bootstrap_with=model.clauses) as solver:
        solver.add_clause([model.variables, -model.variables])
        while solver.solve():
            values = solver.get_model()
            found.append(board := model.board(values))
            assert all((literal in values) == predicate(board) for literal, predicate in predicates)
            solver.add_clause(
                [-n for n in values] if block_all_variables else model.exclude(values)
            )
    assert sorted(found, key=str) == sorted(boards, key=str)


def check_cnf_without_exclude(puzzle):
    check_cnf(puzzle, block_all_variables=True)


def check_cpsat(puzzle):
    boards, model, found = list_expected_boards(puzzle), cpfill.to_cpsat(puzzle), []
    model.model.new_constant(7)  # a variable of the user's own, before the later literals
    predicates, score, mismatches = list(iter_literal_predicates(model, boards)), model.score, []

    def record_solution(callback):
        found.append(board := model.board(callback))
        mismatches.extend(
            x for x, predicate in predicates if callback.boolean_value(x) != predicate(board)
        )
        if callback.value(score) != sum(entry.score or 0 for entry in board.entries):
            mismatches.append(score)

    solver = model.solver()
    solver.parameters.enumerate_all_solutions = True
    solver.solve(model.model, FunctionCallback(record_solution))
    assert not mismatches
    assert sorted(found, key=str) == sorted(boards, key=str)


def enumerate_boards(model, solver):
    boards = []
    solver.parameters.enumerate_all_solutions, solver.parameters.num_workers = True, 1
    solver.solve(
        model.model, FunctionCallback(lambda callback: boards.append(model.board(callback)))
    )
    return sorted(boards, key=str)


@pytest.mark.parametrize("check", [check_cnf_without_exclude, check_cpsat])
@settings(max_examples=60)
@given(overlapping_puzzles)
def test_overlapping_words_give_each_board_once(check, puzzle):
    check(puzzle)


@pytest.mark.parametrize(
    "puzzle",
    [
        BANANA,
        cpfill.Place("------ ###### ------", ["sun", "set", "sunset"], "free"),
        cpfill.Theme("-- --", ["ab", "ba"]),
        cpfill.Theme("CAT ### CAT", ["cat"]),
    ],
)
def test_any_cp_sat_solver_enumerates_each_board_once(puzzle):
    found = enumerate_boards(cpfill.to_cpsat(puzzle), cp_model.CpSolver())
    assert found == sorted(list_expected_boards(puzzle), key=str)


@pytest.mark.parametrize("col", [1, 3])
def test_every_occurrence_of_a_word_can_be_required(col):
    model = cpfill.to_cpsat(BANANA)
    model.model.add_bool_or(model.entry(0, col, "across", "an"))
    assert [board.rows[0] for board in enumerate_boards(model, model.solver())] == ["BANANA"]


@pytest.mark.parametrize("limit", ["MAX_CONSTRAINTS", "MAX_PROPAGATIONS"])
def test_past_the_symmetry_breaking_limit_boards_are_filtered_or_refused(limit):
    puzzle = cpfill.Place("------ ###### ------", ["sun", "set", "sunset"], "free")
    with patch(f"cpfill.model.cnf.canonical.{limit}", 1):
        model = cpfill.to_cpsat(puzzle)
        check_cnf(puzzle)
    expected = sorted(list_expected_boards(puzzle), key=str)
    assert enumerate_boards(model, model.solver()) == expected
    with pytest.raises(cpfill.InputError, match="several solutions for one board"):
        enumerate_boards(model, cp_model.CpSolver())
    assert cp_model.CpSolver().solve(model.model) == cp_model.OPTIMAL


@pytest.mark.parametrize("check", [check_cnf, check_cnf_without_exclude, check_cpsat])
@settings(max_examples=60)
@given(puzzles)
def test_solutions_match_the_backtracker_for_every_job(check, puzzle):
    check(puzzle)


@pytest.mark.parametrize("check", [check_cnf, check_cpsat])
@settings(max_examples=40)
@given(fills)
def test_fills_with_word_graphs(check, puzzle):
    with force_word_graphs(), define_literals_lazily():
        check(puzzle)


@settings(max_examples=40)
@given(puzzles)
def test_literals_can_be_asked_for_after_solving(puzzle):
    cnf = cpfill.to_cnf(puzzle)
    with Glucose4(bootstrap_with=cnf.clauses) as solver:
        if not solver.solve():
            return
        values = solver.get_model()
    board = cnf.board(values)
    assert all(
        (x in values) == predicate(board) for x, predicate in iter_literal_predicates(cnf, [board])
    )

    with force_word_graphs(), define_literals_lazily():
        cp, solver = cpfill.to_cpsat(puzzle), cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.solve(cp.model)
    answers = [
        (solver.value(literal), predicate)
        for literal, predicate in iter_literal_predicates(cp, [board])
    ]
    found = cp.board(solver)  # only now is the model shown the solver
    assert all(value == predicate(found) for value, predicate in answers)


def test_a_finished_callback_gives_the_value_of_a_new_literal():
    with define_literals_lazily():
        cp = cpfill.to_cpsat(CORNER)
    cp.solver().solve(cp.model, callback := FunctionCallback(lambda _: None))
    assert sorted(callback.value(cp.uses(word)) for word in ["cat", "cow", "cut"]) == [0, 1, 1]


def test_a_literal_that_is_new_to_a_running_solver_is_refused():
    with define_literals_lazily():
        cp = cpfill.to_cpsat(CORNER)
    with pytest.raises(cpfill.InputError, match="once before solving"):
        cp.solver().solve(cp.model, FunctionCallback(lambda _: cp.uses("cat")))
    cp.model.add_bool_and(cp.uses("cow"), ~cp.uses("cat"))  # the refusal leaves no stale variable
    assert len(enumerate_boards(cp, cp.solver())) == 2


def test_later_literals_skip_variables_that_the_user_has_put_in_the_clauses():
    with define_literals_lazily():
        model = cpfill.to_cnf(CORNER)
    own = model.variables + 1
    model.clauses.append([-own])
    assert model.uses("cat") == model.variables == own + 1


def test_a_solver_without_a_solution_gives_no_board():
    model = cpfill.to_cpsat(CORNER)
    solver = cp_model.CpSolver()
    with pytest.raises(cpfill.InputError, match="not solved anything"):
        model.board(solver)
    model.model.add_bool_or(model.uses("emu"))
    assert solver.solve(model.model) == cp_model.INFEASIBLE
    with pytest.raises(cpfill.InputError, match="holds no solution"):
        model.board(solver)
    with pytest.raises(cpfill.InputError, match="found no solution"):
        cpfill.to_cnf(CORNER).board(None)
    with pytest.raises(cpfill.InputError, match="not a solution of the model"):
        cpfill.to_cnf(CORNER).board([1, -2])


def test_a_plain_word_does_not_match_the_rebus_of_another_word():
    check_cnf(cpfill.Place("--- ### ---", ["AA", "[AA]B"], "free"))


def test_clauses_concatenate_as_a_plain_list_does():
    cnf = cpfill.to_cnf(CORNER)
    clauses = cnf.clauses
    own_clauses = alias = [[1]]
    cnf.clauses += [[2]]
    own_clauses += cnf.clauses
    assert cnf.clauses is clauses
    assert alias == [[1], *clauses]


def test_a_new_literal_is_refused_once_the_clauses_are_loaded():
    with define_literals_lazily():
        model = cpfill.to_cnf(CORNER)
    uses_cat = model.uses("cat")
    with Glucose4(bootstrap_with=model.clauses) as solver:
        for _ in range(2):
            with pytest.raises(cpfill.InputError, match="before loading a solver"):
                model.uses("cow")
        assert model.uses("cat") == uses_cat
        assert solver.solve([uses_cat, -model.uses("emu")])
        assert "CAT" in [entry.word for entry in model.board(solver.get_model()).entries]


@pytest.mark.parametrize(
    ("create_model", "create_copy"),
    [
        (cpfill.to_cnf, lambda cnf: cnf.clauses[:]),
        (cpfill.to_cnf, lambda cnf: cnf.clauses.copy()),
        (cpfill.to_cnf, lambda cnf: copy.deepcopy(cnf.clauses)),
        (cpfill.to_cnf, lambda cnf: cnf.clauses + [[1]]),  # noqa: RUF005
        (cpfill.to_cnf, lambda cnf: [[1]] + cnf.clauses),  # noqa: RUF005
        (cpfill.to_cpsat, lambda cp: cp.model.clone()),
        (cpfill.to_cpsat, lambda cp: copy.copy(cp.model)),
        (cpfill.to_cpsat, lambda cp: copy.deepcopy(cp.model)),
    ],
)
def test_a_new_literal_is_refused_after_a_copy(create_model, create_copy):
    with define_literals_lazily():
        model = create_model(CORNER)
    uses_cat = str(model.uses("cat"))
    create_copy(model)
    with pytest.raises(cpfill.InputError, match="call `entry` and `uses`"):
        model.uses("cow")
    assert str(model.uses("cat")) == uses_cat


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda model: model.letter(3, 0, "A"), "`row` must be from 0 to 2"),
        (lambda model: model.blank(0, -1), "`col` must be from 0 to 2"),
        (lambda model: model.letter(0, 0, "AB"), "`letter` must be the content of one cell"),
        (lambda model: model.entry(0, 0, "up", "CAT"), "`direction` must be across or down"),
    ],
)
def test_bad_arguments_are_named(ask, message):
    with pytest.raises(cpfill.InputError, match=message):
        ask(cpfill.to_cnf(CORNER))


@pytest.mark.parametrize("score", [10**20, 2**62, float("inf")])
def test_scores_that_cp_sat_cannot_hold_are_refused_only_where_they_matter(score, tmp_path):
    puzzle = cpfill.Fill("--- -## -##", {"cat": score, "cow": 60, "cut": 10})
    assert cpfill.count(puzzle, engine="cpsat") == 6
    for refused in (
        lambda: cpfill.solve(puzzle, engine="cpsat", improve=5),
        lambda: cpfill.to_cpsat(puzzle).score,
        lambda: cpfill.export(puzzle, tmp_path / "model.pbtxt"),
    ):
        with pytest.raises(cpfill.InputError, match="scores are too large"):
            refused()


def test_a_score_that_no_float_holds_is_refused():
    with pytest.raises(cpfill.InputError, match="scores of magnitude"):
        cpfill.Fill("--- -## -##", {"cat": 10**400, "cow": 60})
