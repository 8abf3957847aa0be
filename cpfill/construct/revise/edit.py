"""Translate the edits of a draft into a `Fill`, and detect edits that no fill can satisfy."""

import logging
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from typing import Self

from cpfill.construct.revise.draft import Draft, resolve_symmetry, toggle_cells
from cpfill.context import SearchContext
from cpfill.errors import InputError, check_type
from cpfill.formats.locks import find_broken_locks
from cpfill.messages import Message
from cpfill.puzzle.formatting import format_list
from cpfill.puzzle.grid import OPEN, Grid, Line, Region, reject_wildcards
from cpfill.puzzle.lemmas import LemmaIndex
from cpfill.puzzle.letters import expand_rebuses, split_into_cells
from cpfill.puzzle.result import InfeasibleError, Reason
from cpfill.puzzle.words import normalize_phrases
from cpfill.search.repair import FillRepairer

log = logging.getLogger(__name__)


class RevisionRequest:
    """The requested edits of a draft. `puzzle` is a `Fill` with only the letters that must stay.

    The keys of `set` use the draft's numbering, before any block is toggled.
    """

    def __init__(
        self,
        draft: Draft,
        ban: Iterable[str] = (),
        set: Mapping[str, str] | None = None,
        toggle: Iterable[tuple[int, int]] = (),
        region: Region | None = None,
        symmetry: str | None = None,
    ) -> None:
        check_type("draft", draft, Draft, "a Draft")
        check_type("set", set or {}, Mapping, 'a mapping such as {"17A": "WORD"}')
        check_type("toggle", toggle, Iterable, "a list of (row, column) pairs")
        reject_wildcards(draft.grid, "revise")
        self.draft, self.region = draft, region
        self.banned = normalize_phrases(ban, "ban")
        self.crossword = draft.crossword.with_symmetry(symmetry).with_bans(self.banned)
        self._symmetry = resolve_symmetry(self.crossword)
        self.grid = grid = toggle_cells(draft.grid, toggle, self._symmetry)
        for word in self.banned:
            if not draft.find_answer_slots(word):
                log.warning("%s is not in the grid, and stays out of it", word)
        self.assigned_words = dict(
            self._resolve_assignment(*assignment) for assignment in (set or {}).items()
        )
        if len(self.assigned_words) < len(set or {}):
            raise InputError(t"`set` names one slot twice")
        self.old_answers = {
            slot: draft.answers[slot] for slot in grid.slots if slot in draft.answers
        }
        self._has_toggled_blocks = grid != draft.grid
        self.puzzle = replace(
            draft.fill,
            grid=self._build_fixed_grid(),
            banned=self.crossword.banned,
            region=None if self._has_toggled_blocks else region,
        )

    @property
    def is_refill(self) -> bool:
        """Whether the only request is a different fill of an already filled region."""
        if self.region is None or self.banned or self.assigned_words or self._has_toggled_blocks:
            return False
        return all(self.grid.cells[cell] != OPEN for cell in self.puzzle.cells_to_fill)

    def extend_to_open_cells(self) -> Self | None:
        """Return a copy that also fills the open cells outside the region, or None if none are."""
        extended = copy(self)
        extended.puzzle = replace(self.puzzle, region=None).exempt_given_entries()
        return None if extended.puzzle.cells_to_fill == self.puzzle.cells_to_fill else extended

    def _resolve_assignment(self, name: str, phrase: str) -> tuple[Line, str]:
        slot, [word] = self.draft.grid.find_slot(name), normalize_phrases([phrase], "set")
        direction, length = self.draft.grid.get_direction(slot), len(split_into_cells(word))
        # If a toggled block resized the slot, use an overlapping slot of the word's length.
        overlapping_slots = [
            other_slot
            for other_slot in self.grid.slots
            if self.grid.get_direction(other_slot) == direction and {*other_slot} & {*slot}
        ]
        for candidate in overlapping_slots:
            if len(candidate) == length:
                return candidate, word
        available_lengths = (
            format_list((str(len(candidate)) for candidate in overlapping_slots), "or") or "none"
        )
        name = self.draft.grid.get_slot_name(slot)
        raise InputError(t"`set`: {word} has {length} letters, but {name} has {available_lengths}")

    def _build_fixed_grid(self) -> Grid:
        """Return the grid with only the letters that must stay.

        These are locked and assigned entries, rebuses, letters in no complete entry, and all cells
        outside the region.
        """
        draft, grid = self.draft, self.grid
        free_cells = {cell for slot in draft.answers for cell in slot if grid.cells[cell][0] != "["}
        free_cells.intersection_update(cell for slot in grid.slots for cell in slot)
        free_cells.difference_update(*draft.locks)
        region_cells = grid.get_region_cells(self.region)
        if self._has_toggled_blocks:  # the partner of a toggled block needs repair too
            free_cells = {
                cell
                for cell in free_cells
                if cell in region_cells or self._symmetry.map_cell(grid, cell) in region_cells
            }
        else:
            free_cells = {cell for cell in free_cells if cell in region_cells}
        cells = [OPEN if cell in free_cells else value for cell, value in enumerate(grid.cells)]
        assigned_letters: dict[int, str] = {}
        for slot, word in self.assigned_words.items():
            for cell, letter in zip(slot, split_into_cells(word), strict=True):
                if assigned_letters.setdefault(cell, letter) != letter:
                    raise InputError(
                        t"`set` puts two different letters at {grid.describe_cell(cell)}"
                    )
                cells[cell] = letter
        if banned := set(map(expand_rebuses, self.assigned_words.values())).intersection(
            self.crossword.banned
        ):
            raise InputError(t"{min(banned)} is both set and banned (see `unban`)")
        return grid.with_cells(cells)

    def check_feasibility(self) -> None:
        """Raise InfeasibleError if the fixed letters break a lock or form a forbidden entry."""
        draft, puzzle, grid = self.draft, self.puzzle, self.puzzle.grid
        if broken_locks := find_broken_locks(draft.crossword, grid):
            raise InfeasibleError(
                self.build_reason("this would change a locked entry or cell", broken_locks)
            )
        banned = set(map(expand_rebuses, puzzle.banned))
        for slot in puzzle.given_slots:
            word = expand_rebuses(grid.get_text(slot))
            duplicate_slots = [
                other_slot
                for other_slot in puzzle.given_slots
                if other_slot != slot and expand_rebuses(grid.get_text(other_slot)) == word
            ]
            is_new = grid.get_text(slot) != self.old_answers.get(slot)
            is_allowed = puzzle.words.scores.get(word, -1) >= max(0, puzzle.min_score)
            if word in banned and (is_new or word in map(expand_rebuses, self.banned)):
                message, duplicate_slots = f"{word} cannot be taken out", []
                if self.region and slot not in draft.locked_slots:
                    message += " by changes in the region"
            elif is_new and duplicate_slots and not puzzle.allow_repeats:
                message = (
                    f"{word} would be at both {grid.get_slot_name(slot)} "
                    f"and {grid.get_slot_name(duplicate_slots[0])}"
                )
            elif is_new and slot not in self.assigned_words and not is_allowed:
                message = (
                    f"{grid.get_slot_name(slot)} would be {word}, which the list does not allow"
                )
            else:
                continue
            locked_slots = [
                other_slot
                for other_slot in (slot, *duplicate_slots)
                if other_slot in draft.locked_slots
            ]
            raise InfeasibleError(
                self.build_reason(message, locked_slots or self.find_locked_slots_at(slot), slot)
            )

    def find_locked_slots_at(self, cells: Iterable[int]) -> list[Line]:
        cell_set = set(cells)
        return [slot for slot in self.draft.locks if not cell_set.isdisjoint(slot)]

    def build_reason(
        self,
        message: str,
        locked_slots: list[Line],
        cells: Iterable[int] = (),
        conflict: Iterable[str] = (),
    ) -> Reason:
        """Return a `Reason` whose message ends with the conflicting `locked_slots`."""
        names = list(map(self.draft.describe_entry, locked_slots))
        if names:
            message += Message(t"; locked and in the way: {', '.join(names)} (see `unlock`)")
        marked_cells = sorted({*cells}.union(*locked_slots))
        positions = tuple(divmod(cell, self.grid.width) for cell in marked_cells)
        return Reason(message, (*conflict, *names), positions)

    def create_repairer(
        self,
        context: SearchContext,
        seed: int,
        distinct_lemmas: bool,
        slots_to_change: Iterable[Line] = (),
    ) -> FillRepairer:
        """Create a `FillRepairer` in which `slots_to_change` must get new words.

        With `distinct_lemmas`, old answers that share a lemma with an assigned word must change
        too.
        """
        slots_to_change = set(slots_to_change)
        if distinct_lemmas and self.assigned_words:
            assigned_lemmas = LemmaIndex(self.assigned_words.values())
            slots_to_change.update(
                slot
                for slot, answer in self.old_answers.items()
                if assigned_lemmas.find_same_lemma_words(answer)
            )
        return FillRepairer(
            self.puzzle,
            self.old_answers,
            context,
            seed,
            slots_to_change=slots_to_change,
            distinct_lemmas=distinct_lemmas,
        )
