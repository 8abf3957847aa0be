"""Reference solutions of the test cases, computed once and shared by all programs."""

from cpfill.context import SearchContext
from cpfill.grading.cases import PRINTED_BLOCK, Case, FillCase, Mode
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import BLOCK, OPEN
from cpfill.search.driver import Search

COUNT_LABEL = "Number of solution(s): "
NO_SOLUTION = "No solution."
MAX_LISTED_BOARDS = 50_000  # a case with more boards is not run with all_solutions print_boards


class ReferenceSolver:
    """Solves test cases with cpfill, and caches the counts and boards."""

    def __init__(self, context: SearchContext) -> None:
        self._context = context
        self._counts: dict[tuple[Case, bool], int] = {}
        self._boards: dict[tuple[Case, bool], list[Board]] = {}
        self._first_boards: dict[tuple[Case, bool], list[Board]] = {}

    def count_boards(self, case: Case, connected: bool = False) -> int:
        if (case, connected) not in self._counts:
            self._counts[case, connected] = self.create_search(case, connected).count_boards()
        return self._counts[case, connected]

    def list_boards(self, case: Case, mode: Mode) -> list[Board]:
        """Return all boards sorted by their text, or at most one if `mode` is one_solution."""
        key = case, mode.connected
        if not mode.all_solutions:
            if key not in self._first_boards:
                self._first_boards[key] = self._boards.get(key, [])[:1] or list(
                    self.create_search(*key).iter_boards(1)
                )
            return self._first_boards[key]
        if key not in self._boards:
            boards = self.create_search(*key).iter_boards() if self.count_boards(*key) else []
            self._boards[key] = sorted(boards, key=str)
        return self._boards[key]

    def get_expected_count(self, case: Case, mode: Mode) -> int:
        if isinstance(case, FillCase):  # counting fills can take far longer than finding one
            return len(self.list_boards(case, mode))
        board_count = self.count_boards(case, mode.connected)
        return board_count if mode.all_solutions else min(board_count, 1)

    def can_check(self, case: Case, mode: Mode) -> bool:
        return not mode.print_boards or self.get_expected_count(case, mode) <= MAX_LISTED_BOARDS

    def format_expected_output(self, case: Case, mode: Mode) -> str:
        """Return one correct output. Other board orders are equally correct."""
        boards = self.list_boards(case, mode) if mode.print_boards else []
        if isinstance(case, FillCase):
            return format_fills(boards)
        return format_blackouts(self.get_expected_count(case, mode), boards)

    def create_search(self, case: Case, connected: bool) -> Search:
        return Search(case.to_puzzle(connected), "auto", self._context)


def format_blackouts(count: int, boards: list[Board]) -> str:
    return f"{COUNT_LABEL}{count}\n" + "".join(f"Board:\n{board}\n" for board in boards)


def format_fills(boards: list[Board]) -> str:
    """Format `boards` as a fill program prints them, with an empty line between two boards."""
    text = "\n\n".join(map(str, boards)).replace(BLOCK, PRINTED_BLOCK).replace(OPEN, " ")
    return f"{text or NO_SOLUTION}\n"
