"""`cpfill check`: report a crossword's style violations, warnings and statistics."""

import sys
from typing import Annotated

from typer import Argument

import cpfill
from cpfill import Format, Report, tallied
from cpfill.cli import options
from cpfill.cli.options import define_option
from cpfill.cli.terminal import ExitCode, ignore_closed_pipe, print_stdout


def run_command(
    file: Annotated[
        str, Argument(metavar="FILE", help="A grid or a puzzle: empty, partly filled or full.")
    ],
    *,
    words: options.SetterWordFiles = None,
    style: Annotated[
        str | None,
        define_option(
            "--style", metavar="NAME", help="american, british or barred; inferred by default."
        ),
    ] = None,
    symmetry: options.Symmetry = None,
    min_score: Annotated[
        int | None,
        define_option(
            "--min-score", metavar="N", help="Entries that score less are weak (default 30)."
        ),
    ] = None,
    format: Annotated[
        Format, define_option("--format", help="The format of standard output.")
    ] = Format.TEXT,
    input_options: options.InputOptions,
) -> None:
    """List a crossword's errors, warnings and statistics. Exit 1 if it has an error.

    \b
    Examples:
      cpfill check draft.puz -w list.dict
      cpfill check grid.txt --style british --format json
    """
    crossword = cpfill.read_crossword(file, input_options.dialect)
    word_list = input_options.load_word_list(options.resolve_word_files(words))
    report = cpfill.check(crossword, word_list, style=style, symmetry=symmetry, min_score=min_score)
    with ignore_closed_pipe():
        print_stdout(_format_report(report) if format == Format.TEXT else report.to_json())
    sys.exit(ExitCode.SOLVED if report.ok else ExitCode.IMPOSSIBLE)


def _format_report(report: Report) -> str:
    figures = report.figures
    means = {"mean length": figures.mean_length, "mean score": figures.mean_score}
    statistics = [f"entries {figures.entries}", f"blocks {figures.blocks}"]
    statistics += [f"{name} {mean:.2f}" for name, mean in means.items() if mean is not None]
    verdict = "no faults" if report.ok else tallied(len(report.faults), "fault")
    lines = [
        *(f"fault: {finding.message}" for finding in report.faults),
        *(f"remark: {finding.message}" for finding in report.remarks),
        ", ".join(statistics),
        f"letters not used: {' '.join(figures.unused_letters) or 'none'}",
        f"{verdict} in the {report.style} style",
    ]
    return "\n".join(lines)
