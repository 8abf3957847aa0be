"""Every engine against the oracle, and the oracle against brute force."""

import re
from itertools import groupby, product

import pytest
from hypothesis import given, settings
from support.puzzles import list_boards
from support.strategies import blackouts, fills, places, puzzles, themes

import cpfill
from cpfill.jobs import Blackout, PlaceRule
from cpfill.search.driver import Search


@pytest.mark.parametrize("engine", ["auto", "sat", "cpsat"])
@pytest.mark.parametrize(
    "job", [blackouts, places, themes, fills], ids=["blackout", "place", "theme", "fill"]
)
def test_engines_list_the_boards_of_the_oracle(engine, job):
    @settings(max_examples=60)
    @given(job)
    def check_puzzle(puzzle):
        expected = list_boards(puzzle, "backtrack")
        assert list_boards(puzzle, engine) == expected
        assert cpfill.count(puzzle, engine=engine) == len(expected)
        first = Search(puzzle, engine, seed=3).find_board()
        assert first.rows in expected if expected else first is None

    check_puzzle()


@pytest.mark.parametrize("engine", ["arrange", "sat", "cpsat"])
@settings(max_examples=120)
@given(themes)
def test_best_arrangement_matches_oracle(engine, puzzle):
    best, expected = Search(puzzle, engine).find_board(), Search(puzzle, "backtrack").find_board()
    assert (best and best.entries) == (expected and expected.entries)


@pytest.mark.parametrize("engine", ["arrange", "sat"])
@given(themes)
def test_arrangement_ranking_matches_oracle(engine, puzzle):
    assert list(Search(puzzle, engine).iter_ranked_boards()) == list(
        Search(puzzle, "backtrack").iter_ranked_boards()
    )


@given(themes)
def test_arrange_lists_each_board_once(puzzle):
    assert list_boards(puzzle, "arrange") == list_boards(puzzle, "backtrack")


@pytest.mark.parametrize("engine", ["sat", "cpsat"])
@settings(max_examples=40)
@given(fills)
def test_the_solvers_improve_a_fill_to_the_best_score(engine, puzzle):
    best = Search(puzzle, engine).find_board(improve=30)
    scores = [board.score or 0 for board in Search(puzzle, "backtrack").iter_boards()]
    assert (best and (best.score or 0)) == max(scores, default=None)


@pytest.mark.parametrize("engine", ["sat", "cpsat"])
@settings(max_examples=30)
@given(places.filter(lambda puzzle: puzzle.rule == PlaceRule.CRISSCROSS))
def test_the_solvers_improve_a_crisscross_to_the_most_crossings(engine, puzzle):
    best = Search(puzzle, engine).find_board(improve=30)
    crossings = [board.crossings for board in Search(puzzle, "backtrack").iter_boards()]
    assert (best and best.crossings) == max(crossings, default=None)


@given(puzzles)
def test_entries_are_on_their_boards(puzzle):
    for board in cpfill.solutions(puzzle, limit=3):
        for entry in board.entries:
            assert "".join(board.cells[cell] for cell in entry.get_line(board.width)) == entry.word


def iter_boards_by_brute_force(puzzle):
    """Yield the boards of a blackout by testing every subset of blocks, without the oracle."""
    height, width = puzzle.grid.height, puzzle.grid.width
    lines = [[(r, c) for c in range(width)] for r in range(height)]
    lines += [[(r, c) for r in range(height)] for c in range(width)]
    for cells in product(*({"#", letter} for letter in puzzle.grid.cells)):
        letters = {
            divmod(index, width): letter for index, letter in enumerate(cells) if letter != "#"
        }
        runs = [
            list(run)
            for line in lines
            for is_letter, run in groupby(line, letters.__contains__)
            if is_letter
        ]
        runs = [run for run in runs if len(run) > 1]
        if sorted(map(len, runs)) != sorted(puzzle.lengths) or min(puzzle.lengths) < 3:
            continue
        words = {"".join(map(letters.get, run)) for run in runs}
        component = {min(letters)}
        for _ in letters:
            component |= {
                (r, c)
                for r, c in letters
                if {(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)} & component
            }
        plain_words = {word.replace("[", "").replace("]", "") for word in words}
        if (
            len(plain_words) == len(runs)
            and plain_words.issuperset(puzzle.required)
            and all(
                word in puzzle.words or re.sub(r"[][]", "", word) in puzzle.words for word in words
            )
            and {cell for run in runs for cell in run} == set(letters)
            and (not puzzle.connected or component == set(letters))
            and (
                not puzzle.symmetric
                or all((height - 1 - r, width - 1 - c) in letters for r, c in letters)
            )
        ):
            yield tuple(
                "".join(cells[index : index + width]) for index in range(0, len(cells), width)
            )


@settings(max_examples=50)
@given(blackouts.filter(lambda puzzle: 9 <= len(puzzle.grid.cells) <= 12 and not puzzle.grid.bars))
def test_oracle_matches_brute_force(puzzle: Blackout):
    assert list_boards(puzzle, "backtrack") == sorted(iter_boards_by_brute_force(puzzle))
