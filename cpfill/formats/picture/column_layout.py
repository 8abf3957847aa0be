"""Multi-column layout of clue and word lists, with overflow onto additional pages."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cpfill.formats.picture.page import GAP, LEADING, MARGIN, Page, Paper, TextElement
from cpfill.formats.picture.typeface import Typeface, normalize_for_print
from cpfill.formats.sheet import ListItem, ListSection

MAX_TWO_COLUMN_CLUES = 30  # more clues use three columns
WRAPPED_COLUMN_COUNT = 3  # the first is beside the grid, and the others are below it
MAX_SINGLE_COLUMN_LINES = 8  # a list of up to this many lines is not split
MAX_COLUMN_COUNT = 6  # for word lists


class LayoutRow(NamedTuple):
    """One printed line, with coordinates relative to its column's left edge and its own top."""

    texts: list[TextElement]
    height: float
    may_start_column: bool


class ColumnLayout:
    """Column layout at one font `size`, starting at y = `top` on the first page."""

    def __init__(self, typeface: Typeface, paper: Paper, size: float, top: float) -> None:
        self.typeface, self.paper, self.size = typeface, paper, size
        self.pages: list[Page] = [[]]
        self.top = top

    def add_sections(self, sections: list[ListSection], inset: float = 0) -> None:
        """Lay out `sections` in columns, below the existing content.

        A non-zero `inset` is the height left free for the grid above all columns but the first.
        """
        column_count = WRAPPED_COLUMN_COUNT if inset else self._choose_column_count(sections)
        insets = [0, *[inset] * (column_count - 1)]
        column_step = (self.paper.text_width + GAP) / column_count
        groups = [list(self._iter_rows(section, column_step - GAP)) for section in sections]
        columns = self._distribute_rows(groups, insets, self.paper.bottom - self.top)
        top = self.top
        for index, column in enumerate(columns):
            if index and index % column_count == 0:
                self.pages.append([])
                top = self.top = MARGIN
            x, y = MARGIN + index % column_count * column_step, top
            y += insets[index] if index < column_count else 0
            for row in column:
                self.pages[-1] += [text._replace(x=x + text.x, y=y + text.y) for text in row.texts]
                y += row.height
            self.top = max(self.top, y + GAP / 4)

    def add_inline_list(self, heading: str, phrases: list[str]) -> None:
        """Lay out `phrases` in full-width lines, breaking only between phrases."""
        lines: list[str] = []
        for phrase in phrases:
            longer = f"{lines[-1]} · {phrase}" if lines else ""
            if lines and self.typeface.measure_width(longer, self.size) <= self.paper.text_width:
                lines[-1] = longer
            else:
                lines.append(phrase)
        self.add_sections([ListSection(heading, [ListItem("", line) for line in lines])])

    def _choose_column_count(self, sections: list[ListSection]) -> int:
        items = [item for section in sections for item in section.items]
        if any(item.label for item in items):
            return 2 if len(items) <= MAX_TWO_COLUMN_CLUES else 3
        if len(sections) == 1 and len(items) <= MAX_SINGLE_COLUMN_LINES:
            return 1
        texts = [item.text for item in items] + [section.heading for section in sections]
        max_text_width = max(
            (self.typeface.measure_width(text, self.size) for text in texts), default=0
        )
        return max(
            1, min(MAX_COLUMN_COUNT, int(self.paper.text_width // (max_text_width + 2 * GAP)))
        )

    def _iter_rows(self, section: ListSection, max_width: float) -> Iterator[LayoutRow]:
        size = self.size
        for text in self.typeface.wrap_text(section.heading, size + 1, max_width, bold=True):
            yield LayoutRow([TextElement(0, size * 1.6, text, size + 1, True)], size * 2.1, True)
        labels = [normalize_for_print(item.label) for item in section.items]
        max_text_width = max(
            self.typeface.measure_width(label, size, bold=True) for label in labels
        )
        indent = min(max_text_width + size / 2, max_width / 2) if max_text_width else 0
        for number, (label, item) in enumerate(zip(labels, section.items, strict=True)):
            lines = self.typeface.wrap_styled_text(item.text, size, max_width - indent)
            for index, (text, italics) in enumerate(lines):
                texts = [TextElement(indent, size, text, size, italics=italics)]
                if label and index == 0:
                    texts.insert(0, TextElement(indent - size / 2, size, label, size, True, "end"))
                height = size * LEADING + (size / 5 if index == len(lines) - 1 else 0)
                yield LayoutRow(texts, height, may_start_column=index == 0 and number > 0)

    def _distribute_rows(
        self, groups: list[list[LayoutRow]], insets: list[float], height: float
    ) -> list[list[LayoutRow]]:
        """Use one section per column if they fit, else balanced columns, else full pages."""
        column_count = len(insets)
        heights = [sum(row.height for row in group) for group in groups]
        are_short = len(groups) < column_count and all(
            len(group) <= MAX_SINGLE_COLUMN_LINES for group in groups
        )
        if (len(groups) == column_count or are_short) and max(heights) <= height - max(insets):
            return groups
        rows = [row for group in groups for row in group]
        balanced_height = sum(heights + insets) / column_count
        while balanced_height < height:
            columns = self._fill_columns(rows, [balanced_height - inset for inset in insets])
            if len(columns) <= column_count:
                return columns
            balanced_height += GAP / 2
        return self._fill_columns(rows, [height - inset for inset in insets])

    def _fill_columns(
        self, rows: Sequence[LayoutRow], heights: Sequence[float]
    ) -> list[list[LayoutRow]]:
        """Fill columns of `heights`, then full-page columns. Split only oversized clues."""
        columns: list[list[LayoutRow]] = [[]]
        used_height, page_height = 0.0, self.paper.bottom - MARGIN
        for row in rows:
            columns[-1].append(row)
            used_height += row.height
            while used_height > (
                heights[len(columns) - 1] if len(columns) <= len(heights) else page_height
            ):
                column = columns[-1]
                start = max(
                    (
                        index
                        for index, column_row in enumerate(column)
                        if column_row.may_start_column
                    ),
                    default=0,
                )
                if start == 0 and len(columns) > len(heights):
                    start = len(column) - 1
                columns[-1:] = [column[:start], column[start:]]
                used_height = sum(column_row.height for column_row in columns[-1])
        return columns
