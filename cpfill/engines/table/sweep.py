"""Vectorized breadth-first search (a sweep): extend many partial fills by one cell per step.

All partial fills of a frontier have letters in the same cells. For each partly filled slot, a fill
holds a trie node that identifies its letters in that slot. The slot's TrieLevel maps each word that
some fill can still reach to its node, so tries are built only where the sweep goes.

Invariant: in every partial fill, each partly filled slot has a matching word, and no two finished
entries exclude each other.
"""

import math
from collections import Counter
from collections.abc import Generator, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpfill.engines.table.propagation import Domains
from cpfill.model.lexicon import LexiconTable

IndexArray = NDArray[np.intp]
RowArray = NDArray[np.int32]
BoolArray = NDArray[np.bool_]
HeuristicValues = NDArray[np.float32]

STEP_WORK = 150  # fixed work per step
FILLS_PER_WORK = 4  # partial fills extended per unit of work


class TrieLevel(NamedTuple):
    words: IndexArray  # indices into the slot's `Sweep.ranks`
    nodes: IndexArray  # the node of each word
    size: int  # exclusive upper bound of the nodes


class SweepFrontier(NamedTuple):
    rows: RowArray  # by fill and slot: a trie node, or the word's rank once the slot is finished
    groups: RowArray  # by fill: the exclusion group ids of its finished entries
    tries: dict[int, TrieLevel]  # by column


class FrontierSlice(NamedTuple):
    """A subset of one step's partial fills in an exhaustive sweep."""

    frontier: SweepFrontier
    step: int
    pending_count: int  # size of the pending slices, as a multiple of this one
    predicted_fills: int  # partial fills that the pending slices will create before this step


class SlotExpansion(NamedTuple):
    """One slot's transitions in a step: letter x leads from node n to n * letter_count + x."""

    column: int
    nodes: IndexArray  # for each fill
    trie: TrieLevel  # after the step


class SlotCell(NamedTuple):
    column: int
    position: int
    is_last: bool  # whether this is the slot's last open cell


