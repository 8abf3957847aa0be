"""Only the command spells flags. Lower layers name parameters, which the command translates."""

import ast
import json
import re
from pathlib import Path

import pytest
from support.commands import run_command
from support.paths import PUZZLES

import cpfill
from cpfill.cli.main import COMMANDS, IRREGULAR_FLAGS

PACKAGE = Path(cpfill.__file__).parent
FLAG_PATTERN = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
CLI_FLAGS = {
    flag
    for path in PACKAGE.glob("cli/**/*.py")
    for flag in FLAG_PATTERN.findall(path.read_text(encoding="utf-8"))
}


def iter_strings(node, skip):
    """Yield the string literals under `node`, except docstrings and subtrees that match `skip`."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node
    elif not (skip(node) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))):
        for child in ast.iter_child_nodes(node):
            yield from iter_strings(child, skip)


def find_strings(predicate, skip=lambda _: False):
    """Return the location and text of each matching string literal outside `cli`."""
    return [
        f"{path.relative_to(PACKAGE)}:{node.lineno}: {node.value}"
        for path in PACKAGE.rglob("*.py")
        if not path.is_relative_to(PACKAGE / "cli")
        for node in iter_strings(ast.parse(path.read_bytes()), skip)
        if predicate(node.value)
    ]


def test_no_string_below_cli_spells_a_flag():
    assert {"--min-score", "--connected"} <= CLI_FLAGS
    assert find_strings(lambda text: CLI_FLAGS.intersection(FLAG_PATTERN.findall(text))) == []


def test_parameters_with_flags_are_named_in_templates():
    """A plain string would reach the command's user with the API's spelling."""

    def is_exempt(node):
        is_call = isinstance(node, ast.Call)
        return isinstance(node, ast.TemplateStr) or (
            is_call and re.fullmatch(r"TypeError|log\.\w+", ast.unparse(node.func))
        )

    def names_parameter(text):
        return "%s" not in text and parameters.intersection(re.findall(r"`(\w+)`", text))

    parameters = {flag[2:].replace("-", "_") for flag in CLI_FLAGS} | set(IRREGULAR_FLAGS)
    parameters -= set(COMMANDS)
    assert find_strings(names_parameter, is_exempt) == []


@pytest.mark.parametrize("output_format", ["text", "json"])
def test_reason_uses_flags_in_the_command_only(output_format):
    grid, words = PUZZLES / "fill/coral.txt", PUZZLES / "fill/mini.dict"
    reason = cpfill.solve(cpfill.Fill.read(grid, words, min_score=60)).reason
    assert "`min_score` 60" in reason.conflict
    result = run_command("fill", grid, "-w", words, "--min-score", 60, "--format", output_format)
    assert reason.message.replace("`min_score`", "--min-score") in result.err
    if output_format == "json":
        assert "--min-score 60" in json.loads(result.out)["reason"]["conflict"]


def test_backticks_in_user_text_are_not_rewritten(tmp_path):
    grid, existing = PUZZLES / "fill/mini.txt", tmp_path / "`force`.txt"
    existing.touch()
    error = run_command("convert", grid, existing).err
    assert "`force`.txt" in error and "--force" in error
