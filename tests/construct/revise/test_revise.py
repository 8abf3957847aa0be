"""Revising a filled grid: locks, minimal changes, and verified alternatives."""

from dataclasses import replace
from functools import cache
from itertools import product

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support.table_settings import use_table_settings

import cpfill
from cpfill import Crossword, Draft, Fill, Grid, InputError, Solver, Status
from cpfill.context import SearchContext
from cpfill.engines.table.settings import TableSettings
from cpfill.formats.crossword import Clue
from cpfill.oracle.verify import find_violations
from cpfill.search.repair import FillRepairer

SQUARE = "BAT ORE WED"
WORDS = "bat ore wed bow are ted cat cow mat mow wee tee"


def get_changes(revision):
    return {change.old: change.new for change in revision.changes}


def create_clued_crossword(rows):
    grid = Grid.of(rows)
    clues = (
        Clue(str(grid.numbers[s[0]]), grid.get_direction(s), f"Clue for {grid.get_text(s)}", s)
        for s in grid.slots
    )
    return Crossword(grid, clues=tuple(clues))


@cache
def create_full_size_grid():
    template = next(each for each in cpfill.read_templates().values() if each.grid.width == 15)
    return Grid.of(cpfill.solve(Fill(template.grid)).board.rows)


def test_a_ban_changes_the_fewest_entries_and_takes_the_best_scores():
    words = dict.fromkeys(WORDS.split(), 50) | {"mat": 70}
    revision = cpfill.revise(create_clued_crossword(SQUARE), words, ban=["bat"])
    assert get_changes(revision) == {"BAT": "MAT", "BOW": "MOW"}
    assert revision.crossword.grid == Grid.of("MAT ORE WED")
    clues = {clue.text for clue in revision.crossword.clues if clue.text}
    assert clues == {f"Clue for {word}" for word in ("ORE", "WED", "ARE", "TED")}


def test_a_set_word_need_not_be_listed_and_becomes_locked_in_a_marked_file():
    draft = Crossword(Grid.of(SQUARE), locked=frozenset())
    revision = cpfill.revise(draft, [*WORDS.split(), "vow"], set={"1A": "vat"})
    assert get_changes(revision) == {"BAT": "VAT", "BOW": "VOW"}
    assert revision.crossword.locked == {"VAT"}


def test_a_toggle_takes_its_partner_and_renumbers_the_clues():
    revision = cpfill.revise(
        create_clued_crossword(SQUARE), [*WORDS.split(), "at", "ow", "we", "te"], toggle=[(0, 0)]
    )
    assert revision.board.rows == ("#AT", "ORE", "WE#")
    kept = {(clue.number, clue.direction, clue.text) for clue in revision.crossword.clues}
    assert kept == {("3", "across", "Clue for ORE"), ("1", "down", "Clue for ARE")}
    restored = cpfill.revise(revision.crossword, WORDS.split(), toggle=[(2, 2)], unlock="all")
    assert "#" not in restored.board.cells


def test_a_linked_clue_follows_its_entries_to_their_new_numbers():
    grid = Grid.of("CATS #### DOGS #### HENS")
    linked = Clue("2", "across", "Farmyard pair", grid.slots[1], continued=(grid.slots[2],))
    crossword = Crossword(grid, clues=(linked,))
    for column in range(3):
        crossword = cpfill.toggle_block(crossword, 0, column, symmetry="none")
    [read] = cpfill.parse_crossword(cpfill.to_bytes(crossword, ".ipuz")).clues[:1]
    assert (read.number, read.text, read.continued) == ("1", "Farmyard pair", linked.continued)


def test_a_toggle_follows_a_mirror_symmetry():
    grid = cpfill.toggle_block(Crossword(Grid.of("#---# ----- -----")), 2, 1).grid
    assert grid == Grid.of("#---# ----- -#-#-")


@pytest.mark.parametrize(
    ("edit", "blocking_entry"),
    [
        ({"ban": ["bow"]}, "1-Down (BOW)"),
        ({"ban": ["bat"]}, "1-Down (BOW)"),
        ({"set": {"1A": "cat"}}, "1-Down (BOW)"),
        ({"toggle": [(0, 0)]}, "1-Down (BOW)"),
    ],
)
def test_reason_names_the_blocking_locked_entries(edit, blocking_entry):
    revision = cpfill.revise(SQUARE, WORDS.split(), keep=["1D"], **edit)
    assert revision.status == Status.IMPOSSIBLE
    assert revision.crossword is None
    assert f"locked and in the way: {blocking_entry}" in revision.reason.message
    assert (0, 0) in revision.reason.cells


