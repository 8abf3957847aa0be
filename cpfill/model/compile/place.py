"""The Place and Theme models, which assign a slot to each word of a short list.

A fill-in uses all slots of the grid, and a theme those with its words' lengths. The other Place
rules have a slot wherever a word's length fits.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from cpfill.jobs import Place, PlaceRule, Theme
from cpfill.model.compile.common import compute_cell_symbols, create_coverage_rule, iter_segments
from cpfill.model.compile.movable_slots import MovableSlots
from cpfill.model.compile.spelling import find_spellings, get_rebuses, may_use_rebus
from cpfill.model.lexicon import BLANK, Lexicon
from cpfill.model.model import Model
from cpfill.model.rules import (
    Connected,
    EarliestSlots,
    Goal,
    InOrder,
    Input,
    InputType,
    LeastCost,
    MostCrossings,
    Option,
    Paired,
    Rule,
    RunsAreEntries,
    SlotVariable,
    WordUses,
)
from cpfill.puzzle.grid import OPEN, Grid, Line
from cpfill.puzzle.letters import count_cells
from cpfill.puzzle.ranking import compute_center_distance
from cpfill.puzzle.words import DEFAULT_SCORE


class WordDomains:
    """The lexicon of the words to place, and the words that each line may hold.

    A spelling through a rebus is confined to the lines where the grid gives that rebus.
    """

    def __init__(self, grid: Grid, words: tuple[str, ...], fixed_slots: bool) -> None:
        self._spellings = _find_rebus_spellings(grid, words, fixed_slots)
        self._aliases: dict[str, dict[str, None]] = {}
        for spellings in self._spellings.values():
            for word, spelling in spellings.items():
                self._aliases.setdefault(word, {})[spelling] = None
        aliases = [spelling for spellings in self._aliases.values() for spelling in spellings]
        self.lexicon = build_small_lexicon((*words, *aliases), grid.letters)
        self._unconfined: dict[int, int] = {}  # by length
        for length in set(map(len, self.lexicon.scores)):
            table = self.lexicon.get_table(length)
            self._unconfined[length] = table.all_words & ~self._get_bitset(length, aliases)

    def get_domain(self, line: Line) -> int:
        """Return the bitset of words for `line`, before given letters narrow it."""
        domain = self._unconfined.get(len(line), 0)
        if self._spellings and line in self._spellings:
            domain |= self._get_bitset(len(line), self._spellings[line].values())
        return domain

    def create_rules(self, uses: Counter[str]) -> Iterator[WordUses]:
        encode = self.lexicon.encode
        for word, count in uses.items():
            aliases = tuple(map(encode, self._aliases.get(word, ())))
            yield WordUses(encode(word), count, count, aliases, label=Input(InputType.WORD, word))

    def _get_bitset(self, length: int, words: Iterable[str]) -> int:
        return self.lexicon.get_table(length).to_bitset(map(self.lexicon.encode, words))


def _find_rebus_spellings(
    grid: Grid, words: tuple[str, ...], fixed_slots: bool
) -> dict[Line, dict[str, str]]:
    """Map each line with a rebus to the plain words' spellings there that are not in `words`."""
    rebuses = get_rebuses(grid.letters)
    plain_words = [word for word in words if may_use_rebus(word, rebuses)] if rebuses else []
    if not plain_words:
        return {}
    cells = [cell if cell in rebuses else OPEN for cell in grid.cells]
    lines = [slot for slot in grid.slots if "[" in grid.get_text(slot)]
    if not fixed_slots:
        lengths = range(2, max(map(count_cells, plain_words)) + 1)
        lines = [line for slot in lines for n in lengths for line, _ in iter_segments(slot, n)]
    spellings_by_line = {}
    for line in lines:
        if not rebuses.isdisjoint(pattern := tuple(cells[cell] for cell in line)):
            spellings = find_spellings(pattern, plain_words).items()
            spellings_by_line[line] = {
                word: spelling for word, spelling in spellings if spelling not in words
            }
    return spellings_by_line


def compile_place(puzzle: Place) -> Model:
    grid = puzzle.grid
    domains = WordDomains(grid, puzzle.words, fixed_slots=puzzle.rule == PlaceRule.SLOTS)
    lexicon = domains.lexicon
    crisscross = puzzle.rule == PlaceRule.CRISSCROSS
    rules: list[Rule] = [
        create_coverage_rule(grid, include_given=crisscross),
        *domains.create_rules(puzzle.word_counts),
    ]
    goals: tuple[Goal, ...] = ()
    slots: Sequence[SlotVariable]
    get_domain = domains.get_domain
    if puzzle.rule == PlaceRule.SLOTS:
        slots = tuple(SlotVariable(line, (), get_domain(line), True) for line in grid.slots)
    else:
        slots = MovableSlots(grid, set(map(len, lexicon.scores)), get_domain, has_ends=crisscross)
        goals = (MostCrossings(),)
    if crisscross:
        rules += [RunsAreEntries(), Connected(len(puzzle.words), len(puzzle.words))]
    symbols = compute_cell_symbols(grid, lexicon, lexicon.letter_symbols | BLANK)
    return Model(grid, symbols, grid.cells, lexicon, slots, tuple(rules), goals)


def compile_theme(puzzle: Theme) -> Model:
    grid = puzzle.grid
    domains = WordDomains(grid, puzzle.words, fixed_slots=True)
    lexicon = domains.lexicon
    words = tuple(map(lexicon.encode, puzzle.words))
    lengths = set(map(len, lexicon.scores))
    lines = [line for line in grid.slots if len(line) in lengths]
    slots = tuple(SlotVariable(line, (), domains.get_domain(line), False) for line in lines)

    rules: list[Rule] = [create_coverage_rule(grid, include_given=False)]
    rules += domains.create_rules(Counter(puzzle.words))
    if puzzle.symmetric:
        rules.append(Paired(label=Input(InputType.OPTION, Option.SYMMETRIC)))
    if puzzle.ordered:
        rules.append(InOrder(words, label=Input(InputType.OPTION, Option.ORDERED)))
    goals = (
        Paired(),
        InOrder(words),
        LeastCost(tuple([int(grid.get_direction(line) == "down") for line in lines])),
        LeastCost(tuple([compute_center_distance(grid, line) for line in lines])),
        EarliestSlots(words),
    )
    symbols = compute_cell_symbols(grid, lexicon, lexicon.letter_symbols | BLANK)
    return Model(grid, symbols, grid.cells, lexicon, slots, tuple(rules), goals)


@lru_cache(maxsize=8)
def build_small_lexicon(words: tuple[str, ...], letters: frozenset[str]) -> Lexicon:
    """Build a cached lexicon: one set of theme words is tried on thousands of templates."""
    return Lexicon(dict.fromkeys(words, DEFAULT_SCORE), letters)
