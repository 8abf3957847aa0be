"""Standard page layout: a heading, the grid, and the clues or words below it.

The layout uses the largest cell and font sizes that fit one page. If the clues do not fit below a
daily-size grid, they wrap around it. At the minimum legible sizes, the clues move to a second page
and a very large grid is split into tiles.
"""

import logging
from collections.abc import Iterator

from cpfill.formats.crossword import Crossword
from cpfill.formats.languages import get_language
from cpfill.formats.picture.column_layout import WRAPPED_COLUMN_COUNT, ColumnLayout
from cpfill.formats.picture.grid_figure import GridFigure
from cpfill.formats.picture.page import GAP, LEADING, MARGIN, PAPERS, Page, Segment, TextElement
from cpfill.formats.picture.typeface import Typeface
from cpfill.formats.print_options import PrintOptions
from cpfill.formats.sheet import Sheet

log = logging.getLogger(__name__)

TITLE_SIZE, NOTE_SIZE, NAME_SIZE = 18, 10, 11  # font sizes in points
# (cell size, clue font size) in points, from largest to the smallest legible.
SCALES = ((40, 12), (34, 11), (30, 11), (27, 10), (24, 10), (22, 10), (20, 10))
# The same for clues that wrap around a grid of up to MAX_WRAPPED_SIDE cells a side.
WRAPPED_SCALES = ((22, 10), (20, 10), (22, 9), (20, 9), (20, 8), (17, 8))
MAX_WRAPPED_SIDE = 16
# The maximum cell size, and the font sizes to try, when the clues are on a second page.
TWO_PAGE_CELL_SIZE, TWO_PAGE_FONT_SIZES = 34, (12, 11, 10)
GRID_GAP = GAP * 0.75  # between the grid and the lists below it
MIN_CELL_SIZE = 13  # 4.6 mm, which holds a number of three digits
TILED_CELL_SIZE = 18  # points, for a grid that spans several pages


