"""A puzzle's model as an OR-Tools CpModel, extensible with user constraints and an objective."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from inspect import currentframe
from traceback import walk_stack
from weakref import WeakValueDictionary

from ortools.sat.python import cp_model
from ortools.sat.python.cp_model_helper import CpModelProto, CpSolverStatus, Literal

from cpfill.api.open_model import OpenModel
from cpfill.engines.cpsat import create_solver, load_model_text
from cpfill.errors import InputError, check_type
from cpfill.jobs import Puzzle
from cpfill.model.cnf.cpsat_text import (
    check_weight_sum,
    format_clause,
    iter_model_lines,
    iter_variable_lines,
)
from cpfill.model.cnf.variables import discard_literals
from cpfill.puzzle.board import Board

SolutionHolder = cp_model.CpSolver | cp_model.CpSolverSolutionCallback


class _ObservedModel(cp_model.CpModel):
    """A CpModel that passes each CpSolver and its callback to `on_solve` as solving starts.

    OR-Tools has no hook for this, but `CpSolver.solve` reads `proto`.
    """

    on_solve: Callable[[cp_model.CpSolver, SolutionHolder | None], None] | None = None
    is_copied = False  # a copy's solvers are not observed, and its own variables reuse our indices

    def clone(self) -> cp_model.CpModel:
        self.is_copied = True
        return super().clone()

    def __copy__(self) -> cp_model.CpModel:
        self.is_copied = True
        return cp_model.CpModel(self.model_proto)

    def __deepcopy__(self, memo: object) -> cp_model.CpModel:
        return self.clone()

    @property
    def proto(self) -> CpModelProto:
        frame = currentframe()
        caller = frame and frame.f_back
        if self.on_solve and caller and caller.f_code is cp_model.CpSolver.solve.__code__:
            self.on_solve(caller.f_locals["self"], caller.f_locals["solution_callback"])
        return super().proto


class _DeduplicatingSolver(cp_model.CpSolver):
    """When enumerating, skips each solution that differs from an earlier one only in `ignored`."""

    def __init__(self, ignored: set[int]) -> None:
        super().__init__()
        self._ignored = ignored

    def solve(
        self,
        model: cp_model.CpModel,
        solution_callback: cp_model.CpSolverSolutionCallback | None = None,
    ) -> CpSolverStatus:
        if solution_callback is None or not self.parameters.enumerate_all_solutions:
            return super().solve(model, solution_callback)
        indices = [n for n in range(len(model.proto.variables)) if n not in self._ignored]
        handler = solution_callback.on_solution_callback  # type: ignore[attr-defined]
        seen: set[tuple[int, ...]] = set()

        def forward_if_new() -> None:
            values = solution_callback.response_proto.solution
            if (key := tuple([values[index] for index in indices])) not in seen:
                seen.add(key)
                handler()

        vars(solution_callback)["on_solution_callback"] = forward_if_new
        try:
            return super().solve(model, solution_callback)
        finally:
            vars(solution_callback)["on_solution_callback"] = handler


class CpSatModel(OpenModel[Literal]):
    """`model` is a CpModel with every rule and no objective."""

    def __init__(self, puzzle: Puzzle) -> None:
        super().__init__(puzzle, scored=True)
        cnf, model = self._cnf, _ObservedModel()
        self.model: cp_model.CpModel = model
        self._observed_model = model
        load_model_text(
            self.model, iter_model_lines(cnf.formula, cnf.build_variable_names()), cnf.context
        )
        self._has_word_graphs = bool(cnf.formula.blocks)
        cnf.formula.blocks.clear()
        cnf.formula.clauses.clear()  # from now on it holds only clauses that are still to load
        # Each solver and callback with a solution, by id: a user's callback may be unhashable.
        self._solvers: WeakValueDictionary[int, SolutionHolder] = WeakValueDictionary()
        self._initial_size = cnf.formula.variable_count
        model.on_solve = self._register_solver

    @cached_property
    def score(self) -> cp_model.LinearExpr:
        """The sum of the chosen entries' scores. `Board.score` is their mean."""
        cnf = self._cnf
        terms = [
            term for slot in range(len(cnf.model.slots)) for term in cnf.get_score_literals(slot)
        ]
        check_weight_sum(terms)
        literals = [self._export_literal(literal) for _, literal in terms]
        return cp_model.LinearExpr.weighted_sum(literals, [score for score, _ in terms])

    def solver(self) -> cp_model.CpSolver:
        """Return a CpSolver tuned for this model, with one worker as enumeration requires."""
        solver = create_solver(self._has_word_graphs)
        if not self._has_unique_solutions:
            cell_indices = {variable - 1 for variable in self._cnf.board_variables}
            parameters = solver.parameters
            solver = _DeduplicatingSolver(set(range(self._initial_size)) - cell_indices)
            solver.parameters = parameters
        return solver

    def board(self, solver: SolutionHolder) -> Board:
        """Decode a CP-SAT solution.

        Args:
            solver: A CpSolver that has found a solution, or a solution callback.

        Returns:
            The verified board.

        Raises:
            InputError: `solver` has no solution of this model.
        """
        check_type("solver", solver, SolutionHolder, "a CpSolver or a solution callback")
        try:
            values = solver.response_proto.solution
        except RuntimeError:
            raise InputError("`solver` has not solved anything yet") from None
        if len(values) < self._cnf.last_cell_variable:
            raise InputError("`solver` holds no solution of this model: check its status first")
        self._solvers[id(solver)] = solver  # it may have solved a clone of `model`
        return self._decode_board({n + 1 for n in range(self._cnf.last_cell_variable) if values[n]})

    def _register_solver(self, solver: cp_model.CpSolver, callback: SolutionHolder | None) -> None:
        is_exact = self._has_unique_solutions or isinstance(solver, _DeduplicatingSolver)
        if solver.parameters.enumerate_all_solutions and not is_exact:
            raise InputError(
                "this model may have several solutions for one board: "
                "enumerate it with the CpSolver that its `solver()` method returns"
            )
        self._solvers[id(solver)] = solver
        if callback is not None:
            self._solvers[id(callback)] = callback

    def _sync_variable_count(self) -> None:
        self._cnf.formula.variable_count = len(self.model.proto.variables)

    def _export_literal(self, literal: int) -> Literal:
        formula = self._cnf.formula
        if formula.clauses:
            if self._observed_model.is_copied or _is_in_callback():
                # Otherwise a later definition would reuse the numbers of the refused variables.
                self._cnf.discard_definitions(len(self.model.proto.variables))
                discard_literals(self._usage_literals, formula.variable_count)
                raise InputError(
                    "this literal needs a new variable, which a running solver or a copy of "
                    "`model` would lack: call `entry` and `uses` once before solving or copying"
                )
            new_variables = range(len(self.model.proto.variables) + 1, formula.variable_count + 1)
            lines = [*iter_variable_lines(new_variables, {}), *map(format_clause, formula.clauses)]
            load_model_text(self.model, lines, self._cnf.context)
            for solver in self._solvers.values():
                with suppress(RuntimeError):  # it has not solved anything yet
                    self._extend_solution(solver)
            formula.clauses.clear()
        variable = self.model.get_bool_var_from_proto_index(abs(literal) - 1)
        return variable if literal > 0 else ~variable

    def _extend_solution(self, solver: SolutionHolder) -> None:
        """Give the variables just defined their values, or `solver.value` would read past the end.

        Each is a disjunction, whose clause starts with its negation (see `Formula.define_or`).
        """
        formula, values = self._cnf.formula, solver.response_proto.solution
        if not (known_count := len(values)):
            return
        values.extend([0] * (formula.variable_count - known_count))
        for first, *others in formula.clauses:
            if -first > max(known_count, *map(abs, others)):
                values[-first - 1] = int(any(values[abs(n) - 1] == (n > 0) for n in others))


def _is_in_callback() -> bool:
    """Return whether a solver is running: it would read a new variable out of bounds."""
    callers = (frame.f_code.co_name for frame, _ in walk_stack(currentframe()))
    return "on_solution_callback" in callers


def to_cpsat(puzzle: Puzzle) -> CpSatModel:
    """Encode a puzzle as a CpModel.

    Args:
        puzzle: The puzzle to encode.

    Returns:
        A model to which you can add your own constraints and objective.

    Raises:
        InputError: The puzzle is invalid, or too large to encode.
    """
    return CpSatModel(puzzle)
