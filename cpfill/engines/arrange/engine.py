"""The `arrange` engine: best-first (A*) search over the arrangements of theme words.

A node assigns a prefix of the words. Its key is a lower bound on the cost of every completion, so
complete arrangements leave the queue best first. A general solver takes longer to load one
template than this takes to rank it.

Many short words give too many nodes. `find_best` then anneals an arbitrary arrangement.
"""

import math
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import product
from random import Random
from typing import NamedTuple

from cpfill.context import SearchContext
from cpfill.engines.arrange.annealing import anneal_arrangement
from cpfill.engines.arrange.matching import find_arrangement
from cpfill.engines.arrange.template import ArrangementProblem
from cpfill.engines.base import BestSolution, Engine, EngineFallbackError
from cpfill.model.lexicon import BLANK
from cpfill.model.model import Model, Solution
from cpfill.model.rules import (
    EarliestSlots,
    InOrder,
    LeastCost,
    LettersAreCovered,
    Paired,
    WordUses,
)

MAX_QUEUED = 200_000  # about one second of search; beyond it, a clause-learning solver is faster
# The unit of `work_limit` is one evaluation of a slot for a word. These are the costs of a node and
# of an annealing move in that unit.
NODE_WORK, MOVE_WORK = 20, 25
MAX_MOVES = 20_000  # annealing one template for longer seldom gains anything

SlotDomains = list[list[int]]  # for each word, the slots that it may take


class ArrangementNode(NamedTuple):
    bound: float  # a lower bound on the cost of every completion
    slots: tuple[int, ...]  # the slots of a prefix of the words
    cost: int  # the cost of that prefix
    domains: SlotDomains


