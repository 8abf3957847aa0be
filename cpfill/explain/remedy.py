"""Find one small change that makes an infeasible puzzle feasible.

Such a change must resolve every conflict, so only the members of one conflict are tried. A
change is suggested only after the changed puzzle has been solved.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from cpfill.context import SearchContext
from cpfill.errors import InputError, OutOfTime
from cpfill.explain.engines import find_board, probe_crisscross
from cpfill.explain.inputs import DEFAULT_MIN_SCORE, Conflict, format_pattern, get_keys, list_inputs
from cpfill.explain.precheck import run_precheck
from cpfill.explain.relaxed import relax_fill
from cpfill.jobs import Blackout, Fill, Place, Puzzle, Theme, is_crisscross
from cpfill.messages import Message, Parameter
from cpfill.model.compile.blackout import iter_word_occurrences
from cpfill.model.rules import Input, InputType, Option
from cpfill.puzzle.board import Board
from cpfill.puzzle.formatting import format_sized_count, spell_number
from cpfill.puzzle.grid import MAX_SIDE, OPEN, Grid, Line
from cpfill.puzzle.letters import count_cells, get_listed_form

ATTEMPT_TIME_FRACTION = 0.6  # of the remaining time, so that a hard change leaves time for others
SIZE_INCREMENTS = (10, 7, 5, 3, 2, 1)  # rows and columns to add to an empty grid
DISABLING_ARGUMENTS: dict[Option, dict[str, Any]] = {
    Option.CONNECTED: {"connected": False},
    Option.SYMMETRIC: {"symmetric": False},
    Option.ORDERED: {"ordered": False},
    Option.PANGRAM: {"pangram": False},
    Option.DISTINCT_ROOTS: {"distinct_roots": False},
    Option.MAX_SHARED: {"max_shared": None},
}

# The text of a change, or a function that formats it from the solution.
Description = str | Callable[[Board], str]
CandidateChange = tuple[Puzzle, Description]


def find_remedy(puzzle: Puzzle, conflict: Conflict, context: SearchContext) -> str | None:
    """Return a change, as text to follow "there is a solution", or None. May raise OutOfTime."""
    if (
        isinstance(puzzle, Place)
        and puzzle.grid.is_empty
        and (size := _find_larger_size(puzzle, context))
    ):
        return size
    for changed, description in _iter_changes(puzzle, conflict):
        context.check_deadline()
        if text := _try_change(changed, description, context):
            return text
    return None


def describe_word_list_correction(puzzle: Place, board: Board) -> str | None:
    """Describe the change to a fill-in's words, from a `board` that omits a word or a slot."""
    grid = puzzle.grid.with_cells(board.cells)
    placed = Counter(get_listed_form(entry.word, puzzle.words) for entry in board.entries)
    unplaced = list((puzzle.word_counts - placed).elements())
    filled = {entry.get_line(grid.width) for entry in board.entries}
    match unplaced, [slot for slot in grid.slots if slot not in filled]:
        case [word], [slot]:
            return (
                f"with {format_pattern(grid, slot)} in place of {word}, "
                f"at {grid.get_slot_name(slot)}"
            )
        case [word], [] if len(puzzle.words) > 1:
            return _describe_word_removal(puzzle, word)
        case [], [slot]:
            return (
                f"with one more word, {format_pattern(grid, slot)}, at {grid.get_slot_name(slot)}"
            )
    return None


def _try_change(
    puzzle: Puzzle, description: Description, context: SearchContext, probe_only: bool = False
) -> str | None:
    """Return the text of `description` if `puzzle` is solved within its share of the time.

    `probe_only` skips the complete search of a crisscross, which is slow in a large grid.
    """
    with (
        suppress(OutOfTime, InputError),
        context.limit_time(context.remaining * ATTEMPT_TIME_FRACTION),
    ):
        context.check_deadline()
        if run_precheck(puzzle):
            return None
        if isinstance(puzzle, Place) and is_crisscross(puzzle):
            probe = probe_crisscross(puzzle, context)
            if isinstance(description, str) and probe.side:
                return description
            if probe_only or probe.impossible:
                return None
        if (board := find_board(puzzle, context)) is not None:
            return description if isinstance(description, str) else description(board)
    return None


