"""Manual edits through `Manuscript`, and the candidates that `Solver.fits` reports."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.strategies import fills

import cpfill
from cpfill import InputError, Manuscript

WORDS = cpfill.WordList.of("BAT ORE WED BOW ARE TED COT CAB BED")


def create_clued_manuscript(grid="BAT ORE WED"):
    manuscript = Manuscript.of(grid, WORDS)
    for slot in manuscript.slots:
        manuscript = manuscript.with_clue(slot.name, slot.text.lower())
    return manuscript


def get_clue_texts(manuscript):
    return {slot.name: slot.clue for slot in manuscript.slots if slot.clue}


@pytest.mark.parametrize(
    ("symmetry", "rows", "bars"),
    [
        ("turn", "#-- --- --#", {(1, 4), (4, 7)}),
        ("mirror", "#-# --- ---", {(1, 4)}),
        ("none", "#-- --- ---", {(1, 4)}),
    ],
)
def test_blocks_and_bars_are_added_symmetrically(symmetry, rows, bars):
    empty = Manuscript.of("--- --- ---", WORDS, symmetry=symmetry)
    assert empty.with_block(0).grid == cpfill.Grid.of(rows)
    assert empty.with_block(0).with_letter(0, "a").grid == cpfill.Grid.of("A-- --- ---")
    assert empty.with_bar(1, "below").grid.bars == bars
    assert empty.with_bar(1, "below").with_bar(1, "below", False) == empty


def test_spare_clue_is_restored_with_its_answer():
    changed = create_clued_manuscript().with_word("1A", "cot")
    assert get_clue_texts(changed) == {"4-Across": "ore", "5-Across": "wed", "3-Down": "ted"}
    assert get_clue_texts(changed.with_word("5A", "bat"))["5-Across"] == "bat"
    assert changed.with_word("1A", "bat") == create_clued_manuscript()


def test_clue_of_incomplete_slot_survives_typing():
    manuscript = Manuscript.of("--- --- ---", WORDS).with_clue("1A", "Crib")
    assert get_clue_texts(manuscript.with_letter(0, "c").with_word("1A", "COT")) == {
        "1-Across": "Crib"
    }


def test_clues_are_renumbered():
    blocked = create_clued_manuscript().with_symmetry("none").with_block(0)
    assert [(clue.number, clue.text) for clue in blocked.crossword.clues] == [
        ("3", "ore"),
        ("4", "wed"),
        ("1", "are"),
        ("2", "ted"),
    ]


def test_linked_clue_is_restored_with_all_its_slots():
    links = {"continued": [{"direction": "Across", "number": "5"}]}
    linked = cpfill.Clue("1", "across", "Both", (0, 1, 2), ((6, 7, 8),), extra=links)
    manuscript = Manuscript.of(
        cpfill.Crossword(cpfill.Grid.of("BAT ORE WED"), clues=(linked,)), WORDS
    )
    assert get_clue_texts(manuscript.with_letter(6, "")) == {"5-Across": "See 1-Across"}
    assert manuscript.with_letter(6, "").with_letter(6, "W") == manuscript


edit_steps = st.tuples(st.integers(0, 8), st.sampled_from(["A", "B", "", "block", "heart"]))


@settings(max_examples=60)
@given(st.lists(edit_steps, max_size=8))
def test_edits_never_lose_or_misassign_a_clue(steps):
    manuscript = start = create_clued_manuscript()
    for cell, text in steps:
        manuscript = (
            manuscript.with_block(cell) if text == "block" else manuscript.with_letter(cell, text)
        )
        assert all(slot.clue in ("", slot.text.lower()) for slot in manuscript.slots)
    assert get_clue_texts(round_trip_through_ipuz(manuscript)) == get_clue_texts(manuscript)
    for cell, letter in enumerate(start.grid.cells):
        manuscript = manuscript.with_letter(cell, letter)
    clue_texts = [clue.text for clue in manuscript.crossword.clues]
    assert sorted(clue_texts) == sorted(get_clue_texts(start).values())


def round_trip_through_ipuz(manuscript):
    crossword = cpfill.parse_crossword(cpfill.to_bytes(manuscript.crossword, ".ipuz"))
    return replace(manuscript, crossword=crossword)


def test_locked_entry_rejects_edits():
    locked = create_clued_manuscript().with_lock("1A")
    assert str(locked.cleared(range(9)).grid).split() == ["BAT", "---", "---"]
    for edit in (
        lambda manuscript: manuscript.with_letter(0, "C"),
        lambda manuscript: manuscript.with_block(8),
        lambda manuscript: cpfill.toggle_block(manuscript.crossword, 2, 2),
        lambda manuscript: manuscript.with_word("1D", "CAB"),
    ):
        with pytest.raises(InputError, match=r"1-Across \(BAT\) is locked"):
            edit(locked)
        edit(locked.with_lock("1A", False))


def test_typed_theme_entry_is_locked_but_filled_entries_are_not():
    words = ["ABCDEFGHI", "IHGFEDCBA"]
    typed = Manuscript.of("ABCDEFGHI ######### ---------", words)
    filled = typed.with_board(cpfill.solve(typed.draft.fill).board)
    assert [(slot.text, slot.locked) for slot in filled.slots] == [
        (words[0], True),
        (words[1], False),
    ]


@settings(max_examples=60)
@given(fills)
def test_candidates_include_every_fill(puzzle):
    fits, grid = cpfill.Solver().fits(puzzle), puzzle.grid
    letters = fits.letters()
    words = {line: dict(fits.words(grid.get_slot_name(line))) for line in puzzle.slots_to_fill}
    assert all(len(words[line]) == fits.count(grid.get_slot_name(line)) for line in words)
    for board in cpfill.solutions(puzzle, engine="backtrack"):
        assert fits.consistent
        assert all(board.cells[cell] in letters[cell] for cell in letters)
        assert all(grid.with_cells(board.cells).get_text(line) in words[line] for line in words)


@pytest.mark.parametrize(
    ("clue", "expected"),
    [
        ("See 5-Across", "See 4-Across"),
        ("4- and 5-Across, or 3 down", "3- and 4-Across, or 2 down"),
        ("<i>Not</i> 1-, 4-, and 5-Across", "<i>Not</i> 1-, 3-, and 4-Across"),
        ("See 5", "See 4"),
        ("See 5A", "See 4A"),
        ("With 3D, a 5A fuse", "With 2D, a 5A fuse"),
        ("With 3D glasses", "With 3D glasses"),
        ("5 ac/3 dn", "4 ac/2 dn"),
        ("3D film of 2005, down 5 from 44-Across", "3D film of 2005, down 5 from 44-Across"),
    ],
)
def test_references_follow_a_renumbering(clue, expected):
    manuscript = Manuscript.of("BAT ORE WED", WORDS, symmetry="none").with_markup("4A", clue)
    blocked = manuscript.with_block(0)
    assert blocked.slot("3A").markup == expected
    assert blocked.with_letter(0, "B").slot("4A").markup == clue


def test_reference_to_a_removed_entry_returns_with_it():
    manuscript = Manuscript.of("BAT ORE WED", WORDS, symmetry="none").with_clue("5A", "1-Across")
    assert get_clue_texts(manuscript.with_block(1)) == {"5-Across": "?-Across"}
    assert manuscript.with_block(1).with_letter(1, "A") == manuscript


@pytest.mark.parametrize("numbering", [{0: "1", 2: "2", 6: "3"}, {0: "x", 2: "7", 6: "z"}])
@pytest.mark.parametrize("cell", range(9))
def test_custom_numbering_survives_edits(numbering, cell):
    lines = {"across": (6, 7, 8), "down": (5, 8)}
    clues = (
        cpfill.Clue(numbering[6], "across", "Last row", lines["across"]),
        cpfill.Clue("", "down", "Part of a column", lines["down"]),
    )
    crossword = cpfill.Crossword(cpfill.Grid.of("XXX XXX XXX"), clues=clues, numbering=numbering)
    manuscript = Manuscript.of(crossword, ["XXX"])
    typed = manuscript.with_letter(cell, "y")
    assert typed.crossword.numbering == numbering
    assert all(clue in clues for clue in typed.crossword.clues)
    assert typed.with_letter(cell, "x") == manuscript
    restored = manuscript.with_block(cell).with_letter(cell, "x").with_letter(8 - cell, "x")
    assert restored == manuscript


def test_enumerations_are_kept_or_recomputed():
    manuscript = create_clued_manuscript().with_enumeration("1A", "(1,2)")
    assert manuscript.with_letter(0, "c").slot("1A").enumeration == "1,2"
    assert manuscript.with_word("1A", "cot").slot("1A").enumeration == "3"
    assert manuscript.with_word("1A", "cot").with_word("1A", "bat") == manuscript
    with pytest.raises(InputError, match="sum of 3"):
        manuscript.with_enumeration("1A", "2,2")


def test_markup_is_an_edit_and_other_text_is_literal():
    plain = Manuscript.of("BAT ORE WED", WORDS).with_clue("1A", "R&B <wink> <b>")
    marked = plain.with_markup("1A", "<i>R&B</i> <wink> &lt;b>")
    assert marked != plain
    slot = round_trip_through_ipuz(marked).slot("1A")
    assert (slot.clue, slot.markup) == ("R&B <wink> <b>", "<i>R&B</i> <wink> &lt;b>")


def test_shading_is_saved_and_removed():
    manuscript = Manuscript.of("BAT ORE WE#", WORDS)
    shaded = manuscript.with_shading([0, 8])
    assert round_trip_through_ipuz(shaded).shaded_cells == {0}
    assert shaded.with_shading(range(9), False) == manuscript
