"""Read and write Across Lite .puz files with puzpy.

The format stores one byte per cell, a table of rebus values, and one clue per slot, in the order
of `Grid.slots`.
"""

import re
import struct
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import puz

from cpfill.errors import InputError
from cpfill.formats.crossword import PUZ_FIELD, Clue, Crossword, format_cell_value, parse_cell_value
from cpfill.formats.features import IPUZ_ONLY_FEATURES
from cpfill.formats.marks import apply_marks, format_mark_headers, pop_mark_headers
from cpfill.formats.markup import replace_control_characters
from cpfill.formats.source import Dialect
from cpfill.formats.writer import Writer
from cpfill.puzzle.grid import BLOCK, OPEN, Grid, Line, check_size

BLOCK_CHARACTERS = ".:"
OPEN_CHARACTERS = "-? "
PLACEHOLDER = "X"  # solution byte of a rebus or unknown cell
MAX_REBUS_COUNT = 99  # the table's keys have two digits
REBUS_SECTIONS = (puz.Extensions.Rebus, puz.Extensions.RebusSolutions, puz.Extensions.RebusFill)
MARKS_SECTION = b"CPFL"  # UTF-8 lines of the form "header: value"
MAX_SECTION_BYTES = 2**16 - 1
TEXT_FIELDS = ("title", "author", "copyright", "notes")
TEXT_TAGS = ("TITLE", "AUTHOR", "COPYRIGHT", "SIZE", "GRID", "REBUS", "ACROSS", "DOWN", "NOTEPAD")
# puzpy reads old files as Latin-1, whose control characters are Windows-1252's punctuation.
LATIN1_TO_CP1252 = {code: bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)}


def parse_puz(data: bytes, dialect: Dialect) -> Crossword:
    if puz.ACROSSDOWN not in data:
        raise InputError("not a valid .puz file: the ACROSS&DOWN signature is missing")
    try:
        return _to_crossword(puz.load(data), dialect)
    except InputError:
        raise
    except puz.PuzzleFormatError, ValueError, LookupError, struct.error:  # puzpy raises all four
        raise InputError("not a valid .puz file: it is corrupt or truncated") from None


def parse_puz_text(text: str, dialect: Dialect) -> Crossword:
    """Parse Across Lite text. puzpy gets only the grid: it takes any line in <> for a tag."""
    sections = _split_sections(text)
    rows = " ".join(sections["GRID"]).split()
    size = re.fullmatch(r"\s*(\d{1,9})\s*x\s*(\d{1,9})\s*", " ".join(sections["SIZE"]), re.I)
    if not size or not rows:
        raise InputError("Across Lite text needs a <SIZE>, such as 15x15, and a <GRID>")
    width, height = int(size[1]), int(size[2])
    check_size(height, width)
    if len(rows) != height or any(len(row) != width for row in rows):
        raise InputError(f"the <GRID> must be {width} wide and {height} high, to match <SIZE>")
    lines = ["<ACROSS PUZZLE>", "<SIZE>", f"{width}x{height}", "<GRID>", *rows, "<REBUS>"]
    try:
        crossword = _to_crossword(puz.load_text("\n".join(lines + sections["REBUS"])), dialect)
    except InputError:
        raise
    except puz.PuzzleFormatError, ValueError, LookupError:
        raise InputError("not valid Across Lite text: a section is malformed") from None
    clue_texts: dict[Line, str] = {}
    for direction in ("across", "down"):
        texts = list(filter(None, sections[direction.upper()]))
        slots = [clue.cells for clue in crossword.clues if clue.direction == direction]
        if len(texts) not in (0, len(slots)):
            raise InputError(
                f"the file has {len(texts)} {direction} clues for {len(slots)} entries"
            )
        clue_texts.update(zip(slots, texts, strict=False))
    title, author, copyright, notes = (
        "\n".join(sections[tag]).strip() for tag in ("TITLE", "AUTHOR", "COPYRIGHT", "NOTEPAD")
    )
    clues = tuple(replace(clue, text=clue_texts.get(clue.cells, "")) for clue in crossword.clues)
    return replace(
        crossword, title=title, author=author, copyright=copyright, notes=notes, clues=clues
    )


