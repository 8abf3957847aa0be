"""Simulated annealing with large-neighbourhood moves, to maximize a fill's topic coverage.

A move clears the entries around a cell, and refills them by a beam search that is weighted towards
topic words. The objective (`value`) is the number of letters in topic words, minus a penalty for
each low-scoring word. A design has a second type of move, which first changes the pattern.
"""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpfill.context import SearchContext
from cpfill.jobs import Fill
from cpfill.model.compile import compile_model
from cpfill.model.lexicon import Lexicon, LexiconTable
from cpfill.puzzle.grid import BLOCK, OPEN, Grid
from cpfill.puzzle.letters import count_cells, expand_rebuses
from cpfill.puzzle.words import DEFAULT_SCORE
from cpfill.search.fill_operations import find_weighted_board

LOW_SCORE_PENALTY = 2.0  # letters subtracted for a score of 0; none for the baseline score
SCORE_TIE_BREAK = 1e-4  # letters added per point of score, which only breaks ties
TOPIC_LOG_WEIGHT_RANGE = (1.3, 2.4)  # the log weight of one topic letter in the beam search
# The log weights of one letter of penalty, and of one point of score.
PENALTY_LOG_WEIGHT, SCORE_LOG_WEIGHT = 1.5, 0.02
MAX_LOG_WEIGHT_NOISE = 1.7  # random variation of a topic word's log weight between beam searches
BEAM_WIDTHS, RADIUS_RANGE = (1000, 3000), (4, 11)  # the radius is that of the cleared neighbourhood
# A design gains more from many small moves than from a few large ones.
DESIGN_BEAM_WIDTHS, DESIGN_RADIUS_RANGE = (300, 1000), (3, 9)
RESHAPE_PROBABILITY = 0.7  # the probability that a design's move changes the pattern
RESHAPE_RADIUS_RANGE, RESHAPE_BEAM_WIDTH = (2, 4), 200
TEMPERATURE = 1.5  # letters
# After this many moves without improvement, the whole grid is refilled to escape a local optimum.
STALL_LIMIT, DESIGN_STALL_LIMIT, RESTART_ATTEMPTS = 80, 2500, 10

PatternMove = Callable[[Grid, random.Random], Grid | None]  # returns a neighbouring empty pattern


class ScoredGrid(NamedTuple):
    value: float
    grid: Grid


