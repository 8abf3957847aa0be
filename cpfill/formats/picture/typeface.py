"""Font loading, glyph coverage checks, text measurement and line wrapping."""

import io
import re
import struct
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import groupby
from typing import NamedTuple

import pymupdf_fonts
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFError, TTFont

from cpfill.errors import InputError
from cpfill.formats.markup import iter_italic_runs, replace_control_characters
from cpfill.formats.source import FilePath, get_display_name, quote_input, read_bytes
lazy from cpfill.formats.picture.fallback_fonts import build_fallback_font

# An SVG viewer may substitute a fallback font. The widest common one, DejaVu Sans, is wider by this
# factor.
FALLBACK_WIDTH_FACTOR = 1.15
FALLBACK_FAMILIES = "'Fira Sans', Arial, Helvetica, 'Liberation Sans', sans-serif"
# Keycap marks, variation selectors and skin tones, which need text shaping or colour.
EMOJI_MODIFIER = re.compile("[\u20e3\ufe00-\ufe0f\U0001f3fb-\U0001f3ff]")
MAX_REPORTED_CHARACTERS = 5  # per error message


def normalize_for_print(text: str) -> str:
    """Return `text` in NFC form, without control characters, format characters and modifiers."""
    text = unicodedata.normalize("NFC", EMOJI_MODIFIER.sub("", replace_control_characters(text)))
    return "".join(character for character in text if unicodedata.category(character) != "Cf")


@cache
def _register_font(data: bytes) -> TTFont:
    font = TTFont(f"cpfill-{hash(data)}", io.BytesIO(data))
    pdfmetrics.registerFont(font)
    return font


@cache
def _load_builtin_font(name: str) -> TTFont:
    return _register_font(pymupdf_fonts.myfont(name))


@cache
def _find_font(character: str, preferred: TTFont) -> TTFont | None:
    """Return `preferred` if it has `character`, or else a fallback font that does, or None."""
    if ord(character) in preferred.face.charToGlyph:
        return preferred
    data = build_fallback_font(character)
    return _register_font(data) if data else None


def iter_font_runs(text: str, preferred: TTFont) -> Iterator[tuple[str, TTFont]]:
    """Yield (text, font) for each run of `text` that one font prints."""
    for font, run in groupby(text, lambda character: _find_font(character, preferred)):
        yield "".join(run), font or preferred


def measure_text(text: str, preferred: TTFont, size: float) -> float:
    return float(sum(font.stringWidth(run, size) for run, font in iter_font_runs(text, preferred)))


class StyledLine(NamedTuple):
    """A printed line. `italics` has a flag for each character, or nothing if none is in italics."""

    text: str
    italics: tuple[bool, ...]


class Typeface:
    """FiraGO (Latin, Greek, Cyrillic and more), or the user's TrueType file, with fallbacks."""

    def __init__(self, path: FilePath | None, embedded: bool) -> None:
        self._width_factor = 1 if embedded else FALLBACK_WIDTH_FACTOR
        self._is_builtin = path is None
        if path is None:
            self.regular, self.bold = _load_builtin_font("figo"), _load_builtin_font("figbo")
            return
        try:
            self.regular = self.bold = _register_font(read_bytes(path))
        except TTFError, struct.error, LookupError:
            message = "this is not a TrueType (.ttf) font that allows embedding"
            raise InputError(message, get_display_name(path)) from None

    @property
    def css_font_family(self) -> str:
        name = "".join(
            character
            for character in self.regular.face.familyName.ustr
            if character.isalnum() or character == " "
        )
        return f"'{name}', {FALLBACK_FAMILIES}"

    @cached_property
    def italic(self) -> TTFont | None:
        """The italic face, or None for a custom font, whose glyphs are skewed instead."""
        return _load_builtin_font("figit") if self._is_builtin else None

    def get_font(self, bold: bool) -> TTFont:
        return self.bold if bold else self.regular

    def measure_width(self, text: str, size: float, bold: bool = False) -> float:
        return measure_text(text, self.get_font(bold), size) * self._width_factor

    def check_glyphs(self, text: str, description: str = "the text") -> None:
        """Raise InputError if a character of `text` is in no font or requires text shaping."""
        characters = sorted(set("".join(normalize_for_print(text).split())))
        location = f"{description} {quote_input(text)}"
        if missing := [
            character for character in characters if not _find_font(character, self.regular)
        ]:
            raise InputError(
                t"no font has {_format_characters(missing)}, in {location}: "
                t"name a TrueType font that does with `font`"
            )
        if shaped := list(filter(_needs_shaping, characters)):
            raise InputError(
                f"cannot print {_format_characters(shaped)}, in {location}: PDF and SVG output "
                "does not support scripts that run right to left or reorder letters; "
                "write .html or .ipuz instead"
            )

    def wrap_text(self, text: str, size: float, max_width: float, bold: bool = False) -> list[str]:
        """Break `text` into lines of at most `max_width`, at spaces where possible."""
        lines = []
        space_width = self.measure_width(" ", size, bold)
        for paragraph in normalize_for_print(text).split("\n"):
            line: list[str] = []
            used_width = 0.0
            for word in paragraph.split():
                for fragment, width in self._split_long_word(word, size, max_width, bold):
                    if line and used_width + width > max_width:
                        lines.append(" ".join(line))
                        line, used_width = [], 0.0
                    line.append(fragment)
                    used_width += width + space_width
            lines.append(" ".join(line))
        return lines

    def wrap_styled_text(
        self, text: str, size: float, max_width: float, bold: bool = False
    ) -> list[StyledLine]:
        """Wrap `text` as `wrap_text` does, preserving its HTML italics."""
        runs = ((normalize_for_print(run), italic) for run, italic in iter_italic_runs(text))
        flags = (italic for run, italic in runs for character in run if not character.isspace())
        lines = []
        for line in self.wrap_text(text, size, max_width, bold):
            italics: list[bool] = []
            for character in line:  # a space inherits the preceding style
                italics.append(italics[-1] if character == " " else next(flags, False))
            lines.append(StyledLine(line, tuple(italics) if any(italics) else ()))
        return lines

    def _split_long_word(
        self, word: str, size: float, max_width: float, bold: bool
    ) -> Iterator[tuple[str, float]]:
        """Yield (fragment, width), splitting `word` only if it exceeds `max_width`."""
        start, used_width = 0, 0.0
        if (word_width := self.measure_width(word, size, bold)) <= max_width:
            yield word, word_width
            return
        for index, character in enumerate(word):
            width = self.measure_width(character, size, bold)
            if used_width + width > max_width and index > start:
                yield word[start:index], used_width
                start, used_width = index, 0.0
            used_width += width
        yield word[start:], used_width


def _needs_shaping(character: str) -> bool:
    is_right_to_left = unicodedata.bidirectional(character) in ("R", "AL")
    return is_right_to_left or unicodedata.category(character) == "Mc"


def _format_characters(characters: list[str]) -> str:
    return ", ".join(
        f"{character} (U+{ord(character):04X})"
        for character in characters[:MAX_REPORTED_CHARACTERS]
    )
