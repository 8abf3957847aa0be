"""The design workflow: resolve the arguments, log warnings, search, and build the `Result`."""

import logging
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice

from cpfill.construct.design.circles import find_circled_cells
from cpfill.construct.design.request import Design, DesignRequest
from cpfill.construct.fill.inoffensive import ban_offensive_words, replace_offensive_entries
from cpfill.construct.fill.postprocess import improve_fill, postprocess_fill
from cpfill.context import SearchContext
from cpfill.errors import InputError, OffensiveFillError, check_integer, check_seconds
from cpfill.messages import Message
from cpfill.puzzle.board import Board
from cpfill.puzzle.formatting import format_list
from cpfill.puzzle.grid import Grid, GridSource, Size, parse_size, reject_wildcards
from cpfill.puzzle.letters import count_cells, expand_rebuses, get_listed_form
from cpfill.puzzle.result import InfeasibleError, Reason, Result, Status
from cpfill.puzzle.style import AMERICAN, Style, Symmetry
from cpfill.search.driver import Search
from cpfill.search.fill_operations import FILL_ENGINE
from cpfill.search.settings import FIRST_BOARD_TIMEOUT
from cpfill.search.termination import Termination, build_result
from cpfill.search.workers import iter_distinct_results
lazy from cpfill.construct.design.mutation import PatternMutator
lazy from cpfill.construct.design.search import iter_designs, verify_design
lazy from cpfill.construct.fill.topic import maximize_topic_coverage
lazy from cpfill.engines.parallel.pool import WorkerPool

log = logging.getLogger(__name__)

MAX_OFFENSIVE_DESIGNS = 20  # patterns that need an offensive entry, before the search gives up
TIMEOUT_REASON = Reason(
    "the search timed out before it found a design or proved that none exists: "
    "try a larger word list, fewer theme words or more blocks"
)


