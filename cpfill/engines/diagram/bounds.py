"""Lower bounds on the sweep's states and on the boards, for puzzles too large to count.

The state bound aborts a sweep before it exhausts memory. The board bound shows that enumeration
would not finish either. Both apply only without the connectivity rule.
"""

import math
from collections import Counter
from collections.abc import Sequence

from cpfill.engines.diagram.constraints import PlacementConstraints
from cpfill.engines.diagram.ordering import compute_neighbours
from cpfill.model.bitsets import iter_members, to_bitset

PREFIX_COUNT = 8  # states are bounded after each such fraction of the order


def bound_state_count(constraints: PlacementConstraints, order: Sequence[int]) -> int:
    """Return a lower bound on the peak number of states of a sweep in `order`."""
    if constraints.crossings is not None or not all(
        antecedent for antecedent, _ in constraints.clauses
    ):
        return 0
    prefix_lengths = (len(order) * index // PREFIX_COUNT for index in range(1, PREFIX_COUNT))
    return max(_bound_states_after(order[:index], constraints) for index in prefix_lengths)


def _bound_states_after(decided: Sequence[int], constraints: PlacementConstraints) -> int:
    """Return a lower bound on the number of states once `decided` are decided.

    Chooses mutually compatible placements, each of which alone excludes some undecided placement
    (its witness). Every subset of them within the quotas then gives a distinct state.
    """
    conflicts, undecided = constraints.conflicts, constraints.free & ~to_bitset(decided)
    chosen = witnesses = excluded = 0
    for placement in sorted(decided, key=lambda p: (conflicts[p] & undecided).bit_count()):
        own_witnesses = conflicts[placement] & undecided & ~excluded
        extended = chosen | 1 << placement
        if (
            own_witnesses
            and not conflicts[placement] & (chosen | witnesses)
            and all(antecedent & ~extended for antecedent, _ in constraints.clauses)
        ):
            chosen, excluded = extended, excluded | conflicts[placement]
            witnesses |= own_witnesses & -own_witnesses
    count_by_length = Counter(constraints.lengths[placement] for placement in iter_members(chosen))
    return math.prod(
        sum(
            math.comb(placement_count, taken_count)
            for taken_count in range(constraints.quotas[length])
        )
        for length, placement_count in count_by_length.items()
    )


def restrict_to_groups(constraints: PlacementConstraints, max_size: int) -> PlacementConstraints:
    """Keep only small, independent groups of placements, which gives a subset of the boards."""
    neighbours, kept = compute_neighbours(constraints), 0
    groups: list[int] = []
    scarce_first = sorted(
        iter_members(constraints.free),
        key=lambda p: (-constraints.lengths[p], neighbours[p].bit_count()),
    )
    for placement in scarce_first:
        merged = sum(group for group in groups if group & neighbours[placement]) | 1 << placement
        if merged.bit_count() <= max_size:
            groups = [*(group for group in groups if not group & merged), merged]
            kept |= merged
    return constraints.assign_placements(0, constraints.free & ~kept)
