"""Stochastic local search for large grids whose quotas are near the maximum.

Such a puzzle is too large for the ZDD and too tight for a SAT solver. A move adds a placement
and removes those that conflict with it. It is accepted if the word count does not fall, and with
a small probability if it falls by one. Invariant: the taken placements violate no constraint,
but may be below the quotas.
"""

from collections.abc import Iterator
from random import Random

from cpfill.engines.diagram.constraints import Implication, PlacementConstraints
from cpfill.engines.diagram.zdd import DiagramLimits
from cpfill.model.bitsets import iter_members

MOVES_PER_STEP, LOCAL_SEARCH_STEP_WORK = 2000, 5000  # about two milliseconds
DOWNHILL_PROBABILITY = 0.003  # of accepting a move that loses one word


def run_local_search(
    constraints: PlacementConstraints, rng: Random, limits: DiagramLimits
) -> Iterator[int]:
    """Yield a board or 0 after every MOVES_PER_STEP moves, indefinitely.

    Yields nothing unless every violated constraint can be repaired by removing placements.
    """
    only_pairs = all(antecedent.bit_count() == 2 for antecedent, _ in constraints.clauses)
    if not only_pairs or constraints.crossings is not None or not constraints.free:
        return
    lengths, conflicts, quotas = constraints.lengths, constraints.conflicts, constraints.quotas
    placements_by_length = {length: constraints.select_by_length(length) for length in quotas}
    clauses_by_placement: list[list[Implication]] = [[] for _ in lengths]
    for clause in constraints.clauses:
        for placement in iter_members(clause.antecedent | clause.consequent):
            clauses_by_placement[placement].append(clause)

    def repair_clauses(taken: int, changed: int, protected: int) -> int:
        """Remove one antecedent placement from each violated clause."""
        while changed:
            placement = changed.bit_length() - 1
            changed ^= 1 << placement
            for antecedent, consequent in clauses_by_placement[placement]:
                if taken & antecedent == antecedent and not taken & consequent:
                    removed = 1 << (antecedent & ~protected).bit_length() - 1
                    taken, changed = taken ^ removed, changed | removed
        return taken

    taken, word_count, free = 0, sum(quotas.values()), list(iter_members(constraints.free))
    while True:
        limits.check()
        board = 0
        for placement in rng.choices(free, k=MOVES_PER_STEP):
            bit, conflicting = 1 << placement, conflicts[placement] & taken
            allow_downhill = rng.random() < DOWNHILL_PROBABILITY
            if taken & bit or conflicting.bit_count() > 1 + allow_downhill:
                continue
            candidate = repair_clauses(taken ^ conflicting | bit, conflicting | bit, bit)
            length = lengths[placement]
            if (candidate & placements_by_length[length]).bit_count() > quotas[length]:
                surplus = 1 << rng.choice(
                    list(iter_members(candidate & placements_by_length[length]))
                )
                candidate = repair_clauses(candidate ^ surplus, surplus, 0)
            if candidate.bit_count() + allow_downhill >= taken.bit_count():
                taken = candidate
                board = taken if taken.bit_count() == word_count else board
        yield board
