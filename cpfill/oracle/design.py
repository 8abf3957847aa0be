"""Verification of a designed grid against its request. `style` checks the style rules."""

from collections import Counter
from collections.abc import Collection, Container, Iterator, Sequence

from cpfill.oracle.style import find_entries
from cpfill.puzzle.grid import OPEN, Direction, Grid, Line
from cpfill.puzzle.letters import expand_rebuses
from cpfill.puzzle.style import Style


def find_start_violations(grid: Grid, start: Grid) -> Iterator[str]:
    """Yield a message for each letter, block or bar of `start` that `grid` does not keep."""
    for cell, given in enumerate(start.cells):
        if given not in (OPEN, grid.cells[cell]):
            yield f"the {given} at {grid.describe_cell(cell)} has changed"
    for bar in sorted(start.bars - grid.bars):
        yield f"the bar at {grid.describe_cell(bar[0])} is missing"


def find_theme_violations(
    grid: Grid,
    style: Style,
    direction: Direction,
    order: Sequence[str],
    pairs: Sequence[tuple[str, str]],
    ordered: bool = True,
) -> Iterator[str]:
    """Check that the words run in `direction`, `pairs` are symmetric and, if `ordered`, `order`
    holds.
    """
    entries = _read_entries(grid, order).items()
    slot_by_word = {
        word: entry for entry, word in entries if grid.get_direction(entry) == direction
    }
    if missing := [word for word in order if word not in slot_by_word]:
        yield f"{missing[0]} does not run {direction}"
        return
    if ordered and list(order) != [word for word in slot_by_word if word in order]:
        yield "the theme words are out of order"
    for first, second in pairs:
        if style.symmetry.map_line(grid, slot_by_word[first]) != slot_by_word[second]:
            yield f"{first} is not opposite {second}"


def find_unpaired_words(
    grid: Grid, style: Style, words: Collection[str], given: Container[Line]
) -> Iterator[str]:
    """Check that each of `words` is opposite one of them, or opposite a `given` entry."""
    slots = {entry: word for entry, word in _read_entries(grid, words).items() if word in words}
    for entry, word in slots.items():
        if (image := style.symmetry.map_line(grid, entry)) not in slots and image not in given:
            yield f"{word} has no partner"


def _read_entries(grid: Grid, required_words: Container[str]) -> dict[Line, str]:
    """Map entries in reading order to their text, expanding rebuses in `required_words`."""
    texts = {entry: grid.get_text(entry) for entry in find_entries(grid)}
    return {
        e: expand_rebuses(text) if expand_rebuses(text) in required_words else text
        for e, text in texts.items()
    }


def find_word_violations(
    grid: Grid,
    required_words: Collection[str],
    given: Container[Line],
    listed_words: Container[str],
) -> Iterator[str]:
    """Check that `required_words` appear, other entries are given or listed, and none repeats."""
    entries = _read_entries(grid, required_words)
    counts = Counter(map(expand_rebuses, entries.values()))
    yield from (
        f"{word} is not an entry" for word in required_words if expand_rebuses(word) not in counts
    )
    yield from (f"{word} occurs {count} times" for word, count in counts.items() if count > 1)
    for entry, word in entries.items():
        if not (
            word in required_words
            or entry in given
            or word in listed_words
            or expand_rebuses(word) in listed_words
        ):
            yield f"{word} is not in the word list"
