"""Depth-first search over conflict bitsets, in which the last word is a bitset of candidates.

Invariant: a tried candidate is unavailable to later candidates, so each board is reached once.
Under the connectivity rule, each word after the first crosses a taken word (Redelmeier's method).
"""

from collections.abc import Iterator
from itertools import chain
from random import Random
from typing import NamedTuple

from cpfill.engines.base import Work
from cpfill.engines.bitset.cost import PAIR_WORK, STATE_WORK
from cpfill.engines.diagram.constraints import PlacementConstraints
from cpfill.engines.diagram.zdd import CHECK_INTERVAL, DiagramLimits
from cpfill.model.bitsets import iter_members


class BoardGroup(NamedTuple):
    """The boards made of `taken`, one of `placements`, and one of that one's `completions`."""

    taken: int
    placements: list[int]
    completions: list[int]

    def count_boards(self) -> int:
        return sum(map(int.bit_count, self.completions))

    def iter_boards(self) -> Iterator[int]:
        for placement, completions in zip(self.placements, self.completions, strict=True):
            prefix = self.taken | 1 << placement
            yield from (prefix | 1 << last for last in iter_members(completions))

    def get_board(self, rank: int) -> int:
        """Return the board at index `rank` of `iter_boards`."""
        for placement, completions in zip(self.placements, self.completions, strict=True):
            if rank < completions.bit_count():
                return self.taken | 1 << placement | 1 << [*iter_members(completions)][rank]
            rank -= completions.bit_count()
        raise IndexError(rank)


class SearchState(NamedTuple):
    """A partial board. The sets are bitsets of placements."""

    taken: int
    available: int
    frontier: int  # those that may be taken next, if available
    triggers: int  # those that would complete the antecedent of a clause
    related: int  # those whose clauses a taken one satisfies, or that satisfy one of its clauses
    pending: list[int]  # the consequents of unsatisfied clauses whose antecedent is taken
    word_count: int  # the words that remain to be taken


class BitsetSearch:
    """The search, for constraints with no fixed placement. `seed` varies the order of boards."""

    def __init__(self, constraints: PlacementConstraints, limits: DiagramLimits, seed: int) -> None:
        self._constraints, self._limits, self._seed = constraints, limits, seed
        self._clauses = constraints.clauses_by_placement
        self._quota_groups = {
            length: constraints.select_by_length(length)
            for length in sorted(constraints.quotas, reverse=True)
        }
        self._triggers, self._related = [0] * len(self._clauses), [0] * len(self._clauses)
        self._unit_triggers = 0
        for placement, clauses in enumerate(self._clauses):
            for others, consequent in clauses:
                self._triggers[placement] |= others
                self._related[placement] |= consequent
                self._unit_triggers |= 0 if others else 1 << placement
                for member in iter_members(consequent):
                    self._related[member] |= 1 << placement
        # Per placement, the lower ones that neither conflict nor share a clause's antecedent.
        self._independent = [
            (1 << placement) - 1 & ~(conflicts | self._triggers[placement])
            for placement, conflicts in enumerate(constraints.conflicts)
        ]

    def iter_groups(self) -> Iterator[BoardGroup | Work]:
        """Yield disjoint groups that contain every board, and reports of the work."""
        constraints, rng, work = self._constraints, Random(self._seed), 0
        pending = [consequent for antecedent, consequent in constraints.clauses if not antecedent]
        free, word_count = constraints.free, sum(constraints.quotas.values())
        root = SearchState(0, free, free, self._unit_triggers, 0, pending, word_count)
        if word_count == 1:
            placements = list(iter_members(self._find_last_words(root)))
            yield BoardGroup(0, placements, [1 << placement for placement in placements])
            return
        stack = [self._expand_state(root, rng)]
        while stack:
            item = next(stack[-1], None)
            work += STATE_WORK
            if item is None:
                stack.pop()
            elif isinstance(item, BoardGroup):
                work += PAIR_WORK * len(item.placements)
                yield item
            elif item.word_count > 1:
                stack.append(self._expand_state(item, rng))
            elif completions := self._find_last_words(item):
                yield BoardGroup(item.taken, [item.taken.bit_length() - 1], [completions])
            if work > CHECK_INTERVAL:
                self._limits.check()
                yield Work(work)
                work = 0

    def _expand_state(self, state: SearchState, rng: Random) -> Iterator[SearchState | BoardGroup]:
        """Yield states and groups that partition the boards which extend `state`."""
        taken, available, quotas = state.taken, state.available, self._constraints.quotas
        choices = [consequent & available for consequent in state.pending]
        open_groups = [group for group in self._quota_groups.values() if group & available]
        if 0 in choices or any(
            (group & (available | taken)).bit_count() < quotas[length]
            for length, group in self._quota_groups.items()
        ):
            return
        independent = 0
        if self._constraints.crossings is not None:
            choices = [choice for choice in choices + open_groups if not choice & ~state.frontier]
            candidates = min([*choices, state.frontier], key=int.bit_count) & available
        else:
            candidates = min(choices, key=int.bit_count, default=open_groups[0]) & available
            if state.word_count == 2 and not choices:
                independent = candidates & ~(state.triggers | state.related)
        lower_bits = (1 << rng.randint(0, len(self._clauses))) - 1 if self._seed else 0
        candidates ^= independent
        first = candidates & lower_bits
        for placement in chain(iter_members(first), iter_members(candidates ^ first)):
            available ^= 1 << placement
            yield self._take_placement(state, placement, available)
        if independent:
            # Such a placement shares no clause with a taken one, so the valid last words are the
            # same with and without it, apart from its own conflicts and triggers.
            last_group = available & open_groups[-1]
            last_words = self._find_last_words(state._replace(available=last_group))
            placements = list(iter_members(independent))
            yield BoardGroup(
                taken, placements, [last_words & self._independent[p] for p in placements]
            )

    def _take_placement(self, state: SearchState, placement: int, available: int) -> SearchState:
        constraints, bit = self._constraints, 1 << placement
        taken, length, frontier = state.taken | bit, constraints.lengths[placement], state.frontier
        available &= ~constraints.conflicts[placement]
        if (taken & self._quota_groups[length]).bit_count() == constraints.quotas[length]:
            available &= ~self._quota_groups[length]
        if constraints.crossings is not None:
            frontier = constraints.crossings[placement] | (frontier if state.taken else 0)
        pending = [consequent for consequent in state.pending if not consequent & bit]
        if state.triggers & bit:
            pending += self._list_triggered(placement, taken)
        triggers = state.triggers | self._triggers[placement]
        related = state.related | self._related[placement]
        return SearchState(
            taken, available, frontier, triggers, related, pending, state.word_count - 1
        )

    def _list_triggered(self, placement: int, taken: int) -> list[int]:
        """Return the consequents that taking `placement` leaves unsatisfied."""
        return [
            consequent
            for others, consequent in self._clauses[placement]
            if others & taken == others and not consequent & taken
        ]

    def _find_last_words(self, state: SearchState) -> int:
        """Return the placements that, added to `state`, leave no clause unsatisfied."""
        candidates = state.available & state.frontier
        for consequent in state.pending:
            candidates &= consequent
        last_words = candidates & ~state.triggers
        for placement in iter_members(candidates & state.triggers & state.related):
            if not self._list_triggered(placement, state.taken):
                last_words |= 1 << placement
        return last_words
