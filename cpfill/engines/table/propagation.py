"""Compact-table propagation (generalized arc consistency) over int bitsets of words and letters.

Invariant, after any change that returns True: each letter of a cell is supported by a word of every
slot through the cell, each word uses only such letters, and no entry has a word that another
entry's only word excludes. After False the domains are invalid until the change is undone.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import filterfalse, islice

from cpfill.engines.table.network import ConstraintNetwork, Ranks, Requirement
from cpfill.model.bitsets import get_lowest_member, list_members
from cpfill.model.lexicon import BLANK
from cpfill.model.rules import LettersAreCovered, Pangram

MAX_SCANNED_WORDS = 6  # up to this many words, a scan is faster than one bitset test per letter
BEST_WORDS_MASK = (1 << 1500) - 1  # these few support most letters, and are faster to test
REVISION_WORK = 35  # work per slot revision

_get_symbols = lru_cache(maxsize=1 << 14)(list_members)


class DomainWipeoutError(Exception):
    """A slot's domain is empty. The argument is the cell whose conflict weight increases."""


class Domains:
    """The remaining words of each slot and letters of each cell, with a trail for backtracking."""

    def __init__(self, network: ConstraintNetwork, words: list[int], letters: list[int]) -> None:
        self.network, self.words, self.letters = network, words, letters
        self.cells = network.cells  # the cells that a search must fill
        self.requirements: list[Requirement] = []
        self.trail: list[tuple[list[int], int, int]] = []  # (list, index, previous value)
        self.failed_cell = 0  # the cell at which the last wipeout occurred
        # The estimated (start, size) of these domains' part of a search, as fractions. None if the
        # search reports no progress.
        self.span: tuple[float, float] | None = None
        self._pending: dict[int, None] = {}  # slots to revise, oldest first
        self._assigned: dict[int, dict[int, int]] = {}  # by length and entry: new words, as bitsets

    @classmethod
    def create_root(cls, network: ConstraintNetwork) -> Domains | None:
        """Return the model's propagated domains, or None if propagation proves infeasibility."""
        model = network.model
        for rule in model.get_rules(LettersAreCovered):
            if any(
                not (network.crossing[cell] or model.symbols[cell] & BLANK) for cell in rule.cells
            ):
                return None
        if any(len(rule.letters) > len(network.cells) for rule in model.get_rules(Pangram)):
            return None
        letters = [symbols & ~BLANK for symbols in model.symbols]
        root = cls(network, [model.get_domain(slot) for slot in network.slots], letters)
        root.requirements = list(network.iter_requirements())
        return root.copy() if root._propagate(enumerate(root.words), revise_all=True) else None

    def copy(self) -> Domains:
        copy = Domains(self.network, self.words.copy(), self.letters.copy())
        copy.cells, copy.requirements, copy.span = self.cells, self.requirements, self.span
        return copy

    def create_view(self, cells: Iterable[int]) -> Domains:
        """Return a view that shares these domains, and in which only `cells` must be filled."""
        view = Domains(self.network, self.words, self.letters)
        view.cells, view.requirements = sorted(cells), self.requirements
        return view

    @contextmanager
    def track_progress(self) -> Iterator[Domains]:
        """Report the search of these domains as the whole job, for the duration of the block."""
        self.span = 0, 1
        try:
            yield self
        finally:
            self.span = None
            self.network.context.report_fraction(None)

    def report_progress(self, fraction: float) -> None:
        """Report that `fraction` of the search of these domains is done."""
        if self.span:
            self.network.context.report_fraction(self.span[0] + fraction * self.span[1])

    def undo(self, trail_length: int) -> None:
        """Restore the state at which the trail had `trail_length` records."""
        for values, index, value in reversed(self.trail[trail_length:]):
            values[index] = value
        del self.trail[trail_length:]

    def restrict(self, slot: int, words: int) -> bool:
        """Intersect the domain of `slot` with `words`, and propagate."""
        return self.restrict_all([(slot, words)])

    def restrict_all(self, restrictions: Iterable[tuple[int, int]]) -> bool:
        return self._propagate((slot, self.words[slot] & words) for slot, words in restrictions)

    def assign_words(self, assignment: dict[int, int]) -> bool:
        """Assign each slot in `assignment` the word of that rank, and propagate."""
        return self.restrict_all((slot, 1 << rank) for slot, rank in assignment.items())

    def is_open(self, cell: int) -> bool:
        return self.letters[cell].bit_count() > 1

    def get_open_cells(self) -> list[int]:
        letters = self.letters
        return [cell for cell in self.cells if letters[cell] & (letters[cell] - 1)]

    def get_open_slots(self) -> list[int]:
        crossing = self.network.crossing
        return sorted({slot for cell in self.get_open_cells() for slot, _ in crossing[cell]})

    def get_open_entries(self) -> list[int]:
        return [slot for slot in self.get_open_slots() if slot < self.network.entry_count]

    def get_unmet_requirements(self) -> list[Requirement]:
        """Return the requirements that no entry's domain entails yet."""
        return [
            requirement
            for requirement in self.requirements
            if not any(
                self.words[slot] & words == self.words[slot]
                for slot, words in requirement.words.items()
            )
        ]

    def count_candidates(self) -> int:
        """Return the total domain size of the open slots."""
        return sum(self.words[slot].bit_count() for slot in self.get_open_slots())

    def get_best_ranks(self) -> Ranks:
        """Return the rank of each entry's best word. With no open cell, that is the fill."""
        return list(map(get_lowest_member, self.words[: self.network.entry_count]))

    def to_fill(self, assignment: dict[int, int]) -> Ranks | None:
        """Return `assignment` as a fill, or None if it is partial or violates a requirement."""
        if len(assignment) < self.network.entry_count or not all(
            requirement.find_satisfying_entries(assignment) for requirement in self.requirements
        ):
            return None
        return [assignment[slot] for slot in range(self.network.entry_count)]

    def _propagate(self, changes: Iterable[tuple[int, int]], revise_all: bool = False) -> bool:
        network = self.network
        pending = self._pending = dict.fromkeys(range(len(self.words)) if revise_all else ())
        self._assigned = {}
        try:
            for slot, words in changes:
                self._set_words(slot, words, network.slots[slot].cells[0])
            self._propagate_use_counts()
            self._propagate_requirements()
            while pending:
                while pending:
                    slot = next(iter(pending))
                    del pending[slot]
                    self._revise_slot(slot)
                self._propagate_distinctness()
                self._propagate_use_counts()
                self._propagate_requirements()
        except DomainWipeoutError as wipeout:
            self.failed_cell = wipeout.args[0]
            network.conflict_weights[self.failed_cell] += 1
            return False
        return True

    def _set_words(self, slot: int, words: int, blamed_cell: int) -> None:
        """Set the domain of `slot` to the subset `words`, and queue the slot if it changed."""
        if not words:
            raise DomainWipeoutError(blamed_cell)
        if words != self.words[slot]:
            self.trail.append((self.words, slot, self.words[slot]))
            self.words[slot] = words
            self._pending[slot] = None

    def _filter_by_letters(self, slot: int, position: int, cell: int, letters: int) -> int:
        """Return the words of `slot` that have one of `letters` at `position`."""
        column = self.network.constraints[slot].table.index[position]
        kept = _get_symbols(self.letters[cell] & letters)
        removed = _get_symbols(self.letters[cell] & ~letters)
        union = 0
        for symbol in kept if len(kept) <= len(removed) else removed:
            union |= column[symbol]
        words = self.words[slot]
        return words & union if len(kept) <= len(removed) else words ^ (words & union)

    def _revise_slot(self, slot: int) -> None:
        """Propagate the domain of `slot` to its cells, and from them to the crossing slots."""
        network, letters, words = self.network, self.letters, self.words[slot]
        network.context.check_deadline()
        network.work += REVISION_WORK
        table, cells = network.constraints[slot]
        size, symbol = words.bit_count(), network.model.lexicon.symbol_by_letter
        scanned_words = (
            [table.words[rank] for rank in list_members(words)]
            if size <= MAX_SCANNED_WORDS
            else None
        )
        best_words = words & BEST_WORDS_MASK
        for position, cell in cells:
            old_letters, new_letters = letters[cell], 0
            if old_letters and not old_letters & (old_letters - 1):
                continue
            if scanned_words:
                for word in scanned_words:
                    new_letters |= 1 << symbol[word[position]]
            else:
                column = table.index[position]
                for letter in _get_symbols(old_letters):
                    if best_words & column[letter] or words & column[letter]:
                        new_letters |= 1 << letter
            if not old_letters:
                raise DomainWipeoutError(cell)
            if new_letters != old_letters:
                for other, other_position in network.crossing[cell]:
                    if other != slot:
                        self._set_words(
                            other,
                            self._filter_by_letters(other, other_position, cell, new_letters),
                            cell,
                        )
                self.trail.append((letters, cell, old_letters))
                letters[cell] = new_letters
        if scanned_words and size == 1 and slot < network.entry_count:
            self._propagate_exclusions(slot, scanned_words[0])

    def _propagate_exclusions(self, slot: int, word: str) -> None:
        network = self.network
        if network.exclusions.distinct:
            self._assigned.setdefault(len(word), {})[slot] = self.words[slot]
        if network.exclusions.has_groups:
            for length, slots in network.entries_by_length.items():
                table = network.model.lexicon.get_table(length)
                self._remove_words(slots, network.exclusions.find_excluded_words(table, word), slot)

    def _propagate_distinctness(self) -> None:
        """Remove the newly assigned words from the other entries.

        One pass for all of them avoids quadratic time when a large partial fill is assigned.
        """
        while self._assigned:
            length, assigned = self._assigned.popitem()
            used_words = 0
            for slot, word in assigned.items():
                self._remove_words([slot], used_words)
                used_words |= word
            entries = self.network.entries_by_length[length]
            self._remove_words(filterfalse(assigned.__contains__, entries), used_words)

    def _remove_words(self, slots: Iterable[int], banned: int, except_slot: int = -1) -> None:
        for slot in slots:
            if slot != except_slot and (removed := self.words[slot] & banned):
                self._set_words(slot, self.words[slot] ^ removed, self.network.slots[slot].cells[0])

    def _propagate_use_counts(self) -> None:
        """Remove words that reached their maximum uses; assign those that need every slot left."""
        network, words = self.network, self.words
        for rule in network.uses:
            network.context.check_deadline()
            # By slot that can hold the word: the bit of its spelling there.
            candidate_slots: dict[int, int] = {}
            for length in dict.fromkeys(map(len, rule.spellings)):
                mask = network.model.lexicon.get_table(length).to_bitset(rule.spellings)
                slots = network.entries_by_length.get(length, ())
                candidate_slots |= {slot: bit for slot in slots if (bit := words[slot] & mask)}
            undecided = [slot for slot, bit in candidate_slots.items() if words[slot] != bit]
            use_count = len(candidate_slots) - len(undecided)
            if len(candidate_slots) < rule.min_count or use_count > rule.max_count:
                raise DomainWipeoutError(
                    network.slots[next(iter(candidate_slots))].cells[0] if candidate_slots else 0
                )
            if use_count == rule.max_count:
                for slot in undecided:
                    self._remove_words([slot], candidate_slots[slot])
            elif len(candidate_slots) == rule.min_count:
                for slot in undecided:
                    self._set_words(slot, candidate_slots[slot], network.slots[slot].cells[0])

    def _propagate_requirements(self) -> None:
        """Restrict an entry to a requirement's words if no other entry can satisfy it."""
        for requirement in self.requirements:
            slots = (slot for slot, words in requirement.words.items() if self.words[slot] & words)
            candidate_slots = list(islice(slots, 2))
            if not candidate_slots:
                raise DomainWipeoutError(self.network.cells[0] if self.network.cells else 0)
            if len(candidate_slots) == 1:
                slot = candidate_slots[0]
                blamed_cell = self.network.slots[slot].cells[0]
                self._set_words(slot, self.words[slot] & requirement.words[slot], blamed_cell)
