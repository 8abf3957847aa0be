"""The `cpfill` command. Only the requested subcommand's module is imported."""

import inspect
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any
lazy from importlib.metadata import version

import typer
from typer.core import TyperCommand, TyperOption

from cpfill.cli.options import convert_arguments, flatten_option_groups, parameter_order
from cpfill.cli.terminal import ExitCode, handle_command_errors

COMMANDS = (
    "solve",
    "place",
    "theme",
    "fill",
    "revise",
    "check",
    "edit",
    "design",
    "words",
    "make",
    "convert",
    "test",
)
COMMANDS_WITHOUT_REQUIRED_ARGUMENTS = ("edit", "design", "make", "install")
# An API parameter is set by the flag of the same name, except for these.
IRREGULAR_FLAGS = {
    "executor": "--jobs or --scheduler",
    "place_most": "--partial",
    "banned": "--ban",
    "keep": "--keep",
    "required": "--require",
    "weights": "--weight",
    "words": "-w",
}


class Command(TyperCommand):
    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        """Convert valid arguments directly, and leave help and usage errors to typer.

        typer's own conversion imports pydantic, which takes longer than most puzzles do. It would
        also keep only the last value of a single-valued option that is repeated.
        """
        values, extra, parsed_parameters = self.make_parser(context).parse_args(list(arguments))
        parameter_order[:] = [parameter.name for parameter in parsed_parameters]
        for parameter, occurrence_count in Counter(parsed_parameters).items():
            if (
                occurrence_count > 1
                and isinstance(parameter, TyperOption)
                and not (parameter.multiple or parameter.is_flag)
            ):
                context.fail(
                    f"{parameter.opts[0]} takes one value, but is given {occurrence_count} times"
                )
        if not extra and self.callback:
            with suppress(TypeError, ValueError):
                context.params = convert_arguments(self.callback, values)
                return []
        return super().parse_args(context, arguments)

    def format_help(self, context: Any, formatter: Any) -> None:
        """Regroup the options by the HELP_SECTIONS of the command's module, if it has them."""
        sections = getattr(inspect.getmodule(self.callback), "HELP_SECTIONS", {})
        headings = {name: key for key, names in sections.items() for name in names.split()}
        ranks = {name: rank for rank, name in enumerate(headings)}
        self.params.sort(key=lambda parameter: ranks.get(parameter.name, len(ranks)))
        for parameter in self.params if sections else ():
            if isinstance(parameter, TyperOption):
                parameter.rich_help_panel = headings.get(parameter.name, [*sections][-1])
        super().format_help(context, formatter)

    def format_options(self, context: Any, formatter: Any) -> None:
        """Write plain help under the headings that rich help has, which typer omits."""
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(context):
            is_option = isinstance(parameter, TyperOption)
            heading = getattr(parameter, "rich_help_panel", None) or "Options"
            if record := parameter.get_help_record(context):
                sections.setdefault(heading if is_option else "Arguments", []).append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)

    def invoke(self, context: Any) -> None:
        names = [name for parameter in self.params for name in parameter.opts if name[:2] == "--"]
        flags = {name[2:].replace("-", "_"): name for name in names} | IRREGULAR_FLAGS
        with handle_command_errors(flags):
            super().invoke(context)


@handle_command_errors()
def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="rich" if sys.stdout.isatty() else None,
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
    )
    program, names = "cpfill", list(COMMANDS)
    if arguments and arguments[0] in COMMANDS:  # an app with one command and no callback runs it
        program, names, arguments = f"cpfill {arguments[0]}", arguments[:1], arguments[1:]
    else:
        app.callback()(_handle_global_options)
    for name in names:
        module = import_module(f"cpfill.cli.commands.{name}")
        if subcommands := getattr(module, "SUBCOMMANDS", None):
            group = app if len(names) == 1 else typer.Typer()
            group.callback(help=module.HELP)(lambda: None)
            for subcommand, function in subcommands.items():
                _add_command(group, subcommand, function)
            if group is not app:
                app.add_typer(group, name=name)
        else:
            _add_command(app, name, module.run_command)
    try:
        app(arguments, prog_name=program)
    except SystemExit as system_exit:
        # typer exits with 1 when it writes help to a closed pipe
        if system_exit.code == 1 and not isinstance(system_exit.code, ExitCode):
            sys.exit(ExitCode.SOLVED)
        raise


def _add_command(app: typer.Typer, name: str, function: Callable[..., None]) -> None:
    needs_arguments = name not in COMMANDS_WITHOUT_REQUIRED_ARGUMENTS
    app.command(name, cls=Command, no_args_is_help=needs_arguments)(flatten_option_groups(function))


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"cpfill {version('cpfill')}")
        raise typer.Exit


def _handle_global_options(
    _: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """Solve and build crosswords with SAT and constraint programming.

    \b
    Exit status: 0 solved, 1 no solution, 2 bad input, 3 out of time,
    70 internal error, 130 interrupted. For examples: cpfill COMMAND --help
    """
