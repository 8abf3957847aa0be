"""Grids with * (a cell that need not be filled) and {AE} (a choice of letters)."""

import re

import pytest
from support.commands import run_command
from support.puzzles import list_boards

import cpfill
from cpfill import Dialect, Fill, Grid, InputError, parse_crossword
from cpfill.oracle.verify import find_violations

WORDS = ["cat", "cot", "cut", "bat", "cow"]


@pytest.fixture(params=["auto", "table", "sat", "cpsat", "backtrack"])
def engine(request):
    return request.param


def test_a_slot_through_an_optional_cell_must_keep_a_word(engine):
    puzzle = Fill("--- #*# #*#", [*WORDS, "owl", "oak"])
    assert list_boards(puzzle, engine) == [("COT", "#-#", "#-#"), ("COW", "#-#", "#-#")]


def test_a_choice_takes_only_its_letters(engine):
    assert list_boards(Fill("-{uoz}T", WORDS), engine) == [("COT",), ("CUT",)]
    assert list_boards(Fill("-{Z}T", WORDS), engine) == []


def test_a_choice_restricts_a_slot_that_is_not_filled(engine):
    puzzle = Fill("--- {U}## *##", WORDS)
    assert [rows[0] for rows in list_boards(puzzle, engine)] == ["CAT", "COT", "COW", "CUT"]


def test_given_letters_beside_an_optional_cell_must_fit_a_word(engine):
    assert len(list_boards(Fill("--- ### B**", WORDS), engine)) == 5
    assert list_boards(Fill("--- ### Z**", WORDS), engine) == []


def test_optional_cells_are_equivalent_to_a_region(engine):
    words = ["ab", "ba", "bb", "abb", "bab", "bba"]
    in_region = list_boards(Fill("--- --- ---", words, region=(0, 0, 0, 0)), engine)
    assert in_region
    assert list_boards(Fill("--- -** -**", words), engine) == in_region


@pytest.mark.parametrize(("grid", "board"), [("-{OU}-", "CAT"), ("--- ##*", "CAT ##O")])
def test_the_verifier_checks_wildcards(grid, board):
    filled = Grid.of(board)
    assert find_violations(Fill(grid, [*WORDS, "to"]), cpfill.Board(filled.cells, filled.width))


def test_a_reason_shows_the_choice():
    assert "no word fits 1-Across, .{EI}." in cpfill.solve(Fill("-{EI}-", WORDS)).reason.message


@pytest.mark.parametrize(
    "text",
    [
        "{AE}B*\n..#\n",
        "{ae}B*\r\n..#",
        "{AE} B *\n. . #",
        "{AE},B,*\n,,#",
        "{AE}\tB\t*\n.\t.\t#",
        "|{AE}|B|*|\n|.|.|#|",
        "({AE})B(*)\n..#",
        "*Pets*\n{AE}B*\n..#",
    ],
)
def test_wildcards_are_read_in_every_layout(text):
    assert parse_crossword(text).grid == Grid.of("{AE}B* --#")


@pytest.mark.parametrize("title", ["*Pets*", "*Ox", "*** PETS ***", "{DRAFT}", "*PETS*", "A * B"])
def test_a_title_may_contain_wildcard_characters(title):
    rows = "....\n...#" if title == "A * B" else "...\n..#"
    assert parse_crossword(f"{title}\n{rows}").title == title


@pytest.mark.parametrize(
    ("text", "dialect", "rows"),
    [
        ("*..\n..*", Dialect(block="*"), "#-- --#"),
        ("#**\n**#", Dialect(open="*"), "#-- --#"),
        ("{.}\n...", Dialect(block="{}"), "#-# ---"),
        ("*..\n..*", Dialect(block="#"), "*-- --*"),
        ("! optional: *\n*..\n..*", Dialect(), "*-- --*"),
        ("[*][{A}]\n..", Dialect(), "[*][{A}] --"),
    ],
)
def test_markers_and_rebuses_take_precedence(text, dialect, rows):
    assert parse_crossword(text, dialect).grid == Grid.of(rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("...\n.*.\n...", ":2: * is ambiguous here: give `block` '*'"),
        ("*..\n.*.\n...", ":1: * is ambiguous here: give `block` '*'"),
        ("#**\nA**", ":1: * is ambiguous here: give `open` '*'"),
        ("...\n.{A.", ":2: '{' at column 2 is not a choice of letters"),
        ("...\n.{A-E}.", ":2: '{A-E}' at column 2 is not a choice of letters"),
        ("**A*\n*.#\n...", ":1: this row has 4 cells"),
    ],
)
def test_ambiguous_or_invalid_wildcards_are_errors(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_crossword(text)


def test_a_text_file_keeps_the_wildcards():
    crossword = cpfill.Crossword(Grid.of("*{AÑ}B C-*"))
    assert parse_crossword(cpfill.to_bytes(crossword, ".txt")) == crossword


@pytest.mark.parametrize("suffix", [".ipuz", ".puz", ".xd", ".svg", ".pdf"])
def test_other_formats_refuse_wildcards(suffix):
    with pytest.raises(InputError, match=r"wildcards: write \.txt"):
        cpfill.to_bytes(cpfill.Crossword(Grid.of("A{AE} --")), suffix)


@pytest.mark.parametrize(
    "arguments",
    [
        "place {} CAT",
        "theme CAT --templates {}",
        "design --start {}",
        "revise {} --improve 1",
        "check {}",
    ],
)
def test_other_jobs_refuse_wildcards(arguments, tmp_path):
    (path := tmp_path / "grid.txt").write_text("...\n.#*\n...")
    result = run_command(*(argument.format(path) for argument in arguments.split()))
    assert "does not support * at row 2, column 3" in result.err


def test_a_saved_fill_keeps_its_optional_cells_and_verifies(tmp_path):
    grid, words, output = (tmp_path / name for name in ("grid.txt", "words.txt", "out.txt"))
    grid.write_text("{BC}..\n*##\n*##")
    words.write_text("cat\n")
    run_command("fill", grid, "-w", words, "-o", output)
    assert str(cpfill.read_crossword(output).grid) == "CAT\n*##\n*##"
    assert "valid" in run_command("fill", grid, "-w", words, "--verify", output).out
    grid.write_text("{BC}..")
    run_command("fill", grid, "-w", words, "-o", tmp_path / "out.ipuz")
    assert str(cpfill.read_crossword(tmp_path / "out.ipuz").grid) == "CAT"