def _split_sections(text: str) -> dict[str, list[str]]:
    """Return the lines of each section in TEXT_TAGS.

    A section starts at its first uppercase tag, or else at its first tag in another case. Any other
    line is text, such as the clue "<sigh>" or "<down>".
    """
    lines = [line.strip() for line in text.splitlines()]
    uppercase_lines = [line.upper() for line in lines]
    tags_by_index = {
        (lines if f"<{tag}>" in lines else uppercase_lines).index(f"<{tag}>"): tag
        for tag in TEXT_TAGS
        if f"<{tag}>" in uppercase_lines
    }
    sections: dict[str, list[str]] = {tag: [] for tag in TEXT_TAGS}
    for start, end in pairwise([*sorted(tags_by_index), len(lines)]):
        sections[tags_by_index[start]] = lines[start + 1 : end]
    return sections


def _to_crossword(file: puz.Puzzle, dialect: Dialect) -> Crossword:
    if file.is_solution_locked():
        raise InputError("the solution is locked: unlock it with its key, and save the file again")
    grid = Grid(file.height, file.width, tuple(_iter_cells(file, dialect)))
    if file.clues and len(file.clues) != len(grid.slots):
        raise InputError(f"the file has {len(file.clues)} clues for {len(grid.slots)} entries")
    circles = file.markup().get_markup_squares(puz.GridMarkup.Circled)
    mark_lines = file.extensions.pop(MARKS_SECTION, b"").decode().splitlines()
    marks = pop_mark_headers(dict(line.split(": ", 1) for line in mark_lines))
    unused_sections = dict(_iter_unused_sections(file))
    crossword = Crossword(
        grid,
        **{name: getattr(file, name).translate(LATIN1_TO_CP1252) for name in TEXT_FIELDS},
        clues=tuple(
            Clue(
                str(grid.numbers[slot[0]]),
                grid.get_direction(slot),
                text.translate(LATIN1_TO_CP1252),
                slot,
            )
            for slot, text in zip(grid.slots, file.clues, strict=False)
        ),
        circles=frozenset(cell for cell in circles if cell < len(grid.cells)),
        progress=dict(_iter_progress(file, grid)),
        diagramless=file.puzzletype == puz.PuzzleType.Diagramless,
        extra={PUZ_FIELD: unused_sections} if unused_sections else {},
    )
    return apply_marks(crossword, marks)


def _iter_unused_sections(file: puz.Puzzle) -> Iterator[tuple[str, str]]:
    """Yield (name, hex data) for the timer, non-circle cell flags and third-party sections."""
    for name, data in file.extensions.items():
        if name == puz.Extensions.Markup:
            data = bytes(flags & ~int(puz.GridMarkup.Circled) for flags in data)
            if not any(data):
                continue
        if name not in REBUS_SECTIONS:
            yield name.decode("latin-1"), data.hex()


def _restore_sections(file: puz.Puzzle, crossword: Crossword) -> None:
    try:
        for name, hex_data in crossword.extra.get(PUZ_FIELD, {}).items():
            code, data = name.encode("latin-1"), bytes.fromhex(hex_data)
            has_valid_size = code != puz.Extensions.Markup or len(data) == len(crossword.grid.cells)
            if (
                has_valid_size
                and len(code) == 4
                and len(data) <= MAX_SECTION_BYTES
                and code not in REBUS_SECTIONS
            ):
                file.extensions[code] = data
    except AttributeError, TypeError, ValueError:
        raise InputError(f"the field {PUZ_FIELD} is malformed: remove it from the file") from None


def _write_marks(file: puz.Puzzle, crossword: Crossword) -> None:
    headers = format_mark_headers(crossword)
    data = "\n".join(f"{name}: {text}" for name, text in headers.items()).encode()
    if len(data) > MAX_SECTION_BYTES:
        raise InputError(
            f".puz holds at most {MAX_SECTION_BYTES} bytes of locks and banned words, "
            f"got {len(data)}: write .ipuz instead"
        )
    if data:
        file.extensions[MARKS_SECTION] = data


def _iter_cells(file: puz.Puzzle, dialect: Dialect) -> Iterator[str]:
    has_solution = file.solution_state != puz.SolutionState.NotProvided
    for cell, character in enumerate(file.solution):
        if character in BLOCK_CHARACTERS:
            yield BLOCK
        elif has_solution and (rebus := file.rebus().get_rebus_solution(cell)):
            yield parse_cell_value(rebus.translate(LATIN1_TO_CP1252), dialect)
        else:
            is_letter = has_solution and character not in OPEN_CHARACTERS
            yield (
                parse_cell_value(character.translate(LATIN1_TO_CP1252), dialect)
                if is_letter
                else OPEN
            )


