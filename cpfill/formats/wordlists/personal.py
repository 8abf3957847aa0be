"""The user's personal list: a plain .dict that is edited line by line, so that hand edits stay."""

import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

lazy from filelock import FileLock

from cpfill.errors import InputError, check_integer, check_type
from cpfill.formats.output_files import write_atomically
from cpfill.formats.source import DEFAULT_DIALECT, Dialect, decode_text, quote_input, read_bytes
from cpfill.formats.wordlists.read import parse_words
from cpfill.formats.wordlists.standard import get_data_path
from cpfill.puzzle.score_index import ScoreIndex
from cpfill.puzzle.words import DEFAULT_SCORE, WordList

log = logging.getLogger(__name__)

MAX_PERSONAL_SCORE = 999_999_999  # the largest that `read_words` accepts
# A phrase, then optionally a score, then optionally a note or a comment. Reading and editing share
# this pattern, so a line that was edited is always read with its new score.
ENTRY_LINE = re.compile(
    r"(?P<phrase>\s*[^;\t#]*?)(?:(?P<separator> *[;\t,] *)(?P<score>-?\d{1,9}))?"
    r"(?P<rest>\s*(?:[;\t#].*)?)"
)
UNREADABLE_SCORE = re.compile(r"[^#]*?(?:[;\t] *[^;#\s]| \d+\s*$)")  # such as CAT;5O or CAT 50


def get_personal_path() -> Path:
    return get_data_path("personal.dict")


def read_personal_scores(dialect: Dialect = DEFAULT_DIALECT) -> Mapping[str, int]:
    """Return the personal list's scores. `dialect` gives letter rules and a legacy encoding."""
    path, scores = get_personal_path(), {}
    lines, _ = _decode_lines(read_bytes(path) if path.exists() else b"", path, dialect)
    for number, line in enumerate(lines, 1):
        word, entry = _parse_line(line, dialect)
        if word and (entry["score"] or not UNREADABLE_SCORE.match(line.lstrip())):
            scores[word] = int(entry["score"] or DEFAULT_SCORE)
        elif entry["phrase"].strip():
            log.warning("%s:%d: skipped %s: expected WORD;SCORE", path, number, quote_input(line))
    return scores


def layer_personal_scores(words: WordList, scores: Mapping[str, int]) -> WordList:
    """Return `words` with the personal `scores` in place of its own."""
    if not scores:
        return words
    base = words.scores
    layered = base.with_overrides(scores) if isinstance(base, ScoreIndex) else {**base, **scores}
    return replace(words, scores=layered, personal_words=words.personal_words.union(scores))


def set_word_score(word: str, score: int | None, dialect: Dialect = DEFAULT_DIALECT) -> str:
    """Add a word to the personal list, rescore it, or remove it. Other lines are unchanged.

    Args:
        word: A word or phrase.
        score: Its score. 0 bans it, and None removes it, so that the default list's score applies.
        dialect: The letter rules, and the file's encoding if it is not Unicode.

    Returns:
        The grid form of `word`.

    Raises:
        InputError: `word` or `score` is invalid, the word to remove is not in the personal list,
            or the file cannot be read or written.
    """
    check_type("word", word, str, "a string")
    if score is not None:
        check_integer("score", score, minimum=0)
        if score > MAX_PERSONAL_SCORE:
            raise InputError(f"the score must be <= {MAX_PERSONAL_SCORE:,}, got {score}")
    path, (word,) = get_personal_path(), parse_words([word], dialect).scores
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(".personal.lock")):
        data = read_bytes(path) if path.exists() else b""
        old_lines, is_cp1252_fallback = _decode_lines(data, path, dialect)
        lines, is_listed = [], False
        for line in old_lines:
            line_word, entry = _parse_line(line, dialect)
            if line_word != word:
                lines.append(line)
            elif score is not None:
                lines.append(f"{entry['phrase']}{entry['separator'] or ';'}{score}{entry['rest']}")
            is_listed |= line_word == word
        if not is_listed:
            if score is None:
                raise InputError(f"{word} is not in the personal list", str(path))
            lines.append(f"{word};{score}")
        newline = "\r\n" if b"\r" in data else "\n"
        text = "".join(line + newline for line in lines)
        try:  # converting from a guessed encoding would corrupt the other lines if it is wrong
            data = text.encode("cp1252" if is_cp1252_fallback else "utf-8")
        except UnicodeEncodeError:
            raise InputError(
                t"cannot add {word} to a file that is not UTF-8: give its `encoding`", str(path)
            ) from None
        write_atomically(path, data, force=True)
    return word


def _decode_lines(data: bytes, path: Path, dialect: Dialect) -> tuple[list[str], bool]:
    """Return (lines, is_cp1252_fallback)."""
    if not data.strip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n"):  # only a byte-order mark or whitespace
        return [], False
    # `dialect.encoding` may be meant for another input file, so valid UTF-8 takes precedence.
    is_utf8 = data.decode(errors="ignore").encode() == data
    text, is_cp1252_fallback = decode_text(data, DEFAULT_DIALECT if is_utf8 else dialect, str(path))
    return text.removesuffix("\n").split("\n"), is_cp1252_fallback


def _parse_line(line: str, dialect: Dialect) -> tuple[str, re.Match[str]]:
    """Return the word of `line`, or "" if it has no valid word, and its parts."""
    entry = ENTRY_LINE.fullmatch(line)
    assert entry is not None  # every part is optional, and together they match any character
    with suppress(InputError):
        return parse_words([entry["phrase"]], dialect).ordered_words[0], entry
    return "", entry
