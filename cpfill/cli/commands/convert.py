"""`cpfill convert`: convert a crossword to another file format or to a printable image."""

from typing import Annotated

from typer import Argument

from cpfill import (
    convert,
)
from cpfill.cli import options
from cpfill.cli.terminal import print_written_paths


def run_command(
    source: Annotated[
        str,
        Argument(metavar="IN", help="A text grid, .ipuz, .puz, .jpz or .xd; - is standard input."),
    ],
    target: Annotated[
        str,
        Argument(
            metavar="OUT",
            help="A .txt, .ipuz, .puz, .xd, .svg, .pdf or .html; or a .csv clue sheet.",
        ),
    ],
    *,
    blank: options.Blank = False,
    clues: Annotated[
        str | None,
        options.define_option("--clues", metavar="FILE", help="Take clues from this sheet."),
    ] = None,
    file_options: options.FileOptions,
    input_options: options.InputOptions,
) -> None:
    """Copy a crossword into another format, or into a picture to print.

    What the new format cannot hold is an error, unless --drop permits the loss.

    \b
    Examples:
      cpfill convert sunday.puz sunday.ipuz
      cpfill convert sunday.ipuz sunday.pdf --show puzzle
      cpfill convert draft.puz clues.csv
      cpfill convert draft.puz done.pdf --clues clues.csv --layout submission --author "A. Setter"
      cpfill convert sunday.puz template.txt --blank --drop circles
    """
    settings = {**vars(file_options), "author": file_options.byline}
    paths = convert(
        source, target, blank=blank, clues=clues, dialect=input_options.dialect, **settings
    )
    print_written_paths(paths)
