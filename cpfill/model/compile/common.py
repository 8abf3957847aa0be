"""Model components that several puzzle types share."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import filterfalse

from cpfill.model.compile.spelling import get_rebuses
from cpfill.model.lexicon import BLANK, Lexicon
from cpfill.model.rules import Input, InputType, LettersAreCovered, Required
from cpfill.puzzle.grid import BLOCK, OPEN, Grid, Line
from cpfill.puzzle.letters import expand_rebuses


def get_segment(line: Line, start: int, length: int) -> tuple[Line, Line]:
    """Return `length` cells of `line` from `start`, and the cells just before and after them."""
    stop = start + length
    return line[start:stop], line[max(start - 1, 0) : start] + line[stop : stop + 1]


def iter_segments(line: Line, length: int) -> Iterator[tuple[Line, Line]]:
    """Yield every segment of `length` cells in `line`, with its end cells."""
    return (get_segment(line, start, length) for start in range(len(line) - length + 1))


def compute_cell_symbols(grid: Grid, lexicon: Lexicon, open_symbols: int) -> tuple[int, ...]:
    """Return each cell's symbols: its given letter, BLANK for a block, else `open_symbols`."""
    symbols = {BLOCK: BLANK, OPEN: open_symbols} | {
        c: lexicon.get_symbol_bit(c) for c in grid.letters
    }
    return tuple(map(symbols.__getitem__, grid.cells))


def create_coverage_rule(grid: Grid, *, include_given: bool) -> LettersAreCovered:
    """Create the coverage rule for open cells and, with `include_given`, for given letters."""
    contents = grid.letters | {OPEN} if include_given else {OPEN}
    return LettersAreCovered(tuple([n for n, cell in enumerate(grid.cells) if cell in contents]))


def get_lexicon_rebuses(lexicon: Lexicon) -> frozenset[str]:
    return get_rebuses(map(lexicon.decode, lexicon.alphabet))


def find_aliases(lexicon: Lexicon) -> dict[str, list[str]]:
    """Map each word that has a rebus spelling to all of its spellings."""
    aliases: dict[str, list[str]] = defaultdict(list)
    for word in filterfalse(str.isalnum, lexicon.scores) if get_lexicon_rebuses(lexicon) else ():
        if "[" in (text := lexicon.decode(word)):
            aliases[lexicon.encode(expand_rebuses(text))].append(word)
    return {
        word: [word, *others] if word in lexicon.scores else others
        for word, others in aliases.items()
    }


def create_required_rule(word: str, lexicon: Lexicon, aliases: dict[str, list[str]]) -> Required:
    encoded = lexicon.encode(word)
    spellings = aliases.get(encoded, [encoded] if encoded in lexicon.scores else [])
    return Required(encoded, tuple(spellings), label=Input(InputType.REQUIRED, word))
