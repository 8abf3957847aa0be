"""Messages that refer to API parameters, so that each client can spell them in its own way.

In the literal text of a template string, a name in backticks is a parameter. Interpolated values
are data and are never parsed, so backticks in a user's text stay unchanged.
"""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from string.templatelib import Template, convert
from typing import NamedTuple, Self

PARAMETER_PATTERN = re.compile(r"`(\w+)`")
PLACEHOLDER_PATTERN = re.compile(r"(%[-.\d]*[a-z%])")

type ParameterFormatter = Callable[[Parameter], str]


class Parameter(NamedTuple):
    """A reference to an API parameter. Interpolate one where the name is computed."""

    name: str

    def __str__(self) -> str:
        return f"`{self.name}`"


class Message(str):
    """The concatenation of `sources` as the API shows it, with its structure kept in `parts`.

    `+`, `join` and interpolation into a template preserve the structure. An f-string discards it.
    """

    parts: tuple[str | Parameter, ...]

    def __new__(cls, *sources: str | Template | Parameter) -> Self:
        parts = tuple(part for source in sources for part in _iter_parts(source))
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = parts
        return message

    def __str__(self) -> str:
        """Return `self`, so that `str(error)` preserves the structure of an error's message."""
        return self

    def __add__(self, other: str) -> Message:
        return Message(self, other)

    def __radd__(self, other: str) -> Message:
        return Message(other, self)

    def join(self, items: Iterable[str]) -> Message:
        return Message(*[source for item in items for source in (self, item)][1:])


def render_message(text: str, format_parameter: ParameterFormatter) -> str:
    """Return `text` with each parameter formatted. A plain string has none, and is unchanged."""
    parts = _iter_parts(text)
    return "".join(part if isinstance(part, str) else format_parameter(part) for part in parts)


def get_log_message(record: logging.LogRecord) -> Message:
    """Return a record's message. Its format string is literal text, and its arguments are data."""
    if not record.args:
        return record.msg if isinstance(record.msg, Message) else Message(Template(record.msg))
    arguments = iter(record.args)
    sources: list[str | Template] = []
    for index, text in enumerate(PLACEHOLDER_PATTERN.split(record.msg)):
        if index % 2 == 0:
            sources.append(Template(text))
        elif text == "%%":
            sources.append("%")
        else:
            argument = next(arguments)
            sources.append(argument if isinstance(argument, Message) else text % (argument,))
    return Message(*sources)


def _iter_parts(source: str | Template | Parameter) -> Iterator[str | Parameter]:
    if not isinstance(source, Template):
        yield from source.parts if isinstance(source, Message) else [source]
        return
    for item in source:
        if isinstance(item, str):
            for index, text in enumerate(PARAMETER_PATTERN.split(item)):
                yield Parameter(text) if index % 2 else text
        elif isinstance(value := convert(item.value, item.conversion), Message | Parameter):
            yield from _iter_parts(value)
        else:
            yield format(value, item.format_spec)
