"""Locks, bans and the chosen symmetry: inferred once, saved, obeyed and lifted."""

from dataclasses import replace

import pytest

import cpfill
from cpfill import Crossword, Draft, Grid, InputError, Manuscript

WORDS = cpfill.WordList.of("BAT ORE WED BOW ARE TED CAT COW MAT MOW")
SUFFIXES = [".ipuz", ".puz", ".xd", ".txt"]


def reload_crossword(crossword, suffix=".ipuz"):
    return cpfill.parse_crossword(cpfill.to_bytes(crossword, suffix))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_marks_survive_every_format(suffix):
    manuscript = Manuscript.of("BAT ARE TED", WORDS).with_lock("1A").with_cell_locks([8])
    saved = manuscript.with_ban("mat").with_symmetry("none").crossword
    reloaded = Manuscript.of(reload_crossword(saved, suffix), WORDS)
    assert reloaded.draft.locks == [(0, 1, 2), (8,)]  # not 1-Down, which is also BAT
    assert (reloaded.banned, reloaded.symmetry) == (("MAT",), "none")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_lifted_locks_are_not_inferred_again(suffix, caplog):
    draft = Draft("XAT ORE WED", WORDS)
    assert "now locked: 1-Across (XAT), 1-Down (XOW)" in caplog.text
    caplog.clear()
    unlocked = Draft(draft.crossword, WORDS, unlock="all").crossword
    assert Draft(reload_crossword(unlocked, suffix), WORDS).locked == ()
    assert not caplog.text


def test_outdated_mark_is_replaced_once():
    crossword = Crossword(Grid.of("XAT ORE WED"), locked=frozenset({"BAT", "WED"}))
    manuscript = Manuscript.of(crossword, WORDS)
    assert manuscript.crossword.locked == {"XAT", "XOW", "WED"}
    assert "was edited after it was locked" in manuscript.lock_notice
    assert not Manuscript.of(manuscript.crossword, WORDS).lock_notice


def test_typing_never_locks():
    manuscript = Manuscript.of("BAT ORE WED", WORDS).with_letter(4, "x")
    assert manuscript.draft.locks == []
    repeated = manuscript.with_lock("1A").with_word("5A", "bat")
    assert repeated.draft.locks == [(0, 1, 2)]


def test_inferred_lock_rejects_a_block_partner():
    crossword = Crossword(Grid.of("PAPERTRAIL ---------- ----------"))
    with pytest.raises(InputError, match=r"\(PAPERTRAIL\) is locked"):
        Manuscript.of(crossword, WORDS).with_block(27)
    with pytest.raises(InputError, match=r"\(PAPERTRAIL\) is locked"):
        cpfill.toggle_block(crossword, 2, 7)


def test_locked_cell_is_obeyed_until_lifted():
    crossword = Draft("BAT ORE WED", WORDS, keep=["r1c1"]).crossword
    assert Draft(crossword, WORDS).cleared() == Grid.of("B-- --- ---")
    revision = cpfill.revise(crossword, WORDS, set={"1A": "cat"})
    assert "R1C1 (B)" in revision.reason.message
    assert cpfill.revise(crossword, WORDS, set={"1A": "cat"}, unlock=["R1C1"]).board
    with pytest.raises(InputError, match=r"R1C1 \(B\) is locked"):
        Manuscript.of(crossword, WORDS).with_letter(0, "c")
    with pytest.raises(InputError, match="no letter at R1C4"):
        Draft(crossword, WORDS, keep=["R1C4"])


def test_saved_ban_is_obeyed_until_lifted(tmp_path):
    first = cpfill.revise("BAT ORE WED", WORDS, ban=["bat", "mat"]).crossword
    cpfill.write(path := tmp_path / "first.puz", first)
    assert cpfill.Fill.read(path, WORDS, blank=True).banned == ("BAT", "MAT")
    assert not cpfill.revise(cpfill.read_crossword(path), WORDS, ban=["cat"]).board
    lifted = cpfill.revise(first, WORDS, ban=["cat"], unban=["mat"]).crossword
    assert (lifted.banned, lifted.grid.get_text((0, 1, 2))) == (("BAT", "CAT"), "MAT")
    with pytest.raises(InputError, match="COW is not banned"):
        Draft(first, WORDS, unban=["cow"])


