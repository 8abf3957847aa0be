"""The `cpsat` engine: lazy clause generation with OR-Tools' CP-SAT.

It always runs one worker: with more, enumeration loses solutions and still reports OPTIMAL.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

from ortools.sat.python import cp_model

from cpfill.context import SearchContext
from cpfill.engines.background import iter_in_thread
from cpfill.engines.clausal import ClausalEngine, Marginals
from cpfill.errors import InternalError
from cpfill.model.bitsets import list_members
from cpfill.model.cnf.connectivity import ConnectivityCuts
from cpfill.model.cnf.cpsat_text import format_objective, format_upper_bound, iter_model_lines
from cpfill.model.cnf.encoding import encode_model
from cpfill.model.cnf.formula import TRUE
from cpfill.model.cnf.objectives import Objective, encode_objectives
from cpfill.model.model import Model, Solution
from cpfill.model.rules import Connected

CHARACTERS_PER_BATCH = 1_000_000  # model text parsed between deadline checks
BITS_PER_SUM = 60  # a packed sum must fit in CP-SAT's 64-bit integers
# In seconds. CP-SAT cannot be stopped while it copies and validates the model, which takes seconds
# with millions of clauses.
SHUTDOWN_TIMEOUT = 0.3


class CostedSolution(NamedTuple):
    solution: Solution
    cost: int  # the objective's value


class CpSatEngine(ClausalEngine):
    name = "cpsat"

    def solve_model(
        self,
        model: Model,
        first_only: bool,
        marginals: Marginals,
        conflict_limit: int | None = None,
    ) -> Iterator[Solution]:
        problem = _CpSatProblem(self, model, conflict_limit)
        solutions = (
            candidate.solution for candidate in problem.iter_solutions(enumerate_all=not first_only)
        )
        yield from (
            model.iter_distinct_solutions(solutions)
            if model.is_ambiguous or problem.cuts
            else solutions
        )

    def iter_optimizing_solutions(self) -> Iterator[Solution]:
        problem = _CpSatProblem(self, self.model, scored=True)
        yield from problem.minimize_objectives(encode_objectives(problem.cnf))

    def iter_ranked_solutions(self) -> Iterator[Solution]:
        problem = _CpSatProblem(self, self.model, scored=True)
        sums = encode_objectives(problem.cnf)
        while solutions := list(problem.minimize_objectives(sums)):
            yield solutions[-1]
            problem.cnf.add_blocking_clause(solutions[-1])


def load_model_text(
    problem: cp_model.CpModel, lines: Iterable[str], context: SearchContext
) -> None:
    """Add variables and constraints that are written in CP-SAT's text format."""

    def merge_batch(batch: list[str]) -> None:
        context.check_deadline()
        if not problem.proto.merge_text_format("\n".join(batch)):
            raise InternalError("CP-SAT could not parse the model text")

    with context.time_phase("load"):
        batch, size = [], 0
        for line in lines:
            batch.append(line)
            size += len(line)
            if size > CHARACTERS_PER_BATCH:
                merge_batch(batch)
                batch, size = [], 0
        merge_batch(batch)


def create_solver(has_word_graphs: bool) -> cp_model.CpSolver:
    """Return a CP-SAT solver with parameters tuned for crossword models."""
    solver = cp_model.CpSolver()
    settings = solver.parameters
    settings.num_workers = 1
    settings.cp_model_presolve = False  # presolve gains nothing here, and delays a stop request
    if has_word_graphs:  # each of these would scan millions of clauses before the search starts
        settings.cp_model_probing_level = settings.symmetry_level = 0
        settings.linearization_level = 0
        settings.use_sat_inprocessing = False
    return solver


