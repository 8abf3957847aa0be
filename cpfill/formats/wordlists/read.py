"""Read word lists into tables, and merge tables into a WordList.

A word scores 50 unless a line gives its score. Later scores and clues override earlier ones.
"""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse, repeat

from cpfill.errors import InputError, check_type
from cpfill.formats.file_types import WORKBOOK, detect_file_type
from cpfill.formats.registry import detect_format
from cpfill.formats.source import (
    DEFAULT_DIALECT,
    Dialect,
    FilePath,
    check_dialect,
    decode_text,
    get_display_name,
    quote_input,
    read_bytes,
)
from cpfill.formats.wordlists.detection import choose_format
from cpfill.formats.wordlists.table import WordTable
from cpfill.puzzle.formatting import tallied
from cpfill.puzzle.words import (
    DEFAULT_SCORE,
    FILE_SUFFIXES,
    MAX_PLACE_LIST_LINES,
    ClueMap,
    WordList,
    normalize_phrases,
)
lazy from cpfill.formats.wordlists.ambiguities import TURKISH_HINT, TURKISH_LETTERS
lazy from cpfill.formats.wordlists.rows import WordRow, parse_phrase
lazy from cpfill.formats.wordlists.workbook import read_workbook_text

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PlacementErrors:
    """The errors that stop `place`. Ambiguities are computed only if this is iterated."""

    short_tables: Sequence[WordTable]
    row_errors: Sequence[InputError]

    def __iter__(self) -> Iterator[InputError]:
        # Ambiguities come first, because the argument that settles one may also fix other lines.
        for table in self.short_tables:
            yield from (table.create_error(row) for row in table.rows if row.ambiguity)
        yield from self.row_errors


def read_word_table(path: FilePath, dialect: Dialect = DEFAULT_DIALECT) -> WordTable:
    """Parse one word list, keeping each line's number and error.

    Args:
        path: A text, .xlsx or .ods file. "-" is standard input.
        dialect: The encoding, column roles, header and letter rules.

    Returns:
        The table. A line that does not fit its format is a row with an `error`.

    Raises:
        InputError: The file is unreadable or not a word list, or no format can be chosen.
    """
    check_dialect(dialect)
    data, source = read_bytes(path), get_display_name(path)
    _reject_crossword(data, source)
    if (file_type := detect_file_type(data, source)) == WORKBOOK:
        return _create_table(read_workbook_text(data, source), dialect, source)
    if file_type:
        raise InputError(
            f"this is {file_type}, but a word list must be text, .csv, .xlsx or .ods", source
        )
    text, is_cp1252_fallback = decode_text(data, dialect, source)
    _reject_crossword(text, source)
    return _create_table(text, dialect, source, is_cp1252_fallback)


def parse_word_table(text: str, dialect: Dialect = DEFAULT_DIALECT) -> WordTable:
    """Parse the text of a word list, such as pasted text, as `read_word_table` parses a file.

    Args:
        text: The lines of the list.
        dialect: The column roles, header and letter rules.

    Returns:
        The table, whose source is "<text>".

    Raises:
        InputError: `text` is empty, or no format can be chosen.
    """
    check_type("text", text, str, "a string")
    check_dialect(dialect)
    text, _ = decode_text(text.encode(errors="replace"), Dialect(encoding="utf-8"), "<text>")
    return _create_table(text, dialect, "<text>")


def _create_table(
    text: str, dialect: Dialect, source: str, is_cp1252_fallback: bool = False
) -> WordTable:
    text = text.replace("\xa0", " ") + ("" if text.endswith("\n") else "\n")
    text = (
        re.sub(r'\A"?sep=([\t;,])"?\n', r"#sep:\1\n", text) if "sep=" in text[:5] else text
    )  # Excel's directive
    if "|" in text and re.search(r"(?m)^\|[-:| ]+$", text):  # a Markdown table
        text = re.sub(
            r"(?m)^\|(?:[-:| ]+$|(.*))",
            lambda row: "\t".join(map(str.strip, (row[1] or "").rstrip("| ").split("|"))),
            text,
        )
    return WordTable(
        source, text, choose_format(text, dialect, source), dialect, is_cp1252_fallback
    )


def _reject_crossword(content: bytes | str, source: str) -> None:
    if name := detect_format(content):
        raise InputError(f"this is a crossword ({name}), but a word list is expected here", source)


