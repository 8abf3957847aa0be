"""Read and write clue sheets: spreadsheets with number, answer and clue columns.

Rows are matched to entries by answer as well as number, so a sheet remains valid after the grid
is revised, and a clue is never assigned to a different word.
"""

import csv
import io
import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from cpfill.errors import InputError
from cpfill.formats.crossword import Clue, Crossword
from cpfill.formats.file_types import WORKBOOK, detect_file_type
from cpfill.formats.markup import TAG, HtmlText, has_markup, to_html
from cpfill.formats.source import (
    Dialect,
    FilePath,
    decode_text,
    get_display_name,
    quote_input,
    read_bytes,
)
from cpfill.formats.writer import Writer
from cpfill.puzzle.formatting import format_list
from cpfill.puzzle.grid import OPEN
from cpfill.puzzle.letters import (
    expand_rebuses,
    format_enumeration,
    normalize_phrase,
    split_into_cells,
)
from cpfill.puzzle.style import AMERICAN, Style
lazy from cpfill.formats.wordlists.workbook import iter_workbook_rows

log = logging.getLogger(__name__)

COLUMNS = ("number", "answer", "clue")
COLUMN_ALIASES = {"no": "number", "#": "number", "entry": "answer", "word": "answer"}
SEPARATORS = ",;\t"
HEADER_SEARCH_ROWS = 20  # rows searched for the header, which may follow a title
ENTRY_NAME = re.compile(r"(\d{1,9})(?:\.0)?[\s.-]*(?:(a|d)(?:cross|own)?)?\.?", re.IGNORECASE)
# Text that a spreadsheet would evaluate as a formula, number, date or boolean. It is escaped with a
# leading apostrophe, as is text that already looks escaped.
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
NEEDS_ESCAPE = re.compile(
    rf"'*+\s*+(?:[=+\-@＝＋－＠].*|true|false|(?=.*\d)(?:[\W\d]|{MONTH}|[ap]m?|e)++)",
    re.IGNORECASE | re.DOTALL,
)

NumberedRows = list[tuple[int, list[str]]]  # line number and fields of each row


class ClueRow(NamedTuple):
    line: int
    number: str
    answer: str
    clue: str

    @property
    def label(self) -> str:
        return f"{self.number} {self.answer}".strip()


class ClueSheetWriter(Writer):
    """Clue sheet writer. It reports no losses, because a sheet does not replace the puzzle file."""

    unsupported_features = warning_features = ()

    def to_bytes(self, crossword: Crossword) -> bytes:
        file = io.StringIO()
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for clue in _list_entry_clues(crossword):
            text = to_html(clue.text) if has_markup(clue.text) else clue.text
            fields = _format_phrase(crossword.get_answer(clue), clue), text
            escaped = (f"'{field}" if NEEDS_ESCAPE.fullmatch(field) else field for field in fields)
            number = clue.number if clue.number.isdigit() else ""
            writer.writerow([number + clue.direction[0].upper() if number else "", *escaped])
        # Excel detects UTF-8 only from a byte-order mark.
        return file.getvalue().encode("utf-8-sig", "replace")


def _list_entry_clues(crossword: Crossword) -> list[Clue]:
    """Return one clue, possibly empty, per entry. A linked clue covers its continuations."""
    continuations = {line for clue in crossword.clues for line in clue.continued}
    clued_entries = {clue.cells for clue in crossword.clues}
    return [
        clue
        for clue in crossword.list_all_clues()
        if clue.cells and clue.cells not in continuations - clued_entries
    ]


def _format_phrase(answer: str, clue: Clue) -> str:
    """Return `answer` with the spaces and hyphens specified by the enumeration of `clue`."""
    enumeration, letters = str(clue.extra.get("enumeration", "")), iter(split_into_cells(answer))
    if not re.fullmatch(r"\d{1,3}([, '-]\d{1,3})+", enumeration):
        return answer
    phrase = re.sub(
        r"\d+", lambda match: "".join(islice(letters, int(match[0]))), enumeration.replace(",", " ")
    )
    return phrase if normalize_phrase(phrase) == answer else answer


def apply_clue_sheet(crossword: Crossword, path: FilePath, dialect: Dialect) -> Crossword:
    """Return `crossword` with the clues of the sheet at `path`. An empty clue changes nothing."""
    source, clues = get_display_name(path), _list_entry_clues(crossword)
    answers = {clue.cells: _normalize_answer(crossword.get_answer(clue), dialect) for clue in clues}
    row_by_entry: dict[tuple[int, ...], ClueRow] = {}
    unmatched = []
    for row in _iter_clue_rows(_read_rows(path, dialect), source):
        name, word = ENTRY_NAME.fullmatch(row.number), _normalize_answer(row.answer, dialect)
        number_matches = [clue for clue in clues if name and _matches_entry_name(clue, name)]
        answer_matches = [clue for clue in clues if word and answers[clue.cells] == word]
        candidates = (
            [clue for clue in answer_matches if clue in number_matches]
            or answer_matches
            or number_matches
        )
        is_unfinished = not word or "." in row.answer.rstrip(".")  # matched by number
        if not (answer_matches or is_unfinished) and (name or not row.number):
            unmatched += [row.label] if row.clue else []
        elif len(candidates) != 1:
            match_description = "more than one entry" if candidates else "no entry"
            message = (
                f"{quote_input(row.label)} matches {match_description}: "
                "use a number and direction such as 17A"
            )
            raise InputError(message, source, row.line)
        elif (first_row := row_by_entry.setdefault(candidates[0].cells, row)).clue != row.clue:
            raise InputError(
                f"this entry has a different clue on line {first_row.line}", source, row.line
            )
    if not row_by_entry:
        raise InputError("no row of this clue sheet matches an entry of the puzzle", source)
    if unmatched:
        log.warning(
            "%s: skipped rows whose answer is not in the grid: %s", source, format_list(unmatched)
        )
    return _apply_rows(crossword, clues, row_by_entry)