class Typesetter:
    """Lays out the puzzle or answer pages of a crossword."""

    def __init__(self, typeface: Typeface, options: PrintOptions) -> None:
        self.typeface, self.paper = typeface, PAPERS[options.paper]
        self.page_text = get_language(options.language).headings

    def typeset_puzzle(self, crossword: Crossword, version: int | None = None) -> list[Page]:
        """Lay out the puzzle. Later pages repeat the title, which identifies the version."""
        title = self._format_title(crossword, version)
        pages = self._build_puzzle_pages(Sheet(crossword, self.page_text), title)
        for page in pages[1:] if title else ():
            first_line, *_ = self.typeface.wrap_text(title, NOTE_SIZE, self.paper.text_width)
            page.append(TextElement(MARGIN, MARGIN - NOTE_SIZE / 2, first_line, NOTE_SIZE))
        return pages

    def _build_puzzle_pages(self, sheet: Sheet, title: str) -> list[Page]:
        pages, top = self._typeset_heading(sheet, title, sheet.notes, sheet.crossword.is_worksheet)
        figure = GridFigure(sheet, self.typeface, self.paper, is_answer=False)
        if figure.fit_cell_size(MIN_CELL_SIZE, top) < MIN_CELL_SIZE:
            return self._typeset_tiles(sheet, figure, pages, top)
        if page := next(self._iter_single_pages(sheet, figure, top), None):
            pages[-1] += page
            return pages
        cell_size = figure.fit_cell_size(TWO_PAGE_CELL_SIZE, top)
        pages[-1] += figure.iter_elements(top, cell_size)
        for size in TWO_PAGE_FONT_SIZES:
            if len(second_page := self._typeset_lists(sheet, size, MARGIN)) == 1:
                return pages + second_page
        list_pages = self._typeset_lists(sheet, size, top + cell_size * figure.height + GRID_GAP)
        pages[-1] += list_pages[0]
        return pages + list_pages[1:]

    def _iter_single_pages(self, sheet: Sheet, figure: GridFigure, top: float) -> Iterator[Page]:
        """Yield the layouts of the grid and the lists that fit one page, the most legible first."""
        for max_cell_size, size in SCALES:
            cell_size = figure.fit_cell_size(max_cell_size, top)
            pages = self._typeset_lists(sheet, size, top + cell_size * figure.height + GRID_GAP)
            if len(pages) == 1:
                yield [*figure.iter_elements(top, cell_size), *pages[0]]
        if max(figure.height, figure.width) > MAX_WRAPPED_SIDE:
            return
        indent = (self.paper.text_width + GAP) / WRAPPED_COLUMN_COUNT
        for max_cell_size, size in WRAPPED_SCALES:
            cell_size = min(max_cell_size, (self.paper.text_width - indent) / figure.width)
            columns = self._start_columns(sheet, size, top)
            grid_top, inset = columns.top, cell_size * figure.height + GRID_GAP
            columns.add_sections(sheet.list_sections(), inset)
            if len(columns.pages) == 1 and grid_top + inset <= self.paper.bottom:
                yield [*figure.iter_elements(grid_top, cell_size, indent), *columns.pages[0]]

    def typeset_answer(self, crossword: Crossword, version: int | None = None) -> list[Page]:
        title, answer = self._format_title(crossword, version), self.page_text.answer
        title = f"{title}: {self.page_text.answer_after_title}" if title else answer
        sheet = Sheet(crossword, self.page_text)
        notes = [sheet.get_detail_text("explanation")]
        pages, top = self._typeset_heading(sheet, title, notes, False)
        figure = GridFigure(sheet, self.typeface, self.paper, is_answer=True)
        pages[-1] += figure.iter_elements(top, figure.fit_cell_size(SCALES[0][0], top))
        return pages

    def _format_title(self, crossword: Crossword, version: int | None) -> str:
        label = "" if version is None else f"{self.page_text.version} {version}"
        return " · ".join(filter(None, [crossword.title, label]))

    def _typeset_tiles(
        self, sheet: Sheet, figure: GridFigure, pages: list[Page], top: float
    ) -> list[Page]:
        """Lay out one grid tile per page, labelled "row-column", followed by the lists."""
        top += 2 * NOTE_SIZE
        tiles = figure.split_into_tiles(TILED_CELL_SIZE, top)
        log.warning("the grid is too large for one page, so it is printed in %d parts", len(tiles))
        for index, ((row, column), tile) in enumerate(tiles.items()):
            pages += [[]] if index else []
            pages[-1].append(
                TextElement(MARGIN, top - NOTE_SIZE, f"{row + 1}-{column + 1}", NOTE_SIZE)
            )
            pages[-1] += tile.iter_elements(top, TILED_CELL_SIZE)
        return pages + [page for page in self._typeset_lists(sheet, NOTE_SIZE, MARGIN) if page]

    def _typeset_heading(
        self, sheet: Sheet, title: str, notes: list[str], has_name_line: bool
    ) -> tuple[list[Page], float]:
        """Return the heading's pages, and the y coordinate for the grid on the last one."""
        paragraphs = [(title, TITLE_SIZE, True)]
        paragraphs += [(text, NOTE_SIZE, False) for text in (sheet.credits, *notes)]
        return self._typeset_paragraphs(paragraphs, has_name_line)

    def _typeset_paragraphs(
        self, paragraphs: list[tuple[str, int, bool]], has_name_line: bool = False
    ) -> tuple[list[Page], float]:
        """Lay out (text, size, bold) `paragraphs`. Return the pages and the next y coordinate."""
        pages: list[Page] = [list(self._iter_name_line()) if has_name_line else []]
        y: float = MARGIN + (NAME_SIZE + GAP if has_name_line else 0)
        for text, size, bold in paragraphs:
            for line, italics in (
                self.typeface.wrap_styled_text(text, size, self.paper.text_width, bold)
                if text
                else ()
            ):
                if y + size > self.paper.bottom:
                    pages.append([])
                    y = MARGIN
                pages[-1].append(TextElement(MARGIN, y + size, line, size, bold, italics=italics))
                y += size * LEADING
            y += NOTE_SIZE / 2 if text else 0
        return ([*pages, []], MARGIN) if y > self.paper.bottom / 2 else (pages, y + GAP / 2)

    def _iter_name_line(self) -> Iterator[TextElement | Segment]:
        y, text_width = MARGIN + NAME_SIZE, self.paper.text_width
        for word, start, end in [(self.page_text.name, 0, 0.62), (self.page_text.date, 0.66, 1)]:
            left = MARGIN + start * text_width
            yield TextElement(left, y, f"{word}:", NAME_SIZE)
            left += self.typeface.measure_width(f"{word}: ", NAME_SIZE)
            yield Segment(left, y + 1, MARGIN + end * text_width, y + 1, 0.5)

    def _start_columns(self, sheet: Sheet, size: float, top: float) -> ColumnLayout:
        """Return a layout at `top` that contains only the word bank, if there is one."""
        columns = ColumnLayout(self.typeface, self.paper, size, top)
        if words := sheet.word_bank:
            columns.add_inline_list(self.page_text.word_bank, words)
        return columns

    def _typeset_lists(self, sheet: Sheet, size: float, top: float) -> list[Page]:
        columns = self._start_columns(sheet, size, top)
        if sections := sheet.list_sections():
            columns.add_sections(sections)
        return columns.pages
