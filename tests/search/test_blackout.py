"""The rules of a blackout on every engine, and known counts."""

import csv

import pytest
from support.commands import parse_boards, run_command
from support.paths import DATA, needs_data
from support.puzzles import create_blackout, list_boards

import cpfill

SQUARE = """
    +3 +3
    CAT
    OXO
    WXE
"""


def test_parallel_words_need_not_touch(engine):
    assert list_boards(create_blackout(SQUARE, "CAT COW TOE"), engine) == [
        ("C#T", "O#O", "W#E"),
        ("CAT", "##O", "##E"),
        ("CAT", "O##", "W##"),
    ]


def test_connected_boards_have_one_component(engine):
    assert len(list_boards(create_blackout(SQUARE, "CAT COW TOE", connected=True), engine)) == 2


def test_symmetric_boards_are_invariant_under_a_half_turn(engine):
    assert list_boards(create_blackout(SQUARE, "CAT COW TOE", symmetric=True), engine) == [
        ("C#T", "O#O", "W#E")
    ]


def test_no_word_appears_twice(engine):
    assert list_boards(create_blackout("+3 +3 CAT XXX CAT", "CAT"), engine) == []


def test_a_run_of_two_is_never_allowed(engine):
    assert list_boards(create_blackout("+2 AT", "AT"), engine) == []
    assert list_boards(create_blackout("+1 AT", "A AT"), engine) == []


def test_iteration_is_lazy(engine):
    rows = ["ABCXBCAXCABXACBXBACXCBA", "#" * 23] * 12
    words = [a + b + c for a in "ABCX" for b in "ABCX" for c in "ABCX"]
    board_iterator = cpfill.solutions(cpfill.Blackout(rows, [3] * 6, words), engine=engine)
    assert next(board_iterator) != next(board_iterator)


def load_known_counts():
    if not DATA.is_dir():
        return []
    with (DATA / "blackout/EXPECTED.tsv").open() as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    return [
        pytest.param(row, engine, id=f"{row['grid']}-{row['words']}-{engine}")
        for row in rows
        if row["boards"] != "?" and int(row["boards"]) <= 10_000
        for engine in ["sat", "cpsat", "backtrack"]
        if engine != "backtrack" or "course" in row["grid"]
    ]


@needs_data
@pytest.mark.parametrize(("row", "engine"), load_known_counts())
def test_known_counts(row, engine):
    grid, words = (
        DATA / "blackout" / row["grid"],
        cpfill.read_words(DATA / "blackout" / row["words"]),
    )
    for column, connected in ("boards", False), ("connected", True):
        puzzle = cpfill.Blackout.read(grid, words, connected=connected)
        assert cpfill.count(puzzle, engine=engine) == int(row[column])


@needs_data
@pytest.mark.parametrize(
    ("grid", "words", "output"),
    [
        ("blackout1", "blackout_dict1", "out_blackout1_all"),
        ("reverse_ell1", "reverse_ell_dict", "out_reverse_ell1"),
        ("reverse_ell2", "reverse_ell_dict", "out_reverse_ell2"),
        ("nyt_mini2", "nyt_mini1_dict", "out_nyt_mini2"),
    ],
)
def test_the_drop_in_prints_the_course_outputs(grid, words, output):
    grid, words, output = (DATA / f"blackout/course/{name}.txt" for name in (grid, words, output))
    result, expected = (
        run_command(words, grid, "all_solutions", "print_boards", dropin=True),
        output.read_text(),
    )
    assert result.status == 0
    assert result.out.splitlines()[0] == expected.splitlines()[0]
    assert sorted(parse_boards(result.out)) == sorted(parse_boards(expected))
