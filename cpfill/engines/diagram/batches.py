"""Vectorized depth-first enumeration of a ZDD's boards, thousands of paths per step.

A partial path is a row of integers: its node, its remaining term, and the bitset of its letter
cells. Invariant: every row on the stack has a completion, and the stack holds at most one step's
rows per level of the ZDD, regardless of the number of boards.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from cpfill.engines.base import Batch
from cpfill.engines.diagram.counting import PolynomialLayout, compute_supports
from cpfill.engines.diagram.zdd import ACCEPT, DiagramLimits, Zdd
from cpfill.model.bitsets import compute_union

IntArray = NDArray[np.int64]

STEP_CELLS = 1 << 21  # paths times cells per step: amortizes NumPy's overhead, fits in cache
MAX_STEP_ROWS = 8192  # paths per step in a small grid
NODE, TERM, CELLS = 0, 1, 2  # column indices


class BatchEnumerator:
    """An iterable over all boards of a ZDD, in batches."""

    def __init__(
        self,
        zdd: Zdd,
        placement_cells: Sequence[int],
        cell_count: int,
        limits: DiagramLimits,
    ) -> None:
        """Prepare the arrays. `placement_cells` has a cell bitset for each placement."""
        self.cell_count, self.limits = cell_count, limits
        lengths = zdd.lengths
        layout = PolynomialLayout(zdd.quotas, lengths)
        table = compute_supports(zdd, layout, limits)
        self.row_bits = 8 * len(table[0])
        self.supports = np.frombuffer(b"".join(table), np.uint8)
        self.placements, self.skips, self.takes = (
            np.array(column, np.int64) for column in (zdd.placements, zdd.skips, zdd.takes)
        )
        self.accepts_empty_path = find_accepting_nodes(self.skips)
        # Term -1 of a node is the previous node's padding bit, so it is never supported.
        distinct_lengths = sorted(set(lengths))
        terms = range(layout.term_count)
        self.remaining_terms = np.array(
            [layout.decrement_term(term, n) for n in distinct_lengths for term in terms], np.int64
        )
        self.term_offsets = (
            np.searchsorted(distinct_lengths, lengths).astype(np.int64) * layout.term_count
        )
        self.cell_rows = self._to_rows(placement_cells)
        self.root_row = self._to_rows([compute_union(placement_cells, zdd.fixed)])
        self.root_row[0, :CELLS] = zdd.root, layout.term_count - 1

    def _to_rows(self, bitsets: Sequence[int]) -> IntArray:
        column_count = CELLS + (self.cell_count + 63) // 64
        data = b"".join(
            (bits << 64 * CELLS).to_bytes(8 * column_count, "little") for bits in bitsets
        )
        return np.frombuffer(bytearray(data), "<i8").reshape(-1, column_count)

    def __iter__(self) -> Iterator[Batch]:
        """Yield arrays of shape (boards, cells), with 1 for a letter and 0 for a block."""
        step_size = max(1, min(MAX_STEP_ROWS, STEP_CELLS // self.cell_count))
        stack = [
            self.root_row[self._find_supported(self.root_row[:, NODE], self.root_row[:, TERM])]
        ]
        complete_rows: list[IntArray] = []
        while stack:
            self.limits.check()
            rows = pop_rows(stack, step_size)
            is_complete = (rows[:, TERM] == 0) & self.accepts_empty_path.take(rows[:, NODE])
            if is_complete.any():
                complete_rows.append(rows.compress(is_complete, axis=0))
                rows = rows.compress(~is_complete, axis=0)
            if len(rows):
                stack += self._expand_rows(rows)
            if complete_rows and (not stack or sum(map(len, complete_rows)) >= step_size):
                packed = np.concatenate(complete_rows).view(np.uint8)[:, 8 * CELLS :]
                yield np.unpackbits(packed, axis=1, count=self.cell_count, bitorder="little")
                complete_rows = []

    def _find_supported(self, nodes: IntArray, terms: IntArray) -> IntArray:
        """Return the indices at which `nodes` has a path that matches `terms` exactly."""
        bits = nodes * self.row_bits + terms
        is_supported = self.supports.take(bits >> 3) >> (bits & 7).astype(np.uint8) & 1
        return np.flatnonzero(is_supported.view(np.bool_))

    def _expand_rows(self, rows: IntArray) -> list[IntArray]:
        nodes, terms = rows[:, NODE].copy(), rows[:, TERM].copy()
        skips = self.skips.take(nodes)
        supported = self._find_supported(skips, terms)
        skip_rows = rows.take(supported, axis=0)
        skip_rows[:, NODE] = skips.take(supported)

        placements, takes = self.placements.take(nodes), self.takes.take(nodes)
        remaining_terms = self.remaining_terms.take(self.term_offsets.take(placements) + terms)
        supported = self._find_supported(takes, remaining_terms)
        take_rows = rows.take(supported, axis=0)
        take_rows |= self.cell_rows.take(placements.take(supported), axis=0)
        take_rows[:, NODE] = takes.take(supported)
        take_rows[:, TERM] = remaining_terms.take(supported)
        return [skip_rows, take_rows]


def pop_rows(stack: list[IntArray], max_rows: int) -> IntArray:
    """Remove and return up to `max_rows` rows from the top of `stack`."""
    parts = []
    while stack and max_rows:
        part = stack.pop()
        if len(part) > max_rows:
            stack.append(part[max_rows:])
            part = part[:max_rows]
        parts.append(part)
        max_rows -= len(part)
    return np.concatenate(parts)


def find_accepting_nodes(skips: IntArray) -> NDArray[np.bool_]:
    """Return, per node, whether its skip edges alone lead to ACCEPT. Uses pointer jumping."""
    targets = skips.copy()
    targets[ACCEPT] = ACCEPT
    while targets.max() > ACCEPT:
        targets = targets.take(targets)
    return targets.astype(np.bool_)
