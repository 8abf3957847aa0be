"""Pages as lists of drawing elements, independent of the output format.

Units are points from the top left corner. Text is always written as characters, never as markup.
"""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

MARGIN = 40
GAP = 16  # between columns, and around the grid
LEADING = 1.25  # line height as a multiple of the font size
BLACK = "#000000"
WHITE = "#ffffff"


class Paper(NamedTuple):
    width: int
    height: int
    bottom: int  # maximum y of any element

    @property
    def text_width(self) -> int:
        return self.width - 2 * MARGIN


# An A4 page ends early, so that it also fits US Letter at full size.
PAPERS = {"a4": Paper(595, 842, 760), "letter": Paper(612, 792, 752)}


class Square(NamedTuple):
    x: float
    y: float
    side: float
    fill: str
    stroke_width: float


class Rectangle(NamedTuple):
    """A filled area without an outline."""

    x: float
    y: float
    width: float
    height: float
    fill: str


class Circle(NamedTuple):
    x: float
    y: float
    radius: float
    stroke_width: float


class Segment(NamedTuple):
    x1: float
    y1: float
    x2: float
    y2: float
    stroke_width: float


class TextElement(NamedTuple):
    x: float
    y: float  # of the baseline
    text: str
    size: float
    bold: bool = False
    anchor: str = "start"  # or "middle", or "end"
    italics: tuple[bool, ...] = ()  # per character, or empty; requires anchor "start"

    def iter_runs(self) -> Iterator[tuple[str, bool]]:
        """Yield (text, is_italic) for each run of equal style."""
        for italic, pairs in groupby(zip(self.text, self.italics, strict=True), itemgetter(1)):
            yield "".join(character for character, _ in pairs), italic


PageElement = Square | Rectangle | Circle | Segment | TextElement
Page = list[PageElement]