def test_without_marks_long_and_unlisted_entries_are_locked():
    grid, words = Grid.of("HEADBOARDS ########## QWERT#CATS"), ["headboards", "cats"]

    def get_locked_words(marks=None, **names):
        return [entry.word for entry in Draft(Crossword(grid, locked=marks), words, **names).locked]

    assert get_locked_words() == ["HEADBOARDS", "QWERT"]
    assert get_locked_words(keep=["cats"], unlock=["1A"]) == ["QWERT", "CATS"]
    assert get_locked_words(frozenset(["CATS"])) == ["CATS"]
    assert get_locked_words(frozenset()) == []
    assert get_locked_words(frozenset(["CATS", "RETYPED"])) == ["HEADBOARDS", "QWERT", "CATS"]


def test_low_scoring_or_unlisted_old_entries_may_stay():
    words = dict.fromkeys(WORDS.split(), 50) | {"wed": 5}
    del words["ted"]
    revision = cpfill.revise(SQUARE, words, ban=["bat"], unlock="all", min_score=40)
    assert set(get_changes(revision)) == {"BAT", "BOW"}


def test_region_confines_changes_and_is_refilled_if_there_is_no_edit():
    assert set(get_changes(cpfill.revise(SQUARE, WORDS.split(), region=(2, 2, 2, 2)))) == {
        "WED",
        "TED",
    }
    assert "region" in cpfill.revise(SQUARE, WORDS.split(), region=(1, 1, 1, 1)).reason.message
    outside = cpfill.revise(SQUARE, WORDS.split(), ban=["bat"], region=(2, 2, 2, 2))
    assert outside.status == Status.IMPOSSIBLE


def test_improve_replaces_only_low_scoring_entries():
    words = dict.fromkeys(WORDS.split(), 50) | {"ted": 10}
    assert get_changes(cpfill.revise(SQUARE, words, improve=5)) == {"WED": "WEE", "TED": "TEE"}


def test_new_entry_shares_no_lemma_with_another():
    words = {"cats": 50, "dog": 50, "cat": 90, "hen": 40, "dogs": 50}
    assert get_changes(cpfill.revise("CATS #### DOG#", words, ban=["dog"])) == {"DOG": "HEN"}
    revision = cpfill.revise("CATS #### DOG#", words, set={"2A": "cat"})
    assert get_changes(revision) == {"DOG": "CAT", "CATS": "DOGS"}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"set": {"1A": "cats"}}, "CATS has 4 letters, but 1-Across has 3"),
        ({"set": {"1A": "cat", "1D": "mow"}}, "two different letters"),
        ({"set": {"1A": "cat", "1 across": "mat"}}, "one slot twice"),
        ({"set": {"9A": "cat"}}, "no 9-Across"),
        ({"set": {"1A": "cat"}, "ban": ["cat"]}, "both set and banned"),
        ({"toggle": [(3, 0)]}, "outside the 3x3 grid"),
        ({"keep": ["dog"]}, "DOG is not an entry"),
    ],
)
def test_invalid_edits_are_rejected(edit, message):
    with pytest.raises(InputError, match=message):
        cpfill.revise(SQUARE, WORDS.split(), **edit)


def generate_small_draft(rng):
    """Return a filled grid, its words, and all its fills according to the backtracker."""
    empty = Grid.of(rng.choice(["--- --- ---", "#-- --- --#", "---- -#--"]))
    words = ["".join(w) for n in (2, 3, 4) for w in product("ABC", repeat=n) if rng.random() < 0.4]
    fills = list(cpfill.solutions(Fill(empty, words), engine="backtrack"))
    assume(fills)
    return Grid.of(rng.choice(fills).rows), words, [Grid.of(fill.rows) for fill in fills]


def count_changed_entries(one, other):
    return sum(one.get_text(slot) != other.get_text(slot) for slot in one.slots)


@settings(max_examples=30)
@given(rng=st.randoms(use_true_random=True))
def test_change_count_equals_the_backtracker_minimum(rng):
    grid, words, fills = generate_small_draft(rng)
    slot, kept = rng.sample(grid.slots, 2)
    fills = [fill for fill in fills if fill.get_text(kept) == grid.get_text(kept)]
    draft = Draft(grid, words, keep=[grid.get_slot_name(kept)])
    revision = Solver().revise(draft, ban=[grid.get_text(slot)])
    fills_without_word = [
        fill for fill in fills if grid.get_text(slot) not in map(fill.get_text, grid.slots)
    ]
    assert len(revision.changes) == min(
        (count_changed_entries(grid, fill) for fill in fills_without_word), default=0
    )
    assert (
        revision.crossword.grid in fills_without_word
        if fills_without_word
        else revision.status == Status.IMPOSSIBLE
    )
    min_changes = {}
    for fill in sorted(fills, key=lambda fill: -count_changed_entries(grid, fill)):
        min_changes[fill.get_text(slot)] = count_changed_entries(grid, fill)
    del min_changes[grid.get_text(slot)]
    found = Solver().alternatives(draft, grid.get_slot_name(slot))
    assert sorted((each.word, each.changes) for each in found) == sorted(min_changes.items())


