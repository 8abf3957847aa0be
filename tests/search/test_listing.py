"""A long listing switches to batches, and gives the same boards as a short one."""

import io

import pytest
from support.paths import PUZZLES

from cpfill import Blackout, Listing, solutions
from cpfill.search.driver import Search
from cpfill.search.settings import SearchSettings

PUZZLE = Blackout.read(PUZZLES / "blackout/harbour.txt", PUZZLES / "blackout/harbour.words")
BULK_SETTINGS = SearchSettings(max_short_listing=3)


def write_listing(settings, output_format, limit=None):
    file = io.BytesIO()
    Listing(Search(PUZZLE, settings=settings), limit).write(file, output_format)
    return file.getvalue().decode()


def test_listing_keeps_entries_and_has_no_duplicates_after_an_engine_switch():
    expected = {board: board.entries for board in solutions(PUZZLE, engine="sat")}
    boards = list(Search(PUZZLE, settings=BULK_SETTINGS).iter_boards())
    assert len(boards) == 50
    assert {board: board.entries for board in boards} == expected


@pytest.mark.parametrize(("output_format", "separator"), [("text", "Board:"), ("jsonl", "\n")])
def test_bulk_output_matches_plain_output(output_format, separator):
    plain = write_listing(SearchSettings(), output_format).split(separator)
    assert sorted(write_listing(BULK_SETTINGS, output_format).split(separator)) == sorted(plain)
    assert write_listing(BULK_SETTINGS, output_format, limit=5).count(separator) == 5
