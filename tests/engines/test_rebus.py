"""A rebus that the grid gives matches the plain word, in every job and every engine."""

import random

import pytest
from support.puzzles import list_boards

import cpfill
from cpfill import Blackout, Grid, Place, Status, Theme
from cpfill.puzzle.letters import expand_rebuses
from cpfill.search.driver import Search

ENGINES = ["auto", "sat", "cpsat", "backtrack"]
GRID = "-----[HEART] ######"
BOARD = ("SWEET[HEART]", "######")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "puzzle",
    [
        Blackout("SWEET[HEART] XXXXXX", [6], ["sweetheart"], required=["sweetheart"]),
        Place(GRID, ["sweetheart"], "free"),
        Place(GRID, ["sweetheart"], "slots"),
        Place(GRID, ["sweetheart"], "crisscross"),
        Theme(GRID, ["sweetheart"]),
    ],
    ids=["blackout", "free", "slots", "crisscross", "theme"],
)
def test_rebus_matches_plain_word(puzzle, engine):
    assert list_boards(puzzle, engine) == [BOARD]


@pytest.mark.parametrize("engine", ENGINES)
def test_plain_word_writes_no_rebus_into_an_open_cell(engine):
    puzzle = Place("--[AR] ### ---", ["star"], "free")
    assert list_boards(puzzle, engine) == [("ST[AR]", "###", "---")]


def test_theme_fill_runs_through_a_rebus():
    [match] = cpfill.match_templates(["star"], {"one": "--[AR] ##- ##-"}, fill=["arch"])
    assert match.board.rows == ("ST[AR]", "##C", "##H")


@pytest.mark.parametrize("rule", ["free", "crisscross"])
def test_partial_placement_counts_a_word_through_a_rebus(rule):
    result = cpfill.Solver().place_most(Place(GRID, ["sweetheart", "caterpillar"], rule))
    assert (result.board.rows, result.left_out) == (BOARD, ("CATERPILLAR",))


def test_one_letter_rebus_matches_in_a_fill():
    assert list_boards(cpfill.Fill("-[A]-", ["cat"]), "auto") == [("C[A]T",)]


def create_case(seed, job):
    """A grid with rebuses, and words read from one way to complete it, mostly in plain form."""
    rng = random.Random(seed)
    height, width = rng.randint(2, 3), rng.randint(3, 4)
    symbols, weights = ["A", "B", "[AB]", "[BA]", "[A]", "#"], [5, 5, 2, 1, 0.3, 2]
    answer = Grid(height, width, tuple(rng.choices(symbols, weights, k=height * width)))
    given_probability = {"#": 1, "[": 0.9, "A": 0.05, "B": 0.05}
    grid = answer.with_cells(
        cell if rng.random() < given_probability[cell[0]] else "-" for cell in answer.cells
    )
    lines = list(answer.slots) or [(0, 1)]
    if job != "slots":
        lines = rng.sample(lines, min(len(lines), rng.randint(1, 4 if job == "theme" else 3)))
    words = [answer.get_text(line).replace("#", "A") for line in lines]
    words = [expand_rebuses(word) if rng.random() < 0.85 else word for word in words]
    if job == "blackout":
        return Blackout(answer, [max(3, len(line)) for line in lines[:2]], words)
    if job == "theme":
        return Theme(grid, words, rng.random() < 0.2, rng.random() < 0.2)
    return Place(grid, words, job)


@pytest.mark.parametrize(
    ("job", "engines"),
    [
        ("blackout", ["diagram"]),
        ("free", []),
        ("slots", ["table"]),
        ("crisscross", []),
        ("theme", ["arrange"]),
    ],
)
def test_engines_agree_with_oracle(job, engines):
    rebus_case_count = 0
    for seed in range(60):
        puzzle = create_case(seed, job)
        expected = list_boards(puzzle, "backtrack")
        for engine in ["auto", "sat", *engines]:
            assert list_boards(puzzle, engine) == expected, (seed, engine)
        result = cpfill.solve(puzzle)
        assert result.status == (Status.SOLVED if expected else Status.IMPOSSIBLE), seed
        entries = result.board.entries if expected else ()
        rebus_case_count += any(entry.word not in puzzle.words for entry in entries)
    assert rebus_case_count >= 5


@pytest.mark.parametrize("engine", ["arrange", "sat"])
def test_arrangements_rank_as_in_oracle(engine):
    for seed in range(100):
        puzzle = create_case(seed, "theme")
        expected = list(Search(puzzle, "backtrack").iter_ranked_boards())
        assert list(Search(puzzle, engine).iter_ranked_boards()) == expected, seed
        # With the minimum work limit, `arrange` uses its matching and annealing searches.
        assert bool(Search(puzzle, engine).find_arrangement(1).board) == bool(expected), seed


def test_theme_word_order_does_not_affect_solvability():
    for seed in range(100):
        puzzle = create_case(seed, "theme")
        forward, backward = (
            list_boards(Theme(puzzle.grid, words, puzzle.symmetric), "auto")
            for words in (puzzle.words, puzzle.words[::-1])
        )
        assert forward == backward, seed
