"""Aesthetic preferences among valid patterns: a stricter `Style`, and weighted cost terms.

The weights are tuned so that the medians over many designs approach those of published grids.
"""

import random
from collections import Counter
from dataclasses import dataclass, field, replace

from cpfill.construct.design.pattern import Pattern
from cpfill.construct.design.request import DesignRequest, ThemeSlots
from cpfill.construct.design.theme_placement import compute_displacements
from cpfill.puzzle.grid import BLOCK, OPEN, Line
from cpfill.puzzle.style import AMERICAN, Style

DISPLACEMENT_COST = 1.5  # per row between a theme pair and its ideal row
MIN_LONG_LENGTH = 8  # entries from this length count as long, which solvers value
LONG_CROSSING_BONUS = 0.9  # per long entry perpendicular to the theme
LONG_PARALLEL_COST = 5.0  # per non-theme entry that is parallel to the theme and as long
CROSSING_EXCESS_COST = 0.8  # per letter by which a perpendicular entry exceeds the theme length
MAX_REWARDED_LENGTH = 10  # a longer entry of a themeless grid earns no additional bonus
THEMELESS_ENTRY_RATIO = 72 / 78  # newspapers' themeless entry limit over the themed one
# Newspaper targets at 15x15: at most 38 of the 44 allowed blocks, and two nine-letter down entries.
NEWSPAPER_BLOCK_RATIO, NEWSPAPER_DOWN_LENGTH, NEWSPAPER_DOWN_COUNT = 38 / 225, 9, 2
MIN_NEWSPAPER_SIDE = 15  # the targets do not apply to smaller grids
MISSED_TARGET_COST = 5.0  # per block above the target, or long down entry below it
# Sampling weights by (has blocks in the first row, has blocks in the first column).
LATTICE_FREQUENCIES = {(False, False): 7, (False, True): 1, (True, False): 1, (True, True): 1}


@dataclass(frozen=True)
class AestheticWeights:
    """The cost per occurrence of each pattern feature."""

    block: float = 0
    cheater: float = 0
    block_square: float = 0
    wall: float = 0
    open_square: float = 0
    by_length: dict[int, float] = field(default_factory=dict)  # an entry, by its length
    short_on_edge: float = 0  # additional cost of a minimum-length entry on the border
    gap_on_edge: float = 0  # a border cell that is neither in an entry nor a needed separator
    empty_lane: float = 0  # a row or column with no entry
    themeless_letter: float = 0  # each letter from MIN_LONG_LENGTH to MAX_REWARDED_LENGTH
    equal_length_pair: float = 0  # two entries of the same length
    imbalance: float = 0  # each unit of difference between the across and down counts
    count_deviation: float = 0  # each entry above or below the middle of the style's range


FULLY_CHECKED_WEIGHTS = AestheticWeights(
    block=0.1,
    cheater=1,
    block_square=5,
    wall=1,
    by_length={3: 0.6},
    short_on_edge=0.4,
    themeless_letter=-0.5,
)
LATTICE_WEIGHTS = AestheticWeights(
    block=0.15,
    cheater=0.2,
    gap_on_edge=0.8,
    block_square=5,
    wall=1,
    open_square=2,
    by_length={3: 1.5, 4: 0.2},
    equal_length_pair=0.08,
    imbalance=0.3,
    count_deviation=0.4,
)
BARRED_WEIGHTS = AestheticWeights(
    wall=0.7,
    gap_on_edge=0.8,
    empty_lane=3,
    by_length={3: 2, 4: 0.2},
    equal_length_pair=0.05,
    imbalance=0.5,
    count_deviation=0.5,
)
# For other styles, and for preferred words, which need freedom in the pattern.
DEFAULT_WEIGHTS = AestheticWeights(block_square=5, by_length={2: 0.3, 3: 0.3})


def select_weights(request: DesignRequest) -> AestheticWeights:
    style = request.style
    if style.barred:
        return BARRED_WEIGHTS
    if style.is_lattice:
        return LATTICE_WEIGHTS
    return (
        FULLY_CHECKED_WEIGHTS
        if style.is_fully_checked and not request.fill.preferred
        else DEFAULT_WEIGHTS
    )


