"""The Blackout model: a slot for each occurrence of a listed word of a requested length."""

from collections import Counter
from collections.abc import Iterator

from cpfill.context import SearchContext
from cpfill.jobs import MIN_BLACKOUT_WORD_LENGTH, Blackout
from cpfill.model.compile.common import (
    compute_cell_symbols,
    create_coverage_rule,
    create_required_rule,
    find_aliases,
    get_segment,
)
from cpfill.model.lexicon import BLANK, Lexicon
from cpfill.model.model import Model
from cpfill.model.rules import (
    Connected,
    Input,
    InputType,
    LengthQuota,
    NoRepeats,
    Option,
    Rule,
    RunsAreEntries,
    SlotVariable,
    Symmetric,
)
from cpfill.puzzle.grid import BLOCK, Line
from cpfill.puzzle.letters import expand_rebuses, get_listed_form


def iter_word_occurrences(puzzle: Blackout, length: int) -> Iterator[tuple[Line, Line, str]]:
    """Yield the cells, end cells and spelling of each listed word of `length` in the grid."""
    grid, scores = puzzle.grid, puzzle.words.scores
    for line in grid.slots:
        text, starts = grid.get_text(line), range(len(line) - length + 1)
        if len(text) == len(line):  # one character per cell, so the text can be sliced
            spellings = [text[start : start + length] for start in starts]
        else:
            spellings = [grid.get_text(line[start : start + length]) for start in starts]
        for start, word in enumerate(spellings):
            if word in scores or ("[" in word and expand_rebuses(word) in scores):
                yield *get_segment(line, start, length), word


def compile_blackout(puzzle: Blackout, context: SearchContext) -> Model:
    grid, scores = puzzle.grid, puzzle.words.scores
    quotas = Counter(sorted(puzzle.lengths))
    occurrences: list[tuple[Line, Line, str]] = []
    for length in quotas:
        context.check_deadline()
        if length >= MIN_BLACKOUT_WORD_LENGTH:
            occurrences += iter_word_occurrences(puzzle, length)
    occurrences.sort()
    lexicon = Lexicon(
        {w: scores[get_listed_form(w, scores)] for _, _, w in occurrences}, grid.letters
    )
    slots = tuple(
        SlotVariable(
            cells, ends, lexicon.get_table(len(cells)).to_bitset([lexicon.encode(word)]), False
        )
        for cells, ends, word in occurrences
    )

    aliases = find_aliases(lexicon)
    no_repeats = NoRepeats(tuple(map(tuple, aliases.values())))
    rules: list[Rule] = [
        create_coverage_rule(grid, include_given=True),
        RunsAreEntries(),
        no_repeats,
    ]
    rules += [
        LengthQuota(n, count, label=Input(InputType.LENGTH, n)) for n, count in quotas.items()
    ]
    rules += [create_required_rule(word, lexicon, aliases) for word in puzzle.required]
    if puzzle.connected:
        entry_count = len(puzzle.lengths)
        rules.append(
            Connected(entry_count, entry_count, label=Input(InputType.OPTION, Option.CONNECTED))
        )
    if puzzle.symmetric:
        rules.append(Symmetric(label=Input(InputType.OPTION, Option.SYMMETRIC)))
    symbols = tuple(letter | BLANK for letter in compute_cell_symbols(grid, lexicon, BLANK))
    return Model(grid, symbols, (BLOCK,) * len(symbols), lexicon, slots, tuple(rules))
