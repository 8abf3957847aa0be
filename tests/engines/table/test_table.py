"""The table engine against the oracle, with each of its methods forced in turn."""

import random
import subprocess
import sys
from dataclasses import replace
from itertools import islice, product

import pytest
from hypothesis import given, settings
from support.paths import DATA, needs_data
from support.puzzles import create_blackout, list_boards
from support.strategies import fills, places
from support.table_settings import use_table_settings

from cpfill.context import SearchContext
from cpfill.engines import compiled
from cpfill.engines.base import EngineFallbackError
from cpfill.engines.table import TableEngine
from cpfill.engines.table.settings import DEFAULT_SETTINGS, RepairSettings, TableSettings
from cpfill.errors import InputError, OutOfTime
from cpfill.formats.wordlists.builtin import builtin_words
from cpfill.formats.wordlists.read import read_words
from cpfill.jobs import Fill, PlaceRule
from cpfill.model.compile import compile_model
from cpfill.model.lexicon import Lexicon
from cpfill.oracle.verify import find_violations
from cpfill.puzzle.grid import Grid
from cpfill.puzzle.words import WordList
from cpfill.search.driver import Search

# The tree search alone solves tiny puzzles, so these settings force the other code paths.
NUMPY = TableSettings(max_small_job_words=0, min_sweep_words=0)
COMPILED = replace(NUMPY, numba_work=0, max_enumerated_fills=1e-9)
METHODS = {
    "tree": DEFAULT_SETTINGS,
    "numpy": replace(NUMPY, max_slice_branches=50),
    "compiled": replace(
        COMPILED, min_packing_components=2, repair=RepairSettings(lookahead_work=0)
    ),
    "small_limits": replace(
        COMPILED,
        max_sweep_cells=4,
        max_restart_sweep_cells=4,
        max_region_cells=4,
        batch_size=1,
        flush_interval=3,
        tuning_share=5000,
        max_tuning_work=700,
        max_bitset_pairs=2,
        max_chunk_items=30,
        repair=RepairSettings(lookahead_work=0, width=1, max_cells=5),
    ),
}


@pytest.fixture(params=METHODS)
def method(request, monkeypatch):
    use_table_settings(monkeypatch, METHODS[request.param])
    if request.param == "numpy":
        monkeypatch.setattr(compiled, "is_loaded", lambda module: False)


def create_engine(puzzle, seed=0, context=None, **options):
    return TableEngine(compile_model(puzzle), context or SearchContext(), seed, **options)


def generate_words(letters, sizes, seed=0):
    """Generate `sizes[length]` random words of each length, with scores from 1 to 100."""
    rng = random.Random(seed)
    words = ("".join(rng.choices(letters, k=n)) for n, size in sizes.items() for _ in range(size))
    return WordList.of({word: rng.randint(1, 100) for word in words})


EASY_PUZZLE = Fill(
    Grid.of("...#... ...#... ....... ##...## ....... ...#... ...#..."),
    generate_words("ABCDEFGHIJKL", {3: 900, 7: 6000}),
)
# Almost certainly infeasible, and the proof takes a long time.
HARD_PUZZLE = Fill(Grid.empty(8, 8), generate_words("ABCDEFGH", {8: 20000}))


@settings(max_examples=100)
@given(fills)
def test_engine_matches_oracle(method, puzzle):
    expected = list(Search(puzzle, "backtrack").iter_boards())
    assert list_boards(puzzle, "table") == sorted(board.rows for board in expected)
    assert Search(puzzle, "table").count_boards() == len(expected)
    first = Search(puzzle, "table").find_board()
    assert first in expected if expected else first is None


@settings(max_examples=40)
@given(fills)
def test_improvement_reaches_optimal_score(method, puzzle):
    engine = create_engine(puzzle)
    found = [engine.model.build_board(solution) for solution in engine.iter_improving_solutions()]
    assert not any(find_violations(puzzle, board) for board in found)
    scores = [board.score or 0 for board in found]
    assert scores == sorted(set(scores))
    possible = sorted(board.score or 0 for board in Search(puzzle, "backtrack").iter_boards())
    assert scores[-1:] == possible[-1:]


