"""Heuristic design search: successive halving over simulated-annealing runs.

Each round adds candidates with new theme placements, then repeatedly anneals the better half for
twice as many moves until one remains. The best candidate is filled. Where its fill fails or uses
low-scoring words, that area is penalized and its dividers must change. The aesthetic limits relax
as rounds fail.

Most seeds would converge on the same lowest-cost pattern. A checksum therefore partitions the
patterns into SEED_CLASS_COUNT classes, and a seed takes the lowest-cost pattern of its own class.
If no pattern of class n is found, the seed takes the nth lowest-cost pattern that it visited.
"""

import random
import zlib
from dataclasses import replace
from functools import cache, partial

from cpfill.construct.design.aesthetic_cost import FULLY_CHECKED_WEIGHTS, select_weights
from cpfill.construct.design.pattern import Pattern
from cpfill.construct.design.pattern_candidate import PatternCandidate, create_pattern_solver
from cpfill.construct.design.request import Design, DesignRequest, ThemeSlots
from cpfill.construct.design.slot_assignment import place_floating_words
from cpfill.construct.design.theme_placement import ThemePlacer
from cpfill.construct.design.word_statistics import WordStatistics
from cpfill.context import SearchContext
from cpfill.errors import OutOfTime
from cpfill.model.compile import compile_model
from cpfill.puzzle.board import Board
from cpfill.puzzle.formatting import spell_count
from cpfill.puzzle.grid import Grid
from cpfill.puzzle.letters import expand_rebuses, iter_slices
from cpfill.search.fill_operations import attempt_fill

# Candidates added in the first round, added in each later round, and kept between rounds.
INITIAL_CANDIDATE_COUNT, NEW_CANDIDATE_COUNT, KEPT_CANDIDATE_COUNT = 6, 3, 4
SAMPLES_PER_CANDIDATE = 5  # maximum theme placements sampled per requested candidate
# The scale of the random term in a theme placement's cost. It grows with each sample.
INITIAL_NOISE, NOISE_GROWTH, MAX_NOISE = 0.7, 0.03, 4.0
MOVES_PER_CELL = 0.8  # in the first annealing run of a candidate
# Start and end temperatures: for a new candidate, in successive halving, and after a rejected fill.
INITIAL_SCHEDULE, HALVING_SCHEDULE, REPAIR_SCHEDULE = (5.0, 0.3), (2.0, 0.3), (1.2, 0.3)
SEED_CLASS_COUNT = 31  # see the module docstring
# The search for a pattern of the seed's class: temperatures, move multiplier and attempt limit. It
# is skipped after MAX_CLASS_SEARCHES rejected fills, because the seeds have diverged by then.
CLASS_SEARCH_SCHEDULE, CLASS_SEARCH_MOVE_FACTOR, MAX_CLASS_SEARCHES = (1.0, 2.0), 5, 3
# Each rejected fill increases the weight of fill difficulty in a pattern's cost.
DIFFICULTY_WEIGHT_GROWTH, MAX_DIFFICULTY_WEIGHT = 0.15, 5.0
# After this many rounds, or after a round with no feasible pattern, every second sample is not
# strict.
STRICT_ROUND_COUNT = 8

NEWSPAPER_ROUND_COUNT = 4  # initial rounds in which a pattern must meet the newspaper targets
# The maximum aesthetic cost of a candidate grows with grid size, theme size and round count.
BASE_COST_LIMIT, LIMIT_PER_CELL, LIMIT_PER_WORD, LIMIT_GROWTH = 5.0, 0.04, 2.0, 0.1
# A fill gets one failure per this many cells: a new pattern costs less than wider beams.
CELLS_PER_FAILURE = 60
ACCEPTABLE_DEFICIT_RATIO = 0.08  # a fill with at most this score deficit per entry is final
EXTRA_ROUND_COUNT = 4  # rounds spent on improving a fill that exceeds this ratio
DEFICIT_WEIGHT = 1.5  # weight of a fill's score deficit, relative to aesthetic cost
MIN_THEME_SUBSTRING_LENGTH = 4  # substrings of theme words from this length are banned


