"""Large neighbourhood search with beam search as the repair operator.

To fill, run a beam from the most open region of the grid. When it fails, raise the difficulty level
of the nearby cells, remove the nearby words, and start the next beam there with a larger width and
a lower score weight. Words found before a bottleneck have a credit of work, and are kept until the
failures near them have used it up.
"""

import random
from collections.abc import Iterator

from cpfill.engines.beliefs import FloatArray, Sampling
from cpfill.engines.table.beam import FAST_SAMPLING, BeamResult, run_beam
from cpfill.engines.table.network import ConstraintNetwork, Ranks
from cpfill.engines.table.ordering import order_cells
from cpfill.engines.table.pins import RequirementPins
from cpfill.engines.table.propagation import Domains
from cpfill.engines.table.word_weights import WordWeights

ACCURATE_SAMPLING = Sampling(round_count=2, sample_size=6000)  # for sweeps with difficult cells
SLOT_WORK = 5  # work per slot of the grid for setting up an attempt
OPENNESS_ROUNDS = 3  # rounds of averaging each slot's length with those of its crossing slots


class BeamRepair:
    def __init__(self, root: Domains, rng: random.Random) -> None:
        self._root, self._network, self._rng = root, root.network, rng
        self._settings = root.network.settings.repair
        self._word_weights = WordWeights(self._network, rng, is_concave=True)
        self._difficulty = [0] * len(root.letters)  # level by cell
        self._openness, slot_openness = compute_openness(self._network)
        self._pins = RequirementPins(root, slot_openness, rng)
        self._credits: dict[int, float] = {}  # by entry: the work that it may still waste

    def iter_attempts(self) -> Iterator[Ranks | None]:
        """Yield None for each failed beam, and finally a fill. Never ends if there is no fill."""
        network, settings = self._network, self._settings
        failure_counts = [0] * len(self._difficulty)
        assignment: dict[int, int] = {}
        pinned_slots = self._pins.pin_required_words()
        pinned_cells = [cell for slot in pinned_slots for cell in network.slots[slot].cells]
        start = self._select_open_cell(pinned_cells or network.cells, settings.start_noise)
        credited_work = network.work
        while True:
            kept_count, previous_work = len(assignment), network.work
            result = self._extend(assignment, start, settings.width, settings.score_weight)
            assignment, moved_pin = result.assignment, None
            network.context.activity = f"{len(assignment)} of {network.entry_count} entries fit"
            if result.bottleneck_entries:
                credit = settings.credit_share * (network.work - credited_work)
                self._credits |= dict.fromkeys(result.bottleneck_entries, credit)
                credited_work = network.work
            if result.failed_cell is not None:
                start = result.failed_cell
                failure_count = self._record_failure(start, result.truncated, failure_counts)
                radius = settings.removal_radius + failure_count
                nearby_slots = network.get_slots_near(start, 2 * radius)
                assignment = self._remove_words(result, nearby_slots, network.work - previous_work)
                moved_pin = self._pins.record_failure(network.get_slots_near(start, radius))
                self._word_weights.resample_noise()
                yield None
            elif len(assignment) < network.entry_count:
                if len(assignment) == kept_count:  # no progress: let the tree search run
                    yield None
            elif (moved_pin := self._pins.pin_unmet(assignment)) is None:
                yield self._root.to_fill(assignment)
                return
            if moved_pin is not None:
                for start in network.slots[moved_pin].cells:
                    assignment = network.remove_near(assignment, start, settings.removal_radius)

    def _record_failure(self, failed_cell: int, truncated: bool, failure_counts: list[int]) -> int:
        """Update the difficulty, `failure_counts` and conflict weights around `failed_cell`.

        Return the number of failures near that cell.
        """
        levels, failure_count = self._difficulty, failure_counts[failed_cell] + 1
        level = min(levels[failed_cell] + truncated, self._settings.max_difficulty)
        distances = self._network.get_cells_near(failed_cell, self._settings.failure_radius)
        for cell, distance in distances.items():
            failure_counts[cell] = max(failure_counts[cell], failure_count)
            levels[cell] = max(levels[cell], level)
            self._network.conflict_weights[cell] += failure_count / (1 + distance)
        return failure_count

    def _remove_words(
        self, result: BeamResult, slots: set[int], wasted_work: int
    ) -> dict[int, int]:
        """Charge `wasted_work` to `slots`, and unassign those that have no credit left."""
        credits = self._credits
        for slot in slots & credits.keys():
            # An untruncated beam is cheap, but proves that the kept words caused the failure.
            credits[slot] = (credits[slot] if result.truncated else credits[slot] / 2) - wasted_work
        self._credits = {slot: credit for slot, credit in credits.items() if credit > 0}
        removed = slots - self._credits.keys()
        return {slot: rank for slot, rank in result.assignment.items() if slot not in removed}

    def _extend(
        self, assignment: dict[int, int], start: int, width: int, score_weight: float
    ) -> BeamResult:
        """Extend `assignment` by one beam, with `width` and `score_weight` scaled by difficulty."""
        domains, network = self._root.copy(), self._network
        settings, levels = self._settings, self._difficulty
        network.context.check_deadline()
        # The work must be positive, because the other searches' shares are proportional to it.
        network.work += SLOT_WORK * len(network.slots)
        domains.requirements = []  # replaced by the pins
        words = [(slot, 1 << rank) for slot, rank in assignment.items()]
        if not domains.restrict_all(words + self._pins.get_restrictions()):
            return BeamResult(assignment, domains.failed_cell, False, bottleneck_entries=[])
        is_hard = any(levels) and network.work >= settings.lookahead_work
        if is_hard:
            nearby_cells = network.get_cells_near(start, settings.lookahead_start_radius)
            open_cells = list(filter(domains.is_open, nearby_cells))
            start = self._select_open_cell(open_cells or [start], settings.lookahead_start_noise)
        max_cells = settings.max_retry_cells if any(levels) else settings.max_cells
        priorities = [0] * len(levels) if is_hard else levels
        order = order_cells(domains, start, max_cells, self._rng, priorities)

        def get_weights(slot: int) -> FloatArray:
            table, cells = network.constraints[slot]
            factor = settings.score_weight_factor ** max(levels[cell] for _, cell in cells)
            return self._word_weights.get_weights(table, score_weight * factor)

        step_levels = [levels[cell] for cell in order]
        min_width = settings.min_lookahead_width if is_hard else width
        widths = self._scale_widths(step_levels, width, min_width)
        sampling = ACCURATE_SAMPLING if any(step_levels) else FAST_SAMPLING
        letter_count = len(network.model.lexicon.alphabet)
        use_lookahead = is_hard and letter_count <= settings.max_lookahead_letters
        return run_beam(domains, order, widths, get_weights, sampling, self._rng, use_lookahead)

    def _scale_widths(self, step_levels: list[int], width: int, min_width: int) -> list[int]:
        """Return each step's width: `width` scaled by the highest upcoming difficulty level."""
        settings = self._settings
        levels = (
            max(step_levels[step : step + settings.widening_steps])
            for step in range(len(step_levels))
        )
        widths = (int(width * settings.width_factor**level) for level in levels)
        return [min(settings.max_width, max(min_width, scaled)) for scaled in widths]

    def _select_open_cell(self, cells: list[int], noise: float) -> int:
        """Return the cell with the highest openness times a random factor from 1 to `noise`."""
        return max(cells, key=lambda cell: self._openness[cell] * self._rng.uniform(1, noise))


def compute_openness(network: ConstraintNetwork) -> tuple[list[float], list[float]]:
    """Return the openness of each cell and each slot: a smoothed length of the nearby slots.

    Regions of long slots are the most constrained, so the search starts there.
    """
    by_slot = [float(len(cells)) for _, cells in network.constraints]
    for _ in range(OPENNESS_ROUNDS):
        by_cell = [sum(by_slot[slot] for slot, _ in crossing) for crossing in network.crossing]
        # A Completable slot has no cells if every entry that crosses it has been relaxed.
        by_slot = [
            sum(by_cell[cell] for _, cell in cells) / (len(cells) or 1)
            for _, cells in network.constraints
        ]
    return by_cell, by_slot