@settings(max_examples=100)
@given(places.filter(lambda puzzle: puzzle.rule == PlaceRule.SLOTS))
def test_fill_ins_match_oracle(puzzle):
    assert list_boards(puzzle, "table") == list_boards(puzzle, "backtrack")


@settings(max_examples=25)
@given(fills)
def test_partitioning_a_cell_domain_partitions_the_count(method, puzzle):
    model = compile_model(puzzle)
    for cell in [slot.cells[-1] for slot in model.slots[:1]]:
        counts = []
        for half in (0b011, ~0b011):
            symbols = list(model.symbols)
            symbols[cell] &= half
            counts.append(
                TableEngine(
                    replace(model, symbols=tuple(symbols)), SearchContext()
                ).count_solutions()
            )
        assert sum(counts) == TableEngine(model, SearchContext()).count_solutions()


@pytest.mark.parametrize("options", [{}, {"allow_repeats": True}, {"max_shared": 2}])
def test_engine_matches_sat_on_larger_grids(method, options):
    puzzle = Fill(
        Grid.of("...# .... .... #..."), generate_words("ABCDE", {3: 25, 4: 80}), **options
    )
    expected = list_boards(puzzle, "sat")
    assert expected
    assert list_boards(puzzle, "table") == expected


def test_order_tuning_reduces_counting_work():
    scores = builtin_words().scores
    words = sorted((word for word in scores if len(word) == 5), key=lambda w: (-scores[w], w))
    puzzle = Fill(Grid.empty(5, 5), WordList.of(words[:2000]), allow_repeats=True)
    tuned = create_engine(puzzle, settings=TableSettings(numba_work=0))
    untuned = create_engine(puzzle, settings=TableSettings(numba_work=0, tuning_share=0))
    assert tuned.count_solutions() == untuned.count_solutions() > 0
    assert tuned._network.work < untuned._network.work * 0.8


def test_rebus_spellings_count_as_one_word(method):
    grid = Grid.of(["[AB]..", "###", "...", "###", ".[BA]."])
    puzzle = Fill(grid, WordList.of("ABAB ABAA ABBA BBAA AAA BBB"))
    assert len(list_boards(puzzle, "table")) == 14
    assert list_boards(puzzle, "table") == list_boards(puzzle, "backtrack")


@pytest.mark.parametrize("name", ["table", "sat"])
def test_cell_outside_region_cannot_hold_a_rebus(name):
    words = WordList.of("BB CAA BBC CBC BAA")
    puzzle = Fill(Grid.of([".-", "B#", ".[AA]"]), words, region=(0, 0, 0, 0))
    assert list_boards(puzzle, name) == [("BB", "B#", "C[AA]")]
    puzzle = replace(puzzle, region=(2, 0, 2, 0))
    assert list_boards(puzzle, name) == [("B-", "B#", "C[AA]")]  # only CAA could follow a C


def test_alphabet_with_hundreds_of_letters(method):
    letters = [chr(0x4E00 + number) for number in range(300)]
    puzzle = Fill(Grid.empty(2, 2), generate_words(letters, {2: 900}))
    follows = {first: {w[1] for w in puzzle.words.scores if w[0] == first} for first in letters}
    squares = [
        (a + b, c + d)
        for a in letters
        for b, c in product(follows[a], repeat=2)
        for d in follows[b] & follows[c]
        if len({a + b, c + d, a + c, b + d}) == 4
    ]
    assert squares
    assert list_boards(puzzle, "table") == sorted(squares)


def test_slot_longer_than_sweep_limit():
    short_sweeps = TableSettings(max_small_job_words=0, repair=RepairSettings(max_cells=2))
    engine = create_engine(
        Fill(Grid.empty(1, 3), WordList.of("CAT DOG")),
        context=SearchContext(10),
        settings=short_sweeps,
    )
    assert engine.find_first() in ([(0, "CAT")], [(0, "DOG")])


def test_seed_determines_fill():
    found = [tuple(create_engine(EASY_PUZZLE, seed).find_first()) for seed in (0, 1, 2, 3, 0)]
    assert found[0] == found[-1]
    assert len(set(found)) == 4


