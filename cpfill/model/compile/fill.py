"""The Fill model: a required slot per incomplete entry, over a lexicon shared between grids."""

import re
from functools import cache, lru_cache
from itertools import compress, product

from cpfill.context import SearchContext
from cpfill.jobs import Fill
from cpfill.model.compile.common import (
    compute_cell_symbols,
    create_required_rule,
    find_aliases,
    get_lexicon_rebuses,
)
from cpfill.model.compile.spelling import find_spellings, get_rebuses
from cpfill.model.lexicon import BLANK, Lexicon, get_lexicon
from cpfill.model.model import Model
from cpfill.model.rules import (
    BestScore,
    Completable,
    MaxShared,
    NoRepeats,
    OneOfEach,
    Pangram,
    Rule,
    SlotVariable,
)
from cpfill.puzzle.board import Entry
from cpfill.puzzle.grid import OPEN, Line
from cpfill.puzzle.lemmas import LemmaIndex
from cpfill.puzzle.letters import expand_rebuses
from cpfill.puzzle.words import WordList


def compile_fill(puzzle: Fill, context: SearchContext) -> Model:
    grid = puzzle.grid
    lexicon = _select_lexicon(puzzle, context)
    aliases = find_aliases(lexicon)
    given = tuple(
        Entry.from_line(grid, line, grid.get_text(line), None) for line in puzzle.given_slots
    )

    def list_spellings(words: tuple[str, ...]) -> list[str]:
        plain = [lexicon.encode(expand_rebuses(word)) for word in words]
        return [spelling for word in plain for spelling in aliases.get(word, [word])]

    banned = list_spellings(puzzle.banned)
    excluded_words = (
        [] if puzzle.allow_repeats else list_spellings(tuple(entry.word for entry in given))
    )
    lemma_index = _build_lemma_index(lexicon) if puzzle.distinct_roots else None
    if lemma_index:
        excluded_words += [
            lexicon.encode(word)
            for entry in given
            for word in lemma_index.find_same_lemma_words(entry.word)
        ]
    shared_pattern = _compile_shared_pattern(given, lexicon, puzzle.max_shared)

    @cache
    def get_allowed_words(length: int) -> int:
        words = lexicon.get_table(length)
        return words.select_by_min_score(puzzle.min_score) & ~words.to_bitset(
            w for w in banned if len(w) == length
        )

    @cache
    def get_unused_words(length: int) -> int:
        context.check_deadline()
        words = lexicon.get_table(length)
        used = [word for word in excluded_words if len(word) == length]
        used += filter(shared_pattern.search, words.words) if shared_pattern else []
        return get_allowed_words(length) & ~words.to_bitset(used)

    def get_boundary_words(line: Line) -> int:
        """Return the allowed words of a boundary slot. Its open cells never get a rebus."""
        words, index = get_allowed_words(len(line)), lexicon.get_table(len(line)).index
        for rebus, (position, cell) in product(get_lexicon_rebuses(lexicon), enumerate(line)):
            if grid.cells[cell] == OPEN:
                words &= ~index[position][lexicon.symbol_by_letter[lexicon.encode(rebus)]]
        return words

    def create_slot(line: Line, words: int, required: bool) -> SlotVariable:
        """Create a slot with those of `words` that match the letter choices in `line`."""
        for cell in grid.letter_choices.keys() & line:
            column = lexicon.get_table(len(line)).index[line.index(cell)]
            letters = set(map(lexicon.encode, grid.letter_choices[cell]))
            words &= sum(compress(column, map(letters.__contains__, lexicon.alphabet)))
        return SlotVariable(line, (), words, required)

    slots = tuple(
        create_slot(line, get_unused_words(len(line)), True) for line in puzzle.slots_to_fill
    )
    rules: list[Rule] = [
        Completable(create_slot(line, get_boundary_words(line), False))
        for line in puzzle.boundary_slots
    ]
    if not puzzle.allow_repeats:
        rules.append(NoRepeats(tuple(map(tuple, aliases.values()))))
    if lemma_index:
        rules.append(_create_lemma_rule(lemma_index, lexicon, set(map(len, puzzle.slots_to_fill))))
    if puzzle.max_shared is not None:
        rules.append(MaxShared(puzzle.max_shared))
    rules += [
        create_required_rule(word, lexicon, aliases) for word in puzzle.missing_required_words
    ]
    if puzzle.missing_pangram_letters:
        rules.append(Pangram(tuple(map(lexicon.encode, puzzle.missing_pangram_letters))))
    symbols = _compute_fill_symbols(puzzle, lexicon)
    return Model(grid, symbols, grid.cells, lexicon, slots, tuple(rules), (BestScore(),), given)


