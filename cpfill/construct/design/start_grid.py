"""The entries of a start grid, in which only the open cells may change."""

from collections.abc import Collection, Iterator, Mapping
from itertools import chain, groupby

from cpfill.model.compile.common import iter_segments
from cpfill.model.compile.spelling import fits_line, may_use_rebus, spell_in_line
from cpfill.puzzle.grid import BLOCK, OPEN, Grid, Line
from cpfill.puzzle.letters import count_cells, expand_rebuses, get_listed_form, split_into_cells
from cpfill.puzzle.style import Style
from cpfill.puzzle.words import WordList

MIN_INFERRED_ENTRY_LENGTH = 5  # a shorter run is as likely a fragment as a complete entry
MIN_THEME_LIKE_LENGTH = 7  # an entry from this length is treated as part of the theme


class StartEntries:
    """Infers which runs of letters in a start grid are complete entries.

    Attributes:
        grid: The start grid with the symmetric partners of its dividers.
        entries: The text of each run that is intended as a complete entry.
        fixed: The entries that must stay complete: those between dividers or edges, in
            `user_words`, or contained in no listed or user word. The others are listed words that
            may be extended.
        theme_like: The slots of the long entries.
    """

    def __init__(
        self, grid: Grid, style: Style, words: WordList, user_words: Collection[str]
    ) -> None:
        self.grid = grid = _add_symmetric_dividers(grid, style)
        self.fixed = {slot: grid.get_text(slot) for slot in grid.slots if grid.is_complete(slot)}
        self.entries = self.fixed.copy()
        for run in _iter_primary_runs(grid):
            word = expand_rebuses(text := grid.get_text(run))
            is_user_word = get_listed_form(text, user_words) in user_words
            if run in self.fixed or (len(run) < MIN_INFERRED_ENTRY_LENGTH and not is_user_word):
                continue
            known_words = chain(map(expand_rebuses, user_words), words.scores)
            if is_user_word or not any(word in known_word for known_word in known_words):
                self.fixed[run] = self.entries[run] = text
            elif word in words:
                self.entries[run] = text
        self.theme_like = [slot for slot in self.entries if len(slot) >= MIN_THEME_LIKE_LENGTH]


def find_lines(word: str, grid: Grid, lane: Line) -> list[Line]:
    """Return the spans of the row or column `lane` that `word` fits, with or without a rebus."""
    length = count_cells(word)
    min_length = 2 if may_use_rebus(word, (grid.cells[cell] for cell in lane)) else length
    lines = (
        line
        for span_length in range(min_length, length + 1)
        for line, _ in iter_segments(lane, span_length)
    )
    return [line for line in lines if fits_line(word, grid, line)]


def write_words(grid: Grid, slot_by_word: Mapping[str, Line]) -> Grid:
    """Return `grid` with each word written into its slot."""
    cells = list(grid.cells)
    for word, line in slot_by_word.items():
        # The rebus that a word runs through may come from an earlier word.
        has_rebus = any(cells[cell].startswith("[") for cell in line)
        letters = spell_in_line(word, grid.with_cells(cells), line) if has_rebus else None
        for cell, letter in zip(line, letters or split_into_cells(word), strict=True):
            cells[cell] = letter
    return grid.with_cells(cells)


def _add_symmetric_dividers(grid: Grid, style: Style) -> Grid:
    """Return `grid` with the partner of each bar, and of each block if that cell is open."""
    cells = tuple(
        BLOCK
        if value == OPEN and grid.cells[style.symmetry.map_cell(grid, cell)] == BLOCK
        else value
        for cell, value in enumerate(grid.cells)
    )
    images = (style.symmetry.map_line(grid, bar) for bar in grid.bars)
    return Grid(grid.height, grid.width, cells, grid.bars | {(a, b) for a, b in images})


def _iter_primary_runs(grid: Grid) -> Iterator[Line]:
    """Yield the runs of letters, except those in which every cell is in a longer run."""
    runs = [
        tuple(cells)
        for slot in grid.slots
        for is_open, cells in groupby(slot, lambda cell: grid.cells[cell] == OPEN)
        if not is_open
    ]
    max_length_by_cell = {cell: len(run) for run in sorted(runs, key=len) for cell in run}
    return (run for run in runs if len(run) > 1 and len(run) in map(max_length_by_cell.get, run))
