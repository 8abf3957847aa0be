"""The commands return correct exit codes and never lose a file."""

import os
import shutil
import signal
import subprocess
import sys

import pytest
from support.commands import run_command
from support.paths import PUZZLES

GRID, WORDS = PUZZLES / "blackout/corner.txt", PUZZLES / "blackout/corner.words"
MINI = PUZZLES / "fill/mini.txt"
SOLVE = ["solve", GRID, "-w", WORDS]
COMMAND = [sys.executable, "-m", "cpfill"]


@pytest.mark.parametrize(
    "repeated_option", ["--verify a --verify b", "--seed 1 --seed=1", "-o a.txt --output b.txt"]
)
def test_repeated_single_value_option_is_rejected(repeated_option):
    result = run_command(*SOLVE, *repeated_option.split())
    assert result.status == 2
    assert "takes one value" in result.err


def test_flags_and_lists_may_repeat():
    assert run_command(*SOLVE, "-w", WORDS, "--count", "--count").status == 0


def test_errors_name_the_option():
    assert "--max-shared must be >= 1" in run_command("fill", MINI, "--max-shared", 0).err


@pytest.mark.parametrize(
    "command",
    [["solve", GRID], ["place", "--size", "9x9"], ["make", "--size", 5], ["design", "--size", 5]],
    ids=lambda command: command[0],
)
def test_word_list_is_never_overwritten(command, tmp_path):
    words = shutil.copy(WORDS, tmp_path / "words.txt")
    assert run_command(*command, "-w", words, "-o", words, "--force").status == 2
    assert words.read_bytes() == WORDS.read_bytes()


def test_numbered_file_collision_is_detected_before_solving(tmp_path):
    (tmp_path / "out-2.txt").write_text("mine")
    assert run_command(*SOLVE, "--mode", "all", "-o", tmp_path / "out.txt", "--format", "jsonl")[
        :2
    ] == (
        2,
        "",
    )


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("options", "status"),
    [("--sample 1", 0), ("--nonsense", 2), ("--lengths 9", 1), ("--limit 0", 2)],
)
def test_unwritable_stderr_does_not_change_exit_code(options, status):
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [*COMMAND, *SOLVE, *options.split()], stdout=subprocess.PIPE, stderr=full
        )
    assert result.returncode == status


# Sends itself SIGTERM at the first progress report that has a board.
SIGTERM_SCRIPT = """
import os, signal, cpfill.cli.start, cpfill.context as context
report = context.SearchContext.report_best
def terminate(self, board):
    report(self, board)
    os.kill(os.getpid(), signal.SIGTERM)
context.SearchContext.report_best = terminate
cpfill.cli.start.cpfill()
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
def test_sigterm_saves_current_board(tmp_path):
    saved, fill = tmp_path / "saved.txt", PUZZLES / "fill"
    arguments = [
        "fill",
        fill / "mini.txt",
        "-w",
        fill / "mini.dict",
        "--improve",
        "60",
        "-o",
        saved,
    ]
    result = subprocess.run(
        [sys.executable, "-c", SIGTERM_SCRIPT, *arguments], capture_output=True, text=True
    )
    assert result.returncode == 0
    assert saved.read_text() in result.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="standard input has no path there")
def test_word_list_on_stdin_is_not_overwritten(tmp_path):
    (words := tmp_path / "words.txt").write_text("cat\n")
    (grid := tmp_path / "grid.txt").write_text("+3\nCAT\n")
    with words.open() as file:
        command = [*COMMAND, "solve", grid, "-w", "-", "-o", words, "--force"]
        assert subprocess.run(command, stdin=file, capture_output=True).returncode == 2
    assert words.read_text() == "cat\n"
