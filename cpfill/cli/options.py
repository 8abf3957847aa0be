"""Options that several commands share, each defined once.

Related options form a dataclass. A command takes it as one parameter, and `flatten_option_groups`
exposes its fields to typer.
"""

import inspect
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum
from functools import wraps
from types import UnionType
from typing import Annotated, Any, get_args, get_origin

from typer import Option

import cpfill
from cpfill import (
    Crossword,
    Dialect,
    Format,
    InputError,
    Solver,
    WordList,
    builtin_words,
    merge_word_tables,
    parse_words,
    read_word_table,
    read_words,
    tallied,
)
from cpfill.cli.terminal import print_stderr
from cpfill.messages import Parameter
lazy from cpfill.formats.wordlists.builtin import BUILTIN_NAME
lazy from cpfill.formats.wordlists.default import list_environment_files, list_installed_files

FILE_ONLY_OPTIONS = ("drop", "show", "font", "paper", "layout", "word_bank")  # parameters of Output

exit_stack = ExitStack()  # resources to release when the command exits


# The name of each parameter on the command line, in order and with repeats. The parser sets it.
parameter_order: list[str | None] = []


def define_option(
    *names: str, help: str, metavar: str | None = None, panel: str | None = None
) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel=panel, show_default=False)


def _create_panel(panel: str) -> Callable[..., Any]:
    return lambda name, help, metavar=None: define_option(
        *name.split(), help=help, metavar=metavar, panel=panel
    )


_input_option = _create_panel("Reading")
_query_option = _create_panel("Which boards")
_check_option = _create_panel("Checking")
_solver_option, _output_option = _create_panel("Running"), _create_panel("Output")

StatsFlag = Annotated[bool, _solver_option("--stats", "Report timings and search statistics.")]
WordFiles = Annotated[
    list[str] | None,
    define_option("--words", "-w", metavar="FILE", help="A word list; repeat it to layer lists."),
]
SetterWordFiles = Annotated[
    list[str] | None,
    define_option(
        "--words",
        "-w",
        metavar="FILE",
        help="A word list; repeatable. The default is CPFILL_WORDS, or the standard list.",
    ),
]
Keep = Annotated[
    list[str] | None,
    define_option("--keep", metavar="17A", help="Lock this slot, word or cell (R4C5); repeatable."),
]
Unlock = Annotated[
    list[str] | None,
    define_option("--unlock", metavar="17A", help="Unlock this slot, word or cell, or all."),
]
Unban = Annotated[
    list[str] | None,
    define_option("--unban", metavar="WORD", help="Lift the file's ban on this word, or all."),
]
AllowRepeats = Annotated[bool, define_option("--allow-repeats", help="A word may repeat.")]
DistinctRoots = Annotated[
    bool,
    define_option("--distinct-roots", help="Never two forms of one word, such as EAT and ATE."),
]
AllowOffensive = Annotated[
    bool,
    define_option("--allow-offensive", help="Allow words that check calls offensive."),
]
MaxShared = Annotated[
    int | None,
    define_option("--max-shared", metavar="N", help="Entries share at most N letters in a row."),
]
Symmetry = Annotated[
    str | None,
    define_option("--symmetry", metavar="KIND", help="Of the blocks: turn, mirror or none."),
]
Improve = Annotated[
    float,
    define_option("--improve", metavar="SECONDS", help="Look for a better board for this long."),
]
MinScore = Annotated[
    int,
    define_option("--min-score", metavar="N", help="Exclude words that score less (default 1)."),
]
Require = Annotated[
    list[str] | None,
    define_option("--require", metavar="WORD", help="This word is an entry somewhere; repeatable."),
]
Ban = Annotated[
    list[str] | None,
    define_option("--ban", metavar="WORD", help="Never use this word; repeatable."),
]
Prefer = Annotated[
    str | None,
    define_option("--prefer", metavar="FILE", help="Use as much of this topic list as possible."),
]
Pangram = Annotated[bool, define_option("--pangram", help="Use every letter of the alphabet.")]
Blank = Annotated[bool, define_option("--blank", help="Keep only the grid's blocks and bars.")]
Connected = Annotated[bool, define_option("--connected", help="The letters must be connected.")]
SymmetricBlocks = Annotated[
    bool, define_option("--symmetric", help="The blocks have 180-degree symmetry.")
]


class QueryMode(StrEnum):
    ONE = "one"
    ALL = "all"


