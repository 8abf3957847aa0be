"""Pair theme words by length for symmetric placement (longest palindromic subsequence).

In reading order, partners nest like brackets, so the best pairing for a given order is the longest
palindromic subsequence of its lengths. The words are reordered only if that pairs more of them.
"""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from cpfill.puzzle.letters import count_cells


class SlotPair(NamedTuple):
    """The words of two symmetric slots. None is a non-theme entry, and a central word is both."""

    upper: str | None
    lower: str | None


class Pairing(NamedTuple):
    """An assignment of theme words to theme rows, which are indexed from the top."""

    row_by_word: dict[str, int]  # in reading order
    row_count: int  # includes rows that hold only the slot opposite an unpaired word
    pairs: list[tuple[str, str]]  # a word in the centre is its own partner

    @property
    def order(self) -> tuple[str, ...]:
        return tuple(self.row_by_word)

    @property
    def unpaired_words(self) -> list[str]:
        paired = {word for pair in self.pairs for word in pair}
        return [word for word in self.order if word not in paired]


def pair_words(words: tuple[str, ...], central_words: set[str], ordered: bool) -> Pairing:
    """Assign partners to opposite rows. `central_words` are those that fit the middle row."""
    original = _pair_in_order(words, central_words)
    if ordered or not original.unpaired_words:
        return original
    reordered = _pair_in_order(_reorder_symmetrically(words, central_words), central_words)
    # Centring one word does not justify reordering while other words stay unpaired.
    return (
        reordered
        if not reordered.unpaired_words
        or len(original.unpaired_words) - len(reordered.unpaired_words) > 1
        else original
    )


def pair_across_mirror(words: tuple[str, ...], central_words: set[str], width: int) -> Pairing:
    """Pair for an axis that crosses every row: centre a word, or put two short ones in a row."""
    rows: list[tuple[str, ...]] = []
    for word in words:
        matches_previous = bool(rows) and [*map(count_cells, rows[-1])] == [count_cells(word)]
        if matches_previous and 2 * count_cells(word) < width:
            rows[-1] += (word,)
        else:
            rows.append((word,))
    pairs = [(row[0], row[-1]) for row in rows if len(row) > 1 or row[0] in central_words]
    return Pairing(
        {word: index for index, row in enumerate(rows) for word in row}, len(rows), pairs
    )


def create_unpaired(words: tuple[str, ...]) -> Pairing:
    """Return the pairing with `words` in order and no partners."""
    return Pairing({word: index for index, word in enumerate(words)}, len(words), [])


def _pair_in_order(words: tuple[str, ...], central_words: set[str]) -> Pairing:
    lengths = list(map(count_cells, words))

    @cache
    def find_best_pairs(first: int, last: int) -> tuple[SlotPair, ...]:
        if first > last:
            return ()
        if lengths[first] == lengths[last] and (first < last or words[first] in central_words):
            return (SlotPair(words[first], words[last]), *find_best_pairs(first + 1, last - 1))
        upper = (SlotPair(words[first], None), *find_best_pairs(first + 1, last))
        lower = (SlotPair(None, words[last]), *find_best_pairs(first, last - 1))
        options = (upper, lower) if first + last < len(words) else (lower, upper)
        return min(
            options, key=lambda slot_pairs: sum(None in slot_pair for slot_pair in slot_pairs)
        )

    slot_pairs = find_best_pairs(0, len(words) - 1)
    lower_words = [lower for upper, lower in reversed(slot_pairs) if upper != lower]
    rows = [upper for upper, _ in slot_pairs] + lower_words
    pairs = [(upper, lower) for upper, lower in slot_pairs if upper and lower]
    return Pairing({word: index for index, word in enumerate(rows) if word}, len(rows), pairs)


def _reorder_symmetrically(words: tuple[str, ...], central_words: set[str]) -> tuple[str, ...]:
    """Return an order close to that of `words` in which equal lengths mirror each other."""
    groups = defaultdict(list)
    for index, word in enumerate(words):
        groups[count_cells(word)].append(index)
    middle = (len(words) - 1) / 2
    offsets: dict[int, float] = {}  # from the middle of the new order
    for group in groups.values():
        for upper, lower in zip(group[: len(group) // 2], group[::-1], strict=False):
            # The fractional term breaks ties: the earlier pair goes further out.
            offset = (lower - upper + 1 / (upper + 2)) / 2
            offsets |= {upper: -offset, lower: offset}
    unpaired_indexes = [index for index in range(len(words)) if index not in offsets]
    offsets |= {index: index - middle for index in unpaired_indexes}
    if central_indexes := [index for index in unpaired_indexes if words[index] in central_words]:
        offsets[min(central_indexes, key=lambda index: abs(index - middle))] = 0
    return tuple(words[index] for index in sorted(offsets, key=offsets.__getitem__))
