"""Independent solvers find the puzzle's boards in each exported model."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ortools.sat.python import cp_model
from pysat.examples.rc2 import RC2
from pysat.formula import CNF, WCNF
from pysat.solvers import Glucose4
from support.commands import run_command
from support.paths import PUZZLES, ROOT
from support.strategies import fills, overlapping_puzzles, places, puzzles, themes
from support.word_graphs import force_word_graphs

import cpfill

CORNER = cpfill.Fill("--- -## -##", ["cat", "cow", "cut"])


@pytest.fixture(scope="module")
def export_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("exports")


def count_exported_models(puzzle, path):
    """Count the models of the DIMACS export, projected on its `c p show` variables."""
    cpfill.export(puzzle, path, force=True)
    cnf, model_count = CNF(from_file=str(path)), 0
    [projection] = [line.split()[3:-1] for line in cnf.comments if line.startswith("c p show")]
    variable_count, clause_count = map(int, path.read_text("utf-8").split()[2:4])
    assert clause_count == len(cnf.clauses)
    assert cnf.nv <= variable_count
    with Glucose4(bootstrap_with=cnf) as solver:
        solver.add_clause([variable_count, -variable_count])  # declares unconstrained variables
        while solver.solve():
            values = solver.get_model()
            solver.add_clause([-values[int(variable) - 1] for variable in projection])
            model_count += 1
    return model_count


@settings(max_examples=30)
@given(puzzles)
def test_projected_counting_gives_the_number_of_boards(export_directory, puzzle):
    assert count_exported_models(puzzle, export_directory / "model.cnf") == cpfill.count(
        puzzle, engine="backtrack"
    )


@settings(max_examples=20)
@given(fills)
def test_projected_counting_with_word_graphs(export_directory, puzzle):
    with force_word_graphs():
        assert count_exported_models(puzzle, export_directory / "model.cnf") == cpfill.count(
            puzzle, engine="backtrack"
        )


def solve_export(puzzle, export_directory):
    """Return a SAT solver's assignment for the export of `puzzle`, or None if there is none."""
    cpfill.export(puzzle, export_directory / "model.cnf", force=True)
    with Glucose4(bootstrap_with=CNF(from_file=str(export_directory / "model.cnf"))) as solver:
        return solver.get_model() if solver.solve() else None


def judge_text(puzzle, text, export_directory):
    (export_directory / "answer.txt").write_text(text)
    return cpfill.Solver().check_output(puzzle, export_directory / "answer.txt")


@settings(max_examples=40)
@given(puzzles)
def test_external_assignment_is_decoded_to_its_board(export_directory, puzzle):
    with force_word_graphs():
        literals = solve_export(puzzle, export_directory)
        text = f"SAT\n{' '.join(map(str, literals))} 0" if literals else "s UNSATISFIABLE"
        judgement = judge_text(puzzle, text, export_directory)
    assert judgement.valid
    assert judgement.board in (list(cpfill.solutions(puzzle)) or [None])


@pytest.mark.parametrize(
    "layout",
    [
        "c a log\r\ns SATISFIABLE\r\nv {first}\r\nv {rest} 0\r\nc more\r\n",
        "{first} {rest} 0",
        "{listed}",
        "o 3\ns OPTIMUM FOUND\nv {bits}",
        "s SATISFIABLE\nv {true} 0",
    ],
)
def test_assignment_formats_are_parsed(export_directory, layout):
    literals = solve_export(CORNER, export_directory)
    text = layout.format(
        first=" ".join(map(str, literals[:3])),
        rest=" ".join(map(str, literals[3:])),
        listed=literals,
        bits="".join("01"[literal > 0] for literal in literals),
        true=" ".join(str(literal) for literal in literals if literal > 0),
    )
    assert judge_text(CORNER, text, export_directory).board == cpfill.to_cnf(CORNER).board(literals)


def test_invalid_assignments_are_rejected(export_directory):
    literals = solve_export(CORNER, export_directory)
    assert not judge_text(CORNER, "UNSAT\n", export_directory).valid
    assert not judge_text(
        CORNER, str([abs(literal) for literal in literals]), export_directory
    ).valid
    for text, message in [
        ("s UNKNOWN", "no variable assignment"),
        ("s SATISFIABLE\nv 1 -2 3", "too few variables"),
        ("s SATISFIABLE\nv 1 -2 x", ":2: .* is not a literal"),
    ]:
        with pytest.raises(cpfill.InputError, match=message):
            judge_text(CORNER, text, export_directory)
    assert judge_text(
        cpfill.Fill(["-----"], ["unsat"]), "UNSAT", export_directory
    ).summary.startswith("1 valid")