def _apply_rows(
    crossword: Crossword, clues: list[Clue], rows: dict[tuple[int, ...], ClueRow]
) -> Crossword:
    """Apply `rows` to `clues`. Enable enumerations for a British grid or a multi-word answer."""
    is_british = Style.infer_from_grid(crossword.grid) != AMERICAN
    show_enumerations, updated_clues = (
        is_british or bool(crossword.extra.get("showenumerations")),
        [],
    )
    for clue in clues:
        row = rows.get(clue.cells, ClueRow(0, "", "", ""))
        if row.clue and row.clue not in (clue.text.strip(), to_html(clue.text).strip()):
            clue = replace(
                clue, text=HtmlText.from_html(row.clue) if TAG.search(row.clue) else row.clue
            )
        answer = crossword.get_answer(clue)
        enumeration = format_enumeration(row.answer) if "." not in answer else ""
        if enumeration and not enumeration.isdigit() and row.answer != _format_phrase(answer, clue):
            clue, show_enumerations = (
                replace(clue, extra={**clue.extra, "enumeration": enumeration}),
                True,
            )
        elif is_british:
            clue = replace(
                clue, extra={"enumeration": str(len(split_into_cells(answer))), **clue.extra}
            )
        updated_clues.append(clue)
    if unclued := [clue.entry_name for clue in updated_clues if not clue.text]:
        log.warning("entries without a clue (%d): %s", len(unclued), format_list(unclued))
    extra = {**crossword.extra, "showenumerations": True} if show_enumerations else crossword.extra
    unplaced = [clue for clue in crossword.clues if not clue.cells]
    return replace(crossword, clues=(*updated_clues, *unplaced), extra=extra)


def _normalize_answer(answer: str, dialect: Dialect) -> str:
    """Convert a typed `answer` to its grid spelling."""
    uppercase = dialect.normalize_words(answer)
    return normalize_phrase(expand_rebuses(uppercase.replace(OPEN, " "))) or ""


def _matches_entry_name(clue: Clue, name: re.Match[str]) -> bool:
    return clue.number == str(int(name[1])) and clue.direction.startswith((name[2] or "").lower())


def _read_rows(path: FilePath, dialect: Dialect) -> NumberedRows:
    data, source = read_bytes(path), get_display_name(path)
    if (file_type := detect_file_type(data, source)) == WORKBOOK:
        return list(iter_workbook_rows(data, source))
    if file_type:
        raise InputError(f"this is {file_type}, but a clue sheet is .csv, .xlsx or .ods", source)
    text = re.sub(r'(?m)" +$', '"', decode_text(data, dialect, source)[0])
    first_separators = [
        match[1] for match in re.finditer(rf"(?m)^[^{SEPARATORS}\n]*([{SEPARATORS}])", text)
    ]
    separator = max(SEPARATORS, key=first_separators.count)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for fields in reader:
            rows.append((line, fields))
            line = reader.line_num + 1
    except csv.Error:
        message = 'misplaced quotation mark on this line: write "Jaws" as """Jaws"""'
        raise InputError(message, source, line) from None
    return rows


def _iter_clue_rows(rows: NumberedRows, source: str) -> Iterator[ClueRow]:
    """Map columns by the header row, or as number, answer, clue if there is no header."""
    names, body = list(COLUMNS), rows
    for index, (_, fields) in enumerate(rows[:HEADER_SEARCH_ROWS]):
        header = [field.strip(" .:\xa0").lower().removesuffix("s") for field in fields]
        header = [COLUMN_ALIASES.get(name, name) for name in header]
        if len(set(header).intersection(COLUMNS)) > 1 and not ENTRY_NAME.fullmatch(header[0]):
            if "clue" not in header:
                raise InputError("the header has no column named clue", source, rows[index][0])
            names, body = header, rows[index + 1 :]
            break
    for line, fields in body:
        texts = [field.strip() for field in fields]
        if any(texts[len(names) :]):
            message = "this row has too many columns: put quotation marks around its clue"
            raise InputError(message, source, line)
        field_by_column = dict(zip(names, map(_unescape_field, texts), strict=False))
        row = ClueRow(line, *(field_by_column.get(name, "") for name in COLUMNS))
        if row.clue or row.answer:  # a row with neither is a title, or a heading such as Across
            yield row


def _unescape_field(field: str) -> str:
    return field[1:] if field.startswith("'") and NEEDS_ESCAPE.fullmatch(field[1:]) else field