def get_strict_style(request: DesignRequest) -> Style:
    """Return the stricter `Style` that most published grids of the request's style satisfy."""
    style = request.style
    min_ratio, max_ratio = style.unchecked
    if style.barred:  # no three-letter entry, and an unchecked cell in every longer one
        min_length = max(style.shortest, min(4, min(style.size) // 2))
        unchecked = (max(min_ratio, min(max_ratio, 1 / 5)), max_ratio)
        return replace(style, shortest=min_length, unchecked=unchecked)
    if style.is_lattice:  # at least half of each entry checked, and never two unchecked in a row
        unchecked = (min_ratio, max(min_ratio, min(max_ratio, 1 / 2)))
        return replace(style, unchecked=unchecked, unchecked_run=min(1, style.unchecked_run))
    if not style.is_fully_checked:
        return style
    min_entries, max_entries = style.entries
    is_themeless = not (request.theme or request.fill.preferred)
    if is_themeless and style.entries == AMERICAN.scale_to_size(*style.size).entries:
        max_entries = max(round(max_entries * THEMELESS_ENTRY_RATIO), sum(style.size))
    return replace(style, entries=(min_entries, max_entries), cut_off=0)


def sample_lattice_blocks(
    request: DesignRequest, theme_slots: ThemeSlots, rng: random.Random
) -> list[int]:
    """Return the blocks of a random lattice that overlaps the fewest letters.

    Rows and columns alternate from each edge inwards, so the lattice is symmetric at any size. The
    result is empty unless the style is a lattice.
    """
    if not request.style.is_lattice:
        return []
    height, width = request.style.size
    cells = request.build_theme_grid(theme_slots).cells
    lattices = []
    for (top, left), weight in LATTICE_FREQUENCIES.items():
        rows = [r for r in range(height) if min(r, height - 1 - r) % 2 != top]
        columns = [c for c in range(width) if min(c, width - 1 - c) % 2 != left]
        lattice_cells = [r * width + c for r in rows for c in columns]
        free_cells = [cell for cell in lattice_cells if cells[cell] in (OPEN, BLOCK)]
        lattices.append((len(lattice_cells) - len(free_cells), rng.expovariate(weight), free_cells))
    return min(lattices)[2]


class AestheticCost:
    """The aesthetic cost of patterns for one theme placement."""

    def __init__(self, request: DesignRequest, theme_slots: ThemeSlots) -> None:
        self._request, self._weights = request, select_weights(request)
        style, slots = request.style, [*request.start_entries.theme_like]
        slots += [slot for word, slot in theme_slots.items() if word not in request.floating_words]
        self.theme_lines = {
            *slots,
            *(style.symmetry.map_line(request.start_grid, slot) for slot in slots),
        }
        row_displacements = compute_displacements(request, theme_slots)
        self._displacement_cost = DISPLACEMENT_COST * sum(row_displacements)
        self._displaced_row_count = (
            sum(displacement >= 1 for displacement in row_displacements)
            if min(style.size) > MIN_NEWSPAPER_SIDE
            else 0
        )
        self._has_newspaper_targets = (
            self._weights is FULLY_CHECKED_WEIGHTS and min(style.size) >= MIN_NEWSPAPER_SIDE
        )

    def evaluate_lane(self, line: Line, slots: list[Line]) -> float:
        """Return the cost of the row or column `line`, which contains `slots`."""
        weights, style = self._weights, self._request.style
        if not slots:
            return weights.empty_lane
        fill_slots = [slot for slot in slots if slot not in self.theme_lines]
        cost = sum(
            weights.by_length.get(len(slot), 0) + self._evaluate_length(slot) for slot in fill_slots
        )
        # a border row or column
        if line[0] == 0 or line[-1] == self._request.geometry.cell_count - 1:
            separator_count = 0 if style.barred else len(slots) - 1
            cost += weights.gap_on_edge * (len(line) - sum(map(len, slots)) - separator_count)
            cost += weights.short_on_edge * sum(len(slot) == style.shortest for slot in fill_slots)
        return cost

    def _evaluate_length(self, slot: Line) -> float:
        """Reward a long entry, but penalize one that could be mistaken for a theme entry."""
        request, weights = self._request, self._weights
        if not request.min_theme_length:
            return weights.themeless_letter * max(
                0, min(len(slot), MAX_REWARDED_LENGTH) - MIN_LONG_LENGTH + 1
            )
        if request.start_grid.get_direction(slot) == request.direction:
            return LONG_PARALLEL_COST * (
                len(slot) >= max(request.min_theme_length, MIN_LONG_LENGTH - 1)
            )
        excess = max(0, len(slot) - max(request.min_theme_length, NEWSPAPER_DOWN_LENGTH))
        return CROSSING_EXCESS_COST * excess - LONG_CROSSING_BONUS * (len(slot) >= MIN_LONG_LENGTH)

    def evaluate_pattern(self, pattern: Pattern, across: list[int], down: list[int]) -> float:
        """Return the cost terms that span lanes. `across` and `down` are the entry lengths."""
        weights, geometry = self._weights, self._request.geometry
        cost = (
            self._displacement_cost
            + weights.block * geometry.get_block_plane(pattern).count(1)
            + weights.cheater * geometry.count_cheater_blocks(pattern)
            + weights.block_square * geometry.count_block_squares(pattern)
            + weights.wall * geometry.count_walls(pattern)
            + weights.open_square * geometry.count_open_squares(pattern)
            + weights.imbalance * abs(len(across) - len(down))
            + weights.count_deviation
            * abs(len(across + down) - sum(self._request.style.entries) / 2)
        )
        if weights.equal_length_pair:
            cost += weights.equal_length_pair * sum(
                n * (n - 1) / 2 for n in Counter(across + down).values()
            )
        return cost

    def count_missed_targets(self, pattern: Pattern, across: list[int], down: list[int]) -> int:
        """Count excess blocks, missing long crossing entries and displaced theme rows."""
        if not self._has_newspaper_targets:
            return 0
        crossing = across if self._request.down else down
        long_count = len([length for length in crossing if length >= NEWSPAPER_DOWN_LENGTH])
        excess = pattern.count(1) - round(NEWSPAPER_BLOCK_RATIO * len(pattern))
        return (
            max(0, excess) + max(0, NEWSPAPER_DOWN_COUNT - long_count) + self._displaced_row_count
        )
