"""Seeded generation of test cases that expose bugs but are small enough for naive backtracking.

A case's word list contains the words that its recipe plants, a sample of the grid's other
substrings, and decoys that only an incorrect search matches, such as reversed or wrapped words.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import count, islice
from random import Random
from string import ascii_uppercase

from cpfill.grading.cases import STRUCTURE_OPEN, Case, FillCase
from cpfill.grading.patterns import list_segments
from cpfill.grading.recipes import CAPACITY_CATEGORIES, SHORT_WORD_CATEGORIES, CaseDraft, Recipe
from cpfill.grading.reference import ReferenceSolver
from cpfill.jobs import MIN_BLACKOUT_WORD_LENGTH as SHORTEST
from cpfill.puzzle.grid import BLOCK, OPEN, Grid

# Size limits that keep a case fast whether a program recurses over cells, placements or lengths.
MAX_LETTERS = 18
MAX_INDEPENDENT_SETS = 3100  # sets of non-adjacent letters, which prefix checks cannot prune
MAX_PLACEMENTS = 14  # occurrences of listed words with a required length
MAX_PERMUTATIONS = 3000  # ordered assignments of those placements to the lengths

MAX_DECOYS = 5
FILLER_LENGTHS = range(3, 16)
COMMENTS = ("!Across", "!Down", "!+3", "!CAT", "!Source:cpfill", "!4", "!#", "!")


def generate_cases(
    recipes: Mapping[str, Sequence[Recipe]],
    is_fill: bool,
    case_count: int,
    seed: int,
    reference: ReferenceSolver,
) -> Iterator[Case]:
    """Yield `case_count` cases, cycling through the categories of `recipes`.

    For one `seed`, a larger `case_count` extends the same sequence.
    """
    schedule = (
        (cycle, category)
        for cycle in count()
        for category in recipes
        if category not in CAPACITY_CATEGORIES or cycle < len(recipes[category])
    )
    sample_case = _sample_fill_case if is_fill else _sample_blackout_case
    for cycle, category in islice(schedule, case_count):
        recipe = recipes[category][cycle % len(recipes[category])]
        rng = Random(f"{seed} {category} {cycle}")
        while True:
            case = sample_case(category, recipe, rng)
            if cycle % 2:
                rows = map("".join, zip(*case.rows, strict=True))
                case = replace(case, lines=(*case.lines[: -len(case.rows)], *rows))
            is_feasible = is_fill or category in CAPACITY_CATEGORIES or _is_within_limits(case)
            if is_feasible and reference.count_boards(case) in recipe.board_counts:
                break
        if recipe.filler_count:
            words = dict.fromkeys([*_generate_fillers(recipe.filler_count, rng), *case.words])
            case = replace(case, words=tuple(words))
        yield _shuffle_lines(case, rng) if category == "order" else case


def _generate_fillers(filler_count: int, rng: Random) -> Iterator[str]:
    """Yield random words. No first letter is also a last letter, so they form no corner."""
    for length in rng.choices(FILLER_LENGTHS, k=filler_count):
        middle = "".join(rng.choices(ascii_uppercase, k=length - 2))
        yield rng.choice(ascii_uppercase[:13]) + middle + rng.choice(ascii_uppercase[13:])


def _sample_fill_case(category: str, recipe: Recipe, rng: Random) -> Case:
    """Plant one fill. `recipe.extra_word_rate` is the number of random words per slot."""
    pattern = recipe.sample_pattern(rng)
    alphabet = rng.sample(ascii_uppercase, recipe.alphabet_size)
    grid = pattern.with_cells(
        BLOCK if cell == BLOCK else rng.choice(alphabet) for cell in pattern.cells
    )
    slots = list(grid.slots)
    draft = CaseDraft(grid, slots, list(map(len, slots)), list(map(grid.get_text, slots)))
    for mutate in recipe.mutations:
        mutate(draft, rng)
    for length in rng.choices(draft.lengths, k=round(recipe.extra_word_rate * len(slots))):
        draft.words.append("".join(rng.choices(alphabet, k=length)))
    words = sorted(set(filter(None, draft.words)))
    rng.shuffle(words)
    return FillCase.from_parts(
        category, str(pattern).replace(OPEN, STRUCTURE_OPEN).split(), (), words
    )


def _sample_blackout_case(category: str, recipe: Recipe, rng: Random) -> Case:
    pattern = recipe.sample_pattern(rng)
    alphabet = rng.sample(ascii_uppercase, recipe.alphabet_size)
    block_rate = 1 if category in CAPACITY_CATEGORIES else recipe.block_rate
    grid = pattern.with_cells(
        BLOCK if cell == BLOCK and rng.random() < block_rate else rng.choice(alphabet)
        for cell in pattern.cells
    )
    removable_cells = [
        index for index, cell in enumerate(pattern.cells) if cell == BLOCK != grid.cells[index]
    ]
    rng.shuffle(removable_cells)
    while removable_cells and not _is_grid_within_limits(grid):
        blocked_cell = removable_cells.pop()
        grid = grid.with_cells(
            BLOCK if index == blocked_cell else value for index, value in enumerate(grid.cells)
        )
    planted = [slot for slot in pattern.slots if len(slot) >= SHORTEST]
    other_lines = [line for line in list_segments(grid) if rng.random() < recipe.extra_word_rate]
    draft = CaseDraft(
        grid, planted, list(map(len, planted)), list(map(grid.get_text, planted + other_lines))
    )
    for mutate in recipe.mutations:
        mutate(draft, rng)
    candidates = [*draft.words, *_generate_decoys(draft.grid, draft.lengths, rng)]
    min_length = 1 if category in SHORT_WORD_CATEGORIES else SHORTEST
    words = sorted({word for word in candidates if len(word) >= min_length})
    rng.shuffle(words)
    rng.shuffle(draft.lengths)
    return Case.from_parts(category, str(draft.grid).split(), draft.lengths, words)


def _generate_decoys(grid: Grid, lengths: list[int], rng: Random) -> Iterator[str]:
    """Yield near misses of the grid's substrings, with those `lengths` that fit in the grid."""
    cells, width = grid.cells, grid.width
    lengths = [length for length in lengths if length <= max(grid.height, width)]
    for _ in range(rng.randint(0, MAX_DECOYS) if lengths else 0):
        # Read backwards, upwards or diagonally; or forwards, possibly wrapping at an edge.
        step = rng.choice([1, 1, 1, width, width, width, -1, -width, width + 1])
        start = rng.randrange(len(cells))
        letters = [
            cells[(start + offset * step) % len(cells)] for offset in range(rng.choice(lengths))
        ]
        if rng.random() < 0.3:
            letters[rng.choice([0, -1])] = rng.choice(ascii_uppercase)
        yield "".join(rng.choice(ascii_uppercase) if value == BLOCK else value for value in letters)


