"""Formatting of counts, lists and user text for messages."""

from collections.abc import Iterable

from cpfill.messages import Message

NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
MAX_LISTED_NAMES = 8  # longer lists are truncated in messages


def spell_number(count: int) -> str:
    return NUMBER_WORDS[count] if count < len(NUMBER_WORDS) else f"{count:,}"


def spell_count(count: int, noun: str) -> str:
    """Format a count in words: "no slot", "one slot" or "two slots"."""
    return f"{spell_number(count)} {noun}s" if count > 1 else f"{spell_number(count)} {noun}"


def tallied(count: int, noun: str) -> str:
    """Format a count with its noun.

    Args:
        count: The number of items.
        noun: The singular noun, whose plural ends in s.

    Returns:
        Text such as "0 slots", "1 slot" or "2,000 slots".
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def format_same_count(count: int, noun: str) -> str:
    """Format as "the same slot" or "the same two slots"."""
    return f"the same {noun if count == 1 else spell_count(count, noun)}"


def format_sized_count(count: int, length: int, noun: str = "word") -> str:
    """Format as "two five-letter words"."""
    return spell_count(count, f"{spell_number(length)}-letter {noun}")


def format_limited_count(count: int, length: int, noun: str = "word") -> str:
    """Format as "only one five-letter word" or "no five-letter word"."""
    return (
        f"only {format_sized_count(count, length, noun)}"
        if count
        else format_sized_count(count, length, noun)
    )


def format_list(names: Iterable[str], conjunction: str = "and") -> str:
    """Format as "A, B and C", truncating after MAX_LISTED_NAMES names."""
    displayed = list(names)
    if len(displayed) > MAX_LISTED_NAMES + 1:
        displayed[MAX_LISTED_NAMES:] = [f"{len(displayed) - MAX_LISTED_NAMES:,} more"]
    return Message(f" {conjunction} ").join(
        filter(None, [Message(", ").join(displayed[:-1]), *displayed[-1:]])
    )


def format_parenthetical(names: Iterable[str]) -> str:
    """Format as " (A and B)", or return "" if `names` is empty or too long."""
    displayed = list(names)
    return f" ({format_list(displayed)})" if 0 < len(displayed) <= MAX_LISTED_NAMES else ""


def format_open_cell_error(position: str) -> str:
    return (
        f"the cell at {position} is open, but a blackout grid holds only letters and blocks; "
        "for open cells use `place` or `fill`"
    )


def printable(text: str) -> str:
    """Escape control characters, so that a terminal does not interpret them.

    Args:
        text: Untrusted text.

    Returns:
        `text` with each unprintable character, except newline, as a backslash escape.
    """
    return "".join(
        char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text
    )
