"""Letter handling. A letter is the content of one cell.

It is one grapheme cluster (A, Ñ, Ж, a digit), or a rebus such as [HEART]. Words and cells are
stored in upper case and NFC, so equal letters are equal strings.
"""

import re
import unicodedata
from collections.abc import Container, Iterator, Sequence

lazy import regex

# Characters that are removed from a phrase: spaces, hyphens, dashes, apostrophes and periods.
# One that is alone in brackets, as in 3[.]5, is the content of a cell.
SEPARATOR_PATTERN = re.compile(r"[\s\-\u2010-\u2015'\u2018\u2019\u02bc.](?:(?<!\[[.-])|(?!\]))")
# A decimal point, or a minus sign that starts a number. Removing it would change the number.
NUMBER_SIGN = re.compile(r"(?<![^\W\d])(?<!\.)\.(?=\d)|(?<!\S)[-−–](?=\.?\d)")
HYPHEN_PATTERN = re.compile(r"(?<!\[)[\-\u2010-\u2015]")
APOSTROPHE_PATTERN = re.compile(r"['\u2018\u2019\u02bc]")


def to_upper_case(text: str) -> str:
    """Convert `text` to NFC upper case without changing its cell count: ß becomes ẞ, not SS."""
    if text.isascii():
        return text.upper()
    text = unicodedata.normalize("NFC", text).replace("ß", "ẞ")
    upper_text = text.upper()
    if len(upper_text) != len(text):
        upper_text = "".join(char.upper() if len(char.upper()) == 1 else char for char in text)
    return unicodedata.normalize("NFC", upper_text)


def split_into_cells(text: str) -> Sequence[str]:
    """Split a word or a row into the contents of its cells."""
    if text.isalnum() or (text.isascii() and "[" not in text):
        return text
    cells: list[str] = regex.findall(r"\[[^\[\]]+\]|\X", text)
    return cells


def is_letter(cell: str) -> bool:
    """Return whether `cell` is one valid letter or rebus."""
    if len(cell) > 2 and cell[0] == "[" and cell[-1] == "]":
        return cell.isprintable()
    return cell[:1].isalnum() and cell.isprintable() and len(split_into_cells(cell)) == 1


def normalize_phrase(phrase: str) -> str | None:
    """Return the grid form of `phrase` (PAPERTRAIL for "paper trail"), or None if it is invalid."""
    word = to_upper_case(SEPARATOR_PATTERN.sub("", phrase))
    return (
        word if word.isalnum() or (word and all(map(is_letter, split_into_cells(word)))) else None
    )


def enclose_number_signs(phrase: str) -> str:
    """Give each decimal point and minus sign a cell: "-3.5" becomes "[-]3[.]5"."""
    return NUMBER_SIGN.sub(lambda sign: "[.]" if sign[0] == "." else "[-]", phrase)


def format_enumeration(phrase: str) -> str:
    """Format the word lengths: "3,5" for ICE CREAM, "1-3" for X-RAY, "1'4" for O'NEIL."""

    def format_part(part: str) -> str:
        pieces = filter(None, map(normalize_phrase, APOSTROPHE_PATTERN.split(part)))
        return "'".join(str(count_cells(piece)) for piece in pieces)

    words = (map(format_part, HYPHEN_PATTERN.split(word)) for word in phrase.split())
    return ",".join(filter(None, ("-".join(filter(None, parts)) for parts in words)))


def count_cells(word: str) -> int:
    return len(split_into_cells(word))


def iter_slices(length: int, min_length: int) -> Iterator[slice]:
    """Yield every slice of at least `min_length` items of a sequence of `length` items."""
    for start in range(length):
        for stop in range(start + min_length, length + 1):
            yield slice(start, stop)


def expand_rebuses(word: str) -> str:
    """Remove the rebus brackets from `word`: SWEET[HEART] becomes SWEETHEART."""
    return word.replace("[", "").replace("]", "")


def get_listed_form(entry: str, words: Container[str]) -> str:
    """Return `entry` if it is in `words`, and otherwise `entry` with its rebuses expanded."""
    return entry if entry in words else expand_rebuses(entry)
