"""The table engine: beam search for good fills, and complete search for enumeration and proofs.

The searches are interleaved by `ConstraintNetwork.work`, not by time, so the seed determines every
result. NumPy is imported only if the job is large, or if the tree search has not finished it in
about the time that the import takes.
"""

import math
import random
from collections.abc import Callable, Iterator
from functools import cache, cached_property

from cpfill.context import SearchContext
from cpfill.engines.base import Engine, EngineFallbackError, Signal, Step, Work, filter_solutions
from cpfill.engines.scheduler import ScheduledSearch, Scheduler
from cpfill.engines.table.complete import CompleteSearch
from cpfill.engines.table.components import find_components
from cpfill.engines.table.counting import iter_partial_counts
from cpfill.engines.table.infeasibility import search_hardest_region, search_packings
from cpfill.engines.table.network import ConstraintNetwork, Ranks
from cpfill.engines.table.ordering import order_cells
from cpfill.engines.table.propagation import Domains
from cpfill.engines.table.score_utility import ScoreUtility
from cpfill.engines.table.settings import DEFAULT_SETTINGS, TableSettings
from cpfill.model.lexicon import LexiconTable
from cpfill.model.model import Model, Solution
from cpfill.model.rules import (
    BestScore,
    Completable,
    LettersAreCovered,
    MaxShared,
    NoRepeats,
    OneOfEach,
    Pangram,
    Required,
    WordUses,
)
lazy from cpfill.engines.beliefs import FloatArray
lazy from cpfill.engines.table.beam import FAST_SAMPLING, run_beam
lazy from cpfill.engines.table.local_search import LocalSearch
lazy from cpfill.engines.table.optimization import iter_better_fills
lazy from cpfill.engines.table.repair import BeamRepair

TREE_SHARE = 0.1  # tree search work per unit of beam work
LATE_TREE_SHARE = 0.03  # the same ratio once the exhaustive search also runs
PACKING_SHARE = 4  # set packing outperforms beam search wherever it applies
# Work allowed for replacing each low-scoring word, and for all of them.
WORK_PER_LOW_SCORE, MAX_REPLACEMENT_WORK = 40_000, 200_000
BEAM_ONLY_FAILURES = 3  # beam failures before the tree search starts; most grids need fewer


