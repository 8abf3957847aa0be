"""PDF and SVG writers: select the pages and assign them to output files."""

import logging
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import ClassVar

from cpfill.errors import InputError
from cpfill.formats.picture.page import PAPERS, Page, TextElement
from cpfill.formats.picture.pdf import render_pdf
from cpfill.formats.picture.submission import SubmissionTypesetter
from cpfill.formats.picture.svg import render_svg
from cpfill.formats.picture.typeface import Typeface
from cpfill.formats.picture.typesetter import Typesetter
from cpfill.formats.print_options import PrintOptions
from cpfill.formats.writer import PuzzleAnswerPair, SheetWriter

log = logging.getLogger(__name__)


class PictureWriter(SheetWriter):
    """Base of the PDF and SVG writers."""

    embeds_font: ClassVar[bool]

    def __init__(self, options: PrintOptions) -> None:
        self.options, self.paper = options, PAPERS[options.paper]

    @cached_property
    def typeface(self) -> Typeface:
        return Typeface(self.options.font, embedded=self.embeds_font)

    def check_characters(self, letters: Collection[str], texts: Iterable[str]) -> None:
        for text in (*sorted(letters), *texts):
            self.typeface.check_glyphs(text)

    def typeset_documents(self, versions: Sequence[PuzzleAnswerPair]) -> list[list[Page]]:
        """Return the pages of each puzzle, then of each answer, as selected by `show`."""
        show, typesetter = self.options.show, Typesetter(self.typeface, self.options)
        puzzles, answers = [], []
        for number, (puzzle, answer) in enumerate(versions, 1):
            for clue in puzzle.clues if show != "answer" else ():
                self.typeface.check_glyphs(clue.text, f"the clue for {clue.entry_name},")
            if self.options.layout == "submission":
                puzzles.append(
                    SubmissionTypesetter(self.typeface, self.options).typeset_submission(puzzle)
                )
                continue
            version = number if self.options.versions else None
            has_answer = answer.grid.letters and not answer.lengths
            if show == "answer" and not has_answer:
                raise InputError("there is no answer to show: solve the puzzle first")
            if show != "answer":
                puzzles.append(typesetter.typeset_puzzle(puzzle, version))
            if show != "puzzle" and has_answer:
                answers.append(typesetter.typeset_answer(answer, version))
        elements = (
            element for document in puzzles + answers for page in document for element in page
        )
        self.check_characters(
            (), (element.text for element in elements if isinstance(element, TextElement))
        )
        return puzzles + answers


class PdfWriter(PictureWriter):
    embeds_font = supports_versions = True

    def render_files(self, versions: Sequence[PuzzleAnswerPair]) -> list[bytes]:
        pages = [page for document in self.typeset_documents(versions) for page in document]
        return [render_pdf(pages, self.paper, self.typeface, versions[0].puzzle.title)]


class SvgWriter(PictureWriter):
    embeds_font = False

    def __init__(self, options: PrintOptions) -> None:
        super().__init__(options)
        self.extra_file_tags = (
            ("answer",) if (options.show, options.layout) == ("both", "standard") else ()
        )

    def render_files(self, versions: Sequence[PuzzleAnswerPair]) -> list[bytes]:
        title = versions[0].puzzle.title
        return [
            render_svg(document, self.paper, self.typeface, title)
            for document in self.typeset_documents(versions)
        ]
