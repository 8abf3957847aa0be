"""Loopy belief propagation (sum-product) over slots and the cells at which they cross.

Each slot sends a message to each of its cells: the distribution of its words' weight over the
letters there. A word's belief is its own weight times the other senders' messages for its letters.
Beliefs are estimates: they rank words, and never exclude one.
"""

import math
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import mul
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpfill.model.lexicon import LexiconTable

FloatArray = NDArray[np.float64]

MIN_SHARE = 1e-4  # added to each letter of a message, because a sample can miss letters
MIN_BELIEF = 1e-200  # prevents underflow in the belief of a very long word
PRIOR = -1  # the sender id of a cell's prior; slots are numbered from 0


class WeightedSlot(NamedTuple):
    table: LexiconTable
    ranks: NDArray[np.intp]  # the slot's domain
    weights: FloatArray  # for every word of `table`
    cells: Mapping[int, int]  # by position: the cells that exchange messages


class Sampling(NamedTuple):
    """Messages are computed from a systematic sample of each slot's words."""

    round_count: int
    sample_size: int
    max_sampled_weight: float = math.inf  # every word with a higher weight is included


class WordSample(NamedTuple):
    symbols: NDArray[np.intp]  # by position and word
    weights: FloatArray


class BeliefPropagation:
    """`prior` weights the letters of every cell. The caller may update it in place."""

    def __init__(
        self, slots: Sequence[WeightedSlot], letter_count: int, prior: FloatArray | None = None
    ) -> None:
        self.slots, self._letter_count = list(slots), letter_count
        # By cell and sender.
        self._messages: dict[int, dict[int, FloatArray]] = {
            cell: {} if prior is None else {PRIOR: prior}
            for slot in slots
            for cell in slot.cells.values()
        }
        self._beliefs: dict[int, FloatArray] = {}

    def sample_words(self, slot: int, sampling: Sampling) -> WordSample:
        table, ranks, weights, _ = self.slots[slot]
        stride = len(ranks) // sampling.sample_size + 1
        if sampling.max_sampled_weight == math.inf:
            ranks = ranks[::stride]
            weights = weights.take(ranks)
        else:
            is_heavy = weights.take(ranks) > sampling.max_sampled_weight
            is_selected = is_heavy.copy()
            is_selected[::stride] = True
            ranks = ranks[is_selected]
            # Each sampled word represents `stride` words, and each heavy word only itself.
            weights = weights.take(ranks) * np.where(is_heavy[is_selected], 1, stride)
        return WordSample(table.matrix.take(ranks, 1).astype(np.intp), weights)

    def send_messages(self, slot: int, sample: WordSample) -> None:
        """Update the messages from `slot` to its cells."""
        beliefs = self.apply_messages(slot, sample.symbols, sample.weights.copy())
        for position, cell in self.slots[slot].cells.items():
            shares = np.bincount(sample.symbols[position], beliefs, self._letter_count)
            if (received := self.get_message(slot, position)) is not None:
                shares = shares / received  # a cell's own message must not be sent back to it
            self._messages[cell][slot] = shares / shares.max() + MIN_SHARE

    def get_joint_message(self, cell: int) -> FloatArray:
        """Return the product of all messages to `cell`, which must have received one."""
        return reduce(mul, self._messages[cell].values())

    def get_message(self, slot: int, position: int) -> FloatArray | None:
        """Return the product of the other senders' messages at `position`, or None if none."""
        product, cells = None, self.slots[slot].cells
        for sender, message in self._messages[cells[position]].items() if position in cells else ():
            if sender != slot:
                product = message if product is None else product * message
        return product

    def apply_messages(
        self, slot: int, symbols: NDArray[np.integer], weights: FloatArray
    ) -> FloatArray:
        """Return the beliefs of the words `symbols[position, word]`. Overwrites `weights`."""
        for position in self.slots[slot].cells:
            if (message := self.get_message(slot, position)) is not None:
                weights *= message.take(symbols[position])
        return weights + MIN_BELIEF

    def compute_beliefs(self, slot: int) -> FloatArray:
        """Return the belief of each word in the domain of `slot`."""
        table, ranks, weights, _ = self.slots[slot]
        if 2 * len(ranks) > len(weights):  # faster than selecting the domain's columns first
            return self.apply_messages(slot, table.matrix, weights.copy()).take(ranks)
        return self.apply_messages(slot, table.matrix.take(ranks, 1), weights.take(ranks))

    def get_final_beliefs(self, slot: int) -> FloatArray:
        """Return `compute_beliefs(slot)`, cached. No message may be sent afterwards."""
        if slot not in self._beliefs:
            self._beliefs[slot] = self.compute_beliefs(slot)
        return self._beliefs[slot]

    def compute_marginals(self) -> dict[int, FloatArray]:
        """Return the probability of each letter, by cell. Every slot must have sent messages."""
        products = {cell: self.get_joint_message(cell) for cell in self._messages}
        return {cell: product / product.sum() for cell, product in products.items()}