@dataclass(frozen=True)
class InputOptions:
    block: Annotated[str | None, _input_option("--block", "Marks for a block.", "CHARS")] = None
    open: Annotated[str | None, _input_option("--open", "Marks for an open cell.", "CHARS")] = None
    encoding: Annotated[
        str | None, _input_option("--encoding", "The files' code page.", "NAME")
    ] = None
    fold_accents: Annotated[bool, _input_option("--fold-accents", "Read É as E.")] = False
    language: Annotated[
        str | None,
        _input_option("--language", "For letter rules and headings, such as de.", "CODE"),
    ] = None
    columns: Annotated[
        str | None,
        _input_option("--columns", "A list's columns, such as clue,word.", "NAMES"),
    ] = None
    header: Annotated[bool, _input_option("--header", "A list's first line is not a word.")] = False
    no_header: Annotated[bool, _input_option("--no-header", "A list's first line is a word.")] = (
        False
    )

    def __post_init__(self) -> None:
        check_exclusive({"--header": self.header, "--no-header": self.no_header})

    @property
    def dialect(self) -> Dialect:
        header = self.header if self.header or self.no_header else None
        return Dialect(
            self.block,
            self.open,
            self.encoding,
            self.fold_accents,
            self.language,
            self.columns,
            header,
        )

    def load_word_list(self, files: list[str] | None, to_place: bool = False) -> WordList:
        if files and to_place:
            tables = [read_word_table(file, self.dialect) for file in files]
            word_list = merge_word_tables(*tables, to_place=True)
            for table in tables:
                print_stderr(table.format_summary())
            return word_list
        if isinstance(files, DefaultWordFiles):
            words = cpfill.default_words(self.dialect)
            count = len(words.personal_words)
            personal = f", with {tallied(count, 'word')} of your personal list" if count else ""
            hint = "; 'cpfill words install' gets a better one" * (words.name == BUILTIN_NAME)
            print_stderr(f"using {words.name}{personal}{hint}")
            return words
        if files:
            return read_words(*files, dialect=self.dialect)
        print_stderr("using the built-in English list; give your own with -w FILE")
        return builtin_words()

    def parse_phrases(self, phrases: list[str] | None) -> list[str]:
        """Normalize words from the command line by the same rules as words in files."""
        return list(parse_words(phrases or (), self.dialect).ordered_words)

    def parse_entries(self, values: list[str] | None) -> list[str]:
        """Parse the slots and answers of --keep, --unlock or --unban. "all" is passed through."""
        return ["all"] if "all" in (values or ()) else self.parse_word_values(values)

    def load_topic(self, file: str | None) -> WordList:
        return WordList.of(()) if file is None else read_words(file, dialect=self.dialect)

    def parse_word_values(self, values: list[str] | None) -> list[str]:
        """Parse a repeatable option whose values are comma-separated words."""
        return self.parse_phrases([word for value in values or () for word in value.split(",")])


@dataclass(frozen=True)
class QueryOptions:
    mode: Annotated[QueryMode, _query_option("--mode", "One solution (default) or all.")] = (
        QueryMode.ONE
    )
    count: Annotated[bool, _query_option("--count", "Print only the number of all solutions.")] = (
        False
    )
    limit: Annotated[int | None, _query_option("--limit", "List, but stop after N.", "N")] = None

    def __post_init__(self) -> None:
        if self.limit is not None and not 1 <= self.limit <= sys.maxsize:
            raise InputError(f"--limit must be from 1 to {sys.maxsize:,}, got {self.limit}")

    @property
    def covers_all_solutions(self) -> bool:
        """Whether the query is about all solutions."""
        return self.count or self.mode == QueryMode.ALL

    @property
    def is_listing(self) -> bool:
        return self.mode == QueryMode.ALL or self.limit is not None


@dataclass(frozen=True)
class CheckOptions:
    cross_check: Annotated[
        bool, _check_option("--cross-check", "Also run the backtracker, and compare.")
    ] = False
    verify: Annotated[
        str | None,
        _check_option(
            "--verify", "Verify a board, a program's output or a SAT assignment.", "FILE"
        ),
    ] = None
    export: Annotated[
        str | None, _check_option("--export", "Write the model as .cnf, .wcnf or .pbtxt.", "FILE")
    ] = None

    def __post_init__(self) -> None:
        check_exclusive(
            {"--cross-check": self.cross_check, "--verify": self.verify, "--export": self.export}
        )


@dataclass(frozen=True)
class RunOptions:
    time_limit: Annotated[
        float | None, _solver_option("--time-limit", "For the whole command.", "SECONDS")
    ] = None
    seed: Annotated[
        int | None, _solver_option("--seed", "The same seed gives the same output.", "N")
    ] = None


@dataclass(frozen=True)
class WorkerOptions:
    jobs: Annotated[int | None, _solver_option("--jobs", "Local processes (default 1).", "N")] = (
        None
    )
    scheduler: Annotated[
        str | None, _solver_option("--scheduler", "Use this Dask cluster's workers.", "ADDRESS")
    ] = None


@dataclass(frozen=True)
class SolverOptions(WorkerOptions, RunOptions):
    engine: Annotated[
        str,
        _solver_option("--engine", f"{', '.join(Solver.ENGINES)}; the default is auto.", "NAME"),
    ] = "auto"
    stats: StatsFlag = False


