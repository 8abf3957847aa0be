"""The verifier: checks a board's cells against the puzzle, and describes each violated rule."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from cpfill.jobs import (
    MIN_BLACKOUT_WORD_LENGTH,
    Blackout,
    Fill,
    Place,
    PlaceRule,
    Puzzle,
    Theme,
)
from cpfill.oracle.queries import (
    can_cover_letters,
    find_occurrences,
    find_runs,
    find_shared_substring,
    find_uncovered_letters,
    iter_arrangements,
    iter_matching_words,
    read_word,
    satisfies_choices,
)
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import BLOCK, OPEN, Grid, Line
from cpfill.puzzle.lemmas import get_roots
from cpfill.puzzle.letters import expand_rebuses, split_into_cells

Violations = Iterator[str]


def find_violations(puzzle: Puzzle, board: Board) -> list[str]:
    """Return a message, with row and column, for each violated rule. A solution has none."""
    grid = puzzle.grid
    if (board.height, board.width) != (grid.height, grid.width):
        return [f"the board is {board.height}x{board.width}, not {grid.height}x{grid.width}"]
    if changed := list(_check_given_cells(puzzle, board)):
        return changed
    filled = grid.with_cells(board.cells)
    match puzzle:
        case Blackout():
            return list(_check_blackout(puzzle, filled))
        case Place():
            return list(_check_place(puzzle, filled))
        case Theme():
            return list(_check_theme(puzzle, filled))
        case Fill():
            return list(_check_fill(puzzle, filled))


def _check_given_cells(puzzle: Puzzle, board: Board) -> Violations:
    grid = puzzle.grid
    for cell, (given, actual) in enumerate(zip(grid.cells, board.cells, strict=True)):
        blacked_out = actual == BLOCK and isinstance(puzzle, Blackout)
        if actual != given and not blacked_out and (given != OPEN or actual == BLOCK):
            yield f"{grid.describe_cell(cell)}: the board has {actual} where the grid has {given}"


def _describe_line(filled: Grid, line: Line) -> str:
    return (
        f"{filled.describe_cell(line[0])}: {filled.get_text(line)} ({filled.get_direction(line)})"
    )


def _check_blackout(puzzle: Blackout, filled: Grid) -> Violations:
    lines = find_runs(filled)
    for line in lines:
        if len(line) < MIN_BLACKOUT_WORD_LENGTH:
            yield f"{_describe_line(filled, line)} is a run of two letters"
        elif not any(
            w in puzzle.words
            for w in (filled.get_text(line), expand_rebuses(filled.get_text(line)))
        ):
            yield f"{_describe_line(filled, line)} is not in the word list"
    yield from _check_isolated_letters(filled, lines)
    yield from _check_repeats(filled, lines)
    yield from _check_required_words(puzzle.required, filled, lines)
    actual, expected = Counter(map(len, lines)), Counter(puzzle.lengths)
    for length in sorted(actual | expected):
        if actual[length] != expected[length]:
            yield (
                f"runs of {length} letters: the board has {actual[length]}, not {expected[length]}"
            )
    if puzzle.connected:
        yield from _check_connected(filled, lines)
    if puzzle.symmetric:
        for cell, (content, opposite) in enumerate(
            zip(filled.cells, filled.cells[::-1], strict=True)
        ):
            if content == BLOCK != opposite:
                yield f"{filled.describe_cell(cell)}: this block has no symmetric partner"


def _check_isolated_letters(filled: Grid, lines: list[Line]) -> Violations:
    for cell in find_uncovered_letters(filled, lines):
        yield f"{filled.describe_cell(cell)}: {filled.cells[cell]} is not part of any entry"


def _check_repeats(filled: Grid, lines: list[Line], given: tuple[Line, ...] = ()) -> Violations:
    seen = {expand_rebuses(filled.get_text(line)): line for line in given}
    for line in lines:
        first = seen.setdefault(expand_rebuses(filled.get_text(line)), line)
        if first != line:
            yield f"{_describe_line(filled, line)} is also at {filled.describe_cell(first[0])}"


def _check_required_words(required: tuple[str, ...], filled: Grid, lines: list[Line]) -> Violations:
    entries = {expand_rebuses(filled.get_text(line)) for line in lines}
    for word in required:
        if word not in entries:
            yield f"{word} is required, but is not an entry"


def _check_connected(filled: Grid, lines: list[Line]) -> Violations:
    component, unreached = set(lines[0] if lines else ()), lines[1:]
    while joined := [line for line in unreached if not component.isdisjoint(line)]:
        component.update(*joined)
        unreached = [line for line in unreached if line not in joined]
    if unreached:
        yield (
            f"{_describe_line(filled, unreached[0])} "
            f"is not connected to {filled.get_text(lines[0])}"
        )


def _check_place(puzzle: Place, filled: Grid) -> Violations:
    if puzzle.rule == PlaceRule.FREE:
        yield from _check_free_placement(puzzle, filled)
    elif puzzle.rule == PlaceRule.SLOTS:
        yield from _check_slots_filled(filled, filled.slots)
        yield from _check_word_counts(
            puzzle, filled, list(filter(filled.is_complete, filled.slots))
        )
        yield from _check_written_cells(puzzle, filled, filled.slots)
    else:
        lines = find_runs(filled)
        yield from _check_word_counts(puzzle, filled, lines)
        yield from _check_isolated_letters(filled, lines)
        yield from _check_connected(filled, lines)


def _check_free_placement(puzzle: Place, filled: Grid) -> Violations:
    occurrences = find_occurrences(puzzle.grid, filled, puzzle.word_counts)
    violations = [f"{word} is not on the board" for word, lines in occurrences.items() if not lines]
    violations += _check_written_cells(
        puzzle, filled, [line for word_lines in occurrences.values() for line in word_lines]
    )
    yield from violations
    if not violations and not can_cover_letters(puzzle.grid, filled, list(occurrences.values())):
        repeated = next(lines for lines in occurrences.values() if len(lines) > 1)
        yield f"{_describe_line(filled, repeated[1])} is written twice; each word is placed once"


def _check_word_counts(puzzle: Place, filled: Grid, lines: list[Line]) -> Violations:
    remaining = puzzle.word_counts
    for line in lines:
        word = read_word(puzzle.grid, filled, line, puzzle.words)
        remaining[word] -= 1
        if remaining[word] < 0:
            problem = "used too often" if word in puzzle.words else "not one of the words"
            yield f"{_describe_line(filled, line)} is {problem}"
    for word in +remaining:
        yield f"{word} is missing from the board"


def _check_slots_filled(filled: Grid, slots: tuple[Line, ...]) -> Violations:
    for line in slots:
        if not filled.is_complete(line):
            yield f"{_describe_line(filled, line)} is not filled"


def _check_written_cells(
    puzzle: Puzzle, filled: Grid, lines: list[Line] | tuple[Line, ...]
) -> Violations:
    for cell in find_uncovered_letters(filled, lines):
        if puzzle.grid.cells[cell] == OPEN:
            yield f"{filled.describe_cell(cell)}: {filled.cells[cell]} belongs to no word"


def _check_theme(puzzle: Theme, filled: Grid) -> Violations:
    word_by_slot = {
        line: read_word(puzzle.grid, filled, line, puzzle.words) for line in puzzle.grid.slots
    }
    lines = [line for line, word in word_by_slot.items() if word in puzzle.words]
    missing = Counter(puzzle.words) - Counter(word_by_slot.values())
    violations = [f"{word} is not assigned to a slot" for word in missing]
    violations += _check_written_cells(puzzle, filled, lines)
    yield from violations
    if not violations and not any(iter_arrangements(puzzle, filled)):
        rules = ["used once each"]
        if puzzle.symmetric:
            rules.append("in symmetric slots")
        if puzzle.ordered:
            rules.append("in order")
        yield f"the theme words are not {' and '.join(rules)}"


def _check_fill(puzzle: Fill, filled: Grid) -> Violations:
    yield from _check_slots_filled(filled, puzzle.slots_to_fill)
    yield from _check_written_cells(puzzle, filled, puzzle.slots_to_fill)
    for cell in sorted(puzzle.cells_to_fill):
        if filled.cells[cell].startswith("["):
            yield (
                f"{filled.describe_cell(cell)}: {filled.cells[cell]} "
                "is a rebus that the grid does not give"
            )
    for cell, choices in puzzle.grid.letter_choices.items():
        if filled.cells[cell] not in (OPEN, *choices):
            yield (
                f"{filled.describe_cell(cell)}: the board has {filled.cells[cell]} "
                f"where the grid has {puzzle.grid.wildcards[cell]}"
            )
    filled_slots = list(filter(filled.is_complete, puzzle.slots_to_fill))
    for line in filled_slots + list(puzzle.boundary_slots):
        matches = iter_matching_words(puzzle, [filled.cells[cell] for cell in line])
        if not any(satisfies_choices(filled, line, letters) for letters, _ in matches):
            problem = (
                "is not an allowed word of the list" if line in filled_slots else "fits no word"
            )
            yield f"{_describe_line(filled, line)} {problem}"
    if not puzzle.allow_repeats:
        yield from _check_repeats(filled, filled_slots, puzzle.given_slots)
    yield from _check_required_words(puzzle.required, filled, [*filled_slots, *puzzle.given_slots])
    if puzzle.pangram:
        letters = {
            letter for cell in filled.letters for letter in split_into_cells(expand_rebuses(cell))
        }
        if absent := [letter for letter in puzzle.words.alphabet if letter not in letters]:
            yield f"the fill is not a pangram: it lacks {', '.join(absent)}"
    if puzzle.distinct_roots:
        for first, second in combinations([*filled_slots, *puzzle.given_slots], 2):
            words = {
                expand_rebuses(filled.get_text(first)),
                expand_rebuses(filled.get_text(second)),
            }
            if (
                first in filled_slots
                and len(words) == 2
                and set.intersection(*map(get_roots, words))
            ):
                yield (
                    f"{_describe_line(filled, first)} "
                    f"and {filled.get_text(second)} are forms of one word"
                )
    if puzzle.max_shared is not None:
        for first, second in combinations([*filled_slots, *puzzle.given_slots], 2):
            if first in filled_slots and (
                substring := find_shared_substring(filled, first, second, puzzle.max_shared)
            ):
                yield (
                    f"{_describe_line(filled, first)} "
                    f"shares {substring} with {filled.get_text(second)}"
                )
