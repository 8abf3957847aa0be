"""Plausible API arguments give the correct result, or a clear error."""

import numpy as np
import pytest
from support.paths import ROOT

import cpfill

ROWS = ["CAT", "OXO", "WXE"]
WORDS = ["cat", "cow", "toe"]
PUZZLE = cpfill.Blackout(ROWS, [3, 3], WORDS)


@pytest.mark.parametrize(
    "grid",
    [
        "cat oxo wxe",
        "\n  C A T\n  O X O\n  W X E\n",
        [f"{row}\n" for row in ROWS],
        [list(row) for row in ROWS],
        np.array([list(row) for row in ROWS]),
    ],
    ids=["one line", "spaced cells", "readlines", "lists", "array"],
)
def test_equivalent_grid_arguments_are_accepted(grid):
    assert cpfill.Blackout(grid, [3, 3], WORDS).grid == PUZZLE.grid


@pytest.mark.parametrize("size", [5, "5x5", "5", (5, 5), [5, 5]])
def test_size_formats_and_numeric_words_are_accepted(size):
    puzzle = cpfill.Place.empty([123, 345], size)
    assert (puzzle.grid, puzzle.words) == (cpfill.Grid.empty(5, 5), ("123", "345"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cpfill.Blackout(ROWS, "3,3", WORDS), "each length must be an integer"),
        (lambda: cpfill.Blackout(ROWS, [3], ["words.txt"]), "is a file name"),
        (lambda: cpfill.solve("grid.txt"), "`puzzle` must be a Blackout"),
        (lambda: cpfill.verify(PUZZLE, cpfill.solve(PUZZLE)), "result.board"),
        (lambda: cpfill.match_templates("cat", {"row": "---"}, limit=0), "`limit` must be >= 1"),
    ],
)
def test_common_argument_errors_have_specific_messages(call, message):
    with pytest.raises((cpfill.InputError, TypeError), match=message):
        call()


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    assert [name for name in cpfill.__all__ if name not in manual] == []
