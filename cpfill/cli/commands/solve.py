"""`cpfill solve`: solve a blackout puzzle."""

from typing import Annotated

from typer import Argument

from cpfill import (
    Blackout,
    InputError,
    read_blackout,
)
from cpfill.cli import options
from cpfill.cli.options import define_option
from cpfill.cli.output import PuzzleContent
from cpfill.cli.session import PuzzleQuery


def run_command(
    grid: Annotated[str, Argument(metavar="GRID", help="Rows of letters, and a +N for each word.")],
    *,
    words: options.WordFiles = None,
    lengths: Annotated[
        str | None,
        define_option("--lengths", metavar="N,N,...", help="In place of the file's +N lines."),
    ] = None,
    connected: options.Connected = False,
    symmetric: options.SymmetricBlocks = False,
    require: options.Require = None,
    query_options: options.QueryOptions,
    sample: Annotated[
        int | None,
        define_option(
            "--sample", metavar="N", help="Draw N boards at random.", panel="Which boards"
        ),
    ] = None,
    estimate: Annotated[
        bool,
        define_option(
            "--estimate",
            help="Estimate the number of boards, with a 95% interval.",
            panel="Which boards",
        ),
    ] = False,
    check_options: options.CheckOptions,
    solver_options: options.SolverOptions,
    output_options: options.OutputOptions,
    input_options: options.InputOptions,
) -> None:
    """Black out letters until only words of the given lengths remain.

    \b
    Examples:
      cpfill solve grid.txt -w words.txt --mode all
      cpfill solve grid.txt --lengths 3,5,5 --connected --count
      cpfill solve grid.txt -w words.txt --estimate --time-limit 10
      cpfill solve grid.txt -w words.txt --mode all --verify my_output.txt
    """
    query = PuzzleQuery(
        words,
        query_options,
        check_options,
        input_options,
        solver_options,
        output_options,
        sample=sample,
        estimate=estimate,
    )
    crossword = read_blackout(
        grid, input_options.dialect, None if lengths is None else _parse_lengths(lengths)
    )
    word_list = query.load_word_list()
    required = input_options.parse_word_values(require)
    puzzle = Blackout(crossword.grid, crossword.lengths, word_list, connected, symmetric, required)
    phrases = word_list.phrases if output_options.word_bank else {}
    content = PuzzleContent(crossword, word_list.clues, phrases=phrases, blackout=puzzle)
    query.solve_and_exit(puzzle, content)


def _parse_lengths(text: str) -> list[int]:
    try:
        return [int(length) for length in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"--lengths must be integers such as 3,5,5, got {text!r}") from None
