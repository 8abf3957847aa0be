"""Weighted MaxSAT with python-sat's core-guided solver, RC2, under a SearchContext."""

from collections.abc import Sequence

from pysat.examples.rc2 import RC2Stratified
from pysat.formula import WCNFPlus

from cpfill.context import SearchContext
from cpfill.engines.background import run_in_thread
from cpfill.engines.satsolver import SatSolver
from cpfill.errors import OutOfTime
from cpfill.model.cnf.formula import TRUE, Formula
from cpfill.model.cnf.objectives import Objective


class _InterruptibleRC2(RC2Stratified):  # type: ignore[misc]
    """RC2 in which every SAT call releases the GIL, and an interrupted call ends the search.

    RC2's own core exhaustion holds the GIL, and takes an interrupted call for an unsatisfiable one.
    """

    def _call_oracle(self, assumptions: Sequence[int] = (), expect_interrupt: bool = True) -> bool:
        satisfiable: bool | None = self.oracle.solve_limited(assumptions, expect_interrupt=True)
        if satisfiable is None:
            raise OutOfTime("the MaxSAT search was interrupted")
        return satisfiable


def minimize_cost(formula: Formula, terms: Objective, context: SearchContext) -> list[int] | None:
    """Return a model of `formula` that minimizes the sum of `terms`, or None if it has no model.

    Each call builds a new solver, because RC2 hardens the soft clauses that it has satisfied: once
    the optimum is forbidden, it would miss worse models.
    """
    problem = WCNFPlus()
    for weight, literal in terms:
        problem.append([-literal], weight=weight)
    problem.append([TRUE], weight=1)  # RC2 needs a soft clause, and this one costs nothing
    problem.nv = formula.variable_count
    context.check_deadline()
    maxsat = _InterruptibleRC2(problem, solver="minicard", exhaust=True)
    SatSolver(formula, context, into=maxsat.oracle)  # RC2's own loading ignores the deadline
    try:
        model: list[int] | None = run_in_thread(maxsat.compute, maxsat.interrupt, context)
        return model
    finally:
        context.counters["conflicts"] += maxsat.oracle.accum_stats()["conflicts"]
