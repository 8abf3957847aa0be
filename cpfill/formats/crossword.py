"""The format-independent crossword document: grid, clues, metadata and cell styles."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from cpfill.errors import InputError, check_type
from cpfill.formats.languages import Headings, get_language
from cpfill.formats.markup import HtmlText, append_text, has_markup, to_html
from cpfill.formats.source import Dialect, quote_input
from cpfill.puzzle.grid import OPEN, Direction, Grid, Line
from cpfill.puzzle.letters import expand_rebuses, is_letter
from cpfill.puzzle.style import Symmetry
from cpfill.puzzle.words import normalize_phrases

CREDIT_FIELDS = ("editor", "publisher", "publication", "date", "difficulty", "url")  # ipuz fields
SHADING_STYLES = ("color", "highlight")  # the ipuz styles that pictures draw
ENUMERATION_SEPARATOR = re.compile(r"(?<=\d) ?[, ] ?(?=\d)")  # files write "3 5", "3,5" and "3, 5"
TRAILING_ENUMERATION = re.compile(r"\(\d[\d\s,.'-]*(words?)?\)\s*$")
MAX_ENUMERATION_LENGTH = 60  # trailing characters of a clue searched for an enumeration
PUZ_FIELD = "cpfill:puz"  # an ipuz extension: the sections of a .puz that cpfill does not use
ENGLISH_HEADINGS = get_language("en").headings


@dataclass(frozen=True)
class Clue:
    """A clue and the entry that it refers to."""

    number: str
    direction: Direction
    text: str
    cells: Line  # cell indices of the entry; empty if `number` matches no entry
    continued: tuple[Line, ...] = ()  # continuation entries of a linked clue
    heading: str = ""  # custom heading that replaces Across or Down
    extra: Mapping[str, Any] = field(default_factory=dict)  # other ipuz fields, as read
    # The HTML of a `text` that has markup. It is a field so that comparisons detect markup edits.
    markup: str = field(default="", init=False, repr=False)
    # Editing state, which no file stores: the targets of the references in `text`, and whether
    # `cells` was not a whole slot when editing began.
    referenced_slots: tuple[Line, ...] = field(default=(), compare=False, repr=False)
    is_irregular: bool = field(default=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        if has_markup(self.text):
            object.__setattr__(self, "markup", to_html(self.text))
        elif self.markup:  # decoded from a recovery snapshot, which stores `text` as plain text
            object.__setattr__(self, "text", HtmlText.from_html(self.markup))

    @property
    def enumeration(self) -> str:
        """The word lengths, such as "3,5", or "" if none are stored."""
        text = " ".join(str(self.extra.get("enumeration") or "").strip("() ").split())
        return ENUMERATION_SEPARATOR.sub(",", text)

    @property
    def lines(self) -> tuple[Line, ...]:
        """The cells of the entry and of each continuation."""
        return self.cells, *self.continued

    @property
    def entry_name(self) -> str:
        """The entry's name in messages, such as "17-Across"."""
        return f"{self.number}-{self.direction.title()}"


