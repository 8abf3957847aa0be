"""Decide whether a puzzle is solvable with some inputs relaxed, independently of the explainer.

A relaxed puzzle is reduced to plain puzzles for the backtracker, or solved by enumeration. Each
function raises OutOfTime when the deadline of `context` passes.
"""

from dataclasses import replace
from itertools import chain, combinations, product

from cpfill.explain.inputs import format_input, list_inputs
from cpfill.jobs import Blackout, Fill, PlaceRule, Theme
from cpfill.model.rules import Input, InputType, Option
from cpfill.oracle import backtrack
from cpfill.oracle.queries import (
    compute_theme_rank,
    find_shared_substring,
    iter_matching_words,
    satisfies_choices,
)
from cpfill.puzzle.grid import OPEN
from cpfill.puzzle.lemmas import get_roots
from cpfill.puzzle.letters import expand_rebuses


def is_solvable(puzzle, context):
    return next(backtrack.iter_boards(puzzle, context), None) is not None


def is_feasible(puzzle, labels, context):
    """Return whether `puzzle` has a solution when all inputs except `labels` are relaxed."""
    input_by_label = {format_input(puzzle, member): member for member in list_inputs(puzzle)}
    kept = {
        input_type: {input_by_label[n].key for n in labels if input_by_label[n].type is input_type}
        for input_type in InputType
    }
    if isinstance(puzzle, Blackout):
        return is_blackout_feasible(puzzle, kept, context)
    if kept[InputType.REQUIRED] or Option.PANGRAM in kept[InputType.OPTION]:
        return is_complete_fill_feasible(puzzle, kept, context)
    opened = {
        key for input_type, key in input_by_label.values() if input_type is InputType.LETTER
    } - kept[InputType.LETTER]
    grid = puzzle.grid.with_cells(
        OPEN if cell in opened else letter for cell, letter in enumerate(puzzle.grid.cells)
    )
    if isinstance(puzzle, Fill):
        return is_fill_feasible(puzzle, grid, kept, context)
    if isinstance(puzzle, Theme) or puzzle.rule == PlaceRule.SLOTS:
        return is_slot_assignment_feasible(puzzle, grid, kept, context)
    for cell in opened:  # a relaxed rebus may stay, for a plain word to run through
        with_rebus = {*labels, format_input(puzzle, Input(InputType.LETTER, cell))}
        if puzzle.grid.cells[cell].startswith("[") and is_feasible(puzzle, with_rebus, context):
            return True
    for words in iter_word_subsets(puzzle.words, kept[InputType.WORD]):
        if not words and (puzzle.rule == PlaceRule.FREE or not grid.letters):
            return True
        if words and is_solvable(replace(puzzle, grid=grid, words=words), context):
            return True
    return False


def iter_word_subsets(words, kept):
    """Yield each subset of `words` that includes all of `kept`."""
    for mask in product([False, True], repeat=len(words)):
        if all(used or word not in kept for word, used in zip(words, mask, strict=True)):
            yield tuple(word for word, used in zip(words, mask, strict=True) if used)


def is_blackout_feasible(puzzle, kept, context):
    fixed = [length for length in puzzle.lengths if length in kept[InputType.LENGTH]]
    free = sorted(set(puzzle.lengths) - kept[InputType.LENGTH])
    options = {name: Option(name) in kept[InputType.OPTION] for name in ("connected", "symmetric")}
    options["required"] = tuple(kept[InputType.REQUIRED])
    max_counts = [sum((len(line) + 1) // (n + 1) for line in puzzle.grid.slots) for n in free]
    extras = [
        [[n] * count for count in range(max_count + 1)]
        for n, max_count in zip(free, max_counts, strict=True)
    ]
    return not (fixed or options["required"]) or any(
        is_solvable(replace(puzzle, lengths=(*fixed, *chain(*extra_lengths)), **options), context)
        for extra_lengths in product(*extras)
        if fixed or any(extra_lengths)
    )


def iter_assignments(grid, steps, context, chosen=()):
    """Yield each consistent choice of one (slot, letters) or None per step, with its grid."""
    if not steps:
        yield grid, chosen
        return
    for move in steps[0]:
        context.check_deadline()
        writes = dict(zip(*move, strict=True)) if move else {}
        if all(grid.cells[cell] in (OPEN, letter) for cell, letter in writes.items()):
            after = grid.with_cells(writes.get(n, cell) for n, cell in enumerate(grid.cells))
            yield from iter_assignments(after, steps[1:], context, (*chosen, move))


def is_slot_assignment_feasible(puzzle, grid, kept, context):
    steps = [
        [None] * (word not in kept[InputType.WORD])
        + [move[:2] for move in backtrack.find_moves(puzzle, word, grid.slots)]
        for word in puzzle.words
    ]
    for _, moves in iter_assignments(grid, steps, context):
        slots = [move[0] for move in moves if move]
        fixed = [
            m[0]
            for m, word in zip(moves, puzzle.words, strict=True)
            if word in kept[InputType.WORD]
        ]
        if (
            len(set(slots)) == len(slots)
            and kept[InputType.SLOT] <= set(slots)
            and not (
                Option.SYMMETRIC in kept[InputType.OPTION] and compute_theme_rank(grid, slots)[0]
            )
            and not (Option.ORDERED in kept[InputType.OPTION] and fixed != sorted(fixed))
        ):
            return True
    return False


def is_complete_fill_feasible(puzzle, kept, context):
    options = kept[InputType.OPTION]
    relaxed = replace(
        puzzle,
        min_score=puzzle.min_score if Option.MIN_SCORE in options else 1,
        banned=tuple(kept[InputType.BAN]),
        allow_repeats=options.isdisjoint([Option.NO_REPEATS, Option.DISTINCT_ROOTS]),
        distinct_roots=Option.DISTINCT_ROOTS in options,
        max_shared=puzzle.max_shared if Option.MAX_SHARED in options else None,
        required=tuple(kept[InputType.REQUIRED]),
        pangram=Option.PANGRAM in options,
    )
    return is_solvable(relaxed, context)


def is_fill_feasible(puzzle, grid, kept, context):
    options = kept[InputType.OPTION]
    min_score = puzzle.min_score if Option.MIN_SCORE in options else 1
    rules = replace(puzzle, min_score=min_score, banned=tuple(kept[InputType.BAN]))
    entries = [slot for slot in puzzle.slots_to_fill if slot in kept[InputType.SLOT]]
    given = list(filter(grid.is_complete, grid.slots))

    def list_words(filled, slot):
        context.check_deadline()
        return [
            letters
            for letters, _ in iter_matching_words(rules, [filled.cells[cell] for cell in slot])
            if satisfies_choices(filled, slot, letters)
        ]

    def is_valid_fill(filled):
        pairs = [*combinations(entries, 2), *product(entries, given)]
        if Option.NO_REPEATS in options and any(
            expand_rebuses(filled.get_text(a)) == expand_rebuses(filled.get_text(b))
            for a, b in pairs
        ):
            return False
        if Option.DISTINCT_ROOTS in options and any(
            get_roots(filled.get_text(a)) & get_roots(filled.get_text(b)) for a, b in pairs
        ):
            return False
        if Option.MAX_SHARED in options and any(
            find_shared_substring(filled, a, b, puzzle.max_shared) for a, b in pairs
        ):
            return False
        return all(
            list_words(filled, slot)
            for slot in puzzle.boundary_slots
            if slot in kept[InputType.SLOT]
        )

    steps = [[(slot, letters) for letters in list_words(grid, slot)] for slot in entries]
    return any(is_valid_fill(filled) for filled, _ in iter_assignments(grid, steps, context))
