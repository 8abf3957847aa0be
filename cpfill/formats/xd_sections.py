"""Split an .xd file into its sections, and parse those that do not depend on the grid."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from cpfill.errors import InputError
from cpfill.formats.source import quote_input

log = logging.getLogger(__name__)

type NumberedLine = tuple[int, str]

HEADING = re.compile(r"(?m)^[ \t]*##[ \t]+(.*\S)")
COMMENT_START = re.compile(r"(?m)^[ \t]*<!--")
IMPLICIT_SECTIONS = ("metadata", "grid", "clues", "notes")  # their order without headings
SECTIONS = (*IMPLICIT_SECTIONS, "design", "start")
CLUE_LINE = re.compile(r"([AD]\d{1,9})(?:\s*\.(.*)|\s+\^([A-Za-z][\w-]*)\s*:(.*))")
ANSWER_SEPARATOR = re.compile(r"\s~(?!\S)")


@dataclass
class ClueRecord:
    """A clue line and its metadata lines, with unparsed markup."""

    line_number: int
    text: str
    answer: str
    metadata: dict[str, str] = field(default_factory=dict)


def split_sections(text: str) -> dict[str, list[NumberedLine]]:
    """Return the lines of each section. Only the notes keep their indentation and empty lines."""
    sections: dict[str, list[NumberedLine]] = defaultdict(list)
    has_headings, in_comment = bool(HEADING.search(text)), False
    implicit_names, name, empty_line_count = iter(IMPLICIT_SECTIONS), "metadata", 2
    for number, line in enumerate(text.splitlines(), 1):
        if has_headings and (in_comment or COMMENT_START.match(line)):
            in_comment = "-->" not in line
            continue
        if heading := HEADING.match(line):
            if (name := heading[1].lower()) not in SECTIONS:
                log.warning("skipped the unknown .xd section %s", quote_input(heading[1]))
            continue
        if not has_headings and line.strip() and empty_line_count >= 2:
            name = next(implicit_names, "notes")
        empty_line_count = 0 if line.strip() else empty_line_count + 1
        if name == "notes" or line.strip():
            sections[name].append((number, line.rstrip() if name == "notes" else line.strip()))
    if in_comment:
        raise InputError("not valid .xd: a comment starts with <!-- but has no -->")
    return sections


def parse_headers(lines: Iterable[NumberedLine]) -> dict[str, str]:
    """Return the metadata by lowercase key. A line without a key is a note."""
    headers: dict[str, str] = {}
    for number, line in lines:
        key, value = map(str.strip, line.split(":", 1)) if ":" in line else ("notes", line)
        if (key := key.lower()) in ("notes", "rebus") and key in headers:
            value = f"{headers[key]}\n{value}"
        elif headers.get(key, value) != value:
            raise InputError(f"not valid .xd: {quote_input(key)} is given twice", line=number)
        headers[key] = value
    return headers


def parse_clue_records(lines: Iterable[NumberedLine]) -> dict[str, ClueRecord]:
    """Return the clues by reference, such as "A1"."""
    records: dict[str, ClueRecord] = {}
    for number, line in lines:
        match = CLUE_LINE.fullmatch(line)
        if not match or (match[3] and match[1] not in records):
            raise InputError(
                f"not valid .xd: {quote_input(line)} is not a clue like 'A1. Purrs ~ CAT'",
                line=number,
            )
        reference, body, key, value = match.groups()
        if body is not None:
            # Version 3 cannot escape " ~ " in a clue, so the answer follows the last one.
            *pieces, last = ANSWER_SEPARATOR.split(body)
            text, answer = (" ~".join(pieces), last) if pieces else (last, "")
            if reference not in records:
                records[reference] = ClueRecord(number, text.strip(), "".join(answer.split()[:1]))
                continue
            key, value = "hint", text  # Puzzmo's older files repeat the reference for a hint
        metadata = records[reference].metadata
        metadata[key] = "; ".join(filter(None, [metadata.get(key), value.strip()]))
    return records
