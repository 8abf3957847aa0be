"""The cost function of a pattern: aesthetic cost plus estimated fill difficulty.

If slots chose their words independently, the expected number of fills would be the product of the
slots' word counts and, for each cell, the probability that its two words agree. The logarithm of
this product, distributed over the cells, is each cell's *slack*. A fill fails where a whole
neighbourhood has too little slack, so difficulty is a soft maximum of the smoothed slack deficit.
It is near 0 if there is no deficit.
"""

import math
from typing import NamedTuple

import numpy as np

from cpfill.construct.design.aesthetic_cost import MISSED_TARGET_COST, AestheticCost
from cpfill.construct.design.pattern import Pattern
from cpfill.construct.design.request import DesignRequest, ThemeSlots
from cpfill.construct.design.word_statistics import FloatArray, WordStatistics
from cpfill.puzzle.grid import BLOCK, OPEN, Line
from cpfill.puzzle.style import Style

VIOLATION_WEIGHT = 3.0  # per unit of `PatternCost.violation_count`
KERNEL_SIGMA = 1.4  # standard deviation of the Gaussian smoothing kernel, in cells
TARGET_SLACK = 0.3  # above this slack, easing the fill rarely justifies another block
TOPIC_TARGET_SLACK = 1.5  # with preferred words, which benefit from any additional slack
SOFTMAX_STEEPNESS = 5.0  # multiplies a cell's slack deficit in the exponent
DEFICIT_WEIGHT_PER_CELL = 0.16  # weight of the slack deficit, relative to aesthetic cost
SCARCITY_WEIGHT = 6.0  # a slot costs this divided by (its word count + 1)
MAX_EXPONENT = 60.0  # this and the three epsilons keep the arithmetic finite
AGREEMENT_EPSILON = 1e-4
WORD_COUNT_EPSILON = 0.01
WEIGHT_EPSILON = 1e-9


class PatternCost(NamedTuple):
    aesthetic_cost: float
    difficulty: float
    missed_target_count: int = 0  # see `AestheticCost.count_missed_targets`
    violation_count: float = 0  # entries and blocks outside their limits

    def compute_total(self, difficulty_weight: float) -> float:
        return (
            self.aesthetic_cost
            + MISSED_TARGET_COST * self.missed_target_count
            + VIOLATION_WEIGHT * self.violation_count
            + difficulty_weight * self.difficulty
        )

    def get_sort_key(self, difficulty_weight: float) -> tuple[bool, float]:
        """Return a key that sorts feasible patterns first, then by total cost."""
        return self.violation_count > 0, self.compute_total(difficulty_weight)


class LaneCost(NamedTuple):
    """The cost terms of one row or column with given dividers."""

    aesthetic_cost: float
    scarcity: float
    entry_lengths: list[int]
    # Per cell: the letter distribution, then the cell's share of its slot's log word count.
    cell_features: FloatArray


