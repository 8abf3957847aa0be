"""Locks: marks on entries and on single cells, which no edit may change.

A lock is represented by its `Line`. The line of a locked cell has one item.
"""

from collections.abc import Collection, Container, Iterable
from dataclasses import replace

from cpfill.errors import InputError
from cpfill.formats.crossword import Crossword
from cpfill.puzzle.grid import Grid, Line
from cpfill.puzzle.letters import count_cells, expand_rebuses

MIN_THEME_LENGTH = 9  # in a file without marks, an entry of at least this length is a theme entry


def list_locks(crossword: Crossword) -> list[Line]:
    """Return the locked entries in grid order, followed by the locked cells."""
    slots = find_answer_slots(crossword.grid, crossword.locked or ())
    return [
        *(slot for slot in slots if slot not in crossword.unlocked_repeats),
        *((cell,) for cell in sorted(crossword.locked_cells)),
    ]


def replace_locks(crossword: Crossword, locks: Iterable[Line]) -> Crossword:
    """Return `crossword` with marks for exactly `locks`."""
    grid, locks = crossword.grid, set(locks)
    answers = frozenset(grid.get_text(line) for line in locks if len(line) > 1)
    return replace(
        crossword,
        locked=answers,
        unlocked_repeats=frozenset(find_answer_slots(grid, answers)) - locks,
        locked_cells=frozenset(line[0] for line in locks if len(line) == 1),
    )


def lift_locks(crossword: Crossword, lines: Collection[Line]) -> Crossword:
    """Unlock `lines`. If every cell of an entry in `lines` is locked, unlock those cells too."""
    covered_lines = filter(crossword.locked_cells.issuperset, lines)
    cell_locks = [(cell,) for line in covered_lines for cell in line]
    return replace_locks(crossword, set(list_locks(crossword)).difference(lines, cell_locks))


def infer_locks(crossword: Crossword, words: Container[str] | None) -> Crossword:
    """Return `crossword` with marks, which are inferred only if its own are absent or outdated.

    The marks are outdated if a locked answer is not in the grid, because another program edited
    it. The inferred entries are the long ones and, unless `words` is None, those not in `words`.
    """
    grid, locks = crossword.grid, list_locks(crossword)
    answers = {
        slot: expand_rebuses(grid.get_text(slot)) for slot in grid.slots if grid.is_complete(slot)
    }
    marked_answers = set(map(expand_rebuses, crossword.locked or ()))
    if crossword.locked is None or not marked_answers.issubset(answers.values()):
        locks += [
            slot
            for slot, word in answers.items()
            if count_cells(word) >= MIN_THEME_LENGTH or (words is not None and word not in words)
        ]
    return replace_locks(crossword, locks)


def describe_inferred_locks(original: Crossword, marked: Crossword) -> str:
    """Return a notice that names the locks of `marked` that `original` lacks, or ""."""
    locks = sorted(set(list_locks(marked)).difference(list_locks(original)))
    names = ", ".join(describe_lock(marked.grid, line) for line in locks)
    cause = "has no lock marks" if original.locked is None else "was edited after it was locked"
    return names and f"the puzzle {cause}, so long and unlisted entries are now locked: {names}"


def find_broken_locks(crossword: Crossword, grid: Grid) -> list[Line]:
    """Return the locks of `crossword` that have other letters or another extent in `grid`."""
    return [
        line
        for line in list_locks(crossword)
        if grid.get_text(line) != crossword.grid.get_text(line)
        or (len(line) > 1 and line not in grid.slots)
    ]


def check_locks(crossword: Crossword, grid: Grid) -> None:
    """Raise InputError if `grid` breaks a lock of `crossword`."""
    if locks := find_broken_locks(crossword, grid):
        name = describe_lock(crossword.grid, locks[0])
        raise InputError(f"{name} is locked: unlock it to change it")


def describe_lock(grid: Grid, line: Line) -> str:
    """Return a name such as "17-Across (HEADBOARDS)" or, for a cell, "R1C2 (G)"."""
    name = grid.get_slot_name(line) if len(line) > 1 else grid.get_cell_name(line[0])
    return f"{name} ({grid.get_text(line)})"


def find_answer_slots(grid: Grid, answers: Iterable[str]) -> list[Line]:
    """Return the slots whose text is in `answers` once rebuses are expanded."""
    words = set(map(expand_rebuses, answers))
    return [slot for slot in grid.slots if words and expand_rebuses(grid.get_text(slot)) in words]
