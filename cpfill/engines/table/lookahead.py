"""Look-ahead for beam search: estimate how well two partly filled slots agree at their crossing.

The beam's heuristic value rates each slot alone, against the initial domains of its crossing slots.
Once both slots of an empty cell are partly filled, each has far fewer words, and they may share few
letters at that cell. The cell's agreement is the dot product of the two slots' letter
distributions. A beam ranked by heuristic value times all agreements performs about as well as a
plain beam ten times as wide.
"""

from collections import defaultdict
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpfill.engines.beliefs import BeliefPropagation, FloatArray
from cpfill.engines.compiled import kernel
from cpfill.engines.table.sweep import (
    HeuristicValues,
    IndexArray,
    SlotCell,
    SlotExpansion,
    Sweep,
    SweepFrontier,
    TrieLevel,
    renumber_nodes,
    select_top_indices,
)

CANDIDATE_FACTOR = 4  # agreements are computed for this many times `width` children
ROW_ALIGNMENT = 32  # rows are padded to a multiple of this, so that the loop vectorizes
# Work accounting: units per agreement update, and children and words processed per unit.
CELL_WORK, CHILDREN_PER_WORK, WORDS_PER_WORK = 15, 120, 200


class LetterShares(NamedTuple):
    """The letter distribution at one cell of a slot, for each trie node of the slot."""

    row_indices: IndexArray  # the index in `rows` of each node
    rows: NDArray[np.float32]


