"""Ranking of theme word arrangements. docs/rules.md defines the criteria."""

from collections.abc import Sequence
from itertools import combinations

from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import Grid, Line
from cpfill.puzzle.letters import get_listed_form
from cpfill.puzzle.style import Symmetry

# (unpaired words, inversions, down words, distance from the centre); lower is better.
Rank = tuple[int, ...]

MAX_EXACT_RANKING_WORDS = 7


def can_rank_exactly(words: Sequence[str]) -> bool:
    """Return whether `words` is small enough to prove an optimal arrangement quickly."""
    return len(words) <= MAX_EXACT_RANKING_WORDS


def compute_rank(grid: Grid, words: Sequence[str], board: Board) -> Rank:
    """Return the rank of `board`, whose entries are the theme `words`."""
    lines = get_theme_slots(words, board)
    return (
        len({Symmetry.TURN.map_line(grid, line) for line in lines}.difference(lines)),
        sum(first > second for first, second in combinations(lines, 2)),
        sum(entry.direction == "down" for entry in board.entries),
        sum(compute_center_distance(grid, line) for line in lines),
    )


def get_theme_slots(words: Sequence[str], board: Board) -> list[Line]:
    """Return each word's slot on `board`. Duplicate words get theirs in reading order."""
    lines: dict[str, list[Line]] = {word: [] for word in words}
    for entry in reversed(board.entries):
        lines[get_listed_form(entry.word, lines)].append(entry.get_line(board.width))
    return [lines[word].pop() for word in words]


def compute_center_distance(grid: Grid, line: Line) -> int:
    """Return the squared distance from the midpoint of `line` to the centre, in half cells."""
    top, left = divmod(line[0], grid.width)
    bottom, right = divmod(line[-1], grid.width)
    return (top + bottom - grid.height + 1) ** 2 + (left + right - grid.width + 1) ** 2
