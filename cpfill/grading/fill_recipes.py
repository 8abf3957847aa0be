"""Test case categories for fill programs, which target bugs in arc consistency and backtracking."""

from functools import partial
from random import Random
from string import ascii_uppercase

from cpfill.grading.patterns import choose_from, sample_randomly
from cpfill.grading.recipes import (
    DEAD_ENDS,
    FEW_BOARDS,
    MANY_SLOTS,
    MANY_WORD_PATTERNS,
    SHARED_CAPACITY_RECIPES,
    CaseDraft,
    Recipe,
    Solvable,
    Unsolvable,
    duplicate_word,
    list_substrings,
    unlist_word,
)

TWISTED_FILL_COUNT = 4  # so that a search rarely tries the planted fill first


def add_twisted_fills(draft: CaseDraft, rng: Random) -> None:
    """List the words of other fills, whose first word ends with the letter of the next fill's.

    On a ring of slots these words are arc consistent, so only backtracking rejects them.
    """
    grids = [
        draft.grid.with_cells(rng.choices(ascii_uppercase, k=len(draft.grid.cells)))
        for _ in range(TWISTED_FILL_COUNT)
    ]
    first, *others = draft.planted
    for grid, next_grid in zip(grids, [*grids[1:], grids[0]], strict=True):
        draft.words.append(grid.get_text(first[:-1]) + next_grid.cells[first[-1]])
        draft.words += map(grid.get_text, others)


def break_crossing(draft: CaseDraft, rng: Random) -> None:
    """Change one letter of one planted word."""
    word = draft.words.pop(rng.randrange(len(draft.words)))
    index = rng.randrange(len(word))
    draft.words.append(word[:index] + rng.choice(ascii_uppercase) + word[index + 1 :])


def list_extensions(draft: CaseDraft, rng: Random) -> None:
    draft.words += [word + rng.choice(ascii_uppercase) for word in draft.words]


def remove_word_length(draft: CaseDraft, rng: Random) -> None:
    """Replace all words of one slot's length by a longer word."""
    length = rng.choice(draft.lengths)
    draft.words = [word + word[0] if len(word) == length else word for word in draft.words]


def remove_word(draft: CaseDraft, rng: Random) -> None:
    draft.words.remove(rng.choice(draft.words))


ONE_SLOT = choose_from("---", "----#", "#-----", "#### #--- ####", "#### ----")
TREE = sample_randomly("4x4 4x5 5x5 5x6", (2, 5), connected=True)
RING = choose_from("--- -#- ---", "---- -##- ----", "---- -##- -##- ----", "#---- #-##- -----")
STACK = choose_from("--- ---", "--- --- ---", "---# ---- #---", "---- ----")
SEPARATE = choose_from("--- ### ---", "---#----", "---#- -###- -###- ####-", "--- ### --- ##- ##-")
TWO_LETTERS = choose_from("--", "-- -#", "-- --", "---# ##--", "--#--", "#- -- -#")
Unique = partial(Recipe, board_counts=FEW_BOARDS)

# `extra_word_rate` is the number of random words per slot.
FILL_RECIPES = {
    "lengths": (
        Solvable(ONE_SLOT, (list_substrings, list_extensions)),
        Unsolvable(ONE_SLOT, (list_substrings, remove_word_length)),
        Unique(TREE, (list_substrings, list_extensions)),
        Unsolvable(TREE, (remove_word_length,)),
        Solvable(ONE_SLOT, extra_word_rate=0),
    ),
    "crossings": (
        Unique(TREE, extra_word_rate=0),
        Unique(TREE, extra_word_rate=3),
        Unique(TREE, alphabet_size=4, extra_word_rate=1),
        Unique(TREE, alphabet_size=8, extra_word_rate=2),
        Solvable(TREE, alphabet_size=3, extra_word_rate=2),
    ),
    "repeats": (
        Unsolvable(choose_from("--- -## -##", "##- ##- ---"), (duplicate_word, remove_word)),
        Unsolvable(choose_from("--- ### ---", "----#----"), (remove_word,), extra_word_rate=0),
        Unique(choose_from("--- ### --- ##- ##-", "--- -#- ---"), alphabet_size=2),
        Unique(choose_from("---#--- ####-## ####-##"), alphabet_size=3, extra_word_rate=0),
        Unsolvable(choose_from("--- -#- ---", "--- -## ---"), alphabet_size=2),
    ),
    "none": (
        Unsolvable(TREE, (break_crossing,)),
        Unsolvable(RING, (break_crossing,)),
        Unsolvable(RING, (remove_word, add_twisted_fills)),
        Unsolvable(TREE, (unlist_word,), alphabet_size=4, extra_word_rate=1),
        Unsolvable(STACK, (break_crossing,)),
    ),
    DEAD_ENDS: (
        Unique(RING, (add_twisted_fills,)),
        Unique(RING, alphabet_size=4, extra_word_rate=1.5),
        Unique(choose_from("-- --", "--- ---"), (add_twisted_fills,)),
    ),
    "separate": (
        Solvable(SEPARATE, extra_word_rate=0),
        Solvable(sample_randomly("5x5 5x7", (3, 5)), extra_word_rate=1),
        Unsolvable(SEPARATE, (remove_word,), extra_word_rate=0),
    ),
    "stacks": (
        Unique(STACK),
        Unique(STACK, alphabet_size=5, extra_word_rate=0.7),
        Solvable(STACK, alphabet_size=3, extra_word_rate=0.5),
    ),
    "short": (
        Solvable(TWO_LETTERS, extra_word_rate=0),
        Solvable(TWO_LETTERS, alphabet_size=4, extra_word_rate=1),
        Unsolvable(TWO_LETTERS, (remove_word_length,)),
    ),
    **SHARED_CAPACITY_RECIPES,
    MANY_SLOTS: MANY_WORD_PATTERNS,
}
