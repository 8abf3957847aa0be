"""A puzzle's inputs, and conflicts: sets of inputs that are infeasible together.

To *relax* an input is to remove its constraint; docs/reasons.md defines that for each type.
Relaxation never removes a solution, and every puzzle has one with all inputs relaxed.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from cpfill.jobs import Blackout, Fill, Place, PlaceRule, Puzzle, Theme
from cpfill.messages import Message, Parameter
from cpfill.model.rules import Input, InputType, Option
from cpfill.puzzle.formatting import format_sized_count, spell_number
from cpfill.puzzle.grid import BLOCK, OPEN, Grid, Line
from cpfill.puzzle.result import Reason

DEFAULT_MIN_SCORE = Fill.min_score

Conflict = Sequence[Input]


class Cause(NamedTuple):
    """A conflict and its message. The conflict is infeasible with all other inputs relaxed."""

    message: str
    conflict: Conflict
    lines: Sequence[Line] = ()  # highlighted, like the conflict's slots and letters
    is_minimal: bool = False

    def to_reason(self, puzzle: Puzzle) -> Reason:
        lines = [
            *self.lines,
            *get_keys(self.conflict, InputType.SLOT),
            get_keys(self.conflict, InputType.LETTER),
        ]
        cells = sorted({cell for line in lines for cell in line})
        return Reason(
            self.message,
            tuple([format_input(puzzle, member) for member in self.conflict]),
            tuple([divmod(cell, puzzle.grid.width) for cell in cells]),
        )


def create_inputs(input_type: InputType, values: Iterable[object]) -> list[Input]:
    """Return an input of `input_type` for each distinct item of `values`."""
    return [Input(input_type, key) for key in dict.fromkeys(values)]


def get_keys(conflict: Conflict, input_type: InputType) -> list[Any]:
    """Return the keys of the inputs of `input_type` in `conflict`."""
    return [key for member_type, key in conflict if member_type is input_type]


def list_inputs(puzzle: Puzzle) -> list[Input]:
    """Return all inputs, in the order in which minimization should try to remove their types.

    Options come first, so that one is reported only if it is necessary. In a fill they come last,
    because a query about them is fast only once few slots remain.
    """
    grid, options = puzzle.grid, list_enabled_options(puzzle)
    if isinstance(puzzle, Blackout):
        return (
            options
            + create_inputs(InputType.REQUIRED, puzzle.required)
            + create_inputs(InputType.LENGTH, sorted(puzzle.lengths))
        )
    given_cells = [cell for cell, letter in enumerate(grid.cells) if letter not in (BLOCK, OPEN)]
    if isinstance(puzzle, Fill):
        # A rebus determines its slots' word lengths, so it is never relaxed, like a block.
        letters = create_inputs(
            InputType.LETTER, (cell for cell in given_cells if grid.cells[cell][0] != "[")
        )
        slots = create_inputs(InputType.SLOT, sorted(puzzle.slots_to_fill + puzzle.boundary_slots))
        return (
            slots
            + letters
            + create_inputs(InputType.REQUIRED, puzzle.missing_required_words)
            + create_inputs(InputType.BAN, puzzle.banned)
            + options
        )
    slots = create_inputs(InputType.SLOT, grid.slots if is_fill_in(puzzle) else ())
    return (
        options
        + create_inputs(InputType.WORD, puzzle.words)
        + slots
        + create_inputs(InputType.LETTER, given_cells)
    )


def list_enabled_options(puzzle: Puzzle) -> list[Input]:
    states: dict[Option, bool] = {}
    if isinstance(puzzle, Blackout):
        states = {Option.CONNECTED: puzzle.connected, Option.SYMMETRIC: puzzle.symmetric}
    elif isinstance(puzzle, Theme):
        states = {Option.SYMMETRIC: puzzle.symmetric, Option.ORDERED: puzzle.ordered}
    elif isinstance(puzzle, Fill):
        states = {
            Option.PANGRAM: puzzle.pangram,
            Option.MIN_SCORE: puzzle.min_score > DEFAULT_MIN_SCORE,
            Option.MAX_SHARED: puzzle.max_shared is not None,
            Option.DISTINCT_ROOTS: puzzle.distinct_roots,
            Option.NO_REPEATS: not puzzle.allow_repeats,
        }
    return create_inputs(
        InputType.OPTION, (option for option, is_enabled in states.items() if is_enabled)
    )


def get_global_requirements(conflict: Conflict) -> list[Input]:
    """Return the members that constrain a whole fill. Each keeps all slots and letters enforced."""
    return [
        m
        for m in conflict
        if m.type is InputType.REQUIRED or m == (InputType.OPTION, Option.PANGRAM)
    ]


def is_fill_in(puzzle: Puzzle) -> bool:
    return isinstance(puzzle, Place) and puzzle.rule == PlaceRule.SLOTS


def count_required_uses(puzzle: Place | Theme, word: str) -> int:
    """Return the number of times that `word` must be placed."""
    is_free = isinstance(puzzle, Place) and puzzle.rule == PlaceRule.FREE
    return 1 if is_free else puzzle.words.count(word)


def format_input(puzzle: Puzzle, member: Input) -> str:
    """Return the user-facing name of `member`."""
    grid, key = puzzle.grid, member.key
    match member.type, puzzle:
        case InputType.LENGTH, Blackout():
            return format_sized_count(puzzle.lengths.count(key), key)
        case InputType.WORD, Place() | Theme() if (
            use_count := count_required_uses(puzzle, key)
        ) > 1:
            return f"{spell_number(use_count)} copies of {key}"
        case InputType.SLOT, _:
            return grid.get_slot_name(key)
        case InputType.LETTER, _:
            return f"the {grid.cells[key]} at {grid.describe_cell(key)}"
        case InputType.REQUIRED, _:
            return Message(t"`required` {key}")
        case InputType.BAN, _:
            return Message(t"`banned` {key}")
        case InputType.OPTION, Fill() if key in (Option.MIN_SCORE, Option.MAX_SHARED):
            value = puzzle.min_score if key == Option.MIN_SCORE else puzzle.max_shared
            return Message(t"{Parameter(key)} {value}")
        case InputType.OPTION, _ if key != Option.NO_REPEATS:
            return Message(Parameter(key))
    return str(key)


def format_pattern(grid: Grid, line: Line) -> str:
    """Return the contents of `line` as a pattern, such as QZ..T."""
    return "".join(
        ["." if grid.cell_texts[cell] == OPEN else grid.cell_texts[cell] for cell in line]
    )
