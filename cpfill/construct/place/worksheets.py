"""Turn a solved crossword into a worksheet, with a word bank and starter letters.

Unclued words are printed in a bank, and may fit the grid in several ways. Starter letters exclude
every solution but the answer, and are chosen by the implicit hitting set algorithm. Each other
solution differs from the answer in a set of cells, which must contain a starter. A minimum hitting
set of the sets found so far is a lower bound. Extending it until the answer is unique gives an
upper bound and more sets. This repeats until the bounds meet.
"""

import logging
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

from cpfill.context import SearchContext
from cpfill.engines.background import run_in_thread
from cpfill.errors import OutOfTime
from cpfill.formats.crossword import Crossword
from cpfill.jobs import Place, PlaceRule
from cpfill.puzzle.formatting import tallied
from cpfill.puzzle.grid import BLOCK, OPEN, Grid, Line
from cpfill.search.driver import Search

log = logging.getLogger(__name__)

MINIMIZATION_TIMEOUT = 10  # seconds; after that, any sufficient set of starters is accepted
UNIQUENESS_TIMEOUT = 2  # seconds for each search for other solutions
SOLUTIONS_PER_CHECK = 4
ENGINE = "sat"  # clause learning suits grids with few crossings


def with_word_bank(
    crossword: Crossword, entries: Sequence[Line], phrases: Mapping[str, str], include_clued: bool
) -> Crossword:
    """Return `crossword` with a bank of its unclued words, or with `include_clued` of all."""
    grid = crossword.grid
    clued = {clue.cells for clue in crossword.list_printed_clues() if clue.text}
    unclued = [line for line in entries if line not in clued]
    enumerations = {clue.cells: clue.enumeration for clue in crossword.clues}
    words = [
        phrases.get(grid.get_text(line)) or _format_phrase(grid, line, enumerations.get(line, ""))
        for line in (entries if include_clued else unclued)
    ]
    known = crossword.given_cells.union(*clued)
    starters = find_starter_cells(grid, entries, known) if unclued else set()
    if starters:
        log.info("gave %s, so that there is one solution", tallied(len(starters), "starter letter"))
    return replace(crossword, words=tuple(words), given_cells=crossword.given_cells | starters)


def _format_phrase(grid: Grid, line: Line, enumeration: str) -> str:
    """Format the entry in `line` as the phrase that an enumeration such as "3,5" describes."""
    parts = re.findall(r"(\d{1,3})([-']?)", enumeration)
    if sum(int(length) for length, _ in parts) != len(line):
        return grid.get_text(line)
    phrase = ""
    for length, joiner in parts:
        phrase += grid.get_text(line[: int(length)]) + (joiner or " ")
        line = line[int(length) :]
    return phrase[:-1]


def find_starter_cells(answer: Grid, entries: Sequence[Line], known: Collection[int]) -> set[int]:
    """Return a minimum set of cells whose letters, with `known`, make the answer unique."""
    with RC2(WCNF(), adapt=True, exhaust=True, minz=True) as maxsat:
        search = StarterSearch(answer, entries, known, maxsat)
        best, context = (
            search.extend_starters(set(), SearchContext()),
            SearchContext(MINIMIZATION_TIMEOUT),
        )
        with suppress(OutOfTime):
            for cell in sorted(best):
                best = best - {cell} if search.is_sufficient(best - {cell}, context) else best
            while best and len(hitting_set := search.find_minimum_hitting_set(context)) < len(best):
                best = min(best, search.extend_starters(hitting_set, context), key=len)
            return best
    log.warning("these words fit in very many ways, so fewer starter letters might be enough")
    return best


class StarterSearch:
    """Each difference found is a clause of a MaxSAT problem, with a variable for each cell."""

    def __init__(
        self, answer: Grid, entries: Sequence[Line], known: Collection[int], maxsat: RC2
    ) -> None:
        self._answer, self._entries, self._known, self._maxsat = answer, entries, known, maxsat
        self._words = list(map(answer.get_text, entries))
        self._rule = PlaceRule.SLOTS if sorted(entries) == list(answer.slots) else PlaceRule.FREE
        # how many of the differences each cell is in
        self._difference_counts: Counter[int] = Counter()

    def find_minimum_hitting_set(self, context: SearchContext) -> set[int]:
        """Return a minimum set of cells that intersects every difference found so far."""
        solve = partial(self._maxsat.compute, expect_interrupt=True)
        literals = run_in_thread(solve, self._maxsat.interrupt, context)
        return {
            literal - 1 for literal in literals or () if literal > 0
        } & self._difference_counts.keys()

    def extend_starters(self, starters: set[int], context: SearchContext) -> set[int]:
        """Add cells to `starters` greedily, until the answer is unique."""
        while (differences := self._find_differences(starters, context)) != []:
            if differences is None:  # more given letters make the next search shorter
                hidden = (set(line).difference(starters, self._known) for line in self._entries)
                differences = sorted(filter(None, hidden), key=len)[::-2]
            for cells in differences:
                if starters.isdisjoint(cells):
                    starters = starters | {
                        max(sorted(cells), key=self._difference_counts.__getitem__)
                    }
        return starters

    def is_sufficient(self, starters: set[int], context: SearchContext) -> bool:
        return self._find_differences(starters, context) == []

    def _find_differences(
        self, starters: set[int], context: SearchContext
    ) -> list[set[int]] | None:
        """Return the cells in which some other solutions differ, or None after a timeout."""
        answer, given = self._answer, starters.union(self._known)
        if given.issuperset(chain(*self._entries)):
            return []
        cells = (c if c == BLOCK or i in given else OPEN for i, c in enumerate(answer.cells))
        search = Search(Place(answer.with_cells(cells), self._words, self._rule), ENGINE, context)
        differences: list[set[int]] = []
        try:
            with context.limit_time(UNIQUENESS_TIMEOUT):
                for board in search.iter_boards(SOLUTIONS_PER_CHECK):
                    pairs = enumerate(zip(board.cells, answer.cells, strict=True))
                    differences += filter(None, [{i for i, (a, b) in pairs if a != b != OPEN}])
        except OutOfTime:
            context.check_deadline()
            if not differences:
                return None
        differences.sort(key=len)
        for difference in differences:
            for cell in difference.difference(self._difference_counts):
                self._maxsat.add_clause([-cell - 1], weight=1)
            self._maxsat.add_clause([cell + 1 for cell in difference])
            self._difference_counts.update(difference)
        return differences