class TableEngine(Engine):
    name = "table"
    rules = frozenset(
        {NoRepeats, OneOfEach, MaxShared, Completable, WordUses, LettersAreCovered}
        | {Required, Pangram}
    )

    def __init__(
        self,
        model: Model,
        context: SearchContext,
        seed: int = 0,
        settings: TableSettings = DEFAULT_SETTINGS,
    ) -> None:
        super().__init__(model, context, seed)
        self._rng, self._settings, self._is_worker = random.Random(seed), settings, False

    @classmethod
    def get_unsupported_reason(cls, model: Model) -> str | None:
        if any(slot.ends or not slot.required for slot in model.slots):
            return "it requires fixed slots that must all be filled"
        return super().get_unsupported_reason(model)

    def find_first(self, failure_limit: float = math.inf) -> Solution | None:
        """Return a fill, or None if there is none.

        Raises EngineFallbackError once more than `failure_limit` beams have failed. Each failure in
        the same region triples the cost of the next beam.
        """
        fill = self._find_first_fill(failure_limit)
        return None if fill is None else self._network.to_solution(fill)

    def iter_solutions(self) -> Iterator[Solution]:
        """Yield the first fill, then the others in depth-first order from it."""
        return filter_solutions(self.iter_steps())

    def iter_steps(self) -> Iterator[Step[Solution]]:
        for step in self._interleave_searches():
            if isinstance(step, (Work, Signal)):
                yield step
                continue
            fills = self._complete_search.iter_fills(step)
            to_solution = self._network.to_solution
            yield from self._network.report_work(
                None if fill is None else to_solution(fill) for fill in fills
            )
            return

    def count_solutions(self) -> int:
        self.context.solution_count = 0
        if self._root:
            with self._root.copy().track_progress() as root:
                for partial_count in iter_partial_counts(self._complete_search, root):
                    self.context.solution_count += partial_count
        return self.context.solution_count

    def iter_improving_solutions(self) -> Iterator[Solution]:
        if any(goal != BestScore() for goal in self.model.goals):
            raise EngineFallbackError("it can optimize only the score")
        if (fill := self._find_first_fill()) is not None:
            yield self._network.to_solution(fill)
            if self.model.goals and fill:
                better_fills = iter_better_fills(self._complete_search, fill)
                yield from map(self._network.to_solution, better_fills)

    def replace_low_scoring_words(self, solution: Solution, min_score: int) -> Solution:
        """Replace as many words that score below `min_score` as a short local search can.

        It accepts a move that does not lower the total `ScoreUtility`.
        """
        network = self._network
        fill = network.to_ranks(solution)
        if not (self._root and self._complete_search.use_numpy):
            return solution
        low_score_count = sum(score < min_score for score in network.get_scores(fill))
        work_limit = network.work + min(low_score_count * WORK_PER_LOW_SCORE, MAX_REPLACEMENT_WORK)
        local_search = LocalSearch(self._complete_search, is_concave=True)
        utility = ScoreUtility(table for table, _ in network.constraints)
        evaluate: Callable[[float], float] = utility.evaluate
        while network.work < work_limit and min(scores := network.get_scores(fill)) < min_score:
            [entry] = self._rng.choices(range(len(fill)), [max(0, min_score - s) for s in scores])
            candidate = local_search.replace_word(fill, entry)
            if candidate is not None and sum(map(evaluate, network.get_scores(candidate))) >= sum(
                map(evaluate, scores)
            ):
                fill = candidate
        return self._network.to_solution(fill)

    def solve_with_weights(
        self, get_weights: Callable[[LexiconTable], FloatArray], start: int, width: int
    ) -> Solution | None:
        """Run one beam of `width` from cell `start`. None does not prove infeasibility.

        `get_weights(table)` returns a weight for each word: at most 1 for ordinary words, and far
        more for a few preferred ones. The beam maximizes the product of the weights.
        """
        if (root := self._root) is None:
            return None
        network, cell_count = self._network, len(root.letters)
        order = order_cells(root, start, cell_count, self._rng, [0] * cell_count)
        get_cached_weights = cache(get_weights)

        def get_slot_weights(slot: int) -> FloatArray:
            return get_cached_weights(network.constraints[slot].table)

        # The preferred words carry most of a slot's weight, so every sample must include them.
        sampling = FAST_SAMPLING._replace(max_sampled_weight=1)
        result = run_beam(root, order, [width] * len(order), get_slot_weights, sampling, self._rng)
        fill = root.to_fill(result.assignment)
        return None if fill is None else network.to_solution(fill)

    def get_candidates(self, slot: int) -> list[str]:
        """Return the words that remain in `slot` after propagation, highest score first."""
        words = self._root.words[slot] if self._root else 0
        return self._network.constraints[slot].table.list_words(words)

    def prepare_for_reuse(self) -> None:
        self._is_worker = True

    def is_count_decomposed(self) -> bool:
        root = self._root
        return bool(
            root
            and not (root.network.uses or root.get_unmet_requirements())
            and len(find_components(root)) > 1
        )

    def get_conflict_weights(self) -> list[float]:
        """Return each cell's conflict weight: its share in the failures so far, or 0."""
        return self._network.conflict_weights.copy()

    @cached_property
    def _network(self) -> ConstraintNetwork:
        return ConstraintNetwork(self.model, self.context, self._settings)

    @cached_property
    def _root(self) -> Domains | None:
        return Domains.create_root(self._network)

    @cached_property
    def _complete_search(self) -> CompleteSearch:
        assert self._root
        return CompleteSearch(self._root, self._rng, self._is_worker)

    @cached_property
    def _repair(self) -> BeamRepair:
        assert self._root
        return BeamRepair(self._root, self._rng)

    def _find_first_fill(self, failure_limit: float = math.inf) -> Ranks | None:
        return next(filter_solutions(self._interleave_searches(failure_limit)), None)

    def _interleave_searches(self, failure_limit: float = math.inf) -> Iterator[Step[Ranks]]:
        """Yield work and fills. End when a search proves that there is no fill."""
        if self._root is None:
            return
        complete_search = self._complete_search
        tree, packings, proofs = (
            ScheduledSearch(self._network.report_work(search), share=0)
            for search in (
                complete_search.iter_with_restarts(),
                search_packings(complete_search),
                search_hardest_region(complete_search),
            )
        )
        while not (complete_search.use_numpy and self._root.get_open_cells()):
            if (tree_step := next(tree.steps, None)) is None:
                return
            yield tree_step
        beams = ScheduledSearch(self._network.report_work(self._repair.iter_attempts()))
        scheduler, failure_count = Scheduler([beams, tree, packings, proofs]), 0
        for step in scheduler.iter_steps():
            yield step
            failure_count += scheduler.is_leader_current
            if failure_count > failure_limit:
                raise EngineFallbackError(f"it stopped after {failure_count} beam failures")
            if complete_search.use_numba:
                tree.share, packings.share, proofs.share = LATE_TREE_SHARE, PACKING_SHARE, 1
            elif failure_count >= BEAM_ONLY_FAILURES:
                tree.share = TREE_SHARE
