"""Beam search: a sweep that keeps only the partial fills with the highest heuristic values.

A fill's heuristic value is the product, over the slots, of the summed beliefs of the words that
still fit. It estimates the total weight of the fill's completions. Fills that agree on every
unfinished slot have the same completions, so only the best of them is kept. The search is
incomplete: a failure does not prove infeasibility.
"""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cpfill.engines import compiled
from cpfill.engines.beliefs import BeliefPropagation, FloatArray, Sampling, WeightedSlot
from cpfill.engines.table.propagation import Domains
from cpfill.engines.table.sweep import (
    HeuristicValues,
    IndexArray,
    SlotExpansion,
    Sweep,
    SweepFrontier,
    select_fills,
    select_top_indices,
)
from cpfill.model.bitsets import get_lowest_member
lazy from cpfill.engines.table.lookahead import LookAhead

LOOKAHEAD_MODULE = "cpfill.engines.table.lookahead"
FAST_SAMPLING = Sampling(round_count=1, sample_size=1500)
SLOT_WORK = 150  # work per slot of the sweep for set-up and belief propagation
MAX_BRANCHES = 1 << 20  # fills times letters per step; bounds memory and time
# A step is a bottleneck if fewer than width / BOTTLENECK_RATIO fills survive it.
BOTTLENECK_RATIO = 20
BOTTLENECK_RECOVERY_STEPS = 30  # steps that a beam must survive to have passed a bottleneck
HEURISTIC_BITS = 24  # bits of a sort key; the other 40 hash the unfinished slots


class BeamResult(NamedTuple):
    assignment: dict[int, int]  # word rank by finished entry, in the best partial fill
    failed_cell: int | None  # the cell at which no fill survived, if any
    truncated: bool  # whether the width limit discarded any fill
    bottleneck_entries: list[int]  # entries finished before a bottleneck that the beam passed


def run_beam(
    domains: Domains,
    order: list[int],
    widths: Sequence[int],
    get_weights: Callable[[int], FloatArray],
    sampling: Sampling,
    rng: random.Random,
    use_lookahead: bool = False,
) -> BeamResult:
    """Fill the cells in `order`, keeping at most `widths[step]` partial fills at each step.

    `get_weights(slot)` returns the weight of every word of that slot's length. A fill's weight is
    the product of its words' weights. The requirements of `domains` are ignored.
    """
    sweep, network = Sweep(domains, order), domains.network
    network.work += SLOT_WORK * len(sweep.slots)
    slots = [
        WeightedSlot(table, ranks, get_weights(slot), cells)
        for slot, table, ranks, cells in zip(
            sweep.slots, sweep.tables, sweep.ranks, sweep.get_crossing_cells(), strict=True
        )
    ]
    beliefs = BeliefPropagation(slots, sweep.letter_count)
    for _ in range(sampling.round_count):
        for column in reversed(range(len(slots))):
            network.context.check_deadline()
            beliefs.send_messages(column, beliefs.sample_words(column, sampling))
    if use_lookahead:
        compiled.load_kernels(LOOKAHEAD_MODULE, network.context)
    lookahead = LookAhead(sweep, beliefs) if use_lookahead else None
    return _BeamSearch(sweep, beliefs, rng).run(widths, lookahead)


