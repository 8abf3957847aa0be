"""A word list's text and format, from which its rows are parsed on demand."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from string import ascii_letters, digits
from typing import NamedTuple
lazy import csv

from cpfill.errors import InputError
from cpfill.formats.source import Dialect, quote_input
from cpfill.formats.wordlists.list_format import DELIMITERS, ListFormat
from cpfill.puzzle.letters import SEPARATOR_PATTERN
from cpfill.puzzle.words import MAX_PLACE_LIST_LINES
lazy from cpfill.formats.wordlists.ambiguities import find_ambiguities
lazy from cpfill.formats.wordlists.rows import WordRow, parse_line

MAX_BATCH_LINES = 4096  # bounds the temporary memory of a batch
MAX_SUMMARY_WORDS = 300
NO_MATCH = "(?!)"
MAX_SCORE_DIGITS = 9
MAX_QUOTED_LINES = 20  # lines that one quoted field may span
LETTER = "A-Za-zÀ-ÖØ-öø-ÿА-яЁё"  # the contents of a character class that is quicker than \w


class ScoreCache(dict[str, int]):
    """Converts score fields. A list has few distinct scores, and a lookup is quicker than `int`."""

    def __missing__(self, field: str) -> int:
        if len(field) > MAX_SCORE_DIGITS:
            raise ValueError(field)
        return self.setdefault(field, int(field))


class RowBatch(NamedTuple):
    """Consecutive rows as parallel columns. A column that the lines lack is empty."""

    words: Sequence[str]
    phrases: Sequence[str]
    scores: Sequence[int]
    clues: Sequence[str]


@dataclass(frozen=True, repr=False)
class WordTable:
    """A word list with its format. Create one with `read_word_table` or `parse_word_table`.

    Attributes:
        source: The file name for messages.
        text: The list as text. For a workbook, line n is row n with tabs between its cells.
        format: The format by which every line is parsed.
        dialect: The arguments with which the list was read.
        is_cp1252_fallback: Whether the file was assumed to be in Windows-1252.
    """

    source: str
    text: str
    format: ListFormat
    dialect: Dialect
    is_cp1252_fallback: bool = False

    @cached_property
    def rows(self) -> tuple[WordRow, ...]:
        """The rows in file order. Blank lines, comments, the title and the header have none."""
        rows = [row for row in self._iter_parts(False) if isinstance(row, WordRow)]
        ambiguities = find_ambiguities(rows, self.format, self.dialect, self.is_cp1252_fallback)
        return tuple(row._replace(ambiguity=ambiguities.get(row.line, "")) for row in rows)

    def format_summary(self) -> str:
        """Return the title, header, columns and first words that were read, one kind a line."""
        valid_rows = (
            row for row in self._iter_parts(False) if isinstance(row, WordRow) and row.word
        )
        rows = list(islice(valid_rows, MAX_SUMMARY_WORDS))
        is_used = {
            "score": any(row.score is not None for row in rows),
            "clue": any(row.clue for row in rows),
        }
        roles = ",".join(role for role in self.format.columns if is_used.get(role, True))
        words = (row.phrase + (f" [without {row.note}]" if row.note else "") for row in rows)
        details = {
            "title": self.format.title,
            "header": ", ".join(filter(None, map(str.strip, self.format.header))),
            "columns": roles.replace("score", "clue") if self.list_number_clues() else roles,
            "words": ", ".join(words) + (", ..." if any(valid_rows) else ""),
        }
        lines = (f"  {name}: {value}" for name, value in details.items() if value)
        return "\n".join([f"read {self.source}", *lines])

    def create_error(self, row: WordRow) -> InputError:
        """Return the `ambiguity` or `error` of `row` as an exception."""
        clue = f" with the clue {quote_input(row.clue)}" if row.clue else ""
        message = t"read {quote_input(row.text)}{clue}, but {row.ambiguity or row.error}"
        return InputError(message, self.source, row.line)

    def list_number_clues(self) -> list[tuple[str, str]]:
        """Return each word with its score, if the scores vary and are not declared as scores."""
        are_scores = self.format.is_declared or self.source.lower().endswith(".dict")
        if (
            are_scores
            or self.text.count("\n") > MAX_PLACE_LIST_LINES
            or not re.search(r"\d", self.text)
        ):
            return []
        rows = [row for row in self._iter_parts(False) if isinstance(row, WordRow) and row.word]
        are_clues = len({row.score for row in rows}) > 1 and not any(row.clue for row in rows)
        return [(row.word, str(row.score)) for row in rows if are_clues and row.score is not None]

    def iter_batches(self, invalid_rows: list[WordRow]) -> Iterator[RowBatch]:
        """Yield the entries in batches, and append the rows with an error to `invalid_rows`."""
        for part in self._iter_parts(True):
            if isinstance(part, RowBatch):
                yield part
            elif part.error:
                invalid_rows.append(part)
            else:
                scores = [] if part.score is None else [part.score]
                yield RowBatch([part.word], [part.phrase], scores, [part.clue])

    def _iter_parts(self, is_batched: bool) -> Iterator[WordRow | RowBatch]:
        """Yield the rows. `is_batched` parses runs of simple lines at once, which is faster."""
        text, list_format, number = self.text, self.format, self.format.first_line
        delimiter = " " if list_format.separator == "number" else list_format.separator
        batch_pattern = _build_batch_pattern(list_format, delimiter) if is_batched else NO_MATCH
        start = sum(len(line) + 1 for line in text.split("\n", number - 1)[:-1])
        is_scored = batch_pattern != NO_MATCH and list_format.columns[1:2] == ("score",)
        if is_scored and text[start:] and _has_only_word_score_lines(text[start:], delimiter):
            with suppress(ValueError):  # the loop below reports an invalid score
                yield self._parse_batch(text[start:], delimiter, 2)
                return
        pattern = re.compile(f"{batch_pattern}|{_build_record_pattern(list_format)}")
        for match in pattern.finditer(text, start):
            if match.lastindex:
                yield self._parse_batch(match[0], delimiter, match.lastindex)
            else:
                records = list_format.split_records(match[0][:-1])
                for record in filter(list_format.is_entry, records):
                    yield from parse_line(number, record, list_format, self.dialect)
            number += match[0].count("\n")

    def _parse_batch(self, lines: str, delimiter: str, width: int) -> RowBatch:
        if '"' in lines:
            fields = [*chain(*csv.reader(lines.split("\n"), delimiter=delimiter)), ""]
        else:
            fields = lines.replace(delimiter, "\n").split("\n")
        columns = {role: fields[n:-1:width] for n, role in enumerate(self.format.columns[:width])}
        rules, typed = self.dialect.letter_rules, "\0".join(columns["word"])
        upper = rules.join_digraphs(rules.to_upper(typed))
        words = phrases = columns["word"] if upper == typed else upper.split("\0")
        if self.dialect.fold_accents or any(char in upper for char in " '-"):
            words = SEPARATOR_PATTERN.sub("", self.dialect.fold_words(upper)).split("\0")
        clues = [" ".join(clue.split()) for clue in columns.get("clue", ())]
        return RowBatch(
            words, phrases, [*map(ScoreCache().__getitem__, columns.get("score", ()))], clues
        )


def _has_only_word_score_lines(text: str, delimiter: str) -> bool:
    """Check for the form of the large published lists, several times faster than a line pattern."""
    shape = text.encode().translate(None, (ascii_letters + digits).encode())
    has_empty_word = text.startswith(delimiter) or f"\n{delimiter}" in text
    return shape == f"{delimiter}\n".encode() * (len(shape) // 2) and not has_empty_word


def _build_batch_pattern(list_format: ListFormat, delimiter: str) -> str:
    """Return a pattern whose group n matches lines of n fields that need only `str.split`."""
    roles = list_format.columns
    is_plain = (
        not (list_format.marker or list_format.is_html) and list_format.record_separator == "\n"
    )
    is_delimited = delimiter in (*DELIMITERS, " ") and roles.count("word") == 1
    if not (is_plain and is_delimited and roles[0] == "word"):
        return NO_MATCH
    # A number after a space or a hyphen may be a score or a sign, and " - " is a separator.
    space = "" if delimiter == " " else " "
    word, lone_word = (f"[{LETTER}0-9]++[{LETTER}'{space}{hyphen}]*+" for hyphen in ("-", ""))
    # A quoted comment keeps its quotation marks, so it is not simple.
    unquoted = rf'[^{delimiter}\n"]{{0,999}}+'
    text = unquoted if "score" in roles else rf'(?:"[^"\n]{{0,999}}+"|{unquoted})'
    fields = [word, *("[0-9]{1,9}+" if role == "score" else text for role in roles[1:])]
    widths = range(2, 3 if delimiter == " " else len(roles) + 1)
    lines = [lone_word, *(re.escape(delimiter).join(fields[:width]) for width in widths)]
    return "|".join(rf"((?:{line}\n){{1,{MAX_BATCH_LINES}}}+)" for line in lines)


def _build_record_pattern(list_format: ListFormat) -> str:
    """Return a pattern without groups for one line, with any lines that continue it."""
    if list_format.separator == "next line":
        return r"(?:[ \t]*|(?:#|!|//).*)\n|.*\n(?:.*\S.*\n)?"
    if list_format.separator not in DELIMITERS or (
        "score" in list_format.columns and not list_format.header
    ):
        return r".*\n"
    # A quoted field may continue on lines that are unlike entries.
    delimiter, content = re.escape(list_format.separator), r'(?:[^"\n]|"")*+'
    continuation = rf'\n(?![^"\n]*{delimiter}[^ "\n]){content}'
    quoted = rf'"{content}(?:{continuation}){{0,{MAX_QUOTED_LINES}}}"'
    field = rf"(?: *{quoted}(?={delimiter}|\n)|[^{delimiter}\n]*+)"
    return rf"(?![#!]|//){field}(?:{delimiter}{field})*+\n|.*\n"