class Sweep:
    def __init__(self, domains: Domains, order: list[int]) -> None:
        self.domains, self.order = domains, order
        self.network = network = domains.network
        self.letter_count = len(network.model.lexicon.alphabet)
        self.slots = list(
            dict.fromkeys(slot for cell in order for slot, _ in network.crossing[cell])
        )
        self.tables = [network.constraints[slot].table for slot in self.slots]
        get_ranks = cache(LexiconTable.list_ranks)
        self.ranks = [
            get_ranks(network.constraints[slot].table, domains.words[slot]) for slot in self.slots
        ]
        self.steps = list(self._iter_steps())
        self.finish_steps = {
            slot_cell.column: step
            for step, slot_cells in enumerate(self.steps)
            for slot_cell in slot_cells
            if slot_cell.is_last and self.slots[slot_cell.column] < network.entry_count
        }

    def _iter_steps(self) -> Iterator[list[SlotCell]]:
        crossing = self.network.crossing
        columns = {slot: column for column, slot in enumerate(self.slots)}
        open_counts = Counter(
            slot for cell in self.domains.get_open_cells() for slot, _ in crossing[cell]
        )
        for cell in self.order:
            open_counts.subtract(slot for slot, _ in crossing[cell])
            yield [
                SlotCell(columns[slot], position, not open_counts[slot])
                for slot, position in crossing[cell]
            ]

    def get_crossing_cells(self) -> list[dict[int, int]]:
        """Return, for each column, its cells in `order` that another slot crosses, by position."""
        cells: list[dict[int, int]] = [{} for _ in self.slots]
        for cell, slot_cells in zip(self.order, self.steps, strict=True):
            for column, position, _ in slot_cells if len(slot_cells) > 1 else ():
                cells[column][position] = cell
        return cells

    def create_frontier(self) -> SweepFrontier:
        return SweepFrontier(
            np.zeros((1, len(self.slots)), np.int32), np.zeros((1, 0), np.int32), {}
        )

    def iter_all_fills(self, slots: list[int]) -> Generator[RowArray, None, bool]:
        """Yield batches of every fill's word ranks in `slots`, and return True.

        A large frontier is processed in equal slices, and each slice predicts the cost of the
        pending ones. If the prediction exceeds `max_partial_fills` before any batch is yielded,
        return False.
        """
        columns = [self.slots.index(slot) for slot in slots]
        settings, stack = self.network.settings, [FrontierSlice(self.create_frontier(), 0, 0, 0)]
        remaining_fills = settings.max_partial_fills
        deepest_step, has_fill = 0, False
        while stack:
            frontier, step, pending_count, predicted_fills = stack.pop()
            if step == len(self.order):
                has_fill = True
                yield frontier.rows[:, columns]
                continue
            frontier, deepest_step = self._expand_frontier(frontier, step), max(deepest_step, step)
            remaining_fills, predicted_fills = (
                remaining_fills - len(frontier.rows),
                predicted_fills + pending_count * len(frontier.rows),
            )
            if predicted_fills > remaining_fills and not has_fill:
                return False
            slice_count = math.ceil(
                len(frontier.rows) * self.letter_count / settings.max_slice_branches
            )
            for index in range(slice_count):
                subset = frontier._replace(
                    rows=frontier.rows[index::slice_count],
                    groups=frontier.groups[index::slice_count],
                )
                stack.append(
                    FrontierSlice(
                        subset, step + 1, pending_count * slice_count + index, predicted_fills
                    )
                )
        if not has_fill:
            self.network.conflict_weights[self.order[deepest_step]] += 1
            yield np.empty((0, len(slots)), np.int32)
        return True

    def _expand_frontier(self, frontier: SweepFrontier, step: int) -> SweepFrontier:
        """Extend each fill by each letter that is consistent at the cell of `step`."""
        expansions = self.expand_slots(frontier, step)
        possible = np.ones((len(frontier.rows), self.letter_count), np.bool_)
        for _, fill_nodes, trie in expansions:
            children = np.zeros(trie.size, np.bool_)
            children[trie.nodes] = True
            possible &= children.reshape(-1, self.letter_count).take(fill_nodes, 0)
        frontier, valid = self.create_children(
            frontier, step, expansions, possible.ravel().nonzero()[0]
        )
        return frontier if valid is None else select_fills(frontier, valid)

    def expand_slots(self, frontier: SweepFrontier, step: int) -> list[SlotExpansion]:
        self.network.context.check_deadline()
        self.network.context.counters["nodes"] += len(frontier.rows)
        self.network.work += STEP_WORK + len(frontier.rows) // FILLS_PER_WORK
        return [self._expand_slot(frontier, slot_cell) for slot_cell in self.steps[step]]

    def _expand_slot(self, frontier: SweepFrontier, slot_cell: SlotCell) -> SlotExpansion:
        """Drop the unreachable words, renumber the nodes, and split them by letter."""
        column = slot_cell.column
        ranks, fill_nodes = self.ranks[column], frontier.rows[:, column].astype(np.intp)
        symbols = self.tables[column].matrix[slot_cell.position]
        if column not in frontier.tries:
            nodes = symbols.take(ranks).astype(np.intp)
            return SlotExpansion(
                column, fill_nodes, TrieLevel(np.arange(len(ranks)), nodes, self.letter_count)
            )
        words, nodes, size = frontier.tries[column]
        node_indices, live_count = renumber_nodes(fill_nodes, size)
        kept = (node_indices.take(nodes) >= 0).nonzero()[0]
        words = words.take(kept)
        nodes = node_indices.take(nodes.take(kept)) * self.letter_count + symbols.take(
            ranks.take(words)
        )
        return SlotExpansion(
            column,
            node_indices.take(fill_nodes),
            TrieLevel(words, nodes, live_count * self.letter_count),
        )

    def create_children(
        self,
        frontier: SweepFrontier,
        step: int,
        expansions: list[SlotExpansion],
        branch_indices: IndexArray,
    ) -> tuple[SweepFrontier, IndexArray | None]:
        """Create the children in `branch_indices`, each encoded as fill * letter_count + letter.

        Also return the indices of the children that satisfy the rules between words, or None if the
        step finishes no entry.
        """
        parents = branch_indices // self.letter_count
        letters = branch_indices - parents * self.letter_count
        rows, groups = frontier.rows.take(parents, 0), frontier.groups.take(parents, 0)
        tries, conflicts, finished = (
            dict(frontier.tries),
            np.zeros(len(branch_indices), np.bool_),
            False,
        )
        for slot_cell, (column, fill_nodes, trie) in zip(self.steps[step], expansions, strict=True):
            nodes = fill_nodes.take(parents) * self.letter_count + letters
            rows[:, column], tries[column] = nodes, trie
            if slot_cell.is_last:
                del tries[column]
            if slot_cell.is_last and column in self.finish_steps:
                node_ranks = np.empty(trie.size, np.int32)
                node_ranks[trie.nodes] = self.ranks[column].take(trie.words)
                rows[:, column] = ranks = node_ranks.take(nodes)
                for other in self._iter_distinct_columns(column):
                    conflicts |= rows[:, other] == ranks
                if self.network.exclusions.has_groups and len(ranks):
                    groups = self._add_groups(groups, column, ranks, conflicts)
                finished = True
        return SweepFrontier(rows, groups, tries), (~conflicts).nonzero()[0] if finished else None

    def _iter_distinct_columns(self, column: int) -> Iterator[int]:
        """Yield the columns that finish before `column` and could hold the same word."""
        if self.network.exclusions.distinct:
            for other in self.finish_steps:
                if other == column:
                    return
                if self.tables[other] is self.tables[column]:
                    yield other

    def _add_groups(
        self, groups: RowArray, column: int, ranks: RowArray, conflicts: BoolArray
    ) -> RowArray:
        """Append the group ids of the words `ranks`, and mark duplicates in `conflicts`."""
        words, get_group_ids = self.tables[column].words, self.network.exclusions.get_group_ids
        distinct, indices = np.unique(ranks, return_inverse=True)
        new_groups = np.array([get_group_ids(words[rank]) for rank in distinct.tolist()], np.int32)[
            indices
        ]
        for group in new_groups.T:
            conflicts |= (groups == group[:, None]).any(1)
        return np.hstack([groups, new_groups])


