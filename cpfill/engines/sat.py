"""The `sat` engine: CDCL, with blocking clauses to enumerate solutions.

The Connected rule is enforced by lazy cuts, added whenever a solution has several components.
Goals are optimized by core-guided MaxSAT (python-sat's RC2).
"""

import random
from collections.abc import Iterator

from cpfill.engines.base import Step, Work, filter_solutions
from cpfill.engines.clausal import ClausalEngine, Marginals
from cpfill.engines.satsolver import SatSolver
from cpfill.model.cnf.connectivity import ConnectivityCuts
from cpfill.model.cnf.encoding import encode_model
from cpfill.model.cnf.formula import TRUE
from cpfill.model.cnf.objectives import combine_objectives, encode_objectives
from cpfill.model.cnf.variables import Cnf
from cpfill.model.model import Model, Solution
from cpfill.model.rules import Connected
lazy from cpfill.engines.maxsat import minimize_cost


class SatEngine(ClausalEngine):
    name = "sat"

    def solve_model(
        self,
        model: Model,
        first_only: bool,
        marginals: Marginals,
        conflict_limit: int | None = None,
    ) -> Iterator[Step[Solution]]:
        cnf = encode_model(model, self.context, lazy_rules=[Connected])
        self.record_formula_size(cnf)
        solver = SatSolver(cnf.formula, self.context, settings=self.settings)
        if marginals:
            _set_branching_priorities(solver, cnf, marginals)
        elif self.seed:
            rng = random.Random(self.seed)
            solver.native.set_activities(
                {variable: rng.random() for variable in cnf.board_variables}
            )
            solver.native.set_phases(
                [rng.choice([variable, -variable]) for variable in cnf.board_variables]
            )
        yield from _enumerate_with_blocking(
            cnf, solver.iter_assignments(conflict_limit), by_cells=model.is_ambiguous
        )

    def iter_optimizing_solutions(self) -> Iterator[Solution]:
        yield next(self.iter_ranked_solutions())

    def iter_ranked_solutions(self) -> Iterator[Solution]:
        cnf = encode_model(self.model, self.context, lazy_rules=[Connected], with_scores=True)
        terms = combine_objectives(encode_objectives(cnf))
        self.record_formula_size(cnf)
        assignments = iter(lambda: minimize_cost(cnf.formula, terms, self.context), None)
        return filter_solutions(_enumerate_with_blocking(cnf, assignments, by_cells=False))


def _set_branching_priorities(solver: SatSolver, cnf: Cnf, marginals: Marginals) -> None:
    probabilities = {
        literal: marginals[cell][symbol]
        for cell, literals in zip(marginals, cnf.get_graph_layers(list(marginals)), strict=True)
        for symbol, literal in literals.items()
        if literal > TRUE
    }
    solver.native.set_activities(probabilities)
    solver.native.set_phases(list(probabilities))
    solver.priority_variables = list(probabilities)


def _enumerate_with_blocking(
    cnf: Cnf, assignments: Iterator[Work | list[int]], by_cells: bool
) -> Iterator[Step[Solution]]:
    """Decode and block each assignment, and pass work reports through.

    `assignments` must load the clauses added to `cnf` before it produces its next item.
    """
    cuts = [ConnectivityCuts(rule, cnf) for rule in cnf.model.get_rules(Connected)]
    for literals in assignments:
        if isinstance(literals, Work):
            yield literals
            continue
        solution = cnf.decode_solution(cnf.get_true_variables(literals))
        if any(rule_cuts.add_violated_cuts(solution) for rule_cuts in cuts):
            continue
        yield solution
        if by_cells:
            cnf.formula.add_clause(*[-literals[variable - 1] for variable in cnf.board_variables])
        else:
            cnf.add_blocking_clause(solution)
