"""Estimate a blackout's number of boards, while an exact count is tried beside it."""

import math
from contextlib import suppress
from typing import Never

from cpfill.engines.base import EngineFallbackError
from cpfill.engines.bitset.cost import is_quick_to_count
from cpfill.engines.diagram import DiagramEngine
from cpfill.engines.diagram.engine import MAX_ENUMERABLE_BOARDS, OUT_OF_REACH_MESSAGE
from cpfill.engines.diagram.settings import DiagramSettings
from cpfill.engines.scheduler import ScheduledSearch, Scheduler
from cpfill.errors import OutOfReach
from cpfill.puzzle.result import Estimate
lazy from cpfill.engines.particles.estimator import Estimator
lazy from cpfill.search.driver import Search

TARGET_MARGIN = 0.02  # with no time limit, the estimate stops at this relative margin,
MAX_WORK, MAX_BRIEF_WORK = 24_000_000, 8_000_000  # or after about six seconds, or two
# The diagram runs first on a small puzzle, briefly. After the sampler's first runs, its share of
# the work depends on their result: none, a wide interval, or a narrow one.
MAX_SMALL_PLACEMENTS, DIAGRAM_HEAD_START = 500, 400_000
SHARE_WITHOUT_ESTIMATE, SHARE_IF_WIDE, WIDE_MARGIN = 2, 0.3, 0.15
DIAGRAM_SETTINGS = DiagramSettings(memory_limit=700 << 20)
IMPLAUSIBLE_MARGINS = 5  # a count this many margins from the estimate is reported as wrong,
IMPLAUSIBLE_RATIO = 1.5  # if it also differs by this factor


class EstimateRace:
    """Interleaves the particle filter with the diagram, which alone can prove a count of 0."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._estimator: Estimator | None = None
        self.exact_count: int | None = None

    @property
    def estimate(self) -> Estimate | None:
        if (count := self.exact_count) is not None:
            return Estimate(count, count, count)
        return self._estimator.estimate if self._estimator else None

    def run_until_done(self) -> None:
        """Run until the count is exact or, if there is no deadline, the estimate is sufficient."""
        search = self._search
        has_deadline = search.context.deadline < math.inf
        if search.chain and not is_quick_to_count(search.model):
            # A puzzle that has no placement constraints can only be counted.
            with (
                suppress(EngineFallbackError),
                search.context.limit_time_by_default(search.settings.first_board_timeout),
            ):
                return self._interleave_searches(has_deadline)
        self.exact_count = search.context.solution_count = search.count_boards()
        return None

    def _interleave_searches(self, has_deadline: bool) -> None:
        search, model = self._search, self._search.model
        if reason := DiagramEngine.get_unsupported_reason(model):
            raise EngineFallbackError(reason)
        diagram = DiagramEngine(model, search.context, search.seed, DIAGRAM_SETTINGS)
        estimator = self._estimator = create_estimator(search)
        head_start = DIAGRAM_HEAD_START if len(model.slots) <= MAX_SMALL_PLACEMENTS else 0
        exact = ScheduledSearch[Never](diagram.iter_count_steps(), share=0, credit=head_start)
        scheduler, work = Scheduler([ScheduledSearch(estimator.iter_steps()), exact]), 0
        for step in scheduler.iter_steps():
            work += step.units
            if estimate := estimator.estimate:
                if not has_deadline and is_sufficient(estimate, work, MAX_WORK):
                    return
                exact.share = SHARE_IF_WIDE if compute_margin(estimate) > WIDE_MARGIN else 0
            elif estimator.has_enough_runs:
                exact.share = SHARE_WITHOUT_ESTIMATE
        self.exact_count = diagram.count_solutions()  # the estimator's steps never end


def create_estimator(search: Search) -> Estimator:
    return Estimator(DiagramEngine(search.model, search.context, search.seed), search.pool)


def estimate_briefly(search: Search, work_limit: int = MAX_BRIEF_WORK) -> Estimate | None:
    """Estimate by sampling alone. A stop returns the estimate so far, if there is one."""
    estimator, work = create_estimator(search), 0
    with search.context.suppress_stop(), suppress(EngineFallbackError):
        for step in estimator.iter_steps():
            work += step.units
            estimate = estimator.estimate
            if is_sufficient(estimate, work, work_limit) if estimate else work > 3 * work_limit:
                break
    return estimator.estimate


def check_enumerable(search: Search, reason: str) -> None:
    """Raise OutOfReach if the estimate is too high for an engine that visits each board.

    The diagram, which fell back for `reason`, has only a weak lower bound for a connected or tight
    puzzle.
    """
    if DiagramEngine.get_unsupported_reason(search.model):
        return
    if search.brief_estimate and search.brief_estimate.low > MAX_ENUMERABLE_BOARDS:
        search.context.solution_count = max(search.context.solution_count, 1)
        raise OutOfReach(OUT_OF_REACH_MESSAGE.format(reason=reason))


def compute_margin(estimate: Estimate) -> float:
    """Return the distance from the value to the interval's upper end, as a log ratio."""
    return math.log(estimate.high) - math.log(estimate.value)


def is_sufficient(estimate: Estimate, work: int, work_limit: int) -> bool:
    return work > work_limit or compute_margin(estimate) <= math.log1p(TARGET_MARGIN)


def is_far_outside(estimate: Estimate, count: int, is_lower_bound: bool) -> bool:
    """Return whether chance cannot plausibly explain the difference from `count`."""
    excess = math.log(max(count, 1)) - math.log(estimate.value)
    tolerance = max(IMPLAUSIBLE_MARGINS * compute_margin(estimate), math.log(IMPLAUSIBLE_RATIO))
    return (excess if is_lower_bound else abs(excess)) > tolerance
