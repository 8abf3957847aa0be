"""Under `auto`, several engines are interleaved for a blackout's first boards."""

import random
from itertools import islice, product

import pytest
from support.constructors import pass_to_constructor

import cpfill
from cpfill.engines.base import EngineFallbackError
from cpfill.engines.bitset import BitsetEngine
from cpfill.engines.diagram import DiagramEngine
from cpfill.engines.fallback import InterleavedEngine

MAX_WORD_COUNT = 45  # the most words that fit in the random grid


def create_random_blackout(word_count, **options):
    rng = random.Random(3)
    rows = ["".join(rng.choices("ABCDEFGHIJ", k=16)) for _ in range(16)]
    words = rng.sample(["".join(letters) for letters in product("ABCDEFGHIJ", repeat=3)], 280)
    return cpfill.Blackout(cpfill.Grid.of(rows), [3] * word_count, words, **options)


def test_a_tight_puzzle_gets_a_board_from_the_diagram():
    result = cpfill.solve(create_random_blackout(MAX_WORD_COUNT), time_limit=20)
    assert (result.status, result.engine) == ("solved", "diagram")


@pytest.mark.parametrize("engine", ["auto", "diagram"])
def test_a_puzzle_that_is_too_tight_is_proved_impossible(engine):
    assert (
        cpfill.solve(
            create_random_blackout(MAX_WORD_COUNT + 1), engine=engine, time_limit=20
        ).status
        == "impossible"
    )


def test_a_tight_puzzle_is_listed():
    boards = list(
        islice(cpfill.solutions(create_random_blackout(MAX_WORD_COUNT), time_limit=20), 50)
    )
    assert len(set(boards)) == 50


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_an_easy_puzzle_gets_the_board_of_the_bitset_engine(seed):
    puzzle = create_random_blackout(10)
    result = cpfill.solve(puzzle, seed=seed)
    assert result.engine == "bitset"
    assert result.board == cpfill.solve(puzzle, seed=seed, engine="bitset").board


@pytest.mark.parametrize("start_delay", [0, 3000, 30_000])
@pytest.mark.parametrize("options", [{}, {"connected": True}])
def test_interleaved_engines_yield_each_board_once(monkeypatch, start_delay, options):
    pass_to_constructor(monkeypatch, InterleavedEngine, start_delay=start_delay)
    puzzle = create_random_blackout(3 if options else 1, **options)
    boards = list(cpfill.solutions(puzzle, limit=2000))
    assert len(boards) == len(set(boards)) == cpfill.count(puzzle) > 50


def test_sat_continues_after_the_others_fall_back(monkeypatch):
    def raise_fallback(_):
        raise EngineFallbackError("no memory")

    puzzle = create_random_blackout(1)
    expected = cpfill.count(puzzle)
    pass_to_constructor(monkeypatch, InterleavedEngine, start_delay=0)
    for engine_class in BitsetEngine, DiagramEngine:
        monkeypatch.setattr(engine_class, "iter_steps", raise_fallback)
    assert len(set(cpfill.solutions(puzzle, limit=2000))) == expected


@pytest.mark.parametrize("engine", ["auto", "sat", "cpsat", "diagram", "bitset", "backtrack"])
def test_a_word_with_and_without_a_rebus_is_one_word(engine):
    grid = cpfill.Grid.of(["[STAR]RY###", "######", "STARRY", "######", "SKY###"])
    puzzle = cpfill.Blackout(grid, [3, 6], ["[STAR]RY", "STARRY", "SKY"])
    [board] = cpfill.solutions(puzzle, engine=engine)
    assert {entry.word for entry in board.entries} == {"STARRY", "SKY"}
    assert cpfill.count(puzzle, engine=engine) == 1