def test_enumeration_starts_with_first_fill():
    solutions = [
        tuple(solution) for solution in islice(create_engine(EASY_PUZZLE).iter_solutions(), 300)
    ]
    assert solutions[0] == tuple(create_engine(EASY_PUZZLE).find_first())
    assert len(set(solutions)) == 300


def test_fills_score_above_average_and_improve():
    engine = create_engine(EASY_PUZZLE)
    first, second = map(engine.model.build_board, islice(engine.iter_improving_solutions(), 2))
    assert 65 < first.score < second.score  # a random word scores 50 on average


@pytest.mark.parametrize("options", [{"max_shared": 3}, {"region": (0, 0, 2, 2)}])
def test_beam_search_satisfies_options(options):
    puzzle = replace(EASY_PUZZLE, **options)
    engine = create_engine(puzzle)
    assert not find_violations(puzzle, engine.model.build_board(engine.find_first()))


def test_candidates_are_propagated_and_sorted_by_score():
    words = WordList.of({"CAT": 40, "COW": 90, "CUB": 99, "TOE": 50, "WET": 50})
    assert create_engine(Fill(Grid.of("C.. ##. ##."), words)).get_candidates(0) == ["COW", "CAT"]
    assert create_engine(Fill(Grid.of("C.. ##. ##Z"), words)).get_candidates(0) == []


def test_failure_limit_raises_and_conflict_weights_mark_hard_region():
    grid = Grid.of(["........#..."] * 3 + ["........####"] * 5)
    words = WordList.of({**HARD_PUZZLE.words.scores, **EASY_PUZZLE.words.scores})
    engine = create_engine(Fill(grid, words))
    with pytest.raises(EngineFallbackError, match="after 2 beam failures"):
        engine.find_first(failure_limit=1)
    conflict_weights = engine.get_conflict_weights()
    assert max(conflict_weights) > 0
    assert all(cell % grid.width < 8 for cell, weight in enumerate(conflict_weights) if weight)


@pytest.mark.parametrize("query", [TableEngine.find_first, TableEngine.count_solutions])
def test_timeout_raises(query):
    with pytest.raises(OutOfTime):
        query(create_engine(HARD_PUZZLE, context=SearchContext(0.2)))


def test_optional_slots_are_unsupported():
    with pytest.raises(InputError, match="requires fixed slots"):
        list_boards(create_blackout("+3 CAT", "CAT"), "table")


def test_small_fill_does_not_import_numpy():
    program = """
import sys
from cpfill.search.driver import Fill, Search
from cpfill.puzzle.grid import Grid
from cpfill.puzzle.words import WordList
search = Search(Fill(Grid.of("... ##. ##."), WordList.of("CAT TOE COW")), "table")
print(search.count_boards(), search.find_board(improve=1).rows[0], "numpy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [
        b"1",
        b"CAT",
        b"False",
    ]


@pytest.mark.parametrize("letters", ["A", "ABC", "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789ЖÑ"])
def test_index_and_matrix_match_words(letters):
    lexicon = Lexicon(generate_words(letters, {3: 200}).scores)
    table = lexicon.get_table(3)
    assert table.scores == sorted(map(lexicon.scores.get, table.words), reverse=True)
    for position, (symbol, letter) in product(range(3), enumerate(lexicon.alphabet)):
        matching = [word for word in table.words if word[position] == letter]
        assert table.list_words(table.index[position][symbol]) == matching
    assert ["".join(lexicon.alphabet[s] for s in word) for word in table.matrix.T] == table.words


@needs_data
@pytest.mark.parametrize(("words", "counts"), [("words0", [1, 0, 0]), ("words1", [4, 4, 1])])
def test_course_grids_have_known_counts(words, counts):
    directory = DATA / "grids" / "course"
    word_list = read_words(directory / f"{words}.txt")
    grids = [(directory / f"structure{n}.txt").read_text().replace("_", ".") for n in range(3)]
    assert [
        Search(Fill(Grid.of(grid), word_list), "table").count_boards() for grid in grids
    ] == counts