def read_words(
    *paths: FilePath, dialect: Dialect = DEFAULT_DIALECT, to_place: bool = False
) -> WordList:
    """Read word lists and merge them in order.

    Args:
        *paths: Text, .xlsx or .ods files. "-" is standard input.
        dialect: The encoding, column roles and letter rules.
        to_place: As for `merge_word_tables`.

    Returns:
        The merged list. Later scores and clues override earlier ones.

    Raises:
        InputError: A file is unreadable, malformed or contains no words.
    """
    return merge_word_tables(*(read_word_table(path, dialect) for path in paths), to_place=to_place)


def merge_word_tables(*tables: WordTable, to_place: bool = False) -> WordList:
    """Merge tables in order. Rows with an error are skipped, and logged.

    Args:
        *tables: Results of `read_word_table` or `parse_word_table`.
        to_place: Whether every word is to be placed, so that a row with an error or an ambiguity
            raises now. Otherwise it raises when the list is passed to a Place.

    Returns:
        The merged list. Later scores and clues override earlier ones.

    Raises:
        InputError: A table contains no words.
    """
    for table in tables:
        check_type("tables", table, WordTable, "WordTable objects")
    word_list, skipped = _merge_entries(tables)
    if to_place:
        return word_list.prepare_for_placement()
    if word_list.title:
        log.warning("%s: took %s as the title", word_list.name, quote_input(word_list.title))
    for error, count in skipped:
        summary = f"{error.source}:{error.line}: skipped {tallied(count, 'line')}"
        log.warning("%s, starting here: %s", summary, error.cause)
    return word_list


def _merge_entries(tables: Sequence[WordTable]) -> tuple[WordList, list[tuple[InputError, int]]]:
    """Return the merged list, and the first error and error count of each table that has any."""
    words, phrases, scores = list[str](), list[str](), dict[str, int]()
    clues, number_clues, short_tables, skipped = ClueMap(), ClueMap(), [], []
    for table in tables:
        start, clue_pairs = len(words), list[tuple[str, str]]()
        invalid_rows: list[WordRow] = []
        for batch in table.iter_batches(invalid_rows):
            # `phrases` stays empty until a phrase differs from its word.
            if phrases or batch.phrases is not batch.words:
                phrases += [*words[len(phrases) :], *batch.phrases]
            words += batch.words
            new_words = filterfalse(scores.__contains__, batch.words)
            scores.update(
                zip(batch.words, batch.scores, strict=True)
                if batch.scores
                else zip(new_words, repeat(DEFAULT_SCORE))
            )
            clue_pairs += zip(batch.words, batch.clues, strict=False)
        clues.add_list(clue_pairs)
        number_clues.add_list(table.list_number_clues())
        if len(words) - start + len(invalid_rows) <= MAX_PLACE_LIST_LINES:
            short_tables.append(table)
        skipped += [(table.create_error(row), len(invalid_rows)) for row in invalid_rows[:1]]
        if len(words) == start and not invalid_rows:
            raise InputError("the file contains no words", table.source)
        if len(words) == start:  # an ambiguity may explain why every line is invalid
            raise next(
                iter(
                    PlacementErrors(
                        short_tables[-1:] if table in short_tables else [], [skipped[-1][0]]
                    )
                )
            )
    name = " + ".join(table.source for table in tables)
    title = next((table.format.title for table in tables if table.format.title), "")
    errors = PlacementErrors(short_tables, [error for error, _ in skipped])
    return WordList(scores, words, clues, name, phrases, title, number_clues, errors), skipped


def parse_words(phrases: Iterable[str], dialect: Dialect = DEFAULT_DIALECT) -> WordList:
    """Build a word list from strings.

    Args:
        phrases: Words or phrases. A single string is split on whitespace.
        dialect: The letter rules.

    Returns:
        The normalized words, with the default score.

    Raises:
        InputError: An item is not a valid word, or is a file name.
        TypeError: An item is not a string.
    """
    check_type("phrases", phrases, Iterable, "a list of strings")
    check_dialect(dialect)
    texts = phrases.split() if isinstance(phrases, str) else list(phrases)
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("`phrases` must contain only strings")
    words, displayed, errors = [], [], []
    for text in texts:
        word, phrase, _ = parse_phrase(text, dialect)
        if not word or text.lower().endswith(FILE_SUFFIXES):
            normalize_phrases([text])  # raises InputError with the cause
        if dialect.language is None and TURKISH_LETTERS.intersection(text):
            errors.append(InputError(t"read {quote_input(text)}, but " + TURKISH_HINT))
        words.append(word)
        displayed.append(phrase)
    scores = dict.fromkeys(words, DEFAULT_SCORE)
    return WordList(scores, words, raw_phrases=displayed, ambiguity_errors=errors)
