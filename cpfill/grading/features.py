"""Features of test cases and boards, on which a bug may depend."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import combinations, groupby
from typing import NamedTuple

from cpfill.grading.cases import Case, FillCase
from cpfill.jobs import MIN_BLACKOUT_WORD_LENGTH as SHORTEST
from cpfill.model.hypergraph import find_connected_components
from cpfill.puzzle.board import Board, Entry
from cpfill.puzzle.grid import BLOCK, Line

UNSOLVABLE_FEATURE = "no solution"
# The sizes from which an input is unusual. Most bugs have a failing case below all of them.
MANY_LENGTHS, LONG_WORD_LENGTH, MANY_BOARDS, MANY_WORDS, LONG_SIDE = 9, 10, 32, 32, 10


class _EntryMargins(NamedTuple):
    """An entry, with the number of rows or columns between it and each edge of the board."""

    text: str
    direction: str
    above: int
    left: int
    below: int
    right: int


# Ordered by priority: the simplest explanation comes first.
ENTRY_FEATURES: dict[str, Callable[[_EntryMargins], bool]] = {
    "a down word": lambda w: w.direction == "down",
    "an across word": lambda w: w.direction == "across",
    "a word of two letters": lambda w: len(w.text) == 2,
    "a word of three letters": lambda w: len(w.text) == 3,
    "a letter in the last row": lambda w: not w.below,
    "a letter in the last column": lambda w: not w.right,
    "a letter in the first row": lambda w: not w.above,
    "a letter in the first column": lambda w: not w.left,
    "a down word that ends in the last row": lambda w: w.direction == "down" and not w.below,
    "an across word that ends in the last column": lambda w: w.direction != "down" and not w.right,
    "a down word that starts in the first row": lambda w: w.direction == "down" and not w.above,
    "an across word that starts in the first column": (
        lambda w: w.direction == "across" and not w.left
    ),
    "an across word in the last row": lambda w: w.direction == "across" and not w.below,
    "a down word in the last column": lambda w: w.direction == "down" and not w.right,
    "an across word in the first row": lambda w: w.direction == "across" and not w.above,
    "a down word in the first column": lambda w: w.direction == "down" and not w.left,
    "a word that fills its whole row or column": (
        lambda w: not (w.above + w.below if w.direction == "down" else w.left + w.right)
    ),
    "a letter in the top left cell": lambda w: not w.above and not w.left,
    "a letter in the bottom right cell": lambda w: not w.below and not w.right,
    "a word of ten letters or more": lambda w: len(w.text) >= 10,
    "a word with a repeated letter": lambda w: len(set(w.text)) < len(w.text),
    "a word that reads the same backwards": lambda w: w.text == w.text[::-1],
}


def find_unusual_input(case: Case, board_count: int) -> tuple[str, str] | None:
    """Return the name and description of the first unusual property of `case`, if it has one."""
    length_count, longest, grid = len(case.lengths), max(case.lengths), case.grid
    is_fill, first_row_index = isinstance(case, FillCase), case.lines.index(case.rows[0])
    properties = [
        ("lengths", length_count >= MANY_LENGTHS, f"{length_count} words to place"),
        ("boards", board_count >= MANY_BOARDS, f"{board_count:,} solutions"),
        ("long word", longest >= LONG_WORD_LENGTH, f"a length of {longest}"),
        ("words", len(case.words) >= MANY_WORDS, f"a list of {len(case.words):,} words"),
        ("wide", grid.width >= LONG_SIDE, f"{grid.width} columns"),
        ("tall", grid.height >= LONG_SIDE, f"{grid.height} rows"),
        ("short", not is_fill and min(case.lengths) < SHORTEST, f"a line +{min(case.lengths)}"),
        ("comment", any(line[0] == "!" for line in case.lines), "a comment"),
        ("order", not is_fill and first_row_index < length_count, "a length after a row"),
    ]
    return next(((name, text) for name, holds, text in properties if holds), None)


def iter_unpadded_cases(case: Case) -> Iterator[tuple[str, Case]]:
    """Yield equivalent cases without unusable words, and without repeated lines of blocks.

    Each comes with a description of the padding that it lacks. A small case yields none.
    """
    if len(case.words) >= MANY_WORDS and case.occurring_words != case.words:
        yield "unusable words", replace(case, words=case.occurring_words or case.words[:1])
    if max(case.grid.height, case.grid.width) >= LONG_SIDE:
        rows = tuple(_collapse_and_transpose(_collapse_and_transpose(case.rows)))
        if rows != case.rows:
            other_lines = (line for line in case.lines if line not in case.rows)
            yield "extra rows and columns of blocks", replace(case, lines=(*other_lines, *rows))


def _collapse_and_transpose(rows: Iterable[str]) -> Iterator[str]:
    """Keep one of each sequence of rows of blocks, and return the columns."""
    kept = [
        row for text, group in groupby(rows) for row in (group if text.strip(BLOCK) else [text])
    ]
    return map("".join, zip(*kept, strict=True))


def list_case_features(case: Case, board_count: int) -> list[str]:
    """Return the features of `case`, as noun phrases that complete "it has"."""
    grid, lengths = case.grid, case.lengths
    features = {
        "a grid of one cell": len(grid.cells) == 1,
        "a grid of one row": grid.height == 1,
        "a grid of one column": grid.width == 1,
        "a grid with more rows than columns": grid.height > grid.width,
        "a grid with more columns than rows": grid.height < grid.width,
        "a grid that is not square": grid.height != grid.width,
        "a grid with given blocks": BLOCK in grid.cells,
        "a grid with a row of blocks": any(set(row) == {BLOCK} for row in case.rows),
        "a length that no listed word has": not set(lengths) <= set(map(len, case.words)),
        "a length that does not fit in the grid": max(lengths) > max(grid.height, grid.width),
        "two equal lengths": len(set(lengths)) < len(lengths),
        "exactly one word to place": len(lengths) == 1,
        UNSOLVABLE_FEATURE: not board_count,
    }
    return [feature for feature, holds in features.items() if holds]


def list_board_features(case: Case, board: Board) -> list[str]:
    """Return the board's features, as noun phrases that complete "it has"."""
    words = [_measure_margins(entry, board) for entry in board.entries]
    lines = [entry.get_line(board.width) for entry in board.entries]
    return [
        *(feature for feature, holds in ENTRY_FEATURES.items() if any(map(holds, words))),
        *(feature for feature, holds in _iter_layout_features(words, lines, board) if holds),
        *(feature for feature, holds in _iter_word_features(case, words) if holds),
    ]