@dataclass(frozen=True)
class FileOptions:
    title: Annotated[
        str | None, _output_option("--title", "The written puzzle's title.", "TEXT")
    ] = None
    author: Annotated[
        list[str] | None,
        _output_option("--author", "Its author; repeat it for an address.", "TEXT"),
    ] = None
    copyright: Annotated[
        str | None, _output_option("--copyright", "Its copyright line.", "TEXT")
    ] = None
    force: Annotated[bool, _output_option("--force", "Replace a file that exists.")] = False
    drop: Annotated[
        str,
        _output_option(
            "--drop", "Features that the file may omit, such as clues,circles.", "NAMES"
        ),
    ] = ""
    show: Annotated[
        str | None,
        _output_option("--show", "In a picture: puzzle, answer or both (default).", "WHAT"),
    ] = None
    font: Annotated[
        str | None, _output_option("--font", "A TrueType font for pictures.", "FILE")
    ] = None
    paper: Annotated[str | None, _output_option("--paper", "a4 (default) or letter.", "SIZE")] = (
        None
    )
    layout: Annotated[
        str | None, _output_option("--layout", "In a picture: standard or submission.", "NAME")
    ] = None
    word_bank: Annotated[
        bool, _output_option("--word-bank", "Print the words above the clues.")
    ] = False

    def create_output(
        self, path: str, word_files: Sequence[str], **output_arguments: Any
    ) -> cpfill.Output:
        """Return an Output for `path` that never overwrites `word_files`."""
        options = {name: getattr(self, name) for name in ("force", *FILE_ONLY_OPTIONS)}
        return cpfill.Output(path, protected=word_files, **options, **output_arguments)

    def reject_file_options(self, *extra_names: str) -> None:
        """Raise InputError if an option that requires -o is set, or one of `extra_names`."""
        if name := next(
            (name for name in (*FILE_ONLY_OPTIONS, *extra_names) if getattr(self, name)), None
        ):
            raise InputError(t"{Parameter(name)} requires -o FILE")

    def apply_metadata(self, crossword: Crossword) -> Crossword:
        return crossword.with_credits(self.title, self.byline, self.copyright)

    @property
    def byline(self) -> str:
        return "\n".join(self.author or ())


@dataclass(frozen=True)
class OutputOptions(FileOptions):
    format: Annotated[Format, _output_option("--format", "The format of standard output.")] = (
        Format.TEXT
    )
    output: Annotated[
        str | None,
        _output_option(
            "--output -o",
            "Write a .txt, .json, .ipuz, .puz, .xd, .svg, .pdf or .html file.",
            "FILE",
        ),
    ] = None


class DefaultWordFiles(list[str]):
    """The files behind `default_words`, which no output may overwrite."""


def resolve_word_files(files: list[str] | None) -> list[str]:
    """Return `files` (from -w), or else the files of the setter's default list."""
    if files:
        print_stderr(f"using {', '.join(files)}")
    return files or DefaultWordFiles(list_environment_files() + list_installed_files())


def check_exclusive(values: dict[str, object]) -> None:
    """Raise InputError if two of the mutually exclusive flags in `values` are set."""
    names = [name for name, value in values.items() if value]
    if len(names) > 1:
        raise InputError(f"{names[0]} and {names[1]} are mutually exclusive")


def flatten_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap `command` in a function whose signature has each group's fields in its place."""
    parameters: list[inspect.Parameter] = []
    groups = {}
    for parameter in inspect.signature(command).parameters.values():
        group: Any = parameter.annotation
        if is_dataclass(parameter.annotation):
            groups[parameter.name] = group
            parameters += inspect.signature(group).parameters.values()
        else:
            parameters.append(parameter)

    @wraps(command)
    def invoke_command(**values: object) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        with exit_stack:
            command(**values)

    keyword_parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters
    ]
    vars(invoke_command)["__signature__"] = inspect.Signature(keyword_parameters)
    invoke_command.__annotations__ = {
        parameter.name: parameter.annotation for parameter in keyword_parameters
    }
    return invoke_command


def convert_arguments(command: Callable[..., object], values: dict[str, Any]) -> dict[str, object]:
    """Convert the parser's strings to the types that `command` declares, and add its defaults.

    Raises:
        TypeError: A required argument is missing, or `values` has an unknown name such as "help".
        ValueError: A string is not a valid value of its type.
    """
    signature = inspect.signature(command)
    bound = signature.bind(
        **{name: text for name, text in values.items() if text not in (None, ())}
    )
    bound.apply_defaults()
    for name, text in bound.arguments.items():
        value_type = get_args(signature.parameters[name].annotation)[0]
        if isinstance(value_type, UnionType):  # T | None
            value_type = get_args(value_type)[0]
        if text is not None:
            bound.arguments[name] = (get_origin(value_type) or value_type)(text)
    return bound.arguments