def _iter_progress(file: puz.Puzzle, grid: Grid) -> Iterator[tuple[int, str]]:
    for cell, character in enumerate(file.fill[: len(grid.cells)]):
        if (
            grid.cells[cell] != BLOCK
            and character not in BLOCK_CHARACTERS + OPEN_CHARACTERS
            and character.isprintable()
        ):
            yield cell, file.rebus().get_rebus_fill(cell) or character


class PuzWriter(Writer):
    unsupported_features = ("bars", *IPUZ_ONLY_FEATURES, "lengths", "words", "wildcards")
    unused_cells = "blocks"

    def find_lost_features(self, crossword: Crossword) -> list[str]:
        """Also report multi-byte `progress` values, which only a rebus cell can store."""
        progress_values = (
            text
            for cell, text in crossword.progress.items()
            if not _is_rebus(crossword.grid.cells[cell])
        )
        lost = {
            "clues": not crossword.has_slot_per_clue,
            "progress": any(_to_cell_byte(text) != text for text in progress_values),
        }
        return super().find_lost_features(crossword) + [
            name for name, is_lost in lost.items() if is_lost
        ]

    def check_characters(self, letters: Collection[str], texts: Iterable[str]) -> None:
        rebuses = [letter for letter in letters if _is_rebus(letter)]
        unsupported = [
            letter for letter in letters if not letter.isascii() and letter not in rebuses
        ]
        if unsupported := sorted(unsupported + [rebus for rebus in rebuses if ";" in rebus]):
            raise InputError(
                f"a .puz cell cannot hold {', '.join(unsupported[:5])}: write .ipuz instead"
            )
        if len(rebuses) > MAX_REBUS_COUNT:
            raise InputError(
                f".puz supports at most {MAX_REBUS_COUNT} distinct rebuses, got {len(rebuses)}: "
                "write .ipuz instead"
            )

    def to_bytes(self, crossword: Crossword) -> bytes:
        grid = replace(crossword.grid, bars=frozenset())
        clue_by_slot = {
            clue.cells: crossword.format_clue(clue)
            for clue in crossword.list_printed_clues()
            if clue.text
        }
        clues = [clue_by_slot.get(slot, "") for slot in grid.slots]
        texts = [getattr(crossword, name) for name in TEXT_FIELDS]
        # Version 2.0 is UTF-8, but old programs read only the Latin-1 of earlier versions.
        values = [*map(format_cell_value, grid.letters), *crossword.progress.values()]
        is_latin = max("".join([*texts, *clues, *values]), default="") <= "\xff"
        file = puz.Puzzle("1.3" if is_latin else "2.0")
        file.title, file.author, file.copyright, file.notes = map(replace_control_characters, texts)
        file.clues = list(map(replace_control_characters, clues))
        file.height, file.width = grid.height, grid.width
        _restore_sections(file, crossword)
        _write_marks(file, crossword)
        if crossword.diagramless:
            file.puzzletype = puz.PuzzleType.Diagramless
        if not grid.letters:
            file.solution_state = puz.SolutionState.NotProvided
        reserved = {BLOCK: file.blacksquare(), OPEN: "-" if grid.letters else PLACEHOLDER}
        file.solution = "".join(
            reserved.get(letter) or _encode_cell(file, cell, format_cell_value(letter))
            for cell, letter in enumerate(grid.cells)
        )
        fill = [reserved[BLOCK] if letter == BLOCK else "-" for letter in grid.cells]
        for cell, text in crossword.progress.items():
            fill[cell] = _to_cell_byte(text)
            file.rebus().set_rebus_fill(
                cell, "" if text == fill[cell] else replace_control_characters(text)
            )
        file.fill = "".join(fill)
        file.markup().set_markup_squares(sorted(crossword.circles), puz.GridMarkup.Circled)
        return bytes(file.tobytes())


def _is_rebus(letter: str) -> bool:
    return format_cell_value(letter) != letter


def _encode_cell(file: puz.Puzzle, cell: int, value: str) -> str:
    """Return the solution byte for `value`, adding `value` to the rebus table if they differ."""
    if _to_cell_byte(value) != value:
        file.rebus().add_rebus_squares(cell, value)
    return _to_cell_byte(value)


def _to_cell_byte(value: str) -> str:
    first = value[0]
    return (
        first
        if "!" <= first <= "~" and first not in BLOCK_CHARACTERS + OPEN_CHARACTERS
        else PLACEHOLDER
    )
