"""A single fill weighs its worst entries most, and avoids offensive entries and shared stems."""

import random
from itertools import pairwise

import pytest

import cpfill
from cpfill import Fill, Grid, InputError, WordList
from cpfill.engines.table.score_utility import ScoreUtility
from cpfill.formats.wordlists.personal import layer_personal_scores
from cpfill.model.lexicon import Lexicon

OFFENSIVE_WORDS = {"sluts": 90, "gypsymoth": 90, "slots": 50, "tigermoth": 50}
TWO_SLOTS = "-----#### ######### ---------"
# Two fills of a 3x3 grid: the first has the higher mean, and the second the better worst entries.
UNEVEN_WORDS = {"qaa": 100, "bcd": 100, "efg": 100, "qbe": 100, "acf": 10, "adg": 10}
EVEN_WORDS = dict.fromkeys(["qhh", "ijk", "lmn", "qil", "hjm", "hkn"], 65)


def list_words(board):
    return {entry.word for entry in board.entries}


@pytest.mark.parametrize("scale", [0.01, 1, 1000])
def test_utility_is_increasing_and_concave_on_any_scale(scale):
    scores = {f"W{score:03}": score * scale for score in range(0, 101, 5)}
    utility = ScoreUtility([Lexicon(scores).get_table(4)])
    gains = [high - low for low, high in pairwise(map(utility.evaluate, scores.values()))]
    assert all(first > second > 0 for first, second in pairwise(gains))


def test_first_fill_prefers_even_scores_and_improvement_raises_the_mean():
    rng = random.Random(0)  # enough other words for the beam search, none of which fits
    others = {"".join(rng.choices("rstuvwxyz", k=5)): rng.randint(30, 80) for _ in range(8000)}
    puzzle = Fill("Q--## ---## ---## ##### -----", UNEVEN_WORDS | EVEN_WORDS | others)
    assert all("QHH" in list_words(cpfill.solve(puzzle, seed=seed).board) for seed in range(3))
    assert "QAA" in list_words(cpfill.solve(puzzle, improve=30).board)


def test_repair_prefers_even_scores():
    words = {"cat": 50, "cow": 50, "hat": 100, "how": 10, "pat": 50, "pow": 50}
    revision = cpfill.revise("CAT O## W##", words, ban=["cat"])
    assert list_words(revision.board) == {"PAT", "POW"}


@pytest.mark.parametrize("improve", [0, 5])
def test_single_fill_has_no_offensive_entry(engine, improve):
    improve = 0 if engine == "backtrack" else improve
    result = cpfill.solve(Fill(TWO_SLOTS, OFFENSIVE_WORDS), engine=engine, improve=improve)
    assert list_words(result.board) == {"SLOTS", "TIGERMOTH"}


def test_topic_fill_has_no_offensive_entry():
    board = cpfill.solve(Fill(TWO_SLOTS, OFFENSIVE_WORDS, preferred=["apple"])).board
    assert list_words(board) == {"APPLE", "TIGERMOTH"}


def test_counts_and_listings_include_offensive_entries():
    puzzle = Fill(TWO_SLOTS, OFFENSIVE_WORDS)
    assert cpfill.count(puzzle) == len(list(cpfill.Solver().list(puzzle))) == 4


@pytest.mark.parametrize(
    "puzzle",
    [
        Fill("-----", OFFENSIVE_WORDS, allow_offensive=True),
        Fill("-----", OFFENSIVE_WORDS, required=["sluts"]),
        Fill("-----", layer_personal_scores(WordList.of(OFFENSIVE_WORDS), {"SLUTS": 90})),
        Fill("SLUTS", OFFENSIVE_WORDS),
    ],
)
def test_user_can_ask_for_an_offensive_entry(puzzle):
    assert cpfill.solve(puzzle, improve=5).board.rows == ("SLUTS",)


def test_personal_ban_is_no_request_for_an_offensive_entry():
    words = layer_personal_scores(WordList.of(OFFENSIVE_WORDS), {"SLUTS": 0})
    with pytest.raises(InputError, match="such as SLUTS"):
        cpfill.solve(Fill("--U--", words, min_score=0))


SQUARE_WORDS = ["fag", "ore", "wet", "fow", "are", "get"]  # one 3x3 fill, and its transpose


@pytest.mark.parametrize(
    "find_board",
    [
        lambda **options: cpfill.solve(Fill("--- --- ---", SQUARE_WORDS, **options)).board,
        lambda **options: (
            cpfill.solve(Fill("--- --- ---", SQUARE_WORDS, **options), improve=5).board
        ),
        lambda **options: (
            cpfill.revise("FOG ORE WET", SQUARE_WORDS, ban=["fog"], unlock=["all"], **options).board
        ),
        lambda **options: cpfill.match_templates(
            ["wet"], {"square": Grid.of("--- --- ---")}, fill=SQUARE_WORDS, **options
        )[0].boards[0],
    ],
    ids=["fill", "improve", "revise", "theme"],
)
def test_unavoidable_offensive_entry_names_the_option(find_board):
    with pytest.raises(InputError, match=r"such as FAG.*`allow_offensive`"):
        find_board()
    assert "FAG" in list_words(find_board(allow_offensive=True))


def test_design_needs_the_option_for_an_offensive_entry():
    rows = ["SLUTS", "ABCDE", "FGHIJ", "KMNOP", "QRVWX"]
    words = rows + ["".join(column) for column in zip(*rows, strict=True)]
    with pytest.raises(InputError, match=r"such as SLUTS.*`allow_offensive`"):
        cpfill.design([], words, size=5)
    assert "SLUTS" in list_words(cpfill.design([], words, size=5, allow_offensive=True).board)


def test_infeasible_fill_is_still_impossible():
    assert cpfill.solve(Fill("Z----", OFFENSIVE_WORDS), improve=5).status == "impossible"


@pytest.mark.parametrize("options", [{}, {"required": ["beertents"]}])
def test_single_fill_avoids_a_shared_word(options):
    words = {"beertents": 90, "beermug": 90, "teacups": 50}
    board = cpfill.solve(Fill("-------## ######### ---------", words, **options)).board
    assert list_words(board) == {"TEACUPS", "BEERTENTS"}


def test_unavoidable_shared_word_stays():
    board = cpfill.solve(Fill("---# #### ----", ["win", "iwin"])).board
    assert list_words(board) == {"WIN", "IWIN"}


def test_repair_adds_no_shared_word_or_offensive_entry():
    words = {"win": 50, "dogs": 50, "iwin": 90, "slut": 90, "cats": 40}
    assert cpfill.revise("WIN# #### DOGS", words, ban=["dogs"]).board.rows[2] == "CATS"
