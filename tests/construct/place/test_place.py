"""The placement rules on every engine, and `cpfill place`."""

import json

import pytest
from support.commands import parse_boards, run_command
from support.paths import DATA, needs_data
from support.puzzles import list_boards

import cpfill

FRUIT = cpfill.Place(
    """
    ---#--
    ------
    -#--#-
    ------
    ---#--
    """,
    ["apple", "pear", "grape", "peach"],
)
PLANETS = [
    "mercury",
    "venus",
    "earth",
    "mars",
    "jupiter",
    "saturn",
    "uranus",
    "neptune",
    "comet",
    "meteor",
]


def test_the_backtracker_takes_words_in_order_and_cells_row_by_row():
    first = cpfill.solve(FRUIT, engine="backtrack").board
    assert first.rows == ("A-P#--", "PPEACH", "P#A-#-", "LGRAPE", "E--#--")


def test_two_solutions_with_one_board_count_once(engine):
    assert FRUIT.rule == "free"
    assert len(set(list_boards(FRUIT, engine))) == cpfill.count(FRUIT, engine=engine) == 19


def test_a_free_word_may_lie_inside_another(engine):
    assert list_boards(cpfill.Place(["----"], ["cart", "art", "art"], "free"), engine) == [
        ("CART",)
    ]


def test_a_word_listed_twice_fills_two_slots(engine):
    puzzle = cpfill.Place("--- -## -##", ["121", "121"])
    assert (puzzle.rule, list_boards(puzzle, engine)) == ("slots", [("121", "2##", "1##")])


def test_shifted_crisscrosses_are_distinct_boards(engine):
    assert cpfill.count(cpfill.Place.empty(["ab", "bc"], (2, 3)), engine=engine) == 4


def test_every_given_letter_of_a_crisscross_lies_in_a_run(engine):
    assert list_boards(cpfill.Place("--- --- --Z", ["ab"], "crisscross"), engine) == []


def test_a_first_crisscross_is_compact_and_repeatable():
    puzzle = cpfill.Place.empty(PLANETS)
    result = cpfill.solve(puzzle)
    assert result.engine == "weave"
    assert result.board.width <= 12
    assert result.board.crossings >= len(PLANETS)  # a spanning tree would have one fewer
    assert cpfill.solve(puzzle).board == result.board != cpfill.solve(puzzle, seed=1).board


def test_weave_crosses_words_that_meet_only_in_their_middles():
    assert cpfill.solve(cpfill.Place.empty(["bad", "ham"], (7, 7)), engine="weave").board


def test_weave_builds_around_given_letters():
    rows = ["-" * 13] * 6 + ["---JUPITER---"] + ["-" * 13] * 6
    board = cpfill.solve(cpfill.Place(rows, PLANETS, "crisscross"), engine="weave").board
    assert ("JUPITER", 6, 3, "across") in [entry[:4] for entry in board.entries]


def test_improving_never_gives_a_worse_board():
    puzzle = cpfill.Place.empty(PLANETS, (13, 13))
    assert cpfill.solve(puzzle, improve=0.3).board.crossings >= cpfill.solve(puzzle).board.crossings


def test_the_command_names_the_rule_and_size_that_it_chose(tmp_path):
    (tmp_path / "words.txt").write_text("\n".join(PLANETS))
    result = run_command("place", "-w", tmp_path / "words.txt", "--format", "json")
    assert "--rule crisscross" in result.err
    assert "--size" in result.err
    [board] = json.loads(result.out)["solutions"]
    assert sorted(entry["word"].lower() for entry in board["entries"]) == sorted(PLANETS)


def test_contest_file_supplies_its_own_words(tmp_path):
    (tmp_path / "grid.txt").write_text("---+\n-+++\n-+++\n-+++\nCOLD;CAT\n")
    assert parse_boards(run_command("place", tmp_path / "grid.txt").out) == [
        ("CAT#", "O###", "L###", "D###")
    ]


def test_mistyped_fill_in_does_not_fall_back_to_the_free_rule(tmp_path):
    (tmp_path / "grid.txt").write_text("___\n_#_\n___\n")
    result = run_command("place", tmp_path / "grid.txt", "cat", "cow", "toe", "woes")
    assert result.status == 2
    assert "4 letters: 0 slots but 1 word" in result.err
    assert "--rule free" in result.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--size 5x5 a cat", "A has one letter"),
        ("--size 5x5", "no words"),
        ("--size 5by5 cat", "ROWSxCOLUMNS"),
        ("--size 900x900 cat", "1 to 200"),
        ("--size 5x5 c@t", "cannot be a word"),
        ("--size auto --rule slots cat", "requires a grid"),
        ("--size 5x5 words.txt", "is a file name"),
        ("cat cow", "--size auto"),
    ],
)
def test_invalid_arguments_exit_with_status_2(arguments, message):
    result = run_command("place", *arguments.split())
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize(
    ("rule", "rows", "expected_message"),
    [
        ("free", "CAT --- ---", "COW is not on the board"),
        ("free", "CAT O-- W-Z", "row 3, column 3: Z belongs to no word"),
        ("free", "CAT COW CAT", "written twice"),
        ("crisscross", "CAT --- COW", "COW (across) is not connected"),
        ("crisscross", "CAT OO- W--", "row 1, column 2: AO (down) is not one of the words"),
        ("slots", "CAT O-- W--", "is not filled"),
    ],
)
def test_the_verifier_names_the_broken_rule(rule, rows, expected_message):
    found = cpfill.verify(cpfill.Place("--- --- ---", ["cat", "cow"], rule), rows)
    assert any(expected_message in violation for violation in found)


@needs_data
@pytest.mark.parametrize("engine", ["auto", "sat", "cpsat"])
@pytest.mark.parametrize("number", range(1, 7))
def test_known_fill_ins(number, engine):
    directory = DATA / "fillin"
    found = list_boards(
        cpfill.Place.read(directory / f"puzzle{number}", directory / f"words{number}"), engine
    )
    filled = sorted(
        tuple(path.read_text().upper().split()) for path in directory.glob(f"filled{number}*")
    )
    assert found == filled
