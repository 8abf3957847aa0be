"""Type checks for the JSON values of an ipuz file."""

from cpfill.errors import InputError

JSON_TYPE_NAMES = {dict: "an object", list: "a list", int: "a whole number", str: "text"}


def require_type[T](value: object, expected_type: type[T], description: str) -> T:
    if not isinstance(value, expected_type):
        raise InputError(f"not valid ipuz: {description} must be {JSON_TYPE_NAMES[expected_type]}")
    return value


def parse_string(value: object, description: str) -> str:
    """Return `value` as a string. Files also use integers and null."""
    return (
        ""
        if value is None
        else require_type(str(value) if type(value) is int else value, str, description)
    )
