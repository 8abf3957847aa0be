"""Create a blackout from text, and list a puzzle's boards."""

import random

from cpfill.jobs import Blackout
from cpfill.puzzle.grid import Grid
from cpfill.puzzle.words import WordList
from cpfill.search.driver import Search


def create_blackout(text, words, **options):
    lines = text.split()
    lengths = tuple(int(line) for line in lines if line.startswith("+"))
    grid = Grid.of([line for line in lines if not line.startswith("+")])
    return Blackout(grid, lengths, WordList.of(words), **options)


def list_boards(puzzle, engine="auto"):
    """Return every board as a tuple of rows, sorted. Duplicates are kept."""
    return sorted(board.rows for board in Search(puzzle, engine).iter_boards())


def create_noise_blackout(side, lengths, **options):
    """Return a grid of random letters, in which about a quarter of the short runs are words."""
    rng, alphabet = random.Random(0), "ABCDEFGHIJ"
    rows = ["".join(rng.choices(alphabet, k=side)) for _ in range(side)]
    words = {"".join(rng.choices(alphabet, k=length)) for length in [3] * 330 + [4] * 700}
    return Blackout(rows, lengths, sorted(words), **options)
