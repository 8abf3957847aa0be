"""The diagram engine compared with the oracle, the sat engine and closed-form counts."""

import math
import random
from collections import Counter
from dataclasses import replace
from itertools import islice, product
from string import ascii_uppercase

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import cpfill
from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError
from cpfill.engines.diagram import DiagramEngine, bounds, build
from cpfill.engines.diagram.build import create_builders
from cpfill.engines.diagram.constraints import build_constraints, list_placements
from cpfill.engines.diagram.local_search import run_local_search
from cpfill.engines.diagram.settings import DEFAULT_SETTINGS, DiagramSettings
from cpfill.engines.diagram.states import StateMasks, UnconnectedStates
from cpfill.engines.diagram.sweep import SweepBuilder
from cpfill.engines.diagram.zdd import DiagramLimits
from cpfill.engines.sat import SatEngine
from cpfill.errors import OutOfTime
from cpfill.jobs import Blackout, Fill
from cpfill.model.bitsets import iter_members
from cpfill.model.compile import compile_model
from cpfill.model.lexicon import BLANK
from cpfill.oracle import backtrack
from cpfill.oracle.verify import find_violations
from cpfill.puzzle.grid import BLOCK, Grid
from cpfill.puzzle.words import WordList

# Small puzzles would skip most of the engine, so each strategy is also forced.
LOOSE = DiagramSettings(tight_conflicts_per_call=math.inf)
SWEEP = replace(LOOSE, max_growth_words=0)
ALL_BUILDERS, LAST_BUILDER, NO_BUILDER = slice(None), slice(-1, None), slice(0)
STRATEGIES = {
    "default": (DEFAULT_SETTINGS, ALL_BUILDERS),
    "sweep": (SWEEP, ALL_BUILDERS),
    "sweep, part of the backbone": (replace(SWEEP, max_backbone_work=300), ALL_BUILDERS),
    "sweep, no backbone": (replace(SWEEP, max_backbone_work=0), ALL_BUILDERS),
    "unfolded": (
        replace(SWEEP, small_polynomial_terms=1, max_dense_terms=1, max_unfold_terms=6),
        ALL_BUILDERS,
    ),
    "growth": (LOOSE, LAST_BUILDER),
    "growth, always memoized": (replace(LOOSE, memoization_threshold=0), LAST_BUILDER),
    "enumeration": (DiagramSettings(tight_conflicts_per_call=-1, max_backbone_work=0), NO_BUILDER),
}
LOW_MEMORY = DiagramSettings(memory_limit=2 << 20)


@pytest.fixture(params=STRATEGIES)
def strategy(request, monkeypatch):
    """Restrict the builders to those of one strategy, and return its settings."""
    diagram_settings, selection = STRATEGIES[request.param]
    monkeypatch.setattr(build, "create_builders", lambda *args: create_builders(*args)[selection])
    return diagram_settings


def create_blackout(rows, lengths, words, **options):
    return Blackout(Grid.of(rows), tuple(lengths), WordList.of(words), **options)


def create_engine(puzzle, **options):
    return DiagramEngine(compile_model(puzzle), SearchContext(), **options)


def list_cells(engine, solutions):
    return sorted(engine.model.build_board(solution).cells for solution in solutions)


def list_batched_cells(engine):
    letters = engine.model.grid.cells
    return sorted(
        tuple(letter if kept else BLOCK for letter, kept in zip(letters, board, strict=True))
        for batch in engine.get_batches(-1)
        for board in batch.tolist()
    )


def assert_queries_match(model, expected, strategy):
    engine = DiagramEngine(model, SearchContext(), settings=strategy)
    expected = sorted(expected)
    assert engine.count_solutions() == len(expected)
    assert list_cells(engine, engine.iter_solutions()) == expected
    assert list_batched_cells(engine) == expected
    assert list_cells(engine, engine.sample_solutions(len(expected) + 1)) == expected
    first = engine.find_first()
    assert model.build_board(first).cells in expected if expected else first is None


def create_random_puzzle(seed, sides, letters, max_words):
    """Create a puzzle. Few `letters` give many repeats, overlaps and nested words."""
    rng = random.Random(seed)
    height, width = rng.choice(sides), rng.choice(sides)
    symbols = letters * 10 + BLOCK * rng.randrange(2)
    rows = ["".join(rng.choices(symbols, k=width)) for _ in range(height)]
    all_words = ["".join(word) for length in (3, 4, 5) for word in product(letters, repeat=length)]
    words = rng.sample(all_words, int(len(all_words) * rng.uniform(0.3, 0.9)))
    lengths = rng.choices([3, 3, 3, 4, 4, 5][: 2 * min(height, width) - 2], k=max_words)
    options = {"connected": rng.random() < 0.5, "symmetric": rng.random() < 0.15}
    return create_blackout(rows, lengths[: rng.randint(1, max_words)], words, **options)


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.sampled_from(["AB", "ABC"]))
def test_count_list_and_sample_agree_with_the_oracle(strategy, seed, letters):
    puzzle = create_random_puzzle(seed, (3, 4, 5), letters, max_words=3)
    expected = [board.cells for board in backtrack.iter_boards(puzzle, SearchContext())]
    assert_queries_match(compile_model(puzzle), expected, strategy)


