"""Domain splitting: partition a Model's boards by the symbols allowed in one cell.

A board has one symbol per cell, so two halves are disjoint and cover the part. A part's `share`
estimates its fraction of the work, and affects only load balance.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

from cpfill.model.bitsets import list_members
from cpfill.model.lexicon import BLANK
from cpfill.model.model import Model
from cpfill.model.rules import LengthQuota, SlotVariable, WordUses
from cpfill.puzzle.grid import BLOCK, OPEN

BoardCells = tuple[str, ...]

MIN_SHARE = 1e-300  # prevents underflow to 0 at any depth


class Part(NamedTuple):
    symbols: tuple[int, ...]  # replaces the Model's: the allowed symbols per cell
    share: float = 1.0
    known_boards: tuple[BoardCells, ...] = ()  # already listed


class Splitter:
    """Splits a part in two, choosing the cell and the symbols that balance the halves."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._slots_by_cell: dict[int, list[tuple[SlotVariable, int]]] = defaultdict(list)
        for slot in model.slots:
            for position, cell in enumerate(slot.cells):
                self._slots_by_cell[cell].append((slot, position))
        self._all_slots_required = all(slot.required for slot in model.slots)  # as in a fill
        self._probabilities = _estimate_placement_probabilities(model)
        # The cells most likely to contain a letter have the most effect.
        self._cell_order = sorted(
            self._slots_by_cell,
            key=lambda cell: (
                -sum(self._probabilities[len(slot.cells)] for slot, _ in self._slots_by_cell[cell])
            ),
        )

    def split_part(self, part: Part) -> list[Part] | None:
        """Return two halves, omitting a trivially empty one, or None if every cell is decided."""
        model = replace(self._model, symbols=part.symbols)
        undecided = [cell for cell in self._cell_order if part.symbols[cell].bit_count() > 1]
        if not undecided:
            return None
        # Split one cell completely before the next, which leaves the engine's variable order free.
        partly_split = (
            cell for cell in undecided if part.symbols[cell] != self._model.symbols[cell]
        )
        if (cell := next(partly_split, None)) is None:
            cell = (
                self._select_most_constrained_cell(model)
                if self._all_slots_required
                else undecided[0]
            )
        weights = self._estimate_symbol_weights(model, cell)
        sides, totals = [0, 0], [0.0, 0.0]
        for symbol in sorted(weights, key=weights.__getitem__, reverse=True):
            lighter_index = totals[1] < totals[0]
            sides[lighter_index] |= 1 << symbol
            totals[lighter_index] += weights[symbol]
        return [
            self._restrict_part(part, cell, side, total / sum(totals))
            for side, total in zip(sides, totals, strict=True)
            if side
        ]

    def _select_most_constrained_cell(self, model: Model) -> int:
        """Return the undecided cell whose slots have the fewest words."""
        sizes: dict[int, list[int]] = defaultdict(list)
        for slot in model.slots:
            size = model.get_domain(slot).bit_count()
            for cell in slot.cells:
                if model.symbols[cell].bit_count() > 1:
                    sizes[cell].append(size)
        return min(sizes, key=lambda cell: (-len(sizes[cell]), sorted(sizes[cell])))

    def _estimate_symbol_weights(self, model: Model, cell: int) -> dict[int, float]:
        """Estimate the relative number of boards for each symbol that `cell` allows."""
        symbols = model.symbols[cell]
        weights = dict.fromkeys(list_members(symbols & ~BLANK), float(self._all_slots_required))
        for slot, position in self._slots_by_cell[cell]:
            if self._all_slots_required or model.is_usable(slot):
                words, column = model.get_domain(slot), model.get_table(slot).index[position]
                probability = self._probabilities[len(slot.cells)]
                for symbol, weight in weights.items():
                    word_count = (words & column[symbol]).bit_count()
                    weights[symbol] = (
                        weight * word_count
                        if self._all_slots_required
                        else weight + word_count * probability
                    )
        if symbols & BLANK:
            weights[0] = 1
        return {symbol: weight for symbol, weight in weights.items() if weight}

    def _restrict_part(self, part: Part, cell: int, symbols: int, fraction: float) -> Part:
        bit = self._model.lexicon.get_symbol_bit
        known_symbols = {board[cell] for board in part.known_boards}
        kept_symbols = {
            symbol
            for symbol in known_symbols
            if symbols & (BLANK if symbol in (OPEN, BLOCK) else bit(symbol))
        }
        return Part(
            (*part.symbols[:cell], symbols, *part.symbols[cell + 1 :]),
            max(MIN_SHARE, part.share * fraction),
            tuple(board for board in part.known_boards if board[cell] in kept_symbols),
        )


def _estimate_placement_probabilities(model: Model) -> dict[int, float]:
    """Estimate, per length, the probability that one placement is used. It is never 0."""
    required_counts, placement_counts = Counter[int](), Counter[int]()
    for quota in model.get_rules(LengthQuota):
        required_counts[quota.length] += quota.count
    for uses in model.get_rules(WordUses):
        required_counts[len(uses.word)] += uses.min_count
    for slot in model.slots:
        placement_counts[len(slot.cells)] += slot.words.bit_count()
    return {
        length: max(1, required_counts[length]) / max(1, n)
        for length, n in placement_counts.items()
    }
