"""The bundled puzzles give their answers, and the examples in the manual run."""

import doctest
import re
import shlex
import shutil

import pytest
from support.commands import run_command
from support.paths import PUZZLES, ROOT

EXAMPLES = [line.split() for line in (PUZZLES / "examples.txt").read_text().splitlines()]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("models/*.md"))]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example[0])
def test_bundled_puzzles_have_the_expected_boards(example, engine, monkeypatch):
    expected_file, *arguments = example
    if engine == "backtrack" and "metropolis" in expected_file:
        pytest.skip("too slow for plain recursion")
    monkeypatch.chdir(PUZZLES)
    output = run_command(*arguments, "--engine", engine).out
    assert sorted(output.split("Board:")) == sorted(
        (PUZZLES / expected_file).read_text().split("Board:")
    )


def find_code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(PUZZLES, tmp_path / "puzzles")
    shutil.copytree(ROOT / "docs/img", tmp_path / "docs/img")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if find_code_blocks(p, "console")], ids=lambda p: p.name
)
def test_console_examples_match_their_output(page, checkout):
    """A `console` block is commands after `$`, each with its standard output; `...` is anything."""
    for example in re.split(r"^\$ ", "".join(find_code_blocks(page, "console")), flags=re.M)[1:]:
        command, _, expected = example.replace("\\\n", "").partition("\n")
        command, _, file = command.partition(" > ")
        program, *arguments = shlex.split(command, comments=True)
        result = run_command(*arguments, dropin=program.endswith("-blackout"))
        assert result.status in (0, 1), result.err
        if file:
            with open(file, "w", encoding="utf-8") as redirected:
                redirected.write(result.out)
        elif expected:
            assert doctest.OutputChecker().check_output(expected, result.out, doctest.ELLIPSIS), (
                result.out
            )


@pytest.mark.parametrize(
    "page", [p for p in PAGES if find_code_blocks(p, "pycon")], ids=lambda p: p.name
)
def test_python_examples_match_their_output(page, checkout):
    test = doctest.DocTestParser().get_doctest(
        "\n".join(find_code_blocks(page, "pycon")), {}, page.name, None, 0
    )
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_link_targets_exist(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
