"""Optional crossword features that a file format may not support."""

from collections.abc import Callable, Iterable

from cpfill.errors import InputError, check_type
from cpfill.formats.crossword import CREDIT_FIELDS, SHADING_STYLES, Crossword
from cpfill.formats.markup import has_markup
from cpfill.formats.source import quote_input

# User-visible ipuz fields. The others are application metadata.
DETAIL_FIELDS = ("intro", "explanation", *CREDIT_FIELDS)
CLUE_DETAIL_FIELDS = ("hints", "explanation", "image", "imagebg")
# A predicate for each optional feature, keyed by the name used in `drop` and in messages.
FEATURES: dict[str, Callable[[Crossword], object]] = {
    "clues": lambda crossword: crossword.has_clues,
    "numbering": lambda crossword: crossword.numbering is not None,
    "circles": lambda crossword: crossword.circles,
    "bars": lambda crossword: crossword.grid.bars,
    "wildcards": lambda crossword: crossword.grid.open_wildcards,
    "shape": lambda crossword: crossword.voids,
    "diagramless": lambda crossword: crossword.diagramless,
    "givens": lambda crossword: crossword.given_cells,
    "shading": lambda crossword: any(
        name in style for style in crossword.styles.values() for name in SHADING_STYLES
    ),
    "styles": lambda crossword: any(
        set(style).difference(SHADING_STYLES) for style in crossword.styles.values()
    ),
    "details": lambda crossword: any(map(crossword.extra.get, DETAIL_FIELDS)),
    "hints": lambda crossword: any(
        clue.extra.get(name) for clue in crossword.clues for name in CLUE_DETAIL_FIELDS
    ),
    "progress": lambda crossword: crossword.progress,
    "lengths": lambda crossword: crossword.lengths,
    "words": lambda crossword: crossword.words,
    "markup": lambda crossword: any(map(has_markup, crossword.text_fields)),
}
IPUZ_ONLY_FEATURES = ("numbering", "shape", "givens", "shading", "styles", "details", "hints")
# Every format supports these. `drop` accepts them, with no effect.
UNIVERSAL_FEATURES = ("title", "author", "copyright", "notes", "rebus")


def parse_feature_names(drop: Iterable[str] | str) -> frozenset[str]:
    """Parse `drop`, a list or comma-separated string of feature names. "all" selects all."""
    check_type("drop", drop, Iterable, "a list of names")
    joined = drop if isinstance(drop, str) else ",".join(drop)
    names = set(joined.lower().replace(",", " ").split())
    if unknown := names.difference(FEATURES, UNIVERSAL_FEATURES, ["all"]):
        raise InputError(
            t"`drop` items must be among all, {', '.join(FEATURES)}; "
            t"got {quote_input(min(unknown))}"
        )
    return frozenset(FEATURES if "all" in names else names)


def create_multiple_answers_error(cell: int, width: int) -> InputError:
    """Return the error for a Schrödinger cell at index `cell`, in a grid of `width` columns."""
    row, column = divmod(cell, width)
    return InputError(
        f"the cell in row {row + 1}, column {column + 1} has multiple answers, "
        "but only one is supported"
    )
