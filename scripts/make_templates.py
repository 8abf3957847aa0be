"""Generate the built-in templates, cpfill/construct/theme/templates.txt. It takes several minutes.

Usage: make_templates.py [american | british]. With a style, only its templates are regenerated.

Each template is designed around random phrases of its theme lengths and filled from the built-in
list, so that it suits arbitrary theme words. It is kept only if it can also be filled when empty.
"""

import random
import sys
from collections import defaultdict
from functools import cache
from itertools import combinations_with_replacement, islice, product

from cpfill.construct.design.request import DesignRequest
from cpfill.construct.design.search import iter_rounds
from cpfill.construct.theme.builtin_templates import (
    TEMPLATES_PATH,
    encode_template,
    load_builtin_templates,
)
from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError
from cpfill.engines.table import TableEngine
from cpfill.formats.wordlists.builtin import COMMON_SCORE, builtin_words
from cpfill.jobs import Fill
from cpfill.model.compile import compile_model
from cpfill.oracle.verify import find_violations
from cpfill.puzzle.grid import Grid
from cpfill.puzzle.style import STYLES

SEED = 1
MAX_THEME_ATTEMPTS = 4  # phrase sets to try before skipping a tuple of theme lengths
MAX_ROUNDS = 8  # per phrase set; later rounds accept a higher aesthetic cost
FILL_FAILURE_LIMIT = 12  # for filling the empty template
MAX_WORD_LENGTH = 8  # a longer theme entry is a phrase


def iter_symmetric_lengths(*choices, centres=(None,)):
    """Yield palindromic lengths: one of each of `choices`, an optional centre, the reverse."""
    for *half, centre in product(*choices, centres):
        yield (*half, *filter(None, [centre]), *half[::-1])


def list_american_specs():
    """Return each template's side and theme lengths, which are empty if it is themeless."""
    odd = (7, 9, 11, 13, 15)
    themes = {
        5: [()],
        7: [(), (7,)],
        9: [(), (9,), *iter_symmetric_lengths((7, 8, 9))],
        11: [
            (),
            (11,),
            *iter_symmetric_lengths(range(7, 12)),
            *iter_symmetric_lengths((7, 11), centres=(7, 9, 11)),
        ],
        13: [
            (),
            *iter_symmetric_lengths(range(9, 14)),
            *iter_symmetric_lengths((8, 9, 13), centres=(7, 9, 11, 13)),
        ],
        15: [
            *[()] * 4,
            *iter_symmetric_lengths(range(9, 16)),
            *iter_symmetric_lengths(range(8, 16), centres=odd),
            *iter_symmetric_lengths(range(8, 16), range(8, 16)),
            *iter_symmetric_lengths(range(8, 12), range(8, 13), centres=odd),
            *iter_symmetric_lengths((15,), (9, 10, 11), centres=(9, 11, 15)),
        ],
        21: [
            *iter_symmetric_lengths((13, 15, 16), (12, 14), (11, 15)),
            *iter_symmetric_lengths((12, 14), (13,), (10,), centres=(15, 21)),
        ],
    }
    return [(side, lengths) for side, length_tuples in themes.items() for lengths in length_tuples]


def list_british_specs():
    """Return lattices of the usual sizes, and a 15x15 for each pair of long entry lengths."""
    pairs = combinations_with_replacement(range(9, 16), 2)
    plain = [(side, ()) for side in (9, 11, 11, 13, 13, 13, 13, 15, 15, 15, 15, 21, 21)]
    return plain + [(15, (first, first, second, second)) for first, second in pairs]


@cache
def group_common_words():
    by_length = defaultdict(list)
    for word, score in sorted(builtin_words().scores.items()):
        if score >= COMMON_SCORE:
            by_length[len(word)].append(word)
    return by_length


def create_phrase(length, rng):
    """Concatenate common words, to get the letter distribution of a real theme entry."""
    if length <= MAX_WORD_LENGTH:
        return rng.choice(group_common_words()[length])
    first_length = rng.randint(4, min(MAX_WORD_LENGTH, length - 4))
    return create_phrase(first_length, rng) + create_phrase(length - first_length, rng)


def is_fillable(grid):
    puzzle = Fill(grid, builtin_words())
    model = compile_model(puzzle)
    try:
        solution = TableEngine(model, SearchContext()).find_first(FILL_FAILURE_LIMIT)
    except EngineFallbackError:
        return False
    return solution is not None and not find_violations(puzzle, model.build_board(solution))


def design_template(name, style, side, lengths):
    """Design a template, seeded by `name` so that adding a spec changes no other template."""
    rng = random.Random(f"{SEED} {name}")
    for _ in range(MAX_THEME_ATTEMPTS):
        theme = tuple(create_phrase(length, rng) for length in lengths)
        if len(set(theme)) == len(theme):
            request = DesignRequest(theme, Fill(Grid.empty(side, side), builtin_words()), style)
            search = iter_rounds(request, SearchContext(), rng.getrandbits(32))
            design = next(filter(None, islice(search, MAX_ROUNDS)), None)
            if design and is_fillable(design.grid.clear_letters()):
                return design.grid.clear_letters()
    return None


def design_library(style):
    """Return the templates of `style` by name, without duplicate patterns."""
    names, counts = {}, defaultdict(int)
    for side, lengths in list_british_specs() if style == "british" else list_american_specs():
        prefix = style if style == "british" else "themeless"
        is_numbered = style == "british" or not lengths
        counts[side] += is_numbered
        tags = (prefix, counts[side]) if is_numbered else lengths
        name = "-".join([f"{side}x{side}", *map(str, tags)])
        if grid := design_template(name, STYLES[style], side, lengths):
            names.setdefault(grid, name)
        print(name if grid else f"{name}: none found", file=sys.stderr)
    return {name: grid for grid, name in names.items()}


def main():
    templates = {}
    for style in ("american", "british"):
        templates |= (
            design_library(style)
            if sys.argv[1:] in ([], [style])
            else load_builtin_templates(style)
        )
    lines = [encode_template(name, grid) + "\n" for name, grid in templates.items()]
    TEMPLATES_PATH.write_text("".join(lines), "ascii", newline="\n")


if __name__ == "__main__":
    main()
