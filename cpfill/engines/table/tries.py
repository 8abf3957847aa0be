"""Trie-based forward checking for the compiled kernels: the slots' tries and each step's checks.

`kernels` describes the trie layout. A step assigns one cell, which moves its two slots one level
down their tries. Each later cell of those slots must then still share a letter with its crossing
slot, and a finished word must not be excluded by an earlier one.

A mask holds 32 letters. A cell with more letters takes one step per base-32 digit of the letter's
index.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from itertools import accumulate, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpfill.engines.table.kernels import (
    CHUNK_ROWS,
    MASK_BITS,
    VECTOR_WIDTH,
    build_trie,
    extend_rows,
)
from cpfill.engines.table.propagation import Domains
from cpfill.model.bitsets import list_members
from cpfill.model.lexicon import LexiconTable

NodeArray = NDArray[np.uint32]
Digit = tuple[int, int]  # (cell, digit index)

# Later cells whose masks a node stores. Each enlarges every node, and distant cells seldom fail.
LOOKAHEAD_CELLS = VECTOR_WIDTH
CACHED_TRIES_PER_SLOT = 2  # reused while cell orders are compared
MAX_CACHED_BYTES = 50_000_000  # approximate size of one order's tries above which none is cached
# Work accounting: rows and letters processed per unit, and units per kernel call and step.
ROWS_PER_WORK, LETTERS_PER_WORK = 400, 200
CALL_WORK, STEP_WORK = 3, 12


class PackedTrie(NamedTuple):
    nodes: NodeArray
    sizes: list[int]  # node size at each depth
    is_complete: bool  # whether its leaves are finished entries


class SlotTransition(NamedTuple):
    """One slot's move to a child node in a step."""

    column: int
    base: int  # offset of its trie
    size: int  # size of the destination nodes
    overlap_count: int  # number of its overlap checks among the step's checks
    padding: int = 0


class NodeCheck(NamedTuple):
    """A comparison of a value in a node that the step reaches with one in another slot's node."""

    transition: int  # 0 or 1: which of the step's slots
    own_offset: int  # offset of the value relative to the node
    column: int  # the other slot
    other_offset: int
    must_overlap: bool  # True for masks that must overlap; False for ids that must differ


class TrieCache:
    """Builds the tries of the open slots of `domains`, and caches them across cell orders."""

    def __init__(self, domains: Domains) -> None:
        self.domains, self.network = domains, domains.network
        slots, constraints = domains.get_open_slots(), self.network.constraints
        size = sum(
            domains.words[slot].bit_count() * len(constraints[slot].cells) ** 2 for slot in slots
        )
        # A bound method would create a reference cycle, which delays freeing the tries.
        build = partial(_build_packed_trie, domains, cache(LexiconTable.list_ranks))
        self.get_trie = lru_cache(
            CACHED_TRIES_PER_SLOT * len(slots) if size <= MAX_CACHED_BYTES else 0
        )(build)
        self.scratch = np.zeros((6, CHUNK_ROWS * MASK_BITS), np.uint32)

    def get_digits(self, cell: int) -> list[Digit]:
        letter_count, digit_count = self.domains.letters[cell].bit_count(), 1
        while MASK_BITS**digit_count < letter_count:
            digit_count += 1
        return [(cell, digit) for digit in range(digit_count)]


def _build_packed_trie(
    domains: Domains,
    get_ranks: Callable[[LexiconTable, int], NDArray[np.intp]],
    slot: int,
    path: tuple[Digit, ...],
) -> PackedTrie:
    network = domains.network
    table, cells = network.constraints[slot]
    network.context.check_deadline()
    ranks = get_ranks(table, domains.words[slot])
    network.work += STEP_WORK + len(ranks) * len(path) // LETTERS_PER_WORK
    positions = {cell: position for position, cell in cells}
    letters = table.matrix[[positions[cell] for cell, _ in path]].take(ranks, 1)
    if len(network.model.lexicon.alphabet) > MASK_BITS:
        for row, (cell, digit) in zip(letters, path, strict=True):
            values = np.searchsorted(list_members(domains.letters[cell]), row)
            row[:] = values // MASK_BITS**digit % MASK_BITS
    open_cells = {cell for cell in positions if domains.is_open(cell)}
    is_complete = slot < network.entry_count and open_cells <= {cell for cell, _ in path}
    leaf = [ranks, *network.exclusions.get_group_matrix(table).take(ranks, 1)]
    sizes = [1 + min(LOOKAHEAD_CELLS, remaining) for remaining in range(len(path), 0, -1)] + [
        len(leaf)
    ]
    max_size = sum(min(len(ranks), MASK_BITS**depth) * size for depth, size in enumerate(sizes))
    nodes, leaves = np.zeros(max_size, np.uint32), np.zeros(len(ranks), np.uint32)
    end = build_trie(letters.astype(np.uint8, copy=False), np.array(sizes), nodes, leaves)
    for offset, values in enumerate(leaf):
        nodes[leaves + offset] = values
    return PackedTrie(nodes[:end], sizes, is_complete)


