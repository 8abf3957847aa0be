"""Replace the grid of a crossword. Every manual edit and every search result is applied here.

No edit loses a clue: the clue of a changed entry becomes a spare clue, which is restored when its
answer is in the grid again.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from cpfill.formats.crossword import Clue, Crossword
from cpfill.formats.locks import find_broken_locks, list_locks, replace_locks
from cpfill.formats.renumbering import ReferenceUpdater, renumber_clue, update_numbering
from cpfill.puzzle.grid import BLOCK, Grid, Line

SLOT_FIELDS = ("enumeration", "continued", "label")  # ipuz clue fields that outlast the answer


class SpareClue(NamedTuple):
    """A clue whose answer is no longer in the grid."""

    answers: tuple[str, ...]  # one, or one for each entry of a linked clue
    clue: Clue


def replace_grid(
    crossword: Crossword, grid: Grid, spare_clues: Iterable[SpareClue] = ()
) -> tuple[Crossword, tuple[SpareClue, ...]]:
    """Return `crossword` with `grid`, which has the same size, and the updated `spare_clues`."""
    old_grid = crossword.grid
    if grid == old_grid:
        return crossword, tuple(spare_clues)
    blocks = {cell for cell, value in enumerate(grid.cells) if value == BLOCK}
    has_same_slots = grid.slots == old_grid.slots
    edited = replace(
        crossword if has_same_slots else update_numbering(crossword, grid),
        grid=grid,
        circles=frozenset(
            cell
            for cell in crossword.circles
            if cell not in blocks or old_grid.cells[cell] == BLOCK
        ),
        voids=crossword.voids & blocks,
        given_cells=frozenset(
            cell for cell in crossword.given_cells if grid.cells[cell] in grid.letters
        ),
        progress={cell: text for cell, text in crossword.progress.items() if cell not in blocks},
        extra={name: value for name, value in crossword.extra.items() if name != "checksum"},
    )
    if crossword.locked is not None or crossword.locked_cells:
        broken_locks = find_broken_locks(crossword, grid)
        edited = replace_locks(edited, set(list_locks(crossword)).difference(broken_locks))
    clues, spare_clues = _detach_clues(crossword, grid, spare_clues)
    clues, spare_clues = _restore_clues(edited, old_grid, clues, spare_clues)
    if not has_same_slots:
        updater = ReferenceUpdater(crossword, edited)
        clues = [renumber_clue(updater.update_clue(clue), edited) for clue in clues]
        spare_clues = [
            SpareClue(answers, updater.update_clue(clue)) for answers, clue in spare_clues
        ]
        edited = replace(edited, notes=updater.update_text(edited.notes)[0])
    return replace(edited, clues=sort_clues(clues)), tuple(spare_clues)


def _detach_clues(
    crossword: Crossword, grid: Grid, spare_clues: Iterable[SpareClue]
) -> tuple[list[Clue], list[SpareClue]]:
    """Return the clues that stay, and `spare_clues` with those whose entries change in `grid`.

    A clue written for an incomplete slot stays as long as the slot exists.
    """
    old_grid, clues, spare_clues = crossword.grid, [], list(spare_clues)
    old_slots = set(old_grid.slots)
    removed_slots = old_slots.difference(grid.slots)
    for clue in crossword.clues:
        if clue.cells not in old_slots:
            clue = replace(clue, is_irregular=True)
        cells = [cell for line in clue.lines for cell in line]
        changed_count = sum(grid.cells[cell] != old_grid.cells[cell] for cell in cells)
        has_slots = (clue.is_irregular or removed_slots.isdisjoint(clue.lines)) and all(
            grid.cells[cell] != BLOCK for cell in cells
        )
        if has_slots and not (changed_count and old_grid.is_complete(tuple(cells))):
            clues.append(clue)
            continue
        blank_clue = clear_clue(clue, keeps_word_breaks=changed_count == 1)
        if has_slots and (blank_clue.continued or blank_clue.enumeration):
            clues.append(blank_clue)
        has_content = clue.text or clue.continued or clue.enumeration not in ("", str(len(cells)))
        if has_content and (clue != blank_clue or not has_slots):
            answers = tuple(map(old_grid.get_text, clue.lines))
            spare_clues.insert(0, SpareClue(answers, clue))
    return clues, spare_clues


def clear_clue(clue: Clue, keeps_word_breaks: bool) -> Clue:
    """Return the part of `clue` that suits a new answer: its links and its enumeration."""
    extra = {name: value for name, value in clue.extra.items() if name in SLOT_FIELDS}
    if clue.enumeration and not keeps_word_breaks:
        extra["enumeration"] = ",".join(str(len(line)) for line in clue.lines)
    return replace(clue, text="", extra=extra)


def _restore_clues(
    crossword: Crossword, old_grid: Grid, clues: list[Clue], spare_clues: list[SpareClue]
) -> tuple[list[Clue], list[SpareClue]]:
    """Return `clues` with each spare clue whose answer is back, and the remaining spare clues.

    A clue returns to its own slot if possible. Otherwise, an unlinked clue goes to the only slot
    with its answer, if this edit completed it.
    """
    grid, old_slots, slots = crossword.grid, set(old_grid.slots), set(crossword.grid.slots)
    answer_counts = Counter(map(grid.get_text, grid.slots))
    new_entries = {
        grid.get_text(slot): slot
        for slot in grid.slots
        if grid.is_complete(slot)
        and answer_counts[grid.get_text(slot)] == 1
        and (slot not in old_slots or grid.get_text(slot) != old_grid.get_text(slot))
    }

    def matches_own_slots(spare: SpareClue) -> bool:
        has_slots = spare.clue.is_irregular or slots.issuperset(spare.clue.lines)
        return has_slots and spare.answers == tuple(map(grid.get_text, spare.clue.lines))

    clued_slots, unmatched = {clue.cells for clue in clues if clue.text}, []
    for spare in sorted(spare_clues, key=lambda spare: not matches_own_slots(spare)):
        answers, clue = spare
        moved_slot = None if clue.continued else new_entries.get(answers[0])
        slot = clue.cells if matches_own_slots(spare) else moved_slot
        if not slot or slot in clued_slots:
            unmatched.append(spare)
            continue
        if slot != clue.cells:
            blank_clue = create_blank_clue(crossword, slot)
            clue = replace(
                clue,
                cells=slot,
                direction=blank_clue.direction,
                heading=blank_clue.heading,
                is_irregular=False,
            )
        clued_slots.add(slot)
        clues = [*(other for other in clues if other.cells != slot), renumber_clue(clue, crossword)]
    return clues, unmatched


def create_blank_clue(crossword: Crossword, slot: Line) -> Clue:
    """Create the clue of `slot`, with an enumeration if the other one-word answers have one."""
    direction, clues = crossword.grid.get_direction(slot), crossword.clues
    heading = next((clue.heading for clue in clues if clue.direction == direction), "")
    is_enumerated = any(clue.text and clue.enumeration.isdigit() for clue in clues)
    extra = {"enumeration": str(len(slot))} if is_enumerated else {}
    return Clue(crossword.labels.get(slot[0], ""), direction, "", slot, (), heading, extra)


def sort_clues(clues: Iterable[Clue]) -> tuple[Clue, ...]:
    return tuple(sorted(clues, key=lambda clue: (clue.direction, not clue.cells, clue.cells)))
