"""The score bound, branch and bound, and local search, against the oracle."""

import math
import random
from collections import deque
from dataclasses import replace
from itertools import islice, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.strategies import fills

from cpfill import Fill, Grid, WordList
from cpfill.context import SearchContext
from cpfill.engines.table.branch_and_bound import BranchAndBound, Incumbent
from cpfill.engines.table.complete import CompleteSearch
from cpfill.engines.table.local_search import LocalSearch
from cpfill.engines.table.network import ConstraintNetwork
from cpfill.engines.table.optimization import iter_score_bounds
from cpfill.engines.table.propagation import Domains
from cpfill.engines.table.settings import LocalSearchSettings, TableSettings
from cpfill.model.compile import compile_model
from cpfill.oracle.verify import find_violations
from cpfill.search.driver import Search

# The tree search alone solves tiny puzzles, so these settings force the other code paths.
SWEEP = TableSettings(max_small_job_words=0, min_sweep_words=0, numba_work=0, tuning_share=0)
METHODS = {
    "sweep": SWEEP,
    "components": replace(SWEEP, max_enumerated_fills=1e-9),
    "small_limits": replace(
        SWEEP, max_sweep_cells=4, batch_size=1, tuning_share=5000, max_tuning_work=700
    ),
}


def create_scored_fill(rng):
    """Create a puzzle with more fills than those of `fills`, and scores of any sign and size."""
    rows = rng.choice(["... ...", "..#... ..####", "..#..#..", "..# ... #..", "... #.# #.#"])
    scale, offset = rng.choice([(3, 0), (100, 0), (100, -70), (10**8, 0)])
    words = ("".join(word) for length in (2, 3) for word in product("ABC", repeat=length))
    scores = {
        word: offset + rng.randint(1, scale) for word in words if rng.random() < 1.4 / len(word)
    }
    return Fill(
        Grid.of(rows),
        WordList.of(scores),
        min_score=-100,
        allow_repeats=rng.random() < 0.2,
        max_shared=rng.choice([None, None, 2]),
        region=rng.choice([None, None, None, (0, 0, 0, 0)]),
    )


scored_fills = st.one_of(fills, st.randoms(use_true_random=True).map(create_scored_fill))


def create_search(puzzle, table_settings=SWEEP):
    """Return the complete search of `puzzle`, or None if propagation leaves nothing to choose."""
    network = ConstraintNetwork(compile_model(puzzle), SearchContext(), table_settings)
    root = Domains.create_root(network)
    return CompleteSearch(root, random.Random(0)) if root and network.entry_count else None


def list_scores(puzzle):
    return [board.score for board in Search(puzzle, "backtrack").iter_boards()]


def build_board(search, fill):
    return search.network.model.build_board(search.network.to_solution(fill))


def create_incumbent(search):
    return Incumbent(search.network, list(range(search.network.entry_count)))


@settings(max_examples=100)
@given(scored_fills)
def test_no_fill_exceeds_the_bound(puzzle):
    if search := create_search(puzzle):
        deque(iter_score_bounds(search.root), 0)
        best_score = max(list_scores(puzzle), default=-math.inf)
        assert best_score <= search.network.context.score_bound < math.inf
        assert best_score <= search.network.model.compute_score_bound()


def test_bound_is_tight_without_cycles():
    words = {"ABC": 90, "BCA": 70, "CDD": 10, "ADA": 20, "BBBB": 100, "CAAA": 5, "ACCC": 30}
    search = create_search(Fill(Grid.of("... ##. ##. ##."), WordList.of(words)))
    deque(iter_score_bounds(search.root), 0)
    assert search.network.context.score_bound == (70 + 30) / 2


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=50)
@given(scored_fills, st.booleans())
def test_branch_and_bound_finds_the_best_fill(method, puzzle, has_tight_threshold):
    if search := create_search(puzzle, METHODS[method]):
        incumbent, best_score = create_incumbent(search), max(list_scores(puzzle), default=None)
        if has_tight_threshold and best_score is not None:
            incumbent.score = round(best_score * search.network.entry_count) - 1
        deque(BranchAndBound(search).iter_steps(search.root, incumbent), 0)
        board = build_board(search, incumbent.fill) if incumbent.fill else None
        assert (board and board.score) == best_score
        assert not (board and find_violations(puzzle, board))


@settings(max_examples=40)
@given(scored_fills)
def test_local_search_keeps_every_rule(puzzle):
    search = create_search(puzzle)
    if search and search.root.get_open_entries() and (board := Search(puzzle).find_board()):
        incumbent, model = create_incumbent(search), search.network.model
        grid = model.grid.with_cells(board.cells)
        words = [model.lexicon.encode(grid.get_text(slot.cells)) for slot in model.slots]
        incumbent.offer_fill(search.network.to_ranks(list(enumerate(words))))
        for _ in islice(LocalSearch(search).iter_moves(incumbent), 5):
            assert not find_violations(puzzle, build_board(search, incumbent.fill))


@pytest.mark.parametrize(("temperature", "expected"), [(0, 60), (5, 90)])
def test_annealing_leaves_a_local_optimum(temperature, expected):
    # A move changes the two entries of one cell, so it cannot go from one ring of words to the
    # other without passing through the words that score 1.
    rings = {60: "ABC CDE AFG GHE", 90: "IJK KLM INO OPM", 1: "IQC IRG CSM GTM KUE OVE AWK AXO"}
    words = WordList.of({word: score for score, ring in rings.items() for word in ring.split()})
    local_settings = LocalSearchSettings(
        temperature, full_refill_count=0, radius_range=(0, 0), band_probability=0
    )
    puzzle = Fill(Grid.of("... .#. ..."), words)
    search = create_search(puzzle, replace(SWEEP, local_search=local_settings))
    incumbent = create_incumbent(search)
    incumbent.offer_fill(search.network.to_ranks(list(enumerate(["ABC", "AFG", "CDE", "GHE"]))))
    deque(islice(LocalSearch(search).iter_moves(incumbent), 300), 0)
    assert build_board(search, incumbent.fill).score == expected


@pytest.mark.parametrize(
    ("rows", "allow_repeats", "expected"),
    [("... ### ### ....", False, 75), ("ATE ### ### ....", False, 60), ("... ### ....", True, 90)],
)
def test_annealing_avoids_same_lemma_words(rows, allow_repeats, expected):
    words = {"ATE": 90, "EATS": 90, "DOGS": 60, "OWL": 50, "HEN": 10, "CATS": 10}
    grid = Grid.of([row.ljust(4, "#") for row in rows.split()])
    search = create_search(Fill(grid, WordList.of(words), allow_repeats=allow_repeats))
    incumbent = create_incumbent(search)
    first_words = ["HEN", "CATS"][-search.network.entry_count :]
    incumbent.offer_fill(search.network.to_ranks(list(enumerate(first_words))))
    deque(islice(LocalSearch(search).iter_moves(incumbent), 100), 0)
    assert build_board(search, incumbent.fill).score == expected
