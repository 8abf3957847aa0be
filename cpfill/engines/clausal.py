"""The base of `sat` and `cpsat`: iterative widening of the word domains of a large fill.

A fill is first solved on shortlists, which are subsets of each slot's words, and then in full.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice

from cpfill.context import SearchContext
from cpfill.engines.base import Engine, Signal, Step, Work, filter_solutions
from cpfill.engines.settings import SAT_DEFAULTS, SatSettings
from cpfill.model.cnf.encoding import ENCODERS
from cpfill.model.cnf.variables import Cnf
from cpfill.model.model import Model, Solution
from cpfill.model.rules import BestScore
lazy from cpfill.engines.shortlist import build_shortlist

Marginals = Mapping[int, Sequence[float]]  # symbol probabilities by cell, for some cells

# The width grows by a factor of up to 3 after an immediate refutation. After a hard one it barely
# grows, because resampling helps more. A refutation with this many conflicts doubles the width.
DOUBLING_CONFLICTS = 250
# after this many conflicts, a new shortlist is more likely to succeed
SHORTLIST_CONFLICT_LIMIT = 4_000
MAX_SHORTLIST_SOLUTIONS = 2_000  # they are stored for deduplication
SCORE_WEIGHTS = (3, 10, 30, 100)  # for the first fill, and then for each attempt to improve it


class ClausalEngine(Engine):
    """An engine that passes the Model's CNF encoding to a solver."""

    rules = frozenset(ENCODERS)

    def __init__(
        self,
        model: Model,
        context: SearchContext,
        seed: int = 0,
        settings: SatSettings = SAT_DEFAULTS,
    ) -> None:
        super().__init__(model, context, seed)
        self.settings = settings

    @abstractmethod
    def solve_model(
        self,
        model: Model,
        first_only: bool,
        marginals: Marginals,
        conflict_limit: int | None = None,
    ) -> Iterator[Step[Solution]]:
        """Yield the solutions of `model`, stopping after `conflict_limit` conflicts if given."""

    @abstractmethod
    def iter_optimizing_solutions(self) -> Iterator[Solution]:
        """Yield solutions of the full Model. The last one is optimal."""

    def iter_solutions(self) -> Iterator[Solution]:
        return filter_solutions(self.iter_steps())

    def iter_steps(self) -> Iterator[Step[Solution]]:
        seen = set()
        for solution in islice(self._solve_shortlists(first_only=False), MAX_SHORTLIST_SOLUTIONS):
            seen.add(frozenset(solution))
            yield solution
        for step in self._solve_full_model(first_only=False):
            if not seen or isinstance(step, (Work, Signal)) or frozenset(step) not in seen:
                yield step

    def find_first(self) -> Solution | None:
        full_solutions = filter_solutions(self._solve_full_model(first_only=True))
        return next(chain(self._solve_shortlists(first_only=True), full_solutions), None)

    def count_solutions(self) -> int:
        self.context.solution_count = 0
        for _ in filter_solutions(self._solve_full_model(first_only=False)):
            self.context.solution_count += 1
        return self.context.solution_count

    def iter_improving_solutions(self) -> Iterator[Solution]:
        if (best := self.find_first()) is None:
            return
        yield best
        reweighted_solutions = (
            next(self._solve_shortlists(True, score_weight), best)
            for score_weight in SCORE_WEIGHTS[1:]
        )
        for solution in chain(reweighted_solutions, self.iter_optimizing_solutions()):
            if self.model.evaluate_solution(solution) > self.model.evaluate_solution(best):
                best = solution
                yield best

    def record_formula_size(self, cnf: Cnf) -> None:
        """Set the statistics to the size of `cnf`, the most recent formula."""
        self.context.counters["variables"] = cnf.formula.variable_count
        self.context.counters["clauses"] = cnf.formula.constraint_count

    @cached_property
    def _domain_sizes(self) -> list[int]:
        """The number of candidate words per slot of a large fill. Empty for any other Model."""
        if BestScore() not in self.model.goals:
            return []
        sizes = [self.model.get_domain(slot).bit_count() for slot in self.model.slots]
        return sizes if all(sizes) and sum(sizes) >= self.settings.min_shortlist_placements else []

    def _solve_full_model(self, first_only: bool) -> Iterator[Step[Solution]]:
        marginals: Marginals = {}
        if self._domain_sizes:
            marginals = build_shortlist(
                self.model, self.context, max(self._domain_sizes), 0, self.seed
            ).letter_probabilities
        yield from self.solve_model(self.model, first_only, marginals)

    def _solve_shortlists(
        self, first_only: bool, score_weight: float = SCORE_WEIGHTS[0]
    ) -> Iterator[Solution]:
        """Yield the solutions of the first shortlist that is found to be satisfiable.

        Widening stops before a shortlist would keep half of the candidate words.
        """
        if not (sizes := self._domain_sizes):
            return
        width, counters = self.settings.initial_width, self.context.counters
        while 2 * sum(min(size, width) for size in sizes) < sum(sizes):
            model, marginals = build_shortlist(
                self.model, self.context, width, score_weight, self.seed
            )
            previous_conflicts = counters["conflicts"]
            solutions = filter_solutions(
                self.solve_model(model, first_only, marginals, SHORTLIST_CONFLICT_LIMIT)
            )
            if (first := next(solutions, None)) is not None:
                yield first
                yield from solutions
                return
            conflict_count = counters["conflicts"] - previous_conflicts
            growth = DOUBLING_CONFLICTS / (DOUBLING_CONFLICTS + conflict_count)
            width += math.ceil(2 * growth * width)
            score_weight /= 4  # a hard grid has too few fills to select by score