def _is_within_limits(case: Case) -> bool:
    grid, length_counts, words = case.grid, Counter(case.lengths), set(case.words)
    placement_counts = Counter(
        len(line)
        for line in list_segments(grid)
        if len(line) in length_counts and grid.get_text(line) in words
    )
    permutation_count = math.prod(
        math.perm(placement_counts[length], min(placement_counts[length], count))
        for length, count in length_counts.items()
    )
    return (
        _is_grid_within_limits(grid)
        and placement_counts.total() <= MAX_PLACEMENTS
        and permutation_count <= MAX_PERMUTATIONS
    )


def _is_grid_within_limits(grid: Grid) -> bool:
    letters = frozenset(index for index, cell in enumerate(grid.cells) if cell != BLOCK)

    @cache
    def count_independent_sets(cells: frozenset[int]) -> int:
        if not cells:
            return 1
        first = min(cells)
        neighbors = {first + grid.width, first + 1 if (first + 1) % grid.width else first}
        return count_independent_sets(cells - {first}) + count_independent_sets(
            cells - {first, *neighbors}
        )

    return len(letters) <= MAX_LETTERS and count_independent_sets(letters) <= MAX_INDEPENDENT_SETS


def _shuffle_lines(case: Case, rng: Random) -> Case:
    """Insert the lengths and some comments at random positions among the rows."""
    lines, comments = list(case.rows), rng.sample(COMMENTS, rng.randint(0, len(COMMENTS)))
    for line in [*(f"+{length}" for length in case.lengths), *comments]:
        lines.insert(rng.randint(0, len(lines)), line)
    return replace(case, lines=tuple(lines))
