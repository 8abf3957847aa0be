"""Write version 4 of .xd, in the notation that readers of version 3 also accept.

Blocks are "#" and open cells are "?", because the versions disagree on ".".
"""

import re
import string
from collections.abc import Collection, Iterable, Iterator
from itertools import batched, chain, count, islice

from cpfill.errors import InputError
from cpfill.formats.crossword import Clue, Crossword, format_cell_value
from cpfill.formats.dates import IPUZ_DATE, XD_DATE, convert_date
from cpfill.formats.marks import format_mark_headers
from cpfill.formats.markup import HtmlText, has_markup, replace_control_characters, to_html
from cpfill.formats.writer import Writer
from cpfill.formats.xd_markup import format_xd_markup, parse_xd_markup
from cpfill.formats.xd_read import (
    ALTERNATIVES,
    BAR_LEFT,
    BAR_TOP,
    CIRCLE,
    EXTENSION_PREFIX,
    HEADER_FIELDS,
    HTML_KEY,
    OPEN_CHARACTER,
    SHADED,
    TEXT_FIELDS,
    WORD_BREAK_HEADER,
    get_slots_by_reference,
)
from cpfill.formats.xd_sections import COMMENT_START, HEADING
from cpfill.puzzle.grid import BLOCK, OPEN

EXTENSION_FIELD = re.compile(rf"{EXTENSION_PREFIX}[A-Za-z][\w-]*")
EXTENSION_HEADER = re.compile(rf"{EXTENSION_PREFIX}\w[\w .-]*")
TRAILING_SPACE = re.compile(r"[^\S\n]\n")
FIRST_SYMBOL_KEY = 0x2776  # ❶, the first rebus key after the ASCII ones


class XdWriter(Writer):
    unsupported_features = (
        *("numbering", "diagramless", "givens", "styles", "hints", "progress"),
        *("lengths", "words", "wildcards"),
    )

    def find_lost_features(self, crossword: Crossword) -> list[str]:
        """Also require one clue per slot, and shading to have no colour and no circle."""
        lines = [clue.cells for clue in crossword.clues if clue.text]
        lost = {
            "clues": len(set(lines).intersection(crossword.grid.slots)) < len(lines),
            "shading": any(
                style.get("color") or (style.get("highlight") and cell in crossword.circles)
                for cell, style in crossword.styles.items()
            ),
        }
        return super().find_lost_features(crossword) + [
            name for name, is_lost in lost.items() if is_lost
        ]

    def find_warning_features(self, crossword: Crossword) -> list[str]:
        return ["markup"] if has_markup(crossword.notes) else []

    def check_characters(self, letters: Collection[str], texts: Iterable[str]) -> None:
        for letter in sorted(letters):
            if re.search(r"[\s,]", letter) or ALTERNATIVES.search(format_cell_value(letter)):
                raise InputError(f"an .xd cell cannot hold {letter}: write .ipuz instead")

    def to_bytes(self, crossword: Crossword) -> bytes:
        rows, rebuses = _encode_grid(crossword)
        headers = {name: getattr(crossword, name) for name in TEXT_FIELDS}
        for name, value in crossword.extra.items():
            if name in HEADER_FIELDS or EXTENSION_HEADER.fullmatch(name):
                text = HtmlText.from_html(str(value or ""))
                headers.setdefault(name.removeprefix(EXTENSION_PREFIX).lower(), text)
        headers["date"] = convert_date(headers.get("date", ""), IPUZ_DATE, XD_DATE)
        notes = replace_control_characters(crossword.notes).strip()
        if any(pattern.search(notes) for pattern in (HEADING, COMMENT_START, TRAILING_SPACE)):
            # A section would not read back unchanged, and only a header has escapes.
            headers["notes"], notes = notes, ""
        values = {name: format_xd_markup(text) for name, text in headers.items()}
        values |= format_mark_headers(crossword)
        values["rebus"] = " ".join(f"{key}={value}" for key, value in rebuses.items())
        metadata = "\n".join(f"{name.title()}: {text}" for name, text in values.items() if text)
        sections = {
            "Metadata": metadata or "Creator: cpfill",  # xdformat requires a header
            "Grid": rows,
            "Clues": _format_clues(crossword),
            "Design": _format_design(crossword),
            "Notes": notes,
        }
        return "\n".join(
            f"## {name}\n\n{body}\n" for name, body in sections.items() if body
        ).encode()


