"""The constraint network: slots as table constraints, their crossings, and rules between words."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial, reduce
from itertools import chain, cycle, islice
from operator import and_, or_
from typing import NamedTuple

lazy import numpy as np
lazy from numpy.typing import NDArray

from cpfill.context import SearchContext
from cpfill.engines.base import Signal, Step, Work
from cpfill.engines.table.settings import DEFAULT_SETTINGS, TableSettings
from cpfill.model.lexicon import BLANK, LexiconTable
from cpfill.model.model import Model, Solution
from cpfill.model.rules import (
    Completable,
    MaxShared,
    NoRepeats,
    OneOfEach,
    Pangram,
    Required,
    WordUses,
)

UNITS_PER_NETWORK_WORK = 4  # converts `ConstraintNetwork.work` to the unit of `Work`

Ranks = list[int]  # a fill: each entry's word, as its index among the words of that length


class TableConstraint(NamedTuple):
    """A slot as a table constraint: its cells must spell one of the table's words."""

    table: LexiconTable
    cells: tuple[tuple[int, int], ...]  # (position, cell) for each cell that gets a letter


class Requirement(NamedTuple):
    """At least one entry must hold one of its `words`.

    These are the spellings of a required word (`is_word`), or the words with a pangram letter.
    """

    words: dict[int, int]  # a bitset for each entry
    is_word: bool

    def find_satisfying_entries(self, fill: Mapping[int, int]) -> list[int]:
        """Return the entries that satisfy the requirement, given word ranks by entry."""
        return [
            slot for slot, words in self.words.items() if slot in fill and (words >> fill[slot]) & 1
        ]


class Exclusions:
    """The rules by which one entry's word excludes words from the other entries."""

    def __init__(self, model: Model) -> None:
        repeats = model.get_rules(NoRepeats)
        self.distinct = bool(repeats)  # whether a word may be used only once
        self._groups: dict[str, list[tuple[str, ...]]] = {}  # a word's spellings and families
        families = [rule.groups for rule in model.get_rules(OneOfEach)]
        for group in chain(*(rule.aliases for rule in repeats), *families):
            for word in group:
                self._groups.setdefault(word, []).append(group)
        self._max_group_count = max(map(len, self._groups.values()), default=0)
        self._substring_length = min(
            (rule.max_length + 1 for rule in model.get_rules(MaxShared)), default=0
        )
        self._symbol = model.lexicon.symbol_by_letter
        self._group_ids: dict[object, int] = {}
        # Whether a word can exclude words other than itself.
        self.has_groups = bool(self._substring_length or self._groups)
        self._matrices: dict[LexiconTable, NDArray[np.int32]] = {}

    def find_excluded_words(self, table: LexiconTable, word: str) -> int:
        """Return the words of `table` that share a group or too long a substring with `word`."""
        excluded = table.to_bitset(chain(*self._groups.get(word, ())))
        for substring in self._get_substrings(word):
            symbols = [self._symbol[letter] for letter in substring]
            for start in range(table.length - self._substring_length + 1):
                columns = table.index[start : start + self._substring_length]
                excluded |= reduce(and_, map(list.__getitem__, columns, symbols, strict=False))
        return excluded

    def get_group_ids(self, word: str) -> list[int]:
        """Return the group ids of `word`. Two words that share an id exclude each other."""
        own_groups = self._groups.get(word, [(word,)])
        keys = islice(cycle(own_groups), self._max_group_count)  # arrays need equally many per word
        group_ids = self._group_ids
        return [
            group_ids.setdefault(key, len(group_ids))
            for key in (*keys, *self._get_substrings(word))
        ]

    def get_group_matrix(self, table: LexiconTable) -> NDArray[np.int32]:
        """Return a matrix with one column of group ids for each word of `table`."""
        if table not in self._matrices:
            groups = list(map(self.get_group_ids, table.words)) if self.has_groups else []
            shape = len(table.words), len(groups[0]) if groups else 0
            self._matrices[table] = np.array(groups, np.int32).reshape(shape).T.copy()
        return self._matrices[table]

    def _get_substrings(self, word: str) -> list[str]:
        length = self._substring_length
        return (
            [word[start : start + length] for start in range(len(word) - length + 1)]
            if length
            else []
        )


