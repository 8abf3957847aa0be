"""Random puzzles over tiny alphabets, which have many repeats, overlaps and nested words.

Each factory takes a `random.Random`, so the property tests and the stress script share them.
"""

from dataclasses import replace
from itertools import product

from cpfill.jobs import Blackout, Fill, Place, PlaceRule, Theme
from cpfill.puzzle.grid import BLOCK, OPEN, Grid
from cpfill.puzzle.letters import expand_rebuses
from cpfill.puzzle.words import WordList

# With the rebuses, one word has several spellings: AAAB, A[AA]B and [AA]AB.
ALPHABETS = [
    "AB",
    "AB",
    "ABC",
    "ABC",
    "ЖÑ",
    "ΑΒΓ",
    ["A", "Q\u0303"],
    ["A", "[AA]"],
    ["A", "B", "[AB]"],
]


def _create_grid(rng, height, width, create_cell):
    cells = tuple(create_cell() for _ in range(height * width))
    pairs = [(n, n + 1) for n in range(len(cells)) if (n + 1) % width]
    pairs += [(n, n + width) for n in range(len(cells) - width)]
    barred = rng.random() < 0.15
    return Grid(height, width, cells, frozenset(p for p in pairs if barred and rng.random() < 0.1))


def _create_open_grid(rng, alphabet, height, width, block_rate, letter_rate):
    def create_cell():
        roll = rng.random()
        return (
            BLOCK
            if roll < block_rate
            else rng.choice(alphabet)
            if roll < block_rate + letter_rate
            else OPEN
        )

    return _create_grid(rng, height, width, create_cell)


def _create_word(rng, alphabet, length):
    return "".join(rng.choices(alphabet, k=length))


def _sample_words(rng, alphabet, lengths, fraction):
    words = ("".join(w) for length in lengths for w in product(alphabet, repeat=length))
    return [word for word in words if rng.random() < fraction]


def _sample_required_words(rng, words):
    """Sample up to two of `words`, and usually none."""
    return rng.sample(words, min(len(words), rng.choice([0, 0, 0, 0, 0, 0, 1, 1, 2])))


def create_small_blackout(rng):
    alphabet = rng.choice(ALPHABETS)
    height, width = rng.randint(1, 5), rng.randint(3, 5)
    grid = _create_grid(
        rng, height, width, lambda: BLOCK if rng.random() < 0.05 else rng.choice(alphabet)
    )
    lengths = rng.choices([2, 3, 4, 5], [0.2, 12, 4, 1], k=rng.randint(1, min(height, 4)))
    words = WordList.of(_sample_words(rng, alphabet, [2, 3, 4, 5], rng.choice([0.4, 0.7, 1])))
    options = rng.random() < 0.3, rng.random() < 0.2
    grid_words = [grid.get_text(line[start : start + 3]) for line in grid.slots for start in (0, 1)]
    return Blackout(
        grid, tuple(lengths), words, *options, required=_sample_required_words(rng, grid_words)
    )


def _expand_some_rebuses(rng, grid, words):
    """If `grid` has a rebus, convert about half of `words` to their plain form."""
    has_rebus = "[" in "".join(grid.cells)
    return tuple(expand_rebuses(w) if has_rebus and rng.random() < 0.5 else w for w in words)


def create_small_place(rng):
    alphabet, rule = rng.choice(ALPHABETS), rng.choice(list(PlaceRule))
    if rule == PlaceRule.SLOTS:
        grid = _create_open_grid(rng, alphabet, rng.randint(2, 3), rng.randint(2, 4), 0.2, 0.1)
        solution = grid.with_cells(rng.choice(alphabet) if c == OPEN else c for c in grid.cells)
        words = [solution.get_text(slot) for slot in grid.slots]
        if not words or rng.random() < 0.2:
            words[-1:] = [_create_word(rng, alphabet, rng.randint(2, 3))]
        rng.shuffle(words)
    else:
        grid = _create_open_grid(rng, alphabet, rng.randint(2, 4), rng.randint(3, 4), 0.08, 0.06)
        words = [_create_word(rng, alphabet, rng.randint(2, 3)) for _ in range(rng.randint(1, 3))]
    return Place(grid, _expand_some_rebuses(rng, grid, words), rule)


def create_small_theme(rng, alphabet=None):
    alphabet = alphabet or rng.choice(ALPHABETS)
    grid = _create_open_grid(rng, alphabet, rng.randint(2, 5), rng.randint(3, 4), 0.15, 0.1)
    if rng.random() < 0.6:
        rotated = zip(grid.cells, reversed(grid.cells), strict=True)
        grid = grid.with_cells(BLOCK if BLOCK in pair else pair[0] for pair in rotated)
    lengths = [len(slot) for slot in grid.slots] or [2]
    words = [_create_word(rng, alphabet, rng.choice(lengths)) for _ in range(rng.randint(1, 4))]
    words = _expand_some_rebuses(rng, grid, words)
    return Theme(grid, words, rng.random() < 0.25, rng.random() < 0.25)


