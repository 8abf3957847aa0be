"""`cpfill design`: generate and fill a grid around theme words."""

import sys
from dataclasses import replace
from typing import Annotated

from typer import Argument

from cpfill import BLOCK, Board, Crossword, Grid, Style, parse_theme, read_crossword
from cpfill.cli import options
from cpfill.cli.commands.fill import format_scores
from cpfill.cli.options import define_option
from cpfill.cli.output import FileSaver, StdoutPrinter
from cpfill.cli.session import CommandSession, print_diagnostics
from cpfill.cli.terminal import ExitCode, print_stderr


def run_command(
    theme: Annotated[
        list[str] | None,
        Argument(
            metavar="[WORD]...",
            help="Theme words, with circled letters as in lo(b)(r)(i)(e)f; none for a themeless.",
        ),
    ] = None,
    *,
    words: options.SetterWordFiles = None,
    style: Annotated[
        str | None,
        define_option("--style", metavar="NAME", help="american (default), british or barred."),
    ] = None,
    symmetry: options.Symmetry = None,
    size: Annotated[
        str | None,
        define_option(
            "--size", metavar="ROWSxCOLS", help="5x5 to 21x21 (default 15x15; barred 12x12)."
        ),
    ] = None,
    start: Annotated[
        str | None,
        define_option("--start", metavar="GRID", help="Keep this grid's letters and blocks."),
    ] = None,
    down: Annotated[bool, define_option("--down", help="The theme words run down.")] = False,
    symmetric: Annotated[
        bool, define_option("--symmetric", help="Refuse theme words whose lengths do not pair up.")
    ] = False,
    ordered: Annotated[
        bool,
        define_option("--ordered", help="Keep the order given, even if another pairs up better."),
    ] = False,
    max_entries: Annotated[
        int | None,
        define_option(
            "--max-entries", metavar="N", help="The default is 78 for an American 15x15."
        ),
    ] = None,
    max_blocks: Annotated[
        int | None,
        define_option("--max-blocks", metavar="N", help="The default is 44 for an American 15x15."),
    ] = None,
    min_score: options.MinScore = 1,
    allow_offensive: options.AllowOffensive = False,
    ban: options.Ban = None,
    require: options.Require = None,
    prefer: options.Prefer = None,
    pangram: options.Pangram = False,
    max_shared: options.MaxShared = None,
    improve: options.Improve = 0,
    limit: Annotated[
        int, define_option("--limit", metavar="N", help="N grids, of different patterns.")
    ] = 1,
    stats: options.StatsFlag = False,
    run_options: options.RunOptions,
    worker_options: options.WorkerOptions,
    output_options: options.OutputOptions,
    input_options: options.InputOptions,
) -> None:
    """Design a grid around theme words, and fill it.

    \b
    Examples:
      cpfill design "paper trail" "rock and roll" "scissor cut" -w list.dict -o draft.puz
      cpfill design SUNFLOWER MOONLIGHT --style british --limit 3
      cpfill design --start seeds.txt -w list.dict --seed 7 --improve 5
    """
    words = options.resolve_word_files(words)
    input_files = words if prefer is None else [*words, prefer]
    saver = FileSaver(
        output_options, input_files, max_boards=limit, language=input_options.language
    )
    session = CommandSession(run_options, worker_options)
    circled_phrases, theme_words = parse_theme(theme or (), input_options.dialect)
    phrases = theme_words.ordered_words
    start_crossword = None if start is None else read_crossword(start, input_options.dialect)
    base_style = Style.resolve(style or "american")
    crossword = start_crossword or Crossword(Grid.from_size(size or base_style.size))
    crossword = crossword.with_symmetry(symmetry).with_bans(input_options.parse_word_values(ban))
    word_list = session.load_word_list(input_options, words, output_options.format)
    topic = input_options.load_topic(prefer)
    content = saver.create_content(
        replace(crossword, locked=frozenset(phrases)), word_list, theme_words, topic
    )
    # Check before the search that the output format can hold the theme words and any bars.
    bars = crossword.grid.bars | ({(0, 1)} if base_style.barred else set())
    saver.check_content(replace(content, word_list=phrases), replace(crossword.grid, bars=bars))
    printer = StdoutPrinter(output_options.format, retain_boards=bool(saver.path))

    def print_board(board: Board) -> None:
        printer.grid = replace(crossword.grid, bars=board.bars)
        printer.add(board)

    result = session.create_solver().design(
        circled_phrases,
        word_list,
        style=style,
        symmetry=crossword.symmetry,
        size=size,
        start=start_crossword.grid if start_crossword else None,
        down=down,
        symmetric=symmetric,
        ordered=ordered,
        max_entries=max_entries,
        max_blocks=max_blocks,
        limit=limit,
        improve=improve,
        on_board=print_board,
        min_score=min_score,
        allow_offensive=allow_offensive,
        banned=crossword.banned,
        max_shared=max_shared,
        required=input_options.parse_word_values(require),
        pangram=pangram,
        preferred=topic,
    )
    result = session.finalize_result(result)
    with saver.save_on_exit(replace(content, crossword=crossword), result):
        printer.finish(result)
        print_diagnostics(result, crossword.grid, stats)
        if len(result.boards) == 1:
            print_stderr(_format_summary(result.boards[0]))
    sys.exit(ExitCode.from_status(result.status))


def _format_summary(board: Board) -> str:
    dividers = f"{len(board.bars)} bars" if board.bars else f"{board.cells.count(BLOCK)} blocks"
    return f"{len(board.entries)} entries, {dividers}\n{format_scores(board.grid, board)}"
