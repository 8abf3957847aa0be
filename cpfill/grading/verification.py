"""Cross-check an engine against the backtracker, and verify another program's output."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from cpfill.errors import InputError, OutOfReach
from cpfill.formats.sat_assignment import Assignment
from cpfill.formats.solver_output import SolverOutput, read_solver_output
from cpfill.formats.source import Dialect, FilePath, get_display_name
from cpfill.jobs import Puzzle, Theme
from cpfill.oracle.verify import find_violations
from cpfill.puzzle.board import Board
from cpfill.puzzle.formatting import tallied
from cpfill.puzzle.result import Reason, Status
from cpfill.search.driver import Search
from cpfill.search.termination import Termination
lazy from cpfill.model.cnf.formula import TRUE
lazy from cpfill.model.cnf.variables import Cnf
lazy from cpfill.search.estimation import is_far_outside

BACKTRACKER_TIMEOUT = 60  # seconds, if no time limit is set
MAX_REPORTED_MISSING_BOARDS = 10


@dataclass(frozen=True)
class Judgement:
    """The result of a check. Unless `status` is SOLVED, `faults` may be incomplete."""

    status: Status
    faults: tuple[str, ...]
    summary: str = ""  # what was verified; meaningful only if `faults` is empty
    covers_all: bool = True  # whether completeness was checked, as well as validity
    board: Board | None = None  # the board decoded from a SAT solver's assignment
    reason: Reason | None = None  # set if the check needed a count that is out of reach

    @property
    def complete(self) -> bool:
        return self.status == Status.SOLVED

    @property
    def valid(self) -> bool | None:
        """Whether there are no `faults`, or None if the check was stopped before it found one."""
        return not self.faults if self.faults or self.complete else None

    def to_json(self) -> str:
        """Return `valid`, `complete`, `faults` and any `board` as a JSON document."""
        fields = {"valid": self.valid, "complete": self.complete, "faults": self.faults}
        return self.board.to_json(**fields) if self.board else json.dumps(fields)


def judge_output(search: Search, path: FilePath, dialect: Dialect, check_all: bool) -> Judgement:
    """Verify the output in `path`. With `check_all`, it must account for all boards."""
    grid, violations = search.puzzle.grid, []
    is_grid_solved = not find_violations(search.puzzle, Board(grid.cells, grid.width))
    claim = read_solver_output(path, grid, dialect, search.context, is_grid_solved)
    if isinstance(claim, Assignment):
        if claim.literals is not None:
            return _judge_literals(search, claim.literals, get_display_name(path))
        claim = SolverOutput(0, [])
    with Termination(search.context) as termination:
        for violation in iter_claim_violations(search, claim, check_all):
            # append one at a time, so that a timeout keeps those found
            violations.append(violation)
    if termination.out_of_reach:
        return Judgement(termination.status, tuple(violations), reason=termination.out_of_reach)
    if claim.boards:
        verified = f"{tallied(len(claim.boards), 'valid board')}, none repeated"
    elif claim.count == 0 and not claim.is_lower_bound:
        return Judgement(termination.status, tuple(violations), "there is no solution")
    elif check_all or claim.count != 1:
        return Judgement(
            termination.status, tuple(violations), f"the count, {claim.count}, is right"
        )
    else:
        verified = "there is a solution"
    summary = f"{verified}, none missing" if check_all else verified
    return Judgement(termination.status, tuple(violations), summary, covers_all=check_all)


def _judge_literals(search: Search, literals: set[int], source: str) -> Judgement:
    """Decode and verify a SAT assignment. Exports use the same variable numbering as `Cnf`."""
    with Termination(search.context) as termination:
        cnf = Cnf(search.model, search.context)
        # An assignment without negative literals may omit the false variables.
        if min(literals, default=0) < 0 and max(map(abs, literals)) < cnf.last_cell_variable:
            raise InputError(
                "the assignment has too few variables: it is truncated, or the model was exported "
                "with a different grid, word list or options",
                source,
            )
        board, violations = decode_assignment(search.puzzle, cnf, literals)
        hint = "" if board else " (was the export made with this grid, word list and options?)"
        messages = tuple(
            f"the solver's answer is invalid: {violation}{hint}" for violation in violations
        )
        return Judgement(
            Status.SOLVED, messages, "the solver's answer is a valid board", board=board
        )
    return Judgement(termination.status, ())


def decode_assignment(
    puzzle: Puzzle, cnf: Cnf, true_variables: set[int]
) -> tuple[Board | None, list[str]]:
    """Return the board that an assignment encodes (None if ambiguous), and its violations."""
    model, grid = cnf.model, puzzle.grid
    cells = list(model.background)
    for cell, symbols in enumerate(cnf.decode_symbols(true_variables)):
        if len(symbols) != 1:
            return None, [
                f"{grid.describe_cell(cell)}: {len(symbols)} symbols are true, where one must be"
            ]
        if model.lexicon.symbol_by_letter[symbols]:
            cells[cell] = model.lexicon.decode(symbols)
    cell_board = Board(tuple(cells), grid.width)
    if violations := find_violations(puzzle, cell_board):
        return cell_board, violations
    variables = [
        variable
        for variable in range(TRUE + 1, cnf.last_solution_variable + 1)
        if variable in true_variables
    ]
    board = model.build_board(cnf.decode_solution(variables))
    return board, [] if board == cell_board else ["the words that are placed differ from the cells"]


def cross_check_engine(search: Search, check_all: bool) -> Judgement:
    """Implement `Solver.cross_check`."""
    differences = []
    with Termination(search.context) as termination:
        differences = _find_differences(search, check_all)
    return Judgement(termination.status, tuple(differences), "the backtracker agrees", check_all)


def _find_differences(search: Search, check_all: bool) -> list[str]:
    """Compare with the backtracker: all boards and the count if `check_all`, else solvability."""
    oracle = Search(search.puzzle, "backtrack", search.context)
    search.context.activity = "cross-checking"
    with search.context.limit_time_by_default(BACKTRACKER_TIMEOUT):
        expected = list(oracle.iter_boards()) if check_all else [oracle.find_board()]
    actual = list(search.iter_boards()) if check_all else [search.find_board()]
    name = search.engine_name
    if not check_all and not (isinstance(search.puzzle, Theme) and search.proved_best):
        agree = (actual == [None]) == (expected == [None])
        return [] if agree else [f"{name} and the backtracker disagree on whether there is a board"]
    actual_set, expected_set = set(actual), set(expected)
    report = [
        f"only {name} found:\n{board}" for board in actual if board and board not in expected_set
    ]
    report += [
        f"only the backtracker found:\n{board}"
        for board in expected
        if board and board not in actual_set
    ]
    if check_all and not report and len({len(actual), search.count_boards(), len(expected)}) > 1:
        report.append(f"{name} counts other than the backtracker's {len(expected)} boards")
    return report


def iter_claim_violations(search: Search, claim: SolverOutput, check_all: bool) -> Iterator[str]:
    valid: dict[Board, int] = {}
    for number, (line, board) in enumerate(claim.boards, 1):
        search.context.check_deadline()
        location = f"board {number} (line {line})"
        violations = [board] if isinstance(board, str) else find_violations(search.puzzle, board)
        yield from (f"{location} is invalid: {violation}" for violation in violations)
        if (
            isinstance(board, Board)
            and not violations
            and valid.setdefault(board, number) != number
        ):
            yield f"{location} repeats board {valid[board]}"
    if claim.boards and claim.count not in (None, len(claim.boards)):
        yield f"the count says {claim.count}, but the boards printed number {len(claim.boards)}"
    try:
        yield from _iter_completeness_violations(search, claim, valid, check_all)
    except OutOfReach:
        claimed = len(valid) if claim.boards else claim.count or 0
        lower_bound = search.context.solution_count
        if claimed < lower_bound and (check_all or not claim.is_lower_bound):
            yield f"the output accounts for {claimed} of at least {lower_bound} boards"
        elif (estimate := search.brief_estimate) and is_far_outside(
            estimate, claimed, claim.is_lower_bound and not check_all
        ):
            yield f"the output accounts for {claimed} boards, far from the estimate of {estimate}"
        raise


def _iter_completeness_violations(
    search: Search, claim: SolverOutput, valid: Collection[Board], check_all: bool
) -> Iterator[str]:
    """Check a count that has no boards or, with `check_all`, that a listing is complete."""
    if not claim.boards and claim.count is not None and claim.is_lower_bound and not check_all:
        if claim.count > (total := search.count_boards()):
            yield f"the count says at least {claim.count}, but the number of boards is {total}"
    elif not claim.boards and claim.count is not None:
        yield from _iter_count_violations(search, claim.count, check_all)
    elif check_all and (missing := search.count_boards() - len(valid)):
        yield f"missing boards: {missing} of {missing + len(valid)}"
        for board in islice(
            (board for board in search.iter_boards() if board not in valid),
            MAX_REPORTED_MISSING_BOARDS,
        ):
            yield f"missing board:\n{board}"


def _iter_count_violations(search: Search, claimed: int, check_all: bool) -> Iterator[str]:
    """Check a count. Unless `check_all`, 0 and 1 claim only whether a solution exists."""
    if check_all or claimed > 1:
        if (total := search.count_boards()) != claimed:
            yield f"the count says {claimed}, but the number of boards is {total}"
    elif (board := search.find_board()) and not claimed:
        yield f"the output says no solution, but this board is missing:\n{board}"
    elif claimed and not board:
        yield "the count says 1, but there is no solution"
