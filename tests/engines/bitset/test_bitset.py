"""The bitset engine and the rejection sampler, against the oracle and the diagram."""

import io
import random
from collections import Counter
from dataclasses import replace

import pytest
from support.puzzles import create_noise_blackout
from support.random_puzzles import create_medium_blackout, create_small_blackout
from support.stress.engines import find_difference

import cpfill
from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError
from cpfill.engines.bitset.rejection import RejectionEngine
from cpfill.engines.diagram import DiagramEngine
from cpfill.model.compile import compile_model
from cpfill.search.driver import Search


def test_it_agrees_with_the_oracle():
    for seed in range(120):
        assert find_difference(create_small_blackout(random.Random(seed)), ["bitset"]) is None


@pytest.mark.parametrize("seed", range(12))
def test_it_counts_as_the_diagram_does(seed):
    puzzle = create_medium_blackout(random.Random(seed))
    puzzle = replace(puzzle, lengths=puzzle.lengths[:5])
    assert cpfill.count(puzzle, engine="bitset") == cpfill.count(puzzle, engine="diagram")


def test_a_bulk_listing_has_the_boards_of_the_diagram():
    puzzle, listings = create_noise_blackout(12, [3, 3, 3]), []
    for engine in "bitset", "diagram":
        result = cpfill.Solver(engine=engine).list(puzzle).write(file := io.BytesIO())
        listings.append(sorted(file.getvalue().split(b"Board:\n")))
    assert result.count > 2000
    assert listings[0] == listings[1]


def test_two_words_in_a_large_grid_need_no_diagram():
    result = cpfill.Solver().count(create_noise_blackout(60, [3, 4]))
    assert (result.engine, result.complete) == ("bitset", True)


def test_it_replaces_a_diagram_that_falls_back(monkeypatch):
    def raise_fallback(_):
        raise EngineFallbackError("no memory")

    puzzle = create_noise_blackout(12, [3] * 14, connected=True)
    expected = cpfill.count(puzzle, engine="diagram")
    monkeypatch.setattr(DiagramEngine, "_start_build", raise_fallback)
    monkeypatch.setattr(Search, "brief_estimate", cpfill.Estimate(expected, expected, expected))
    result = cpfill.Solver(explain=False).count(puzzle)
    assert (result.engine, result.count) == ("bitset", expected)


def draw_by_rejection(puzzle, size, seed):
    model = compile_model(puzzle)
    engine = RejectionEngine(model, SearchContext(), seed)
    return list(map(model.build_board, engine.sample_solutions(size)))


@pytest.mark.parametrize("engine", ["bitset", "rejection"])
def test_samples_are_uniform(engine):
    words = ["CAT", "COW", "TOE", "WEE", "ARE", "ORO"]
    puzzle = cpfill.Blackout(["CAT#CAT", "ORO#ARE", "WEE#TOE"], [3, 3, 3], words)
    boards = set(cpfill.solutions(puzzle, engine="backtrack"))
    counts = Counter()
    for seed in range(10 * len(boards)):
        try:
            counts.update(
                draw_by_rejection(puzzle, 3, seed)
                if engine == "rejection"
                else cpfill.sample(puzzle, 3, engine=engine, seed=seed)
            )
        except EngineFallbackError:
            continue
    assert counts.keys() == boards
    expected = counts.total() / len(boards)
    assert sum((count - expected) ** 2 / expected for count in counts.values()) < 2 * len(boards)


def test_a_count_out_of_reach_does_not_prevent_a_sample():
    result = cpfill.Solver().sample(create_noise_blackout(50, [3] * 15 + [4] * 5), 5)
    assert (result.engine, len(set(result.boards))) == ("rejection", 5)


def test_a_scarce_length_does_not_prevent_rejection_sampling():
    puzzle = create_noise_blackout(50, [3] * 15 + [4] * 5)
    long_words = ["QUIZZICAL", "JACKKNIFE", "XYLOPHONE"]
    rows = [*str(puzzle.grid).split(), *(f"Q{word}".ljust(50, "Q") for word in long_words)]
    puzzle = cpfill.Blackout(rows, [*puzzle.lengths, 9], [*puzzle.words.scores, *long_words])
    result = cpfill.Solver().sample(puzzle, 5)
    assert (result.engine, len(set(result.boards))) == ("rejection", 5)
