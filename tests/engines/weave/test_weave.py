"""Crisscrosses and the free rule: against the oracle and the SAT solver, and at full size."""

import random
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.constructors import pass_to_constructor
from support.puzzles import list_boards

import cpfill
from cpfill.context import SearchContext
from cpfill.engines.settings import CrisscrossSettings
from cpfill.engines.weave import WeaveEngine, compute_max_span
from cpfill.engines.weave.crossings import iter_refutation_steps

BIOLOGY = "photosynthesis nucleus cellwall mitochondria osmosis enzyme dna xray chlorophyll"
TIGHT_WORDS = """absolute harvest mineral counter lantern weather station picture teacher silence
morning dinosaur island rocket garden planet bridge orange castle winter"""
AT_WORDS = "cat hat bat mat rat sat pat fat"


def create_small_puzzle(seed, rule, max_word_count, sides):
    """Return a random puzzle whose small alphabet makes words cross, repeat and touch."""
    rng = random.Random(seed)
    words = [
        "".join(rng.choices("ABC", k=rng.randint(2, 4)))
        for _ in range(rng.randint(1, max_word_count))
    ]
    symbols = "-" * 25 + rng.choice(["", "", "#", "A", "#AB"])
    height, width = rng.choice(sides), rng.choice(sides)
    return cpfill.Place(
        ["".join(rng.choices(symbols, k=width)) for _ in range(height)], words, rule
    )


def create_random_words(word_count, seed=0):
    rng = random.Random(seed)
    letters = "EEEEAAAIIIOOTTTNNSSRRLLCDUMPHGBFYWKV"
    return ["".join(rng.choices(letters, k=rng.randint(4, 9))) for _ in range(word_count)]


def find_crossings(board):
    """Return each crossing as a pair of (word, position)."""
    letters = {}
    for entry in board.entries:
        for position, cell in enumerate(entry.get_line(board.width)):
            letters.setdefault(cell, set()).add((entry.word, position))
    return frozenset(frozenset(occupants) for occupants in letters.values() if len(occupants) == 2)


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.sampled_from(["weave", "auto"]))
def test_crisscrosses_match_oracle(seed, engine):
    puzzle = create_small_puzzle(seed, "crisscross", 3, (1, 2, 3, 4))
    assert list_boards(puzzle, engine) == list_boards(puzzle, "backtrack")


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.sampled_from([0, 2]))
def test_larger_crisscrosses_match_sat(monkeypatch, seed, optimized_count):
    tuning = CrisscrossSettings(max_optimized_layouts=optimized_count)
    pass_to_constructor(monkeypatch, WeaveEngine, settings=tuning)
    puzzle = create_small_puzzle(seed, "crisscross", 6, (3, 4, 5))
    expected = list_boards(puzzle, "sat")
    assert list_boards(puzzle, "weave") == expected
    assert cpfill.count(puzzle, engine="weave") == len(expected)


@pytest.mark.parametrize("size", [(4, 4), (3, 6), (6, 8)])
def test_count_with_a_duplicate_word_matches_sat(size):
    puzzle = cpfill.Place.empty(["aba", "aba", "bab"], size)
    assert cpfill.count(puzzle, engine="weave") == cpfill.count(puzzle, engine="sat") > 0


@settings(max_examples=30)
@given(st.integers(0, 2**32))
def test_free_boards_match_oracle(seed):
    puzzle = create_small_puzzle(seed, "free", 3, (2, 3))
    assert list_boards(puzzle) == list_boards(puzzle, "backtrack")


@settings(max_examples=20)
@given(st.integers(0, 2**32))
def test_compiled_annealing_matches_sat(monkeypatch, seed):
    tuning = CrisscrossSettings(steps_before_compiling=0)
    pass_to_constructor(monkeypatch, WeaveEngine, settings=tuning)
    puzzle = create_small_puzzle(seed, "crisscross", 4, (3, 4, 5))
    assert list_boards(puzzle, "weave") == list_boards(puzzle, "sat")


def test_twenty_words_fit_in_a_tight_grid():
    words = TIGHT_WORDS.split()
    assert len("".join(words)) > 130
    assert cpfill.solve(cpfill.Place.empty(words, (15, 15)), time_limit=60).board


