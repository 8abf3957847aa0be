"""`cpfill test`: find the bugs in a blackout or fill program, or grade a class's programs."""

import sys
from enum import StrEnum
from itertools import groupby, islice
from typing import Annotated, Any

from typer import Argument

from cpfill import Grades, InputError, Solver, Status, WordList, read_words, tallied
from cpfill.cli import options
from cpfill.cli.options import define_option
from cpfill.cli.terminal import (
    ExitCode,
    ignore_closed_pipe,
    print_stderr,
    print_stdout,
    show_progress,
)

GRADING_STOP_MESSAGES = {
    Status.TIMEOUT: "out of time (--time-limit is for the whole command, --run-limit for each run)",
    Status.INTERRUPTED: "interrupted",
}


class JobName(StrEnum):
    BLACKOUT = "blackout"
    FILL = "fill"


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


def run_command(
    programs: Annotated[
        list[str] | None,
        Argument(metavar="PROGRAM...", help='Each is one command line, such as "python3 hw6.py".'),
    ] = None,
    *,
    job: Annotated[
        JobName, define_option("--job", help="What the programs solve (default blackout).")
    ] = JobName.BLACKOUT,
    cases: Annotated[
        int | None,
        define_option("--cases", metavar="N", help="How many to generate (default 140)."),
    ] = None,
    seed: Annotated[
        int, define_option("--seed", metavar="N", help="The seed that generates the cases.")
    ] = 0,
    no_gc: Annotated[bool, define_option("--no-gc", help="Do not run the modes with gc.")] = False,
    puzzles: Annotated[
        list[str] | None,
        define_option(
            "--puzzle", metavar="GRID", help="Add your own case, with its -w; repeatable."
        ),
    ] = None,
    words: options.WordFiles = None,
    weights: Annotated[
        list[str] | None,
        define_option(
            "--weight", metavar="KIND=POINTS", help="Points for a kind of case; 0 leaves it out."
        ),
    ] = None,
    timing: Annotated[
        bool, define_option("--timing", help="Also time puzzles of increasing size.")
    ] = False,
    run_limit: Annotated[
        float | None,
        define_option("--run-limit", metavar="SECONDS", help="For each run of a program."),
    ] = None,
    time_limit: Annotated[
        float | None,
        define_option("--time-limit", metavar="SECONDS", help="For the whole command."),
    ] = None,
    format: Annotated[
        ReportFormat, define_option("--format", help="The format of standard output.")
    ] = ReportFormat.TEXT,
    report_path: Annotated[
        str | None,
        define_option(
            "--output", "-o", metavar="FILE", help="Write a .csv, .json or JUnit .xml report."
        ),
    ] = None,
    gradescope_path: Annotated[
        str | None,
        define_option("--gradescope", metavar="FILE", help="Write Gradescope's results.json."),
    ] = None,
    export_directory: Annotated[
        str | None,
        define_option("--export", metavar="FOLDER", help="Write the cases and expected outputs."),
    ] = None,
    output_directory: Annotated[
        str | None, define_option("--save", metavar="FOLDER", help="Write each failing case here.")
    ] = None,
    force: Annotated[bool, define_option("--force", help="Replace files that exist.")] = False,
) -> None:
    """Test programs, and show the smallest case for each of their bugs.

    A program takes the arguments of cpfill-blackout or, with --job fill, STRUCTURE WORDS.
    It runs with your rights: this is no sandbox.
    Exit status: 0 if all pass, 1 if any fails.

    \b
    Examples:
      cpfill test ./a.out --save failures
      cpfill test "python3 hw6.py" --no-gc --puzzle grid.txt -w words.txt --timing
      cpfill test class/*/a.out -o report.csv
      cpfill test "python3 generate.py" --job fill --gradescope results.json --weight none=5
    """
    programs, inputs = programs or [], [*(puzzles or ()), *(words or ())]
    if not programs and (export_directory is None or report_path or gradescope_path):
        raise InputError("missing argument PROGRAM: only --export works without one")
    Grades.check_targets(
        programs,
        report_path,
        output_directory,
        gradescope=gradescope_path,
        force=force,
        protected=inputs,
    )
    selection: dict[str, Any] = {
        "job": job.value,
        "cases": cases,
        "puzzles": _pair_puzzles_with_words(puzzles or [], words or []),
        "gc": not no_gc,
        "weights": _parse_weights(weights or []),
    }
    progress = show_progress if sys.stderr.isatty() else None
    solver = Solver(time_limit=time_limit, seed=seed, progress=progress)
    if export_directory is not None:
        directories = solver.export_cases(export_directory, force=force, **selection)
        print_stderr(f"wrote {tallied(len(directories), 'case')} to {export_directory}")
    if not programs:
        return
    grades = solver.grade(programs, timing=timing, run_limit=run_limit, **selection)
    try:
        with ignore_closed_pipe():
            if format == ReportFormat.JSON or grades.grades:
                print_stdout(grades.to_json() if format == ReportFormat.JSON else str(grades))
    finally:
        _write_outputs(grades, report_path, gradescope_path, output_directory, force, format)
    if grades.status != Status.SOLVED:
        print_stderr(
            f"{GRADING_STOP_MESSAGES[grades.status]}, "
            f"with {len(grades.grades)} of {len(programs)} graded"
        )
    if grades.status == Status.INTERRUPTED or len(grades.grades) < len(programs):
        sys.exit(ExitCode.from_status(grades.status))
    sys.exit(ExitCode.SOLVED if grades.passed else ExitCode.IMPOSSIBLE)


