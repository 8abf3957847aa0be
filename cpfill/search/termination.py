"""The end of a search: its stop status, its Result, and the reason if it has no solution."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from cpfill.context import SearchContext
from cpfill.errors import OutOfReach, OutOfTime
from cpfill.jobs import Fill
from cpfill.puzzle.board import Board
from cpfill.puzzle.result import Reason, Result, Status
from cpfill.search.driver import Search
lazy from cpfill.explain.reason import explain_infeasibility, explain_timeout

MIN_EXPLAIN_SECONDS = 0.5  # otherwise, explaining may take as long as the search did
# A fill gets only this ratio: if it was slow to refute, so is each smaller candidate conflict.
FILL_EXPLAIN_TIME_RATIO = 0.2


class Termination:
    """A context manager that suppresses a timeout, Ctrl-C or cancellation, and sets `status`."""

    def __init__(self, context: SearchContext) -> None:
        self._context, self.status = context, Status.SOLVED
        self.out_of_reach: Reason | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> bool:
        if isinstance(error, OutOfTime):
            self.status = get_stop_status(self._context)
            self.out_of_reach = Reason(str(error)) if isinstance(error, OutOfReach) else None
        elif isinstance(error, KeyboardInterrupt):
            self.status = Status.INTERRUPTED
        return self.status != Status.SOLVED


def get_stop_status(context: SearchContext) -> Status:
    """Return the status that corresponds to an OutOfTime raised by `context`."""
    return Status.INTERRUPTED if context.cancelled.is_set() else Status.TIMEOUT


def build_result(
    context: SearchContext,
    status: Status,
    engine: str,
    boards: Sequence[Board] = (),
    *,
    count: int | None = None,
    is_exhaustive: bool = False,
    proved_best: bool = False,
    bound: float | None = None,
    reason: Reason | None = None,
    out_of_reach: bool = False,
) -> Result:
    """Build the Result of any workflow.

    `status` is that of a Termination: SOLVED with no boards is a proof, and becomes IMPOSSIBLE.
    `count` defaults to the number of `boards`. `is_exhaustive` is whether `count` includes every
    solution, provided that the search was not stopped.
    """
    count = len(boards) if count is None else count
    is_complete = status == Status.SOLVED and (is_exhaustive or not count)
    return Result(
        Status.IMPOSSIBLE if is_complete and not count else status,
        tuple(boards),
        count,
        is_complete,
        engine,
        reason,
        proved_best and count > 0,
        out_of_reach=out_of_reach,
        bound=bound if boards else None,
        stats=context.get_stats(),
    )


def finish_search(
    search: Search,
    status: Status,
    boards: Sequence[Board] = (),
    *,
    count: int | None = None,
    is_exhaustive: bool = False,
    out_of_reach: Reason | None = None,
) -> Result:
    """Build the Result of `search`, with a reason if it has no board and `search.explain`."""
    reason = out_of_reach
    if search.explain and not (boards or count or reason) and status != Status.INTERRUPTED:
        reason = find_reason(search, is_timeout=status == Status.TIMEOUT)
    return build_result(
        search.context,
        status,
        search.engine_name,
        boards,
        count=count,
        is_exhaustive=is_exhaustive,
        proved_best=search.proved_best,
        bound=search.bound,
        reason=reason,
        out_of_reach=bool(out_of_reach),
    )


def find_reason(search: Search, *, is_timeout: bool = False) -> Reason | None:
    """Explain why the puzzle is impossible or, with `is_timeout`, where its search stalled."""
    context, reason = search.context, None
    counters = context.counters.copy()  # the statistics exclude the explanation's own searches
    context.activity = "looking for the reason"
    with suppress(KeyboardInterrupt, OutOfTime), context.time_phase("explain"):
        if is_timeout:
            reason = explain_timeout(search.puzzle, search.engine)
        else:
            ratio = FILL_EXPLAIN_TIME_RATIO if isinstance(search.puzzle, Fill) else 1
            with context.limit_time(max(MIN_EXPLAIN_SECONDS, ratio * context.elapsed)):
                reason = explain_infeasibility(search.puzzle, context, search.engine)
    context.counters = counters
    return reason