class CostFunction:
    """Evaluates patterns for one theme placement, with memoization per pattern and per lane."""

    def __init__(
        self,
        request: DesignRequest,
        theme_slots: ThemeSlots,
        word_statistics: WordStatistics,
        style: Style,
    ) -> None:
        self._style = style
        self._target_slack = TOPIC_TARGET_SLACK if request.fill.preferred else TARGET_SLACK
        self._geometry, self._word_statistics = request.geometry, word_statistics
        self.aesthetics = AestheticCost(request, theme_slots)
        self._cells = [
            OPEN if cell == BLOCK else cell for cell in request.build_theme_grid(theme_slots).cells
        ]
        height, width = request.style.size
        self._open_mask = np.equal(self._cells, OPEN).astype(np.float32).reshape(height, width)
        self._lane_caches: list[dict[bytes, LaneCost]] = [{} for _ in request.geometry.lanes]
        self._pattern_cache: dict[Pattern, PatternCost] = {}
        self._row_kernel = _build_gaussian_kernel(height)
        self._column_kernel = _build_gaussian_kernel(width)
        self._slack_penalty = np.zeros_like(self._open_mask)  # accumulated from rejected fills

    def evaluate(self, pattern: Pattern) -> PatternCost:
        if pattern not in self._pattern_cache:
            self._pattern_cache[pattern] = self._compute_cost(pattern)
        return self._pattern_cache[pattern]

    def _compute_cost(self, pattern: Pattern) -> PatternCost:
        lane_costs = []
        for (line, divider_slice), lane_cache in zip(
            self._geometry.lanes, self._lane_caches, strict=True
        ):
            if (dividers := pattern[divider_slice]) not in lane_cache:
                lane_cache[dividers] = self._compute_lane_cost(line, dividers)
            lane_costs.append(lane_cache[dividers])
        row_count = self._geometry.height
        across = [length for row in lane_costs[:row_count] for length in row.entry_lengths]
        down = [length for column in lane_costs[row_count:] for length in column.entry_lengths]
        return PatternCost(
            sum([lane.aesthetic_cost for lane in lane_costs])
            + self.aesthetics.evaluate_pattern(pattern, across, down),
            sum([lane.scarcity for lane in lane_costs])
            + self._compute_slack_deficit(pattern, lane_costs),
            self.aesthetics.count_missed_targets(pattern, across, down),
            self._count_violations(pattern, len(across) + len(down)),
        )

    def _count_violations(self, pattern: Pattern, entry_count: int) -> int:
        min_entries, max_entries = self._style.entries
        block_count = self._geometry.get_block_plane(pattern).count(1)
        entry_excess = max(0, entry_count - max_entries, min_entries - entry_count)
        return entry_excess + max(0, block_count - self._style.blocks)

    def penalize_cell(self, cell: int, penalty: float) -> None:
        """Reduce the slack of `cell` by `penalty`, and that of its neighbours by less."""
        row, column = divmod(cell, self._geometry.width)
        self._slack_penalty += penalty * np.sqrt(
            np.outer(self._row_kernel[row], self._column_kernel[column])
        )
        self._pattern_cache.clear()

    def _compute_slack_deficit(self, pattern: Pattern, lane_costs: list[LaneCost]) -> float:
        height, width = self._geometry.height, self._geometry.width
        features = np.concatenate([lane.cell_features for lane in lane_costs]).reshape(
            2, height * width, -1
        )
        across = features[0].reshape(height, width, -1)
        down = features[1].reshape(width, height, -1).swapaxes(0, 1)
        agreement = np.einsum("rcl,rcl->rc", across[..., :-1], down[..., :-1])
        slack = np.log(agreement + AGREEMENT_EPSILON) + across[..., -1] + down[..., -1]
        blocks = np.frombuffer(self._geometry.get_block_plane(pattern), np.uint8)
        free_mask = self._open_mask - blocks.reshape(height, width)
        total, weight = (
            self._row_kernel @ plane @ self._column_kernel
            for plane in (slack * free_mask, free_mask)
        )
        smoothed_slack = total / (weight + WEIGHT_EPSILON)
        exponent = np.minimum(
            SOFTMAX_STEEPNESS * (self._target_slack + self._slack_penalty - smoothed_slack),
            MAX_EXPONENT,
        )
        return (
            DEFICIT_WEIGHT_PER_CELL
            * free_mask.size
            * math.log1p(np.vdot(np.exp(exponent), free_mask) / free_mask.size)
        )

    def _compute_lane_cost(self, line: Line, dividers: bytes) -> LaneCost:
        features = np.zeros((len(line), self._word_statistics.alphabet_size + 1), np.float32)
        scarcity, slots = 0.0, []
        for run in self._geometry.iter_runs(dividers):
            if len(slot := line[run]) == 1:
                features[run, :-1] = 1  # an unchecked cell agrees with any letter
                continue
            slots.append(slot)
            if open_positions := [
                index for index, cell in enumerate(slot, run.start) if self._cells[cell] == OPEN
            ]:
                word_count, distribution = self._word_statistics.estimate_matches(
                    tuple([self._cells[c] for c in slot])
                )
                features[open_positions, :-1] = distribution
                features[open_positions, -1] = math.log(word_count + WORD_COUNT_EPSILON) / len(
                    open_positions
                )
                scarcity += SCARCITY_WEIGHT / (word_count + 1)
        return LaneCost(
            self.aesthetics.evaluate_lane(line, slots), scarcity, list(map(len, slots)), features
        )


def _build_gaussian_kernel(length: int) -> FloatArray:
    """Return the Gaussian weights between `length` rows or columns, with a unit diagonal."""
    distances = np.subtract.outer(np.arange(length), np.arange(length))
    kernel: FloatArray = np.exp(-(distances**2) / (2 * KERNEL_SIGMA**2)).round(6).astype(np.float32)
    return kernel