def _pair_puzzles_with_words(puzzles: list[str], words: list[str]) -> list[tuple[str, WordList]]:
    """Pair each consecutive group of --puzzle options with one consecutive group of -w options."""
    if bool(puzzles) != bool(words):
        raise InputError("--puzzle GRID and -w LIST must be used together")
    values = {"puzzles": iter(puzzles), "words": iter(words)}
    groups: dict[str, list[list[str]]] = {"puzzles": [], "words": []}
    for name, group in groupby(name for name in options.parameter_order if name in values):
        groups[name].append(list(islice(values[name], len(list(group)))))
    if len(groups["puzzles"]) != len(groups["words"]):
        if min(map(len, groups.values())) > 1:
            raise InputError("each --puzzle must be followed by its -w, or all must share one -w")
        groups = {"puzzles": [puzzles], "words": [words]}
    word_lists = (read_words(*paths) for paths in groups["words"])
    return [
        (path, word_list)
        for paths, word_list in zip(groups["puzzles"], word_lists, strict=True)
        for path in paths
    ]


def _parse_weights(texts: list[str]) -> dict[str, float]:
    weights = {}
    for item in (item for text in texts for item in text.split(",")):
        kind, _, points = item.partition("=")
        try:
            weights[kind.strip()] = float(points)
        except ValueError:
            raise InputError(
                f"--weight must be KIND=POINTS, such as edges=2, got {item!r}"
            ) from None
    return weights


def _write_outputs(
    grades: Grades,
    report_path: str | None,
    gradescope_path: str | None,
    output_directory: str | None,
    force: bool,
    format: ReportFormat,
) -> None:
    for path, gradescope in [(report_path, False), (gradescope_path, True)]:
        if path is not None and grades.status == Status.SOLVED:
            grades.write(path, gradescope=gradescope, force=force)
            print_stderr(f"wrote {path}")
        elif path is not None:
            print_stderr(f"{path} was not written")
    saved = {} if output_directory is None else grades.save(output_directory, force=force)
    print_line = print_stdout if format == ReportFormat.TEXT else print_stderr
    with ignore_closed_pipe():
        for directory, command_line in saved.items():
            print_line(f"\nSaved in {directory}. To repeat the failure:\n{command_line}")
