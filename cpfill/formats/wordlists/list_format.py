"""The format of a word list, and how it splits one line into fields."""

import re
from contextlib import suppress
from dataclasses import dataclass
lazy import csv

COMMENT_PREFIXES = ("#", "!", "//")
NUMBER_SIGN_CLUE = r"\s*#(?:\d+ | of )"  # "#1 hit" and "# of legs", not the comment "#1. cat"
DELIMITERS = ("\t", ";", ",", "|")  # separators of any number of fields, which may be quoted
MAX_SEPARATOR_OFFSET = 400  # characters searched for a typed separator; bounds backtracking

# Prefixes of list items, as regular expressions.
BULLET = r"[•◦▪■□●○‣⁃·*+>☐✓✔➢➤\uf0a7\uf0b7\uf0d8\uf0fc][ \t]*|[-–—][ \t]+|o\t"
ITEM_NUMBER = r"\(?\d{1,4}(?:\.\)|[.)])(?:[ \t]+|(?=[^\W\d])|$)"
ITEM_LETTER = r"\(?([a-zA-Z]{1,4})[.)][ \t]+"
BARE_NUMBER = r"(\d{1,4})(?: *[-–—:])? +"

DASH = r"(?<=\S)(?:\s+(?:[-–—=]{1,3}>?|[→|])\s*|(?:[-–—=]{1,3}|\s*:)\s+|\s*\.{4,}\s*|\t)"
UNSPACED_DASH = r"[–—=|→]|--|:(?!$)"
PART_OF_SPEECH = "(?:n|v|vb|adj|adv|prep|pron|conj|m|f|pl|noun|verb|adjective|adverb)"
BRACKETED_CLUE = rf" \((?!(?:{PART_OF_SPEECH}\b[., /]*)+\))((?:[^()]|\([^()]*\))+)\)$"
# The other separators split a line once, at the first pattern that matches. A group is kept.
PATTERNS_BY_SEPARATOR = {
    "dash": (DASH, UNSPACED_DASH, BRACKETED_CLUE),
    "brackets": (BRACKETED_CLUE,),
    "number": (r"\s(?=[+-]?\d\S*$)",),
    "hyphen": ("-",),
    "space": ("  +", " "),
    "last space": ("  +", r" (?=\S+$)"),
    "next line": ("\n",),
    "hunspell": (r"[/\t]| (?=\w\w:)",),
    "none": (),
}


@dataclass(frozen=True)
class ListFormat:
    """How every line of one word list is parsed.

    Attributes:
        separator: A tab, ";", "," or "|"; or "dash", "brackets", "number", "hyphen", "space",
            "last space", "next line", "hunspell" or "none".
        columns: The role of each column: "word", "score", "clue" or "skip".
        is_declared: Whether the `columns` argument or a header gave the roles.
        title: The title, or "".
        header: The fields of the header, or ().
        first_line: The number of the first line after the title and the header.
        marker: A regular expression for the bullets or item numbers, or "".
        is_html: Whether the fields are HTML.
        record_separator: What separates the entries: a line feed, unless the list is one line.
    """

    separator: str = ";"
    columns: tuple[str, ...] = ("word", "score", "clue")
    is_declared: bool = False
    title: str = ""
    header: tuple[str, ...] = ()
    first_line: int = 1
    marker: str = ""
    is_html: bool = False
    record_separator: str = "\n"

    def strip_marker(self, text: str) -> str:
        match = self.marker and re.match(self.marker, text.lstrip())
        return text.lstrip()[match.end() :] if match else text

    def lacks_marker(self, line: str) -> bool:
        """Return whether most lines have a bullet or item number, but `line` has none."""
        return bool(self.marker) and not re.match(self.marker, line.lstrip())

    def is_entry(self, line: str) -> bool:
        """Return whether `line` is content, or starts with a clue such as "# of legs"."""
        is_clue_first = self.columns[0] == "clue" and self.separator != "next line"
        return is_content(line) or bool(is_clue_first and re.match(NUMBER_SIGN_CLUE, line))

    def split_records(self, line: str) -> list[str]:
        is_single = self.record_separator == "\n"
        return [line] if is_single else [*map(str.strip, line.split(self.record_separator))]

    def split_line(self, line: str) -> list[str]:
        """Return the fields of `line`, unquoted and without bullets or item numbers."""
        if self.separator in DELIMITERS:
            fields = self._split_delimited(line)
            count = len(fields) if self.columns.count("word") > 1 else 1
            return [*map(self.strip_marker, fields[:count]), *fields[count:]]
        line = self.strip_marker(line).strip()
        if self.separator == "space" and self.columns.count("word") > 1:
            return list(map(self.strip_marker, re.split("  +" if "  " in line else " ", line)))
        for pattern in PATTERNS_BY_SEPARATOR[self.separator]:
            if match := re.search(pattern, line[:MAX_SEPARATOR_OFFSET]):
                return [line[: match.start()], "".join(match.groups()) + line[match.end() :]]
        return [line]

    def _split_delimited(self, line: str) -> list[str]:
        # Quotation marks are text in word;score;comment, unless a spreadsheet needed them.
        has_comment = self.separator == ";" and "score" in self.columns and not self.header
        if re.search(r'^"[^"]*";|;"[^"]*(;|"").*"$' if has_comment else '"', line):
            with suppress(csv.Error):  # raised for a typed line such as: hello,"Hi" in full
                lines = [line.rstrip(" ")]
                return next(
                    csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
                )
        return line.split(self.separator)


def is_content(line: str) -> bool:
    """Return whether `line` is neither blank, nor only delimiters, nor a comment."""
    return bool(line.strip(" \t;,")) and not line.lstrip().startswith(COMMENT_PREFIXES)
