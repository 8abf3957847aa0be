"""Step 2 of reading a word list: parse each line by the ListFormat, independently of the others."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cpfill.formats.source import Dialect, quote_input
from cpfill.formats.wordlists.detection import SCORE, detect_separator
from cpfill.formats.wordlists.list_format import DELIMITERS, PART_OF_SPEECH, ListFormat
from cpfill.messages import Message
from cpfill.puzzle.letters import enclose_number_signs, normalize_phrase
lazy from cpfill.formats.markup import HtmlText, has_markup

ROW_MARKER = r"\s*(\d{1,4}[.)]?|[^\w\s])?\s*"  # 7, 7., a bullet, or nothing
ANKI_SPACE = r"(?i)(?:\s|&nbsp;|<br ?/?>|</?div>|\[sound:[^\[\]]*\])+"
NOTE = (
    r"(?<!\S)\([^()]{1,20}\)(?!\w)"  # (se) laver
    r"|(?<=[^\W\d]{3})\([^\W\d]{1,4}\.?\)(?!\w)"  # ami(e)
    rf"|\[{PART_OF_SPEECH}\.?\]|,? (?=[a-z]{{1,4}}\.$){PART_OF_SPEECH}\.$"  # run [v], run v.
    r"|, -\w*$|(?<=^d(?:er|ie|as) )(\w+), \w+$"  # der Hund, -e; die Maus, Mäuse. Group 1 is kept.
)
PUNCTUATION = r'[¿?¡!"“”„«»‹›…]|[,;:](?![^\s"”])|^\*+|\*{1,3}$'  # "1,5" and "3:10" stay invalid


class WordRow(NamedTuple):
    """One entry of a word list, or one line that does not fit the list's format.

    Attributes:
        line: The line number, from 1.
        line_text: The whole line.
        text: The word's field, as typed.
        word: The grid form, or "" if the row has an `error`.
        phrase: The word in upper case, with its spaces, hyphens and apostrophes.
        note: The part of `text` that is not in `word`, such as "(n.)".
        score: The number in the score column, or None.
        clue: The clue, or "".
        error: Why the line does not fit, or "".
        ambiguity: Another possible reading and the argument that selects it, or "".
    """

    line: int
    line_text: str
    text: str
    word: str
    phrase: str
    note: str
    score: int | None
    clue: str
    error: str
    ambiguity: str = ""


def parse_line(
    number: int, line: str, list_format: ListFormat, dialect: Dialect
) -> Iterator[WordRow]:
    """Yield the rows of `line`: one, unless the format has several words on a line."""
    roles, fields = list_format.columns, list_format.split_line(line)
    entries = [{"word": field} for field in fields]
    error = _find_format_error(line, fields, list_format)
    if roles.count("word") == 1:
        field_count = max((n for n, field in enumerate(fields, 1) if field.strip()), default=0)
        if field_count > len(roles) and "clue" in roles:  # the clue contains the separator
            clue = slice(roles.index("clue"), roles.index("clue") + field_count - len(roles) + 1)
            fields[clue] = [list_format.separator.join(fields[clue])]
        entries = [dict(zip(roles, fields, strict=False))]
    for entry in entries:
        text, score = entry.get("word", "").strip(), entry.get("score", "").strip()
        text = _parse_html(text) if list_format.is_html else text
        clue_text = " ".join(entry.get("clue", "").split())
        clue_text = _parse_html(clue_text) if list_format.is_html else clue_text
        word, phrase, note = parse_phrase(text, dialect)
        value = int(float(score)) if re.fullmatch(SCORE, score) else None
        cause = error or _find_entry_error(word, score if value is None else "", list_format)
        if text or score or clue_text or error:
            yield WordRow(
                number, line, text, "" if cause else word, phrase, note, value, clue_text, cause
            )


def parse_phrase(text: str, dialect: Dialect) -> tuple[str, str, str]:
    """Return the `word`, `phrase` and `note` of a WordRow. The word is "" if `text` is invalid."""
    notes = (match[0].removeprefix(match[1] or "").strip(", ") for match in re.finditer(NOTE, text))
    phrase = enclose_number_signs(re.sub(PUNCTUATION, "", re.sub(NOTE, r"\1", text).strip()))
    phrase = dialect.letter_rules.join_digraphs(dialect.letter_rules.to_upper(phrase))
    return normalize_phrase(dialect.fold_words(phrase)) or "", phrase, " ".join(notes)


def _parse_html(field: str) -> str:
    """Return the text of an Anki field, with its inline markup and without its sounds."""
    text = HtmlText.from_html(re.sub(ANKI_SPACE, " ", field).strip())
    return text if has_markup(text) else str(text)


def _find_format_error(line: str, fields: Sequence[str], list_format: ListFormat) -> str:
    """Return why `line`, which splits into `fields`, does not fit `list_format`, or ""."""
    roles, separator = list_format.columns, list_format.separator
    is_quoted = separator in DELIMITERS and "score" not in roles and line.count('"') % 2
    if is_quoted and re.search(rf'(^|[{separator}]) *"[^"]*$', line):
        return "a quotation mark on this line is never closed"
    # Inferred columns end in a clue, whereas those of an Anki export end in "skip".
    margin = (
        fields[: roles.index("word")] if not list_format.is_declared and roles[-1] != "skip" else ()
    )
    if not all(re.fullmatch(ROW_MARKER, field) for field in margin):
        return "the other lines have only a number or nothing before the word"
    is_unsplit = len(fields) == 1 and roles != ("word",)
    if is_unsplit and detect_separator(list_format.strip_marker(line)) not in (
        "",
        "number",
        "brackets",
    ):
        hint = t"; give `columns` word,clue if it has a clue, or else `columns` word"
        is_settled = (
            roles[1:] != ("score", "clue")
            or list_format.is_declared
            or list_format.separator != ";"
        )
        return Message("its separator differs from the other lines'", "" if is_settled else hint)
    return ""


def _find_entry_error(word: str, invalid_score: str, list_format: ListFormat) -> str:
    if not word:
        return "it cannot be a word, which has letters and digits; correct it, or put # before it"
    if "[" in word and "score" in list_format.columns and re.search(r"\[[.-]\]", word):
        return Message(
            t"it has a decimal point or a sign; give `columns` word for a cell of its own"
        )
    if invalid_score:
        cause = f"the score {quote_input(invalid_score)} is not a whole number of up to nine digits"
        return Message(
            t"{cause}; correct it, or give `columns` word,clue if it and all others are clues"
        )
    return ""
