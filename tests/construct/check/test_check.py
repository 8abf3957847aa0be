"""The errors, warnings and statistics that `check` reports."""

from dataclasses import replace

import pytest

import cpfill
from cpfill import Crossword, Grid
from cpfill.formats.crossword import Clue

SQUARE = "BAT ORE WED"
BARS = frozenset({(14, 15), (20, 21)})
WORDS = {"bat": 50, "ore": 60, "wed": 70, "bow": 50, "are": 50, "ted": 20}


def get_kinds(findings):
    return {finding.kind for finding in findings}


def test_valid_grid_has_statistics_and_no_errors():
    report = cpfill.check(SQUARE, WORDS)
    assert report.ok
    assert report.figures == (6, 0, 3, 50, tuple("CFGHIJKLMNPQSUVXYZ"))
    weak = next(warning for warning in report.remarks if warning.kind == "weak")
    assert weak == ("weak", "3-Down (TED) is weak: it scores 20", ((0, 2), (1, 2), (2, 2)))
    assert "weak" not in get_kinds(cpfill.check(SQUARE, WORDS, min_score=20).remarks)


@pytest.mark.parametrize(
    ("rows", "kind"),
    [
        ("#--- ---- ---- ----", "symmetry"),
        ("#-- --- --#", "short"),
        ("----- --#-- ----- --#-- -----", "unchecked"),
        ("---### ---### ---### ###--- ###--- ###---", "pieces"),
        ("BAT ARE TEN", "repeat"),
        ("EATS ---- ---- ATE-", None),
        ("#ATE ---- ---- EAT#", "family"),
        ("GYPSY ----- -----", "offensive"),
        ("SLOPE ----- KILLS", None),
        ("GYPSYMOTH --------- ---------", "offensive"),
        ("PUSHIT ------ ------", None),
        ("CUM --- ---", None),
    ],
)
def test_each_error_is_reported_with_its_cells(rows, kind):
    errors = cpfill.check(rows, WORDS, style="american").faults
    assert kind in get_kinds(errors) if kind else not errors
    assert all(error.cells for error in errors if error.kind == kind)


@pytest.mark.parametrize(
    ("answer", "clue", "contains_answer"),
    [
        ("BAT", "Cricket bat, say", True),
        ("BAT", "Bats, in the singular", True),
        ("ICECREAM", "Ice-cream, that is", True),
        ("CAFE", "A café", True),
        ("BAT", "Combat gear", False),
        ("BAT", "Club at the back hides it", False),
        ("ARE", "Is for two", False),
    ],
)
def test_clue_must_not_contain_its_answer(answer, clue, contains_answer):
    grid = Grid.of([answer])
    crossword = Crossword(grid, clues=(Clue("1", "across", clue, grid.slots[0]),))
    assert ("clue" in get_kinds(cpfill.check(crossword, WORDS).faults)) == contains_answer


def test_partly_filled_grid_has_warnings():
    grid = Grid.of("BAT XQZ ---")
    crossword = Crossword(grid, clues=(Clue("1", "across", "Club", grid.slots[0]),))
    messages = [warning.message for warning in cpfill.check(crossword, WORDS).remarks]
    assert "4-Across (XQZ) is not in the word list" in messages
    assert "4-Across (XQZ) has no clue" in messages
    assert "no word fits 1-Down (BX.)" in messages


def test_british_style_is_inferred_from_a_lattice():
    lattice = "----- -#-#- ----- -#-#- -----"
    assert (cpfill.check(lattice, WORDS).style, cpfill.check(lattice, WORDS).ok) == (
        "british",
        True,
    )
    assert not cpfill.check(lattice, WORDS, style="american").ok


def test_blocks_in_barred_grid_cause_a_warning_but_voids_do_not():
    grid = replace(Grid.of("#----# ------ ------ ------ ------ #----#"), bars=BARS)
    report = cpfill.check(grid, WORDS)
    assert report.ok and "blocks" in get_kinds(report.remarks)
    shaped = Crossword(grid, voids=frozenset({0, 5, 30, 35}))
    assert "blocks" not in get_kinds(cpfill.check(shaped, WORDS).remarks)


def test_eight_letter_barred_entry_may_have_three_unchecked_cells():
    def has_too_many(*columns):
        bars = frozenset((column, column + 8) for column in columns)
        errors = cpfill.check(replace(Grid.empty(4, 8), bars=bars), WORDS).faults
        return any(error.kind == "unchecked" for error in errors)

    assert not has_too_many(1, 3, 5) and has_too_many(1, 3, 5, 7)


def test_shared_word_is_a_warning_unless_both_entries_are_locked():
    crossword = Crossword(Grid.of("TEATRAY ------- ICEDTEA"))
    [shared] = [remark for remark in cpfill.check(crossword).remarks if remark.kind == "shared"]
    assert shared.message == "9-Across (ICEDTEA) and 1-Across (TEATRAY) share TEA"
    locked = replace(crossword, locked=frozenset({"TEATRAY", "ICEDTEA"}))
    assert "shared" not in get_kinds(cpfill.check(locked).remarks)


@pytest.mark.parametrize(
    ("other_answer", "clue", "is_reported"),
    [
        ("CLUB", "Cricket club", True),
        ("EATS", "It ate moths", True),
        ("TOME", "Club, to me", False),
        ("THAT", "Club that hits", False),
        ("RICK", "Cricket club", False),
    ],
)
def test_clue_that_contains_another_answer_is_a_warning(other_answer, clue, is_reported):
    grid = Grid.of(["BAT#", "####", other_answer])
    crossword = Crossword(grid, clues=(Clue("1", "across", clue, grid.slots[0]),))
    assert ("giveaway" in get_kinds(cpfill.check(crossword, WORDS).remarks)) == is_reported


def test_locked_entry_is_not_unlisted():
    crossword = Crossword(Grid.of("XQZ --- ---"))
    assert "unlisted" in get_kinds(cpfill.check(crossword, WORDS).remarks)
    locked = replace(crossword, locked=frozenset({"XQZ"}))
    assert "unlisted" not in get_kinds(cpfill.check(locked, WORDS).remarks)
