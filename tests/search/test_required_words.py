"""Required words and pangrams: the boards that they allow, and the reasons that name them."""

import pytest
from support.commands import run_command
from support.puzzles import list_boards

import cpfill

ENGINES = ["auto", "sat", "cpsat", "backtrack"]
WORDS = {"cat": 50, "cow": 50, "cut": 10, "toe": 50, "tie": 50, "dog": 50}
CORNER = "--- -## -##"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_required_word_is_an_entry_of_every_board(engine):
    fill = cpfill.Fill(CORNER, WORDS, required=["toe"])
    assert list_boards(fill, engine) == [("TIE", "O##", "E##"), ("TOE", "I##", "E##")]
    blackout = cpfill.Blackout("CAT OXO WXE", [3, 3], WORDS, required=["cow", "toe"])
    assert list_boards(blackout, engine) == [("C#T", "O#O", "W#E")]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_given_entry_or_a_rebus_meets_the_requirement(engine):
    assert len(list_boards(cpfill.Fill("TAX -## -##", WORDS, required=["tax"]), engine)) == 2
    assert list_boards(cpfill.Fill(["[TO]-"], ["toe", "top"], required=["toe"]), engine) == [
        ("[TO]E",)
    ]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_pangram_counts_given_letters_and_has_the_alphabet_of_its_list(engine):
    grid = ["BDFGHIJKLMNPQRSUVXYZ[EA]#---#---"]
    assert list_boards(
        cpfill.Fill(grid, WORDS, pangram=True, banned=["cat", "toe", "tie"]), engine
    ) == [
        ("BDFGHIJKLMNPQRSUVXYZ[EA]#COW#CUT",),
        ("BDFGHIJKLMNPQRSUVXYZ[EA]#CUT#COW",),
    ]
    greek = cpfill.Fill("---", ["αβγ", "ααβ"], pangram=True)
    assert list_boards(greek, engine) == [("ΑΒΓ",)]


@pytest.mark.parametrize(
    ("options", "message", "conflict"),
    [
        ({"required": ["emu"]}, "EMU is required, but it is not in the word", ["`required` EMU"]),
        (
            {"required": ["cut"], "min_score": 20},
            "CUT is required, but it scores 10",
            ["`required` CUT", "`min_score` 20"],
        ),
        (
            {"required": ["cat", "toe"]},
            "no fill of this grid has the required words CAT and TOE; there is a solution without",
            ["`required` CAT", "`required` TOE"],
        ),
        ({"pangram": True}, "a pangram needs 26 letters, but the grid has five", ["`pangram`"]),
    ],
)
def test_reason_names_the_requirement(options, message, conflict):
    reason = cpfill.solve(cpfill.Fill(CORNER, WORDS, **options)).reason
    assert reason.message.startswith(message)
    assert list(reason.conflict) == conflict


def test_reason_omits_requirements_that_are_not_in_the_conflict():
    reason = cpfill.solve(cpfill.Fill("--- -## Q##", WORDS, required=["cat"])).reason
    assert reason.conflict == ("1-Down", "the Q at row 3, column 1")


def test_a_blackout_reason_names_the_word():
    puzzle = cpfill.Blackout("CAT OXO WXE", [3], WORDS, required=["cow", "toe"])
    assert cpfill.solve(puzzle).reason.message.startswith(
        "no board has exactly one three-letter word, with the required words COW and TOE"
    )


def test_the_verifier_names_what_is_missing():
    puzzle = cpfill.Fill(CORNER, WORDS, required=["toe"], pangram=True)
    missing, lacking = cpfill.verify(puzzle, ["CAT", "O##", "W##"])
    assert missing == "TOE is required, but is not an entry"
    assert lacking.startswith("the fill is not a pangram: it lacks B, D, E")


def test_commands_accept_require_and_pangram(tmp_path):
    grid, words = tmp_path / "grid.txt", tmp_path / "words.txt"
    words.write_text("\n".join(WORDS))
    grid.write_text("---\n-##\n-##\n")
    assert "(s): 2" in run_command("fill", grid, "-w", words, "--require", "cat,cow", "--count").out
    assert run_command("fill", grid, "-w", words, "--pangram").status == 1
    grid.write_text("+3\n+3\nCAT\nOXO\nWXE\n")
    result = run_command(
        "solve", grid, "-w", words, "--require", "cow", "--require", "toe", "--count"
    )
    assert "(s): 1" in result.out
