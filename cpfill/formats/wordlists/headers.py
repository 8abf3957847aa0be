"""Recognize column names and titles in every supported language."""

import re
from collections.abc import Iterable, Sequence

from cpfill.errors import InputError
from cpfill.formats.languages import LANGUAGES, strip_accents

ROLES = ("word", "clue", "score", "skip")  # the possible contents of a column
MAX_HEADER_WORDS = 3  # in words, as in "Spanish vocabulary word"
MAX_TITLE_LENGTH = 200  # in characters


def tokenize(text: str) -> list[str]:
    """Return the words of `text` in lower case and without accents."""
    return re.findall(r"\w+", strip_accents(text[:MAX_TITLE_LENGTH].lower()).replace("ı", "i"))


def _collect_tokens(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in tokenize(text)}


ARTICLES = _collect_tokens(language.articles for language in LANGUAGES.values())
TITLE_WORDS = _collect_tokens(language.title_words for language in LANGUAGES.values())
# A column named after a language holds the words, unless an earlier one does.
LANGUAGE_NAMES = (
    "English German Spanish French Italian Dutch Portuguese Russian Turkish Latin Greek Polish "
    "Swedish Chinese Japanese Korean Arabic Welsh Irish Englisch Deutsch Spanisch Französisch "
    "Italienisch Latein inglés alemán español francés anglais allemand espagnol français inglese "
    "tedesco spagnolo francese italiano Engels Duits Spaans Frans Nederlands português espanhol "
    "alemão английский немецкий французский русский ingilizce Almanca Türkçe"
)
# These often head a column, without saying whether it holds the words or the clues.
GENERIC_HEADERS = (
    "name country capital state city animal element symbol verb noun infinitive past tense "
    "singular plural synonym antonym opposite front back example sentence notes category column"
)
COLUMN_TYPE_BY_TOKEN = {
    **dict.fromkeys(tokenize(GENERIC_HEADERS), "subject"),
    **dict.fromkeys(tokenize("what how function purpose"), "question"),
    **dict.fromkeys(tokenize(LANGUAGE_NAMES), "language"),
    **dict.fromkeys(
        _collect_tokens(language.word_columns for language in LANGUAGES.values()), "word"
    ),
    **dict.fromkeys(
        _collect_tokens(language.clue_columns for language in LANGUAGES.values()), "clue"
    ),
    **dict.fromkeys(tokenize("score rating weight Punkte puntos punteggio баллы puan"), "score"),
}


def parse_column_roles(columns: str | Sequence[str]) -> tuple[str, ...]:
    """Convert the `columns` argument to a role for each column."""
    names = columns.split(",") if isinstance(columns, str) else columns
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise TypeError("`columns` is text such as 'clue,word', or a list of those names")
    roles = tuple(
        "skip" if tokenize(name) in ([], ["skip"]) else classify_header(name) for name in names
    )
    used_roles = [role for role in roles if role != "skip"]
    if len(roles) > 1 and set(roles) == {"word"}:
        return roles  # words side by side
    if (
        not set(roles) <= set(ROLES)
        or "word" not in used_roles
        or len(set(used_roles)) < len(used_roles)
    ):
        raise InputError(
            t"`columns` names the columns in order, as in clue,word: word, and perhaps clue, "
            t"score and skip; not {','.join(names)!r}"
        )
    return roles


def classify_header(field: str) -> str:
    """Return the column type that `field` names, or "". "Word meaning" names the clue."""
    words = tokenize(field)
    found_types = {
        COLUMN_TYPE_BY_TOKEN.get(word) or COLUMN_TYPE_BY_TOKEN.get(word.removesuffix("s"))
        for word in (words if len(words) <= MAX_HEADER_WORDS else ())
    }
    ranked_types = ("score", "clue", "word", "language", "subject", "question")
    return next(filter(found_types.__contains__, ranked_types), "")


def detect_header_roles(row: Sequence[str], next_row: Sequence[str] = ()) -> tuple[str, ...]:
    """Return each column's role if `row` names the word column and another, or else ()."""
    column_types, roles = list(map(classify_header, row)), ["skip"] * len(row)
    # A name of one word outranks a longer one: "Word" beside "Word class".
    for column in sorted(range(len(row)), key=lambda column: len(tokenize(row[column])) > 1):
        if column_types[column] in ROLES and column_types[column] not in roles:
            roles[column] = column_types[column]
    lists_languages = "language" in map(classify_header, next_row)
    for column, column_type in enumerate(column_types):
        if column_type == "language" and not lists_languages:
            roles[column] = next((role for role in ("word", "clue") if role not in roles), "skip")
    if "word" not in roles or not {"clue", "score"}.intersection(roles):
        return ()
    is_entry = roles[0] == "clue" and len(tokenize(row[roles.index("word")])) > 1
    return () if is_entry else tuple(roles)  # an entry such as: hint,Helpful word


def is_title(text: str) -> bool:
    """Return whether `text` is like "Week 3" or "Spelling words", or ends in a colon."""
    words = tokenize(text)
    title_tokens = TITLE_WORDS.intersection(words)
    is_numbered = any(map(str.isdigit, words))
    return text.endswith(":") or len(title_tokens) > 1 or bool(title_tokens and is_numbered)
