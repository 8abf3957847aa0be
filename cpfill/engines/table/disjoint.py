"""Disjoint pair counting: count the joint fills of two components without enumerating the pairs.

A fill is a set of items: its words and their exclusion groups. Two fills are compatible if they
share no item. Every other pair has a lowest shared item, so

    disjoint pairs = all pairs - sum over items (pairs that share the item and no lower one)

Each term is a smaller instance of the same problem. Small instances are solved with one bitset per
item over the fills of one side.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from cpfill.engines.table.kernels import count_intersecting_pairs, sort_by_item
from cpfill.engines.table.network import ConstraintNetwork
from cpfill.engines.table.propagation import Domains

ItemSets = NDArray[np.uint32]  # one row of items per set; 0 is padding
FillEnumerator = Callable[[Domains], Iterator[NDArray[np.integer]]]

COPY_ROWS = 1 << 17  # rows processed at a time where NumPy makes a copy
BITSET_SIZE = 4096  # sets per bitset; keeps the bitsets of all items in the CPU cache


def iter_joint_counts(
    small: Domains, large: Domains, enumerate_fills: FillEnumerator
) -> Iterator[int]:
    """Yield partial counts of the compatible pairs of a fill of `small` and a fill of `large`."""
    max_items = small.network.settings.max_chunk_items
    for stored in _iter_chunks(small, enumerate_fills(small), max_items):
        numbers = _number_by_frequency(stored)
        _renumber_items(stored, numbers)
        for streamed in _iter_chunks(
            large, enumerate_fills(large), min(max_items, 2 * stored.size + COPY_ROWS)
        ):
            _renumber_items(streamed, numbers)
            yield count_disjoint_pairs(stored, streamed, small.network)


def to_item_sets(component: Domains, fills: NDArray[np.integer]) -> ItemSets:
    """Convert `fills` to item sets. Words are numbered from 1 by length; groups follow them."""
    network, rows = component.network, []
    starts, end = {}, 1
    for length in network.entries_by_length:
        starts[length], end = end, end + len(network.model.lexicon.get_table(length).words)
    for slot, ranks in zip(component.get_open_entries(), fills.T.astype(np.int32), strict=True):
        table = network.constraints[slot].table
        if network.exclusions.distinct:
            rows.append(ranks + starts[table.length])
        rows += list(network.exclusions.get_group_matrix(table).take(ranks, 1) + end)
    sets = np.array(rows, np.uint32).reshape(len(rows), len(fills)).T.copy()
    if network.exclusions.has_groups:  # a word can list the same group twice
        sets.sort()
        sets[:, 1:][sets[:, 1:] == sets[:, :-1]] = 0
    return sets


def count_disjoint_pairs(left: ItemSets, right: ItemSets, network: ConstraintNetwork) -> int:
    """Count the pairs of a set in `left` and a set in `right` that share no item."""
    network.context.check_deadline()
    pair_count = len(left) * len(right)
    if not (left.size and right.size):
        return pair_count
    item_count = max(int(left.max()), int(right.max())) + 1
    if pair_count <= network.settings.max_bitset_pairs:
        smaller, larger = sorted([left, right], key=len)
        for start in range(0, len(smaller), BITSET_SIZE):
            block = smaller[start : start + BITSET_SIZE]
            bitsets = np.zeros((item_count, (len(block) + 63) // 64), np.uint64)
            pair_count -= count_intersecting_pairs(larger, block, bitsets, bitsets[0].copy())
        return pair_count
    rows_by_item = zip(
        _index_rows_by_item(left, item_count), _index_rows_by_item(right, item_count), strict=True
    )
    for item, (left_rows, right_rows) in enumerate(rows_by_item):
        if item and len(left_rows) and len(right_rows):
            reduced = (
                _select_lower_items(left, left_rows, item),
                _select_lower_items(right, right_rows, item),
            )
            pair_count -= count_disjoint_pairs(*reduced, network)
    return pair_count


def _iter_chunks(
    component: Domains, batches: Iterable[NDArray[np.integer]], max_items: int
) -> Iterator[ItemSets]:
    pending: list[ItemSets] = []
    size = 0
    for batch in filter(len, batches):
        pending.append(to_item_sets(component, batch))
        size += pending[-1].size + len(batch)
        if size >= max_items:
            chunk, pending, size = np.vstack(pending), [], 0
            yield chunk
    if pending:
        chunk, pending = np.vstack(pending), []
        yield chunk


def _number_by_frequency(sets: ItemSets) -> NDArray[np.uint32]:
    """Map the items of `sets` to new numbers, most frequent first.

    An item that occurs in many rows then has few lower items. Absent items map to 0, as does the
    last index, to which all higher items are clipped.
    """
    frequencies = _count_items(sets, int(sets.max(initial=0)) + 2)
    frequencies[0] = 0
    by_frequency = np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)]
    numbers = np.zeros(len(frequencies), np.uint32)
    numbers[by_frequency] = np.arange(1, len(by_frequency) + 1)
    return numbers


def _renumber_items(sets: ItemSets, numbers: NDArray[np.uint32]) -> None:
    for start in range(0, len(sets), COPY_ROWS):
        sets[start : start + COPY_ROWS] = numbers.take(sets[start : start + COPY_ROWS], mode="clip")


def _count_items(sets: ItemSets, item_count: int) -> NDArray[np.int64]:
    frequencies = np.zeros(item_count, np.int64)
    for start in range(0, len(sets), COPY_ROWS):
        frequencies += np.bincount(sets[start : start + COPY_ROWS].ravel(), minlength=item_count)
    return frequencies


def _index_rows_by_item(sets: ItemSets, item_count: int) -> list[NDArray[np.uint32]]:
    """Return, for each item, the indices of the rows that contain it."""
    frequencies = _count_items(sets, item_count)
    ends, rows = frequencies.cumsum(), np.empty(sets.size, np.uint32)
    sort_by_item(sets, ends - frequencies, rows)
    return np.split(rows, ends[:-1])


def _select_lower_items(sets: ItemSets, rows: NDArray[np.uint32], item: int) -> ItemSets:
    """Return a copy of `rows` of `sets` with only the items below `item`."""
    sets = sets.take(rows, 0)
    sets *= sets < item
    return sets
