"""Another solver's output may echo the input puzzle before its solutions."""

import pytest

import cpfill

INPUT_GRID, ANSWER, COUNT = "---\n", "CAT\n", "Number of solution(s): "


def check_output_text(tmp_path, puzzle, text):
    (tmp_path / "out.txt").write_text(text, encoding="utf-8")
    return cpfill.check_output(puzzle, tmp_path / "out.txt", every=True)


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        (f"Before:\n{INPUT_GRID}After it:\n{ANSWER}", True),
        (f"Board:\n{INPUT_GRID}{COUNT}1\nBoard:\n{ANSWER}", True),
        (f"{INPUT_GRID}{COUNT}1", True),
        (f"{INPUT_GRID}{COUNT}0", False),
        (f"{COUNT}1\nBoard:\n{INPUT_GRID}", False),
        (f"Before:\n{INPUT_GRID}After it:\n{INPUT_GRID}", False),
        (INPUT_GRID, False),
    ],
)
def test_echoed_input_is_skipped_and_not_counted_as_solution(tmp_path, text, is_valid):
    puzzle = cpfill.Fill(cpfill.Grid.of(INPUT_GRID), ["CAT"])
    assert (check_output_text(tmp_path, puzzle, text) == []) == is_valid


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        (ANSWER, True),
        (f"+3\n{ANSWER}Solved it:\n{ANSWER}", True),
        (f"{ANSWER}{COUNT}1\nBoard:\n{ANSWER}", True),
        (f"{COUNT}2\nBoard:\n{ANSWER}Board:\n{ANSWER}", False),
        (f"{ANSWER}{COUNT}0", False),
    ],
)
def test_input_that_is_also_a_solution(tmp_path, text, is_valid):
    puzzle = cpfill.Blackout(cpfill.Grid.of(ANSWER), [3], ["CAT"])
    assert (check_output_text(tmp_path, puzzle, text) == []) == is_valid


@pytest.mark.parametrize(
    "claim", ["No solution.", "No solution exists.", "NO MATCH", "a: NO MATCH"]
)
@pytest.mark.parametrize("is_solvable", [True, False])
def test_claim_of_no_solution_is_checked_for_every_job(tmp_path, claim, is_solvable):
    words = ["CAT" if is_solvable else "CART"]
    puzzles = [
        cpfill.Blackout("CAT", [3], words),
        cpfill.Fill("---", words),
        cpfill.Place("---", words, "free"),
        cpfill.Theme("---", words),
    ]
    for puzzle in puzzles:
        assert bool(check_output_text(tmp_path, puzzle, f"{claim}\n")) == is_solvable


def test_timeout_is_not_a_claim_of_no_solution(tmp_path):
    with pytest.raises(cpfill.InputError, match="no board"):
        check_output_text(tmp_path, cpfill.Fill("---", ["CART"]), "No solution found in 10 s\n")


@pytest.mark.parametrize(("text", "is_valid"), [(" █CAT\r\n", True), (" █COT\r\n", False)])
def test_full_blocks_and_blank_cells_are_read(tmp_path, text, is_valid):
    assert (check_output_text(tmp_path, cpfill.Fill("-#---", ["CAT"]), text) == []) == is_valid
