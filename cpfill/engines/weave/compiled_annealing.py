"""Simulated annealing with dynamic word weights, compiled by Numba, for tight crisscrosses.

A step removes the words near a random cell and reinserts them greedily, highest weight first. It
is less selective than a step of `annealing` but hundreds of times faster, and accepts any board.
"""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from cpfill.context import SearchContext
from cpfill.engines import compiled
from cpfill.engines.weave.geometry import DIRECTIONS, BitGrid
from cpfill.engines.weave.layout import Layout
from cpfill.model.bitsets import list_members
lazy from cpfill.engines.weave.kernels import (
    DIRECTION,
    GIVEN,
    LETTER,
    LETTERS,
    NEARBY_COUNT,
    NEXT,
    PREVIOUS,
    RUN_LENGTH,
    START,
    run_annealing_steps,
)

STEPS_PER_CALL = 400  # a few milliseconds


def iter_compiled_annealing(
    geometry: BitGrid, words: Sequence[str], rng: Random, context: SearchContext
) -> Iterator[Layout | None]:
    """Yield a complete layout or None after each kernel call, indefinitely."""
    compiled.load_kernels("cpfill.engines.weave.kernels", context)
    codes = {
        letter: code for code, letter in enumerate(sorted({*"".join(words), *geometry.given}), 1)
    }
    cells = np.array(_build_cell_rows(geometry, codes), np.int32)
    table = np.zeros((len(words), LETTERS + max(map(len, words))), np.int32)
    for row, word in zip(table, words, strict=True):
        letters = [codes[letter] for letter in word]
        alphabet = sum({1 << letter % 31 for letter in letters})
        row[: LETTERS + len(word)] = -1, 0, len(word), alphabet, *letters
    weights = np.array([*map(len, words), np.inf])
    rng_state = np.array([rng.getrandbits(64)], np.uint64)
    while True:
        if run_annealing_steps(cells, table, geometry.width, rng_state, weights, STEPS_PER_CALL):
            placements = zip(
                words, table[:, DIRECTION].tolist(), table[:, START].tolist(), strict=True
            )
            yield Layout(geometry, [geometry.place_word(*placement) for placement in placements])
        else:
            yield None


def _build_cell_rows(geometry: BitGrid, codes: dict[str, int]) -> list[list[int]]:
    sentinel = geometry.height * geometry.width
    rows = [[0, 0, 0, -1, -1, *[sentinel] * 4, 1, 1] for _ in range(sentinel + 1)]
    rows[sentinel][NEARBY_COUNT] = 1  # so that it never counts as an obstructed cell
    for direction in DIRECTIONS:
        for cell in reversed(list_members(geometry.links[direction])):
            successor = cell + geometry.strides[direction]
            rows[cell][NEXT + direction], rows[successor][PREVIOUS + direction] = successor, cell
            rows[cell][RUN_LENGTH + direction] += rows[successor][RUN_LENGTH + direction]
    for letter, given in geometry.given.items():
        for cell in list_members(given):
            rows[cell][LETTER], rows[cell][GIVEN] = codes[letter], 1
    return rows
