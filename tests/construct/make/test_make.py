"""Generated puzzles have one solution, checked by the backtracker or, if large, the diagram."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from support.commands import parse_boards, run_command
from support.puzzles import list_boards

import cpfill
from cpfill import make
from cpfill.engines.satsolver import SatSolver
from cpfill.formats.wordlists.builtin import COMMON_SCORE
from cpfill.formats.wordlists.offensive import load_flagged_words
from cpfill.oracle.queries import list_lines

FRUIT = ["apple", "pear", "grape", "peach", "melon", "lemon", "mango", "plum"]


def generate_word_list(alphabet, count, max_length=6):
    rng = Random(count)
    words = ("".join(rng.choices(alphabet, k=rng.randint(3, max_length))) for _ in range(count))
    return cpfill.WordList.of(words)


def assert_valid_puzzle(made, entries, decoys, engine, **constraints):
    puzzle, grid = made.puzzle, made.puzzle.grid
    assert not puzzle.connected and not puzzle.symmetric
    assert len(puzzle.lengths) == entries
    assert list_boards(puzzle, engine) == [made.answer.rows]
    constrained_puzzle = cpfill.Blackout(grid, puzzle.lengths, puzzle.words, **constraints)
    assert cpfill.verify(constrained_puzzle, made.answer) == []
    decoy_words = {decoy.word for decoy in made.decoys}
    assert len(decoy_words - {entry.word for entry in made.answer.entries}) >= decoys
    for decoy in made.decoys:
        line = decoy.get_line(grid.width)
        assert grid.get_text(line) == decoy.word
        assert decoy.word in puzzle.words
        assert any(made.answer.cells[cell] == "#" for cell in line)


@settings(max_examples=40)
@given(st.randoms(use_true_random=True))
def test_small_puzzles_are_unique_by_the_backtracker(rng):
    alphabet = rng.choice(["ABCDE", "АБВГДЕЖ", ["A", "Q\u0303", "Ñ", "E", "S"]])
    words = generate_word_list(alphabet, rng.choice([40, 150]))
    constraints = {"connected": rng.random() < 0.4, "symmetric": rng.random() < 0.4}
    size = rng.randint(5, 7), rng.choice([5, 7])
    entries, decoys = rng.randint(3, 4), rng.randint(0, 3)
    include = [rng.choice([word for word in words.ordered_words if len(word) < 6])]
    try:
        made = make(
            include, words, size=size, entries=entries, decoys=decoys, seed=1, **constraints
        )
    except cpfill.InputError:
        reject()
    assert_valid_puzzle(made, entries, decoys, "backtrack", **constraints)
    assert include[0] in {entry.word for entry in made.answer.entries}


@pytest.mark.parametrize(
    ("size", "entries", "decoys", "constraints"),
    [
        ((15, 15), 22, 20, {}),
        ((15, 15), 21, 20, {"connected": True, "symmetric": True}),
        ((12, 14), 16, 10, {"connected": True, "symmetric": True}),
        ((30, 30), 90, 120, {"connected": True}),
    ],
)
def test_large_puzzles_are_unique_by_the_diagram(size, entries, decoys, constraints):
    made = make(FRUIT[:3], size=size, entries=entries, decoys=decoys, seed=3, **constraints)
    assert_valid_puzzle(made, entries, decoys, "diagram", **constraints)
    assert {"APPLE", "PEAR", "GRAPE"} < {entry.word for entry in made.answer.entries}
    sampled_entries = [
        entry for entry in made.answer.entries + made.decoys if entry.word.lower() not in FRUIT
    ]
    assert min(entry.score for entry in sampled_entries) >= COMMON_SCORE


def test_undecided_search_does_not_prove_uniqueness(monkeypatch):
    monkeypatch.setattr(SatSolver, "solve_limited", lambda *_, **__: None)
    with pytest.raises(cpfill.InputError, match="found no filler"):
        make(words=generate_word_list("ABCDE", 150), size=(20, 20), entries=4, seed=1)


def test_filler_is_inoffensive_and_follows_letter_frequencies():
    made = make(size=(40, 40), entries=10, seed=2)
    grid, entry_cells = made.puzzle.grid, [set(entry.get_line(40)) for entry in made.answer.entries]
    for length in (3, 4, 5):
        for line in list_lines(grid, length):
            if grid.get_text(line) in load_flagged_words():
                assert any(set(line) <= cells for cells in entry_cells)
    letters = Counter(grid.cells)
    assert letters["E"] > 5 * max(letters["Q"], letters["Z"])


def test_every_word_of_a_short_list_can_be_used():
    made = make(words=FRUIT, size=(12, 12), entries=6, decoys=2, connected=True, seed=1)
    assert_valid_puzzle(made, 6, 2, "diagram", connected=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"include": ["ox"]}, "must have 3 to 15 letters in a 15x15 blackout, but OX has 2"),
        (
            {"include": ["apple"], "size": (4, 4)},
            "3 to 4 letters in a 4x4 blackout, but APPLE has 5",
        ),
        ({"include": ["kiwi"]}, "lacks KIWI"),
        ({"include": FRUIT, "entries": 2}, "`entries` must be >= 8, the number of required"),
        ({"size": (5, 5), "entries": 11}, "5x5 is too small"),
        ({"size": (51, 51)}, "longer side of `size` must be 3 to 50, got 51x51"),
        ({"entries": 0}, "`entries` must be >= 1, got 0"),
        ({"entries": 2, "decoys": -1}, "`decoys` must be >= 0, got -1"),
        ({"size": (8, 8), "entries": 3, "symmetric": True}, "`entries` must be even"),
        ({"entries": 5, "decoys": 5}, "need 10 words, but the word list has only 8"),
        ({"size": (5, 5), "entries": 8}, "could not place 8 entries in 5x5"),
    ],
)
def test_infeasible_request_is_rejected(options, message):
    with pytest.raises(cpfill.InputError, match=message):
        make(words=FRUIT, seed=1, **options)


@pytest.fixture
def make_arguments(tmp_path):
    (tmp_path / "fruit.txt").write_text("\n".join(FRUIT))
    return ["make", "melon", "-w", tmp_path / "fruit.txt", "--size", "9x9", "--entries", 4]


def test_printed_puzzle_is_unique_and_reproducible(make_arguments, tmp_path):
    first = run_command(*make_arguments)
    seed = first.err.split()[-1]
    assert first.status == 0
    assert first.out.startswith(f"!One_solution,_with_the_words_of_fruit.txt._Seed_{seed}.\n")
    assert run_command(*make_arguments, "--seed", seed, "-o", tmp_path / "puzzle.txt").out == ""
    assert (tmp_path / "puzzle.txt").read_text() == first.out
    solved = run_command(
        "solve", tmp_path / "puzzle.txt", "-w", tmp_path / "fruit.txt", "--mode", "all"
    )
    assert len(parse_boards(solved.out)) == 1
    assert (
        run_command(*make_arguments, "--seed", 1).out
        != run_command(*make_arguments, "--seed", 2).out
    )


def test_worksheet_gets_a_separate_answer_file(make_arguments, tmp_path):
    assert run_command(*make_arguments, "--seed", 1, "-o", tmp_path / "sheet.svg").status == 0
    assert "fruit.txt" not in (tmp_path / "sheet.svg").read_text()
    assert (tmp_path / "sheet-answer.svg").exists()


def test_failed_command_writes_no_file(make_arguments, tmp_path):
    assert run_command(*make_arguments, "-o", tmp_path / "fruit.txt").status == 2
    assert (tmp_path / "fruit.txt").read_text().split() == FRUIT
    assert run_command(*make_arguments, "-o", tmp_path / "puzzle.puz").status == 2
    assert run_command(*make_arguments, "--time-limit", 0, "-o", tmp_path / "late.txt").status == 3
    assert [path.name for path in tmp_path.iterdir()] == ["fruit.txt"]


def test_answer_and_decoys_are_fit_for_a_classroom():
    unfit_words = ["LYNCHED", "TOPLESS", "BEERMUG", "SHOOTERS", "GYPSYMOTH", "SLUTS", "VODKA"]
    rng = Random(0)
    other_words = ["".join(rng.choices("BCDFGHJKLMNPQRSTVWXZ", k=3)) for _ in range(1200)]
    for seed in range(3):
        made = cpfill.make(words=unfit_words + other_words, size=12, entries=4, decoys=6, seed=seed)
        assert {len(entry.word) for entry in (*made.answer.entries, *made.decoys)} == {3}


def test_short_list_keeps_its_subject_but_not_offensive_words():
    made = cpfill.make(words=["SLAVERY", "SLUTS", "RIFLE"], size=9, entries=2)
    assert {entry.word for entry in made.answer.entries} == {"SLAVERY", "RIFLE"}
