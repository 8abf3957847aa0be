"""Keep offensive entries out of a single fill.

Scanning a large list takes longer than checking a fill, and few fills have an offensive entry. A
first fill is therefore checked afterwards, and only a longer search bans the words in advance.
"""

from dataclasses import replace

from cpfill.errors import OffensiveFillError
from cpfill.formats.wordlists.phrases import list_offensive_entries
from cpfill.jobs import Fill
from cpfill.puzzle.board import Board, Entry
from cpfill.search.driver import Search
lazy from cpfill.search.repair import FillRepairer


def find_offensive_entries(puzzle: Fill, board: Board) -> list[Entry]:
    """Return the chosen entries of `board` that a single fill of `puzzle` must not have."""
    chosen = (entry for entry in board.entries if entry.score is not None)
    return [entry for entry in chosen if puzzle.rejects_as_offensive(entry.word)]


def ban_offensive_words(puzzle: Fill) -> Fill:
    """Return `puzzle` with a ban on each word of its list that a single fill must not choose."""
    words = filter(puzzle.rejects_as_offensive, list_offensive_entries(puzzle.words.scores))
    return replace(puzzle, banned=tuple(dict.fromkeys([*puzzle.banned, *words])))


def replace_offensive_entries(search: Search, board: Board) -> Board:
    """Return `board`, or another fill if it has an offensive entry.

    Raises OffensiveFillError if every fill has one, and OutOfTime if stopped before that is known.
    """
    puzzle = search.puzzle
    assert isinstance(puzzle, Fill)
    if not (entries := find_offensive_entries(puzzle, board)):
        return board
    search.context.activity = "replacing offensive words"
    if not (puzzle.required or puzzle.pangram):  # which a local repair does not preserve
        answers = {entry.get_line(board.width): entry.word for entry in board.entries}
        lines = [entry.get_line(board.width) for entry in entries]
        repairer = FillRepairer(puzzle, answers, search.context, search.seed, slots_to_change=lines)
        if repaired := repairer.find_nearby_fill():
            return search.verify_board(repaired)
    if other_board := search.with_puzzle(ban_offensive_words(puzzle)).find_board():
        return other_board
    raise OffensiveFillError.from_word(entries[0].word)
