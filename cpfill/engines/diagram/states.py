"""Frontier states: the effect of the decided placements on the undecided ones.

A state is an int with a bit per available placement and a bit per unsatisfied clause. Earlier
placements have higher bits, and a clause's bit is just below that of its last placement. So the
highest set bit is the next decision or a violated clause, a decision only clears bits, and 0 is
a complete board.
"""

from collections import defaultdict
from collections.abc import Sequence

from cpfill.engines.diagram.constraints import Implication, PlacementConstraints
from cpfill.engines.diagram.zdd import DiagramLimits
from cpfill.model.bitsets import compute_union, iter_members


class StateMasks:
    """The bit layout of a state and, per placement, masks of the bits that each decision keeps."""

    def __init__(
        self, constraints: PlacementConstraints, order: Sequence[int], limits: DiagramLimits
    ) -> None:
        placement_count = len(constraints.lengths)
        self.bits = [0] * placement_count
        skip_clears, take_clears = [0] * placement_count, [0] * placement_count
        bit, clauses_by_last_placement = 1, group_by_last_placement(constraints.clauses, order)
        for placement in reversed(order):
            for antecedent, consequent in clauses_by_last_placement[placement]:
                for other in iter_members(antecedent):
                    skip_clears[other] |= bit
                for other in iter_members(consequent):
                    take_clears[other] |= bit
                bit <<= 1
            self.bits[placement] = bit
            skip_clears[placement] |= bit
            bit <<= 1
        self.failed = bit  # an infeasible state
        self.start = self.failed if clauses_by_last_placement[-1] else bit - 1

        self.after_skip = [~bits for bits in skip_clears]
        self.after_take = [0] * placement_count
        # after a take that exhausts the length's quota
        self.after_last_of_length = [0] * placement_count
        self.after_last = [0] * placement_count  # after a take that completes the board
        later, later_clears, later_clears_by_length = 0, 0, defaultdict[int, int](int)
        for placement in reversed(order):
            limits.check(placement_count * bit.bit_length() * 7 // 8)
            length = constraints.lengths[placement]
            cleared = take_clears[placement] | self.bits[placement]
            cleared |= compute_union(skip_clears, constraints.conflicts[placement] & later)
            self.after_take[placement] = ~cleared
            self.after_last_of_length[placement] = ~(cleared | later_clears_by_length[length])
            self.after_last[placement] = ~later_clears
            later |= 1 << placement
            later_clears |= skip_clears[placement]
            later_clears_by_length[length] |= skip_clears[placement]


def group_by_last_placement(
    clauses: Sequence[Implication], order: Sequence[int]
) -> dict[int, list[Implication]]:
    """Group `clauses` by their last placement in `order`. The empty clause has key -1."""
    position = {placement: index for index, placement in enumerate(order)}
    clauses_by_last_placement = defaultdict(list)
    for clause in clauses:
        last = max(
            iter_members(clause.antecedent | clause.consequent),
            key=position.__getitem__,
            default=-1,
        )
        clauses_by_last_placement[last].append(clause)
    return clauses_by_last_placement


class UnconnectedStates:
    """The state space without the connectivity rule: a state is one int."""

    get_level = staticmethod(int.bit_length)
    end = 0
    state_work = 2

    def __init__(self, state_masks: StateMasks) -> None:
        self.start = state_masks.start
        self.state_bytes = state_masks.failed.bit_length() // 7

    def advance_states(
        self, states: list[int], masks: Sequence[int], _: int, __: bool
    ) -> list[int]:
        return list(map(int.__and__, states, masks, strict=False))


ConnectedState = tuple[int, ...]


class ConnectedStates:
    """The state space with the connectivity rule: the state's int, then an int per component.

    A component is represented by the bits of the available placements that cross it. A component
    with none cannot grow, so it must be the whole board.
    """

    end: ConnectedState = (0,)
    state_work = 4

    def __init__(self, state_masks: StateMasks, constraints: PlacementConstraints) -> None:
        assert constraints.crossings is not None
        self.state_masks = state_masks
        self.crossings = [
            compute_union(state_masks.bits, others) for others in constraints.crossings
        ]
        boundaries = [
            compute_union(state_masks.bits, boundary)
            for _, boundary in constraints.iter_components(constraints.fixed)
        ]
        self.start: ConnectedState = (state_masks.start, *sorted(boundaries))
        if len(boundaries) > 1 and not all(boundaries):
            self.start = (state_masks.failed,)
        elif not state_masks.start:
            self.start = self.end
        self.state_bytes = 50 + (4 + len(boundaries)) * (40 + state_masks.failed.bit_length() // 7)

    @staticmethod
    def get_level(state: ConnectedState) -> int:
        return state[0].bit_length()

    def advance_states(
        self, states: list[ConnectedState], masks: Sequence[int], placement: int, taken: bool
    ) -> list[ConnectedState]:
        bit, crossings = self.state_masks.bits[placement], self.crossings[placement]
        failed, results = (self.state_masks.failed,), []
        for (bits, *components), mask in zip(states, masks, strict=True):
            bits &= mask
            if taken:
                merged = crossings
                for component in components:
                    if component & bit:
                        merged |= component
                components = [component & bits for component in components if not component & bit]
                components.append(merged & bits)
            else:
                components = [component & bits for component in components]
            if all(components):
                components.sort()
                results.append((bits, *components))
            elif len(components) > 1 or bits & self.state_masks.after_last[placement]:
                results.append(failed)
            else:
                results.append(self.end)
        return results