class ArrangeEngine(Engine):
    name = "arrange"
    rules = frozenset({LettersAreCovered, WordUses, Paired, InOrder})

    @classmethod
    def get_unsupported_reason(cls, model: Model) -> str | None:
        match model.goals:
            case (Paired(), InOrder(words), LeastCost(), LeastCost(), EarliestSlots()):
                uses = {
                    (rule.word, rule.min_count, rule.max_count)
                    for rule in model.get_rules(WordUses)
                }
                may_be_blank = (
                    model.symbols[cell] & BLANK
                    for rule in model.get_rules(LettersAreCovered)
                    for cell in rule.cells
                )
                if uses == {
                    (word, use_count, use_count) for word, use_count in Counter(words).items()
                } and all(may_be_blank):
                    return super().get_unsupported_reason(model)
        return "it supports only theme arrangement"

    def __init__(
        self, model: Model, context: SearchContext, seed: int = 0, max_queued: int = MAX_QUEUED
    ) -> None:
        super().__init__(model, context, seed)
        self._max_queued = max_queued
        self._template = template = ArrangementProblem(model)
        self._shared_classes = [
            key for key, count in Counter(template.word_class).items() if count > 1
        ]
        # A word that is alone in its class pairs only with itself, so its pairing cost depends only
        # on its slot.
        self._slot_cost = template.slot_cost[:]
        for slot, key in enumerate(template.slot_class):
            if key not in self._shared_classes and template.partner[slot] != slot:
                self._slot_cost[slot] += template.unpaired_cost

    def iter_ranked_solutions(self) -> Iterator[Solution]:
        return self._traverse_tree(heappush, heappop)

    def iter_solutions(self) -> Iterator[Solution]:
        return self.model.iter_distinct_solutions(self._traverse_tree(list.append, list.pop))

    def find_first(self) -> Solution | None:
        slots = find_arrangement(self.model, self._template, self.context)
        return None if slots is None else self._template.to_solution(slots)

    def find_best(self, work_limit: int) -> BestSolution:
        template, queue, work = self._template, sorted(self._iter_roots()), 0
        while queue and len(queue[0].slots) < len(template.words) and work < work_limit:
            self.context.check_deadline()
            node = heappop(queue)
            self.context.counters["nodes"] += 1
            work += NODE_WORK + sum(map(len, node.domains[len(node.slots) :]))
            for child in self._iter_children(node):
                heappush(queue, child)
        if not queue:
            return BestSolution(None)
        if len(queue[0].slots) == len(template.words):
            return BestSolution(template.to_solution(queue[0].slots))
        if (start := find_arrangement(self.model, template, self.context)) is None:
            return BestSolution(None)
        move_count = min(MAX_MOVES, work_limit // MOVE_WORK)
        temperature = template.disorder_cost
        slots = anneal_arrangement(
            template, start, template.compute_cost, temperature, move_count, Random(0), self.context
        )
        return BestSolution(template.to_solution(slots), template.decode_cost(int(queue[0].bound)))

    def _traverse_tree(
        self,
        push: Callable[[list[ArrangementNode], ArrangementNode], None],
        pop: Callable[[list[ArrangementNode]], ArrangementNode],
    ) -> Iterator[Solution]:
        queue = sorted(self._iter_roots())
        while queue:
            self.context.check_deadline()
            node = pop(queue)
            if len(node.slots) == len(self._template.words):
                yield self._template.to_solution(node.slots)
                continue
            for child in self._iter_children(node):
                push(queue, child)
            if len(queue) > self._max_queued:
                raise EngineFallbackError(f"ranking needs over {self._max_queued:,} queued nodes")

    def _iter_roots(self) -> Iterator[ArrangementNode]:
        """Yield a root per assignment of the central slots to words alone in their class.

        With a single root, the bound would assume that all those words take the centre.
        """
        template = self._template
        singletons = [
            word_index
            for word_index, key in enumerate(template.word_class)
            if key not in self._shared_classes
        ]
        central = [slot for slot, partner in enumerate(template.partner) if partner == slot]
        candidate_words = [
            [
                None,
                *(word_index for word_index in singletons if slot in template.domains[word_index]),
            ]
            for slot in central
        ]
        for choice in product(*candidate_words):
            centred = {
                word_index: slot
                for word_index, slot in zip(choice, central, strict=True)
                if word_index is not None
            }
            letters = {
                pair
                for word_index, slot in centred.items()
                for pair in zip(
                    template.lines[slot], template.spellings[word_index][slot], strict=True
                )
            }
            letters_agree = len(dict(letters)) == len(letters)
            if letters_agree and len(centred) + choice.count(None) == len(choice):
                domains = template.domains[:]
                for word_index in singletons:
                    others = [slot for slot in domains[word_index] if slot not in central]
                    domains[word_index] = [centred[word_index]] if word_index in centred else others
                yield ArrangementNode(
                    (len(singletons) - len(centred)) * template.unpaired_cost, (), 0, domains
                )

    def _iter_children(self, node: ArrangementNode) -> Iterator[ArrangementNode]:
        template = self._template
        cost_limit = template.unpaired_cost if template.must_pair else math.inf
        unpaired: dict[tuple[bool, bool, bool], int] = {}  # memoized by partner type
        _, placed, prefix_cost, domains = node
        for slot, cost, min_cost in self._list_next_slots(placed, domains):
            partner, slots = template.partner[slot], (*placed, slot)
            partner_type = partner is None, partner == slot, partner in placed
            if partner_type not in unpaired:
                unpaired[partner_type] = sum(
                    [
                        self._count_min_unpaired(slots, length_class)
                        for length_class in self._shared_classes
                    ]
                )
            if (
                bound := prefix_cost + min_cost + unpaired[partner_type] * template.unpaired_cost
            ) < cost_limit:
                yield ArrangementNode(bound, slots, prefix_cost + cost, domains)

    def _list_next_slots(
        self, slots: tuple[int, ...], domains: SlotDomains
    ) -> list[tuple[int, int, float]]:
        """Return (slot, cost, lower bound including later words) for the next word's slots.

        Later words are checked against the placed words, but against each other only for the order
        of consecutive words. The dynamic program runs from the last word and the highest slot.
        """
        template, slot_cost = self._template, self._slot_cost
        must_order, disorder_cost = template.must_order, template.disorder_cost
        placed, sorted_slots = list(zip(slots, template.words, strict=False)), sorted(slots)
        crossed = [
            (other, other_position, word[position])
            for slot, word in template.to_solution(slots)
            for other, position, other_position in template.crossings[slot]
        ]
        later: list[tuple[int, int, float]] = [(len(template.lines), 0, 0)]
        for word_index in reversed(range(len(slots), len(template.words))):
            word, options = template.words[word_index], []
            spellings = template.spellings[word_index]
            excluded = {
                s
                for s, position, letter in crossed
                if s in spellings and spellings[s][position] != letter
            }
            excluded.update(slots)
            # Symmetry breaking: copies of one word take their slots in order.
            lower_bound = max([s for s, other in placed if must_order or other == word], default=-1)
            min_later_cost = min([min_cost for _, _, min_cost in later], default=math.inf)
            suffix_cost, later_index = math.inf if must_order else min_later_cost + disorder_cost, 0
            for slot in reversed(domains[word_index]):
                while later_index < len(later) and later[later_index][0] > slot:
                    suffix_cost = min(suffix_cost, later[later_index][2])
                    later_index += 1
                if slot > lower_bound and slot not in excluded:
                    cost = (
                        slot_cost[slot] + (len(slots) - bisect(sorted_slots, slot)) * disorder_cost
                    )
                    options.append((slot, cost, cost + suffix_cost))
            later = options
        return later

    def _count_min_unpaired(self, placed: tuple[int, ...], length_class: int) -> int:
        """Return a lower bound on the unpaired words of `length_class`, ignoring the domains."""
        template = self._template
        partner, slots = template.partner, template.slots_of_class[length_class]
        missing_partners = [partner[s] for s in placed if s in slots and partner[s] not in placed]
        unpairable_count = missing_partners.count(None)
        remaining_count = template.word_class[len(placed) :].count(length_class)
        surplus = remaining_count - len(missing_partners) + unpairable_count
        if surplus <= 0:
            return unpairable_count - surplus
        taken = {None, *placed}
        free_slots = [slot for slot in slots if slot not in taken and partner[slot] not in taken]
        if surplus >= len(free_slots):
            return unpairable_count + surplus - len(free_slots)
        return unpairable_count + (
            surplus % 2 and all(partner[slot] != slot for slot in free_slots)
        )
