"""Find several distinct layouts of a word list, or the largest subset of it that has a board."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, combinations
from math import comb

from cpfill.construct.place.sizing import choose_grid
from cpfill.errors import InputError, OutOfTime
from cpfill.jobs import Place, PlaceRule
from cpfill.model.compile.spelling import may_use_rebus
from cpfill.model.hypergraph import group_by_shared_letters
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import OPEN, Grid
from cpfill.puzzle.letters import count_cells, get_listed_form
from cpfill.puzzle.result import Result, Status
from cpfill.search.crisscross import PLACEMENT_ENGINE, iter_partial_boards
from cpfill.search.driver import Search
from cpfill.search.settings import FIRST_BOARD_TIMEOUT
from cpfill.search.termination import Termination, build_result, finish_search

MAX_DUPLICATE_LAYOUTS = 5000  # duplicates to skip before concluding that there is no other layout
ANNEALING_STEPS = 150  # per subset of the words
# The extra words for each following round of annealing, as a ratio of the words placed.
EXTRA_WORD_RATIOS = (0.5, 0.25, 0.15, 0.1, 0.05, 0, 0)
SUBSET_TIMEOUT = 0.5  # seconds for one subset of the words
MAX_PROOF_SUBSETS = 5000  # with more, a proof is not attempted
PROOF_TIMEOUT = 3  # seconds for all subsets that are larger than the best so far


def find_distinct_layouts(search: Search, count: int) -> Result:
    """Find up to `count` boards. In an empty grid, skip translations and transpositions."""
    context, is_movable = search.context, search.puzzle.grid.is_empty
    board_by_layout: dict[Hashable, Board] = {}
    with (
        Termination(context) as termination,
        context.limit_time_by_default(FIRST_BOARD_TIMEOUT + count),
    ):
        for board in search.iter_boards(count + MAX_DUPLICATE_LAYOUTS):
            board_by_layout.setdefault(_compute_layout_key(board) if is_movable else board, board)
            if len(board_by_layout) == count:
                break
    return finish_search(search, termination.status, list(board_by_layout.values()))


def _compute_layout_key(board: Board) -> Hashable:
    """Return a key that is invariant under translation and transposition of `board`."""
    top, left = min(entry.row for entry in board.entries), min(entry.col for entry in board.entries)
    shape = [
        (entry.word, entry.row - top, entry.col - left, entry.direction == "down")
        for entry in board.entries
    ]
    mirrored = [(word, column, row, not down) for word, row, column, down in shape]
    return frozenset([frozenset(shape), frozenset(mirrored)])


@dataclass(frozen=True)
class Partial(Result):
    """A board with a subset of the words.

    Attributes:
        puzzle: The puzzle of the placed words.
        left_out: The words that are not placed.
        proved_best: Whether no larger subset has a board.
    """

    puzzle: Place = field(kw_only=True)
    left_out: tuple[str, ...] = ()

    def get_json_fields(self, **extra_fields: object) -> dict[str, object]:
        return super().get_json_fields(
            left_out=self.left_out, proved_best=self.proved_best, **extra_fields
        )


def place_largest_subset(search: Search, resize: bool) -> Partial:
    """Implement `Solver.place_most`. A timeout or interrupt returns the best board so far."""
    full_puzzle = search.puzzle
    assert isinstance(full_puzzle, Place)
    if full_puzzle.rule == PlaceRule.SLOTS:
        raise InputError(
            t"`partial` requires `rule` crisscross or free: a fill-in needs all its words"
        )
    subset_search, proved = SubsetSearch(search, full_puzzle), False
    with Termination(search.context) as termination:
        subset_search.run_heuristics()
        proved = subset_search.prove_optimal()
    if subset_search.best is None:
        is_undecided = termination.status == Status.SOLVED and not proved
        result = finish_search(search, Status.TIMEOUT if is_undecided else termination.status)
        return Partial(**vars(result), puzzle=full_puzzle)
    placed = Counter(
        get_listed_form(entry.word, full_puzzle.words) for entry in subset_search.best.entries
    )
    puzzle = full_puzzle.with_words(list(placed.elements()))
    board = Search(puzzle).verify_board(subset_search.best)
    left_out = tuple((full_puzzle.word_counts - placed).elements())
    if resize and puzzle.grid.is_empty:  # the fallback, if the search below is stopped
        board = _crop_to_square(board)
        puzzle = puzzle.with_words(puzzle.words, Grid.empty(board.height, board.width))
        board = Search(puzzle).verify_board(board)
    # The standard search gives a more compact board.
    if termination.status == Status.SOLVED and (resize or not left_out):
        with Termination(search.context):
            grid = puzzle.grid
            if resize:
                grid = choose_grid(puzzle.words, puzzle.rule, search.context, search.seed)
            compact_puzzle = full_puzzle.with_words(puzzle.words, grid)
            with search.context.limit_time(PROOF_TIMEOUT):
                final_search = search.with_puzzle(compact_puzzle)
                if found := final_search.find_board():
                    puzzle, board = compact_puzzle, found
                    subset_search.engine = final_search.engine_name
    result = build_result(
        search.context, Status.SOLVED, subset_search.engine, [board], proved_best=proved
    )
    return Partial(**vars(result), puzzle=puzzle, left_out=left_out)


def _crop_to_square(board: Board) -> Board:
    """Return a board of an empty grid in the smallest square that contains its entries."""
    top, left = min(entry.row for entry in board.entries), min(entry.col for entry in board.entries)
    letters = {
        (index // board.width - top, index % board.width - left): cell
        for index, cell in enumerate(board.cells)
        if cell != OPEN
    }
    side = 1 + max(map(max, letters))
    cells = tuple(letters.get(divmod(index, side), OPEN) for index in range(side * side))
    entries = tuple(
        entry._replace(row=entry.row - top, col=entry.col - left) for entry in board.entries
    )
    return Board(cells, side, entries)


class SubsetSearch:
    """Searches for the largest subset of a puzzle's words that has a board."""

    def __init__(self, search: Search, full_puzzle: Place) -> None:
        self._search, self._full_puzzle, self._context = search, full_puzzle, search.context
        longest = max(map(len, full_puzzle.grid.slots), default=0)
        # Lengths and shared letters bound nothing if a word may run through a rebus.
        has_rebus = any(may_use_rebus(word, full_puzzle.grid.letters) for word in full_puzzle.words)
        words = [
            word
            for word in full_puzzle.word_counts.elements()
            if has_rebus or count_cells(word) <= longest
        ]
        words.sort(key=count_cells)
        self._has_rebus = has_rebus
        is_crisscross = full_puzzle.rule == PlaceRule.CRISSCROSS and not has_rebus
        # A crisscross lies within one group.
        groups = group_by_shared_letters(words) if is_crisscross else [words]
        self._groups = sorted(groups, key=len, reverse=True)
        self.best: Board | None = None
        self.engine = search.engine_name

    @property
    def _best_size(self) -> int:
        return len(self.best.entries) if self.best else 0

    def run_heuristics(self) -> None:
        for words in self._groups:
            if len(words) > self._best_size and not self._has_rebus:
                self._anneal_subsets(words)
            if len(words) > self._best_size and (
                self._has_rebus or self._full_puzzle.rule == PlaceRule.FREE
            ):
                self._bisect_subset_size(words)

    def _anneal_subsets(self, words: list[str]) -> None:
        """Anneal on ever shorter prefixes of `words`, since annealing favours long words."""
        subset = words
        for extra_ratio in EXTRA_WORD_RATIOS:
            search = self._search.with_puzzle(self._full_puzzle.with_words(subset))
            for board in iter_partial_boards(search, ANNEALING_STEPS):
                self._update_best(board, PLACEMENT_ENGINE)
            if self._best_size == len(words):
                return
            subset = words[: self._best_size + 1 + int(extra_ratio * self._best_size)]

    def _bisect_subset_size(self, words: list[str]) -> None:
        """Binary-search for the longest prefix of `words` that has a board."""
        if not self._try_subset(words):
            sizes = range(self._best_size + 1, len(words))
            bisect_left(sizes, True, key=lambda size: not self._try_subset(words[:size]))

    def prove_optimal(self) -> bool:
        """Try every larger subset, and return whether all were decided in time."""
        sizes = [(words, range(self._best_size + 1, len(words) + 1)) for words in self._groups]
        if (
            sum(comb(len(words), size) for words, larger_sizes in sizes for size in larger_sizes)
            > MAX_PROOF_SUBSETS
        ):
            return False
        all_decided = True
        with suppress(OutOfTime), self._context.limit_time(PROOF_TIMEOUT):
            for words, larger_sizes in sizes:
                for subset in chain.from_iterable(
                    combinations(words, size) for size in larger_sizes
                ):
                    self._context.check_deadline()
                    if len(subset) > self._best_size and self._try_subset(subset) is None:
                        all_decided = False
            return all_decided or self._best_size == max(map(len, self._groups))
        self._context.check_deadline()
        return False

    def _try_subset(self, words: Sequence[str]) -> bool | None:
        """Return whether `words` have a board, or None after SUBSET_TIMEOUT."""
        search = self._search.with_puzzle(self._full_puzzle.with_words(words))
        try:
            with self._context.limit_time(SUBSET_TIMEOUT):
                board = search.find_board()
        except OutOfTime:
            self._context.check_deadline()
            return None
        if board:
            self._update_best(board, search.engine_name)
        return board is not None

    def _update_best(self, board: Board, engine: str) -> None:
        if len(board.entries) > self._best_size:
            self.best, self.engine = board, engine
            self._context.activity = (
                f"{self._best_size} of {len(self._full_puzzle.words)} words placed"
            )
