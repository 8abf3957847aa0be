"""Test case categories, each with recipes that target common bugs in backtracking solvers.

A recipe plants a pattern of words among random letters. Its mutations may then change the words or
lengths, so that the planted board, or a similar one, violates exactly one rule.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from random import Random
from string import ascii_uppercase

from cpfill.grading.patterns import (
    PatternSampler,
    choose_from,
    list_segments,
    pack_slots,
    sample_randomly,
)
from cpfill.jobs import MIN_BLACKOUT_WORD_LENGTH as SHORTEST
from cpfill.puzzle.grid import BLOCK, Grid, Line


@dataclass
class CaseDraft:
    """A mutable test case under construction."""

    grid: Grid
    planted: list[Line]
    lengths: list[int]
    words: list[str]

    def write_letters(self, line: Line, letters: str) -> None:
        written = dict(zip(line, letters, strict=True))
        self.grid = self.grid.with_cells(
            written.get(index, value) for index, value in enumerate(self.grid.cells)
        )

    def overwrite_word(self, word: str, line: Line) -> None:
        """Write `word` on `line`, then list the resulting text of every planted word."""
        self.write_letters(line, word)
        self.words += map(self.grid.get_text, self.planted)


Mutation = Callable[[CaseDraft, Random], None]


@dataclass(frozen=True)
class Recipe:
    sample_pattern: PatternSampler
    mutations: tuple[Mutation, ...] = ()
    alphabet_size: int = 26  # number of distinct letters to sample from
    extra_word_rate: float = 0.15  # probability that another substring is listed as a word
    block_rate: float = 0  # probability that a cell outside the pattern is a block
    board_counts: range = range(1000)  # accepted numbers of solutions
    filler_count: int = 0  # random words that precede the others in the list


def remove_length(draft: CaseDraft, rng: Random) -> None:
    if len(draft.lengths) > 1:
        draft.lengths.remove(rng.choice(draft.lengths))


def duplicate_length(draft: CaseDraft, rng: Random) -> None:
    draft.lengths.append(rng.choice(draft.lengths))


def change_length(draft: CaseDraft, rng: Random) -> None:
    length = draft.lengths.pop(rng.randrange(len(draft.lengths)))
    draft.lengths.append(max(SHORTEST, length + rng.choice([-1, 1])))


def add_unmatched_length(draft: CaseDraft, rng: Random) -> None:
    draft.lengths.append(max(map(len, draft.words)) + rng.randint(1, 3))


def keep_across_lengths(draft: CaseDraft, _: Random) -> None:
    """Require only the across words, although stacking them also forms down words."""
    draft.lengths = [
        len(line) for line in draft.planted if draft.grid.get_direction(line) == "across"
    ]


def unlist_word(draft: CaseDraft, rng: Random) -> None:
    """Replace one planted word in the list by an extension, its reverse and a near miss."""
    word = draft.grid.get_text(rng.choice(draft.planted))
    others = [other for other in draft.words if other != word]
    draft.words = [*others, word + word[0], word[::-1], word[:-1] + word[0]]


def unlist_across_words(draft: CaseDraft, _: Random) -> None:
    """Remove the across words from the list. The down words still form them."""
    grid = draft.grid
    across = {grid.get_text(line) for line in draft.planted if grid.get_direction(line) == "across"}
    draft.words = [word for word in draft.words if word not in across]


def extend_word_past_edge(draft: CaseDraft, _: Random) -> None:
    """Extend the last word by one letter, wrapping to the start of the next row."""
    line, cells = draft.planted[-1], draft.grid.cells
    draft.words.append(draft.grid.get_text(line) + cells[(line[-1] + 1) % len(cells)])
    draft.lengths[-1] += 1


def insert_block(draft: CaseDraft, rng: Random) -> None:
    draft.write_letters((rng.choice(rng.choice(draft.planted)),), BLOCK)


def duplicate_word(draft: CaseDraft, _: Random) -> None:
    """Overwrite the last word with the first."""
    draft.overwrite_word(draft.grid.get_text(draft.planted[0]), draft.planted[-1])


def reverse_word(draft: CaseDraft, _: Random) -> None:
    """Overwrite the last word with the reverse of the first, which is not a duplicate."""
    draft.overwrite_word(draft.grid.get_text(draft.planted[0])[::-1], draft.planted[-1])


def copy_affix(draft: CaseDraft, rng: Random) -> None:
    """Overwrite the last word with a prefix or suffix of the first, which is not a duplicate."""
    word, last = draft.grid.get_text(draft.planted[0]), draft.planted[-1]
    draft.overwrite_word(rng.choice([word[: len(last)], word[-len(last) :]]), last)


def mirror_diagonally(draft: CaseDraft, _: Random) -> None:
    """Make a square grid symmetric, so that its down words duplicate its across words."""
    grid = draft.grid
    for row in range(grid.height):
        cells = tuple(range(row * grid.width, (row + 1) * grid.width))
        draft.overwrite_word(
            draft.grid.get_text(tuple(range(row, len(grid.cells), grid.width))), cells
        )


def list_substrings(draft: CaseDraft, _: Random) -> None:
    """Add a prefix, a suffix and an infix of the longest word to the list."""
    word = draft.grid.get_text(max(draft.planted, key=len))
    draft.words += [word[:-1], word[1:], word[1:-1]]


def require_substring(draft: CaseDraft, _: Random) -> None:
    draft.lengths.append(max(draft.lengths) - 1)


def require_halves(draft: CaseDraft, _: Random) -> None:
    """Require the first word's two parts in its place, although no block separates them."""
    word = draft.grid.get_text(draft.planted[0])
    draft.words += [word[:SHORTEST], word[SHORTEST:]]
    draft.lengths[:1] = [SHORTEST, len(word) - SHORTEST]


