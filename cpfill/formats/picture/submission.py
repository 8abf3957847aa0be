"""Page layout for submitting a crossword to an editor.

The first page has the author's details and the numbered answer grid. The clues follow, double
spaced, with the answers in a right-hand column. Across and Down each start a new page.
"""

import logging
from itertools import groupby, zip_longest

from cpfill.errors import InputError
from cpfill.formats.crossword import Clue, Crossword
from cpfill.formats.picture.grid_figure import GridFigure
from cpfill.formats.picture.page import GAP, LEADING, MARGIN, Page, TextElement
from cpfill.formats.picture.typeface import normalize_for_print
from cpfill.formats.picture.typesetter import NOTE_SIZE, TITLE_SIZE, Typesetter
from cpfill.formats.sheet import Sheet
from cpfill.puzzle.formatting import format_list

log = logging.getLogger(__name__)

FONT_SIZE = 12
LINE_HEIGHT = 2 * FONT_SIZE  # double spacing
MAX_CELL_SIZE = 34
MAX_ANSWER_WIDTH_RATIO = 0.4  # of the text width; a longer answer wraps


class SubmissionTypesetter(Typesetter):
    def typeset_submission(self, crossword: Crossword) -> list[Page]:
        grid, clues = crossword.grid, crossword.list_all_clues(self.page_text)
        if crossword.lengths or not all(map(grid.is_complete, grid.slots)):
            raise InputError(t"`layout` submission needs a filled crossword")
        if not crossword.author:
            log.warning("a submission needs its author's name and address: give `author`")
        if unclued := [clue.entry_name for clue in clues if not clue.text]:
            log.warning("the submission has no clue for %s", format_list(unclued))
        pages = self._build_grid_pages(crossword)
        answers = [crossword.get_answer(clue) for clue in clues]
        max_answer_width = max(
            (self.typeface.measure_width(answer, FONT_SIZE) for answer in answers), default=0
        )
        answer_width = min(max_answer_width + 1, self.paper.text_width * MAX_ANSWER_WIDTH_RATIO)
        for direction, group in groupby(clues, lambda clue: clue.direction):
            section = list(group)
            heading = section[0].heading or getattr(self.page_text, direction)
            pages += self._build_clue_pages(crossword, heading, section, answer_width)
        name = crossword.author.partition("\n")[0]
        header = " · ".join(filter(None, [name, crossword.title]))
        header = self.typeface.wrap_text(header, NOTE_SIZE, self.paper.text_width - 3 * GAP)[0]
        for number, page in enumerate(pages[1:], 2):
            page.append(TextElement(MARGIN, MARGIN, header, NOTE_SIZE))
            right = MARGIN + self.paper.text_width
            page.append(
                TextElement(right, MARGIN, f"{number}/{len(pages)}", NOTE_SIZE, anchor="end")
            )
        return pages

    def _build_grid_pages(self, crossword: Crossword) -> list[Page]:
        pages, top = self._typeset_paragraphs(
            [
                (crossword.author, FONT_SIZE, False),
                (crossword.copyright, NOTE_SIZE, False),
                (crossword.title, TITLE_SIZE, True),
                (crossword.notes, NOTE_SIZE, False),
            ]
        )
        figure = GridFigure(
            Sheet(crossword, self.page_text), self.typeface, self.paper, is_answer=True
        )
        pages[-1] += figure.iter_elements(top, figure.fit_cell_size(MAX_CELL_SIZE, top))
        return pages

    def _build_clue_pages(
        self, crossword: Crossword, heading: str, clues: list[Clue], answer_width: float
    ) -> list[Page]:
        numbers = [normalize_for_print(clue.number) for clue in clues]
        number_end = MARGIN + max(
            self.typeface.measure_width(number, FONT_SIZE, True) for number in numbers
        )
        clue_x, answer_x = number_end + GAP / 2, MARGIN + self.paper.text_width - answer_width
        top = MARGIN + LINE_HEIGHT * LEADING
        pages: list[Page] = [
            [TextElement(MARGIN, top, normalize_for_print(heading).upper(), FONT_SIZE, True)]
        ]
        y = top + LINE_HEIGHT
        for number, clue in zip(numbers, clues, strict=True):
            lines = self.typeface.wrap_styled_text(
                crossword.format_clue(clue), FONT_SIZE, answer_x - GAP - clue_x
            )
            answer = self.typeface.wrap_text(crossword.get_answer(clue), FONT_SIZE, answer_width)
            rows = list(zip_longest(lines, answer))
            for index, (line, letters) in enumerate(rows):
                # A clue is split between pages only if it is taller than one.
                last_y = (
                    y + LINE_HEIGHT * (len(rows) - 1) if index == 0 and y > top + LINE_HEIGHT else y
                )
                if last_y > self.paper.bottom:
                    pages.append([])
                    y = top
                if index == 0:
                    pages[-1].append(TextElement(number_end, y, number, FONT_SIZE, True, "end"))
                if line:
                    pages[-1].append(
                        TextElement(clue_x, y, line.text, FONT_SIZE, italics=line.italics)
                    )
                if letters:
                    pages[-1].append(TextElement(answer_x, y, letters, FONT_SIZE))
                y += LINE_HEIGHT
        return pages
