"""Render pages as PDF with reportlab."""

import io
from collections.abc import Sequence

lazy from reportlab.pdfgen.canvas import Canvas

from cpfill.formats.picture.page import (
    BLACK,
    Circle,
    Page,
    Paper,
    Rectangle,
    Square,
    TextElement,
)
from cpfill.formats.picture.typeface import (
    Typeface,
    iter_font_runs,
    measure_text,
    normalize_for_print,
)

ITALIC_SKEW = 0.2  # for a font without an italic face
ANCHOR_OFFSETS = {"start": 0, "middle": 0.5, "end": 1}  # as fractions of the text width


def render_pdf(pages: Sequence[Page], paper: Paper, typeface: Typeface, title: str) -> bytes:
    file = io.BytesIO()
    size, font = (paper.width, paper.height), typeface.regular.fontName
    canvas = Canvas(file, size, invariant=True, initialFontName=font)
    canvas.setTitle(normalize_for_print(title) or "Crossword")
    canvas.setCreator("cpfill")
    canvas.setAuthor("")
    canvas.setSubject("")
    for page in pages:
        canvas.setLineCap(2)  # square ends, so that bars meet at corners
        for shape in page:
            if isinstance(shape, TextElement):
                canvas.setFillColor(BLACK)
                _draw_text(canvas, shape._replace(y=paper.height - shape.y), typeface)
                continue
            if isinstance(shape, Rectangle):
                canvas.setFillColor(shape.fill)
                area = shape.x, paper.height - shape.y, shape.width, -shape.height
                canvas.rect(*area, stroke=0, fill=1)
                continue
            canvas.setLineWidth(shape.stroke_width)
            if isinstance(shape, Square):
                canvas.setFillColor(shape.fill)
                canvas.rect(shape.x, paper.height - shape.y, shape.side, -shape.side, fill=1)
            elif isinstance(shape, Circle):
                canvas.circle(shape.x, paper.height - shape.y, shape.radius)
            else:
                canvas.line(shape.x1, paper.height - shape.y1, shape.x2, paper.height - shape.y2)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def _draw_text(canvas: Canvas, shape: TextElement, typeface: Typeface) -> None:
    upright = typeface.get_font(shape.bold)
    x = shape.x - ANCHOR_OFFSETS[shape.anchor] * measure_text(shape.text, upright, shape.size)
    for styled_run, italic in shape.iter_runs() if shape.italics else [(shape.text, False)]:
        skew = ITALIC_SKEW if italic and not typeface.italic else 0
        for run, font in iter_font_runs(styled_run, (italic and typeface.italic) or upright):
            text = canvas.beginText()
            text.setFont(font.fontName, shape.size)
            text.setTextTransform(1, 0, skew, 1, x, shape.y)
            text.textOut(run)
            # reportlab maps a glyph to 16 bits, so a copied emoji would become another character.
            actual_text = f"/ActualText <feff{run.encode('utf-16-be').hex()}>"
            canvas.addLiteral(f"/Span <<{actual_text if max(run) > '\uffff' else ''} >> BDC")
            canvas.drawText(text)
            canvas.addLiteral("EMC")
            x += font.stringWidth(run, shape.size)