def test_check_obeys_the_marks():
    manuscript = Manuscript.of("BAT- ORE- WED- ----", WORDS).with_symmetry("none").with_block(3)
    crossword = reload_crossword(manuscript.with_ban("bat").crossword)
    kinds = {fault.kind for fault in cpfill.check(crossword, WORDS).faults}
    assert "banned" in kinds
    assert "symmetry" not in kinds
    report = cpfill.check(replace(crossword, symmetry=None), WORDS)
    assert "symmetry" in {fault.kind for fault in report.faults}


def test_notes_that_resemble_marks_stay_notes():
    crossword = cpfill.parse_crossword("! Symmetry: diagonal\n! Banned: nothing\nAB\nCD\n")
    assert (crossword.notes, crossword.banned) == ("Symmetry: diagonal\nBanned: nothing", ())


@pytest.mark.parametrize(
    ("line", "message"),
    [("Symmetry: oval", "saved symmetry"), ("Locked-Cells: 7", "R4C5"), ("Banned: a$", "banned")],
)
def test_invalid_mark_is_an_error(line, message):
    with pytest.raises(InputError, match=message):
        cpfill.parse_crossword(f"! Cpfill-{line}\nAB\nCD\n")


def test_design_locks_start_letters_and_circles_phrases(tmp_path):
    theme, words = cpfill.parse_theme(["(h)e a(rt)"])
    assert (theme, words.ordered_words[0]) == (["(H)EA(RT)"], "HEART")
    board = cpfill.design(theme, start=["----S", *["-----"] * 4], seed=1).board
    cpfill.write(path := tmp_path / "design.puz", board.grid, board)
    crossword = cpfill.read_crossword(path)
    assert [crossword.grid.cells[cell] for cell in sorted(crossword.circles)] == list("HRT")
    assert crossword.locked_cells == {4}
    manuscript = Manuscript.of(board).with_phrases(words)
    assert (manuscript.crossword.circles, manuscript.crossword.locked_cells) == (board.circles, {4})
    assert [slot.enumeration for slot in manuscript.slots if slot.text == "HEART"] == ["2,3"]


def test_revision_removes_a_saved_ban_from_the_grid():
    crossword = Manuscript.of("BAT ORE WED", WORDS).with_ban("bat").crossword
    assert cpfill.revise(crossword, WORDS, improve=0.01).board.rows[0] in ("CAT", "MAT")


def test_toggle_block_keeps_untouched_clues_in_a_grid_without_complete_entries():
    manuscript = cpfill.Manuscript.of(cpfill.Grid.empty(7, 7), ["ABC"])
    manuscript = manuscript.with_clue("8A", "See 9-Across")
    edited = cpfill.toggle_block(manuscript.crossword, 0, 0)
    assert [(clue.number, clue.text) for clue in edited.clues] == [("7", "See 8-Across")]


def test_inferred_mirror_symmetry_outlasts_the_removal_of_the_last_blocks():
    crossword = cpfill.Crossword(cpfill.Grid.of(["#A#", "DEF", "GHI"]), locked=frozenset())
    draft = cpfill.Draft(crossword, ["BAC", "DEF", "GHI", "BDG", "AEH", "CFI"])
    revised = cpfill.Solver().revise(draft, toggle=[(0, 0)]).crossword
    for edited in revised, cpfill.toggle_block(crossword, 0, 0):
        assert cpfill.toggle_block(edited, 0, 0).grid == crossword.grid


def test_design_adds_no_cell_locks_to_a_locked_entry(tmp_path):
    start = Manuscript.of(["HEART", *["-----"] * 3, "----S"], WORDS).with_lock("1A")
    start = start.with_cell_locks([0])
    board = cpfill.design([], start=start.grid, seed=1).board
    cpfill.write(path := tmp_path / "design.ipuz", start.crossword, board)
    designed = cpfill.read_crossword(path)
    assert (designed.locked, designed.locked_cells) == ({"HEART"}, {0, 24})
    assert Draft(designed, WORDS, unlock=["1A"]).locks == [(0,), (24,)]