def _measure_margins(entry: Entry, board: Board) -> _EntryMargins:
    bottom, right = divmod(entry.get_line(board.width)[-1], board.width)
    below, right_margin = board.height - 1 - bottom, board.width - 1 - right
    return _EntryMargins(entry.word, entry.direction, entry.row, entry.col, below, right_margin)


def _iter_layout_features(
    words: list[_EntryMargins], lines: list[Line], board: Board
) -> Iterator[tuple[str, bool]]:
    letters, width = {cell for line in lines for cell in line}, board.width
    components = [
        {cell for line in component for cell in line}
        for component in find_connected_components({line: line for line in lines})
    ]
    crossings, component_count = board.crossings, len(components)
    yield "two words that cross", crossings > 0
    yield "letters in more than one piece", component_count > 1
    yield "two words of the same length", len(set(map(len, lines))) < len(lines)
    yield "two words that start in the same cell", len({line[0] for line in lines}) < len(lines)
    yield "two words that end in the same cell", len({line[-1] for line in lines}) < len(lines)
    tracks = {(w.direction, w.left if w.direction == "down" else w.above) for w in words}
    yield "two words in one row or column", len(tracks) < len(words)
    squares = (
        {cell, cell + 1, cell + width, cell + width + 1} for cell in letters if (cell + 1) % width
    )
    yield "words that lie side by side", any(square <= letters for square in squares)
    yield "words that cross in a ring", crossings > len(lines) - component_count
    yield "pieces that touch at a corner", _has_diagonal_contact(components, width)
    yield "a block in the top left cell", board.cells[0] == BLOCK
    yield "no blocks", BLOCK not in board.cells
    yield "a row with no letters", any(set(row) == {BLOCK} for row in board.rows)
    for name, steps in (("left", (1, width, -width)), ("up", (1, -1, width))):
        reached = _flood_fill(letters, steps, width)
        yield (
            f"letters that only a step {name} joins to the first",
            component_count == 1 and reached < letters,
        )


def _iter_word_features(case: Case, words: list[_EntryMargins]) -> Iterator[tuple[str, bool]]:
    grid, texts = case.grid, [word.text for word in words]
    slots = list(map(grid.get_text, grid.slots))
    occurrence_counts = (
        sum(s.startswith(w, n) for s in slots for n in range(len(s))) for w in texts
    )
    yield "the last word of the word list", case.words[-1] in texts
    yield "the first word of the word list", case.words[0] in texts
    yield "a word that the grid spells twice", max(occurrence_counts) > 1
    word_pairs = [
        (word, other) for word in texts for other in case.occurring_words if other != word
    ]
    yield "a word that starts with another listed word", any(a.startswith(b) for a, b in word_pairs)
    yield "a word that another listed word starts with", any(b.startswith(a) for a, b in word_pairs)
    yield "a word inside another of its words", any(a in b for a, b in word_pairs if b in texts)


def _has_diagonal_contact(components: list[set[int]], width: int) -> bool:
    return any(
        abs(a // width - b // width) == abs(a % width - b % width) == 1
        for first, second in combinations(components, 2)
        for a in first
        for b in second
    )


def _flood_fill(letters: set[int], steps: tuple[int, ...], width: int) -> set[int]:
    """Return the cells of `letters` reachable from the first one by the offsets in `steps`."""
    reached, stack = set(), [min(letters)]
    while stack:
        cell = stack.pop()
        if cell in letters and cell not in reached:
            reached.add(cell)
            stack += [
                cell + step for step in steps if abs((cell + step) % width - cell % width) <= 1
            ]
    return reached
