"""Connected-subgraph enumeration with memoization: builds the ZDD one crossing word at a time.

It is fastest when few placements cross, where the sweep must keep every disconnected selection
that could still become connected. Invariant: the taken placements form one component, and a
tried candidate is unavailable to later candidates.

Only placements reachable through crossings affect the rest of a board. Branches with the same
reachable set share their nodes, and a branch with too few reachable placements is pruned.
"""

from collections.abc import Callable, Generator, Hashable
from typing import NamedTuple

from cpfill.engines.base import Work
from cpfill.engines.diagram.constraints import PlacementConstraints
from cpfill.engines.diagram.zdd import ACCEPT, CHECK_INTERVAL, REJECT, BuildTask, DiagramLimits, Zdd
from cpfill.model.bitsets import iter_members

STEP_WORK = 2  # work units per candidate
MEMO_ENTRY_BYTES = 300  # estimated memory per memo entry, excluding its bitsets


class GrowthState(NamedTuple):
    """A connected partial board."""

    taken: int
    available: int
    frontier: int  # the placements that cross a taken one
    pending: list[int]  # the consequents of unsatisfied clauses whose antecedent is taken
    armed: int  # bitset of the clauses that lack only one placement of their antecedent
    satisfied: int  # bitset of the clauses whose consequent is satisfied


class GrowthBuilder:
    """The search, for constraints with no fixed placement. It passes some boards to `on_board`."""

    def __init__(
        self,
        constraints: PlacementConstraints,
        limits: DiagramLimits,
        on_board: Callable[[int], None],
    ) -> None:
        assert constraints.crossings is not None
        self.constraints, self.crossings = constraints, constraints.crossings
        self.limits, self.on_board = limits, on_board
        self.remaining_quotas = dict(constraints.quotas)
        self.placements_by_length = {
            length: constraints.select_by_length(length) for length in constraints.quotas
        }
        # Per placement, bitsets of the clauses that have it as antecedent and as consequent.
        self.antecedent_of = [0] * len(self.crossings)
        self.consequent_of = [0] * len(self.crossings)
        for clause_index, (antecedent, consequent) in enumerate(constraints.clauses):
            for placement in iter_members(antecedent):
                self.antecedent_of[placement] |= 1 << clause_index
            for placement in iter_members(consequent):
                self.consequent_of[placement] |= 1 << clause_index
        self.zdd = Zdd(constraints.lengths, {}, 0)
        self.memo: dict[Hashable, int] = {}  # node by subproblem
        self.memo_threshold = limits.settings.memoization_threshold
        self.work = 0

    def build_zdd(self) -> BuildTask:
        clauses, free = self.constraints.clauses, self.constraints.free
        pending = [consequent for antecedent, consequent in clauses if not antecedent]
        armed = sum(
            1 << n for n, (antecedent, _) in enumerate(clauses) if antecedent.bit_count() == 1
        )
        start_placements = min(
            *pending, *self.placements_by_length.values(), free, key=int.bit_count
        )
        start = GrowthState(0, free, start_placements, pending, armed, 0)
        self.zdd.root = yield from self._expand_state(start, sum(self.remaining_quotas.values()))
        return self.zdd

    def _expand_state(self, state: GrowthState, word_count: int) -> Generator[Work, None, int]:
        """Return the node for all extensions of `state` by `word_count` words."""
        taken, available, frontier, pending, armed, satisfied = state
        constraints, remaining_quotas, node = self.constraints, self.remaining_quotas, REJECT
        candidates = frontier & available
        for consequent in pending:
            if not consequent & available & ~frontier:
                candidates = consequent & available
                break
        for placement in iter_members(candidates):
            self.work += STEP_WORK
            if self.work > CHECK_INTERVAL:
                yield Work(self._flush_work())
            bit, length = 1 << placement, constraints.lengths[placement]
            available ^= bit
            next_available = available & ~constraints.conflicts[placement]
            if remaining_quotas[length] == 1:
                next_available &= ~self.placements_by_length[length]
            antecedent_of = self.antecedent_of[placement]
            next_satisfied = satisfied | self.consequent_of[placement]
            next_pending = [consequent for consequent in pending if not consequent & bit]
            if triggered := antecedent_of & armed & ~next_satisfied:
                next_pending += [
                    constraints.clauses[clause_index].consequent
                    for clause_index in iter_members(triggered)
                ]
            if word_count == 1 and not next_pending:
                self.on_board(taken | bit)
                node = self.zdd.add_node(placement, node, ACCEPT)
            elif word_count > 1 and all(consequent & next_available for consequent in next_pending):
                next_frontier = self.crossings[placement] | (frontier if taken else 0)
                next_state = GrowthState(
                    taken | bit,
                    next_available,
                    next_frontier,
                    next_pending,
                    armed | antecedent_of,
                    next_satisfied,
                )
                remaining_quotas[length] -= 1
                use_memo = word_count > self.memo_threshold and not triggered
                child = yield from (self._expand_memoized if use_memo else self._expand_state)(
                    next_state, word_count - 1
                )
                remaining_quotas[length] += 1
                node = self.zdd.add_node(placement, node, child)
        return node

    def _expand_memoized(self, state: GrowthState, word_count: int) -> Generator[Work, None, int]:
        """Return the result of `_expand_state`, computed once per equivalent subproblem."""
        reachable = layer = state.frontier & state.available
        once = twice = 0  # clauses with one, and with two, reachable antecedent placements
        for distance in range(1, word_count + 1):
            next_layer = 0
            for placement in iter_members(layer):
                next_layer |= self.crossings[placement]
                twice |= once & self.antecedent_of[placement]
                once |= self.antecedent_of[placement]
            layer = next_layer & state.available & ~reachable
            if not layer or distance == word_count:
                break
            reachable |= layer
        self.work += reachable.bit_count() // 2
        pending = frozenset(consequent & reachable for consequent in state.pending)
        if 0 in pending or any(
            (reachable & self.placements_by_length[length]).bit_count() < quota
            for length, quota in self.remaining_quotas.items()
        ):
            return REJECT
        open_clauses = (twice | once & state.armed) & ~state.satisfied
        key = (
            reachable,
            state.frontier & reachable,
            open_clauses,
            pending,
            *self.remaining_quotas.values(),
        )
        if key not in self.memo:
            self.memo[key] = yield from self._expand_state(
                state._replace(available=reachable), word_count
            )
        return self.memo[key]

    def _flush_work(self) -> int:
        bits = 2 * len(self.crossings) + len(self.constraints.clauses)
        self.limits.check(2 * self.zdd.nbytes + len(self.memo) * (MEMO_ENTRY_BYTES + bits // 7))
        work, self.work = self.work, 0
        return work
