"""`cpfill-blackout`: a drop-in replacement for students' programs, with the same I/O format."""

import sys

from cpfill import Blackout, Format, InputError, Solver
from cpfill.cli.output import StdoutPrinter
from cpfill.cli.terminal import ExitCode, handle_command_errors, print_stderr, show_progress

USAGE = "usage: cpfill-blackout DICT GRID one_solution|all_solutions count_only|print_boards [gc]"


@handle_command_errors()
def main(arguments: list[str] | None = None) -> None:
    match sys.argv[1:] if arguments is None else arguments:
        case [
            words,
            grid,
            "one_solution" | "all_solutions" as quantity,
            "count_only" | "print_boards" as output,
            *extra_arguments,
        ] if extra_arguments in ([], ["gc"]):
            puzzle = Blackout.read(grid, words, connected=bool(extra_arguments))
            sys.exit(
                _solve_and_print(puzzle, quantity == "all_solutions", output == "print_boards")
            )
        case ["--help" | "-h"]:
            print(USAGE)
            sys.exit(ExitCode.SOLVED)
    raise InputError(USAGE)


def _solve_and_print(puzzle: Blackout, all_solutions: bool, print_boards: bool) -> ExitCode:
    solver = Solver(explain=False, progress=show_progress if sys.stderr.isatty() else None)
    printer = StdoutPrinter(Format.TEXT, plain=True)
    if all_solutions:
        result = solver.list(puzzle).print(printer) if print_boards else solver.count(puzzle)
    else:
        result = solver.find(puzzle)
        if result.board and print_boards:
            printer.add(result.board)
    printer.finish(result)
    if result.reason:  # set only for a count that is out of reach
        print_stderr(result.reason.message)
    return ExitCode.from_status(result.status) if result.stopped else ExitCode.SOLVED