class _BeamSearch:
    def __init__(self, sweep: Sweep, beliefs: BeliefPropagation, rng: random.Random) -> None:
        self.sweep, self.beliefs = sweep, beliefs
        self._hash_multipliers = np.frombuffer(rng.randbytes(8 * len(sweep.slots)), np.int64)

    def run(self, widths: Sequence[int], lookahead: LookAhead | None) -> BeamResult:
        sweep, frontier, values = self.sweep, self.sweep.create_frontier(), np.ones(1, np.float32)
        truncated, last_bottleneck, passed_bottleneck = False, -1, -1
        for step, width in enumerate(widths):
            expansions = sweep.expand_slots(frontier, step)
            width = min(width, MAX_BRANCHES // sweep.letter_count + 1)
            branches = self._evaluate_branches(values, step, expansions)
            branch_indices = (branches > 0).nonzero()[0]
            truncated |= len(branch_indices) > width
            if lookahead:
                branch_indices, child_values = lookahead.evaluate_candidates(
                    frontier, step, expansions, branch_indices, branches, width
                )
            else:
                child_values = branches.take(branch_indices)
            kept = select_top_indices(child_values, width)
            kept = kept.compress(child_values.take(kept) > 0) if lookahead else kept
            children, valid = sweep.create_children(
                frontier, step, expansions, branch_indices.take(kept)
            )
            if valid is not None:
                merged = self._merge_equivalent_fills(children, valid, child_values.take(kept))
                children, kept = select_fills(children, merged), kept.take(merged)
            if not len(kept):
                assignment = self._get_best_assignment(frontier, values, step)
                return BeamResult(
                    assignment,
                    sweep.order[step],
                    truncated,
                    self._get_finished_entries(passed_bottleneck),
                )
            frontier, values = children, child_values.take(kept)
            values /= values.max()
            if lookahead:
                lookahead.keep_children(kept)
            if truncated and len(kept) * BOTTLENECK_RATIO < width:
                last_bottleneck = step
            elif step - last_bottleneck >= BOTTLENECK_RECOVERY_STEPS:
                passed_bottleneck = last_bottleneck
        assignment = self._get_best_assignment(frontier, values, len(widths))
        return BeamResult(assignment, None, truncated, self._get_finished_entries(last_bottleneck))

    def _get_finished_entries(self, last_step: int) -> list[int]:
        sweep = self.sweep
        return [
            sweep.slots[column] for column, step in sweep.finish_steps.items() if step <= last_step
        ]

    def _evaluate_branches(
        self, values: HeuristicValues, step: int, expansions: list[SlotExpansion]
    ) -> HeuristicValues:
        """Return the heuristic value of each (fill, next letter) pair, as a flat array."""
        branches = values[:, None]
        for slot_cell, (column, fill_nodes, trie) in zip(
            self.sweep.steps[step], expansions, strict=True
        ):
            weights = self.beliefs.get_final_beliefs(column).take(trie.words)
            shares = np.bincount(trie.nodes, weights, trie.size).reshape(
                -1, self.sweep.letter_count
            )
            shares = (shares / np.einsum("nl->n", shares)[:, None]).astype(np.float32)
            if (message := self.beliefs.get_message(column, slot_cell.position)) is not None:
                shares /= message.astype(np.float32)  # exact shares replace the estimate
            factors = shares.take(fill_nodes, 0)
            branches = np.multiply(factors, branches, out=factors)
        return branches.ravel()

    def _merge_equivalent_fills(
        self, frontier: SweepFrontier, fills: IndexArray, values: HeuristicValues
    ) -> IndexArray:
        """Return the best of each group of `fills` that agree on the unfinished slots."""
        columns = list(frontier.tries)
        hashes = frontier.rows.take(columns, 1) @ self._hash_multipliers[columns]
        hashes = hashes.take(fills) >> HEURISTIC_BITS
        # One sort groups by hash and orders by value: the bit pattern of a positive float increases
        # with its value.
        leading_bits = values.take(fills).view(np.int32) >> (31 - HEURISTIC_BITS)
        order = (hashes << HEURISTIC_BITS | leading_bits).argsort()
        hashes = hashes.take(order)
        is_best = np.ones(len(fills), np.bool_)
        is_best[:-1] = hashes[:-1] != hashes[1:]
        return fills.take(order[is_best])

    def _get_best_assignment(
        self, frontier: SweepFrontier, values: HeuristicValues, step_count: int
    ) -> dict[int, int]:
        sweep, row = self.sweep, frontier.rows[values.argmax()].tolist()
        entries = enumerate(sweep.domains.words[: sweep.network.entry_count])
        assignment = {
            slot: get_lowest_member(words) for slot, words in entries if words.bit_count() == 1
        }
        finished = [column for column, step in sweep.finish_steps.items() if step < step_count]
        return assignment | {sweep.slots[column]: row[column] for column in finished}
