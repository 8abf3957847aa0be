"""Rejection sampling: exactly uniform boards of a loose blackout, without counting them."""

from collections.abc import Iterator
from itertools import count
from random import Random

from cpfill.engines.base import EngineFallbackError
from cpfill.engines.diagram.base import PlacementEngine
from cpfill.model.bitsets import list_members
from cpfill.model.model import Solution

TRIALS_PER_PLACEMENT = 10  # before the acceptance rate is judged
MAX_TRIALS = 500_000  # projected, for the whole sample: a few seconds


class RejectionEngine(PlacementEngine):
    """An incomplete engine that only samples. It does not test connectivity."""

    name = "rejection"

    def iter_solutions(self) -> Iterator[Solution]:
        raise EngineFallbackError("it only samples")

    def sample_solutions(self, size: int) -> list[Solution]:
        """Whether it falls back depends only on numbers of trials, so the sample is uniform."""
        constraints, rng = self.constraints, Random(f"trials {self.seed}")  # not the next engine's
        assert constraints.crossings is None
        groups = [
            (list_members(constraints.select_by_length(length)), quota)
            for length, quota in constraints.quotas.items()
        ]
        if not all(group for group, _ in groups):
            return []
        min_trials = TRIALS_PER_PLACEMENT * len(self.placements)
        boards: dict[int, None] = {}
        for trial_count in count(1):
            self.context.check_deadline()
            if board := self._draw_board(groups, rng):
                boards[board] = None
            if len(boards) == size:
                break
            if trial_count > min_trials and trial_count * size > MAX_TRIALS * len(boards):
                raise EngineFallbackError("too few random sets of placements are boards")
        return list(map(self._to_solution, boards))

    def _draw_board(self, groups: list[tuple[list[int], int]], rng: Random) -> int:
        """Draw each quota of placements uniformly. Return them if they are a board, otherwise 0."""
        constraints, taken = self.constraints, 0
        for group, quota in groups:
            for _ in range(quota):
                placement = rng.choice(group)
                if (constraints.conflicts[placement] | 1 << placement) & taken:
                    return 0
                taken |= 1 << placement
        is_violated = any(
            antecedent & taken == antecedent and not consequent & taken
            for antecedent, consequent in constraints.clauses
        )
        return 0 if is_violated else taken
