"""Match one set of theme words against many templates, and rank the matches."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from cpfill.construct.theme.filling import ThemeFiller, get_arranging_engine
from cpfill.context import SearchContext
from cpfill.jobs import Theme
from cpfill.puzzle.board import Board
from cpfill.puzzle.ranking import Rank, can_rank_exactly, compute_rank
from cpfill.puzzle.result import Status
from cpfill.puzzle.words import WordList
from cpfill.search.driver import THEME_WORK_LIMIT, BestArrangement, Search
from cpfill.search.settings import FIRST_BOARD_TIMEOUT
from cpfill.search.workers import map_jobs
lazy from cpfill.engines.parallel.pool import WorkerPool

# Every template gets a short search. Those that could still rank high get more work, in rounds.
# Work is in the unit of the `arrange` engine: about two million per second.
INITIAL_WORK_LIMIT = 1000
FEW_WORDS_WORK_LIMITS = (30_000, THEME_WORK_LIMIT)  # for each template
# For each round with many words: the number of leading templates, and their total work.
MANY_WORDS_ROUNDS = ((100, 300_000), (25, 300_000), (6, 450_000))


@dataclass(frozen=True)
class Match:
    """The result for one template.

    Attributes:
        puzzle: The theme words in this template.
        status: SOLVED for a match, IMPOSSIBLE for none, and TIMEOUT if undecided.
        boards: The arrangements or their fills, best first.
        rank: The cost of the best board: words unpaired, out of order, down and off centre.
        proved_best: Whether the template has no better arrangement than that of `board`.
    """

    puzzle: Theme
    status: Status = Status.TIMEOUT
    boards: tuple[Board, ...] = ()
    rank: Rank | None = None
    proved_best: bool = False

    @property
    def name(self) -> str:
        return self.puzzle.name

    @property
    def board(self) -> Board | None:
        return self.boards[0] if self.boards else None


def _arrange_template(
    engine: str, work_limit: int, puzzle: Theme, context: SearchContext
) -> tuple[BestArrangement, str]:
    """Return a template's best arrangement within `work_limit`, and the engine's name."""
    search = Search(puzzle, engine, context)
    return search.find_arrangement(work_limit), search.engine_name


class TemplateRanking:
    """Ranks templates for one theme. Results so far remain valid after a timeout or interrupt."""

    def __init__(
        self,
        puzzles: Iterable[Theme],
        engine: str,
        context: SearchContext,
        seed: int,
        pool: WorkerPool | None = None,
    ) -> None:
        self._matches = {puzzle.name: Match(puzzle) for puzzle in puzzles}
        self._bounds: dict[str, Rank] = {}  # a lower bound on each match's rank
        self._engine, self.context, self._seed, self._pool = engine, context, seed, pool
        self.engine_name = engine
        self.proved_best = False  # whether the requested matches and their order are optimal

    def get_sorted_matches(self) -> list[Match]:
        """Return the matches by rank, then the undecided templates, then the impossible ones."""
        order = [Status.SOLVED, Status.TIMEOUT, Status.IMPOSSIBLE]
        return sorted(
            self._matches.values(),
            key=lambda match: (order.index(match.status), match.rank, match.name),
        )

    def rank_templates(self, limit: int | None = None) -> None:
        """Decide which templates match, and rank them. Only the first `limit` must be exact."""
        puzzles = [match.puzzle for match in self._matches.values()]
        if all(can_rank_exactly(puzzle.words) for puzzle in puzzles):
            self._arrange_templates(puzzles, INITIAL_WORK_LIMIT if limit else THEME_WORK_LIMIT)
            for work_limit in FEW_WORDS_WORK_LIMITS if limit else ():
                self._arrange_templates(self._find_unproved_templates(limit), work_limit)
        else:
            self._arrange_templates(puzzles, INITIAL_WORK_LIMIT)
            for template_count, work_limit in MANY_WORDS_ROUNDS:
                leaders = self._find_unproved_templates(limit)[:template_count]
                self._arrange_templates(leaders, work_limit // max(1, len(leaders)))
        self.proved_best = not self._find_unproved_templates(limit)

    def _find_unproved_templates(self, limit: int | None) -> list[Theme]:
        """Return the templates that are not proved best and could be among the first `limit`."""
        matches = [match for match in self.get_sorted_matches() if match.rank]
        cutoff_rank = max((match.rank or () for match in matches[:limit]), default=())
        return [
            match.puzzle
            for match in matches
            if not match.proved_best and self._bounds[match.name] <= cutoff_rank
        ]

    def _arrange_templates(self, puzzles: list[Theme], work_limit: int) -> None:
        results = map_jobs(
            self._pool, partial(_arrange_template, self._engine, work_limit), puzzles, self.context
        )
        for done_count, (puzzle, ((board, bound), self.engine_name)) in enumerate(results, 1):
            self.context.activity = f"{done_count:,} of {len(puzzles):,} templates done"
            if board is None:
                self._matches[puzzle.name] = Match(puzzle, Status.IMPOSSIBLE)
                continue
            rank, previous = (
                compute_rank(puzzle.grid, puzzle.words, board),
                self._matches[puzzle.name],
            )
            self._bounds[puzzle.name] = bound or rank
            if previous.rank is None or rank <= previous.rank:
                self._matches[puzzle.name] = Match(puzzle, Status.SOLVED, (board,), rank, not bound)

    def fill_templates(
        self,
        words: WordList,
        min_score: int,
        limit: int | None,
        fill_all: bool = False,
        allow_offensive: bool = False,
    ) -> None:
        """Try arrangements best first across all templates, until `limit` templates are filled.

        With `fill_all`, a template gets a fill for each of its arrangements that has one.
        """
        is_single = limit == 1 or len(self._matches) == 1
        filler = ThemeFiller(
            words,
            min_score,
            allow_offensive,
            fill_all,
            is_single,
            self._engine,
            self.context,
            self._seed,
            self._pool,
        )
        stop_early = limit is not None and not fill_all and self.context.remaining == math.inf
        fills = filler.iter_fills(self._iter_matching_templates(), stop_early)
        filled: set[str] = set()
        while fill_all or len(filled) != limit:
            with self.context.limit_time_by_default(FIRST_BOARD_TIMEOUT):
                fill = next(fills, None)
            if fill is None:
                break
            (puzzle, board, rank, proved), self.engine_name = fill, filler.engine_name
            match = self._matches[puzzle.name]
            if board is None:
                match = Match(puzzle, Status.IMPOSSIBLE)
            elif match.boards:
                match = replace(match, boards=(*match.boards, board))
            else:
                match = Match(puzzle, Status.SOLVED, (board,), rank, proved)
                filled.add(puzzle.name)
            self._matches[puzzle.name] = match
        self.proved_best = all(self._matches[name].proved_best for name in filled)

    def _iter_matching_templates(self) -> Iterator[tuple[Theme, Rank]]:
        """Yield each template that has an arrangement, with a lower bound on its rank."""
        for puzzle in [match.puzzle for match in self._matches.values()]:
            (board, bound), _ = _arrange_template(
                get_arranging_engine(self._engine), 1, puzzle, self.context
            )
            if board is None:
                self._matches[puzzle.name] = Match(puzzle, Status.IMPOSSIBLE)
            else:
                yield puzzle, bound or compute_rank(puzzle.grid, puzzle.words, board)
