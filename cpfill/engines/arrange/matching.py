"""Backtracking with constraint propagation, to find any one arrangement of a template.

Each word's domain is a bitset of slots. Assigning a word filters the other domains, and the search
backtracks on a wipeout. A template with barely enough slots exceeds the node limit, and falls
back to the SAT solver.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import starmap
from operator import or_

from cpfill.context import SearchContext
from cpfill.engines.arrange.template import ArrangementProblem
from cpfill.engines.base import EngineFallbackError
from cpfill.model.bitsets import list_members
from cpfill.model.model import Model
from cpfill.model.rules import LengthQuota
lazy from cpfill.engines.sat import SatEngine

MAX_NODES = 100  # beyond this, a clause-learning solver is faster


def find_arrangement(
    model: Model, template: ArrangementProblem, context: SearchContext
) -> list[int] | None:
    """Return an arrangement, or None if there is none."""
    domains = [sum(1 << slot for slot in slots) for slots in template.domains]
    try:
        return _ArrangementSearch(template, context).extend_assignment({}, domains)
    except EngineFallbackError:
        # The quotas are redundant, but a SAT solver cannot derive them by counting.
        lengths = Counter(() if model.aliases else map(len, template.words))
        quotas = starmap(LengthQuota, lengths.items())
        strengthened_model = replace(model, rules=(*model.rules, *quotas))
        solution = SatEngine(strengthened_model, context).find_first()
    if solution is None:
        return None
    placements = sorted(solution, reverse=True)
    slots = {
        word: [slot for slot, spelling in placements if spelling == spellings.get(slot)]
        for word, spellings in zip(template.words, template.spellings, strict=True)
    }
    return [slots[word].pop() for word in template.words]


class _ArrangementSearch:
    def __init__(self, template: ArrangementProblem, context: SearchContext) -> None:
        self._template, self._context = template, context
        self._node_count = 0
        self._words_of_class = dict(zip(template.word_class, template.same_class, strict=True))
        self._central = sum(1 << s for s, partner in enumerate(template.partner) if partner == s)
        self._partner_cache: dict[int, int] = {}

    def extend_assignment(self, placed: dict[int, int], domains: list[int]) -> list[int] | None:
        """Return an arrangement that extends `placed` (word -> slot), or None if there is none."""
        self._context.check_deadline()
        self._node_count += 1
        if self._node_count > MAX_NODES:
            raise EngineFallbackError(f"the search exceeded {MAX_NODES} nodes")
        if not self._propagate(domains):
            return None
        if len(placed) == len(domains):
            return [placed[word] for word in range(len(domains))]
        for word, slot in self._iter_branches(placed, domains):
            if arrangement := self.extend_assignment(
                placed | {word: slot}, self._assign_word(word, slot, domains)
            ):
                return arrangement
        return None

    def _iter_branches(
        self, placed: dict[int, int], domains: list[int]
    ) -> Iterator[tuple[int, int]]:
        """Return the (word, slot) branches, those likely to rank well first."""
        template = self._template
        unplaced = [word for word in range(len(domains)) if word not in placed]
        taken = sum(1 << slot for slot in placed.values())
        partners = self._get_partners(taken) & ~taken
        if template.must_pair and partners:
            slot = partners.bit_length() - 1
            return ((word, slot) for word in reversed(unplaced) if domains[word] >> slot & 1)
        word = min(unplaced, key=lambda word: domains[word].bit_count())
        is_odd = sum(other not in placed for other in template.same_class[word]) % 2
        preferred = partners & domains[word] or (self._central if is_odd else ~self._central)
        ideal_slot = (word + 0.5) / len(domains) * len(template.lines)
        slots = sorted(
            list_members(domains[word]), key=lambda s: (not preferred >> s & 1, abs(s - ideal_slot))
        )
        return ((word, slot) for slot in slots)

    def _assign_word(self, word: int, slot: int, domains: list[int]) -> list[int]:
        """Return the domains after assigning `word` to `slot`."""
        template = self._template
        letters = template.spellings[word][slot]
        narrowed = [domain & ~(1 << slot) for domain in domains]
        narrowed[word] = 1 << slot
        for crossing, position, other_position in template.crossings[slot]:
            for other in self._words_of_class[template.slot_class[crossing]]:
                spelling = template.spellings[other].get(crossing)
                if spelling and spelling[other_position] != letters[position]:
                    narrowed[other] &= ~(1 << crossing)
        return narrowed

    def _propagate(self, domains: list[int]) -> bool:
        """Filter `domains` in place to a fixed point. Return False if they are inconsistent."""
        previous = None
        while domains != previous:
            previous = domains[:]
            if self._template.must_order:
                _propagate_order(domains)
            if self._template.must_pair:
                self._propagate_pairing(domains)
            if not all(domains):
                return False
        for words in self._words_of_class.values():
            slots = reduce(or_, [domains[word] for word in words])
            needs_centre = self._template.must_pair and len(words) % 2
            if slots.bit_count() < len(words) or (needs_centre and not slots & self._central):
                return False
        return True

    def _propagate_pairing(self, domains: list[int]) -> None:
        """Remove each slot that is not central and whose partner no other word can take."""
        for words in self._words_of_class.values():
            partner_sets = [self._get_partners(domains[word]) for word in words]
            once = twice = 0
            for slots in partner_sets:
                twice |= once & slots
                once |= slots
            for word, own_partners in zip(words, partner_sets, strict=True):
                domains[word] &= self._central | twice | once & ~own_partners

    def _get_partners(self, slots: int) -> int:
        """Return the bitset of the half-turn partners of `slots`."""
        if slots not in self._partner_cache:
            partners = (self._template.partner[slot] for slot in list_members(slots))
            self._partner_cache[slots] = sum(
                1 << partner for partner in partners if partner is not None
            )
        return self._partner_cache[slots]


def _propagate_order(domains: list[int]) -> None:
    """Enforce bounds consistency on the constraint that consecutive words' slots increase."""
    for word in range(1, len(domains)):
        first = domains[word - 1] & -domains[word - 1]
        domains[word] &= -(first << 1)
    for word in reversed(range(1, len(domains))):
        last = max(0, domains[word].bit_length() - 1)
        domains[word - 1] &= (1 << last) - 1
