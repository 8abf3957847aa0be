"""Minimal-change search: iterative deepening branch and bound, then large neighbourhood search.

It minimizes the number of entries that differ from an old fill, then the loss of `ScoreUtility`. A
slot is undecided while its domain holds its old word and others. Propagation stops at undecided
slots, so the work is local to the change whatever the grid size. The search branches on the
undecided slots that cross a changed slot: each keeps its word, or changes too.

Iterative deepening on the number of changes finds the exact minimum while it is small. Otherwise
the table engine fills a growing area, and the same branch and bound then restores old words, one
neighbourhood at a time. Limits are in `ConstraintNetwork.work`, so the seed determines every
result.
"""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError
from cpfill.engines.table.engine import TableEngine
from cpfill.engines.table.network import ConstraintNetwork, Ranks
from cpfill.engines.table.propagation import Domains
from cpfill.engines.table.score_utility import ScoreUtility
from cpfill.engines.table.settings import DEFAULT_SETTINGS, TableSettings
from cpfill.engines.table.tree import Branch, search_depth_first
from cpfill.errors import OutOfTime
from cpfill.model.bitsets import get_lowest_member
from cpfill.model.lexicon import BLANK
from cpfill.model.model import Model, Solution

# Work limits in `iter_alternatives`: for iterative deepening, and for restoring old words.
ALTERNATIVES_WORK, ALTERNATIVE_RESTORE_WORK = 500_000, 10_000
NEIGHBOURHOOD_WORK = 12_000  # work limit for one neighbourhood
NEIGHBOURHOOD_RADII = (1, 4)  # in cells
NODE_WORK = 12  # work per changed slot at each node
AREA_FAILURE_LIMIT = 3  # beam failures allowed before the area grows
AREA_GROWTH = 1.05  # factor by which the area's slot count grows
MIN_GAIN_PER_CHANGE = 3  # score gain that justifies one changed entry
MAX_REJECTIONS = 30  # consecutive fills that `find_rejected_slot` may reject


class RevisedFill(NamedTuple):
    change_count: int
    score_loss: float  # total value of the old words minus that of the new words
    fill: Ranks


class LocalDomains(Domains):
    """Domains whose propagation stops at undecided slots.

    `old_bits` holds, for each slot, the bitset of its old word, or 0.
    """

    def __init__(self, network: ConstraintNetwork, old_bits: list[int]) -> None:
        model = network.model
        words = [model.get_domain(slot) for slot in network.slots]
        super().__init__(network, words, [symbols & ~BLANK for symbols in model.symbols])
        self.old_bits = old_bits

    def propagate_root(self) -> bool:
        return self._propagate(enumerate(self.words), revise_all=True)

    def is_undecided(self, slot: int) -> bool:
        words, old_bit = self.words[slot], self.old_bits[slot]
        return words != old_bit and bool(words & old_bit)

    def _revise_slot(self, slot: int) -> None:
        if not self.is_undecided(slot):
            super()._revise_slot(slot)


