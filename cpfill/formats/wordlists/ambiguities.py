"""Find the rows of a word list that may mean something else, which `place` refuses to guess.

These checks never change how a line is parsed. Each is disabled by every argument that it suggests.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from operator import itemgetter
from string.templatelib import Template

from cpfill.formats.source import Dialect
from cpfill.formats.wordlists.detection import is_alternating
from cpfill.formats.wordlists.headers import (
    ARTICLES,
    MAX_HEADER_WORDS,
    TITLE_WORDS,
    classify_header,
    is_title,
    tokenize,
)
from cpfill.formats.wordlists.list_format import DELIMITERS, ITEM_NUMBER, ListFormat
from cpfill.formats.wordlists.rows import NOTE, WordRow
from cpfill.messages import Message, Parameter
from cpfill.puzzle.letters import count_cells

MIN_SENTENCE_WORDS = 5  # a phrase this long is more likely a word joined to its clue
SCORE_STEP = 5  # most lists score in multiples of this, unlike the number in "Apollo 13"
# Windows-1252 shows other alphabets as runs of accented letters, and other Latin pages as these.
OTHER_CODE_PAGE = re.compile(r"[À-ÿ]{3}|[ÐÝÞðýþŠŽŸšžƒˆ³¹ªº¼½¾]")
TURKISH_LETTERS = frozenset("ıİ")
TURKISH_HINT = (
    t"it has a Turkish letter; give `language` tr to keep i and ı apart, or `language` en"
)

type Ambiguities = Iterator[tuple[WordRow, Template | str]]


def find_ambiguities(
    rows: Sequence[WordRow], list_format: ListFormat, dialect: Dialect, is_cp1252_fallback: bool
) -> dict[int, Message]:
    """Return the message for each ambiguous line of `rows`, by line number.

    The first line's message also has the other questions, so that one run can answer them all.
    """
    ambiguities = chain(
        _check_letters(rows, dialect, is_cp1252_fallback),
        _check_columns(rows, list_format) if rows and not list_format.is_declared else (),
        _check_rows(rows, list_format, dialect) if len(rows) > 1 else (),
    )
    found = sorted(((row.line, Message(text)) for row, text in ambiguities), key=itemgetter(0))
    messages, asked_parameters = dict(reversed(found)), set[Parameter]()
    for line, message in found:
        parameters = {part for part in message.parts if isinstance(part, Parameter)}
        if message is not found[0][1] and not parameters <= asked_parameters:
            messages[found[0][0]] += Message(t". Also, on line {line}, {message}")
        asked_parameters |= parameters
    return messages


def _check_letters(
    rows: Sequence[WordRow], dialect: Dialect, is_cp1252_fallback: bool
) -> Ambiguities:
    for row in rows:
        if is_cp1252_fallback and OTHER_CODE_PAGE.search(row.line_text):
            yield (
                row,
                (
                    t"the letters may be wrong; give `encoding` cp1251 for Russian, cp1254 for "
                    t"Turkish, or cp1252 if they are right"
                ),
            )
        if dialect.language is None and TURKISH_LETTERS.intersection(row.text):
            yield row, TURKISH_HINT
        if count_cells(row.word) == 1:
            yield row, "it cannot be a word, which has two or more letters; put # before it"


def _check_columns(rows: Sequence[WordRow], list_format: ListFormat) -> Ambiguities:
    """Check whether the inferred columns may be wrong for the whole list."""
    clued, scores = [row for row in rows if row.clue], [row.score for row in rows if row.score]
    backward = [row for row in clued if _is_more_clue_like(row.text, row.clue)]
    forward_count = sum(_is_more_clue_like(row.clue, row.text) for row in clued)
    # Two columns of words are numbered, set apart by spaces, or alike with the second one short.
    marked_count = sum("  " in row.text or bool(re.match(ITEM_NUMBER, row.clue)) for row in rows)
    is_one_short = (
        len(clued) == len(rows) - 1 > 1
        and not rows[-1].clue
        and all(
            _classify_case(row.clue) == _classify_case(row.text) and " " not in row.clue
            for row in clued
        )
    )
    has_series = 2 * sum(
        bool(re.fullmatch(r"\S+(, \S+){2,}", row.line_text)) for row in rows
    ) >= len(rows)
    lines = [(row.line, list_format.strip_marker(row.line_text)) for row in rows]
    are_all_split = len(rows) > 2 and all(_count_words(r.text) > 1 or "-" in r.text for r in rows)
    long_count = sum(_count_words(row.text) > 2 for row in rows)
    if list_format.separator == "number" and any(score % SCORE_STEP for score in scores):
        yield rows[0], t"the numbers may be parts of the words; " + _suggest("word", "word,clue")
    elif scores:
        return
    elif 2 * len(clued) < len(rows) and is_alternating(lines):
        hint = _suggest("word,clue or clue,word", "word")
        yield rows[len(rows) % 2], t"words and clues may be on alternate lines; " + hint
    elif 2 * marked_count > len(rows) or is_one_short or has_series:
        yield (
            rows[0],
            t"there may be several words on a line; " + _suggest("word,word", "word,clue"),
        )
    elif backward and 4 * (len(backward) - forward_count) >= len(clued):
        yield backward[0], t"the clues may come first; " + _suggest("clue,word", "word,clue")
    elif not clued and rows[0].word and (are_all_split or 2 * long_count >= len(rows)):
        yield rows[0], t"the lines may hold clues; " + _suggest("word,clue", "word")


def _check_rows(rows: Sequence[WordRow], list_format: ListFormat, dialect: Dialect) -> Ambiguities:
    """Check for headings, and for lines that were split unlike the others."""
    are_paired = 2 * sum(bool(row.clue) or row.score is not None for row in rows) >= len(rows)
    is_typed = list_format.separator not in DELIMITERS
    case_counts = Counter(_classify_case(row.text) for row in rows)
    gaps = {index for index, (a, b) in enumerate(pairwise(rows), 1) if b.line > a.line + 1}
    hint = t"or else give `columns` {'word,clue' if are_paired else 'word'}"
    for index, row in enumerate(rows):
        case, words = _classify_case(row.text), tokenize(row.text)
        is_odd_case = case != "lower" and 3 * case_counts[case] <= len(rows)
        is_set_apart = max(index, 1) in gaps and 2 * len(gaps) < len(rows)
        is_bare = not row.clue and row.score is None
        is_heading = list_format.lacks_marker(row.line_text) or (
            (classify_header(row.text), classify_header(row.clue)) == ("word", "clue")
            and dialect.header is not False
            if not is_bare
            else is_title(row.text)
            or (
                are_paired
                and (is_odd_case or is_set_apart or is_typed)
                and list_format.separator != "number"
            )
            or (is_odd_case and is_set_apart)
            or (len(words) > 1 and case != "lower" and not TITLE_WORDS.isdisjoint(words))
        )
        if index == 0 and not list_format.header and dialect.header is None:
            is_heading = is_heading or _may_be_first_heading(
                rows, is_odd_case, is_set_apart and (is_bare or is_typed)
            )
            if is_heading and not list_format.title:
                yield (
                    row,
                    t"it may be a title or a header; give `header` if so, or else `no_header`",
                )
        if dialect.columns or row.error:
            continue
        if is_heading and (index or list_format.title):
            yield row, t"it may be a heading, or continue the line above; put # before it, " + hint
        elif is_bare and _count_words(row.text) >= (2 if are_paired else MIN_SENTENCE_WORDS):
            yield row, t"a clue may be joined to the word; separate them as elsewhere, " + hint


def _may_be_first_heading(rows: Sequence[WordRow], is_odd_case: bool, is_set_apart: bool) -> bool:
    """Return whether the first row has a column's name, or is typed unlike the other rows."""
    first, *rest = rows
    words, clue_words = tokenize(first.text), tokenize(first.clue)
    word_type, clue_type = classify_header(first.text), classify_header(first.clue)
    if is_set_apart and (len(words) > 1 or not first.text.islower()):
        return True
    if not first.clue:
        is_longest = 4 * sum(len(tokenize(row.text)) >= len(words) for row in rest) <= len(rest)
        return first.score is None and (
            word_type == "word"
            or not TITLE_WORDS.isdisjoint(words)
            or (len(rest) > 1 and all(row.clue or row.score is not None for row in rest))
            or (is_longest and len(words) > 1 and _classify_case(first.text) == "Title")
            or (is_odd_case and (len(first.text) > 4 or not first.text.isupper()))
        )
    is_shortest = len(clue_words) == 1 and len(rest) > 2 and all(" " in row.clue for row in rest)
    is_named = word_type in ("word", "clue") or clue_type in ("word", "clue", "question")
    is_odd_clue = len(clue_words) == 1 or all(row.clue[:1].islower() for row in rest)
    return (
        words == ["word"]
        or is_title(first.text)
        or (
            max(len(words), len(clue_words)) <= MAX_HEADER_WORDS
            and (
                ("" not in (word_type, clue_type) and word_type != "language")
                or (first.text[:1].isupper() and (is_named or is_shortest))
                or (
                    is_odd_case
                    and is_odd_clue
                    and (len(first.text) > 4 or not first.text.isupper())
                )
            )
        )
    )


def _suggest(columns: str, other_columns: str) -> Template:
    return t"give `columns` {columns} if so, or else `columns` {other_columns}"


def _classify_case(field: str) -> str:
    return "UPPER" if field.isupper() else "Title" if field[:1].isupper() else "lower"


def _count_words(phrase: str) -> int:
    """Count the words, except an article, a note and the second half of a name."""
    words = re.sub(NOTE, r"\1", phrase).split()
    words = words[1:] if len(words) > 1 and words[0].lower() in ARTICLES else words
    return 1 if len(words) == 2 and all(word.istitle() for word in words) else len(words)


def _is_more_clue_like(field: str, other: str) -> bool:
    count, cases = _count_words(field), (_classify_case(field), _classify_case(other))
    if count == _count_words(other):
        return cases[1] == "UPPER" != cases[0] and len(other) > 2
    # "ice cream,Cold" is a phrase with its clue.
    return count > _count_words(other) and (count, cases) != (2, ("lower", "Title"))
