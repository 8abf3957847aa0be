"""Same-lemma words are removed from a single fill, and from all boards under `distinct_roots`."""

from pathlib import Path

import pytest
from support.puzzles import list_boards

import cpfill
from cpfill import Fill, InputError
from cpfill.cache import load_or_build_table
from cpfill.construct.fill.postprocess import improve_fill, postprocess_fill
from cpfill.formats.wordlists.builtin import builtin_words
from cpfill.puzzle.lemmas import find_same_lemma_pairs
from cpfill.search.driver import Search

DISJOINT_SLOTS = "---# #### ----"
WORDS = {"ate": 90, "eats": 90, "dog": 50, "dogs": 60}


@pytest.mark.parametrize(
    "words",
    [
        *("EAT ATE", "EATS ATE", "NEEDS NEEDED", "OREO OREOS", "SAW SEEN", "CATS [CAT]"),
        *("RATING RATED", "ENDING ENDS", "SITTING SAT", "GONE WENT", "LIVES LIFE", "LIVES LIVED"),
    ],
)
def test_inflections_share_a_lemma(words):
    assert len(find_same_lemma_pairs(words.split())) == 1


@pytest.mark.parametrize(
    "words",
    [
        *("STARS STARES", "NEW NEWS", "ARC ARCADE", "SAWS SEEN", "AT AT"),
        *("THING THE", "HERRING HER", "WAN WANT", "ASIS ASI", "DON DOES"),
    ],
)
def test_similar_spellings_do_not_share_a_lemma(words):
    assert find_same_lemma_pairs(words.split()) == []


@pytest.mark.parametrize("improve", [0, 5])
def test_single_fill_has_no_same_lemma_words(improve):
    board = cpfill.solve(Fill(DISJOINT_SLOTS, WORDS), improve=improve).board
    assert {entry.word for entry in board.entries} in ({"ATE", "DOGS"}, {"DOG", "EATS"})
    assert not improve or board.score == 75


@pytest.mark.parametrize(
    ("word", "other_score", "expected"),
    [("IWIN", 50, "IWIN"), ("IWIN", 90, "CATS"), ("WINS", 50, "CATS")],
)
def test_improved_fill_loses_score_only_for_a_lemma(word, other_score, expected):
    puzzle = Fill(DISJOINT_SLOTS, {"WIN": 90, word: 90, "CATS": other_score})
    search = Search(puzzle)
    [board] = (board for board in search.iter_boards() if board.rows[2] == word)
    search.bound = 90  # as after an improvement that ended without a proof
    assert postprocess_fill(search, board, replace_low_scores=False).rows[2] == expected


@pytest.mark.parametrize(
    ("optimized_word", "expected"), [("BIRD", "BIRD"), ("FISH", "DOGS"), ("EATS", "DOGS")]
)
def test_improved_fill_is_never_worse_than_the_baseline(
    optimized_word, expected, monkeypatch, caplog
):
    search = Search(Fill("ATE# #### ----", {"EATS": 90, "BIRD": 70, "DOGS": 60, "FISH": 50}))
    boards = {board.rows[2]: board for board in search.iter_boards()}

    def find_board_at_deadline(optimizer, _seconds):
        optimizer.context.deadline = 0  # no time remains for a lemma repair
        return boards[optimized_word]

    monkeypatch.setattr(Search, "find_board", find_board_at_deadline)
    assert improve_fill(search, boards["DOGS"], 1).rows[2] == expected
    assert "two forms" not in caplog.text


@pytest.mark.parametrize("seed", range(3))
def test_short_improvement_scores_at_least_the_plain_fill(seed):
    puzzle = Fill("##---## #-----# ------- ------- ------- #-----# ##---##", builtin_words())
    plain, improved = (cpfill.solve(puzzle, improve=s, seed=seed).board for s in (0, 0.001))
    assert improved.score >= plain.score


def test_single_fill_avoids_the_lemma_of_a_given_entry():
    assert cpfill.solve(Fill("ATE# #### ----", WORDS)).board.rows[2] == "DOGS"


def test_unavoidable_same_lemma_words_are_logged(caplog):
    assert cpfill.solve(Fill(DISJOINT_SLOTS, ["ate", "eats"])).board.rows == (
        "ATE#",
        "####",
        "EATS",
    )
    assert "as every fill has some: ATE/EATS" in caplog.text


def test_counts_change_only_under_the_rule(engine):
    assert cpfill.count(Fill(DISJOINT_SLOTS, WORDS), engine=engine) == 4
    assert list_boards(Fill(DISJOINT_SLOTS, WORDS, distinct_roots=True), engine) == [
        ("ATE#", "####", "DOGS"),
        ("DOG#", "####", "EATS"),
    ]


def test_distinct_roots_is_verified_and_named_in_the_reason():
    puzzle = Fill(DISJOINT_SLOTS, ["ate", "eats"], distinct_roots=True)
    assert "forms of one word" in cpfill.verify(puzzle, "ATE# #### EATS")[0]
    assert "there is a solution without `distinct_roots`" in cpfill.solve(puzzle).reason.message
    with pytest.raises(InputError, match="mutually exclusive"):
        Fill(DISJOINT_SLOTS, WORDS, distinct_roots=True, allow_repeats=True)


def test_cached_table_is_rebuilt_if_stale_corrupt_or_unwritable(tmp_path, monkeypatch):
    directory, source, built = tmp_path / "cache", tmp_path / "source", []
    monkeypatch.setattr("cpfill.cache.user_cache_path", lambda *_, **__: directory)

    def load_table(text):
        source.write_text(text)
        return load_or_build_table("test", [source], lambda: built.append(text) or {"text": text})

    assert [load_table("a"), load_table("a"), load_table("b")] == [
        {"text": "a"},
        {"text": "a"},
        {"text": "b"},
    ]
    corruptions = [lambda _: "", lambda _: "[]", lambda text: text.replace("text", "next")]
    for corrupt in corruptions:
        for file in directory.iterdir():
            file.write_text(corrupt(file.read_text()))
        assert load_table("a") == {"text": "a"}
    monkeypatch.chdir(tmp_path)
    for directory in (source / "no folder", Path("~/no home")):  # noqa: B007
        assert load_table("a") == {"text": "a"}
    assert built == ["a", "b", "a", "a", "a", "a", "a"] and not Path("~").exists()


def test_low_scores_are_not_replaced_if_the_list_uses_another_scale(monkeypatch):
    searched = []
    monkeypatch.setattr(
        "cpfill.engines.table.TableEngine.replace_low_scoring_words",
        lambda _, fill, below: searched.append(1) or fill,
    )
    cpfill.solve(Fill(DISJOINT_SLOTS, {"cat": 3, "dogs": 5}))
    assert not searched
    cpfill.solve(Fill(DISJOINT_SLOTS, {"cat": 3, "dogs": 50}))
    assert searched
