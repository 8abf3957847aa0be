"""Frontier-based ZDD construction: one sweep over the placements, merging equal states.

States contain no word counts, which would multiply their number. Each is annotated with the
support of the paths that reach it, so a branch is pruned once all those paths have exhausted a
quota. This keeps the ZDD small for a large grid with small quotas.
"""

from array import array
from collections.abc import Hashable, Sequence
from itertools import islice
from typing import Protocol

from cpfill.engines.base import Work
from cpfill.engines.diagram.bounds import bound_state_count
from cpfill.engines.diagram.constraints import PlacementConstraints
from cpfill.engines.diagram.counting import PolynomialLayout, count_terms, select_quotas
from cpfill.engines.diagram.ordering import choose_order
from cpfill.engines.diagram.states import ConnectedStates, StateMasks, UnconnectedStates
from cpfill.engines.diagram.zdd import ACCEPT, CHECK_INTERVAL, REJECT, BuildTask, DiagramLimits, Zdd

MAX_SUPPORT_TERMS = 1024  # so that a support is no larger than a state
PENDING_STATE_BYTES = 170  # estimated memory, excluding the state's bits and support
EXPANDED_STATE_BYTES = 40  # estimated memory, including the state's ZDD node
MAX_NODE_WORK = 10  # cap on the relative cost of a node with a long polynomial


class StateSpace[State: Hashable](Protocol):
    """A state representation from `states`. A state's level is the bit of its next decision."""

    start: State
    end: State
    state_bytes: int
    state_work: int

    def get_level(self, state: State, /) -> int: ...

    def advance_states(
        self, states: list[State], masks: Sequence[int], placement: int, taken: bool, /
    ) -> list[State]: ...


def build_by_sweep(constraints: PlacementConstraints, limits: DiagramLimits) -> BuildTask:
    # More terms make each node costlier to count, which justifies a longer search for an order.
    node_work = max(1, min(count_terms(constraints.quotas) // MAX_SUPPORT_TERMS, MAX_NODE_WORK))
    order = yield from choose_order(constraints, limits, node_work)
    limits.check(bound_state_count(constraints, order) * PENDING_STATE_BYTES)
    state_masks = StateMasks(constraints, order, limits)
    if constraints.crossings is None:
        return (
            yield from SweepBuilder(
                constraints, state_masks, UnconnectedStates(state_masks)
            ).build_zdd(order, limits)
        )
    connected = ConnectedStates(state_masks, constraints)
    return (yield from SweepBuilder(constraints, state_masks, connected).build_zdd(order, limits))


class SweepBuilder[State: Hashable]:
    """Assigns an ID to each new state, and keeps it in the bucket of its next decision."""

    def __init__(
        self, constraints: PlacementConstraints, state_masks: StateMasks, space: StateSpace[State]
    ) -> None:
        self.constraints, self.state_masks, self.space = constraints, state_masks, space
        quotas = constraints.quotas
        tightest = sorted(
            quotas, key=lambda n: quotas[n] / (1 + constraints.select_by_length(n).bit_count())
        )
        self.layout = PolynomialLayout(
            select_quotas(quotas, tightest, MAX_SUPPORT_TERMS), constraints.lengths
        )
        self.buckets: list[dict[State, int] | None] = [None] * (state_masks.failed.bit_length() + 1)
        for bit in state_masks.bits:
            self.buckets[bit.bit_length()] = {}
        self.buckets[0] = {space.end: ACCEPT}
        self.supports = [0, 0]
        self.transitions: list[tuple[int, Sequence[int], Sequence[int], Sequence[int]]] = []

    def build_zdd(self, order: Sequence[int], limits: DiagramLimits) -> BuildTask:
        (root,) = self._intern_states([self.space.start], [1])
        pending_bytes = PENDING_STATE_BYTES + self.space.state_bytes + self.layout.term_count // 8
        expanded_count = 0
        for placement in order:
            level = self.state_masks.bits[placement].bit_length()
            bucket, self.buckets[level] = self.buckets[level] or {}, None
            states, state_ids = iter(bucket), iter(bucket.values())
            while chunk := list(islice(states, CHECK_INTERVAL)):
                self._expand_states(placement, chunk, array("i", islice(state_ids, CHECK_INTERVAL)))
                limits.check(
                    expanded_count * EXPANDED_STATE_BYTES
                    + (len(self.supports) - expanded_count) * pending_bytes
                )
                yield Work(len(chunk) * self.space.state_work)
            expanded_count += len(bucket)
        return self._reduce_to_zdd(root, limits)

    def _expand_states(self, placement: int, states: list[State], state_ids: Sequence[int]) -> None:
        state_masks, advance = self.state_masks, self.space.advance_states
        quota_mask, shift = self.layout.multipliers[placement]
        supports = [self.supports[state_id] for state_id in state_ids]
        for state_id in state_ids:
            self.supports[state_id] = 0
        masks = [state_masks.after_skip[placement]] * len(states)
        skips = self._intern_states(advance(states, masks, placement, False), supports)
        supports = [(support & quota_mask) << shift for support in supports]
        take_mask = state_masks.after_take[placement]
        last_take_mask = state_masks.after_last_of_length[placement]
        masks = [take_mask if support & quota_mask else last_take_mask for support in supports]
        takes = self._intern_states(advance(states, masks, placement, True), supports)
        self.transitions.append((placement, state_ids, skips, takes))

    def _intern_states(self, states: list[State], supports: list[int]) -> Sequence[int]:
        """Return the ID of each state, and merge `supports` into the stored supports."""
        buckets, stored_supports, state_ids = self.buckets, self.supports, []
        next_id = len(stored_supports)
        for state, level, support in zip(
            states, map(self.space.get_level, states), supports, strict=True
        ):
            bucket = buckets[level]
            if bucket is None or not support:
                state_ids.append(REJECT)
                continue
            state_id = bucket.setdefault(state, next_id)
            if state_id == next_id:
                stored_supports.append(support)
                next_id += 1
            else:
                stored_supports[state_id] |= support
            state_ids.append(state_id)
        return array("i", state_ids)

    def _reduce_to_zdd(self, root: int, limits: DiagramLimits) -> Zdd:
        """Create the nodes bottom-up, which removes dead ends and merges equal nodes."""
        zdd = Zdd(self.constraints.lengths, self.constraints.quotas, self.constraints.fixed)
        nodes = array("i", [REJECT]) * len(self.supports)
        nodes[ACCEPT] = ACCEPT
        while self.transitions:
            limits.check()
            placement, state_ids, skips, takes = self.transitions.pop()
            for state_id, skip, take in zip(state_ids, skips, takes, strict=True):
                nodes[state_id] = zdd.add_node(placement, nodes[skip], nodes[take])
        zdd.root = nodes[root]
        return zdd
