"""Find the solutions of a blackout that its web page must accept."""

import logging
from contextlib import suppress

from cpfill.context import SearchContext
from cpfill.errors import OutOfTime
from cpfill.jobs import Blackout
from cpfill.puzzle.board import Board
from cpfill.search.driver import Search

log = logging.getLogger(__name__)

MAX_ALTERNATIVES = 200  # keeps the page of a 21x21 under 150 kB
SEARCH_TIMEOUT = 5  # seconds


def find_alternatives(blackout: Blackout) -> list[Board]:
    """Return up to MAX_ALTERNATIVES solutions of `blackout`. Warn if there may be more."""
    boards: list[Board] = []
    with suppress(OutOfTime):
        search = Search(blackout, context=SearchContext(SEARCH_TIMEOUT))
        for board in search.iter_boards(MAX_ALTERNATIVES + 1):
            if len(boards) == MAX_ALTERNATIVES:
                break
            boards.append(board)
        else:
            return boards
    log.warning(
        "the page may reject a valid solution: it accepts only those found within the limits of "
        "%d solutions and %d seconds",
        MAX_ALTERNATIVES,
        SEARCH_TIMEOUT,
    )
    return boards
