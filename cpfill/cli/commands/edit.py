"""`cpfill edit`: the grid editor, in a browser."""

import logging
import os
from dataclasses import asdict
from threading import Thread
from typing import Annotated
lazy import webbrowser

from typer import Argument

import cpfill
from cpfill import InputError
from cpfill.cli import options
from cpfill.cli.options import define_option
from cpfill.cli.terminal import print_stderr, print_stdout


def run_command(
    file: Annotated[
        str | None, Argument(metavar="[FILE]", help="A crossword, or the name for a new one.")
    ] = None,
    *,
    words: options.SetterWordFiles = None,
    no_browser: Annotated[
        bool, define_option("--no-browser", help="Only print the address.")
    ] = False,
    input_options: options.InputOptions,
) -> None:
    """Edit, fill and clue a grid in your browser. Ctrl-C ends it.

    \b
    Examples:
      cpfill edit -w list.dict
      cpfill edit draft.puz -w list.dict -w mine.dict
    """
    if file == "-":
        raise InputError("FILE must not be - (standard input), because the editor saves to it")
    word_files = options.resolve_word_files(words)
    editor = cpfill.Editor(
        file,
        input_options.load_word_list(word_files),
        dialect=input_options.dialect,
        protected=word_files,
        arguments=_list_arguments(words or [], input_options),
    )
    print_stdout(editor.address)
    print_stderr("the editor is at that address; Ctrl-C ends it")
    if not no_browser:  # use a thread, because some browsers block until they are closed
        Thread(target=webbrowser.open, args=[editor.address], daemon=True).start()
    logging.getLogger("cpfill").setLevel(logging.ERROR)  # the page displays later warnings
    editor.run()
    if editor.unsaved:
        print_stderr(f"there is unsaved work, which this brings back: {editor.restart_command}")


def _list_arguments(word_files: list[str], input_options: options.InputOptions) -> list[str]:
    """Return the options that load the same word lists from any directory."""
    arguments = [argument for file in word_files for argument in ("-w", os.path.abspath(file))]
    for name, value in asdict(input_options).items():
        if value:
            flag = "--" + name.replace("_", "-")
            arguments.append(flag if value is True else f"{flag}={value}")
    return arguments