@settings(max_examples=30)
@given(st.integers(0, 2**32))
def test_more_words_and_forced_cells_agree_with_sat(strategy, seed):
    model = compile_model(create_random_puzzle(seed, (5, 6), "ABC", max_words=7))
    rng, symbols = random.Random(seed), list(model.symbols)
    for cell in rng.sample(range(len(symbols)), rng.randrange(4)):
        symbols[cell] &= rng.choice([BLANK, ~BLANK])
    model = replace(model, symbols=tuple(symbols))
    sat = SatEngine(model, SearchContext())
    solutions = list(islice(sat.iter_solutions(), 500))
    assume(len(solutions) < 500)
    assert_queries_match(model, list_cells(sat, solutions), strategy)


def test_a_word_that_occurs_twice_is_used_once():
    puzzle = create_blackout("CAT#DOG ####### CAT#EEL", [3, 3], "CAT DOG EEL")
    assert create_engine(puzzle).count_solutions() == math.comb(4, 2) - 1


def test_separate_components_are_not_connected(strategy):
    puzzle = create_blackout("CAT ### DOG", [3, 3], "CAT DOG", connected=True)
    assert create_engine(puzzle, settings=strategy).count_solutions() == 0


def test_a_bar_separates_adjacent_words():
    grid = replace(Grid.of("CATDOG"), bars=frozenset({(2, 3)}))
    puzzle = Blackout(grid, (3, 3), WordList.of("CAT DOG"))
    assert create_engine(puzzle).count_solutions() == 1
    assert "bars" in DiagramEngine.get_unsupported_reason(
        compile_model(replace(puzzle, symmetric=True))
    )


def create_isolated_words(words, lengths):
    """Create a puzzle with each word enclosed by blocks, ten to a row."""
    rows = [
        "".join(word.ljust(5, BLOCK) for word in words[start : start + 10]).ljust(50, BLOCK)
        for start in range(0, len(words), 10)
    ]
    return create_blackout(f" {BLOCK * 50} ".join(rows), lengths, words)


def generate_words(length, word_count, letters=ascii_uppercase):
    return ["".join(word) for word in islice(product(letters, repeat=length), word_count)]


def test_a_count_past_64_bits_is_exact():
    # Choose 30 of 60 three-letter words, each in one of two slots, and 20 of 50 longer words.
    puzzle = create_isolated_words(
        generate_words(3, 60) * 2 + generate_words(4, 50, "123"), [3] * 30 + [4] * 20
    )
    expected = math.comb(60, 30) * 2**30 * math.comb(50, 20)
    assert expected > 2**128
    engine = create_engine(puzzle)
    assert engine.count_solutions() == expected
    boards = [engine.model.build_board(solution) for solution in engine.sample_solutions(5)]
    assert len(set(boards)) == 5
    assert not any(find_violations(puzzle, board) for board in boards)


def test_batches_are_bounded_and_contain_each_board_once():
    engine = create_engine(create_isolated_words(generate_words(3, 20), [3] * 6))
    batches = list(engine.get_batches(-1))
    assert len({board.tobytes() for batch in batches for board in batch}) == math.comb(20, 6)
    assert sum(map(len, batches)) == math.comb(20, 6)
    assert len(batches) > 2


def test_samples_are_uniform():
    puzzle = create_blackout(
        "ABAB BBAA ABBA BAAB", [3, 3, 4], "ABA BAB BBA BAA ABB AAB ABAB ABBA BAAB"
    )
    engine = create_engine(puzzle)
    boards, draws = engine.count_solutions(), Counter()
    assert boards > 10
    for engine.seed in range(100 * boards):
        draws[frozenset(engine.sample_solutions(2)[engine.seed % 2])] += 1
    assert len(draws) == boards
    chi_squared = sum((draw_count - 100) ** 2 / 100 for draw_count in draws.values())
    assert chi_squared < boards + 4 * math.sqrt(2 * boards)


def test_the_seed_determines_the_sample():
    puzzle = create_isolated_words(generate_words(3, 40), [3] * 10)
    assert create_engine(puzzle, seed=7).sample_solutions(3) == create_engine(
        puzzle, seed=7
    ).sample_solutions(3)
    assert create_engine(puzzle, seed=7).sample_solutions(3) != create_engine(
        puzzle, seed=8
    ).sample_solutions(3)


def create_dense_puzzle(**options):
    rng = random.Random(0)
    rows = ["".join(rng.choices("ABCD", k=9)) for _ in range(9)]
    return create_blackout(rows, [3] * 8, map("".join, product("ABCD", repeat=3)), **options)


