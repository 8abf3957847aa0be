"""Format a conflict as one sentence in the user's terms."""

from itertools import islice

from cpfill.explain.crisscross import fits_every_layout
from cpfill.explain.inputs import (
    Cause,
    Conflict,
    count_required_uses,
    format_input,
    format_pattern,
    get_global_requirements,
    get_keys,
    is_fill_in,
)
from cpfill.jobs import Blackout, Fill, Place, Puzzle, Theme, is_crisscross
from cpfill.messages import Message
from cpfill.model.compile.blackout import iter_word_occurrences
from cpfill.model.compile.spelling import fits_line
from cpfill.model.rules import Input, InputType, Option
from cpfill.puzzle.formatting import (
    MAX_LISTED_NAMES,
    format_list,
    format_parenthetical,
    format_same_count,
    format_sized_count,
    spell_number,
)
from cpfill.puzzle.grid import Grid, Line
from cpfill.puzzle.letters import split_into_cells

MAX_MARKED_PLACEMENTS = 20  # more would highlight the whole grid


def describe_conflict(puzzle: Puzzle, conflict: Conflict) -> Cause:
    if isinstance(puzzle, Blackout):
        return _describe_blackout(puzzle, conflict)
    if isinstance(puzzle, Fill) and get_global_requirements(conflict):
        return Cause(_describe_requirements(puzzle, conflict), conflict)
    if isinstance(puzzle, Fill):
        return Cause(_describe_fill(puzzle, conflict), conflict)
    if get_keys(conflict, InputType.SLOT):
        return Cause(_describe_fill_in(puzzle, conflict), conflict)
    if isinstance(puzzle, Theme) or is_fill_in(puzzle):
        return _describe_slot_placement(puzzle, conflict)
    return Cause(_describe_free_placement(puzzle, conflict), conflict)


def add_unfillable_slots(grid: Grid, cause: Cause, slots: list[Line]) -> Cause:
    """Return `cause` extended with `slots`, which no word fits and must also be corrected."""
    if not slots:
        return cause
    others = format_list((_format_slot(grid, slot) for slot in slots), "or")
    return cause._replace(
        message=Message(t"{cause.message}; nor does any fit {others}"), lines=slots
    )


def _format_labels(puzzle: Puzzle, conflict: Conflict, *input_types: InputType) -> list[str]:
    return [format_input(puzzle, member) for member in conflict if member.type in input_types]


def _describe_blackout(puzzle: Blackout, conflict: Conflict) -> Cause:
    lengths = get_keys(conflict, InputType.LENGTH)
    placements = (
        placement for length in lengths for placement in iter_word_occurrences(puzzle, length)
    )
    found = list(islice(placements, MAX_MARKED_PLACEMENTS + 1))
    found = found if len(found) <= MAX_MARKED_PLACEMENTS else []
    words = dict.fromkeys(word for _, _, word in found)
    options = format_list(get_keys(conflict, InputType.OPTION))
    quotas = format_list(_format_labels(puzzle, conflict, InputType.LENGTH))
    parts = [f"exactly {quotas}" if quotas else "", _format_required_words(conflict)]
    message = " ".join(
        filter(None, ["no", options, "board has", ", with ".join(filter(None, parts))])
    )
    if len(conflict) == 1 and found:
        message = (
            f"the grid holds {format_sized_count(len(words), lengths[0])}"
            f"{format_parenthetical(words)}, but they overlap or "
            f"touch, so that no board has exactly {spell_number(puzzle.lengths.count(lengths[0]))}"
        )
    elif 0 < len(words) <= MAX_LISTED_NAMES:
        message += f" (of those lengths, the grid holds only {format_list(words)})"
    return Cause(message, conflict, [line for line, _, _ in found])


def _format_required_words(conflict: Conflict) -> str:
    words = get_keys(conflict, InputType.REQUIRED)
    return (
        f"the required {'word' if len(words) == 1 else 'words'} {format_list(words)}"
        if words
        else ""
    )


def _describe_requirements(puzzle: Fill, conflict: Conflict) -> str:
    options, entries = get_keys(conflict, InputType.OPTION), _format_required_words(conflict)
    predicates = [
        f"has {entries}" if entries else "",
        "is a pangram" if Option.PANGRAM in options else "",
    ]
    restrictions = [m for m in conflict if m not in get_global_requirements(conflict)]
    flags = format_list(_format_labels(puzzle, restrictions, InputType.OPTION, InputType.BAN))
    return f"no fill of this grid {format_list(filter(None, predicates))}" + (
        Message(t", with {flags}") if flags else ""
    )


def _format_subject(puzzle: Place | Theme, conflict: Conflict) -> str:
    """Return the start of a sentence, such as "CAT and DOG cannot both"."""
    words = get_keys(conflict, InputType.WORD)
    quantifier = {1: "", 2: " both"}.get(
        sum(count_required_uses(puzzle, word) for word in words), " all"
    )
    return f"{format_list(_format_labels(puzzle, conflict, InputType.WORD))} cannot{quantifier}"