@settings(max_examples=150)
@given(st.integers(0, 2**32))
def test_refutation_agrees_with_exhaustive_search(monkeypatch, seed):
    tuning = CrisscrossSettings(max_refutation_letters=0)
    pass_to_constructor(monkeypatch, WeaveEngine, settings=tuning)
    rng = random.Random(seed)
    words = ["".join(rng.choices("ABCDEFG", k=rng.randint(2, 3))) for _ in range(rng.randint(2, 7))]
    if any(iter_refutation_steps(words, SearchContext())):
        puzzle = cpfill.Place.empty(words, (9, 9))
        assert cpfill.solve(puzzle, engine="weave", explain=False).status == "impossible"


def test_twenty_short_words_are_refuted():
    words = "for will buy six and you new got out why get his say had her see has ate have that"
    result = cpfill.solve(cpfill.Place.empty(words.split()), time_limit=30, explain=False)
    assert result.status == "impossible"


def test_words_cross_side_by_side_where_they_must():
    result = cpfill.solve(cpfill.Place.empty(["ab", "cd", "ac", "bd"], (2, 2)), engine="weave")
    assert result.board.rows in [("AB", "CD"), ("AC", "BD")]


def test_max_span_is_tight_for_a_staircase():
    words = ["ABC", "CDE", "EFG", "GHI", "IJK"]
    span = compute_max_span(map(len, words))
    assert cpfill.solve(cpfill.Place.empty(words, (span, span))).board
    assert not cpfill.solve(cpfill.Place.empty(words, (span - 1, span - 1))).board


@pytest.mark.parametrize("size", [None, (6, 6), (30, 30)])
@pytest.mark.parametrize("words", [AT_WORDS, "the and you was for are his they"])
def test_short_words_are_refuted_at_any_size(words, size):
    result = cpfill.solve(cpfill.Place.empty(words.split(), size), time_limit=30)
    assert result.status == "impossible"
    assert "a grid of any size" in result.reason.message
    assert "at size" not in result.reason.message


def test_small_grid_is_not_reported_impossible_at_every_size():
    message = cpfill.solve(
        cpfill.Place.empty(["abc", "cde", "efg", "ghi", "ijk"], (5, 5))
    ).reason.message
    assert "any size" not in message
    assert "there is a solution at size" in message


@pytest.mark.parametrize("rows", [["-" * 20] * 20, ["-" * 200] * 200, ["#" + "-" * 19] * 20])
def test_timeout_reports_no_unproved_cause(rows):
    result = cpfill.solve(cpfill.Place(rows, AT_WORDS.split(), "crisscross"), time_limit=0)
    assert result.status == "timeout"
    assert result.reason.message == (
        "the words were not ruled out: a longer time limit or another seed may find a layout"
    )


def test_first_layouts_are_diverse():
    puzzle = cpfill.Place.empty(BIOLOGY.split(), (17, 17))
    layouts = list(cpfill.solutions(puzzle, limit=4))
    assert len(layouts) == 4
    assert layouts[0] == cpfill.solve(puzzle).board
    for one, other in combinations(map(find_crossings, layouts), 2):
        assert len(one & other) <= 2 / 3 * len(other)


def test_translated_and_transposed_copies_come_last():
    layouts = list(cpfill.solutions(cpfill.Place.empty(["tent", "net"], (6, 6)), limit=1000))
    assert len(set(map(find_crossings, layouts[:4]))) == len(set(map(find_crossings, layouts))) == 4
    assert len(layouts) == 4 * 2 * 3 * 4


@pytest.mark.parametrize(("word_count", "size"), [(100, (60, 60)), (200, None), (100, (27, 27))])
def test_free_rule_places_many_words(word_count, size):
    puzzle = cpfill.Place.empty(create_random_words(word_count), size, rule="free")
    assert len(set(cpfill.solutions(puzzle, limit=2, time_limit=30))) == 2


def test_improving_under_the_free_rule_shares_more_letters():
    puzzle = cpfill.Place.empty(create_random_words(60), (30, 30), rule="free")
    first, improved = cpfill.solve(puzzle).board, cpfill.solve(puzzle, improve=0.5).board
    assert improved.cells.count("-") > first.cells.count("-")