def list_pairs(draft: CaseDraft, _: Random) -> None:
    """List all two-letter strings. A two-letter run is invalid even if it is listed."""
    grid = draft.grid
    draft.words += [grid.get_text(pair) for slot in grid.slots for pair in pairwise(slot)]


def list_origin_words(draft: CaseDraft, _: Random) -> None:
    """List the words that start in the top left cell, which a search tries first."""
    grid = draft.grid
    draft.words += [
        grid.get_text(line)
        for line in list_segments(grid)
        if line[0] == 0 and len(line) in draft.lengths
    ]


def list_corner_words(draft: CaseDraft, rng: Random) -> None:
    """List the words of one required length that include a corner cell."""
    grid, length = draft.grid, rng.choice(draft.lengths)
    corners = {0, grid.width - 1, len(grid.cells) - grid.width, len(grid.cells) - 1}
    lines = [
        line for line in list_segments(grid) if len(line) == length and corners.intersection(line)
    ]
    draft.words += map(grid.get_text, lines)


def require_short_length(length: int, draft: CaseDraft, _: Random) -> None:
    """Add a line +1 or +2, which has no solution."""
    draft.lengths.append(length)


def list_letters(draft: CaseDraft, _: Random) -> None:
    draft.words += sorted(draft.grid.letters)


def set_lengths(lengths: tuple[int, ...], draft: CaseDraft, rng: Random) -> None:
    """Require exactly `lengths`, and list only words that have one of them, at least one."""
    draft.lengths = list(lengths)
    draft.words = [word for word in draft.words if len(word) in lengths]
    draft.words.append("".join(rng.choices(ascii_uppercase, k=lengths[0])))


SOME_BOARDS = range(1, 1000)
NO_BOARDS = range(1)
FEW_BOARDS = range(1, 3)
MANY_BOARDS = range(25, 1000)
SMALL_PATTERN = sample_randomly("3x3 3x4 3x5 4x4 4x5 3x6", word_range=(2, 4))
SPARSE_PATTERN = sample_randomly("2x5 3x4 3x5 4x4 4x5 3x6", word_range=(1, 3))
Solvable = partial(Recipe, board_counts=SOME_BOARDS)
Unsolvable = partial(Recipe, board_counts=NO_BOARDS)
WINDING, DEAD_ENDS = "winding", "dead-ends"
MANY_LENGTHS, MANY_SLOTS, LONG_WORDS = "many-lengths", "many-slots", "long-words"
SHORT_WORD_CATEGORIES = ("touching", "short")  # the only ones that list words under three letters
# A correct program that recurses over cells can take exponential time on these.
EXPONENTIAL_CATEGORIES = (MANY_LENGTHS, MANY_SLOTS, LONG_WORDS, "many-boards")
CAPACITY_CATEGORIES = (*EXPONENTIAL_CATEGORIES, "many-words", "wide")  # each recipe is used once
Planted = partial(Solvable, extra_word_rate=0)

# The capacity recipes that blackouts and fills share. Their words avoid the edges, and a blackout
# requires only one, so that another bug rarely hides a limit.
SHARED_CAPACITY_RECIPES = {
    "many-words": tuple(
        Planted(
            choose_from("###### #-#### #-#### #----# ######"),
            (keep_across_lengths,),
            filler_count=filler_count,
        )
        for filler_count in (300, 1500, 5000)
    ),
    "wide": tuple(
        Planted(
            choose_from(f"{'#' * width} #---{'#' * (width - 8)}---# {'#' * width}"),
            (remove_length,),
        )
        for width in (36, 36, 140, 140)
    ),
    LONG_WORDS: tuple(Planted(pack_slots([length], width=length)) for length in (17, 22, 35)),
}
# 12, 18 and 30 words. At most two have the same length, so there are at most 256 permutations.
MANY_WORD_PATTERNS = (
    Planted(pack_slots([*range(3, 9), *range(3, 9)], width=13)),
    Planted(pack_slots([*range(3, 14), *range(3, 10)], width=17)),
    Planted(pack_slots([*range(3, 25), *range(3, 11)], width=28)),
)