@pytest.mark.parametrize("query", ["count_solutions", "get_batches", "iter_solutions"])
def test_the_memory_limit_causes_fallback_before_any_board(query):
    engine = create_engine(
        create_dense_puzzle(), settings=replace(LOW_MEMORY, max_enumerated_boards=100)
    )
    with pytest.raises(EngineFallbackError, match="2 MB"):
        next(getattr(engine, query)())


def test_too_many_clauses_cause_fallback():
    puzzle = create_blackout(["A" * 30] * 30, [3, 4, 5], "AAA AAAA AAAAA")
    with pytest.raises(EngineFallbackError, match="100,000 clauses"):
        create_engine(puzzle).count_solutions()


@pytest.mark.parametrize("connected", [False, True])
def test_count_times_out(connected):
    with pytest.raises(OutOfTime):
        DiagramEngine(
            compile_model(create_dense_puzzle(connected=connected)), SearchContext(0.2)
        ).count_solutions()


def test_one_board_needs_no_diagram():
    puzzle = create_dense_puzzle(connected=True)
    engine = create_engine(puzzle, settings=LOW_MEMORY)
    assert not find_violations(puzzle, engine.model.build_board(engine.find_first()))


def test_other_jobs_are_unsupported():
    assert (
        DiagramEngine.get_unsupported_reason(compile_model(create_dense_puzzle(connected=True)))
        is None
    )
    fill = Fill(Grid.of("---"), WordList.of("CAT"))
    assert (
        DiagramEngine.get_unsupported_reason(compile_model(fill))
        == "it supports only blackout puzzles"
    )


def create_sparse_puzzle(word_count):
    rng = random.Random(1)
    letters = ascii_uppercase[:14]
    rows = ["".join(rng.choices(letters, k=30)) for _ in range(30)]
    return create_blackout(
        rows, [3] * word_count, rng.sample(generate_words(3, 14**3, letters), 600)
    )


def test_a_count_that_is_out_of_reach_ends_early_with_a_bound_and_the_reason():
    result = cpfill.Solver(time_limit=60).count(create_sparse_puzzle(25))
    assert (result.status, result.out_of_reach, result.complete) == ("timeout", True, False)
    assert result.count > 10**20
    assert "out of reach" in result.reason.message


def test_a_cancelled_count_reports_a_lower_bound():
    context = SearchContext(60, report=lambda progress: progress.found and context.cancelled.set())
    model = compile_model(create_sparse_puzzle(7))
    engine = DiagramEngine(model, context, settings=DiagramSettings(work_before_bound=0))
    with pytest.raises(OutOfTime, match="cancelled"):
        engine.count_solutions()
    assert context.solution_count > 10**9


def test_a_reported_count_is_compared_with_the_lower_bound(tmp_path):
    (output := tmp_path / "output.txt").write_text("Number of solution(s): 5\n")
    judgement = cpfill.Solver(time_limit=60).check_output(create_sparse_puzzle(25), output)
    assert judgement.valid is False
    assert "5 of at least" in judgement.faults[0]
    assert "out of reach" in judgement.reason.message


@settings(max_examples=20)
@given(st.integers(0, 2**32))
def test_the_bounds_are_lower_bounds(seed):
    model = compile_model(replace(create_random_puzzle(seed, (5, 6, 7), "ABC", 5), connected=False))
    limits = DiagramLimits(SearchContext(), DiagramSettings(max_group_size=6))
    constraints = build_constraints(model, list_placements(model), limits)
    assert (
        build.bound_board_count(constraints, limits)
        <= DiagramEngine(model, SearchContext()).count_solutions()
    )

    order = list(iter_members(constraints.free))
    state_masks = StateMasks(constraints, order, limits)
    sweep = SweepBuilder(constraints, state_masks, UnconnectedStates(state_masks))
    list(sweep.build_zdd(order, limits))
    assert bounds.bound_state_count(constraints, order) <= len(sweep.supports)


@settings(max_examples=30)
@given(st.integers(0, 2**32))
def test_the_local_search_finds_only_boards(seed):
    puzzle = replace(
        create_random_puzzle(seed, (5, 6, 7), "ABC", 9), connected=False, symmetric=False
    )
    model, limits = compile_model(puzzle), DiagramLimits(SearchContext())
    placements = list_placements(model)
    found = run_local_search(
        build_constraints(model, placements, limits), random.Random(seed), limits
    )
    for board in filter(None, islice(found, 3)):
        assert not find_violations(
            puzzle, model.build_board([placements[placement] for placement in iter_members(board)])
        )


def test_a_large_and_nearly_full_grid_gets_boards():
    assert len(set(cpfill.solutions(create_sparse_puzzle(130), limit=5, time_limit=30))) == 5
