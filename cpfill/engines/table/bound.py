"""An upper bound on the total score, by dual decomposition. Import it through `engines.compiled`.

Each letter of a crossed cell has a multiplier, which is added to the value of the words that have
it in one slot, and subtracted in the other. The multipliers cancel in every fill, so the sum of the
slots' maximum values bounds its score, whatever the multipliers are. The rules between words are
relaxed.

Block coordinate descent minimizes a smoothed bound: it equalizes the two slots' soft maxima for
each letter of one cell at a time, while the temperature falls.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpfill.engines.beliefs import FloatArray
from cpfill.engines.compiled import kernel
from cpfill.engines.table.propagation import Domains
from cpfill.model.lexicon import LexiconTable

# The first temperature in standard deviations of the scores, and its factor per stage.
INITIAL_TEMPERATURE, COOLING_FACTOR = 0.3, 0.5
STAGE_COUNT, SWEEPS_PER_STAGE = 8, 3
STEP_SIZE = 0.7  # 0.5 equalizes the soft maxima; over-relaxation converges faster
MIN_PROBABILITY = 1e-30  # added to each letter, so that an underflow causes no infinite step
TOLERANCE = 1e-9  # relative; exceeds the rounding error of the sums
CELL_WORK, LETTERS_PER_WORK = 8, 350  # work per cell update, and letters processed per unit


class RelaxedSlot(NamedTuple):
    ranks: NDArray[np.intp]  # the slot's domain
    scores: FloatArray  # by word; 0 in a boundary slot
    symbols: NDArray[np.uint16]  # by position and word


class DualBound:
    """Bounds the total score of the open entries of `domains`."""

    def __init__(
        self,
        domains: Domains,
        get_scores: Callable[[LexiconTable], FloatArray] = attrgetter("score_array"),
    ) -> None:
        network = self._network = domains.network

        @cache
        def relax_slot(table: LexiconTable, words: int, is_entry: bool) -> RelaxedSlot:
            network.context.check_deadline()
            ranks = table.list_ranks(words)
            symbols = table.matrix.take(ranks, 1).astype(np.uint16)
            return RelaxedSlot(ranks, get_scores(table).take(ranks) * is_entry, symbols)

        self._slots = {
            slot: relax_slot(
                network.constraints[slot].table, domains.words[slot], slot < network.entry_count
            )
            for slot in domains.get_open_slots()
        }
        # By crossed cell and letter. They count positively in the cell's first slot.
        self._multipliers = {
            cell: np.zeros(len(network.model.lexicon.alphabet))
            for cell in domains.get_open_cells()
            if len(network.crossing[cell]) > 1
        }

    def iter_bounds(self) -> Iterator[int]:
        """Yield a bound before and after each stage of the descent. A later one may be higher."""
        values = self._compute_values()
        yield _sum_maxima(values)
        deviation = max((slot.scores.std() for slot in self._slots.values()), default=0)
        for stage in range(STAGE_COUNT if deviation else 0):
            self._descend(values, deviation * INITIAL_TEMPERATURE * COOLING_FACTOR**stage)
            values = self._compute_values()
            yield _sum_maxima(values)

    def compute_reduced_costs(self) -> tuple[float, dict[int, FloatArray]]:
        """Return the bound, and by slot and word rank, how much that word lowers it."""
        bound, costs = 0.0, {}
        for slot, values in self._compute_values().items():
            bound += values.max()
            costs[slot] = np.zeros(len(self._network.constraints[slot].table.words))
            costs[slot][self._slots[slot].ranks] = values.max() - values
        return bound, costs

    def _compute_values(self) -> dict[int, FloatArray]:
        """Return each word's score plus its multipliers, by slot."""
        values = {slot: relaxed.scores.copy() for slot, relaxed in self._slots.items()}
        for cell, multipliers in self._multipliers.items():
            for sign, (slot, position) in zip((1, -1), self._network.crossing[cell], strict=True):
                _add_multipliers(
                    values[slot], self._get_symbols(slot, position), sign * multipliers
                )
        return values

    def _descend(self, values: dict[int, FloatArray], temperature: float) -> None:
        weights = {
            slot: np.exp((slot_values - slot_values.max()) / temperature)
            for slot, slot_values in values.items()
        }
        for cell in [*self._multipliers] * SWEEPS_PER_STAGE:
            first, second = (
                (weights[slot], self._get_symbols(slot, position))
                for slot, position in self._network.crossing[cell]
            )
            letter_count = len(self._multipliers[cell])
            first_sums, second_sums = np.zeros((2, letter_count))
            _sum_by_letter(*first, first_sums)
            _sum_by_letter(*second, second_sums)
            first_total, second_total = first_sums.sum(), second_sums.sum()
            factors = (
                (second_sums / second_total + MIN_PROBABILITY)
                / (first_sums / first_total + MIN_PROBABILITY)
            ) ** STEP_SIZE
            self._multipliers[cell] += temperature * np.log(factors)
            _scale_by_letter(*first, factors / first_total)
            _scale_by_letter(*second, 1 / factors / second_total)

    def _get_symbols(self, slot: int, position: int) -> NDArray[np.uint16]:
        """Return the symbols at `position` of the words of `slot`, and count a pass over them."""
        symbols: NDArray[np.uint16] = self._slots[slot].symbols[position]
        self._network.context.check_deadline()
        self._network.work += CELL_WORK + len(symbols) // LETTERS_PER_WORK
        return symbols


def _sum_maxima(values: dict[int, FloatArray]) -> int:
    """Return the highest integer total that the slots' maximum `values` allow."""
    maxima = [float(slot_values.max()) for slot_values in values.values()]
    return math.floor(sum(maxima) + TOLERANCE * (1 + sum(map(abs, maxima))))


@kernel("void(f8[::1], u2[::1], f8[::1])")
def _add_multipliers(values: Any, symbols: Any, multipliers: Any) -> None:
    for word in range(len(values)):
        values[word] += multipliers[symbols[word]]


@kernel("void(f8[::1], u2[::1], f8[::1])")
def _sum_by_letter(weights: Any, symbols: Any, sums: Any) -> None:
    for word in range(len(weights)):
        sums[symbols[word]] += weights[word]


@kernel("void(f8[::1], u2[::1], f8[::1])")
def _scale_by_letter(weights: Any, symbols: Any, factors: Any) -> None:
    for word in range(len(weights)):
        weights[word] *= factors[symbols[word]]