def _iter_changes(puzzle: Puzzle, conflict: Conflict) -> Iterator[CandidateChange]:
    """Yield each changed puzzle with its description, smallest change first."""
    for option in get_keys(conflict, InputType.OPTION):
        if option in DISABLING_ARGUMENTS:
            yield (
                replace(puzzle, **DISABLING_ARGUMENTS[option]),
                Message(t"without {Parameter(option)}"),
            )
    if isinstance(puzzle, Fill):
        yield from _iter_word_list_changes(puzzle, conflict)
    if isinstance(puzzle, Blackout | Fill):
        for word in get_keys(conflict, InputType.REQUIRED):
            others = [other for other in puzzle.required if other != word]
            yield replace(puzzle, required=tuple(others)), Message(t"without `required` {word}")
    if isinstance(puzzle, Blackout):
        yield from _iter_quota_changes(puzzle, get_keys(conflict, InputType.LENGTH))
        return
    for cell in get_keys(conflict, InputType.LETTER):
        cells = puzzle.grid.cells
        grid = puzzle.grid.with_cells([*cells[:cell], OPEN, *cells[cell + 1 :]])
        yield replace(puzzle, grid=grid), partial(_describe_letter_change, puzzle.grid, cell)
    if isinstance(puzzle, Fill):
        yield from _iter_new_word_changes(puzzle, get_keys(conflict, InputType.SLOT))
    elif len(puzzle.words) > 1:
        for word in get_keys(conflict, InputType.WORD):
            words = list(puzzle.words)
            words.remove(word)
            yield replace(puzzle, words=tuple(words)), _describe_word_removal(puzzle, word)


def _iter_quota_changes(puzzle: Blackout, lengths: list[int]) -> Iterator[CandidateChange]:
    for length in reversed(lengths):
        count, others = puzzle.lengths.count(length), [n for n in puzzle.lengths if n != length]
        available_count = len({word for _, _, word in iter_word_occurrences(puzzle, length)})
        for new_count in (min(count - 1, available_count), count + 1):
            if others or new_count:
                changed = replace(puzzle, lengths=(*others, *[length] * new_count))
                description = (
                    f"with {format_sized_count(new_count, length)} "
                    f"in place of {spell_number(count)}"
                )
                yield changed, description if new_count else f"without +{length}"


def _iter_word_list_changes(puzzle: Fill, conflict: Conflict) -> Iterator[CandidateChange]:
    for word in get_keys(conflict, InputType.BAN):
        banned = tuple(other for other in puzzle.banned if other != word)
        yield replace(puzzle, banned=banned), Message(t"without `banned` {word}")
    if Option.MIN_SCORE in get_keys(conflict, InputType.OPTION) and not puzzle.region:
        yield replace(puzzle, min_score=DEFAULT_MIN_SCORE), _describe_min_score
    if Option.NO_REPEATS in get_keys(conflict, InputType.OPTION) and not puzzle.distinct_roots:
        yield replace(puzzle, allow_repeats=True), Message(t"with `allow_repeats`")


def _describe_min_score(board: Board) -> str:
    return Message(t"with `min_score` {min(e.score for e in board.entries if e.score is not None)}")


def _find_larger_size(puzzle: Place, context: SearchContext) -> str | None:
    """Describe a larger feasible size. Large grids solve fastest, so sizes are tried descending."""
    rows, columns = puzzle.grid.height, puzzle.grid.width
    longest, found = max(map(count_cells, puzzle.words)), None
    sizes = [(rows + increment, max(columns + increment, longest)) for increment in SIZE_INCREMENTS]
    for height, width in [*sizes, (rows, max(columns + 1, longest))]:
        if max(height, width) <= MAX_SIDE:
            changed = replace(puzzle, grid=Grid.empty(height, width))
            if not (
                text := _try_change(changed, f"at size {height}x{width}", context, probe_only=True)
            ):
                break
            found = text
    return found


def _describe_letter_change(grid: Grid, cell: int, board: Board) -> str:
    old, new = f"the {grid.cells[cell]} at {grid.describe_cell(cell)}", board.cells[cell]
    return f"without {old}" if new == OPEN else f"with {new} in place of {old}"


def _iter_new_word_changes(puzzle: Fill, slots: list[Line]) -> Iterator[CandidateChange]:
    """Yield relaxations of `slots` with an unchecked open cell, where an unlisted word may fit."""

    def describe_new_word(slot: Line, board: Board) -> str:
        grid = puzzle.grid.with_cells(board.cells)
        return (
            f"if the list gains a word for {grid.get_slot_name(slot)}, {format_pattern(grid, slot)}"
        )

    if puzzle.region or puzzle.max_shared is not None:
        return
    slot_counts = Counter(cell for slot in puzzle.grid.slots for cell in slot)
    for slot in slots:
        if any(slot_counts[cell] == 1 and puzzle.grid.cells[cell] == OPEN for cell in slot):
            kept = [
                member for member in list_inputs(puzzle) if member != Input(InputType.SLOT, slot)
            ]
            yield relax_fill(puzzle, kept), partial(describe_new_word, slot)


def _describe_word_removal(puzzle: Place | Theme, word: str) -> str:
    return f"without {word}" if puzzle.words.count(word) == 1 else f"with one {word} fewer"
