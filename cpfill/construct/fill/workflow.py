"""Find a single board, and optimize or post-process it if the puzzle is a fill."""

from cpfill.construct.fill.postprocess import improve_fill, postprocess_fill
from cpfill.jobs import Fill
from cpfill.puzzle.result import Result
from cpfill.search.driver import Search
from cpfill.search.termination import Termination, finish_search
lazy from cpfill.construct.fill.topic import maximize_topic_coverage


def find_single_board(search: Search, improve: float) -> Result:
    """Find a board, and improve it for `improve` seconds. A stop keeps the best so far."""
    board = None
    with Termination(search.context) as termination:
        puzzle = search.puzzle
        if isinstance(puzzle, Fill) and puzzle.preferred:
            if first_board := search.find_board():
                board = maximize_topic_coverage(search, first_board, improve)[1]
        elif isinstance(puzzle, Fill) and improve:
            if first_board := search.find_board():
                board = improve_fill(search, first_board, improve)
        elif first_board := search.find_board(improve):
            board = postprocess_fill(search, first_board)
    return finish_search(search, termination.status, [board] if board else [])