@dataclass(frozen=True)
class Crossword:
    """A crossword document. `grid` holds the solution, and cells are identified by grid index."""

    grid: Grid
    lengths: tuple[int, ...] = ()  # a blackout's length lines
    words: tuple[str, ...] = ()  # the words to place: a contest file's last line
    title: str = ""
    author: str = ""
    copyright: str = ""
    notes: str = ""
    clues: tuple[Clue, ...] = ()
    numbering: Mapping[int, str] | None = None  # each cell's label; None for the usual numbers
    circles: frozenset[int] = frozenset()
    voids: frozenset[int] = frozenset()  # blocks that lie outside a shaped grid
    diagramless: bool = False
    given_cells: frozenset[int] = frozenset()  # cells pre-filled in the unsolved puzzle
    progress: Mapping[int, str] = field(default_factory=dict)  # saved solving state, by cell
    styles: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)  # other ipuz styles
    extra: Mapping[str, Any] = field(default_factory=dict)  # other ipuz fields, as read
    is_worksheet: bool = field(default=False, compare=False)  # print name and date fields
    # Base (0 or 1) of the clue cell coordinates in an ipuz file; None if it had no coordinates.
    cell_origin: int | None = field(default=None, compare=False)
    # The slots and the custom numbering before the first edit that changed the slots.
    original_numbering: tuple[tuple[Line, ...], Mapping[int, str]] | None = field(
        default=None, compare=False, repr=False
    )
    locked: frozenset[str] | None = None  # locked answers; None if the file has no lock marks
    unlocked_repeats: frozenset[Line] = frozenset()  # unlocked entries that repeat a locked answer
    locked_cells: frozenset[int] = frozenset()
    banned: tuple[str, ...] = ()  # words that no search may choose
    symmetry: Symmetry | None = None  # chosen by the setter; None to infer it from the grid

    def with_bans(self, banned: Iterable[str] = (), unban: Iterable[str] = ()) -> Crossword:
        """Lift and add bans.

        Args:
            banned: Words to ban. They take precedence over `unban`.
            unban: Words to allow again. "all" selects every banned word.

        Returns:
            The edited copy.

        Raises:
            InputError: An item is not a word, or a word of `unban` is not banned.
        """
        check_type("unban", unban, Iterable, "a list of words")
        names = unban.split() if isinstance(unban, str) else list(unban)
        lifted = self.banned if "all" in names else normalize_phrases(names, "unban")
        lifted_words = set(map(expand_rebuses, lifted))
        if unknown_words := lifted_words.difference(self.banned):
            raise InputError(t"`unban`: {min(unknown_words)} is not banned")
        words = [word for word in self.banned if word not in lifted_words]
        words += map(expand_rebuses, normalize_phrases(banned, "banned"))
        return replace(self, banned=tuple(dict.fromkeys(words)))

    def with_symmetry(self, symmetry: str | None) -> Crossword:
        """Choose the symmetry that block edits keep and `check` requires.

        Args:
            symmetry: "turn", "mirror" or "none". None keeps the current choice.

        Returns:
            The edited copy.

        Raises:
            InputError: `symmetry` is unknown.
        """
        return self if symmetry is None else replace(self, symmetry=Symmetry.from_name(symmetry))

    @property
    def labels(self) -> Mapping[int, str]:
        """The label of each numbered cell, by cell index."""
        return get_default_labels(self.grid) if self.numbering is None else self.numbering

    @property
    def has_clues(self) -> bool:
        return any(clue.text for clue in self.clues)

    @property
    def has_slot_per_clue(self) -> bool:
        """Whether every clue fits a format with one clue per slot and no bars."""
        lines = [clue.cells for clue in self.clues if clue.text]
        slots = replace(self.grid, bars=frozenset()).slots
        return len(set(lines).intersection(slots)) == len(lines)

    @property
    def text_fields(self) -> list[str]:
        """The title, author, copyright, notes, clue headings and clue texts."""
        clues = [text for clue in self.clues for text in (clue.heading, clue.text)]
        return [self.title, self.author, self.copyright, self.notes, *clues]

    def list_printed_clues(self, page_text: Headings = ENGLISH_HEADINGS) -> list[Clue]:
        """Return the across, then the down clues, with a cross-reference for each continuation.

        Args:
            page_text: Localized text for the cross-references.
        """
        labels, clues = self.labels, list(self.clues)
        clued = {clue.cells for clue in clues}
        headings = {clue.direction: clue.heading for clue in clues}
        for clue in self.clues:
            for line in set(clue.continued) - clued:
                direction = self.grid.get_direction(line)
                text = f"{page_text.see} {clue.number}-{getattr(page_text, clue.direction)}"
                clues.append(
                    Clue(
                        labels.get(line[0], ""),
                        direction,
                        text,
                        line,
                        heading=headings.get(direction, ""),
                    )
                )
        has_links = len(clues) > len(self.clues)
        return sorted(clues, key=lambda clue: (clue.direction, clue.cells if has_links else ()))

    def list_all_clues(self, page_text: Headings = ENGLISH_HEADINGS) -> list[Clue]:
        """Return the printed clues in entry order, with an empty clue for each unclued slot.

        Some programs pair clues with entries by position only.

        Args:
            page_text: Localized text for the cross-references.
        """
        grid, labels, clues = self.grid, self.labels, self.list_printed_clues(page_text)
        covered = {(clue.direction, cell) for clue in clues for cell in clue.cells}
        headings = {clue.direction: clue.heading for clue in clues}
        are_slots = {clue.cells for clue in clues} <= {(), *grid.slots}
        for slot in grid.slots if are_slots or self.numbering is None else ():
            direction = grid.get_direction(slot)
            if slot[0] in labels and (direction, slot[0]) not in covered:
                clues.append(
                    Clue(labels[slot[0]], direction, "", slot, heading=headings.get(direction, ""))
                )
        if not all(clue.cells for clue in clues):  # keep the order of clues without an entry
            return sorted(clues, key=lambda clue: clue.direction)
        return sorted(clues, key=lambda clue: (clue.direction, clue.cells[0]))

    def get_answer(self, clue: Clue) -> str:
        """Return the letters of all entries of `clue`, with "." for each open cell."""
        cells = (self.grid.cells[cell] for line in clue.lines for cell in line)
        return "".join("." if letter == OPEN else letter for letter in cells)

    def with_credits(
        self, title: str | None, author: str | None, copyright: str | None
    ) -> Crossword:
        """Return a copy with each non-empty argument replacing the field of the same name.

        Raises:
            TypeError: An argument is neither a string nor None.
        """
        arguments = {"title": title, "author": author, "copyright": copyright}
        for name, text in arguments.items():
            check_type(name, text, str | None, "text")
        return replace(
            self,
            title=title or self.title,
            author=author or self.author,
            copyright=copyright or self.copyright,
        )

    def format_clue(self, clue: Clue) -> str:
        """Return the text of `clue`, followed by its enumeration if enumerations are enabled."""
        has_enumeration = clue.text and clue.enumeration and self.extra.get("showenumerations")
        if not has_enumeration or TRAILING_ENUMERATION.search(clue.text[-MAX_ENUMERATION_LENGTH:]):
            return clue.text
        return append_text(clue.text, f" ({clue.enumeration})")


def get_default_labels(grid: Grid) -> dict[int, str]:
    return {cell: str(number) for cell, number in grid.numbers.items()}


def parse_cell_value(value: str, dialect: Dialect) -> str:
    """Convert a file's cell `value` to a grid cell. Anything but one letter is a rebus: [$]."""
    value = dialect.normalize_cells(value)
    value = dialect.letter_rules.digraphs.get(value, value)
    if "[" in value or "]" in value or not value.isprintable():
        raise InputError(f"a cell cannot hold {quote_input(value)}")
    return value if is_letter(value) else f"[{value}]"


def format_cell_value(letter: str) -> str:
    """Convert a grid cell to its displayed value: a rebus without brackets, or IJ for Ĳ."""
    return letter[1:-1] if letter.startswith("[") else {"Ĳ": "IJ", "ĳ": "ij"}.get(letter, letter)
