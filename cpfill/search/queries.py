"""Run a query on one puzzle until it finishes or is stopped, and return its Result."""

from dataclasses import replace

from cpfill.puzzle.board import Board
from cpfill.puzzle.result import Reason, Result, Status
from cpfill.search.driver import Search
from cpfill.search.termination import Termination, finish_search, get_stop_status
lazy from cpfill.search.estimation import EstimateRace


def run_count(search: Search) -> Result:
    """Count the boards. After a stop, the count is a lower bound."""
    context = search.context
    with Termination(context) as termination:
        context.solution_count = search.count_boards()
    reason = termination.out_of_reach
    if estimate := search.brief_estimate if reason else None:
        reason = reason and Reason(f"{reason.message}. The estimated number is {estimate}")
    result = finish_search(
        search,
        get_stop_status(context) if reason else termination.status,  # Ctrl-C may end the estimate
        count=context.solution_count,
        is_exhaustive=True,
        out_of_reach=reason,
    )
    return replace(result, estimate=estimate)


def run_estimate(search: Search) -> Result:
    """Estimate the boards. A timeout after the first estimate is the normal end."""
    race = EstimateRace(search)
    with Termination(search.context) as termination:
        race.run_until_done()
    status, estimate = termination.status, race.estimate
    if status == Status.TIMEOUT and estimate:
        status = Status.SOLVED
    is_exact = race.exact_count is not None
    # A sampled estimate proves that there is a board.
    lower_bound = max(search.context.solution_count, 1 if estimate and not is_exact else 0)
    result = finish_search(search, status, count=lower_bound, is_exhaustive=is_exact)
    return replace(result, estimate=estimate, engine=result.engine if is_exact else "particles")


def run_sample(search: Search, size: int) -> Result:
    """Draw `size` distinct boards uniformly. A stop keeps those already drawn."""
    boards: list[Board] = []
    with Termination(search.context) as termination:
        boards.extend(search.sample_boards(size))
    return finish_search(
        search,
        termination.status,
        boards,
        is_exhaustive=len(boards) < size,
        out_of_reach=termination.out_of_reach,
    )