class MinimalChangeSearch:
    """Finds fills that differ little from `old_words`, which has a word or "" for each slot.

    `find_rejected_slot` rejects a fill by returning a slot whose word must change.
    """

    def __init__(
        self,
        model: Model,
        old_words: Sequence[str],
        context: SearchContext,
        seed: int = 0,
        find_rejected_slot: Callable[[Solution], int | None] = lambda _: None,
        settings: TableSettings = DEFAULT_SETTINGS,
    ) -> None:
        self._network = network = ConstraintNetwork(model, context, settings)
        self._rng, self._find_rejected_slot = random.Random(seed), find_rejected_slot
        self._tables = [table for table, _ in network.constraints]
        self._evaluate_score: Callable[[float], float] = ScoreUtility(self._tables).evaluate
        # The slots after the entries are boundary slots, which have no old word.
        boundary_count = len(network.slots) - network.entry_count
        self._old_words = old_words = [*old_words, *[""] * boundary_count]
        bits = [
            table.to_bitset([word]) for table, word in zip(self._tables, old_words, strict=True)
        ]
        self._old_ranks = [bit.bit_length() - 1 for bit in bits[: network.entry_count]]
        self._domains = LocalDomains(network, bits)
        self._drop_conflicting_old_words()
        self._is_consistent = self._domains.propagate_root()
        self._bound = (0, math.inf)  # exclusive upper bound on (change_count, score_loss)

    def find_closest(self) -> Solution | None:
        """Return the closest fill found, or None if there is no fill."""
        if not self._is_consistent:
            return None
        revised = self._search_exact() or self._search_approximate(
            self._network.settings.restore_work
        )
        return revised and self._network.to_solution(revised.fill)

    def find_exact(self) -> Solution | None:
        """Return the closest fill if it needs few changes. None does not prove infeasibility."""
        revised = self._search_exact() if self._is_consistent else None
        return revised and self._network.to_solution(revised.fill)

    def iter_alternatives(self, slot: int) -> Iterator[Solution]:
        """Yield a close fill for each feasible word of `slot`, roughly by increasing changes."""
        domains, table = self._domains, self._tables[slot]
        work_limit, unused = self._network.work + ALTERNATIVES_WORK, table.all_words

        def prune() -> bool:
            return domains.restrict(slot, unused)

        for max_changes in range(1, self._network.entry_count + 1):
            if not self._is_consistent or self._network.work >= work_limit:
                break
            self._bound, level = (max_changes, math.inf), []
            for revised in self._iter_fills(work_limit, prune):
                level.append(revised)
                unused &= ~(1 << revised.fill[slot])
            level.sort(
                key=lambda revised: (revised.change_count, -table.scores[revised.fill[slot]])
            )
            yield from (self._network.to_solution(revised.fill) for revised in level)
            self._is_consistent = prune()
        while self._is_consistent and (other := self._search_approximate(ALTERNATIVE_RESTORE_WORK)):
            yield self._network.to_solution(other.fill)
            self._network.context.check_deadline()  # the restoration may have timed out
            self._is_consistent = domains.restrict(slot, ~(1 << other.fill[slot]))

    def find_improvement(self, slot: int, max_changes: int) -> Solution | None:
        """Return a fill within `max_changes` that scores higher, both in `slot` and in total."""
        domains, table = self._domains, self._tables[slot]
        trail_length, best = len(domains.trail), None
        self._evaluate_score = float  # an improvement must raise the mean, not the utility
        higher_scoring = table.select_by_min_score(table.scores[self._old_ranks[slot]] + 1)
        if self._is_consistent and domains.restrict(slot, higher_scoring):
            self._bound = max_changes, 1 - MIN_GAIN_PER_CHANGE * max_changes
            for revised in self._iter_fills(self._network.work + NEIGHBOURHOOD_WORK * max_changes):
                if -revised.score_loss >= MIN_GAIN_PER_CHANGE * revised.change_count:
                    best, self._bound = revised, revised[:2]
        domains.undo(trail_length)
        return best and self._network.to_solution(best.fill)

    def _drop_conflicting_old_words(self) -> None:
        """Mark the second of two mutually exclusive old words as changed.

        The word stays in its slot's domain, because the first may be the only one that can change.
        """
        exclusions, domains = self._network.exclusions, self._domains
        used_groups: set[object] = set()
        for slot, word in enumerate(self._old_words):
            if word and domains.words[slot] & domains.old_bits[slot]:
                groups = {*exclusions.get_group_ids(word), word if exclusions.distinct else (slot,)}
                if used_groups.isdisjoint(groups):
                    used_groups |= groups
                else:
                    domains.old_bits[slot] = 0

    def _search_exact(self) -> RevisedFill | None:
        """Return the best fill with the fewest changes, or None if that exceeds the work limit."""
        work_limit = self._network.work + self._network.settings.exact_revision_work
        for max_changes in range(len(self._get_changed_slots()), self._network.entry_count + 1):
            self._bound = max_changes, math.inf
            if (revised := self._find_best(work_limit)) or self._network.work >= work_limit:
                return revised
        return None

    def _get_changed_slots(self) -> list[int]:
        words, old_bits = self._domains.words, self._domains.old_bits
        return [
            slot for slot in range(self._network.entry_count) if not words[slot] & old_bits[slot]
        ]

    def _find_best(self, work_limit: float) -> RevisedFill | None:
        """Return the best fill within the bound that is found before `work_limit`."""
        best = None
        for best in self._iter_fills(work_limit):
            self._bound = best[:2]
        return best

    def _iter_fills(
        self, work_limit: float, prune: Callable[[], bool] = lambda: True
    ) -> Iterator[RevisedFill]:
        """Yield the fills within the bound, depth first. `prune` may narrow each node's domains."""

        def evaluate_node() -> dict[int, list[int]] | None:
            return self._apply_bound() if prune() else None

        domains = self._domains
        for changed in search_depth_first(domains, evaluate_node, self._select_branch, work_limit):
            if changed is not None:
                fill = self._old_ranks.copy()
                for slot in changed:
                    fill[slot] = get_lowest_member(domains.words[slot])
                if self._find_rejected_slot(self._network.to_solution(fill)) is None:
                    yield self._evaluate_fill(fill)

    def _apply_bound(self) -> dict[int, list[int]] | None:
        """Prune by the bound, and map each changed slot to its undecided crossing slots.

        Return None if no fill below this node can be within the bound.
        """
        domains, (max_changes, loss) = self._domains, self._bound
        words = domains.words
        changed = self._get_changed_slots()
        self._network.work += NODE_WORK * (1 + len(changed))
        spare_changes = max_changes - len(changed)
        if spare_changes < 0:
            return None
        if (
            not spare_changes
            and sum(self._get_score_loss(slot, get_lowest_member(words[slot])) for slot in changed)
            >= loss
        ):
            return None
        crossing_slots, counted, required_changes = {}, set[int](), 0
        for slot in changed:
            crossing_slots[slot], words_by_changes = self._group_by_induced_changes(
                slot, spare_changes
            )
            if not words_by_changes[-1]:
                return None
            if words_by_changes[-1] != words[slot]:
                return self._apply_bound() if domains.restrict(slot, words_by_changes[-1]) else None
            if not words_by_changes[0] and counted.isdisjoint(crossing_slots[slot]):
                counted.update(crossing_slots[slot])
                required_changes += words_by_changes.count(0)
        return crossing_slots if required_changes <= spare_changes else None

    def _group_by_induced_changes(self, slot: int, max_changes: int) -> tuple[list[int], list[int]]:
        """Return the undecided slots that cross `slot`, and its words by induced changes.

        Element n of the second list is the bitset of the words that change at most n of those
        slots, for n up to `max_changes`.
        """
        domains, network = self._domains, self._network
        table, cells = network.constraints[slot]
        crossing_slots, words_by_changes = [], [domains.words[slot]]
        for position, cell in cells:
            if not domains.letters[cell] & (domains.letters[cell] - 1):
                continue
            for other, other_position in network.crossing[cell]:
                if (word := self._old_words[other]) and domains.is_undecided(other):
                    crossing_slots.append(other)
                    matching = table.index[position][
                        network.model.lexicon.symbol_by_letter[word[other_position]]
                    ]
                    fewer = [0, *words_by_changes]
                    words_by_changes = [
                        exact_words & matching | fewer_words
                        for exact_words, fewer_words in zip(
                            [*words_by_changes, 0], fewer, strict=True
                        )
                    ]
                    del words_by_changes[max_changes + 1 :]
        return crossing_slots, words_by_changes

    def _select_branch(self, changed: dict[int, list[int]]) -> Branch | None:
        """Return a slot and the word to try first, as a bitset, or None if the node is a fill."""
        words = self._domains.words
        sizes = {slot: words[slot].bit_count() for slot in changed}
        if bordering := [slot for slot in changed if changed[slot]]:
            crossing_slot = max(
                changed[min(bordering, key=sizes.__getitem__)],
                key=lambda slot: self._tables[slot].length,
            )
            return crossing_slot, self._domains.old_bits[crossing_slot]
        if open_slots := [slot for slot in changed if sizes[slot] > 1]:
            slot = min(open_slots, key=sizes.__getitem__)
            return slot, words[slot] & -words[slot]
        return self._find_boundary_branch()

    def _find_boundary_branch(self) -> Branch | None:
        """Return an undecided slot and its old word, if the old words wipe out a boundary slot.

        Propagation stops at undecided slots, so their letters have not reached the boundary slots.
        """
        domains, network = self._domains, self._network
        symbol = network.model.lexicon.symbol_by_letter
        for boundary_slot in range(network.entry_count, len(network.slots)):
            (table, cells), words = network.constraints[boundary_slot], domains.words[boundary_slot]
            for position, cell in cells:
                for slot, index in network.crossing[cell]:
                    if domains.is_undecided(slot):
                        words &= table.index[position][symbol[self._old_words[slot][index]]]
                        if not words:
                            return slot, domains.old_bits[slot]
        return None

    def _search_approximate(self, work: float) -> RevisedFill | None:
        fill = self._fill_growing_area()
        if fill is None:
            return None
        best = self._evaluate_fill(fill)
        with suppress(OutOfTime):
            for better in self._iter_restorations(best, work):
                best = better
        return best

    def _fill_growing_area(self) -> Ranks | None:
        """Fill an area with the old words fixed outside it, and grow it at each failure."""
        network, model = self._network, self._network.model
        words, old_bits = self._domains.words.copy(), self._domains.old_bits
        area = set(self._get_changed_slots())
        rejection_count = 0
        while True:
            is_whole_grid = len(area) == len(model.slots)
            slots = [
                slot._replace(
                    words=words[index] if index in area else words[index] & old_bits[index]
                )
                for index, slot in enumerate(model.slots)
            ]
            seed = self._rng.getrandbits(32)
            engine = TableEngine(
                replace(model, slots=tuple(slots)), network.context, seed, settings=network.settings
            )
            solution = None
            with suppress(EngineFallbackError):
                solution = engine.find_first(math.inf if is_whole_grid else AREA_FAILURE_LIMIT)
            if solution is not None:
                fill = network.to_ranks(solution)
                if (slot := self._find_rejected_slot(solution)) is None:
                    return fill
                words[slot] &= ~(1 << fill[slot])
                rejection_count += 1
            elif not is_whole_grid:
                conflict_weights = engine.get_conflict_weights()
                area = self._grow_area(area, conflict_weights.index(max(conflict_weights)))
            elif not rejection_count:
                return None
            if rejection_count > MAX_REJECTIONS or (is_whole_grid and solution is None):
                raise EngineFallbackError(
                    f"the caller rejected all {rejection_count} fills that were found"
                )

    def _grow_area(self, area: set[int], centre: int) -> set[int]:
        """Return `area` extended by the slots nearest to the cell `centre`."""
        network, grown = self._network, set(area)
        for cell in network.get_cells_near(centre, math.inf):
            grown.update(slot for slot, _ in network.crossing[cell] if slot < network.entry_count)
            if len(grown) > len(area) * AREA_GROWTH + 1:
                break
        return grown if grown != area else set(range(network.entry_count))

    def _iter_restorations(self, best: RevisedFill, work: float) -> Iterator[RevisedFill]:
        """Yield better fills by searching around one changed slot, with the others fixed."""
        network, domains, rng = self._network, self._domains, self._rng
        work_limit = network.work + work
        while network.work < work_limit:
            new_words = {
                slot: rank for slot, rank in enumerate(best.fill) if rank != self._old_ranks[slot]
            }
            avoidable = [slot for slot in new_words if domains.words[slot] & domains.old_bits[slot]]
            if not avoidable:
                break
            centre = rng.choice(network.slots[rng.choice(avoidable)].cells)
            fixed = network.remove_near(new_words, centre, rng.randint(*NEIGHBOURHOOD_RADII))
            trail_length, self._bound = len(domains.trail), best[:2]
            network.work += NODE_WORK * len(new_words)
            revised = domains.assign_words(fixed) and self._find_best(
                network.work + NEIGHBOURHOOD_WORK
            )
            domains.undo(trail_length)
            if revised:
                if revised.change_count < best.change_count:
                    work_limit = network.work + work
                best = revised
                yield best

    def _get_score_loss(self, slot: int, rank: int) -> float:
        scores, old_rank = self._tables[slot].scores, self._old_ranks[slot]
        old_value = self._evaluate_score(scores[old_rank]) if old_rank >= 0 else 0
        return old_value - self._evaluate_score(scores[rank])

    def _evaluate_fill(self, fill: Ranks) -> RevisedFill:
        changed = [slot for slot, rank in enumerate(fill) if rank != self._old_ranks[slot]]
        return RevisedFill(
            len(changed), sum(self._get_score_loss(slot, fill[slot]) for slot in changed), fill
        )
