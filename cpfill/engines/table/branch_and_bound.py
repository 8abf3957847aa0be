"""Branch and bound for the highest total score: the complete search, pruned by the incumbent.

The tree search prunes by each slot's best word. Its leaves are finished by the exhaustive search,
which prunes by a dual bound with the leaf's own multipliers. Independent components are maximized
separately, and the search branches on an entry only if their best fills exclude each other.
"""

import math
from collections.abc import Iterator
from functools import partial

lazy import numpy as np

from cpfill.engines import compiled
from cpfill.engines.table.complete import CompleteSearch
from cpfill.engines.table.components import estimate_log_fills, find_components
from cpfill.engines.table.network import ConstraintNetwork, Ranks
from cpfill.engines.table.propagation import Domains
from cpfill.engines.table.tree import iter_leaves
lazy from cpfill.engines.table.bound import DualBound
lazy from cpfill.engines.table.bounded_sweep import BoundedSweep, CostLimit
lazy from cpfill.engines.table.exhaustive import ExhaustiveSearch

BOUNDED_SWEEP_MODULE = "cpfill.engines.table.bounded_sweep"


class Incumbent:
    """The best known fill, by its total score in `entries`."""

    def __init__(self, network: ConstraintNetwork, entries: list[int]) -> None:
        self.entries, self._network = entries, network
        self.fill: Ranks = []
        self.score = -math.inf

    def evaluate_fill(self, fill: Ranks) -> int:
        scores = self._network.get_scores(fill)
        return sum(scores[entry] for entry in self.entries)

    def offer_fill(self, fill: Ranks) -> None:
        if (score := self.evaluate_fill(fill)) > self.score:
            self.fill, self.score = fill, score


class BranchAndBound:
    def __init__(self, search: CompleteSearch) -> None:
        self._search, self._network = search, search.network
        self.predicted_work = 0.0  # of the latest sweep

    def iter_steps(self, domains: Domains, incumbent: Incumbent) -> Iterator[None]:
        """Raise `incumbent` to the optimum of `domains`. Other searches may raise it meanwhile."""

        def is_dominated(node: Domains) -> bool:
            return incumbent.evaluate_fill(node.get_best_ranks()) <= incumbent.score

        def is_leaf(node: Domains) -> bool:
            return is_dominated(node) or self._search.can_sweep(node) or self._should_split(node)

        for leaf in iter_leaves(domains, self._search.rng, is_leaf):
            if leaf and not is_dominated(leaf):
                if not leaf.get_open_cells():
                    incumbent.offer_fill(leaf.get_best_ranks())
                elif self._should_split(leaf):
                    yield from self._combine_components(leaf, incumbent)
                else:
                    yield from self._sweep_leaf(leaf, incumbent)
            yield

    def _should_split(self, node: Domains) -> bool:
        """Return whether `node` has several components, with too many joint fills for a sweep."""
        components = self._search.split_components(node)
        max_log_fills = math.log(self._network.settings.max_enumerated_fills)
        return len(components) > 1 and sum(map(estimate_log_fills, components)) >= max_log_fills

    def _combine_components(self, leaf: Domains, incumbent: Incumbent) -> Iterator[None]:
        # Each node, with its parent's best fill of each component, by the component's cells.
        stack: list[tuple[Domains, dict[tuple[int, ...], Ranks]]] = [(leaf.copy(), {})]
        while stack:
            node, inherited = stack.pop()
            fill, optima = node.get_best_ranks(), {}
            for component in sorted(find_components(node), key=estimate_log_fills):
                best, key = (
                    Incumbent(self._network, component.get_open_entries()),
                    (*component.cells,),
                )
                # `fill` bounds the other components, so a lower score here cannot be of use.
                best.score = (
                    incumbent.score - incumbent.evaluate_fill(fill) + best.evaluate_fill(fill)
                )
                if key in inherited and all(
                    node.words[entry] >> inherited[key][entry] & 1 for entry in best.entries
                ):
                    best.offer_fill(inherited[key])
                else:
                    yield from self.iter_steps(component, best)
                if not best.fill:
                    break
                optima[key] = best.fill
                for entry in best.entries:
                    fill[entry] = best.fill[entry]
            else:
                stack += ((child, optima) for child in _branch_on_conflict(node, fill, incumbent))
            yield

    def _sweep_leaf(self, leaf: Domains, incumbent: Incumbent) -> Iterator[None]:
        compiled.load_kernels(BOUNDED_SWEEP_MODULE, self._network.context)
        dual, entries = DualBound(leaf), leaf.get_open_entries()
        yield from (None for _ in dual.iter_bounds())
        tables = [self._network.constraints[entry].table for entry in entries]
        closed_score = incumbent.evaluate_fill(leaf.get_best_ranks()) - Incumbent(
            self._network, entries
        ).evaluate_fill(leaf.get_best_ranks())
        limit = CostLimit(dual, lambda: incumbent.score - closed_score + 1)
        search = ExhaustiveSearch(leaf, self._search.rng, partial(BoundedSweep, limit))
        for _ in search.tune_order():
            self.predicted_work = search.estimate.work
            yield
        for batch in search.iter_batches(entries):
            if len(batch) and len(fills := self._search.complete_fills(leaf, batch)):
                totals = sum(
                    table.score_array.take(fills[:, entry])
                    for entry, table in zip(entries, tables, strict=True)
                )
                incumbent.offer_fill(fills[np.argmax(totals)].tolist())
            yield


def _branch_on_conflict(node: Domains, fill: Ranks, incumbent: Incumbent) -> Iterator[Domains]:
    """Offer `fill` if it is valid. Otherwise yield `node` without and with a word that fails."""
    assigned = node.copy()
    for entry in node.get_open_entries():
        if not assigned.restrict(entry, word := 1 << fill[entry]):
            for words in (~word, word):
                if (child := node.copy()).restrict(entry, words):
                    yield child
            return
    incumbent.offer_fill(fill)
