"""An incremental CDCL solver from python-sat, loaded from a Formula, with deadline checks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from pysat.solvers import Minicard

from cpfill.context import SearchContext
from cpfill.engines.background import run_in_thread
from cpfill.engines.base import Work
from cpfill.engines.settings import SAT_DEFAULTS, SatSettings
from cpfill.model.cnf.formula import Formula, iter_block_clauses

# Each slice starts from no decisions, so it must be long enough to assign all variables many times.
SLICE_PROPAGATIONS_PER_VARIABLE = 5
UNLIMITED = 2**31 - 1
CLAUSES_PER_BATCH = 50_000  # loaded between deadline checks


class SatSolver:
    """Wraps Minicard, which has native cardinality constraints and ends each slice on time.

    Gluecard and Glucose are no faster here, also on word graphs, and check their limits only at
    restarts, which can be minutes apart. CaDiCaL and the Maple solvers were slower on fills.
    """

    def __init__(
        self,
        formula: Formula,
        context: SearchContext,
        into: Minicard | None = None,
        settings: SatSettings = SAT_DEFAULTS,
    ) -> None:
        self.native = into or Minicard()
        # `iter_assignments` branches on these first in each slice
        self.priority_variables: list[int] = []
        self._formula, self._context, self._settings = formula, context, settings
        self._loaded_clause_count = self._loaded_limit_count = 0
        with context.time_phase("load"):
            add_clause = self.native.add_clause
            for block in formula.blocks:
                context.check_deadline()
                for clause in iter_block_clauses(block):
                    add_clause(clause)
            self.load_new_constraints()

    def load_new_constraints(self) -> None:
        """Load the clauses and limits that were added to the formula since the last call."""
        clauses, limits = self._formula.clauses, self._formula.cardinality_constraints
        for start in range(self._loaded_clause_count, len(clauses), CLAUSES_PER_BATCH):
            self._context.check_deadline()
            for clause in clauses[start : start + CLAUSES_PER_BATCH]:
                self.native.add_clause(clause)
        for literals, bound in limits[self._loaded_limit_count :]:
            self.native.add_atmost(literals, bound)
        self._loaded_clause_count, self._loaded_limit_count = len(clauses), len(limits)
        if (size := self._formula.variable_count) > self.native.nof_vars():
            self.native.add_clause([size, -size])  # or variables in no clause would have no value

    def add_clause(self, clause: Sequence[int]) -> None:
        self.native.add_clause(clause)

    def find_assignment(self, assumptions: Sequence[int] = ()) -> list[int] | None:
        """Return each variable's literal in a model of the current formula, or None if UNSAT."""
        self.load_new_constraints()
        while (satisfiable := self.solve_limited(assumptions)) is None:
            pass
        return self.get_assignment() if satisfiable else None

    def iter_assignments(self, conflict_limit: int | None = None) -> Iterator[Work | list[int]]:
        """Solve repeatedly until UNSAT, yielding each assignment and each slice's work.

        If `conflict_limit` is given, stop after about that many conflicts.
        """
        previous_stats = self.native.accum_stats()
        while conflict_limit is None or previous_stats["conflicts"] < conflict_limit:
            self.load_new_constraints()
            satisfiable = self.solve_limited()
            stats = self.native.accum_stats()
            self._context.counters["conflicts"] += stats["conflicts"] - previous_stats["conflicts"]
            self._context.counters["nodes"] += stats["decisions"] - previous_stats["decisions"]
            if satisfiable is False:
                return
            if satisfiable:
                yield self.get_assignment()
            elif self.priority_variables:  # all other activities drop to 0
                self.native.set_activities(self.native.get_activities(self.priority_variables))
            yield Work(stats["propagations"] - previous_stats["propagations"])
            previous_stats = stats

    def solve_limited(
        self,
        assumptions: Sequence[int] = (),
        propagation_limit: int = 0,
        conflict_limit: int = UNLIMITED,
    ) -> bool | None:
        """Return satisfiability, or None if a limit is reached. The default limit is one slice."""
        self._context.check_deadline()
        native = self.native
        # Lifting either of Minicard's limits lifts both, so UNLIMITED is a large number.
        native.prop_budget(
            propagation_limit
            or max(
                self._settings.slice_propagations,
                SLICE_PROPAGATIONS_PER_VARIABLE * self._formula.variable_count,
            )
        )
        native.conf_budget(conflict_limit)
        search: Callable[[], bool | None] = partial(
            native.solve_limited, assumptions, expect_interrupt=True
        )
        if self._formula.constraint_count <= self._settings.max_unthreaded_clauses:
            return search()
        try:
            return run_in_thread(search, native.interrupt, self._context)
        finally:
            native.clear_interrupt()

    def get_assignment(self) -> list[int]:
        """Return each variable's literal in the most recent model."""
        literals: list[int] = self.native.get_model()
        return literals
