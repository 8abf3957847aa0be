"""Run the commands in-process, and parse their output."""

import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest

from cpfill.cli import dropin as dropin_command
from cpfill.cli import main


class CommandOutput(NamedTuple):
    status: int
    out: str
    err: str


def run_command(*arguments, dropin=False):
    """Run `cpfill`, or with `dropin` `cpfill-blackout`, in-process and capture its output."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as exit_info:
        (dropin_command if dropin else main).main([str(argument) for argument in arguments])
    return CommandOutput(
        exit_info.value.code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode()
    )


def parse_boards(output):
    """Return the boards in a command's text `output`, each as a tuple of rows."""
    return [tuple(board.split()) for board in output.split("Board:\n")[1:]]
