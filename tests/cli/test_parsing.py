"""The command's own argument conversion, which avoids importing pydantic at start-up."""

import subprocess
import sys
from unittest.mock import patch

import pytest
from support.commands import run_command
from support.paths import PUZZLES

from cpfill.cli.main import Command

CORNER = [PUZZLES / "blackout/corner.txt", "-w", PUZZLES / "blackout/corner.words"]


def parse_parameters(arguments):
    with patch.object(Command, "invoke") as invoke:
        invoke.return_value = None
        run_command(*arguments.split())
    parameters = invoke.call_args.args[0].params
    return {name: (type(value), value) for name, value in parameters.items() if value != ()}


@pytest.mark.parametrize(
    "arguments",
    [
        "solve grid.txt",
        "solve grid.txt -w a -w b --mode all --limit 3 --time-limit 0.5 --connected --format json",
        "place cat dog --rule free --size 5x5 --seed -3",
        "theme one two --fill",
        "fill grid.txt --improve 2 --min-score 50 --ban a --ban b",
        "revise a.ipuz --set 1A=CAT",
        "check a.ipuz",
        "edit",
        "design",
        "make --decoys 3",
        "convert a.txt b.puz --author me --force",
        "test ./program --cases 5",
    ],
)
def test_conversion_matches_typer(arguments):
    converted = parse_parameters(arguments)
    with patch("cpfill.cli.main.convert_arguments", side_effect=ValueError):
        assert converted == parse_parameters(arguments)


@pytest.mark.parametrize("option", [["--limit", "x"], ["--mode", "some"], ["extra"]])
def test_invalid_argument_is_a_usage_error(option):
    status, _, error = run_command("solve", *CORNER, *option)
    assert status == 2 and option[0] in error


def test_small_puzzle_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "cpfill", "solve", *CORNER, "--count"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in modules
    assert modules.isdisjoint({"pydantic", "soupsieve", "numpy", "numba", "ortools", "rich"})
