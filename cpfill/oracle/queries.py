"""Unoptimized queries on a board, shared by the verifier and the backtracker.

`grid` is the puzzle's grid, and `filled` is that grid with the board's cells.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, groupby, product

from cpfill.jobs import Fill, Theme
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import BLOCK, OPEN, Grid, Line
from cpfill.puzzle.letters import expand_rebuses, split_into_cells
from cpfill.puzzle.style import Symmetry


def find_runs(filled: Grid) -> list[Line]:
    """Return every maximal line of two or more letters."""
    segments = (
        tuple(cells)
        for slot in filled.slots
        for is_letter, cells in groupby(slot, lambda cell: filled.cells[cell] != OPEN)
        if is_letter
    )
    return [segment for segment in segments if len(segment) > 1]


def list_lines(grid: Grid, length: int) -> list[Line]:
    """Return every line of `length` cells, sorted by first cell, across before down."""
    return sorted(
        slot[n : n + length] for slot in grid.slots for n in range(len(slot) - length + 1)
    )


def read_word(grid: Grid, filled: Grid, line: Line, words: Collection[str]) -> str:
    """Return the member of `words` that `line` of `filled` spells, or else the line's text.

    A spelling that is in `words` is returned unchanged. Any other has its rebuses expanded,
    provided that `grid` gives each of them.
    """
    text = filled.get_text(line)
    if "[" not in text or text in words or expand_rebuses(text) not in words:
        return text
    is_given = all(grid.cells[c] != OPEN for c in line if filled.cells[c].startswith("["))
    return expand_rebuses(text) if is_given else text


def find_occurrences(grid: Grid, filled: Grid, words: Collection[str]) -> dict[str, list[Line]]:
    """Map each word to the lines that spell it, in the order of `list_lines`."""
    lines_by_word: dict[str, list[Line]] = {word: [] for word in words}
    lengths = {n for word in lines_by_word for n in get_line_lengths(grid, word)}
    for run, length in product(find_runs(filled), lengths):
        for start in range(len(run) - length + 1):
            line = run[start : start + length]
            if (word := read_word(grid, filled, line, lines_by_word)) in lines_by_word:
                lines_by_word[word].append(line)
    return {word: sorted(lines) for word, lines in lines_by_word.items()}


def get_line_lengths(grid: Grid, word: str) -> range:
    """Return the possible cell counts of `word`. Only a rebus makes it shorter."""
    length = len(split_into_cells(word))
    return range(2 if any("[" in letter for letter in grid.letters) else length, length + 1)


def find_uncovered_letters(filled: Grid, lines: Iterable[Line]) -> list[int]:
    """Return the cells that contain a letter and are in none of `lines`."""
    covered = {cell for line in lines for cell in line}
    return [
        n for n, cell in enumerate(filled.cells) if cell not in (BLOCK, OPEN) and n not in covered
    ]


def can_cover_letters(grid: Grid, filled: Grid, choices: list[list[Line]]) -> bool:
    """Return whether one line from each list in `choices` can cover every written letter."""

    def can_cover(cells: list[int], choices: list[list[Line]]) -> bool:
        return not cells or any(
            can_cover([cell for cell in cells if cell not in line], choices[:n] + choices[n + 1 :])
            for n, lines in enumerate(choices)
            for line in lines
            if cells[0] in line
        )

    forced = [lines[0] for lines in choices if len(lines) == 1]
    written = [cell for cell in find_uncovered_letters(filled, forced) if grid.cells[cell] == OPEN]
    return can_cover(written, [lines for lines in choices if len(lines) > 1])


def iter_arrangements(puzzle: Theme, filled: Grid) -> Iterator[tuple[Line, ...]]:
    """Yield each assignment of slots to theme words that matches `filled` and the options."""
    word_by_slot = {
        line: read_word(puzzle.grid, filled, line, puzzle.words) for line in puzzle.grid.slots
    }
    for lines in product(
        *([s for s in word_by_slot if word_by_slot[s] == word] for word in puzzle.words)
    ):
        uncovered = [
            cell
            for cell in find_uncovered_letters(filled, lines)
            if puzzle.grid.cells[cell] == OPEN
        ]
        if len(set(lines)) == len(lines) and not uncovered and satisfies_options(puzzle, lines):
            yield lines


def satisfies_options(puzzle: Theme, lines: Sequence[Line]) -> bool:
    unpaired, out_of_order, *_ = compute_theme_rank(puzzle.grid, lines)
    return not (puzzle.symmetric and unpaired) and not (puzzle.ordered and out_of_order)


def compute_theme_rank(
    grid: Grid, lines: Sequence[Line]
) -> tuple[int, int, int, int, Sequence[Line]]:
    """Return the sort key of an arrangement (lower is better). `lines` is in word order."""
    distance = 0
    for line in lines:
        (top, left), (bottom, right) = divmod(line[0], grid.width), divmod(line[-1], grid.width)
        distance += (top + bottom + 1 - grid.height) ** 2 + (left + right + 1 - grid.width) ** 2
    return (
        sum(Symmetry.TURN.map_line(grid, line) not in lines for line in lines),
        sum(first > second for first, second in combinations(lines, 2)),
        sum(grid.get_direction(line) == "down" for line in lines),
        distance,  # squared, in half cells
        tuple(lines),
    )


def get_theme_lines(puzzle: Theme, board: Board) -> list[Line]:
    """Return the slots of the entries in word order. Copies of a word are in slot order."""
    remaining = list(board.entries)
    words = [e.word if e.word in puzzle.words else expand_rebuses(e.word) for e in remaining]
    lines = []
    for word in puzzle.words:
        lines.append(remaining.pop(words.index(word)).get_line(board.width))
        words.remove(word)
    return lines


def iter_matching_words(puzzle: Fill, pattern: Sequence[str]) -> Iterator[tuple[list[str], int]]:
    """Yield the spelling and score of each allowed word that matches the cells `pattern`."""
    scores, banned = puzzle.words.scores, set(map(expand_rebuses, puzzle.banned))
    text = "".join(pattern)
    expected_parts = [split_into_cells(expand_rebuses(cell)) for cell in pattern]
    letter_count = sum(map(len, expected_parts))
    spellings = scores if OPEN in pattern else dict.fromkeys([text, expand_rebuses(text)])
    # An alphanumeric word has one cell per character, so its length is a fast filter.
    for word in (word for word in spellings if len(word) == letter_count or not word.isalnum()):
        letters = split_into_cells(expand_rebuses(word))
        if len(letters) != letter_count or word not in scores or scores[word] < puzzle.min_score:
            continue
        rest = iter(letters)
        cell_texts = ["".join(next(rest) for _ in part) for part in expected_parts]
        pairs = list(zip(pattern, cell_texts, strict=True))
        if expand_rebuses(word) not in banned and all(
            c == OPEN or expand_rebuses(c) == cell_text for c, cell_text in pairs
        ):
            spelling = [letter if cell == OPEN else cell for cell, letter in pairs]
            if word in ("".join(spelling), expand_rebuses(word)):
                yield spelling, scores[word]


def satisfies_choices(grid: Grid, line: Line, letters: Sequence[str]) -> bool:
    """Return whether each cell of `line` that has a choice allows its item of `letters`."""
    pairs = zip(line, letters, strict=True)
    return all(letter in grid.letter_choices.get(cell, [letter]) for cell, letter in pairs)


def find_shared_substring(filled: Grid, first: Line, second: Line, max_shared: int) -> str | None:
    """Return a common substring of `max_shared` + 1 letters, or None if the lines have none."""

    def get_substrings(line: Line) -> set[str]:
        return {
            filled.get_text(line[n : n + max_shared + 1]) for n in range(len(line) - max_shared)
        }

    return min(get_substrings(first) & get_substrings(second), default=None)
