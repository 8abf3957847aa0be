"""Branch and bound in the exhaustive search. Import this module through `engines.compiled`.

A fill scores the dual bound minus the reduced costs of its words (see `bound`). A trie node's cost
is the minimum over its words, so the sum over a row's nodes never exceeds the cost of a fill below
that row. The sum is kept in the row's last column, and rows that exceed the slack are dropped.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import uint64

from cpfill.engines.compiled import kernel
from cpfill.engines.table.bound import DualBound
from cpfill.engines.table.kernels import VECTOR_WIDTH, _copy_block, _count_bits
from cpfill.engines.table.tries import NodeArray, TrieCache, TrieSweep

# The highest cost of a word or row in fixed point. A row plus two nodes fits in 32 bits.
MAX_COST = 1 << 30


class CostLimit:
    """Reduced costs in fixed point, rounded down so that the bound stays valid."""

    def __init__(self, dual: DualBound, get_min_score: Callable[[], float]) -> None:
        """`get_min_score` returns the lowest total of the open entries that is still of use."""
        self._bound, costs = dual.compute_reduced_costs()
        self._scale = MAX_COST / (1 + sum(slot_costs.max() for slot_costs in costs.values()))
        self.word_costs = {
            slot: (slot_costs * self._scale).astype(np.uint32) for slot, slot_costs in costs.items()
        }
        self._get_min_score = get_min_score

    def get_slack(self) -> int:
        """Return the highest cost of a useful fill. Half a point covers rounding errors."""
        return int(np.clip((self._bound - self._get_min_score() + 0.5) * self._scale, 0, MAX_COST))


class BoundedSweep(TrieSweep):
    """A sweep that omits fills below the minimum score of `limit`, which may rise meanwhile."""

    def __init__(self, limit: CostLimit, tries: TrieCache, order: list[int]) -> None:
        super().__init__(tries, order)
        self.width += VECTOR_WIDTH * (self.width == len(self.columns))
        self._limit, self._costs = limit, np.zeros_like(self.nodes)
        for slot, base in self.bases.items():
            sizes = np.array(self.sizes[slot])
            _compute_node_costs(
                self.nodes[base:], sizes, limit.word_costs[slot], self._costs[base:]
            )

    def extend_rows(
        self, step: int, rows: NodeArray, start: int, stop: int, out: NodeArray
    ) -> tuple[int, int, float]:
        end, child_count, work = super().extend_rows(step, rows, start, stop, out)
        slack = self._limit.get_slack()
        child_count = _prune_rows(
            self._costs, self.steps[step], out, child_count, self.width, slack
        )
        return end, child_count, work


@kernel("void(u4[::1], i8[::1], u4[::1], u4[::1])")
def _compute_node_costs(nodes: Any, sizes: Any, word_costs: Any, costs: Any) -> None:
    """Write each node's cost minus its parent's to `costs`, at the node's offset.

    The trie must have all words of the slot's domain, so that the cost of its root is 0.
    """
    level_starts = np.zeros(len(sizes), np.int64)
    for depth in range(1, len(sizes)):
        level_starts[depth] = nodes[level_starts[depth - 1]]
    for depth in range(len(sizes) - 2, -1, -1):
        size = sizes[depth + 1]
        for node in range(level_starts[depth], level_starts[depth + 1], sizes[depth]):
            children = range(nodes[node], nodes[node] + size * _count_bits(nodes[node + 1]), size)
            costs[node] = MAX_COST
            for child in children:
                if depth == len(sizes) - 2:
                    costs[child] = word_costs[nodes[child]]
                costs[node] = min(costs[node], costs[child])
            for child in children:
                costs[child] -= costs[node]


@kernel("i8(u4[::1], u4[:, ::1], u4[::1], u8, u8, u8)")
def _prune_rows(costs: Any, step: Any, rows: Any, row_count: Any, width: Any, slack: Any) -> int:
    """Add the costs of the nodes that `step` reached. Keep and count the rows within `slack`."""
    first, base1 = uint64(step[0, 0]), uint64(step[0, 1])
    second, base2 = uint64(step[1, 0]), uint64(step[1, 1])
    last, is_crossed, end = width - uint64(1), uint64(first != second), uint64(0)
    for row in range(uint64(0), row_count * width, width):
        cost = (
            rows[row + last]
            + costs[base1 + rows[row + first]]
            + costs[base2 + rows[row + second]] * is_crossed
        )
        for offset in range(uint64(0), width, uint64(VECTOR_WIDTH)):
            _copy_block(rows, end + offset, rows, row + offset)
        rows[end + last] = cost
        end += width * uint64(cost <= slack)
    return int(np.int64(end // width))