class _CpSatProblem:
    """A CP-SAT model that is re-solved to add Connected cuts, as CP-SAT is not incremental."""

    def __init__(
        self,
        engine: CpSatEngine,
        model: Model,
        conflict_limit: int | None = None,
        scored: bool = False,
    ) -> None:
        self.context, self.seed, self._conflict_limit = engine.context, engine.seed, conflict_limit
        self._rejections_per_restart = engine.settings.rejections_per_restart
        connected = model.get_rules(Connected)
        use_cuts = any(
            rule.max_entries > engine.settings.max_eager_connected_entries for rule in connected
        )
        self.cnf = encode_model(model, self.context, [Connected] if use_cuts else [], scored)
        self.cuts = [ConnectivityCuts(rule, self.cnf) for rule in connected if use_cuts]
        engine.record_formula_size(self.cnf)

    def minimize_objectives(self, sums: list[Objective]) -> Iterator[Solution]:
        """Minimize `sums` lexicographically, yielding each improving solution."""
        bound_lines: list[str] = []
        for terms in sums or [[]]:
            min_cost = None
            for solution, cost in self.iter_solutions([*bound_lines, format_objective(terms)]):
                if min_cost is None or cost < min_cost:
                    min_cost = cost
                    yield solution
            if min_cost is None:
                return
            bound_lines.append(format_upper_bound(terms, min_cost))

    def iter_solutions(
        self, extra_lines: Sequence[str] = (), enumerate_all: bool = False
    ) -> Iterator[CostedSolution]:
        """Yield the solutions that satisfy every rule. A restart may yield duplicates."""
        for attempt in count():
            rejected_count = accepted_count = 0
            for candidate in self._run_solver(self._build_model(extra_lines), enumerate_all):
                if any(cuts.add_violated_cuts(candidate.solution) for cuts in self.cuts):
                    rejected_count += 1
                    if rejected_count > accepted_count + self._rejections_per_restart * (
                        attempt + 1
                    ):
                        break
                else:
                    accepted_count += 1
                    yield candidate
            else:
                if enumerate_all or not rejected_count:
                    return

    def _build_model(self, extra_lines: Sequence[str]) -> cp_model.CpModel:
        problem = cp_model.CpModel()
        load_model_text(
            problem, chain(iter_model_lines(self.cnf.formula, {}), extra_lines), self.context
        )
        return problem

    def _run_solver(
        self, problem: cp_model.CpModel, enumerate_all: bool
    ) -> Iterator[CostedSolution]:
        solver = create_solver(bool(self.cnf.formula.blocks))
        settings = solver.parameters
        settings.enumerate_all_solutions = enumerate_all
        settings.catch_sigint_signal = False
        settings.random_seed = self.seed % 2**31
        settings.permute_variable_randomly = bool(self.seed)
        if not problem.has_objective():
            settings.linearization_level = 0
        if self._conflict_limit is not None:
            settings.max_number_of_conflicts = self._conflict_limit
        sums, counters = list(self._pack_variables(problem)), self.context.counters

        def solve_problem(emit: Callable[[tuple[int, int]], None]) -> None:
            if solver.solve(problem, _SolutionCallback(emit, sums)) == cp_model.MODEL_INVALID:
                raise InternalError(f"CP-SAT rejected the model: {problem.validate()}")
            counters.update(conflicts=solver.num_conflicts, nodes=solver.num_branches)

        for values, cost in iter_in_thread(
            solve_problem, solver.stop_search, self.context, SHUTDOWN_TIMEOUT
        ):
            yield CostedSolution(
                self.cnf.decode_solution([bit + TRUE + 1 for bit in list_members(values)]), cost
            )
        finished = solver.response_proto.status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
        if not finished and self._conflict_limit is None:
            raise InternalError(
                f"CP-SAT stopped unexpectedly: {solver.response_proto.solution_info}"
            )

    def _pack_variables(self, problem: cp_model.CpModel) -> Iterator[cp_model.LinearExpr]:
        """Yield sums that pack the output variables into bits.

        Reading the variables one by one would dominate the time of an enumeration.
        """
        for start in range(TRUE, self.cnf.last_solution_variable, BITS_PER_SUM):
            self.context.check_deadline()
            indices = range(start, min(start + BITS_PER_SUM, self.cnf.last_solution_variable))
            variables = list(map(problem.get_bool_var_from_proto_index, indices))
            yield cp_model.LinearExpr.weighted_sum(
                variables, [1 << index - start for index in indices]
            )


class _SolutionCallback(cp_model.CpSolverSolutionCallback):
    """Emits each solution's packed variables, as one bitset, and its cost."""

    def __init__(
        self, emit: Callable[[tuple[int, int]], None], sums: list[cp_model.LinearExpr]
    ) -> None:
        super().__init__()
        self._emit, self._sums = emit, sums[::-1]

    def on_solution_callback(self) -> None:
        values = 0
        for packed in self._sums:
            values = values << BITS_PER_SUM | self.value(packed)
        self._emit((values, round(self.objective_value)))
