"""Messages carry parameter references, and only the command knows the flags."""

import logging
import pickle

import pytest

from cpfill.errors import InputError
from cpfill.messages import Message, Parameter, get_log_message, render_message


def render_upper(text):
    return render_message(text, lambda parameter: parameter.name.upper())


def test_only_literal_text_is_parsed():
    user_text = "`limit`"
    message = Message(t"`limit` must be < {1000:,}, got {user_text!r}")
    assert message == "`limit` must be < 1,000, got '`limit`'"
    assert render_upper(message) == "LIMIT must be < 1,000, got '`limit`'"
    assert render_upper(user_text) == user_text


def test_composition_preserves_parameters():
    inner = Message(Parameter("seed"))
    message = "`a` " + Message(t"({inner}) ") + Message(", ").join([inner, "`b`", inner])
    assert render_upper(message) == "`a` (SEED) SEED, `b`, SEED"


def test_pickled_error_keeps_parameters():
    error = pickle.loads(pickle.dumps(InputError(t"give `force`", "`force`.txt", 3)))
    assert render_upper(str(error)) == "`force`.txt:3: give FORCE"
    assert (error.cause, error.source, error.line) == ("give `force`", "`force`.txt", 3)


@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [
        ("%s:%d: give `encoding`", ("`encoding`%s", 2), "`encoding`%s:2: give ENCODING"),
        ("%.1f%% %s", (1.25, Message(t"`seed`")), "1.2% SEED"),
        ("100% of `words`", (), "100% of WORDS"),
    ],
)
def test_log_arguments_are_not_parsed(text, arguments, expected):
    record = logging.makeLogRecord({"msg": text, "args": arguments})
    assert get_log_message(record) == record.getMessage()
    assert render_upper(get_log_message(record)) == expected
