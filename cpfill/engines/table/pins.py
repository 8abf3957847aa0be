"""Requirements in beam search: each is pinned to one entry, whose domain is restricted to it.

A required word is pinned before the first beam, and a pangram letter once a fill lacks it. A pin
moves to another entry after repeated beam failures near it.
"""

import random
from collections import Counter

from cpfill.engines.table.propagation import Domains

# Beam failures allowed before a pin moves, plus one for each time it has been in that slot.
FAILURE_LIMIT = 2
COST_NOISE = 1.3  # maximum random cost factor, so that the seed breaks near-ties


class RequirementPins:
    def __init__(self, root: Domains, openness: list[float], rng: random.Random) -> None:
        """Create no pins yet. `openness` estimates how hard each slot's region is to fill."""
        self._root, self._openness, self._rng = root, openness, rng
        self._requirements = root.get_unmet_requirements()
        self._slots: dict[int, int] = {}  # by requirement index
        self._attempt_counts: Counter[tuple[int, int]] = Counter()  # by requirement and slot
        self._failure_counts: Counter[int] = Counter()  # by requirement, since it was last pinned

    def get_restrictions(self) -> list[tuple[int, int]]:
        return [
            (slot, self._requirements[index].words[slot]) for index, slot in self._slots.items()
        ]

    def pin_required_words(self) -> list[int]:
        """Pin every required word, and return their slots."""
        return [
            self._pin_requirement(index)
            for index, requirement in enumerate(self._requirements)
            if requirement.is_word
        ]

    def pin_unmet(self, assignment: dict[int, int]) -> int | None:
        """Pin one requirement that `assignment` violates, and return its slot, or None."""
        unmet = (
            index
            for index, requirement in enumerate(self._requirements)
            if not requirement.find_satisfying_entries(assignment)
        )
        return next(map(self._pin_requirement, unmet), None)

    def record_failure(self, slots: set[int]) -> int | None:
        """Record a beam failure near `slots`. If a pin moves as a result, return its new slot."""
        nearby = [index for index, slot in self._slots.items() if slot in slots]
        self._failure_counts.update(nearby)
        exhausted = [
            index
            for index in nearby
            if self._failure_counts[index]
            > FAILURE_LIMIT + self._attempt_counts[index, self._slots[index]]
        ]
        return self._pin_requirement(self._rng.choice(exhausted)) if exhausted else None

    def _pin_requirement(self, index: int) -> int:
        self._slots.pop(index, None)
        words, pin_counts = self._root.words.copy(), Counter(self._slots.values())
        for slot, allowed in self.get_restrictions():
            words[slot] &= allowed

        def compute_cost(slot: int) -> tuple[bool, float]:
            penalty = 1 + self._attempt_counts[index, slot] + pin_counts[slot]
            noise = self._rng.uniform(1, COST_NOISE)
            return not words[slot] & required[slot], self._openness[slot] * penalty * noise

        required = self._requirements[index].words
        slot = min(
            (slot for slot in required if self._root.words[slot] & required[slot]), key=compute_cost
        )
        self._slots[index], self._failure_counts[index] = slot, 0
        self._attempt_counts[index, slot] += 1
        return slot
