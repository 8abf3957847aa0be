"""A blackout Model reformulated as constraints on placements only, without cell variables.

A placement is one word in one slot. Placements are numbered from 0, and a set of them is an int
bitset. Two placements conflict if one covers an end cell of the other, or if they repeat a word.
Two adjacent parallel placements imply a third through both adjacent cells, which is a clause.
The sets that satisfy all constraints and length quotas correspond one to one to the boards.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

from cpfill.engines.base import EngineFallbackError
from cpfill.engines.diagram.zdd import DiagramLimits
from cpfill.model.bitsets import compute_union, iter_members
from cpfill.model.lexicon import BLANK
from cpfill.model.model import Model, Placement
from cpfill.model.rules import Connected, LengthQuota, NoRepeats, Required, SlotVariable, Symmetric
from cpfill.puzzle.style import Symmetry

CLAUSE_BYTES = 200  # estimated memory per clause, excluding its two bitsets
MAX_CLAUSES = 100_000  # typical is one per placement; a denser grid suits a SAT solver


class Implication(NamedTuple):
    """A clause: if all of `antecedent` are taken, at least one of `consequent` is taken."""

    antecedent: int
    consequent: int


@dataclass(frozen=True)
class PlacementConstraints:
    """The undecided (`free`) placements and the constraints on them."""

    lengths: Sequence[int]  # of each placement, shortest first
    conflicts: Sequence[int]  # per placement, those that it excludes
    repeats: Sequence[int]  # per placement, those of the same word, which exclude one another
    crossings: Sequence[int] | None  # per placement, those that cross it; None unless connected
    clauses: Sequence[Implication]  # on free placements only
    quotas: Mapping[int, int]  # number of free placements to take, by length
    free: int
    fixed: int = 0  # placements that are on every board

    def select_by_length(self, length: int) -> int:
        start, stop = bisect_left(self.lengths, length), bisect_right(self.lengths, length)
        return self.free & (1 << stop) - (1 << start)

    @cached_property
    def clauses_by_placement(self) -> list[list[Implication]]:
        """Per placement, the clauses that remain of those in whose antecedent it is, once taken."""
        clauses: list[list[Implication]] = [[] for _ in self.lengths]
        for antecedent, consequent in self.clauses:
            for placement in iter_members(antecedent):
                clauses[placement].append(Implication(antecedent ^ 1 << placement, consequent))
        return clauses

    def assign_placements(self, taken: int, skipped: int) -> Self:
        """Return the constraints left by this assignment. `taken` must be on every board."""
        quotas = dict(self.quotas)
        for placement in iter_members(taken):
            quotas[self.lengths[placement]] -= 1
        skipped |= compute_union(self.conflicts, taken)
        free = self.free & ~taken & ~skipped
        clauses = {
            Implication(antecedent & free, consequent & free)
            for antecedent, consequent in self.clauses
            if not antecedent & skipped and not consequent & taken
        }
        fixed = self.fixed | taken
        return replace(self, clauses=sorted(clauses), quotas=quotas, free=free, fixed=fixed)

    def iter_components(self, taken: int) -> Iterator[tuple[int, int]]:
        """Yield each connected component of `taken`, with the other placements that cross it."""
        assert self.crossings is not None
        while taken:
            component = frontier = taken & -taken
            neighbours = 0
            while frontier:
                neighbours |= compute_union(self.crossings, frontier)
                frontier = neighbours & taken & ~component
                component |= frontier
            taken ^= component
            yield component, neighbours & ~component


def list_placements(model: Model) -> list[Placement]:
    """Return the placement of each usable slot, shortest first."""
    placements = [
        (slot_index, model.get_table(slot).words[slot.words.bit_length() - 1])
        for slot_index, slot in enumerate(model.slots)
        if model.is_usable(slot)
    ]
    return sorted(placements, key=lambda placement: len(placement[1]))


def build_constraints(
    model: Model, placements: Sequence[Placement], limits: DiagramLimits
) -> PlacementConstraints:
    limits.check(len(placements) ** 2)  # about eight bitsets for each placement
    slots = [model.slots[slot_index] for slot_index, _ in placements]
    covering, ending = [0] * len(model.symbols), [0] * len(model.symbols)
    by_word: dict[str, int] = defaultdict(int)
    aliases = [group for rule in model.get_rules(NoRepeats) for group in rule.aliases]
    spellings = {word: group[0] for group in aliases for word in group}
    words = [spellings.get(word, word) for _, word in placements]
    for placement, (slot, word) in enumerate(zip(slots, words, strict=True)):
        by_word[word] |= 1 << placement
        for cell in slot.cells:
            covering[cell] |= 1 << placement
        for end in slot.ends:
            ending[end] |= 1 << placement

    repeats = [by_word[word] if model.get_rules(NoRepeats) else 0 for word in words]
    conflicts = [
        (union_at_cells(covering, slot.ends) | union_at_cells(ending, slot.cells) | repeats[p])
        & ~(1 << p)
        for p, slot in enumerate(slots)
    ]
    clauses = simplify_clauses(
        build_adjacency_clauses(model, covering, conflicts, limits), conflicts, limits
    )
    clauses += [
        Implication(0, covering[c])
        for c, symbols in enumerate(model.symbols)
        if not symbols & BLANK
    ]
    for rule in model.get_rules(Required):
        clauses.append(Implication(0, sum(by_word[word] for word in rule.spellings)))
    if model.get_rules(Symmetric):
        clauses += iter_symmetry_clauses(model, slots)
    crossings = None
    if model.get_rules(Connected):
        crossings = [
            union_at_cells(covering, slot.cells) & ~conflicts[p] & ~(1 << p)
            for p, slot in enumerate(slots)
        ]
    return PlacementConstraints(
        lengths=[len(slot.cells) for slot in slots],
        conflicts=conflicts,
        repeats=repeats,
        crossings=crossings,
        clauses=clauses,
        quotas={rule.length: rule.count for rule in model.get_rules(LengthQuota)},
        free=(1 << len(slots)) - 1,
    )


def union_at_cells(by_cell: list[int], cells: Sequence[int]) -> int:
    placements = 0
    for cell in cells:
        placements |= by_cell[cell]
    return placements


def build_adjacency_clauses(
    model: Model, covering: list[int], conflicts: list[int], limits: DiagramLimits
) -> list[Implication]:
    """Return clauses that two placements with adjacent letters need a third through both."""
    clauses: list[Implication] = []
    for line in model.grid.slots:
        for first, second in pairwise(line):
            covering_both = covering[first] & covering[second]
            if covering_both in (covering[first], covering[second]):
                continue
            limits.check(3 * len(clauses) * (CLAUSE_BYTES + len(conflicts) // 4))  # with copies
            if len(clauses) > MAX_CLAUSES:
                raise EngineFallbackError(f"adjacent words need more than {MAX_CLAUSES:,} clauses")
            only_second = covering[second] ^ covering_both
            for placement in iter_members(covering[first] ^ covering_both):
                if adjacent := only_second ^ (only_second & conflicts[placement]):
                    clauses += [
                        Implication(1 << placement | 1 << other, covering_both)
                        for other in iter_members(adjacent)
                    ]
    return clauses


def simplify_clauses(
    clauses: list[Implication], conflicts: list[int], limits: DiagramLimits
) -> list[Implication]:
    """Remove the consequents that conflict with their antecedent pair, until a fixed point.

    A pair with no consequent left is added to `conflicts`, in place.
    """
    while True:
        kept = []
        limits.check()
        for antecedent, consequent in clauses:
            placement, other = iter_members(antecedent)
            if conflicts[placement] >> other & 1:
                continue
            if consequent := consequent & ~(conflicts[placement] | conflicts[other]):
                kept.append(Implication(antecedent, consequent))
            else:
                conflicts[placement] |= 1 << other
                conflicts[other] |= 1 << placement
        if len(kept) == len(clauses):
            return kept
        clauses = kept


def iter_symmetry_clauses(model: Model, slots: list[SlotVariable]) -> Iterator[Implication]:
    """Yield clauses that each placement implies its rotation, as symmetric blocks require."""
    bit_by_cells = {slot.cells: 1 << placement for placement, slot in enumerate(slots)}
    for cells, bit in bit_by_cells.items():
        rotated_bit = bit_by_cells.get(Symmetry.TURN.map_line(model.grid, cells), 0)
        if rotated_bit != bit:
            yield Implication(bit, rotated_bit)
