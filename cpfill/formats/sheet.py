"""The text around an unsolved grid, which pictures and web pages share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cpfill.formats.crossword import CREDIT_FIELDS, Clue, Crossword
from cpfill.formats.languages import Headings, get_language, strip_accents
from cpfill.formats.markup import HtmlText
from cpfill.puzzle.formatting import tallied
from cpfill.puzzle.letters import count_cells, normalize_phrase

MAX_LABEL_LENGTH = 8  # of a label such as "12, 3" that replaces a clue number
HIGHLIGHT_COLOUR = "#d9d9d9"
# `make` stores this note so that a puzzle can be reproduced. It is not meant for the solver.
GENERATOR_NOTE = re.compile(r"One solution, with the words of .*\. Seed -?\d+\.")


class ListItem(NamedTuple):
    label: str  # a clue's number; a word has none
    text: str
    clue: Clue | None = None


class ListSection(NamedTuple):
    heading: str
    items: list[ListItem]


class Sheet(NamedTuple):
    """The content of a puzzle's page, with `headings` in the page's language."""

    crossword: Crossword
    headings: Headings

    @property
    def is_fill_in(self) -> bool:
        crossword = self.crossword
        return bool(crossword.words) and not (crossword.has_clues or crossword.lengths)

    @property
    def credits(self) -> str:
        details = map(self.get_detail_text, CREDIT_FIELDS)
        return " · ".join(filter(None, [self.crossword.author, *details, self.crossword.copyright]))

    @property
    def notes(self) -> list[str]:
        """The paragraphs above the grid: the introduction, the instructions and the notes."""
        notes = self.crossword.notes
        paragraphs = [
            self.get_detail_text("intro"),
            self.headings.blackout_rules if self.crossword.lengths else "",
            self.headings.fill_in_rules if self.is_fill_in else "",
            GENERATOR_NOTE.sub("", notes).strip() if self.crossword.lengths else notes,
        ]
        return list(filter(None, paragraphs))

    @property
    def word_bank(self) -> list[str]:
        """The words to list above the clues or lengths. A fill-in has `list_sections` instead."""
        return [] if self.is_fill_in else self._sort_words()

    def get_detail_text(self, name: str) -> str:
        return HtmlText.from_html(str(self.crossword.extra.get(name) or ""))

    def get_cell_labels(self, is_answer: bool = False) -> Mapping[int, str]:
        crossword = self.crossword
        hides_blocks = crossword.diagramless and not is_answer
        return {} if hides_blocks or crossword.lengths or self.is_fill_in else crossword.labels

    def list_sections(self) -> list[ListSection]:
        """Return the lengths in ascending order, the clues, or the words grouped by length."""
        if self.crossword.lengths:
            return [self._build_length_section()]
        if self.crossword.has_clues:
            return self._build_clue_sections()
        return list(self._iter_word_sections())

    def _sort_words(self) -> list[str]:
        return sorted(self.crossword.words, key=lambda word: (strip_accents(word), word))

    def _build_length_section(self) -> ListSection:
        items = []
        for length, count in sorted(Counter(self.crossword.lengths).items()):
            text = f"{self.headings.letters.format(length)} × {count}"
            if self.headings == get_language("en").headings:
                text = f"{tallied(count, 'word')} of {tallied(length, 'letter')}"
            items.append(ListItem("", text))
        return ListSection(self.headings.lengths, items)

    def _iter_word_sections(self) -> Iterator[ListSection]:
        by_length = defaultdict(list)
        for phrase in self._sort_words():
            by_length[count_cells(normalize_phrase(phrase) or phrase)].append(ListItem("", phrase))
        for length, items in sorted(by_length.items()):
            are_numbers = all(item.text.isdigit() for item in items)
            heading = self.headings.digits if are_numbers else self.headings.letters
            yield ListSection(heading.format(length), items)

    def _build_clue_sections(self) -> list[ListSection]:
        crossword, lists = self.crossword, defaultdict(list)
        for clue in crossword.list_printed_clues(self.headings):
            label, text = str(clue.extra.get("label") or clue.number), crossword.format_clue(clue)
            max_length = max(MAX_LABEL_LENGTH, len(clue.number))
            if not label.startswith(clue.number) or len(label) > max_length:
                label, text = clue.number, f"[{label}] {text}"
            if not text and crossword.words:
                text = f"({self.headings.word_bank})"
            heading = clue.heading or getattr(self.headings, clue.direction)
            lists[heading].append(ListItem(label, text, clue))
        return [ListSection(heading, items) for heading, items in lists.items()]


def get_drawn_area(crossword: Crossword) -> tuple[range, range]:
    """Return the rows and the columns of the bounding box of the cells that are not voids."""
    grid = crossword.grid
    cells = set(range(len(grid.cells))) - crossword.voids
    rows, columns = zip(*(divmod(cell, grid.width) for cell in cells or [0]), strict=True)
    return range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1)


def get_cell_colour(crossword: Crossword, cell: int) -> str | None:
    """Return the shading of `cell` as "#rrggbb", or None if it has none."""
    style = crossword.styles.get(cell, {})
    if colour := re.fullmatch("#?([0-9a-fA-F]{6})", str(style.get("color"))):
        return f"#{colour[1]}"
    return HIGHLIGHT_COLOUR if style.get("highlight") or style.get("color") else None