class TopicAnnealer:
    """Keeps the given letters of `puzzle`. Blocks and bars may change only through `reshape`."""

    def __init__(
        self, puzzle: Fill, context: SearchContext, seed: int, reshape: PatternMove | None = None
    ) -> None:
        self._puzzle, self._topic = replace(puzzle, preferred=()), set(puzzle.preferred)
        self._context, self._rng, self._reshape = context, random.Random(seed), reshape
        self._baseline_score = min(DEFAULT_SCORE, max(puzzle.words.scores.values()))
        self._get_base_weights = cache(self._compute_base_weights)

    def iter_improving_grids(self, grid: Grid, move_limit: int | None) -> Iterator[ScoredGrid]:
        """Yield improving grids, until `move_limit` is reached or every topic word is used."""
        rng = self._rng
        best = current = ScoredGrid(self._compute_value(grid), grid)
        # the best value since the last restart, and moves since then
        peak, stall_count = current.value, 0
        stall_limit = DESIGN_STALL_LIMIT if self._reshape else STALL_LIMIT
        yield best
        for _ in count() if move_limit is None else range(move_limit):
            if not grid.slots or self._topic <= set(map(best.grid.get_text, best.grid.slots)):
                return
            self._context.check_deadline()
            stall_count += 1
            is_restart = stall_count >= stall_limit and stall_count % stall_limit < RESTART_ATTEMPTS
            if (neighbour := self._propose_move(current.grid, is_restart)) is None:
                continue
            value = self._compute_value(neighbour)
            if is_restart or value >= current.value - TEMPERATURE * rng.expovariate(1):
                current = ScoredGrid(value, neighbour)
            if current.value > best.value:
                yield (best := current)
            if is_restart or value >= peak + 1:
                peak, stall_count = value, 0

    def _compute_value(self, grid: Grid) -> float:
        value, scores = 0.0, self._puzzle.words.scores
        for word in (expand_rebuses(grid.get_text(slot)) for slot in grid.slots):
            if word in self._topic:
                value += count_cells(word)
            elif word in scores:
                deficit = float(self._compute_score_deficit(scores[word]))
                value += (
                    SCORE_TIE_BREAK * min(scores[word], 2 * DEFAULT_SCORE)
                    - LOW_SCORE_PENALTY * deficit
                )
        return value

    def _compute_score_deficit(self, scores: NDArray[np.float64] | float) -> NDArray[np.float64]:
        """Map scores to a range from 0 (the baseline score or higher) to 1 (a score of 0)."""
        return np.clip((self._baseline_score - scores) / DEFAULT_SCORE, 0, 1)

    def _propose_move(self, grid: Grid, is_restart: bool) -> Grid | None:
        rng = self._rng
        centre = rng.choice(rng.choice(grid.slots))
        if self._puzzle.region:  # a region's open cells decide which slots it fills
            return self._refill_grid(self._puzzle.grid, centre, rng.choice(BEAM_WIDTHS))
        if is_restart or not self._reshape or rng.random() >= RESHAPE_PROBABILITY:
            widths, radii = (
                (DESIGN_BEAM_WIDTHS, DESIGN_RADIUS_RANGE)
                if self._reshape
                else (BEAM_WIDTHS, RADIUS_RANGE)
            )
            radius = grid.height + grid.width if is_restart else rng.randint(*radii)
            cleared = self._clear_neighbourhood(grid, grid, [centre], radius)
            return self._refill_grid(cleared, centre, rng.choice(widths))
        if (pattern := self._reshape(grid, rng)) is None:
            return None
        changed = [
            index
            for index, content in enumerate(grid.clear_letters().cells)
            if content != pattern.cells[index]
        ]
        changed += [cell for bar in sorted(grid.bars ^ pattern.bars) for cell in bar]
        cleared = self._clear_neighbourhood(
            grid, pattern, changed, rng.randint(*RESHAPE_RADIUS_RANGE)
        )
        if any(map(cleared.is_complete, set(cleared.slots) - set(grid.slots))):
            return None  # the kept letters spell a new entry, which the filler would not check
        return self._refill_grid(cleared, rng.choice(changed), RESHAPE_BEAM_WIDTH)

    def _clear_neighbourhood(
        self, grid: Grid, pattern: Grid, centres: list[int], radius: int
    ) -> Grid:
        """Return `pattern` with the given letters, required words and entries beyond `radius`."""
        neighbourhood, given = _find_cells_within(grid, centres, radius), self._puzzle.grid.cells
        kept_slots = [
            slot
            for slot in set(grid.slots) & set(pattern.slots)
            if neighbourhood.isdisjoint(slot)
            or expand_rebuses(grid.get_text(slot)) in self._puzzle.required
        ]
        kept = {index for index, content in enumerate(given) if content not in (OPEN, BLOCK)}.union(
            *kept_slots
        )
        blank = pattern.clear_letters().cells
        return pattern.with_cells(
            grid.cells[index] if index in kept else c for index, c in enumerate(blank)
        )

    def _refill_grid(self, cleared: Grid, start: int, width: int) -> Grid | None:
        rng, topic_weight = self._rng, self._rng.uniform(*TOPIC_LOG_WEIGHT_RANGE)
        model = compile_model(replace(self._puzzle, grid=cleared), self._context)

        def get_weights(table: LexiconTable) -> NDArray[np.float64]:
            base_weights, topic = self._get_base_weights(table, model.lexicon)
            noise = np.frombuffer(rng.randbytes(len(topic)), np.int8) * (MAX_LOG_WEIGHT_NOISE / 128)
            weights = base_weights.copy()
            weights[topic] = np.exp(topic_weight * table.length + noise)
            return weights

        seed = rng.getrandbits(32)
        board = find_weighted_board(model, self._context, seed, get_weights, start, width)
        return cleared.with_cells(board.cells) if board else None

    def _compute_base_weights(
        self, table: LexiconTable, lexicon: Lexicon
    ) -> tuple[NDArray[np.float64], list[int]]:
        """Return the weights of the words of one length, and the ranks of the topic words."""
        scores = table.score_array
        relative_scores = np.clip(scores - scores.max(initial=0), -DEFAULT_SCORE, 0)
        weights = np.exp(
            SCORE_LOG_WEIGHT * relative_scores
            - PENALTY_LOG_WEIGHT * LOW_SCORE_PENALTY * self._compute_score_deficit(scores)
        )
        topic = [
            table.rank_by_word[w]
            for w in map(lexicon.encode, sorted(self._topic))
            if w in table.rank_by_word
        ]
        return weights, topic


def _find_cells_within(grid: Grid, centres: list[int], radius: int) -> set[int]:
    """Return the cells within Manhattan distance `radius` of any of `centres`."""
    rows, columns = np.divmod(np.arange(len(grid.cells)), grid.width)
    steps = [abs(rows - rows[c]) + abs(columns - columns[c]) for c in centres]
    return set(np.flatnonzero(np.min(steps, axis=0) <= radius).tolist())
