"""Glyphs for the symbols and emoji that the main font lacks, from the Noto fonts.

reportlab embeds only TrueType outlines, and most of these fonts have PostScript outlines. So each
glyph is converted on demand, into a TrueType font of its own.
"""

import io
from functools import cache
from importlib.resources import files

import pymupdf_fonts
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

# In order of preference. FiraGO completes a custom font.
FALLBACK_FONTS = ("figo", "symbol1", "symbol2", "emoji", "math", "music")


@cache
def _load_font(name: str) -> TTFont:
    if name == "emoji":
        return TTFont(io.BytesIO((files("manimgx_fonts") / "NotoEmoji[wght].ttf").read_bytes()))
    return TTFont(io.BytesIO(pymupdf_fonts.myfont(name)))


def build_fallback_font(character: str) -> bytes | None:
    """Return a TrueType font that has only `character`, or None if no fallback font has it."""
    code = ord(character)
    source = next(
        (font for font in map(_load_font, FALLBACK_FONTS) if code in font.getBestCmap()), None
    )
    if source is None:
        return None
    name, glyphs = source.getBestCmap()[code], source.getGlyphSet()
    outline, pen = DecomposingRecordingPen(glyphs), TTGlyphPen(None)
    glyphs[name].draw(outline)
    outline.replay(Cu2QuPen(pen, max_err=1))
    builder = FontBuilder(source["head"].unitsPerEm)
    builder.updateHead(created=0, modified=0)  # for reproducible files
    builder.setupGlyphOrder([".notdef", "symbol"])
    builder.setupCharacterMap({code: "symbol"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "symbol": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (0, 0), "symbol": source["hmtx"][name]})
    builder.setupHorizontalHeader()
    builder.setupNameTable({"familyName": "Fallback", "psName": f"Fallback-{code:X}"})
    builder.setupPost()
    builder.save(file := io.BytesIO())
    return file.getvalue()
