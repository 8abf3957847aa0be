"""The Model: a letter variable per cell, a word variable per slot, and a set of rules.

Invariants of every Model, which no rule states: a slot contains at most one of its words, and a
required slot exactly one; the cells of a used slot spell its word, and its end cells are blank. All
solutions of a puzzle use the same number of slots.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from cpfill.model.bitsets import get_lowest_member, list_members
from cpfill.model.lexicon import BLANK, Lexicon, LexiconTable
from cpfill.model.rules import BestScore, Goal, Rule, RunsAreEntries, SlotVariable, WordUses
from cpfill.puzzle.board import Board, Entry, sort_in_reading_order
from cpfill.puzzle.grid import Grid

Placement = tuple[int, str]  # a slot index and an encoded word
Solution = Sequence[Placement]


@dataclass(frozen=True, eq=False)
class Model:
    grid: Grid
    symbols: tuple[int, ...]  # for each cell, a bitset over the lexicon's alphabet; bit 0 is BLANK
    background: tuple[str, ...]  # each cell's content when no used slot covers it
    lexicon: Lexicon
    slots: Sequence[SlotVariable]  # sorted by first cell, across before down
    rules: tuple[Rule, ...]
    goals: tuple[Goal, ...] = ()  # in order of priority; listing and counting ignore them
    # entries already complete in the grid; they are not slots
    given_entries: tuple[Entry, ...] = ()

    def get_rules[R: Rule](self, rule_type: type[R]) -> list[R]:
        return [rule for rule in self.rules if isinstance(rule, rule_type)]

    @cached_property
    def is_ambiguous(self) -> bool:
        """Whether two sets of placements can produce the same board."""
        return not (self.get_rules(RunsAreEntries) or self.all_slots_required)

    @property
    def all_slots_required(self) -> bool:
        """Evaluated by index, because iterating over a long `MovableSlots` raises InputError."""
        return all(self.slots[index].required for index in range(len(self.slots)))

    @cached_property
    def aliases(self) -> dict[str, tuple[str, ...]]:
        """The rebus spellings of each word to place that has any."""
        return {rule.word: rule.aliases for rule in self.get_rules(WordUses) if rule.aliases}

    def get_table(self, slot: SlotVariable) -> LexiconTable:
        return self.lexicon.get_table(len(slot.cells))

    def get_domain(self, slot: SlotVariable) -> int:
        """Return the bitset of `slot` words that its cells allow, ignoring always-blank cells."""
        words, letters = slot.words, self.lexicon.letter_symbols
        for position, cell in enumerate(slot.cells):
            allowed = self.symbols[cell] & letters
            if allowed and allowed != letters:
                column = self.get_table(slot).index[position]
                words &= sum(column[symbol] for symbol in list_members(allowed))
        return words

    def is_usable(self, slot: SlotVariable) -> bool:
        """Return whether every cell of `slot` allows a letter, and every end cell a blank."""
        allows_letters = all(self.symbols[cell] > BLANK for cell in slot.cells)
        return allows_letters and all(self.symbols[end] & BLANK for end in slot.ends)

    def list_candidates(self, slot: SlotVariable) -> list[str]:
        """Return the words that the cells and ends of `slot` allow, highest score first."""
        return (
            self.get_table(slot).list_words(self.get_domain(slot)) if self.is_usable(slot) else []
        )

    def evaluate_solution(self, solution: Solution) -> int:
        """Return the value to maximize: a fill's total score, else the negated letter count."""
        if BestScore() in self.goals:
            return sum(self.lexicon.scores[word] for _, word in solution)
        return -len({cell for slot, _ in solution for cell in self.slots[slot].cells})

    def compute_score_bound(self) -> float:
        """Return the mean of each slot's highest score, which bounds a solvable fill's."""
        return sum(
            self.get_table(slot).scores[get_lowest_member(self.get_domain(slot))]
            for slot in self.slots
        ) / len(self.slots)

    def build_board(self, solution: Solution) -> Board:
        cells, entries, cache = (
            list(self.background),
            list(self.given_entries),
            self._decoded_placements,
        )
        for placement in solution:
            entry, letters = cache.get(placement) or self._decode_placement(placement)
            entries.append(entry)
            for cell, letter in letters:
                cells[cell] = letter
        return Board(tuple(cells), self.grid.width, sort_in_reading_order(entries))

    def iter_distinct_solutions(self, solutions: Iterable[Solution]) -> Iterator[Solution]:
        """Yield the first solution for each distinct board."""
        seen = set()
        for solution in solutions:
            if (board := "".join(self.build_board(solution).cells)) not in seen:
                seen.add(board)
                yield solution

    @cached_property
    def _decoded_placements(self) -> dict[Placement, tuple[Entry, list[tuple[int, str]]]]:
        return {}

    def _decode_placement(self, placement: Placement) -> tuple[Entry, list[tuple[int, str]]]:
        slot, word = placement
        line, decode = self.slots[slot].cells, self.lexicon.decode
        entry = Entry.from_line(self.grid, line, decode(word), self.lexicon.scores[word])
        self._decoded_placements[placement] = entry, list(zip(line, map(decode, word), strict=True))
        return self._decoded_placements[placement]