@lru_cache(maxsize=1)
def _build_lemma_index(lexicon: Lexicon) -> LemmaIndex:
    return LemmaIndex(map(lexicon.decode, lexicon.scores))


def _create_lemma_rule(lemma_index: LemmaIndex, lexicon: Lexicon, lengths: set[int]) -> OneOfEach:
    """Create the rule for the lemmas that have at least two words of `lengths`."""
    lemma_groups = (
        map(lexicon.encode, words) for words in lemma_index.words_by_root.values() if len(words) > 1
    )
    groups = (
        tuple(word for word in lemma_group if len(word) in lengths) for lemma_group in lemma_groups
    )
    return OneOfEach(tuple(sorted({group for group in groups if len(group) > 1})))


def _compute_fill_symbols(puzzle: Fill, lexicon: Lexicon) -> tuple[int, ...]:
    """Allow any letter except a rebus in cells to fill, and only BLANK in other open cells."""
    grid = puzzle.grid
    letters = lexicon.letter_symbols & ~sum(
        map(lexicon.get_symbol_bit, get_lexicon_rebuses(lexicon))
    )
    return tuple(
        BLANK if grid.cells[cell] == OPEN and cell not in puzzle.cells_to_fill else symbols
        for cell, symbols in enumerate(compute_cell_symbols(grid, lexicon, letters))
    )


def _select_lexicon(puzzle: Fill, context: SearchContext) -> Lexicon:
    """Return the shared lexicon, extended if the grid has a rebus or an unknown letter."""
    lexicon, grid = get_lexicon(puzzle.words), puzzle.grid
    rebuses = get_rebuses(grid.letters)
    unknown_letters = {
        letter for letter in grid.letters if lexicon.encode(letter) not in lexicon.symbol_by_letter
    }
    if not (rebuses or unknown_letters):
        return lexicon
    context.check_deadline()
    rebus_cells = [cell if cell in rebuses else OPEN for cell in grid.cells]
    patterns = {tuple(rebus_cells[cell] for cell in line) for line in grid.slots}
    rebus_patterns = frozenset(p for p in patterns if not rebuses.isdisjoint(p))
    return _build_extended_lexicon(puzzle.words, rebuses | unknown_letters, rebus_patterns)


@lru_cache(maxsize=1)
def _build_extended_lexicon(
    words: WordList, letters: frozenset[str], patterns: frozenset[tuple[str, ...]]
) -> Lexicon:
    """Add rebus spellings. `patterns` omit other letters, so editing those hits the cache."""
    scores = dict(words.scores)
    for pattern in sorted(patterns):
        for word, spelling in find_spellings(pattern, words.scores).items():
            score = words.scores[word]
            scores[spelling] = max(score, scores.get(spelling, score))
    return Lexicon(scores, letters)


def _compile_shared_pattern(
    given: tuple[Entry, ...], lexicon: Lexicon, max_shared: int | None
) -> re.Pattern[str] | None:
    """Compile a regex for words that share over `max_shared` letters in a row with `given`."""
    if max_shared is None:
        return None
    words = [lexicon.encode(entry.word) for entry in given]
    substrings = {
        word[n : n + max_shared + 1] for word in words for n in range(len(word) - max_shared)
    }
    return re.compile("|".join(map(re.escape, substrings))) if substrings else None