class LookAhead:
    """State for one beam, which calls `evaluate_candidates` and `keep_children` at each step."""

    def __init__(self, sweep: Sweep, beliefs: BeliefPropagation) -> None:
        self._sweep, self._beliefs = sweep, beliefs
        # By column: (step, own slot's cell, other slot's cell) for each crossing.
        self._crossings: dict[int, list[tuple[int, SlotCell, SlotCell]]] = defaultdict(list)
        for step, slot_cells in enumerate(sweep.steps):
            for own, other in permutations(slot_cells, 2):
                self._crossings[own.column].append((step, own, other))
        # By the step that fills a cell: its agreement in each fill, and in each candidate child.
        self._agreements: dict[int, HeuristicValues] = {}
        self._child_agreements: dict[int, HeuristicValues] = {}
        self._parents: IndexArray = np.zeros(0, np.intp)  # of the candidate children
        self._shares: dict[int, dict[int, LetterShares]] = {}  # by column and position

    def evaluate_candidates(
        self,
        frontier: SweepFrontier,
        step: int,
        expansions: list[SlotExpansion],
        branch_indices: IndexArray,
        branches: HeuristicValues,
        width: int,
    ) -> tuple[IndexArray, HeuristicValues]:
        """Return the best of `branch_indices`, and their values with updated agreements."""
        sweep, values = self._sweep, branches.take(branch_indices)
        if step in self._agreements:  # the cell's actual letter replaces the estimate
            values /= self._agreements.pop(step).take(branch_indices // sweep.letter_count)
        best = select_top_indices(values, width * CANDIDATE_FACTOR)
        branch_indices, adjusted = branch_indices.take(best), values.take(best).astype(np.float64)
        self._parents, self._child_agreements = branch_indices // sweep.letter_count, {}
        letters = branch_indices - self._parents * sweep.letter_count
        for column, fill_nodes, trie in expansions:
            self._shares[column] = {}
            crossings = self._crossings[column]
            if pending := [
                crossing
                for crossing in crossings
                if crossing[0] > step and crossing[2].column in frontier.tries
            ]:
                nodes = fill_nodes.take(self._parents) * sweep.letter_count + letters
                row_indices, _ = renumber_nodes(nodes, trie.size)
                rows = row_indices.take(nodes)
                for later_step, own, other in pending:
                    own_shares = self._compute_shares(own, trie, row_indices).rows
                    self._update_agreement(
                        later_step, own, own_shares, rows, other, frontier, adjusted
                    )
        return branch_indices, (adjusted / (adjusted.max(initial=0) or 1)).astype(np.float32)

    def keep_children(self, children: IndexArray) -> None:
        """Retain the agreements of the candidates with the indices `children`."""
        parents, updated = self._parents.take(children), self._child_agreements
        inherited = {
            step: agreements.take(parents)
            for step, agreements in self._agreements.items()
            if step not in updated
        }
        self._agreements = inherited | {
            later_step: agreements.take(children) for later_step, agreements in updated.items()
        }

    def _update_agreement(
        self,
        later_step: int,
        own: SlotCell,
        own_shares: HeuristicValues,
        rows: IndexArray,
        other: SlotCell,
        frontier: SweepFrontier,
        values: FloatArray,
    ) -> None:
        """Compute one cell's agreement in each child, whose shares are `own_shares[rows]`."""
        self._sweep.network.work += CELL_WORK + len(rows) // CHILDREN_PER_WORK
        fill_nodes = frontier.rows[:, other.column].astype(np.intp)
        trie = frontier.tries[other.column]
        other_shares = self._shares[other.column].get(other.position)
        other_shares = other_shares or self._compute_shares(
            other, trie, renumber_nodes(fill_nodes, trie.size)[0]
        )
        # Each slot's beliefs include the other's message, which must not be counted twice.
        scale = np.zeros(own_shares.shape[1], np.float32)
        message_product = self._beliefs.get_joint_message(self._sweep.order[later_step])
        scale[: len(message_product)] = 1 / message_product
        parent_agreements = (
            self._agreements[later_step]
            if later_step in self._agreements
            else np.ones(len(fill_nodes), "f4")
        )
        child_agreements = self._child_agreements[later_step] = np.empty(len(rows), np.float32)
        other_rows = other_shares.row_indices.take(fill_nodes)
        _compute_agreements(
            own_shares,
            rows,
            other_shares.rows,
            other_rows,
            self._parents,
            scale,
            parent_agreements,
            child_agreements,
            values,
        )

    def _compute_shares(
        self, slot_cell: SlotCell, trie: TrieLevel, row_indices: IndexArray
    ) -> LetterShares:
        sweep, column = self._sweep, slot_cell.column
        sweep.network.work += len(trie.words) // WORDS_PER_WORK
        rows = np.zeros(
            (row_indices.max() + 1, sweep.letter_count + -sweep.letter_count % ROW_ALIGNMENT),
            np.float32,
        )
        symbols = sweep.tables[column].matrix[slot_cell.position]
        weights, totals = self._beliefs.get_final_beliefs(column), np.zeros(len(rows))
        _accumulate_shares(
            *trie[:2], row_indices, sweep.ranks[column], symbols, weights, totals, rows
        )
        shares = self._shares[column][slot_cell.position] = LetterShares(row_indices, rows)
        return shares


@kernel("void(i8[::1], i8[::1], i8[::1], i8[::1], u1[::1], f8[::1], f8[::1], f4[:, ::1])")
def _accumulate_shares(
    words: Any,
    nodes: Any,
    row_indices: Any,
    ranks: Any,
    symbols: Any,
    weights: Any,
    totals: Any,
    rows: Any,
) -> None:
    """Add each word's fraction of its node's weight to the node's row, at the word's letter."""
    for index in range(len(words)):
        if row_indices[nodes[index]] >= 0:
            totals[row_indices[nodes[index]]] += weights[words[index]]
    for index in range(len(words)):
        row = row_indices[nodes[index]]
        if row >= 0:
            rows[row, symbols[ranks[words[index]]]] += weights[words[index]] / totals[row]


@kernel(
    "void(f4[:, ::1], i8[::1], f4[:, ::1], i8[::1], i8[::1], f4[::1], f4[::1], f4[::1], f8[::1])"
)
def _compute_agreements(
    own_shares: Any,
    own_rows: Any,
    other_shares: Any,
    other_rows: Any,
    parents: Any,
    scale: Any,
    parent_agreements: Any,
    child_agreements: Any,
    values: Any,
) -> None:
    """Compute `child_agreements`, and substitute them for `parent_agreements` in `values`."""
    for child in range(len(child_agreements)):
        if values[child]:
            total, parent = np.float32(0), parents[child]
            own_row, other_row = own_rows[child], other_rows[parent]
            for letter in range(len(scale)):
                total += (
                    own_shares[own_row, letter] * other_shares[other_row, letter] * scale[letter]
                )
            child_agreements[child] = total
            values[child] *= total / parent_agreements[parent]