class TrieSweep:
    """The steps that fill the cells in `order`. Rows are stored flat, `width` integers each."""

    def __init__(self, tries: TrieCache, order: list[int]) -> None:
        self.order, self.network, self._scratch = order, tries.network, tries.scratch
        self.digits = [digit for cell in order for digit in tries.get_digits(cell)]
        self.paths: dict[int, list[Digit]] = defaultdict(list)  # by slot
        for digit in self.digits:
            for slot, _ in self.network.crossing[digit[0]]:
                self.paths[slot].append(digit)
        self.columns = {slot: column for column, slot in enumerate(self.paths)}
        slot_tries = {slot: tries.get_trie(slot, tuple(path)) for slot, path in self.paths.items()}
        self.sizes = {slot: trie.sizes for slot, trie in slot_tries.items()}
        self.complete_slots = {slot for slot, trie in slot_tries.items() if trie.is_complete}
        node_arrays = [trie.nodes for trie in slot_tries.values()]
        padding = np.zeros(VECTOR_WIDTH, np.uint32)  # vector loads read past the last node
        self.nodes = np.concatenate([*node_arrays, padding])
        self.bases = dict(
            zip(slot_tries, accumulate(map(len, node_arrays), initial=0), strict=False)
        )
        self.width = len(self.columns) + -len(self.columns) % VECTOR_WIDTH
        self.steps = [np.array(step, np.uint32) for step in self._iter_steps()]
        self.network.work += STEP_WORK * len(order) + sum(map(len, self.steps))

    def create_root_row(self) -> NodeArray:
        """Return one row with every slot at its root node."""
        return np.zeros(self.width, np.uint32)

    def extend_rows(
        self, step: int, rows: NodeArray, start: int, stop: int, out: NodeArray
    ) -> tuple[int, int, float]:
        """Write children of `rows[start:stop]` to `out`. Return (next row, child count, work)."""
        end, child_count, tried_count = extend_rows(
            self.nodes, self.steps[step], rows, start, stop, self.width, out, self._scratch
        )
        work = (end - start + tried_count + child_count) / ROWS_PER_WORK
        self.network.work += CALL_WORK + int(work)
        return end, child_count, work

    def get_ranks(self, rows: NodeArray, row_count: int, slots: list[int]) -> NodeArray:
        """Return the word ranks of the first `row_count` rows in the finished `slots`."""
        leaves = rows.reshape(-1, self.width)[:row_count].take(
            [self.columns[slot] for slot in slots], 1
        )
        return self.nodes.take(leaves + np.array([self.bases[slot] for slot in slots], np.uint32))

    def _iter_steps(self) -> Iterator[list[SlotTransition | NodeCheck]]:
        depths = dict.fromkeys(self.paths, 0)
        finished: list[int] = []
        for cell, _ in self.digits:
            for slot, _ in self.network.crossing[cell]:
                depths[slot] += 1
            slot_overlaps = {
                crossing_slot: list(self._iter_overlaps(crossing_slot, cell, depths))
                for crossing_slot, _ in self.network.crossing[cell]
            }
            transitions: list[SlotTransition] = []
            overlaps: list[NodeCheck] = []
            exclusions: list[NodeCheck] = []
            # The first slot's overlap checks are vectorized, so it is the slot with more of them.
            for transition, slot in enumerate(
                sorted(slot_overlaps, key=lambda slot: -len(slot_overlaps[slot]))
            ):
                size, overlap_count = self.sizes[slot][depths[slot]], len(slot_overlaps[slot])
                transitions.append(
                    SlotTransition(self.columns[slot], self.bases[slot], size, overlap_count)
                )
                overlaps += (
                    self._create_check(transition, slot, *offsets, True)
                    for offsets in slot_overlaps[slot]
                )
                if slot in self.complete_slots and depths[slot] == len(self.paths[slot]):
                    exclusions += (
                        check
                        for other in finished
                        for check in self._iter_exclusion_checks(transition, slot, other)
                    )
                    finished.append(slot)
            yield [transitions[0], transitions[-1], *overlaps, *exclusions]

    def _iter_overlaps(
        self, slot: int, cell: int, depths: dict[int, int]
    ) -> Iterator[tuple[int, int, int]]:
        """Yield (own offset, other slot, other offset) for later cells with a started crossing."""
        for own_offset, digit in enumerate(self.paths[slot][depths[slot] :][:LOOKAHEAD_CELLS], 1):
            for other, _ in self.network.crossing[digit[0]]:
                if other != slot and digit[0] != cell and depths[other]:
                    other_offset = self.paths[other].index(digit) - depths[other] + 1
                    if other_offset <= LOOKAHEAD_CELLS:
                        yield own_offset, other, other_offset

    def _iter_exclusion_checks(self, transition: int, slot: int, other: int) -> Iterator[NodeCheck]:
        """Yield the checks that two finished entries have different words and share no group."""
        constraints = self.network.constraints
        if self.network.exclusions.distinct and constraints[slot].table is constraints[other].table:
            yield self._create_check(transition, slot, 0, other, 0, False)
        for own_offset, other_offset in product(
            *(range(1, self.sizes[finished_slot][-1]) for finished_slot in (slot, other))
        ):
            yield self._create_check(transition, slot, own_offset, other, other_offset, False)

    def _create_check(
        self,
        transition: int,
        slot: int,
        own_offset: int,
        other: int,
        other_offset: int,
        must_overlap: bool,
    ) -> NodeCheck:
        bases = self.bases
        return NodeCheck(
            transition,
            bases[slot] + own_offset,
            self.columns[other],
            bases[other] + other_offset,
            must_overlap,
        )
