"""Match theme words against templates, and explain why none matches."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

from cpfill.construct.theme.ranking import Match, TemplateRanking
from cpfill.context import SearchContext
from cpfill.errors import OutOfTime
from cpfill.jobs import Theme, WordSource, to_word_list
from cpfill.puzzle.letters import count_cells
from cpfill.puzzle.result import Reason, Result, Status
from cpfill.search.driver import Search
from cpfill.search.termination import Termination, build_result, find_reason


@dataclass(frozen=True)
class Matches(Result):
    """The Result of `Solver.match_templates`. Its `boards` are those of all the matches.

    Attributes:
        matches: One Match per template: the matching templates first, in rank order.
    """

    matches: tuple[Match, ...] = ()


def find_matches(
    ranking: TemplateRanking,
    fill: WordSource | bool,
    min_score: int,
    allow_offensive: bool,
    limit: int | None,
    fill_all: bool,
    explain: bool,
) -> Matches:
    """Implement `Solver.match_templates`. A stop keeps the templates that are decided."""
    context, needs_fill = ranking.context, fill is not False and fill is not None
    with Termination(context) as termination:
        if needs_fill:
            words = to_word_list(None if isinstance(fill, bool) else fill)
            ranking.fill_templates(words, min_score, limit, fill_all, allow_offensive)
        else:
            ranking.rank_templates(limit)
    matches, reason = tuple(ranking.get_sorted_matches()), None
    boards = [board for match in matches for board in match.boards]
    if explain and termination.status == Status.SOLVED and matches and not boards:
        with suppress(KeyboardInterrupt, OutOfTime):
            reason = _explain_no_match([match.puzzle for match in matches], needs_fill, context)
    result = build_result(
        context,
        termination.status,
        ranking.engine_name,
        boards,
        proved_best=ranking.proved_best,
        reason=reason,
    )
    return Matches(**vars(result), matches=matches)


def _explain_no_match(
    puzzles: list[Theme], needs_fill: bool, context: SearchContext
) -> Reason | None:
    """Return the reason for the template that has slots for the most words."""
    if needs_fill and any(Search(puzzle, context=context).find_board() for puzzle in puzzles):
        return Reason("the theme words fit, but no arrangement can be filled from the word list")
    lengths = Counter(map(count_cells, puzzles[0].words))
    nearest = max(
        puzzles, key=lambda puzzle: (Counter(map(len, puzzle.grid.slots)) & lengths).total()
    )
    reason = find_reason(Search(nearest, context=context))
    if reason is None or len(puzzles) == 1:
        return reason
    return replace(
        reason,
        message=f"none of the {len(puzzles):,} templates matches (`cpfill design` makes a grid to "
        f"fit); in the nearest, {nearest.name}, " + reason.message,
    )