def _format_given_letters(puzzle: Puzzle, conflict: Conflict) -> str:
    letters = _format_labels(puzzle, conflict, InputType.LETTER)
    return f", given {format_list(letters)}" if letters else ""


def _describe_free_placement(puzzle: Place, conflict: Conflict) -> str:
    grid = puzzle.grid
    if not get_keys(conflict, InputType.WORD):
        return (
            "no crisscross of these words covers "
            f"{format_list(_format_labels(puzzle, conflict, InputType.LETTER))}"
        )
    rule_text = " as a crisscross" if is_crisscross(puzzle) else ""
    location = f"this {grid.height}x{grid.width} grid{rule_text}"
    if is_crisscross(puzzle) and fits_every_layout(puzzle):
        location = "one crisscross of these words, in a grid of any size"
    return f"{_format_subject(puzzle, conflict)} fit in {location}" + _format_given_letters(
        puzzle, conflict
    )


def _format_slot(grid: Grid, slot: Line) -> str:
    """Return the name of `slot`, with its pattern if it has given letters."""
    pattern = format_pattern(grid, slot)
    return (
        f"{grid.get_slot_name(slot)} ({pattern})"
        if pattern.strip(".")
        else grid.get_slot_name(slot)
    )


def _describe_slot_placement(puzzle: Place | Theme, conflict: Conflict) -> Cause:
    grid, words = puzzle.grid, get_keys(conflict, InputType.WORD)
    slots = [slot for slot in grid.slots if any(fits_line(word, grid, slot) for word in words)]
    names = format_list(_format_labels(puzzle, conflict, InputType.WORD))
    if not slots:
        slots = [slot for slot in grid.slots if len(slot) in map(len, map(split_into_cells, words))]
        slot_names = format_list(_format_slot(grid, slot) for slot in slots)
        return Cause(f"the given letters keep {names} out of {slot_names}", conflict, slots)
    location = format_list(map(grid.get_slot_name, slots))
    if len(slots) < sum(count_required_uses(puzzle, word) for word in words):
        message = f"{names} need {format_same_count(len(slots), 'slot')} ({location})"
    elif options := get_keys(conflict, InputType.OPTION):
        option_texts = {Option.SYMMETRIC: "in symmetric slots", Option.ORDERED: "in this order"}
        message = (
            f"{_format_subject(puzzle, conflict)} be placed "
            f"{format_list(map(option_texts.__getitem__, options))}"
        )
    else:
        message = (
            f"{_format_subject(puzzle, conflict)} be placed in {location} "
            "without a clash at a crossing"
        )
    return Cause(message + _format_given_letters(puzzle, conflict), conflict, slots)


def _describe_unfillable_slots(grid: Grid, slots: list[Line]) -> str:
    if len(slots) == 1 and not format_pattern(grid, slots[0]).strip("."):
        return (
            f"{format_sized_count(0, len(slots[0]))} of "
            f"the list fits {grid.get_slot_name(slots[0])}"
        )
    if len(slots) == 1:
        return f"no word fits {grid.get_slot_name(slots[0])}, {format_pattern(grid, slots[0])}"
    names = format_list(_format_slot(grid, slot) for slot in slots)
    if len(slots) > MAX_LISTED_NAMES:
        return f"no words fit these {spell_number(len(slots))} slots together: {names}"
    return f"no words fit {names} together"


def _describe_fill_in(puzzle: Place | Theme, conflict: Conflict) -> str:
    words = format_list(_format_labels(puzzle, conflict, InputType.WORD))
    message = _describe_unfillable_slots(puzzle.grid, get_keys(conflict, InputType.SLOT))
    return message + (f" and leave a place for {words}" if words else "")


def _describe_fill(puzzle: Fill, conflict: Conflict) -> str:
    grid = puzzle.grid
    slots = get_keys(conflict, InputType.SLOT)
    options = get_keys(conflict, InputType.OPTION)
    restrictions = [m for m in conflict if m != Input(InputType.OPTION, Option.NO_REPEATS)]
    flags = format_list(_format_labels(puzzle, restrictions, InputType.OPTION, InputType.BAN))
    message = _describe_unfillable_slots(grid, slots) + (
        Message(t", with {flags}") if flags else ""
    )
    letters = set(get_keys(conflict, InputType.LETTER))
    entries = [slot for slot in puzzle.given_slots if letters.issuperset(slot)]
    if Option.NO_REPEATS in options:
        existing_entries = [
            _format_slot(grid, entry) for entry in entries if len(entry) in map(len, slots)
        ]
        message += f", without repeating {format_list(existing_entries, 'or') or 'a word'}"
    elif entries and (Option.MAX_SHARED in options or Option.DISTINCT_ROOTS in options):
        message += f" and {format_list(_format_slot(grid, entry) for entry in entries)} in the grid"
    return message