def _format_rows(characters: Iterable[str], width: int) -> str:
    return "\n".join(map("".join, batched(characters, width, strict=True)))


def _encode_grid(crossword: Crossword) -> tuple[str, dict[str, str]]:
    """Return the rows of the grid, and the value of each rebus key."""
    grid, rebuses = crossword.grid, {}
    characters = {BLOCK: "#", OPEN: OPEN_CHARACTER}
    symbols = filter(str.isprintable, map(chr, count(FIRST_SYMBOL_KEY)))
    keys = (
        key
        for key in chain("123456789@$%&+", symbols)
        if key not in grid.letters and not key.islower()
    )
    for letter in dict.fromkeys(cell for cell in grid.cells if cell not in characters):
        value = format_cell_value(letter)
        # Version 3 would circle a letter that has only a lowercase form, such as ĸ.
        characters[letter] = (
            letter if len(letter) == len(value) == 1 and not letter.islower() else next(keys)
        )
        if characters[letter] != letter:
            rebuses[characters[letter]] = value
    cells = (
        "_" if cell in crossword.voids else characters[letter]
        for cell, letter in enumerate(grid.cells)
    )
    return _format_rows(cells, grid.width), rebuses


def _format_design(crossword: Crossword) -> str:
    """Return the style rules and their grid, or "" if no cell has a style."""
    grid, selectors, cells = crossword.grid, {"": "."}, []
    for cell in range(len(grid.cells)):
        style, is_circled = crossword.styles.get(cell, {}), cell in crossword.circles
        properties = {
            CIRCLE: is_circled,
            SHADED: (style.get("highlight") or style.get("color")) and not is_circled,
            BAR_TOP: (cell - grid.width, cell) in grid.bars,
            BAR_LEFT: cell % grid.width and (cell - 1, cell) in grid.bars,
        }
        body = "; ".join(name for name, is_set in properties.items() if is_set)
        cells.append(selectors.setdefault(body, string.ascii_uppercase[len(selectors) - 1]))
    rules = "".join(f"{selector} {{ {body} }}\n" for body, selector in selectors.items() if body)
    # The draft of version 4 omits <style>, but Puzzmo's released parser requires it.
    return rules and f"<style>\n{rules}</style>\n\n{_format_rows(cells, grid.width)}"


def _format_clues(crossword: Crossword) -> str:
    """Format a clue for every slot, with an empty line between the across and down clues."""
    grid, clues = crossword.grid, {clue.cells: clue for clue in crossword.list_printed_clues()}
    groups: dict[str, list[str]] = {"across": [], "down": []}
    for reference, slot in get_slots_by_reference(grid).items():
        direction = grid.get_direction(slot)
        clue = clues.get(slot) or Clue(reference[1:], direction, "", slot)
        groups[direction] += _iter_clue_lines(crossword, reference, clue)
    return "\n\n".join("\n".join(lines) for lines in groups.values() if lines)


def _insert_word_breaks(answer: str, crossword: Crossword, clue: Clue) -> str:
    """Split `answer` by its enumeration, if a header declares the character for word breaks."""
    word_break = HtmlText.from_html(
        str(crossword.extra.get(EXTENSION_PREFIX + WORD_BREAK_HEADER, ""))
    )
    lengths = [int(length) for length in re.findall(r"\d{1,3}", clue.enumeration)]
    if sum(lengths) != len(answer):
        return answer
    characters = iter(answer)
    return word_break.join("".join(islice(characters, length)) for length in lengths)


def _iter_clue_lines(crossword: Crossword, reference: str, clue: Clue) -> Iterator[str]:
    letters = (crossword.grid.cells[cell] for cell in clue.cells)
    answer = "".join(
        OPEN_CHARACTER if letter == OPEN else format_cell_value(letter) for letter in letters
    )
    answer = _insert_word_breaks(answer, crossword, clue)
    text = crossword.format_clue(clue)
    body = format_xd_markup(text)
    yield f"{reference}. {body} ~ {answer.replace('~', OPEN_CHARACTER)}"
    metadata = {
        name.removeprefix(EXTENSION_PREFIX): str(value)
        for name, value in clue.extra.items()
        if EXTENSION_FIELD.fullmatch(name)
    }
    if has_markup(text) and to_html(parse_xd_markup(body, 4)) != to_html(text):
        metadata[HTML_KEY] = to_html(text).replace("\n", "<br />")
    for key, value in metadata.items():
        yield f"{reference} ^{key}: {replace_control_characters(value).replace('\n', ' ')}"