class ConstraintNetwork:
    """The slots below `entry_count` are filled. The rest are boundary slots, to stay fillable."""

    def __init__(
        self, model: Model, context: SearchContext, settings: TableSettings = DEFAULT_SETTINGS
    ) -> None:
        self.model, self.context, self.settings = model, context, settings
        self.entry_count = len(model.slots)
        self.slots = [*model.slots, *(rule.slot for rule in model.get_rules(Completable))]
        self.constraints = [self._create_constraint(index) for index in range(len(self.slots))]
        # By cell: (slot, position) for each slot through it.
        self.crossing: list[list[tuple[int, int]]] = [[] for _ in model.symbols]
        self.entries_by_length: dict[int, list[int]] = defaultdict(list)
        for slot, (table, cells) in enumerate(self.constraints):
            for position, cell in cells:
                self.crossing[cell].append((slot, position))
            if slot < self.entry_count:
                self.entries_by_length[table.length].append(slot)
        self.cells = [cell for cell, slots in enumerate(self.crossing) if slots]
        self.exclusions = Exclusions(model)
        self.uses = model.get_rules(WordUses)
        self.conflict_weights = [0.0] * len(model.symbols)  # each cell's share in the failures
        self.work = 0  # deterministic cost counter; one unit is about a microsecond

    def _create_constraint(self, index: int) -> TableConstraint:
        self.context.check_deadline()
        slot, symbols, is_entry = self.slots[index], self.model.symbols, index < self.entry_count
        cells = [
            (position, cell)
            for position, cell in enumerate(slot.cells)
            if is_entry or symbols[cell] != BLANK
        ]
        return TableConstraint(self.model.get_table(slot), tuple(cells))

    def report_work[T](self, search: Iterator[T | None]) -> Iterator[Step[T]]:
        """Yield the results of `search`, with each None replaced by a work report."""
        previous_work = self.work
        for result in search:
            if result is None:
                units = (self.work - previous_work) * UNITS_PER_NETWORK_WORK
                yield Work(units) if units else Signal.IDLE
                previous_work = self.work  # excludes the other searches' work
            else:
                yield result

    def iter_requirements(self) -> Iterator[Requirement]:
        lexicon = self.model.lexicon

        def select_words_by_entry(select_words: Callable[[LexiconTable], int]) -> dict[int, int]:
            words_by_length = {
                length: select_words(lexicon.get_table(length)) for length in self.entries_by_length
            }
            return {
                slot: words
                for length, words in words_by_length.items()
                if words
                for slot in self.entries_by_length[length]
            }

        def find_words_containing(letter: str, table: LexiconTable) -> int:
            columns = table.index if letter in lexicon.symbol_by_letter else []
            return reduce(or_, (column[lexicon.symbol_by_letter[letter]] for column in columns), 0)

        for rule in self.model.get_rules(Required):
            yield Requirement(
                select_words_by_entry(partial(LexiconTable.to_bitset, words=rule.spellings)),
                is_word=True,
            )
        for letter in chain(*(rule.letters for rule in self.model.get_rules(Pangram))):
            yield Requirement(
                select_words_by_entry(partial(find_words_containing, letter)), is_word=False
            )

    def get_cells_near(self, centre: int, radius: float) -> dict[int, int]:
        """Map each cell within `radius` steps of `centre`, along slots, to its distance."""
        distance = {centre: 0}
        queue = [centre]
        for cell in queue:
            if distance[cell] + 1 > radius:
                break
            for slot, position in self.crossing[cell]:
                for neighbour in self.slots[slot].cells[max(0, position - 1) : position + 2]:
                    if neighbour not in distance and self.crossing[neighbour]:
                        distance[neighbour] = distance[cell] + 1
                        queue.append(neighbour)
        return distance

    def get_slots_near(self, centre: int, radius: float) -> set[int]:
        return {
            slot for cell in self.get_cells_near(centre, radius) for slot, _ in self.crossing[cell]
        }

    def remove_near(self, assignment: dict[int, int], centre: int, radius: float) -> dict[int, int]:
        """Return `assignment` without the slots that come within `radius` of `centre`."""
        near = self.get_slots_near(centre, radius)
        return {slot: rank for slot, rank in assignment.items() if slot not in near}

    def to_ranks(self, solution: Solution) -> Ranks:
        return [self.constraints[slot].table.rank_by_word[word] for slot, word in sorted(solution)]

    def to_solution(self, fill: Ranks) -> Solution:
        return [(slot, self.constraints[slot].table.words[rank]) for slot, rank in enumerate(fill)]

    def get_scores(self, fill: Ranks) -> list[int]:
        return [self.constraints[slot].table.scores[rank] for slot, rank in enumerate(fill)]