@settings(max_examples=20)
@given(rng=st.randoms(use_true_random=True))
def test_the_growing_area_finds_a_fill_whenever_there_is_one(rng):
    grid, words, fills = generate_small_draft(rng)
    word = grid.get_text(rng.choice(grid.slots))
    fills_without_word = [fill for fill in fills if word not in map(fill.get_text, grid.slots)]
    with pytest.MonkeyPatch.context() as patch:
        use_table_settings(patch, TableSettings(exact_revision_work=0, restore_work=2000))
        revision = cpfill.revise(grid, words, ban=[word])
    assert (
        revision.crossword.grid in fills_without_word
        if fills_without_word
        else revision.status == Status.IMPOSSIBLE
    )


def test_full_size_grid_is_repaired_locally():
    grid = create_full_size_grid()
    draft = Draft(grid, unlock="all")
    counts = sorted(
        len(Solver().revise(draft, ban=[grid.get_text(s)]).changes) for s in grid.slots[:7]
    )
    assert counts[0] >= 2
    assert counts[3] <= 5
    for word, _, count, board in Solver().alternatives(draft, "1A", limit=3):
        assert board.entries[0].word == word
        assert count_changed_entries(grid, Grid.of(board.rows)) == count
        assert cpfill.verify(Fill(grid.clear_letters()), board) == []


def test_cancelling_stops_a_revision_and_its_iterators():
    draft, solver = Draft(SQUARE, WORDS.split()), Solver()
    found = solver.alternatives(draft, "1A")
    solver.cancel()
    assert solver.revise(draft, ban=["bat"]).status == Status.INTERRUPTED
    with pytest.raises(cpfill.OutOfTime):
        next(found)


def test_words_for_an_open_slot_are_proved_or_ruled_out():
    puzzle = Fill("--- --- --D", WORDS.split())
    trials = Solver().try_words(puzzle, "1A", ["cat", "ore", "zzz"])
    assert [(each.word, each.fillable) for each in trials] == [
        ("CAT", True),
        ("ORE", False),
        ("ZZZ", False),
    ]
    words = [each.word for each in Solver().try_words(replace(puzzle, banned=["cat"]), "1A")]
    assert "CAT" not in words
    assert "MAT" in words


def test_a_design_keeps_its_theme_locked_in_a_draft_and_in_a_file(tmp_path):
    board = cpfill.design(["heart"], size=5).board
    assert [entry.word for entry in cpfill.Draft(board).locked] == ["HEART"]
    [path] = cpfill.write(tmp_path / "design.ipuz", board.grid, board)
    assert cpfill.read_crossword(path).locked == {"HEART"}


def test_the_first_copy_of_a_repeated_entry_changes_if_the_second_cannot():
    draft = Draft("AB# ### AB# CD#", ["ab", "xy", "cd", "ac", "bd"], keep=["CD", "AC"])
    assert Solver().revise(draft).board.rows == ("XY#", "###", "AB#", "CD#")


def test_unchanged_entries_leave_a_word_for_each_fringe_slot():
    words = dict.fromkeys(["abc", "ad", "be", "cf", "ax", "bz", "defq", "xezq", "xzfq"], 50) | {
        "cz": 60
    }
    puzzle = Fill("---# ----", words, region=(0, 0, 0, 2))
    old = dict(zip(puzzle.slots_to_fill, ["ABC", "AD", "BE", "CF"], strict=True))
    mender = FillRepairer(
        puzzle, old, SearchContext(), slots_to_change=[puzzle.grid.find_slot("1D")]
    )
    assert mender.find_nearest_fill().rows == ("ABC#", "XEZ-")


def test_improving_a_region_of_an_empty_template_gives_a_fill():
    puzzle = Fill(create_full_size_grid().clear_letters(), region=(4, 7, 7, 11))
    revision = Solver().revise(Draft(puzzle.grid), region=puzzle.region, improve=0.5)
    assert find_violations(puzzle, revision.board) == []


def test_region_is_refilled_even_if_that_needs_a_same_lemma_word():
    draft = Draft("CAT# #### EATS", ["cat", "eat", "eats"])
    assert get_changes(Solver().revise(draft, region=(0, 0, 0, 2))) == {"CAT": "EAT"}
