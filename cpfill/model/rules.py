"""The rules and goals of a Model, as plain data. `cnf.encoding` translates them to clauses.

Their words are encoded by the lexicon: one character per cell.
"""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from cpfill.puzzle.grid import Line


class SlotVariable(NamedTuple):
    """A word variable: a line of cells and its domain."""

    cells: Line
    ends: tuple[int, ...]  # cells that must be blank while the slot is used
    words: int  # bitset over the lexicon's words of this length, before given letters narrow it
    required: bool


class InputType(Enum):
    """The types of Input. The comments describe each type's `key`."""

    LENGTH = auto()  # a length, with all of its +N lines
    WORD = auto()  # a word to place, with all of its copies
    SLOT = auto()  # a fixed slot's line
    LETTER = auto()  # the cell of a given letter
    REQUIRED = auto()  # a word that must be an entry
    BAN = auto()  # a banned word
    OPTION = auto()  # an Option


class Option(StrEnum):
    """A puzzle setting that a conflict can contain. An automatic value is a parameter's name."""

    CONNECTED = auto()
    SYMMETRIC = auto()
    ORDERED = auto()
    MIN_SCORE = auto()
    MAX_SHARED = auto()
    PANGRAM = auto()
    DISTINCT_ROOTS = auto()
    NO_REPEATS = "no repeated words"


class Input(NamedTuple):
    """One user-specified constraint, which an explanation of infeasibility can name."""

    type: InputType
    key: Any


@dataclass(frozen=True)
class LabelledRule:
    """A rule with the Input that causes it. `label` is None if the puzzle type implies it."""

    label: Input | None = field(default=None, kw_only=True, compare=False)


@dataclass(frozen=True)
class LettersAreCovered:
    """Each of these cells is blank, or lies in a used slot."""

    cells: tuple[int, ...]


@dataclass(frozen=True)
class RunsAreEntries:
    """Any two adjacent letters belong to one used slot."""


@dataclass(frozen=True)
class NoRepeats:
    """No word is used twice. The spellings in one group of `aliases` count as one word."""

    aliases: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class WordUses(LabelledRule):
    """The word is used `min_count` to `max_count` times, over all of its spellings."""

    word: str
    min_count: int
    max_count: int
    aliases: tuple[str, ...] = ()  # its spellings through the grid's rebuses

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.word, *self.aliases)


@dataclass(frozen=True)
class Required(LabelledRule):
    """Some slot contains one of the word's spellings. Only rebuses create several."""

    word: str
    spellings: tuple[str, ...]  # empty if the word is not in the lexicon


@dataclass(frozen=True)
class Pangram:
    """Each of `letters` appears in some cell. They may be outside the lexicon's alphabet."""

    letters: tuple[str, ...]


@dataclass(frozen=True)
class LengthQuota(LabelledRule):
    """Exactly `count` used slots have this length."""

    length: int
    count: int


@dataclass(frozen=True)
class Connected(LabelledRule):
    """The letters form one connected component. Other rules enforce the entry bounds."""

    min_entries: int
    max_entries: int


@dataclass(frozen=True)
class Symmetric(LabelledRule):
    """The blank cells have 180-degree rotational symmetry."""


@dataclass(frozen=True)
class OneOfEach:
    """At most one entry is in each group. Groups contain same-lemma words, and may overlap."""

    groups: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class MaxShared:
    """No two entries have a common substring of more than `max_length` letters."""

    max_length: int


@dataclass(frozen=True)
class Completable:
    """Some word of `slot` matches its letters. Always-blank cells match any letter."""

    slot: SlotVariable


@dataclass(frozen=True)
class Paired(LabelledRule):
    """The 180-degree rotation of each used slot is used. As a goal: minimize violations."""


@dataclass(frozen=True)
class InOrder(LabelledRule):
    """`words` occupy slots in this order. As a goal: minimize the inversions."""

    words: tuple[str, ...]


@dataclass(frozen=True)
class LeastCost:
    """Goal: minimize the sum of `costs` (one per slot) over the used slots."""

    costs: tuple[int, ...]


@dataclass(frozen=True)
class EarliestSlots:
    """Goal: minimize the slot indices of `words` lexicographically."""

    words: tuple[str, ...]


@dataclass(frozen=True)
class BestScore:
    """Goal: maximize the total score of the used words."""


@dataclass(frozen=True)
class MostCrossings:
    """Goal: minimize the covered cells, which for a fixed word list maximizes crossings."""


Rule = (
    LettersAreCovered
    | RunsAreEntries
    | NoRepeats
    | WordUses
    | Required
    | Pangram
    | LengthQuota
    | Connected
    | Symmetric
    | OneOfEach
    | MaxShared
    | Completable
    | Paired
    | InOrder
)
Goal = Paired | InOrder | LeastCost | EarliestSlots | BestScore | MostCrossings
