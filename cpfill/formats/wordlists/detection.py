"""Step 1 of reading a word list: choose one ListFormat.

Each property comes from the arguments, from the file's own header lines, or from a vote of its
lines. A tied vote is an error, so that one added line cannot change the result unnoticed.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise, zip_longest

from cpfill.errors import InputError
from cpfill.formats.source import Dialect
from cpfill.formats.wordlists.headers import classify_header, detect_header_roles, is_title
from cpfill.formats.wordlists.list_format import (
    BARE_NUMBER,
    BRACKETED_CLUE,
    BULLET,
    DASH,
    DELIMITERS,
    ITEM_LETTER,
    ITEM_NUMBER,
    MAX_SEPARATOR_OFFSET,
    ListFormat,
    is_content,
)
from cpfill.puzzle.formatting import format_list

SAMPLE_LINE_COUNT = 300  # the number of leading lines that vote
MAX_TITLE_LINES = 5
SCORE = r"\s*[+-]?\d{1,9}(\.0+)?\s*"

# A line votes for the first separator whose pattern matches. Quotes and brackets hide separators.
FIRST_FIELD = r'(?:"[^"]*"\s*)?(?>\([^()]*\)|[^,;])*?'
PATTERN_BY_VOTE = {
    "\t": r".*\t",
    ";": r'[^;]*; *\d+ *(;|$)|(?:"[^"]*"|[^,;]|, )*+;\S',
    "dash": rf"{FIRST_FIELD}(?:{DASH}|[–—=|]|(?<=[^\W\d]):.)",
    "; ": rf"{FIRST_FIELD};",
    ",": rf"{FIRST_FIELD},(?! )",
    "brackets": rf".*{BRACKETED_CLUE}",
    ", ": rf"{FIRST_FIELD},",
    "number": r".*[^\W\d] +\d+$",
}
NAMED_SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|", "colon": "dash"}

type Lines = Sequence[tuple[int, str]]  # each line's number and text


def detect_separator(line: str) -> str:
    """Return the key of PATTERN_BY_VOTE that `line` votes for, or ""."""
    line = line[:MAX_SEPARATOR_OFFSET].strip(" ")
    return next((vote for vote, pattern in PATTERN_BY_VOTE.items() if re.match(pattern, line)), "")


def choose_format(text: str, dialect: Dialect, source: str) -> ListFormat:
    """Return the format of `text`, which ends in a line feed."""
    numbered = enumerate((match[1] for match in re.finditer("(.*)\n", text)), 1)
    # "#" may name the column of row numbers in a header.
    kept = ((n, line) for n, line in numbered if is_content(line) or re.match("#[\t;,]", line))
    if not (lines := list(islice(kept, SAMPLE_LINE_COUNT))):
        raise InputError("the file contains no words", source)
    flagged_count = sum(bool(re.match(r"[^\s/]+/\w+(?!\S)", line)) for _, line in lines)
    is_hunspell = source.lower().endswith(".dic") or 2 * flagged_count >= len(lines)
    if is_hunspell and lines[0][1].strip().isdigit():
        return ListFormat("hunspell", ("word",), True, first_line=lines[0][0] + 1)
    preamble = "\n".join(text.split("\n", lines[0][0] - 1)[:-1]).lower()
    directives = dict(re.findall(r"(?m)^#([a-z ]+):(.+)", preamble))
    name = directives.get("separator") or directives.get("sep", "")
    # Until the roles are known, quotation marks enclose fields.
    list_format = ListFormat(
        NAMED_SEPARATORS.get(name, name * (name in DELIMITERS)),
        ("word",),
        marker=_choose_marker(lines),
        is_html=directives.get("html") == "true",
        record_separator=_choose_record_separator(lines[0][1]) if len(lines) == 1 else "\n",
    )
    lines = [
        (n, record) for n, line in lines for record in list_format.split_records(line) if record
    ][:SAMPLE_LINE_COUNT]
    voters = [(n, list_format.strip_marker(line)) for n, line in lines[bool(dialect.header) :]]
    separator = list_format.separator or _choose_separator(voters, dialect.column_roles, source)
    list_format = replace(list_format, separator=separator)
    if dialect.header is not False and list_format.record_separator == "\n":
        list_format = _choose_heading(list_format, lines, bool(dialect.header), source)
    body = [(n, list_format.split_line(line)) for n, line in lines if n >= list_format.first_line]
    roles = dialect.column_roles or detect_header_roles(list_format.header)
    if "separator" in directives and "skip" not in roles:  # Anki: "#deck column:2" and so on
        ignored = [value.strip() for key, value in directives.items() if key.endswith(" column")]
        remaining = iter(roles or ("word", "clue"))
        numbers = map(str, range(1, max([len(ignored) + 2, *(len(row) for _, row in body)]) + 2))
        columns = ["skip" if number in ignored else next(remaining, "skip") for number in numbers]
    else:
        columns = _choose_columns(body, roles, separator, source)
    return replace(list_format, columns=tuple(columns), is_declared=bool(roles))


def _choose_marker(lines: Lines) -> str:
    """Return the pattern of the bullets or item numbers that at least half of `lines` have."""
    # The first items distinguish "a. cat" from "E. coli", and "1 cat" from "7 dwarfs".
    for pattern, first_items in (
        (f"{BULLET}|{ITEM_NUMBER}", [set()]),
        (ITEM_LETTER, [{"a", "b"}, {"i", "ii"}]),
        (BARE_NUMBER, [{"1", "2"}]),
    ):
        matches = [match for _, line in lines if (match := re.match(pattern, line.lstrip()))]
        items = {"".join(match.groups()).lower() for match in matches}
        if len(matches) >= max(1, len(lines) // 2) and any(map(items.issuperset, first_items)):
            return pattern
    return ""


def _choose_record_separator(only_line: str) -> str:
    """Recognize "cat,Purrs;owl,Hoots", as Quizlet exports it, and "apple, pear, grape"."""
    if re.fullmatch(r"(?:[^;,\t]++[,\t][^;]++(?:;|$)){2,}", only_line):
        return ";"
    is_scored = re.match(r"\D[^\t;,]*[\t;,] *\d+ *[\t;,]", only_line)
    match = re.fullmatch(r" *+[^\s;,]++ *+([\t;,]) *+(?:[^\s;,]++ *+(?:\1 *+|$)){2,}", only_line)
    return match[1] if match and not is_scored else "\n"


def _choose_separator(lines: Lines, roles: Sequence[str], source: str) -> str:
    votes = [(number, detect_separator(line)) for number, line in lines]
    counts = Counter(vote for _, vote in votes)
    # A line without a separator fits every format, but outvotes the punctuation of phrases.
    plain_count = counts[""] if len(roles) < 2 else 0
    margins = {"": 0, "\t": counts["\t"] or -1}
    for key in ";", ",":
        unspaced, spaced = counts[key], counts[key + " "]
        margins[key] = (
            max(unspaced + spaced - plain_count, unspaced - spaced) if unspaced + spaced else -1
        )
    for key in ("dash", "brackets", "number") if len(roles) != 1 else ():
        margins[key] = counts[key] - plain_count if counts[key] else -1
    best, second = sorted(margins, key=margins.__getitem__, reverse=True)[:2]
    if not roles and margins[best] == margins[second]:
        tied = ([n for n, vote in votes if vote.strip(" ") == key] for key in (best, second))
        raise _create_tie_error("separator", *tied, source=source)
    if len(roles) > 1 and 2 * margins[best] < len(lines):
        texts = [line.strip() for _, line in lines[len(lines) > 2 :]]  # the first may be a title
        if "clue" in roles and is_alternating(lines):
            return "next line"
        if all(re.match(r"\S+-", text) for text in texts):
            return "hyphen"
        if not best or (
            all(" " in text for text in texts) and not counts[best] * (best in DELIMITERS)
        ):
            return "space" if roles[0] == "word" and roles[1] != "score" else "last space"
    return best or ("none" if roles else ";")


def _create_tie_error(subject: str, *groups: list[int], source: str) -> InputError:
    first, second = (format_list(map(str, numbers)) for numbers in groups)
    return InputError(
        t"the {subject} differs between equally many lines ({first}; and {second}): "
        t"make them alike, or give `columns` word,clue or word",
        source,
        max(min(numbers, default=0) for numbers in groups),
    )


def is_alternating(lines: Lines) -> bool:
    """Return whether blank lines separate pairs, or one line of most pairs has more words."""
    lines = lines[len(lines) % 2 :]  # the odd line may be a title
    counts, pair_count = [len(text.split()) for _, text in lines], len(lines) // 2
    gaps = [below > above + 1 for (above, _), (below, _) in pairwise(lines)]
    balance = sum((a > b) - (a < b) for a, b in zip(counts[::2], counts[1::2], strict=True))
    if pair_count < 2 or 3 * counts.count(1) < pair_count:
        return False
    is_spaced = all(gaps[1::2]) and not any(gaps[::2])
    return is_spaced or (4 * abs(balance) >= 3 * pair_count and pair_count + max(counts) > 4)


def _choose_heading(
    list_format: ListFormat, lines: Lines, is_required: bool, source: str
) -> ListFormat:
    """Return `list_format` with its title, its header, and the first line after them."""
    rows = [list_format.split_line(line) for _, line in lines[: MAX_TITLE_LINES + 2]] + [[]]
    texts = [[field.strip() for field in row if field.strip()] for row in rows]
    single_count = next(index for index, row in enumerate(texts) if len(row) != 1)
    # Below a line of several fields, only names of one word each make a header.
    header_indices = [
        index
        for index, (row, next_row) in enumerate(pairwise(rows))
        if detect_header_roles(row, next_row)
        and (index <= single_count or " " not in "".join(texts[index]))
    ]
    is_typed = list_format.separator not in DELIMITERS
    is_set_apart = len(lines) > 1 and lines[1][0] > lines[0][0] + 1
    if list_format.separator == "next line":
        title_count, has_header = max(len(lines) % 2, is_required), False
    elif header_indices:
        title_count, has_header = header_indices[0], True
    elif is_required:
        title_count = int(single_count > 0 or (is_typed and is_set_apart))
        names = texts[title_count]
        has_header = not title_count or (len(names) > 1 and any(map(classify_header, names)))
    else:
        is_unmarked = list_format.lacks_marker(lines[0][1]) and (single_count or is_typed)
        is_above_table = (
            single_count and " " in texts[0][0] and all(len(row) > 1 for row in texts[1:-1])
        )
        is_alone = (single_count and len(lines) > 1) or (is_typed and is_set_apart)
        is_named = is_alone and is_title(" ".join(texts[0]))
        title_count, has_header = (
            int(bool(is_named or (is_set_apart and (is_unmarked or is_above_table)))),
            False,
        )
    # The lines above a header are a title only if they are unlike the rows below it.
    has_table = any(len(list_format.split_line(line)) > 1 for _, line in lines[title_count + 1 :])
    max_title_count = single_count if has_table else 0
    if has_header and title_count > max_title_count and not is_required:
        raise InputError(
            t"this line is like a header, but line {lines[max_title_count][0]} is above it: give "
            t"`header` if the lines above are a title, or `no_header` if all are words",
            source,
            lines[title_count][0],
        )
    titles = (lines[n][1] if is_typed else " ".join(texts[n]) for n in range(title_count))
    return replace(
        list_format,
        title=" ".join(" ".join(titles).split()).rstrip(":"),
        header=tuple(rows[title_count]) if has_header else (),
        first_line=1 + max((n for n, _ in lines[: title_count + has_header]), default=0),
    )


def _choose_columns(
    body: Sequence[tuple[int, list[str]]], roles: Sequence[str], separator: str, source: str
) -> list[str]:
    """Return `roles` aligned with the columns of `body`, or infer them if `roles` is empty."""
    columns = list(zip_longest(*(fields for _, fields in body), fillvalue=""))
    # A field that starts with a space continues a clue that has a comma.
    width = max(
        (n for n, column in enumerate(columns, 1) if _is_majority(r"\S.*", column)), default=0
    )
    offset = 0
    while (
        "skip" not in roles and offset + (len(roles) or 1) < width and _is_margin(columns[offset])
    ):
        offset += 1
    if roles:
        padding = "word" if roles.count("word") > 1 else "skip"
        return ["skip"] * offset + [*roles] + [padding] * (width - offset - len(roles))
    votes: Mapping[bool, list[int]] = {True: [], False: []}
    for number, fields in body:
        if field := "".join(fields[offset + 1 : offset + 2]).strip():
            votes[bool(re.fullmatch(SCORE, field))].append(number)
    if votes[True] and len(votes[True]) == len(votes[False]):
        raise _create_tie_error("type of the second column", *votes.values(), source=source)
    # A list of plain words has an empty score column, and so has "cat;;Purrs".
    is_scored = len(votes[True]) > len(votes[False]) or (
        not votes[False] and separator in DELIMITERS
    )
    inferred = ["skip"] * offset + ["word"] + ["score"] * is_scored + ["clue"]
    if width > len(inferred):
        raise InputError(
            t"cannot tell what the {width} columns hold: give `columns` word,skip,clue or "
            t"similar, or `columns` word,word if all are words",
            source,
            body[0][0],
        )
    return inferred


def _is_majority(pattern: str, column: Sequence[str]) -> bool:
    return 2 * sum(bool(re.fullmatch(pattern, field)) for field in column) > len(column)


def _is_margin(column: Sequence[str]) -> bool:
    """Return whether most of `column` is empty, bullets, or consecutive numbers below 1000."""
    numbers = {int(field) for field in column if re.fullmatch(r"\s*\d{1,3}\s*", field)}
    consecutive_count = sum(number + 1 in numbers or number - 1 in numbers for number in numbers)
    return 2 * consecutive_count > len(column) or _is_majority(r"\s*(\d+[.)]|\W)?\s*", column)
