"""`cpfill words`: install the standard list, edit the personal list, and search."""

import sys
from typing import Annotated

from typer import Argument

import cpfill
from cpfill import tallied
from cpfill.cli import options
from cpfill.cli.terminal import ExitCode, ignore_closed_pipe, print_stderr, print_stdout
from cpfill.formats.wordlists.default import list_environment_files
from cpfill.formats.wordlists.personal import get_personal_path
from cpfill.formats.wordlists.standard import get_standard_path

HELP = "Install the standard word list, keep your own scores, and search."

Word = Annotated[str, Argument(metavar="WORD", help="A word, or a phrase in quotes.")]


def install_list(
    base: Annotated[
        str | None, Argument(metavar="[BASE]", help="A scored list's file or address.")
    ] = None,
    corrections: Annotated[
        str | None, Argument(metavar="[CORRECTIONS]", help="The same, on Kugelman's scale.")
    ] = None,
) -> None:
    """Download two MIT-licensed lists, and merge them into the standard list."""
    words = cpfill.install_words(base, corrections)
    print_stderr(f"installed {words.name}, {tallied(len(words), 'word')}: {get_standard_path()}")
    if list_environment_files():
        print_stderr("CPFILL_WORDS is set, and takes precedence: unset it to use this list")


def set_score(
    word: Word,
    score: Annotated[int, Argument(metavar="SCORE", help="50 is fair and 80 is good.")],
    *,
    input_options: options.InputOptions,
) -> None:
    """Add a word to your personal list, or change its score."""
    word = cpfill.set_word_score(word, score, input_options.dialect)
    print_stderr(f"{word} scores {score} in {get_personal_path()}")


def ban_word(word: Word, *, input_options: options.InputOptions) -> None:
    """Score a word 0 in your personal list, so that no fill chooses it."""
    set_score(word, 0, input_options=input_options)


def remove_word(word: Word, *, input_options: options.InputOptions) -> None:
    """Remove a word from your personal list, which undoes `set` and `ban`."""
    word = cpfill.set_word_score(word, None, input_options.dialect)
    print_stderr(f"removed {word} from {get_personal_path()}")


def search_list(
    pattern: Annotated[
        str, Argument(metavar="PATTERN", help="Such as 'C?T*': ? or . is one letter, * any number.")
    ],
    *,
    words: options.SetterWordFiles = None,
    input_options: options.InputOptions,
) -> None:
    """Print the words that match a pattern, best first. Exit 1 if there are none."""
    word_list = input_options.load_word_list(options.resolve_word_files(words))
    if not (matches := cpfill.search_words(pattern, word_list, input_options.dialect)):
        print_stderr(f"no word matches {pattern}")
        sys.exit(ExitCode.IMPOSSIBLE)
    with ignore_closed_pipe():
        print_stdout("\n".join(f"{word};{score}" for word, score in matches))


SUBCOMMANDS = {
    "install": install_list,
    "set": set_score,
    "ban": ban_word,
    "remove": remove_word,
    "search": search_list,
}
