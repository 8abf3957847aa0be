"""`cpfill make`: generate a blackout puzzle."""

import sys
from typing import Annotated

from typer import Argument

import cpfill
from cpfill import (
    InputError,
)
from cpfill.cli import options
from cpfill.cli.options import define_option
from cpfill.cli.session import CommandSession
from cpfill.cli.terminal import enforce_timeout, print_stderr, print_written_paths


def run_command(
    include: Annotated[
        list[str] | None, Argument(metavar="[WORD]...", help="Words that the answer must have.")
    ] = None,
    *,
    words: options.WordFiles = None,
    size: Annotated[
        str, define_option("--size", metavar="ROWSxCOLS", help="The grid's size (default 15x15).")
    ] = "15x15",
    entries: Annotated[
        int | None,
        define_option(
            "--entries", metavar="N", help="Words in the answer (default: one to ten cells)."
        ),
    ] = None,
    decoys: Annotated[
        int, define_option("--decoys", metavar="N", help="Hide at least N more words, to mislead.")
    ] = 0,
    connected: options.Connected = False,
    symmetric: options.SymmetricBlocks = False,
    run_options: options.RunOptions,
    path: Annotated[
        str | None,
        define_option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write a .txt puzzle, or a .pdf, .svg or .html worksheet.",
            panel="Output",
        ),
    ] = None,
    file_options: options.FileOptions,
    input_options: options.InputOptions,
) -> None:
    """Make a blackout puzzle that has exactly one solution.

    \b
    Examples:
      cpfill make --size 10x10 --entries 9 --decoys 8 > puzzle.txt
      cpfill make apple melon peach --connected -o worksheet.pdf
      cpfill make -w words.txt --entries 22 --symmetric --seed 7
    """
    session = CommandSession(run_options, seed=None)
    output = _create_output(path, file_options, words or [], input_options.language)
    with enforce_timeout(session.remaining_seconds):
        word_list = input_options.load_word_list(words)
    if run_options.seed is None:
        print_stderr(f"making with --seed {session.seed}")
    required_words = cpfill.parse_words(include or (), input_options.dialect)
    generated = session.create_solver().make(
        required_words.ordered_words,
        word_list,
        size=size,
        entries=entries,
        decoys=decoys,
        connected=connected,
        symmetric=symmetric,
    )
    crossword = file_options.apply_metadata(generated.crossword)
    if output is None:
        sys.stdout.buffer.write(cpfill.text_bytes(crossword))
        return
    boards = [generated.answer] if output.is_picture else []
    phrases = {**word_list.phrases, **required_words.phrases} if file_options.word_bank else {}
    try:
        paths = output.write(crossword, boards, phrases=phrases)
    except InputError, OSError:
        sys.stdout.buffer.write(cpfill.text_bytes(crossword))
        raise
    print_written_paths(paths)


def _create_output(
    path: str | None, file_options: options.FileOptions, words: list[str], language: str | None
) -> cpfill.Output | None:
    if path is None:
        file_options.reject_file_options()
        return None
    output = file_options.create_output(path, words, language=language)
    if not output.is_picture and output.suffix != ".txt":
        raise InputError(
            "the extension of a blackout puzzle must be .txt, .pdf, .svg or .html", path
        )
    return output
