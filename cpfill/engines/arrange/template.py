"""A theme Model as tables indexed by slot and word, for the searches of this package.

An arrangement is a slot index for each word, in word order. Its cost is one integer that encodes
the Model's goals lexicographically.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, starmap
from operator import gt

from cpfill.model.model import Model, Solution
from cpfill.model.rules import InOrder, LeastCost, Paired
from cpfill.puzzle.ranking import Rank
from cpfill.puzzle.style import Symmetry

Arrangement = Sequence[int]


class ArrangementProblem:
    def __init__(self, model: Model) -> None:
        [self.words] = [goal.words for goal in model.goals if isinstance(goal, InOrder)]
        self.must_pair = bool(model.get_rules(Paired))
        self.must_order = bool(model.get_rules(InOrder))
        self.lines = [slot.cells for slot in model.slots]
        slot_indices = {line: index for index, line in enumerate(self.lines)}
        # Each slot's image under a half turn: None if there is none, and itself for a central slot.
        self.partner = [
            slot_indices.get(Symmetry.TURN.map_line(model.grid, line)) for line in self.lines
        ]
        candidates = [model.list_candidates(slot) for slot in model.slots]
        spellings = [(word, *model.aliases.get(word, ())) for word in self.words]
        # For each word, its spelling in each slot whose length and given letters match it.
        self.spellings = [
            {
                slot: word
                for slot, slot_words in enumerate(candidates)
                for word in variants
                if word in slot_words
            }
            for variants in spellings
        ]
        self.domains = list(map(list, self.spellings))
        # Only words of one length class compete for slots, or pair up.
        length_class = _merge_lengths(spellings)
        self.word_class = [length_class[len(word)] for word in self.words]
        self.slot_class = [length_class[len(line)] for line in self.lines]
        self.slots_of_class: dict[int, list[int]] = {key: [] for key in self.word_class}
        for slot, key in enumerate(self.slot_class):
            self.slots_of_class[key].append(slot)
        # For each word, the words of its class, itself included.
        self.same_class = [
            [n for n, other in enumerate(self.word_class) if other == key]
            for key in self.word_class
        ]
        self.crossings = _find_slot_crossings(self.lines)

        self.slot_cost, self._goal_weights = [0] * len(self.lines), [1]
        for goal in reversed(model.goals):
            if isinstance(goal, LeastCost):
                for slot, cost in enumerate(goal.costs):
                    self.slot_cost[slot] += cost * self._goal_weights[0]
                self._goal_weights.insert(0, self._goal_weights[0] * (sum(goal.costs) + 1))
        self.disorder_cost = self._goal_weights[0]  # of one pair of words out of order
        self.unpaired_cost = self.disorder_cost * len(self.words) ** 2
        self._goal_weights.insert(0, self.unpaired_cost)

    def compute_cost(self, slots: Arrangement) -> int:
        return (
            self.count_unpaired(slots) * self.unpaired_cost
            + sum(starmap(gt, combinations(slots, 2))) * self.disorder_cost
            + sum(map(self.slot_cost.__getitem__, slots))
        )

    def count_unpaired(self, slots: Arrangement) -> int:
        return len(set(slots).difference(map(self.partner.__getitem__, slots)))

    def decode_cost(self, cost: int) -> Rank:
        """Unpack `cost` into the value of each goal."""
        values = []
        for weight in self._goal_weights:
            value, cost = divmod(cost, weight)
            values.append(value)
        return tuple(values)

    def to_solution(self, slots: Arrangement) -> Solution:
        return [(slot, self.spellings[word][slot]) for word, slot in enumerate(slots)]


def _merge_lengths(spellings: Sequence[Sequence[str]]) -> dict[int, int]:
    """Map each length to its class: itself, unless one word has spellings of several lengths."""
    classes = {len(word): len(word) for variants in spellings for word in variants}
    for variants in spellings:
        if len(merged := {classes[len(word)] for word in variants}) > 1:
            classes = {n: max(merged) if key in merged else key for n, key in classes.items()}
    return classes


def _find_slot_crossings(lines: Sequence[Sequence[int]]) -> list[list[tuple[int, int, int]]]:
    """Return each slot's crossings as (other slot, position in this, position in the other)."""
    slots_by_cell: dict[int, list[tuple[int, int]]] = defaultdict(list)
    crossings: list[list[tuple[int, int, int]]] = [[] for _ in lines]
    for slot, line in enumerate(lines):
        for position, cell in enumerate(line):
            for other, other_position in slots_by_cell[cell]:
                crossings[slot].append((other, position, other_position))
                crossings[other].append((slot, other_position, position))
            slots_by_cell[cell].append((slot, position))
    return crossings
