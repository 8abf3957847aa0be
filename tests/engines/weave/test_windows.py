"""Large grids: the search runs in a window, and creates only the slots that it uses."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.constructors import pass_to_constructor
from support.puzzles import list_boards

import cpfill
from cpfill import Grid, Place
from cpfill.engines.settings import CrisscrossSettings
from cpfill.engines.weave import WeaveEngine, crisscross, free, windows
from cpfill.model.compile import compile_model
from cpfill.model.compile.common import iter_segments

WORDS = ["harvest", "mineral", "lantern", "station", "teacher", "rocket", "orange", "tea"]


def create_random_puzzle(seed, rule, word_count):
    rng = random.Random(seed)
    words = ["".join(rng.choices("ABC", k=rng.randint(2, 3))) for _ in range(word_count)]
    height, width = rng.randint(1, 5), rng.randint(2, 5)
    cells = ["-"] * (height * width)
    for symbol in rng.choice(["", "", "#", "A", "##B"]):
        cells[rng.randrange(len(cells))] = symbol
    return Place(Grid(height, width, tuple(cells)), words, rule)


@settings(max_examples=30)
@given(st.integers(0, 2**32), st.sampled_from([("crisscross", 3), ("free", 1)]))
def test_windows_do_not_change_the_set_of_boards(monkeypatch, seed, case):
    def select_small_window(geometry, _lengths):
        return windows.crop_geometry(geometry, 3, 3)

    for module in crisscross, free:
        monkeypatch.setattr(module, "select_window", select_small_window)
    tuning = CrisscrossSettings(max_optimized_layouts=2)
    pass_to_constructor(monkeypatch, WeaveEngine, settings=tuning)
    puzzle = create_random_puzzle(seed, *case)
    listed = list(cpfill.solutions(puzzle, limit=2000))
    assert sorted(board.rows for board in listed) == sorted(list_boards(puzzle, "sat"))


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_lazy_slots_are_every_stretch_in_sorted_order(seed):
    puzzle = create_random_puzzle(seed, "crisscross", 3)
    lengths = set(map(len, puzzle.words))
    expected = [
        stretch for line in puzzle.grid.slots for n in lengths for stretch in iter_segments(line, n)
    ]
    assert [slot[:2] for slot in compile_model(puzzle).slots] == sorted(expected)


@pytest.mark.parametrize("rule", ["crisscross", "free"])
def test_larger_grid_does_not_change_the_search(rule):
    def get_relative_entries(side):
        entries = cpfill.solve(Place.empty(WORDS, side, rule)).board.entries
        return [(e.word, e.row - entries[0].row, e.col - entries[0].col) for e in entries]

    assert get_relative_entries(200) == get_relative_entries(60)


@pytest.mark.parametrize("rule", ["crisscross", "free"])
def test_words_are_placed_when_the_window_is_all_blocks(rule):
    rows = ["-" * 12 + "#" * 68] * 12 + ["#" * 80] * 68
    assert cpfill.solve(Place(rows, WORDS[:4], rule)).board


def test_the_slot_limit_applies_only_to_engines_that_read_every_slot():
    puzzle = Place.empty(["A" * length for length in range(2, 20)], 200, "free")
    assert cpfill.solve(puzzle).board
    with pytest.raises(cpfill.InputError, match="use a smaller grid"):
        cpfill.solve(puzzle, engine="sat")
