"""The diagram engine on real puzzles, with expected counts from other tools."""

import csv
from dataclasses import replace
from functools import cache

import pytest
from support.paths import DATA, needs_data

from cpfill.formats.read import read_crossword
from cpfill.formats.wordlists.read import read_words
from cpfill.jobs import Blackout
from cpfill.puzzle.grid import Grid
from cpfill.search.driver import Search

pytestmark = needs_data
BLACKOUT_DIRECTORY = DATA / "blackout"
read_cached_words = cache(read_words)


def read_puzzle(grid, words, connected=False):
    crossword = read_crossword(BLACKOUT_DIRECTORY / grid, blackout=True)
    return Blackout(
        crossword.grid, crossword.lengths, read_cached_words(BLACKOUT_DIRECTORY / words), connected
    )


def count_boards(puzzle):
    return Search(puzzle, "diagram").count_boards()


@pytest.mark.parametrize("column", ["boards", "connected"])
def test_every_known_count(column):
    with (BLACKOUT_DIRECTORY / "EXPECTED.tsv").open() as table:
        known = [row for row in csv.DictReader(table, delimiter="\t") if row[column] != "?"]
    puzzles = [read_puzzle(row["grid"], row["words"], column == "connected") for row in known]
    assert known
    assert list(map(count_boards, puzzles)) == [int(row[column]) for row in known]


@pytest.mark.parametrize(("name", "connected"), [("g50_220", False), ("g30_80", True)])
def test_the_transposed_grid_has_as_many_boards(name, connected):
    puzzle = read_puzzle(f"ladder/{name}.txt", "../words/scowl.txt", connected)
    columns = map("".join, zip(*str(puzzle.grid).split(), strict=True))
    assert count_boards(puzzle) == count_boards(replace(puzzle, grid=Grid.of(columns))) > 10**7