# In a layout, - marks a letter of a planted word. Each recipe is also used transposed.
RECIPES = {
    "alphabet": (
        Solvable(SPARSE_PATTERN, alphabet_size=1, extra_word_rate=1),
        Solvable(SMALL_PATTERN, alphabet_size=2, extra_word_rate=0.5),
        Solvable(SMALL_PATTERN, (remove_length,), alphabet_size=2, extra_word_rate=0.5),
        Solvable(SMALL_PATTERN, alphabet_size=3, extra_word_rate=0.5),
        Recipe(
            sample_randomly("3x6 4x4", (2, 3), max_length=3),
            alphabet_size=4,
            extra_word_rate=0.5,
            board_counts=MANY_BOARDS,
        ),
    ),
    "repeats": (
        Recipe(choose_from("---# #### #---", "---- #### ----", "--- -## ---"), (duplicate_word,)),
        Recipe(choose_from("--- -## -##", "--- ### #-# #-# #-#", "--- ##- ##-"), (duplicate_word,)),
        Recipe(choose_from("--- ### --- ### ---", "--- -#- ---"), (duplicate_word,)),
        Solvable(choose_from("---# #### #---", "---#---"), (duplicate_word, remove_length)),
        Recipe(choose_from("--- --- ---"), (mirror_diagonally, keep_across_lengths)),
    ),
    "inside": (
        Solvable(choose_from("----- ##-## ##-##", "#---- #-### #-###"), (list_substrings,)),
        Recipe(choose_from("----# #####", "##### -----"), (list_substrings, require_substring)),
        Recipe(SPARSE_PATTERN, (list_substrings, change_length), alphabet_size=4),
        Solvable(choose_from("---- #### ---#", "----- ##### ##---"), (copy_affix,)),
        Solvable(choose_from("--- ### ---", "---- #### ----"), (reverse_word, list_substrings)),
    ),
    "edges": (
        Solvable(sample_randomly("3x4 4x5", (1, 1)), (list_corner_words,)),
        Solvable(sample_randomly("3x5 4x4", (2, 2)), (list_corner_words,)),
        Solvable(sample_randomly("4x5 3x6", (2, 3)), (list_corner_words,), extra_word_rate=0),
        Solvable(choose_from("---- -##- ----", "----- -###- -###- -----")),
        Solvable(choose_from("##### #---# ##-## ##-## #####", "---#- ####- -###- -#### -#---")),
    ),
    "blocks": (
        Solvable(SMALL_PATTERN, extra_word_rate=0.4, block_rate=0.5),
        Solvable(
            SMALL_PATTERN, (remove_length,), alphabet_size=3, extra_word_rate=0.4, block_rate=0.3
        ),
        Solvable(SMALL_PATTERN, block_rate=1),
        Solvable(choose_from("#### ---# #### #--- ####"), block_rate=1),
        Recipe(SPARSE_PATTERN, (insert_block,), block_rate=0.2),
    ),
    "line": (
        Solvable(choose_from("-" * 10, "#" + "-" * 11, "-" * 12 + "#")),
        Solvable(choose_from("---#---", "----#---#", "#---#----#---")),
        Recipe(choose_from("------", "#-------", "-------#"), (require_halves,)),
        Solvable(choose_from("---#", "---###", "----##"), alphabet_size=1),
        Solvable(sample_randomly("1x3 1x5 1x9 1x12", (1, 2)), alphabet_size=3, extra_word_rate=0.3),
    ),
    "none": (
        Unsolvable(SMALL_PATTERN, (duplicate_length,)),
        Unsolvable(SPARSE_PATTERN, (add_unmatched_length,)),
        Unsolvable(SMALL_PATTERN, (change_length,), alphabet_size=4),
        Unsolvable(SMALL_PATTERN, (unlist_word,)),
        Unsolvable(choose_from("#--- ####", "---## ##### ##---"), (extend_word_past_edge,)),
    ),
    # Each planted board has one run of two letters.
    "touching": (
        Recipe(choose_from("---## ##---", "##--- ---##")),
        Recipe(choose_from("---## ##---", "##--- ---##"), (list_pairs,)),
        Recipe(choose_from("---# #--- #--#", "#--- ---# #--#")),
        Recipe(choose_from("#--# ---# #---", "#--# #--- ---#")),
        Recipe(sample_randomly("3x5 4x4 4x5", (2, 4), pair_count=1), alphabet_size=4),
    ),
    # Components that a faulty connectivity check merges: diagonally, by wrapping at an edge, or by
    # counting crossings.
    "corners": (
        Solvable(choose_from("---### ###---", "---# ###- ###- ###-"), extra_word_rate=0),
        Solvable(choose_from("###--- ---###", "#--- -### -### -###"), extra_word_rate=0),
        Solvable(
            choose_from("--- ### ---", "#--- #### ---#", "####--- ---####"), extra_word_rate=0
        ),
        Solvable(choose_from("---#--- -#-#-## ---#-##", "---#--- ##-#-#- ##-#---")),
        Solvable(
            sample_randomly("3x5 4x4 4x5 3x6", (2, 3)),
            extra_word_rate=0.4,
            board_counts=range(4, 1000),
        ),
    ),
    "order": (Solvable(SMALL_PATTERN),),
    "stacks": (
        Solvable(choose_from("--- --- ---", "---# ---# ---#", "### --- --- ---")),
        Solvable(choose_from("---- ---- ----", "---# ---- ---- #---")),
        Recipe(
            choose_from("--- --- ---", "---- ---- ----"), (keep_across_lengths,), extra_word_rate=0
        ),
        Recipe(choose_from("--- --- ---", "---- ---- ----"), (unlist_word,)),
        Recipe(choose_from("--- --- ---", "---# ---- ---#"), (remove_length,), alphabet_size=4),
    ),
    # One component, whose flood fill needs all four directions.
    WINDING: (
        Solvable(choose_from("-#- -#- ---", "##- -#- --- -##", "###- -##- -##- ----")),
        Solvable(choose_from("---- ###- -##- -##- ----", "-#--- -#-#- ---#-")),
        Solvable(choose_from("#-# --- #-#", "-#-#- ----- -#-#-", "##-# ---- #-## #-##")),
        Solvable(choose_from("-#---#- -#-#-#- ---#---", "####- ##--- ##-## ---## -####")),
        Solvable(sample_randomly("4x4 4x5 5x5", (4, 5), connected=True), alphabet_size=5),
    ),
    # Many placements, few of which lead to a solution.
    DEAD_ENDS: (
        Solvable(
            choose_from("##-# #--- ##-#", "#-## ---# #-##"), (list_origin_words,), extra_word_rate=0
        ),
        Solvable(
            choose_from("#-#- #--- #-#-", "#-#-# #---# #-#-#"),
            (list_origin_words,),
            extra_word_rate=0,
        ),
        Recipe(sample_randomly("3x5 4x4", (3, 3)), extra_word_rate=0.4, board_counts=FEW_BOARDS),
        Recipe(
            sample_randomly("3x5 4x4", (3, 4), connected=True),
            extra_word_rate=0.4,
            board_counts=FEW_BOARDS,
        ),
        Recipe(
            choose_from("#-# #-# #-# --- -#- -#-"),
            (list_substrings, unlist_across_words),
            block_rate=1,
        ),
    ),
    "large": (
        Solvable(sample_randomly("6x6", (3, 5)), extra_word_rate=0.3, block_rate=0.7),
        Solvable(
            sample_randomly("5x7", (4, 6), connected=True), extra_word_rate=0.3, block_rate=0.8
        ),
        Solvable(
            sample_randomly("3x12", (3, 5)), alphabet_size=5, extra_word_rate=0.3, block_rate=0.8
        ),
        Solvable(sample_randomly("7x9", (4, 6), max_length=5), block_rate=0.95),
        Solvable(sample_randomly("11x13", (3, 5), connected=True, max_length=6), block_rate=0.98),
    ),
    # Lengths and grids that are too short for a word.
    "short": (
        Unsolvable(SPARSE_PATTERN, (partial(require_short_length, 2),)),
        Unsolvable(SPARSE_PATTERN, (partial(require_short_length, 1),)),
        Unsolvable(choose_from("-"), (partial(set_lengths, (3,)),)),
        Unsolvable(choose_from("---# #### #--#"), (list_pairs, partial(require_short_length, 2))),
        Unsolvable(choose_from("---# #### #-##"), (list_letters, partial(require_short_length, 1))),
        Unsolvable(choose_from("-- --"), (partial(set_lengths, (3,)),)),
        Unsolvable(choose_from("--"), (list_pairs, partial(set_lengths, (2,)))),
        Unsolvable(choose_from("-"), (list_letters, partial(set_lengths, (1,)))),
    ),
    **SHARED_CAPACITY_RECIPES,
    MANY_LENGTHS: MANY_WORD_PATTERNS,
    # About 200, 250 and 550 boards.
    "many-boards": tuple(
        Solvable(pattern, (partial(set_lengths, (3, 3, 4)),), extra_word_rate=1)
        for pattern in (
            pack_slots([5] * 4, width=5),
            pack_slots([18], width=18),
            pack_slots([6] * 4, width=6),
        )
    ),
}