def resolve_grid_and_style(
    start: GridSource | None,
    size: Size | None,
    style: str | Style | None,
    symmetry: str | None,
    max_entries: int | None,
    max_blocks: int | None,
) -> tuple[Grid, Style]:
    """Return the start grid and its style. Infer either from the other if it is None."""
    if start is None:
        resolved_style = Style.resolve(AMERICAN if style is None else style, symmetry)
        grid = Grid.from_size(resolved_style.size if size is None else size)
    else:
        grid = reject_wildcards(Grid.of(start), "design")
        resolved_style = Style.resolve(
            Style.infer_from_grid(grid) if style is None else style, symmetry
        )
        if size is not None and parse_size(size) != (grid.height, grid.width):
            raise InputError(t"`size` must match `start` ({grid.height}x{grid.width}), got {size}")
    resolved_style = resolved_style.scale_to_size(grid.height, grid.width)
    if max_entries is not None:
        check_integer("max_entries", max_entries, minimum=0)
        min_entries, default_max_entries = resolved_style.entries
        resolved_style = replace(
            resolved_style,
            entries=(
                min(min_entries, min_entries * max_entries // default_max_entries),
                max_entries,
            ),
        )
    if max_blocks is not None:
        check_integer("max_blocks", max_blocks, minimum=0)
        resolved_style = replace(resolved_style, blocks=max_blocks)
    return grid, resolved_style


def _describe_relaxation(request: DesignRequest) -> str:
    if request.any_order:
        return Message(
            t"theme words reordered: no grid fits the given order (`ordered` requires it)"
        )
    if request.symmetric:
        return "theme words paired differently: no grid fits them in nested pairs"
    return "theme words placed in order but unpaired: no grid fits them in symmetric pairs"


class DesignWorkflow:
    """Runs one `DesignRequest`. The constructor warns if it rearranges the theme words.

    With `request.symmetric`, it raises InputError if the words cannot be paired.
    """

    def __init__(
        self,
        request: DesignRequest,
        context: SearchContext,
        seed: int,
        pool: WorkerPool | None,
        circled_offsets: Mapping[str, set[int]],
    ) -> None:
        self._circled_offsets = circled_offsets
        self.request, self.context, self.seed = request, context, seed
        self._pool, symmetric = pool, request.symmetric
        self._reason: Reason | None = None
        self._bound: float | None = None  # on the mean score of the improved pattern's fills
        self._topic_patterns: list[Grid] = []  # the final patterns of earlier topic searches
        if not request.style.is_fully_checked and (request.down or request.ordered or symmetric):
            raise InputError(
                t"`down`, `ordered` and `symmetric` do not apply to the {request.style.name} "
                t"style, which has no theme rows"
            )
        if not symmetric and (cause := request.mirror_conflict):
            down_request = replace(request, down=True)
            if all(count_cells(word) <= request.start_grid.height for word in request.theme):
                log.warning("%s; the theme runs down instead", cause)
                self.request = down_request
        self._check_theme()

    def _check_theme(self) -> None:
        request, pairing = self.request, self.request.pairing
        if pairing.unpaired_words and request.style.symmetry != Symmetry.NONE:
            unpaired_text = ", ".join(
                f"{word} ({count_cells(word)})" for word in pairing.unpaired_words
            )
            order_clause = " in the order given" if request.ordered else ""
            problem = f"theme lengths do not pair up{order_clause}: no partner for {unpaired_text}"
            if not request.symmetric:
                log.warning("%s; placing the words as symmetrically as possible", problem)
            elif request.ordered or request.mirror_conflict or not request.can_pair_lengths():
                raise InputError(t"{problem}. Change the words, or omit `symmetric`")
        is_reordered = list(pairing.order) != [
            word for word in request.theme if word in pairing.order
        ]
        if is_reordered and request.get_relaxations()[0].paired:
            order = " ".join(pairing.order)
            log.warning("reordered to pair equal lengths: %s (`ordered` keeps the order)", order)
        theme, words = set(map(expand_rebuses, request.theme)), request.fill.words
        start_words = [
            word
            for word in request.start_entries.fixed.values()
            if expand_rebuses(word) not in theme
        ]
        if unlisted := [word for word in start_words if get_listed_form(word, words) not in words]:
            log.warning(
                "start grid entries kept but not in the word list: %s", format_list(unlisted)
            )

    def run(self, limit: int, improve: float, on_board: Callable[[Board], object] | None) -> Result:
        """Return `limit` boards, or fewer if no more exist or the search is stopped."""
        check_integer("limit", limit, minimum=1)
        check_seconds("improve", improve)
        if improve and limit > 1:
            raise InputError(t"`improve` requires `limit` to be 1, got {limit}")
        boards: list[Board] = []
        with Termination(self.context) as termination:
            designs = islice(self._iter_unused_designs(), limit)
            # Finish the design search, including its workers, before improving starts.
            for design in list(designs) if improve else designs:
                boards.append(self._postprocess(design, improve))
                self.context.solution_count = len(boards)
                if on_board:
                    on_board(boards[-1])
        reason = TIMEOUT_REASON if termination.status == Status.TIMEOUT else self._reason
        return build_result(
            self.context,
            termination.status,
            FILL_ENGINE,
            boards,
            is_exhaustive=len(boards) < limit,
            bound=self._bound,
            reason=None if boards else reason,
        )

    def _iter_unused_designs(self) -> Iterator[Design]:
        search = self._iter_inoffensive_designs()
        try:
            while True:
                with self.context.limit_time_by_default(FIRST_BOARD_TIMEOUT):
                    design = next(search, None)
                if design is None:
                    return
                if design.grid.clear_letters() not in self._topic_patterns:
                    yield design
        except InfeasibleError as error:
            self._reason = error.reason

    def _iter_inoffensive_designs(self) -> Iterator[Design]:
        """Yield designs without offensive entries. Raise if every design found needs one."""
        errors, has_yielded = [], False
        for design in self._iter_with_relaxation():
            search = Search(design.to_fill(self.request), FILL_ENGINE, self.context, design.seed)
            try:
                yield design._replace(board=replace_offensive_entries(search, design.board))
                has_yielded = True
            except OffensiveFillError as error:
                errors.append(error)
                if len(errors) == MAX_OFFENSIVE_DESIGNS and not has_yielded:
                    break
        if errors and not has_yielded:
            raise errors[0]

    def _iter_with_relaxation(self) -> Iterator[Design]:
        """Yield designs, dropping a soft constraint only when it is proved infeasible."""
        requests = self.request.get_relaxations()
        for request in requests:
            self.request = request
            try:
                for index, design in enumerate(self._search_in_parallel()):
                    if not index and request is not requests[0]:
                        log.warning(_describe_relaxation(request))
                    yield design
                return
            except InfeasibleError:
                if request is requests[-1]:
                    raise

    def _search_in_parallel(self) -> Iterator[Design]:
        def get_pattern(design: Design) -> Grid:
            return design.grid.clear_letters()

        return iter_distinct_results(
            self._pool, iter_designs, self.request, self.context, self.seed, get_pattern
        )

    def _postprocess(self, design: Design, improve: float) -> Board:
        """Maximize topic coverage or improve the score, and remove same-lemma words."""
        request, grid, board = self.request, design.grid, design.board
        fill = design.to_fill(request)
        search = Search(fill, FILL_ENGINE, self.context, design.seed, self._pool)
        if request.fill.preferred:
            search = search.with_puzzle(ban_offensive_words(fill)) if improve else search
            create_mutator = partial(PatternMutator, request, grid, self._topic_patterns)
            grid, board = maximize_topic_coverage(search, board, improve, create_mutator)
            self._topic_patterns.append(grid.clear_letters())
        elif improve:
            board = improve_fill(search, board, improve)
            self._bound = search.bound
        else:
            board = postprocess_fill(search, board)
        board = verify_design(request, design._replace(grid=grid, board=board)).board
        start = request.fill.grid
        return replace(
            board,
            locked_cells=frozenset(
                cell for cell, value in enumerate(start.cells) if value in start.letters
            ),
            circles=find_circled_cells(board.grid, self._circled_offsets),
        )