class DesignAnnealer:
    """Generates designs whose patterns are not in `used_patterns`, which the caller updates."""

    def __init__(
        self,
        request: DesignRequest,
        word_statistics: WordStatistics,
        context: SearchContext,
        seed: int,
        used_patterns: set[Pattern],
    ) -> None:
        self._request, self._word_statistics, self._context = request, word_statistics, context
        self._rng = random.Random(f"{seed} {request.theme}")
        self._seed_class, self._used_patterns = seed % SEED_CLASS_COUNT, used_patterns
        self._get_solver = cache(lambda strict: create_pattern_solver(request, context, strict))
        self._get_placer = cache(
            lambda strict: ThemePlacer(request, self._get_solver(strict).copy())
        )
        self._move_count = round(MOVES_PER_CELL * request.geometry.cell_count)
        self._theme_substrings = _find_theme_substrings(request)
        self._reset()

    def _reset(self) -> None:
        """Reset the search state for the next design."""
        self.candidates: list[PatternCandidate] = []
        self._pending_designs: list[tuple[float, Design]] = []  # (cost, design) pairs
        self._sample_count = self._round_count = self._failure_count = 0
        self._remaining_rounds, self._had_no_feasible_pattern = EXTRA_ROUND_COUNT, False

    @property
    def _difficulty_weight(self) -> float:
        return min(MAX_DIFFICULTY_WEIGHT, 1 + DIFFICULTY_WEIGHT_GROWTH * self._failure_count)

    @property
    def has_feasible_pattern(self) -> bool:
        """Whether some candidate's pattern satisfies every constraint."""
        return any(not candidate.cost.violation_count for candidate in self.candidates)

    def run_round(self) -> Design | None:
        """Run one round. Return a design if its fill is acceptable or the extra rounds ended."""
        self._context.activity = (
            f"designing: {spell_count(self._failure_count, 'pattern')} rejected"
        )
        try:
            self._add_candidates(
                NEW_CANDIDATE_COUNT if self._round_count else INITIAL_CANDIDATE_COUNT
            )
            self._run_successive_halving()
            self._round_count = self._round_count + 1
            self._had_no_feasible_pattern = not self.has_feasible_pattern
            if (
                candidate := next(filter(self._is_acceptable, self.candidates), None)
            ) and self._move_to_unused_pattern(candidate):
                self._evaluate_fill(candidate)
        except OutOfTime:
            if not self._pending_designs:
                raise
            self._remaining_rounds = 0
        self._remaining_rounds -= bool(self._pending_designs)
        return None if self._remaining_rounds >= 0 and self.candidates else self.pop_best_design()

    def pop_best_design(self) -> Design | None:
        """Return the lowest-cost pending design and reset the search, or None if there is none."""
        if not self._pending_designs:
            return None
        _, design = min(self._pending_designs, key=lambda pending: pending[0])
        self._reset()
        return design

    def _is_acceptable(self, candidate: PatternCandidate) -> bool:
        request = self._request
        if candidate.cost.violation_count or (
            candidate.cost.missed_target_count and self._round_count <= NEWSPAPER_ROUND_COUNT
        ):
            return False
        limit = BASE_COST_LIMIT + LIMIT_PER_CELL * len(candidate.pattern)
        limit += LIMIT_PER_WORD * len(request.theme)
        limit *= (1 + LIMIT_GROWTH * (self._round_count - 1)) ** 2
        return (
            candidate.cost.aesthetic_cost <= limit
            or select_weights(request) is not FULLY_CHECKED_WEIGHTS
        )

    def _move_to_unused_pattern(self, candidate: PatternCandidate) -> bool:
        """Move `candidate` to an unused pattern, preferably of the seed's class.

        If none is found, discard `candidate` and return False.
        """
        evaluate, initial_cost = candidate.cost_function.evaluate, candidate.cost
        visited, weight = {candidate.pattern}, self._difficulty_weight
        move_count = CLASS_SEARCH_MOVE_FACTOR * self._move_count
        anneal = partial(candidate.anneal, self._rng, move_count, CLASS_SEARCH_SCHEDULE, weight)

        def is_unused(pattern: Pattern) -> bool:
            return pattern not in self._used_patterns and not evaluate(pattern).violation_count

        def is_eligible(pattern: Pattern) -> bool:
            return (
                is_unused(pattern)
                and evaluate(pattern).missed_target_count <= initial_cost.missed_target_count
            )

        def is_in_seed_class(pattern: Pattern) -> bool:
            visited.add(pattern)
            pattern_class = zlib.crc32(pattern) % SEED_CLASS_COUNT
            return pattern_class == self._seed_class and is_eligible(pattern)

        search_count = MAX_CLASS_SEARCHES if self._failure_count < MAX_CLASS_SEARCHES else 0
        if (
            any(anneal(is_in_seed_class) for _ in range(search_count))
            or candidate.select_by_rank(
                filter(is_eligible, sorted(visited)), self._seed_class, weight
            )
            or anneal(is_unused)
        ):
            return True
        self.candidates.remove(candidate)
        return False

    def _add_candidates(self, count: int) -> None:
        rng, target_count = self._rng, len(self.candidates) + count
        allows_non_strict = self._round_count >= STRICT_ROUND_COUNT or self._had_no_feasible_pattern
        for _ in range(SAMPLES_PER_CANDIDATE * count):
            self._sample_count += 1
            strict = not allows_non_strict or self._sample_count % 2 == 0
            noise = min(MAX_NOISE, INITIAL_NOISE + NOISE_GROWTH * self._sample_count)
            if (theme_slots := self._sample_theme_slots(strict, noise)) is None:
                continue
            solver = self._get_solver(strict).copy()
            candidate = PatternCandidate(
                self._request, theme_slots, self._word_statistics, solver, strict
            )
            if not candidate.initialize_pattern(rng):
                self._exclude_theme_slots(candidate)
                continue
            candidate.anneal(rng, self._move_count, INITIAL_SCHEDULE, self._difficulty_weight)
            self.candidates.append(candidate)
            if len(self.candidates) == target_count:
                return

    def _sample_theme_slots(self, strict: bool, noise: float) -> ThemeSlots | None:
        request, rng = self._request, self._rng
        theme_slots = (
            self._get_placer(strict).sample_slots(rng, noise)
            if request.pairing.order
            else request.pinned_slots
        )
        if theme_slots is not None and request.floating_words:
            return place_floating_words(request, theme_slots, self._get_solver(strict).copy(), rng)
        return theme_slots

    def _exclude_theme_slots(self, candidate: PatternCandidate) -> None:
        if self._request.pairing.order:
            self._get_placer(candidate.strict).exclude_slots(candidate.theme_slots)

    def _run_successive_halving(self) -> None:
        survivor_count, move_count = len(self.candidates), self._move_count
        while True:
            self.candidates.sort(
                key=lambda candidate: candidate.cost.get_sort_key(self._difficulty_weight)
            )
            if not (survivor_count := survivor_count // 2):
                break
            for candidate in self.candidates[:survivor_count]:
                candidate.anneal(self._rng, move_count, HALVING_SCHEDULE, self._difficulty_weight)
            move_count *= 2
        del self.candidates[KEPT_CANDIDATE_COUNT:]

    def _evaluate_fill(self, candidate: PatternCandidate) -> None:
        """Fill `candidate` and store the design. Change its pattern if the fill is poor."""
        request = self._request
        self._exclude_theme_slots(candidate)
        grid = request.geometry.build_grid(
            candidate.pattern, request.build_theme_grid(candidate.theme_slots)
        )
        if not request.has_valid_entries(grid):
            design, cell_penalties = None, [self._rng.random() for _ in grid.cells]
        else:
            design, cell_penalties = self._fill_grid(grid)
        if design:
            score_deficit, cell_penalties = self._compute_score_deficit(design.board)
            self._pending_designs.append(
                (candidate.cost.compute_total(0) + DEFICIT_WEIGHT * score_deficit, design)
            )
            if score_deficit <= ACCEPTABLE_DEFICIT_RATIO * len(grid.slots):
                self._remaining_rounds = 0
                return
        self._failure_count += 1
        candidate.reject_pattern(cell_penalties)
        if not candidate.anneal(
            self._rng, self._move_count, REPAIR_SCHEDULE, self._difficulty_weight
        ):
            self.candidates.remove(candidate)

    def _fill_grid(self, grid: Grid) -> tuple[Design | None, list[float]]:
        """Run a short fill search. Return its design, or None and per-cell failure weights."""
        fill, seed = self._request.fill, self._rng.getrandbits(32)
        complete_entries = {grid.get_text(slot) for slot in grid.slots}
        exempt_words = {*complete_entries, *self._request.floating_words, *fill.preferred}
        banned = (
            *fill.banned,
            *(substring for substring in self._theme_substrings if substring not in exempt_words),
        )
        model = compile_model(replace(fill, grid=grid, banned=banned))
        attempt = attempt_fill(model, self._context, seed, len(grid.cells) // CELLS_PER_FAILURE + 1)
        if attempt.board is None:
            return None, attempt.get_conflict_weights()
        return Design(grid, attempt.board, banned, seed), []

    def _compute_score_deficit(self, board: Board) -> tuple[float, list[float]]:
        """Return the sum of (1 - word weight) over the entries, in total and per cell."""
        total, cell_penalties = 0.0, [0.0] * len(board.cells)
        for entry in board.entries:
            deficit = (
                0
                if entry.score is None
                else 1 - float(self._word_statistics.compute_weights(entry.score))
            )
            total += deficit
            for cell in entry.get_line(board.width):
                cell_penalties[cell] += deficit
        return total, cell_penalties


def _find_theme_substrings(request: DesignRequest) -> tuple[str, ...]:
    """Return the listed words that would reveal a theme word, such as DOWN for KEEPITDOWN."""
    words = map(
        expand_rebuses,
        [*request.theme, *map(request.start_grid.get_text, request.start_entries.theme_like)],
    )
    substrings = (
        word[span] for word in words for span in iter_slices(len(word), MIN_THEME_SUBSTRING_LENGTH)
    )
    return tuple(substring for substring in substrings if substring in request.fill.words)