def _add_wildcards(rng, grid, alphabet):
    """Give a third of the grids some optional cells and choices. No word has the letter X."""
    letters = [letter for letter in alphabet if "[" not in letter] + ["X"]
    rate = rng.choice([0, 0, 0.25])
    wildcards = {
        cell: rng.choice(["*", "{" + "".join(rng.choices(letters, k=rng.randint(1, 3))) + "}"])
        for cell, content in enumerate(grid.cells)
        if content == OPEN and rng.random() < rate
    }
    return replace(grid, wildcards=frozendict(wildcards))


def create_small_fill(rng):
    has_plurals = rng.random() < 0.15  # such as AAAS, which has the lemma AAA
    alphabet = rng.choice(["AS", "ES"] if has_plurals else ALPHABETS)
    height, width = rng.randint(1, 3), rng.randint(2, 4 if len(alphabet) == 2 else 3)
    grid = _create_open_grid(rng, alphabet, height, width, 0.2, 0.15)
    if has_plurals:  # a word and its plural need a slot each
        height, width = 3, 4
        grid = _create_open_grid(rng, alphabet, height, width, 0.3, 0.05)
    if rng.random() < 0.15:
        cells = list(grid.cells)
        cells[rng.randrange(len(cells))] = rng.choice(["[AB]", "[AA]", "Z"])
        grid = grid.with_cells(cells)
    grid = _add_wildcards(rng, grid, alphabet)
    words = _sample_words(rng, alphabet, [2, 3, 4], rng.choice([0.4, 0.7]))
    top, left = rng.randrange(height), rng.randrange(width)
    return Fill(
        grid,
        WordList.of({word: rng.choice([0, 20, 30, 50, 50, 60, 75, 90]) for word in words}),
        min_score=rng.choice([1, 1, 1, 30]),
        banned=tuple(word for word in words if rng.random() < 0.05),
        allow_repeats=not has_plurals and rng.random() < 0.3,
        distinct_roots=has_plurals and rng.random() < 0.8,
        max_shared=rng.choice([None, None, None, 2]),
        region=(top, left, top, left) if rng.random() < 0.25 else None,
        required=_sample_required_words(
            rng, [word for word in words if len(word) in (height, width)]
        ),
        pangram=rng.random() < (0.02 if "".join(alphabet).isascii() else 0.4),
    ).exempt_given_entries()


def create_theme_fill(rng):
    """Create a theme, and a word list to fill its template from."""
    alphabet = rng.choice(ALPHABETS)
    while True:
        theme = create_small_theme(rng, alphabet)
        is_small = len(theme.grid.cells) <= 12
        if is_small and len(set(map(expand_rebuses, theme.words))) == len(theme.words):
            break
    words = _sample_words(rng, alphabet, [2, 3, 4], rng.choice([0.5, 0.8]))
    return theme, WordList.of({word: rng.choice([0, 50, 50, 50, 50]) for word in words})


def create_medium_blackout(rng):
    alphabet = rng.choice(["ABC", "ABCD", ["A", "B", "[AB]"]])
    height, width = rng.randint(6, 9), rng.randint(6, 9)
    grid = _create_grid(rng, height, width, lambda: rng.choice(alphabet))
    lengths = rng.choices([3, 4, 5], [3, 2, 1], k=rng.randint(4, 9))
    words = WordList.of(_sample_words(rng, alphabet, [3, 4, 5], 0.25))
    return Blackout(grid, tuple(lengths), words, rng.random() < 0.4)


def create_medium_place(rng):
    grid = _create_open_grid(rng, "ABCD", rng.randint(5, 6), rng.randint(5, 6), 0.25, 0.02)
    solution = grid.with_cells(rng.choice("ABCD") if c == OPEN else c for c in grid.cells)
    rule = rng.choice(list(PlaceRule))
    if rule == PlaceRule.SLOTS and grid.slots:
        return Place(grid, tuple(map(solution.get_text, grid.slots)), rule)
    return Place(grid, tuple(_create_word(rng, "ABCD", rng.randint(3, 5)) for _ in range(4)), rule)


def create_medium_theme(rng):
    grid = _create_open_grid(rng, "ABC", rng.randint(5, 6), rng.randint(5, 6), 0.15, 0.03)
    rotated = zip(grid.cells, reversed(grid.cells), strict=True)
    grid = grid.with_cells(BLOCK if BLOCK in pair else pair[0] for pair in rotated)
    slots = rng.sample(grid.slots, min(len(grid.slots), rng.randint(5, 7)))
    words = [_create_word(rng, "ABC", len(slot)) for slot in slots] or ["AB"]
    return Theme(grid, tuple(words), rng.random() < 0.25, rng.random() < 0.25)


def create_medium_fill(rng):
    grid = _create_open_grid(rng, "ABCD", rng.randint(4, 5), rng.randint(4, 5), 0.12, 0.1)
    words = _sample_words(rng, "ABCD", [2, 3], 0.5) + _sample_words(rng, "ABCD", [4, 5], 0.15)
    return Fill(
        _add_wildcards(rng, grid, "ABCD"), WordList.of(words), allow_repeats=rng.random() < 0.3
    )


# Too large for the oracle, so the engines are compared with each other.
MEDIUM_FACTORIES = [
    create_medium_blackout,
    create_medium_place,
    create_medium_theme,
    create_medium_fill,
]
SMALL_FACTORIES = {
    "blackout": create_small_blackout,
    "place": create_small_place,
    "theme": create_small_theme,
    "fill": create_small_fill,
}
