"""The exceptions that cpfill raises, and the argument checks that raise them."""

import reprlib
import sys
from numbers import Integral, Real
from string.templatelib import Template
from types import UnionType
from typing import Self

from cpfill.messages import Message, Parameter


class InputError(ValueError):
    """Invalid input or usage.

    Args:
        message: The problem and its remedy. A template may name parameters: see `cpfill.messages`.
        source: The name of the file that has the problem.
        line: The line number in `source`, from 1.
    """

    def __init__(
        self, message: str | Template, source: str | None = None, line: int | None = None
    ) -> None:
        self.cause, self.source, self.line = Message(message), source, line
        location = ":".join(str(part) for part in (source, line) if part is not None)
        super().__init__(f"{location}: " + self.cause if location else self.cause)


class OffensiveFillError(InputError):
    """A single fill was found only with an offensive entry."""

    @classmethod
    def from_word(cls, word: str) -> Self:
        return cls(
            t"the only fills found have an offensive entry, such as {word}: "
            t"enter it yourself, or give `allow_offensive`"
        )


class OutOfTime(Exception):
    """The time limit expired. This says nothing about whether a solution exists."""


class OutOfReach(OutOfTime):
    """The search was aborted because it cannot finish in practice. The message says why."""


class InternalError(RuntimeError):
    """A bug in cpfill, such as a board that the verifier rejects."""


def check_type(name: str, value: object, expected_type: type | UnionType, description: str) -> None:
    """Raise TypeError unless `value` has `expected_type`. `description` is such as "a Fill"."""
    if not isinstance(value, expected_type):
        raise TypeError(f"`{name}` must be {description}, got {reprlib.repr(value)}")


def check_integer(name: str, value: int, minimum: int | None = None) -> None:
    """Raise unless `value` is an integer, and from `minimum` to sys.maxsize if that is given."""
    check_type(name, value, Integral, "an integer")
    if minimum is not None and not minimum <= value <= sys.maxsize:
        bound = f">= {minimum}" if value < minimum else f"<= {sys.maxsize:,}"
        raise InputError(t"{Parameter(name)} must be {bound}, got {value}")


def check_seconds(name: str, value: float) -> None:
    check_type(name, value, Real, "a number of seconds")
    if not value >= 0:  # also rejects NaN
        raise InputError(t"{Parameter(name)} must be >= 0 seconds, got {value}")


def check_booleans(**arguments: bool | None) -> None:
    for name, value in arguments.items():
        if value not in (True, False, None):
            raise TypeError(f"`{name}` must be True or False, got {reprlib.repr(value)}")
