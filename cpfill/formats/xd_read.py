"""Read .xd files: version 3, and the draft of version 4 (github.com/century-arcade/xdformat).

A file does not state its version, and the two disagree on "." in the grid and on the backslash.
`XdReader._parse_grid` and `XdReader.__init__` hold the rules that tell them apart.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator

from cpfill.errors import InputError
from cpfill.formats.crossword import CREDIT_FIELDS, Clue, Crossword, parse_cell_value
from cpfill.formats.features import create_multiple_answers_error
from cpfill.formats.marks import apply_marks, pop_mark_headers
from cpfill.formats.markup import HtmlText, to_html
from cpfill.formats.source import Dialect, quote_input
from cpfill.formats.xd_markup import LITERAL, format_xd_markup, parse_xd_markup
from cpfill.formats.xd_sections import HEADING, parse_clue_records, parse_headers, split_sections
from cpfill.puzzle.formatting import format_list
from cpfill.puzzle.grid import BLOCK, OPEN, Grid, Line, check_size

log = logging.getLogger(__name__)

BLOCK_CHARACTERS, VOID_CHARACTERS, OPEN_CHARACTER = "#■", "_＿", "?"
TEXT_FIELDS = ("title", "author", "copyright")
# ipuz fields that have headers of the same names
HEADER_FIELDS = (*CREDIT_FIELDS, "intro", "explanation")
EXTENSION_PREFIX = "xd:"  # of the ipuz fields for other headers and clue metadata
HTML_KEY = "Html"  # clue metadata: the clue's HTML, if .xd markup cannot reproduce it
WORD_BREAK_HEADER = "splitcharacter"
REBUS = re.compile(r"(?<![^\s,])(\S)=([^\s,]+)")
ALTERNATIVES = re.compile(r"[^/|][/|][^/|]")  # in a rebus value, such as A/O
CIRCLE, SHADED = "background: circle", "background: shaded"
BAR_TOP, BAR_LEFT = "bar-top: true", "bar-left: true"
STYLE_RULE = re.compile(r"([^{}]*+)\{([^{}]*+)\}")


def parse_xd(text: str, dialect: Dialect) -> Crossword:
    reader = XdReader(text, dialect)
    marks = pop_mark_headers(reader.headers)
    return apply_marks(reader.build_crossword(), marks)


def get_slots_by_reference(grid: Grid) -> dict[str, Line]:
    """Return the slots of `grid` by clue reference, such as "A1"."""
    return {
        f"{grid.get_direction(slot)[0].upper()}{grid.numbers[slot[0]]}": slot for slot in grid.slots
    }


class XdReader:
    """Builds a Crossword from the sections of one file."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        self.dialect, self.has_headings = dialect, bool(HEADING.search(text))
        self.sections = split_sections(text)
        if not (rows := self.sections["grid"]):
            raise InputError(
                "not valid .xd: there is no grid; put '## Grid' before it, or else headers such "
                "as 'Title: Pets' and two empty lines"
            )
        self.height, self.width = len(rows), len(rows[0][1])
        check_size(self.height, self.width)
        self.characters = self._parse_layer("grid")
        self.headers = parse_headers(self.sections["metadata"])
        self.records = parse_clue_records(self.sections["clues"])
        self.rebuses: dict[str, set[str]] = defaultdict(set)
        for key, value in REBUS.findall(self.headers.pop("rebus", "")):
            self.rebuses[key].add(value)
        self.values = [min(self.rebuses.get(key, key)) for key in self.characters]
        # Puzzmo's mark between the words of an answer
        self.word_break = self.headers.get(WORD_BREAK_HEADER, "" if "|" in self.values else "|")
        self.styled_cells = self._parse_design()
        self.grid = self._parse_grid()
        self._check_single_answers()
        has_dot_blocks = (".", BLOCK) in zip(self.characters, self.grid.cells, strict=True)
        has_literal = any(re.search(LITERAL, record.text) for record in self.records.values())
        self.version = 4 if self.has_headings or has_dot_blocks or has_literal else 3

    def _parse_layer(self, name: str, start: int = 0) -> str:
        """Return one character per cell, from the lines of section `name` from index `start`."""
        rows = self.sections[name][start:]
        for number, row in rows:
            if len(row) != self.width or " " in row:
                raise InputError(
                    f"not valid .xd: {quote_input(row)} is not a row of {self.width} cells",
                    line=number,
                )
        if len(rows) not in (0, self.height):
            raise InputError(
                f"not valid .xd: the {name} section must have {self.height} rows, got {len(rows)}",
                line=rows[0][0],
            )
        return "".join(row for _, row in rows)

    def _check_single_answers(self) -> None:
        """Raise InputError for the first cell that has multiple answers."""
        answers = " ".join(record.answer for record in self.records.values())
        keys_in_slots = {self.characters[cell] for slot in self.grid.slots for cell in slot}
        # A value such as AC/DC is one answer unless the clues' answers spell it otherwise.
        ambiguous_keys = {
            key
            for key, (value, *others) in self.rebuses.items()
            if others
            or (ALTERNATIVES.search(value) and key in keys_in_slots and value not in answers)
        }
        if any("alt" in map(str.lower, record.metadata) for record in self.records.values()):
            ambiguous_keys |= {"*"} - self.rebuses.keys()  # Puzzmo's notation before version 4
        for cell, character in enumerate(self.characters):
            if character in ambiguous_keys:
                raise create_multiple_answers_error(cell, self.width)

    def _parse_design(self) -> dict[str, set[int]]:
        """Return the cells that have each style property, such as CIRCLE."""
        lines = [line for _, line in self.sections["design"]]
        start = max((index for index, line in enumerate(lines, 1) if line[-1] in "}>"), default=0)
        properties: dict[str, set[str]] = defaultdict(set)
        rules = re.sub("</?style>", "", " ".join(lines[:start]))
        for rule in filter(None, map(STYLE_RULE.fullmatch, re.split(r"(?<=\})", rules))):
            body = re.sub(r"""'[^']*'|"[^"]*"|\s""", "", rule[2]).lower().replace(":", ": ")
            for selector in rule[1].split(","):
                properties[selector.strip()].update(filter(None, body.split(";")))
        styled_cells = defaultdict(set)
        for cell, character in enumerate(self._parse_layer("design", start)):
            for name in properties[character]:
                styled_cells[name].add(cell)
        if unknown := sorted(styled_cells.keys() - {CIRCLE, SHADED, BAR_TOP, BAR_LEFT}):
            log.warning("skipped the .xd styles %s", format_list(map(quote_input, unknown)))
        # Version 3 marks cells by lowercase, unless the whole grid is typed in lowercase.
        special = self.headers.pop("special", "").lower()
        styled_cells[SHADED if special == "shaded" else CIRCLE].update(
            cell
            for cell, character in enumerate(self.characters)
            if character.islower()
            and (special or not (character in self.rebuses or self.characters.islower()))
        )
        return styled_cells

    def _parse_grid(self) -> Grid:
        """Return the grid, in which "." is an open cell (version 3) or a block (version 4).

        The first of these decides: the dialect, the lengths of the clues' answers, the presence of
        another block or open cell character, and the absence of headings.
        """
        open_grid, block_grid = self._build_grid(OPEN), self._build_grid(BLOCK)
        evidence = (
            ("." in (self.dialect.open or "")) - ("." in (self.dialect.block or "")),
            self._count_fitting_clues(open_grid) - self._count_fitting_clues(block_grid),
            (BLOCK in open_grid.cells) - (OPEN in block_grid.cells),
            open_grid == block_grid or not self.has_headings or not open_grid.letters,
        )
        if not any(evidence):
            raise InputError(
                t"no answer shows whether '.' in this .xd grid is a block or an open cell: "
                t"give `block` '.' or `open` '.'"
            )
        return open_grid if next(filter(None, evidence)) > 0 else block_grid

    def _build_grid(self, dot: str) -> Grid:
        reserved = dict.fromkeys(BLOCK_CHARACTERS + VOID_CHARACTERS, BLOCK) | {".": dot}
        reserved |= dict.fromkeys({OPEN_CHARACTER} - self.rebuses.keys(), OPEN)
        cells = tuple(
            reserved.get(character) or parse_cell_value(value, self.dialect)
            for character, value in zip(self.characters, self.values, strict=True)
        )
        width = self.width
        bars = {(cell - width, cell) for cell in self.styled_cells[BAR_TOP] if cell >= width}
        bars |= {(cell - 1, cell) for cell in self.styled_cells[BAR_LEFT] if cell % width}
        return Grid(self.height, width, cells, frozenset(bars))

    def _count_fitting_clues(self, grid: Grid) -> int:
        """Count 1 per clue that has a slot in `grid`, plus 1 if its answer has that length."""
        return sum(
            1 + (len(record.answer.replace(self.word_break, "")) == len(self._get_text(slot)))
            for reference, slot in get_slots_by_reference(grid).items()
            if (record := self.records.get(reference))
        )

    def _get_text(self, slot: Line) -> str:
        return "".join(self.values[cell] for cell in slot)

    def build_crossword(self) -> Crossword:
        clues = tuple(sorted(self._iter_clues(), key=lambda clue: clue.direction))
        if any(clue.enumeration for clue in clues):
            self.headers[WORD_BREAK_HEADER] = self.word_break
        headers = {
            name: parse_xd_markup(value, 4) if self.version == 4 else value
            for name, value in self.headers.items()
            if value and (name, value) != ("creator", "cpfill")
        }
        section = "\n".join(line for _, line in self.sections["notes"]).strip()
        notes = "\n".join(filter(None, [headers.pop("notes", ""), section]))
        return Crossword(
            self.grid,
            title=headers.pop("title", ""),
            author=headers.pop("author", ""),
            copyright=headers.pop("copyright", ""),
            notes=notes or headers.pop("description", ""),
            clues=clues,
            circles=frozenset(self.styled_cells[CIRCLE]),
            styles={cell: {"highlight": True} for cell in self.styled_cells[SHADED]},
            voids=frozenset(
                cell
                for cell, character in enumerate(self.characters)
                if character in VOID_CHARACTERS
            ),
            given_cells=frozenset(
                cell
                for cell, character in enumerate(self._parse_layer("start"))
                if character not in ".#_?" and self.grid.cells[cell] not in (BLOCK, OPEN)
            ),
            extra={
                name if name in HEADER_FIELDS else EXTENSION_PREFIX + name: (
                    str(value) if name == "url" else to_html(value)
                )
                for name, value in headers.items()
            },
        )

    def _iter_clues(self) -> Iterator[Clue]:
        slots = get_slots_by_reference(self.grid)
        for reference, record in self.records.items():
            if not (slot := slots.get(reference)):
                raise InputError(
                    f"the clue {quote_input(reference)} matches no entry of the grid",
                    line=record.line_number,
                )
            text = HtmlText.from_html(record.metadata.pop(HTML_KEY, ""))
            if format_xd_markup(text) != record.text:  # absent, or stale after an edit
                is_placeholder = (self.version, record.text) == (3, "[XXX]")
                text = parse_xd_markup("" if is_placeholder else record.text, self.version)
            extra = {EXTENSION_PREFIX + key: value for key, value in record.metadata.items()}
            words = record.answer.split(self.word_break) if self.word_break else []
            # An enumeration counts cells, which differ from characters in an entry with a rebus.
            if len(words) > 1 and all(words) and len("".join(words)) == len(slot):
                extra["enumeration"] = ",".join(str(len(word)) for word in words)
            clue = Clue(reference[1:], self.grid.get_direction(slot), text, slot, extra=extra)
            answer, entry = (
                re.sub(r"\W", "", word).casefold() for word in (record.answer, self._get_text(slot))
            )
            if answer and answer != entry and self.grid.is_complete(slot):
                log.warning(
                    "%s is %s in the grid, which is used, but %s in its clue line",
                    *(clue.entry_name, self.grid.get_text(slot), quote_input(record.answer)),
                )
            yield clue