def renumber_nodes(nodes: IndexArray, size: int) -> tuple[IndexArray, int]:
    """Return each node's index among the distinct `nodes` (-1 if absent), and their count."""
    reached = np.zeros(size, np.bool_)
    reached[nodes] = True
    live = reached.nonzero()[0]
    indices = np.full(size, -1, np.intp)
    indices[live] = np.arange(len(live))
    return indices, len(live)


def select_top_indices(values: HeuristicValues, limit: int) -> IndexArray:
    """Return the indices of the `limit` highest `values`, in no particular order."""
    return values.argpartition(-limit)[-limit:] if len(values) > limit else np.arange(len(values))


def select_fills(frontier: SweepFrontier, fills: IndexArray) -> SweepFrontier:
    return SweepFrontier(
        frontier.rows.take(fills, 0), frontier.groups.take(fills, 0), frontier.tries
    )


def filter_by_requirements(domains: Domains, fills: RowArray) -> RowArray:
    """Return the `fills` that satisfy every requirement. A row has one rank per entry."""
    for requirement in domains.get_unmet_requirements():
        satisfied = np.zeros(len(fills), np.bool_)
        for slot, words in requirement.words.items() if len(fills) else ():
            ranks = domains.network.constraints[slot].table.list_ranks(words)
            satisfied |= np.isin(fills[:, slot], ranks, kind="table")
        fills = fills[satisfied]
    return fills
