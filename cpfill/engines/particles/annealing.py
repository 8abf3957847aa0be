"""Simulated annealing with restarts, which finds connected boards of a large grid."""

from collections.abc import Iterator

import numpy as np

from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError, Step, Work, filter_solutions
from cpfill.engines.compiled import load_kernels
from cpfill.engines.diagram.base import PlacementEngine
from cpfill.engines.particles.graph import IntArray, PlacementGraph, build_graph
from cpfill.model.model import Solution
lazy from cpfill.engines.particles import annealing_kernel

MOVES_PER_WORD, MAX_MOVES = 1000, 150_000  # per restart
WORDS_PER_MOVE_WORK = 20  # the cluster size at which a move takes one unit of work
SCARCITY_COST = 1.5  # of a missing word, per unit of the log of its length's relative scarcity
MIN_TEMPERATURE, MAX_TEMPERATURE = 0.3, 0.8
MAX_FAILED_RESTARTS = 400  # in a row; then the complete engines get all the time


def iter_annealed_boards(
    graph: PlacementGraph, seed: int, context: SearchContext
) -> Iterator[IntArray | None]:
    """Yield, for each restart, the placements of a board or None. Boards may repeat."""
    load_kernels("cpfill.engines.particles.annealing_kernel", context)
    rng, fractions = np.random.default_rng(abs(seed)), graph.quota_fractions
    missing_costs = 1 + SCARCITY_COST * np.log(fractions / fractions.min())
    while len(graph.roots):
        context.check_deadline()
        words = np.full(len(graph.quota_indices), rng.choice(graph.roots), np.int32)
        temperature = rng.uniform(MIN_TEMPERATURE, MAX_TEMPERATURE)
        word_count = annealing_kernel.anneal_cluster(
            tuple(graph),
            missing_costs,
            words,
            temperature,
            count_moves(graph),
            int(rng.integers(1 << 32)),
        )
        yield words[:word_count] if word_count else None


def count_moves(graph: PlacementGraph) -> int:
    return min(MAX_MOVES, MOVES_PER_WORD * int(graph.quotas.sum()))


def predict_restart_work(graph: PlacementGraph) -> int:
    return (
        count_moves(graph)
        * (WORDS_PER_MOVE_WORK + int(graph.quotas.sum()))
        // (2 * WORDS_PER_MOVE_WORK)
    )


class AnnealingEngine(PlacementEngine):
    """An incomplete engine for connected boards: it falls back, and is never exhausted."""

    name = "annealing"

    def iter_solutions(self) -> Iterator[Solution]:
        return filter_solutions(self.iter_steps())

    def iter_steps(self) -> Iterator[Step[Solution]]:
        graph, order = build_graph(self)
        seen, failure_count = set(), 0
        for words in iter_annealed_boards(graph, self.seed, self.context):
            failure_count += 1
            if words is not None and frozenset(words) not in seen:
                seen.add(frozenset(words))
                failure_count = 0
                yield [self.placements[order[word]] for word in words]
            elif failure_count == MAX_FAILED_RESTARTS:
                break
            yield Work(predict_restart_work(graph))
        raise EngineFallbackError("annealing finds no further board")
