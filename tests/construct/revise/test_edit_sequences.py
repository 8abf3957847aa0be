"""Random edits, undos, saves and reloads never lose a lock, a ban, a clue or an untouched field."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import cpfill
from cpfill import Clue, Crossword, Grid, InputError
from cpfill.editor.document import Document, EditorSettings

WORDS = cpfill.WordList.of("ABAB BABA AABB BBAA AAA BBB ABA BAB AB BA")
START = Crossword(
    Grid.of("ABAB BABA AABB BBA#"),
    title="Title",
    notes="Notes",
    clues=(
        Clue(
            "1",
            "across",
            "Linked",
            (0, 1, 2, 3),
            ((8, 9, 10, 11),),
            extra={"hints": ["h"], "continued": [{"direction": "Across", "number": "6"}]},
        ),
    ),
    styles={5: {"color": "FF0000"}},
    extra={"explanation": "Explanation", "publisher": "Publisher"},
    locked=frozenset(),
)
cells, slot_indexes = st.integers(0, 15), st.integers(0, 20)


@dataclass(frozen=True)
class Expected:
    """The reference model: what the setter has decided so far."""

    locks: dict = field(default_factory=dict)  # the letters of each locked entry or cell
    banned: frozenset = frozenset()
    symmetry: str = "turn"
    clues: frozenset = frozenset({("Linked", "")})  # (plain text, HTML if it has markup)
    answers: dict = field(default_factory=lambda: {"Linked": "ABABAABB"})  # by clue text


class EditSession(RuleBasedStateMachine):
    def __init__(self, directory):
        super().__init__()
        directory.mkdir()
        self.path, self.clue_ids = directory / "puzzle.ipuz", count()
        self.editor_settings = EditorSettings(directory, WORDS, cpfill.Dialect(), ())
        cpfill.write(self.path, START)
        self.document = Document(self.path, self.editor_settings)
        self.expected, self.undo_stack = Expected(), []

    def teardown(self):
        self.document.close()

    @property
    def manuscript(self):
        return self.document.manuscript

    def get_slot(self, index):
        slots = self.manuscript.slots
        return slots[index % len(slots)] if slots else None

    def apply_edit(self, manuscript, **expected_fields):
        if manuscript != self.manuscript:
            self.undo_stack.append(self.expected)
            self.expected = replace(self.expected, **expected_fields)
            self.document.apply_change(manuscript)

    @rule(cell=cells, text=st.sampled_from(["A", "B", "", "heart"]))
    def type_letter(self, cell, text):
        with suppress(InputError):
            self.apply_edit(self.manuscript.with_letter(cell, text))

    @rule(cell=cells, on=st.booleans())
    def set_block(self, cell, on):
        with suppress(InputError):
            self.apply_edit(self.manuscript.with_block(cell, on))

    @rule(cell=cells, on=st.booleans())
    def set_bar(self, cell, on):
        with suppress(InputError):
            self.apply_edit(self.manuscript.with_bar(cell, "right", on))

    @rule(selection=st.sets(cells))
    def clear_cells(self, selection):
        self.apply_edit(self.manuscript.cleared(selection))

    @rule()
    def fill_open_cells(self):
        draft = cpfill.Draft(self.manuscript.crossword, WORDS, allow_repeats=True)
        if board := cpfill.Solver().revise(draft).board:
            new_words = {change.new for change in draft.changes_to(board)}
            assert new_words.isdisjoint(self.expected.banned)
            self.apply_edit(self.manuscript.with_board(board))

    @rule(index=slot_indexes, on=st.booleans())
    def set_entry_lock(self, index, on):
        if (slot := self.get_slot(index)) and "-" not in slot.text:
            locks = {**self.expected.locks, slot.cells: slot.text}
            cell_locks = [(cell,) for cell in slot.cells]
            if not on:
                is_covered = all(line in locks for line in cell_locks)
                for line in [slot.cells, *(cell_locks if is_covered else ())]:
                    del locks[line]
            self.apply_edit(self.manuscript.with_lock(slot.cells, on), locks=locks)

    @rule(cell=cells, on=st.booleans())
    def set_cell_lock(self, cell, on):
        if (letter := self.manuscript.grid.cells[cell]) not in ("#", "-"):
            locks = {**self.expected.locks, (cell,): letter}
            if not on:
                del locks[cell,]
            self.apply_edit(self.manuscript.with_cell_locks([cell], on), locks=locks)

    @rule(word=st.sampled_from(["ABAB", "AAA", "AB"]), on=st.booleans())
    def set_ban(self, word, on):
        banned = self.expected.banned | {word} if on else self.expected.banned - {word}
        self.apply_edit(self.manuscript.with_ban(word, on), banned=banned)

    @rule(name=st.sampled_from(["turn", "mirror", "none"]))
    def set_symmetry(self, name):
        self.apply_edit(self.manuscript.with_symmetry(name), symmetry=name)

    @rule(index=slot_indexes)
    def write_clue(self, index):
        if (slot := self.get_slot(index)) and "-" not in slot.text and not slot.continued:
            text = f"Clue x{next(self.clue_ids)}"
            clues = {clue for clue in self.expected.clues if clue[0] != slot.clue}
            self.apply_edit(
                self.manuscript.with_markup(slot.cells, f"<i>{text}</i>"),
                clues=frozenset({*clues, (text, f"<i>{text}</i>")}),
                answers={**self.expected.answers, text: slot.text},
            )

    @rule()
    def undo(self):
        if self.undo_stack:
            self.document.undo()
            self.expected = self.undo_stack.pop()

    @rule(saves=st.booleans())
    def restart_editor(self, saves):
        if saves:
            self.document.save_file(None, ())
        self.document.write_snapshot(port=0)
        self.document.close()
        self.document, self.undo_stack = Document(self.path, self.editor_settings), []

    @rule(suffix=st.sampled_from([".ipuz", ".puz", ".xd", ".txt"]))
    def reload_from_format(self, suffix):
        crossword = self.manuscript.crossword
        if "bars" not in cpfill.losses(crossword, suffix):
            data = cpfill.to_bytes(crossword, suffix, drop="all")
            self.check_marks(cpfill.Manuscript.of(cpfill.parse_crossword(data), WORDS))

    def check_marks(self, manuscript):
        locks = {line: manuscript.grid.get_text(line) for line in manuscript.draft.locks}
        assert locks == self.expected.locks
        assert set(manuscript.banned) == self.expected.banned
        assert manuscript.symmetry == self.expected.symmetry

    @invariant()
    def check_nothing_is_lost(self):
        manuscript, crossword = self.manuscript, self.manuscript.crossword
        self.check_marks(manuscript)
        clues = [*crossword.clues, *(spare.clue for spare in manuscript.spare_clues)]
        # Saving writes a "See 1-Across" clue for the second entry of the linked clue.
        clues = [clue for clue in clues if clue.text and not clue.text.startswith("See")]
        assert sorted((clue.text, clue.markup) for clue in clues) == sorted(self.expected.clues)
        for clue in clues:
            assert clue.text != "Linked" or (clue.continued and clue.extra["hints"] == ["h"])
            if clue in crossword.clues:
                assert crossword.get_answer(clue) == self.expected.answers[clue.text]
                assert clue.number == crossword.labels[clue.cells[0]]
        assert (crossword.title, crossword.notes) == (START.title, START.notes)
        assert crossword.styles == START.styles
        assert START.extra.items() <= crossword.extra.items()


def test_edit_sequences_lose_nothing(tmp_path, platformdirs_isolated):
    directories = (tmp_path.resolve() / str(index) for index in count())
    run_state_machine_as_test(
        lambda: EditSession(next(directories)),
        settings=settings(max_examples=40, stateful_step_count=30, deadline=None),
    )