def test_the_command_prints_the_board_of_an_answer(export_directory):
    grid, words = PUZZLES / "fill/mini.txt", PUZZLES / "fill/mini.dict"
    puzzle = cpfill.Fill.read(grid, words)
    board = judge_text(puzzle, str(solve_export(puzzle, export_directory)), export_directory).board
    result = run_command("fill", grid, "-w", words, "--verify", export_directory / "answer.txt")
    assert (result.status, result.out.split("\nOK")[0]) == (0, f"Board:\n{board}")


@settings(max_examples=25)
@given(st.one_of(fills, themes, places, overlapping_puzzles))
def test_the_objective_of_an_export_leads_to_a_best_board(export_directory, puzzle):
    if not (best := cpfill.solve(puzzle, improve=60, engine="sat").board):
        return
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    solver.parameters.num_workers = 1
    with force_word_graphs():
        cpfill.export(puzzle, export_directory / "model.wcnf", force=True)
        cpfill.export(puzzle, export_directory / "model.pbtxt", force=True)
        assert model.proto.parse_text_format((export_directory / "model.pbtxt").read_text("utf-8"))
        assert solver.solve(model) == cp_model.OPTIMAL
        values = enumerate(solver.response_proto.solution, 1)
        with RC2(WCNF(from_file=str(export_directory / "model.wcnf"))) as maxsat:
            answers = [maxsat.compute(), [n if value else -n for n, value in values]]
        boards = [judge_text(puzzle, str(answer), export_directory).board for answer in answers]
    if isinstance(puzzle, cpfill.Theme):
        assert boards == [best, best]
    elif isinstance(puzzle, cpfill.Place):
        assert [board.crossings for board in boards] == [best.crossings] * 2
    else:
        assert [board.score for board in boards] == [best.score] * 2
        if model.has_objective():
            assert solver.objective_value == sum(entry.score or 0 for entry in best.entries)


class SolutionCollector(cp_model.CpSolverSolutionCallback):
    def __init__(self, names):
        super().__init__()
        self.names, self.solutions = names, []

    def on_solution_callback(self):
        values = zip(self.names, self.response_proto.solution, strict=True)
        self.solutions.append(sorted(name for name, value in values if value and "_" in name))


def test_cp_sat_enumerates_the_text_export_with_its_names(export_directory):
    puzzle = cpfill.Blackout("CAT OXO WXE", [3, 3], ["cat", "cow", "toe"], connected=True)
    cpfill.export(puzzle, export_directory / "model.pbtxt", force=True)
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    assert model.proto.parse_text_format((export_directory / "model.pbtxt").read_text("utf-8"))
    solver.parameters.enumerate_all_solutions, solver.parameters.num_workers = True, 1
    collector = SolutionCollector([variable.name for variable in model.proto.variables])
    solver.solve(model, collector)
    assert sorted(collector.solutions) == [
        ["r1c1_across=CAT", "r1c1_down=COW"],
        ["r1c1_across=CAT", "r1c3_down=TOE"],
    ]


@settings(max_examples=40)
@given(st.one_of(puzzles, overlapping_puzzles))
def test_the_text_export_has_one_solution_for_each_board(export_directory, puzzle):
    cpfill.export(puzzle, export_directory / "model.pbtxt", force=True)
    text = (export_directory / "model.pbtxt").read_text("utf-8")
    assert "# Each solution is one board." in text
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    assert model.proto.parse_text_format(text)
    model.clear_objective()
    solver.parameters.enumerate_all_solutions, solver.parameters.num_workers = True, 1
    collector = SolutionCollector([variable.name for variable in model.proto.variables])
    solver.solve(model, collector)
    assert len(collector.solutions) == cpfill.count(puzzle, engine="backtrack")


@pytest.mark.parametrize("name", ["corner.cnf", "corner.pbtxt"])
def test_committed_exports_are_up_to_date(tmp_path, name):
    grid = PUZZLES / "blackout/corner.txt"
    assert (
        run_command(
            "solve", grid, "-w", grid.with_suffix(".words"), "--export", tmp_path / name
        ).status
        == 0
    )
    assert (tmp_path / name).read_text() == (ROOT / "models" / name).read_text()
